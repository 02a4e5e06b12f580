"""Where units switch: each first-layer unit's line, and the exact linear regions of a piecewise-linear network."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field, TypeAdapter

from nnengine.backends import Matrix
from nnengine.config import Model, Number
from nnengine.errors import Refused, shown, validated
from nnengine.formula.activation import activation_at
from nnengine.registries.activations import ACTIVATIONS
from nnengine.results import Result
from nnengine.runs.reading import Reading
from nnengine.training.setup import Setup
from nnengine.views.arrays import Numbers, Table
from nnengine.views.equations import SHOWN
from nnengine.views.images import is_mapped
from nnengine.views.plane import Slice, plane
from nnengine.views.polygons import Polygons, levelled

MOST_REGIONS = 5000
_BUDGET = 12_000_000  # numbers copied while cutting
_MESH = 24  # squares across the plot, where features bend the lines
_X, _Y, _SHADE, _Z = range(4)  # the columns of a corner; the z still to cut by come last
_GOLDEN = (5**0.5 - 1) / 2
_WITHIN = "Within a region no unit switches, so the output's z is one plain linear map."
_TOO_MANY = "There are too many to draw. These are the cuts found so far."


class Area(Model):
    slice: Slice | None = None
    bounds: Annotated[tuple[tuple[Number, Number], ...], Field(max_length=2)] | None = None
    """A low and a high for each plotted input. Left out, the plot's."""


class Line(Result):
    unit: int
    segments: Table
    """Rows of x, y, x, y along z = 0, or for maxout, along ties for the largest piece."""


class Regions(Result):
    """On the plot. With one input, y runs from 0 to 1 and means nothing."""

    lines: list[Line]
    """Of the first layer's first 32 units."""
    count: int | None
    """The areas in which every unit keeps to one piece. Null unless the network is piecewise linear."""
    piecewise: bool
    """Whether every layer is piecewise linear. Regions also need features that are linear in the inputs."""
    sentence: str
    """What the regions are, or why there are none."""
    exact: bool
    """False where there are too many to finish, and `count` is only those found so far."""
    by_layer: list[int]
    """The count after each hidden layer's cuts."""
    corners: Table
    """Rows of x and y, region after region."""
    sizes: Numbers
    """Each region's number of corners."""
    shades: Numbers
    """From 0 to 1, the same for as long as a region keeps its pieces."""


_AREA = TypeAdapter(Area)


@np.errstate(all="ignore")
def regions(run: Reading, area: Area | None = None, **fields: Any) -> Regions:
    """For instance `regions(run)` or `regions(run, bounds=[(0, 1)])`."""
    area = area or validated(_AREA, fields)
    if is_mapped(run.setup, area.slice):
        raise Refused(
            "Regions lie on a plane of two inputs, and pictures have none; name two pixels in slice.axes."
        )
    setup, over = run.setup, plane(run.setup.dataset, area.slice)
    bounds, plotted = over.bounds if area.bounds is None else area.bounds, len(over.bounds)
    if len(bounds) != plotted or any(low >= high for low, high in bounds):
        raise Refused(
            f"bounds is {shown(area.bounds)}; it needs a low and a higher high for {plotted} inputs."
        )
    box = np.vstack([bounds, [0, 1]])[:2]

    def features(cells: Polygons) -> Matrix:
        return setup.features(over.lift(cells.corners[:, :plotted]))

    def with_z(cells: Polygons, l: int, units: int) -> Polygons:
        picks = setup.layout.rows(l, "Z")[: units * setup.layout[l].rows_per_unit]
        Z = run.trainer.probe.look(features(cells), picks)
        return Polygons(np.hstack([cells.corners[:, :_Z], Z.T]), cells.sizes)

    def unshaded(across: int) -> Polygons:
        cells = Polygons.tiling(box, across)
        return Polygons(np.pad(cells.corners, [(0, 0), (0, 1)]), cells.sizes)

    sample = unshaded(7)
    straight = _is_affine(sample.corners, features(sample))
    flat = straight and not any(kind.curves for kind in setup.layout[0].kinds)  # the first layer's z
    mesh = unshaded(1 if flat else int(np.clip(np.sqrt(5 * _BUDGET / setup.cost), 6, _MESH)))
    lines = _lines(with_z(mesh, 0, SHOWN), setup.layout[0].rows_per_unit)
    piecewise = setup.layout.piecewise_linear
    if not (straight and piecewise):
        nothing = np.zeros(0)
        return Regions(
            lines=lines,
            piecewise=piecewise,
            sentence=_why_none(setup, straight),
            count=None,
            exact=True,
            by_layer=[],
            corners=np.zeros((0, 2)),
            sizes=nothing,
            shades=nothing,
        )

    cells, by_layer, work, exact = mesh, [], 0.0, True
    for l, layer in enumerate(run.config.layers):
        work += len(cells.corners) * (setup.cost / 30 + setup.layout[l].rows)
        exact = exact and work < _BUDGET
        if not exact:
            break
        cells, pieces = with_z(cells, l, layer.units), setup.layout[l].rows_per_unit
        bends = layer.activation != "linear" and (layer.activation, layer.leak) != ("leaky_relu", 1)
        for unit in reversed(range(layer.units * bends)):
            work += (cells.corners.size + 2000) * max(pieces * (pieces - 1), 2)
            if work > _BUDGET or len(cells.sizes) > MOST_REGIONS or not np.isfinite(cells.corners).all():
                exact = False
                break
            if unit not in run.trainer.masks[l].muted:
                cells = _cut(cells, pieces, shade=_GOLDEN * (1 + unit + 7.3 * l) ** 1.5)
            cells = Polygons(cells.corners[:, :-pieces], cells.sizes)
        by_layer.append(len(cells.sizes))
    return Regions(
        lines=lines,
        piecewise=piecewise,
        sentence=_WITHIN if exact else _TOO_MANY,
        count=len(cells.sizes),
        exact=exact,
        by_layer=by_layer,
        corners=cells.corners[:, :_SHADE].copy(),
        sizes=cells.sizes,
        shades=cells.corners[cells.starts, _SHADE] % 1,
    )


