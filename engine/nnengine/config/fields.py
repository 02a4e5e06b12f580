"""The kinds of value that settings and requests hold, and the model that they all build on."""

from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Discriminator,
    Field,
    Tag,
    model_validator,
)

from nnengine import limits
from nnengine.errors import unknown_field
from nnengine.tables.examples import has_rows

Whole = Annotated[int, Field(strict=True)]
Real = Annotated[float, Field(strict=True, allow_inf_nan=False)]
Flag = Annotated[bool, Field(strict=True)]
Number = Annotated[Real, Field(ge=-limits.LARGEST_NUMBER, le=limits.LARGEST_NUMBER)]
Seed = Annotated[Whole, Field(ge=0, le=2**32 - 1)]
Count = Annotated[Whole, Field(ge=1, le=10**12)]
Formula = Annotated[str, Field(strict=True, max_length=limits.FORMULA_LENGTH)]
Row = Annotated[tuple[Number, ...], Field(min_length=1, max_length=limits.INPUTS, fail_fast=True)]
Rows = Annotated[tuple[Row, ...], Field(min_length=1, max_length=limits.ROWS, fail_fast=True)]
Label = Annotated[
    Annotated[Number, Tag("<number>")] | Annotated[str, Field(max_length=limits.TEXT_LENGTH), Tag("<text>")],
    Discriminator(lambda value: "<text>" if isinstance(value, str) else "<number>"),
]
Name = Annotated[str, Field(strict=True, max_length=limits.TEXT_LENGTH)]
Names = Annotated[
    Annotated[Name, Tag("<one>")]
    | Annotated[tuple[Name, ...], Field(min_length=1, max_length=limits.TARGETS), Tag("<several>")],
    Discriminator(lambda value: "<several>" if isinstance(value, list | tuple) else "<one>"),
    AfterValidator(lambda names: names[0] if isinstance(names, tuple) and len(names) == 1 else names),
]
TargetRow = Annotated[tuple[Number, ...], Field(min_length=1, max_length=limits.TARGETS, fail_fast=True)]
Targets = Annotated[
    Annotated[tuple[Label, ...], Field(max_length=limits.ROWS, fail_fast=True), Tag("<labels>")]
    | Annotated[tuple[TargetRow, ...], Field(max_length=limits.ROWS, fail_fast=True), Tag("<rows>")],
    Discriminator(lambda targets: "<rows>" if has_rows(targets) else "<labels>"),
]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @model_validator(mode="before")
    @classmethod
    def _known_and_plain(cls, given: Any) -> Any:
        """An unknown field is told the known ones, and arrays and tensors become Python's."""
        if not isinstance(given, dict):
            return given
        if unknown := [name for name in given if name not in cls.__pydantic_fields__]:
            raise unknown_field(str(unknown[0]), cls.__pydantic_fields__)
        return {k: v.tolist() if hasattr(v, "tolist") else v for k, v in given.items()}
