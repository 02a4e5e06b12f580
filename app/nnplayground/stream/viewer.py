"""The sending half of a stream: the newest state wins, and a slow reader is never queued for."""

import asyncio
import time
from typing import Any

import orjson
from fastapi import WebSocket

from nnengine.run import Run
from nnengine.views.scene import scene
from nnplayground.sessions.session import Session
from nnplayground.stream.frames import Framer, View
from nnplayground.typeset import mathml

UNACKNOWLEDGED = 2
SEND_SECONDS = 10  # a peer that takes nothing for this long is dropped
_POINTS = {"config": {"data": {"inputs", "targets"}}}


class Viewer:
    def __init__(self, socket: WebSocket, session: Session) -> None:
        self.socket, self.session = socket, session
        self.wake = asyncio.Event()
        self._framer = Framer()
        self._in_flight = 0
        self._revision = self._picture = -1
        self._features: object = None
        self._informing = asyncio.Lock()

    def acknowledge(self) -> None:
        self._in_flight = max(self._in_flight - 1, 0)
        self.wake.set()

    def show(self, view: View) -> None:
        self._framer.view, self._picture = view, -1
        self.wake.set()

    async def send(self, event: dict[str, Any] | bytes) -> None:
        async with asyncio.timeout(SEND_SECONDS):
            if isinstance(event, bytes):
                await self.socket.send_bytes(event)
            else:
                await self.socket.send_text(orjson.dumps(event).decode())

    async def inform(self) -> None:
        """Send the state, and before it the scene, if they have changed."""
        async with self._informing:
            session = self.session
            if self._revision == session.revision:
                return
            self._revision = session.revision
            if self._features is not session.run.setup.features:
                await self.send(await session.read(self._scene))
            state = await session.state(watched=True)
            await self.send({"type": "state", **state.model_dump(exclude=_POINTS)})

    async def keep_up(self) -> None:
        """Return when the session closes."""
        session = self.session
        while not session.closed:
            self.wake.clear()
            await self.inform()
            if self._picture != session.picture and self._in_flight < UNACKNOWLEDGED:
                await self._send_frame()
            else:
                await self.wake.wait()

    async def _send_frame(self) -> None:
        session, running = self.session, self.session.status == "running"
        self._picture, busy = session.picture, 0.0

        def make(run: Run) -> bytes:
            nonlocal busy
            began = time.monotonic()
            frame = self._framer.frame(run, running)
            busy = time.monotonic() - began
            return frame

        began, tick = time.monotonic(), session.services.frame_seconds
        frame = await session.read(make, self._framer.cost(session.run, running))
        self._in_flight += 1
        await self.send(frame)
        # Wait for the next tick; or longer, so that frames take at most a third of the run's time.
        await asyncio.sleep(max((began // tick + 1) * tick - time.monotonic() + 0.001, 2 * busy * running))

    def _scene(self, run: Run) -> dict[str, Any]:
        self._features = run.setup.features
        event = {"type": "scene", **scene(run.setup).model_dump()}
        for feature in event["features"]:
            feature["mathml"] = mathml(feature["latex"])
        return event
