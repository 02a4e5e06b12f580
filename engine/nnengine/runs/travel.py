"""Moving through a run's tree. Every change and every move comes through here, so none can overwrite work."""

from typing import Self

from pydantic import TypeAdapter

from nnengine.errors import Refused, validated
from nnengine.requests import Point
from nnengine.results import Branch, Span
from nnengine.runs import outline
from nnengine.runs.curves import History
from nnengine.runs.following import followed
from nnengine.runs.interruptions import interruptions_deferred
from nnengine.runs.reading import Reading
from nnengine.runs.steps import LOOKING, Place, Steps
from nnengine.runs.timeline import Timeline
from nnengine.training.moment import Moment
from nnengine.training.setup import Setup, prepare
from nnengine.training.trainer import Goal, Halt, Trainer

_POINT, _ID = TypeAdapter(Point), TypeAdapter(str)


class Travelling(Reading):
    timeline: Timeline
    steps: Steps
    halt: Halt | None  # why training last stopped by itself

    @property
    def curves(self) -> History:  # type: ignore[override]
        return self.timeline.curves

    @property
    def moment(self) -> str:
        """The id of the present, to which `go` comes back."""
        return str(self.timeline.here)

    @property
    def edited_at(self) -> int:
        """The update at which the last edit was made, or -1."""
        stretch = self.timeline.stretch
        return stretch.first.step if stretch.edit else -1

    def just_edited(self) -> Moment | None:
        """The network as the last edit left it."""
        stretch = self.timeline.stretch
        return stretch.first.read() if stretch.edit else None

    def span(self) -> Span:
        return outline.span(self.timeline, self.steps)

    def branches(self) -> list[Branch]:
        """Every line that was left, the latest first."""
        return list(outline.branches(self.timeline, with_trials=True))

    def past(self) -> list[Moment]:
        """Some moments from the start up to the present, in order."""
        return outline.past(self.timeline)

    def present(self) -> Moment:
        last = self.timeline.stretch.until(self.step)[-1]
        return (last.value if last.step == self.step else None) or self.trainer.moment()

    def bookmark(self) -> Place:
        """The present, which no gesture will now replace."""
        self.timeline.pin(self.present())
        self.steps.gesture = None
        return self.timeline.here

    def is_at(self, place: Place) -> bool:
        """Whether the run is at this place, or has only been edited since."""
        for each in self.timeline.ancestry(self.timeline.here):
            if each == place or each.step != place.step:
                return each == place
        return False

    @followed
    def rewind(self, epoch: int | None = None, step: int | None = None) -> Self:
        """Go to any moment of the timeline. If the run then trains or is edited, what came later becomes a branch."""
        return self._travel(validated(_POINT, {"epoch": epoch, "step": step}))

    @followed
    def go(self, moment: str) -> Self:
        """Go to a moment on any branch, by the id that `moment` or `branches` gave."""
        return self._travel(validated(_ID, moment))

    @followed
    def undo(self) -> Self:
        """Return to where the run was before its last step, such as an edit or a reset."""
        self._turn(back=True)
        return self

    @followed
    def redo(self) -> Self:
        """Return to where the run was before the last undo."""
        self._turn(back=False)
        return self

    def seek(self, to: Point | str) -> Goal:
        """Go to the last checkpoint before a point or a moment, and return the goal that `replay` then needs."""
        timeline = self.timeline
        if isinstance(to, str):
            place = timeline.named(to)
            goal, is_here = Goal(step=place.step), place == timeline.here
            words, gesture = "Went to another moment", None
        else:
            place, goal = timeline.find(self._within_the_line(to))
            on_the_way = place.step <= self.step <= goal.step and self.trainer.at <= goal.epoch
            if on_the_way and place.stretch == timeline.here.stretch:
                place = timeline.here
            is_here = place == timeline.here and self.trainer.reached(goal)
            words, gesture = "Moved along the timeline", LOOKING
        if is_here:
            return Goal(step=self.step)
        start = self._move(place, pin=not self.steps.continues(gesture))
        self.steps.take(start, words, gesture)
        return goal

    def replay(self, goal: Goal) -> bool:
        """Go on towards the goal for about 10 ms, and say whether there is more to do."""
        more = self._replay(goal)
        if not more:
            self.steps.arrive(self.timeline.here, by_training=False)
        return more

    def _travel(self, to: Point | str) -> Self:
        goal = self.seek(to)
        with interruptions_deferred() as allow_interruption:
            while self.replay(goal):
                allow_interruption()
        return self

    def _turn(self, back: bool) -> None:
        steps = self.steps.behind if back else self.steps.ahead
        if not steps:
            raise Refused(f"There is nothing to {'undo' if back else 'redo'}.")
        count = self.steps.to_undo(self.timeline.is_ahead) if back else 1
        start = self._move(place := steps[-count].place)
        if back:
            self.steps.undo(start, count)
        else:
            self.steps.redo(start)
        while self._replay(Goal(step=place.step)):
            pass

    def _record(
        self, setup: Setup, moment: Moment, words: str, gesture: str | None, at: Place | None = None
    ) -> None:
        """An edit of the present, or of an earlier place on the line."""
        trainer, timeline, start = Trainer(setup, moment), self.timeline, self.timeline.here
        joined = self.steps.continues(gesture) and not at
        if not joined:
            timeline.pin(self.present())
        timeline.here = at or start
        timeline.edit(moment, words, joined, moment.at)
        self.steps.take(start, words, gesture)
        self.trainer, self.halt = trainer, None

    def _restart(self, setup: Setup, moment: Moment, words: str, gesture: str | None, trial: int) -> None:
        trainer, start = Trainer(setup, moment), self.timeline.here
        self.timeline.pin(self.present())
        self.timeline.restart(moment, trial)
        self.steps.take(start, words, gesture)
        self.trainer, self.halt = trainer, None

    def _move(self, place: Place, pin: bool = True) -> Place:
        """Go to the last checkpoint at or before a place, and return where the run was.

        Whatever can fail comes first, so that a damaged checkpoint changes nothing.
        """
        timeline, start, trainer = self.timeline, self.timeline.here, self.trainer
        branch = None if timeline.is_on_line(place) else timeline.branch_with(place)
        curves = branch and History(branch.curves.read())
        if place != start:
            moment = timeline.memory.moment(timeline.stretches[place.stretch].until(place.step)[-1])
            setup = self.setup if moment.config is self.config else prepare(moment.config, self.setup)
            trainer = Trainer(setup, moment)
        if pin:
            timeline.pin(self.present())
        if branch and curves:
            timeline.switch(branch, curves)
        self.trainer, timeline.here = trainer, Place(place.stretch, trainer.clock.step)
        return start

    def _replay(self, goal: Goal) -> bool:
        more = not self.trainer.reached(goal) and self.trainer.advance(goal)[0] != "diverged"
        self.timeline.here = self.timeline.here._replace(step=self.step)
        self.halt = self.timeline.stretch.halts.get(self.step)
        return more and not self.trainer.reached(goal)

    def _within_the_line(self, point: Point) -> Goal:
        goal = Goal(step=point.step) if point.step is not None else Goal(epoch=point.epoch or 0)
        step, epoch = self.timeline.end.step, int(self.timeline.end_at)
        if goal.step > step and goal.epoch > epoch:
            asked = f"epoch is {point.epoch:,}" if point.step is None else f"step is {point.step:,}"
            raise Refused(f"{asked}; the run reaches epoch {epoch:,}, step {step:,}.")
        return goal
