import numpy as np
import pytest

from nnengine import Config, Run, iris
from nnengine.io.runfile import dumps, loads

STANDARD = Config()


def network(run):
    training = run.config.training
    return (
        [(layer.units, layer.activation) for layer in run.config.layers],
        training.optimizer,
        training.l2 > 0,
    )


SUITED, SMALL = ([(16, "relu")], "adam", True), ([(4, "tanh"), (2, "tanh")], "sgd", False)


def test_ten_classes_of_many_inputs_are_learned_with_every_default():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 10
    X = rng.normal(size=(10, 64))[y] + rng.normal(size=(600, 64))  # centres 11 deviations apart
    assert Run(data={"inputs": X, "targets": y}).train(30).metrics().test_accuracy > 0.97


@pytest.mark.parametrize(
    "start",
    [
        lambda data: Run(data=data),
        lambda data: Run(Config(data=data)),
        lambda data: Run().train(3).reset({"data": data}),
        lambda data: Run().change({"data": data}),
        lambda data: (
            Run().edit({"op": "add_points", "inputs": [[1, 1]], "targets": [0]}).reset({"data": data})
        ),
    ],
)
def test_every_way_in_gives_the_same_start(start):
    assert network(start({"table": iris()})) == SUITED


@pytest.mark.parametrize(
    ("own", "expected"),
    [
        ({"layers": [{"units": 4}, {"units": 2}]}, (SMALL[0], "adam", False)),
        ({"training": {"learning_rate": 0.1}}, SUITED),
        ({"training": {"optimizer": "adam"}}, SUITED),
        ({"layers": [{"units": 4}, {"units": 2}], "training": {"learning_rate": 0.1}}, SMALL),
        ({"training": {"optimizer": "sgd"}}, (SUITED[0], "sgd", False)),
        ({"training": {"l2": 0}}, (SUITED[0], "adam", False)),
    ],
)
def test_what_the_user_gives_is_kept(own, expected):
    assert network(Run(data={"table": iris()}, **own)) == expected
    assert network(Run().reset({"data": {"table": iris()}, **own})) == expected


def test_what_the_user_chose_earlier_is_kept():
    run = Run().change({"layers": [{"units": 3}], "training": {"learning_rate": 0.1, "batch_size": 7}})
    run.reset({"data": {"table": iris()}})
    assert network(run) == ([(3, "tanh")], "sgd", False)
    assert (run.config.training.learning_rate, run.config.training.batch_size) == (0.1, 7)


def test_a_built_in_set_gets_its_own_start_back():
    config = Run(data={"table": iris()}).train(2).change({"data": {"name": "moons"}}).config
    assert (config.layers, config.training) == (STANDARD.layers, STANDARD.training)


def test_painting_and_storing_leave_the_network_alone():
    run = Run().train(2).edit({"op": "add_points", "inputs": [[1, 1]], "targets": [0]})
    assert [network(each) for each in (run, Run(run.config), loads(dumps(run)), run.fork().reset())] == [
        SMALL
    ] * 4


def test_an_exercise_keeps_plain_gradient_descent():
    assert network(Run(data={"inputs": [[0, 0], [0, 1], [1, 0], [1, 1]], "targets": [0, 1, 1, 0]})) == SMALL
