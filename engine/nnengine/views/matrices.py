"""The forward pass as matrices with examples for columns, what stacking them saves, and what linear layers come to."""

from collections.abc import Sequence
from time import perf_counter
from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter

from nnengine.backends import Matrix, Vector
from nnengine.config import Whole
from nnengine.data.dataset import Scaling
from nnengine.data.features import RBF
from nnengine.errors import figure, validated
from nnengine.model.kind import Kind, Layer
from nnengine.model.layers import KINDS
from nnengine.results import Result
from nnengine.runs.reading import Reading
from nnengine.training.example import Example
from nnengine.training.setup import Setup
from nnengine.views.arrays import Numbers, Table
from nnengine.views.equations import SHOWN, Worked, forward_of, names_in, notes_of, worked
from nnengine.views.forward_values import affordable, inside
from nnengine.views.trace import Point

_BUDGET = 100_000_000  # products
_ROUNDS = 3


class Batch(Example):
    examples: Annotated[Whole, Field(ge=1, le=SHOWN)] = 1
    """The columns: this example, and then training points."""


class Scaled(Result):
    """Each row of `standard` is (that row of `own` - centre) / spread."""

    names: list[str]
    own: Table
    """In the data's own units."""
    centre: Numbers
    spread: Numbers
    standard: Table

    @classmethod
    def of(cls, names: Sequence[str], own: Matrix, scaling: Scaling) -> "Scaled | None":
        """From (examples, values). None if the scaling changes nothing."""
        centre, spread = np.atleast_1d(scaling.centre, scaling.spread)
        if not centre.any() and (spread == 1).all():
            return None
        parts = {"own": own.T, "centre": centre, "spread": spread, "standard": scaling.apply(own).T}
        return cls(names=list(names[:SHOWN]), **{name: part[:SHOWN] for name, part in parts.items()})


class LayerMatrices(Result):
    shape: tuple[int, int]
    """Of the whole W."""
    W: Table
    b: Numbers
    S: Table
    """W A + b. It is Z, unless the layer normalises it."""
    to_z: list[Worked]
    """From S to Z, where they differ."""
    Z: Table
    activation: str
    pieces: int
    """The rows of Z that each unit has, of which maxout keeps the largest."""
    alpha: Numbers | None
    """Each unit's slope below zero: the leak, or what PReLU has learned."""
    muted: list[int]
    """Units whose a is held at 0."""
    H: Table
    """g(Z). It is A, unless the layer has a skip connection."""
    to_a: list[Worked]
    """From H to A, where they differ."""
    A: Table
    notes: list[str]
    """On those lines."""


class Matrices(Result):
    """Every step from the inputs to the answer, with Z = W A + b and A = g(Z) in each layer.

    Each matrix holds at most its first 32 rows and columns.
    """

    point: Point
    rows: list[int | None]
    """Each column's row in the data."""
    inputs: Table
    """In the data's own units."""
    input_count: int
    """How many inputs the data has, shown or not."""
    pixels: bool
    """Whether the inputs are a picture's, which are scaled by their least value and their range."""
    input_scaling: Scaled | None
    """Null unless the inputs are standardised."""
    features: list[str] | None
    """The formula for each row of X, in the standardised inputs x1, x2, ... Null where X is just those."""
    X: Table
    layers: list[LayerMatrices]
    target_scaling: Scaled | None
    """From the last A to the answer in the targets' own units. Null unless they are standardised."""


class Stacking(Result):
    """The same kernel, called once for each example and once for all of them. Each time is the best of three."""

    examples: int
    loop_seconds: float
    stacked_seconds: float
    largest_difference: float
    """Between their outputs."""


class Collapsed(Result):
    """The one linear map z = W x + b that the layers come to if no activation bends them."""

    linear: bool
    """Whether every hidden layer is linear."""
    sentence: str
    """What that means for this network."""
    factors: list[Table]
    """Each layer's own W, with any batch normalisation and skip folded in, and 0 for a muted unit.

    Each holds at most its first 32 rows and columns.
    """
    W: Table
    b: Numbers
    largest_difference: float
    """Between that map and the network's own logits, on training points."""


