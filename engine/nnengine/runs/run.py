"""A run: one network, its training so far, and every way to change it."""

import warnings
from collections.abc import Mapping
from copy import copy
from importlib import import_module
from typing import Any, Self

import numpy as np
from pydantic import TypeAdapter

from nnengine.config import Config, PointData, TableData
from nnengine.data.starting import starting
from nnengine.edits.operations import EDIT, Edit
from nnengine.edits.patch import differences, in_brief, patched
from nnengine.edits.transfer import Edited, aligned, transferred
from nnengine.edits.weights import WEIGHTS, Weights, with_weights
from nnengine.errors import validated
from nnengine.requests import Length
from nnengine.runs.checkpoints import POINT
from nnengine.runs.curves import History
from nnengine.runs.following import followed, may_go_on
from nnengine.runs.interruptions import interruptions_deferred
from nnengine.runs.lines import Line, Room, entries_of, forked, steps_along, timeline_of
from nnengine.runs.progress import progress
from nnengine.runs.recovery import is_gentler, sound_moment
from nnengine.runs.starting import beginning_like
from nnengine.runs.steps import LOOKING, TRYING, Steps
from nnengine.runs.timeline import Timeline
from nnengine.runs.travel import Travelling
from nnengine.training.advice import why_halted
from nnengine.training.moment import Moment, beginning
from nnengine.training.setup import Setup, prepare
from nnengine.training.trainer import NEVER, Goal, Halt, Trainer

_LENGTH = TypeAdapter(Length)
_SOUND = "before it diverged"


class DivergenceWarning(RuntimeWarning):
    """Training stopped early because the weights blew up, and the network's answers are of no use."""


