"""The sections that say how the network trains, and when it stops."""

from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from pydantic import (
    Field,
)

from nnengine.config.fields import (
    Count,
    Flag,
    Model,
    Number,
    Real,
    Whole,
)
from nnengine.registries.optimizers import OPTIMIZERS
from nnengine.registries.schedules import SCHEDULES

if TYPE_CHECKING:
    OptimizerName: TypeAlias = str
    ScheduleName: TypeAlias = str
else:
    OptimizerName, ScheduleName = Literal[*OPTIMIZERS], Literal[*SCHEDULES]


class Training(Model):
    """How the weights are updated."""

    optimizer: OptimizerName = "sgd"
    """How a gradient becomes a step."""
    learning_rate: Real = Field(0.03, ge=0, le=1e6)
    """The size of each step down the gradient."""
    schedule: ScheduleName = "constant"
    """How the learning rate changes, counting from the epoch in which the schedule was chosen."""
    warmup_epochs: Whole = Field(10, ge=1, le=10**9)
    """The epochs over which a warm-up raises the rate."""
    decay_epochs: Whole = Field(100, ge=1, le=10**9)
    """The epochs between a step schedule's drops, or over which a cosine falls."""
    decay_factor: Real = Field(0.1, ge=0, le=1)
    """The share of the rate that is left after each drop, or at the end of the cosine."""
    momentum: Real = Field(0.9, ge=0, lt=1)
    """How much of the last direction Momentum, Adam and AdamW keep."""
    weight_decay: Real = Field(0.01, ge=0, le=1e6)
    """AdamW shrinks each weight by the rate times this at every update, whatever its gradient."""
    clip_norm: Annotated[Real, Field(gt=0, le=1e6)] | None = None
    """A longer gradient is scaled down to this length; empty (null) for no clipping."""
    batch_size: Count | None = 10
    """Examples in each update; empty (null) for the whole set."""
    shuffle: Flag = True
    """Take the examples in a new order each epoch."""
    l1: Real = Field(0.0, ge=0, le=1e6)
    """The penalty l1 |w|, which drives useless weights to exactly 0."""
    l2: Real = Field(0.0, ge=0, le=1e6)
    """The penalty l2 w²/2, which keeps weights small."""
    precision: Literal["float64", "float32"] = "float64"
    """The numbers that training works in; float32 is up to twice as fast on wide networks."""

    @property
    def decay_in_use(self) -> float:
        """The weight decay, for an optimiser that has one."""
        return self.weight_decay if OPTIMIZERS[self.optimizer].decays else 0.0

    @property
    def shrinks_weights(self) -> bool:
        return bool(self.l1 or self.l2 or self.decay_in_use)


class Stop(Model):
    """When training pauses by itself. The rules are checked after each epoch."""

    epoch: Count | None = None
    """Pause on reaching this epoch."""
    loss: Annotated[Number, Field(ge=0)] | None = None
    """Pause when the training loss is at most this."""
    patience: Count | None = None
    """Pause after this many epochs without a better validation loss, or test loss if there is no validation share."""
