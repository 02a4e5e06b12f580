"""A data set: its points in the user's own units, their split and their scaling."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from nnengine import limits
from nnengine.config import Data, Held, NamedData, OwnData, PointData, TableData
from nnengine.data.fields import InputField
from nnengine.data.splitting import split, split_as_held
from nnengine.data.tabular import chosen, spelled_out
from nnengine.errors import Refused, shown
from nnengine.registries.datasets import DATASETS
from nnengine.registries.heads import Task

Array = NDArray[Any]
_NOTHING = Held()


@dataclass(frozen=True)
class Scaling:
    """The network sees (value - centre) / spread."""

    centre: Array
    spread: Array

    @classmethod
    def fitted(cls, rows: Array, wanted: bool = True) -> "Scaling":
        if not wanted:
            return cls(np.zeros(rows.shape[1:]), np.ones(rows.shape[1:]))
        deviation = rows.std(axis=0)
        varies = (np.ptp(rows, axis=0) > 0) & (deviation > 0)
        return cls(rows.mean(axis=0), np.where(varies, deviation, 1.0))

    def apply(self, values: Array) -> Array:
        return np.asarray((values - self.centre) / self.spread)

    def undo(self, values: Array) -> Array:
        return np.asarray(values * self.spread + self.centre)


@dataclass(frozen=True, eq=False)
class Dataset:
    inputs: Array  # (rows, inputs)
    targets: Array  # (rows,): values, or indices into `classes`
    classes: tuple[float | str, ...]  # empty for regression
    train: Array  # row numbers
    test: Array
    bounds: Array  # (inputs, 2): the range to plot
    input_scaling: Scaling
    target_scaling: Scaling
    truth: Callable[[Array], dict[str, Array]] | None = None  # the curves that a one-input set was drawn from
    named_fields: tuple[InputField, ...] = ()
    target_name: str = "y"
    held_range: tuple[float, float] | None = None
    notes: tuple[str, ...] = ()  # which of a table's rows were left out and why, and what its reader noticed

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    @cached_property
    def centre(self) -> Array:
        return np.asarray(self.inputs[self.train].mean(axis=0))

    @cached_property
    def typical(self) -> Array:
        """The centre, but with each text input at its commonest label."""
        typical = self.centre.copy()
        for field, places in zip(self.fields, self.places, strict=True):
            if field.labels:
                typical[places] = np.eye(len(places))[self.centre[places].argmax()]
        return typical

    @cached_property
    def target_range(self) -> tuple[float, float]:
        """The range to plot, which leaves out the furthest outliers."""
        if self.held_range:
            return self.held_range
        low, high = np.quantile(self.targets, [0.005, 0.995]).tolist()
        return (low, high) if high > low else (low - max(1, abs(low)), high + max(1, abs(high)))

    @cached_property
    def plotted(self) -> list[int]:
        """The inputs to plot unless others are chosen: the first two that take many values."""
        variety = [min(len(np.unique(column)), 10) for column in self.inputs[self.train[:200]].T]
        return sorted(np.argsort(np.negative(variety), kind="stable")[:2].tolist())

    @property
    def variables(self) -> list[str]:
        return [f"x{n + 1}" for n in range(self.inputs.shape[1])]

    @property
    def fields(self) -> tuple[InputField, ...]:
        return self.named_fields or tuple(map(InputField, self.variables))

    @cached_property
    def places(self) -> list[list[int]]:
        """Each field's columns of `inputs`."""
        columns = count()
        return [[next(columns) for _ in field.names] for field in self.fields]

    @property
    def names(self) -> list[str]:
        """What the user calls each input."""
        return [name for field in self.fields for name in field.names]


_in_use: WeakValueDictionary[NamedData | TableData, Dataset] = WeakValueDictionary()


def load(data: Data) -> Dataset:
    if isinstance(data, PointData):
        return _from_points(data)
    if isinstance(data, TableData):
        data = spelled_out(data)
        return _in_use.get(data) or _in_use.setdefault(data, _from_table(data))
    return _in_use.get(data) or _in_use.setdefault(data, _drawn(data))


def _from_table(data: TableData) -> Dataset:
    columns = chosen(data)
    dataset = from_arrays(columns.inputs, columns.targets, data.task or likely_task(columns.targets), data)
    # One-hot inputs stay 0 and 1: standardising would make a rare label's 1 huge.
    one_hot = np.array([bool(field.labels) for field in columns.fields for _ in field.names])
    dataset.input_scaling.centre[one_hot], dataset.input_scaling.spread[one_hot] = 0, 1
    notes = (*columns.left_out, *data.table.contents.notes)
    return replace(dataset, named_fields=columns.fields, target_name=data.target or "", notes=notes)


