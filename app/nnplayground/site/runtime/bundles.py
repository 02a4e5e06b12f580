"""Packs files for download. They are gzipped here, because a plain static host compresses nothing.

A bundle is one line of JSON, which lists each file's path and size, and then the files end to end.
"""

import gzip
import json
import re
from collections import defaultdict
from collections.abc import Collection

from nnplayground.site.runtime.contents import Files

_MODULE = re.compile(r"(?:site-packages/)?(.+?)(?:/__init__\.pyc?|\.pyc|\.[^/]*\.so)")
# Ours comes at once, so that no tab waits for it; but not the parts that only a server or a build runs.
_APPLICATION = re.compile(
    r"site-packages/(nnengine/(?!backends/(native|wasm)/.*pyc)|nnplayground/(?!(cli|server|site/runtime)/))"
)
# Each is imported while the next is on its way; see python.js. Packages that are not named here go in "web".
_BUNDLES = {
    "standard": "standard",
    "numpy": "numpy",
    "nnengine": "own",
    "nnplayground": "own",
    "latex2mathml": "own",
}
_DIGITS = "site-packages/nnengine/registries/handwriting/"  # they wait until they are chosen


def compressed(data: bytes) -> bytes:
    return gzip.compress(data, mtime=0)


def _packed(files: Files) -> bytes:
    index = json.dumps([[name, len(data)] for name, data in files.items()], separators=(",", ":"))
    return compressed(b"".join([index.encode(), b"\n", *files.values()]))


def _module(path: str) -> str | None:
    """The name under which a file is imported; None for a data file."""
    return match[1].replace("/", ".") if (match := _MODULE.fullmatch(path)) else None


def bundled(files: Files, imported: Collection[str]) -> Files:
    """Four bundles of what the first training needs; and for the rest, one for each package."""
    packages = {_package(path) for path in files if _module(path) in imported}
    bundles: dict[str, Files] = defaultdict(dict)
    homes: dict[str, tuple[str, str]] = {}  # by module, its bundle and its file
    for path, data in files.items():
        module, package = _module(path), _package(path)
        # An import can be made to wait for a download, and the opening of a data file cannot.
        needed = module in imported if module else package in packages or ".dist-info/" in path
        if needed or (_APPLICATION.match(path) and package != "digits"):
            bundle = _BUNDLES.get(package, "web")
        else:
            bundle = f"later/{package}"
        bundles[bundle][path] = data
        if module:
            homes.setdefault(module, (bundle, path))  # a module's compiled form sorts before its bytecode
    bundles["standard"]["modules.json"] = json.dumps(homes).encode()
    return {f"{name}.bin": _packed(part) for name, part in bundles.items()}


def _package(path: str) -> str:
    if path.startswith(_DIGITS):
        return "digits"
    return re.split(r"[/.]", path)[1] if path.startswith("site-packages/") else "standard"
