"""The change to Pyodide's interpreter, on a program small enough to write out byte by byte."""

import subprocess

import pytest

from nnplayground.site.runtime import packages
from nnplayground.site.runtime.interpreter import with_indirect_calls_shared

# Each of these has a 11, which is also the code of a call through a pointer.
LOOKALIKES = """
    41 11 1a
    42 91 11 1a
    43 11 00 00 11 1a
    44 11 00 00 11 00 00 11 00 1a
    41 00 28 00 11 1a
    02 40 41 00 0e 11 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 0b
    fc 10 00 1a
"""
THROUGH_POINTER = "11 00 00"


def sized(text):
    return f"{len(bytes.fromhex(text)):02x} {text}"


def program(calls, lookalikes=LOOKALIKES, added=""):
    """It exports f(x) = table[1](table[0](x)). The first is imported, and the second subtracts 3."""
    main = f"01 11 7f {lookalikes} 20 00 41 00 {calls} 41 01 {calls} 0b"
    count = f"{2 + bool(added):02x}"
    sections = {
        1: "02 60 01 7f 01 7f 60 02 7f 7f 01 7f" if added else "01 60 01 7f 01 7f",
        2: "02 01 65 01 6d 02 01 01 02 01 65 01 67 00 00",  # a memory with a largest size, and the function
        3: f"{count} 00 00 {'01' * bool(added)}",
        4: "01 70 00 02",
        7: "01 01 66 00 02",
        9: "01 00 41 00 0b 02 00 01",
        10: f"{count} {sized('00 20 00 41 03 6b 0b')} {sized(main)} {added and sized(added)}",
    }
    return b"\0asm\1\0\0\0" + bytes.fromhex(
        " ".join(f"{n:02x} {sized(body)}" for n, body in sections.items())
    )


def test_calls_through_pointers_go_through_one_function_and_nothing_else_changes():
    expected = program("10 03", added=f"00 20 00 20 01 {THROUGH_POINTER} 0b")
    assert with_indirect_calls_shared(program(THROUGH_POINTER)) == expected


def test_the_program_computes_what_it_did():
    script = """const e = { m: new WebAssembly.Memory({ initial: 1, maximum: 2 }), g: (x) => 10 * x };
        WebAssembly.instantiate(fs.readFileSync(0), { e }).then((made) => console.log(made.instance.exports.f(5)))"""
    code = with_indirect_calls_shared(program(THROUGH_POINTER))
    assert int(subprocess.check_output([packages.node(), "-e", script], input=code)) == 47


def test_an_unknown_instruction_stops_the_build():
    with pytest.raises(KeyError):
        with_indirect_calls_shared(program(THROUGH_POINTER, lookalikes="41 00 fd 11 1a"))
