"""Where the inputs are a picture: how the network reads one, what its first layer looks for, and where it fails."""

from typing import Any

import numpy as np

from nnengine.backends import Indices, Matrix, Vector
from nnengine.data.drawing import style_of
from nnengine.errors import Refused, validated
from nnengine.results import Result, finite
from nnengine.runs.reading import Reading
from nnengine.training.example import EXAMPLE, Example, Found
from nnengine.training.setup import Setup
from nnengine.views.arrays import Numbers, Table, Tables
from nnengine.views.layer_map import LayerMap, layer_map
from nnengine.views.plane import Slice

WORST = 8
_PATCHES = 16  # across a picture, at most; in a larger one, neighbouring pixels are judged together


class ImageReading(Result):
    """One picture's way through the network."""

    row: int | None
    """Null for a picture that is not in the data."""
    pixels: Table
    """In the data's own units, from the top row down."""
    target: int | float | str | None
    """The right class of a row of the data."""
    answer: int | float | str
    probabilities: Numbers
    """For each class. An output other than softmax gives scores from 0 to 1, which need not add up to 1."""
    activations: list[Numbers]
    """Of each layer, the output last."""
    evidence: Table
    """For each pixel, how far the answer's log-odds fall when the pixel is given its average value."""


class Mistake(Result):
    row: int
    pixels: Table
    target: int | float | str
    answer: int | float | str
    probability: float | None
    """Of the wrong answer."""


class ImageViews(Result):
    weights: Tables
    """A picture for each unit of the first layer. A maxout unit shows its strongest piece."""
    mistakes: list[Mistake]
    """The worst first, among the test points if there are any."""
    map: LayerMap


def has_images(setup: Setup) -> bool:
    """Whether the network sorts pictures into classes, and reads their pixels as they are."""
    dataset = setup.dataset
    return bool(dataset.side and dataset.classes) and setup.features.names == dataset.variables


def is_mapped(setup: Setup, wanted: Slice | None = None) -> bool:
    """Whether the layer map takes the place of a plane. It does for pictures, unless a plane is asked for."""
    return has_images(setup) and not (wanted and (wanted.axes or wanted.at or wanted.components))


def read_image(run: Reading, example: Example | None = None, **fields: Any) -> ImageReading:
    """Name the picture by its fields: `read_image(run, row=3)` or `read_image(run, strokes=[[(0, 0), (0, 9)]])`."""
    _check(run.setup)
    return reading_of(run, (example or validated(EXAMPLE, fields)).found(run.setup))


def image_views(run: Reading) -> ImageViews:
    _check(run.setup)
    return ImageViews(weights=weight_pictures(run), mistakes=worst_mistakes(run), map=layer_map(run))


def _check(setup: Setup) -> None:
    if not has_images(setup):
        raise Refused(
            "This view needs classes of square pictures, such as the digits, with every pixel as an input."
        )


@np.errstate(all="ignore")
def reading_of(run: Reading, found: Found) -> ImageReading:
    setup, side = run.setup, run.setup.dataset.side or 1
    rows = [setup.layout.rows(l, "A") for l in range(len(setup.layout))]
    seen = run.trainer.probe.look(found.X, np.concatenate(rows))[:, 0]
    activations = np.split(seen, np.cumsum([len(each) for each in rows[:-1]], dtype=int))
    answer = int(_logits(run, found.X).argmax())
    return ImageReading(
        row=found.row,
        pixels=found.input.reshape(side, side),
        target=None if found.row is None else setup.dataset.classes[setup.dataset.targets[found.row]],
        answer=setup.dataset.classes[answer],
        probabilities=_probabilities(setup, activations[-1][:, None])[:, 0],
        activations=activations,
        evidence=_evidence(run, found.X[0], answer).reshape(side, side),
    )


def _evidence(run: Reading, x: Vector, answer: int) -> Vector:
    dataset, side = run.setup.dataset, run.setup.dataset.side or 1
    along = np.arange(side) // -(-side // _PATCHES)
    patch = (along[:, None] * (along[-1] + 1) + along).ravel()  # of each pixel
    # Row n has patch n averaged. The last row has none.
    X = np.where(patch == np.arange(patch[-1] + 2)[:, None], dataset.input_scaling.apply(dataset.centre), x)
    Z = _logits(run, X)
    log_odds = Z[answer] - np.logaddexp.reduce(np.delete(Z, answer, axis=0))
    return np.asarray(log_odds[-1] - log_odds[patch])


def weight_pictures(run: Reading, most: int | None = None) -> Matrix:
    side = run.setup.dataset.side or 1
    W = run.setup.layout[0].by_unit(run.trainer.theta)["W"][:most]
    return np.asarray(W[np.arange(len(W)), np.abs(W).sum(axis=2).argmax(axis=1)].reshape(-1, side, side))


def _judged_rows(setup: Setup, watched: bool) -> Indices:
    rows = setup.dataset.test if len(setup.dataset.test) else setup.dataset.train
    return setup.watched(rows) if watched else rows


@np.errstate(all="ignore")
def worst_mistakes(run: Reading, watched: bool = False) -> list[Mistake]:
    """Those in which the wrong class leads the right one by the most."""
    setup, dataset, side = run.setup, run.setup.dataset, run.setup.dataset.side or 1
    rows = _judged_rows(setup, watched)
    Z = _logits(run, setup.X[rows])
    lead = Z.max(axis=0) - Z[dataset.targets[rows], np.arange(len(rows))]
    wrong = np.flatnonzero(Z.argmax(axis=0) != dataset.targets[rows])
    worst = wrong[np.argsort(-lead[wrong], kind="stable")[:WORST]]
    chances = _probabilities(setup, run.trainer.probe.layer(setup.X[rows[worst]], -1, "A")).max(axis=0)
    return [
        Mistake(
            row=row,
            pixels=dataset.inputs[row].reshape(side, side),
            target=dataset.classes[dataset.targets[row]],
            answer=dataset.classes[answer],
            probability=finite(chance),
        )
        for row, answer, chance in zip(rows[worst], Z.argmax(axis=0)[worst], chances, strict=True)
    ]


def ink(setup: Setup, pixels: Matrix) -> Matrix:
    """From 0 for the paper to 1 for full ink."""
    style = style_of(setup.dataset)
    return np.asarray(np.clip((pixels - style.paper) / (style.ink - style.paper or 1), 0, 1))


def _logits(run: Reading, X: Matrix) -> Matrix:
    """(classes, examples). A lone output is the second class's logit, measured from where the answer turns."""
    Z, head = run.trainer.probe.layer(X, -1, "Z"), run.setup.head
    return Z if len(Z) > 1 else np.vstack([np.zeros_like(Z), Z - head.logit_threshold])


def _probabilities(setup: Setup, A: Matrix) -> Matrix:
    shares = np.clip((A - setup.head.low) / (1 - setup.head.low), 0, 1)
    return np.asarray(shares if len(A) > 1 else np.vstack([1 - shares, shares]))
