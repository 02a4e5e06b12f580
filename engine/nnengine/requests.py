"""What can be asked of a run."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from nnengine import limits
from nnengine.config import Label, Model, Whole

Amount = Annotated[Whole, Field(ge=0, le=10**15)]
InputRow = Annotated[tuple[Label, ...], Field(min_length=1, max_length=limits.INPUTS, fail_fast=True)]


class _OneOfTwo(Model):
    @model_validator(mode="after")
    def _exactly_one(self) -> Self:
        if sum(value is not None for _, value in self) != 1:
            raise ValueError("Give either " + " or ".join(type(self).model_fields))
        return self


class Length(_OneOfTwo):
    """How long to train."""

    epochs: Amount | None = None
    steps: Amount | None = None
    """Single updates."""


class Point(_OneOfTwo):
    """A moment in a run."""

    epoch: Amount | None = None
    step: Amount | None = None


class Inputs(Model):
    inputs: Annotated[tuple[InputRow, ...], Field(min_length=1, max_length=limits.ROWS, fail_fast=True)]
    """One row for each example, in the data's own units. A table's text input is given as its label."""
