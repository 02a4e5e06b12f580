"""Which rows train, and which are held out for the test."""

import numpy as np

from nnengine.config import NamedData, OwnData
from nnengine.errors import Refused, shown
from nnengine.tables.table import Array

_SPLIT_STREAM = 1


def split(rows: int, strata: Array | None, data: NamedData | OwnData) -> tuple[Array, Array]:
    """Row numbers for training and for test. Each class keeps at least one training row."""
    if data.test_fraction == 0:
        return np.arange(rows), np.arange(0)
    order = _order(rows, data)
    groups = np.zeros(rows) if strata is None else strata[order]
    held_out, seen = np.zeros(rows, bool), 0
    for group in np.unique(groups):
        members = np.flatnonzero(groups == group)
        seen += len(members)
        due = round(seen * data.test_fraction) - int(held_out.sum())
        held_out[members[: min(due, len(members) - 1)]] = True
    return order[~held_out], order[held_out]


def split_as_held(rows: int, test_rows: tuple[int, ...], data: OwnData) -> tuple[Array, Array]:
    if stray := [row for row in test_rows if not 0 <= row < rows]:
        raise Refused(f"data.held.test_rows has {shown(stray[0])}; the points are numbered 0 to {rows - 1}.")
    order = _order(rows, data) if data.test_fraction else np.arange(rows)
    held_out = np.isin(order, test_rows)
    if held_out.all():
        raise Refused("That leaves no point to train on.")
    return order[~held_out], order[held_out]


def _order(rows: int, data: NamedData | OwnData) -> Array:
    return np.random.default_rng([data.seed, _SPLIT_STREAM]).permutation(rows)
