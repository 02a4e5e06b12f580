"""Sums and maxima of batches, and the copies in and out of them."""

import numpy as np

from nnengine.backends import operations
from nnengine.backends.arrays import Batch, Column, Indices, Matrix, Row
from nnengine.backends.kernels import kernel
from nnengine.backends.native.batches import with_padding
from nnengine.backends.native.jit import compiles
from nnengine.backends.native.lanes import Lanes, cleared
from nnengine.backends.native.strips import lanes_of, picked, strip_at, strips


@kernel
def last_strip(M: Batch) -> int:
    """Where the one strip that may hold padding starts."""
    return int(M.shape[1] - 1) & -lanes_of(M)


@kernel
def _row_sum(M: Batch, i: int) -> Lanes:
    last = last_strip(M)
    found, start = cleared(M[i, strip_at(M, last)], M.shape[1] - last), 0
    while start < last:
        found, start = found + M[i, strip_at(M, start)], start + lanes_of(M)
    return found


@compiles(operations.add_row_sums)
def add_row_sums(M: Batch, out: Column) -> None:
    if M.shape[1] == 1:
        out += M
        return
    sums = with_padding(out)
    for i in range(len(sums)):
        sums[i] += np.sum(_row_sum(M, i))


@compiles(operations.total)
def total(M: Batch) -> float:
    found = _row_sum(M, 0)
    for i in range(1, len(M)):
        found = found + _row_sum(M, i)
    return float(np.sum(found))


@compiles(operations.largest_size)
def largest_size(M: Batch) -> float:
    found = np.full_like(M[0, strip_at(M, 0)], 0.0)
    for i in range(len(M)):
        for start in range(0, M.shape[1], lanes_of(M)):
            size = cleared(np.abs(M[i, strip_at(M, start)]), M.shape[1] - start)
            found = np.where(size > found, size, found)
    return float(np.max(found))


@compiles(operations.column_sums)
def column_sums(M: Batch, out: Row) -> None:
    sums = with_padding(out)
    for e in strips(sums):
        found = M[0, e]
        for i in range(1, len(M)):
            found = found + M[i, e]
        sums[0, e] = found


@kernel
def _largest(M: Batch, first: int, end: int, e: slice) -> Lanes:
    found = M[first, e]
    for i in range(first + 1, end):
        found = np.maximum(found, M[i, e])
    return found


@compiles(operations.column_max)
def column_max(M: Batch, out: Row) -> None:
    largest = with_padding(out)
    for e in strips(largest):
        largest[0, e] = _largest(M, 0, len(M), e)


@compiles(operations.group_max)
def group_max(M: Batch, out: Batch, winners: Batch) -> None:
    largest, won, size = with_padding(out), with_padding(winners), len(M) // len(out)
    for group in range(len(out)):
        first = group * size
        for e in strips(largest):
            largest[group, e] = found = _largest(M, first, first + size, e)
            unclaimed = np.full_like(found, 1.0)
            for i in range(first, first + size):
                won[i, e] = claimed = np.where(M[i, e] == found, unclaimed, 0.0)
                unclaimed = unclaimed - claimed


@compiles(operations.take_rows)
def take_rows(X: Matrix, rows: Indices, out: Batch) -> None:
    """The last example is repeated in the padding, since stale numbers there could be slow, subnormal ones."""
    taken = with_padding(out)
    for e in strips(taken):
        picks = picked(rows, e)
        for k in range(len(taken)):
            taken[k, e] = X[picks, k]


@compiles(operations.copy_rows)
def copy_rows(M: Batch, rows: Indices, first: int, out: Matrix) -> None:
    source = with_padding(M)
    for n in range(len(rows)):
        for j in range(M.shape[1]):
            out[n, first + j] = source[rows[n], j]
