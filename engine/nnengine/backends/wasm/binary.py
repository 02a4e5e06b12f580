"""Reads and writes WebAssembly's binary format, as far as building the site needs it."""

from collections.abc import Iterator, Mapping, Sequence
from io import BytesIO

CUSTOM, TYPES, IMPORTS, FUNCTIONS, CODE, DATA, DATA_COUNT = 0, 1, 2, 3, 10, 11, 12  # sections
FUNCTION, TABLE, MEMORY, GLOBAL, TAG = range(5)  # what can be imported
END = b"\x0b"
_HEADER = b"\0asm\1\0\0\0"

_BRANCH_TABLE, _PREFIX = 0x0E, 0xFC
_BYTES_AFTER = {0x43: 4, 0x44: 8}  # floating-point constants
_NUMBERS_AFTER = {
    **dict.fromkeys([0x00, 0x01, 0x05, 0x0B, 0x0F, 0x19, 0x1A, 0x1B, *range(0x45, 0xC5), 0xD1], 0),
    **dict.fromkeys(
        [2, 3, 4, 6, 7, 8, 9, 0x0C, 0x0D, 0x10, 0x18, *range(0x20, 0x27), *range(0x3F, 0x43), 0xD0], 1
    ),
    **dict.fromkeys([0x11, 0x1C, *range(0x28, 0x3F)], 2),
}
_NUMBERS_AFTER_PREFIX = dict.fromkeys(range(8), 0) | {8: 2, 9: 1, 10: 2, 11: 1, 15: 1, 16: 1, 17: 1}


def sections(code: bytes) -> Iterator[tuple[int, bytes]]:
    stream = BytesIO(code.removeprefix(_HEADER))
    while kind := stream.read(1):
        yield kind[0], read_sized(stream)


def module(contents: Mapping[int, bytes]) -> bytes:
    return _HEADER + b"".join(bytes([kind]) + sized(body) for kind, body in contents.items())


def imported(section: bytes, wanted: int) -> list[bytes]:
    """The names of the imports of one kind. They take the first numbers of that kind, in this order."""
    stream, names = BytesIO(section), []
    for _ in range(read_number(stream)):
        _module, name, kind = read_sized(stream), read_sized(stream), stream.read(1)[0]
        description = [read_number(stream) for _ in range({FUNCTION: 1, TABLE: 3}.get(kind, 2))]
        if kind in (TABLE, MEMORY) and description[-2] & 1:
            read_number(stream)  # its largest size
        if kind == wanted:
            names.append(name)
    return names


def instructions(body: bytes) -> Iterator[bytes]:
    """A function's list of locals, and then each instruction. One that is not listed above raises KeyError."""
    stream, start = BytesIO(body), 0
    operands = 2 * read_number(stream)
    while True:
        for _ in range(operands):
            read_number(stream)
        yield body[start : (start := stream.tell())]
        if start == len(body):
            return
        if (code := stream.read(1)[0]) == _BRANCH_TABLE:
            operands = read_number(stream) + 1
        elif code == _PREFIX:
            operands = _NUMBERS_AFTER_PREFIX[read_number(stream)]
        elif code in _BYTES_AFTER:
            stream.read(_BYTES_AFTER[code])
            operands = 0
        else:
            operands = _NUMBERS_AFTER[code]


def number(value: int) -> bytes:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + number(value >> 7)


def read_number(stream: BytesIO) -> int:
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte & 127 | read_number(stream) << 7


def sized(data: bytes) -> bytes:
    return number(len(data)) + data


def read_sized(stream: BytesIO) -> bytes:
    return stream.read(read_number(stream))


def listed(items: Sequence[bytes]) -> bytes:
    return number(len(items)) + b"".join(items)
