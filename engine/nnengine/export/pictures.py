"""The boundary beside the loss, as a still or as the whole of the training."""

from collections.abc import Callable, Iterator

import numpy as np

from nnengine.export import palette
from nnengine.export.canvas import Canvas
from nnengine.export.chart import SIZE, Chart, legible, write
from nnengine.export.plot import Marks, Plot, plot_of
from nnengine.results import Curves
from nnengine.runs.run import Run
from nnengine.training.moment import Moment
from nnengine.training.setup import Setup, spread_over
from nnengine.views.evaluation import evaluate
from nnengine.views.formatting import amount, explained, guessing, percent
from nnengine.views.plane import Slice, target_of
from nnengine.views.shading import shortened

FRAMES = 40
_PLOT, _LOSS = (70, 56, 340, 340), (490, 56, 290, 340)  # x, y, width, height
_LEGEND_HEIGHT = 440
_POINTS, _RADIUS = 600, 3.5
_EXACT = 50_000_000  # products, up to which the scores are over all the rows and not a sample
_RING = 1.9 * _RADIUS * palette.DISC.corners[[*range(len(palette.DISC.corners)), 0]]


def png(run: Run, wanted: Slice | None = None) -> bytes:
    """2400 x 1350."""
    return _Painter(run.history(), wanted, 3).picture(run).png()


def gif(run: Run, wanted: Slice | None = None) -> bytes:
    """800 x 450. Its frames are the timeline's checkpoints, which are closest where training begins."""
    moments = [moment for moment in run.past() if moment.clock.step < run.step]
    chosen = [moments[n] for n in spread_over(np.arange(len(moments)), FRAMES - 1)]
    frames = map(_Painter(run.history(), wanted, 2).picture, _replayed(chosen, run))
    return Canvas.gif(frames, 2, [120] * len(chosen) + [2000])


def _replayed(moments: list[Moment], run: Run) -> Iterator[Run]:
    past = run
    for moment in moments:
        yield (past := Run.at(moment, past.setup))
    yield run


class _Painter:
    def __init__(self, curves: Curves, wanted: Slice | None, scale: int) -> None:
        self.curves, self.wanted, self.scale = curves, wanted, scale
        self._plot: Plot | None = None  # most frames share it, and its sheet of points
        self._points: tuple[Marks, Canvas] | None = None

    def picture(self, run: Run) -> Canvas:
        page, plot = Canvas((SIZE[0] * self.scale, SIZE[1] * self.scale), "white"), self._plot_of(run.setup)
        scores, guess = _scores(run, target_of(run.setup.dataset, self.wanted))
        write(page, _PLOT[0], 13, f"Epoch {run.epoch:,} · {scores}", "left", palette.TEXT)
        write(page, _PLOT[0], 29, guess, "left")
        self._answer(page, plot, run)
        _losses(page, self.curves, run.step)
        _legend(page, plot)
        return page

    def _plot_of(self, setup: Setup) -> Plot:
        if not self._plot or self._plot.setup is not setup:
            affordable = int(np.clip(np.sqrt(2e8 / setup.cost), 32, 120))
            resolution = affordable if setup.dataset.inputs.shape[1] > 1 else 300
            self._plot = plot_of(setup, self.wanted, resolution, _POINTS)
        return self._plot

    def _answer(self, page: Canvas, plot: Plot, run: Run) -> None:
        plain = [*(f"x{n + 1}" for n in (plot.has_axes and plot.plane.axes) or (0, 1)), "y"]
        chart = Chart(page, _PLOT, plot.ranges, list(map(legible, plot.titles, plain)))
        field = plot.field(run) if plot.is_flat else None
        if field:
            chart.image.stretch(field.pixels()[::-1])
        marks = plot.marks(run)
        if not self._points or self._points[0] is not marks:
            self._points = marks, self._sheet(chart, plot, marks)
        chart.image.paste(self._points[1])
        for place in chart.places(plot.wrong(run)):
            chart.image.line(place + self.scale * _RING, palette.TEXT, self.scale)
        for name, x, y in plot.labels(field) if field else ():
            chart.label(legible(name, "?"), x, y)
        for values, colour in () if field else plot.curves(run):
            chart.line(plot.grid.axes[0], values, colour)
        chart.finish(plot.has_axes)

    def _sheet(self, chart: Chart, plot: Plot, marks: Marks) -> Canvas:
        sheet = Canvas(chart.image.size)
        edge = "white" if plot.dataset.classes else palette.MUTED
        for place, shape, fill in zip(chart.places(marks.places), marks.shapes, marks.fills, strict=True):
            sheet.polygon(place + self.scale * _RADIUS * shape.corners, fill, edge)
        return sheet


