"""The steps of an ONNX graph between two matrix products, and the activation that they amount to.

Exporters spell one function in many ways, so the steps are tried on values from tiny to huge and known by the result.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import Any

import numpy as np

from nnengine import limits
from nnengine.formula.activation import activation_at
from nnengine.io.models.network import TANH_GELU, Dense, elu, unsupported
from nnengine.registries.activations import ACTIVATIONS
from nnengine.tables.table import Array

_SIZES = np.concatenate([np.arange(1, 40) / 4, 10.0 ** np.arange(-6, 13)])
_TRIED = np.concatenate([[-1.0, 0.0], _SIZES, -_SIZES])


def _sigmoid(z: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -z)))


def _log_softmax(z: Array) -> Array:
    z = z - z.max(axis=1, keepdims=True)
    return np.asarray(z - np.log(np.exp(z).sum(axis=1, keepdims=True)))


def _gelu(z: Array, approximate: bytes = b"none") -> Array:
    if approximate == b"tanh":
        return np.asarray(z * (1 + np.tanh(math.sqrt(2 / math.pi) * (z + 0.044715 * z**3))) / 2)
    return np.asarray(z * (1 + np.vectorize(math.erf)(z / math.sqrt(2))) / 2)


# Each operator's function, and its formula where the playground's formulas have one.
STEPS: dict[str, tuple[Callable[..., Any], str | None]] = {
    "Add": (np.add, "{}+{}"),
    "Sub": (np.subtract, "{}-{}"),
    "Mul": (np.multiply, "{}*{}"),
    "Div": (np.divide, "{}/{}"),
    "Pow": (np.power, "{}^{}"),
    "Neg": (np.negative, "-{}"),
    "Reciprocal": (np.reciprocal, "1/{}"),
    "Max": (lambda *z: reduce(np.maximum, z), "max({},{})"),
    "Min": (lambda *z: reduce(np.minimum, z), "min({},{})"),
    "Clip": (lambda z, min=-np.inf, max=np.inf: np.clip(z, min, max), "min(max({},{}),{})"),
    **{
        name: (getattr(np, name.lower()), name.lower() + "({})")
        for name in ("Exp", "Log", "Sqrt", "Sin", "Cos", "Tanh", "Abs", "Sign")
    },
    "Relu": (lambda z: np.maximum(z, 0), "relu({})"),
    "Sigmoid": (_sigmoid, "sigmoid({})"),
    "Softplus": (lambda z: np.logaddexp(0, z), "softplus({})"),
    "LeakyRelu": (lambda z, alpha=0.01: np.where(z > 0, z, alpha * z), None),
    "PRelu": (lambda z, alpha: np.where(z > 0, z, alpha * z), None),
    "Elu": (lambda z, alpha=1.0: np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0))), None),
    "Gelu": (_gelu, None),
    "Erf": (np.vectorize(math.erf), None),
    "Softmax": (lambda z, axis=1: np.exp(_log_softmax(z)), None),
    "LogSoftmax": (lambda z, axis=1: _log_softmax(z), None),
    "Greater": (np.greater, "step({}-{})"),
    "Less": (np.less, "step({1}-{0})"),
    "GreaterOrEqual": (np.greater_equal, None),
    "LessOrEqual": (np.less_equal, None),
    "Where": (np.where, None),
}


@dataclass(frozen=True)
class Signal:
    """core * scale + shift, where the core is a function of z, the last matrix product's result."""

    depth: int  # how many matrix products came before
    core: Array  # (tried values, units)
    formula: str | None = "z"
    steps: frozenset[str] = frozenset()  # the operators that made the core
    scale: Any = 1.0
    shift: Any = 0.0
    columns: tuple[str | None, ...] = ()  # each column's own formula, for features
    earlier: dict[str, Array] = field(default_factory=dict)  # values on the way here, by their formulas

    @property
    def values(self) -> Array:
        return np.asarray(self.core * self.scale + self.shift)

    @property
    def is_scaled(self) -> bool:
        return bool(np.any(self.scale != 1) or np.any(self.shift != 0))

    @property
    def text(self) -> str | None:
        text = self.formula
        for sign, constant, neutral in (("*", self.scale, 1), ("+", self.shift, 0)):
            if np.any(constant != neutral):
                text = _written("{}" + sign + "{}", [text, _number(constant)])
        return text


def tried(units: int) -> Array:
    """Every unit gets every value, and the first row is -1 throughout."""
    rest = _TRIED[1:][(np.arange(len(_TRIED) - 1)[:, None] + np.arange(units)) % (len(_TRIED) - 1)]
    return np.vstack([np.full(units, -1.0), rest])


