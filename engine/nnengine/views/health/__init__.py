"""Health: what a run is doing, what is wrong with it, and the remedy."""

from nnengine.views.health.report import RunHealth, health

__all__ = ["RunHealth", "health"]
