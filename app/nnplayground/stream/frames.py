"""Frames: what one viewer shows of a run, quantised and packed. docs/api.md has the format."""

import math
import struct
from collections.abc import Callable, Sequence
from typing import Annotated, Literal, cast

import numpy as np
from pydantic import Field

from nnengine import json_text
from nnengine.backends import Matrix
from nnengine.config import Flag, Model, Whole
from nnengine.edits import Index
from nnengine.runs import COLUMNS, SCORES, Run
from nnengine.training import Example, Setup
from nnengine.views.evaluation import mistakes, scores
from nnengine.views.formatting import amount, explained, percent
from nnengine.views.images import has_images
from nnengine.views.layer_map import mapped_rows
from nnengine.views.plane import ANCHORS, Grid, Slice, grid, target_of
from nnengine.views.quantization import levels
from nnengine.views.scene import shown_rows
from nnengine.views.shading import Shading, region_labels
from nnengine.views.spread import spread
from nnplayground.sessions.throttle import Contents
from nnplayground.settings import SHOWN_UNITS
from nnplayground.stream.header import Figures, FrameHeader
from nnplayground.stream.images import PASSES, ImageFramer

ALL_EDGES = 144  # a layer with more sends only its strongest
STRONGEST = 48
_BUDGET = 40_000_000  # products for the picture of a running session
_HISTORY = {
    "history": [COLUMNS.index(name) for name in ("epoch", "train_loss", "test_loss")],
    "history_more": [COLUMNS.index(name) for name in ("validation_loss", "learning_rate")],
}


class View(Model):
    """What a viewer shows. Positions that the network does not have are ignored."""

    type: Literal["view"] = "view"
    resolution: Annotated[Whole, Field(ge=8, le=160)] = 64
    """Of the boundary, at most. It doubles, up to 160, while the run is paused."""
    network: Flag = True
    """Send the tiles, the edges and the biases."""
    spread: Flag = True
    """Send the histogram of the selected layer's z."""
    lean: Flag = False
    """Let frames in quick succession leave parts out, as a crowded server's do."""
    layer: Index = 0
    unit: Index | None = None
    """The selected unit, whose weights are all sent."""
    enlarged: tuple[Index, Index] | None = None
    """A (layer, unit) to draw in place of the boundary."""
    slice: Slice | None = None
    example: Example = Example()
    """Where the network reads pictures, the one that it is shown reading."""

    def thinned(self, contents: Contents) -> "View":
        parts = {"network": self.network and contents.network, "spread": self.spread and contents.spread}
        return self.model_copy(update=parts | {"resolution": min(self.resolution, contents.resolution)})


