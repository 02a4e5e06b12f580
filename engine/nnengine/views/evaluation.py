"""How good a network's answers are in the data's own terms, beside what a guess would score."""

import numpy as np

from nnengine.backends import Indices
from nnengine.data.dataset import Array, Dataset
from nnengine.results import Result, finite
from nnengine.runs.reading import Reading


class Score(Result):
    """What does not apply is null."""

    accuracy: float | None = None
    """For classes, from 0 to 1."""
    error: float | None = None
    """For amounts: the root of the mean squared error, in the target's units."""
    r_squared: float | None = None
    """For amounts that vary: the share of their variance that the answers explain."""


class Baseline(Result):
    """What a guess that ignores the inputs scores."""

    guess: int | float | str
    """The commonest class among the training points, or their mean."""
    train: Score
    test: Score
    validation: Score

    @property
    def to_beat(self) -> Score:
        """On the test points, or on the training points if there are none."""
        return self.train if self.test == Score() else self.test


class TargetScores(Result):
    target: str
    train: Score
    test: Score
    validation: Score
    baseline: Baseline


class Evaluation(Result):
    targets: list[TargetScores]
    """One for each target; classes are one target."""


def evaluate(run: Reading, watched: bool = False) -> Evaluation:
    """On all the data; or, with `watched`, on the rows that the curves use, which is quick at any size."""
    each = [run.setup.dataset.for_target(n) for n in range(len(run.setup.dataset.target_names))]
    return Evaluation(
        targets=[
            TargetScores(target=dataset.target_name, baseline=baseline(dataset), **found)
            for dataset, found in zip(each, scores(run, watched), strict=True)
        ]
    )


def scores(run: Reading, watched: bool) -> list[dict[str, Score]]:
    """For each target, on each of `dataset.sets`."""
    setup, dataset = run.setup, run.setup.dataset
    sets = {name: setup.watched(rows) if watched else rows for name, rows in dataset.sets.items()}
    given = {name: answers(run, rows) for name, rows in sets.items() if len(rows)}
    targets = dataset.targets.reshape(len(dataset.targets), -1)
    return [
        dict.fromkeys(sets, Score())
        | {name: score_of(dataset, targets[sets[name], n], some[:, n]) for name, some in given.items()}
        for n in range(targets.shape[1])
    ]


def baseline(dataset: Dataset) -> Baseline:
    """For data with one target."""
    seen = dataset.targets[dataset.train]
    guess = np.bincount(seen).argmax() if dataset.classes else seen.mean()
    found = {name: score_of(dataset, dataset.targets[rows], guess) for name, rows in dataset.sets.items()}
    return Baseline(guess=dataset.classes[guess] if dataset.classes else guess, **found)


@np.errstate(all="ignore")
def answers(run: Reading, rows: Indices) -> Array:
    """(rows, targets): amounts, or positions in the classes, decided as the accuracy decides them."""
    setup, X = run.setup, run.setup.X[rows]
    if not setup.dataset.classes:
        return run.outputs(X)
    if setup.Y.shape[1] > 1:
        return np.asarray(run.trainer.probe.layer(X, -1, "Z").argmax(axis=0)[:, None])
    return np.asarray(setup.head.winners(run.outputs(X))[:, None])


def mistakes(run: Reading, rows: Indices) -> Array:
    """Whether each row is put in the wrong class."""
    return np.asarray(answers(run, rows)[:, 0] != run.setup.dataset.targets[rows])


@np.errstate(all="ignore")
def score_of(dataset: Dataset, targets: Array, given: Array | np.generic) -> Score:
    if not len(targets):
        return Score()
    if dataset.classes:
        return Score(accuracy=np.mean(targets == given))
    squared = np.mean((targets - given) ** 2)
    r_squared = finite(1 - squared / targets.var()) if np.ptp(targets) else None
    return Score(error=finite(np.sqrt(squared)), r_squared=r_squared)
