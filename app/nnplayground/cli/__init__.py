"""The `nnplayground` command. Each other file here is a subcommand: a function with the file's name."""

from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules
from typing import Annotated

import typer

from nnplayground.settings import Settings

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
_DEFAULT = Settings()


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = _DEFAULT.host,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Left out, the first free port from 8000; 0 for any.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    data_dir: Annotated[Path, typer.Option(help="Where runs are saved.")] = _DEFAULT.data_dir,
    lessons: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder of your own lessons.")
    ] = None,
    dask: Annotated[str | None, typer.Option(help="A Dask scheduler's address, for experiments.")] = None,
) -> None:
    """Watch a feedforward network learn, and change it while it does."""
    if context.invoked_subcommand:
        return
    from nnplayground.serve import CannotStart, serve  # slow to import, and --help does not need it

    try:
        serve(
            Settings(host=host, data_dir=data_dir, lessons=lessons, dask=dask),
            range(8000, 8020) if port is None else [port],
            browser,
        )
    except CannotStart as reason:
        raise SystemExit(str(reason)) from None


def main() -> None:
    for module in iter_modules(__path__):
        app.command()(getattr(import_module(f"{__name__}.{module.name}"), module.name))
    app()
