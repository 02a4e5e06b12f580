"""Writing the site.

Beside the pages are two folders, `app-…` and `python-…`, each named after its contents. A page therefore never
meets a file of another version, and a change to a lesson does not make anyone download Python again.
"""

import hashlib
import json
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from nnengine.errors import Refused
from nnplayground.lessons.library import Library
from nnplayground.pages.assets import ROOT, plotly_address
from nnplayground.site.host import BrowserHost
from nnplayground.site.pages import as_file, page_files
from nnplayground.site.recording import Visit
from nnplayground.site.runtime import packages, write_runtime
from nnplayground.site.runtime.contents import Files, read, write
from nnplayground.web.routes import pages

LISTING = "site.json"  # what the last build wrote, so that the next removes that and nothing else
_SERVICE_WORKER = "service-worker.js"
_REHEARSAL = """
from nnplayground.site.host import BrowserHost
from nnplayground.site.recording import Visit
Visit(BrowserHost(), b"{}").rehearse()
"""


def write_site(folder: Path, lessons: Path | None = None) -> int:
    """Write the site, in place of any that is there. Other files stay. Returns its size in bytes."""
    earlier = _written_before(folder)
    library = Library.proven(lessons)
    names = page_files(library.lessons)
    for name in (*names.values(), _SERVICE_WORKER):
        if name not in earlier and (folder / name).exists():
            raise Refused(
                f"{folder / name} is already there, and is not from this command. Choose another folder."
            )

    host = BrowserHost()
    host.app.include_router(pages.router)
    with closing(Visit(host, library.packed())) as visit:
        visit.request("GET", "api/lessons")  # the pages use what these routes set up
        rendered = {address: visit.request("GET", address) for address in names}
        app = {name: data for name, data in read(ROOT / "static").items() if not name.endswith(".d.ts")}
        app |= visit.first_screen()
    charts = (packages.plotly() / "plotly-cartesian.min.js").read_bytes()
    app |= {plotly_address(): charts, "lessons.json": library.packed()}
    with TemporaryDirectory() as scratch:
        needed_first = write_runtime(Path(scratch), _REHEARSAL)
        python = read(Path(scratch))

    python_folder = f"python-{_digest(python)}"
    texts = {f"pages/{address}": text.encode() for address, text in rendered.items()}
    app_folder = f"app-{_digest(app | texts | {'python': python_folder.encode()})}"
    service_worker = app.pop(f"js/site/{_SERVICE_WORKER}")
    files = {f"{python_folder}/{name}": content for name, content in python.items()}
    files |= {f"{app_folder}/{name}": content for name, content in app.items()}
    # A lesson that is opened while the site is being stored shares the downloads that it waits for.
    in_order = dict.fromkeys([*(f"{python_folder}/{name}" for name in needed_first), *files])
    site = {"version": app_folder, "pages": list(names.values()), "files": list(in_order)}
    for address, text in rendered.items():
        files[names[address]] = as_file(text, address, names, app_folder, python_folder).encode()
    files[_SERVICE_WORKER] = f"const SITE = {json.dumps(site)};\n".encode() + service_worker
    _replace(folder, earlier, files)
    return sum(map(len, files.values()))


def _written_before(folder: Path) -> set[str]:
    if not (folder / LISTING).exists():
        return set()
    try:
        listing = json.loads((folder / LISTING).read_bytes())
        if listing["format"] == "nnplayground-site":
            return {
                name
                for name in listing["files"]
                if (folder / name).resolve().is_relative_to(folder.resolve())
            }
    except (ValueError, KeyError, TypeError):
        pass
    raise Refused(
        f"{folder / LISTING} is already there, and is not from this command. Choose another folder."
    )


def _replace(folder: Path, earlier: set[str], files: Files) -> None:
    """The listing comes first, so that a build that is cut short can be run again. Pages follow what they name."""

    def write_listing(names: set[str]) -> None:
        listing = {"format": "nnplayground-site", "version": 1, "release": version("nnplayground")}
        (folder / LISTING).write_text(json.dumps(listing | {"files": sorted(names)}, indent=1), "utf-8")

    folder.mkdir(parents=True, exist_ok=True)
    write_listing(earlier | set(files))
    write(files, folder)
    for name in earlier - set(files):
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            if (folder / parent).is_dir() and not any((folder / parent).iterdir()):
                (folder / parent).rmdir()
    write_listing(set(files))


def _digest(files: Files) -> str:
    digest = hashlib.sha256()
    for name, content in files.items():
        digest.update(f"{name} {len(content)} ".encode() + content)
    return digest.hexdigest()[:12]
