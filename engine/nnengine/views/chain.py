"""The chain rule for one unit or one weight: its factors, and the paths that add up."""

from typing import Any

import numpy as np
from pydantic import TypeAdapter

from nnengine.edits.operations import Index, check_position
from nnengine.errors import validated
from nnengine.results import Result
from nnengine.runs.reading import Reading
from nnengine.training.example import Example
from nnengine.views.finite_differences import Nudger
from nnengine.views.trace import Point, traced

PATHS = 8


class Link(Example):
    """A unit, or with `source`, one of its weights."""

    layer: Index = 0
    unit: Index = 0
    source: Index | None = None
    """Which of the layer's inputs the weight comes from. Left out, the chain ends at the unit's bias."""


class Path(Result):
    """One outgoing edge. To a maxout unit, it is that of the winning piece."""

    unit: int
    weight: float
    dz: float
    """At its far end. If that layer normalises, this is its ds."""
    product: float


class Chain(Result):
    """gradient = ds * carried, and in a hidden layer dz = da * slope, with da the sum over the paths."""

    point: Point
    layer: int
    unit: int
    source: int | None
    piece: int
    """The winning piece of a maxout unit, whose weight this is; the other pieces get no gradient."""
    paths: list[Path]
    """The 8 that carry most, in order of their units."""
    other_paths: float
    """What the rest add up to."""
    skipped: float | None
    """What comes back along a skip connection that carries this unit on. It adds to the paths."""
    da: float | None
    slope: float | None
    dz: float
    ds: float
    """It is dz, unless the layer normalises."""
    carried: float
    """The value that the weight multiplies; 1 for the bias."""
    gradient: float
    da_difference: float | None
    difference: float
    """The finite difference that checks `gradient`."""


_LINK = TypeAdapter(Link)


@np.errstate(all="ignore")
def chain(run: Reading, link: Link | None = None, **fields: Any) -> Chain:
    """For instance `chain(run, row=3, layer=0, unit=1, source=0)`."""
    link = link or validated(_LINK, fields)
    l, unit, source, layers = link.layer, link.unit, link.source, run.setup.layout
    check_position("layer", l, len(layers), "layers")
    check_position("unit", unit, layers[l].units, "units in that layer")
    check_position("source", source or 0, layers[l].inputs, "inputs in that layer")
    found = link.found(run.setup)
    whole, nudger = traced(run, found), Nudger(run, found)

    def winners(l: int) -> Any:
        """The row of z that each unit passes on."""
        z = whole.layers[l].z.reshape(layers[l].units, -1)
        return np.arange(len(z)) * z.shape[1] + z.argmax(axis=1)

    own, row, W, b = whole.layers[l], int(winners(l)[unit]), nudger.layers[l]["W"], nudger.layers[l]["b"]
    paths, others, skipped, da_difference = [], 0.0, None, None
    if own.da is not None:
        unmuted = unit not in run.trainer.masks[l].muted
        above, outgoing = whole.layers[l + 1], nudger.layers[l + 1]["W"][:, unit] * unmuted
        weights, dz = outgoing[winners(l + 1)], above.ds[winners(l + 1)]
        order = np.argsort(-np.abs(weights * dz), kind="stable")
        paths = [
            Path(unit=k, weight=weights[k], dz=dz[k], product=weights[k] * dz[k])
            for k in sorted(order[:PATHS].tolist())
        ]
        others = np.delete(outgoing * above.ds, winners(l + 1)[order[:PATHS]]).sum()
        da_difference = nudger.output_of(l, unit) * unmuted
        if above.da is not None and unit < layers[l + 1].carried:
            skipped = above.da[unit] * unmuted
    below = whole.layers[l - 1].a if l else whole.x
    return Chain(
        point=Point.of(found),
        layer=l,
        unit=unit,
        source=source,
        piece=row % layers[l].rows_per_unit,
        paths=paths,
        other_paths=others,
        skipped=skipped,
        da=None if own.da is None else own.da[unit],
        slope=None if own.slope is None else own.slope[row],
        dz=own.dz[row],
        ds=own.ds[row],
        carried=1.0 if source is None else below[source],
        gradient=own.db[row] if source is None else own.dW[row, source],
        da_difference=da_difference,
        difference=nudger.along(b[row : row + 1] if source is None else W[row, source : source + 1]),
    )