class Framer:
    """Makes one viewer's frames. It remembers the grids, and how much history the viewer has."""

    def __init__(self) -> None:
        self.view = View()
        self._setup: Setup | None = None
        self._grids: dict[int, Grid] = {}
        self._slice: Slice | None = None
        self._tile_rows = self._output_rows = self._marked_rows = np.arange(0)
        self._images: ImageFramer | None = None
        self._shadings: list[Shading] = []  # for each target
        self._target = 0
        self._units: list[int] = []
        self._figures: Figures | None = None
        self._wrong: dict[str, Matrix] = {}
        self._lineage, self._history_sent = object(), 0

    def cost(self, run: Run, running: bool) -> int:
        setup = run.setup
        rows = min(len(setup.X), 2000 if running else 10**9)
        if has_images(setup):
            return setup.cost * (PASSES + rows)
        resolution = self._resolution(setup, running)
        has_grid = setup is self._setup and self.view.slice == self._slice and resolution in self._grids
        bending = 0 if has_grid or not _has_many_inputs(setup) else 20 * min(len(setup.X), ANCHORS)
        return (setup.cost + bending) * resolution**2 + setup.cost * rows

    def frame(self, run: Run, running: bool, measure: bool) -> bytes:
        """Without `measure`, the last frame's metrics are sent again, and no new history."""
        self._follow(run.setup)
        view, layers, trainer = self.view, run.setup.layout, run.trainer
        if measure or not self._figures:
            self._figures = self._measure(run, running)
        clock = {"epoch": run.epoch, "step": run.step, "at": trainer.at}
        known = {"units": self._units, "history_from": self._history_sent}
        header = cast(FrameHeader, clock | self._figures | known)
        arrays = dict(self._wrong)
        with np.errstate(all="ignore"):
            if self._images:
                self._images.plot(run, arrays)
                if view.network:
                    _edges(
                        run, arrays, self._images.network(run, _sampled(run.setup, running), header, arrays)
                    )
            else:
                self._plot(run, self._grid(self._resolution(run.setup, running)), header, arrays)
                if view.network:
                    self._tiles(run, arrays)
                    _edges(run, arrays)
            unit = view.unit if _exists(run, view.layer, view.unit) else None
            if unit is not None:
                own = layers[view.layer].by_unit(run.trainer.theta)
                header["unit"] = {"layer": view.layer, "unit": unit, "W": own["W"][unit], "b": own["b"][unit]}
            if view.spread and view.layer < len(layers):
                found = spread(run, view.layer, unit)
                header["spread"] = {
                    "layer": view.layer,
                    "unit": unit,
                    "reach": found.reach,
                    "flat": found.flat,
                    "alphas": found.alphas[:SHOWN_UNITS].round(4),
                    "active": found.active,
                    "curves": found.curves,
                }
                arrays["histogram"] = np.ceil(127 * (found.shares / found.shares.max())).astype(np.int8)
            if measure:
                self._history(run, header, arrays)
        return _packed(header, arrays)

    def _follow(self, setup: Setup) -> None:
        if self.view.slice != self._slice:
            self._grids, self._figures, self._slice = {}, None, self.view.slice
        self._target = target_of(setup.dataset, self._slice)
        if setup is not self._setup:
            if not self._setup or setup.features is not self._setup.features:
                self._grids, self._figures = {}, None
            if not self._setup or setup.layout is not self._setup.layout:
                self._lay_out(setup)
            self._setup = setup
            self._shadings = [Shading.of(setup, n) for n in range(len(setup.dataset.target_names))]
            marked = setup.dataset.classes and _has_many_inputs(setup)
            self._marked_rows = shown_rows(setup.dataset) if marked else np.arange(0)
            self._images = None
            if has_images(setup):
                self._images = ImageFramer(setup, self.view.example)
                self._marked_rows = mapped_rows(setup.dataset)[0]
        if self._images and self._images.example != self.view.example:
            self._images = ImageFramer(setup, self.view.example)

    def _lay_out(self, setup: Setup) -> None:
        layout = setup.layout
        self._tile_rows = np.concatenate([layout.rows(l, "A")[:SHOWN_UNITS] for l in range(len(layout))])
        self._units, self._output_rows = [layer.units for layer in layout], layout.rows(-1, "A")

    def _measure(self, run: Run, running: bool) -> Figures:
        setup, watched = run.setup, _sampled(run.setup, running)
        metrics = dict(zip(SCORES, run.scores(watched), strict=True))
        accuracies = [metrics[f"{name}_accuracy"] for name in ("train", "test", "validation")]
        figures: Figures = {
            "measured_at": run.trainer.at,
            "metrics": metrics,
            "written": {"scores": _texts(percent, accuracies), "r_squared": []},
        }
        figures["learning_rate"] = run.learning_rate
        if not setup.dataset.classes:
            sets = scores(run, watched)[self._target].values()
            figures["error"] = [_rounded(each.error) for each in sets]
            figures["r_squared"] = [_rounded(each.r_squared) for each in sets]
            shares = [text for text in _texts(explained, figures["r_squared"]) if text]
            figures["written"] = {"scores": _texts(amount, figures["error"]), "r_squared": shares}
        affordable = 0 < setup.cost * len(self._marked_rows) <= _BUDGET * (2 if running else 100)
        self._wrong = (
            {"wrong": np.packbits(mistakes(run, self._marked_rows)).view(np.int8)} if affordable else {}
        )
        return figures

    def _grid(self, resolution: int) -> Grid:
        assert self._setup
        if resolution not in self._grids:
            self._grids = dict(list(self._grids.items())[-3:]) | {
                resolution: grid(self._setup, resolution, self._slice)
            }
        return self._grids[resolution]

    def _resolution(self, setup: Setup, running: bool) -> int:
        wanted = self.view.resolution if running else min(2 * self.view.resolution, 160)
        affordable = int(math.sqrt(_BUDGET * (1 if running else 4) / setup.cost))
        return min(wanted, max(24, affordable))

    def _plot(self, run: Run, over: Grid, header: FrameHeader, arrays: dict[str, Matrix]) -> None:
        enlarged, probe, shading = self.view.enlarged, run.trainer.probe, self._shadings[self._target]
        if len(over.axes) == 1:
            over = self._grid(256)
        if enlarged and enlarged[0] < len(run.config.layers) and _exists(run, *enlarged):
            A = probe.look(over.X, run.setup.layout.rows(enlarged[0], "A")[enlarged[1] : enlarged[1] + 1])
            size = np.fmax.reduce(np.abs(A[0]), initial=1.0)
            header["enlarged"] = {"layer": enlarged[0], "unit": enlarged[1], "size": size}
            shading = Shading(slice(None), -size, size)
        else:
            A = run.outputs(over.X).T if len(over.axes) == 1 else probe.look(over.X, self._output_rows)
            A = A[shading.outputs]
        if len(over.axes) == 1:
            arrays["curves"] = A.astype(np.float32)
            return
        if len(A) == 1:
            score, header["gain"] = levels(A, shading.middle, shading.scale)
        else:
            winners, shades = shading.shades(A)
            score, header["gain"] = levels(shades)
            arrays["winner"] = winners.reshape(over.shape)
            if labels := region_labels(run.setup.dataset.classes, arrays["winner"]):
                header["labels"] = labels
        arrays["score"] = score.reshape(over.shape)

    def _tiles(self, run: Run, arrays: dict[str, Matrix]) -> None:
        layers = run.setup.layout
        over = self._grid(min(self.view.resolution // 4 + 2, 18 if len(self._tile_rows) <= 64 else 10))
        A = run.trainer.probe.look(over.X, self._tile_rows)
        outputs = min(layers[-1].units, SHOWN_UNITS)
        for shading in self._shadings:
            drawn = A[-outputs:][shading.outputs]
            np.minimum(np.maximum(shading.signed(drawn), -1.0), 1.0, out=drawn)
        A *= 127 / np.fmax.reduce(np.abs(A), axis=1, initial=1.0, keepdims=True)
        arrays["tiles"] = np.rint(A).astype(np.int8).reshape(len(A), *over.shape)

    def _history(self, run: Run, header: FrameHeader, arrays: dict[str, Matrix]) -> None:
        """Only the rows that the viewer lacks."""
        curves = run.curves
        header["history_from"] = first = self._history_sent if curves.lineage is self._lineage else 0
        if len(curves.rows) > first:
            fresh = curves.rows[first:].astype(np.float32)
            arrays |= {name: fresh.take(columns, axis=1) for name, columns in _HISTORY.items()}
        self._lineage, self._history_sent = curves.lineage, len(curves.rows)


def _edges(run: Run, arrays: dict[str, Matrix], inputs: list[Matrix] | None = None) -> None:
    """Given each layer's inputs for an example, the strongest edges are those that carry the most of it."""
    edges, biases = [], []
    for l, layer in enumerate(run.setup.layout):
        own = layer.by_unit(run.trainer.theta)
        W, b = (
            _strongest_piece(own["W"][:SHOWN_UNITS, :, : None if l == 0 else SHOWN_UNITS]),
            _strongest_piece(own["b"][:SHOWN_UNITS]),
        )
        weights = W.ravel()
        if W.size > ALL_EDGES:
            strengths = np.abs(W if inputs is None else W * inputs[l]).ravel()
            most = STRONGEST if inputs is None else STRONGEST // 2
            places = np.argpartition(strengths, -most)[-most:]
            arrays[f"places{l}"], weights = places.astype(np.int16), weights[places]
        edges.append(weights)
        biases.append(b)
    arrays["edges"], arrays["biases"] = (np.concatenate(each, dtype=np.float32) for each in (edges, biases))


def _sampled(setup: Setup, running: bool) -> bool:
    """A paused run's figures are over all its rows, unless that would take more than about 0.2 s."""
    return running or setup.cost * len(setup.X) > 25 * _BUDGET


def _exists(run: Run, layer: int, unit: int | None) -> bool:
    layers = run.setup.layout
    return unit is not None and layer < len(layers) and unit < layers[layer].units


def _has_many_inputs(setup: Setup) -> bool:
    return bool(setup.dataset.inputs.shape[1] > 2)


def _texts(write: Callable[[float], str], values: Sequence[float | None]) -> list[str | None]:
    return [write(value) if value is not None and math.isfinite(value) else None for value in values]


def _rounded(value: float | None) -> float | None:
    return value and float(f"{value:.7g}")


def _strongest_piece(part: Matrix) -> Matrix:
    if part.shape[1] == 1:
        return part[:, 0]
    return np.take_along_axis(part, np.abs(part).argmax(axis=1, keepdims=True), axis=1)[:, 0]


def _packed(header: FrameHeader, arrays: dict[str, Matrix]) -> bytes:
    listed = [(name, array.dtype.str[1:], array.shape) for name, array in arrays.items()]
    text = json_text.dumps({**header, "arrays": listed})
    return b"".join([struct.pack("<I", len(text)), text, *(array.tobytes() for array in arrays.values())])
