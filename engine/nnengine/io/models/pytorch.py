"""A PyTorch module that is a chain of layers, as it computes in eval mode."""

from typing import Any

import numpy as np

from nnengine.errors import Refused
from nnengine.io.models.network import TANH_GELU, Dense, Network, Rescaling, elu, long_skip, unsupported
from nnengine.io.models.torch_graph import calls_of

_PLAIN = {"Tanh": "tanh", "Sigmoid": "sigmoid", "ReLU": "relu", "SiLU": "silu"}
_FORMULAS = {"Softsign": "z/(1+abs(z))", "Mish": "z*tanh(softplus(z))", "Tanhshrink": "z-tanh(z)"}


def from_module(model: Any) -> Network:
    network, bent = Network(), False  # whether the last layer has had its activation
    rescaling: Rescaling | None = None
    # The calls whose result is the signal as it is now, and those whose result was the last layer's input.
    present, below = {-1}, set[int]()
    for n, (kind, module) in enumerate(calls_of(model)):
        last = network.layers[-1] if network.layers else None
        if kind in ("Dropout", "Identity") or (
            kind == "Flatten" and (module.start_dim, module.end_dim) == (1, -1)
        ):
            if kind == "Dropout" and last:  # elsewhere it has no effect on any output
                last.settings.setdefault("dropout", module.p)
            present |= set() if rescaling else {n}
            continue
        if rescaling and kind != "Linear":
            raise unsupported("a BatchNorm1d that is not next to a Linear")
        if kind == "Linear":
            layer = network.add(module.weight.tolist(), None if module.bias is None else module.bias.tolist())
            if rescaling:
                rescaling.fold_into(layer)
            bent, below, rescaling = False, present, None
        elif kind == "BatchNorm1d" and (bent or not last):
            rescaling = Rescaling.of(_parameters(kind, module), module.eps)
            continue
        elif kind in ("BatchNorm1d", "LayerNorm") and last and not bent:
            last.normalise(_parameters(kind, module), module.eps)
        elif kind == "add":
            if not last or module not in below or last.units != last.W.shape[1]:
                raise long_skip()
            last.settings["skip"], bent, below = True, True, set()
        else:
            _activate(last or Dense(np.zeros((1, 1)), np.zeros(1)), kind, module)
            if bent or not last:
                raise unsupported(f"a {kind} that does not follow a Linear")
            bent = True
        present = {n}
    if not network.layers:
        raise Refused("The model has no Linear layer.")
    if rescaling:
        raise unsupported("a BatchNorm1d that is not next to a Linear")
    return network


def _parameters(kind: str, module: Any) -> list[Any]:
    found = [1.0 if module.weight is None else module.weight.tolist()]
    found += [0.0 if module.bias is None else module.bias.tolist()]
    if kind == "LayerNorm":
        if len(module.normalized_shape) > 1:
            raise unsupported("a LayerNorm over several examples")
        return found
    if module.running_mean is None:
        raise unsupported("a BatchNorm1d without running statistics")
    return [*found, module.running_mean.tolist(), module.running_var.tolist()]


def _activate(layer: Dense, kind: str, module: Any) -> None:
    match kind:
        case "LeakyReLU" if abs(module.negative_slope) <= 1:
            layer.activation, layer.settings["leak"] = "leaky_relu", module.negative_slope
        case "PReLU" | "LeakyReLU":
            slopes = module.weight.tolist() if kind == "PReLU" else module.negative_slope
            layer.activation, layer.own["alpha"] = "prelu", np.resize(slopes, layer.units)
        case "ELU":
            layer.activation = elu(module.alpha)
        case "GELU" if module.approximate == "none":
            layer.activation = "gelu"
        case "GELU":
            layer.activation = TANH_GELU
        case "Softplus" if module.threshold >= 20:
            layer.activation = (
                "softplus" if module.beta == 1 else f"softplus({module.beta!r}*z)/{module.beta!r}"
            )
        case "Hardtanh" | "ReLU6":
            layer.activation = f"min(max(z,{module.min_val!r}),{module.max_val!r})"
        case "Softmax" | "LogSoftmax" if module.dim in (None, 1, -1):
            layer.activation = "softmax"
        case "LayerNorm":
            raise unsupported("a LayerNorm that does not come straight after a Linear")
        case _ if kind in _PLAIN | _FORMULAS:
            layer.activation = (_PLAIN | _FORMULAS)[kind]
        case _:
            raise unsupported(f"the layer {repr(module).splitlines()[0][:100]}")
