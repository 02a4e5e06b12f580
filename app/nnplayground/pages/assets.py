"""The page's files: where they are, and how they are served."""

import gzip
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.middleware.gzip import GZipMiddleware
from starlette.responses import Response
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from nnengine import limits
from nnengine.config import OWN_SETTINGS, Config
from nnengine.export import palette
from nnengine.io.links import VIEW_KEYS
from nnengine.views.formatting import TICK_STEPS
from nnengine.views.shading import COLOURS
from nnplayground.pages.catalog import catalog
from nnplayground.pages.typeset import mathml
from nnplayground.settings import SHOWN_UNITS

_PACKAGE = Path(__file__).parents[1]
# A wheel holds static/ and templates/ inside the package; a checkout has them at its top.
ROOT = _PACKAGE if (_PACKAGE / "static").is_dir() else _PACKAGE.parents[1]


@cache
def plotly_address() -> str:
    return f"vendor/plotly-{version('plotly')}.js"


class _Revalidated(StaticFiles):
    """Browsers check each file's ETag, so an upgrade never mixes old modules with new."""

    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        response = super().file_response(*args, **kwargs)
        response.headers["Cache-Control"] = "no-cache"
        if str(args[0]).endswith(".js"):  # Windows' registry may call it text/plain, which modules refuse
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response


def static_files() -> ASGIApp:
    return GZipMiddleware(_Revalidated(directory=ROOT / "static"), compresslevel=5)


@cache
def plotly_script(compressed: bool) -> bytes:
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(script, 4) if compressed else script


@cache
def templates() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(ROOT / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {
        "catalog": catalog(),
        "plotly": plotly_address(),
        "field": _field,
        "own_settings": OWN_SETTINGS,
        "mathml": mathml,
    }
    environment.globals |= {"shown_units": SHOWN_UNITS, "view_keys": VIEW_KEYS}
    shapes = [palette.class_shape(n) for n in range(limits.CLASSES)]
    distinct = {shape.name: shape.corners.tolist() for shape in shapes}
    environment.globals["themes"] = palette.THEMES
    environment.globals["marks"] = {
        "colours": COLOURS,
        "strength": palette.FIELD_STRENGTH,
        "shapes": [shape.name for shape in shapes],
        "corners": distinct,
        "steps": TICK_STEPS,
    }
    return environment


@cache
def _schema() -> dict[str, Any]:
    return Config.model_json_schema()


def _field(model: str, name: str) -> dict[str, Any]:
    """A config field's JSON Schema, which gives a control its limits and its explanation."""
    field: dict[str, Any] = _schema()["$defs"][model]["properties"][name]
    return {**field.get("anyOf", [{}])[0], **field}
