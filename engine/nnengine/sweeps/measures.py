"""Numbers that say how a run stands. Experiments record them, and lessons check them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, WithJsonSchema

from nnengine.errors import choices
from nnengine.reading import Reading
from nnengine.results import finite


class Subject:
    """A run, with the views that several measures share, each made once."""

    def __init__(self, run: Reading) -> None:
        self.run = run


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
        if value == round(value) or 1000 <= abs(value) < 1e6:
            return f"{value:,.0f}" if abs(value) < 1e9 else f"{value:.2g}"
        return f"{value:.3g}" if 1e-4 <= abs(value) < 1000 else f"{value:.1e}".replace("e-0", "e-")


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


MEASURES = {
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
    "updates": Measure("Updates", "Updates made.", lambda s: s.run.step),
    "parameters": Measure(
        "Parameters", "The number of weights and biases.", lambda s: s.run.setup.layout.size
    ),
    "gap_to_mean": Measure(
        "Gap to the mean", "How far a curve's fit lies from the true mean.", _gap_to("mean")
    ),
    "gap_to_median": Measure(
        "Gap to the median", "How far a curve's fit lies from the true median.", _gap_to("median")
    ),
}
BASIC = ["test_accuracy", "train_accuracy", "test_loss", "train_loss", "epochs", "parameters"]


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
