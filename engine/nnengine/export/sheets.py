"""The history, and predictions for a table, as CSV."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nnengine import limits
from nnengine.backends import Matrix
from nnengine.config import TableData
from nnengine.data.dataset import Array
from nnengine.data.fields import InputField
from nnengine.errors import Refused, listed, shown
from nnengine.export.escaping import in_a_spreadsheet, may_run
from nnengine.runs.reading import Reading
from nnengine.tables.cells import Cells, key, read_cells
from nnengine.tables.columns import ColumnReader
from nnengine.tables.dialect import Dialect
from nnengine.tables.reader import bytes_of, dialect_of


def history_csv(run: Reading) -> bytes:
    curves = run.history().model_dump()
    return _csv([list(curves), *zip(*curves.values(), strict=True)])


def questions_in(run: Reading, source: str | Path | bytes, **dialect: Any) -> ColumnReader:
    """A table to predict. What its own cells leave open is read as the run's table was."""
    data = run.config.data
    usual = data.table.contents.reading if isinstance(data, TableData) else Dialect()
    cells = read_cells(bytes_of(source), dialect_of(dialect), usual.encoding, every_row=True)
    _input_places(run.setup.dataset.fields, cells)
    return ColumnReader(cells, usual)


def predictions_csv(run: Reading, source: str | Path | bytes | ColumnReader, **dialect: Any) -> bytes:
    """Every row with its own columns, then the answer. A row that cannot be answered says why under "problem"."""
    reader = source if isinstance(source, ColumnReader) else questions_in(run, source, **dialect)
    dataset, cells, rows = run.setup.dataset, reader.cells, len(reader.cells.lines)
    if rows * len(dataset.names) > limits.CELLS:
        raise Refused(
            f"{rows:,} rows of {len(dataset.names)} inputs are past the limit of {limits.CELLS:,} numbers."
        )
    problems, blocks = [cells.problems.get(line, "") for line in cells.lines], []
    for field, n in zip(dataset.fields, _input_places(dataset.fields, cells), strict=True):
        texts = cells.column(n)
        blocks.append(_encoded(field, reader, n, texts))
        kind = "known label" if field.labels else field.unit or "number"
        for row in np.flatnonzero(np.isnan(blocks[-1][:, 0])).tolist():
            cell = texts[row].strip()
            wrong = f"{shown(cell)}, which is not a {kind}" if cell else "missing"
            problems[row] = problems[row] or f"Column {shown(field.name)} is {wrong}"
    complete = np.array([not problem for problem in problems])
    outputs = run.predict(np.hstack(blocks)[complete]) if complete.any() else np.zeros((0, 1))
    names, answers = _answers(run, outputs)

    columns = (map(in_a_spreadsheet, _cells_of(c)) if may_run(c) else _cells_of(c) for c in cells.columns)
    own = zip(*columns, strict=True)

    def lines() -> Iterator[Sequence[Any]]:
        yield [*map(in_a_spreadsheet, cells.names), *names, "problem"]
        for row, problem in zip(own, problems, strict=True):
            yield [*row, *([""] * len(names) if problem else next(answers)), problem]

    if reader.reading.decimal != "comma":
        return _csv(lines())
    return _csv(([str(c).replace(".", ",") if type(c) is float else c for c in row] for row in lines()), ";")


def _cells_of(column: str) -> Iterator[str]:
    """A stretch at a time, since all the cells at once would take ten times the file's size."""
    start = 0
    while start < len(column) - 1:
        end = column.index("\0", min(start + 4000, len(column) - 1))
        yield from column[start + 1 : end].split("\0")
        start = end


def _input_places(fields: Sequence[InputField], cells: Cells) -> list[int]:
    """Inputs are found by name; by position only where the table has no names and no other columns."""
    places = {key(name): n for n, name in enumerate(cells.names)}
    lacking = [field.name for field in fields if key(field.name) not in places]
    if not cells.dialect.header and len(cells.names) == len(fields):
        return list(range(len(fields)))
    if lacking:
        raise Refused(f"The table has no column {shown(lacking[0])}; its columns are {listed(cells.names)}.")
    return [places[key(field.name)] for field in fields]


def _encoded(field: InputField, reader: ColumnReader, n: int, texts: list[str]) -> Matrix:
    """A row of NaN for a cell that cannot be read, or a label that training never saw."""
    if not field.labels:
        return (reader.dates(n, texts, field.unit) if field.unit else reader.numbers(n, texts))[0][:, None]
    return np.vstack([np.eye(len(field.labels)), np.full(len(field.labels), np.nan)])[field.positions(texts)]


def _answers(run: Reading, outputs: Array) -> tuple[list[str], Iterator[list[Any]]]:
    dataset, head = run.setup.dataset, run.setup.head
    names = [f"predicted {name}" for name in dataset.target_names]
    if not dataset.classes:
        return names, (row.tolist() for row in outputs)
    single, winners = run.setup.Y.shape[1] == 1, head.winners(outputs)
    labels = [in_a_spreadsheet(str(label)) for label in dataset.classes]
    kind = "probability" if head.activation in ("sigmoid", "softmax") else "score"
    names += [f"{kind} of {label}" for label in dataset.classes[single:]]
    return names, ([labels[n], *row.tolist()] for n, row in zip(winners.tolist(), outputs, strict=True))


def _csv(rows: Iterable[Sequence[Any]], separator: str = ",") -> bytes:
    """With a BOM where it is needed: without one, Excel takes UTF-8 for a local code page."""
    file = io.BytesIO()
    with io.TextIOWrapper(file, "utf-8", newline="") as text:
        csv.writer(text, delimiter=separator).writerows(rows)
        text.flush()
        data = file.getvalue()
    return data if data.isascii() else b"\xef\xbb\xbf" + data
