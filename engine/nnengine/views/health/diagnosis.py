"""The order in which the causes are tried: what no training mends comes first, and guesswork last."""

from collections.abc import Callable

from nnengine.errors import figure
from nnengine.views.health import network_causes, training_causes
from nnengine.views.health.symptoms import GOOD, Observations
from nnengine.views.health.verdict import Verdict

SOLVED = 0.01  # of the loss of the best constant answer

_AT_ANY_TIME = (
    training_causes.diverged,
    training_causes.shrunk_by_the_penalty,
    network_causes.symmetric,
    training_causes.heavy_dropout,
    network_causes.dead_layer,
)
_OF_A_HIGH_LOSS = (
    network_causes.no_slope,
    network_causes.too_narrow_for_layer_norm,
    training_causes.high_rate,
    network_causes.saturated,
    training_causes.low_rate,
    training_causes.clipped,
    training_causes.strong_penalty,
    network_causes.dead_units,
    network_causes.vanishing_gradient,
    training_causes.overfitting,
    network_causes.underfitting,
)


def diagnosis(observed: Observations) -> Verdict:
    def first(*checks: Callable[[Observations], Verdict | None]) -> Verdict | None:
        return next(filter(None, (check(observed) for check in checks)), None)

    if found := first(*_AT_ANY_TIME):
        return found
    if observed.run.step == 0:
        return Verdict(
            name="untrained", sentence="Nothing has been learned yet: these are the starting weights."
        )
    progress, loss = observed.progress, observed.progress.loss
    is_high = not progress.is_early and progress.level > GOOD and not progress.has_broken_through
    if found := first(*_OF_A_HIGH_LOSS) if is_high else training_causes.overfitting(observed):
        return found
    if progress.level <= SOLVED and loss <= GOOD * progress.guess:
        return Verdict(
            name="converged", sentence=f"It has converged: the training loss is down to {figure(loss, 2)}."
        )
    if not progress.is_early and (progress.is_falling or progress.has_broken_through):
        return Verdict(
            name="learning", sentence=f"The loss is still falling, and has reached {figure(loss, 3)}."
        )
    if progress.is_early or (is_high and not network_causes.has_had_time(observed)):
        return Verdict(
            name="learning",
            sentence=f"It is under way, at a loss of {figure(loss, 3)}; it is too early to say more.",
        )
    return Verdict(
        name="converged", sentence=f"It has converged: the loss has levelled off, at about {figure(loss, 3)}."
    )
