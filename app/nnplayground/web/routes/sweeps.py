"""Experiments: many runs, with one or two settings varied."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, Body, Depends, FastAPI, Path, Query, Request
from fastapi.responses import Response

from nnengine.config import Config
from nnengine.requests import Length
from nnengine.results import Result
from nnengine.sweeps import (
    MEASURES,
    Chart,
    Findings,
    MeasureName,
    Outcome,
    Summary,
    Sweep,
    loss_chart,
    measure_chart,
)
from nnplayground.errors import NotFound
from nnplayground.experiments.manager import Job, Status, Sweeps
from nnplayground.web.routes.dependencies import TheVisitor, api_router

_EXAMPLE = {"config": {"data": {"name": "xor"}}, "vary": {"width": [2, 4, 8]}, "seeds": 20, "epochs": 100}


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    app.state.sweeps = Sweeps(app.state.hub, app.state.host)
    yield
    await app.state.sweeps.close()


async def _sweeps(request: Request) -> Sweeps:
    sweeps: Sweeps = request.app.state.sweeps
    return sweeps


TheSweeps = Annotated[Sweeps, Depends(_sweeps)]


async def _job(
    id: Annotated[str, Path(description="The experiment's id.")], sweeps: TheSweeps, visitor: TheVisitor
) -> Job:
    return sweeps.get(id, visitor.id)


TheJob = Annotated[Job, Depends(_job)]
Wait = Annotated[float, Query(ge=0, le=30, description="Seconds to wait for it to end before answering.")]


class Varied(Result):
    name: str
    values: list[str]


class Progress(Result):
    id: str
    status: Status
    message: str | None
    """Why it failed."""
    notes: list[str]
    """What a reader of the results should know, such as that a setting made no difference."""
    done: int
    total: int
    seeds: int
    axes: list[Varied]
    cases: list[Summary]
    """The last axis varies fastest."""
    trials: list[Outcome]
    """In the order in which they ended, from `since` on."""


class Charts(Result):
    """Plotly figures, and each trial's measure as people read it."""

    measure: str
    label: str
    loss: Chart
    spread: Chart
    medians: list[str]
    """For each case."""
    written: dict[int, str]
    """By the trial's number."""


class Recipe(Result):
    """A session with this config, trained for this long, is the trial."""

    config: Config
    length: Length


routes = api_router("Experiments", "/sweeps")


async def progress(sweeps: Sweeps, job: Job, since: int = 0, wait: float = 0) -> Response:
    with suppress(TimeoutError):
        await asyncio.wait_for(job.ended.wait(), wait)
    status, findings, plan = job.status, job.findings(), job.plan

    def written() -> str:
        return Progress(
            id=job.id,
            status=status,
            message=job.message,
            notes=findings.notes(),
            done=len(findings.outcomes),
            total=plan.total,
            seeds=plan.sweep.seeds,
            axes=[Varied(name=axis.name, values=axis.values) for axis in plan.axes],
            cases=findings.summary(),
            trials=findings.outcomes[since:],
        ).model_dump_json()

    return Response(await sweeps.workers.run(written, asker=job.holder), media_type="application/json")


@routes.post("", status_code=201, response_model=Progress)
async def start(
    sweep: Annotated[Sweep, Body(examples=[_EXAMPLE])], sweeps: TheSweeps, visitor: TheVisitor, wait: Wait = 0
) -> Response:
    """Start an experiment. Read it again for the trials that have ended since."""
    response = await progress(sweeps, await sweeps.start(sweep, visitor.quota), wait=wait)
    response.status_code = 201
    return response


@routes.get("/{id}", response_model=Progress)
async def read(
    job: TheJob,
    sweeps: TheSweeps,
    since: Annotated[int, Query(ge=0, le=10**9, description="Leave out this many trials.")] = 0,
    wait: Wait = 0,
) -> Response:
    """How far it has got, with each case's summary and each trial's outcome."""
    return await progress(sweeps, job, since, wait)


@routes.post("/{id}/cancel", response_model=Progress)
async def cancel(job: TheJob, sweeps: TheSweeps) -> Response:
    """Stop, and keep the trials that have ended."""
    job.end("cancelled")
    return await progress(sweeps, job)


@routes.delete("/{id}", status_code=204)
async def delete(job: TheJob, sweeps: TheSweeps) -> None:
    """Stop, and drop the results."""
    sweeps.delete(job)


@routes.get("/{id}/results.csv", response_class=Response)
async def results(job: TheJob, sweeps: TheSweeps) -> Response:
    """A row for each trial."""
    headers = {"Content-Disposition": 'attachment; filename="experiment.csv"'}
    return Response(
        await sweeps.workers.run(job.findings().csv, asker=job.holder), headers=headers, media_type="text/csv"
    )


@routes.get("/{id}/charts")
async def charts(
    job: TheJob,
    sweeps: TheSweeps,
    measure: MeasureName | None = None,
    column: Annotated[int, Query(description="Which value of the second setting the loss chart shows.")] = 0,
) -> Charts:
    """The spread of a measure, and the loss curves, as Plotly figures."""
    findings = job.findings()
    return await sweeps.workers.run(
        lambda: _charts(findings, findings.measure(measure), column), asker=job.holder
    )


@routes.get("/{id}/trials/{number}")
async def recipe(job: TheJob, number: int) -> Recipe:
    """The config and length that make this trial as a session."""
    if not 0 <= number < job.plan.total:
        raise NotFound(f"There is no trial {number}; there are {job.plan.total:,}, counted from 0.")
    task = job.plan.task(number)
    return Recipe(config=task.config, length=task.length)


def _charts(findings: Findings, name: str, column: int) -> Charts:
    measure, ranges = MEASURES[name], [case.measures.get(name) for case in findings.summary()]
    return Charts(
        measure=name,
        label=measure.label,
        loss=loss_chart(findings, column),
        spread=measure_chart(findings, name),
        medians=[measure.written(each.median if each else None) for each in ranges],
        written={outcome.number: measure.written(outcome.measures[name]) for outcome in findings.outcomes},
    )


router = APIRouter(lifespan=_lifespan)
router.include_router(routes)
