"""What an experiment asks for, and the cases and trials that it comes to."""

import itertools
from dataclasses import dataclass
from math import inf, prod
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, TypeAdapter, model_validator

from nnengine.backends import padded
from nnengine.config import Config, Count, Model, PointData, Whole
from nnengine.data.starting import starting
from nnengine.errors import Refused, shown
from nnengine.requests import Length
from nnengine.sweeps.measures import BASIC, VALIDATION, MeasureName
from nnengine.sweeps.settings import STRUCTURE, applied, listed
from nnengine.training.setup import Setup, prepare

CASES = 100
TRIALS = 2000
WORK = 3e14  # products in forward passes; a core does a few thousand million a second
_DEFAULT_EPOCHS = 300
_OUTCOME = 8_000  # bytes, roughly
_POINT = 40  # bytes of each number that a config holds
_PREPARING = 500  # products that take as long as preparing one number of the data

Name = Annotated[str, Field(min_length=1, max_length=100)]
Settings = dict[Name, Any]


def _from_python_or_text(values: Any) -> Any:
    if isinstance(values, str) and len(values) <= 10_000:
        return listed(values)
    if hasattr(values, "tolist"):
        return values.tolist()
    return list(values) if isinstance(values, tuple | range) and len(values) <= 10_000 else values


Varied = Annotated[dict[Name, Annotated[Any, BeforeValidator(_from_python_or_text)]], Field(max_length=2)]


class Sweep(Model):
    """An experiment. Every field has a default."""

    config: Config = Config()
    fixed: Settings = Field(default_factory=dict)
    """Settings that every trial shares, by the same names as in `vary`."""
    vary: Varied = Field(default_factory=dict)
    """Up to two settings, each with a list of values; or any title, with an object of named sets of settings."""
    seeds: Annotated[Whole, Field(ge=1)] = 10
    """Trials of each case. They take init.seed, init.seed + 1, and so on."""
    epochs: Count | None = None
    """How long each trial trains; left out, 300."""
    steps: Count | None = None
    """The same in single updates."""
    measures: list[MeasureName] = Field(default_factory=list, max_length=50)
    """What to measure besides the losses and accuracies. The first is the one that is charted."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.epochs and self.steps:
            raise ValueError("Give either epochs or steps")
        for name, values in self.vary.items():
            named = isinstance(values, dict) and all(isinstance(each, dict) for each in values.values())
            if not (values and (named or isinstance(values, list))):
                raise ValueError(f"vary.{name} is {shown(values)}; it must list one value or more")
        return self

    @property
    def length(self) -> Length:
        return Length(steps=self.steps) if self.steps else Length(epochs=self.epochs or _DEFAULT_EPOCHS)


SWEEP = TypeAdapter(Sweep)


@dataclass(frozen=True)
class Axis:
    name: str
    values: list[str]  # as people read them
    labels: list[str]  # the same, with the setting's name
    settings: list[Settings]


@dataclass(frozen=True)
class Case:
    label: str
    values: list[str]  # one for each axis
    config: Config


@dataclass(frozen=True)
class Task:
    """One trial, as it is sent to a worker."""

    number: int
    case: int
    config: Config
    length: Length
    measures: list[str]


class Plan:
    """A sweep that has been checked. Cases are in order, the last axis varying fastest."""

    def __init__(self, sweep: Sweep, most_work: float = WORK, most_bytes: float = inf) -> None:
        self.sweep = sweep
        _check_size(prod(len(values) for values in sweep.vary.values()), sweep.seeds)
        self.axes = [_axis(name, values) for name, values in sweep.vary.items()]
        self.cases: list[Case] = []
        # What `fixed` says of hidden layers also holds for those that a case adds to a network with none.
        builds = any(name in STRUCTURE for axis in self.axes for each in axis.settings for name in each)
        first = sweep.fixed if builds else None
        config, dataset = starting(sweep.config, {})
        base, work = applied(prepare(config, dataset=dataset), sweep.fixed, first), 0.0
        held, largest = self.total * _OUTCOME + _held(base), 0
        for place in itertools.product(*(range(len(axis.values)) for axis in self.axes)):
            chosen = list(zip(self.axes, place, strict=True))
            label = ", ".join(axis.labels[n] for axis, n in chosen) or "this set-up"
            settings = {name: value for axis, n in chosen for name, value in axis.settings[n].items()}
            try:
                setup = applied(base, settings, first)
            except Refused as mistake:
                raise Refused(f"With {label}: {mistake}") from None
            self.cases.append(Case(label, [axis.values[n] for axis, n in chosen], setup.config))
            work += sweep.seeds * _work(setup, sweep.length)
            held += 0 if setup.config.data is base.config.data else _held(setup)
            largest = max(largest, setup.X.nbytes + setup.dataset.inputs.nbytes)
            self.size = held + 2 * largest  # bytes, with two trials under way
            if self.size > most_bytes:
                raise Refused(
                    f"The experiment's data need over {self.size / 1e6:,.0f} MB; the limit is "
                    f"{most_bytes / 1e6:,.0f} MB. Use fewer points, or do not vary the data."
                )
        # The first that applies is the one that cases are compared on.
        validates = any(case.config.data.validation_fraction for case in self.cases)
        self.measures = list(dict.fromkeys([*sweep.measures, *(VALIDATION if validates else ()), *BASIC]))
        if work > most_work:
            raise Refused(
                f"The experiment needs about {work / 1e9:,.0f} billion products; the limit is "
                f"{most_work / 1e9:,.0f} billion. Use fewer seeds, values or epochs, or a smaller network."
            )

    @property
    def total(self) -> int:
        return len(self.cases) * self.sweep.seeds

    def task(self, number: int) -> Task:
        """Trials go seed by seed, so that every case has results early."""
        turn, case = divmod(number, len(self.cases))
        config = self.cases[case].config
        init = config.init.model_copy(update={"seed": (config.init.seed + turn) % 2**32})
        return Task(number, case, config.model_copy(update={"init": init}), self.sweep.length, self.measures)


def _check_size(cases: int, seeds: int) -> None:
    if cases > CASES:
        raise Refused(f"vary makes {cases:,} cases; the limit is {CASES}.")
    if cases * seeds > TRIALS:
        raise Refused(
            f"{cases:,} cases by {seeds:,} seeds make {cases * seeds:,} trials; the limit is {TRIALS:,}."
        )


def _axis(name: str, given: list[Any] | dict[Any, Settings]) -> Axis:
    if isinstance(given, dict):
        values = labels = [str(label)[:100] for label in given]
        settings = list(given.values())
    else:
        values = [value[:200] if isinstance(value, str) else shown(value) for value in given]
        labels = [f"{name.replace('_', ' ')} {value}" for value in values]
        settings = [{name: value} for value in given]
    if twice := [value for value in values if values.count(value) > 1]:
        raise Refused(f"vary.{name} lists {twice[0]} twice.")
    return Axis(name, values, labels, settings)


def _work(setup: Setup, length: Length) -> float:
    rows = len(setup.dataset.train)
    batch = min(setup.config.training.batch_size or rows, rows)
    steps = length.steps or (length.epochs or 0) * -(-rows // batch)
    return float(setup.cost) * (steps * padded(batch) + len(setup.X)) + _PREPARING * setup.X.size


def _held(setup: Setup) -> int:
    """The bytes of the points that its config holds."""
    inputs = setup.dataset.inputs
    return _POINT * (inputs.size + 3 * len(inputs)) if isinstance(setup.config.data, PointData) else 0
