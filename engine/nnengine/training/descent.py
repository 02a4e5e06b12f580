"""Learning from one example alone, by the very update that training makes from a batch."""

from typing import NamedTuple

import numpy as np

from nnengine.backends import Matrix, Vector
from nnengine.model.masks import is_free
from nnengine.registries.optimizers import OPTIMIZERS
from nnengine.results import Result, finite
from nnengine.training.example import ALONE, Found
from nnengine.training.trainer import Trainer
from nnengine.training.update import Extras, clip, clipping_factor, update


class Descent(Result):
    """The optimiser is given g = clipping * (gradient + penalties), and weight decay is added to what it returns."""

    rate: float
    """The learning rate, as the schedule has it now."""
    gradient_norm: float | None
    """The length of this example's whole gradient, with the penalties, and without what is frozen or cut."""
    clipping: float | None
    """The factor that shortens it to `training.clip_norm`; 1 if it is short enough."""
    decay: float
    """AdamW's weight decay; 0 for any other optimiser."""
    optimizer: str
    """Its name as the page writes it."""
    formula: str
    """How it turns g into the direction D."""
    t: int
    """Which of this optimiser's updates it is, counted from 1."""


class Descended(NamedTuple):
    """The vectors are laid out like theta."""

    arrays: Matrix  # theta and the optimiser's averages, afterwards
    gradient: Vector  # of the example's loss
    g: Vector  # what the optimiser is given
    direction: Vector  # theta moves by -rate times this
    descent: Descent


@np.errstate(all="ignore")
def descended(trainer: Trainer, point: Found) -> Descended:
    setup, training, rate = trainer.setup, trainer.setup.config.training, trainer.learning_rate
    arrays, rule, t = trainer.arrays.copy(), trainer.loop.rule.copy()[0], trainer.clock.age + 1
    theta, m, v, *_ = *arrays, np.zeros(0), np.zeros(0)
    free = is_free(setup.layout, trainer.masks)
    extras = Extras(m, v, setup.is_weight, free)
    gradient = trainer.probe.gradient(point.X, point.Y, ALONE)[1]

    g, rule["clip_norm"] = gradient.copy(), np.inf  # with no limit, `clip` only adds the penalties
    clip(theta, g[None], extras, rule)
    norm = float(np.linalg.norm(g * free if len(free) else g))
    clipping = clipping_factor(norm, training.clip_norm) if training.clip_norm else 1.0
    g *= clipping
    update(theta, g[None].copy(), extras, rule, rate or 1.0, t, slice(None))
    direction = (trainer.theta - theta) / (rate or 1.0)
    if not rate:
        theta[:] = trainer.theta
    optimizer = OPTIMIZERS[training.optimizer]
    descent = Descent(
        rate=rate,
        gradient_norm=finite(norm),
        clipping=finite(clipping),
        decay=training.decay_in_use,
        optimizer=optimizer.label,
        formula=optimizer.formula,
        t=t,
    )
    return Descended(arrays, gradient, g, direction, descent)
