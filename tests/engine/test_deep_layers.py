"""Skip connections and normalisation, through edits, history and files."""

import numpy as np
import pytest

from nnengine import Refused, Run
from nnengine.io import compact, runfile
from tests.engine.flat import PLANE, same_weights

KINDS = [
    {"skip": True},
    {"norm": "batch"},
    {"norm": "layer"},
    {"norm": "batch", "skip": True},
    {"norm": "layer", "skip": True},
]
EVERY_KIND = pytest.mark.parametrize("kind", KINDS, ids=str)


def deep(kind, widths=(6, 6, 6), activation="tanh", **config):
    return Run(layers=[{"units": units, "activation": activation, **kind} for units in widths], **config)


def switched(run, **settings):
    return run.change({"layers": [dict(layer) | settings for layer in run.config.layers]})


def loss(run):
    return run.trainer.scores(False)[0][0]


@pytest.mark.parametrize("seed", range(3))
def test_sixteen_sigmoid_layers_train_only_with_skips(seed):
    plain, skipping = (
        deep({"skip": on}, [8] * 16, "sigmoid", init={"seed": seed}).train(150) for on in (False, True)
    )
    assert loss(plain) > 0.68
    assert loss(skipping) < 0.05


@pytest.mark.parametrize("activation", ["relu", "gelu", "maxout"])
def test_sixteen_unbounded_layers_with_skips_do_not_blow_up(activation):
    assert loss(deep({"skip": True}, [8] * 16, activation).train(50)) < 0.05
    assert loss(switched(deep({}, [8] * 16, activation).train(steps=5), skip=True).train(50)) < 0.05


@EVERY_KIND
@pytest.mark.parametrize("activation", ["tanh", "relu", "maxout"])
@pytest.mark.parametrize(
    ("widths", "layer"), [((6, 6, 6), 0), ((6, 6, 6), 1), ((6, 6, 6), 2), ((3, 6, 8), 0)]
)
def test_a_new_unit_changes_no_answer_and_then_learns(kind, activation, widths, layer):
    run = deep(kind, widths, activation).train(10)
    before = run.predict(PLANE)
    np.testing.assert_allclose(run.edit({"op": "add_unit", "layer": layer}).predict(PLANE), before, atol=1e-4)
    start = run.weights()["layers"]
    end = run.train(10).weights()["layers"]
    assert np.abs(end[layer]["W"] - start[layer]["W"])[-run.setup.layout[layer].rows_per_unit :].max() > 1e-9
    assert np.abs(end[layer + 1]["W"][:, -1]).max() > 1e-4


@pytest.mark.parametrize("kind", [kind for kind in KINDS if "skip" in kind], ids=str)
@pytest.mark.parametrize("activation", ["tanh", "relu", "sigmoid"])
@pytest.mark.parametrize("layer", range(4))
def test_a_new_layer_with_a_skip_changes_no_answer_and_then_learns(kind, activation, layer):
    run = deep(kind, activation=activation).train(10)
    before = run.predict(PLANE)
    np.testing.assert_allclose(
        run.edit({"op": "insert_layer", "layer": layer}).predict(PLANE), before, atol=1e-6
    )
    assert run.config.layers[layer].skip
    assert run.train(10).trainer.probe.layer(PLANE, layer, "Z").std(axis=1).max() > 1e-3


@pytest.mark.parametrize("layer", range(4))
def test_a_new_layer_with_batch_normalisation_keeps_the_answers_in_training_too(layer):
    run = deep({"norm": "batch"}, activation="relu", training={"batch_size": None}).train(300)
    before = loss(run)
    assert loss(run.edit({"op": "insert_layer", "layer": layer})) == pytest.approx(before, rel=0.01)
    assert loss(run.change({"training": {"learning_rate": 0}}).train(50)) == pytest.approx(before, rel=0.1)


def test_batch_normalisation_leaves_its_work_to_the_weights_when_it_is_switched_off():
    run = deep({"norm": "batch"}).train(20)
    before = run.predict(PLANE)
    np.testing.assert_allclose(switched(run, norm="none").predict(PLANE), before, atol=1e-9)
    assert list(run.weights()["layers"][0]) == ["W", "b"]


