"""A table that has been read, the id that stands for it in a config, and its stored form."""

import hashlib
import re
from collections.abc import Callable, Collection
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import cached_property
from secrets import token_hex
from typing import Annotated, Any, Literal
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter

from nnengine import json_text, limits
from nnengine.base64_arrays import Packed, packed
from nnengine.errors import Refused, choices, shown, validated
from nnengine.tables.cells import key
from nnengine.tables.dates import Unit
from nnengine.tables.dialect import Dialect

Array = NDArray[Any]
NO_LABEL = -1
_EXTRACT = "extract-"  # starts the salt of a table that was cut from another
# A shared server sets this for each request: to the visitor, or to the id of the one table that a key opens.
# Where it is None, every table answers to its id.
asker: ContextVar[str | None] = ContextVar("asker", default=None)


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: Literal["number", "text"]
    values: Array  # numbers, with NaN for none; or positions in `labels`, with NO_LABEL
    labels: tuple[str, ...]  # empty if there are too many to be of use, and then every position is 0
    distinct: int
    bad: int = 0  # cells that should be numbers and are something else
    is_index: bool = False
    first: tuple[float | str | None, ...] = ()  # for a preview
    unit: Unit | None = None  # where the numbers were written as dates or times

    @property
    def present(self) -> Array:
        return ~np.isnan(self.values) if self.kind == "number" else np.asarray(self.values != NO_LABEL)

    @property
    def missing(self) -> int:
        return len(self.values) - int(self.present.sum()) - self.bad


@dataclass(frozen=True, eq=False)
class Table:
    """Give it as `data["table"]`."""

    name: str
    columns: tuple[Column, ...] = field(repr=False)
    lines: Array = field(repr=False)  # each row's number in the file
    notes: tuple[str, ...] = ()  # what the reader skipped, mended or doubted
    salt: str = field(default_factory=lambda: token_hex(16), repr=False)
    owner: str = field(default="", repr=False)  # the only `asker` who can find it by its id, if any
    # The decimal mark, the encoding and the order of dates, for reading more rows from the same source.
    reading: Dialect = field(default_factory=Dialect, repr=False)
    version: int = field(default=2, repr=False)  # a table stays in the form that its id is a hash of

    @property
    def rows(self) -> int:
        return len(self.lines)

    @cached_property
    def id(self) -> str:
        """Random, so nobody can guess it; and a hash, so no run file can put other contents under it."""
        digest = hashlib.sha256()
        digest.update(json_text.dumps(self._described(lambda array: hashlib.sha256(array.data).hexdigest())))
        _live.setdefault(id := digest.hexdigest()[:32], self)
        return id

    @cached_property
    def _by_key(self) -> dict[str, Column]:
        return {key(column.name): column for column in reversed(self.columns)}

    def column(self, name: str, field: str) -> Column:
        if column := self._by_key.get(key(name)):
            return column
        raise Refused(
            f"{field} is {shown(name)}, which is not a column; {choices(name, [c.name for c in self.columns])}."
        )

    def extract(self, names: Collection[str]) -> "Table":
        """These columns alone, for anyone to hold. Nothing in it leads back to this table or its owner."""
        columns = tuple(column for column in self.columns if column.name in names)
        if len(columns) == len(self.columns) and self.salt.startswith(_EXTRACT):
            return self
        # A note on a column quotes its cells.
        others = tuple(f"Column {shown(c.name)} " for c in self.columns if c.name not in names)
        notes = tuple(note for note in self.notes if not note.startswith(others))
        salt = _EXTRACT + hashlib.sha256(self.salt.encode()).hexdigest()[:32]
        return replace(self, columns=columns, notes=notes, salt=salt, owner="")

    def saved(self) -> dict[str, Any]:
        return self._described(packed)

    def _described(self, text: Callable[[Array], str]) -> dict[str, Any]:
        def typed(array: Array) -> dict[str, str]:
            return {"type": array.dtype.str, "bytes": text(array)}

        columns = [vars(column) | {"values": typed(column.values)} for column in self.columns]
        own = {"name": self.name, "notes": self.notes, "salt": self.salt, "lines": typed(self.lines)}
        saved = {"version": self.version, **own, "owner": self.owner, "columns": columns}
        if self.version == 1:
            return saved | {"columns": [{k: v for k, v in each.items() if k != "unit"} for each in columns]}
        return saved | {"reading": self.reading.model_dump(exclude_none=True)}


