"""A picture of the network's answers, in one byte a pixel. A class asks for thousands a second, so it is compiled."""

import math

import numpy as np

from nnengine.backends import Matrix, Vector, as_batch, entry_point, largest_size, padded

_LEVEL = 127 / math.asinh(18.0)


def levels(values: Matrix, middle: float = 0.0, scale: float = 1.0) -> tuple[Matrix, float]:
    """The shades (values - middle) * scale as levels from -127 to 127, which are finest near 0; and their gain.

    A shade is tanh(sinh(level * asinh(18) / 127) / gain).
    """
    found = np.empty(padded(values.size))
    found[: values.size], found[values.size :] = values.ravel(), middle
    gain = _compiled(found, float(middle), float(scale))
    return found[: values.size].astype(np.int8), gain


def _in_place(values: Vector, middle: float, scale: float) -> float:
    shade = (as_batch(values) - middle) * scale
    largest = max(largest_size(shade), 1e-30)
    # Tiny shades, as from tiny weights, are magnified, or they would all round to 0 and lose the boundary.
    gain = 4 / math.log1p(2 * largest / (1 - largest)) if largest < 0.96 else 1.0  # 2 / atanh
    size = np.minimum(np.abs(shade), 1 - 2e-16)
    x = gain / 2 * np.log1p(2 * size / (1 - size))  # atanh
    level = np.minimum(np.rint(_LEVEL * np.log(x + np.sqrt(x * x + 1))), 127.0)  # asinh
    as_batch(values)[:] = np.where(shade < 0, -level, np.where(shade > 0, level, 0.0))
    return gain


_compiled = entry_point(_in_place, "levels")
