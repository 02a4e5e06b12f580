"""The receiving half of a stream. Commands apply in order; training runs beside them, so that it can be paused."""

import asyncio
import json
from typing import Annotated, Any, Literal

from pydantic import Field, TypeAdapter

from nnengine.config import Model
from nnengine.errors import Refused, validated
from nnplayground.errors import Moved, Problem
from nnplayground.sessions.commands import Command
from nnplayground.sessions.dispatch import dispatch, trains
from nnplayground.stream.frames import View
from nnplayground.stream.receiving import ACKS, received
from nnplayground.stream.viewer import Viewer

RATE = 300  # messages a second
WAITING = 64  # commands; beyond this the socket is not read, which slows the sender down


class Ack(Model):
    type: Literal["ack"]


_MESSAGE: TypeAdapter[Command | View | Ack] = TypeAdapter(
    Annotated[Command | View | Ack, Field(discriminator="type")]
)


class Listener:
    def __init__(self, viewer: Viewer, tasks: asyncio.TaskGroup) -> None:
        self._viewer, self._tasks = viewer, tasks
        self._commands: asyncio.Queue[Command] = asyncio.Queue(WAITING)
        self._trainings = asyncio.Semaphore(WAITING)

    async def listen(self) -> None:
        """Return when the peer leaves."""
        async for text in received(self._viewer.socket, self._viewer.session.services.clock.now, RATE):
            if text in ACKS:
                self._viewer.acknowledge()
                continue
            given = None
            try:
                given = _parsed(text)
                match command := validated(_MESSAGE, given):
                    case Ack():
                        self._viewer.acknowledge()
                    case View():
                        self._viewer.show(command)
                    case _:
                        await self._commands.put(command)
            except Refused as refusal:
                id = given.get("id") if isinstance(given, dict) else None
                await self._refuse(id if isinstance(id, str) and id.isascii() else None, refusal)

    async def work(self) -> None:
        while True:
            command = await self._commands.get()
            if trains(command):
                await self._trainings.acquire()
                self._tasks.create_task(self._answer(command)).add_done_callback(
                    lambda _: self._trainings.release()
                )
                await asyncio.sleep(0)  # it takes its place in line before the next command does
            else:
                await self._answer(command)

    async def _answer(self, command: Command) -> None:
        try:
            stopped = await dispatch(self._viewer.session, command)
        except Moved:
            raise  # the socket closes unanswered, and the client sends the command again
        except (Refused, Problem) as refusal:
            await self._refuse(command.id, refusal)
        else:
            await self._viewer.inform()
            if command.id:
                await self._viewer.send({"type": "done", "id": command.id, "stopped": stopped})

    async def _refuse(self, id: str | None, refusal: Exception) -> None:
        await self._viewer.send({"type": "error", "id": id, "message": str(refusal)})


def _parsed(text: str | None) -> Any:
    if text is None:
        raise Refused("The message is binary; send JSON as text.")
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Refused(f"The message is not JSON: {error}.") from None
