"""What a plot shows behind and on top of the network's answer: the points, the axes and the input features."""

import numpy as np

from nnengine.config import Bumps
from nnengine.data.features import OFFERED, RBF, FeatureMap, fitting
from nnengine.formula import latex, parse
from nnengine.results import Result, finite_lists
from nnengine.setup import Setup, spread_over
from nnengine.views.plane import grid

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
    columns: list[int]
    """Its inputs to the first layer; empty for a feature that is offered but off."""
    tile: list[float | None]
    """Its values over the plot, scaled into -1 to 1."""


class Scene(Result):
    variables: list[str]
    target: str = "y"
    bounds: list[tuple[float, float]]
    """Of the plotted inputs."""
    target_range: tuple[float, float]
    classes: list[str]
    train: Points
    test: Points
    truth: dict[str, list[float]]
    """Curves that a one-input set was drawn from, at even steps across the plot."""
    features: list[Feature]


def scene(setup: Setup) -> Scene:
    dataset = setup.dataset

    def points(rows: np.ndarray) -> Points:
        shown = spread_over(rows, SHOWN_POINTS)
        inputs, targets = dataset.inputs[shown, :2].tolist(), dataset.targets[shown].tolist()
        return Points(inputs=inputs, targets=targets, rows=shown.tolist(), total=len(rows))

    across = np.linspace(dataset.bounds[0, 0], dataset.bounds[0, 1], 241)
    return Scene(
        variables=dataset.variables,
        bounds=dataset.bounds[:2].tolist(),
        target_range=dataset.target_range,
        classes=[str(label) for label in dataset.classes],
        train=points(dataset.train),
        test=points(dataset.test),
        truth={name: curve.tolist() for name, curve in dataset.truth(across).items()}
        if dataset.truth
        else {},
        features=_features(setup),
    )


def _features(setup: Setup) -> list[Feature]:
    variables, used = setup.dataset.variables, setup.config.features or ()
    symbols = [f"x_{{{n + 1}}}" for n in range(len(variables))]
    offered = fitting(OFFERED, variables) if len(variables) <= 2 else variables
    inputs, features = grid(setup, _TILE).inputs, []
    for name in dict.fromkeys([*offered, *used]):
        values = FeatureMap([name], Bumps(grid=3, sharpness=2.0), setup.dataset)(inputs).sum(axis=1)
        size = np.abs(values[np.isfinite(values)]).max(initial=1e-12)
        columns = [
            n
            for n, column in enumerate(setup.features.names)
            if column == name or column[:4] == name + " " == "rbf "
        ]
        formula = r"\text{bumps}" if name == RBF else latex(parse(name, variables), symbols)
        features.append(
            Feature(name=name, latex=formula, columns=columns, tile=finite_lists((values / size).round(2)))
        )
    return features
