"""The part of a frame that takes the place of the boundary and the tiles, where the inputs are a picture."""

import numpy as np

from nnengine import Refused
from nnengine.backends import Matrix
from nnengine.runs import Run
from nnengine.training import Example, Found, Setup
from nnengine.views.images import ink, reading_of, weight_pictures, worst_mistakes
from nnengine.views.layer_map import places
from nnplayground.settings import SHOWN_UNITS
from nnplayground.stream.header import FrameHeader

PASSES = 2500  # through the network for one frame, roughly


class ImageFramer:
    def __init__(self, setup: Setup, example: Example) -> None:
        self.example = example
        try:
            self._found: Found = example.found(setup)
        except Refused:  # it is blank, or was chosen on other data
            self._found = Example().found(setup)

    def plot(self, run: Run, arrays: dict[str, Matrix]) -> None:
        arrays["map"] = _levels(places(run, self._found.X), 1.0)

    def network(
        self, run: Run, sampled: bool, header: FrameHeader, arrays: dict[str, Matrix]
    ) -> list[Matrix]:
        """Returns what each layer is given for the example."""
        setup, classes = run.setup, run.setup.dataset.classes
        reading, mistakes = reading_of(run, self._found), worst_mistakes(run, sampled)
        weights = weight_pictures(run, SHOWN_UNITS)
        sizes = np.abs(weights).max(axis=(1, 2), keepdims=True)
        # Each has its own scale, but a unit whose weights have withered stays faint.
        arrays["tiles"] = _levels(weights, np.maximum(sizes, sizes.max() / 3))
        arrays["pictures"] = _levels(
            ink(setup, np.array([reading.pixels, *(m.pixels for m in mistakes)])), 1.0
        )
        arrays["evidence"] = _levels(reading.evidence, np.abs(reading.evidence).max())
        shown = [A[:SHOWN_UNITS] for A in reading.activations[:-1]]
        outputs = reading.probabilities[-setup.layout[-1].units :][:SHOWN_UNITS]
        arrays["activity"] = np.concatenate(
            [*(A / np.abs(A).max(initial=1e-9) for A in shown), outputs], dtype=np.float32
        )
        header["images"] = {
            "row": reading.row,
            "target": None if reading.target is None else classes.index(reading.target),
            "answer": (answer := classes.index(reading.answer)),
            "probability": float(np.nan_to_num(reading.probabilities[answer])),
            "mistakes": [(m.row, classes.index(m.target), classes.index(m.answer)) for m in mistakes],
        }
        if not self.example.is_blank:
            return [self._found.X[0], *shown]
        arrays["pictures"][0], arrays["evidence"][:], arrays["activity"][:] = 0, 0, 0
        header["images"] |= {"row": None, "target": None, "answer": None, "probability": 0.0}
        return [np.ones_like(each) for each in (self._found.X[0], *shown)]  # so the largest weights are drawn


def _levels(values: Matrix, size: Matrix | float) -> Matrix:
    return np.asarray(np.rint(127 * np.nan_to_num(values / size).clip(-1, 1)).astype(np.int8))
