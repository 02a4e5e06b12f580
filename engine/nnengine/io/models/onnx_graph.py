"""An ONNX file of a feedforward network: matrix products in a chain, with steps on each unit between them."""

from collections import Counter
from dataclasses import replace
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from nnengine import json_text, limits
from nnengine.data.dataset import Scaling
from nnengine.errors import Refused
from nnengine.io.models.network import Network, long_skip, unsupported
from nnengine.io.models.onnx_deep import NORMALISATIONS, Rescaled, Resized, normalised, resized, with_skip
from nnengine.io.models.onnx_protos import (
    array_of,
    attributes_of,
    opened,
    unsound,
    with_biases_in_their_products,
)
from nnengine.io.models.onnx_steps import STEPS, Signal, identify_hidden, output_activation, stepped, tried
from nnengine.tables.table import Array

# The most operators in a graph, and the most numbers worked out on the way.
_NODES, _VALUES = (5000, 20_000_000)
_UNCHANGED = ("Identity", "Cast", "CastLike", "Dropout", "Flatten", "ZipMap")
_REAL = (1, 11)  # the codes of float32 and float64


def from_onnx(source: bytes | Path) -> Network:
    model = opened(source)
    if not (model.graph.node and model.graph.output) or len(model.graph.node) > _NODES:
        raise Refused(f"The ONNX graph has {len(model.graph.node):,} operators; it needs 1 to {_NODES:,}.")
    try:
        with np.errstate(all="ignore"):
            return _Reader(model).network()
    except Refused:
        raise
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise unsound(error) from None


