"""The application in a notebook's kernel. It keeps everything in memory, and opens no port."""

import logging
import sys
from collections import deque
from collections.abc import Callable
from math import inf
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import StaticPool

from nnengine.runs import FOLLOWERS, Run
from nnplayground.host import Host, InlineWorkers
from nnplayground.message_server import MessageServer
from nnplayground.notebook.shown import ShownRun
from nnplayground.notebook.streams import Streams
from nnplayground.notebook.turns import Turns
from nnplayground.settings import Settings
from nnplayground.storage.connection import connect
from nnplayground.storage.database import DatabaseStore
from nnplayground.turn_loop import TurnLoop
from nnplayground.web.application import create_app

T = TypeVar("T")
Message = dict[str, Any]

# The runs are Python's, so none may leave memory, in whole or in part.
_SETTINGS = Settings(
    data_dir=Path(),
    sessions=sys.maxsize,
    sessions_each=sys.maxsize,
    memory=sys.maxsize,
    idle_seconds=inf,
    past_in_memory=True,
)

log = logging.getLogger("nnplayground")


class View(NamedTuple):
    """One showing of a widget. The same widget can be on view in several places, and in several browsers."""

    name: str
    shown: ShownRun
    send: Callable[[Message], None]  # to every view of the widget


class _Workers(InlineWorkers):
    def __init__(self, loop: TurnLoop) -> None:
        self._loop = loop

    async def slice(self, work: Callable[[], T], cost: float = inf, asker: str | None = None) -> T:
        return await self._loop.when_idle(work)


class NotebookHost:
    def __init__(self) -> None:
        self.turns = Turns(self._turn)
        self._loop = TurnLoop()
        self._inbox: deque[tuple[View, Message]] = deque()
        self._shown: list[ShownRun] = []
        database = connect("sqlite://", poolclass=StaticPool, connect_args={"check_same_thread": False})
        app = create_app(Host(_SETTINGS, DatabaseStore(database, _SETTINGS), _Workers(self._loop)))
        self._hub = app.state.hub
        self._server = MessageServer(app, self._post, self._loop)
        self._streams = Streams(self._server.receive)

    def shown(self, run: Run) -> ShownRun:
        if not isinstance(shown := FOLLOWERS.get(run), ShownRun):
            shown = FOLLOWERS[run] = ShownRun(run, self.turns)
            self._shown.append(shown)
        return shown

    def receive(self, view: View, message: Message) -> None:
        """Any thread may call it."""
        self._inbox.append((view, message))
        self.turns.wake()

    def _turn(self) -> float:
        """It never raises, since cells wait for the turn to end."""
        try:
            for shown in self._shown:
                shown.before_turn(self._loop)
            self._streams.begin_turn(in_a_cell=self.turns.is_lent)
            while self._inbox:
                self._deliver(*self._inbox.popleft())
            return self._loop.turn()
        except Exception:
            log.exception("The page in the cell failed.")
            return 1.0
        finally:
            for shown in self._shown:
                shown.after_turn()

    def _deliver(self, view: View, message: Message) -> None:
        match message["type"]:
            case "which":
                self._server.spawn(self._tell_session(view))
            case "opened":
                self._server.spawn(self._follow_page(view, message["session"]))
            case "leave":
                self._streams.close(lambda id: id[0] == view)
            case "request" | "connect" | "send" | "close":
                id = (view, message["id"])
                if message["type"] == "connect":
                    self._streams.opened(id, is_heard_in_cells=message["subshell"])
                self._streams.heard_from(id)
                self._server.receive(message | {"id": id, "visitor": view.shown.visitor})

    def _post(self, message: Message) -> None:
        if not (id := message.get("id")):
            return
        if message["type"] == "closed":
            self._streams.closed(id)
        elif isinstance(message.get("data"), bytes):
            message["acknowledged"] = self._streams.sending_frame(id)
        view, number = id
        view.send(message | {"id": number, "view": view.name})

    async def _tell_session(self, view: View) -> None:
        session = await view.shown.session(self._hub)
        view.send({"type": "session", "session": session.id, "view": view.name})

    async def _follow_page(self, view: View, id: str) -> None:
        await view.shown.become(self._hub, id)
        for send in view.shown.pages:
            send({"type": "session", "session": id, "except": view.name})
