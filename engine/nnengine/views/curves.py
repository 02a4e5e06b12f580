"""Activations as curves, from the functions that train."""

import numpy as np

from nnengine.formula.activation import activation_at
from nnengine.registries.activations import Activation
from nnengine.results import Result, finite_lists


class Curve(Result):
    """An activation and its derivative."""

    name: str
    label: str
    about: str
    formula: str
    """LaTeX."""
    derivative: str
    z: list[float]
    a: list[float | None]
    slope: list[float | None]


def curve(activation: Activation, reach: float = 4.0, alpha: float = 0.01) -> Curve:
    """Sampled from -reach to reach, most densely near 0, and on both sides of a kink there."""
    side = np.concatenate([[1e-9], reach * np.linspace(0, 1, 81)[1:] ** 1.5])
    z = np.concatenate([-side[::-1], [0.0], side])
    a, slope = activation_at(activation, z, alpha)
    return Curve(
        name=activation.name,
        label=activation.label,
        about=activation.about,
        formula=activation.value,
        derivative=activation.slope,
        z=z.tolist(),
        a=finite_lists(a),
        slope=finite_lists(slope),
    )
