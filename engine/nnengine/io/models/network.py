"""What every kind of model is read into."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from nnengine import limits
from nnengine.data.dataset import Scaling
from nnengine.errors import Refused
from nnengine.model.layers.batch_norm import BATCH_NORM, EPSILON
from nnengine.model.layers.layer_norm import LAYER_NORM
from nnengine.registries.heads import Task
from nnengine.tables.table import Array

TANH_GELU = f"0.5*z*(1+tanh({(2 / np.pi) ** 0.5!r}*(z+0.044715*z^3)))"


@dataclass
class Dense:
    W: Array  # (rows, inputs)
    b: Array
    activation: str = "linear"
    settings: dict[str, Any] = field(default_factory=dict)  # the config's other fields for this layer
    own: dict[str, Array] = field(default_factory=dict)  # its parameters besides W and b
    muted: list[int] = field(default_factory=list)

    @property
    def units(self) -> int:
        return len(self.b) // int(self.settings.get("pieces", 1))

    def normalise(self, parameters: Sequence[Any], epsilon: float = EPSILON) -> None:
        """They are gamma and beta, and for batch normalisation the running mean and variance.

        Our epsilon is fixed, so another is matched by stretching the sums, which changes nothing else.
        """
        kind = BATCH_NORM if len(parameters) == len(BATCH_NORM.parameters) else LAYER_NORM
        if "norm" in self.settings or not epsilon > 0:
            raise unsupported("two normalisations in a row, or one with an epsilon of 0")
        self.settings["norm"], stretch = (
            "batch" if kind is BATCH_NORM else "layer",
            np.sqrt(EPSILON / epsilon),
        )
        self.W, self.b = stretch * self.W, stretch * self.b
        for name, given, power in zip(kind.parameters, parameters, (0, 0, 1, 2), strict=False):
            if np.size(given) not in (1, len(self.b)):
                raise Refused(f"{name} has {np.size(given)} numbers; its layer has {len(self.b)} rows.")
            self.own[name] = stretch**power * np.resize(np.array(given, np.float64), len(self.b))


class Rescaling(NamedTuple):
    """Batch normalisation of a layer's inputs. In prediction it is fixed, so the layer's weights can do its work."""

    scale: Array
    shift: Array

    @classmethod
    def of(cls, parameters: Sequence[Any], epsilon: float) -> "Rescaling":
        gamma, beta, mean, variance = (np.array(each, np.float64) for each in parameters)
        scale = gamma / np.sqrt(variance + epsilon)
        return cls(scale, beta - scale * mean)

    def fold_into(self, layer: Dense) -> None:
        if len(self.scale) != layer.W.shape[1]:
            raise Refused(
                f"A batch normalisation of {len(self.scale)} values feeds {layer.W.shape[1]} inputs."
            )
        layer.W, layer.b = layer.W * self.scale, layer.b + layer.W @ self.shift


@dataclass
class Network:
    layers: list[Dense] = field(default_factory=list)  # the output layer last
    input_scaling: Scaling | None = None
    target_scaling: Scaling | None = None
    features: list[str] | None = None
    width: int = 0  # the number of inputs
    task: Task | None = None  # None where the model does not say
    classes: list[Any] = field(default_factory=list)
    input_names: list[str] | None = None
    target_name: str | list[str] | None = None
    examples: tuple[Array, Array] | None = None  # inputs and targets that came in the same file

    def add(self, W: Any, b: Any = None) -> Dense:
        """W is (units, inputs)."""
        W, l = np.array(W, np.float64), len(self.layers) + 1
        if l > limits.HIDDEN_LAYERS + 1:
            raise Refused(f"The model has over {limits.HIDDEN_LAYERS} hidden layers, which is the limit.")
        if W.ndim != 2 or not W.size:
            raise Refused(f"W{l} has shape {W.shape}; it must be a matrix, with a row for each unit.")
        if W.size > limits.PARAMETERS or len(W) > limits.UNITS * limits.PIECES:
            raise Refused(
                f"W{l} has shape {W.shape}; the limits are {limits.UNITS} units in a layer, "
                f"and {limits.PARAMETERS:,} parameters."
            )
        b = np.zeros(len(W)) if b is None else np.array(b, np.float64).ravel()
        if len(b) != len(W):
            raise Refused(f"b{l} has {len(b)} numbers; W{l} has {len(W)} rows, which must be its units.")
        if self.layers and W.shape[1] != self.layers[-1].units:
            raise Refused(
                f"W{l} has shape {W.shape}; it needs a column for each of layer {l - 1}'s "
                f"{self.layers[-1].units} units."
            )
        self.width = self.width or W.shape[1]
        self.layers.append(Dense(W, b))
        return self.layers[-1]


def elu(alpha: float) -> str:
    return "elu" if alpha == 1 else f"relu(z)+({alpha!r})*(exp(min(z,0))-1)"


def long_skip() -> Refused:
    return Refused(
        "The model has a skip connection over two layers or more, or a branch. "
        "The playground's skips pass exactly one layer and its activation, as in x + relu(linear(x))."
    )


def unsupported(what: str) -> Refused:
    return Refused(f"The model has {what}, which the playground cannot represent.")
