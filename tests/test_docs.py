"""The docs' examples run, their links lead somewhere, and no setting goes unmentioned."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from pydantic import BaseModel
from typer.main import get_command

from nnengine.config import Config, Layer
from nnengine.formula.tree import FUNCTIONS
from nnengine.registries.datasets import DATASETS
from nnengine.registries.optimizers import OPTIMIZERS
from nnplayground.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
RUNNERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-euo", "pipefail", "-c"]}


def examples(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in RUNNERS if examples(page, language)],
    ids=lambda value: getattr(value, "name", value),
)
def test_the_examples_run(page, language, server, tmp_path):
    """A page's blocks run in order, as one script. Those marked `console` are only to be read."""
    script = examples(page, language).replace("127.0.0.1:8000", f"127.0.0.1:{server.port}")
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
        "no_proxy": "127.0.0.1",
    }
    result = subprocess.run(
        [*RUNNERS[language], script],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            assert heading in [
                re.sub(r"\W+", "-", title.lower())
                for title in re.findall(r"^#+ (.*)", target.read_text(), re.M)
            ]


def test_every_setting_is_documented():
    sections = [(name, value) for name, value in Config() if isinstance(value, BaseModel)] + [
        ("layers[]", Layer())
    ]
    names = [f"{section}.{field}" for section, model in sections for field in type(model).model_fields]
    text = (ROOT / "docs" / "engine.md").read_text()
    assert [name for name in [*names, *DATASETS, *OPTIMIZERS, *FUNCTIONS] if f"`{name}`" not in text] == []


def test_every_option_is_documented():
    text = (ROOT / "docs" / "serving.md").read_text()
    assert [
        o.name for o in get_command(app).params if not any(flag in text for flag in o.opts + o.secondary_opts)
    ] == []
