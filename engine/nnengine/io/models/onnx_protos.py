"""ONNX's messages as plain values. A browser has these messages, but not the onnx package's helpers."""

from collections import Counter
from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np

from nnengine.errors import Refused, needs_extra
from nnengine.io.models.network import unsupported
from nnengine.tables.table import Array

# By the code of a tensor's type: how it is packed, and the field that holds it otherwise.
_TENSORS = {
    1: ("<f4", "float_data"),
    6: ("<i4", "int32_data"),
    7: ("<i8", "int64_data"),
    9: ("?", "int32_data"),
    11: ("<f8", "double_data"),
}
_TEXT = 8
_ATTRIBUTES = {1: "f", 2: "i", 3: "s", 4: "t", 6: "floats", 7: "ints", 8: "strings"}


def opened(source: bytes | Path) -> Any:
    """From a path, weights that were saved in a second file come too."""
    try:
        from onnx.onnx_ml_pb2 import ModelProto
    except ImportError:
        raise Refused(needs_extra("ONNX", "onnx")) from None
    try:
        if isinstance(source, bytes):
            return ModelProto.FromString(source)
        import onnx

        return onnx.load(source, format="protobuf")
    except Exception as error:  # protobuf and onnx each have kinds of their own
        raise unsound(error) from None


def unsound(error: Exception) -> Refused:
    return Refused(f"The file is not a sound ONNX model: {str(error)[:200]}.")


def array_of(tensor: Any) -> Array:
    if tensor.data_location == tensor.EXTERNAL:
        raise Refused("The model's weights are in a second file. Export it with external_data=False.")
    if tensor.data_type == _TEXT:
        return np.array([text.decode() for text in tensor.string_data], object)
    if tensor.data_type not in _TENSORS:
        raise unsupported(f"numbers of the type {tensor.DataType.Name(tensor.data_type).lower()}")
    kind, field = _TENSORS[tensor.data_type]
    array = (
        np.frombuffer(tensor.raw_data, kind) if tensor.raw_data else np.array(getattr(tensor, field), kind)
    )
    return array.astype(np.float64 if array.dtype.kind == "f" else kind).reshape(tuple(tensor.dims))


def attributes_of(node: Any) -> dict[str, Any]:
    def plain(attribute: Any) -> Any:
        value = getattr(attribute, field := _ATTRIBUTES[attribute.type])
        return array_of(value) if field == "t" else list(value) if len(field) > 1 else value

    return {attribute.name: plain(attribute) for attribute in node.attribute}


def with_biases_in_their_products(nodes: list[Any], constants: Container[str]) -> list[Any]:
    """MatMul, and then an Add that alone uses its result, become one Gemm."""
    uses = Counter(name for node in nodes for name in node.input)
    products = {
        node.output[0]: node for node in nodes if node.op_type == "MatMul" and uses[node.output[0]] == 1
    }
    joined, absorbed = [], set()
    for node in nodes:
        product, bias = sorted(node.input, key=constants.__contains__) if node.op_type == "Add" else ("", "")
        if product in products and bias in constants:
            node = type(node)(op_type="Gemm", input=[*products[product].input, bias], output=node.output)
            absorbed.add(product)
        joined.append(node)
    return [node for node in joined if node.output[0] not in absorbed]
