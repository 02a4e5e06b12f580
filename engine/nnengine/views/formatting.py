"""Scores and amounts as text, and the steps between ticks, for the page and the exported pictures alike."""

from nnengine.views.evaluation import Baseline

TICK_STEPS = [float(f"{factor}e{power}") for power in range(-40, 70) for factor in (1, 2, 5)]


def amount(value: float) -> str:
    """A value in the user's units: whole and grouped if it is large, and otherwise to three figures."""
    return (
        f"{value:,.0f}" if 999.5 <= abs(value) < 1e12 else f"{value + 0:#.3g}".rstrip(".") if value else "0"
    )


def percent(share: float) -> str:
    """Only a perfect score reads 100%."""
    return f"{min(share, 0.99) if share < 1 else 1:.0%}"


def explained(r_squared: float) -> str:
    """Only a perfect fit reads 1."""
    if r_squared <= -10:
        return "< -10"
    return f"{min(r_squared, 0.999) if r_squared < 1 - 1e-9 else 1:.{3 if r_squared > 0.99 else 2}f}"


def guessing(baseline: Baseline, commonest: str | None = None) -> str:
    """What a guess scores. `commonest` stands in for the class's own name."""
    score = baseline.to_beat
    if score.accuracy is None:
        return f"Always guessing the mean has an error of {amount(score.error or 0)}"
    return f"Always guessing {commonest or f'“{baseline.guess}”'} scores {percent(score.accuracy)}"
