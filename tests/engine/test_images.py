"""The digits, and tables of square images."""

import hashlib
import json

import numpy as np
import pytest

from nnengine import Refused, Run
from nnengine.io import links

DIGITS = {"name": "digits"}


@pytest.fixture(scope="module")
def digits():
    dataset = Run(data=DIGITS).setup.dataset
    return dataset.inputs, dataset.targets


def test_the_digits_are_ucis_test_images(digits):
    inputs, targets = digits
    assert np.bincount(targets).tolist() == [178, 182, 177, 183, 181, 182, 181, 179, 174, 180]  # as UCI lists
    # Of scikit-learn's load_digits().data, as bytes.
    assert hashlib.sha256(inputs.astype(np.uint8).tobytes()).hexdigest().startswith("8f26b2bd9d135c25")


@pytest.mark.parametrize("seed", range(4))
def test_with_every_default_the_digits_pass_96_percent(seed):
    run = Run(data=DIGITS | {"seed": seed}, init={"seed": seed}).train(100)
    assert [layer.units for layer in run.setup.layout] == [32, 10]
    assert run.metrics().test_accuracy > 0.96


def test_choosing_the_digits_brings_their_network_and_leaving_takes_it_away():
    run = Run().train(3).change({"data": DIGITS})
    assert run.config == Run(data=DIGITS).config
    assert run.train(100).metrics().test_accuracy > 0.96
    assert run.change({"data": {"name": "circle"}}).config == Run().config


def test_what_was_chosen_for_points_on_a_plane_gives_way_to_the_digits():
    chosen = {
        "layers": [{"units": 5}, {"units": 2}],
        "features": ["x1", "x1^2"],
        "training": {"learning_rate": 1},
    }
    run = Run(chosen).change({"data": DIGITS})
    assert run.config == Run(data=DIGITS).config
    assert run.undo().config == Run(chosen).config
    assert run.change({"data": DIGITS, "layers": [{"units": 5}]}).config.layers[0].units == 5


@pytest.mark.parametrize("layers", [{}, {"layers": [{"units": 20}]}])
def test_a_rate_or_a_relative_of_adam_changes_nothing_else(layers):
    usual = dict(Run(data=DIGITS, **layers).config.training)
    for given in ({"learning_rate": 0.001}, {"optimizer": "adamw"}):
        assert dict(Run(data=DIGITS, training=given, **layers).config.training) == usual | given


def test_a_link_to_the_digits_is_short_and_holds_any_network():
    assert links.fragment(Run(data=DIGITS).config) == "v=1&data=digits"
    small = {"layers": [{"units": 4}, {"units": 2}], "training": {"optimizer": "sgd"}}
    for config in (Run(data=DIGITS).config, Run(data=DIGITS, **small).config):
        assert Run(json.loads(links.read(links.fragment(config)).config.model_dump_json())).config == config


def test_rows_that_are_pictures_share_one_scale(digits):
    inputs, targets = digits
    larger = np.kron(inputs[:200].reshape(-1, 8, 8), np.ones((4, 4))).reshape(200, -1) * 15
    run = Run(data={"inputs": larger, "targets": targets[:200]})
    assert run.setup.dataset.side == 32
    np.testing.assert_allclose(run.setup.X, larger / 240)


def test_other_square_tables_are_not_pictures(digits):
    inputs, targets = (part[:300] for part in digits)
    rng = np.random.default_rng(0)
    noise = rng.standard_normal((300, 64))
    for rows in (noise, noise.cumsum(axis=1), noise + 3 * noise[:, :1], inputs[:, rng.permutation(64)]):
        assert Run(data={"inputs": rows, "targets": targets}).setup.dataset.side is None


def test_the_user_can_say_whether_rows_are_pictures(digits):
    inputs, targets = (part[:100] for part in digits)
    plain = Run(data={"inputs": inputs, "targets": targets, "images": False})
    assert plain.setup.dataset.side is None
    assert plain.setup.X[plain.setup.dataset.train, 20].std() == pytest.approx(1)
    assert Run(data={"inputs": inputs[:, 20:29], "targets": targets, "images": True}).setup.dataset.side == 3
    with pytest.raises(Refused, match="63 inputs are not the pixels of a square"):
        Run(data={"inputs": inputs[:, 1:], "targets": targets, "images": True})


def test_a_stack_of_pictures_is_read_as_rows(digits):
    rows, targets = (each[:200] for each in digits)
    pictures = rows.reshape(-1, 8, 8)
    flat, stacked = (Run(data={"inputs": each, "targets": targets}).train(1) for each in (rows, pictures))
    assert np.array_equal(stacked.predict(pictures), flat.predict(rows))
