"""Uploaded tables, until a run takes its own copy of one. One thread calls these methods."""

import time

from sqlalchemy import Engine, func, select

from nnplayground.problems import TooMany
from nnplayground.settings import MB
from nnplayground.store.schema import uploads

KEPT_SECONDS = 86_400  # after an upload was last fetched
EACH, BYTES_EACH, BYTES = 1000, 400 * MB, 4000 * MB


class Uploads:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def add(self, id: str, owner: str, quota: str, json: bytes) -> None:
        self.expire()
        usage = select(func.count(), func.coalesce(func.sum(uploads.c.size), 0)).select_from(uploads)
        with self.engine.begin() as db:
            count, size = db.execute(usage.where(uploads.c.quota == quota)).one()
            if count >= EACH or size + len(json) > BYTES_EACH:
                raise TooMany(
                    f"You have {count:,} uploads in {size // MB} MB; "
                    f"the limits are {EACH:,} and {BYTES_EACH // MB} MB. "
                    "Delete one, or wait: they expire after a day, and runs keep their own copies."
                )
            if db.execute(usage).one()[1] + len(json) > BYTES:
                raise TooMany(f"The server's {BYTES // MB:,} MB for uploads are full. Try again later.")
            row = {
                "id": id,
                "owner": owner,
                "quota": quota,
                "used": time.time(),
                "size": len(json),
                "json": json,
            }
            db.execute(uploads.insert(), row)

    def get(self, id: str) -> bytes | None:
        fresh = (uploads.c.id == id) & (uploads.c.used >= time.time() - KEPT_SECONDS)
        with self.engine.begin() as db:
            db.execute(uploads.update().where(fresh).values(used=time.time()))
            json: bytes | None = db.scalar(select(uploads.c.json).where(fresh))
        return json

    def delete(self, id: str, owner: str) -> bool:
        with self.engine.begin() as db:
            return (
                db.execute(uploads.delete().where(uploads.c.id == id, uploads.c.owner == owner)).rowcount > 0
            )

    def expire(self) -> None:
        with self.engine.begin() as db:
            db.execute(uploads.delete().where(uploads.c.used < time.time() - KEPT_SECONDS))
