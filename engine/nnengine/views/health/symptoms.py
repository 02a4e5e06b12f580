"""Measures of a network that tell apart the causes of a high loss."""

from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from nnengine.backends import Indices
from nnengine.runs.run import Run
from nnengine.training.moment import beginning
from nnengine.training.setup import Setup
from nnengine.views.finite_differences import spare_probe
from nnengine.views.forward_values import affordable
from nnengine.views.health import remedies
from nnengine.views.health.progress import Progress
from nnengine.views.layer_statistics import LayerStatistics, statistics_of

GOOD, POOR, GUESSING = 0.15, 0.5, 0.9  # losses, as shares of that of the best constant answer
SATURATED = 0.7  # the share of a layer's z, from which the layer counts as saturated
PATTERN = 0.35  # from here, `pattern_in_the_errors` shows a shape that has not been learned
_BUDGET = 10_000_000  # forward products
_neighbours: WeakKeyDictionary[Setup, Indices] = WeakKeyDictionary()


class Observations(NamedTuple):
    """A run, with what has been measured of it."""

    run: Run
    layers: Sequence[LayerStatistics]
    twins: Sequence[list[list[int]]]
    progress: Progress

    def named(self, l: int) -> str:
        return f"layer {l + 1}" if l < len(self.run.config.layers) else "the output layer"

    @property
    def pace(self) -> float:
        """The learning rate as the schedule has it now, as a multiple of the usual one."""
        return self.run.learning_rate / remedies.usual_rate(self.run.config)


def _sample(setup: Setup) -> Indices:
    return affordable(setup, setup.dataset.train, _BUDGET, 500)


def pattern_in_the_errors(run: Run) -> float:
    """How well a point's error predicts its nearest neighbour's: near 0 for noise, near 1 for a shape not learned."""
    setup, rows = run.setup, _sample(run.setup)
    if setup not in _neighbours:
        X = setup.X[rows] / np.maximum(setup.X[rows].std(axis=0), 1e-12)
        distances = np.sum(X**2, axis=1) - 2 * X @ X.T
        np.fill_diagonal(distances, np.inf)
        _neighbours[setup] = distances.argmin(axis=1)
    errors = run.trainer.probe.layer(setup.X[rows], -1, "dZ", setup.Y[rows])
    errors = errors - errors.mean(axis=1, keepdims=True)
    return float(np.nan_to_num(np.sum(errors * errors[:, _neighbours[setup]]) / np.sum(errors**2)))


def pull_of_the_penalty(run: Run) -> float:
    """How fast the penalties would grow if every weight grew in proportion. At rest, the loss would fall as fast."""
    weights, training = run.trainer.theta * run.setup.is_weight, run.config.training
    return float(training.l1 * np.abs(weights).sum() + training.l2 * (weights @ weights))


def growth_of_the_weights(run: Run) -> float:
    """Their length, as a multiple of the length that they start with."""
    now, start = (
        np.linalg.norm(theta * run.setup.is_weight)
        for theta in (run.trainer.theta, beginning(run.setup).theta)
    )
    return float(now / start)


def saturated_at_the_start(run: Run, l: int) -> float:
    start = beginning(run.setup)
    probe = spare_probe(run.setup, start.theta, start.masks)
    return statistics_of(probe, start.masks, _sample(run.setup), confirmed=False)[l].saturated
