"""One of the teacher's runs, as a stream for the whole class. Each event and each frame is made once."""

import asyncio
from contextlib import suppress
from typing import Any

from nnengine import json_text
from nnengine.runs import Run
from nnplayground.errors import Moved
from nnplayground.lecture.allowance import Allowance
from nnplayground.lecture.follower import Follower
from nnplayground.sessions.services import Services
from nnplayground.sessions.session import Session
from nnplayground.sessions.throttle import LESS, Contents, Detail, Thinning
from nnplayground.stream.events import scene_event, state_event
from nnplayground.stream.frames import Framer, View

RATE = 21  # frames a second, so that a late one now and then still leaves 20
_CATCH_UP = 0.25  # seconds between the frames that are made for those who have just come, or fallen behind
# The most detail that so many bytes a frame allow, going by the default network.
_DETAILS = [
    (8000, Detail(64)),
    (3500, LESS),
    (1900, Detail(32, 4, 4, 8)),
    (0, Detail(22, 8, 8, 16)),
]
_PAUSED = 32  # the least resolution, before it is doubled


class Broadcast:
    def __init__(self, alias: str, services: Services, allowance: Allowance) -> None:
        """Followers know the run only by `alias`, because a session's id is its key."""
        self._alias, self._services, self._allowance = alias, services, allowance
        self.session: Session | None = None
        self.followers: set[Follower] = set()
        self._view = View()
        self._events: dict[str, str] = {}
        self._features: object = None
        self._wake = asyncio.Event()
        self._task: asyncio.Task[None] | None = None
        self._start_afresh()

    def show(self, session: Session | None, view: View) -> None:
        if view.slice != self._view.slice:
            self._features, self._revision = None, -1
        if view != self._view:
            self._view, self._picture = view, -1
            self._thinning.start_again()
        self.session = session
        self._wake.set()

    def join(self, follower: Follower) -> None:
        self.followers.add(follower)
        follower.on_ready = self._wake.set
        for kind, message in self._events.items():
            follower.offer(kind, message)
            self._allowance.spend(len(message))
        self._task = self._task or asyncio.create_task(self._while_followed())
        self._wake.set()

    def leave(self, follower: Follower) -> None:
        self.followers.discard(follower)
        self._wake.set()

    def _start_afresh(self) -> None:
        self._framer, self._events = Framer(), {}
        self._features = None
        self._revision = self._picture = -1
        self._thinning, self._caught_up_at = Thinning(), 0.0

    async def _while_followed(self) -> None:
        try:
            while self.followers:
                self._wake.clear()
                if (session := self.session) and not session.closed:
                    await self._watch(session)
                else:
                    await self._wake.wait()
        finally:
            self._task = None

    async def _watch(self, session: Session) -> None:
        """The whole class counts as one viewer."""
        now = self._services.clock.now
        due = now()
        session.viewers.join(self._wake)
        try:
            with suppress(Moved):
                while self.followers and session is self.session and not session.closed:
                    self._wake.clear()
                    await self._inform(session)
                    if self._picture != session.viewers.picture:
                        await self._send_frame(session)
                    elif not self._waiting():
                        await self._wake.wait()
                        continue
                    if self._waiting() and now() > self._caught_up_at + _CATCH_UP:
                        await self._catch_up(session)
                    due = max(due, now() - 2 / RATE) + 1 / RATE
                    await asyncio.sleep(max(due - now(), self._allowance.debt, 0))
        finally:
            session.leave(self._wake)
            self._start_afresh()

    async def _inform(self, session: Session) -> None:
        if self._revision == session.viewers.revision:
            return
        self._revision = session.viewers.revision
        self._thinning.start_again()
        if self._features is not session.run.setup.features:
            self._tell(await session.read(self._scene))
        self._tell(await state_event(session) | {"id": self._alias, "name": None, "save_error": None})

    def _scene(self, run: Run) -> dict[str, Any]:
        self._features = run.setup.features
        return scene_event(run, self._view.slice)

    def _tell(self, event: dict[str, Any]) -> None:
        kind, message = event["type"], json_text.dumps(event).decode()
        if self._events.get(kind) != message:
            self._events[kind] = message
            for follower in self.followers:
                follower.offer(kind, message)
            self._allowance.spend(len(message) * len(self.followers))

    async def _send_frame(self, session: Session) -> None:
        contents = self._thinning.next(self._detail(session), self._services.clock.now(), 1 / RATE)
        self._picture = session.viewers.picture
        frame = await self._make(session, self._framer, contents)
        takers = []
        for follower in self.followers:
            if follower.is_ready and not follower.is_behind:
                takers.append(follower)
            elif contents.network or contents.figures:
                follower.is_behind = True
        self._deliver(frame, takers)

    async def _catch_up(self, session: Session) -> None:
        """A new framer sends the whole history."""
        frame = await self._make(session, Framer(), Contents(self._detail(session).resolution))
        self._deliver(frame, waiting := self._waiting())
        self._caught_up_at = self._services.clock.now()
        for follower in waiting:
            follower.is_behind = False

    def _waiting(self) -> list[Follower]:
        return [follower for follower in self.followers if follower.is_behind and follower.is_ready]

    def _detail(self, session: Session) -> Detail:
        each = self._allowance.rate() / RATE / max(self._services.throttle.followers, 1)
        detail = next(detail for size, detail in _DETAILS if each >= size)
        return detail if session.status == "running" else Detail(max(detail.resolution, _PAUSED))

    async def _make(self, session: Session, framer: Framer, contents: Contents) -> bytes:
        running, now = session.status == "running", self._services.clock.now
        framer.view = self._view.thinned(contents)

        def make(run: Run) -> tuple[bytes, float]:
            began = now()
            return framer.frame(run, running, contents.figures), now() - began

        frame, busy = await session.read(make, framer.cost(session.run, running))
        if running and busy > 1 / RATE / 3:  # frames take at most a third of a large run's time
            await asyncio.sleep(2 * busy)
        return frame

    def _deliver(self, frame: bytes, takers: list[Follower]) -> None:
        for follower in takers:
            follower.offer("frame", frame)
        throttle, size = self._services.throttle, len(frame) * len(takers)
        throttle.frames, throttle.bytes_sent = throttle.frames + len(takers), throttle.bytes_sent + size
        self._allowance.spend(size)