_BATCH = TypeAdapter(Batch)


def matrices(run: Reading, batch: Batch | None = None, **fields: Any) -> Matrices:
    """For instance `matrices(run, row=3, examples=4)`."""
    batch, setup = batch or validated(_BATCH, fields), run.setup
    found = batch.found(setup)
    others = [row for row in setup.dataset.train[: batch.examples].tolist() if row != found.row]
    others = others[: batch.examples - 1]
    X = np.vstack([found.X, setup.X[others]])
    dataset, probe = setup.dataset, run.trainer.probe
    inputs = np.vstack([found.input, dataset.inputs[others]])
    names = {
        name for layer in setup.layout for name in ("Z", "A", layer.sums, layer.activated, *names_in(layer))
    }
    forward = [name for name in names if not name.startswith("d")]
    return Matrices(
        point=Point.of(found),
        rows=[found.row, *others],
        inputs=inputs.T[:SHOWN],
        input_count=inputs.shape[1],
        pixels=bool(dataset.side),
        input_scaling=Scaled.of(dataset.names, inputs, dataset.input_scaling),
        features=None if setup.features.names == dataset.variables else _formulas(setup)[:SHOWN],
        X=X.T[:SHOWN],
        layers=[_layer(run, l, seen) for l, seen in enumerate(inside(probe, X, forward, most=SHOWN))],
        target_scaling=Scaled.of(dataset.target_names, run.outputs(X), dataset.target_scaling),
    )


def _layer(run: Reading, l: int, seen: dict[str, Matrix]) -> LayerMatrices:
    layer = run.setup.layout[l]
    own = layer.parameters(run.trainer.theta)
    leaks = layer.head is None and run.setup.activations[l].alpha == "fixed"
    alpha = np.full(layer.units, layer.config.leak) if leaks else own.get("alpha")
    return LayerMatrices(
        shape=own["W"].shape,
        W=own["W"][:SHOWN, :SHOWN].copy(),
        b=own["b"][:SHOWN].copy(),
        activation=layer.head.activation if layer.head else layer.config.activation,
        pieces=layer.rows_per_unit,
        alpha=None if alpha is None else alpha[:SHOWN].copy(),
        muted=sorted(run.trainer.masks[l].muted),
        S=seen[layer.sums],
        to_z=worked(layer, l, forward_of(layer, before_activation=True), seen | own),
        Z=seen["Z"],
        H=seen[layer.activated],
        to_a=worked(layer, l, forward_of(layer, before_activation=False), seen | own),
        A=seen["A"],
        notes=notes_of(layer, before_activation=True) + notes_of(layer, before_activation=False),
    )


def _formulas(setup: Setup) -> list[str]:
    """With the bumps written out."""

    def bump(centre: Vector) -> str:
        sharpness = setup.features.sharpness
        terms = (
            f"({a:.6g}*(x{n + 1}{-c:+.6g}))^2" for n, (a, c) in enumerate(zip(sharpness, centre, strict=True))
        )
        return f"exp(-{'-'.join(terms)})"

    features = setup.config.features or ()
    return [
        text for each in features for text in (map(bump, setup.features.centres) if each == RBF else [each])
    ]


@np.errstate(all="ignore")
def stacking(run: Reading) -> Stacking:
    setup, probe = run.setup, run.trainer.probe
    X, picks = setup.X[affordable(setup, setup.dataset.train, _BUDGET / 8, 1000)], setup.layout.rows(-1, "A")
    loop, stacked = [], []
    for _ in range(_ROUNDS):
        began = perf_counter()
        columns = [probe.look(X[n : n + 1], picks) for n in range(len(X))]
        between = perf_counter()
        A = probe.look(X, picks)
        stacked.append(perf_counter() - between)
        loop.append(between - began)
    return Stacking(
        examples=len(X),
        loop_seconds=min(loop),
        stacked_seconds=min(stacked),
        largest_difference=np.abs(np.hstack(columns) - A).max(),
    )


