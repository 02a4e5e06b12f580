"""Reading a socket no faster than a limit, so that a flood cannot take the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable

from fastapi import WebSocket

ACKS = ('{"type":"ack"}', '{"type": "ack"}')  # nearly every message, so these skip the parsing
_BURST = 30  # messages at once


async def received(socket: WebSocket, now: Callable[[], float], rate: float) -> AsyncIterator[str | None]:
    """Each message's text, or None for a binary one, at most `rate` a second. It ends when the peer leaves."""
    due = 0.0
    while (message := await socket.receive())["type"] != "websocket.disconnect":
        arrived = now()
        if (due := max(due, arrived - _BURST / rate) + 1 / rate) > arrived:
            await asyncio.sleep(due - arrived)
        yield message.get("text")
