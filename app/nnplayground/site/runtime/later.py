"""Runs in the browser: an import of a module that is not there yet downloads its bundle."""

import json
import sys
import zlib
from collections.abc import Callable, Sequence
from importlib import import_module, invalidate_caches
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder, SourcelessFileLoader
from pathlib import Path
from typing import Any


class _Downloader:
    def __init__(
        self, homes: dict[str, str], fetch: Callable[[str], Any], unpack: Callable[[Any], None]
    ) -> None:
        self.homes, self.fetch, self.unpack = homes, fetch, unpack

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if not (bundle := self.homes.get(name)):
            return None
        if (packed := self.fetch(bundle)) is None:
            # Not an ImportError, which libraries take to mean that they must do without.
            raise ConnectionError("Part of the playground could not be downloaded. Check the connection.")
        self.unpack(import_module("pyodide.ffi").to_js(zlib.decompress(packed.to_bytes(), wbits=31)))
        self.homes = {module: home for module, home in self.homes.items() if home != bundle}
        invalidate_caches()
        return PathFinder.find_spec(name, path)


def install(library: str, fetch: Callable[[str], Any], unpack: Callable[[Any], None]) -> None:
    homes = json.loads(Path(library, "later.json").read_bytes())
    sys.meta_path.insert(0, _Downloader(homes, fetch, unpack))


def imported_files() -> list[str]:
    loaders = (getattr(module, "__loader__", None) for module in list(sys.modules.values()))
    return list(
        {each.path for each in loaders if isinstance(each, ExtensionFileLoader | SourcelessFileLoader)}
    )
