"""Schemes for the starting weights. Each draws a matrix of (rows, inputs)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Shape = tuple[int, int]


@dataclass(frozen=True)
class Scheme:
    label: str
    about: str
    # It is also given the scale, and whether the layer's activation is a rectifier.
    draw: Callable[[Generator, Shape, float, bool], NDArray[np.float64]]
    random: bool = True


def _auto(rng: Generator, shape: Shape, scale: float, rectifier: bool) -> NDArray[np.float64]:
    variance = 2 / shape[1] if rectifier else 2 / sum(shape)
    return rng.normal(0, np.sqrt(variance), shape)


SCHEMES = {
    "auto": Scheme("Auto", "He's variance for rectifiers such as ReLU, and Xavier's for the rest.", _auto),
    "normal": Scheme(
        "Normal",
        "Normal draws whose standard deviation is the scale.",
        lambda rng, shape, scale, _: scale * rng.standard_normal(shape),
    ),
    "uniform": Scheme(
        "Uniform",
        "Uniform draws between minus and plus the scale.",
        lambda rng, shape, scale, _: scale * rng.uniform(-1, 1, shape),
    ),
    "constant": Scheme(
        "Constant",
        "Every weight equals the scale, so a layer's units stay identical.",
        lambda _rng, shape, scale, _: np.full(shape, scale),
        random=False,
    ),
    "zero": Scheme("Zero", "Every weight is 0.", lambda _rng, shape, *_: np.zeros(shape), random=False),
}
