"""Sharing frames out among viewers: as a server fills, detail and frame rate drop before anything fails."""

from nnplayground.settings import Settings

FASTEST, FAIR, SLOWEST = 60.0, 10.3, 2.0  # frames a second, each
_FRAMES = 1150  # a second, in all, that one process makes in comfort
_LAG = 0.045  # seconds by which the event loop may run late


class Crowd:
    def __init__(self, settings: Settings) -> None:
        self._bytes = settings.megabits * 1e6 / 8 if settings.shared else float("inf")
        self._ease = 1.0  # below 1 while the event loop runs late
        self.watching, self.lag = 0, 0.0
        self.frames = self.bytes_sent = 0
        self.review(0, 0.0)

    def review(self, watching: int, lag: float) -> None:
        """Called a few times a second, with the number of viewers whose sessions are training."""
        self.watching, self.lag = watching, lag
        if lag > _LAG and watching > 4:
            self._ease = max(self._ease * max(0.97 - lag, 0.5), 0.05)
        else:
            self._ease = min(self._ease + 0.03, 1.0)
        rate = min(max(_FRAMES / max(watching, 1), FAIR), FASTEST)
        self.frame_seconds = 1 / max(rate * self._ease, SLOWEST)
        self.bytes_each = self._bytes / max(watching, 1)  # a second
        # From 0 to 2: every frame whole; fewer pixels and tiles in every other frame; fewer still.
        frame_bytes = self.bytes_each * self.frame_seconds
        self.thinning = 2 if frame_bytes < 3500 or watching > 60 else int(frame_bytes < 8000 or watching > 16)