@EVERY_KIND
@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_training_goes_on_through_every_edit(kind, optimizer):
    run = deep({}, (6, 8, 5), training={"optimizer": optimizer, "learning_rate": 0.02}).train(20)
    switched(run, **kind).train(20)
    for edit in [
        {"op": "remove_unit", "layer": 1, "unit": 2},
        {"op": "insert_layer", "layer": 1, "units": 4},
        {"op": "redraw", "layer": 0, "unit": 1},
        {"op": "remove_layer", "layer": 1},
        {"op": "mute", "layer": 1, "unit": 0},
        {"op": "cut", "layer": 1, "unit": 1, "input": 1},
        {"op": "freeze", "layer": 2},
    ]:
        assert loss(run.edit(edit).train(40)) < 0.2, edit
    assert not run.trainer.probe.layer(PLANE, 1, "A")[0].any()
    assert loss(switched(run, skip=False, norm="none").train(60)) < 0.2


@EVERY_KIND
@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_rewinding_files_and_links_keep_every_number(kind, precision):
    def fresh():
        return deep(kind | {"dropout": 0.1}, training={"batch_size": 16, "precision": precision})

    straight, run = fresh().train(steps=333), fresh().train(40).rewind(step=170)
    for copy in (runfile.loads(runfile.dumps(run)), compact.unpack(compact.pack(run)), run):
        assert same_weights(copy.train(steps=163), straight)
    assert same_weights(fresh().set_weights(straight.weights()), straight)


def test_batch_normalisation_refuses_batches_that_it_cannot_take():
    with pytest.raises(Refused, match="batches of 1; with batch normalisation, this network takes from 2 to"):
        deep({"norm": "batch"}, training={"batch_size": 1})
    with pytest.raises(Refused, match="batches of 50,000; with batch normalisation"):
        deep({"norm": "batch"}, [512] * 3, data={"samples": 100_000}, training={"batch_size": None})


def test_a_variance_cannot_be_set_below_zero():
    weights = (run := deep({"norm": "batch"})).weights()
    weights["layers"][1]["running_variance"][2] = -1
    with pytest.raises(Refused, match=r"layers\[1\].running_variance\[2\]"):
        run.set_weights(weights)


@pytest.mark.parametrize("edit", [{"op": "add_unit", "layer": 0}, {"op": "redraw", "layer": 0, "unit": 3}])
def test_new_units_do_not_depend_on_the_last_digits_of_the_weights(edit):
    run = Run().train(5)
    weights = run.weights()
    weights["layers"][1]["W"] *= 1 + 1e-13
    here, there = (
        each.edit(edit).weights()["layers"][0]["W"] for each in (run.fork().set_weights(weights), run)
    )
    assert np.array_equal(here, there)


def test_draws_differ_although_nothing_is_trained_in_between():
    run, rows = Run(), set()
    for _ in range(10):
        rows.add(run.edit({"op": "redraw", "layer": 0, "unit": 0}).weights()["layers"][0]["W"][0].tobytes())
    assert len(rows) == 10
    for _ in range(4):
        run.edit({"op": "add_unit", "layer": 0}).edit({"op": "remove_unit", "layer": 0, "unit": 0})
    assert len(np.unique(run.weights()["layers"][0]["W"], axis=0)) == 4


@pytest.mark.parametrize("edit", [{"op": "remove_unit", "layer": 0}, {"op": "remove_layer", "layer": 1}])
def test_wide_layers_are_refitted_to_nearly_what_they_did(edit):
    run = deep({"skip": True, "norm": "layer"}, (80, 80, 80, 80), training={"learning_rate": 0.003}).train(10)
    points = run.setup.dataset.inputs
    before = run.predict(points)
    assert np.abs(run.edit(edit).predict(points) - before).mean() < 0.02


@pytest.mark.parametrize("kind", [{}, {"skip": True}, {"norm": "batch"}], ids=str)
def test_a_new_wide_layer_changes_no_answer(kind):
    run = deep(kind, (100, 100), "relu", training={"learning_rate": 0.003}).train(10)
    points = run.setup.dataset.inputs
    before = run.predict(points)
    np.testing.assert_allclose(
        run.edit({"op": "insert_layer", "layer": 1}).predict(points), before, atol=1e-6
    )
