"""The network as an ONNX graph: float32 rows named "inputs" in, and rows named "outputs" out."""

import json
import math
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Any

import numpy as np

from nnengine.errors import Refused, needs_extra
from nnengine.export.model import Part, parts, traced_features
from nnengine.export.onnx_file import Contents, Node, written
from nnengine.export.rules import Assignment, needed
from nnengine.export.tape import Tape, Traced, traced_activation, traced_head
from nnengine.registries.activations import Activation
from nnengine.runs.reading import Reading
from nnengine.training.setup import Setup

_FLOAT, _DOUBLE = 1, 11  # onnx.TensorProto's codes
# The other steps have NumPy's name, capitalised.
_RENAMED = {
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "power": "Pow",
    "negative": "Neg",
    "maximum": "Max",
    "minimum": "Min",
    "absolute": "Abs",
    "greater_equal": "GreaterOrEqual",
    "less_equal": "LessOrEqual",
}


def check_onnx() -> None:
    if find_spec("onnx") is None:
        raise Refused(needs_extra("ONNX", "onnx"))


def onnx_model(run: Reading) -> bytes:
    return written(onnx_contents(run))


def onnx_contents(run: Reading) -> Contents:
    check_onnx()
    setup, graph = run.setup, _Graph()
    dataset, scaling = setup.dataset, setup.dataset.input_scaling
    # Scaled in float64, since a year's or a price's centre can be far larger than its spread.
    x = graph.node(
        "Sub", graph.node("Cast", "inputs", to=_DOUBLE), graph.constant(scaling.centre, np.float64)
    )
    x = graph.node("Cast", graph.node("Div", x, graph.constant(scaling.spread, np.float64)), to=_FLOAT)
    a = _features(graph, setup, x)
    for layer in parts(run):
        a = _layer(graph, layer, a)
    z = graph.node("LogSoftmax", a, axis=1) if setup.head.normalised else a
    a = graph.steps(traced_head(setup.head)[0], {"z": z})
    a = graph.node("Mul", a, graph.constant(dataset.target_scaling.spread))
    graph.nodes.append(("Add", [a, graph.constant(dataset.target_scaling.centre)], "outputs", {}))

    names = {"inputs": dataset.names, "target": dataset.named_targets, "classes": dataset.classes}
    metadata = {key: json.dumps(value) for key, value in names.items()}
    return graph.nodes, graph.constants, (len(dataset.names), setup.Y.shape[1]), metadata


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.constants: dict[str, Any] = {}

    def constant(self, value: Any, kind: Any = np.float32, name: str = "") -> str:
        name = name or f"constant{len(self.constants)}"
        with np.errstate(over="ignore"):
            self.constants[name] = np.array(value, kind)
        return name

    def node(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind.lower()}{len(self.nodes)}"
        self.nodes.append((kind, list(inputs), name, attributes))
        return name

    def steps(
        self, result: Traced, variables: Mapping[str, Any], activation: Activation | None = None
    ) -> str:
        """A variable is a node's name, or numbers. A step that calls a function calls the activation."""
        names: dict[int, str] = {}
        for place, (operation, operands, value) in result.tape.leading_to([result]).items():
            given = [names[operand] for operand in operands]
            if operation == "function" and activation:
                arguments = dict(zip(("z", "alpha"), given, strict=False))
                names[place] = self.steps(traced_activation(activation)[0], arguments)
            elif operands:
                names[place] = self._step(operation, *given)
            else:
                found = variables[value] if isinstance(value, str) else value
                names[place] = found if isinstance(found, str) else self.constant(found)
        return names[result.place]

    def _step(self, operation: str, *operands: str) -> str:
        match operation:
            case "affine":
                W, A, b = operands
                return self.node("Gemm", A, W, b, transB=1)
            case "group_max":
                shape = self.constant([0, -1, self.constants[operands[1]]], np.int64)
                return self.node("ReduceMax", self.node("Reshape", operands[0], shape), axes=[2], keepdims=0)
            case "column_sums":
                return self.node("ReduceSum", *operands, self.constant([1], np.int64))
            case "column_means":
                return self.node("ReduceMean", *operands, axes=[1])
            case "first_rows":
                start, end, axis = (self.constant([n], np.int64) for n in (0, self.constants[operands[1]], 1))
                return self.node("Slice", operands[0], start, end, axis)
            case "with_zero_rows":
                return self.node(
                    "Pad", operands[0], self.constant([0, 0, 0, self.constants[operands[1]]], np.int64)
                )
            case "column_max":
                return self.node("ReduceMax", *operands, axes=[1])
            case "full_like":
                return self.node("Expand", operands[1], self.node("Shape", operands[0]))
            case "expm1":
                return self.node("Sub", self.node("Exp", *operands), self.constant(1))
            case "log1p":
                return self.node("Log", self.node("Add", *operands, self.constant(1)))
            case "normal_cdf":
                erf = self.node("Erf", self.node("Div", *operands, self.constant(math.sqrt(2))))
                return self.node("Mul", self.node("Add", erf, self.constant(1)), self.constant(0.5))
        return self.node(_RENAMED.get(operation, operation[0].upper() + operation[1:]), *operands)


def _features(graph: _Graph, setup: Setup, x: str) -> str:
    variables, features = setup.dataset.variables, setup.features
    if list(setup.config.features or ()) == variables:
        return x
    inputs = {
        name: graph.node("Gather", x, graph.constant([n], np.int64), axis=1)
        for n, name in enumerate(variables)
    }

    def bumps() -> str:
        squares = []
        for name, sharpness, centres in zip(variables, features.sharpness, features.centres.T, strict=False):
            offset = graph.node("Sub", inputs[name], graph.constant(centres))
            offset = graph.node("Mul", offset, graph.constant(sharpness))
            squares.append(graph.node("Mul", offset, offset))
        return graph.node("Exp", graph.node("Neg", graph.node("Sum", *squares)))

    columns = [bumps() if each is None else graph.steps(each, inputs) for each in traced_features(setup)]
    return graph.node("Concat", *columns, axis=1)


def _layer(graph: _Graph, part: Part, below: str) -> str:
    known = {f"A{part.number - 1}": below}
    for name, array in part.arrays.items():
        known[f"{name}{part.number}"] = graph.constant(array, name=f"{name}{part.number}")
    for name, value in needed([_as_one_operator(part, each) for each in part.prediction], {part.result}):
        known[name] = graph.steps(value, known, part.layer.activation)
    return known[part.result]


def _as_one_operator(part: Part, assignment: Assignment) -> Assignment:
    """Other tools know a normalisation by its operator, and would not know it from its arithmetic."""
    for kind in part.kinds:
        if kind.onnx and assignment.name == f"{part.layer.named(kind, 'Z')}{part.number}":
            tape, names = Tape(), (kind.renames["Z"], *kind.parameters)
            operands = [tape.variable(f"{name}{part.number}") for name in names]
            return assignment._replace(value=tape.call(kind.onnx, operands))
    return assignment
