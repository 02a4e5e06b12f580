"""One live run, and taking turns at it."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, suppress
from math import inf
from typing import TypeVar

from nnengine.io import Saver, Snapshot
from nnengine.runs import Run
from nnengine.training import Goal
from nnplayground.errors import Moved, Problem
from nnplayground.sessions.audience import Audience
from nnplayground.sessions.commands import Pace
from nnplayground.sessions.naming import Naming
from nnplayground.sessions.player import Player
from nnplayground.sessions.receipts import Receipts
from nnplayground.sessions.services import Services
from nnplayground.sessions.state import Measure, State, Status, describe
from nnplayground.sessions.storing import Storing

T = TypeVar("T")


class Session:
    def __init__(
        self, services: Services, storing: Storing, run: Run, on_growth: Callable[["Session", int], None]
    ) -> None:
        """`on_growth` is told how many more bytes an edit takes, and may refuse it."""
        saved = storing.record.session
        self.services, self.storing, self.run = services, storing, run
        self.viewers = Audience()
        self.player = Player(services, self.viewers, Pace(**saved.get("pace", {})))
        self.receipts = Receipts(saved.get("receipts", ()))
        self.used, self.size, self.closed = services.clock.now(), run.nbytes, False
        self._on_growth = on_growth
        self._turn = asyncio.Lock()  # held by whoever touches the run
        self._naming = Naming(services, storing, run)

    @property
    def id(self) -> str:
        return self.storing.record.id

    @property
    def quota(self) -> str:
        return self.storing.record.quota

    @property
    def save_error(self) -> str | None:
        return self.storing.error

    @property
    def status(self) -> Status:
        if self.player.is_running:
            return "running"
        return "diverged" if self.run.halt == "diverged" else "paused"

    @property
    def is_at_rest(self) -> bool:
        """Whether it can leave memory with no work lost."""
        return self.player.is_idle and not (
            self.storing.unsaved or self.storing.is_busy or self._turn.locked()
        )

    def touch(self) -> None:
        self.used = self.services.clock.now()

    def leave(self, wake: asyncio.Event) -> None:
        """An unwatched session pauses."""
        self.viewers.leave(wake)
        if not self.viewers:
            self.player.stop()

    def close(self) -> None:
        self.closed = True
        self.player.halt()
        self.viewers.announce()

    async def read(self, question: Callable[[Run], T], cost: float = inf) -> T:
        """Call `question` with the run to itself. `cost` is in multiplications."""
        async with self._turn:
            self._use()
            return await self._run(question, cost)

    async def state(self, measure: Measure = "all") -> State:
        cost = self.run.setup.cost * len(self.run.setup.X)
        fields = await self.read(
            lambda run: describe(run, measure) | {"named_moment": self._naming.work_ahead(run)}, cost
        )
        own = {"id": self.id, "name": self.storing.record.name, "purpose": self.storing.purpose}
        playing = {"status": self.status, "playing": self.player.is_playing, "pace": self.player.pace}
        return State.model_validate(fields | own | playing | {"save_error": self.save_error})

    async def change(
        self, apply: Callable[[Run], object], id: str | None, halts: bool = False
    ) -> Goal | None:
        """Every edit and every move comes through here, once for each `id`. One that is refused has no effect.

        A move returns the goal that it has yet to replay to.
        """
        change = asyncio.ensure_future(self._change(apply, id, halts))  # it ends even if the caller hangs up
        try:
            return await asyncio.shield(change)
        except asyncio.CancelledError:
            change.add_done_callback(self._announce_unawaited)
            raise

    def changed_elsewhere(self, announce_state: bool) -> None:
        """The program that owns the run has trained or changed it. Whatever was under way here gives way."""
        self.player.halt()
        self._naming.work = self.run.timeline.here
        self.storing.changed()
        self.viewers.announce(announce_state)

    async def rename(self, name: str | None) -> None:
        async with self._turn:
            self._use()
            self._naming.work = await self._run(Run.bookmark)
            self.storing.rename(name)

    async def slice(self, work: Callable[[Run], bool], cost: float = inf) -> bool:
        """Give the run one turn in the training pool."""
        async with self._turn:
            before = self._progress()
            try:
                return await self.services.workers.slice(lambda: work(self.run), cost, self._asker)
            finally:
                await self._end_slice(before)

    @staticmethod
    async def slice_together(
        sessions: Sequence["Session"], work: Callable[[], bool], cost: float = inf
    ) -> bool:
        async with AsyncExitStack() as turns:
            for session in sorted(
                sessions, key=lambda each: each.id
            ):  # in one order, so that none waits for ever
                await turns.enter_async_context(session._turn)
            before = [each._progress() for each in sessions]
            try:
                return await sessions[0].services.workers.slice(work, cost, sessions[0]._asker)
            finally:
                for session, was in zip(sessions, before, strict=True):
                    await session._end_slice(was)

    async def save(self) -> None:
        """Return once everything up to now is stored, or `save_error` says why it is not."""
        error = self.save_error
        try:
            await self.storing.save(self._snapshot, self._release)
        except Moved:
            self.close()
        if error != self.save_error:
            self.viewers.announce()

    @property
    def _asker(self) -> str | None:
        return self.services.asker(self.storing.record.owner)

    def _use(self) -> None:
        """Call it on getting the turn, since the session may have closed during the wait."""
        if self.closed:
            raise Moved
        self.touch()

    def _progress(self) -> object:
        return self.run.step, self.run.halt

    async def _end_slice(self, before: object) -> None:
        renamed, timeline, naming = False, self.run.timeline, self._naming
        if self._progress() != before:
            self.storing.changed()
            if naming.has_names:
                with suppress(Problem):  # with no room for a copy, the name goes on, and its work is a branch
                    renamed = await naming.follow(self.run, self.run)
            if timeline.here == timeline.end:  # and not on the way to an earlier moment
                naming.work = timeline.here
        self.touch()
        self.viewers.announce(state=renamed)

    async def _change(self, apply: Callable[[Run], object], id: str | None, halts: bool) -> Goal | None:
        async with self._turn:
            self._use()
            if id in self.receipts:
                return None
            run, before = self.run, self.run.as_it_is()
            answer = await self._run(apply)
            try:
                if run.timeline.here.stretch not in before.timeline.stretches:
                    self._on_growth(self, more := run.nbytes - self.size)
                    await self.storing.check_room_for(more)
                await self._naming.follow(run, before)
            except Problem:
                run.return_to(before)
                raise
            self.size = run.nbytes
            self.storing.changed()
            self.receipts.note(id)
            if halts:
                self.player.halt()
            return answer if isinstance(answer, Goal) else None

    def _announce_unawaited(self, change: asyncio.Future[Goal | None]) -> None:
        if not (change.cancelled() or change.exception()):
            self.viewers.announce()

    async def _run(self, work: Callable[[Run], T], cost: float = inf) -> T:
        return await self.services.workers.run(lambda: work(self.run), cost, self._asker)

    async def _snapshot(self) -> Snapshot | None:
        async with self._turn:
            own = {"pace": self.player.pace.model_dump(), "receipts": self.receipts.saved()}
            own |= self._naming.saved()
            return None if self.closed else self.storing.snapshot(self.run, own)

    async def _release(self, saver: Saver) -> None:
        async with self._turn:
            if not self.services.settings.past_in_memory:
                saver.release(self.run)
            self.size = self.run.nbytes
            if not self.storing.unsaved:
                await self._naming.erase_copies()
