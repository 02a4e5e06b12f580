"""Faults in the network itself. Each function gives its verdict if it finds the evidence, and otherwise None."""

import numpy as np

from nnengine.views.health import remedies, symptoms
from nnengine.views.health.symptoms import GUESSING, PATTERN, POOR, SATURATED, Observations
from nnengine.views.health.verdict import Verdict

PATIENCE = 2500  # updates at the usual rate, within which a plateau is nothing to worry about


def symmetric(observed: Observations) -> Verdict | None:
    config = observed.run.config
    for l, (layer, groups) in enumerate(zip(config.layers, observed.twins, strict=False)):
        # Dropout treats identical units differently, and so parts them.
        if groups and len(groups[0]) == layer.units and not layer.dropout:
            return Verdict(
                name="symmetric",
                sentence=f"The units of layer {l + 1} are identical, so they get the same updates and act as one.",
                cause="symmetry",
                remedy=remedies.random_start(config),
                evidence="twins",
                layer=l,
            )
    return None


def dead_layer(observed: Observations) -> Verdict | None:
    return _dead(observed, least=1)


def dead_units(observed: Observations) -> Verdict | None:
    if observed.progress.level <= POOR:
        return None
    return _dead(observed, least=0.7 if observed.progress.is_brisk else 0.5)


def _dead(observed: Observations, least: float) -> Verdict | None:
    # A skip connection carries the signal and the gradient past dead units.
    layers = zip(observed.layers, observed.run.setup.layout, strict=True)
    shares = [0.0 if layer.carried else signs.dead_share for signs, layer in layers]
    l = int(np.argmax(shares))
    if (share := shares[l]) < least:
        return None
    return Verdict(
        name="dead",
        sentence=f"Layer {l + 1} is dead: no point activates any of its units, so no gradient gets through."
        if share == 1
        else f"It is held back by dead units: no point activates {share:.0%} of layer {l + 1}.",
        cause="dead_units",
        remedy=remedies.for_stuck_units(observed.run),
        evidence="dead",
        layer=l,
    )


def too_narrow_for_layer_norm(observed: Observations) -> Verdict | None:
    run = observed.run
    for l, layer in enumerate(run.setup.layout):
        if layer.config.norm == "layer" and layer.rows <= 2 and not layer.carried:
            left = "nothing" if layer.rows == 1 else "only which of its two sums is the larger"
            return Verdict(
                name="stalled",
                sentence=f"Layer {l + 1} is too narrow for layer normalisation, which leaves {left}.",
                cause="too_simple",
                remedy=remedies.larger_network(run.config),
                layer=l,
            )
    return None


def no_slope(observed: Observations) -> Verdict | None:
    config = observed.run.config
    for l, layer in enumerate(config.layers):
        if layer.activation == "step":
            return Verdict(
                name="saturated",
                sentence=f"A step has no slope, so no gradient reaches the weights of layer {l + 1}.",
                cause="no_slope",
                remedy=remedies.tanh_for(config, layer.activation),
                evidence="saturated",
                layer=l,
            )
    return None


def saturated(observed: Observations) -> Verdict | None:
    """Units also saturate as they learn and grow sure, which is no fault."""
    run, layers, progress = observed.run, observed.layers, observed.progress
    l = int(np.argmax([layer.saturated for layer in layers]))
    if layers[l].saturated < SATURATED:
        return None
    if progress.level < GUESSING and symptoms.saturated_at_the_start(run, l) < SATURATED:
        return None
    return Verdict(
        name="saturated",
        sentence=f"{layers[l].saturated:.0%} of the z in {observed.named(l)} fall where the "
        "function is flat, so at those points its units cannot learn.",
        cause="saturation",
        remedy=remedies.for_stuck_units(run) if l < len(run.config.layers) else remedies.for_the_output(run),
        evidence="saturated",
        layer=l,
    )


def vanishing_gradient(observed: Observations) -> Verdict | None:
    first, last, progress = observed.layers[0], observed.layers[-1], observed.progress
    if progress.level <= (GUESSING if progress.is_brisk else 0.75) or len(observed.layers) < 3:
        return None
    # Each sigmoid passes a quarter at most, so there even a mild fading has a known cause.
    if not first.dz < (0.1 if _has_sigmoids(observed) else 0.01) * last.dz:
        return None
    times = "over a million"
    if last.dz < 1e6 * first.dz:
        times = f"about {float(f'{last.dz / first.dz:.1g}'):,.0f}"
    return Verdict(
        name="stalled",
        sentence=f"The error fades on its way back: dz is {times} times smaller in layer 1 than at the output.",
        cause="vanishing_gradient",
        remedy=remedies.stronger_gradient(observed.run.config),
        evidence="dz",
    )


def _has_sigmoids(observed: Observations) -> bool:
    return any(layer.activation == "sigmoid" for layer in observed.run.config.layers)


def _is_linear(observed: Observations) -> bool:
    return all(layer.activation == "linear" for layer in observed.run.config.layers)


def has_had_time(observed: Observations) -> bool:
    patience = PATIENCE * (4 if _has_sigmoids(observed) else 1)
    return _is_linear(observed) or observed.progress.updates * min(max(observed.pace, 0.5), 3) >= patience


def underfitting(observed: Observations) -> Verdict | None:
    """A loss that has all but levelled off is the data's noise, unless neighbouring points share their errors."""
    run, progress = observed.run, observed.progress
    if progress.is_brisk or not has_had_time(observed):
        return None
    patterned = symptoms.pattern_in_the_errors(run) >= PATTERN
    if not (patterned or progress.level > GUESSING):
        return None
    stays = progress.in_words
    stays += ", with a pattern still left to learn" if patterned else ", little better than a guess"
    widths = [layer.units for layer in run.config.layers]
    if _is_linear(observed) or sum(widths) < 16 or min(widths) < 3:
        why = (
            "No layer bends its inputs, so the network is"
            if _is_linear(observed)
            else "The network is probably"
        )
        sentence = f"{stays}. {why} too simple for this data."
        return Verdict(
            name="stalled", sentence=sentence, cause="too_simple", remedy=remedies.larger_network(run.config)
        )
    sentence = f"{stays}. A network this large is more likely on a plateau than too simple."
    return Verdict(name="stalled", sentence=sentence, cause="plateau", remedy=remedies.adam(run.config))
