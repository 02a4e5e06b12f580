"""Deciding whether a column holds numbers or labels, and reading it so."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property

import numpy as np

from nnengine.errors import Refused, shown
from nnengine.tables.cells import Cells, key, rows_named, tidy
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
)
from nnengine.tables.table import NO_LABEL, Array, Column

_KEPT_LABELS, _SHOWN = 1000, 6
_INDEX_NAME = re.compile(
    r"(?i:#|id|idx|index|no\.?|nr\.?|row ?(names?|number|id)?|unnamed: \d+|(.*[ _.-]id)|id[ _.-].*|uuid)|.*[a-z](Id|ID)"
)
# Such a column may count something instead, so its values must all but differ too.
_SERIAL_NAME = re.compile(r".*([ _.-](no|nr|num|number|code)\.?|#|№|nummer)", re.IGNORECASE)


class ColumnReader:
    def __init__(self, cells: Cells) -> None:
        self.cells, self.notes = cells, list(cells.notes)
        self._proven = [proven_marks(column) for column in cells.columns]
        self._proven_anywhere: set[Mark] = set().union(*self._proven)

    @cached_property
    def _implied(self) -> set[Mark]:
        return set().union(*map(implied_marks, self.cells.columns))

    @property
    def has_decimal_commas(self) -> bool:
        chosen = self.cells.dialect.decimal
        return ({chosen} if chosen else self._proven_anywhere) == {"comma"}

    def column(self, n: int) -> Column:
        texts = self.cells.column(n)
        column = self._read(n, texts)
        return replace(
            column, first=tuple(_as_read(column, row, texts[row]) for row in range(min(len(texts), _SHOWN)))
        )

    def _read(self, n: int, texts: list[str]) -> Column:
        probe = texts[:: len(texts) // 200 + 1]
        if sum(map(is_word, probe)) > 0.8 * len(probe):
            return self._labels(n, texts)
        values, words = self.numbers(n, texts)
        good = np.count_nonzero(~np.isnan(values))
        distinct = len(np.unique(values[~np.isnan(values)]))
        # A label such as "3+" beside 0, 1 and 2 comes again and again, and a typo does not.
        recurs = distinct <= 10 and max(Counter(texts[row] for row in words).values(), default=0) > 2
        name = self.cells.names[n]
        if words:
            example = (
                f"{rows_named([self.cells.lines[row] for row in words])} ({shown(texts[words[0]].strip())})"
            )
            if recurs or len(words) >= good or len(words) > max(1, good / 8):
                if good >= len(words):
                    self.notes.append(f"Column {shown(name)} is read as text because of {example}.")
                return self._labels(n, texts)
            self.notes.append(f"Column {shown(name)} has no number in {example}.")
        if "%" in self.cells.columns[n]:
            self.notes.append(f"Column {shown(name)} has percentages, read as fractions: 50% is 0.5.")
        return Column(name, "number", _smallest(values), (), distinct, len(words), self._is_index(n, values))

    def numbers(self, n: int, texts: list[str]) -> tuple[Array, list[int]]:
        """NaN where there is none, and the rows that hold something else in its place."""
        values = numbers(self.cells.columns[n], self._mark(n))
        gaps = np.flatnonzero(np.isnan(values)).tolist()
        return values, [row for row in gaps if texts[row].strip().casefold() not in NO_NUMBER]

    def _mark(self, n: int) -> Mark:
        """The column's own evidence comes first, and then the other columns'."""
        dialect, column = self.cells.dialect, self.cells.columns[n]
        if dialect.decimal:
            return dialect.decimal
        for marks in (self._proven[n], self._proven_anywhere):
            if len(marks) == 1:
                return next(iter(marks))
        doubtful = "," in column or ("." in column and dialect.separator == "semicolon")
        if not (doubtful and (doubt := AMBIGUOUS.search(column))):
            return "point"
        line, cell = self.cells.lines[column.count("\0", 0, doubt.start())], shown(doubt[0].strip("\0"))
        if len(self._implied) == 1:
            (mark,) = self._implied
            value = number(doubt[0].strip("\0"), mark)
            self.notes.append(
                f"Column {shown(self.cells.names[n])} has {cell} in row {line:,}, read as {value:g}."
            )
            return mark
        raise Refused(
            f"Row {line:,}, column {shown(self.cells.names[n])} is {cell}, where the mark "
            "could be for decimals or for thousands. Set decimal to point or comma."
        )

    def _labels(self, n: int, texts: list[str]) -> Column:
        name, counts = self.cells.names[n], Counter(texts)
        is_index = bool(_INDEX_NAME.fullmatch(name))
        if len(counts) > _KEPT_LABELS:
            absent = {text for text in counts if len(text) < 9 and text.strip().casefold() in MISSING}
            positions = np.fromiter(map(absent.__contains__, texts), np.int8, len(texts)) * np.int8(NO_LABEL)
            return Column(name, "text", positions, (), len(counts) - len(absent), is_index=is_index)
        spellings: dict[str, Counter[str]] = {}
        for text, count in counts.items():
            if key(text) not in MISSING:
                spellings.setdefault(key(text), Counter())[tidy(text)] += count
        if mixed := next((list(each) for each in spellings.values() if len(each) > 1), None):
            self.notes.append(
                f"Column {shown(name)} treats {shown(mixed[0])} and {shown(mixed[1])} as one label."
            )
        order = {label: position for position, label in enumerate(sorted(spellings))}
        position = {text: order.get(key(text), NO_LABEL) for text in counts}
        labels = tuple(spellings[label].most_common(1)[0][0] for label in order)
        positions = _smallest(np.fromiter(map(position.__getitem__, texts), np.int16, len(texts)))
        return Column(name, "text", positions, labels, len(labels), is_index=is_index)

    def _is_index(self, n: int, values: Array) -> bool:
        """By its name; or because it counts the rows, or is an unnamed first column that numbers them."""
        if _INDEX_NAME.fullmatch(self.cells.names[n]):
            return True
        if len(values) < 5 or not (values == np.rint(values)).all():
            return False
        if _SERIAL_NAME.fullmatch(self.cells.names[n]) and len(np.unique(values)) > 0.95 * len(values):
            return True
        leads = n == 0 and not self.cells.named[0] and len(np.unique(values)) == len(values)
        counts = bool((np.diff(np.sort(values)) == 1).all())
        has_others = len(self.cells.names) > 2  # beside one other column, 1, 2, 3 is the input
        return (leads and bool(self.cells.dialect.header)) or (counts and has_others)


def _as_read(column: Column, row: int, text: str) -> float | str | None:
    value = float(column.values[row])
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
