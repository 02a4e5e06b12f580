"""The live arrays of a run, advanced a short slice at a time, and never past divergence."""

from functools import cached_property
from math import isfinite, nan
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from nnengine import limits
from nnengine.backends import Matrix, aligned_rows, padded
from nnengine.model.layout import Net
from nnengine.training import loop
from nnengine.training.assembly import assembled
from nnengine.training.moment import Clock, Moment
from nnengine.training.probe import Probe
from nnengine.training.setup import Setup

if TYPE_CHECKING:
    from nnengine.backends.native.sharing import Helpers

NEVER = 2**62
SLICE = 80_000_000  # forward products in a slice, in float64: about 10 ms of training
_SHARED = 4  # times as long, when threads share a slice: they are slow to start, and nobody else is waiting
_SUSPECT = 1e6  # weights below this cannot overflow the loss
_NO_HISTORY = np.zeros((0, 0))

Scores = list[tuple[float, float]]
Halt = Literal["diverged", "epoch", "loss", "patience"]
_HALTS: dict[int, Halt] = {loop.LOSS_REACHED: "loss", loop.OUT_OF_PATIENCE: "patience"}


class Goal(NamedTuple):
    """Training ends at this update or this epoch, whichever comes first."""

    step: int = NEVER
    epoch: int = NEVER


class Trainer:
    def __init__(self, setup: Setup, moment: Moment) -> None:
        moment.check(setup)
        self.setup, self.masks = setup, moment.masks
        self.arrays = _planes(moment.arrays, np.float64)
        self.theta = self.arrays[0]
        self.probe = Probe(setup, self.theta, self.masks)
        self.batch_size = min(setup.config.training.batch_size or NEVER, len(setup.dataset.train))
        self.steps_per_epoch = -(-len(setup.dataset.train) // self.batch_size)
        # In float32 the loop works on a copy, which goes back after each slice. Everything else reads float64.
        dtype = np.dtype(setup.config.training.precision)
        self._working = self.arrays if dtype == np.float64 else _planes(moment.arrays, dtype)
        self._net, self.loop = assembled(setup, self.masks, self._working, self.batch_size)
        self._rule = dict(zip(loop.RULE.names or (), self.loop.rule.item(), strict=True))
        self._train = loop.TRAIN[dtype.name]
        self._helper_nets: dict[int, Net] = {}
        in_a_round = min(self.batch_size, int(self._net.sizes["block"][0]) * len(self._net.program.gradients))
        self._rounds = -(-SLICE * 8 // (dtype.itemsize * setup.cost * (padded(in_a_round) + 4)))
        self.steps_per_slice = max(1, self._rounds // -(-self.batch_size // in_a_round))
        self._recorded, self._squares = self.loop.progress["recorded"], self.loop.progress["squares"]
        self._scores: dict[bool, tuple[int, Scores]] = {}
        self._restore(moment.arrays, moment.clock)

    def __reduce__(self) -> tuple[type["Trainer"], tuple[Setup, Moment]]:
        """Its arrays are views of one another, which a copy of each would not be."""
        return Trainer, (self.setup, self.moment())

    @property
    def at(self) -> float:
        return self.clock.epoch + self.clock.offset / len(self.loop.train)

    @property
    def learning_rate(self) -> float:
        """Of the next update."""
        return loop.next_rate(self._rule, self.clock._asdict())

    def moment(self) -> Moment:
        return Moment(self.setup.config, self.arrays.copy(), self.masks, self.clock, self.at)

    def scores(self, watched: bool) -> Scores:
        """Loss and accuracy on each of `dataset.sets`: on all its rows, or on the watched ones."""
        if self._scores.get(watched, (None,))[0] != self.clock.step:
            samples = (self.loop.watched_train, self.loop.watched_test, self.loop.watched_validation)
            sets = samples if watched else self.setup.dataset.sets.values()
            scores = [self.probe.score(rows) if len(rows) else (nan, nan) for rows in sets]
            self._scores[watched] = self.clock.step, scores
        return self._scores[watched][1]

    def reached(self, goal: Goal) -> bool:
        return self.clock.step >= goal.step or self.clock.epoch >= goal.epoch

    def advance(self, goal: Goal, history: Matrix = _NO_HISTORY, stride: int = 0) -> tuple[Halt | None, int]:
        """Train for one slice. Returns why it must not go on, if so, and the rows written to `history`."""
        arrays, clock = self.arrays.copy(), self.clock
        self._recorded[0] = 0
        outcome = self._run(goal, self._rounds, history, stride)
        recorded = int(self._recorded[0])
        if self._is_sound():
            return _HALTS.get(outcome), recorded
        self._back_to_last_sound(arrays, clock)
        return "diverged", int((history[:recorded, 1:2] <= self.clock.step).sum())

    def _run(self, goal: Goal, rounds: int, history: Matrix, stride: int) -> int:
        if len(self.loop.board):
            with self._helpers.lent(self._help) as count:
                rounds *= (1 + count) * (_SHARED if count else 1)
                outcome = self._train(self._net, self.loop, *goal, rounds, history, stride)
        else:
            outcome = self._train(self._net, self.loop, *goal, rounds, history, stride)
        if self._working is not self.arrays:
            self.arrays[:] = self._working[:, : len(self.theta)]
        self.clock = Clock(*self.loop.clock.item())
        return outcome

    @cached_property
    def _helpers(self) -> "Helpers":
        from nnengine.backends.native.sharing import Helpers  # only native code has a board

        return Helpers(len(self._net.program.gradients) - 1, self.loop.board)

    def _help(self, n: int) -> None:
        if n not in self._helper_nets:
            self._helper_nets[n] = self._net._replace(program=self._net.program.with_own_workspace())
        self._train(self._helper_nets[n], self.loop, 0, 0, loop.HELP, _NO_HISTORY, 0)

    def _restore(self, arrays: Matrix, clock: Clock) -> None:
        self.arrays[:], self.loop.clock[0], self.loop.progress[:] = arrays, tuple(clock), 0
        self.loop.progress["ordered"] = -1
        self._working[:, : len(self.theta)], self.clock = arrays, clock
        if not self._rule["adds_to_theta"]:
            self._net.program.gradients[:] = 0

    def _is_sound(self) -> bool:
        if self._squares[0] < _SUSPECT**2:
            return True
        finite = np.abs(self.theta).max() <= limits.LARGEST_NUMBER and np.isfinite(self.arrays).all()
        return bool(finite and isfinite(self.probe.score(self.loop.watched_train)[0]))

    def _back_to_last_sound(self, arrays: Matrix, clock: Clock) -> None:
        """Training is deterministic, so bisection finds the update that broke it, and the loop needs no check."""
        broken = self.clock.step
        while broken - clock.step > 1:
            self._restore(arrays, clock)
            middle = Goal(step=(clock.step + broken) // 2)
            while not self.reached(middle):
                self._run(middle, self._rounds, _NO_HISTORY, 0)
            if self._is_sound():
                arrays, clock = self.arrays.copy(), self.clock
            else:
                broken = middle.step
        self._restore(arrays, clock)


def _planes(rows: Matrix, dtype: DTypeLike) -> Matrix:
    """A copy in which each row is aligned, and a whole number of strips."""
    copy = aligned_rows(len(rows), rows.shape[1], dtype)
    copy[:, : rows.shape[1]] = rows
    return copy
