"""What a binary frame's JSON header holds. The page's type for it is generated from this file."""

from typing import Annotated, Any, NotRequired

from pydantic import WithJsonSchema
from typing_extensions import TypedDict

from nnengine.results import Metrics
from nnengine.views.spread import Polyline

_NUMBERS = {"type": "array", "items": {"type": "number"}}
# NumPy arrays, which are written as lists.
Numbers = Annotated[Any, WithJsonSchema(_NUMBERS)]
Rows = Annotated[Any, WithJsonSchema({"type": "array", "items": _NUMBERS})]


class EnlargedUnit(TypedDict):
    layer: int
    unit: int
    size: float


class SelectedUnit(TypedDict):
    layer: int
    unit: int
    W: Rows
    b: Numbers


class Spread(TypedDict):
    layer: int
    unit: int | None
    reach: float
    flat: float
    alphas: Numbers
    active: float | None
    curves: list[Polyline]


class Images(TypedDict):
    """How the example is read. Classes are given by their positions."""

    row: int | None
    target: int | None
    answer: int | None  # None for a blank drawing
    probability: float
    mistakes: list[tuple[int, int, int]]  # the row, the target and the answer of each, the worst first


class Written(TypedDict):
    """Figures as text."""

    scores: list[str | None]  # the accuracy or the error: training, test and validation
    r_squared: list[str]


class Figures(TypedDict):
    measured_at: float  # the `at` of the frame that these are from
    written: Written
    metrics: Annotated[dict[str, float], WithJsonSchema(Metrics.model_json_schema())]
    learning_rate: NotRequired[float]  # of the next update
    error: NotRequired[list[float | None]]  # of a regression's drawn target: training, test and validation
    r_squared: NotRequired[list[float | None]]


class FrameHeader(Figures):
    epoch: int
    step: int
    at: float  # epochs, with the fraction of the current one
    units: list[int]  # of each layer, the output last
    history_from: int
    gain: NotRequired[float]  # what the scores were multiplied by
    labels: NotRequired[
        list[tuple[str, float, float]]
    ]  # the regions' names, placed from 0 to 1 across and up
    enlarged: NotRequired[EnlargedUnit]
    unit: NotRequired[SelectedUnit]
    spread: NotRequired[Spread]
    images: NotRequired[Images]
