"""Whether a run has done what a step asks, and the figures for the step's outcome."""

from collections.abc import Collection
from typing import Any

from nnengine.config import NamedData
from nnengine.errors import Refused, shown
from nnengine.reading import Reading
from nnengine.results import Result
from nnengine.sweeps.measures import MEASURES, measured
from nnengine.sweeps.settings import applied
from nnplayground.lessons.format import DEEDS
from nnplayground.lessons.reader import Step


class Condition(Result):
    words: str
    met: bool
    now: str | None = None
    """The measure's present value."""


class Check(Result):
    done: bool
    conditions: list[Condition]
    figures: dict[str, str]
    """Once it is done, the measures that the outcome quotes."""


def check(step: Step, run: Reading, deeds: Collection[str] = ()) -> Check:
    wanted = step.block.done
    values = measured(run, wanted.measures)
    conditions = [
        *(Condition(words=DEEDS[deed], met=deed in deeds) for deed in wanted.did),
        *(_setting(run, name, value) for name, value in wanted.settings.items()),
        *(
            Condition(
                words=comparison.words(name),
                met=comparison.holds(values[name], float(comparison.bound)),
                now=MEASURES[name].written(values[name]),
            )
            for name, comparison in wanted.measures.items()
        ),
    ]
    if wanted.own_data:
        conditions.insert(
            0, Condition(words="draw on the plot", met=not isinstance(run.config.data, NamedData))
        )
    done = all(condition.met for condition in conditions)
    figures = measured(run, step.figures if done else ())
    return Check(
        done=done,
        conditions=conditions,
        figures={name: MEASURES[name].written(value) for name, value in figures.items()},
    )


def _setting(run: Reading, name: str, value: Any) -> Condition:
    """A run has a setting if applying it changes nothing, or only spells out what "auto" came to."""
    try:
        setup = applied(run.setup, {name: value})
        met = (
            setup.head is run.setup.head
            and setup.config.model_copy(update={"output": run.config.output}) == run.config
        )
    except Refused:
        met = False
    text = value if isinstance(value, str) else shown(value)
    return Condition(words=f"{name.replace('_', ' ').replace('.', ' ')} {text}", met=met)