def _scores(run: Run, target: int) -> tuple[str, str]:
    """The network's, and a guess's."""
    watched = run.setup.cost * len(run.setup.X) > _EXACT
    found, metrics = evaluate(run, watched=watched).targets[target], run.metrics(watched=watched)
    sets, names = (found.train, found.test, found.validation), ("train", "test", "val.")
    kinds: dict[str, tuple[list[float | None], Callable[[float], str]]] = {
        "loss": ([metrics.train_loss, metrics.test_loss, metrics.validation_loss], "{:.3g}".format),
        "accuracy": ([each.accuracy for each in sets], percent),
        "error": ([each.error for each in sets], amount),
        legible("R²", "R^2"): ([each.r_squared for each in sets], explained),
    }
    scores = [
        f"{kind}: "
        + ", ".join(f"{on} {written(x)}" for on, x in zip(names, values, strict=True) if x is not None)
        for kind, (values, written) in kinds.items()
        if values[0] is not None
    ]
    commonest = legible(shortened(str(found.baseline.guess), 40), "the commonest class")
    return " · ".join(scores), guessing(found.baseline, commonest)


def _legend(page: Canvas, plot: Plot) -> None:
    dataset, scale = plot.dataset, page.size[0] // SIZE[0]
    if plot.about:
        rings = "; rings mark wrong answers" if dataset.classes else ""
        write(page, _LOSS[0] + _LOSS[2], 29, plot.about + rings, "right")
    if dataset.classes:
        keys = [legible(str(label), f"class {n + 1}") for n, label in enumerate(dataset.classes)]
    elif plot.is_flat:
        keys = list(map(amount, dataset.target_range))
    else:
        return
    name = shortened(legible(dataset.target_name, "y"), 30)
    x = _PLOT[0] + 16 + write(page, _PLOT[0], _LEGEND_HEIGHT, name, "left")
    for n, label in enumerate(keys):
        if x > SIZE[0] - 150:
            write(page, x, _LEGEND_HEIGHT, f"and {len(keys) - n} more", "left")
            break
        shape = palette.class_shape(n) if dataset.classes else palette.DISC
        page.polygon(np.add((x, _LEGEND_HEIGHT), _RADIUS * shape.corners) * scale, palette.class_colour(n))
        x += 24 + write(page, x + 8, _LEGEND_HEIGHT, shortened(label, 20), "left", palette.TEXT)


def _losses(page: Canvas, curves: Curves, step: int) -> None:
    epochs = np.array(curves.epoch)
    losses = np.array([curves.train_loss, curves.test_loss, curves.validation_loss], float)
    highest = np.nanmax(losses, initial=0) or 1
    chart = Chart(page, _LOSS, np.array([[0, max(epochs[-1], 1)], [0, 1.05 * highest]]), ["epoch", "loss"])
    so_far = np.array(curves.step) <= step
    keys = [
        ("train", palette.TEXT, 36),
        ("test", palette.SLOPE, 0),
        ("validation", palette.class_colour(2), 76),
    ]
    for n, (name, colour, inset) in enumerate(keys):
        if np.isfinite(losses[n]).any():
            chart.line(epochs[so_far], losses[n, so_far], colour)
            write(page, _LOSS[0] + _LOSS[2] - inset, _LOSS[1] - 9, name, "right", colour)
    chart.finish()
