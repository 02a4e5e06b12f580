"""How a server is set up, and its limits."""

from dataclasses import dataclass, field
from pathlib import Path

from platformdirs import user_data_path

MB = 1_000_000
BODY = 21 * MB  # a 20 MB upload, with its wrapping
LARGE_BODY = 160 * MB  # weights and run files, which grow with the network
MESSAGE = 1 * MB  # on the WebSocket


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    data_dir: Path = field(default_factory=lambda: user_data_path("nnplayground", appauthor=False))
    lessons: Path | None = None  # a teacher's own
    dask: str | None = None  # the address of the scheduler that runs sweeps
    sessions_each: int = 250  # in memory, for one visitor
    sessions: int = 1000
    memory: int = 2000 * MB  # of all the sessions in memory
    train_seconds: float = 30.0
    idle_seconds: float = 600.0  # before a session leaves memory
    save_seconds: float = 2.0  # between saves while it trains
    unnamed_days: float = 30.0  # before an unnamed run that nobody opens is deleted
