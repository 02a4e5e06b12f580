"""What a run is doing, why, and what to do about it."""

from typing import Literal

from nnengine.results import Result
from nnengine.views.health.remedies import Remedy

Name = Literal[
    "untrained",
    "learning",
    "converged",
    "stalled",
    "saturated",
    "dead",
    "symmetric",
    "overfitting",
    "diverged",
]
Cause = Literal[
    "overflow",
    "high_rate",
    "low_rate",
    "vanishing_gradient",
    "saturation",
    "no_slope",
    "dead_units",
    "symmetry",
    "penalty",
    "dropout",
    "too_simple",
    "plateau",
    "overfitting",
]
Evidence = Literal["loss", "gradient", "dz", "saturated", "dead", "twins"]


class Verdict(Result):
    name: Name
    sentence: str
    cause: Cause | None = None
    """What is wrong. Null for a healthy run."""
    remedy: Remedy | None = None
    """Every cause has one."""
    evidence: Evidence = "loss"
    """What to look at."""
    layer: int | None = None
    """Where, if one layer is the cause."""
