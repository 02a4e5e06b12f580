import numpy as np
import pytest

from nnengine import Refused, Run, boundary
from nnengine.registries.activations import ACTIVATIONS
from tests.engine.flat import PLANE, flat, same_weights


def trained(*activations, units=4, **config):
    return Run(layers=[{"units": units, "activation": name} for name in activations], **config).train(30)


def layers(run):
    return run.weights()["layers"]


@pytest.mark.parametrize(
    "patch",
    [
        {"training": {"learning_rate": 0.5, "l1": 0.1, "l2": 0.1, "optimizer": "adam", "batch_size": 3}},
        {"layers": [{"units": 4, "activation": "relu"}, {"units": 2, "activation": "z^3"}]},
        {"data": {"name": "spiral"}},
        {"data": {"noise": 0.3}},
        {"output": {"activation": "tanh"}},
        {"init": {"seed": 5}},
    ],
)
def test_a_setting_keeps_the_weights_and_the_history(patch):
    run, before = Run().train(10), Run().train(10)
    run.change(patch)
    assert same_weights(run, before)
    assert run.history().train_loss[:10] == before.history().train_loss[:10]


@pytest.mark.parametrize("activation", [name for name in ACTIVATIONS if name != "step"])
def test_a_new_unit_changes_nothing_and_then_learns(activation):
    run = trained(activation, activation, training={"optimizer": "adam", "learning_rate": 0.003})
    before = run.predict(PLANE)
    run.change({"layers": [{"units": 6, "activation": activation}, {"units": 5, "activation": activation}]})
    np.testing.assert_allclose(run.predict(PLANE), before, atol=1e-14)
    incoming = layers(run)[0]["W"][-1]
    run.train(5)
    assert layers(run)[2]["W"][0, 4] != 0
    assert (layers(run)[0]["W"][-1] != incoming).all()


def test_a_new_feature_changes_nothing_at_first():
    run = Run().train(20)
    before = run.predict(PLANE)
    np.testing.assert_allclose(
        run.change({"features": ["rbf", "x2", "x1*x2", "x1"]}).predict(PLANE), before, atol=1e-14
    )


def test_removing_a_unit_keeps_the_others():
    run = trained("prelu", "tanh")
    first, second, _ = layers(run)
    run.edit({"op": "remove_unit", "layer": 0, "unit": 1})
    for name in ("W", "b", "alpha"):
        assert np.array_equal(layers(run)[0][name], np.delete(first[name], 1, axis=0))
    assert np.array_equal(layers(run)[1]["W"], np.delete(second["W"], 1, axis=1))


def test_the_optimisers_state_follows_the_units():
    edited, plain = (Run(training={"optimizer": "adam"}).train(5) for _ in range(2))
    edited.edit({"op": "add_unit", "layer": 0}).edit({"op": "remove_unit", "layer": 0})
    assert same_weights(edited.train(5), plain.train(5))


def test_maxout_takes_the_old_weights_as_its_first_piece():
    run = trained("relu")
    W = layers(run)[0]["W"]
    assert np.array_equal(
        layers(run.change({"layers": [{"activation": "maxout", "pieces": 3}]}))[0]["W"][::3], W
    )


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("activation", [name for name, each in ACTIVATIONS.items() if each.piecewise_linear])
def test_a_piecewise_linear_layer_goes_in_exactly(activation, position):
    run = trained("tanh", "tanh")
    before = run.predict(PLANE)
    run.edit({"op": "insert_layer", "layer": position, "units": 5, "activation": activation})
    assert run.config.layers[position].activation == activation
    np.testing.assert_allclose(run.predict(PLANE), before, atol=1e-9)


def test_an_inserted_layer_hands_on_a_unit_that_only_a_speck_of_the_plot_activates():
    run = Run(data={"name": "xor_points"}, layers=[{"units": 2, "activation": "relu"}] * 2)
    speck = {"W": [[-1, -1], [0, 1]], "b": [1e-4, 0]}  # its first unit needs x1 within 1e-4 of 0.3
    around = {"W": [[1, 0], [-1, 0]], "b": [-0.3, 0.3]}
    run.set_weights({"layers": [around, speck, {"W": [[1e4, 1]], "b": [0]}]})
    run.edit({"op": "insert_layer", "layer": 2, "units": 2, "activation": "relu"})
    assert run.predict([[0.3, 0]])[0, 0] == pytest.approx(1 / (1 + np.exp(-1)))


@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("activation", ["tanh", "sigmoid", "gelu", "softplus"])
def test_a_smooth_layer_goes_in_keeping_the_answers(activation, position):
    run = Run().train(300).edit({"op": "insert_layer", "layer": position, "activation": activation})
    assert run.metrics().train_accuracy >= 0.98


@pytest.mark.parametrize(
    ("data", "activation", "rate", "position"),
    [("xor", "gelu", 0.03, 1), ("xor", "gelu", 0.03, 2), ("circle", "sigmoid", 0.3, 2)],
)
def test_training_goes_on_calmly_after_a_smooth_layer_goes_in(data, activation, rate, position):
    layers = [{"units": units, "activation": activation} for units in (4, 2)]
    run = Run(data={"name": data}, layers=layers, training={"learning_rate": rate}).train(300)
    run.edit({"op": "insert_layer", "layer": position})
    assert min(run.train(1).metrics().train_accuracy for _ in range(10)) > 0.9


@pytest.mark.parametrize("position", [0, 1, 2])
def test_a_linear_layer_comes_out_exactly(position):
    run = trained(*["linear" if n == position else "tanh" for n in range(3)])
    before = run.predict(PLANE)
    np.testing.assert_allclose(
        run.edit({"op": "remove_layer", "layer": position}).predict(PLANE), before, atol=1e-9
    )


