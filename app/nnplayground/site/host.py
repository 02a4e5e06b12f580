"""The application in a browser's web worker. static/js/site/worker.js starts it and gives it turns."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from itertools import count
from math import inf
from pathlib import Path
from typing import Any, TypeVar

from nnplayground.errors import StoreFailed
from nnplayground.host import Host
from nnplayground.message_server import MessageServer, Post
from nnplayground.settings import MB, Settings
from nnplayground.site.routes import FIRST, RoutesOnDemand
from nnplayground.site.store import BrowserStore, Parts
from nnplayground.turn_loop import TurnLoop
from nnplayground.web.application import create_app

T = TypeVar("T")

# A tab can be closed at any moment, a tablet has little memory, and one slow thread both trains and makes frames.
_SETTINGS = Settings(
    data_dir=Path(), save_seconds=1.0, memory=1000 * MB, flat_out_share=1 / 16, flat_out_resolution=48
)


class BrowserWorkers:
    """There is one thread. Edits and frames run at once, and training when nothing else is waiting."""

    lanes = 1

    def __init__(self, loop: TurnLoop, store: BrowserStore) -> None:
        self._loop, self._store = loop, store

    async def slice(self, work: Callable[[], T], cost: float = inf, asker: str | None = None) -> T:
        return await self._loop.when_idle(work)

    async def run(self, work: Callable[[], T], cost: float = inf, asker: str | None = None) -> T:
        return work()

    async def isolated(self, work: Callable[[], T]) -> T:
        return work()

    async def store(self, work: Callable[[], T], asker: str | None = None) -> T:
        return await self._store.perform(work)

    def share(self, of: str, asker: str | None, at_once: int) -> AbstractAsyncContextManager[object]:
        return nullcontext()


class BrowserHost:
    def __init__(self, build: str | None = None) -> None:
        self._loop = TurnLoop()
        self.turn, self.close = self._loop.turn, self._loop.close
        self._questions: dict[int, asyncio.Future[str]] = {}
        self._numbers = count()
        store = BrowserStore(self._ask_database, self._part)
        host = Host(_SETTINGS, store, BrowserWorkers(self._loop, store), build=build)
        self.app = create_app(host, subjects=FIRST)

    def attach(self, post: Post, recall: Callable[[str, str], Any], lessons: bytes | str) -> None:
        """Start the application.

        `post` sends a message, `recall` gives a stored part as a JavaScript array, and `lessons` is a packed library.
        """
        self.app.state.packed_lessons = lessons
        self._post, self._recall = post, recall
        self._server = MessageServer(RoutesOnDemand(self.app), post, self._loop)

    def receive(self, message: dict[str, Any]) -> None:
        match message["type"]:
            case "answer" if "failure" in message:
                self._questions.pop(message["id"]).set_exception(StoreFailed(message["failure"]))
            case "answer":
                self._questions.pop(message["id"]).set_result(message["result"])
            case "save":
                self._server.spawn(self.app.state.hub.save_all())
            case _:
                self._server.receive(message)

    def _part(self, id: str, key: str) -> bytes | None:
        found = self._recall(id, key)
        return None if found is None else found.to_bytes()

    async def _ask_database(self, operation: str, given: str, parts: Parts) -> str:
        id = next(self._numbers)
        self._questions[id] = self._loop.create_future()
        self._post({"type": "database", "id": id, "operation": operation, "given": given, "parts": parts})
        return await asyncio.shield(self._questions[id])