def _why_none(setup: Setup, straight: bool) -> str:
    if not straight:
        return (
            "These features are curved, so there are no linear regions. Use only the raw inputs to see some."
        )
    if curved := [kind.name for kind in setup.layout.kinds if kind.curves]:
        return (
            f"With {curved[0]}, z is no linear function of a layer's inputs, so there are no linear regions."
        )
    activation = next(each for each in setup.activations if not each.piecewise_linear)
    slopes = activation_at(activation, np.linspace(-4, 4, 200))[1]
    name = activation.label if activation.name in ACTIVATIONS else "This formula"
    if not slopes.any():
        nature = f"{name} only jumps, and has no slope between its jumps."
    elif len(np.unique(slopes.round(9))) > 10:
        nature = f"{name} is curved, so the network bends between its units' lines too."
    else:
        nature = f"{name} has straight pieces, but regions are counted only for the built-in functions."
    return f"{nature} With ReLU or maxout, the lines cut the plot into linear regions."


def _is_affine(corners: Matrix, X: Matrix) -> bool:
    places = corners[:, :_SHADE] - corners[:, :_SHADE].mean(axis=0)
    design = np.column_stack([places / np.abs(places).max(axis=0), np.ones(len(places))])
    if not (np.isfinite(X).all() and np.isfinite(design).all()):
        return False
    misfit = design @ np.linalg.lstsq(design, X)[0] - X
    return bool((np.abs(misfit) <= 1e-9 * np.abs(X).max(axis=0)).all())


def _rivals(cells: Polygons, pieces: int) -> Matrix:
    """The last unit's pieces. A unit with one z switches where z passes 0, as if 0 were a piece."""
    z = cells.corners[:, -pieces:]
    return z if pieces > 1 else np.hstack([np.zeros_like(z), z])


def _cut(cells: Polygons, pieces: int, shade: float = 0.0) -> Polygons:
    """Split every polygon by which of the last unit's pieces wins. A tie goes to the first, as in the kernel."""
    parts = []
    for winner in range(max(pieces, 2)):
        part = cells
        for rival in range(max(pieces, 2)):
            if rival != winner:
                z = _rivals(part, pieces)
                part = part.where(z[:, winner] - z[:, rival], strictly=rival < winner)
        part.corners[:, _SHADE] += winner * shade
        parts.append(part)
    return Polygons.joined(parts)


def _lines(mesh: Polygons, pieces: int) -> list[Line]:
    lines = []
    for unit in range((mesh.corners.shape[1] - _Z) // pieces):
        columns = [_X, _Y, _SHADE, *(_Z + unit * pieces + np.arange(pieces))]
        cells = _cut(Polygons(mesh.corners[:, columns], mesh.sizes), pieces)
        z = np.sort(_rivals(cells, pieces), axis=1)
        lead = levelled(z[:, -1] - z[:, -2])
        start, end = cells.corners[:, :_SHADE], cells.corners[cells.following, :_SHADE]
        # An edge borders two polygons, once in each direction. A unit that is 0 all over has no line.
        onward = (end - start) @ (1 / np.ptp(mesh.corners[:, :_SHADE], axis=0) * [1, _GOLDEN]) > 0
        tied = (lead == 0) & (lead[cells.following] == 0) & onward & lead.any()
        lines.append(Line(unit=unit, segments=np.hstack([start[tied], end[tied]])))
    return lines
