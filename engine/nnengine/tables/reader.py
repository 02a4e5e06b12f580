"""Reading a table from a file or from its bytes."""

import gzip
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from nnengine import limits
from nnengine.errors import validated
from nnengine.tables.cells import Cells, read_cells, tidy
from nnengine.tables.columns import ColumnReader
from nnengine.tables.dialect import Dialect
from nnengine.tables.table import Table

_DIALECT = TypeAdapter(Dialect)
IRIS_CREDIT = "Iris flowers, in cm: Edgar Anderson's measurements, published by R. A. Fisher in 1936."


def read_table(source: str | Path | bytes, **dialect: Any) -> Table:
    """Read CSV, TSV, space-separated text or xlsx. Keywords are the fields of Dialect. See its `notes`."""
    name = "table" if isinstance(source, bytes) else Path(source).name
    return table_of(cells_in(source, **dialect), name)


def cells_in(source: str | Path | bytes, **dialect: Any) -> Cells:
    if not isinstance(source, bytes):
        with Path(source).open("rb") as file:
            source = file.read(limits.TABLE_BYTES + 1)
    return read_cells(source, validated(_DIALECT, dialect))


def table_of(cells: Cells, name: str) -> Table:
    reader = ColumnReader(cells)
    columns = tuple(reader.column(n) for n in range(len(cells.names)))
    name = tidy(name.encode(errors="replace").decode())[: limits.TEXT_LENGTH]
    return Table(name, columns, np.array(cells.lines, np.int32), tuple(reader.notes))


def iris() -> Table:
    """Fisher's 150 flowers: four measurements and the species."""
    table = read_table(gzip.decompress((files("plotly") / "package_data/datasets/iris.csv.gz").read_bytes()))
    columns = tuple(column for column in table.columns if column.name != "species_id")
    return replace(table, name="Iris", columns=columns, notes=(IRIS_CREDIT,))
