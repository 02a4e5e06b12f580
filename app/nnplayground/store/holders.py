"""Which process holds which run. Loading a run takes it over, and the last holder may then no longer write."""

from collections.abc import Collection

from sqlalchemy import Engine, select

from nnplayground.store.schema import runs


def holders(engine: Engine, ids: Collection[str]) -> dict[str, str]:
    with engine.begin() as db:
        return dict(db.execute(select(runs.c.id, runs.c.holder).where(runs.c.id.in_(ids))).all())
