"""A graph as the bytes of an ONNX file. It imports nothing of the engine's, so that it can run as a script."""

import pickle
import subprocess
import sys
from contextlib import suppress
from subprocess import PIPE
from threading import Lock
from typing import Any

Node = tuple[str, list[str], str, dict[str, Any]]  # operator, inputs, output, attributes
# The nodes, the constants, the widths of the inputs and the outputs, and the metadata.
Contents = tuple[list[Node], dict[str, Any], tuple[int, int], dict[str, str]]

_OPSET, _IR_VERSION = 17, 8


def written(contents: Contents) -> bytes:
    from onnx import TensorProto, helper, numpy_helper

    nodes, constants, (inputs, outputs), metadata = contents
    graph = helper.make_graph(
        [helper.make_node(kind, given, [name], **more) for kind, given, name, more in nodes],
        "nnplayground",
        [helper.make_tensor_value_info("inputs", TensorProto.FLOAT, ["examples", inputs])],
        [helper.make_tensor_value_info("outputs", TensorProto.FLOAT, ["examples", outputs])],
        [numpy_helper.from_array(array, name) for name, array in constants.items()],
    )
    opsets = [helper.make_opsetid("", _OPSET)]
    model = helper.make_model(
        graph, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="nnplayground"
    )
    helper.set_model_props(model, metadata)
    return bytes(model.SerializeToString())


class Writer:
    """Writes in another process: importing onnx holds the GIL for about a second, which would stall a server.

    The process starts when it is first needed, and ends with `close` or with this one.
    """

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = Lock()

    def __call__(self, contents: Contents) -> bytes:
        with self._turn:
            if self._process is None or self._process.poll() is not None:
                self.close()
                self._process = subprocess.Popen([sys.executable, "-P", __file__], stdin=PIPE, stdout=PIPE)
            assert self._process.stdin
            assert self._process.stdout
            pickle.dump(contents, self._process.stdin)
            self._process.stdin.flush()
            return bytes(pickle.load(self._process.stdout))

    def close(self) -> None:
        if self._process:
            with self._process:
                self._process.kill()


if __name__ == "__main__":
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            pickle.dump(written(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
            sys.stdout.buffer.flush()
