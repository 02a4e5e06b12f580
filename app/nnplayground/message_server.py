"""What uvicorn does for sockets, done for messages: it carries requests and streams to an ASGI application.

static/js/core/message-transport.js is the other end.
"""

import asyncio
import json
import logging
import sys
from collections.abc import Callable, Coroutine, Hashable
from typing import Any
from urllib.parse import unquote, urlsplit

from starlette.types import ASGIApp, Message, Scope

from nnplayground.settings import BODY, LARGE_BODIES, MB

Post = Callable[[dict[str, Any]], object]

VISITOR = "0" * 32  # who asks, unless a message names a visitor
_NORMAL, _FAULT = 1000, 1011  # a stream's close codes

log = logging.getLogger("nnplayground")


class MessageServer:
    def __init__(self, app: ASGIApp, post: Post, loop: asyncio.AbstractEventLoop) -> None:
        self._app, self._post, self._loop = app, post, loop
        self._started = asyncio.Event()
        self._streams: dict[Hashable, asyncio.Queue[Message]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._life: asyncio.Queue[Message] = asyncio.Queue()
        self._life.put_nowait({"type": "lifespan.startup"})
        self.spawn(self._live())

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = self._loop.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def receive(self, message: dict[str, Any]) -> None:
        id = message.get("id", 0)
        match message["type"]:
            case "stop":
                self._life.put_nowait({"type": "lifespan.shutdown"})
            case "request":
                self.spawn(self._answer(message))
            case "connect":
                self._streams[id] = asyncio.Queue()
                self._streams[id].put_nowait({"type": "websocket.connect"})
                self.spawn(self._stream(id, message))
            case "send" if id in self._streams:
                self._streams[id].put_nowait({"type": "websocket.receive", "text": message["text"]})
            case "close" if id in self._streams:
                self._streams[id].put_nowait({"type": "websocket.disconnect", "code": _NORMAL})

    async def _live(self) -> None:
        async def send(event: Message) -> None:
            if event["type"] == "lifespan.startup.complete":
                self._started.set()
                self._post({"type": "ready"})

        try:
            await self._app({"type": "lifespan", "state": {}}, self._life.get, send)
        finally:
            self._post({"type": "stopped", "cause": f"PythonError: {sys.exception()!r}"})

    async def _answer(self, request: dict[str, Any]) -> None:
        body = bytes(request["body"])
        headers = [*request["headers"], ("content-length", str(len(body)))]
        scope = _scope("http", request, headers) | {"method": request["method"]}
        response: dict[str, Any] = {"type": "response", "id": request["id"], "status": 500, "headers": []}
        pieces: list[bytes] = []

        async def send(event: Message) -> None:
            if event["type"] == "http.response.start":
                response["status"] = event["status"]
                response["headers"] = [[text.decode("latin-1") for text in pair] for pair in event["headers"]]
            else:
                pieces.append(event.get("body", b""))

        limit = LARGE_BODIES.get(scope["path"].rpartition("/")[2], BODY)
        if len(body) > limit:
            response["status"], detail = (
                413,
                f"The file is {len(body) / MB:,.1f} MB; the limit is {limit // MB} MB.",
            )
        elif fault := await self._call(scope, _only({"type": "http.request", "body": body}), send):
            response["status"], detail = _in_words(fault)
        else:
            self._post(response | {"body": b"".join(pieces)})
            return
        self._post(response | {"headers": [], "body": json.dumps({"detail": detail}).encode()})

    async def _stream(self, id: Hashable, request: dict[str, Any]) -> None:
        code = _FAULT

        async def send(event: Message) -> None:
            nonlocal code
            if event["type"] == "websocket.send":
                self._post({"type": "message", "id": id, "data": event.get("bytes") or event["text"]})
            elif event["type"] == "websocket.accept":
                self._post({"type": "accepted", "id": id})
            else:
                code = event.get("code", _NORMAL)

        await self._call(_scope("websocket", request, []), self._streams[id].get, send)
        del self._streams[id]
        self._post({"type": "closed", "id": id, "code": code})

    async def _call(self, scope: Scope, receive: Any, send: Any) -> Exception | None:
        await self._started.wait()
        try:
            await self._app(scope, receive, send)
        except Exception as fault:
            log.exception("%s failed.", scope["path"])
            return fault
        return None


def _in_words(fault: Exception) -> tuple[int, str]:
    if isinstance(fault, ConnectionError):  # from an import
        return (
            503,
            "This part of the playground could not be downloaded. Check your connection, and try again.",
        )
    if isinstance(fault, MemoryError):
        return 507, "There is not enough memory for that."
    return 500, "That failed, because of a fault in the playground."


def _scope(kind: str, request: dict[str, Any], headers: list[tuple[str, str]]) -> dict[str, Any]:
    _, _, path, query, _ = urlsplit(request["address"])
    visitor = request.get("visitor", VISITOR)
    return {
        "type": kind,
        "asgi": {"version": "3.0", "spec_version": "2.4"},
        "path": unquote(f"/{path}"),
        "query_string": query.encode(),
        "headers": [(name.encode("latin-1"), value.encode("latin-1")) for name, value in headers],
        "state": {"visitor": visitor, "quota": visitor},
    }


def _only(event: Message) -> Callable[[], Coroutine[Any, Any, Message]]:
    """An ASGI `receive` that gives one event, and then waits for ever."""
    events: asyncio.Queue[Message] = asyncio.Queue()
    events.put_nowait(event)
    return events.get
