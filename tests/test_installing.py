"""Installed outside the checkout, it serves, trains and builds the site. It uses the dependencies that are here."""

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


def install(source, installed):
    """Returns the command, and the environment in which it finds nothing of the checkout."""
    flags = ["--no-deps", "--no-build-isolation", "--no-compile"]
    run(sys.executable, "-m", "pip", "install", *flags, "--target", installed, source)
    # -S leaves out the checkout's own .pth file.
    command = [sys.executable, "-S", installed / "bin" / "nnplayground"]
    return command, os.environ | {"PYTHONPATH": f"{installed}:{sysconfig.get_path('purelib')}"}


def test_it_builds_the_same_site_as_the_checkout(tmp_path, built_site):
    command, environment = install(from_a_wheel(tmp_path / "source"), tmp_path / "installed")
    run(*command, "site", "my-site", env=environment, cwd=tmp_path)
    # The listing names every file, and the two folders are named after their contents.
    assert (tmp_path / "my-site" / "site.json").read_text() == (built_site / "site.json").read_text()


@pytest.mark.parametrize(("source", "read_only"), [(from_a_wheel, False), (from_a_git_url, True)])
def test_it_serves_the_page_and_trains(tmp_path, source, read_only):
    command, environment = install(source(tmp_path / "source"), installed := tmp_path / "installed")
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
