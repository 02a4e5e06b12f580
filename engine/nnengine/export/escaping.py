"""Keeping users' text as text in programs that would otherwise act on it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from html import escape

from nnengine.tables.numbers import number

_SUSPECT = re.compile(r"\0\s*+(?:[=+@]|-(?!\d[\d.]*+\0))")


def may_run(column: str) -> bool:
    """False if no cell of a column, joined and surrounded by NULs, needs `in_a_spreadsheet`."""
    return bool(_SUSPECT.search(column))


def in_a_spreadsheet(cell: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and number(cell) is None
    return f"'{cell}" if is_formula else cell


def as_csv(rows: Sequence[Mapping[str, object]]) -> str:
    """The first row's keys are the header."""
    text = io.StringIO()
    header: list[list[object]] = [list(rows[0])] if rows else []
    for row in header + [list(row.values()) for row in rows]:
        csv.writer(text).writerow([in_a_spreadsheet(cell) if isinstance(cell, str) else cell for cell in row])
    return text.getvalue()


def in_plotly(text: str) -> str:
    """Plotly reads tags and templates in its labels, and LaTeX between dollar signs."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
