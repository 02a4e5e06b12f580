"""`nnplayground train`: a table to a trained network, from the terminal."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn

from nnplayground.cli import config_in, printable

if TYPE_CHECKING:
    from nnengine.runs import Run
    from nnengine.tables import Table

_SUFFIXES = {
    ".json": "json",
    ".py": "numpy",
    ".onnx": "onnx",
    ".csv": "history",
    ".png": "png",
    ".gif": "gif",
}
_DATA, _NETWORK, _READING, _FILES = "Data", "Network", "Reading the table", "Files to write"


def _option(panel: str, help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel=panel, **more)


def train(
    table: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="CSV, TSV, text or xlsx.")],
    target: Annotated[
        list[str] | None,
        _option(
            _DATA, "The column to predict, or several of numbers; left out, the likeliest.", metavar="A,B"
        ),
    ] = None,
    input: Annotated[
        list[str] | None, _option(_DATA, "Input columns; left out, all that suit.", metavar="A,B")
    ] = None,
    task: Annotated[str | None, _option(_DATA, "classification or regression.")] = None,
    test_fraction: Annotated[float | None, _option(_DATA, "The share of rows held out.")] = None,
    validation_fraction: Annotated[float | None, _option(_DATA, "A further share, to choose on.")] = None,
    epochs: Annotated[int, _option(_NETWORK, "How long to train.", min=0)] = 300,
    layers: Annotated[str | None, _option(_NETWORK, "Units in each hidden layer.", metavar="8,4")] = None,
    activation: Annotated[str | None, _option(_NETWORK, "A name, or a formula in z.")] = None,
    optimizer: Annotated[str | None, _option(_NETWORK, "Such as sgd or adam.")] = None,
    learning_rate: Annotated[float | None, _option(_NETWORK, "The size of each step.")] = None,
    schedule: Annotated[str | None, _option(_NETWORK, "step, cosine, warmup or warmup_cosine.")] = None,
    weight_decay: Annotated[float | None, _option(_NETWORK, "How fast adamw shrinks the weights.")] = None,
    clip_norm: Annotated[float | None, _option(_NETWORK, "Longer gradients are cut to this length.")] = None,
    patience: Annotated[int | None, _option(_NETWORK, "Stop after so many epochs with no gain.")] = None,
    batch_size: Annotated[int | None, _option(_NETWORK, "Examples in each update.")] = None,
    seed: Annotated[int | None, _option(_NETWORK, "Picks the split and the starting weights.")] = None,
    config: Annotated[
        Path | None, _option(_NETWORK, "A JSON config, for any other setting.", exists=True, dir_okay=False)
    ] = None,
    separator: Annotated[str | None, _option(_READING, "comma, semicolon, tab, bar or space.")] = None,
    header: Annotated[int | None, _option(_READING, "The row that names the columns; 0 for none.")] = None,
    decimal: Annotated[str | None, _option(_READING, "point or comma.")] = None,
    sheet: Annotated[str | None, _option(_READING, "A workbook's sheet.")] = None,
    encoding: Annotated[str | None, _option(_READING, "Such as cp1251.")] = None,
    spellings: Annotated[str | None, _option(_READING, "merge or keep labels such as Aa and aa.")] = None,
    na: Annotated[str | None, _option(_READING, "What NA is among labels: missing or label.")] = None,
    dates: Annotated[str | None, _option(_READING, "day_first or month_first.")] = None,
    export: Annotated[
        list[str] | None,
        _option(
            _FILES,
            "run.json (which the page opens), net.py (NumPy), pytorch=net.py, net.onnx, history.csv, "
            "net.png or training.gif. Give it once for each.",
            metavar="[FORMAT=]FILE",
        ),
    ] = None,
    predict: Annotated[
        tuple[Path, Path] | None, _option(_FILES, "Answer another table, as CSV.", metavar="TABLE FILE")
    ] = None,
) -> None:
    """Train a network on a table, print how well it does, and write it out."""
    # The engine is slow to import, and --help does not need it.
    from nnengine.errors import Refused
    from nnengine.export import exported, predictions_csv, questions_in
    from nnengine.runs import Run
    from nnengine.tables import read_table

    try:
        files = [_export_named(text) for text in export or ()]
        answers = [predict[1]] if predict else []
        _check_paths([table, config, predict and predict[0]], [path for _, path in files] + answers)
        layout = {"separator": separator, "header": header, "sheet": sheet, "encoding": encoding}
        read = read_table(table, **layout, decimal=decimal, spellings=spellings, na=na, dates=dates)
        fields = config_in(config)
        columns = {
            "table": read,
            "inputs": _columns_named(input, read),
            "target": _columns_named(target, read),
        }
        shares = {"test_fraction": test_fraction, "validation_fraction": validation_fraction}
        fields["data"] = _over(fields, "data", **columns, **shares, task=task, seed=seed)
        fields["stop"] = _over(fields, "stop", patience=patience)
        fields["init"] = _over(fields, "init", seed=seed)
        fields["training"] = _over(
            fields,
            "training",
            optimizer=optimizer,
            learning_rate=learning_rate,
            batch_size=batch_size,
            schedule=schedule,
            weight_decay=weight_decay,
            clip_norm=clip_norm,
        )
        if schedule:
            fields["training"] = _spanning(schedule, epochs) | fields["training"]
        if layers is not None:
            fields["layers"] = _layers(layers)
        run = Run(fields)
        if activation:
            run.reset({"layers": [dict(layer) | {"activation": activation} for layer in run.config.layers]})
        if predict:  # before training, so that a wrong table wastes none
            questions = questions_in(run, predict[0])
        _describe(run)
        finished = _train_with_a_bar(run, epochs)
        _report(run)
        for format, path in files:
            path.write_bytes(exported(run, format))
        if predict:
            predict[1].write_bytes(predictions_csv(run, questions))
    except (Refused, OSError) as mistake:
        raise SystemExit(printable(str(mistake))) from None
    if run.halt == "diverged":
        raise SystemExit(run.message)
    if not finished:
        raise typer.Exit(130)


def _export_named(text: str) -> tuple[str, Path]:
    from nnengine.export import FORMATS, check_onnx

    format, _, path = text.partition("=")
    if not (path and format in FORMATS):
        format, path = _SUFFIXES.get(Path(text).suffix.lower(), ""), text
    if not format:
        raise SystemExit(f"--export {text}: write FORMAT=FILE, with one of {', '.join(FORMATS)}.")
    if format == "onnx":
        check_onnx()
    return format, Path(path)


def _check_paths(read: list[Path | None], written: list[Path]) -> None:
    """Before the work is done, and so that no table is written over."""
    taken = [path.resolve() for path in read if path]
    if lacking := next((path for path in taken if not path.is_file()), None):
        raise SystemExit(f"There is no file {lacking}.")
    for path in written:
        if path.resolve() in taken:
            raise SystemExit(f"{path} is used twice; give each file that is written a name of its own.")
        if path.is_dir() or not path.parent.is_dir():
            raise SystemExit(f"{path} cannot be written: it must name a file in a folder that exists.")
        taken.append(path.resolve())


def _over(fields: dict[str, Any], section: str, **given: Any) -> dict[str, Any]:
    return {**fields.get(section, {}), **{name: value for name, value in given.items() if value is not None}}


def _spanning(schedule: str, epochs: int) -> dict[str, int]:
    """A schedule that fits the training: a tenth of it to warm up, and then one cosine, or three steps."""
    warmup = max(epochs // 10, 1)
    decay = {"step": -(-epochs // 3), "warmup_cosine": epochs - warmup}.get(schedule, epochs)
    return {"warmup_epochs": warmup, "decay_epochs": max(decay, 1)}


def _columns_named(given: list[str] | None, table: "Table") -> list[str] | None:
    """Commas part names, unless they are in a column's own."""
    from nnengine.tables import key

    known = {key(column.name) for column in table.columns}
    return given and [name for text in given for name in ([text] if key(text) in known else text.split(","))]