class _Reader:
    def __init__(self, model: Any) -> None:
        self.model, self.found = model, Network()
        self.values: dict[str, Any] = {tensor.name: array_of(tensor) for tensor in model.graph.initializer}
        self.worked = 0
        self.below: Signal | None = None  # what the last layer was given

    def network(self) -> Network:
        graph, found = self.model.graph, self.found
        inputs = [each for each in graph.input if each.name not in self.values]
        if len(inputs) != 1:
            raise unsupported(f"{len(inputs)} separate input tensors")
        shape = [dim.dim_value for dim in inputs[0].type.tensor_type.shape.dim]
        result = self._result()
        nodes = self._leading_to(result)
        self._check_operators(nodes)
        found.width = prod(shape[1:] or shape)
        if not 0 < found.width <= limits.INPUTS:
            raise Refused(
                f"The model's input has shape {tuple(shape)}; it may hold 1 to {limits.INPUTS} numbers."
            )
        self.values[inputs[0].name] = Signal(0, tried(found.width))
        nodes = with_biases_in_their_products(nodes, self.values)
        uses = Counter(name for node in nodes for name in node.input)
        for node in nodes:
            self.values[node.output[0]] = value = self._value(node)
            if isinstance(value, Signal) and node.op_type in NORMALISATIONS and uses[node.input[0]] > 1:
                raise unsupported("a branch that goes round a normalisation")
        signal = self.values[result]
        if not (found.layers and isinstance(signal, Signal) and signal.depth == len(found.layers)):
            raise Refused("The ONNX model has no layer of weights.")
        last = found.layers[-1]
        last.activation = output_activation(signal, last.units) if last.activation == "linear" else "maxout"
        found.target_scaling = _scaling(signal.shift, signal.scale, last.units) if signal.is_scaled else None
        self._read_names()
        return found

    def _result(self) -> str:
        """scikit-learn's classifiers give the label, and then the probabilities."""
        names = [each.name for each in self.model.graph.output]
        if len(names) > 1 and "prob" not in names[-1]:
            raise unsupported(f"{len(names)} separate output tensors")
        return str(names[-1])

    def _leading_to(self, result: str) -> list[Any]:
        needed, nodes = {result}, []
        for node in reversed(self.model.graph.node):
            if needed.intersection(node.output):
                needed.update(node.input)
                nodes.append(node)
        return nodes[::-1]

    def _check_operators(self, nodes: list[Any]) -> None:
        known = {
            *STEPS,
            *_UNCHANGED,
            "Constant",
            "Gemm",
            "MatMul",
            "Scaler",
            "Transpose",
            "Reshape",
            "ReduceMax",
        }
        known |= {"Gather", "Concat", "Shape", "Expand", "Pad", "Slice", *NORMALISATIONS}
        if unknown := next((node.op_type for node in nodes if node.op_type not in known), None):
            bumps = unknown == "Sum" and self.model.producer_name == "nnplayground"
            raise unsupported(
                "the feature rbf (open its run file instead)" if bumps else f"the operator {unknown[:60]}"
            )

    def _value(self, node: Any) -> Any:
        operator, attributes = node.op_type, attributes_of(node)
        operands = [self.values[name] for name in node.input if name]
        signals = [
            each for each in operands[: 1 if operator == "CastLike" else None] if isinstance(each, Signal)
        ]
        if operator == "Constant":
            return np.array(next(iter(attributes.values())))
        if operator == "Shape":  # only ever used to expand a constant, which broadcasting does
            return None
        if operator == "Add" and any(map(self._is_shortcut, operands)):
            joined = with_skip(self.found, *sorted(operands, key=self._is_shortcut))
            # Whatever came before the join is stale now, and must not pass for the sum.
            self.values |= {
                name: Signal(-1, each.core) for name, each in self.values.items() if isinstance(each, Signal)
            }
            self.below = None
            return joined
        if operator in ("Gemm", "MatMul") and isinstance(operands[0], Rescaled):
            signal = self._product(operands[0].signal, operands, attributes)
            operands[0].rescaling.fold_into(self.found.layers[-1])
            return signal
        if any(isinstance(each, Rescaled | Resized) for each in operands):
            raise unsupported(f"the operator {operator}, used as it is there")
        if operator in ("Pad", "Slice") and signals:
            return resized(operator, operands, attributes)
        if not signals:
            return _of_constants(operator, operands, attributes)
        if any(signal.depth != len(self.found.layers) for signal in signals):
            raise long_skip()
        signal = signals[0]
        self.worked += signal.core.size
        if self.worked > _VALUES:
            raise Refused("The ONNX graph has too many steps between its layers.")
        if operator in _UNCHANGED and attributes.get("to", 1) in _REAL and attributes.get("axis", 1) == 1:
            return signal
        if operator in ("Gemm", "MatMul") and signal is operands[0]:
            return self._product(signal, operands, attributes)
        if operator in NORMALISATIONS:
            return normalised(self.found, operator, operands, attributes)
        if operator == "Scaler":
            centred = stepped("Sub", [signal, np.array(attributes["offset"])], {})
            return stepped("Mul", [centred, np.array(attributes["scale"])], {})
        if operator in STEPS and attributes.get("axis", 1) in (1, -1):
            return self._step(operator, signal, operands, attributes)
        return self._rearranged(operator, signal, operands, attributes)

    def _is_shortcut(self, operand: Any) -> bool:
        return (
            self.below is not None
            and (operand.signal if isinstance(operand, Resized) else operand) is self.below
        )

    def _product(self, signal: Signal, operands: list[Any], attributes: dict[str, Any]) -> Signal:
        if attributes.get("transA") or not all(isinstance(each, np.ndarray) for each in operands[1:]):
            raise unsupported("a product that is not one of inputs and weights")
        if signal.depth != len(self.found.layers):
            raise long_skip()
        W = operands[1] if attributes.get("transB") else operands[1].T
        b = operands[2] * attributes.get("beta", 1) if len(operands) > 2 else 0
        self.below = signal
        return self._layer(signal, W * attributes.get("alpha", 1), b)

    def _step(self, operator: str, signal: Signal, operands: list[Any], attributes: dict[str, Any]) -> Signal:
        units = signal.core.shape[1]
        if any(not isinstance(each, Signal) and each.size not in (1, units) for each in operands):
            raise unsupported(f"a {operator} that widens its input, as the feature rbf does")
        operands = [each if isinstance(each, Signal) else each.ravel() for each in operands]
        return stepped(operator, operands, attributes)

    def _layer(self, signal: Signal, W: Array, b: Any) -> Signal:
        found = self.found
        if W.ndim != 2 or W.shape[1] != signal.core.shape[1]:
            raise unsupported(
                f"a product with a matrix of shape {W.shape}, after {signal.core.shape[1]} values"
            )
        if found.layers:
            identify_hidden(found.layers[-1], signal)
        elif signal.steps:
            features = signal.columns or (signal.text,)
            if len(features) != W.shape[1] or not all(features) or "z" in str(features):
                raise unsupported(f"{' and '.join(sorted(signal.steps))} before its first layer")
            found.features = [str(feature) for feature in features]
        else:
            self._scale_inputs(signal)
        layer = found.add(W, np.broadcast_to(np.ravel(b), len(W)))
        return Signal(len(found.layers), tried(layer.units))

    def _scale_inputs(self, signal: Signal) -> None:
        if signal.is_scaled:
            self.found.input_scaling = _scaling(
                -signal.shift / signal.scale, 1 / signal.scale, self.found.width
            )

    def _rearranged(
        self, operator: str, signal: Signal, operands: list[Any], attributes: dict[str, Any]
    ) -> Signal:
        layers, units = self.found.layers, signal.core.shape[1]
        plain = not (signal.steps or signal.is_scaled)
        given = (
            operands[1].ravel().tolist() if len(operands) == 2 and isinstance(operands[1], np.ndarray) else []
        )
        if operator == "Reshape" and (given[1:] in ([units], [-1], [1]) or (len(given) == 1 and units == 1)):
            return signal
        if (
            operator == "Reshape"
            and layers
            and plain
            and len(given) == 3
            and given[2] > 1
            and units % given[2] == 0
        ):
            layers[-1].settings["pieces"] = given[2]
            return replace(
                signal, steps=frozenset(["Reshape"]), formula=None, core=np.full_like(signal.core, np.nan)
            )
        if (
            operator == "ReduceMax"
            and signal.steps == {"Reshape"}
            and attributes.get("axes", given) in ([2], [-1])
        ):
            layers[-1].activation = "maxout"
            return Signal(signal.depth, tried(layers[-1].units))
        if (
            operator == "Gather"
            and not (layers or signal.steps)
            and len(given) == 1 == attributes.get("axis")
        ):
            self._scale_inputs(signal)
            return Signal(0, signal.core[:, given], f"x{given[0] % units + 1}", frozenset(["Gather"]))
        columns = [each for each in operands if isinstance(each, Signal) and each.core.shape[1] == 1]
        if (
            operator == "Concat"
            and attributes["axis"] in (1, -1)
            and len(columns) == len(operands) <= limits.INPUTS
        ):
            core, steps = np.hstack([each.values for each in columns]), signal.steps | {"Concat"}
            return Signal(signal.depth, core, None, steps, columns=tuple(each.text for each in columns))
        raise unsupported(f"the operator {operator}, used as it is there")

    def _read_names(self) -> None:
        found = self.found
        if self.model.producer_name == "nnplayground":
            about = {each.key: json_text.loads(each.value) for each in self.model.metadata_props}
            found.input_names, found.classes = about["inputs"], list(about["classes"])
            found.task = "classification" if found.classes else "regression"
            found.target_name = about["target"]
        for node in self.model.graph.node:
            if node.op_type == "ArrayFeatureExtractor" and node.input[0] in self.values:
                found.classes, found.task = self.values[node.input[0]].ravel().tolist(), "classification"
        if self.model.producer_name == "skl2onnx" and not found.classes:
            found.task = "regression"


def _of_constants(operator: str, operands: list[Any], attributes: dict[str, Any]) -> Any:
    if operator in ("Identity", "Cast", "CastLike") or (operator == "Expand" and operands[0].size == 1):
        return operands[0]
    if operator == "Transpose":
        return np.transpose(operands[0], attributes.get("perm"))
    if operator == "Reshape":
        return operands[0].reshape(operands[1])
    if operator in STEPS and all(np.size(each) == 1 for each in operands[1:]):
        return np.asarray(STEPS[operator][0](*operands, **attributes))
    raise unsupported(f"the operator {operator}, used as it is there")


def _scaling(centre: Any, spread: Any, count: int) -> Scaling:
    centre, spread = (np.broadcast_to(np.ravel(part), count).astype(np.float64) for part in (centre, spread))
    if not ((spread > 0).all() and np.isfinite([centre, spread]).all()):
        raise unsupported("a scaling by zero or by a negative number")
    return Scaling(centre, spread)
