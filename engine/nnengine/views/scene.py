"""What a plot shows behind and on top of the network's answer: the points, the axes and the input features."""

import numpy as np

from nnengine.backends import Indices
from nnengine.config import Bumps, TableData
from nnengine.data.dataset import Dataset
from nnengine.data.features import OFFERED, RBF, FeatureMap, fitting
from nnengine.edits.points import why_not_editable
from nnengine.formula import latex, parse
from nnengine.results import Result, finite_lists
from nnengine.training.setup import Setup, spread_over
from nnengine.views.evaluation import Baseline, baseline
from nnengine.views.formatting import amount, guessing
from nnengine.views.images import has_images
from nnengine.views.layer_map import MappedPoints, mapped_points
from nnengine.views.plane import Kind, Slice, grid, plane, target_of

SHOWN_POINTS = 2000  # of each set
_TILE = 16


class Points(Result):
    inputs: list[list[float]]
    """The plotted inputs: one or two for each point."""
    targets: list[float]
    """Values, or positions in `classes`."""
    rows: list[int]
    """Each point's row in the data."""
    total: int
    """How many the set has; at most 2,000 are listed."""


class Feature(Result):
    name: str
    latex: str
    label: str
    """The user's name for it, if it is one of their columns."""
    columns: list[int]
    """Its inputs to the first layer; empty for a feature that is offered but off."""
    tile: list[float | None]
    """Its values over the plot, scaled into -1 to 1. A pixel of a picture has none."""


class Input(Result):
    name: str
    low: float
    high: float
    at: float
    """Its value in the slice, unless it is plotted."""
    field: str
    """The user's column. One of text gives an input for each label."""
    label: str | None


class Scene(Result):
    variables: list[str]
    """The titles of the plot's axes."""
    inputs: list[Input]
    kind: Kind
    """Which plane it shows of more than two inputs."""
    axes: list[int] | None
    """The plotted inputs; null where the axes mix them."""
    slice_axes: list[int]
    """Those that a slice would begin with."""
    paintable: bool
    """Whether its points can be edited on the plot."""
    targets: list[str]
    """The name of each. Only a regression can have several."""
    output: int
    """Which of them is drawn. The points, the range and the baseline are that one's."""
    target: str
    """Its name."""
    baseline: Baseline
    guessing: str
    """The same as a sentence, about the test points if there are any."""
    bounds: list[tuple[float, float]]
    """Of the plotted inputs."""
    target_range: tuple[float, float]
    written_range: list[str]
    classes: list[str]
    train: Points
    test: Points
    validation: Points
    truth: dict[str, list[float]]
    """Curves that a one-input set was drawn from, at even steps across the plot."""
    features: list[Feature]
    table: str | None
    """The name of the table that the data comes from."""
    notes: list[str]
    """Which of its rows were left out and why, and what its reader noticed."""
    images: MappedPoints | None
    """Where the network reads pictures: the points of the map that the page shows in place of the plot."""


def shown_rows(dataset: Dataset) -> Indices:
    """The scene's training points, then its test points, and then its validation points."""
    return np.concatenate([spread_over(rows, SHOWN_POINTS) for rows in dataset.sets.values()])


def scene(setup: Setup, wanted: Slice | None = None) -> Scene:
    over, output = plane(setup.dataset, wanted), target_of(setup.dataset, wanted)
    dataset = setup.dataset.for_target(output)

    def points(rows: Indices) -> Points:
        shown = spread_over(rows, SHOWN_POINTS)
        inputs, targets = over.project(dataset.inputs[shown]).tolist(), dataset.targets[shown].tolist()
        return Points(inputs=inputs, targets=targets, rows=shown.tolist(), total=len(rows))

    sources = [(field.name, label) for field in dataset.fields for label in field.labels or [None]]
    across = np.linspace(dataset.bounds[0, 0], dataset.bounds[0, 1], 241)
    guess = baseline(dataset)
    return Scene(
        variables=over.titles,
        inputs=[
            Input(name=name, low=low, high=high, at=at, field=field, label=label)
            for name, (low, high), at, (field, label) in zip(
                dataset.names, dataset.bounds, over.origin, sources, strict=True
            )
        ],
        kind=over.kind,
        axes=over.axes,
        slice_axes=over.axes or dataset.plotted,
        paintable=dataset.inputs.shape[1] <= 2 and not why_not_editable(setup.dataset),
        targets=list(setup.dataset.target_names),
        output=output,
        target=dataset.target_name,
        baseline=guess,
        guessing=guessing(guess) if len(dataset.inputs) > 1 else "",
        bounds=over.bounds.tolist(),
        target_range=dataset.target_range,
        written_range=list(map(amount, dataset.target_range)),
        classes=[str(label) for label in dataset.classes],
        train=points(dataset.train),
        test=points(dataset.test),
        validation=points(dataset.validation),
        truth={name: curve.tolist() for name, curve in dataset.truth(across).items()}
        if dataset.truth
        else {},
        table=setup.config.data.table.contents.name if isinstance(setup.config.data, TableData) else None,
        notes=list(dataset.notes),
        features=_features(setup, wanted),
        images=mapped_points(dataset) if has_images(setup) else None,
    )


def _features(setup: Setup, wanted: Slice | None) -> list[Feature]:
    variables, used = setup.dataset.variables, setup.config.features or ()
    symbols = [f"x_{{{n + 1}}}" for n in range(len(variables))]
    if has_images(setup):
        return [
            Feature(name=x, latex=symbols[n], label="" if name == x else name, columns=[n], tile=[])
            for n, (x, name) in enumerate(zip(variables, setup.dataset.names, strict=True))
        ]
    offered = fitting(OFFERED, variables) if len(variables) <= 2 else variables
    inputs, features = grid(setup, _TILE, wanted).inputs, []
    # The label comes first, since a tile has room for only a few letters.
    names = [
        f"{label} ({field.name})" if label else field.name
        for field in setup.dataset.fields
        for label in field.labels or [""]
    ]
    sources = [RBF if column.startswith(f"{RBF} ") else column for column in setup.features.names]
    labels = {x: name for x, name in zip(variables, names, strict=True) if name != x}
    for name in dict.fromkeys([*offered, *used]):
        values = FeatureMap([name], Bumps(grid=3, sharpness=2.0), setup.dataset)(inputs).sum(axis=1)
        size = np.abs(values[np.isfinite(values)]).max(initial=1e-12)
        columns = [n for n, source in enumerate(sources) if source == name]
        formula = r"\text{bumps}" if name == RBF else latex(parse(name, variables), symbols)
        tile = finite_lists((values / size).round(2))
        features.append(
            Feature(name=name, latex=formula, label=labels.get(name, ""), columns=columns, tile=tile)
        )
    return features
