"""Examples through the network, a block at a time. Training and every view share this one pass."""

import numpy as np

from nnengine.backends import Indices, Matrix, copy_rows, entry_point, kernel, subroutine, take_rows, total
from nnengine.backends.programs import batch_at, run
from nnengine.model.kind import Mode
from nnengine.model.layout import SCORE, Net


@kernel
def mode_of(training: bool, weight: float, key: int, first: int) -> Mode:
    """Numba would compile the whole pass again for each constant in a Mode that was made directly."""
    return Mode(training, weight, key, first)


@subroutine
def pass_block(
    net: Net, X: Matrix, Y: Matrix, rows: Indices, work: int, part: int, mode: Mode
) -> tuple[float, float]:
    """Pass the given rows of X and Y. With SCORE, return their total loss and how many are right.

    With LEARN, their gradient is added to one part of the program's gradients.
    """
    program, m, inputs, outputs = net.program, len(rows), X.shape[1], Y.shape[1]
    take_rows(X, rows, out=batch_at(program, 0, inputs, m))
    if work:
        take_rows(Y, rows, out=batch_at(program, inputs, outputs, m))
    run(program, work, m, part, mode)
    if not work & SCORE:
        return 0.0, 0.0
    loss, right = (
        batch_at(program, inputs + outputs, outputs, m),
        batch_at(program, inputs + 2 * outputs, outputs, m),
    )
    return total(loss), total(right)


@subroutine
def pass_rows(
    net: Net, X: Matrix, Y: Matrix, rows: Indices, work: int, picks: Indices, seen: Matrix
) -> tuple[float, float]:
    """Pass any number of rows, as in prediction, and return their mean loss and accuracy.

    With LEARN, the gradient is that of the mean loss. Row n of `seen` receives the workspace's row `picks[n]`.
    """
    loss, right, block = 0.0, 0.0, net.sizes[0]["block"]
    for start in range(0, len(rows), block):
        some = rows[start : start + block]
        # As in training, so that the sum has the same bits.
        part = start // block % len(net.program.gradients)
        scores = pass_block(net, X, Y, some, work, part, mode_of(False, 1.0 / len(rows), 0, start))
        loss, right = loss + scores[0], right + scores[1]
        if len(picks):
            copy_rows(batch_at(net.program, 0, net.sizes[0]["height"], len(some)), picks, start, out=seen)
    return (loss / len(rows), right / len(rows)) if len(rows) else (np.nan, np.nan)


read = entry_point(pass_rows, "reading")
