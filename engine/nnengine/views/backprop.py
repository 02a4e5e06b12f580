"""Back-propagation through one layer, with its Jacobians, and a finite difference beside each result."""

from typing import Any

import numpy as np
from pydantic import TypeAdapter

from nnengine.config import Flag
from nnengine.edits.operations import Index, check_position
from nnengine.errors import validated
from nnengine.model.layers.dense import DENSE
from nnengine.results import Result
from nnengine.runs.reading import Reading
from nnengine.training.descent import Descended, Descent, descended
from nnengine.training.example import Example, Found
from nnengine.views.arrays import Numbers, Table
from nnengine.views.equations import SHOWN, Worked, back_of, forward_of, names_in, notes_of, symbol, worked
from nnengine.views.finite_differences import EPSILON, Nudger
from nnengine.views.forward_values import inside
from nnengine.views.output_gradient import jacobian, scored
from nnengine.views.trace import LayerTrace, OwnGradients, Point, Trace, traced

CHECKED = 8  # rows and columns that get a finite difference, where that is affordable
_BUDGET = 10_000_000  # parameters times finite differences of dW


class Stage(Example):
    layer: Index | None = None
    """Left out, the output layer."""
    updates: Flag = False
    """Also give the update of every parameter in every layer."""


class Update(Result):
    """after = before - rate * direction. A vector is one column."""

    layer: int
    name: str
    """Such as W, b or alpha."""
    symbol: str
    before: Table
    gradient: Table
    g: Table
    """What the optimiser is given: the gradient with any penalties and clipping."""
    m: Table | None
    v: Table | None
    """The optimiser's running averages before this update, where it keeps them."""
    direction: Table
    """It includes any weight decay. It is 0 for what is frozen or cut, and under L1 it stops a weight at 0."""
    after: Table


class Differences(OwnGradients):
    """Finite differences, for the first few rows and columns."""

    da: Numbers
    dz: Numbers
    ds: Numbers
    """And so db, since a bias adds straight to s."""
    dW: Table


class Working(LayerTrace):
    """Each array holds at most its first 32 rows and columns."""

    point: Point
    layer: int
    loss: float
    W: Table
    b: Numbers
    below: Numbers
    """The a of the layer below, or x."""
    onward: Table | None
    """The Jacobian of the next layer's s by this layer's a. It is that layer's W, with 0 for a muted unit."""
    dz_above: Numbers | None
    """The next layer's ds, which is its dz unless it normalises."""
    skipped: Numbers | None
    """What comes back along the next layer's skip connection, if it has one: its own da."""
    da: Numbers
    jacobian: Table
    """Of a by z: the slopes on its diagonal, for maxout a 1 at each winning piece, and for softmax diag(a) - a aᵀ."""
    to_z: list[Worked]
    """From s to z, where they differ."""
    to_a: list[Worked]
    """From h to a, where they differ."""
    with_dz: list[Worked]
    """The gradients of the activation's own parameters."""
    to_ds: list[Worked]
    """From dz to ds, with the gradients of the parameters between them."""
    notes: tuple[list[str], list[str]]
    """On `to_z`, and on `to_a`."""
    differences: Differences
    W_after: Table
    """After the edit `descend` on this example."""
    b_after: Numbers
    loss_after: float
    descent: Descent
    updates: list[Update]


_STAGE = TypeAdapter(Stage)


