"""What to tell the user when training stops by itself."""

from nnengine.config import Config
from nnengine.training.moment import Clock
from nnengine.training.trainer import Halt


def safer_rate(config: Config) -> float:
    training = config.training
    return float(f"{min(training.learning_rate / 10, 0.1 / max(training.l2, 1)):.1g}")


def why_halted(halt: Halt, config: Config, clock: Clock) -> str:
    rate, l2 = config.training.learning_rate, config.training.l2
    match halt:
        case "epoch":
            return f"Paused at epoch {clock.epoch:,}, as asked."
        case "loss":
            return f"Paused: the training loss is down to {config.stop.loss:g}."
        case "patience":
            return f"Paused: the test loss has not beaten {clock.best_loss:.4g} for {config.stop.patience:,} epochs."
    cause = "each step overshot by more than the last"
    if rate * l2 > 2:
        cause = f"the learning rate times L2 is {rate * l2:g}, and above 2 the penalty overshoots"
    return (
        f"Training diverged: {cause}. It stopped at update {clock.step:,}, the last with finite weights. "
        f"Try a learning rate of {safer_rate(config):g}, and reset."
    )
