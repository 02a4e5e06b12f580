"""What to tell the user when training stops by itself.

`edited` is the moment just after the last edit, where there was one.
"""

from nnengine.training.moment import Moment
from nnengine.training.trainer import Halt, Trainer

_ENORMOUS = 1e6  # times the loss of answering 0 to everything


def _was_hopeless(trainer: Trainer, edited: Moment | None) -> bool:
    """Whether the loss had blown up before any update, so that the rate is not to blame."""
    if edited is None and trainer.clock.step:
        return False
    loss = (trainer if edited is None else Trainer(trainer.setup, edited)).scores(watched=True)[0][0]
    targets = trainer.setup.Y[trainer.loop.watched_train]
    return not loss < _ENORMOUS * max(float((targets**2).mean()), 1.0)


def safer_rate(trainer: Trainer, edited: Moment | None = None) -> float | None:
    """None where the rate is not to blame."""
    if _was_hopeless(trainer, edited):
        return None
    training = trainer.setup.config.training
    return float(f"{min(training.learning_rate / 10, 0.1 / max(training.l2, training.decay_in_use, 1)):.1g}")


def why_diverged(trainer: Trainer, edited: Moment | None = None) -> str:
    training = trainer.setup.config.training
    if _was_hopeless(trainer, edited):
        if edited and edited.clock.step:
            return "the loss was already enormous after the last change, before any update"
        return "the loss overflows at these weights, before any update"
    if (pull := trainer.learning_rate * training.decay_in_use) > 2:
        return f"the learning rate times the weight decay is {pull:g}, and above 2 the decay overshoots"
    if (pull := trainer.learning_rate * training.l2) > 2:
        return f"the learning rate times L2 is {pull:g}, and above 2 the penalty overshoots"
    return "each step overshot by more than the last" if trainer.clock.step else "the first step overshot"


def why_halted(halt: Halt, trainer: Trainer, edited: Moment | None = None) -> str:
    stop, clock = trainer.setup.config.stop, trainer.clock
    match halt:
        case "epoch":
            return f"Paused at epoch {clock.epoch:,}, as asked."
        case "loss":
            return f"Paused: the training loss is down to {stop.loss:g}."
        case "patience":
            watched = f"the {trainer.setup.dataset.judged_on} loss"
            return f"Paused: {watched} has not beaten {clock.best_loss:.4g} for {stop.patience:,} epochs."
    way_on = "No learning rate can help. Try smaller weights, or an activation that grows more slowly."
    if edited and edited.clock.step:
        way_on = "The learning rate is not to blame. Undo that change."
    if (rate := safer_rate(trainer, edited)) is not None:
        way_on = (
            f"It stopped at update {clock.step:,}, the last with finite weights. "
            f"Try a learning rate of {rate:g}."
        )
    return f"Training diverged: {why_diverged(trainer, edited)}. {way_on}"
