"""The output plot, worked out once for every exported picture. Each format only puts it on its own surface."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nnengine.backends import Indices, Matrix
from nnengine.data.dataset import Array
from nnengine.export import palette
from nnengine.runs.reading import Reading
from nnengine.training.setup import Setup, spread_over
from nnengine.views.evaluation import mistakes
from nnengine.views.images import is_mapped
from nnengine.views.layer_map import layer_map, mapped_points
from nnengine.views.plane import Slice, grid, plane, target_of
from nnengine.views.shading import COLOURS, Shading, region_labels, shortened

_BORDER = 150  # a grey
_KINDS = {"overview": "An overview of", "slice": "A slice through", "components": "A plane among"}
_NAMES, _EDGE = 1.1, 1.2  # on a map, the distances from the middle to the classes' names and to the frame


class Field(NamedTuple):
    """The answer over a plane, as (rows, columns), the lowest row first."""

    classes: Array
    strengths: Matrix  # from 0 to 1

    def pixels(self) -> Array:
        pixels = palette.pixels(self.classes, palette.FIELD_STRENGTH * self.strengths)
        if self.classes.max() >= COLOURS:  # two neighbours may then share a colour
            pixels[1:][np.diff(self.classes, axis=0) != 0] = _BORDER
            pixels[:, 1:][np.diff(self.classes, axis=1) != 0] = _BORDER
        return pixels


class Curve(NamedTuple):
    """An output along one input."""

    values: Matrix
    colour: str


@dataclass(frozen=True)
class Marks:
    """The training points that are drawn."""

    rows: Indices
    places: Matrix
    fills: list[str]
    shapes: list[palette.Shape]


class Plot:
    """What stays the same while the weights change; its methods give the rest, for a run with this set-up."""

    has_axes = True

    def __init__(self, setup: Setup, wanted: Slice | None, resolution: int, points: int) -> None:
        target = target_of(setup.dataset, wanted)
        self.setup, self.dataset, self._points = setup, setup.dataset.for_target(target), points
        self.plane, self.shading = plane(setup.dataset, wanted), Shading.of(setup, target)
        self.is_flat = len(self.plane.bounds) == 2
        self.grid = grid(setup, resolution, wanted)
        low, high = (0, 1) if self.dataset.classes else self.dataset.target_range
        self.ranges = np.vstack([self.plane.bounds, [1.2 * low - 0.2 * high, 1.2 * high - 0.2 * low]])[:2]
        self.titles = [*self.plane.titles, self.dataset.target_name][:2]

    @property
    def about(self) -> str:
        """What kind of picture it is, where that is not plain."""
        inputs = self.dataset.inputs.shape[1]
        return f"{_KINDS[self.plane.kind]} {inputs} inputs" if inputs > 2 else ""

    def marks(self, run: Reading) -> Marks:
        return self._marks

    @cached_property
    def _marks(self) -> Marks:
        dataset, rows = self.dataset, spread_over(self.dataset.train, self._points)
        places, targets = self.plane.project(dataset.inputs[rows]), dataset.targets[rows]
        if not self.is_flat:
            places = np.column_stack([places, targets / max(len(dataset.classes) - 1, 1)])
        if dataset.classes:
            fills = list(map(palette.class_colour, targets))
            return Marks(rows, places, fills, list(map(palette.class_shape, targets)))
        shaded = palette.pixels(*self._shaded(dataset.target_scaling.apply(targets)[None]))
        fills = [f"#{bytes(each).hex()}" if self.is_flat else palette.MUTED for each in shaded]
        return Marks(rows, places, fills, [palette.DISC] * len(rows))

    def field(self, run: Reading) -> Field:
        return Field(*(each.reshape(self.grid.shape) for each in self._shaded(self._outputs(run))))

    def curves(self, run: Reading) -> list[Curve]:
        A = self.dataset.target_scaling.undo(self._outputs(run))
        return [Curve(row, palette.class_colour(n if len(A) > 1 else 1)) for n, row in enumerate(A)]

    def labels(self, field: Field) -> list[tuple[str, float, float]]:
        """The regions' names, at their places on the axes."""
        (left, right), (low, high) = self.ranges
        return [
            (name, left + x * (right - left), low + y * (high - low))
            for name, x, y in region_labels(self.dataset.classes, field.classes)
        ]

    def wrong(self, run: Reading) -> Matrix:
        """Where the misclassified points are, if there are more inputs than the colours can show."""
        if not self.dataset.classes or self.dataset.inputs.shape[1] <= 2:
            return np.zeros((0, 2))
        marks = self.marks(run)
        return np.asarray(marks.places[mistakes(run, marks.rows)])

    def _outputs(self, run: Reading) -> Matrix:
        return run.trainer.probe.layer(self.grid.X, -1, "A")[self.shading.outputs]

    @np.errstate(all="ignore")
    def _shaded(self, A: Matrix) -> tuple[Array, Matrix]:
        classes, shades = self.shading.shades(A)
        return classes, np.minimum(np.abs(np.nan_to_num(shades)), 1)


class MapPlot(Plot):
    """Pictures lie on no plane. They are drawn as the last hidden layer holds them, on blank paper."""

    has_axes = False

    def __init__(self, setup: Setup) -> None:
        self.setup, self.dataset, self.is_flat = setup, setup.dataset, True
        self.ranges, self.titles = np.array([[-_EDGE, _EDGE]] * 2), ["", ""]

    @property
    def about(self) -> str:
        return "The last hidden layer's map" if self.setup.config.layers else "A map of the pixels"

    def marks(self, run: Reading) -> Marks:
        found = layer_map(run)
        rows, targets = np.array(found.rows[: found.train]), found.targets[: found.train]
        fills, shapes = list(map(palette.class_colour, targets)), list(map(palette.class_shape, targets))
        return Marks(rows, found.places[: found.train], fills, shapes)

    def field(self, run: Reading) -> Field:
        return Field(np.zeros((2, 2), int), np.zeros((2, 2)))

    def labels(self, field: Field) -> list[tuple[str, float, float]]:
        anchors = zip(self.dataset.classes, mapped_points(self.dataset).anchors, strict=True)
        return [(shortened(str(name), 12), _NAMES * x, _NAMES * y) for name, (x, y) in anchors]


def plot_of(setup: Setup, wanted: Slice | None, resolution: int, points: int) -> Plot:
    return MapPlot(setup) if is_mapped(setup, wanted) else Plot(setup, wanted, resolution, points)