def _drawn(data: NamedData) -> Dataset:
    named = DATASETS[data.name]
    classes = data.classes or named.classes
    inputs, targets = named.draw(np.random.default_rng(data.seed), data.samples, data.noise, classes)
    # The split is stratified by the noiseless classes, so that noise moves no point across it.
    strata = named.draw(np.random.default_rng(data.seed), data.samples, 0.0, classes)[1] if classes else None
    truth = named.truth
    return Dataset(
        inputs,
        targets.astype(np.int64 if classes else np.float64),
        tuple(range(classes)),
        *split(len(inputs), strata, data),
        np.tile(named.bounds, (named.inputs, 1)),
        Scaling.fitted(inputs, wanted=False),
        Scaling.fitted(targets, wanted=False),
        (lambda x: truth(x, data.noise)) if truth else None,
    )


def _from_points(data: PointData) -> Dataset:
    inputs = as_matrix(data.inputs, "data.inputs", len(data.inputs[0]), "the first row has")
    if len(data.targets) != len(inputs):
        raise Refused(f"data.targets has {len(data.targets):,} items; data.inputs has {len(inputs):,} rows.")
    is_text = [isinstance(target, str) for target in data.targets]
    if any(is_text) and (data.task == "regression" or not all(is_text)):
        n = is_text.index(True)
        need = "regression needs numbers" if data.task == "regression" else "other targets are numbers"
        raise Refused(f"data.targets[{n}] is {shown(data.targets[n])}; {need}.")
    targets = np.array(data.targets, object if is_text[0] else np.float64)
    task = data.task or ("classification" if data.held.classes else likely_task(targets))
    dataset = from_arrays(inputs, targets, task, data, data.held)
    _check_length("input_names", data.input_names, inputs.shape[1])
    return replace(
        dataset, named_fields=tuple(map(InputField, data.input_names or ())), target_name=data.target_name
    )


def _check_length(field: str, given: tuple[Any, ...] | None, needed: int) -> None:
    if given is not None and len(given) != needed:
        raise Refused(f"data.{field} has {len(given)} items; these points need {needed}.")


def from_arrays(inputs: Array, targets: Array, task: Task, data: OwnData, held: Held = _NOTHING) -> Dataset:
    _check_length("held.bounds", held.bounds, inputs.shape[1])
    _check_length("held.scaling", held.scaling, inputs.shape[1] + 1)
    classes: tuple[float | str, ...] = ()
    if task == "classification":
        classes, targets = _classes(targets, held.classes)
    if held.test_rows is None:
        train, test = split(len(inputs), targets if classes else None, data)
    else:
        train, test = split_as_held(len(inputs), held.test_rows, data)
    input_scaling = Scaling.fitted(inputs[train], data.standardize)
    target_scaling = Scaling.fitted(targets[train], data.standardize and not classes)
    if held.scaling and data.standardize:
        input_scaling = Scaling(*np.array(held.scaling[:-1]).T)
        target_scaling = target_scaling if classes else Scaling(*np.array(held.scaling[-1]))
    return Dataset(
        inputs,
        targets,
        classes,
        train,
        test,
        np.array(held.bounds) if held.bounds else bounds_of(inputs),
        input_scaling,
        target_scaling,
        held_range=held.target_range,
    )


def bounds_of(inputs: Array) -> Array:
    low, high = inputs.min(axis=0), inputs.max(axis=0)
    margin = np.where(high > low, 0.08 * (high - low), np.maximum(1.0, 0.1 * np.abs(low)))
    return np.column_stack([low - margin, high + margin])


def likely_task(targets: Array) -> Task:
    if targets.dtype == object:
        return "classification"
    distinct = np.unique(targets)
    few = 2 <= len(distinct) <= max(2, min(10, len(targets) // 2))
    return "classification" if few and (distinct == np.rint(distinct)).all() else "regression"


def as_matrix(rows: Any, field: str, width: int, whose: str) -> Array:
    for n, row in enumerate(rows):
        if len(row) != width:
            raise Refused(f"{field}[{n}] has {len(row)} values; {whose} {width}.")
    return np.array(rows, np.float64)


def _classes(targets: Array, held: tuple[float | str, ...]) -> tuple[tuple[float | str, ...], Array]:
    labels = targets.tolist()
    distinct = list(dict.fromkeys([*held, *sorted(set(labels))]))
    if len(distinct) > limits.CLASSES:
        raise Refused(
            f"The targets hold {len(distinct):,} classes; the limit is {limits.CLASSES}. "
            "If they are amounts, make the task regression."
        )
    if len(distinct) == 1:
        # A lone 0 or 1, as in a one-example exercise, says which of two classes it is.
        if distinct[0] not in (0, 1):
            raise Refused(f"Every target is {shown(distinct[0])}; classification needs two classes or more.")
        distinct = [0.0, 1.0]
    index = {label: n for n, label in enumerate(distinct)}
    classes = tuple(
        int(c) if isinstance(c, float) and c.is_integer() and abs(c) < 2**53 else c for c in distinct
    )
    return classes, np.array([index[label] for label in labels])
