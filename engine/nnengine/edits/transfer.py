"""Carrying what was learned into a network of another shape."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from math import inf
from typing import NamedTuple

import numpy as np

from nnengine.backends import Matrix, Vector
from nnengine.config import Layer
from nnengine.edits.ascent import Ascent
from nnengine.edits.classes import keeps_classes, with_outputs_of
from nnengine.edits.depth import Sample, pass_through, quieten, refit
from nnengine.edits.settling import settled
from nnengine.model import kind
from nnengine.model.masks import Mask
from nnengine.registries.schemes import SCHEMES
from nnengine.training.initialization import drawn
from nnengine.training.moment import Moment, with_fresh_optimizer
from nnengine.training.probe import Probe
from nnengine.training.setup import Setup

Pairs = dict[int, int]  # new position: old position


class Edited(NamedTuple):
    setup: Setup
    moment: Moment
    words: str


@dataclass(frozen=True)
class Origin:
    """Where a layer of the new network comes from."""

    layer: int
    units: Sequence[int] | None = None  # the old units that stay, in order; left out, the first ones


def aligned(old: Sequence[Layer], new: Sequence[Layer]) -> list[Origin | None]:
    """Match hidden layers by position. If their number changes, those that agree at the end stay matched."""
    shared = min(len(old), len(new))
    head = next((n for n in range(shared) if old[n] != new[n]), shared)
    tail = next((n for n in range(shared - head) if old[-1 - n] != new[-1 - n]), shared - head)
    front = [Origin(n) for n in range(shared - tail)]
    return [*front, *[None] * (len(new) - shared), *(Origin(n) for n in range(len(old) - tail, len(old)))]


def transferred(old: Setup, moment: Moment, new: Setup, hidden: Sequence[Origin | None]) -> Moment:
    """Units that stay keep their weights. A new unit or input starts with outgoing weights of 0."""
    same_optimizer = old.config.training.optimizer == new.config.training.optimizer
    same_targets = new.Y is old.Y
    if keeps_classes(old, new):
        old, moment = with_outputs_of(old, moment, new)
    same_answers = (old.Y.shape[1], old.dataset.task) == (new.Y.shape[1], new.dataset.task)
    origins = [*hidden, Origin(len(old.config.layers)) if same_answers else None]
    arrays = moment.arrays if same_optimizer else with_fresh_optimizer(new.config, moment.theta)
    moment = replace(moment, arrays=arrays)
    in_place = origins == [Origin(l) for l in range(len(old.layout))]
    if not (in_place and _shape(old) == _shape(new)):
        moment = _reshaped(old, moment, new, origins)

    rows, clock = len(new.dataset.train), moment.clock
    clock = clock._replace(offset=clock.offset if clock.offset < rows else 0, age=clock.age * same_optimizer)
    if new.config.training.schedule != old.config.training.schedule:
        clock = clock._replace(schedule_epoch=clock.epoch)
    if not same_targets or new.config.stop != old.config.stop:
        clock = clock._replace(best_loss=inf, best_epoch=clock.epoch)
    return Moment(new.config, moment.arrays, moment.masks, clock, clock.epoch + clock.offset / rows)


def _shape(setup: Setup) -> object:
    return (
        setup.features.names,
        [layer.places for layer in setup.layout],
        [(layer.units, layer.carried) for layer in setup.layout],
    )


def _reshaped(old: Setup, moment: Moment, new: Setup, origins: Sequence[Origin | None]) -> Moment:
    arrays = with_fresh_optimizer(new.config, random_weights(new, moment))
    output = len(origins) - 1
    sample = Sample(new)
    masks = [Mask()] * len(origins)

    old_names = {name: n for n, name in enumerate(old.features.names)}
    inputs = {n: old_names[name] for n, name in enumerate(new.features.names) if name in old_names}
    source, carriers = -1, None  # the old layer that is now below; the units below that carry its signal
    former, probe = Ascent(old, moment.theta, moment.masks), Ascent(new, arrays[0], masks)
    resized = False  # a width or the depth, so far
    for l, origin in enumerate(origins):
        layer = new.layout[l]
        if origin is None:
            source, carriers = -2, pass_through(probe, l, sample, carriers) if l < output else None
            continue
        was = old.layout[origin.layer]
        units = dict(enumerate((range(was.units) if origin.units is None else origin.units)[: layer.units]))
        adjacent = source == origin.layer - 1
        for plane, old_plane in zip(arrays, moment.arrays, strict=True):
            _copy(was.by_unit(old_plane), layer.by_unit(plane), units, inputs if adjacent else {})
        if layer.sums == "Z" != was.sums:
            _fold_in(was, moment.theta, layer, arrays[0], units)
        # A skip brings a change from further below, and a normalisation that goes leaves its work to W and b.
        disturbed = (resized and new.layout[l - 1].carried) or layer.sums == "Z" != was.sums
        if (disturbed or not adjacent) and new.features.names == old.features.names:
            _restore_sums(former, origin.layer, probe, l, units, sample, carriers, adjacent)
        if bool(layer.carried) != bool(was.carried):
            for name in ("W", "b"):
                layer.parameters(arrays[0])[name][:] *= new.layout.start_scale(l) / old.layout.start_scale(
                    origin.layer
                )
        if l < output and len(units) < layer.units:
            _start_units(probe, l, len(units), sample)
        resized = resized or not adjacent or layer.units != was.units
        masks[l] = _carried_mask(moment.masks[origin.layer], units, inputs if adjacent else {})
        for unit, column in masks[l].cut:
            layer.by_unit(arrays[0])["W"][unit, :, column] = 0
        source, carriers, inputs = origin.layer, None, units
    reshaped = replace(moment, arrays=arrays, masks=tuple(masks))
    inserted = [layer for layer, origin in zip(new.layout, origins[:-1], strict=False) if not origin]
    bent = any(not (layer.carried or layer.piecewise_linear) for layer in inserted)
    if bent and moment.clock.step and new.X is old.X and new.Y is old.Y:
        return settled(Probe(old, moment.theta.copy(), moment.masks), new, reshaped)
    return reshaped


def _fold_in(was: kind.Layer, old: Vector, layer: kind.Layer, new: Vector, units: Pairs) -> None:
    """Where a normalisation that goes was a plain scale and shift, W and b can do exactly the same."""
    rows, own = range(min(was.rows_per_unit, layer.rows_per_unit)), layer.by_unit(new)
    to, of = np.ix_(list(units), rows), np.ix_(list(units.values()), rows)
    for as_affine in filter(None, (each.as_affine for each in was.kinds)):
        scale, shift = (part.reshape(was.units, -1)[of] for part in as_affine(was.parameters(old)))
        own["W"][to] *= scale[..., None]
        own["b"][to] = scale * own["b"][to] + shift


def _restore_sums(
    former: Ascent,
    k: int,
    probe: Ascent,
    l: int,
    units: Pairs,
    sample: Sample,
    carriers: int | None,
    adjacent: bool,
) -> None:
    """Refit the units that layer l has kept, so that they give the sums that they gave as layer k."""
    was, layer = former.setup.layout[k], probe.setup.layout[l]
    kept, shared = [*units.values()], min(was.rows_per_unit, layer.rows_per_unit)
    wanted = former.layer(sample.X, k, "Z" if layer.sums == "Z" else was.sums)
    wanted = wanted.reshape(was.units, was.rows_per_unit, -1)[kept, :shared]
    if adjacent:
        present = probe.layer(sample.X, l, layer.sums).reshape(layer.units, layer.rows_per_unit, -1)
        gap, own = wanted - present[: len(kept), :shared], layer.by_unit(probe.theta)
        rounding = 1e-12 * (1 + np.abs(wanted).max())
        if not np.ptp(gap, axis=2).max() <= rounding:
            refit(probe, l, sample, None, wanted, own["W"][: len(kept), :shared].copy())
        elif np.abs(gap).max() > rounding:  # the same for every example
            own["b"][: len(kept), :shared] += gap.mean(axis=2)
        return
    below = probe.setup.layout[l - 1]
    handed_on = carriers == was.inputs and (below.carried or below.piecewise_linear)
    refit(
        probe,
        l,
        sample,
        carriers,
        wanted,
        was.by_unit(former.theta)["W"][kept, :shared] if handed_on else None,
    )


def _start_units(probe: Ascent, l: int, first: int, sample: Sample) -> None:
    """Layer l's units from `first` on are new. They must be able to learn, and yet change no answer."""
    layer, above = probe.setup.layout[l], probe.setup.layout[l + 1]
    if widen := next((each.widen for each in layer.kinds if each.widen), None):
        widen(layer.parameters(probe.theta), first * layer.rows_per_unit)
    else:
        centre(probe, l, range(first, layer.units), sample)
        # A skip would carry them past the weights of 0.
        quieten(layer, probe.theta, range(first, above.carried))


