"""The `nnplayground` command. Each other file here is a subcommand: a function with the file's name."""

import gc
import io
import re
import sys
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated, Any

import typer
from typer import Option

from nnengine import json_text
from nnplayground.errors import CannotStart
from nnplayground.settings import Settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
_DEFAULT = Settings()
_SHARING = "Sharing it"


def _address(url: str | None) -> str | None:
    if url and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[\w.~/-]*)?", url, re.ASCII):
        raise typer.BadParameter("give the whole address, such as https://school.example/playground/")
    return url and url.rstrip("/") + "/"


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    host: Annotated[str | None, Option(help="The address to listen on; left out, only this machine.")] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Left out, the first free one from 8000.")
    ] = None,
    browser: Annotated[bool, Option(help="Open the page.")] = True,
    data_dir: Annotated[Path, Option(help="Where runs are saved.")] = _DEFAULT.data_dir,
    lessons: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="A folder of your own lessons.")
    ] = None,
    dask: Annotated[str | None, Option(help="A Dask scheduler's address, for experiments.")] = None,
    for_class: Annotated[
        bool,
        Option("--class", help="Listen on the network, and print a join link.", rich_help_panel=_SHARING),
    ] = False,
    public: Annotated[
        bool, Option("--public", help="Let anyone join, with no secret.", rich_help_panel=_SHARING)
    ] = False,
    secret: Annotated[
        str | None,
        Option(envvar="NNPLAYGROUND_SECRET", help="The join link's secret.", rich_help_panel=_SHARING),
    ] = None,
    megabits: Annotated[
        float, Option(min=0.1, help="Mbit/s for all viewers' streams together.", rich_help_panel=_SHARING)
    ] = _DEFAULT.megabits,
    url: Annotated[
        str | None, Option(callback=_address, help="Its address behind a proxy.", rich_help_panel=_SHARING)
    ] = None,
    database: Annotated[
        str | None,
        Option(
            envvar="NNPLAYGROUND_DATABASE",
            help="A postgresql:// URL that servers share.",
            rich_help_panel=_SHARING,
        ),
    ] = None,
) -> None:
    """Watch a feedforward network learn, and change it while it does."""
    if context.invoked_subcommand:
        return
    gc.disable()  # importing makes many objects and no garbage; serve() turns it on again
    from nnplayground.server.serve import serve  # slow to import, and --help does not need it

    settings = Settings(
        host=host or ("0.0.0.0" if for_class else _DEFAULT.host),
        for_class=for_class,
        url=url,
        secret=secret,
        public=public,
        data_dir=data_dir,
        database=database,
        lessons=lessons,
        dask=dask,
        megabits=megabits,
    )
    try:
        serve(settings, range(8000, 8020) if port is None else [port], browser and not url)
    except CannotStart as reason:
        raise SystemExit(str(reason)) from None


def config_in(path: Path | None) -> dict[str, Any]:
    try:
        fields = json_text.loads(json_text.decoded(path.read_bytes())) if path else {}
    except ValueError as mistake:
        raise SystemExit(f"{path} is not JSON: {mistake}.") from None
    sections = ("data", "init", "training", "stop")
    if not (isinstance(fields, dict) and all(isinstance(fields.get(name, {}), dict) for name in sections)):
        raise SystemExit(
            f"{path} must hold a config: an object, in which data, init, training and stop are objects."
        )
    return fields


def printable(text: str) -> str:
    """Text from a table or a student's file could hold a terminal's control codes."""
    return "".join(character if character.isprintable() else "?" for character in text)


def _print_any_text() -> None:
    """Files and pipes get UTF-8; Windows would give them a code page that cannot spell a column named Δt."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def main() -> None:
    _print_any_text()
    for module in iter_modules(__path__):
        app.command()(getattr(import_module(f"{__name__}.{module.name}"), module.name))
    app()
