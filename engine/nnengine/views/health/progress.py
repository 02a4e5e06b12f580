"""What the loss curve says about a run since its last edit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nnengine.backends import Matrix
from nnengine.errors import figure
from nnengine.registries.heads import head_at
from nnengine.runs.curves import COLUMNS, EPOCH, STEP
from nnengine.runs.run import Run
from nnengine.training.setup import Setup

TRAIN = COLUMNS.index("train_loss")
FIRST_REVIEW = 20  # epochs after an edit
REVIEW_GROWTH = 1.25
FALL, BRISK = 0.02, 0.3  # shares of the loss; the second is scaled by its level


def guessing_loss(setup: Setup) -> float:
    """The training loss of the best answer that ignores the inputs."""
    Y = setup.Y[setup.watched(setup.dataset.train)]
    mean = Y.mean(axis=0)
    if setup.head.normalised:
        logits = [np.log(np.maximum(mean, 1e-12))]
    else:
        inverses = [np.log(mean / (1 - mean)), np.arctanh(mean)]
        logits = [mean, np.median(Y, axis=0), *np.nan_to_num(inverses).clip(-30, 30)]
    losses = [head_at(setup.head, np.broadcast_to(z, Y.shape), Y)[1].mean(axis=0) for z in logits]
    # Equal targets leave nothing to learn, and no scale to judge by.
    return max(float(np.min(losses, axis=0).sum()), 1e-3)


@dataclass
class Progress:
    """The curve is reviewed each time that the run grows by a quarter, so no single epoch can turn a verdict."""

    guess: float
    latest: Matrix  # the curves' rows since the last edit, ending now
    reviewed: Matrix  # those up to the last review; none before the first
    held_out: str  # the set on which overfitting is judged

    @classmethod
    def of(cls, run: Run) -> "Progress":
        rows = run.curves.rows
        past = rows[(rows[:, STEP] >= run.edited_at) & (rows[:, STEP] < run.step)]
        latest = np.vstack([past, run.point()])
        age = latest[:, EPOCH] - latest[0, EPOCH]
        reviews = np.floor(np.log(max(age[-1], 1) / FIRST_REVIEW) / np.log(REVIEW_GROWTH))
        reviewed = latest[age <= np.floor(FIRST_REVIEW * REVIEW_GROWTH**reviews)]
        reviewed = reviewed[: 0 if reviews < 0 or len(reviewed) < 6 else None]
        return cls(guessing_loss(run.setup), latest, reviewed, run.setup.dataset.judged_on or "test")

    @property
    def loss(self) -> float:
        return float(self.latest[-1, TRAIN])

    @property
    def in_words(self) -> str:
        """For a loss that is too high, to begin a sentence that says why."""
        verb = "falls only slowly, and is at" if self.is_falling else "stays near"
        return f"The loss {verb} {figure(self.loss, 3)}"

    @property
    def is_early(self) -> bool:
        return not len(self.reviewed)

    @property
    def updates(self) -> float:
        return float(np.ptp(self.reviewed[:, STEP]))

    @cached_property
    def _sixths(self) -> list[Matrix]:
        return np.array_split(self.reviewed[:, TRAIN], 6)

    @cached_property
    def level(self) -> float:
        """The loss at the review, as a share of a guess's."""
        return (self.loss if self.is_early else float(np.median(self._sixths[5]))) / self.guess

    @cached_property
    def has_broken_through(self) -> bool:
        """It has fallen so far since the review that the review is out of date."""
        return bool(self.latest[-5:, TRAIN].max() < 0.75 * min(self.level, 1) * self.guess)

    @property
    def is_falling(self) -> bool:
        return self._fell_by(FALL)

    @property
    def is_brisk(self) -> bool:
        """It falls fast enough, for its height, to be left alone."""
        return self._fell_by(max(FALL, BRISK * min(self.level, 0.6)))

    def _fell_by(self, share: float) -> bool:
        """In the last third of the run, and by more than its own noise could explain."""
        earlier, lately = np.median(self._sixths[3]), np.median(self._sixths[5])
        return bool(earlier - lately > max(share * earlier, self.bounce * self.guess))

    @cached_property
    def bounce(self) -> float:
        """The mean rise from one point of the curve to the next in its later half, as a share of a guess's loss."""
        return float(np.maximum(np.diff(np.concatenate(self._sixths[3:])), 0).mean()) / self.guess

    @cached_property
    def overfitting(self) -> tuple[float, float, float] | None:
        """The epoch of the best held-out loss, that loss and the latest, if it rose as the training loss fell."""
        rows, held = self.reviewed, COLUMNS.index(f"{self.held_out}_loss")
        if len(rows) < FIRST_REVIEW or np.isnan(rows[-1, held]):
            return None
        parts = np.array_split(rows, min(len(rows) // 4, 24))
        medians = np.array([np.median(part, axis=0) for part in parts])
        best, now = medians[medians[:, held].argmin()], medians[-1]
        worse = now[held] > max(1.15 * best[held], best[held] + 0.1 * self.guess)
        if worse and now[TRAIN] < best[TRAIN] and now[TRAIN] < 0.75 * now[held]:
            return best[EPOCH], best[held], now[held]
        return None