@np.errstate(all="ignore")
def backprop(run: Reading, stage: Stage | None = None, **fields: Any) -> Working:
    """For instance `backprop(run, row=3, layer=0)`."""
    stage = stage or validated(_STAGE, fields)
    last = len(run.config.layers)
    l = last if stage.layer is None else stage.layer
    check_position("layer", l, last + 1, "layers")
    found = stage.found(run.setup)
    whole, nudger = traced(run, found), Nudger(run, found)
    own, W, b = whole.layers[l], nudger.layers[l]["W"], nudger.layers[l]["b"]
    arrays = dict(own) | {"W": W, "b": b, "below": whole.layers[l - 1].a if l else whole.x}
    arrays["skipped"] = None
    if own.slope is None:
        arrays |= {"onward": None, "dz_above": None, "jacobian": jacobian(run.setup.head, own.z, own.a)}
        arrays["da"] = scored(run.setup.head, own.a, whole.y)[1]
    else:
        units = np.arange(len(own.a))[:SHOWN]
        heard = ~np.isin(units, list(run.trainer.masks[l].muted))
        owner = np.arange(len(own.z))[:SHOWN] // (len(own.z) // len(own.a))
        arrays["onward"] = nudger.layers[l + 1]["W"][:, :SHOWN] * heard
        arrays["dz_above"] = whole.layers[l + 1].ds
        if carried := run.setup.layout[l + 1].carried:
            arrays["skipped"] = (
                np.pad(np.asarray(whole.layers[l + 1].da)[:carried], (0, len(own.a)))[units] * heard
            )
        arrays["jacobian"] = np.where(units[:, None] == owner, own.slope[:SHOWN], 0.0)
    arrays = {name: _corner(part) for name, part in arrays.items()}
    differences = _differences(run, nudger, l, whole)
    equations = _equations(run, l, found, own, differences)
    step = descended(run.trainer, found)
    nudger.probe.theta[:] = step.arrays[0]
    return Working(
        **arrays,
        **equations,
        point=Point.of(found),
        layer=l,
        loss=whole.loss,
        differences=differences,
        W_after=_corner(W),
        b_after=_corner(b),
        loss_after=nudger.loss(),
        descent=step.descent,
        updates=_updates(run, step) if stage.updates else [],
    )


def _equations(
    run: Reading, l: int, found: Found, own: LayerTrace, differences: Differences
) -> dict[str, Any]:
    layer = run.setup.layout[l]
    values = (
        inside(run.trainer.probe, found.X, {"Z", *names_in(layer)}, found.Y)[l] if names_in(layer) else {}
    )
    values |= layer.parameters(run.trainer.theta)
    gradients = [f"d{name}" for name in layer.learned(run.trainer.theta) if name not in DENSE.parameters]
    values |= {name: getattr(own, name) for name in gradients}
    nudged = {name: getattr(differences, name) for name in gradients} | {f"d{layer.sums}": differences.ds}
    return {
        "to_z": worked(layer, l, forward_of(layer, before_activation=True), values),
        "to_a": worked(layer, l, forward_of(layer, before_activation=False), values),
        "with_dz": worked(layer, l, back_of(layer, before_activation=False), values, nudged),
        "to_ds": worked(layer, l, back_of(layer, before_activation=True), values, nudged),
        "notes": (notes_of(layer, before_activation=True), notes_of(layer, before_activation=False)),
    }


def _updates(run: Reading, step: Descended) -> list[Update]:
    vectors = dict(zip(("before", "m", "v"), run.trainer.arrays, strict=False))
    vectors |= {"gradient": step.gradient, "g": step.g, "direction": step.direction, "after": step.arrays[0]}
    updates = []
    for l, layer in enumerate(run.setup.layout):
        for name, own in layer.learned(step.g).items():
            tables = {"m": None, "v": None} | {
                field: _corner(layer.parameters(vector)[name].reshape(len(own), -1))
                for field, vector in vectors.items()
            }
            updates.append(Update(layer=l, name=name, symbol=symbol(layer, l, name), **tables))
    return updates


def _corner(part: Any) -> Any:
    return None if part is None else part[(slice(SHOWN),) * part.ndim].copy()


def _differences(run: Reading, nudger: Nudger, l: int, whole: Trace) -> Differences:
    count = int(np.clip(np.sqrt(_BUDGET / run.setup.cost), 2, CHECKED))
    if l < len(run.config.layers):
        muted, units = run.trainer.masks[l].muted, range(min(run.config.layers[l].units, count))
        da = np.array([0.0 if unit in muted else nudger.output_of(l, unit) for unit in units])
    else:
        above, below = (
            scored(run.setup.head, whole.layers[l].a + by, whole.y)[0] for by in (EPSILON, -EPSILON)
        )
        da = (above - below)[:count] / (2 * EPSILON)
    layer = run.setup.layout[l]
    found = {
        f"d{name}": nudger.each(part[(slice(count),) * part.ndim])
        for name, part in layer.learned(nudger.probe.theta).items()
    }
    dz = found[f"d{layer.last_to('shift')}"]
    return Differences(da=da, dz=dz, ds=found.pop("db"), **found)
