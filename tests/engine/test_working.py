"""The views that work through one example: its trace, the matrices, back-propagation and the chain rule."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from nnengine import Refused, Run
from nnengine.registries.activations import ACTIVATIONS
from nnengine.registries.heads import HEADS
from nnengine.views.backprop import backprop
from nnengine.views.branching import branching
from nnengine.views.chain import chain
from nnengine.views.matrices import collapsed, matrices, stacking
from nnengine.views.trace import Spot, point_at, trace


def homework(**training):
    """A ReLU network small enough to do by hand, on the one example x = (1, 2), y = 1."""
    run = Run(
        data={"inputs": [[1, 2]], "targets": [1], "task": "regression", "standardize": False},
        layers=[{"units": 2, "activation": "relu"}],
        training={"learning_rate": 0.1, **training},
    )
    return run.set_weights({"layers": [{"W": [[1, 1], [1, -1]], "b": [-1, 0]}, {"W": [[2, 3]], "b": [0.5]}]})


def awkward(activation, **config):
    """Three classes, biases that are not 0, and a muted unit."""
    layers = [{"units": 3, "activation": activation, "pieces": 2}] * 2
    run = Run(data={"name": "blobs"}, layers=layers, init={"bias": 0.1}, **config).train(steps=3)
    return run.edit({"op": "mute", "layer": 0, "unit": 1})


def test_a_trace_is_the_working_done_by_hand():
    found = trace(homework(), input=[1, 2], target=1)
    hidden, output = found.layers
    assert (hidden.z.tolist(), hidden.a.tolist(), output.z.tolist()) == ([2, -1], [2, 0], [4.5])
    assert found.loss == 3.5**2 / 2
    assert (output.dz.tolist(), output.dW.tolist(), output.db.tolist()) == ([3.5], [[7, 0]], [3.5])
    assert (hidden.da.tolist(), hidden.dz.tolist()) == ([7, 10.5], [7, 0])
    assert hidden.dW.tolist() == [[7, 14], [0, 0]]


def test_a_trace_takes_the_users_units_and_labels():
    data = {"inputs": [[10.0], [30.0]], "targets": ["cat", "dog"], "test_fraction": 0}
    run = Run(data=data, features=["x1", "x1^2"], layers=[])
    run.set_weights({"layers": [{"W": [[1, 1]], "b": [0]}]})
    found = trace(run, input=[40], target="cat")
    assert (found.x.tolist(), found.y.tolist()) == ([2, 4], [0])
    assert found.loss == pytest.approx(math.log(1 + math.exp(6)))
    assert trace(run, input=[27]).target == "dog"
    assert point_at(run, Spot(at=(12,))).target == "cat"


@pytest.mark.parametrize(
    ("example", "cause"),
    [
        ({"input": [1, 2, 3]}, "input has 3 values; the network takes 2"),
        ({"row": 500}, "the data has 500 rows"),
        ({"row": 0, "input": [1, 2]}, "either row or input"),
        ({"input": [1, 2], "target": 2}, "no class"),
    ],
)
def test_an_example_that_does_not_fit_is_refused(example, cause):
    with pytest.raises(Refused, match=cause):
        trace(Run(), **example)


@pytest.mark.parametrize("activation", [*ACTIVATIONS, "z*sigmoid(2*z)"])
def test_each_jacobian_gives_the_gradient_below_and_finite_differences_agree(activation):
    run = awkward(activation)
    for layer in range(3):
        work = backprop(run, row=7, layer=layer)
        assert_allclose(work.dW, np.outer(work.dz, work.below), atol=1e-12)
        if layer < 2:
            assert_allclose(work.da, work.onward.T @ work.dz_above, atol=1e-12)
        assert_allclose(work.dz, work.jacobian.T @ work.da, atol=1e-12)
        for name, difference in work.differences:
            if difference is not None:
                assert_allclose(difference, getattr(work, name), atol=1e-7, err_msg=name)


@pytest.mark.parametrize("head", HEADS, ids=lambda head: f"{head.activation} {head.loss}")
@pytest.mark.parametrize("data", ["circle", "blobs"])
def test_every_outputs_da_and_jacobian_multiply_to_the_dz_that_trains(head, data):
    run = Run(data={"name": data}, output={"activation": head.activation, "loss": head.loss}).train(steps=3)
    for row in (0, 499):
        work = backprop(run, row=row % len(run.setup.X))
        assert_allclose(work.jacobian.T @ work.da, work.dz, atol=1e-12)
        assert_allclose(work.differences.da, work.da, atol=1e-7)


def test_softmaxs_jacobian_by_hand():
    run = Run(data={"name": "blobs"}, layers=[])
    run.set_weights({"layers": [{"W": np.zeros((3, 2)), "b": np.log([1, 1, 2])}]})
    work = backprop(run, input=[0, 0], target=0)
    assert_allclose(work.da, [-4, 0, 0])
    assert_allclose(16 * work.jacobian, [[3, -1, -2], [-1, 3, -2], [-2, -2, 4]])


@pytest.mark.parametrize("activation", ["tanh", "prelu", "maxout"])
@pytest.mark.parametrize(("layer", "unit", "source"), [(0, 0, 1), (0, 1, 0), (1, 2, None), (2, 1, 2)])
def test_a_chain_multiplies_out_and_its_paths_add_up(activation, layer, unit, source):
    link = chain(awkward(activation), row=7, layer=layer, unit=unit, source=source)
    assert link.gradient == pytest.approx(link.dz * link.carried)
    assert link.gradient == pytest.approx(link.difference, abs=1e-7)
    if layer < 2:
        assert link.dz == pytest.approx(link.da * link.slope)
        assert link.da == pytest.approx(sum(path.weight * path.dz for path in link.paths))
        assert link.da == pytest.approx(link.da_difference, abs=1e-7)


def test_a_wide_layer_is_thinned_and_its_paths_still_add_up():
    run = Run(layers=[{"units": 40}, {"units": 50}])
    link, work = chain(run), backprop(run, layer=1)
    assert len(link.paths) == 8
    assert sum(path.product for path in link.paths) + link.other_paths == pytest.approx(link.da)
    assert (work.dW.shape, work.differences.dW.shape) == ((32, 32), (8, 8))
    assert matrices(run).layers[1].shape == (50, 40)


def test_the_update_shown_is_the_edit_made_and_the_one_that_training_makes():
    run = homework()
    work = backprop(run, layer=0)
    assert_allclose(work.W_after, [[0.3, -0.4], [1, -1]])
    run.edit({"op": "descend"})
    assert run.metrics().train_loss == pytest.approx(work.loss_after)
    for edited, trained in zip(run.weights()["layers"], homework().train(1).weights()["layers"], strict=True):
        assert_allclose(edited["W"], trained["W"])
        assert_allclose(edited["b"], trained["b"])
    assert run.undo().weights()["layers"][0]["W"].tolist() == [[1, 1], [1, -1]]


def test_the_update_leaves_a_frozen_layer_alone():
    run = homework().edit({"op": "freeze", "layer": 0}).edit({"op": "descend"})
    hidden, output = run.weights()["layers"]
    assert hidden["W"].tolist() == [[1, 1], [1, -1]]
    assert_allclose(output["W"], [[1.3, 3]])


def test_the_columns_of_a_batch_are_its_examples():
    run = Run().train(3)
    found = matrices(run, row=11, examples=5)
    assert found.rows[0] == 11
    assert len(set(found.rows)) == 5
    A = run.setup.dataset.inputs[found.rows].T
    for layer, g in zip(found.layers, [np.tanh, np.tanh, lambda z: 1 / (1 + np.exp(-z))], strict=True):
        assert_allclose(layer.Z, layer.W @ A + layer.b[:, None])
        assert_allclose(layer.A, A := g(layer.Z))


def test_the_loop_and_the_stacked_form_agree():
    found = stacking(Run().train(3))
    assert found.examples == 250
    assert found.largest_difference < 1e-14


def test_only_a_linear_stack_collapses():
    run = homework()
    assert not collapsed(run).linear
    assert collapsed(run).largest_difference == 3
    found = collapsed(run.change({"layers": [{"units": 2, "activation": "linear"}]}))
    assert (found.linear, found.W.tolist(), found.b.tolist()) == (True, [[5, -1]], [-1.5])
    assert collapsed(awkward("linear")).largest_difference < 1e-12


def test_the_branching_graph_adds_its_two_paths():
    """z = sin(v^2) v, so dz/dv = 2 v^2 cos(v^2) + sin(v^2)."""
    found = branching(v=-1.5, w="v^2", x="sin(w)", y="x*v", z="y")
    assert found.long_path == pytest.approx(4.5 * math.cos(2.25))
    assert found.short_path == pytest.approx(math.sin(2.25))
    assert found.gradients["v"] == pytest.approx(found.long_path + found.short_path)
    assert found.difference == pytest.approx(found.gradients["v"])


@pytest.mark.parametrize(
    ("graph", "cause"), [({"x": "y"}, 'x is "y"'), ({"w": "log(-v)"}, "w has no finite")]
)
def test_a_graph_that_cannot_be_worked_is_refused(graph, cause):
    with pytest.raises(Refused, match=cause):
        branching(**graph)


def test_no_view_changes_the_run():
    watched, alone = Run().train(2), Run().train(2)
    for view in (trace, backprop, chain, matrices, stacking, collapsed):
        view(watched)
    assert np.array_equal(watched.train(2).trainer.theta, alone.train(2).trainer.theta)
