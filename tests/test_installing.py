"""Installed outside the checkout, it serves the page and trains. The dependencies are those already here."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from tests.server import Server, Session

ROOT = Path(__file__).parents[1]


def run(*command, **options):
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True, **options
    ).stdout


def from_a_wheel(folder):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def from_a_git_url(folder):
    """A repository of the files as they are now, committed or not."""
    for name in run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    for command in ("init", "add .", "-c user.name=test -c user.email=test@localhost commit -m copy"):
        run("git", *command.split(), cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize(("source", "read_only"), [(from_a_wheel, False), (from_a_git_url, True)])
def test_it_serves_the_page_and_trains(tmp_path, source, read_only):
    installed = tmp_path / "installed"
    run(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-build-isolation",
        "--no-compile",
        "--target",
        installed,
        source(tmp_path / "source"),
    )
    # -S leaves out the checkout's own .pth file.
    command = [sys.executable, "-S", installed / "bin" / "nnplayground"]
    environment = os.environ | {"PYTHONPATH": f"{installed}:{sysconfig.get_path('purelib')}"}
    if read_only:
        # Root can write anywhere, except under a plain file.
        (home := tmp_path / "home").touch()
        environment = {
            name: value for name, value in environment.items() if not name.startswith(("XDG_", "NUMBA_"))
        }
        environment["HOME"] = str(home)
        for package in [path.parent for path in installed.rglob("__init__.py")]:
            (package / "__pycache__").touch()
    with (
        Server(tmp_path / "data", command=command, popen={"env": environment, "cwd": tmp_path}) as server,
        server.client() as client,
    ):
        assert 'data-testid="boundary"' in client.get(server.url).text
        assert (
            client.get(f"{server.url}/static/js/main.js")
            .headers["content-type"]
            .startswith("text/javascript")
        )
        assert Session(client).train(100)["metrics"]["test_accuracy"] > 0.9
        assert len(client.get("/lessons").json()) >= 12