@np.errstate(all="ignore")
def collapsed(run: Reading) -> Collapsed:
    """W = W[L] ... W[1], and b = b[L] + W[L] b[L-1] + ... A maxout unit counts as its first piece."""
    setup, factors, biases = run.setup, [], []
    for layer, mask in zip(setup.layout, run.trainer.masks, strict=True):
        W, b = _as_linear(layer, run.trainer.theta)
        heard = ~np.isin(np.arange(layer.units), list(mask.muted))
        factors.append(W * heard[:, None])
        biases.append(b * heard)
    W, b = factors[-1], biases[-1]
    for l in reversed(range(len(factors) - 1)):
        W, b = W @ factors[l], b + W @ biases[l]
    X = setup.X[affordable(setup, setup.dataset.train, _BUDGET / 4, 1000)]
    gap = np.abs(W @ X.T + b[:, None] - run.trainer.probe.layer(X, -1, "Z")).max()
    linear = all(activation.name == "linear" for activation in setup.activations)
    linear = linear and setup.layout.piecewise_linear
    folded = [kind.name for kind in KINDS if any(_folds(kind, layer) for layer in setup.layout)]
    sentence = _of_one_map(setup) if linear else _of_the_bends(setup, gap)
    return Collapsed(
        linear=linear,
        sentence=f"{sentence} Each W here includes its {' and '.join(folded)}." if folded else sentence,
        factors=[factor[:SHOWN, :SHOWN] for factor in factors],
        W=W,
        b=b,
        largest_difference=gap,
    )


def _as_linear(layer: Layer, theta: Vector) -> tuple[Matrix, Vector]:
    own = layer.parameters(theta)
    W, b = own["W"], own["b"]
    for scale, shift in (kind.as_affine(own) for kind in layer.kinds if kind.as_affine):
        W, b = scale[:, None] * W, scale * b + shift
    W, b = W[:: layer.rows_per_unit], b[:: layer.rows_per_unit]
    return (W + np.eye(*W.shape) if layer.carried else W), b


def _folds(kind: Kind, layer: Layer) -> bool:
    return kind in layer.kinds and bool(kind.as_affine or kind.carries(layer))


def _of_one_map(setup: Setup) -> str:
    dataset = setup.dataset
    shape = "boundary" if dataset.classes else "fit"
    if not _has_linear_features(setup):
        rest = f". Its {shape} can still curve, because the features in x are curved."
    elif dataset.classes or setup.head.activation == "linear":
        rest = f", so its {shape} is {'straight' if dataset.classes or len(dataset.bounds) == 1 else 'flat'}."
    else:
        rest = f". Only the output's {setup.head.activation} bends its fit."
    return f"The whole network is the one map z = Wx + b{rest}"


def _of_the_bends(setup: Setup, gap: float) -> str:
    without = " and ".join(
        ["Without its activations", *(kind.name for kind in setup.layout.kinds if kind.curves)]
    )
    if any(layer.rows_per_unit > 1 for layer in setup.layout):
        without += ", and with only the first piece of each maxout unit,"
    return (
        f"{without} the network would be just z = Wx + b. "
        f"Its own z differs from that by up to {figure(gap, 3)}."
    )


def _has_linear_features(setup: Setup) -> bool:
    """Whether, between any two inputs, the features at the middle are the mean of those at the ends."""
    low, high = setup.dataset.bounds.T
    ends = np.random.default_rng(0).uniform(low, high, (2, 16, len(low)))
    left, right, middle = (setup.features(inputs) for inputs in (*ends, ends.mean(axis=0)))
    return bool((np.abs(left + right - 2 * middle) <= 1e-9 * np.abs(left).max(axis=0)).all())
