"""Measures of networks whose weights are set by hand, so that the answers can be worked out on paper."""

import numpy as np
import pytest

from nnengine import Run
from nnengine.io.compact import pack, unpack
from nnengine.sweeps.measures import MEASURES, measured


def network(layers, weights, data="xor_points"):
    run = Run(data={"name": data}, layers=layers, output={"activation": "linear"})
    return run.set_weights({"layers": weights})


def test_units_are_counted_dead_distinct_and_by_region():
    hidden = {"W": [[1, 1], [1, 1], [1, -1], [1, 0]], "b": [-0.5, -0.5, 0, -9]}
    run = network([{"units": 4, "activation": "relu"}], [hidden, {"W": [[1, 1, 1, 1]], "b": [0]}])
    outputs = [0, 0.5, 0.5, 1.5] * 2 + [0, 0, 1, 0] + [0] * 4
    names = ["dead_share", "distinct_units", "regions", "parameters", "mean_activation", "learned_leak"]
    assert list(measured(run, names).values()) == [0.25, 3, 4, 17, np.mean(outputs), None]


def test_gradient_measures_agree_with_the_gradient():
    run = Run().train(3)
    lengths = [
        np.sqrt(sum((part**2).sum() for part in layer.values())) for layer in run.gradients()["layers"]
    ]
    expected = {"gradient": np.linalg.norm(lengths), "gradient_ratio": lengths[0] / lengths[-1]}
    assert measured(run, expected) == pytest.approx(expected)


def test_the_gap_of_a_flat_line_from_a_sine_is_its_root_mean_square():
    run = network([], [{"W": [[0]], "b": [0]}], "sine")
    assert measured(run, ["gap_to_mean"])["gap_to_mean"] == pytest.approx(
        np.sqrt(0.5 - np.sin(12) / 24), 0.005
    )


@pytest.mark.parametrize("data", ["circle", "blobs", "skewed", "reg_gauss"])
@pytest.mark.parametrize("layers", [[], [{"activation": "maxout"}, {"activation": "z^2"}]])
def test_every_measure_is_a_number_or_null_on_any_run(data, layers):
    values = measured(Run(data={"name": data}, layers=layers, init={"scheme": "zero"}), MEASURES)
    assert all(value is None or np.isfinite(value) for value in values.values())
    assert values["train_loss"] > 0


@pytest.mark.parametrize(
    ("name", "value", "text"),
    [
        ("train_accuracy", 0.47, "47%"),
        ("train_accuracy", 0.99996, "99.9%"),
        ("epochs", 5000.0, "5,000"),
        ("train_loss", 0.123456, "0.123"),
        ("train_loss", 2.56e-9, "2.6e−9"),
        ("learned_leak", -1.074, "−1.07"),
        ("test_loss", None, "–"),
    ],
)
def test_a_value_is_written_for_people(name, value, text):
    assert MEASURES[name].written(value) == text


def test_the_weights_are_measured_without_the_biases_and_the_spread_in_the_last_hidden_layer():
    first, second = {"W": [[1, 0], [0, -3]], "b": [0, 9]}, {"W": [[2, 0]], "b": [0]}
    layers = [{"units": units, "activation": "relu"} for units in (2, 1)]
    run = network(layers, [first, second, {"W": [[1]], "b": [0]}])
    expected = {"largest_weight": 3, "zero_weights": 3 / 7, "last_spread": np.std([0, 0, 2, 2])}
    assert measured(run, expected) == pytest.approx(expected)


def test_epochs_waited_counts_from_the_best_epoch_until_patience_runs_out():
    data = {"name": "moons", "noise": 0.35, "samples": 100, "validation_fraction": 0.3}
    run = Run(data=data, training={"learning_rate": 0.3}, stop={"patience": 5})
    losses, waited = [], []
    while not run.halt:
        losses.append(run.train(1).metrics().validation_loss)
        waited.append(measured(run, ["epochs_waited"])["epochs_waited"])
    assert waited == [n - np.argmin(losses[: n + 1]) for n in range(len(losses))]
    assert waited[-1] == measured(unpack(pack(run)), ["epochs_waited"])["epochs_waited"] == 5
