"""Gathers the Python that the static site runs on: Pyodide, the libraries, and our own two packages."""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from nnplayground.site.runtime import bundles, contents, packages
from nnplayground.site.runtime.cache import cached
from nnplayground.site.runtime.contents import Files
from nnplayground.site.runtime.interpreter import interpreter
from nnplayground.site.runtime.licences import notices
from nnplayground.site.runtime.packages import BuildError

__all__ = ["BuildError", "write_runtime"]

_HERE = Path(__file__).parent
_KERNELS = "site-packages/nnengine/backends/wasm"
_TRAIN = "import fastapi, nnengine; nnengine.Run().train(1)"


def write_runtime(folder: Path, rehearsal: str = _TRAIN) -> list[str]:
    """Write the run time into a folder, where `python.js` starts it. Returns the files that it needs to start.

    `rehearsal` is Python code that does what a visitor's first seconds do. It is run once, in Pyodide. The
    modules that it imports are downloaded first, and the others when they are needed.
    """
    own = contents.own()
    inputs = [rehearsal.encode(), *map(str.encode, own), *own.values()]
    built = cached("runtime", inputs, lambda draft: _build(draft, own, rehearsal))
    shutil.copytree(built, folder, dirs_exist_ok=True)
    return sorted(path.name for path in built.iterdir() if path.suffix in (".js", ".bin"))


def _build(folder: Path, own: Files, rehearsal: str) -> None:
    shutil.copytree(interpreter(), folder, dirs_exist_ok=True)
    with TemporaryDirectory() as scratch:
        library = Path(scratch)
        shutil.copytree(_libraries(), library, dirs_exist_ok=True)
        contents.write(own, library)
        shutil.copytree(_kernels(own), library / _KERNELS, dirs_exist_ok=True)
        (library / "rehearsal.txt").write_text(rehearsal, "utf-8")
        _in_pyodide("rehearse", library)
        files = contents.read(library)
    del files["rehearsal.txt"]
    contents.write(bundles.bundled(files, set(json.loads(files.pop("imported.json")))), folder)
    size = sum(path.stat().st_size for path in folder.glob("*.bin"))
    facts = {"size": size, "library": f"/lib/python{packages.PYTHON}", "lock": _lock()}
    (folder / "facts.js").write_text(f"export default {json.dumps(facts)};\n", "utf-8")
    (folder / "LICENSES.txt").write_text(notices(), "utf-8")
    shutil.copy(packages.gifenc() / "gifenc.esm.js", folder / "gifenc.js")
    shutil.copy(_HERE / "python.js", folder)


def _kernels(own: Files) -> Path:
    def fill(folder: Path) -> None:
        packages.run("compile the kernels", sys.executable, "-Pm", f"{__name__}.kernels", folder)

    engine = [data for name, data in own.items() if name.startswith("site-packages/nnengine/")]
    return cached("kernels", [(_HERE / "kernels.py").read_bytes(), *engine], fill)


def _libraries() -> Path:
    def fill(folder: Path) -> None:
        contents.write(contents.third_party(), folder)
        _in_pyodide("compile", folder)

    recipe = [(_HERE / name).read_bytes() for name in ("packages.py", "contents.py", "prepare.mjs")]
    return cached("libraries", recipe, fill)


def _lock() -> dict[str, object]:
    """Pyodide's description of itself, without its list of packages on other hosts."""
    return {
        "info": json.loads((packages.pyodide() / "pyodide-lock.json").read_bytes())["info"],
        "packages": {},
    }


def _in_pyodide(task: str, folder: Path) -> None:
    packages.run(
        f"{task} the site's Python", packages.node(), _HERE / "prepare.mjs", packages.pyodide(), task, folder
    )
