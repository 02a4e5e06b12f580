"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, 12%, $5, (3) and −3."""

import math
import re
from collections import Counter
from typing import Literal
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from nnengine import limits

Mark = Literal["point", "comma"]

MISSING = frozenset(["", "na", "n/a", "n.a.", "n.a", "#n/a", "<na>", "nan", "null", "?", r"\n"])
# Among labels, these may be labels.
NO_NUMBER = MISSING | {"none", "nil", "missing", "unknown", "-", "--", "–", "—", "."}

_PLAINER = str.maketrans("−–’", "--'")
_DRESSED = re.compile(
    r"([-+]?) ?[$€£¥₹]? ?([-+]?)([\d.,](?:[\d.,' ]*[\d.])?)([eE][-+]?\d+)? ?([%$€£¥₹]?)(-?)"
)
_MEASURED = re.compile(r"[-+−]?[\d.,]{0,30}\d\s?((?:°|[^\W\d_])[^\s\d]{0,9})")
_SPELLINGS: dict[Mark, re.Pattern[str]] = {
    "point": re.compile(r"(\d*|[1-9]\d{0,2}([ ',]\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?"),
    "comma": re.compile(r"(\d*|[1-9]\d{0,2}([ '.]\d{3})+)(,\d+)?"),
}
_TO_PYTHON = {"point": str.maketrans("", "", " ',"), "comma": str.maketrans(",", ".", " '.")}

# These search a whole column, whose cells are joined and surrounded by NULs.
_BEFORE, _AFTER = r"\0[^\w\0.,]{0,8}", r"[^\w\0.,]{0,8}\0"
AMBIGUOUS = re.compile(rf"{_BEFORE}[1-9]\d{{0,2}}[.,]\d{{3}}{_AFTER}")


def _proof(mark: str, other: str) -> re.Pattern[str]:
    """A number that makes sense only if `mark` is the decimal mark."""
    whole = rf"(?:\d*|\d{{1,3}}(?:[\s'’{other}]\d{{3}})+)"
    fraction = rf"(?![1-9]\d{{0,2}}[{mark}]\d{{3}}(?![\deE])){whole}[{mark}]\d+(?:[eE][-+]?\d+)?"
    return re.compile(rf"{_BEFORE}(?:{fraction}|[1-9]\d{{0,2}}(?:[{other}]\d{{3}}){{2,}}){_AFTER}")


_PROOFS: dict[Mark, re.Pattern[str]] = {"point": _proof(".", ","), "comma": _proof(",", ".")}
_HINTS = {"point": re.compile(r"\.|,\d{3},"), "comma": re.compile(r",|\.\d{3}\.")}  # far quicker to rule out
_GROUPED = {
    mark: re.compile(
        rf"(?:\0(?:-?(?:[1-9]\d{{0,2}}(?:[{other}]\d{{3}})++|\d++)(?:[{own}]\d++)?|[A-Za-z?]*+))*+"
    )
    for mark, own, other in (("point", ".", ","), ("comma", ",", "."))
}


def proven_marks(column: str) -> set[Mark]:
    return {mark for mark, proof in _PROOFS.items() if _HINTS[mark].search(column) and proof.search(column)}


def implied_marks(column: str) -> set[Mark]:
    """For a column such as 1,230 and 845, in which no single number proves anything.

    A format with three decimals would not write 845, and one with as few as it needs would not write 1,230.
    Nor are dollars and pounds written with a decimal comma and three places.
    """
    whole = re.search(rf"{_BEFORE}[1-9]\d{{0,2}}{_AFTER}", column)
    signs = {"point": ",", "comma": "."}
    marks: set[Mark] = {
        mark for mark in _PROOFS if whole and re.search(rf"\d[{signs[mark]}]\d\d0{_AFTER}", column)
    }
    return marks | {"point"} if re.search(rf"[$£¥₹] ?[1-9]\d{{0,2}},\d{{3}}{_AFTER}", column) else marks


def numbers(column: str, mark: Mark) -> NDArray[np.float64]:
    """`number` for a whole column, with NaN for None, at the speed of `float` wherever that can read a cell."""
    decimal, grouping = ".," if mark == "point" else ",."
    if grouping in column and _GROUPED[mark].fullmatch(column):
        column = column.replace(grouping, "")
    cells = column.split("\0")[1:-1]
    if "_" in column or grouping in column or len(set(cells[:2000])) < 200:
        known = {cell: math.nan if (value := number(cell, mark)) is None else value for cell in set(cells)}
        return np.fromiter(map(known.__getitem__, cells), np.float64, len(cells))
    plain = map(float, cells if mark == "point" else column.replace(decimal, ".").split("\0")[1:-1])
    values: list[float] = []
    while len(values) < len(cells):
        try:
            values.extend(plain)  # it keeps what it had, and `plain` goes on from the next cell
        except ValueError:
            values.append(_dressed(cells[len(values)], mark))
    array = np.array(values)
    return np.where(np.abs(array) <= limits.LARGEST_NUMBER, array, np.nan)


def number(cell: str, mark: Mark = "point") -> float | None:
    """None if it is no number. `mark` matters only where the cell can be read in two ways."""
    try:
        plain = "_" not in cell and (mark == "point" or "." not in cell)
        value = float(cell if mark == "point" else cell.replace(",", ".")) if plain else _dressed(cell, mark)
    except ValueError:
        value = _dressed(cell, mark)
    return value if abs(value) <= limits.LARGEST_NUMBER else None


def _dressed(cell: str, mark: Mark) -> float:
    text = cell.strip() if cell.isascii() else normalize("NFKC", cell).translate(_PLAINER).strip()
    if re.search("[⁰¹²³⁴-⁹]", cell):  # 10² is not 102
        return math.nan
    if text[:1] + text[-1:] == "()":  # an accountant's minus
        text = "-" + text[1:-1]
    if len(text) > 60 or not (parts := _DRESSED.fullmatch(text)):
        return math.nan
    outer, inner, digits, exponent, unit, trailing = parts.groups("")
    sign = outer + inner + trailing
    for each in (mark, *_SPELLINGS):
        if len(sign) < 2 and digits != "." and _SPELLINGS[each].fullmatch(digits):
            return float(sign + digits.translate(_TO_PYTHON[each]) + exponent) / (100 if unit == "%" else 1)
    return math.nan


def is_word(cell: str) -> bool:
    """Neither a number nor a way of saying that one is missing."""
    return number(cell) is None and cell.strip().casefold() not in NO_NUMBER


def shared_suffix(cells: list[str]) -> str | None:
    """What follows the number in nearly every cell, such as the "mm" of "39.1 mm"."""
    suffixes = Counter(found[1] for cell in cells if (found := _MEASURED.fullmatch(cell.strip())))
    return next((suffix for suffix, count in suffixes.items() if count > 0.8 * len(cells)), None)
