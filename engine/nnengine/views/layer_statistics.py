"""Each layer's gradient, activations and dead units, at one set of weights."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from nnengine.backends import Indices, Matrix
from nnengine.formula.activation import activation_at, activation_named
from nnengine.model.masks import Mask
from nnengine.results import Result
from nnengine.training.probe import Probe
from nnengine.training.setup import Setup
from nnengine.views.arrays import Numbers
from nnengine.views.forward_values import affordable, inside
from nnengine.views.spread import FLAT, NO_SLOPE

_CONFIRMING = 2e9  # forward products, about 0.15 s
_AT_ONCE = 4096  # rows
_DECIMALS = 7  # to which identical units' weights agree


class LayerStatistics(Result):
    """Of one layer, over training points. Muted units are left out."""

    gradient: float
    """The length of the gradient of the mean loss by this layer's parameters."""
    dz: float
    """The typical length of one point's dz. Unlike in the gradient, points cannot cancel one another in it."""
    mean: float
    """Of its activations."""
    spread: float
    """Their standard deviation."""
    saturated: float
    """The share of z at which a squashing function is flat. Cross-entropy undoes the output's squashing."""
    dead_share: float
    dead: list[int]
    """Rectifiers that no point activates."""
    active: Numbers
    """For each unit, the share of points at which a rectifier's z is above 0, or another function is not flat."""


def statistics_of(
    probe: Probe, masks: Sequence[Mask], rows: Indices, confirmed: bool = True
) -> list[LayerStatistics]:
    """`rows` are a sample of the training rows. If `confirmed`, a unit that looks dead is tried on the others."""
    setup = probe.setup
    gradients = setup.layout.parameters(probe.gradient(setup.X, setup.Y, rows)[1])
    found = []
    for l, values in enumerate(inside(probe, setup.X[rows], ("Z", "A", "slope", "dZ"), setup.Y[rows])):
        A, hidden = values["A"], l < len(setup.activations)
        slope = values["slope"] if hidden else _output_slope(probe, setup.X[rows])
        steepest = np.abs(slope).reshape(len(A), -1, len(rows)).max(axis=1)
        unmuted = np.ones(len(A), bool)
        unmuted[list(masks[l].muted)] = False
        rectifies = hidden and setup.activations[l].rectifier
        active = (values["Z"] > 0 if rectifies else steepest >= FLAT).mean(axis=1)
        dead = np.flatnonzero(unmuted & rectifies & (steepest.max(axis=1) < NO_SLOPE))
        if confirmed and len(dead) and len(rows) < len(setup.dataset.train):
            dead = _still_dead(probe, l, dead)
        living = A[unmuted] if unmuted.any() else A
        found.append(
            LayerStatistics(
                gradient=np.sqrt(sum(np.vdot(part, part) for part in gradients[l].values())),
                dz=np.linalg.norm(values["dZ"]) * np.sqrt(len(rows)),  # dZ is that of the mean loss
                mean=living.mean(),
                spread=living.std(),
                saturated=0.0 if rectifies or not unmuted.any() else 1 - active[unmuted].mean(),
                dead_share=len(dead) / max(unmuted.sum(), 1),
                dead=dead.tolist(),
                active=active,
            )
        )
    return found


def _still_dead(probe: Probe, l: int, units: Indices) -> Indices:
    setup = probe.setup
    rows = affordable(setup, setup.dataset.train, _CONFIRMING / len(setup.activations))
    for start in range(0, len(rows), _AT_ONCE):
        slopes = probe.look(setup.X[rows[start : start + _AT_ONCE]], setup.layout.rows(l, "slope")[units])
        if not len(units := units[np.abs(slopes).max(axis=1) < NO_SLOPE]):
            break
    return units


def _output_slope(probe: Probe, X: Matrix) -> Matrix:
    head = probe.setup.head
    if head.loss == "cross_entropy":
        return np.ones((probe.setup.Y.shape[1], len(X)))
    return activation_at(activation_named(head.activation), probe.layer(X, -1, "Z"))[1]


def twins(setup: Setup, theta: Matrix, l: int) -> list[list[int]]:
    """Groups of a hidden layer's units with the same weights in and out, which training can never tell apart."""
    own = [part.reshape(len(part), -1) for part in setup.layout[l].by_unit(theta).values()]
    outgoing = setup.layout[l + 1].parameters(theta)["W"].T
    # Adding 0 turns -0 into 0, whose bytes differ.
    weights = np.hstack([*own, outgoing]).round(_DECIMALS) + 0.0
    groups = defaultdict(list)
    apart = max(setup.layout[l].carried, setup.layout[l + 1].carried)  # a skip gives each a path of its own
    for unit, row in enumerate(weights[apart:], apart):
        groups[row.tobytes()].append(unit)
    return [units for units in groups.values() if len(units) > 1]
