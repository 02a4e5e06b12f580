"""A frame with axes on a picture. Lengths are in the pixels of an 800 x 450 picture, whatever its true size."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np

from nnengine.backends import Matrix
from nnengine.export import palette
from nnengine.export.canvas import Canvas
from nnengine.views.formatting import TICK_STEPS

SIZE = (800, 450)
_DIGIT = 7  # wide
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])


class Chart:
    def __init__(self, page: Canvas, box: Sequence[int], ranges: Matrix, titles: Sequence[str]) -> None:
        """`box` is x, y, width and height."""
        self.page, self.box, self.ranges, self.titles = page, box, ranges, titles
        self.scale = page.size[0] // SIZE[0]
        self.image = Canvas((box[2] * self.scale, box[3] * self.scale), "white")

    def places(self, points: Matrix) -> Matrix:
        """In the pixels of `image`; a point with no value is left out."""
        low, high = self.ranges.T
        x, y = np.clip((points - low) / (high - low), -9, 9)[~np.isnan(points).any(axis=1)].T
        return np.column_stack([x * self.image.size[0], (1 - y) * self.image.size[1]])

    def line(self, x: Matrix, y: Matrix, colour: str) -> None:
        self.image.line(self.places(np.column_stack([x, y])), colour, 2 * self.scale)

    def label(self, text: str, x: float, y: float) -> None:
        """At a place on the axes, with a pale rim that parts it from what lies behind."""
        ((across, down),) = self.places(np.array([[x, y]])).round().astype(int).tolist()
        rim = [(dx * self.scale, dy * self.scale, "white") for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
        for dx, dy, colour in [*rim, (0, 0, palette.TEXT)]:
            self.image.write(text, across + dx, down + dy, 12 * self.scale, "center", colour)

    def finish(self, with_axes: bool = True) -> None:
        x, y, width, height = self.box
        self.page.paste(self.image, x * self.scale, y * self.scale)
        corners = np.add((x, y), _SQUARE * (width, height))
        self.page.line(corners * self.scale, palette.LINE, self.scale)
        if not with_axes:
            return
        written_to = 0.0
        for value in ticks(*self.ranges[0]):
            across, text = float(np.interp(value, self.ranges[0], (x, x + width))), f"{value:,.10g}"
            reach = _DIGIT * len(text) / 2
            if written_to < across - reach and across + reach < SIZE[0]:  # or else it has no room
                write(self.page, across, y + height + 10, text, "center")
                written_to = across + reach + _DIGIT
        for value in ticks(*self.ranges[1]):
            down = np.interp(value, self.ranges[1], (y + height, y))
            write(self.page, x - 5, float(down), f"{value:,.10g}", "right")
        write(self.page, x + width / 2, y + height + 26, self.titles[0][:50], "center")
        write(self.page, x, y - 9, self.titles[1][:36], "left")


def ticks(low: float, high: float) -> list[float]:
    step = next((step for step in TICK_STEPS if 6 * step >= high - low), None)
    return [step * n for n in range(ceil(low / step), floor(high / step) + 1)] if step else []


def write(page: Canvas, x: float, y: float, text: str, align: str, colour: str = palette.MUTED) -> float:
    """Returns the text's width."""
    scale = page.size[0] // SIZE[0]
    return page.write(text, round(x * scale), round(y * scale), 12 * scale, align, colour) / scale


def legible(text: str, otherwise: str) -> str:
    """The text on one line; or `otherwise`, where no font has its letters."""
    text = " ".join(text.split())
    return text if Canvas.can_write(text) else otherwise
