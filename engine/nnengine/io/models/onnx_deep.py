"""Normalisation and skip connections in an ONNX graph."""

from typing import Any, NamedTuple

import numpy as np

from nnengine.io.models.network import Network, Rescaling, long_skip, unsupported
from nnengine.io.models.onnx_steps import Signal, identify_hidden, tried
from nnengine.model.layers.batch_norm import BATCH_NORM, EPSILON
from nnengine.model.layers.layer_norm import LAYER_NORM

NORMALISATIONS = (BATCH_NORM.onnx, LAYER_NORM.onnx)


class Rescaled(NamedTuple):
    """A signal that only a matrix product may take."""

    signal: Signal
    rescaling: Rescaling


class Resized(NamedTuple):
    """A signal cut short or filled out with zeros, which only a skip connection may take."""

    signal: Signal
    units: int


def normalised(network: Network, operator: str, operands: list[Any], attributes: dict[str, Any]) -> Any:
    signal, *parameters = operands
    epsilon = float(str(np.float32(attributes.get("epsilon", EPSILON))))  # as it was typed
    if attributes.get("training_mode") or attributes.get("axis", -1) not in (1, -1):
        raise unsupported(f"a {operator} in which examples depend on one another")
    last = network.layers[-1] if network.layers else None
    bent = signal.steps or signal.is_scaled
    if last and not (bent or last.activation != "linear" or "skip" in last.settings):
        last.normalise([*parameters, 0.0] if len(parameters) == 1 else parameters, epsilon)
        return signal
    if operator == LAYER_NORM.onnx:
        raise unsupported(f"a {operator} that does not come straight after a matrix product")
    return Rescaled(signal, Rescaling.of(parameters, epsilon))


def resized(operator: str, operands: list[Any], attributes: dict[str, Any]) -> Resized:
    signal, *given = operands
    units, numbers = signal.core.shape[1], np.concatenate([np.ravel(each) for each in given]).tolist()
    if operator == "Pad" and attributes.get("mode", b"constant") == b"constant":
        if numbers[:3] == [0, 0, 0] and numbers[4:] in ([], [0]):
            return Resized(signal, units + int(numbers[3]))
    elif operator == "Slice" and numbers[0] == 0 < numbers[1] and numbers[2:] in ([1], [1, 1]):
        return Resized(signal, min(units, int(numbers[1])))
    raise unsupported(f"the operator {operator}, used as it is there")


def with_skip(network: Network, activated: Any, shortcut: Signal | Resized) -> Signal:
    """The sum of the last layer's output and its input."""
    layer = network.layers[-1]
    units = shortcut.units if isinstance(shortcut, Resized) else shortcut.core.shape[1]
    if not (
        isinstance(activated, Signal) and activated.depth == len(network.layers) and units == layer.units
    ):
        raise long_skip()
    identify_hidden(layer, activated)
    if layer.muted:
        raise unsupported("units that are silenced before a skip connection")
    layer.settings["skip"] = True
    return Signal(activated.depth, tried(units))
