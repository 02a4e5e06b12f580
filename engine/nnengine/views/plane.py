"""The grid of inputs that pictures are drawn over: a line for one input, and otherwise a plane."""

from dataclasses import dataclass

import numpy as np

from nnengine.compiler import Matrix, Vector
from nnengine.reading import Reading
from nnengine.results import Result, finite_lists
from nnengine.setup import Setup


@dataclass(frozen=True)
class Grid:
    axes: list[Vector]  # each runs from one edge of the plot to the other
    inputs: Matrix  # the first axis varies fastest
    X: Matrix  # the features of `inputs`

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis) for axis in reversed(self.axes))


def grid(setup: Setup, resolution: int) -> Grid:
    """Over the first two inputs, with any others at their mean."""
    dataset = setup.dataset
    axes = [np.linspace(low, high, resolution) for low, high in dataset.bounds[:2]]
    inputs = np.tile(dataset.centre, (resolution ** len(axes), 1))
    inputs[:, : len(axes)] = np.column_stack([mesh.ravel() for mesh in np.meshgrid(*axes)])
    return Grid(axes, inputs, setup.features(inputs))


class Boundary(Result):
    """The network's outputs over the plot; null where a feature is undefined."""

    x1: list[float]
    x2: list[float] | None
    """Null for one input."""
    outputs: list[list[list[float | None]]]
    """`outputs[j][i]` holds the outputs at (x1[i], x2[j]). For one input there is one row."""


def boundary(run: Reading, resolution: int = 50) -> Boundary:
    over = grid(run.setup, resolution)
    x1, x2, *_ = *(axis.tolist() for axis in over.axes), None
    outputs = run.outputs(over.X).reshape(-1, resolution, run.setup.Y.shape[1])
    return Boundary(x1=x1, x2=x2, outputs=finite_lists(outputs))
