"""The files of the browser's Python, by their path under its library folder."""

import re
from collections.abc import Iterator
from importlib import resources
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

import nnengine
import nnplayground
from nnplayground.site.runtime import packages

Files = dict[str, bytes]

_UNUSED_STANDARD = re.compile(
    r"(_pyrepl|dbm|wsgiref|xmlrpc|unittest|pdb|bdb|doctest|pydoc|imaplib|poplib|smtplib|ftplib|mailbox)\b"
)
_UNUSED = re.compile(
    r"""
      \.(pyi|pxd|pyx|h|a|typed)$ | -linux-gnu\.so$ | /tests/ | _tests\.cpython | \.data/
    | \.dist-info/(?!METADATA|entry_points)
    | ^numpy/(f2py|testing|distutils|_pyinstaller|random/_examples|_core/(include|lib)/)
    | ^onnx/(?!onnx_ml_pb2)  # the rest needs ml_dtypes, which has no build for browsers
    | ^pydantic/(mypy|v1/) | ^fastapi/\.agents/
    """,
    re.VERBOSE,
)
# Two packages of which only a part is there, and two modules that only add docstrings.
_EMPTIED = (
    "onnx/__init__",
    "google/__init__",
    "numpy/_core/_add_newdocs",
    "numpy/_core/_add_newdocs_scalars",
)

_OPENAPI = "site-packages/fastapi/openapi/models.py"


def third_party() -> Files:
    with ZipFile(packages.pyodide() / "python_stdlib.zip") as archive:
        files = {name: data for name, data in _members(archive) if not _UNUSED_STANDARD.match(name)}
    for wheel in packages.wheels():
        with ZipFile(wheel) as archive:
            files |= {
                f"site-packages/{name}": data for name, data in _members(archive) if not _UNUSED.search(name)
            }
    for name in filter(lambda name: name.endswith("/METADATA"), files):
        files[name] = re.split(rb"\r?\n\r?\n", files[name])[0]  # without the package's README
    files[_OPENAPI] = _built_when_used(files[_OPENAPI])
    return files | {f"site-packages/{module}.py": b"" for module in _EMPTIED}


def _built_when_used(models: bytes) -> bytes:
    """FastAPI builds its models of OpenAPI as it is imported, and the site has no use for them."""
    deferred = models.replace(b'{"extra": "allow"}', b'{"extra": "allow", "defer_build": True}')
    return re.sub(rb"(?m)^\w+\.model_rebuild\(\)$", b"", deferred)


def own() -> Files:
    """Our two packages, laid out as a wheel has them. The page's files are the site's business."""
    engine, app = (Path(package.__file__ or "").parent for package in (nnengine, nnplayground))
    top = app if (app / "templates").is_dir() else app.parents[1]
    folders = {"nnengine": engine, "nnplayground": app, "nnplayground/templates": top / "templates"}
    files = {
        f"site-packages/{name}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for name, folder in folders.items()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts and not path.is_relative_to(app / "static")
    }
    metadata = f"Metadata-Version: 2.1\nName: nnplayground\nVersion: {version('nnplayground')}\n"
    # On its own, because its package is for building and cannot be imported in a browser.
    files["site-packages/nnplayground_later.py"] = files["site-packages/nnplayground/site/runtime/later.py"]
    # The Iris table comes with Plotly, whose code the browser does not need.
    iris = "package_data/datasets/iris.csv.gz"
    files["site-packages/plotly/__init__.py"] = b""
    files[f"site-packages/plotly/{iris}"] = (resources.files("plotly") / iris).read_bytes()
    return files | {"site-packages/nnplayground.dist-info/METADATA": metadata.encode()}


def write(files: Files, folder: Path) -> None:
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def read(folder: Path) -> Files:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def _members(archive: ZipFile) -> Iterator[tuple[str, bytes]]:
    return ((member.filename, archive.read(member)) for member in archive.infolist() if not member.is_dir())