def _layers(widths: str) -> list[dict[str, Any]]:
    if not re.fullmatch(r"[0-9]{0,9}([, -]+[0-9]{1,9})*", widths):
        raise SystemExit(f"--layers {widths}: give whole numbers, as in 8,4.")
    return [{"units": int(units)} for units in re.findall(r"\d+", widths)]


def _describe(run: "Run") -> None:
    dataset = run.setup.dataset
    task = f"{len(dataset.classes)} classes" if dataset.classes else "regression"
    names, side = ", ".join(field.name for field in dataset.fields), dataset.side
    _say(f"{dataset.target_name} ({task}) from {f'pictures of {side} by {side} pixels' if side else names}")
    validating = f", {len(dataset.validation):,} validate" if len(dataset.validation) else ""
    _say(f"{len(dataset.train):,} rows train{validating} and {len(dataset.test):,} test.")
    for note in dataset.notes:
        _say(note)


def _report(run: "Run") -> None:
    from nnengine import evaluate

    guesses: dict[str, float | None] = {}
    fits: dict[str, float | None] = {}
    targets = evaluate(run).targets
    for found in targets:
        of = f" of {found.target}" if len(targets) > 1 else ""
        guess = found.baseline.to_beat
        guesses |= {"baseline_accuracy": guess.accuracy, f"baseline_error{of}": guess.error}
        for side, score in {"train": found.train, "test": found.test, "validation": found.validation}.items():
            fits |= {f"{side}_error{of}": score.error, f"{side}_r_squared{of}": score.r_squared}
    figures = guesses | dict(run.metrics()) | fits
    _say(f"epoch {run.epoch}")
    for name, value in figures.items():
        if value is not None:
            _say(f"{name} {value:{'.0f' if 1000 <= value < 1e12 else '.4g'}}")


def _train_with_a_bar(run: "Run", epochs: int) -> bool:
    """Ctrl+C keeps what has been learned."""
    from nnengine.runs import COLUMNS, interruptions_deferred
    from nnengine.training import Goal

    columns = [*Progress.get_default_columns(), MofNCompleteColumn(), TextColumn("{task.fields[loss]}")]
    with Progress(*columns, console=Console(stderr=True)) as bar:
        task, more = bar.add_task("Epochs", total=epochs, loss=""), True
        try:
            while more:
                with interruptions_deferred():
                    more = run.advance(Goal(epoch=epochs))
                losses = run.curves.rows[:, COLUMNS.index("train_loss")]
                bar.update(task, completed=run.epoch, loss=f"loss {losses[-1]:.4g}" if len(losses) else "")
        except KeyboardInterrupt:
            return False
    return True


def _say(text: str) -> None:
    typer.echo(printable(text))
