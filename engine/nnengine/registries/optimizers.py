"""Optimisers. Each turns the gradient g, in place, into the direction of update number t.

m and v are its running averages. The conventions are PyTorch's.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from nnengine.backends import Batch, Numbers, assign, by_precision, kernel, switch

Rule = Callable[[Batch, Batch, Batch, float, int], None]
EPSILON = 1e-8


@dataclass(frozen=True)
class Optimizer:
    name: str
    code: int
    label: str
    about: str
    averages: int  # how many of m and v it keeps
    formula: str = ""  # for the direction D
    decays: bool = False  # whether the update also shrinks the weights, by `training.weight_decay`


OPTIMIZERS: dict[str, Optimizer] = {}
RULES: list[Rule] = []


def _optimizer(label: str, about: str, averages: int, formula: str = "") -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        OPTIMIZERS[rule.__name__] = Optimizer(rule.__name__, len(RULES), label, about, averages, formula)
        RULES.append(kernel(rule))
        return rule

    return register


@kernel
def flushed(x: Numbers) -> Numbers:
    """Whatever decays for ever turns subnormal, and processors take far longer over such numbers."""
    return np.where(np.abs(x) < by_precision(x, 1e-100, 1e-30), 0.0, x)


@_optimizer("SGD", "Steps straight down the batch's gradient.", averages=0, formula="D = g")
def sgd(g: Batch, m: Batch, v: Batch, beta: float, t: int) -> None:
    """The direction is the gradient."""


@_optimizer(
    "Momentum",
    "Keeps rolling the way that recent gradients pointed.",
    averages=1,
    formula="m ← β m + g, D = m",
)
def momentum(g: Batch, m: Batch, v: Batch, beta: float, t: int) -> None:
    new_m = flushed(beta * m + g)
    assign((new_m, new_m), out=(g, m))


@_optimizer(
    "RMSProp",
    "Divides each weight's step by the recent size of its gradient.",
    averages=2,
    formula="v ← 0.9 v + 0.1 g², D = g / √v",
)
def rmsprop(g: Batch, m: Batch, v: Batch, beta: float, t: int) -> None:
    new_v = flushed(0.9 * v + 0.1 * g * g)
    assign((g / (np.sqrt(new_v) + EPSILON), new_v), out=(g, v))


@_optimizer(
    "Adam",
    "Momentum and RMSProp together; it suits small rates, such as 0.01.",
    averages=2,
    formula="m ← β m + (1 − β) g, v ← 0.999 v + 0.001 g², D = (m / (1 − βᵗ)) / √(v / (1 − 0.999ᵗ))",
)
def adam(g: Batch, m: Batch, v: Batch, beta: float, t: int) -> None:
    unbias_m, unbias_v = 1.0 / (1.0 - beta**t), 1.0 / (1.0 - 0.999**t)
    new_m = flushed(beta * m + (1.0 - beta) * g)
    new_v = flushed(0.999 * v + 0.001 * g * g)
    assign((unbias_m * new_m / (np.sqrt(unbias_v * new_v) + EPSILON), new_m, new_v), out=(g, m, v))


OPTIMIZERS["adamw"] = replace(
    OPTIMIZERS["adam"],
    name="adamw",
    label="AdamW",
    about="Adam, with a weight decay that its averages never see.",
    decays=True,
)
optimizer_rule = switch(RULES)
