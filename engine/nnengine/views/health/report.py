"""Each layer's health, now and over the run. The past comes from the timeline, so it costs nothing until asked for."""

from weakref import WeakKeyDictionary

import numpy as np

from nnengine.backends import Indices, Matrix
from nnengine.config import Config
from nnengine.results import Result
from nnengine.runs.run import Run
from nnengine.training.moment import Moment
from nnengine.training.setup import Setup, prepare, spread_over
from nnengine.views.arrays import Numbers, Table
from nnengine.views.finite_differences import spare_probe
from nnengine.views.forward_values import affordable
from nnengine.views.health.diagnosis import diagnosis
from nnengine.views.health.progress import Progress
from nnengine.views.health.symptoms import Observations
from nnengine.views.health.verdict import Verdict
from nnengine.views.layer_statistics import LayerStatistics, statistics_of, twins

SIGNS = ("gradient", "mean", "spread", "saturated", "dead_share")
_BUDGET = 10_000_000  # forward products for one moment
_PAST_BUDGET = 200_000_000
_MOMENTS = 100

_known: WeakKeyDictionary[Moment, Matrix] = WeakKeyDictionary()


class LayerHealth(LayerStatistics):
    twins: list[list[int]]
    """Groups of identical units."""


class Past(Result):
    """Each sign as (layers, moments), up to the present. It starts where the data, features or depth changed."""

    epoch: Numbers
    gradient: Table
    mean: Table
    spread: Table
    saturated: Table
    dead_share: Table


class RunHealth(Result):
    verdict: Verdict
    gradient_norm: float
    """The length of the whole gradient, without penalties."""
    layers: list[LayerHealth]
    """The output layer last."""
    points: int
    """How many training points it was measured on; a large run uses a sample."""
    past: Past | None


@np.errstate(all="ignore")
def health(run: Run, past: bool = False) -> RunHealth:
    """With `past`, over the whole run too."""
    rows = _sample(run.setup)
    now = statistics_of(run.trainer.probe, run.trainer.masks, rows)
    groups = [*(twins(run.setup, run.trainer.theta, l) for l in range(len(run.config.layers))), []]
    return RunHealth(
        verdict=diagnosis(Observations(run, now, groups, Progress.of(run))),
        gradient_norm=np.linalg.norm([layer.gradient for layer in now]),
        layers=[LayerHealth(**dict(layer), twins=same) for layer, same in zip(now, groups, strict=True)],
        points=len(rows),
        past=_past(run, now) if past else None,
    )


def _sample(setup: Setup) -> Indices:
    return affordable(setup, setup.dataset.train, _BUDGET, 2000)


def _signs(layers: list[LayerStatistics]) -> Matrix:
    return np.array([[getattr(layer, sign) for layer in layers] for sign in SIGNS])


def _footing(config: Config) -> object:
    return len(config.layers), config.features, config.rbf, config.data


def _past(run: Run, now: list[LayerStatistics]) -> Past:
    moments: list[Moment] = []
    for moment in reversed(run.past()):
        if _footing(moment.config) != _footing(run.config):
            break
        moments.insert(0, moment)
    costliest = max([run.setup.layout.size, *(len(moment.theta) for moment in moments)])
    count = np.clip(
        _PAST_BUDGET // min(costliest * len(run.setup.X), max(_BUDGET, 32 * costliest)), 4, _MOMENTS
    )
    moments = [moments[n] for n in spread_over(np.arange(len(moments)), int(count))]
    signs = np.stack([*(_signs_at(moment, run.setup) for moment in moments), _signs(now)], axis=-1)
    epoch = np.array([*(moment.at for moment in moments), run.trainer.at])
    return Past(epoch=epoch, **dict(zip(SIGNS, signs, strict=True)))


def _signs_at(moment: Moment, present: Setup) -> Matrix:
    if moment not in _known:
        setup = present if moment.config is present.config else prepare(moment.config, present)
        probe = spare_probe(setup, moment.theta, moment.masks)
        _known[moment] = _signs(statistics_of(probe, moment.masks, _sample(setup), confirmed=False))
    return _known[moment]
