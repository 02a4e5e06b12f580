"""Uploading tables. Nothing lists them, and on a shared server each answers only its owner."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Annotated, TypeVar

import orjson
from fastapi import FastAPI, File, Request, UploadFile
from sqlalchemy.exc import SQLAlchemyError

from nnengine.errors import Refused
from nnengine.tables.cells import Cells, read_cells
from nnengine.tables.dialect import Dialect
from nnengine.tables.reader import iris, table_of
from nnengine.tables.summary import TableSummary, summary
from nnengine.tables.table import Table, TableId, restored, shelves
from nnplayground.problems import NotFound
from nnplayground.routes.given import TheHub, TheVisitor, api_router
from nnplayground.sessions.hub import Hub
from nnplayground.store.uploads import Uploads

T = TypeVar("T")

AT_ONCE = 2  # files being read, since each can take some hundred MB
log = logging.getLogger("nnplayground")
router = api_router("Tables", "/tables")


class Upload(Dialect):
    file: UploadFile
    """CSV, TSV, space-separated text or xlsx."""

    def cells(self) -> Cells:
        return read_cells(self.file.file.read(), Dialect(**self.model_dump(exclude={"file"})))


TheUpload = Annotated[Upload, File()]


class Uploaded(TableSummary):
    dialect: Dialect
    """How the file was read. To correct it, upload it again with some of these fields."""
    sheets: list[str]


async def reading(request: Request, work: Callable[[], T]) -> T:
    """Wait for a turn at work that takes much memory, such as reading an upload, and do it off the event loop."""
    hub: Hub = request.app.state.hub
    async with request.app.state.readers:
        return await hub.services.workers.run(work)


@router.post("", status_code=201)
async def upload(upload: TheUpload, request: Request, hub: TheHub, visitor: TheVisitor) -> Uploaded:
    """Read a table, for a config's `data.table`. It expires after a day, and a run that uses it keeps a copy."""

    def read() -> Uploaded:
        cells = upload.cells()
        table, about = table_of(cells, upload.file.filename or "table"), (cells.dialect, cells.sheets)
        del cells
        return Uploaded(**dict(_kept(table, hub, visitor)), dialect=about[0], sheets=about[1])

    return await reading(request, read)


@router.post("/iris", status_code=201)
async def upload_iris(request: Request, hub: TheHub, visitor: TheVisitor) -> TableSummary:
    """Fisher's Iris flowers, as if you had uploaded them."""
    return await reading(request, lambda: _kept(iris(), hub, visitor))


@router.get("/{id}")
async def describe(id: str, hub: TheHub) -> TableSummary:
    try:
        return await hub.services.workers.run(lambda: summary(TableId(id).contents))
    except Refused:
        raise _missing() from None


@router.delete("/{id}", status_code=204)
async def remove(id: str, hub: TheHub, visitor: TheVisitor) -> None:
    """Only with the cookie of the visitor who uploaded it. Runs keep their copies."""
    if not (_is_id(id) and await hub.services.workers.store(lambda: _uploads(hub).delete(id, visitor.id))):
        raise _missing()


def _kept(table: Table, hub: Hub, visitor: TheVisitor) -> TableSummary:
    table = replace(table, owner=visitor.quota)
    json = orjson.dumps(table.saved())
    hub.services.workers.storage.submit(_uploads(hub).add, table.id, visitor.id, visitor.quota, json).result()
    return summary(table)


def _uploads(hub: Hub) -> Uploads:
    return Uploads(hub.services.store.engine)


def _is_id(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{32}", text))


def _missing() -> NotFound:
    return NotFound("There is no table with this id. It may have been deleted, or have expired.")


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    hub: Hub = app.state.hub
    workers, uploads = hub.services.workers, _uploads(hub)

    def fetch(id: str) -> Table | None:
        json = workers.storage.submit(uploads.get, id).result()
        return restored(id, orjson.loads(json)) if json else None

    async def expire() -> None:
        while True:
            try:
                await workers.store(uploads.expire)
            except SQLAlchemyError as error:
                log.warning("Old uploads could not be removed: %s", getattr(error, "orig", error))
            await asyncio.sleep(3600)

    app.state.readers = asyncio.Semaphore(AT_ONCE)
    shelves.append(fetch)
    expiring = asyncio.create_task(expire())
    yield
    expiring.cancel()
    shelves.remove(fetch)


router.lifespan_context = _lifespan
