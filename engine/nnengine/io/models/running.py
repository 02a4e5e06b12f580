"""From a network that was read, and examples, to a run."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nnengine.data.dataset import Dataset, Scaling
from nnengine.data.fields import InputField, as_rows
from nnengine.errors import Refused, listed, shown
from nnengine.io.models.network import Network, unsupported
from nnengine.registries.heads import OUTPUTS
from nnengine.runs.run import Run
from nnengine.tables.examples import as_lists, is_one_hot
from nnengine.tables.frames import columns_of
from nnengine.tables.table import Array

_DRAWN = 400


def run_of(network: Network, inputs: Any, targets: Any, fields: Mapping[str, Any]) -> Run:
    *hidden, last = network.layers
    if last.activation not in OUTPUTS:
        raise unsupported(f"{last.activation} after its last layer")
    if "norm" in last.settings or "skip" in last.settings:
        raise unsupported("a normalisation or a skip connection in its last layer")
    if any(layer.activation == "softmax" for layer in hidden):
        raise unsupported("softmax in a hidden layer")
    if stray := [name for name in ("layers", "features") if name in fields]:
        raise Refused(f"{stray[0]} cannot be given; they are the model's.")
    own = dict(fields.get("data", {}))
    network.task = own.pop("task", None) or network.task
    X, Y, names = _examples(network, inputs, targets)
    answers, output = _answers(network, Y)
    count = 1 if answers["task"] == "classification" else last.units
    scalings = [network.input_scaling or _unscaled(network.width), network.target_scaling or _unscaled(count)]
    scaled = bool(network.input_scaling or network.target_scaling)
    pairs = np.vstack([np.column_stack([scaling.centre, scaling.spread]) for scaling in scalings])
    held = {
        "classes": answers.pop("classes", ()),
        "scaling": pairs if scaled else None,
        **own.pop("held", {}),
    }
    data = {"inputs": X, "test_fraction": 0, **answers, **names, **own, "standardize": scaled, "held": held}
    layers = [{"units": layer.units, "activation": layer.activation, **layer.settings} for layer in hidden]
    run = Run({"output": output, **fields, "data": data, "features": network.features, "layers": layers})
    run.set_weights({"layers": [{"W": layer.W, "b": layer.b} | layer.own for layer in network.layers]})
    for l, layer in enumerate(hidden):
        for unit in layer.muted:
            run.edit({"op": "mute", "layer": l, "unit": unit})
    return run.at(run.trainer.moment(), run.setup)


def run_beside(network: Network, dataset: Dataset | None) -> Run:
    """For a model that came alone: on its file's examples, or on data that it fits, or on points that it labels."""
    if network.examples:
        return run_of(network, *network.examples, {})
    if dataset and _fits(network, dataset):
        targets = np.array(dataset.classes, object)[dataset.targets] if dataset.classes else dataset.targets
        names = {"input_names": dataset.names, "target_name": dataset.target_names}
        split = {"test_fraction": min(round(len(dataset.test) / len(targets), 2), 0.9)}
        if len(dataset.validation):
            split["validation_fraction"] = len(dataset.validation) * 100 // len(targets) / 100
        network.task, network.classes = dataset.task, network.classes or list(dataset.classes)
        held = {
            "test_rows": np.sort(dataset.test),
            "validation_rows": np.sort(dataset.validation),
            "bounds": dataset.bounds,
        }
        return run_of(network, dataset.inputs, targets, {"data": names | split | {"held": held}})
    last, scaling = network.layers[-1], network.input_scaling or _unscaled(network.width)
    X = scaling.undo(np.random.default_rng(0).normal(size=(_DRAWN, network.width)))
    if network.task is None:
        network.task = "classification" if last.activation in ("sigmoid", "softmax") else "regression"
    classes = network.classes or list(range(max(last.units, 2)))
    blank = [classes[0]] * _DRAWN if network.task == "classification" else np.zeros((_DRAWN, last.units))
    run = run_of(network, X, blank, {})
    outputs = run.predict(X)
    if network.task == "classification":
        outputs = np.array(classes, object)[run.setup.head.winners(outputs)]
    names = {"target_name": [f"{name} (model-labelled)" for name in run.setup.dataset.target_names]}
    return run_of(network, X, outputs, {"data": names})


def _fits(network: Network, dataset: Dataset) -> bool:
    last = network.layers[-1]
    if dataset.inputs.shape[1] != network.width or network.task not in (None, dataset.task):
        return False
    if network.input_names not in (None, dataset.names):
        return False
    if not dataset.classes:
        return last.units == len(dataset.target_names) and last.activation in ("linear", "tanh")
    same = not network.classes or set(network.classes) == set(dataset.classes)
    return same and max(last.units, 2) == len(dataset.classes)


