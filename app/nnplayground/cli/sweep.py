"""`nnplayground sweep`: an experiment from the terminal."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from nnplayground.cli import config_in

if TYPE_CHECKING:
    from nnengine.sweeps import Experiment


def sweep(
    vary: Annotated[
        list[str] | None, typer.Option(metavar="NAME=A,B,C", help="A setting and its values; up to two.")
    ] = None,
    fixed: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A setting that all trials share.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(exists=True, dir_okay=False, help="A JSON config to start from.")
    ] = None,
    seeds: Annotated[int, typer.Option(help="Trials of each case.")] = 10,
    epochs: Annotated[int | None, typer.Option(help="How long each trains; left out, 300.")] = None,
    steps: Annotated[int | None, typer.Option(help="The same in single updates.")] = None,
    measure: Annotated[str | None, typer.Option(help="What the table shows, such as train_loss.")] = None,
    csv: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a row for each trial to this file.")
    ] = None,
    dask: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")] = None,
) -> None:
    """Train many seeds of each value of a setting, and print the spread."""
    # The engine is slow to import, and --help does not need it.
    from nnengine.errors import Refused
    from nnengine.io.links import text_value
    from nnengine.sweeps import Experiment, dask_executor

    try:
        experiment = Experiment(
            config_in(config) if config else None,
            fixed={name: text_value(text) for name, text in _pairs("--set", fixed).items()},
            vary=_pairs("--vary", vary),
            seeds=seeds,
            epochs=epochs,
            steps=steps,
            measures=[measure] if measure else [],
        )
        if csv:
            csv.touch()  # so that a bad path is found before the work is done
        with dask_executor(dask) if dask else nullcontext() as executor:
            finished = _run_with_a_bar(experiment, executor)
        Console(markup=False, emoji=False, highlight=False).print(_table(experiment, measure))
        for note in experiment.notes():
            print(note)
        if csv:
            csv.write_text(experiment.csv(), encoding="utf-8", newline="")
    except (Refused, OSError) as mistake:
        raise SystemExit(str(mistake)) from None
    if not finished:
        raise typer.Exit(130)


def _pairs(option: str, given: list[str] | None) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name, equals, text in (each.partition("=") for each in given or ()):
        if not equals or name in pairs:
            raise SystemExit(f"{option} {name}: give each setting once, as NAME=VALUE.")
        pairs[name] = text
    return pairs


def _run_with_a_bar(experiment: "Experiment", executor: Any) -> bool:
    """Ctrl+C keeps the trials that have ended."""
    with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True)) as bar:
        trials = bar.add_task("Trials", total=experiment.plan.total)
        try:
            experiment.run(executor, lambda _: bar.advance(trials))
        except KeyboardInterrupt:
            return False
    return True


def _table(experiment: "Experiment", name: str | None) -> Table:
    from nnengine.sweeps import MEASURES

    name = experiment.measure(name)
    numbers = [Column(title, justify="right") for title in ("least", "median", "most", "trials", "diverged")]
    table = Table("case", *numbers, title=MEASURES[name].label, box=None)
    for case in experiment.summary():
        spread = [value for _, value in case.measures[name]] if name in case.measures else [None] * 3
        table.add_row(case.label, *map(MEASURES[name].written, spread), str(case.trials), str(case.diverged))
    return table