_live: WeakValueDictionary[str, Table] = WeakValueDictionary()
# Where else to look for a table that is not in memory. A server adds its database.
table_stores: list[Callable[[str], Table | None]] = []


class TableId(str):
    """Once it has found its table it keeps it, so a config is complete wherever it is copied or pickled to."""

    @classmethod
    def of(cls, table: Table) -> "TableId":
        id = cls(table.id)
        vars(id)["contents"] = _live.setdefault(table.id, table)
        return id

    @property
    def contents(self) -> Table:
        if "contents" not in vars(self):
            if not re.fullmatch(r"[0-9a-f]{32}", self):
                raise Refused(
                    f"data.table is {shown(str(self))}, which names no table; give the id from POST /api/tables, "
                    "or in Python what read_table returns."
                )
            found = _live.get(self) or next(filter(None, (look(str(self)) for look in table_stores)), None)
            if found is None or (found.owner and asker.get() not in (None, found.owner, self)):
                raise Refused("data.table names no table. An unused upload expires; upload the file again.")
            vars(self)["contents"] = found
        table: Table = vars(self)["contents"]
        return _live.setdefault(str(self), table)


class _Typed(BaseModel):
    type: Literal["|i1", "<i2", "<i4", "<f4", "<f8"]
    bytes: Packed

    def array(self) -> Array:
        kind = np.dtype(self.type)
        return np.frombuffer(self.bytes, kind, len(self.bytes) // kind.itemsize)


class _SavedColumn(BaseModel):
    name: Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
    kind: Literal["number", "text"]
    values: _Typed
    labels: tuple[str, ...]
    distinct: Annotated[int, Field(ge=0, le=limits.ROWS)]
    bad: Annotated[int, Field(ge=0, le=limits.ROWS)]
    is_index: bool
    first: tuple[FiniteFloat | str | None, ...]
    unit: Unit | None = None

    def column(self) -> Column:
        fields: dict[str, Any] = dict(self)
        fields["values"] = self.values.array()
        return Column(**fields)


class _Saved(BaseModel):
    version: Literal[1, 2]
    name: Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
    notes: tuple[str, ...]
    salt: str
    owner: str
    lines: _Typed
    columns: list[_SavedColumn] = Field(min_length=1, max_length=limits.COLUMNS)
    reading: Dialect = Dialect()


_SAVED = TypeAdapter(_Saved)


def restored(id: str, saved: Any) -> Table:
    """Checked even if it is in memory, or a file could claim a table by its id alone."""
    given = validated(_SAVED, saved)
    columns = tuple(column.column() for column in given.columns)
    fields: dict[str, Any] = dict(given) | {"columns": columns, "lines": given.lines.array()}
    table = Table(**fields)
    if not (
        0 < table.rows <= limits.ROWS and all(_is_sound(c, table.rows) for c in columns) and table.id == id
    ):
        raise Refused("The run's table is damaged.")
    return _live.setdefault(id, table)


def _is_sound(column: Column, rows: int) -> bool:
    values = column.values
    if column.kind == "number":
        return len(values) == rows and not (np.abs(values, dtype=np.float64) > limits.LARGEST_NUMBER).any()
    in_range = (values >= NO_LABEL) & (values < max(len(column.labels), 1))
    return len(values) == rows and values.dtype.kind == "i" and bool(in_range.all())
