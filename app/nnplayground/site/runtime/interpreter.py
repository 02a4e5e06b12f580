"""Pyodide's interpreter, as the site serves it."""

import shutil
from collections.abc import Callable
from functools import cache
from io import BytesIO
from pathlib import Path
from typing import TypeVar

from nnengine.backends.wasm import binary
from nnengine.backends.wasm.binary import (
    CODE,
    FUNCTIONS,
    IMPORTS,
    TYPES,
    listed,
    number,
    read_number,
    read_sized,
    sized,
)
from nnplayground.site.runtime import packages
from nnplayground.site.runtime.bundles import compressed
from nnplayground.site.runtime.cache import cached

T = TypeVar("T")

_CALL, _CALL_INDIRECT, _LOCAL_GET, _I32, _NO_LOCALS = b"\x10", b"\x11", b"\x20", b"\x7f", b"\0"


def interpreter() -> Path:
    def fill(folder: Path) -> None:
        source = packages.pyodide()
        shutil.copy(source / "pyodide.mjs", folder / "pyodide.js")  # not every host knows what .mjs is
        code = with_indirect_calls_shared((source / "pyodide.asm.wasm").read_bytes())
        (folder / "interpreter.bin").write_bytes(compressed(code))
        (folder / "bindings.bin").write_bytes(compressed((source / "pyodide.asm.mjs").read_bytes()))

    recipe = [Path(each).read_bytes() for each in (__file__, binary.__file__)]
    return cached("interpreter", [packages.PYODIDE.encode(), *recipe], fill)


def with_indirect_calls_shared(code: bytes) -> bytes:
    """The same program, in which all calls through pointers of one type are made by one small function.

    Chrome guesses where each such call will go, and compiles the caller anew whenever a guess proves wrong. It
    would compile Python's huge main loop about nine times while the site starts. A call that goes to many places
    gets no guess.
    """
    sections = dict(binary.sections(code))
    types = _items(sections[TYPES], lambda stream: (stream.read(1), read_sized(stream), read_sized(stream)))
    signatures = _items(sections[FUNCTIONS], read_number)
    first = len(binary.imported(sections[IMPORTS], binary.FUNCTION))
    added: list[bytes] = []

    @cache
    def shared(call: bytes) -> bytes:
        form, takes, returns = types[read_number(BytesIO(call[1:]))]
        signatures.append(len(types))
        types.append((form, takes + _I32, returns))  # the pointer comes last
        arguments = b"".join(_LOCAL_GET + number(n) for n in range(len(takes) + 1))
        added.append(_NO_LOCALS + arguments + call + binary.END)
        return _CALL + number(first + len(signatures) - 1)

    def rewritten(body: bytes) -> bytes:
        variables, *steps = binary.instructions(body)
        return variables + b"".join(shared(step) if step[:1] == _CALL_INDIRECT else step for step in steps)

    bodies = [rewritten(body) for body in _items(sections[CODE], read_sized)]
    sections[CODE] = listed([sized(body) for body in (*bodies, *added)])
    sections[FUNCTIONS] = listed([number(each) for each in signatures])
    sections[TYPES] = listed([form + sized(takes) + sized(returns) for form, takes, returns in types])
    return binary.module(sections)


def _items(section: bytes, read: Callable[[BytesIO], T]) -> list[T]:
    stream = BytesIO(section)
    return [read(stream) for _ in range(read_number(stream))]
