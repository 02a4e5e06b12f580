"""Shared links: a run frozen under a token of its own."""

from nnengine.runfile import Snapshot
from nnplayground.sessions.hub import Hub, restored
from nnplayground.sessions.session import Session, summary
from nnplayground.store.runs import Record


async def share(hub: Hub, session: Session, owner: str) -> str:
    """Sharing a run that has not changed gives the same token again."""
    if session.shared_as is None:
        await hub.check_stored_quota(owner, "snapshot")
        snapshot, about, picture = await session.read(
            lambda run: (Snapshot(run), summary(run), session.picture)
        )
        snapshot = await hub.services.workers.run(snapshot.for_others)
        record = Record(owner, kind="snapshot", name=session.record.name, summary=about)
        await hub.services.workers.store(lambda: hub.services.store.save(record, snapshot))
        if picture != session.picture:
            return record.id
        session.shared_as = record.id
    return session.shared_as


async def open_shared(hub: Hub, token: str, owner: str, quota: str) -> Session:
    loaded = await hub.load(token, "snapshot")
    return await hub.create(owner, quota, lambda: restored(loaded), keep=False)
