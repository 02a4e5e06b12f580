import numpy as np
import pytest

from nnengine import Refused, Run, boundary
from nnengine.registries.datasets import DATASETS


def dataset(**data):
    return Run(data=data).setup.dataset


@pytest.mark.parametrize("name", DATASETS)
def test_noise_changes_neither_the_seed_nor_the_split(name):
    calm, nearly, noisy = (dataset(name=name, noise=noise, test_fraction=0.5) for noise in (0.0, 1e-9, 0.3))
    assert np.array_equal(calm.train, noisy.train)
    np.testing.assert_allclose(calm.inputs, nearly.inputs, atol=1e-6)
    assert not (np.array_equal(calm.inputs, noisy.inputs) and np.array_equal(calm.targets, noisy.targets))


def test_tensorflow_playgrounds_shapes():
    circle, xor, gauss, spiral, plane, hills = (
        dataset(name=name) for name in ("circle", "xor", "gauss", "spiral", "reg_plane", "reg_gauss")
    )
    radius = np.hypot(*circle.inputs.T)
    assert radius[circle.targets == 1].max() < 2.5
    assert 3.5 <= radius[circle.targets == 0].min() <= radius.max() <= 5
    assert np.array_equal(xor.targets, xor.inputs.prod(axis=1) > 0)
    assert np.abs(xor.inputs).min() >= 0.3
    assert gauss.inputs[gauss.targets == 1].mean(axis=0) == pytest.approx([2, 2], abs=0.15)
    assert gauss.inputs[gauss.targets == 0].var() == pytest.approx(0.5, abs=0.1)
    arm = spiral.inputs[spiral.targets == 1][1:]
    assert np.unwrap(np.arctan2(*arm.T))[-1] / (2 * np.pi) == pytest.approx(1.75)
    assert plane.targets == pytest.approx(plane.inputs.sum(axis=1) / 10)
    assert (len(hills.targets), hills.targets.min(), hills.targets.max()) == pytest.approx(
        (1200, -1, 1), abs=0.15
    )


def test_the_skewed_curve_has_the_mean_and_median_that_it_claims():
    data = dataset(name="skewed", samples=200_000)
    truth = data.truth(data.inputs[:, 0])
    assert np.mean(data.targets - truth["mean"]) == pytest.approx(0, abs=0.01)
    assert np.median(data.targets - truth["median"]) == pytest.approx(0, abs=0.01)
    assert (truth["mean"] - truth["median"] > 0.2).all()


@pytest.mark.parametrize("classes", [3, 6])
@pytest.mark.parametrize("name", ["blobs", "spirals"])
def test_a_split_is_stratified(name, classes):
    data = dataset(name=name, classes=classes, test_fraction=0.2)
    assert np.bincount(data.targets[data.test]).tolist() == [120 // classes] * classes
    assert sorted([*data.train, *data.test]) == list(range(600))


def test_the_four_xor_points_all_train():
    data = dataset(name="xor_points")
    assert (len(data.train), len(data.test)) == (4, 0)


def test_own_points_are_scaled_on_the_training_rows_and_answered_in_their_own_units():
    x = np.linspace(1000, 2000, 80)
    data = {"inputs": np.column_stack([x, np.full(80, 7.1)]), "targets": 5e6 - 300 * x}
    run = Run(data=data, layers=[]).train(300)
    seen = run.setup.X[run.setup.dataset.train]
    assert (*seen.mean(axis=0), seen[:, 0].std()) == pytest.approx((0, 0, 1), abs=1e-9)
    assert run.predict([[1500, 7.1]])[0, 0] == pytest.approx(4_550_000)


def test_text_labels_are_classes_in_order():
    run = Run(
        data={"inputs": [[0], [1], [2]], "targets": ["pear", "apple", "fig"], "test_fraction": 0}
    ).train(2000)
    assert run.predict([[0], [1], [2]]).argmax(axis=1).tolist() == [2, 0, 1]


@pytest.mark.parametrize(
    ("feature", "value"),
    [("x1^2", 4), ("x2^2", 9), ("x1*x2", -6), ("sin(x1)", np.sin(2)), ("sqrt(x1^2 + x2^2)", 13**0.5)],
)
def test_features(feature, value):
    run = Run(data={"name": "reg_plane"}, features=[feature], layers=[])
    assert run.set_weights({"layers": [{"W": [[1]], "b": [0]}]}).predict([[2, -3]])[0, 0] == pytest.approx(
        value
    )


def test_a_bump_is_a_gaussian_of_the_distance_in_grid_spacings():
    """Two bumps a side on [-6, 6] lie 6 apart, and the first is at (-3, -3)."""
    run = Run(data={"name": "reg_plane"}, features=["rbf"], rbf={"grid": 2, "sharpness": 2}, layers=[])
    run.set_weights({"layers": [{"W": [[1, 0, 0, 0]], "b": [0]}]})
    assert run.predict([[-3, -3], [0, -3]])[:, 0] == pytest.approx([1, np.exp(-1)])


def test_the_boundary_is_the_prediction_over_a_grid():
    run = Run(data={"name": "blobs"}).train(3)
    grid = boundary(run, 5)
    assert grid.outputs[1][3] == pytest.approx(run.predict([[grid.x1[3], grid.x2[1]]])[0])


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"layers": [{}, {"units": 900}]}, r"layers\[1\].units is 900; the limit is 512"),
        ({"layers": [{}] * 17}, "layers has 17 items; the limit is 16"),
        ({"layers": [{"units": 512}] * 5}, "1,052,673 parameters; the limit is 1,000,000"),
        ({"layers": [{"activation": "rellu"}]}, "the nearest is relu"),
        ({"layers": [{"units": True}]}, "whole number"),
        ({"features": []}, "at least one input"),
        ({"features": ["x3"]}, r'features\[0\] is "x3".*x1 to x2'),
        ({"features": ["log(x1)"]}, r"log\(x1\).*undefined"),
        ({"training": {"learning_rate": float("inf")}}, "finite"),
        ({"learning_rate": 1}, "it belongs at training.learning_rate"),
        ({"data": {"table": "marks.csv"}}, "what read_table returns"),
        ({"training": {"rate": 1}}, "training.rate is not a known field"),
        ({"data": {"name": "sine"}, "output": {"activation": "softmax"}}, "regression takes linear"),
        ({"data": {"name": "blobs", "classes": 7}}, "3 to 6"),
        ({"data": {"inputs": [[1, 2], [3]], "targets": [0, 1]}}, r"inputs\[1\] has 1 value"),
        ({"data": {"inputs": [[1], [2]], "targets": [0]}}, "targets has 1 item.*2 rows"),
        (
            {
                "data": {
                    "inputs": [[n] for n in range(40)],
                    "targets": list(range(40)),
                    "task": "classification",
                }
            },
            "limit is 32",
        ),
    ],
)
def test_a_refusal_names_the_field_the_value_and_the_way_out(config, message):
    with pytest.raises(Refused, match=message):
        Run(config)