def _unscaled(count: int) -> Scaling:
    return Scaling(np.zeros(count), np.ones(count))


def _examples(network: Network, inputs: Any, targets: Any) -> tuple[Array, Array, dict[str, Any]]:
    """With a row for each example, though they may come as columns. Y is (examples, columns), of objects."""
    width, names = network.width, {"input_names": network.input_names, "target_name": network.target_name}
    if frame := columns_of(inputs):
        names["input_names"] = ours = network.input_names or [name or "x1" for name, _ in frame]
        inputs = as_rows([InputField(name) for name in ours], inputs)
    if frame := columns_of(targets):
        names["target_name"] = [name or "y" for name, _ in frame]
        targets = np.column_stack([values for _, values in frame])
    try:
        X = np.array(inputs if isinstance(inputs, np.ndarray) else as_lists(inputs), np.float64, ndmin=1)
    except (TypeError, ValueError):
        raise Refused(
            "inputs must be numbers, the same count for each example, as the model takes them."
        ) from None
    Y = np.array(as_lists(targets), object, ndmin=1)
    X = X.reshape(len(X), -1) if X.ndim > 1 or width == 1 else X[None]
    as_rows_too = X.shape[1] == width and len(Y) == len(X)
    if not as_rows_too and len(X) == width and Y.shape[-1] == X.shape[1]:
        X, Y = X.T, Y.T
    if X.shape[1] != width:
        raise Refused(f"inputs has shape {X.shape}; the model takes {width} for each example.")
    if len(Y) != len(X) or not Y.size:
        raise Refused(f"targets has shape {Y.shape}; there are {len(X):,} examples.")
    return X, Y.reshape(len(Y), -1), {name: value for name, value in names.items() if value}


def _answers(network: Network, Y: Array) -> tuple[dict[str, Any], dict[str, str]]:
    """The data's targets, task and classes, and the config's output. Scores for classes become probabilities."""
    outputs, activation = network.layers[-1].units, network.layers[-1].activation
    classes, labels, more = network.classes, Y[:, 0].tolist(), {}
    if Y.shape[1] == outputs > 1 and network.task != "regression" and is_one_hot(Y):
        classes = classes or list(range(outputs))
        labels, more = [classes[n] for n in Y.argmax(axis=1)], {"target_name": "y"}
    elif Y.shape[1] > 1:
        labels = []
    seen = {int(label) if isinstance(label, bool) else label for label in labels}
    classes = [int(label) if isinstance(label, bool) else label for label in classes] or _classes(
        seen, outputs
    )
    # Two classes have one output, except under softmax, so two separate outputs are two amounts.
    separate = outputs == 2 and activation in ("sigmoid", "tanh")
    if (
        network.task == "regression"
        or network.target_scaling
        or not (classes and labels)
        or (separate and more)
    ):
        if Y.shape[1] != outputs or activation == "softmax":
            raise Refused(
                f"The targets do not fit the model's {outputs} {activation} outputs: give each example its class, "
                f"or a row of {outputs} values."
            )
        values = {"targets": Y.tolist(), "task": "regression"}
        return values, {"activation": activation, "loss": "squared"}
    if separate:
        raise unsupported(
            f"two {activation} outputs for two classes (give one-hot targets, to make them two amounts)"
        )
    if stray := [label for label in seen if label not in classes]:
        raise Refused(
            f"The target {shown(stray[0])} is none of the model's classes: {listed(map(str, classes))}."
        )
    if activation == "linear" and not (network.task and network.classes) and classes != [-1, 1]:
        activation = "sigmoid" if outputs == 1 else "softmax"
    loss = {"linear": "hinge", "tanh": "squared"}.get(activation, "cross_entropy")
    targets = [int(label) if isinstance(label, bool) else label for label in labels]
    return {"targets": targets, "task": "classification", "classes": classes, **more}, {
        "activation": activation,
        "loss": loss,
    }


def _classes(seen: set[Any], outputs: int) -> list[Any]:
    """Empty if these labels cannot be the classes of so many outputs."""
    if seen <= set(range(max(outputs, 2))):
        return list(range(max(outputs, 2)))
    if outputs == 1 and seen <= {-1, 1}:
        return [-1, 1]
    are_labels = all(isinstance(label, str) for label in seen) or all(
        isinstance(label, int | float) and float(label).is_integer() for label in seen
    )
    return sorted(seen) if are_labels and len(seen) == max(outputs, 2) else []
