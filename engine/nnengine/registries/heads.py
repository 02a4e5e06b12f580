"""Heads: an output activation with its loss. From a logit z, its output a and a target y, each gives
the loss and its gradient by z.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from nnengine.backends import Numbers, elementwise, kernel
from nnengine.registries.activations import ACTIVATIONS, RULES, sigmoid, softplus

Task = Literal["classification", "regression"]
Rule = Callable[[Numbers, Numbers, Numbers], Numbers]

OUTPUTS = {"sigmoid": "Sigmoid", "softmax": "Softmax", "linear": "Linear", "tanh": "Tanh"}
LOSSES = {
    "cross_entropy": "Cross-entropy",
    "squared": "Squared error",
    "absolute": "Absolute error",
    "huber": "Huber",
    "hinge": "Hinge",
}


@dataclass(frozen=True)
class Head:
    activation: str
    loss: str
    code: int
    formula: str  # LaTeX
    about: str
    regression: bool = True  # every head can classify
    low: float = 0.0  # the target that means "not this class"; "this class" is 1
    normalised: bool = False  # its rules are given z - logsumexp(z)

    @property
    def threshold(self) -> float:
        """The output above which a lone output means the second class."""
        return (self.low + 1) / 2

    @property
    def logit_threshold(self) -> float:
        """The z at which the output reaches that."""
        return self.threshold if self.activation == "linear" else 0.0

    def winners(self, outputs: Numbers) -> Numbers:
        """For rows of outputs, the position of each row's class."""
        return (
            np.where(outputs[:, 0] > self.threshold, 1, 0)
            if outputs.shape[1] == 1
            else outputs.argmax(axis=1)
        )


# Where a config says "auto", the first head that fits is taken.
HEADS: list[Head] = []
_VALUES: list[Rule] = []
_GRADIENTS: list[Rule] = []


def _head(
    activation: str, loss: str, formula: str, about: str, value: Rule, gradient: Rule, **traits: Any
) -> None:
    HEADS.append(Head(activation, loss, len(HEADS), formula, about, **traits))
    _VALUES.append(value)
    _GRADIENTS.append(gradient)


@kernel
def _clipped(error: Numbers) -> Numbers:
    return np.minimum(np.maximum(error, -1.0), 1.0)


_head(
    "sigmoid",
    "cross_entropy",
    r"-y \log a - (1 - y) \log(1 - a)",
    "The negative log-likelihood of a Bernoulli distribution. It keeps its slope when the answer is very wrong.",
    regression=False,
    value=lambda z, a, y: softplus(np.where(y > 0.5, -z, z), 0.0)[0],
    gradient=lambda z, a, y: a - y,
)
_head(
    "softmax",
    "cross_entropy",
    r"\log \sum_j e^{z_j} - z_y",
    "The negative log-likelihood of a multinoulli distribution. It pushes the likeliest wrong class down hardest.",
    regression=False,
    normalised=True,
    value=lambda log_a, a, y: -y * log_a,
    gradient=lambda log_a, a, y: a - y,
)
_head(
    "linear",
    "squared",
    r"\frac{1}{2} (z - y)^2",
    "The negative log-likelihood of a Gaussian distribution. It learns the mean.",
    value=lambda z, a, y: 0.5 * (z - y) * (z - y),
    gradient=lambda z, a, y: z - y,
)
_head(
    "linear",
    "absolute",
    "|z - y|",
    "The negative log-likelihood of a Laplace distribution. It learns the median.",
    value=lambda z, a, y: np.abs(z - y),
    gradient=lambda z, a, y: np.sign(z - y),
)
_head(
    "sigmoid",
    "squared",
    r"\frac{1}{2} (\sigma(z) - y)^2",
    "Not a likelihood. Its slope vanishes when the answer is very wrong.",
    value=lambda z, a, y: 0.5 * (a - y) * (a - y),
    gradient=lambda z, a, y: (a - y) * sigmoid(z, 0.0)[1],
)
_head(
    "tanh",
    "squared",
    r"\frac{1}{2} (\tanh(z) - y)^2",
    "Not a likelihood. Classes are -1 and 1, as in TensorFlow Playground.",
    low=-1.0,
    value=lambda z, a, y: 0.5 * (a - y) * (a - y),
    gradient=lambda z, a, y: (a - y) * (1.0 - a * a),
)
_head(
    "linear",
    "huber",
    r"\frac{1}{2} (z - y)^2 \text{ if } |z - y| < 1 \text{, else } |z - y| - \frac{1}{2}",
    "Squared near the target and absolute beyond 1, so outliers pull less.",
    value=lambda z, a, y: _clipped(z - y) * (z - y - 0.5 * _clipped(z - y)),
    gradient=lambda z, a, y: _clipped(z - y),
)
_head(
    "linear",
    "hinge",
    r"\max(0, 1 - y z)",
    "Classes are -1 and 1. A point beyond the margin stops pulling.",
    regression=False,
    low=-1.0,
    value=lambda z, a, y: np.maximum(1.0 - y * z, 0.0),
    gradient=lambda z, a, y: np.where(y * z < 1.0, -y, 0.0),
)


loss_value, loss_gradient = elementwise(_VALUES), elementwise(_GRADIENTS)


def head_named(activation: str, loss: str) -> Head:
    return next(head for head in HEADS if (head.activation, head.loss) == (activation, loss))


def head_at(head: Head, z: Numbers, y: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """The output a, the loss, and the loss's gradient by z."""
    a = np.exp(z) if head.normalised else RULES[ACTIVATIONS[head.activation].code](z, 0.0)[0]
    return a, _VALUES[head.code](z, a, y), _GRADIENTS[head.code](z, a, y)
