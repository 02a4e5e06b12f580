import csv
import io

import numpy as np
import pytest

from nnengine import Refused, Run, exported, from_model, predictions_csv, read_table
from nnengine.io.runfile import dumps, loads

SIGMOIDS = {
    "layers": [{"units": 2, "activation": "sigmoid"}],
    "output": {"activation": "sigmoid", "loss": "squared"},
}


def houses():
    """Two targets of very different sizes: price = 1e6 + 1e5 size, and heat = age / 1000."""
    size, age = np.random.default_rng(0).uniform(0, 10, (2, 120))
    rows = [f"{s},{a},{1e6 + 1e5 * s},{a / 1000},{'ab'[int(a > 5)]}" for s, a in zip(size, age, strict=True)]
    return read_table("\n".join(["size,age,price,heat,kind", *rows]).encode())


def test_matt_mazurs_worked_example():
    run = Run(
        data={"inputs": [[0.05, 0.10]], "targets": [[0.01, 0.99]]},
        training={"learning_rate": 0.5},
        **SIGMOIDS,
    )
    first = {"W": [[0.15, 0.20], [0.25, 0.30]], "b": [0.35, 0.35]}
    run.set_weights({"layers": [first, {"W": [[0.40, 0.45], [0.50, 0.55]], "b": [0.60, 0.60]}]})
    assert run.predict([[0.05, 0.10]])[0] == pytest.approx([0.75136507, 0.772928465], abs=1e-8)
    assert run.metrics().train_loss == pytest.approx(0.298371109, abs=1e-9)
    hidden, output = run.train(steps=1).weights()["layers"]
    assert output["W"].ravel() == pytest.approx([0.35891648, 0.408666186, 0.511301270, 0.561370121], abs=1e-8)
    assert hidden["W"].ravel() == pytest.approx([0.149780716, 0.19956143, 0.24975114, 0.29950229], abs=1e-8)


def test_a_lone_minus_one_is_a_class_for_the_hinge():
    run = Run(data={"inputs": [[1, 2]], "targets": [-1]}, layers=[], output={"loss": "hinge"})
    run.set_weights({"layers": [{"W": [[0.5, 0.25]], "b": [0.5]}]})
    assert run.setup.dataset.classes == (-1, 1)
    assert run.metrics().train_loss == pytest.approx(1 + 1.5)


def test_one_one_hot_example_needs_no_other_rows():
    run = Run(data={"inputs": [[1, 2]], "targets": [[0, 0, 1]]}, layers=[])
    run.set_weights({"layers": [{"W": np.zeros((3, 2)), "b": np.log([1, 2, 5])}]})
    assert len(run.setup.X) == 1
    assert run.metrics().train_loss == pytest.approx(-np.log(5 / 8))


def test_each_target_is_scaled_and_answered_in_its_own_units():
    run = Run(data={"table": houses(), "inputs": ["size", "age"], "target": ["Price", "heat"]}).train(300)
    assert run.config.data.target == ("price", "heat")
    for each in (run, loads(dumps(run))):
        assert each.predict([[5, 4]])[0] == pytest.approx([1.5e6, 0.004], rel=0.1)
    (row,) = csv.DictReader(io.StringIO(predictions_csv(run, b"age,size\n4,5\n").decode()))
    assert [float(row["predicted price"]), float(row["predicted heat"])] == run.predict([[5, 4]])[0].tolist()
    heat = run.setup.dataset.for_target(1)
    assert (heat.target_name, heat.target_range) == ("heat", pytest.approx((0, 0.01), abs=5e-4))


def test_an_edit_of_points_with_several_targets_keeps_the_function():
    X = np.random.default_rng(0).normal(size=(40, 2))
    run = Run(data={"inputs": X, "targets": X * [1, 100]}).train(5)
    before = run.predict(X)
    run.change({"data": {"inputs": X[:-1], "targets": X[:-1] * [1, 100]}})
    assert run.setup.dataset.target_names == ("y1", "y2")
    assert run.predict(X) == pytest.approx(before)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"targets": [[1, 2], [3]]}, r"targets\[1\] has 1 values; the first row has 2"),
        ({"targets": [[1, 2], 3]}, r"targets\[1\] is 3; it must be a list"),
        ({"targets": [[1, 2], [3, "a"]]}, "must be a number"),
        ({"targets": [[1, 2], [3, 4]], "task": "classification"}, "Several targets need the task regression"),
        ({"targets": [[1, 2], [3, 4]], "target_name": ["a", "b", "c"]}, "has 3 items; these points need 2"),
    ],
)
def test_wrong_rows_of_targets_say_why(data, cause):
    with pytest.raises(Refused, match=cause):
        Run(data={"inputs": [[1], [2]]} | data)


def test_several_targets_of_a_table_are_numbers():
    with pytest.raises(Refused, match="several targets must all be numbers"):
        Run(data={"table": houses(), "target": ["price", "kind"]})


def test_their_names_come_back_from_onnx():
    X = np.random.default_rng(0).normal(size=(30, 2))
    names = ("price, in $", "heat")
    model = exported(Run(data={"inputs": X, "targets": 2 * X, "target_name": names}), "onnx")
    assert from_model(model, X, 2 * X).setup.dataset.target_names == names
