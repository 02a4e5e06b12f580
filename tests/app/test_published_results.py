"""Results from outside, reproduced through the REST API."""

import json

import numpy as np
import pytest

from tests.server import Session

RAW = {"test_fraction": 0, "standardize": False}


def flower(client, hidden):
    """Andrew Ng's planar-data exercise, from its own starting weights."""
    training = {"learning_rate": 1.2, "batch_size": None}
    session = Session(
        client, {"data": {"name": "flower"}, "layers": [{"units": hidden}], "training": training}
    )
    draws = np.random.RandomState(2)
    shapes = [(hidden, 2), (1, hidden)]
    session.put(
        "/weights", {"layers": [{"W": (0.01 * draws.randn(*s)).tolist(), "b": [0] * s[0]} for s in shapes]}
    )
    return session


def test_the_flower_is_the_exercises_own(client, outside):
    points = Session(client, {"data": {"name": "flower"}}).get("/data")["train"]
    published = np.loadtxt(outside / "reference" / "flower.csv", delimiter=",", skiprows=1)
    np.testing.assert_allclose(np.column_stack([points["inputs"], points["targets"]]), published, atol=1e-12)


def test_the_flowers_published_costs(client):
    session = flower(client, 4)
    costs = [session.train(1000 if n else 0)["metrics"]["train_loss"] for n in range(8)]
    published = [0.693048, 0.288083, 0.254385, 0.233864, 0.226792, 0.222644, 0.219731, 0.217504]
    assert costs == pytest.approx(published, abs=1e-6)


@pytest.mark.parametrize(
    ("hidden", "low", "high"),
    [
        (1, 67.5, 67.5),
        (2, 67.25, 67.25),
        (3, 90.75, 90.75),
        (4, 90.5, 90.5),
        (5, 91.25, 91.25),
        (20, 90, 90.5),
        (50, 90.25, 90.75),
    ],
)
def test_the_flowers_published_accuracies(client, hidden, low, high):
    assert low <= round(100 * flower(client, hidden).train(5000)["metrics"]["train_accuracy"], 2) <= high


def test_logistic_regression_scores_47_per_cent_on_the_flower(client):
    config = {
        "data": {"name": "flower"},
        "layers": [],
        "training": {"batch_size": None, "learning_rate": 0.5},
    }
    assert Session(client, config).train(2000)["metrics"]["train_accuracy"] == 0.47


@pytest.mark.parametrize("n", range(3))
def test_tensorflow_playgrounds_own_runs(client, outside, n):
    theirs = json.loads((outside / "reference" / "tf-playground-runs.json").read_text())["runs"][n]
    config = client.get("/link", params={"address": theirs["link"]}).json()["config"]
    task = "regression" if theirs["output_activation"] == "linear" else "classification"
    config["data"] = {"inputs": theirs["inputs"], "targets": theirs["targets"], "task": task, **RAW}
    session = Session(client, config)
    session.put("/weights", {"layers": [{"W": W, "b": [0.1] * len(W)} for W in theirs["W_at_start"]]})
    session.train(10)
    for layer, W in zip(session.weights(), theirs["W_after_10_epochs"], strict=True):
        np.testing.assert_allclose(layer["W"], W, atol=1e-10, rtol=0)


def test_xor_by_hand_and_by_a_line(client):
    corners = [[0, 0], [0, 1], [1, 0], [1, 1]]
    config = {
        "data": {"name": "xor_points"},
        "output": {"activation": "linear"},
        "training": {"learning_rate": 0.5},
    }
    session = Session(client, config | {"layers": [{"units": 2, "activation": "relu"}]})
    session.put("/weights", {"layers": [{"W": [[1, 1], [1, 1]], "b": [0, -1]}, {"W": [[1, -2]], "b": [0]}]})
    assert session.post("/predict", inputs=corners)["outputs"] == [[0], [1], [1], [0]]
    line = Session(client, config | {"layers": []})
    line.train(1000)
    np.testing.assert_allclose(line.post("/predict", inputs=corners)["outputs"], 0.5, atol=1e-9)
