"""Faults in how it is trained. Each function gives its verdict if it finds the evidence, and otherwise None."""

import numpy as np

from nnengine.errors import figure
from nnengine.registries.optimizers import OPTIMIZERS
from nnengine.registries.schedules import SCHEDULES
from nnengine.training.advice import safer_rate, why_diverged
from nnengine.views.health import remedies, symptoms
from nnengine.views.health.network_causes import saturated
from nnengine.views.health.symptoms import GOOD, PATTERN, POOR, SATURATED, Observations
from nnengine.views.health.verdict import Verdict

NEGLIGIBLE = 1e-4  # a layer whose weights are all smaller passes nothing on


def diverged(observed: Observations) -> Verdict | None:
    run = observed.run
    if run.halt != "diverged":
        return None
    sentence = f"The loss has blown up: {why_diverged(run.trainer, run.just_edited())}."
    if (rate := safer_rate(run.trainer, run.just_edited())) is None:
        remedy = remedies.tame_start(run.config)
        return Verdict(name="diverged", sentence=sentence, cause="overflow", remedy=remedy)
    if observed.pace <= 3 and (found := _too_few_units_left(observed, restart=True)):
        sentence = f"The loss has blown up. {found.sentence}"
        return found.model_copy(update={"name": "diverged", "sentence": sentence})
    remedy = remedies.new_rate(min(rate, remedies.usual_rate(run.config)), restart=True)
    return Verdict(name="diverged", sentence=sentence, cause="high_rate", remedy=remedy)


def shrunk_by_the_penalty(observed: Observations) -> Verdict | None:
    run, training = observed.run, observed.run.config.training
    if not (run.step and training.shrinks_weights) or run.config.init.scheme == "zero":
        return None
    for l, own in enumerate(run.setup.layout.parameters(run.trainer.theta)):
        if np.abs(own["W"]).max() < NEGLIGIBLE and not run.setup.layout[l].carried:
            return Verdict(
                name="stalled",
                sentence=f"The penalty has shrunk every weight of {observed.named(l)} to "
                "nothing, so the answer ignores the inputs.",
                cause="penalty",
                remedy=remedies.no_penalty(run.config),
                evidence="gradient",
                layer=l,
            )
    return None


def overfitting(observed: Observations) -> Verdict | None:
    if not observed.progress.overfitting:
        return None
    epoch, best, now = observed.progress.overfitting
    return Verdict(
        name="overfitting",
        sentence=f"Since about epoch {epoch:,.0f} the training loss has fallen, but the "
        f"{observed.progress.held_out} loss has risen from {figure(best, 2)} to {figure(now, 2)}.",
        cause="overfitting",
        remedy=remedies.more_penalty(observed.run.config),
    )


def high_rate(observed: Observations) -> Verdict | None:
    progress = observed.progress
    # Some noise is usual, and no fault of a modest rate, or while the loss still makes its way down.
    jumps = progress.bounce > (0.03 if observed.pace > 2 else 0.15)
    jumps = jumps and (observed.pace >= 10 or progress.level > 1 or not progress.is_falling)
    saturates = observed.pace >= 10 and progress.level > POOR
    saturates = saturates and max(layer.saturated for layer in observed.layers) >= SATURATED
    if not (jumps or saturates) or (observed.pace <= 3 and saturated(observed)):
        return None
    return Verdict(
        name="stalled",
        sentence="The loss jumps up and down: the learning rate is too high for it to settle."
        if jumps
        else "The learning rate is so high that it has thrown the weights out to where the units are flat.",
        cause="high_rate",
        remedy=remedies.lower_rate(observed.run.config, restart=progress.level > POOR),
    )


def low_rate(observed: Observations) -> Verdict | None:
    progress, config = observed.progress, observed.run.config
    if observed.pace > 0.1 or (observed.pace > 0.05 and progress.level < POOR):
        return None
    if (rate := config.training.learning_rate) > 0.1 * remedies.usual_rate(config):
        return _scheduled_low(observed)
    return Verdict(
        name="learning" if rate else "stalled",
        sentence=f"At a learning rate of {figure(rate)} the steps are tiny, so the loss moves only "
        f"slowly; it is at {figure(progress.loss, 3)}."
        if rate
        else "The learning rate is 0, so nothing changes.",
        cause="low_rate",
        remedy=remedies.new_rate(remedies.usual_rate(config)),
    )


def _scheduled_low(observed: Observations) -> Verdict | None:
    """A warm-up passes, and a rate that has fallen after the loss did is what a schedule is for."""
    run, progress = observed.run, observed.progress
    training, clock = run.config.training, run.trainer.clock
    if SCHEDULES[training.schedule].warms_up and clock.epoch - clock.schedule_epoch < training.warmup_epochs:
        sentence = f"The learning rate is still warming up, and is at {figure(run.learning_rate, 2)}."
        return Verdict(name="learning", sentence=sentence)
    if progress.is_brisk or symptoms.pattern_in_the_errors(run) < PATTERN:
        return None
    return Verdict(
        name="stalled",
        sentence=f"{progress.in_words}: the schedule has cut the learning rate to {figure(run.learning_rate, 2)}, "
        "with a pattern still left to learn.",
        cause="low_rate",
        remedy=remedies.constant_rate(),
    )


def clipped(observed: Observations) -> Verdict | None:
    """Adam and RMSProp undo the gradient's size, so clipping cannot slow them."""
    training, progress = observed.run.config.training, observed.progress
    length = float(np.linalg.norm([layer.gradient for layer in observed.layers]))
    if not training.clip_norm or OPTIMIZERS[training.optimizer].averages > 1 or progress.is_brisk:
        return None
    if length <= training.clip_norm or observed.pace * training.clip_norm > 0.1 * length:
        return None
    return Verdict(
        name="stalled",
        sentence=f"{progress.in_words}: clipping cuts a gradient of length {figure(length, 2)} down to "
        f"{figure(training.clip_norm)}, so the steps are tiny.",
        cause="low_rate",
        remedy=remedies.no_clipping(),
    )


def strong_penalty(observed: Observations) -> Verdict | None:
    run, training, progress = observed.run, observed.run.config.training, observed.progress
    if progress.is_brisk or not training.shrinks_weights:
        return None
    pulls = symptoms.pull_of_the_penalty(run) >= 0.15 * progress.guess
    if (
        not (pulls or symptoms.growth_of_the_weights(run) < 0.5)
        or symptoms.pattern_in_the_errors(run) < PATTERN
    ):
        return None
    return Verdict(
        name="stalled",
        sentence=f"{progress.in_words}: the penalty keeps the weights too small to fit the data.",
        cause="penalty",
        remedy=remedies.no_penalty(run.config),
    )


def heavy_dropout(observed: Observations) -> Verdict | None:
    progress = observed.progress
    if progress.is_early or progress.level <= (POOR if progress.is_brisk else GOOD):
        return None
    return _too_few_units_left(observed, restart=progress.level > POOR)


def _too_few_units_left(observed: Observations, restart: bool) -> Verdict | None:
    config = observed.run.config
    for l, layer in enumerate(config.layers):
        if layer.dropout >= 0.3 and (left := layer.units * (1 - layer.dropout)) < 3:
            return Verdict(
                name="stalled",
                sentence=f"Dropout leaves layer {l + 1} only {figure(left, 2)} of its {layer.units} "
                "units on average, too few to learn with.",
                cause="dropout",
                remedy=remedies.no_dropout(config, restart),
                layer=l,
            )
    return None
