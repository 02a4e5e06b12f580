"""One example: naming it, and making it ready for the kernels."""

from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from pydantic import Discriminator, Field, Tag, TypeAdapter, model_validator

from nnengine import limits
from nnengine.backends import Matrix, Vector
from nnengine.config import Label, Model, Number, TargetRow, Whole
from nnengine.data.drawing import drawn
from nnengine.data.fields import encoded_rows
from nnengine.errors import Refused, choices, listed, shown
from nnengine.requests import InputRow
from nnengine.training.setup import Setup

ALONE = np.arange(1)  # the rows of a batch of one
Target = Annotated[
    Annotated[Label, Tag("<one>")] | Annotated[TargetRow, Tag("<several>")],
    Discriminator(lambda target: "<several>" if isinstance(target, list | tuple) else "<one>"),
]
Stroke = Annotated[tuple[tuple[Number, Number], ...], Field(min_length=1, max_length=limits.DRAWN_POINTS)]


class Example(Model):
    """A row of the data, or any point. With nothing given, it is the first training point."""

    row: Annotated[Whole, Field(ge=0)] | None = None
    """A row of the data, counted from 0."""
    input: InputRow | None = None
    """Every input, in the data's own units. A table's text input is given as its label."""
    strokes: Annotated[tuple[Stroke, ...], Field(max_length=limits.DRAWN_POINTS)] | None = None
    """With pictures, a drawing: paths of (across, down) points, of any size and at any place."""
    target: Target | None = None
    """A class, a value, or a value for each target. Left out, that of the row or of the nearest training point."""

    @model_validator(mode="after")
    def _named_once(self) -> Self:
        if (
            len(given := [name for name in ("row", "input", "strokes") if getattr(self, name) is not None])
            > 1
        ):
            raise ValueError(f"Give either {given[0]} or {given[1]}")
        if (points := sum(map(len, self.strokes or ()))) > limits.DRAWN_POINTS:
            raise ValueError(f"strokes has {points:,} points; the limit is {limits.DRAWN_POINTS}")
        return self

    @property
    def is_blank(self) -> bool:
        """Whether it is a drawing with no line in it. A lone dot has no size that could be scaled."""
        return self.strokes is not None and len({point for stroke in self.strokes for point in stroke}) < 2

    def found(self, setup: Setup) -> "Found":
        dataset, row = setup.dataset, self.row
        if self.input is not None:
            inputs = encoded_rows(dataset.fields, [self.input], "input")
        elif self.strokes is not None:
            if not dataset.side:
                raise Refused("strokes is a drawing, and this data is not pictures; give row or input.")
            if self.is_blank:
                raise Refused("strokes is a blank drawing; it needs at least two different points.")
            inputs = drawn(dataset, self.strokes)[None]
        else:
            row = int(dataset.train[0]) if row is None else row
            if row >= len(dataset.inputs):
                raise Refused(f"row is {row:,}; the data has {len(dataset.inputs):,} rows, counted from 0.")
            inputs = dataset.inputs[[row]]
        if self.target is not None:
            target = _checked_target(setup, self.target)
        else:
            target = dataset.targets[_nearest(setup, inputs) if row is None else row].tolist()
        label = dataset.classes[target] if dataset.classes else target
        return Found(row, inputs[0], label, setup.features.checked(inputs), setup.encode(np.array([target])))


class Found(NamedTuple):
    row: int | None
    input: Vector
    target: float | str | list[float]
    X: Matrix  # (1, features)
    Y: Matrix  # (1, outputs)


EXAMPLE = TypeAdapter(Example)


def _checked_target(setup: Setup, target: float | str | tuple[float, ...]) -> Any:
    """A position in the classes, a value, or a list of values."""
    classes, names = setup.dataset.classes, setup.dataset.target_names
    values = target if isinstance(target, tuple) else (target,)
    if len(values) != len(names):
        raise Refused(f"target is {shown(target)}; it needs one value for each of these: {listed(names)}.")
    if len(values) > 1:
        return list(values)
    target = values[0]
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
    return int(rows[np.linalg.norm(offsets, 2 if dataset.side else np.inf, axis=1).argmin()])
