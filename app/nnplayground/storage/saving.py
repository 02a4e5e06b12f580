"""One save. Everyone shares one writer, so a large save is many short transactions, and others' fit in between.

New chunks are written as loose. One transaction then makes them count, and leaves the replaced ones loose.
Whatever is loose after that is deleted, with anything that an earlier failure left.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache, partial
from secrets import token_hex
from typing import Any

from sqlalchemy import ClauseElement, Connection, Text, bindparam, cast, select

from nnplayground.errors import Moved
from nnplayground.storage.connection import execute_compiled, from_json, to_json
from nnplayground.storage.runs import Record
from nnplayground.storage.schema import chunks, parts, runs
from nnplayground.storage.transactions import Transactions

CHUNK = 250_000  # bytes, and about what one transaction moves
PARTIAL = "partial"  # the kind of whatever is half written or half removed
Pieces = list[tuple[str, int]]  # the ids and sizes of some chunks


def _bound(*columns: str) -> dict[str, Any]:
    return {name: bindparam(name) for name in columns}


_THIS_RUN = runs.c.id == bindparam("run")
_LOCK_RUN = select(runs.c.holder, runs.c.size, cast(runs.c.loose, Text)).where(_THIS_RUN).with_for_update()
_SET_LOOSE = runs.update().where(_THIS_RUN).values(_bound("loose"))
_UPDATE_RUN = _SET_LOOSE.values(_bound("kind", "name", "summary", "session", "used", "size"))
_INSERT_PART, _DELETE_PART = parts.insert(), parts.delete().filter_by(**_bound("run", "key"))
_INSERT_CHUNK, _DELETE_CHUNK = chunks.insert(), chunks.delete().filter_by(**_bound("run", "id"))


@lru_cache
def _select_parts(count: int) -> ClauseElement:
    """For so many keys, whose values are named key0, key1 and so on."""
    keys = [bindparam(f"key{n}", type_=Text) for n in range(count)]
    return select(cast(parts.c.chunks, Text)).where(parts.c.run == bindparam("run"), parts.c.key.in_(keys))


class Save:
    def __init__(self, transactions: Transactions, record: Record) -> None:
        self._transactions, self._record = transactions, record
        self._holder = record.holder or token_hex(16)
        self._added: dict[str, Pieces] = {}
        self._unwritten: dict[str, bytes] = {}  # by chunk id

    def add(self, key: str, content: bytes) -> None:
        self._added[key] = []
        for start in range(0, len(content), CHUNK):
            if sum(map(len, self._unwritten.values())) >= CHUNK:
                self._transactions.write(self._write_ahead, durable=False)
                self._record.holder, self._unwritten = self._holder, {}
            id, piece = token_hex(8), content[start : start + CHUNK]
            self._unwritten[id] = piece
            self._added[key].append((id, len(piece)))

    def commit(self, dropped: Collection[str]) -> None:
        now = time.time()
        loose = self._transactions.write(partial(self._make_count, list(dropped), now))
        self._record.holder, self._record.used = self._holder, now
        while loose:
            loose = self._transactions.write(self._sweep, durable=False)

    def _write_ahead(self, db: Connection) -> None:
        _, loose = self._lock(db)
        self._insert_chunks(db)
        self._set_loose(db, [*loose, *((id, len(piece)) for id, piece in self._unwritten.items())])

    def _make_count(self, dropped: list[str], now: float, db: Connection) -> Pieces:
        (size, loose), record, keys = self._lock(db), self._record, [*self._added, *dropped]
        run = {"run": record.id}
        found = execute_compiled(
            db, _select_parts(len(keys)), run | {f"key{n}": key for n, key in enumerate(keys)}
        )
        old = [piece for (pieces,) in found for piece in from_json(pieces)]
        new = dict(piece for pieces in self._added.values() for piece in pieces)
        loose = delete_some(db, record.id, [*old, *(piece for piece in loose if piece[0] not in new)])
        self._insert_chunks(db)
        execute_compiled(db, _DELETE_PART, *(run | {"key": key} for key in keys))
        added = (run | {"key": key, "chunks": to_json(pieces)} for key, pieces in self._added.items())
        execute_compiled(db, _INSERT_PART, *added)
        size += sum(new.values()) - sum(length for _, length in old)
        plain = {"kind": record.kind, "name": record.name, "used": now, "size": size}
        texts = {
            "summary": to_json(record.summary),
            "session": to_json(record.session),
            "loose": to_json(loose),
        }
        execute_compiled(db, _UPDATE_RUN, run | plain | texts)
        return loose

    def _sweep(self, db: Connection) -> Pieces:
        loose = delete_some(db, self._record.id, self._lock(db)[1])
        self._set_loose(db, loose)
        return loose

    def _lock(self, db: Connection) -> tuple[int, Pieces]:
        """The size and loose chunks of the run's row, which a first save makes."""
        record = self._record
        if not record.holder:
            whose = {"id": record.id, "owner": record.owner, "quota": record.quota, "holder": self._holder}
            db.execute(runs.insert(), whose | {"kind": PARTIAL, "used": time.time()})
            return 0, []
        for holder, size, loose in execute_compiled(db, _LOCK_RUN, {"run": record.id}):
            if holder == record.holder:
                return size, from_json(loose)
        raise Moved

    def _set_loose(self, db: Connection, loose: Pieces) -> None:
        execute_compiled(db, _SET_LOOSE, {"run": self._record.id, "loose": to_json(loose)})

    def _insert_chunks(self, db: Connection) -> None:
        rows = ({"run": self._record.id, "id": id, "bytes": piece} for id, piece in self._unwritten.items())
        execute_compiled(db, _INSERT_CHUNK, *rows)


def delete_some(db: Connection, run: str, pieces: Sequence[tuple[str, int]]) -> Pieces:
    """Delete a transaction's worth of these chunks, and return the rest."""
    ids = next(iter(batches(pieces)), [])
    execute_compiled(db, _DELETE_CHUNK, *({"run": run, "id": id} for id in ids))
    return list(pieces[len(ids) :])


def batches(pieces: Iterable[tuple[str, int]]) -> Iterable[list[str]]:
    """The ids, a transaction's worth at a time."""
    batch, total = [], 0
    for id, size in pieces:
        batch.append(id)
        if (total := total + size) >= CHUNK:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
