"""The server's experiments: admitting them, running their trials, and letting old ones go."""

import asyncio
import logging
import time
from collections.abc import Callable, Iterator
from functools import partial
from secrets import token_hex
from typing import Literal, TypeVar

from nnengine.errors import Refused
from nnengine.sweeps import WORK, Findings, Outcome, Plan, Sweep, Task, Trial
from nnplayground.errors import NotFound, TooMany
from nnplayground.experiments.kept_trials import KeptTrials
from nnplayground.host import Host
from nnplayground.sessions.hub import Hub
from nnplayground.settings import MB

T = TypeVar("T")
Status = Literal["running", "finished", "cancelled", "failed"]

LOCAL_WORK = 3e12  # products: ten to twenty minutes of one core
RUNNING_EACH = 3
RUNNING_WITHOUT_COOKIES = 24  # scripts and embedded pages all count as one visitor
RUNNING = 64
MEMORY = 800 * MB  # of all experiments
MEMORY_EACH = 400 * MB
KEPT = 300

log = logging.getLogger("nnplayground")


class Job:
    def __init__(self, plan: Plan, quota: str, holder: str | None, kept: KeptTrials | None) -> None:
        self.id, self.plan, self.quota, self.kept = token_hex(16), plan, quota, kept
        self.holder = holder  # on a shared server, the only visitor whom it answers
        self.outcomes: list[Outcome] = []  # in the order in which they ended
        self.status: Status = "running"
        self.message: str | None = None
        self.used = time.monotonic()
        self.ended = asyncio.Event()

    def findings(self) -> Findings:
        """A copy, which a thread can read while trials go on."""
        return Findings(self.plan, self.outcomes)

    def end(self, status: Status, message: str | None = None) -> None:
        if self.status == "running":
            self.status, self.message = status, message
            self.ended.set()


class Sweeps:
    def __init__(self, hub: Hub, host: Host) -> None:
        self.hub, self.workers, self.cluster, self.build = hub, host.workers, host.cluster, host.build
        self.jobs: dict[str, Job] = {}
        # All experiments together queue one slice for each core, so a live session never waits for more.
        self._turns = asyncio.Semaphore(self.workers.lanes)
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self, sweep: Sweep, quota: str) -> Job:
        await self.hub.ready.wait()
        self._check_room(quota)
        holder = quota if quota and self.hub.services.settings.shared else None
        plan = await self.workers.run(
            lambda: Plan(sweep, WORK if self.cluster else LOCAL_WORK, MEMORY_EACH), asker=holder
        )
        job = Job(
            plan, quota, holder, KeptTrials(self.hub.services, self.build, sweep) if self.build else None
        )
        job.outcomes += await job.kept.load() if job.kept else []
        self._check_room(quota, plan.size)
        self.jobs[job.id] = job
        self._forget_the_oldest()
        task = asyncio.create_task(self._run(job))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return job

    def get(self, id: str, asker: str) -> Job:
        if not (job := self.jobs.get(id)) or job.holder not in (None, asker):
            raise NotFound(
                "There is no experiment with this id. Start it again: the same fields give the same results."
            )
        job.used = time.monotonic()
        return job

    def delete(self, job: Job) -> None:
        job.end("cancelled")
        self.jobs.pop(job.id, None)

    async def close(self) -> None:
        for job in self.jobs.values():
            job.end("cancelled")
        await asyncio.gather(*self._tasks)

    async def _run(self, job: Job) -> None:
        ended = {outcome.number for outcome in job.outcomes}
        tasks = (job.plan.task(number) for number in range(job.plan.total) if number not in ended)
        try:
            if self.cluster:
                await self.cluster(tasks, job.outcomes.append, job.ended)
            else:
                await asyncio.gather(
                    *(self._lane(job, tasks) for _ in range(1 if job.holder else self.workers.lanes))
                )
        except Exception as error:
            log.warning("An experiment failed: %r", error)
            job.end("failed", str(error) if isinstance(error, Refused) else f"A trial failed: {error!r}.")
        if job.kept:
            await job.kept.save(job.outcomes)
        job.end("finished")

    async def _lane(self, job: Job, tasks: Iterator[Task]) -> None:
        while job.status == "running" and (task := next(tasks, None)):
            trial = await self._in_turn(job, partial(Trial, task))
            while job.status == "running" and await self._in_turn(job, trial.advance):
                pass
            outcome = await self._in_turn(job, trial.outcome)
            if job.status == "running":
                job.outcomes.append(outcome)
            if job.kept:
                await job.kept.save_if_due(job.outcomes)

    async def _in_turn(self, job: Job, work: Callable[[], T]) -> T:
        """In a class, a visitor's experiments and sessions together get one slice in each round."""
        async with self._turns:
            return await self.workers.slice(work, asker=job.holder)

    def _check_room(self, quota: str, size: int = 0) -> None:
        running = [job for job in self.jobs.values() if job.status == "running"]
        most = RUNNING_EACH if quota else RUNNING_WITHOUT_COOKIES
        if sum(job.quota == quota for job in running) >= most:
            raise TooMany(f"You have {most} experiments running, which is the limit. Cancel one, or wait.")
        if size + sum(job.plan.size for job in running) > MEMORY:
            raise TooMany(
                f"Running experiments fill the {MEMORY // MB} MB that they may use. Try again later."
            )
        if len(running) >= RUNNING:
            raise TooMany(
                f"The server is running {RUNNING} experiments, which is the limit. Try again later."
            )

    def _forget_the_oldest(self) -> None:
        """Whoever keeps the most gives way first, so that one visitor cannot push out the others."""
        while len(self.jobs) > KEPT or sum(job.plan.size for job in self.jobs.values()) > MEMORY:
            if not (ended := [job for job in self.jobs.values() if job.status != "running"]):
                return
            held = {job.quota: 0 for job in ended}
            for job in ended:
                held[job.quota] += job.plan.size + MEMORY // KEPT
            del self.jobs[max(ended, key=lambda job: (held[job.quota], -job.used)).id]
