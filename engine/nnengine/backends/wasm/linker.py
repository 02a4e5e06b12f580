"""Makes LLVM's one object file into a library that Pyodide can load.

The object is already a valid module, and its code finds its constants relative to `__memory_base`. All that
is left is to say so. A real linker would be a download of hundreds of megabytes. The formats are WebAssembly's
binary format, and `DynamicLinking.md` of its tool conventions.
"""

import re
from collections.abc import Iterator
from io import BytesIO

_CUSTOM, _IMPORTS, _CODE, _DATA, _DATA_COUNT = 0, 2, 10, 11, 12
_FUNCTION, _TABLE, _MEMORY, _GLOBAL = range(4)
_GLOBAL_GET, _END, _NOP, _LOAD_VECTOR = b"\x23", b"\x0b", b"\x01", b"\xfd\0\4"
# v128.const, with equal halves that are not 0
_VECTOR = re.compile(rb"\xfd\x0c(?!\0{8})((.{8})\2)", re.DOTALL)
_ALIGNMENT = 6  # as a power of two: a whole strip


def linked(code: bytes) -> bytes:
    sections = {kind: body for kind, body in _sections(code[8:]) if kind not in (_CUSTOM, _DATA_COUNT)}
    constants = bytearray(_constants(sections.pop(_DATA)))
    base = _GLOBAL_GET + _number(list(_globals(sections[_IMPORTS])).index(b"__memory_base"))
    sections[_CODE] = _with_vectors_loaded(sections[_CODE], base, constants)
    sections[_DATA] = b"\1\0" + base + _END + _sized(bytes(constants))  # one segment, in the first memory
    sections[_IMPORTS] = sections[_IMPORTS].replace(_sized(b"__linear_memory"), _sized(b"memory"))
    needs = _number(len(constants)) + _number(_ALIGNMENT) + b"\0\0"  # and no table
    sections = {_CUSTOM: _sized(b"dylink.0") + b"\1" + _sized(needs), **sections}
    return code[:8] + b"".join(bytes([kind]) + _sized(body) for kind, body in sections.items())


def _with_vectors_loaded(code: bytes, base: bytes, constants: bytearray) -> bytes:
    """Moves constant vectors into `constants`. Chrome would assemble each one anew on every turn of a loop."""
    constants += bytes(-len(constants) % 16)
    places = {}
    for vector in dict.fromkeys(found[1] for found in _VECTOR.finditer(code)):
        places[vector] = _number(len(constants))
        constants += vector
    return _VECTOR.sub(
        lambda found: (base + _LOAD_VECTOR + places[found[1]]).ljust(len(found[0]), _NOP), code
    )


def _sections(code: bytes) -> Iterator[tuple[int, bytes]]:
    stream = BytesIO(code)
    while kind := stream.read(1):
        yield kind[0], _read_sized(stream)


def _constants(section: bytes) -> bytes:
    """The data segments, each at its address."""
    stream, memory = BytesIO(section), b""
    for _ in range(_read_number(stream)):
        stream.read(2)  # an active segment, and i32.const
        address = _read_number(stream)
        stream.read(1)
        memory = memory.ljust(address, b"\0") + _read_sized(stream)
    return memory


def _globals(imports: bytes) -> Iterator[bytes]:
    stream = BytesIO(imports)
    for _ in range(_read_number(stream)):
        _module, name, kind = _read_sized(stream), _read_sized(stream), stream.read(1)[0]
        for _ in range({_FUNCTION: 1, _TABLE: 3, _MEMORY: 2, _GLOBAL: 2}[kind]):  # numbers that give its type
            _read_number(stream)
        if kind == _GLOBAL:
            yield name


def _number(value: int) -> bytes:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _number(value >> 7)


def _read_number(stream: BytesIO) -> int:
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte & 127 | _read_number(stream) << 7


def _sized(data: bytes) -> bytes:
    return _number(len(data)) + data


def _read_sized(stream: BytesIO) -> bytes:
    return stream.read(_read_number(stream))
