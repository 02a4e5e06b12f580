"""Commands to a session over REST. The page sends most of these through its stream instead."""

from typing import Annotated, Any

from fastapi import Body, Query

from nnengine.edits import Edit, Weights
from nnengine.requests import Length, Point
from nnplayground.sessions import commands
from nnplayground.sessions.state import State
from nnplayground.web.routes.dependencies import Tell, api_router

router = api_router("Sessions", "/sessions")

Fresh = Annotated[bool, Query(description="An untouched network takes the seed's weights for its new shape.")]
Gesture = Annotated[
    commands.Token | None, Query(description="Changes in a row with one gesture undo as one.")
]
_PART_OF_A_CONFIG = {
    "requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/Config"}}}}
}


@router.patch("/{id}", openapi_extra=_PART_OF_A_CONFIG)
async def patch(
    tell: Tell,
    config: Annotated[dict[str, Any], Body(examples=[{"training": {"learning_rate": 0.1}}])],
    fresh: Fresh = False,
    gesture: Gesture = None,
) -> State:
    """Change part of the config, keeping what was learned. Objects merge and lists replace."""
    return await tell(commands.Patch(config=config, fresh=fresh, gesture=gesture))


@router.post("/{id}/edits")
async def edit(
    tell: Tell, edit: Annotated[Edit, Body()], fresh: Fresh = False, gesture: Gesture = None
) -> State:
    """An edit by position. Layers and units count from 0, and the output layer comes last."""
    return await tell(commands.ApplyEdit(edit=edit, fresh=fresh, gesture=gesture))


@router.put("/{id}/weights")
async def put_weights(tell: Tell, weights: Weights, gesture: Gesture = None) -> State:
    """Set every weight. The optimiser starts afresh."""
    return await tell(commands.SetWeights(weights=weights, gesture=gesture))


@router.post("/{id}/train")
async def train(tell: Tell, length: Annotated[Length, Body(examples=[{"epochs": 100}])]) -> State:
    """Train at full speed. After 30 s, a pause or a hang-up it stops early, and `stopped` says why."""
    return await tell(commands.Train(length=length))


@router.post("/{id}/play")
async def play(tell: Tell) -> State:
    """Train at the session's pace, for as long as a stream watches."""
    return await tell(commands.Plain(type="play"))


@router.post("/{id}/pause")
async def pause(tell: Tell) -> State:
    """Stop playing, and interrupt any train call."""
    return await tell(commands.Plain(type="pause"))


@router.put("/{id}/pace")
async def pace(tell: Tell, pace: commands.Pace) -> State:
    """Set how fast it trains while playing."""
    return await tell(commands.SetPace(pace=pace))


@router.post("/{id}/reset")
async def reset(tell: Tell, restart: commands.Restart | None = None, gesture: Gesture = None) -> State:
    """Return to the seed's starting weights. With `config` and `epochs` it gives that change's trained result."""
    return await tell(commands.Reset(**dict(restart or {}), gesture=gesture))


@router.post("/{id}/rewind")
async def rewind(tell: Tell, to: Annotated[Point, Body(examples=[{"epoch": 10}])]) -> State:
    """Go to any moment of the timeline. If the run then trains or is edited, what came later becomes a branch."""
    return await tell(commands.Rewind(to=to))


@router.post("/{id}/undo")
async def undo(tell: Tell) -> State:
    """Return to where the run was before its last step, such as an edit or a reset."""
    return await tell(commands.Plain(type="undo"))


@router.post("/{id}/redo")
async def redo(tell: Tell) -> State:
    """Return to where the run was before the last undo."""
    return await tell(commands.Plain(type="redo"))