class Run(Travelling):
    """Make one from a config, or from its fields: `Run(data={"name": "spiral"})`.

    A refused call raises Refused and changes nothing. One thread uses a run at a time.
    """

    def __init__(self, config: Config | Mapping[str, Any] | None = None, **fields: Any) -> None:
        suited, dataset = starting(config, fields)
        setup = prepare(suited, dataset=dataset)
        start = beginning(setup)
        self.timeline, self.steps, self.halt = Timeline.starting(start), Steps(), None
        self.trainer = Trainer(setup, start)

    @classmethod
    def resumed(
        cls, setup: Setup, present: Moment, timeline: Timeline, steps: Steps, halt: Halt | None
    ) -> Self:
        run = cls.__new__(cls)
        run.trainer, run.timeline, run.steps, run.halt = Trainer(setup, present), timeline, steps, halt
        return run

    @classmethod
    def at(cls, moment: Moment, like: Setup | None = None) -> Self:
        """A run with no past. It takes over whatever `like` has already worked out."""
        setup = like if like and like.config is moment.config else prepare(moment.config, like)
        return cls.resumed(setup, moment, Timeline.starting(moment), Steps(), None)

    @classmethod
    def along(cls, line: Line) -> Self:
        timeline = timeline_of(line)
        timeline.halted(line.halt)
        return cls.resumed(
            prepare(line.present.config), line.present, timeline, steps_along(timeline), line.halt
        )

    def __repr__(self) -> str:
        return (
            f"<Run: {in_brief(self.config)}, epoch {self.epoch:,}{', diverged' * (self.halt == 'diverged')}>"
        )

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """What a notebook shows: the boundary beside the loss. Only now is the picture library imported."""
        return import_module("nnengine.export.pictures").png(self), {"width": 720}

    @property
    def message(self) -> str | None:
        """Why training stopped by itself, and what to try; or that a change has just gone back from there."""
        went_back = self.step == self.edited_at and (self.timeline.stretch.edit or "").endswith(_SOUND)
        if went_back and not self.halt:
            return f"Went back to epoch {self.epoch:,}, before the loss blew up."
        return self.halt and why_halted(self.halt, self.trainer, self.just_edited())

    @property
    def nbytes(self) -> int:
        """Roughly the memory that it holds."""
        setup, data = self.setup, self.config.data
        columns = (
            [column.values for column in data.table.contents.columns] if isinstance(data, TableData) else []
        )
        points = POINT * len(data.targets) if isinstance(data, PointData) else 0
        # The trainer has the weights, their gradient and flags; and a block of examples' values at each unit.
        working = 4 * self.trainer.arrays.nbytes + 4_000 * sum(layer.units for layer in self.config.layers)
        arrays = (setup.X, setup.Y, setup.dataset.inputs, *columns)
        return self.timeline.nbytes + working + points + sum(array.nbytes for array in arrays)

    # Training

    @followed
    def train(self, epochs: int | None = None, steps: int | None = None) -> Self:
        """Train at full speed. It stops early if it meets a rule in `stop`, or diverges, which warns; see `halt`."""
        goal = self.goal(validated(_LENGTH, {"epochs": epochs, "steps": steps}))
        with interruptions_deferred() as allow_interruption, progress(self, goal) as update:
            while self.advance(goal) and may_go_on(self):
                allow_interruption()
                update()
        if self.halt == "diverged":
            warnings.warn(self.message or "", DivergenceWarning, stacklevel=3)
        return self

    def goal(self, length: Length) -> Goal:
        return (
            Goal(step=self.step + length.steps)
            if length.steps is not None
            else Goal(epoch=self.epoch + (length.epochs or 0))
        )

    def advance(self, goal: Goal) -> bool:
        """Train towards the goal for about 10 ms, and say whether there is more to do."""
        trainer, timeline, stop_epoch = self.trainer, self.timeline, self.config.stop.epoch or 0
        if trainer.reached(goal):
            return False
        timeline.branch_off(trainer.at)
        step, epoch = trainer.clock.step, trainer.clock.epoch
        if step == 0:
            timeline.curves = History(np.array([self.point()]))
        free_rows, stride, roomy_until = timeline.curves.make_room(epoch)
        checkpoint = timeline.next_checkpoint(trainer.steps_per_epoch, trainer.steps_per_slice)
        last_epoch = stop_epoch if epoch < stop_epoch else NEVER
        leg = Goal(min(goal.step, max(checkpoint, step + 1)), min(goal.epoch, roomy_until, last_epoch))
        self.halt, recorded = trainer.advance(leg, free_rows, stride)
        timeline.curves.written(recorded)
        step, epoch = trainer.clock.step, trainer.clock.epoch
        if epoch == last_epoch:
            self.halt = self.halt or "epoch"
        timeline.trained(step, trainer.at)
        timeline.halted(self.halt)
        if step >= checkpoint:
            timeline.add_checkpoint(trainer.moment())
        self.steps.arrive(timeline.here, by_training=True)
        if self.steps.gesture == LOOKING or (
            self.steps.gesture == TRYING and trainer.at > timeline.root.trial
        ):
            self.steps.gesture = None
        return not (self.halt or trainer.reached(goal))

    # Changes

    @followed
    def change(self, patch: Mapping[str, Any], *, fresh: bool = False, gesture: str | None = None) -> Self:
        """Apply part of a config, keeping what was learned.

        With `fresh`, an untouched network takes the seed's starting weights for its new shape instead.
        Changes in a row with the same `gesture`, such as those of one drag, undo as one.
        After divergence, a lower rate, L2, decay or clipping length applies to the last moment before the loss blew up.
        """
        new = patched(self.setup, patch)
        if new.config == self.config:
            return self
        words = _in_words(self.config, new.config)
        recovers = self.halt == "diverged" and is_gentler(self.config, new.config)
        if recovers and (sound := sound_moment(self.timeline, self.setup, new)):
            place, moment = sound
            words += f", from epoch {moment.clock.epoch:,}, {_SOUND}"
            self._record(new, moment, words, gesture, place)
        else:
            moment = transferred(
                self.setup, self.present(), new, aligned(self.config.layers, new.config.layers)
            )
            self._apply(Edited(new, moment, words), fresh, gesture)
        return self

    @followed
    def edit(
        self, edit: Edit | Mapping[str, Any], *, fresh: bool = False, gesture: str | None = None
    ) -> Self:
        """Apply an edit by position, such as `{"op": "mute", "layer": 0, "unit": 2}`."""
        edited = validated(EDIT, edit).apply(self.setup, self.trainer.moment())
        self._apply(edited, fresh and edited.setup is not self.setup, gesture)
        return self

    @followed
    def set_weights(self, weights: Weights | Mapping[str, Any], *, gesture: str | None = None) -> Self:
        moment = with_weights(self.setup, self.trainer.moment(), validated(WEIGHTS, weights))
        self._record(self.setup, moment, "Set every weight", gesture)
        return self

    @followed
    def reset(
        self,
        patch: Mapping[str, Any] | None = None,
        trial_epochs: int = 0,
        *,
        gesture: str | None = None,
        like: Config | None = None,
    ) -> Self:
        """Start again from the seed's weights, with a patch if one is given. The old run stays, as a branch.

        Trials in a row undo as one. A trial is a reset that gets no edit, and no further than `trial_epochs`.
        With `like`, the weights are drawn for that config's activations, so that the two runs start the same.
        """
        setup = patched(self.setup, patch or {}, afresh=True)
        start, is_same = beginning_like(setup, like or setup.config), setup.config == self.config
        is_there = (
            is_same and self.timeline.is_untouched and np.array_equal(start.arrays, self.trainer.arrays)
        )
        if is_there and not any(self.trainer.masks) and not trial_epochs:
            return self
        words = "Reset" if is_same else _in_words(self.config, setup.config)
        self._restart(setup, start, words, gesture or (TRYING if trial_epochs else None), trial_epochs)
        if is_same and not gesture:  # a bare reset holds no work, so a trial may take its place
            self.steps.gesture = TRYING
        return self

    def retrain(self, patch: Mapping[str, Any], epochs: int = 1000) -> Self:
        """The trained result for other settings: reset with a patch, then train."""
        return self.reset(patch, epochs).train(epochs)

    # Copies

    def fork(self) -> Self:
        """An independent copy, with the past and without the future or the branches."""
        timeline = forked(self.timeline, self.trainer.at)
        return self.resumed(self.setup, self.present(), timeline, steps_along(timeline), self.halt)

    def as_it_is(self) -> Self:
        """The whole run, to keep through the next change or move. Only one of the two may then train or replay."""
        twin = copy(self)
        twin.timeline, twin.steps = self.timeline.copy(), self.steps.copy()
        return twin

    def return_to(self, kept: Self) -> None:
        """Take back what has happened since `as_it_is`."""
        vars(self).update(vars(kept))

    def line(self, room: Room) -> Line:
        """The past and the future without the branches, as far as they fit."""
        room.left -= self.trainer.arrays.nbytes
        entries, anchor = entries_of(self.timeline, room)
        return Line(entries, anchor, self.present(), self.curves.rows.copy(), self.halt)

    def _apply(self, edited: Edited, fresh: bool, gesture: str | None) -> None:
        setup, moment, words = edited
        untrained = fresh and self.step == 0 and not any(self.trainer.masks)
        if untrained and np.array_equal(self.trainer.theta, beginning(self.setup).theta):
            moment = beginning(setup)
        self._record(setup, moment, words, gesture)


def _in_words(old: Config, new: Config) -> str:
    words = ", ".join(differences(old, new)) or "new data"
    return words[0].upper() + words[1:]
