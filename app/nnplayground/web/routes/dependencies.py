"""What routes are given, and how they answer."""

from collections.abc import Awaitable, Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, HTTPException, Path, Request
from fastapi.requests import HTTPConnection
from fastapi.responses import Response
from fastapi.routing import APIRoute
from pydantic_core import from_json
from starlette.formparsers import MultiPartParser

from nnengine import json_text
from nnengine.results import Result
from nnplayground.sessions.commands import Command, Token
from nnplayground.sessions.dispatch import answer
from nnplayground.sessions.hub import Hub
from nnplayground.sessions.session import Session
from nnplayground.sessions.state import State
from nnplayground.settings import BODY

MultiPartParser.spool_max_size = BODY  # a larger upload would go to a file, by way of a thread


class Error(Result):
    detail: str
    """The cause, and the way out."""


class _QuickRequest(Request):
    async def json(self) -> Any:
        """It is parsed on the event loop, where the standard library would take five times as long."""
        body = await self.body()
        try:
            return from_json(json_text.decoded(body))
        except ValueError as error:
            raise HTTPException(422, f"The body is not JSON: {error}") from None


class _QuickRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_quickly(request: Request) -> Response:
            return await handle(_QuickRequest(request.scope, request.receive))

        return handle_quickly


def api_router(tag: str, prefix: str = "") -> APIRouter:
    return APIRouter(
        prefix=f"/api{prefix}",
        route_class=_QuickRoute,
        tags=[tag],
        responses={"4XX": {"model": Error, "description": "Refused"}},
    )


def session_router(tag: str) -> APIRouter:
    return api_router(tag, "/sessions/{id}")


async def _hub(connection: HTTPConnection) -> Hub:
    hub: Hub = connection.app.state.hub
    return hub


TheHub = Annotated[Hub, Depends(_hub)]
Id = Annotated[str, Path(description="The session's id, which is also its key.")]


class Visitor:
    def __init__(self, connection: HTTPConnection) -> None:
        self.id: str = connection.state.visitor
        self.quota: str = connection.state.quota
        self._lent: dict[str, str] = getattr(connection.state, "lent", {})  # owners, by session

    def asking_for(self, session: str) -> str:
        """With the key to a run, they speak for its owner about that run alone."""
        return self._lent.get(session, self.id)


async def _visitor(connection: HTTPConnection) -> Visitor:
    return Visitor(connection)


TheVisitor = Annotated[Visitor, Depends(_visitor)]


async def _session(id: Id, hub: TheHub, visitor: TheVisitor) -> Session:
    return await hub.get(id, visitor.asking_for(id))


TheSession = Annotated[Session, Depends(_session)]


async def _teller(
    request: Request,
    session: TheSession,
    idempotency_key: Annotated[
        Token | None, Header(description="A retry with the same key applies once.")
    ] = None,
) -> Callable[[Command], Awaitable[State]]:
    """Gives a command to the request's session, and answers with the state."""

    async def tell(command: Command) -> State:
        command = command.model_copy(update={"id": idempotency_key})
        return await answer(session, command, request.is_disconnected)

    return tell


Tell = Annotated[Callable[[Command], Awaitable[State]], Depends(_teller)]


def arrays_as_json(content: Any) -> Response:
    """For large NumPy results, straight from the arrays. Call it off the event loop. NaN becomes null."""
    return Response(json_text.dumps(content), media_type="application/json")
