"""Keeping what the output layer has learned when classes come or go."""

from dataclasses import replace
from math import log

import numpy as np

from nnengine.backends import Matrix, Vector, padded
from nnengine.model.layout import layout_of
from nnengine.model.masks import Mask
from nnengine.training.moment import Moment
from nnengine.training.setup import Setup


def keeps_classes(old: Setup, new: Setup) -> bool:
    """Whether the outputs change, and yet two or more classes stay to be told apart."""
    before, after = old.dataset.classes, new.dataset.classes
    changed = (before, old.Y.shape[1]) != (after, new.Y.shape[1])
    return changed and len(set(before) & set(after)) >= 2


def with_outputs_of(old: Setup, moment: Moment, new: Setup) -> tuple[Setup, Moment]:
    """The old network with the new output layer. Each class that stays keeps its score; a new one wins nowhere."""
    mixing, shift = _new_logits(old, new)
    layout = layout_of(old.X.shape[1], old.config.layers, new.head, len(shift), ())
    arrays, start = np.zeros((len(moment.arrays), padded(layout.size))), layout[-1].start
    arrays[:, :start] = moment.arrays[:, :start]
    for n, (plane, old_plane) in enumerate(zip(arrays, moment.arrays, strict=True)):
        was = old.layout[-1].parameters(old_plane)
        for name, part in layout[-1].parameters(plane).items():
            # The optimiser's second average is a size, which every output may share. Its first starts afresh.
            part[:] = mixing @ was[name] if n == 0 else was[name].mean(axis=0) * (n == 2)
    layout[-1].parameters(arrays[0])["b"] += shift
    masks = (*moment.masks[:-1], Mask(frozen=moment.masks[-1].frozen))
    return replace(old, Y=new.Y[:0], head=new.head, layout=layout), replace(
        moment, arrays=arrays, masks=masks
    )


def _new_logits(old: Setup, new: Setup) -> tuple[Matrix, Vector]:
    """The new Z is `mixing @ Z + shift`."""
    classes, outputs = old.dataset.classes, old.Y.shape[1]
    # First a score for each old class. A lone output is the second class's, and its mirror image is the first's.
    scores, offsets = np.eye(outputs), np.zeros(len(classes))
    if outputs == 1:
        scores = np.array([[-1.0], [1.0]]) / (2 if new.head.normalised else 1)
        offsets[0] = 2 * old.head.logit_threshold
    rare = -log(len(new.dataset.train) + 1)
    if new.head.normalised:  # the others' mean is never the largest
        absent = scores.mean(axis=0), rare
    else:
        absent = np.zeros(outputs), new.head.low if new.head.activation == "linear" else rare
    found = dict(zip(classes, zip(scores, offsets, strict=True), strict=True))
    rows, shifts = zip(*(found.get(label, absent) for label in new.dataset.classes), strict=True)
    mixing, shift = np.array(rows), np.array(shifts)
    if new.Y.shape[1] > 1:
        return mixing, shift
    if old.head.normalised:
        return mixing[1:] - mixing[:1], shift[1:] - shift[:1]
    return (mixing[1:] - mixing[:1]) / 2, (shift[1:] - shift[:1]) / 2 + new.head.logit_threshold
