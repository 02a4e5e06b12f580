"""Features: what the first layer reads, computed from the scaled inputs."""

import itertools
from collections.abc import Sequence

import numpy as np

from nnengine import limits
from nnengine.config import Bumps
from nnengine.data.dataset import Array, Dataset
from nnengine.errors import Refused, shown
from nnengine.formula import Node, evaluate, parse

RBF = "rbf"
OFFERED = ("x1", "x2", "x1^2", "x2^2", "x1*x2", "sin(x1)", "sin(x2)", RBF)


def fitting(features: Sequence[str], variables: Sequence[str]) -> list[str]:
    """Those of the features that can be computed from these inputs."""

    def fits(feature: str) -> bool:
        try:
            parse(feature, variables)
        except Refused:
            return feature == RBF
        return True

    return [feature for feature in features if fits(feature)]


class FeatureMap:
    """phi(x). `names` has one entry for each column, so "rbf" gives many."""

    def __init__(self, features: Sequence[str], bumps: Bumps, dataset: Dataset) -> None:
        if not features:
            raise Refused("features is empty; the network needs at least one input.")
        self.scaling = dataset.input_scaling
        low, high = self.scaling.apply(dataset.bounds.T)[:, :2]
        spacing = (high - low) / bumps.grid
        self.sharpness = bumps.sharpness / spacing
        self.centres = low + spacing * (
            0.5 + np.array([*itertools.product(range(bumps.grid), repeat=len(low))])
        )
        self.formulas: list[Node | None] = []  # None stands for the bumps
        self.names: list[str] = []
        variables = dataset.variables
        for n, feature in enumerate(features):
            try:
                formula = None if feature == RBF else parse(feature, variables)
            except Refused as mistake:
                raise Refused(f"features[{n}] is {shown(feature)}; {mistake}.") from None
            if formula in self.formulas:
                raise Refused(f"features[{n}] is {shown(feature)}, which is there already.")
            self.formulas.append(formula)
            self.names += (
                [feature]
                if formula
                else [f"rbf {k + 1}/{len(self.centres)}" for k in range(len(self.centres))]
            )
        if len(self.names) > limits.INPUTS:
            raise Refused(f"features gives {len(self.names)} inputs; the limit is {limits.INPUTS}.")
        self._is_raw = self.names == variables

    def __call__(self, inputs: Array) -> Array:
        """(rows, inputs) in the user's units, to (rows, features)."""
        if (cells := len(inputs) * len(self.names)) > limits.CELLS:
            raise Refused(
                f"{len(inputs):,} rows of {len(self.names)} features make {cells:,} numbers; "
                f"the limit is {limits.CELLS:,}."
            )
        with np.errstate(all="ignore"):
            x = self.scaling.apply(inputs)
            if self._is_raw:
                return np.ascontiguousarray(x)
            return np.column_stack([evaluate(f, x.T) if f else self._bumps(x) for f in self.formulas])

    def checked(self, inputs: Array) -> Array:
        X = self(inputs)
        if not -limits.LARGEST_NUMBER <= X.min() <= X.max() <= limits.LARGEST_NUMBER:
            row, column = np.argwhere(~(np.abs(X) <= limits.LARGEST_NUMBER))[0]
            raise Refused(
                f"The feature {shown(self.names[column])} is undefined or too large at {shown(inputs[row].tolist())}."
            )
        return X

    def _bumps(self, x: Array) -> Array:
        distance = sum((a * (x[:, [n]] - self.centres[:, n])) ** 2 for n, a in enumerate(self.sharpness))
        return np.asarray(np.exp(-distance))
