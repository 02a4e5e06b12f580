"""Trials on any concurrent.futures executor: threads, processes or a Dask cluster."""

from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from os import cpu_count
from queue import Empty, SimpleQueue
from threading import Event

from nnengine.errors import Refused, needs_extra
from nnengine.sweeps.plan import Task
from nnengine.sweeps.trial import Outcome, perform

_PATIENCE = 5  # seconds to wait for a scheduler


def outcomes_of(
    tasks: Iterable[Task], executor: Executor, cancelled: Event
) -> Generator[Outcome, None, None]:
    """Each outcome as its trial ends. Closing the generator, or setting the event, cancels the rest."""
    # Threads stop at their next slice. Other processes cannot see the event, and finish the trial in hand.
    signal = cancelled if isinstance(executor, ThreadPoolExecutor) else None
    ended: SimpleQueue[Future[Outcome]] = SimpleQueue()
    waiting: dict[Future[Outcome], Task | None] = {}  # each with its task, if that may have a second try

    def submit(task: Task, first: bool) -> None:
        future = executor.submit(perform, task, signal)
        waiting[future] = task if first else None
        future.add_done_callback(ended.put)

    try:
        for task in tasks:
            submit(task, first=True)
        while waiting and not cancelled.is_set():
            with suppress(Empty):
                again = waiting.pop(future := ended.get(timeout=0.1))
                if cancelled.is_set():
                    break
                # Dask reports a failure if a worker leaves just as its result arrives. A true fault fails twice.
                if again and future.exception():
                    submit(again, first=False)
                else:
                    yield future.result()
    finally:
        cancelled.set()
        for future in waiting:
            future.cancel()


def local_executor() -> Executor:
    """A thread for each core."""
    return ThreadPoolExecutor(cpu_count())


@contextmanager
def dask_executor(address: str) -> Iterator[Executor]:
    """The scheduler runs a trial again elsewhere if its worker stops. Workers need this release installed."""
    try:
        from distributed import Client
    except ImportError:
        raise Refused(needs_extra("A Dask cluster", "dask")) from None
    try:
        client = Client(address, timeout=_PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise Refused(f"No Dask scheduler answers at {address}: {error}.") from None
    with client:
        yield client.get_executor(pure=False)  # type: ignore[no-untyped-call]
