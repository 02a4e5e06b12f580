"""One example: naming it, making it ready for the kernels, and learning from it alone."""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from nnengine.compiler import Matrix, Vector
from nnengine.config import Label, Model, Number, Row, Whole
from nnengine.errors import Refused, choices, shown
from nnengine.network.masks import Mask, is_free
from nnengine.probe import Probe
from nnengine.setup import Setup

ALONE = np.arange(1)  # the rows of a batch of one


class Example(Model):
    """A row of the data, or any point. With nothing given, it is the first training point."""

    row: Annotated[Whole, Field(ge=0)] | None = None
    """A row of the data, counted from 0."""
    input: Row | None = None
    """Every input, in the data's own units."""
    at: Annotated[tuple[Number, ...], Field(min_length=1, max_length=2)] | None = None
    """A place on the plot, which gives only the plotted inputs."""
    target: Label | None = None
    """A class or a value. Left out, it is that of the row, or of the nearest training point."""

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        if sum(way is not None for way in (self.row, self.input, self.at)) > 1:
            raise ValueError("Give only one of row, input and at")
        return self

    def found(self, setup: Setup) -> "Found":
        dataset, row = setup.dataset, self.row
        if self.input is not None:
            inputs = np.array([_counted("input", self.input, dataset.inputs.shape[1], "the network takes")])
        elif self.at is not None:
            inputs = on_plot(
                setup, np.array([_counted("at", self.at, len(plot_bounds(setup)), "the plot has")])
            )
        else:
            row = int(dataset.train[0]) if row is None else row
            if row >= len(dataset.inputs):
                raise Refused(f"row is {row:,}; the data has {len(dataset.inputs):,} rows, counted from 0.")
            inputs = dataset.inputs[[row]]
        if self.target is not None:
            target = _checked_target(setup, self.target)
        else:
            target = dataset.targets[_nearest(setup, inputs) if row is None else row].item()
        label = dataset.classes[int(target)] if dataset.classes else target
        return Found(row, inputs[0], label, setup.features.checked(inputs), setup.encode(np.array([target])))


class Found(NamedTuple):
    row: int | None
    input: Vector
    target: float | str
    X: Matrix  # (1, features)
    Y: Matrix  # (1, outputs)


def plot_bounds(setup: Setup) -> Matrix:
    """Each plotted input's range, as (1 or 2, 2)."""
    return setup.dataset.bounds[:2]


def on_plot(setup: Setup, places: Matrix) -> Matrix:
    """Whole inputs for places on the plot; an input that is not plotted stays at its mean."""
    inputs = np.tile(setup.dataset.centre, (len(places), 1))
    inputs[:, : places.shape[1]] = places
    return inputs


def descended(probe: Probe, theta: Vector, masks: Sequence[Mask], point: Found) -> Vector:
    """The parameters after one update of plain gradient descent on this example; what is held stays."""
    gradient = probe.gradient(point.X, point.Y, ALONE)[1]
    if len(free := is_free(probe.setup.layout, masks)):
        gradient = np.where(free > 0, gradient, 0.0)
    with np.errstate(all="ignore"):
        return theta - probe.setup.config.training.learning_rate * gradient


def _counted(field: str, values: tuple[float, ...], count: int, whose: str) -> tuple[float, ...]:
    if len(values) != count:
        raise Refused(f"{field} has {len(values)} values; {whose} {count}.")
    return values


def _checked_target(setup: Setup, target: float | str) -> float:
    classes = setup.dataset.classes
    if target in classes:
        return classes.index(target)
    if classes:
        raise Refused(
            f"target is {shown(target)}, which is no class; {choices(str(target), map(str, classes))}."
        )
    if isinstance(target, str):
        raise Refused(f"target is {shown(target)}; regression needs a number.")
    return target


def _nearest(setup: Setup, inputs: Matrix) -> int:
    dataset = setup.dataset
    rows = setup.watched(dataset.train)
    offsets = (dataset.inputs[rows] - inputs) / dataset.input_scaling.spread
    return int(rows[np.abs(offsets).max(axis=1).argmin()])
