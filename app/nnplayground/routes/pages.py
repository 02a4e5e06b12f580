"""The pages, and Plotly."""

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, Response

from nnengine.sweeps.measures import MEASURES
from nnengine.sweeps.settings import DOTTED
from nnplayground.assets import PLOTLY, plotly_script, templates
from nnplayground.examples import examples
from nnplayground.routes.given import TheHub
from nnplayground.thumbnails import thumbnails

router = APIRouter(include_in_schema=False)


@router.get("/")
def playground(hub: TheHub) -> HTMLResponse:
    page = templates().get_template("playground.html")
    return HTMLResponse(page.render(thumbnails=thumbnails(), settings=hub.services.settings))


@router.get("/experiments")
def experiments() -> HTMLResponse:
    page = templates().get_template("experiments.html")
    return HTMLResponse(page.render(examples=examples(), fields=DOTTED, measures=MEASURES))


@router.get(f"/{PLOTLY}")
def plotly(request: Request) -> Response:
    compressed = "gzip" in request.headers.get("accept-encoding", "")
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    headers |= {"Content-Encoding": "gzip"} if compressed else {}
    return Response(plotly_script(compressed), headers=headers, media_type="text/javascript")
