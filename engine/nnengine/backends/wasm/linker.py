"""Makes LLVM's one object file into a library that Pyodide can load.

The object is already a valid module, and its code finds its constants relative to `__memory_base`. All that
is left is to say so. A real linker would be a download of hundreds of megabytes. The formats are WebAssembly's
binary format, and `DynamicLinking.md` of its tool conventions.
"""

import re
from io import BytesIO

from nnengine.backends.wasm import binary
from nnengine.backends.wasm.binary import CODE, CUSTOM, DATA, IMPORTS, number, read_number, read_sized, sized

_GLOBAL_GET, _NOP, _LOAD_VECTOR = b"\x23", b"\x01", b"\xfd\0\4"
# v128.const, with equal halves that are not 0
_VECTOR = re.compile(rb"\xfd\x0c(?!\0{8})((.{8})\2)", re.DOTALL)
_ALIGNMENT = 6  # as a power of two: a whole strip


def linked(code: bytes) -> bytes:
    sections = {kind: body for kind, body in binary.sections(code) if kind not in (CUSTOM, binary.DATA_COUNT)}
    constants = bytearray(_constants(sections.pop(DATA)))
    base = _GLOBAL_GET + number(binary.imported(sections[IMPORTS], binary.GLOBAL).index(b"__memory_base"))
    sections[CODE] = _with_vectors_loaded(sections[CODE], base, constants)
    sections[DATA] = b"\1\0" + base + binary.END + sized(bytes(constants))  # one segment, in the first memory
    sections[IMPORTS] = sections[IMPORTS].replace(sized(b"__linear_memory"), sized(b"memory"))
    needs = number(len(constants)) + number(_ALIGNMENT) + b"\0\0"  # and no table
    sections = {CUSTOM: sized(b"dylink.0") + b"\1" + sized(needs), **sections}
    return binary.module(sections)


def _with_vectors_loaded(code: bytes, base: bytes, constants: bytearray) -> bytes:
    """Moves constant vectors into `constants`. Chrome would assemble each one anew on every turn of a loop."""
    constants += bytes(-len(constants) % 16)
    places = {}
    for vector in dict.fromkeys(found[1] for found in _VECTOR.finditer(code)):
        places[vector] = number(len(constants))
        constants += vector
    return _VECTOR.sub(
        lambda found: (base + _LOAD_VECTOR + places[found[1]]).ljust(len(found[0]), _NOP), code
    )


def _constants(section: bytes) -> bytes:
    """The data segments, each at its address."""
    stream, memory = BytesIO(section), b""
    for _ in range(read_number(stream)):
        stream.read(2)  # an active segment, and i32.const
        address = read_number(stream)
        stream.read(1)
        memory = memory.ljust(address, b"\0") + read_sized(stream)
    return memory
