"""Numbers that say how a run stands. Experiments record them, and lessons check them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, WithJsonSchema

from nnengine.backends import Vector
from nnengine.errors import choices, figure
from nnengine.results import finite
from nnengine.runs.reading import Reading
from nnengine.views.forward_values import affordable
from nnengine.views.layer_statistics import LayerStatistics, statistics_of, twins
from nnengine.views.regions import regions

_BUDGET = 10_000_000  # forward products for the signs of health
_POINTS = 2000


class Subject:
    """A run, with the views that several measures share, each made once."""

    def __init__(self, run: Reading) -> None:
        self.run = run

    @cached_property
    def layers(self) -> list[LayerStatistics]:
        """The output layer last."""
        setup, trainer = self.run.setup, self.run.trainer
        return statistics_of(
            trainer.probe, trainer.masks, affordable(setup, setup.dataset.train, _BUDGET, _POINTS)
        )

    @cached_property
    def weights(self) -> Vector:
        """What the penalties act on, so no biases."""
        return np.extract(self.run.setup.is_weight, self.run.trainer.theta)


Rule = Callable[[Subject], float | None]


@dataclass(frozen=True)
class Measure:
    label: str
    about: str
    rule: Rule
    share: bool = False  # it runs from 0 to 1, and is written as a percentage

    def written(self, value: float | None) -> str:
        if value is None:
            return "–"
        if self.share:
            return f"{min(round(100 * value, 1), 99.9) if value < 1 else 100:g}%"
        if value < 0:
            return f"−{self.written(-value)}"
        if value == round(value) or 1000 <= abs(value) < 1e6:
            return f"{value:,.0f}" if abs(value) < 1e9 else figure(value, 2)
        return figure(value, 3 if 1e-4 <= value < 1000 else 2)


def _metric(name: str) -> Rule:
    return lambda subject: getattr(subject.run.metrics(), name)


def _gap_to(curve: str) -> Rule:
    """The root-mean-square distance from a curve that a one-input set was drawn from."""

    def rule(subject: Subject) -> float | None:
        run, dataset = subject.run, subject.run.setup.dataset
        x = np.linspace(dataset.bounds[0, 0], dataset.bounds[0, 1], 200)
        truths = dataset.truth(x) if dataset.truth else {}
        if (truth := truths.get(curve, truths.get("target"))) is None:
            return None
        return float(np.sqrt(np.mean((run.outputs(run.setup.features(x[:, None]))[:, 0] - truth) ** 2)))

    return rule


def _over_hidden_units(sign: str) -> Rule:
    def rule(subject: Subject) -> float | None:
        units = [layer.units for layer in subject.run.config.layers]
        signs = [getattr(layer, sign) for layer in subject.layers[:-1]]
        return float(np.average(signs, weights=units)) if units else None

    return rule


def _distinct_units(subject: Subject) -> float:
    setup, theta = subject.run.setup, subject.run.trainer.theta
    return sum(
        layer.units - sum(len(group) - 1 for group in twins(setup, theta, l))
        for l, layer in enumerate(setup.config.layers)
    )


def _gradient_ratio(subject: Subject) -> float:
    return float(np.divide(subject.layers[0].gradient, subject.layers[-1].gradient))


def _epochs_waited(subject: Subject) -> int | None:
    run, dataset = subject.run, subject.run.setup.dataset
    clock, patience = run.trainer.clock, run.config.stop.patience
    if not (patience and dataset.judged_on):
        return None
    loss, _ = run.trainer.scores(watched=True)[list(dataset.sets).index(dataset.judged_on)]
    # The clock begins its count again as patience runs out, and then the present loss is not the best one.
    ran_out = clock.epoch == clock.best_epoch and not clock.offset and loss > clock.best_loss * (1 + 1e-6)
    return patience if ran_out else clock.epoch - clock.best_epoch


def _largest_leak(subject: Subject) -> float | None:
    slopes = np.concatenate(
        [own.get("alpha", []) for own in subject.run.setup.layout.parameters(subject.run.trainer.theta)]
    )
    return float(slopes[np.abs(slopes).argmax()]) if slopes.size else None


def _regions(subject: Subject) -> float | None:
    if not subject.run.setup.layout.piecewise_linear:
        return None
    found = regions(subject.run)
    return found.count if found.exact else None


# The page compares cases on the first of these that applies.
MEASURES = {
    "validation_accuracy": Measure(
        "Validation accuracy",
        "The share of validation points classed rightly.",
        _metric("validation_accuracy"),
        True,
    ),
    "validation_loss": Measure(
        "Validation loss", "The mean loss on the validation points.", _metric("validation_loss")
    ),
    "test_accuracy": Measure(
        "Test accuracy", "The share of test points classed rightly.", _metric("test_accuracy"), share=True
    ),
    "train_accuracy": Measure(
        "Training accuracy", "The share of training points classed rightly.", _metric("train_accuracy"), True
    ),
    "test_loss": Measure("Test loss", "The mean loss on the test points.", _metric("test_loss")),
    "train_loss": Measure("Training loss", "The mean loss on the training points.", _metric("train_loss")),
    "epochs": Measure(
        "Epochs", "Epochs trained; with stop.loss, the time to reach it.", lambda s: s.run.epoch
    ),
    "epochs_waited": Measure(
        "Epochs without improving", "With stop.patience, how much of it is used up.", _epochs_waited
    ),
    "updates": Measure("Updates", "Updates made.", lambda s: s.run.step),
    "parameters": Measure(
        "Parameters", "The number of weights and biases.", lambda s: s.run.setup.layout.learned
    ),
    "gap_to_mean": Measure(
        "Gap to the mean", "How far a curve's fit lies from the true mean.", _gap_to("mean")
    ),
    "gap_to_median": Measure(
        "Gap to the median", "How far a curve's fit lies from the true median.", _gap_to("median")
    ),
    "dead_share": Measure(
        "Dead units",
        "The share of hidden units that no point activates.",
        _over_hidden_units("dead_share"),
        True,
    ),
    "saturated": Measure(
        "Saturation", "The share of hidden z at which g is flat.", _over_hidden_units("saturated"), share=True
    ),
    "mean_activation": Measure("Mean activation", "The mean of the hidden a.", _over_hidden_units("mean")),
    "last_spread": Measure(
        "Last layer's spread",
        "The standard deviation of the last hidden layer's a.",
        lambda subject: subject.layers[-2].spread if subject.run.config.layers else None,
    ),
    "largest_weight": Measure(
        "Largest weight", "The size of the weight furthest from 0.", lambda s: float(np.abs(s.weights).max())
    ),
    "zero_weights": Measure(
        "Zero weights",
        "The share of weights that are exactly 0.",
        lambda subject: float(np.mean(subject.weights == 0)),
        share=True,
    ),
    "distinct_units": Measure(
        "Distinct units", "Hidden units, counting identical ones once.", _distinct_units
    ),
    "gradient": Measure(
        "Gradient",
        "The length of the whole gradient.",
        lambda subject: float(np.linalg.norm([layer.gradient for layer in subject.layers])),
    ),
    "gradient_ratio": Measure(
        "Gradient ratio", "The first layer's gradient as a multiple of the output layer's.", _gradient_ratio
    ),
    "learned_leak": Measure("Learned leak", "The PReLU slope that is furthest from 0.", _largest_leak),
    "regions": Measure("Linear regions", "How many linear pieces the network cuts the plot into.", _regions),
}
BASIC = ["test_accuracy", "train_accuracy", "test_loss", "train_loss", "epochs", "parameters"]
VALIDATION = ["validation_accuracy", "validation_loss"]


def _known(name: str) -> str:
    if name not in MEASURES:
        raise ValueError(f"it is not a measure; {choices(name, MEASURES)}")
    return name


MeasureName = Annotated[str, AfterValidator(_known), WithJsonSchema({"enum": list(MEASURES)})]


def measured(run: Reading, names: Iterable[str]) -> dict[str, float | None]:
    """None for what does not apply to this run, or is not finite."""
    subject = Subject(run)
    with np.errstate(all="ignore"):
        values = {name: MEASURES[name].rule(subject) for name in names}
    return {name: None if value is None else finite(value) for name, value in values.items()}
