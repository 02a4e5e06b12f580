"""Schedules, weight decay and clipping, with all else that a run does. tests/peers compares them with PyTorch."""

import numpy as np
import pytest

from nnengine import Run, exported
from nnengine.io import compact, links, runfile
from nnengine.registries.optimizers import OPTIMIZERS
from nnengine.views.backprop import backprop
from nnengine.views.health import health
from tests.engine.flat import flat
from tests.exported import module_of
from tests.training_rules import RULES, ruled

HALVING = {"schedule": "step", "decay_epochs": 2, "decay_factor": 0.5, "learning_rate": 0.08}


def test_the_history_has_the_rate_of_each_epoch():
    assert Run(training=HALVING).train(5).history().learning_rate == [0.08, 0.08, 0.04, 0.04, 0.02, 0.02]


def test_a_cosine_is_halfway_down_at_half_time_and_then_stays_low():
    run = Run(training={"schedule": "cosine", "decay_epochs": 10, "decay_factor": 0.2, "learning_rate": 0.1})
    assert [run.train(5).learning_rate for _ in range(4)] == pytest.approx([0.06, 0.02, 0.02, 0.02])


def test_a_schedule_counts_from_when_it_was_chosen_wherever_the_run_goes():
    run = Run().train(7).change({"training": HALVING}).train(3)
    assert run.history().learning_rate[6:] == [0.03, 0.03, 0.08, 0.04, 0.04]
    expected = flat(run.fork().train(4).weights())
    for copy in (runfile.loads(runfile.dumps(run)), compact.unpack(compact.pack(run))):
        np.testing.assert_array_equal(flat(copy.train(4).weights()), expected)
    assert run.rewind(8).learning_rate == 0.08
    np.testing.assert_array_equal(flat(run.train(6).weights()), expected)
    assert run.change({"training": {"learning_rate": 0.8}}).learning_rate == 0.1
    assert run.reset().train(2).learning_rate == 0.4


@pytest.mark.parametrize("case", RULES)
@pytest.mark.parametrize("batch_size", [60, None])
def test_no_bit_depends_on_how_training_is_cut_up(case, batch_size):
    whole, cut = (Run(training=RULES[case] | {"batch_size": batch_size}) for _ in range(2))
    whole.train(steps=30)
    for _ in range(10):
        cut = runfile.loads(runfile.dumps(cut.train(steps=3)))
    np.testing.assert_array_equal(flat(cut.weights()), flat(whole.weights()))


def test_a_link_carries_the_settings():
    config = Run(training=RULES["everything"], data={"validation_fraction": 0.2}).config
    assert Run(links.read(links.fragment(config)).config).config == config


def test_a_clipped_update_is_as_long_as_the_rate_times_the_limit():
    run = Run(training={"clip_norm": 0.01, "learning_rate": 2})
    before = flat(run.weights())
    assert np.linalg.norm(flat(run.train(steps=1).weights()) - before) == pytest.approx(0.02, rel=1e-4)


def test_clipping_mends_a_run_that_diverged():
    run = Run(data={"name": "sine"}, layers=[], training={"learning_rate": 3})
    with pytest.warns(RuntimeWarning):
        run.train(500)
    assert run.change({"training": {"clip_norm": 0.01}}).train(200).metrics().train_loss < 1


@pytest.mark.parametrize("case", RULES)
def test_the_numpy_script_trains_on_as_the_run_would(case):
    run = ruled(case)
    script = module_of(exported(run, "numpy"))
    script["train"](script["TRAINING_INPUTS"], script["TRAINING_TARGETS"], epochs=6)
    found = [{"W": script[f"W{n}"], "b": script[f"b{n}"][:, 0]} for n in (1, 2, 3)]
    np.testing.assert_allclose(flat(found), flat(run.train(6).weights()), rtol=0, atol=1e-9)


