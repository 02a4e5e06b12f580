"""Sharing frames out among viewers: as a server fills, detail and frame rate drop before anything fails."""

from typing import NamedTuple

from nnplayground.settings import Settings

FASTEST, SMOOTH, FAIR, SLOWEST = 60.0, 30.0, 10.3, 2.0  # frames a second, each
_FEW = 4  # viewers, who cannot be why a server is busy
_FRAMES = 1200  # a second, in all: a first guess at what one process makes in comfort
_BUSY = 0.55  # the share of its time for which the event loop may work; beyond it, controls start to queue
_BESIDE_A_LECTURE = 0.06  # of the network, at least, so that the teacher's own picture stays sharp
_LAG = 0.045  # seconds by which the event loop may run late
_GAP = 0.07  # seconds by which a frame may come late, and still be one of a quick succession


class Contents(NamedTuple):
    """What one frame holds. The page keeps whatever it leaves out from the last that had it."""

    resolution: int
    network: bool = True
    figures: bool = True  # the metrics and the history
    spread: bool = True


class Detail(NamedTuple):
    """The resolution, and the number of frames from one that has each part to the next."""

    resolution: int
    network: int = 1
    figures: int = 1
    spread: int = 1


class Thinning:
    """Chooses the contents of one stream's frames. Only frames that come in quick succession leave anything out."""

    def __init__(self) -> None:
        self._count, self._last = 0, 0.0

    def start_again(self) -> None:
        """The next frame is whole."""
        self._count = 0

    def next(self, detail: Detail, now: float, frame_seconds: float) -> Contents:
        n = self._count if now - self._last < frame_seconds + _GAP else 0
        self._count, self._last = n + 1, now
        return Contents(detail.resolution, *(n % every == 0 for every in detail[1:]))


# The page writes its figures only five times a second, so they can be rarer than the network.
FULL, LEAN, LAGGING = Detail(160), Detail(160, 1, 6, 6), Detail(160, 2, 6, 6)
LESS, LEAST = Detail(44, 2, 6, 6), Detail(24, 8, 8, 16)
_FULL_BYTES, _LESS_BYTES = 8000, 3500  # for a frame of the default network, with room for the events


class FrameThrottle:
    def __init__(self, settings: Settings, resolution: float = 0.0) -> None:
        """A timer can be `resolution` seconds late on an idle machine, and that is no sign of load."""
        self._resolution = resolution
        self._bytes = settings.megabits * 1e6 / 8 if settings.shared else float("inf")
        self._capacity = float(_FRAMES)
        self._backoff = 1.0  # below 1 while the event loop runs late
        self.lag = 0.0
        self.frames = self.bytes_sent = 0
        self.followers = 0  # of a lecture, whose frames are made once and so cost only bytes
        self.review(0, 0.0, 0.0)

    def review(self, watching: int, lag: float, busy: float) -> None:
        """Called a few times a second, with the number of viewers whose sessions are training."""
        lag = max(lag - self._resolution, 0.0)
        lasting, self.lag = min(lag, self.lag), lag  # one hiccup is no reason to slow everyone down
        if watching <= _FEW:
            self._capacity = _FRAMES
        else:
            strain = max(busy + lag / _LAG, 0.01)  # time spent waiting for the GIL shows only as lag
            wanted = self._capacity * min(max(_BUSY / strain, 0.85), 1.05)
            self._capacity = min(max(wanted, FAIR * watching), max(FASTEST * watching, _FRAMES))
        if lasting > _LAG and watching > _FEW:
            self._backoff = max(self._backoff * max(0.97 - lasting, 0.5), 0.05)
        else:
            self._backoff = min(self._backoff + 0.03, 1.0)
        share = max(watching / (watching + self.followers), _BESIDE_A_LECTURE) if self.followers else 1.0
        self.bytes_each = self._bytes * share / max(watching, 1)  # a second
        self._viewers_bytes = self._bytes * share if self.followers else 0.0
        rate = min(self._capacity / max(watching, 1), max(self.bytes_each / _LESS_BYTES, SMOOTH), FASTEST)
        rate = max(rate * self._backoff, SLOWEST)
        self.frame_seconds = 1 / rate
        if rate > self.bytes_each / _LESS_BYTES or watching > 60:
            self._detail = LEAST
        else:
            self._detail = LESS if rate > self.bytes_each / _FULL_BYTES or watching > 16 else FULL

    @property
    def followers_bytes(self) -> float:
        """A second, for all of them together."""
        return self._bytes - self._viewers_bytes

    def detail(self, running: bool, most: Detail = FULL) -> Detail:
        """A paused run's frame may be its last for a long time, so it is always whole."""
        if not running:
            return Detail(max(self._detail.resolution, LESS.resolution))
        return most if self._detail is FULL else self._detail
