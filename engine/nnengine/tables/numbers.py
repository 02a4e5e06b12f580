"""Numbers as people write them: 1,234.5, 1.234,5, 1 234,5, 12%, $5, (3) and −3."""

import math
import re
from typing import Literal
from unicodedata import normalize

from nnengine import limits

Mark = Literal["point", "comma"]

MISSING = frozenset(["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "?", r"\n"])
# Among labels, these may be labels.
NO_NUMBER = MISSING | {"none", "nil", "missing", "unknown", "-", "--", "–", "—", "."}

_PLAINER = str.maketrans("−–’", "--'")
_DRESSED = re.compile(
    r"([-+]?) ?[$€£¥₹]? ?([-+]?)([\d.,](?:[\d.,' ]*[\d.])?)([eE][-+]?\d+)? ?([%$€£¥₹]?)(-?)"
)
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


def proven_marks(column: str) -> set[Mark]:
    if "," not in column and "." not in column:
        return set()
    return {mark for mark, proof in _PROOFS.items() if proof.search(column)}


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
