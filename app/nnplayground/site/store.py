"""The store in a browser. static/js/site/database.js carries out its operations on IndexedDB.

A store's methods block, and IndexedDB cannot. So a method that needs an answer raises, and `perform` waits for the
answer and runs the work again. A save needs no answer, and `perform` waits for it afterwards.
"""

import asyncio
import json
import time
from collections.abc import Awaitable, Callable, Collection, Iterator, Mapping
from dataclasses import asdict
from secrets import token_hex
from typing import Any, TypeVar

from nnplayground.errors import Moved
from nnplayground.storage.runs import Kind, Loaded, Record

T = TypeVar("T")
Parts = list[tuple[str, bytes]]

_HEAD, _RECORD = "@head", "@record"  # keys that no part can have
_DAY = 86_400


class _Question(BaseException):
    """It is no error, and no handler of errors may catch it."""


class BrowserStore:
    shared = True  # each tab has an application of its own

    def __init__(
        self, ask: Callable[[str, str, Parts], Awaitable[str]], recall: Callable[[str, str], bytes | None]
    ) -> None:
        self._ask_database, self._recall = ask, recall
        self._answers: Iterator[str] | None = None
        self._saves: list[tuple[str, Parts]] = []
        self._one_at_a_time = asyncio.Lock()

    async def perform(self, work: Callable[[], T]) -> T:
        answers: list[str] = []
        async with self._one_at_a_time:
            while True:
                self._answers, self._saves = iter(answers), []
                try:
                    result = work()
                    break
                except _Question as question:
                    operation, given = question.args
                finally:
                    self._answers = None
                answers.append(await self._ask_database(operation, given, []))
            while self._saves:
                if not json.loads(await self._ask_database("save", *self._saves.pop(0))):
                    raise Moved
            return result

    def part(self, id: str, key: str) -> bytes | None:
        return self._recall(id, key)

    def save(
        self,
        record: Record,
        head: bytes,
        parts: Mapping[str, Callable[[], bytes]],
        dropped: Collection[str] = (),
    ) -> None:
        assert self._answers is not None, "The store is called through Workers.store."
        made = [(_HEAD, head), *((key, make()) for key, make in parts.items())]
        holder, record.holder, record.used = record.holder, record.holder or token_hex(16), time.time()
        given = json.dumps({"record": asdict(record), "holder": holder, "dropped": list(dropped)})
        self._saves.append((given, made))

    def load(self, id: str, kind: Kind) -> Loaded | None:
        if self._answers is None:  # a config names a table that has just been uploaded
            record = self.find(id)
            return Loaded(record, self.part(id, _HEAD) or b"", ()) if record and record.kind == kind else None
        taken = {"holder": token_hex(16)} if kind == "session" else {}
        if not (found := self._ask("open", id=id, kind=kind, fields={"used": time.time(), **taken})):
            return None
        return Loaded(Record(**found["record"]), self.part(id, _HEAD) or b"", set(found["keys"]) - {_HEAD})

    def find(self, id: str) -> Record | None:
        if self._answers is None:
            fields = json.loads(self.part(id, _RECORD) or "null")
        else:
            [fields] = self._ask("find", ids=[id])
        return Record(**fields) if fields else None

    def listed(self, owner: str, kind: Kind) -> list[Record]:
        records = (Record(**fields) for fields in self._ask("records"))
        return sorted((record for record in records if record.kind == kind), key=lambda record: -record.used)

    def holders(self, ids: Collection[str]) -> dict[str, str]:
        return {fields["id"]: fields["holder"] for fields in self._ask("find", ids=list(ids)) if fields}

    def change_kind(self, id: str, kind: Kind, to: Kind) -> bool:
        fields = {"kind": to, "holder": token_hex(16), "used": time.time()}
        return bool(self._ask("update", id=id, kind=kind, fields=fields))

    def delete(self, id: str, kind: Kind, owner: str) -> bool:
        return bool(self._ask("erase", things=[(id, kind)]))

    def expire(self, unnamed_days: float, deleted_days: float, in_use: Collection[str]) -> None:
        days = {"session": unnamed_days, "deleted": deleted_days, "upload": 1, "trials": 1}
        old = [
            (record.id, record.kind)
            for record in (Record(**fields) for fields in self._ask("records"))
            if record.kind in days and time.time() - record.used > days[record.kind] * _DAY
            if record.kind != "session" or not (record.name or record.id in in_use)
        ]
        self._ask("erase", things=old)

    def check_room(self, kind: Kind, quota: str, is_new: bool = True) -> None:
        """The browser sets the only limit."""

    def _ask(self, operation: str, **given: object) -> Any:
        assert self._answers is not None, "The store is called through Workers.store."
        if (answer := next(self._answers, None)) is None:
            raise _Question(operation, json.dumps(given))
        return json.loads(answer)
