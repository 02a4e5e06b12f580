"""Turning the strokes of a pen into a picture that is centred, scaled and inked as the data's own pictures are."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from weakref import WeakKeyDictionary

import numpy as np

from nnengine.data.dataset import Array, Dataset

_MEASURED_ROWS = 1500
_FINE = 64  # dots across the sheet that is inked, and then averaged into pixels
_INKED = 0.25  # of full ink, from which a pixel counts towards a picture's size
# The most that each axis is scaled beyond the other, so that a 1 stays narrow and a dash stays flat.
_STRETCH = np.array([1.2, 3.0])
_OVERHANG = np.array([1.05, 0.3])  # of a picture's size beyond its path's, in widths of the pen
_LEAN = 0.05  # to the right, which is left in
_SLANT = 0.6  # the most that is set upright
_PEN = (0.9, 1.6)  # the least and the most of the data's usual pen
# The ways of placing a drawing that are tried. The last is a factor; the others are shares of the side.
_SHEARS = (0.0, -0.24, -0.12, 0.12, 0.24)
_SHIFTS = (0.0, -0.06, -0.03, 0.03, 0.06)
_WAISTS = (0.0, -0.06, 0.06)  # how far its middle moves down, while its top and bottom stay
_WIDTHS = (1.0, 1.15)
_PENS = (1.0, 0.8, 1.2)
_DOTS = 24  # across a placing, at least
_RIVALS = 200  # training pictures that the placings are compared with


@dataclass(frozen=True)
class Style:
    """What the data's pictures usually measure. Lengths are shares of the side, and come as (across, down)."""

    paper: float  # the value of a pixel without ink
    ink: float
    size: Array
    centre: Array  # of the ink's mass
    by_mass: Array  # along each axis, whether it is the mass that they centre, and not the box
    coverage: float  # the share of the picture that is ink
    pictures: Array  # a row for each, from 0 for the paper to 1 for full ink


_styles: WeakKeyDictionary[Dataset, Style] = WeakKeyDictionary()


def style_of(dataset: Dataset) -> Style:
    return _styles.get(dataset) or _styles.setdefault(dataset, _measured(dataset))


def _measured(dataset: Dataset) -> Style:
    side = dataset.side or 1
    pictures = dataset.inputs[dataset.train[:_MEASURED_ROWS]].reshape(-1, side, side)
    paper, ink = pictures.min(), pictures.max()
    if pictures[:, :, [0, -1]].mean() > (paper + ink) / 2:
        paper, ink = ink, paper
    pictures = (pictures - paper) / (ink - paper or 1)
    # (pictures, axes, side): whether each column and row has ink, and how much
    darkest = np.stack([pictures.max(axis=1), pictures.max(axis=2)], axis=1)
    inked = darkest >= _INKED
    mass = np.stack([pictures.sum(axis=1), pictures.sum(axis=2)], axis=1) + 1e-12
    first, last = inked.argmax(axis=2) / side, 1 - inked[..., ::-1].argmax(axis=2) / side
    centres, middles = mass @ _middles(side) / mass.sum(axis=2), (first + last) / 2
    by_mass = centres.std(axis=0) < middles.std(axis=0)
    centre = np.where(by_mass, centres.mean(axis=0), middles.mean(axis=0))
    size, rows = np.median(darkest.mean(axis=2), axis=0), pictures.reshape(len(pictures), -1)
    return Style(paper, ink, size, centre, by_mass, pictures.mean(), rows.astype(np.float32))


