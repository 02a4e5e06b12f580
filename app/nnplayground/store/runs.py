"""Reading and writing saved runs. One thread calls these methods."""

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, Literal

import orjson
from sqlalchemy import ColumnElement, Connection, Engine, bindparam, select

from nnengine.results import Result
from nnengine.runfile import Snapshot
from nnplayground.store.schema import parts, runs

Kind = Literal["session", "snapshot"]

# A class saves many times a second, and building a statement costs more than running it.
_UPDATE_IF_HELD = runs.update().where(
    runs.c.id == bindparam("its_id"), runs.c.holder == bindparam("its_holder")
)
_KEYS = select(parts.c.key).where(parts.c.run == bindparam("its_id"))
_DELETE_PART = parts.delete().where(parts.c.run == bindparam("its_id"), parts.c.key == bindparam("its_key"))
_INSERT_PART = parts.insert()


class Superseded(Exception):
    """Another process has loaded or deleted the run since this one did."""


@dataclass
class Record:
    """A row of `runs`, without the run itself."""

    owner: str
    id: str = field(default_factory=lambda: token_hex(16))
    kind: Kind = "session"
    holder: str = ""  # empty until it is first stored
    name: str | None = None
    summary: dict[str, Any] = field(default_factory=dict)
    session: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Loaded:
    record: Record
    head: bytes
    parts: dict[str, bytes]


class Listed(Result):
    id: str
    name: str | None
    used: float
    """When it was last opened or changed, in Unix time."""
    about: str
    epoch: int


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def save(self, record: Record, snapshot: Snapshot) -> None:
        """Write the head and the parts that are new, in one transaction."""
        holder = record.holder or token_hex(16)
        row = vars(record) | {"holder": holder, "used": time.time(), "head": snapshot.head_json}
        wanted, which = snapshot.parts(), {"its_id": record.id}
        with self.engine.begin() as db:
            if not record.holder:
                db.execute(runs.insert(), row)
            elif not db.execute(_UPDATE_IF_HELD, row | which | {"its_holder": holder}).rowcount:
                raise Superseded
            there = set(db.scalars(_KEYS, which).all())
            if gone := there - wanted.keys():
                db.execute(_DELETE_PART, [which | {"its_key": key} for key in gone])
            if new := wanted.keys() - there:
                db.execute(
                    _INSERT_PART,
                    [{"run": record.id, "key": k, "json": orjson.dumps(wanted[k]())} for k in new],
                )
        record.holder = holder

    def load(self, id: str, kind: Kind) -> Loaded | None:
        """Loading a session makes the caller its holder."""
        wanted = (runs.c.id == id) & (runs.c.kind == kind)
        with self.engine.begin() as db:
            if kind == "session":
                db.execute(runs.update().where(wanted).values(holder=token_hex(16), used=time.time()))
            if not (row := db.execute(select(runs).where(wanted)).one_or_none()):
                return None
            found = dict(db.execute(select(parts.c.key, parts.c.json).where(parts.c.run == id)).all())
        record = Record(row.owner, row.id, row.kind, row.holder, row.name, row.summary, row.session)
        return Loaded(record, row.head, found)

    def listed(self, owner: str, kind: Kind) -> list[Listed]:
        """The most recently used first."""
        query = select(runs.c.id, runs.c.name, runs.c.used, runs.c.summary).order_by(runs.c.used.desc())
        with self.engine.begin() as db:
            rows = db.execute(query.where(runs.c.owner == owner, runs.c.kind == kind))
            return [Listed(id=row.id, name=row.name, used=row.used, **row.summary) for row in rows]

    def delete(self, id: str) -> bool:
        with self.engine.begin() as db:
            return _delete(db, (runs.c.id == id) & (runs.c.kind == "session"))

    def expire(self, before: float, in_use: Collection[str]) -> None:
        """Named runs and shared snapshots never expire."""
        old = (runs.c.used < before) & runs.c.name.is_(None) & (runs.c.kind == "session")
        with self.engine.begin() as db:
            db.execute(runs.update().where(old, runs.c.id.in_(in_use)).values(used=time.time()))
            _delete(db, old)


def _delete(db: Connection, which: ColumnElement[bool]) -> bool:
    db.execute(parts.delete().where(parts.c.run.in_(select(runs.c.id).where(which))))
    return db.execute(runs.delete().where(which)).rowcount > 0
