"""The output and its cost: slopes, densities, a drawn curve, and errors."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from nnengine import Refused, Run
from nnengine.registries.heads import HEADS
from nnengine.views.costs import costs
from nnengine.views.density import density
from nnengine.views.fit import fit
from nnengine.views.slopes import slopes

STEPS = {"inputs": [[0], [1], [2], [3]], "targets": [10.5, 10.5, 12.5, 18.5], "test_fraction": 0}


def test_cross_entropy_keeps_its_slope_where_squared_error_loses_it():
    found = slopes(Run())
    own, squared = (
        found.heads[0],
        next(h for h in found.heads if (h.activation, h.loss) == ("sigmoid", "squared")),
    )
    assert_allclose(own.losses, np.logaddexp(0, [found.z, -found.z]))
    assert own.slopes[1, 0] == pytest.approx(-1, abs=1e-3)
    assert squared.slopes[1, 0] == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("head", HEADS, ids=lambda head: f"{head.activation}-{head.loss}")
@pytest.mark.parametrize("data", ["circle", "blobs"])
def test_the_points_lie_on_their_own_heads_curves(head, data):
    found = slopes(
        Run(data={"name": data}, output={"activation": head.activation, "loss": head.loss}).train(1)
    )
    own, points = found.heads[0], found.points
    assert (own.activation, own.loss) == (head.activation, head.loss)
    curves = points.targets if len(own.targets) == 2 else np.zeros_like(points.targets)
    for drawn, values in ((own.losses, points.loss), (own.slopes, points.slope)):
        misses = [
            np.interp(z, found.z, drawn[k]) - value
            for z, k, value in zip(points.z, curves, values, strict=True)
        ]
        assert np.median(np.abs(misses)) < 2e-3


@pytest.mark.parametrize(("loss", "family"), [("squared", stats.norm), ("absolute", stats.laplace)])
def test_the_assumed_density_is_the_likeliest_of_its_family(loss, family):
    run = Run(data={"name": "skewed"}, output={"loss": loss}).train(20)
    dataset, found = run.setup.dataset, density(run)
    residuals = dataset.targets[dataset.train] - run.predict(dataset.inputs[dataset.train])[:, 0]
    assert found.scale == pytest.approx(family.fit(residuals, floc=0)[1])
    assert_allclose(found.density, family.pdf(found.residual, scale=found.scale))
    share_within = np.mean(np.abs(residuals) <= found.residual[-1])
    assert found.observed.mean() * np.ptp(found.residual) == pytest.approx(share_within)


def test_a_flat_curve_costs_least_at_the_mean_when_squared_and_at_the_median_when_absolute():
    run = Run(data=STEPS)
    cost = {height: costs(run, heights=[height] * 2).curves["drawn"] for height in (11.5, 13, 14)}
    assert (cost[13].squared, cost[13].absolute) == (43 / 8, 11 / 4)
    assert min(cost, key=lambda height: cost[height].squared) == 13
    assert min(cost, key=lambda height: cost[height].absolute) == 11.5


def test_the_true_mean_and_median_each_win_their_own_cost():
    curves = costs(Run(data={"name": "skewed"}), heights=[0, 0]).curves
    assert curves["mean"].squared < curves["median"].squared
    assert curves["median"].absolute < curves["mean"].absolute


@pytest.mark.parametrize(
    "config", [{}, {"data": {"name": "blobs", "noise": 1}}, {"output": {"loss": "hinge"}}]
)
def test_the_confusion_matrix_agrees_with_the_accuracy(config):
    run = Run(config).train(3)
    found = fit(run, "test")
    assert np.trace(found.confusion) / found.total == pytest.approx(run.metrics().test_accuracy)
    assert found.confusion[0, 1] == np.sum((found.targets == 0) & (found.answers == 1))


def test_r_squared_of_a_straight_fit_is_the_squared_correlation():
    run = Run(data=STEPS, layers=[], training={"batch_size": None, "learning_rate": 0.5}).train(200)
    assert fit(run).r_squared == pytest.approx(np.corrcoef(range(4), STEPS["targets"])[0, 1] ** 2)


def test_a_view_that_does_not_suit_the_task_says_what_it_needs():
    with pytest.raises(Refused, match="regression"):
        density(Run())
    with pytest.raises(Refused, match="one input"):
        costs(Run(), heights=[0, 0])
    with pytest.raises(Refused, match="no test points"):
        fit(Run(data=STEPS), "test")
