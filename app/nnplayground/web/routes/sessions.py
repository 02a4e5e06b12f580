"""Making, reading and deleting a session, and opening it at one of its moments."""

from typing import Annotated

from fastapi import Body, Query

from nnengine.config import Config
from nnengine.results import Branch
from nnengine.runs import Run
from nnplayground.sessions import commands
from nnplayground.sessions.state import Purpose, State
from nnplayground.web.routes.dependencies import Id, Tell, TheHub, TheSession, TheVisitor, api_router

router = api_router("Sessions", "/sessions")

Visit = Annotated[bool, Query(description="Store it only once something changes.")]
ForWhat = Annotated[
    Purpose | None, Query(description="A session with a purpose is listed aside, until it is named or kept.")
]


@router.post("", status_code=201)
async def create(
    hub: TheHub,
    visitor: TheVisitor,
    config: Annotated[
        Config | None, Body(examples=[{"data": {"name": "spiral"}, "layers": [{"units": 8}]}])
    ] = None,
    visit: Visit = False,
    purpose: ForWhat = None,
) -> State:
    """Start a session. Every field of the config has a default."""
    keep = not visit and config is not None and config != Config()
    return await (await hub.create(visitor.id, visitor.quota, lambda: Run(config), keep, purpose)).state()


@router.get("/{id}")
async def state(session: TheSession) -> State:
    """The state, with the whole config."""
    return await session.state()


@router.delete("/{id}", status_code=204)
async def delete(id: Id, hub: TheHub, visitor: TheVisitor) -> None:
    """Delete the session and its saved run. For 7 days, `restore` brings it back."""
    await hub.delete(id, visitor.id)


@router.post("/{id}/restore")
async def restore(id: Id, hub: TheHub, visitor: TheVisitor) -> State:
    """Bring back a deleted session, whole."""
    return await (await hub.restore(id, visitor.id)).state()


@router.post("/{id}/go")
async def go(tell: Tell, destination: commands.Destination) -> State:
    """Go to a moment on any branch, by its id."""
    return await tell(commands.Go(moment=destination.moment))


@router.get("/{id}/branches")
async def branches(session: TheSession) -> list[Branch]:
    """Every line of work that was left, the latest first."""
    return await session.read(Run.branches)
