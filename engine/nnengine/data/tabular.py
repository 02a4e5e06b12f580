"""Choosing a table's columns, and the rows that are complete in them."""

from dataclasses import dataclass

import numpy as np

from nnengine import limits
from nnengine.config import TableData
from nnengine.data.fields import InputField
from nnengine.errors import Refused, shown
from nnengine.tables.cells import rows_named
from nnengine.tables.defaults import default_inputs, default_target, why_unusable
from nnengine.tables.table import Array, Column


@dataclass(frozen=True)
class Chosen:
    fields: tuple[InputField, ...]
    inputs: Array  # (rows, inputs)
    targets: Array  # numbers, or labels as objects
    left_out: tuple[str, ...]  # how many rows, and why


def spelled_out(data: TableData) -> TableData:
    """With the inputs and the target filled in, and named as the table names them."""
    table = data.table.contents
    inputs = [table.column(name, f"data.inputs[{n}]") for n, name in enumerate(data.inputs or ())]
    if data.target is None:
        target = default_target(table, tuple(column.name for column in inputs))
    else:
        target = table.column(data.target, "data.target")
    if target is None:
        raise Refused("The table has no column that can be the target.")
    inputs = inputs or default_inputs(table, target)
    if not inputs:
        raise Refused(f"No column beside {shown(target.name)} looks like an input; name one in data.inputs.")
    for n, column in enumerate([*inputs, target]):
        if reason := why_unusable(column):
            raise Refused(f"Column {shown(column.name)} {reason}.")
        if column in inputs[:n]:
            twice = "is both an input and the target" if n == len(inputs) else "is in data.inputs twice"
            raise Refused(f"Column {shown(column.name)} {twice}.")
    if target.kind == "text" and data.task == "regression":
        raise Refused(
            f"Column {shown(target.name)} is text, such as {shown(target.labels[0])}; regression needs numbers."
        )
    names = {"inputs": tuple(column.name for column in inputs), "target": target.name}
    return data if data.model_dump(include=set(names)) == names else data.model_copy(update=names)


def chosen(data: TableData) -> Chosen:
    """`data` is spelled out."""
    table = data.table.contents
    *inputs, target = columns = [
        table.column(name or "", "data") for name in (*(data.inputs or ()), data.target)
    ]
    kept = np.logical_and.reduce([column.present for column in columns])
    left_out = _gaps(columns, table.lines)
    if not kept.any():
        raise Refused(" ".join(["No row has a value in every chosen column.", *left_out[:3]]))
    fields = tuple(InputField(column.name, column.labels) for column in inputs)
    rows, width = int(kept.sum()), sum(len(field.names) for field in fields)
    if width > limits.INPUTS or rows * width > limits.CELLS:
        raise Refused(
            f"The chosen columns make {width:,} inputs in {rows:,} rows; the limits are {limits.INPUTS} inputs "
            f"and {limits.CELLS:,} numbers. Choose fewer."
        )
    values = target.values[kept]
    return Chosen(
        fields,
        np.concatenate([_as_inputs(column, kept) for column in inputs], axis=1, dtype=np.float64),
        np.array(target.labels, object)[values] if target.labels else values.astype(np.float64),
        (f"Left out {table.rows - rows:,} of {table.rows:,} rows.", *left_out) if left_out else (),
    )


def _gaps(columns: list[Column], lines: Array) -> list[str]:
    """Columns that lack the same rows share a sentence."""
    lacking: dict[tuple[bool, bytes], list[Column]] = {}
    for column in columns:
        if not (present := column.present).all():
            lacking.setdefault((column.bad > 0, present.tobytes()), []).append(column)
    return [
        f"{', '.join(shown(column.name) for column in group)} {'is' if len(group) == 1 else 'are'} "
        f"{'missing or not a number' if bad else 'missing'} in {rows_named(lines[~group[0].present].tolist())}."
        for (bad, _), group in lacking.items()
    ]


def _as_inputs(column: Column, kept: Array) -> Array:
    values = column.values[kept, None]
    return np.asarray(values == np.arange(len(column.labels))) if column.labels else values
