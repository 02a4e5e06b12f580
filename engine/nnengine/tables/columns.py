"""Deciding whether a column holds numbers, dates, times or labels, and reading it so."""

import math
from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from nnengine.errors import Refused, shown
from nnengine.tables.cells import Cells, key, rows_named, tidy
from nnengine.tables.dates import Order, Unit, as_number, as_text, likely_unit, possible_orders
from nnengine.tables.dialect import Dialect, Doubt
from nnengine.tables.identifiers import is_id, is_named_as_id
from nnengine.tables.labels import Labels
from nnengine.tables.numbers import (
    AMBIGUOUS,
    MISSING,
    NO_NUMBER,
    Mark,
    implied_marks,
    is_word,
    number,
    numbers,
    proven_marks,
    shared_suffix,
)
from nnengine.tables.table import NO_LABEL, Array, Column

_KEPT_LABELS, _SHOWN = 1000, 6


class ColumnReader:
    """`usual` is how earlier rows from the same source were read. It settles what these rows leave open."""

    def __init__(self, cells: Cells, usual: Dialect | None = None) -> None:
        self.cells, self.usual = cells, usual or Dialect()
        self.notes, self.doubts = list(cells.notes), list[Doubt]()
        self._proven = [proven_marks(column) for column in cells.columns]
        self._proven_anywhere: set[Mark] = set().union(*self._proven)
        self._guessed_mark: Mark | None = None
        self._order: Order | None = cells.dialect.dates

    @cached_property
    def _implied(self) -> set[Mark]:
        return set().union(*map(implied_marks, self.cells.columns))

    @cached_property
    def _na_among_numbers(self) -> bool:
        columns = (column for column in self.cells.columns if "\0NA\0" in column)
        return any(not any(map(is_word, column.split("\0", 200)[:-1])) for column in columns)

    @property
    def reading(self) -> Dialect:
        """What the columns read so far have shown of the way in which the file is written."""
        proven = next(iter(self._proven_anywhere)) if len(self._proven_anywhere) == 1 else None
        decimal = self.cells.dialect.decimal or proven or self._guessed_mark or self.usual.decimal
        return Dialect(decimal=decimal, encoding=self.cells.dialect.encoding, dates=self._order)

    def column(self, n: int) -> Column:
        texts = self.cells.column(n)
        column = self._read(n, texts)
        return replace(
            column, first=tuple(_as_read(column, row, texts[row]) for row in range(min(len(texts), _SHOWN)))
        )

    def _read(self, n: int, texts: list[str]) -> Column:
        probe = texts[:: len(texts) // 200 + 1]
        filled = [text for text in probe if text.strip().casefold() not in NO_NUMBER]
        wordy = sum(map(is_word, filled))
        if wordy > 0.8 * len(filled):
            if unit := likely_unit(filled):
                return self._dated(n, texts, unit)
            if suffix := shared_suffix(filled):
                self.notes.append(
                    f"Column {shown(self.cells.names[n])} is read as text because {shown(suffix)} follows its "
                    "numbers. If that is a unit, move it to the header."
                )
        if wordy > 0.8 * len(probe):
            return self._labels(n, texts)
        values, words = self.numbers(n, texts)
        good = np.count_nonzero(~np.isnan(values))
        distinct = len(np.unique(values[~np.isnan(values)]))
        # A label such as "3+" beside 0, 1 and 2 comes again and again, and a typo does not.
        recurs = distinct <= 10 and max(Counter(texts[row] for row in words).values(), default=0) > 2
        name = self.cells.names[n]
        if words:
            example = self._example(words, texts)
            if recurs or len(words) >= good or len(words) > max(1, good / 8):
                if good >= len(words):
                    self.notes.append(f"Column {shown(name)} is read as text because of {example}.")
                return self._labels(n, texts)
            self.notes.append(f"Column {shown(name)} has no number in {example}.")
        if "%" in self.cells.columns[n]:
            self.notes.append(f"Column {shown(name)} has percentages, read as fractions: 50% is 0.5.")
        unnamed = bool(self.cells.dialect.header) and not self.cells.named[n]
        is_index = is_id(name, values, texts, n == 0, unnamed)
        return Column(name, "number", _smallest(values), (), distinct, len(words), is_index)

    def _dated(self, n: int, texts: list[str], unit: Unit) -> Column:
        name, (values, words) = self.cells.names[n], self.dates(n, texts, unit)
        if words:
            self.notes.append(f"Column {shown(name)} has no {unit} in {self._example(words, texts)}.")
        distinct = len(np.unique(values[~np.isnan(values)]))
        return Column(name, "number", _smallest(values), (), distinct, len(words), unit=unit)

    def _example(self, rows: list[int], texts: list[str]) -> str:
        return f"{rows_named([self.cells.lines[row] for row in rows])} ({shown(texts[rows[0]].strip())})"

    def dates(self, n: int, texts: list[str], unit: Unit) -> tuple[Array, list[int]]:
        """As `numbers`, for dates or times."""
        order = self._order_of(n, texts) if unit == "date" else None
        known = {text: as_number(text, unit, order) for text in set(texts)}
        return _with_its_words(np.fromiter(map(known.__getitem__, texts), np.float64, len(texts)), texts)

    def _order_of(self, n: int, texts: list[str]) -> Order | None:
        """The column's own evidence comes first, then the source's, and then the custom that goes with its marks."""
        dialect, orders = self.cells.dialect, possible_orders(texts)
        if len(orders) == 1:
            self._order = self._order or orders[0]
            return dialect.dates or orders[0]
        sample = texts[:: len(texts) // 200 + 1]
        unclear = [text for text in sample if math.isnan(as_number(text, "date"))]
        cell = next((text for text in unclear if not math.isnan(as_number(text, "date", orders[0]))), None)
        order = self._order or self.usual.dates
        if cell is None:
            return order or orders[0]
        european = "/" not in cell or dialect.separator == "semicolon"
        self._order = order = order or ("day_first" if european else "month_first")
        read = as_text(as_number(cell, "date", order), "date")
        name, how = shown(self.cells.names[n]), order.replace("_", " ")
        text = f"Column {name} has {shown(cell.strip())}, read as {read} ({how})."
        self._doubt(Doubt(field="dates", taken=order, text=text))
        return order

    def _doubt(self, doubt: Doubt) -> None:
        self.doubts.append(doubt)
        self.notes.append(doubt.text)

    def numbers(self, n: int, texts: list[str]) -> tuple[Array, list[int]]:
        """NaN where there is none, and the rows that hold something else in its place."""
        return _with_its_words(numbers(self.cells.columns[n], self._mark(n)), texts)

    def _mark(self, n: int) -> Mark:
        """The column's own evidence comes first, and then the other columns'."""
        dialect, column = self.cells.dialect, self.cells.columns[n]
        if dialect.decimal:
            return dialect.decimal
        for marks in (self._proven[n], self._proven_anywhere):
            if len(marks) == 1:
                return next(iter(marks))
        if self.usual.decimal and ("," in column or dialect.separator != "comma"):
            return self.usual.decimal
        doubtful = "," in column or ("." in column and dialect.separator == "semicolon")
        if not (doubtful and (doubt := AMBIGUOUS.search(column))):
            return "point"
        line, cell = self.cells.lines[column.count("\0", 0, doubt.start())], shown(doubt[0].strip("\0"))
        if len(self._implied) == 1:
            (mark,) = self._implied
            value = number(doubt[0].strip("\0"), mark)
            text = f"Column {shown(self.cells.names[n])} has {cell} in row {line:,}, read as {value:g}."
            self._doubt(Doubt(field="decimal", taken=mark, text=text))
            self._guessed_mark = mark
            return mark
        raise Refused(
            f"Row {line:,}, column {shown(self.cells.names[n])} is {cell}, where the mark "
            "could be for decimals or for thousands. Set decimal to point or comma."
        )

    def _labels(self, n: int, texts: list[str]) -> Column:
        name, counts = self.cells.names[n], Counter(texts)
        is_index = is_named_as_id(name)
        if len(counts) > _KEPT_LABELS:
            absent = {text for text in counts if len(text) < 9 and text.strip().casefold() in MISSING}
            positions = np.fromiter(map(absent.__contains__, texts), np.int8, len(texts)) * np.int8(NO_LABEL)
            return Column(name, "text", positions, (), len(counts) - len(absent), is_index=is_index)
        found = Labels(name, counts, self.cells.dialect, "NA" in counts and self._na_among_numbers)
        for doubt in found.doubts:
            self._doubt(doubt)
        labels = tuple(sorted(set(found.of.values()), key=lambda label: (key(label), label)))
        order = {label: position for position, label in enumerate(labels)}
        position = {text: order[found.of[text]] if text in found.of else NO_LABEL for text in counts}
        positions = _smallest(np.fromiter(map(position.__getitem__, texts), np.int16, len(texts)))
        return Column(name, "text", positions, labels, len(labels), is_index=is_index)


def _with_its_words(values: Array, texts: list[str]) -> tuple[Array, list[int]]:
    gaps = np.flatnonzero(np.isnan(values)).tolist()
    return values, [row for row in gaps if texts[row].strip().casefold() not in NO_NUMBER]


def _as_read(column: Column, row: int, text: str) -> float | str | None:
    value = float(column.values[row])
    if column.unit and value == value:
        return as_text(value, column.unit)
    if column.kind == "number":
        return value if value == value else tidy(text)[:60] if is_word(text) else None
    return None if value == NO_LABEL else (column.labels[int(value)] if column.labels else tidy(text))[:60]


def _smallest(values: Array) -> Array:
    """In the smallest type that loses nothing."""
    with np.errstate(all="ignore"):
        for kind in (np.int8, np.int16, np.float32):
            if np.array_equal(smaller := values.astype(kind), values, equal_nan=True):
                return smaller
    return values
