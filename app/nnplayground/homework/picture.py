"""A run's boundary in miniature, as the pieces of an SVG 100 units square. A class needs hundreds of them."""

import io
from base64 import b64encode
from dataclasses import dataclass

import numpy as np
from PIL import Image

from nnengine.backends import Matrix
from nnengine.export import palette, plot_of
from nnengine.runs import Run

_SIDE = 48
_POINTS = 150


@dataclass(frozen=True)
class Picture:
    field: str | None  # the address of an image, for two inputs or more
    curve: str | None  # the points of a line, for one input
    points: dict[str, str]  # a path of dots for each colour


@np.errstate(all="ignore")
def picture(run: Run) -> Picture:
    plot = plot_of(run.setup, None, _SIDE, _POINTS)
    field = curve = None
    if plot.is_flat:
        Image.fromarray(plot.field(run).pixels()[::-1]).save(file := io.BytesIO(), "PNG")
        field = f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
    else:
        line = np.column_stack([plot.grid.axes[0], plot.curves(run)[-1].values])
        curve = " ".join(_scaled(line, plot.ranges))
    points: dict[str, str] = {}
    marks = plot.marks(run)
    for place, fill in zip(_scaled(marks.places, plot.ranges), marks.fills, strict=True):
        colour = fill if plot.dataset.classes else palette.MUTED
        points[colour] = f"{points.get(colour, '')}M{place}h0"
    return Picture(field, curve, points)


def _scaled(places: Matrix, bounds: Matrix) -> list[str]:
    shares = np.clip(np.nan_to_num((places - bounds[:, 0]) / np.ptp(bounds, axis=1)), -1, 2)
    return [f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in shares.tolist()]
