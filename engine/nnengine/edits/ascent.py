"""Reading a network while an edit rebuilds it, from the first layer up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnengine.backends import Matrix, Vector, aligned_zeros
from nnengine.model.layout import layout_of
from nnengine.model.masks import Mask
from nnengine.training.probe import Probe
from nnengine.training.setup import Setup


class Ascent:
    """Like a Probe, but it passes the examples through one layer at a time, and remembers how far they have come.

    So a layer must not change once a layer above it has been read.
    """

    def __init__(self, setup: Setup, theta: Vector, masks: Sequence[Mask]) -> None:
        self.setup, self.theta, self.masks = setup, theta, masks
        self._reached: dict[int, tuple[int, Matrix]] = {}  # by the examples' id: a layer, and its inputs

    def layer(self, X: Matrix, l: int, name: str) -> Matrix:
        """One of layer l's matrices, as (units, examples). X must outlive this object."""
        k, inputs = self._reached.get(id(X), (0, X))
        if k < l:
            inputs = np.ascontiguousarray(self._only(k, l).layer(inputs, l - k - 1, "A").T)
            self._reached[id(X)] = l, inputs
        return inputs.T if name == "A_prev" else self._only(l, l + 1).layer(inputs, 0, name)

    def _only(self, first: int, end: int) -> Probe:
        """These layers as a network of their own. If they are all hidden, its output layer is of zeros."""
        setup, bottom, top = self.setup, self.setup.layout[first], self.setup.layout[end - 1]
        hidden = setup.config.layers[first:end]
        layout = layout_of(bottom.inputs, hidden, setup.head, setup.layout[-1].units, ())
        theta, own = aligned_zeros(layout.size), self.theta[bottom.start : top.start + top.size]
        theta[: len(own)] = own
        return Probe(replace(setup, layout=layout), theta, [*self.masks[first:end], Mask()][: len(layout)])
