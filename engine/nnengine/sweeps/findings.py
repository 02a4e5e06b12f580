"""The outcomes of an experiment so far, and their summaries."""

from collections.abc import Iterable

import numpy as np

from nnengine.config import OWN_SETTINGS
from nnengine.errors import Refused, choices, shown
from nnengine.export.escaping import as_csv
from nnengine.io.links import text_value
from nnengine.results import Result
from nnengine.sweeps.measures import MEASURES
from nnengine.sweeps.plan import Plan
from nnengine.sweeps.trial import Outcome

_APPLIES = {
    **{name: f"the activation is {activation.label}" for name, activation in OWN_SETTINGS.items()},
    "momentum": "the optimiser is Momentum, Adam or AdamW",
    "weight_decay": "the optimiser is AdamW",
    "warmup_epochs": "the schedule has a warm-up",
    "decay_epochs": "the schedule is a step or a cosine",
    "decay_factor": "the schedule is a step or a cosine",
    "clip_norm": "a gradient is longer than it",
    "scale": "the starting weights are normal, uniform or constant",
    "grid": "the features include rbf",
    "sharpness": "the features include rbf",
}


class Range(Result):
    """A measure over the seeds, the diverged ones included."""

    least: float
    median: float
    most: float


class Summary(Result):
    """One case."""

    label: str
    values: list[str]
    """Its value of each setting that varies."""
    trials: int
    """How many have ended."""
    diverged: int
    measures: dict[str, Range]
    """Those that apply."""


class Findings:
    def __init__(self, plan: Plan, outcomes: Iterable[Outcome] = ()) -> None:
        self.plan, self.outcomes = plan, list(outcomes)

    def by_case(self) -> list[list[Outcome]]:
        cases: list[list[Outcome]] = [[] for _ in self.plan.cases]
        for outcome in sorted(self.outcomes, key=lambda outcome: outcome.number):
            cases[outcome.case].append(outcome)
        return cases

    def measure(self, name: str | None = None) -> str:
        """A measure that was taken. Left out, the first that applies."""
        if name is None:
            applying = (m for m in self.plan.measures if values_of(self.outcomes, m))
            return next(applying, self.plan.measures[0])
        if name not in self.plan.measures:
            raise Refused(
                f"The experiment did not measure {shown(name)}; {choices(name, self.plan.measures)}."
            )
        return name

    def summary(self) -> list[Summary]:
        return [
            Summary(
                label=case.label,
                values=case.values,
                trials=len(outcomes),
                diverged=sum(outcome.status == "diverged" for outcome in outcomes),
                measures={
                    name: Range(least=min(values), median=float(np.median(values)), most=max(values))
                    for name in self.plan.measures
                    if (values := values_of(outcomes, name))
                },
            )
            for case, outcomes in zip(self.plan.cases, self.by_case(), strict=True)
        ]

    def notes(self) -> list[str]:
        """A sentence for each varied setting whose values all gave the same runs."""
        notes = []
        for n, axis in enumerate(self.plan.axes):
            # Trials that differ in this setting alone.
            groups: dict[tuple[int, ...], list[Outcome]] = {}
            for outcome in self.outcomes:
                place = np.unravel_index(outcome.case, [len(each.values) for each in self.plan.axes])
                turn = outcome.number // len(self.plan.cases)
                groups.setdefault((turn, *map(int, place[:n] + place[n + 1 :])), []).append(outcome)
            results = [[(o.losses, o.measures) for o in group] for group in groups.values()]
            ended = len(self.outcomes) == self.plan.total and len(axis.values) > 1
            if ended and all(each == group[0] for group in results for each in group):
                where = _APPLIES.get(axis.name.rpartition(".")[2])
                notes.append(
                    f"Varying {axis.name.replace('_', ' ')} made no difference: every value gave the same runs."
                    + (f" It applies only where {where}." if where else "")
                )
        return notes

    def rows(self) -> list[dict[str, str | float | None]]:
        """One for each trial: its settings, seed, status and measures."""
        # A varied setting may share its name with another column.
        taken = {"seed", "status", *MEASURES}
        names = [f"{axis.name} (set)" if axis.name in taken else axis.name for axis in self.plan.axes]
        return [
            dict(zip(names, map(_number_or_text, case.values), strict=True))
            | {"seed": outcome.seed, "status": outcome.status}
            | outcome.measures
            for case, outcomes in zip(self.plan.cases, self.by_case(), strict=True)
            for outcome in outcomes
        ]

    def csv(self) -> str:
        return as_csv(self.rows())


def values_of(outcomes: Iterable[Outcome], measure: str) -> list[float]:
    return [value for outcome in outcomes if (value := outcome.measures[measure]) is not None]


def _number_or_text(text: str) -> str | float:
    value = text_value(text)
    return value if type(value) in (int, float) else text
