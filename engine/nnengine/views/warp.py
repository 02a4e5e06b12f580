"""The plot's grid and the training points, as each layer bends them."""

import numpy as np

from nnengine.backends import Matrix
from nnengine.results import Result
from nnengine.runs.reading import Reading
from nnengine.views.arrays import Numbers, Table, Tables
from nnengine.views.forward_values import affordable, inside, one_target
from nnengine.views.images import is_mapped
from nnengine.views.plane import Slice, plane

_LINES, _POINTS = 11, 400
_BUDGET = 30_000_000  # products for the points
_FITTED = 96  # points that choose a projection


class Space(Result):
    """The inputs, the features, a hidden layer's a, or the output layer's z."""

    layer: int | None
    """Null for the inputs and the features."""
    dimensions: int
    kept: float | None
    """Above two dimensions, the share of the points' variance in the two principal components shown."""
    points: Table
    """Rows of x and y. With one dimension, y is 0."""
    grid: Tables
    """Lines of such points. Pictures lie on no plane, and so have none."""


class Warp(Result):
    rows: Numbers
    """Each point's row in the data."""
    targets: Numbers
    """Values, or positions in the classes."""
    spaces: list[Space]
    """The inputs first. The features have a space only where they are more than the inputs rescaled."""


@np.errstate(all="ignore")
def warp(run: Reading, slice: Slice | None = None, output: int = 0) -> Warp:
    """Of several targets, the points carry the one at `output`."""
    setup, dataset = run.setup, one_target(run.setup, output)
    rows = affordable(setup, dataset.train, _BUDGET, _POINTS)
    if is_mapped(setup, slice):
        grid, X, inputs = np.zeros((0, 0, 2)), setup.X[rows], setup.X[rows]
    else:
        over = plane(dataset, slice)
        grid = _grid(over.bounds, along=41 if setup.cost < 20_000 else _LINES)
        places = grid.reshape(-1, grid.shape[-1])
        X = np.vstack([setup.X[rows], setup.features(over.lift(places))])
        inputs = np.vstack([over.project(dataset.inputs[rows]), places])
    *hidden, _ = (values["A"].T for values in inside(run.trainer.probe, X, ["A"]))
    stages: list[tuple[int | None, Matrix]] = [(None, inputs)]
    if list(setup.features.names) != dataset.variables:
        stages.append((None, X))
    stages += [*enumerate(hidden), (len(hidden), run.trainer.probe.layer(X, -1, "Z").T)]

    spaces: list[Space] = []
    for layer, values in stages:
        flat, kept = np.pad(values[:, :2], [(0, 0), (0, max(2 - values.shape[1], 0))]), None
        if values.shape[1] > 2:
            flat, kept = _projected(values, spaces[-1].points if spaces else _circle(dataset.targets[rows]))
        points, lines = flat[: len(rows)], flat[len(rows) :].reshape(*grid.shape[:2], 2)
        spaces.append(Space(layer=layer, dimensions=values.shape[1], kept=kept, points=points, grid=lines))
    return Warp(rows=rows, targets=dataset.targets[rows], spaces=spaces)


def _grid(bounds: Matrix, along: int) -> Matrix:
    """(lines, places on each, plotted inputs)."""
    if len(bounds) == 1:
        return np.linspace(bounds[:, 0], bounds[:, 1], 4 * along)[None]
    upright = np.stack(
        np.meshgrid(np.linspace(0, 1, _LINES), np.linspace(0, 1, along), indexing="ij"), axis=-1
    )
    return np.asarray(bounds[:, 0] + np.vstack([upright, upright[..., ::-1]]) * (bounds[:, 1] - bounds[:, 0]))


def _circle(classes: Matrix) -> Matrix:
    """Places that never change, for the first space to be turned to."""
    return np.column_stack([np.cos(classes), np.sin(classes)])


def _projected(values: Matrix, before: Matrix) -> tuple[Matrix, float]:
    """Onto the points' two principal components, turned to match the space before, so that the picture never flips."""
    points = np.nan_to_num(values[: len(before)]).clip(-1e100, 1e100)
    centre = points.mean(axis=0)
    points = points - centre
    sample = points if points.shape[1] <= _FITTED else points[:: -(-len(points) // _FITTED)]
    components = np.linalg.svd(np.vstack([sample, np.zeros_like(centre)]), full_matrices=False)[2][:2].T
    flat, total = points @ components, np.sum(points**2)
    before = np.nan_to_num(before).clip(-1e100, 1e100)
    left, _, right = np.linalg.svd(flat.T @ (before - before.mean(axis=0)))
    return (values - centre) @ components @ left @ right, float(np.sum(flat**2) / total if total else 1.0)
