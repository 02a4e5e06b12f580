"""Keeping users' text as text in programs that would otherwise act on it."""

from html import escape

from nnengine.tables.numbers import number


def in_a_spreadsheet(cell: str) -> str:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and number(cell) is None
    return f"'{cell}" if is_formula else cell


def in_plotly(text: str) -> str:
    """Plotly reads tags and templates in its labels, and LaTeX between dollar signs."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
