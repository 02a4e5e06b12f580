"""Examples through the network, a block at a time. Training and every view share this one pass."""

import numpy as np

from nnengine.compiler import Indices, Matrix, Vector, entry_point, filled, kernel, strips, subroutine
from nnengine.network.backward import backward
from nnengine.network.forward import NO_DROPOUT, answer, forward
from nnengine.network.layout import Net, Values, block_of, padded, values

SCORE, LEARN = 1, 2  # what a pass does besides going forward: the loss, the gradient, or both
# Kernels pass constants as int(SCORE), or Numba would compile the callee again for each value.


@subroutine
def pass_block(
    net: Net, X: Matrix, Y: Matrix, rows: Indices, batch: int, work: int, dropout_key: int
) -> tuple[float, float]:
    """Pass the given rows of X and Y, which are part of a batch. Returns their total loss and right answers."""
    width, shape, output = (
        padded(len(rows), net.theta.itemsize),
        net.shape[0],
        net.layers[len(net.layers) - 1],
    )
    inputs, targets, share, _, _ = block_of(net, width)
    _to_columns(X, rows, inputs)
    _to_columns(Y, rows, targets)
    for e in strips(share):
        share[e] = 1.0 / batch
    for j in range(len(rows), width):
        share[j] = 0.0
    top = values(net, output, width)
    forward(net, len(rows), width, dropout_key)
    answer(output["code"], shape["normalised"], targets, share, work & SCORE != 0, top)
    if work & LEARN:
        backward(net, len(rows), width, dropout_key)
    return _score(top, targets, share, (shape["low"] + 1) / 2) if work & SCORE else (0.0, 0.0)


@kernel
def _to_columns(source: Matrix, rows: Indices, block: Matrix) -> None:
    """The first example is repeated to fill the last strip; those copies have no share in the batch."""
    for k in range(source.shape[1]):
        for j in range(len(rows)):
            block[k, j] = source[np.uint64(rows[j]), k]
        for j in range(len(rows), block.shape[1]):
            block[k, j] = block[k, 0]


@kernel
def _score(top: Values, Y: Matrix, share: Vector, threshold: float) -> tuple[float, float]:
    losses = right = filled(Y[0, next(strips(Y))], 0.0)
    for e in strips(Y):
        loss, largest, its_target = top.mask[0, e], top.Z[0, e], Y[0, e]
        for i in range(1, len(Y)):
            loss = loss + top.mask[i, e]
            its_target = np.where(top.Z[i, e] > largest, Y[i, e], its_target)
            largest = np.maximum(largest, top.Z[i, e])
        if len(Y) == 1:  # below the threshold, the answer is the other class
            its_target = np.where(top.A[0, e] > threshold, its_target, 2.0 * threshold - its_target)
        losses = losses + np.where(share[e] > 0.0, loss, 0.0)
        right = right + np.where(its_target > threshold, np.sign(share[e]), 0.0)
    return float(np.sum(losses)), float(np.sum(right))


@kernel
def accumulate(total: Vector, part: Vector, first: bool) -> None:
    for e in strips(total):
        total[e] = part[e] if first else total[e] + part[e]


@subroutine
def pass_rows(
    net: Net, X: Matrix, Y: Matrix, rows: Indices, work: int, gradient: Vector, picks: Indices, seen: Matrix
) -> tuple[float, float]:
    """Pass any number of rows, without dropout, and return their mean loss and accuracy.

    With LEARN, `gradient` receives that of the mean loss. Row n of `seen` receives workspace row `picks[n]`.
    """
    loss = right = 0.0
    for start in range(0, len(rows), net.shape[0]["block"]):
        block = rows[start : start + net.shape[0]["block"]]
        scores = pass_block(net, X, Y, block, len(rows), work, int(NO_DROPOUT))
        loss, right = loss + scores[0], right + scores[1]
        if work & LEARN:
            accumulate(gradient, net.gradient, start == 0)
        whole = block_of(net, padded(len(block), net.theta.itemsize)).whole
        for n in range(len(picks)):
            for j in range(len(block)):
                seen[n, start + j] = whole[picks[n], j]
    return (loss / len(rows), right / len(rows)) if len(rows) else (np.nan, np.nan)


sweep = entry_point(pass_rows, "reading")
