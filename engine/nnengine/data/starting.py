"""The network and the optimiser that data starts with, unless the user chose theirs."""

from collections.abc import Mapping
from typing import Any

from nnengine.config import CONFIG, Config, Data, Layer, NamedData, PointData, Training
from nnengine.data.dataset import Dataset, load
from nnengine.errors import validated
from nnengine.registries.datasets import DATASETS
from nnengine.registries.heads import HEADS
from nnengine.registries.optimizers import OPTIMIZERS

_STANDARD = Config()
_EXERCISE = 20  # fewer examples than this are there to be worked by hand
_FEW_INPUTS = 3
_FOR_IMAGES = (
    (Layer(units=32, activation="relu"),),
    Training(optimizer="adam", learning_rate=0.003, batch_size=32, l2=0.001),
)


def starting(config: Config | Mapping[str, Any] | None, fields: Mapping[str, Any]) -> tuple[Config, Dataset]:
    """A new run's settings and data. What the user left out is filled in to suit the data."""
    if isinstance(config, Config):
        config = {name: getattr(config, name) for name in config.model_fields_set}
    given = _with_the_outputs_task(validated(CONFIG, dict(config or {}) | dict(fields)))
    dataset = load(given.data)
    return suited(
        given, "layers" in given.model_fields_set, given.training.model_fields_set, dataset
    ), dataset


def suited(
    config: Config, own_layers: bool, own_training: set[str], dataset: Dataset | None = None
) -> Config:
    """The config with a network and training that suit its data, but for the parts that are the user's own."""
    layers, training = _start(config.data, dataset)
    # Adam's rate suits the optimisers that also divide by the size of the gradient, and no others.
    is_unlike = "optimizer" in own_training and OPTIMIZERS[config.training.optimizer].averages < 2
    # Layers with a rate or an optimiser describe a whole network, as a textbook does, and nothing is added to it.
    is_described = own_layers and own_training & {"optimizer", "learning_rate"}
    if is_unlike or (is_described and (layers, training) != _FOR_IMAGES):
        training = _STANDARD.training
    elif own_layers:  # the penalty is there to tame the wide network
        training = training.model_copy(update={"l2": 0.0})
    settings = dict(training) | {name: getattr(config.training, name) for name in own_training}
    return config.model_copy(
        update={"layers": config.layers if own_layers else layers, "training": Training(**settings)}
    )


def chosen_parts(config: Config, dataset: Dataset, new: Dataset) -> tuple[bool, set[str]]:
    """Whether a run's layers are the user's own, and which of its training settings are, to go on with new data."""
    if new.side and not dataset.side:  # what was chosen for a few inputs says nothing about pictures
        return False, set()
    layers = _suiting(dataset)[0]
    starts = [_STANDARD.training, _start(config.data, dataset)[1]]
    own = {name for name, value in config.training if all(value != getattr(s, name) for s in starts)}
    if all(
        (config.training.optimizer, config.training.learning_rate) != (s.optimizer, s.learning_rate)
        for s in starts
    ):
        own |= {"optimizer", "learning_rate"}
    return config.layers not in (_STANDARD.layers, layers), own


def _start(data: Data, dataset: Dataset | None) -> tuple[tuple[Layer, ...], Training]:
    if not isinstance(data, NamedData):
        return _suiting(dataset or load(data))
    return _FOR_IMAGES if DATASETS[data.name].images else (_STANDARD.layers, _STANDARD.training)


def _suiting(dataset: Dataset) -> tuple[tuple[Layer, ...], Training]:
    """`benchmarks.starting` measures this against a linear model, on tables that it was not tuned to."""
    rows, inputs = dataset.inputs.shape
    if rows < _EXERCISE:
        return _STANDARD.layers, _STANDARD.training
    if dataset.side:
        return _FOR_IMAGES
    layer = Layer(units=max(16, len(dataset.classes), len(dataset.target_names)), activation="relu")
    # With few inputs the pattern is usually curved. With many, the danger is learning the noise, most in few rows.
    few = inputs <= _FEW_INPUTS
    training = Training(
        optimizer="adam",
        learning_rate=0.01 if few else 0.005,
        batch_size=int(_rounded(min(max(rows / 40, 10), 200))),
        l2=_rounded((inputs / 3 if few else min(inputs * 2 / 3, 8)) / rows),
    )
    return (layer, layer) if few else (layer,), training


def _rounded(value: float) -> float:
    return float(f"{value:.1g}")


def _with_the_outputs_task(config: Config) -> Config:
    """A loss that only classifies, such as the hinge, makes even a lone -1 a class."""
    output, data = config.output, config.data
    heads = [
        h for h in HEADS if output.activation in ("auto", h.activation) and output.loss in ("auto", h.loss)
    ]
    if (
        isinstance(data, PointData)
        and len(data.targets) == 1
        and heads
        and not any(h.regression for h in heads)
    ):
        return config.model_copy(
            update={"data": data.model_copy(update={"task": data.task or "classification"})}
        )
    return config
