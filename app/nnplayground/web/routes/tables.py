"""Uploading tables. Nothing lists them, and on a shared server each answers only its owner."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, TypeVar

from fastapi import Depends, FastAPI, File, Query, Request, UploadFile
from pydantic import Field

from nnengine import json_text, limits
from nnengine.config import Model, Name, Names, TableData
from nnengine.data import Dataset, Kept, kept_by
from nnengine.errors import Refused
from nnengine.registries import Task
from nnengine.tables import (
    Dialect,
    Table,
    TableId,
    TableSummary,
    iris,
    is_workbook,
    restored,
    summarize,
    table_stores,
)
from nnplayground.errors import NotFound
from nnplayground.sessions.hub import Hub, is_id
from nnplayground.storage.runs import Record
from nnplayground.tables.uploads import Packed, Uploaded, packed, read_upload
from nnplayground.web.routes.dependencies import TheHub, TheVisitor, api_router

T = TypeVar("T")

AT_ONCE = 2  # large files being read, since each can take some hundred MB
SMALL = 200_000  # bytes of text, which take about 30 ms to read
router = api_router("Tables", "/tables")


class Upload(Dialect):
    file: UploadFile
    """CSV, TSV, space-separated text or xlsx."""

    @property
    def dialect(self) -> Dialect:
        return Dialect(**self.model_dump(exclude={"file"}))


class ColumnChoice(Model):
    """As in a config's `data`."""

    inputs: list[Name] | None = Field(None, min_length=1, max_length=limits.INPUTS)
    target: Names | None = None
    task: Task | None = None


async def _data_beside(
    hub: TheHub,
    visitor: TheVisitor,
    beside: Annotated[
        str | None, Query(max_length=64, description="For a model: a session, whose data is used if it fits.")
    ] = None,
) -> Dataset | None:
    if beside is None:
        return None
    session = await hub.get(beside, visitor.asking_for(beside))
    return await session.read(lambda run: run.setup.dataset)


TheDataBeside = Annotated[Dataset | None, Depends(_data_beside)]
TheUpload = Annotated[Upload, File()]


async def reading(request: Request, work: Callable[[], T], content: bytes) -> T:
    """Do `work` on an uploaded file's `content`, off the event loop. It must pickle.

    Reading is plain Python, which in a thread would hold up everyone's frames and controls.
    """
    services, asker = request.app.state.hub.services, request.state.quota
    if len(content) < (SMALL // 10 if is_workbook(content) else SMALL):
        return await services.workers.run(work, asker=asker)  # type: ignore[no-any-return]
    async with services.workers.share("files", asker, 1), request.app.state.readers:
        return await (services.workers.isolated if services.settings.shared else services.workers.run)(work)  # type: ignore[no-any-return]


@router.post("", status_code=201)
async def upload(upload: TheUpload, request: Request, hub: TheHub, visitor: TheVisitor) -> Uploaded:
    """Read a table, for a config's `data.table`. It expires after a day, and a run that uses it keeps a copy."""
    await hub.services.check_room("upload", visitor.quota)
    content, name = await upload.file.read(), upload.file.filename or "table"
    table = await reading(
        request, partial(read_upload, content, upload.dialect, name, visitor.quota), content
    )
    await _keep(table, hub, visitor)
    assert isinstance(table.about, Uploaded)
    return table.about


@router.post("/iris", status_code=201)
async def upload_iris(hub: TheHub, visitor: TheVisitor) -> TableSummary:
    """Fisher's Iris flowers, as if you had uploaded them."""
    await hub.services.check_room("upload", visitor.quota)
    table = await hub.services.workers.run(lambda: packed(iris(), visitor.quota))
    await _keep(table, hub, visitor)
    return table.about


@router.get("/{id}")
async def describe(id: str, hub: TheHub) -> TableSummary:
    try:
        return await hub.services.workers.run(lambda: summarize(TableId(id).contents))
    except Refused:
        raise _missing() from None


@router.post("/{id}/kept")
async def kept(id: str, choice: ColumnChoice, hub: TheHub) -> Kept:
    """How many rows a choice of columns keeps. It changes nothing."""
    await describe(id, hub)
    data = TableData.model_validate({"table": id, **dict(choice)})
    return await hub.services.workers.run(lambda: kept_by(data))


@router.delete("/{id}", status_code=204)
async def remove(id: str, hub: TheHub, visitor: TheVisitor) -> None:
    """Only with the cookie of the visitor who uploaded it. Runs keep their copies."""
    workers, store = hub.services.workers, hub.services.store
    if not (is_id(id) and await workers.store(lambda: store.delete(id, "upload", visitor.id), visitor.quota)):
        raise _missing()


async def _keep(table: Packed, hub: Hub, visitor: TheVisitor) -> None:
    record = Record(visitor.id, visitor.quota, table.about.id, "upload")
    await hub.services.workers.store(lambda: hub.services.store.save(record, table.json, {}), visitor.quota)


def _missing() -> NotFound:
    return NotFound("There is no table with this id. It may have been deleted, or have expired.")


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    hub: Hub = app.state.hub

    def fetch(id: str) -> Table | None:
        loaded = hub.services.store.load(id, "upload")
        return restored(id, json_text.loads(loaded.head)) if loaded else None

    app.state.readers = asyncio.Semaphore(AT_ONCE)
    table_stores.append(fetch)
    yield
    table_stores.remove(fetch)


router.lifespan_context = _lifespan
