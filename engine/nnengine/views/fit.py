"""Where the network is right and wrong: a confusion matrix for classes, R-squared and residuals for values."""

from typing import Literal

import numpy as np

from nnengine.errors import Refused
from nnengine.results import Result
from nnengine.runs.reading import Reading
from nnengine.training.setup import spread_over
from nnengine.views.arrays import Numbers, Table
from nnengine.views.evaluation import answers, score_of
from nnengine.views.forward_values import affordable, one_target
from nnengine.views.scene import SHOWN_POINTS

_BUDGET = 200_000_000  # products

Set = Literal["train", "test", "validation"]


class Fit(Result):
    confusion: Table | None
    """`confusion[i][j]` counts the points of class i that the network calls class j."""
    r_squared: float | None
    """The share of the targets' variance that the fit explains; null where they do not vary."""
    points: int
    """How many it was measured on; a large run uses a sample."""
    total: int
    rows: Numbers
    """Some or all of the points that the plot shows."""
    targets: Numbers
    """Theirs: values, or positions in the classes."""
    answers: Numbers


@np.errstate(all="ignore")
def fit(run: Reading, on: Set = "train", output: int = 0) -> Fit:
    """Of several targets, it scores the one at `output`."""
    dataset = one_target(run.setup, output)
    whole = dataset.sets[on]
    if not len(whole):
        raise Refused(f"There are no {on} points; raise data.{on}_fraction.")
    rows = affordable(run.setup, whole, _BUDGET)
    listed = affordable(run.setup, spread_over(whole, SHOWN_POINTS), _BUDGET)
    targets, given = dataset.targets[rows], answers(run, rows)[:, output]
    confusion = r_squared = None
    if classes := len(dataset.classes):
        cells = (targets * classes + given).astype(np.intp)
        confusion = np.bincount(cells, minlength=classes**2).reshape(classes, classes)
    else:
        r_squared = score_of(dataset, targets, given).r_squared
    return Fit(
        confusion=confusion,
        r_squared=r_squared,
        points=len(rows),
        total=len(whole),
        rows=listed,
        targets=dataset.targets[listed],
        answers=given if np.array_equal(rows, listed) else answers(run, listed)[:, output],
    )
