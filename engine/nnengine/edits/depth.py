"""Keeping a network's function when a layer is inserted or removed.

An inserted layer starts by passing its inputs on. The layer above the change is then refitted, by least
squares, to give the z that it gave before. That is exact wherever a linear map can do it.
"""

from functools import cached_property

import numpy as np

from nnengine.backends import Matrix, Vector
from nnengine.edits.ascent import Ascent
from nnengine.formula.activation import activation_at
from nnengine.model.kind import Layer
from nnengine.registries.activations import Activation
from nnengine.training.setup import Setup, spread_over

# How much a smooth activation's slope may vary over the range in use; tanh's does so from -1.2 to 1.2. Less would
# keep the function better, but the layer above would need such large weights that the next few updates wreck it.
_BEND, _REACH = 0.45, 1.2
_PAST_THE_KNEE = 0.5  # from here up, a smooth rectifier is nearly the identity
_WIDE = 64  # inputs, from which the time of a fit matters
_QUIET = 0.1  # a z at which every named activation but the step has a slope


class Sample:
    """Features to fit on: training rows, and with a small weight, points from all over the plot."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup

    @cached_property
    def data(self) -> Matrix:
        return self.setup.X[spread_over(self.setup.dataset.train, 512)]

    @cached_property
    def X(self) -> Matrix:
        low, high = self.setup.dataset.bounds.T
        anywhere = self.setup.features(np.random.default_rng(0).uniform(low, high, (1024, len(low))))
        return np.vstack([self.data, anywhere[np.isfinite(anywhere).all(axis=1)]])

    @cached_property
    def weights(self) -> Vector:
        return np.where(np.arange(len(self.X)) < len(self.data), 1.0, 2e-6 * len(self.data))


def pass_through(probe: Ascent, l: int, sample: Sample, inputs: int | None) -> int:
    """Make layer l's first units hand on its first `inputs` inputs, and return how many units that takes."""
    layout = probe.setup.layout
    layer = layout[l]
    if layer.carried:  # its skip hands them on, so it need only keep out of the way
        quieten(layer, probe.theta, range(max(layer.carried, layout[l + 1].carried)))
        return min(layer.carried, inputs or layer.carried)
    own = layer.by_unit(probe.theta)
    W, b = own["W"], own["b"]
    A = np.nan_to_num(probe.layer(sample.X, l, "A_prev")[:inputs])
    on_data = A[:, : len(sample.data)]
    directions = np.eye(len(A))
    if len(W) < len(A):  # too narrow for all of them: take the principal components
        directions = np.linalg.eigh(np.cov(on_data, bias=True))[1].T[::-1][: len(W)]
    activation = probe.setup.activations[l]
    if activation.piecewise_linear:  # each of these is the identity above 0
        lowest = (directions @ A).min(axis=1)
        shift = -1.25 * np.minimum(lowest, 0) if activation.name not in ("linear", "maxout") else 0 * lowest
    elif activation.rectifier:
        shift = _PAST_THE_KNEE - (directions @ on_data).min(axis=1)
    else:
        z, (centre, reach) = directions @ on_data, _straightest(activation)
        gain = reach / np.maximum(np.ptp(z, axis=1) / 2, _REACH)
        directions, shift = gain[:, None] * directions, centre - gain * z.mean(axis=1)
    carriers = len(directions)
    W[:carriers] = 0
    W[:carriers, :, : len(A)], b[:carriers] = directions[:, None], shift[:, None]
    for kind in layer.kinds:
        if kind.pass_on:
            kind.pass_on(
                layer.parameters(probe.theta), np.nan_to_num(probe.layer(sample.data, l, layer.sums))
            )
    return carriers


def quieten(layer: Layer, theta: Vector, units: range) -> None:
    """Give these units a constant z, which the biases above can make up for, at which they can still learn."""
    own, chosen = layer.by_unit(theta), slice(units.start, units.stop)
    own[layer.last_to("scale")][chosen] = 0
    own[layer.last_to("shift")][chosen] = _QUIET / np.arange(1, layer.rows_per_unit + 1)


def _straightest(activation: Activation) -> tuple[float, float]:
    """The middle of its straightest stretch, and how far that reaches each way."""

    def bend(centre: float, reach: float = _REACH) -> float:
        slopes = activation_at(activation, centre + np.linspace(-reach, reach, 9))[1]
        return float((slopes.std() + 0.02 / reach) / (abs(slopes.mean()) + 1e-9))

    centre = min((0.0, 0.7, -0.7, 1.5, -1.5), key=bend)
    return centre, 2 * _REACH if bend(centre, 2 * _REACH) <= _BEND else _REACH


def refit(
    probe: Ascent, l: int, sample: Sample, inputs: int | None, wanted: Matrix, former: Matrix | None
) -> None:
    """Fit layer l's first units to `wanted`, which is (units, pieces, examples), from its first `inputs` inputs.

    `former` weights on those inputs, if it had any, stand wherever the sample says nothing.
    """
    units, pieces, _ = wanted.shape
    A, Z = probe.layer(sample.X, l, "A_prev")[:inputs].T, wanted.reshape(units * pieces, -1).T
    if not all(np.abs(M).max() < 1e30 for M in (A, Z)):
        return
    mean_A, mean_Z = (sample.weights @ M / sample.weights.sum() for M in (A, Z))
    A, Z = (np.sqrt(sample.weights)[:, None] * M for M in (A - mean_A, Z - mean_Z))
    sizes, directions, along, unexplained = _decomposed(A, Z)
    # Damp the fit as far as it is inexact anyway, or near-copies among the inputs get huge, opposed weights.
    damping = 0.01 * unexplained * np.sum(sizes**2) / A.shape[1]
    fitted = (along * (sizes / (sizes**2 + damping))) @ directions
    if former is not None:
        former = former.reshape(fitted.shape)
        fitted += former - former @ directions.T @ directions
    own = probe.setup.layout[l].by_unit(probe.theta)
    W, b = own["W"], own["b"]
    W[:units, :pieces] = 0
    W[:units, :pieces, : A.shape[1]] = fitted.reshape(units, pieces, -1)
    b[:units, :pieces] = (mean_Z - fitted @ mean_A).reshape(units, pieces)


def _decomposed(A: Matrix, Z: Matrix) -> tuple[Vector, Matrix, Matrix, float]:
    """From the SVD A = U diag(sizes) directions: those two, Zᵀ U, and the share of Z that lies outside U."""
    whole = max(np.sum(Z**2), 1e-300)
    if (
        A.shape[1] > _WIDE
    ):  # this is much quicker, and loses only the directions that are a millionth of the largest
        squares, vectors = np.linalg.eigh(A.T @ A)
        real = squares > 1e-12 * squares[-1]
        sizes, directions = np.sqrt(squares[real]), vectors[:, real].T
        along = Z.T @ A @ directions.T / sizes
        return sizes, directions, along, max(1 - np.sum(along**2) / whole, 0)
    U, sizes, directions = np.linalg.svd(A, full_matrices=False)
    real = sizes > 1e-12 * sizes[0]
    along = Z.T @ U[:, real]
    return sizes[real], directions[real], along, np.sum((Z - U[:, real] @ along.T) ** 2) / whole
