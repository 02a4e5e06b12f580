"""The boundary beside the loss, as a still or as the whole of the training."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from nnengine.compiler import Matrix
from nnengine.export import colours
from nnengine.history import History
from nnengine.results import Curves
from nnengine.run import Run
from nnengine.setup import prepare, spread_over
from nnengine.timeline import Timeline
from nnengine.views.plane import Slice, grid, plane

FRAMES = 40
_SIZE, _PLOT, _LOSS = (800, 450), (70, 46, 350, 350), (490, 46, 290, 350)  # x, y, width, height
_POINTS = 600


def _polygon(corners: int, turn: float, radius: float) -> Matrix:
    angles = 2 * np.pi * (np.arange(corners) + turn) / corners
    return np.column_stack([radius * np.sin(angles), -radius * np.cos(angles)])


_SHAPES = [_polygon(*each) for each in ((3, 0, 4.7), (12, 0, 3.5), (4, 0.5, 4.4), (4, 0, 4.7), (3, 0.5, 4.7))]


def png(run: Run, wanted: Slice | None = None) -> bytes:
    """2400 x 1350."""
    _picture(run, run.history(), wanted, 3).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def gif(run: Run, wanted: Slice | None = None) -> bytes:
    """800 x 450. Its frames are the timeline's checkpoints, which are closest where training begins."""
    curves = run.history()
    frames = [
        _picture(past, curves, wanted, 2).reduce(2).quantize(method=Image.Quantize.FASTOCTREE)
        for past in _past(run)
    ]
    durations = [120] * (len(frames) - 1) + [2000]
    frames[0].save(file := io.BytesIO(), "GIF", append_images=frames[1:], duration=durations, loop=0)
    return file.getvalue()


def _past(run: Run) -> Iterator[Run]:
    moments = [moment for moment in run.timeline.moments if moment.clock.step < run.step]
    setup = run.setup
    for n in spread_over(np.arange(len(moments)), FRAMES - 1):
        setup = setup if moments[n].config is setup.config else prepare(moments[n].config, setup)
        yield Run.resumed(setup, Timeline([moments[n]]), History(), moments[n])
    yield run


class _Chart:
    """One frame with axes. Lengths are in the pixels of an 800 x 450 picture."""

    def __init__(self, page: Image.Image, box: Sequence[int], ranges: Matrix, titles: Sequence[str]) -> None:
        self.page, self.box, self.ranges, self.titles = page, box, ranges, titles
        self.scale = page.width // _SIZE[0]
        self.image = Image.new("RGB", (box[2] * self.scale, box[3] * self.scale), "white")
        self.pen = ImageDraw.Draw(self.image)

    def places(self, points: Matrix) -> list[tuple[float, float]]:
        low, high = self.ranges.T
        shares = np.clip((points - low) / (high - low), -9, 9)
        return [(x * self.image.width, (1 - y) * self.image.height) for x, y in shares if x == x and y == y]

    def line(self, x: Matrix, y: Matrix, colour: str) -> None:
        self.pen.line(self.places(np.column_stack([x, y])), colour, 2 * self.scale, "curve")

    def finish(self) -> None:
        x, y, width, height = self.box
        self.pen.rectangle(
            (0, 0, self.image.width - 1, self.image.height - 1), None, colours.LINE, self.scale
        )
        self.page.paste(self.image, (x * self.scale, y * self.scale))
        for share, text in _ticks(*self.ranges[0]):
            _write(self.page, x + share * width, y + height + 10, text, "mm")
        for share, text in _ticks(*self.ranges[1]):
            _write(self.page, x - 5, y + (1 - share) * height, text, "rm")
        _write(self.page, x + width / 2, y + height + 26, self.titles[0][:50], "mm")
        _write(self.page, x, y - 9, self.titles[1][:50], "lm")


def _ticks(low: float, high: float) -> list[tuple[float, str]]:
    """Round values, each with how far along the range it lies."""
    decade = 10 ** np.floor(np.log10((high - low) / 6))
    step = next(factor * decade for factor in (1, 2, 5, 10, 20) if 6 * factor * decade >= high - low)
    values = step * (np.ceil(low / step) + np.arange(7))
    return [((value - low) / (high - low), f"{value + 0:.7g}") for value in values if value <= high]


