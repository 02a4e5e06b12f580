"""Where a layer's z fall, which shows saturation and dead units."""

import math
from dataclasses import dataclass, field

import numpy as np
from typing_extensions import TypedDict

from nnengine.backends import Matrix, Vector
from nnengine.formula.activation import activation_at
from nnengine.registries.activations import ACTIVATIONS
from nnengine.runs.reading import Reading
from nnengine.training.setup import spread_over

BINS = 40
FLAT = 0.02  # a squashing function is saturated where its slope is smaller
NO_SLOPE = 1e-4  # well below the usual leak, which keeps a rectifier learning
_DRAWN = 8  # PReLU's units that get a curve
_ROWS, _NUMBERS = 256, 16_000


class Polyline(TypedDict):
    """A function of straight pieces, by its corners. A corner comes twice, with the slope on either side."""

    name: str
    z: list[float]
    a: list[float]
    slope: list[float] | None  # None for one of maxout's pieces, which is only a guide


@dataclass(frozen=True)
class Spread:
    reach: float  # the bins cover -reach to reach, and the outer two take what lies beyond
    shares: Vector
    flat: float  # the share of z at which the activation is flat
    alphas: Vector  # PReLU's slopes
    active: float | None = None  # of a rectifier: the share of z above 0
    curves: list[Polyline] = field(default_factory=list)  # of a function whose shape is learned


def spread(run: Reading, l: int, unit: int | None = None) -> Spread:
    """Of one unit, or of the whole layer. For maxout it is always one unit's."""
    setup, layer = run.setup, run.setup.layout[l]
    own = layer.by_unit(run.trainer.theta)
    W, b, alphas = own["W"], own["b"], np.ravel(own.get("alpha", []))
    X = setup.X[spread_over(setup.dataset.train, min(_ROWS, _NUMBERS // len(b)))]
    if layer.rows_per_unit > 1:
        # Through the mean of the layer's inputs, along the direction in which the pieces differ most.
        W, b, A = W[unit or 0], b[unit or 0], np.nan_to_num(run.trainer.probe.layer(X, l, "A_prev"))
        if layer.sums != "Z":  # the pieces are reworked sums, so take the planes that come nearest to them
            Z = np.nan_to_num(run.trainer.probe.layer(X, l, "Z")).reshape(layer.units, len(b), -1)[unit or 0]
            planes = np.linalg.lstsq(np.column_stack([A.T, np.ones(len(X))]), Z.T)[0].T
            W, b = planes[:, :-1], planes[:, -1]
        direction = np.linalg.svd(W - W.mean(axis=0), full_matrices=False)[2][0]
        # One input keeps its own sense. Several have none, so the picture is only kept from flipping.
        direction *= np.sign(direction[0] if len(direction) == 1 else direction @ (W[0] - W[-1])) or 1
        mean = A.mean(axis=1)
        reach, shares = _binned(direction @ (A - mean[:, None]))
        pieces = np.column_stack([W @ direction, W @ mean + b])
        return Spread(reach, shares, 0.0, alphas, curves=_maxout(pieces, reach))
    units = slice(None) if unit is None else slice(unit, unit + 1)
    has_slope = setup.layout.holds(l, "slope")
    picks = np.concatenate(
        [setup.layout.rows(l, name)[units] for name in ("Z", "slope" if has_slope else "A")]
    )
    Z, slope = run.trainer.probe.look(X, picks).reshape(2, -1)
    if not has_slope:  # softmax, in which an output a changes with its own z by a (1 - a)
        slope = slope * (1 - slope)
    rectifies = l < len(setup.activations) and setup.activations[l].rectifier
    reach, shares = _binned(Z)
    flat = _share(np.abs(slope) < (NO_SLOPE if rectifies else FLAT))
    learned = list(enumerate(alphas))[units][:_DRAWN]
    curves = [_prelu(n, alpha, reach) for n, alpha in learned]
    return Spread(reach, shares, flat, alphas[units], _share(Z > 0) if rectifies else None, curves)


def _share(truths: Vector) -> float:
    return int(np.count_nonzero(truths)) / len(truths)


def _polyline(name: str, z: Vector, a: Vector, slope: Vector | None = None) -> Polyline:
    def short(values: Vector) -> list[float]:
        return np.nan_to_num(values).round(4).tolist()  # type: ignore[no-any-return]

    return Polyline(name=name, z=short(z), a=short(a), slope=None if slope is None else short(slope))


def _prelu(unit: int, alpha: float, reach: float) -> Polyline:
    z = np.array([-reach, -1e-9, 1e-9, reach])
    return _polyline(f"unit {unit + 1}: g", z, *activation_at(ACTIVATIONS["prelu"], z, alpha))


@np.errstate(all="ignore")
def _maxout(pieces: Matrix, reach: float) -> list[Polyline]:
    """Each piece, and then their maximum, which bends only where two of them cross."""
    slopes, heights = pieces.T
    crossings = (heights[:, None] - heights) / (slopes - slopes[:, None])
    corners = np.unique([-reach, reach, *crossings[np.abs(crossings) < reach]])
    winners = (np.outer((corners[:-1] + corners[1:]) / 2, slopes) + heights).argmax(axis=1)
    starts = np.flatnonzero(np.diff(winners, prepend=-1))
    z, winners = np.append(corners[starts], reach).repeat(2)[1:-1], winners[starts].repeat(2)
    ends = np.array([-reach, reach])
    guides = [
        _polyline(f"piece {k + 1}", ends, slope * ends + height) for k, (slope, height) in enumerate(pieces)
    ]
    return [*guides, _polyline("g", z, slopes[winners] * z + heights[winners], slopes[winners])]


def _binned(z: Vector) -> tuple[float, Vector]:
    size = np.fmin(np.abs(z), 1e30)
    kept = len(z) * 19 // 20
    size.partition(kept)
    reach = 2.0 ** math.ceil(math.log2(max(size[kept], 4.0)))
    bins = np.fmax(np.fmin((z + reach) * (BINS / 2 / reach), BINS - 1), 0).astype(np.intp)
    return reach, np.bincount(bins, minlength=BINS) / len(z)
