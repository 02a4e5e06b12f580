"""Every session in memory: admitting them, bringing them back from the store, and letting idle ones go."""

import asyncio
import logging
import re
import time
from collections.abc import Callable

import orjson
from sqlalchemy.exc import SQLAlchemyError

from nnengine.run import Run
from nnengine.runfile import Snapshot, restore
from nnplayground.problems import NotFound, TooMany
from nnplayground.sessions.session import Services, Session, summary
from nnplayground.settings import MB
from nnplayground.store.runs import Kind, Listed, Loaded, Record

_DAY = 86_400
log = logging.getLogger("nnplayground")


class Hub:
    def __init__(self, services: Services) -> None:
        self.services = services
        self.sessions: dict[str, Session] = {}
        self.ready = asyncio.Event()  # the kernels are compiled
        self._loading: dict[str, asyncio.Task[Session]] = {}
        self._quota_of: dict[str, str] = {}  # session id: whose quota it counts against

    async def create(self, owner: str, quota: str, make: Callable[[], Run], keep: bool) -> Session:
        """Unless `keep`, it is stored only once something changes."""
        await self.ready.wait()
        self._check_room(quota)
        session = Session(self.services, Record(owner), await self.services.workers.run(make))
        self._check_room(quota)
        self._make_room(session)
        self.sessions[session.record.id], self._quota_of[session.record.id] = session, quota
        session.unsaved = keep
        await session.save()
        return session

    async def get(self, id: str) -> Session:
        if (session := self.sessions.get(id)) and not session.closed:
            session.used = time.monotonic()
            return session
        if id not in self._loading:
            self._loading[id] = asyncio.create_task(self._bring_back(id))
            self._loading[id].add_done_callback(lambda _: self._loading.pop(id))
        return await asyncio.shield(self._loading[id])

    async def delete(self, id: str) -> None:
        if loading := self._loading.get(id):
            await asyncio.wait([loading])
        if session := self.sessions.get(id):
            self._forget(session)
        stored = await self.services.workers.store(lambda: _is_id(id) and self.services.store.delete(id))
        if not (stored or session):
            raise _missing("session")

    async def listed(self, owner: str, kind: Kind = "session") -> list[Listed]:
        return await self.services.workers.store(lambda: self.services.store.listed(owner, kind))

    async def share(self, session: Session, owner: str) -> str:
        snapshot, about = await session.read(lambda run: (Snapshot(run), summary(run)))
        record = Record(owner, kind="snapshot", name=session.record.name, summary=about)
        await self.services.workers.store(lambda: self.services.store.save(record, snapshot))
        return record.id

    async def open_shared(self, token: str, owner: str, quota: str) -> Session:
        loaded = await self._load(token, "snapshot")
        return await self.create(owner, quota, lambda: _restored(loaded), keep=False)

    async def keep_house(self) -> None:
        """Save what trains, let go of what is idle, and delete what has expired."""
        settings, expired_at = self.services.settings, -float("inf")
        while True:
            if time.monotonic() - expired_at > _DAY / 24:
                expired_at = time.monotonic()
                await self._expire(time.time() - settings.unnamed_days * _DAY)
            await asyncio.sleep(settings.save_seconds / 2)
            for session in list(self.sessions.values()):
                if time.monotonic() - session.saved > settings.save_seconds and session.unsaved:
                    session.save_soon()
                if session.closed or (
                    _can_leave(session) and time.monotonic() - session.used > settings.idle_seconds
                ):
                    self._forget(session)

    def interrupt_all(self) -> None:
        for session in self.sessions.values():
            session.stop_playing()
            session.interrupt()

    async def save_all(self) -> None:
        await asyncio.gather(*(session.save() for session in self.sessions.values()))

    async def _expire(self, before: float) -> None:
        in_use = list(self.sessions)
        try:
            await self.services.workers.store(lambda: self.services.store.expire(before, in_use))
        except SQLAlchemyError as error:
            log.warning("Old runs could not be removed: %s", getattr(error, "orig", error))

    async def _load(self, id: str, kind: Kind) -> Loaded:
        if not (
            _is_id(id)
            and (found := await self.services.workers.store(lambda: self.services.store.load(id, kind)))
        ):
            raise _missing(kind)
        return found

    async def _bring_back(self, id: str) -> Session:
        loaded = await self._load(id, "session")
        await self.ready.wait()
        session = Session(
            self.services, loaded.record, await self.services.workers.run(lambda: _restored(loaded))
        )
        self._make_room(session)
        self.sessions[id] = session
        return session

    def _check_room(self, quota: str) -> None:
        settings = self.services.settings
        if sum(holder == quota for holder in self._quota_of.values()) >= settings.sessions_each:
            raise TooMany(
                f"You have {settings.sessions_each} sessions open, which is the limit. "
                f"Delete one, or wait: idle ones close after {settings.idle_seconds / 60:g} minutes."
            )

    def _make_room(self, newcomer: Session) -> None:
        """Stored sessions that nobody is using make way, the longest idle first."""
        settings = self.services.settings
        spare = sorted(
            (s for s in self.sessions.values() if _can_leave(s) and s.record.holder), key=lambda s: -s.used
        )
        size = newcomer.size + sum(session.size for session in self.sessions.values())
        while len(self.sessions) >= settings.sessions or size > settings.memory:
            if not spare:
                raise TooMany(
                    f"The server is full: it holds up to {settings.sessions:,} sessions in "
                    f"{settings.memory // MB:,} MB. Try again later."
                )
            size -= spare[-1].size
            self._forget(spare.pop())

    def _forget(self, session: Session) -> None:
        session.close()
        if self.sessions.get(session.record.id) is session:
            del self.sessions[session.record.id]
            self._quota_of.pop(session.record.id, None)


def _can_leave(session: Session) -> bool:
    return not (session.busy or session.unsaved)


def _restored(loaded: Loaded) -> Run:
    return restore(orjson.loads(loaded.head), {key: orjson.loads(part) for key, part in loaded.parts.items()})


def _missing(kind: Kind) -> NotFound:
    return NotFound(f"There is no {kind} with this id. It may have been deleted, or have expired.")


def _is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", text))