def _write(
    page: Image.Image, x: float, y: float, text: str, anchor: str, colour: str = colours.MUTED
) -> float:
    """Returns the text's width."""
    scale, text = page.width // _SIZE[0], " ".join(text.split())
    font = ImageFont.load_default(12 * scale)
    ImageDraw.Draw(page).text((x * scale, y * scale), text, colour, font, anchor)
    return float(font.getlength(text)) / scale


def _picture(run: Run, curves: Curves, wanted: Slice | None, scale: int) -> Image.Image:
    page = Image.new("RGB", (_SIZE[0] * scale, _SIZE[1] * scale), "white")
    scores = [
        f"{name.replace('_', ' ')} {value:{'.0%' if 'accuracy' in name else '.3g'}}"
        for name, value in run.metrics(watched=True)
        if value is not None
    ]
    _write(page, _PLOT[0], 16, "  ·  ".join([f"Epoch {run.epoch:,}", *scores]), "lm", colours.TEXT)
    _answer(page, run, wanted)
    _losses(page, curves, run.step)
    x = float(_PLOT[0])
    for n, label in enumerate(run.setup.dataset.classes[:8]):
        x += 14 + _write(page, x, 440, str(label)[:20], "lm", colours.of_class(n))
    return page


def _answer(page: Image.Image, run: Run, wanted: Slice | None) -> None:
    setup, dataset, seen = run.setup, run.setup.dataset, plane(run.setup.dataset, wanted)
    flat = len(seen.bounds) == 2
    over = grid(setup, int(np.clip(np.sqrt(2e8 / setup.cost), 32, 120)) if flat else 300, wanted)
    outputs, rows = run.outputs(over.X), spread_over(dataset.train, _POINTS)
    points, targets = seen.project(dataset.inputs[rows]), dataset.targets[rows]
    if flat:
        chart = _Chart(page, _PLOT, seen.bounds, seen.titles)
        sides, strengths = colours.shades(setup, outputs)
        field = Image.fromarray(colours.pixels(sides, strengths / 2).reshape(*over.shape, 3)[::-1])
        chart.image.paste(field.resize(chart.image.size, Image.Resampling.BILINEAR))
    else:
        low, high = (0, 1) if dataset.classes else dataset.target_range
        ranges = np.vstack([seen.bounds, [1.2 * low - 0.2 * high, 1.2 * high - 0.2 * low]])
        chart = _Chart(page, _PLOT, ranges, [*seen.titles, dataset.target_name])
        points = np.column_stack([points, targets / max(len(dataset.classes) - 1, 1)])
    sides, strengths = (
        (targets, np.ones(len(rows))) if dataset.classes else colours.shades(setup, targets[:, None])
    )
    for place, side, fill in zip(chart.places(points), sides, colours.pixels(sides, strengths), strict=True):
        shape, edge = (
            (_SHAPES[side % len(_SHAPES)], "white") if dataset.classes else (_SHAPES[1], colours.MUTED)
        )
        chart.pen.polygon((place + chart.scale * shape).ravel().tolist(), tuple(fill.tolist()), edge)
    for n, curve in enumerate(() if flat else outputs.T):
        chart.line(over.axes[0], curve, colours.of_class(n) if outputs.shape[1] > 1 else colours.TEXT)
    chart.finish()


def _losses(page: Image.Image, curves: Curves, step: int) -> None:
    epochs, losses = np.array(curves.epoch), np.array([curves.train_loss, curves.test_loss], float)
    highest = np.nanmax(losses, initial=0) or 1
    chart = _Chart(page, _LOSS, np.array([[0, max(epochs[-1], 1)], [0, 1.05 * highest]]), ["epoch", "loss"])
    so_far = np.array(curves.step) <= step
    for n, (name, colour) in enumerate([("train", colours.TEXT), ("test", colours.SLOPE)]):
        if np.isfinite(losses[n]).any():
            chart.line(epochs[so_far], losses[n, so_far], colour)
            _write(page, _LOSS[0] + _LOSS[2] - 36 * (1 - n), _LOSS[1] - 9, name, "rm", colour)
    chart.finish()
