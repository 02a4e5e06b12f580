"""A name stays with the work that it was given to.

While that work is on a session's timeline, the session has the name. When the timeline leaves the work behind, a stored
copy of the work takes the name. When the timeline comes back to it, so does the name, unless the copy has been opened.
"""

from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from nnengine.errors import shown
from nnengine.io import Snapshot
from nnengine.runs import Place, Run
from nnplayground.errors import Problem, StoreFailed
from nnplayground.sessions.services import Services
from nnplayground.sessions.storing import Storing, summary, write
from nnplayground.storage.runs import Record


class _Copy(NamedTuple):
    id: str
    holder: str  # opening or deleting the copy changes its holder
    work: Place


class Naming:
    """Its methods are called in the run's turn."""

    def __init__(self, services: Services, storing: Storing, run: Run) -> None:
        saved = storing.record.session
        self._services, self._storing = services, storing
        self.work = Place(*saved.get("work", run.timeline.here))  # where the run was named, or last trained
        self._copies = [_Copy(id, holder, Place(*work)) for id, holder, *work in saved.get("copies", ())]
        self._returned: list[_Copy] = []

    @property
    def has_names(self) -> bool:
        return bool(self._storing.record.name or self._copies)

    def saved(self) -> dict[str, Any]:
        return {"work": list(self.work), "copies": [[id, holder, *work] for id, holder, work in self._copies]}

    def work_ahead(self, run: Run) -> str | None:
        """The named work's id, while the run is looking at an earlier moment."""
        is_ahead = (
            self._storing.record.name and self.work != run.timeline.here and run.timeline.is_ahead(self.work)
        )
        return str(self.work) if is_ahead else None

    async def follow(self, run: Run, before: Run) -> bool:
        """Call it once the run has changed, moved or trained. It says whether the session's name has changed."""
        record, is_on_line = self._storing.record, run.timeline.is_on_line
        name = record.name
        if name and not is_on_line(self.work):
            await self._leave_name_with(before)
        for copy in [each for each in self._copies if is_on_line(each.work)]:
            if not record.name:
                with suppress(StoreFailed):  # the name is safe with the copy
                    await self._take_name_from(copy)
        return record.name != name

    async def erase_copies(self) -> None:
        """Those whose names have come back. Call it once the session has been saved with its name."""
        store = self._services.store
        with suppress(StoreFailed):
            while self._returned:
                if found := await self._unopened(self._returned.pop()):
                    await self._services.workers.store(
                        partial(store.delete, found.id, "session", found.owner)
                    )

    async def _leave_name_with(self, run: Run) -> None:
        own, services = self._storing.record, self._services
        if not run.is_at(self.work):
            run = await services.workers.run(partial(run.as_it_is().go, str(self.work)))
        try:
            await services.check_room("session", own.quota)
            kept = Record(own.owner, own.quota, name=own.name, summary=summary(run))
            await write(services, kept, Snapshot(run))
        except StoreFailed as failure:
            raise Problem(
                f"{shown(own.name)} is unchanged, since it could not be kept: {failure.cause}."
            ) from None
        self._copies.append(_Copy(kept.id, kept.holder, self.work))
        self._storing.rename(None)

    async def _take_name_from(self, copy: _Copy) -> None:
        found = await self._unopened(copy)
        self._copies.remove(copy)
        if found:
            self.work = copy.work
            self._storing.rename(found.name)
            self._returned.append(copy)

    async def _unopened(self, copy: _Copy) -> Record | None:
        found = await self._services.workers.store(partial(self._services.store.find, copy.id))
        return found if found and (found.kind, found.holder) == ("session", copy.holder) else None
