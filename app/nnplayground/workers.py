"""The threads that keep heavy work off the event loop."""

import asyncio
import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from contextvars import copy_context
from typing import TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")

LIGHT = 1_500_000  # products, about 0.3 ms: less than this costs more to hand to a thread than to do


class Workers:
    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        # Each session queues one short slice at a time, so first come, first served is a fair round.
        self.training = ThreadPoolExecutor(min(cores, 8), "training", _give_way)
        # Edits and readings can be long and cannot be sliced, so they must not queue behind one another.
        self.others = ThreadPoolExecutor(32, "reading")
        self.storage = ThreadPoolExecutor(1, "storage")
        self._shares: WeakValueDictionary[tuple[ThreadPoolExecutor, str], asyncio.Semaphore] = (
            WeakValueDictionary()
        )

    async def slice(self, work: Callable[[], T], cost: float = float("inf"), asker: str | None = None) -> T:
        """An `asker` has one slice in the round at a time, however many sessions they have."""
        return work() if cost < LIGHT else await self._in_share(self.training, work, asker, 1)

    async def run(self, work: Callable[[], T], cost: float = float("inf"), asker: str | None = None) -> T:
        return work() if cost < LIGHT else await self._in_share(self.others, work, asker, 2)

    async def store(self, work: Callable[[], T]) -> T:
        return await _finished(self.storage, work)

    def close(self) -> None:
        for pool in (self.training, self.others, self.storage):
            pool.shutdown(wait=False, cancel_futures=True)

    async def _in_share(
        self, pool: ThreadPoolExecutor, work: Callable[[], T], asker: str | None, threads: int
    ) -> T:
        async with (
            self._shares.setdefault((pool, asker), asyncio.Semaphore(threads)) if asker else nullcontext()
        ):
            return await _finished(pool, work)


def _give_way() -> None:
    """When the cores are full, controls and frames go before training. Only Linux sets this for one thread."""
    if sys.platform == "linux":
        os.nice(5)


async def _finished(pool: ThreadPoolExecutor, work: Callable[[], T]) -> T:
    """A thread cannot be cancelled, so a cancelled caller waits for it, and holds its locks until then."""
    future = asyncio.get_running_loop().run_in_executor(pool, copy_context().run, work)
    try:
        return await asyncio.shield(future)
    except asyncio.CancelledError:
        await asyncio.gather(future, return_exceptions=True)
        raise
