"""An experiment's trials in the store, for a host that ends with its page.

Trials are deterministic, so this is only a cache. It is named for the experiment and for the build that ran it.
"""

from contextlib import suppress
from hashlib import sha256
from math import inf

from nnengine.sweeps import Outcome, Sweep
from nnplayground.errors import Moved, StoreFailed
from nnplayground.sessions.services import Services
from nnplayground.storage.runs import Record


class KeptTrials:
    def __init__(self, services: Services, build: str, sweep: Sweep) -> None:
        self._services = services
        name = sha256(f"{build} {sweep.model_dump_json()}".encode()).hexdigest()[:32]
        self._record = Record("", "", name, "trials")
        self._count, self._saved_at = 0, -inf

    async def load(self) -> list[Outcome]:
        store, id, parts = self._services.store, self._record.id, []
        with suppress(StoreFailed):
            if loaded := await self._services.workers.store(lambda: store.load(id, "trials")):
                self._record = loaded.record
                parts = [store.part(id, key) for key in sorted(loaded.keys, key=int)]
        outcomes = [Outcome.model_validate_json(part) for part in parts if part]
        self._count = len(outcomes)
        return outcomes

    async def save_if_due(self, outcomes: list[Outcome]) -> None:
        if self._services.clock.now() - self._saved_at >= self._services.settings.save_seconds:
            await self.save(outcomes)

    async def save(self, outcomes: list[Outcome]) -> None:
        """`outcomes` are those that were loaded, and then those that have ended since."""
        new = {str(each.number): each.model_dump_json().encode for each in outcomes[self._count :]}
        self._count, self._saved_at = len(outcomes), self._services.clock.now()
        if new:
            with suppress(Moved, StoreFailed):  # Moved: another tab keeps the same trials
                await self._services.workers.store(lambda: self._services.store.save(self._record, b"", new))
