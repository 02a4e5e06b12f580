"""The sections that describe the network: its features, its layers, its output and its starting weights."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from pydantic import (
    AfterValidator,
    Field,
    WithJsonSchema,
)
from pydantic.config import JsonDict

from nnengine import limits
from nnengine.config.fields import (
    Flag,
    Formula,
    Model,
    Real,
    Seed,
    Whole,
)
from nnengine.formula.activation import activation_named
from nnengine.registries.activations import ACTIVATIONS
from nnengine.registries.heads import LOSSES, OUTPUTS
from nnengine.registries.schemes import SCHEMES

if TYPE_CHECKING:
    OutputName: TypeAlias = str
    LossName: TypeAlias = str
    SchemeName: TypeAlias = str
else:
    OutputName, LossName = Literal["auto", *OUTPUTS], Literal["auto", *LOSSES]
    SchemeName = Literal[*SCHEMES]

ActivationName = Annotated[
    Formula,
    AfterValidator(lambda text: activation_named(text).name),
    WithJsonSchema({"anyOf": [{"enum": list(ACTIVATIONS)}, {"type": "string", "title": "A formula in z"}]}),
]


class Bumps(Model):
    """The feature "rbf": a grid of bumps exp(-(a dist(x, c))^2) over the first two inputs."""

    grid: Whole = Field(5, ge=2, le=16)
    """Bumps along each input."""
    sharpness: Real = Field(1.0, gt=0, le=100)
    """How narrow each bump is: a, in units of the grid's spacing."""


def _of(activation: str) -> JsonDict:
    """Marks a setting that only one activation reads. The page's controls for it follow from its schema."""
    return {"x-activation": activation}


class Layer(Model):
    """A hidden layer."""

    units: Whole = Field(4, ge=1, le=limits.UNITS)
    """The layer's width."""
    activation: ActivationName = "tanh"
    """The function g that bends each unit's weighted sum z: a name, or a formula in z."""
    pieces: Whole = Field(2, ge=2, le=limits.PIECES, examples=[2, 3, 5], json_schema_extra=_of("maxout"))
    """How many affine pieces each maxout unit has."""
    leak: Real = Field(
        0.01, ge=-1, le=1, title="Leak α", examples=[0, 0.01, 0.2], json_schema_extra=_of("leaky_relu")
    )
    """Leaky ReLU's slope below zero."""
    dropout: Real = Field(0.0, ge=0, le=0.9)
    """The chance that a unit is left out for one training example."""
    norm: Literal["none", "batch", "layer"] = "none"
    """Standardise the weighted sums before g: each unit's over the batch, or each example's over the layer."""
    skip: Flag = False
    """A skip connection: unit i adds the layer's input i, if it has one, to its own output."""


OWN_SETTINGS = {
    name: ACTIVATIONS[str(field.json_schema_extra["x-activation"])]
    for name, field in Layer.model_fields.items()
    if isinstance(field.json_schema_extra, dict)
}
"""The fields of a layer that only one activation reads, and that activation."""


class Output(Model):
    """The output layer. "auto" picks the maximum-likelihood pair for the task."""

    activation: OutputName = "auto"
    """Turns the last weighted sum into the answer."""
    loss: LossName = "auto"
    """How a wrong answer is scored; training makes it small."""


class Init(Model):
    """The starting weights. A change shows at the next reset."""

    scheme: SchemeName = "auto"
    """How the starting weights are drawn."""
    scale: Real = Field(0.5, ge=-1000, le=1000)
    """The size of normal, uniform and constant starting weights."""
    bias: Real = Field(0.0, ge=-1000, le=1000)
    """Where every bias starts; 0.1 starts ReLUs active."""
    seed: Seed = 0
    """Picks the starting weights, the shuffling and the dropout."""
