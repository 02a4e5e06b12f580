"""How a server is set up, and its limits."""

from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path

MB = 1_000_000
BODY = 21 * MB  # a 20 MB upload, with its wrapping
LARGE_BODIES = {
    "weights": 32 * MB,
    "import": 300 * MB,
}  # by the path's last word; these grow with the network
MESSAGE = 1 * MB  # on the WebSocket
SHOWN_UNITS = 32  # of a layer, in frames and on the page; the rest are only counted
# Plotly needs inline styles and data: images.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
    "object-src 'none'; base-uri 'none'; form-action 'self'"
)


@lru_cache  # it is asked for every frame
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _user_folder() -> Path:
    from platformdirs import user_data_path  # a browser has none

    return user_data_path("nnplayground", appauthor=False)


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    for_class: bool = False
    url: str | None = None  # where a proxy shows it, such as https://school.example/playground/
    secret: str | None = None
    teacher_key: str | None = None  # whoever has it can lead the class
    public: bool = False  # others may connect without a secret
    data_dir: Path = field(default_factory=_user_folder)
    database: str | None = None  # the URL of a database that several servers share
    lessons: Path | None = None  # a teacher's own
    dask: str | None = None  # the address of the scheduler that runs sweeps
    megabits: float = 40.0  # a second, for all streams together, when shared

    sessions: int = 1000  # in memory
    sessions_each: int = 250
    sessions_each_shared: int = 30
    stored_each_shared: int = 200  # runs; and as many snapshots, and uploads
    stored_bytes_each_shared: int = 500 * MB  # of each of the three
    uploaded_bytes: int = 4000 * MB  # by all visitors together
    memory: int = 2000 * MB  # of all the sessions in memory
    past_in_memory: bool = False  # a run's older past stays there, even once the store has it
    train_seconds: float = 30.0
    idle_seconds: float = 600.0  # before a session leaves memory
    save_seconds: float = 4.0  # between saves while it trains
    flat_out_share: float = 1 / 8  # of the time, that frames may take from training flat out
    flat_out_resolution: int = 160  # of the page's boundary, at most, meanwhile
    unnamed_days: float = 30.0  # before an unnamed run that nobody opens is deleted
    deleted_days: float = 7.0  # for which a deleted run can be restored

    @property
    def shared(self) -> bool:
        """Whether it serves several people, who must be kept apart."""
        return self.for_class or bool(self.url or self.secret) or not is_loopback(self.host)