def test_the_worked_update_uses_the_scheduled_rate_the_clipping_and_the_decay():
    """With a = 3 and y = 0, dz is 3, so the gradient is (6, 6, 3) and 9 long. Adam's first direction is 1."""
    training = {"optimizer": "adamw", "weight_decay": 0.5, "clip_norm": 3, "learning_rate": 0.4}
    run = Run(
        data={"inputs": [[2, 2]], "targets": [0], "task": "regression", "standardize": False},
        layers=[],
        training=training | {"schedule": "warmup", "warmup_epochs": 4},
    ).set_weights({"layers": [{"W": [[1, 0]], "b": [1]}]})
    work = backprop(run)
    used = work.descent
    assert (used.rate, used.gradient_norm, used.clipping, used.decay) == pytest.approx((0.1, 9, 1 / 3, 0.5))
    assert [*work.W_after[0], *work.b_after] == pytest.approx([0.85, -0.1, 0.9])
    assert flat(run.edit({"op": "descend"}).weights()) == pytest.approx([0.85, -0.1, 0.9])


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("more", [{}, {"l1": 0.3, "l2": 0.1, "clip_norm": 0.5, "schedule": "warmup"}])
def test_the_worked_update_is_the_step_that_training_takes_on_that_example(optimizer, more):
    run = Run(
        data={"inputs": [[2, -1]], "targets": [3], "task": "regression", "standardize": False},
        layers=[{"units": 3, "norm": "layer"}, {"units": 3, "activation": "prelu", "skip": True}],
        training={"optimizer": optimizer} | more,
    )
    run.train(steps=3).edit({"op": "cut", "layer": 1, "unit": 0, "input": 1})
    work, stepped = backprop(run, updates=True), run.fork().train(steps=1)
    for each in work.updates:
        wanted = stepped.weights()["layers"][each.layer][each.name].reshape(each.after.shape)
        np.testing.assert_allclose(each.after, wanted, rtol=1e-12)
        np.testing.assert_allclose(each.before - work.descent.rate * each.direction, wanted, atol=1e-14)
    run.edit({"op": "descend"})
    if not more:  # the edit moves the optimiser's averages on, but not the schedule
        np.testing.assert_allclose(flat(run.train(2).weights()), flat(stepped.train(2).weights()), rtol=1e-9)


@pytest.mark.parametrize(
    ("training", "cause", "blamed"),
    [
        ({"schedule": "step", "decay_epochs": 1}, "low_rate", "schedule"),
        ({"clip_norm": 1e-4}, "low_rate", "clipping"),
        ({"optimizer": "adamw", "learning_rate": 0.01, "weight_decay": 10}, "penalty", "penalty"),
    ],
)
def test_health_blames_the_rule_that_holds_training_back(training, cause, blamed):
    run = Run(training=training).train(100)
    verdict = health(run).verdict
    assert (verdict.cause, blamed in verdict.sentence) == (cause, True)
    assert verdict.remedy.apply(run).train(200).metrics().train_accuracy > 0.95


def test_health_finds_no_fault_with_a_warm_up():
    run = Run(training={"schedule": "warmup", "warmup_epochs": 2000}).train(40)
    assert health(run).verdict.cause is None


@pytest.mark.parametrize(
    "fault",
    [
        {"layers": [{"units": 4, "activation": "z^5"}] * 6},
        {"layers": [{"units": 4, "activation": "relu"}] * 6, "init": {"scheme": "normal", "scale": 1000}},
    ],
)
def test_health_does_not_blame_the_rate_for_a_loss_that_overflows_from_the_start(fault):
    run = Run(data={"name": "sine"}, **fault)
    with pytest.warns(RuntimeWarning, match="No learning rate can help"):
        run.train(50)
    verdict = health(run).verdict
    assert (verdict.name, verdict.cause) == ("diverged", "overflow")
    start = verdict.remedy.apply(run).metrics().train_loss
    assert run.train(100).halt is None
    assert run.metrics().train_loss < start