def drawn(dataset: Dataset, strokes: Sequence[Sequence[tuple[float, float]]]) -> Array:
    """A row of inputs. Each stroke is a path of (across, down) points, in any units and at any place."""
    style, side = style_of(dataset), dataset.side or 1
    # (2, segments, axes): where each piece of the path starts, and where it ends
    path = np.concatenate([[stroke[:-1] or stroke, stroke[1:] or stroke] for stroke in strokes], axis=1)
    path = _upright(path.astype(np.float64))
    low, high = path.min(axis=(0, 1)), path.max(axis=(0, 1))
    # Ink is the pen's width times the path's length, and a digit's path is about twice its height.
    usual_pen = style.coverage / (2 * style.size[1])
    fitting = np.maximum(style.size - _OVERHANG * usual_pen, 0.1) / np.maximum(high - low, 1e-9)
    path = (path - (low + high) / 2) * np.minimum(fitting, _STRETCH * fitting[::-1])
    path += style.centre - style.by_mass * _mass(path)[0]
    distances = _distances(path, _FINE)
    pen = np.clip(2 * np.quantile(distances, style.coverage), *np.multiply(_PEN, usual_pen))
    placings = _placings(side)
    blur = 1 / (side * np.sqrt(len(placings)))  # the width of one of a pixel's dots
    sheets = np.clip((np.outer(_PENS, pen / 2) - distances) / blur + 0.5, 0, 1).astype(np.float32)
    pictures = np.concatenate([sheet[placings].mean(axis=0) for sheet in sheets])
    return np.asarray(
        style.paper + (style.ink - style.paper) * _most_usual(pictures, style.pictures), np.float64
    )


@cache
def _placings(side: int) -> Array:
    """(dots of a pixel, placings, pixels): which dot of the sheet lands there. The first placing moves nothing."""
    each = -(-_DOTS // side)
    across, down = np.meshgrid(*[_middles(side * each) - 0.5] * 2)
    placings = []
    for shear, shift, waist, width in product(_SHEARS, _SHIFTS, _WAISTS, _WIDTHS):
        y = down - waist * np.maximum(1 - (down / 0.45) ** 2, 0)
        x = (across - shift - shear * y) / width
        row, column = (np.clip((at + 0.5) * _FINE, 0, _FINE - 1).astype(np.intp) for at in (y, x))
        placings.append((row * _FINE + column).reshape(side, each, side, each))
    return np.ascontiguousarray(np.transpose(placings, (2, 4, 0, 1, 3))).reshape(each**2, -1, side**2)


def _most_usual(pictures: Array, known: Array) -> Array:
    """The one that comes nearest to any known picture. Neither their classes nor the network have a say."""
    rivals = known[np.argsort(((known - pictures[0]) ** 2).sum(axis=1), kind="stable")[:_RIVALS]]
    squared = (pictures**2).sum(axis=1)[:, None] - 2 * pictures @ rivals.T + (rivals**2).sum(axis=1)
    return np.asarray(pictures[squared.min(axis=1).argmin()])


def _upright(path: Array) -> Array:
    """Sheared, to take out most of its slant. Writers differ in that more than in anything else."""
    covariance = _mass(path)[1]
    slant = np.clip(0.85 * (covariance[0, 1] / (covariance[1, 1] or 1) + _LEAN), -_SLANT, _SLANT)
    return np.asarray(path - path[..., 1:] * [slant, 0])


def _mass(path: Array) -> tuple[Array, Array]:
    """The centre and the covariance of ink laid evenly along it. Simpson's rule gives both exactly."""
    points = np.concatenate([path[0], path.mean(axis=0), path[1]])
    weights = np.outer([1, 4, 1], np.hypot(*(path[1] - path[0]).T) + 1e-12).ravel()
    return np.average(points, axis=0, weights=weights), np.cov(points.T, aweights=weights, bias=True)


def _distances(path: Array, fine: int) -> Array:
    """From each dot of the sheet, row after row, to the nearest of the segments."""
    dots = (_middles(fine) + 1j * _middles(fine)[:, None]).ravel()
    nearest = np.full(len(dots), np.inf)
    for start, end in (path @ [1, 1j]).T:
        offsets, step = dots - start, end - start
        along = np.clip((offsets * step.conjugate()).real / (abs(step) ** 2 or 1), 0, 1)
        np.minimum(nearest, np.abs(offsets - along * step), out=nearest)
    return nearest


def _middles(count: int) -> Array:
    return (np.arange(count) + 0.5) / count