def test_a_patch_that_adds_layers_keeps_the_function():
    run = trained("tanh", "sigmoid")
    first, last = run.config.layers
    before = run.predict(PLANE)
    run.change(
        {"layers": [first, {"units": 6, "activation": "relu"}, {"units": 5, "activation": "linear"}, last]}
    )
    np.testing.assert_allclose(run.predict(PLANE), before, atol=1e-9)


def test_a_new_data_source_resets_what_no_longer_fits():
    run = Run(data={"noise": 0.4}, features=["x1", "x1*x2"], output={"loss": "hinge"}).train(3)
    config = run.change({"data": {"name": "sine"}}).train(1).config
    assert (config.features, config.output.loss, config.data.noise, run.epoch) == (("x1",), "auto", 0.05, 4)
    assert run.change({"data": {"name": "blobs"}}).predict(PLANE).shape == (200, 3)


def test_reset_gives_the_seeds_start_for_the_current_settings():
    run = (
        Run()
        .train(9)
        .change({"layers": [{"units": 7, "activation": "relu"}]})
        .edit({"op": "freeze", "layer": 0})
    )
    assert same_weights(run.reset(), Run(run.config))
    assert same_weights(run.reset().train(20), Run(run.config).train(20))


def test_fresh_redraws_only_an_untouched_network():
    wider = {"layers": [{"units": 6}]}
    assert same_weights(Run().change(wider, fresh=True), Run(wider))
    touched = Run().edit({"op": "set_bias", "layer": 0, "unit": 0, "value": 3}).change(wider, fresh=True)
    assert layers(touched)[0]["b"][0] == 3


def test_a_muted_unit_counts_as_zero_and_comes_back_as_it_was():
    run = trained("sigmoid", training={"l2": 0.01})
    weights = run.weights()
    run.edit({"op": "mute", "layer": 0, "unit": 2})
    silenced = (
        Run(run.config)
        .set_weights(weights)
        .edit({"op": "set_weight", "layer": 1, "unit": 0, "input": 2, "value": 0})
    )
    np.testing.assert_allclose(run.predict(PLANE), silenced.predict(PLANE))
    run.train(5)
    assert np.array_equal(layers(run)[0]["W"][2], weights["layers"][0]["W"][2])
    assert layers(run)[1]["W"][0, 2] == weights["layers"][1]["W"][0, 2]


def test_a_frozen_layer_stands_still_while_the_one_below_learns():
    run = trained("tanh", "prelu", training={"optimizer": "momentum", "l1": 0.001})
    before = layers(run.edit({"op": "freeze", "layer": 1}))
    assert np.array_equal(flat(layers(run.train(3))[1:2]), flat(before[1:2]))
    assert not np.array_equal(layers(run)[0]["W"], before[0]["W"])
    run.edit({"op": "freeze", "layer": 1, "on": False}).train(1)
    assert not np.array_equal(layers(run)[1]["W"], before[1]["W"])


def test_a_cut_edge_stays_zero_follows_its_units_and_is_mended():
    run = trained("tanh", "tanh")
    weight = layers(run)[1]["W"][3, 2]
    run.edit({"op": "cut", "layer": 1, "unit": 3, "input": 2}).edit(
        {"op": "remove_unit", "layer": 0, "unit": 0}
    )
    assert layers(run.train(3))[1]["W"][3, 1] == 0
    assert (
        layers(run.edit({"op": "cut", "layer": 1, "unit": 3, "input": 1, "on": False}))[1]["W"][3, 1]
        == weight
    )


def test_redrawing_revives_a_dead_unit_and_touches_no_other():
    run = trained("relu").edit({"op": "set_bias", "layer": 0, "unit": 1, "value": -100})
    before = layers(run)[0]["W"]
    assert not run.gradients()["layers"][0]["W"][1].any()
    run.edit({"op": "redraw", "layer": 0, "unit": 1})
    assert run.gradients()["layers"][0]["W"][1].all()
    assert (layers(run)[0]["W"] != before).any(axis=1).tolist() == [False, True, False, False]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda run: run.edit({"op": "mute", "layer": 2, "unit": 0}), "layer is 2"),
        (lambda run: run.edit({"op": "cut", "layer": 0, "unit": 0, "input": 2}), "input is 2"),
        (lambda run: run.edit({"op": "shrink", "layer": 0}), 'op is "shrink"'),
        (lambda run: run.edit({"op": "insert_layer", "layer": 0, "units": 600}), "the limit is 512"),
        (lambda run: run.change({"training": {"l1": 1}, "features": ["x9"]}), "x9"),
        (
            lambda run: run.set_weights({"layers": [{"W": [[1, 2]], "b": [0]}] * 3}),
            r"layers\[0\].W has 1 item",
        ),
        (lambda run: run.reset({"layers": 3}), "must be a list"),
        (lambda run: run.change(None), "must be part of a config"),
        (lambda run: boundary(run, 0), "resolution is 0; it must be at least 2"),
        (lambda run: run.predict([[1, 2, 3, 4, 5, 6]]), "has 6 values; the network takes 2"),
        (lambda run: run.rewind(6), "reaches epoch 5"),
        (lambda run: run.train(), "either epochs or steps"),
    ],
)
def test_a_refusal_changes_nothing(attempt, message):
    run = Run().train(5)
    with pytest.raises(Refused, match=message):
        attempt(run)
    assert run.config == Run().config
    assert same_weights(run.train(5), Run().train(10))
