"""The edit that learns from one example, as a student does by hand."""

from dataclasses import replace
from typing import Literal

import numpy as np

from nnengine import limits
from nnengine.edits.transfer import Edited
from nnengine.errors import Refused
from nnengine.training.descent import descended
from nnengine.training.example import Example
from nnengine.training.moment import Moment
from nnengine.training.setup import Setup
from nnengine.training.trainer import Trainer


class Descend(Example):
    """Make the update that training would make from a batch of just this example, without dropout."""

    op: Literal["descend"]

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        arrays = descended(Trainer(setup, moment), self.found(setup)).arrays
        if not (np.abs(arrays[0]).max() <= limits.LARGEST_NUMBER and np.isfinite(arrays).all()):
            raise Refused("That update would overflow the weights; lower training.learning_rate.")
        clock = moment.clock._replace(age=moment.clock.age + 1)
        return Edited(setup, replace(moment, arrays=arrays, clock=clock), "Learned from one example")
