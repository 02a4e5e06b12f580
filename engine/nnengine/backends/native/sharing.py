"""Helper threads. They spin while they wait, since a task is over before a sleeping thread could wake."""

import os
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, nullcontext
from functools import cache
from threading import Lock
from time import perf_counter, process_time
from typing import Any

from numba.core import types
from numba.extending import intrinsic
from threadpoolctl import ThreadpoolController

from nnengine.backends import sharing
from nnengine.backends.arrays import Indices
from nnengine.backends.kernels import kernel
from nnengine.backends.native.jit import compiles

# The board counts tasks since it was cleared. Each count has a cache line to itself.
POSTED, CLAIMED, DONE, OFFSET, CLOSED = range(0, sharing.BOARD, 8)

_busy: dict["Helpers", int] = {}  # threads at work
_counting = Lock()
# BLAS keeps to one thread, with helpers or without. Its own would get in their way, and would change the last bits.
_blas_limit = ExitStack()
_LONGEST_REST = 64  # slices


class Helpers:
    """At most so many threads that help one trainer. Helper n runs `help_out(n)`."""

    def __init__(self, most: int, board: Indices) -> None:
        self._most, self._board = most, board
        self._rest = self._resting = 0

    @contextmanager
    def lent(self, help_out: Callable[[int], object]) -> Iterator[int]:
        """For one slice of training, on the cores that nothing else is using. It gives their number."""
        cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
        with _counting:
            if not _busy:
                _blas_limit.enter_context(_blas().limit(limits=1))
            idle = min(cores - sum(_busy.values()), sharing.threads.get() or cores)
            count = 0 if self._resting else max(min(self._most, idle - 1), 0)
            _busy[self], self._resting = count + 1, max(self._resting - 1, 0)
        try:
            with self._running(count, help_out) if count else nullcontext():
                yield count
        finally:
            with _counting:
                del _busy[self]
                if not _busy:
                    _blas_limit.close()

    @contextmanager
    def _running(self, count: int, help_out: Callable[[int], object]) -> Iterator[None]:
        self._board[:] = 0
        began, used = perf_counter(), process_time()
        with ThreadPoolExecutor(count) as pool:
            try:
                for n in range(count):
                    pool.submit(help_out, n)
                yield
            finally:
                self._board[CLOSED] = 1
        # Where another program has the cores, threads only wait for one another. So they rest, ever longer.
        crowded = process_time() - used < 0.7 * (count + 1) * (perf_counter() - began)
        self._resting = self._rest if crowded else 0
        self._rest = min(2 * self._rest + 1, _LONGEST_REST) if crowded else 0


@cache
def _blas() -> Any:
    return ThreadpoolController()


def _atomic(emit: Callable[..., Any]) -> Any:
    @intrinsic
    def operation(_: Any, board: Any, place: Any, number: Any) -> Any:
        def lower(context: Any, builder: Any, _: Any, values: Any) -> Any:
            data = context.make_array(board)(context, builder, values[0]).data
            return emit(builder, builder.gep(data, [values[1]]), values[2])

        return types.int64(board, types.intp, types.int64), lower

    return operation


# Each returns what was there before.
_read = _atomic(lambda builder, address, _: builder.load_atomic(address, "seq_cst", 8))
_add = _atomic(lambda builder, address, number: builder.atomic_rmw("add", address, number, "seq_cst"))
_advance_from = _atomic(
    lambda builder, address, number: builder.extract_value(
        builder.cmpxchg(address, number, builder.add(number, number.type(1)), "seq_cst"), 0
    )
)


@kernel
def _take_one(task: Callable[..., None], board: Indices, arguments: tuple[Any, ...]) -> None:
    n = _read(board, CLAIMED, 0)
    if n < _read(board, POSTED, 0) and _advance_from(board, CLAIMED, n) == n:
        task(n + board[OFFSET], *arguments)
        _add(board, DONE, 1)


@compiles(sharing.share_out)
def share_out(
    task: Callable[..., None], first: int, end: int, board: Indices, arguments: tuple[Any, ...]
) -> None:
    if len(board) == 0:
        for n in range(first, end):
            task(n, *arguments)
        return
    board[OFFSET] = first - board[POSTED]
    posted = _add(board, POSTED, end - first) + end - first
    while _read(board, DONE, 0) < posted:
        _take_one(task, board, arguments)


@compiles(sharing.help_out)
def help_out(task: Callable[..., None], board: Indices, arguments: tuple[Any, ...]) -> None:
    while not _read(board, CLOSED, 0):
        _take_one(task, board, arguments)
