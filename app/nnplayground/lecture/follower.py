"""One student's socket. The newest message of each kind wins, so a slow phone holds nobody up."""

import asyncio
from collections.abc import Callable

from fastapi import WebSocket

from nnplayground.stream.receiving import ACKS, received

UNACKNOWLEDGED = 4  # frames
_READ_ONLY = '{"type":"error","id":null,"message":"A follower cannot change anything. Take your own copy."}'
_RATE = 100  # messages a second


class Follower:
    def __init__(self, socket: WebSocket, now: Callable[[], float]) -> None:
        self._socket, self._now = socket, now
        self._outbox: dict[str, str | bytes] = {}
        self._filled = asyncio.Event()
        self._in_flight = 0
        # It lacks some of the network or the history, so the class's next frame will not do.
        self.is_behind = True
        self.on_ready: Callable[[], None] = lambda: None  # it is behind, and can take a frame again

    @property
    def is_ready(self) -> bool:
        return self._in_flight < UNACKNOWLEDGED and "frame" not in self._outbox

    def offer(self, kind: str, message: str | bytes) -> None:
        self._in_flight += kind == "frame"
        self._outbox.pop(kind, None)  # so that the order of offering is kept
        self._outbox[kind] = message
        self._filled.set()

    async def send_all(self) -> None:
        while True:
            await self._filled.wait()
            self._filled.clear()
            while self._outbox:
                message = self._outbox.pop(next(iter(self._outbox)))
                field = "text" if isinstance(message, str) else "bytes"
                await self._socket.send({"type": "websocket.send", field: message})
            self._ask_to_catch_up()

    async def listen(self) -> None:
        """Return when the peer leaves. Nothing that it says reaches a session."""
        async for text in received(self._socket, self._now, _RATE):
            if text in ACKS:
                self._in_flight = max(self._in_flight - 1, 0)
                self._ask_to_catch_up()
            else:
                self.offer("error", _READ_ONLY)

    def _ask_to_catch_up(self) -> None:
        if self.is_behind and self.is_ready:
            self.on_ready()
