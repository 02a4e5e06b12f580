"""What can be asked of a run."""

from typing import Annotated, Any, Self

from pydantic import (
    Field,
    TypeAdapter,
    ValidationError,
    ValidatorFunctionWrapHandler,
    field_validator,
    model_validator,
)

from nnengine import limits
from nnengine.config import Label, Model, Name, Number, Whole

Amount = Annotated[Whole, Field(ge=0, le=10**15)]
InputRow = Annotated[tuple[Label, ...], Field(min_length=1, max_length=limits.INPUTS, fail_fast=True)]
# The same rows, checked many times faster, since no Python runs for each value; but its complaints are vague.
_PlainRow = Annotated[
    tuple[Number | Name, ...], Field(min_length=1, max_length=limits.INPUTS, fail_fast=True)
]
_PLAIN_ROWS: TypeAdapter[Any] = TypeAdapter(
    Annotated[tuple[_PlainRow, ...], Field(min_length=1, max_length=limits.ROWS, fail_fast=True)]
)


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

    @field_validator("inputs", mode="wrap")
    @classmethod
    def _quickly(cls, given: Any, thoroughly: ValidatorFunctionWrapHandler) -> Any:
        try:
            return _PLAIN_ROWS.validate_python(given)
        except ValidationError:
            return thoroughly(given)
