"""The end of the network: outputs A, their loss against the targets Y, and where backpropagation starts.

The losses themselves are in registries/heads.py. An example's loss is the sum over its outputs.
"""

import numpy as np

from nnengine.backends import Batch, Row, group_max, kernel
from nnengine.model.kind import Kind, Layer, Mode
from nnengine.model.layers.activation import ACTIVATION
from nnengine.registries.heads import Head, loss_gradient, loss_value


def backward(head: int, Z: Batch, A: Batch, Y: Batch, dZ: Batch, mode: Mode) -> None:
    loss_gradient(head, (Z, A, Y), out=dZ)  # with cross-entropy or squared error, dZ = A - Y
    dZ *= mode.weight  # 1/m, since the cost is the mean over the batch


@kernel
def score(
    head: int, threshold: float, Z: Batch, A: Batch, Y: Batch, top: Row, loss: Batch, right: Batch
) -> None:
    """Each example's loss, and a 1 in `right` if its class is the one that the network answers."""
    loss_value(head, (Z, A, Y), out=loss)
    if len(Z) == 1:  # the output and the target must lie on the same side of the threshold
        right[:] = np.where(np.where(threshold < A, Y - threshold, threshold - Y) > 0.0, 1.0, 0.0)
    else:  # the largest output must be that of the target's class
        group_max(Z, out=top, winners=right)
        right[:] = np.where(threshold < Y, right, 0.0)


def _head(layer: Layer) -> Head:
    assert layer.head
    return layer.head


HEAD_SETTINGS = {
    "head": lambda layer: _head(layer).code,
    "threshold": lambda layer: _head(layer).threshold,
}

OUTPUT = Kind(
    "output",
    lambda layer: layer.head is not None and not layer.head.normalised,
    ACTIVATION.forward,
    backward,
    formulas=(r"A = g(Z)", r"dZ = \frac{1}{m} \frac{\partial L}{\partial Z}"),
    score=score,
    settings={**ACTIVATION.settings, **HEAD_SETTINGS},
    keeps={"slope": "rows"},
)
