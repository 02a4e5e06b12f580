"""One trial: training it in slices, and what is kept of it."""

from base64 import b64encode
from math import ceil
from threading import Event
from typing import Literal

import numpy as np

from nnengine.backends import Matrix, threads
from nnengine.results import Result, finite_lists
from nnengine.runs.curves import COLUMNS, EPOCH, History
from nnengine.runs.reading import Reading
from nnengine.sweeps.measures import measured
from nnengine.sweeps.plan import Task
from nnengine.training.moment import beginning
from nnengine.training.setup import prepare, spread_over
from nnengine.training.trainer import NEVER, Goal, Halt, Trainer
from nnengine.views.images import is_mapped
from nnengine.views.layer_map import layer_map
from nnengine.views.plane import grid
from nnengine.views.shading import Shading

CURVE_POINTS = 60
_SIDE = 40  # of a picture
_SHADES = 8

Status = Literal["finished", "stopped", "diverged"]


class Picture(Result):
    """The network's answer in miniature. Where the inputs are pictures, it is the last hidden layer's map."""

    shape: list[int]
    """[rows, columns] for a plane, lowest row first; [columns] for a curve over one input."""
    levels: str
    """A byte for each place, in base64. On a plane, 8 times the class plus a shade from 0 to 7; else a height."""


class Outcome(Result):
    """What a trial came to."""

    number: int
    case: int
    seed: int
    status: Status
    """"stopped" means by a rule in the config's `stop`. A diverged trial is measured at its last finite weights."""
    measures: dict[str, float | None]
    epochs: list[float]
    losses: list[float | None]
    """The training loss at each of `epochs`."""
    picture: Picture


class Trial(Reading):
    """It trains to the same bits as a Run, and is quicker because it keeps no timeline."""

    def __init__(self, task: Task) -> None:
        setup, (epochs, steps) = prepare(task.config), (task.length.epochs, task.length.steps)
        self.task, self.trainer = task, Trainer(setup, beginning(setup))
        self.halt: Halt | None = None
        self.curves = History(np.array([self.point()]))
        self._goal = Goal(steps or NEVER, min(epochs or NEVER, task.config.stop.epoch or NEVER))
        span = min(self._goal.epoch, self._goal.step / self.trainer.steps_per_epoch)
        # Where a rule may stop it at any time, the curve starts fine and is thinned as it grows.
        stop = task.config.stop
        self._stride = None if stop.loss is not None or stop.patience else ceil(span / CURVE_POINTS)

    def advance(self) -> bool:
        """Train for about 10 ms, and say whether there is more to do."""
        rows, stride, roomy_until = self.curves.make_room(0 if self._stride else self.epoch)
        leg = self._goal if self._stride else self._goal._replace(epoch=min(self._goal.epoch, roomy_until))
        self.halt, recorded = self.trainer.advance(leg, rows, self._stride or stride)
        self.curves.written(recorded)
        return not (self.halt or self.trainer.reached(self._goal))

    def outcome(self) -> Outcome:
        past = self.curves.rows[self.curves.rows[:, EPOCH] < self.trainer.at]
        past = past[spread_over(np.arange(len(past)), CURVE_POINTS)]
        losses = np.append(past[:, COLUMNS.index("train_loss")], self.scores(watched=True)[0])
        stopped = self.halt or self.epoch == self.config.stop.epoch
        return Outcome(
            number=self.task.number,
            case=self.task.case,
            seed=self.config.init.seed,
            status="diverged" if self.halt == "diverged" else "stopped" if stopped else "finished",
            measures=measured(self, self.task.measures),
            epochs=[*past[:, EPOCH].tolist(), self.trainer.at],
            losses=finite_lists(losses),
            picture=picture(self),
        )


def perform(task: Task, cancelled: Event | None = None) -> Outcome:
    trial = Trial(task)
    before = threads.set(1)  # the other cores have trials of their own
    while trial.advance() and not (cancelled and cancelled.is_set()):
        pass
    threads.reset(before)
    return trial.outcome()


def picture(run: Reading) -> Picture:
    levels = _map(run) if is_mapped(run.setup) else _answers(run)
    return Picture(shape=list(levels.shape), levels=b64encode(levels.astype(np.uint8).tobytes()).decode())


def _map(run: Reading) -> Matrix:
    found, levels = layer_map(run), np.zeros((_SIDE, _SIDE))
    across, up = np.rint((found.places.T + 1) / 2 * (_SIDE - 4) + 1).astype(int)
    for right, above in np.ndindex(2, 2):
        levels[up + above, across + right] = _SHADES * np.array(found.targets) + _SHADES - 1
    return levels


def _answers(run: Reading) -> Matrix:
    over, shading = grid(run.setup, _SIDE), Shading.of(run.setup)
    with np.errstate(all="ignore"):
        side, shade = shading.shades(run.trainer.probe.layer(over.X, -1, "A")[shading.outputs])
        strength = np.minimum(np.abs(np.nan_to_num(shade)), 1)
        if len(over.shape) == 1:
            levels = 128 + 100 * np.where(side > 0, strength, -strength)
        else:
            levels = _SHADES * side.astype(int) + np.minimum(_SHADES * strength, _SHADES - 1)
    return np.reshape(levels, over.shape)
