"""What a host gives the application: a store, a way to run work, and a clock.

The server is one host. Another may have no threads, no database and no port.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import dataclass, field
from math import inf
from typing import TYPE_CHECKING, Protocol, TypeVar

from nnplayground.settings import Settings
from nnplayground.storage.runs import Store

if TYPE_CHECKING:
    from nnengine.sweeps import Outcome, Task

T = TypeVar("T")


class Workers(Protocol):
    """Runs work that would hold up the event loop.

    A `cost` is in multiplications. An `asker` is a visitor, who gets no more than a fair share.
    """

    lanes: int
    """How many slices of training can run at once."""

    async def slice(self, work: Callable[[], T], cost: float = inf, asker: str | None = None) -> T:
        """A short slice of training, which takes its turn with the others."""

    async def run(self, work: Callable[[], T], cost: float = inf, asker: str | None = None) -> T:
        """An edit or a reading, which may be long."""

    async def store(self, work: Callable[[], T], asker: str | None = None) -> T:
        """Calls to the store."""

    async def isolated(self, work: Callable[[], T]) -> T:
        """Plain Python that would hold the GIL for seconds. The work and its result must pickle."""

    def share(self, of: str, asker: str | None, at_once: int) -> AbstractAsyncContextManager[object]:
        """Entering it waits until the asker has fewer than `at_once` such jobs."""


class InlineWorkers:
    """For a host without threads. Work runs on the event loop, once whatever was waiting has had its turn."""

    lanes = 1

    async def run(self, work: Callable[[], T], cost: float = inf, asker: str | None = None) -> T:
        await asyncio.sleep(0)
        return work()

    slice = run

    async def store(self, work: Callable[[], T], asker: str | None = None) -> T:
        return await self.run(work)

    async def isolated(self, work: Callable[[], T]) -> T:
        return await self.run(work)

    def share(self, of: str, asker: str | None, at_once: int) -> AbstractAsyncContextManager[object]:
        return nullcontext()


@dataclass(frozen=True)
class Clock:
    """All in seconds."""

    now: Callable[[], float] = time.perf_counter
    worked: Callable[[], float] = lambda: 0.0  # the event loop's CPU time, where the host can tell
    resolution: float = 0.0  # how late a timer can be on an idle machine


class Cluster(Protocol):
    async def __call__(
        self, tasks: Iterator["Task"], report: Callable[["Outcome"], None], cancelled: asyncio.Event
    ) -> None:
        """Run trials on other machines, and report each as it ends."""


async def _ready_at_once(ready: asyncio.Event) -> None:
    ready.set()


@dataclass(frozen=True)
class Host:
    """A host also says who is asking, with `visitor` and `quota` in each request's ASGI `state`."""

    settings: Settings
    store: Store
    workers: Workers
    clock: Clock = field(default_factory=Clock)
    cluster: Cluster | None = None
    prepare: Callable[[asyncio.Event], Awaitable[None]] = _ready_at_once  # sets the event once it can train
    build: str | None = None  # a host that ends with its page names its code, and its store then keeps trials
