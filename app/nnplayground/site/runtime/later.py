"""Runs in the browser: it finds modules by a list, and downloads the bundle of one that is not there yet."""

import json
import sys
import zlib
from collections.abc import Callable, Sequence
from importlib import import_module, invalidate_caches
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourcelessFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any


class _Finder:
    """Python's own finder would look through folders, which is slow here."""

    def __init__(self, library: str, fetch: Callable[[str], Any], unpack: Callable[[Any], None]) -> None:
        self.library, self.fetch, self.unpack = library, fetch, unpack
        self.homes: dict[str, tuple[str, str]] = json.loads(Path(library, "modules.json").read_bytes())
        self.absent = {bundle for bundle, _ in self.homes.values() if bundle.startswith("later/")}

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name not in self.homes:
            return None
        bundle, file = self.homes[name]
        if bundle in self.absent:
            self._download(bundle)
        return spec_from_file_location(name, f"{self.library}/{file}")

    def _download(self, bundle: str) -> None:
        if (packed := self.fetch(bundle)) is None:
            # Not an ImportError, which libraries take to mean that they must do without.
            raise ConnectionError("Part of the playground could not be downloaded. Check the connection.")
        self.unpack(import_module("pyodide.ffi").to_js(zlib.decompress(packed.to_bytes(), wbits=31)))
        self.absent.remove(bundle)
        invalidate_caches()


def install(library: str, fetch: Callable[[str], Any], unpack: Callable[[Any], None]) -> None:
    """It comes after Python's built-in and frozen modules, as files do."""
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _Finder(library, fetch, unpack))


def imported_files() -> list[str]:
    loaders = (getattr(module, "__loader__", None) for module in list(sys.modules.values()))
    return list(
        {each.path for each in loaders if isinstance(each, ExtensionFileLoader | SourcelessFileLoader)}
    )