def random_weights(setup: Setup, moment: Moment, remembered: int = 0) -> Matrix:
    """Draws for new units, which are random even where the run began at a constant.

    The seed holds only whole numbers, since trained weights differ in their last digits from machine to machine.
    It starts a series of draws, of which this is the next that the network does not hold yet. The search for the
    last one that it holds goes `remembered` draws far.
    """
    init, layout = setup.config.init, setup.layout
    scheme = SCHEMES[init.scheme] if SCHEMES[init.scheme].random else SCHEMES["auto"]

    @lru_cache(maxsize=1)
    def draw(n: int) -> Matrix:
        rng = np.random.default_rng([init.seed, n, moment.clock.step, *(layer.rows for layer in layout)])
        return drawn(setup, scheme, [rng] * len(layout))

    def is_held(n: int) -> bool:
        firsts = np.concatenate([own["W"][:, 0] for own in layout.parameters(draw(n))])
        return bool(np.isin(firsts[firsts != 0], moment.theta).any())

    start = next((n + 1 for n in reversed(range(remembered)) if is_held(n)), 0)
    return draw(next(n for n in count(start) if not is_held(n)))


def centre(probe: Ascent, l: int, units: Sequence[int], sample: Sample) -> None:
    """Move these units' lines into the data, so that none starts dead or saturated."""
    if len(units):
        layer = probe.setup.layout[l]
        b = layer.by_unit(probe.theta)["b"]
        Z = probe.layer(sample.data, l, layer.sums).reshape(*b.shape, -1)
        for unit in units:
            b[unit] -= np.nan_to_num(np.quantile(Z[unit], 0.25 + (0.31 * unit) % 0.5, axis=1))


def _copy(old: Mapping[str, Matrix], new: Mapping[str, Matrix], units: Pairs, inputs: Pairs) -> None:
    """Each parameter that both layers have, by unit. With no input in common, W and b keep their fresh draws."""
    to, of = list(units), list(units.values())
    for name in old.keys() & new.keys() - (set() if inputs else {"W", "b"}):
        rows = range(min(old[name].shape[1], new[name].shape[1]))
        if new[name].ndim == 2:
            new[name][np.ix_(to, rows)] = old[name][np.ix_(of, rows)]
        else:
            new[name][np.ix_(to, rows)] = 0
            new[name][np.ix_(to, rows, list(inputs))] = old[name][np.ix_(of, rows, list(inputs.values()))]


def _carried_mask(mask: Mask, units: Pairs, inputs: Pairs) -> Mask:
    unit_now, input_now = ({old: new for new, old in pairs.items()} for pairs in (units, inputs))
    return Mask(
        mask.frozen,
        frozenset(unit_now[unit] for unit in mask.muted if unit in unit_now),
        {
            (unit_now[u], input_now[i]): w
            for (u, i), w in mask.cut.items()
            if u in unit_now and i in input_now
        },
    )
