"""Taking a session's model away. The work is done on a fork, so that training goes on meanwhile."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request
from fastapi.responses import PlainTextResponse, Response

from nnengine.export import FORMATS, gif, onnx_contents, png, written
from nnengine.runs import Run
from nnplayground.sessions.session import Session
from nnplayground.tables.prediction import Answering
from nnplayground.web.recipes import curl_commands, python_commands
from nnplayground.web.routes.dependencies import TheSession, session_router
from nnplayground.web.routes.readings import TheSlice
from nnplayground.web.routes.tables import TheUpload, reading
from nnplayground.web.run_keys import authorization_for

router = session_router("Exports")

_PICTURES = {"png": png, "gif": gif}


async def _made(name: str, session: Session, make: Callable[[Run], bytes]) -> Response:
    def forked(run: Run) -> Run:
        if name == "gif":
            run.past()  # brings its frames into memory; a fork leaves out those that are only in the store
        return run.fork()

    run = await session.read(forked)
    content = await session.services.workers.run(lambda: make(run), asker=session.quota)
    return _download(content, FORMATS[name].file_name, FORMATS[name].media_type)


def _add_export(name: str) -> None:
    file_name, _, make = FORMATS[name]

    async def export(session: TheSession) -> Response:
        return await _made(name, session, make)

    async def export_picture(session: TheSession, wanted: TheSlice) -> Response:
        return await _made(name, session, lambda run: _PICTURES[name](run, wanted))

    answer = export_picture if name in _PICTURES else export
    router.add_api_route(f"/export/{name}", answer, name=f"export_{name}", summary=f"Download {file_name}")


for _name in FORMATS:
    if _name not in ("json", "onnx"):  # the run file needs the future too, and is with the saved runs
        _add_export(_name)


@router.get("/export/onnx", summary="Download network.onnx")
async def export_onnx(session: TheSession) -> Response:
    run, workers = await session.read(Run.fork), session.services.workers
    contents = await workers.run(lambda: onnx_contents(run), asker=session.quota)
    content = await workers.isolated(partial(written, contents))  # importing onnx holds the GIL for a second
    return _download(content, FORMATS["onnx"].file_name, FORMATS["onnx"].media_type)


@router.post("/export/predictions")
async def predictions(session: TheSession, upload: TheUpload, request: Request) -> Response:
    """Send a table that has the inputs' columns, and get it back as CSV with the network's answers."""
    run, content = await session.read(Run.fork), await upload.file.read()
    answered = await reading(request, Answering(run, content, upload.dialect), content)
    return _download(answered, "predictions.csv", "text/csv")


@router.get("/recipe/{language}", response_class=PlainTextResponse)
async def recipe(
    session: TheSession,
    request: Request,
    language: Literal["curl", "python"],
    home: Annotated[
        str | None, Query(max_length=2000, pattern=r"^https?://[!-~]+/$", description="The page's address.")
    ] = None,
) -> str:
    """Commands that start a new session with this one's config, and train it as far; or 100 epochs."""
    write = curl_commands if language == "curl" else python_commands
    address, authorization = home or str(request.base_url), await authorization_for(session)
    return await session.read(lambda run: write(run.config, address, run.epoch or 100, authorization))


def _download(content: bytes, file_name: str, media_type: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{file_name}"'}
    return Response(content, headers=headers, media_type=media_type)
