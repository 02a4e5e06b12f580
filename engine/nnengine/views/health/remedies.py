"""What to change about a run, for each thing that can go wrong with it."""

from typing import Any

from nnengine.config import Config, Init
from nnengine.errors import figure
from nnengine.registries.activations import ACTIVATIONS
from nnengine.results import Result
from nnengine.runs.run import Run

WIDE = 32  # units, past which more width is no longer the first thing to try
DEEP = 8  # hidden layers, past which skip connections are the first thing to try


class Remedy(Result):
    label: str
    """What it does, in a few words."""
    config: dict[str, Any]
    """The part of the config to change."""
    restart: bool
    """Whether the present weights are past saving, so that the change goes with a reset."""

    def apply(self, run: Run) -> Run:
        return run.reset(self.config) if self.restart else run.change(self.config)


def usual_rate(config: Config) -> float:
    """A learning rate at which its optimiser usually does well on standardised data."""
    training = config.training
    return {"sgd": 0.03, "momentum": _round(0.1 * (1 - training.momentum))}.get(training.optimizer, 0.01)


def _round(value: float) -> float:
    return float(f"{value:.1g}")


def _afresh(change: str, **config: Any) -> Remedy:
    return Remedy(label=f"Restart with {change}", config=config, restart=True)


def _each_layer(config: Config, where: list[bool] | None = None, **changes: Any) -> list[dict[str, Any]]:
    where = where or [True] * len(config.layers)
    return [
        dict(layer) | changes if chosen else dict(layer)
        for layer, chosen in zip(config.layers, where, strict=True)
    ]


def _usual_start(config: Config) -> dict[str, Any]:
    return dict(Init(seed=config.init.seed))


def _starts_as_usual(config: Config) -> bool:
    return config.init.scheme == "auto" and abs(config.init.bias) <= 0.1


def new_rate(rate: float, restart: bool = False) -> Remedy:
    config = {"training": {"learning_rate": rate}}
    if restart:
        return _afresh(f"learning rate {figure(rate)}", **config)
    return Remedy(label=f"Set the learning rate to {figure(rate)}", config=config, restart=False)


def lower_rate(config: Config, restart: bool) -> Remedy:
    return new_rate(_round(min(config.training.learning_rate / 10, usual_rate(config))), restart)


def tame_start(config: Config) -> Remedy:
    """For a loss that overflows whatever the rate. Of the activations, only a formula can grow so fast."""
    formulas = [layer.activation for layer in config.layers if layer.activation not in ACTIVATIONS]
    return tanh_for(config, *formulas) if formulas else random_start(config)


def random_start(config: Config) -> Remedy:
    return _afresh("the usual random weights", init=_usual_start(config))


def constant_rate() -> Remedy:
    return Remedy(
        label="Keep the rate constant", config={"training": {"schedule": "constant"}}, restart=False
    )


def no_clipping() -> Remedy:
    return Remedy(label="Turn clipping off", config={"training": {"clip_norm": None}}, restart=False)


def no_penalty(config: Config) -> Remedy:
    decay = {"weight_decay": 0.0} if config.training.decay_in_use else {}
    return _afresh("no penalty", training={"l1": 0.0, "l2": 0.0, **decay})


def more_penalty(config: Config) -> Remedy:
    l2 = _round(max(0.01, 5 * config.training.l2))
    return _afresh(f"L2 at {figure(l2)}", training={"l2": l2})


def no_dropout(config: Config, restart: bool) -> Remedy:
    label = "Restart with no dropout" if restart else "Turn dropout off"
    return Remedy(label=label, config={"layers": _each_layer(config, dropout=0.0)}, restart=restart)


def tanh_for(config: Config, *activations: str) -> Remedy:
    where = [layer.activation in activations for layer in config.layers]
    return _afresh("tanh", layers=_each_layer(config, where, activation="tanh"), init=_usual_start(config))


def skips(config: Config) -> Remedy | None:
    """For a deep network that lacks them."""
    if len(config.layers) <= DEEP or all(layer.skip for layer in config.layers):
        return None
    return _afresh("skip connections", layers=_each_layer(config, skip=True), init=_usual_start(config))


def for_stuck_units(run: Run) -> Remedy:
    """For units that pass no gradient. It undoes the likeliest reason, or else gives them a slope everywhere."""
    config = run.config
    if not _starts_as_usual(config):
        return random_start(config)
    if config.training.learning_rate > 5 * usual_rate(config):
        return lower_rate(config, restart=True)
    if any(layer.dropout > 0.5 for layer in config.layers):
        return no_dropout(config, restart=True)
    if not getattr(config.data, "standardize", True):
        return _afresh("standardised data", data={"standardize": True})
    return skips(config) or _afresh(
        "leaky ReLU", layers=_each_layer(config, activation="leaky_relu", leak=0.1)
    )


def for_the_output(run: Run) -> Remedy:
    """For an output whose squashing the loss does not undo."""
    loss = "cross-entropy" if run.setup.dataset.classes else "a linear output"
    return _afresh(loss, output={"activation": "auto", "loss": "auto"}, init=_usual_start(run.config))


def stronger_gradient(config: Config) -> Remedy:
    if remedy := skips(config):
        return remedy
    if any(layer.activation == "sigmoid" for layer in config.layers):
        return tanh_for(config, "sigmoid")
    return adam(config) if _starts_as_usual(config) else random_start(config)


def adam(config: Config) -> Remedy:
    training = {"optimizer": "adam", "learning_rate": 0.01, "momentum": 0.9}
    if config.training.optimizer in ("adam", "adamw"):
        return _afresh("other random weights", init={"seed": (config.init.seed + 1) % 2**32})
    return Remedy(label="Switch to Adam", config={"training": training}, restart=False)


def larger_network(config: Config) -> Remedy:
    """Two layers at least, which bend, each twice as wide as the widest and never narrower than it was."""
    widest = max((layer.units for layer in config.layers), default=0)
    bending = [dict(layer) for layer in config.layers if layer.activation != "linear"] or [
        {"activation": "tanh"}
    ]
    units = max(min(2 * widest, WIDE), 12)
    layers = [
        layer | {"units": max(units, layer.get("units", 0))}
        for layer in (bending * 2 if len(bending) == 1 else bending)
    ]
    return _afresh(
        f"layers of {'-'.join(str(layer['units']) for layer in layers)}",
        layers=layers,
        init=_usual_start(config),
    )
