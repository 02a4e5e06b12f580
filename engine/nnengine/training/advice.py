"""What to tell the user when training stops by itself."""

from math import isfinite

from nnengine.training.trainer import Halt, Trainer


def _overflows_untrained(trainer: Trainer) -> bool:
    return trainer.clock.step == 0 and not isfinite(trainer.scores(watched=True)[0][0])


def safer_rate(trainer: Trainer) -> float | None:
    """None where no rate can help."""
    if _overflows_untrained(trainer):
        return None
    training = trainer.setup.config.training
    return float(f"{min(training.learning_rate / 10, 0.1 / max(training.l2, 1)):.1g}")


def why_diverged(trainer: Trainer) -> str:
    training = trainer.setup.config.training
    if _overflows_untrained(trainer):
        return "the loss overflows at these weights, before any update"
    if (pull := training.learning_rate * training.l2) > 2:
        return f"the learning rate times L2 is {pull:g}, and above 2 the penalty overshoots"
    return "each step overshot by more than the last" if trainer.clock.step else "the first step overshot"


def why_halted(halt: Halt, trainer: Trainer) -> str:
    stop, clock = trainer.setup.config.stop, trainer.clock
    match halt:
        case "epoch":
            return f"Paused at epoch {clock.epoch:,}, as asked."
        case "loss":
            return f"Paused: the training loss is down to {stop.loss:g}."
        case "patience":
            return f"Paused: the test loss has not beaten {clock.best_loss:.4g} for {stop.patience:,} epochs."
    way_on = "No learning rate can help. Try smaller weights, or an activation that grows more slowly."
    if (rate := safer_rate(trainer)) is not None:
        way_on = (
            f"It stopped at update {clock.step:,}, the last with finite weights. "
            f"Try a learning rate of {rate:g}, and reset."
        )
    return f"Training diverged: {why_diverged(trainer)}. {way_on}"
