"""The sending half of a stream: the newest state wins, and a slow reader is never queued for."""

import asyncio
from typing import Any

from fastapi import WebSocket

from nnengine import json_text
from nnengine.runs import Run
from nnplayground.sessions.session import Session
from nnplayground.sessions.throttle import FULL, LAGGING, LEAN, Contents, Detail, Thinning
from nnplayground.stream.events import scene_event, state_event
from nnplayground.stream.frames import Framer, View

UNACKNOWLEDGED = 2
SEND_SECONDS = 5  # a peer that takes nothing for one or two such spans is dropped


class Viewer:
    def __init__(self, socket: WebSocket, session: Session) -> None:
        self.socket, self.session = socket, session
        self._now = session.services.clock.now
        self.wake = asyncio.Event()
        self._view, self._framer = View(), Framer()
        self._thinning, self._lags = Thinning(), False
        self._in_flight = self._sending = self._sent = 0
        self._revision = self._picture = -1
        self._features: object = None
        self._views: dict[Contents, View] = {}
        self._paid_for = 0.0  # when what has been sent so far fits this viewer's share of the network
        self._rested = 0.0  # when the next frame may be made
        self._informing = asyncio.Lock()

    def acknowledge(self) -> None:
        self._in_flight = max(self._in_flight - 1, 0)
        if self._picture != self.session.viewers.picture:
            self.wake.set()

    def show(self, view: View) -> None:
        if view.slice != self._view.slice:
            self._features, self._revision = None, -1
        self._view, self._views, self._picture = view, {}, -1
        self._thinning.start_again()
        self.wake.set()

    async def send(self, event: dict[str, Any] | bytes) -> None:
        message = event if isinstance(event, bytes) else json_text.dumps(event).decode()
        share = self.session.services.throttle.bytes_each
        self._paid_for = max(self._paid_for, self._now()) + len(message) / share
        self._sending += 1
        await self.socket.send({"type": "websocket.send", "bytes" if message is event else "text": message})
        self._sent += 1

    async def until_stuck(self) -> None:
        """Return when the peer has stopped reading. This costs less than a timeout on every send."""
        while True:
            sending, sent = self._sending, self._sent
            await asyncio.sleep(SEND_SECONDS)
            if sending > sent == self._sent:
                return

    async def inform(self) -> None:
        """Send the state, and before it the scene, if they have changed."""
        async with self._informing:
            session = self.session
            if self._revision == session.viewers.revision:
                return
            self._revision = session.viewers.revision
            self._thinning.start_again()
            if self._features is not session.run.setup.features:
                await self.send(await session.read(self._scene))
            await self.send(await state_event(session))

    async def keep_up(self) -> None:
        """Return when the session closes."""
        session = self.session
        while not session.closed:
            self.wake.clear()
            if self._revision != session.viewers.revision:
                await self.inform()
            if self._picture == session.viewers.picture:
                await self.wake.wait()
            elif self._in_flight >= UNACKNOWLEDGED:
                self._lags = True
                await self.wake.wait()
            elif (rest := self._rested - self._now()) > 0.002:
                await asyncio.sleep(rest)
            else:
                await self._send_frame()

    async def _send_frame(self) -> None:
        session, running = self.session, self.session.status == "running"
        throttle = session.services.throttle
        detail = throttle.detail(running, self._most())
        contents = self._thinning.next(detail, self._now(), throttle.frame_seconds)
        if contents not in self._views:
            self._views[contents] = self._view.thinned(contents)
        self._framer.view = self._views[contents]
        self._picture, busy = session.viewers.picture, 0.0

        def make(run: Run) -> bytes:
            nonlocal busy
            began = self._now()
            frame = self._framer.frame(run, running, contents.figures)
            busy = self._now() - began
            return frame

        began = self._now()
        frame = await session.read(make, self._framer.cost(session.run, running))
        self._in_flight, self._lags = self._in_flight + 1, False
        throttle.frames, throttle.bytes_sent = throttle.frames + 1, throttle.bytes_sent + len(frame)
        await self.send(frame)
        # Frames take only so much of a run's time, and no more than this viewer's share of the network.
        self._rested = max(self._now() + busy * (1 / self._share_of_time() - 1) * running, self._paid_for)
        # The player's own ticks pace the frames, unless it is running behind and so announces every slice.
        if not session.player.keeps_up:
            self._rested = max(self._rested, began + throttle.frame_seconds)

    def _most(self) -> Detail:
        if not self._view.lean:
            return FULL
        most = LAGGING if self._lags else LEAN
        if self.session.player.pace.rate is None:  # flat out
            return most._replace(resolution=self.session.services.settings.flat_out_resolution)
        return most

    def _share_of_time(self) -> float:
        """The most that frames may take. It is all of it when neither training nor other people need the rest."""
        player, settings = self.session.player, self.session.services.settings
        if player.pace.rate is None:  # flat out
            return settings.flat_out_share
        return 1.0 if player.keeps_up and not settings.shared else 1 / 3

    def _scene(self, run: Run) -> dict[str, Any]:
        self._features = run.setup.features
        return scene_event(run, self._view.slice)
