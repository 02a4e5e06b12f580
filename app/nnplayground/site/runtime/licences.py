"""The notices that the site's third parties ask for."""

import re
from email import message_from_bytes
from importlib import resources
from zipfile import ZipFile

from nnplayground.site.runtime import packages

_NOTICE = re.compile(r"\.dist-info/(licenses/|licen[cs]e|copying|notice).*[^/]$", re.IGNORECASE)
_PYODIDE = f"""\
Pyodide is subject to the terms of the Mozilla Public License, version 2.0: https://mozilla.org/MPL/2.0/
Its source, and the list of the libraries built into it with their licences, are at
https://github.com/pyodide/pyodide/tree/{packages.PYODIDE}
Its calls through pointers were rearranged after it was compiled, by nnplayground/site/runtime/interpreter.py.

It includes Python {packages.PYTHON}. Copyright (c) 2001 Python Software Foundation; All Rights Reserved.
Python's licence, and those of the software that it incorporates: https://docs.python.org/{packages.PYTHON}/license.html
This site holds part of Python's standard library, compiled to bytecode and otherwise unchanged.

It was built with Emscripten, under the MIT licence. Copyright (c) 2010-2014 Emscripten authors.
https://github.com/emscripten-core/emscripten/blob/main/LICENSE"""


def notices() -> str:
    sections = {f"Pyodide {packages.PYODIDE}": [_PYODIDE]}
    sections[f"gifenc {packages.GIFENC}"] = [(packages.gifenc() / "LICENSE.md").read_text("utf-8")]
    for wheel in packages.wheels():
        with ZipFile(wheel) as archive:
            names = archive.namelist()
            about = message_from_bytes(
                archive.read(next(n for n in names if n.endswith(".dist-info/METADATA")))
            )
            texts = [archive.read(name).decode(errors="replace") for name in names if _NOTICE.search(name)]
        licence = about["License-Expression"] or about["License"]
        sections[f"{about['Name']} {about['Version']}"] = texts or [f"Licence: {licence}"]
    sections[f"Plotly {packages.PLOTLY}"] = [(packages.plotly() / "LICENSE").read_text("utf-8")]
    digits = resources.files("nnengine.registries.handwriting") / "NOTICE"
    sections["Handwritten digits"] = [digits.read_text("utf-8")]
    return "This site includes the following software and data.\n" + "".join(
        f"\n\n{'=' * 80}\n{title}\n{'=' * 80}\n\n" + "\n\n".join(texts) for title, texts in sections.items()
    )