def stepped(operator: str, operands: Sequence[Signal | Array], attributes: Mapping[str, Any]) -> Signal:
    signals = [operand for operand in operands if isinstance(operand, Signal)]
    signal, (first, second) = signals[0], (operands[0], operands[-1])
    constant = second if first is signal else first
    if not isinstance(constant, Signal):  # scaling is kept exactly, beside the core
        if operator == "Mul" or (operator == "Div" and first is signal):
            factor = constant if operator == "Mul" else 1 / constant
            return replace(signal, scale=signal.scale * factor, shift=signal.shift * factor)
        if operator == "Add" or (operator == "Sub" and first is signal):
            return replace(signal, shift=signal.shift + (constant if operator == "Add" else -constant))
    function, form = STEPS[operator]
    core = function(*(o.values if isinstance(o, Signal) else o for o in operands), **attributes)
    texts = [o.text if isinstance(o, Signal) else _number(o) for o in operands]
    formula = _written(form, texts) if form and form.count("{") == len(texts) else None
    earlier = {
        text: each.values
        for each, text in zip(operands, texts, strict=True)
        if text and isinstance(each, Signal)
    }
    earlier = dict(list(reduce(or_, (each.earlier for each in signals), earlier).items())[:20])
    if operator == "Where":  # which is how our own export spells these two inside a formula
        spelled = (
            f"{name}({text})"
            for text, z in earlier.items()
            for name, values in (("sigmoid", _sigmoid(z)), ("step", 1.0 * (z > 0)))
            if _agree(values, core)
        )
        formula = next(spelled, None)
    elif operator in ("Elu", "Gelu") and texts == ["z"] and attributes not in ({}, {"approximate": b"none"}):
        formula = TANH_GELU if operator == "Gelu" else elu(attributes["alpha"])
    steps = frozenset([operator]).union(*(each.steps for each in signals))
    return Signal(signal.depth, np.asarray(core, np.float64), formula, steps, earlier=earlier)


def _number(constant: Any) -> str | None:
    values = np.unique(constant)
    return repr(float(values[0])).removesuffix(".0") if len(values) == 1 and np.isfinite(values[0]) else None


def _written(form: str, texts: Sequence[str | None]) -> str | None:
    known = [text for text in texts if text is not None]
    if len(known) < len(texts):
        return None
    bare = form[0].isalpha() and "-" not in form
    text = form.format(*(each if bare or each.replace(".", "").isalnum() else f"({each})" for each in known))
    return text if len(text) <= limits.FORMULA_LENGTH else None


def _agree(ours: Array, theirs: Array) -> bool:
    """As nearly as constants in float32 allow."""
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=3e-7, atol=1e-7)


def identify_hidden(layer: Dense, signal: Signal) -> None:
    """Give the layer the activation that the signal has been through."""
    z, values = tried(layer.units), signal.values
    if not np.any(signal.shift) and np.isin(signal.scale, (0, 1)).all():
        layer.muted = np.flatnonzero(np.broadcast_to(signal.scale, (1, layer.units)) == 0).tolist()
        values, signal = signal.core, replace(signal, scale=1.0)
    if layer.activation == "maxout" or "skip" in layer.settings:  # its activation is known already
        if not _agree(z, values):
            raise unsupported(
                f"{_named(signal)} after {'a skip connection' if 'skip' in layer.settings else 'maxout'}"
            )
        return
    for name, activation in ACTIVATIONS.items():
        fixed = activation.alpha == "none" and not activation.pieces
        if fixed and _agree(activation_at(activation, z.ravel())[0].reshape(z.shape), values):
            layer.activation = name
            return
    alpha = -values[0]
    if _agree(np.where(z > 0, z, alpha * z), values):
        if "PRelu" in signal.steps or np.ptp(alpha) > 0 or abs(alpha[0]) > 1:
            layer.activation, layer.own["alpha"] = "prelu", alpha
        else:
            layer.activation, layer.settings["leak"] = "leaky_relu", float(alpha[0])
    elif signal.text:
        layer.activation = signal.text
    else:
        raise unsupported(f"an activation made of {_named(signal)}")


def output_activation(signal: Signal, units: int) -> str:
    z = tried(units)
    known = [
        ("linear", z),
        ("sigmoid", _sigmoid(z)),
        # As scikit-learn gives two classes.
        ("sigmoid", np.hstack([_sigmoid(-z), _sigmoid(z)]) if units == 1 else z),
        ("tanh", np.tanh(z)),
        ("softmax", np.exp(_log_softmax(z))),
        ("softmax", _log_softmax(z)),
    ]
    for name, values in known:
        if _agree(values, signal.core):
            return name
    raise unsupported(f"{_named(signal)} after its last layer")


def _named(signal: Signal) -> str:
    return " and ".join(sorted(signal.steps)) or "a scaling of each unit"
