"""The `data` section: a built-in set, points of your own, or columns of a table."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from nnengine import limits
from nnengine.config.fields import (
    Flag,
    Label,
    Model,
    Name,
    Names,
    Number,
    Real,
    Rows,
    Seed,
    Targets,
    Whole,
)
from nnengine.registries.datasets import DATASETS
from nnengine.registries.heads import Task
from nnengine.tables.examples import as_plain_data
from nnengine.tables.table import Table, TableId

if TYPE_CHECKING:
    DataName: TypeAlias = str
else:
    DataName = Literal[*DATASETS]

Range = tuple[Number, Number]
Spread = Annotated[Real, Field(gt=0)]
TestFraction = Annotated[Real, Field(ge=0, le=0.9, description="The share of points held out from training.")]
ValidationFraction = Annotated[
    Real,
    Field(
        ge=0,
        le=0.9,
        description="A further share held out, on which stopping rules and experiments choose, sparing the test.",
    ),
]
RowNumbers = Annotated[tuple[Whole, ...], Field(max_length=limits.ROWS, fail_fast=True)]


class NamedData(Model):
    """A built-in data set. What is left out takes that set's own default."""

    name: DataName = "circle"
    """The shape to learn."""
    samples: Whole = Field(500, ge=4, le=limits.ROWS)
    """How many points are drawn, for training and test together."""
    noise: Real = Field(0.0, ge=0, le=1)
    """How far points stray from the pure shape."""
    test_fraction: TestFraction = 0.5
    validation_fraction: ValidationFraction = 0.0
    classes: Whole | None = None
    """The number of classes, for the sets that let you choose."""
    seed: Seed = 0
    """Picks the random points and their split."""

    @model_validator(mode="before")
    @classmethod
    def _with_the_sets_defaults(cls, given: Any) -> Any:
        name = given.get("name", "circle") if isinstance(given, dict) else None
        if not isinstance(name, str) or not (named := DATASETS.get(name)):
            return given
        defaults = {"samples": named.samples, "noise": named.noise, "test_fraction": named.test_fraction}
        classes = (
            named.classes if named.most_classes and given.get("classes") is None else given.get("classes")
        )
        return defaults | given | {"classes": classes}

    @model_validator(mode="after")
    def _suits_the_set(self) -> Self:
        named = DATASETS[self.name]
        most = named.most_classes or named.classes
        if self.classes is not None and not named.classes <= self.classes <= most:
            allowed = f"{named.classes} to {most}" if named.most_classes else most or "none"
            raise ValueError(f"classes is {self.classes}; {self.name} has {allowed}")
        if named.fixed_samples and self.samples != named.samples:
            raise ValueError(f"samples is {self.samples}; {self.name} always has {named.samples}")
        if self.samples < (self.classes or 0):
            raise ValueError(f"samples is {self.samples}; {self.classes} classes need at least as many")
        return self


class _Length(int):
    def __repr__(self) -> str:
        return f"<{self:,} items>"


class _WithRows(Model):
    def __repr_args__(self) -> Iterator[tuple[str | None, Any]]:
        """Long lists are counted, or printing a config would flood a notebook with its points."""
        for name, value in super().__repr_args__():
            yield name, _Length(len(value)) if isinstance(value, tuple) and len(value) > 32 else value


class OwnData(_WithRows):
    test_fraction: TestFraction = 0.25
    validation_fraction: ValidationFraction = 0.0
    standardize: Flag = True
    """Scale inputs and regression targets to mean 0 and deviation 1 over the training rows."""
    seed: Seed = 0
    """Picks the split."""
    group_copies: Flag = True
    """Copies of one measured row fall on one side of the split, so that the test holds no training row."""
    images: Flag | None = None
    """Whether each row is a square picture, whose pixels then share one scale. Left out, the rows decide."""


def as_stored(data: dict[str, Any]) -> dict[str, Any]:
    """Data that was stored without these fields was split row by row and scaled column by column, and stays so."""
    return data if _source(data) == "<named>" else {"group_copies": False, "images": False} | data


class Held(_WithRows):
    """What stays as it is while points are edited. Whatever is left out is worked out from the points."""

    bounds: Annotated[tuple[Range, ...], Field(max_length=limits.INPUTS)] | None = None
    """The plotted range of each input."""
    target_range: Range | None = None
    """The plotted range of a regression's target."""
    classes: Annotated[tuple[Label, ...], Field(max_length=limits.CLASSES)] = ()
    """Classes in the order of the outputs, whether or not they have points."""
    test_rows: RowNumbers | None = None
    """The points that are held out for the test."""
    validation_rows: RowNumbers | None = None
    """The points that are held out for validation."""
    scaling: (
        Annotated[tuple[tuple[Number, Spread], ...], Field(max_length=limits.INPUTS + limits.TARGETS)] | None
    ) = None
    """The centre and the spread of each input, and then of each target."""

    @model_validator(mode="after")
    def _ranges_rise(self) -> Self:
        for low, high in [*(self.bounds or ()), self.target_range or (0, 1)]:
            if low >= high:
                raise ValueError(f"the range {low:g} to {high:g} must rise")
        return self


class PointData(OwnData):
    """Your own points, one row for each example."""

    inputs: Rows
    """The inputs of each example."""
    targets: Targets
    """For each example, a class (a number, text or a one-hot row), a value, or a row of several values."""
    task: Task | None = None
    """Left out, it is classification where the targets are text or a few whole numbers."""
    input_names: Annotated[tuple[Name, ...], Field(max_length=limits.INPUTS)] | None = None
    """Left out, x1, x2, ..."""
    target_name: Names = "y"
    """With several targets, a list of their names; or one name, which is numbered."""
    held: Held = Held()

    @model_validator(mode="before")
    @classmethod
    def _from_arrays(cls, given: Any) -> Any:
        return as_plain_data(given)


def _table_id(given: Any, check: ValidatorFunctionWrapHandler) -> TableId:
    if isinstance(given, Table):
        return TableId.of(given)
    return given if isinstance(given, TableId) else TableId(check(given))


if TYPE_CHECKING:
    TableName: TypeAlias = TableId
else:
    TableName = Annotated[str, Field(strict=True, max_length=64), WrapValidator(_table_id)]


class TableData(OwnData):
    """Columns of a table. Rows that lack a value in one of them are left out."""

    table: TableName
    """The id of an upload; or in Python, what `read_table` returns."""
    inputs: Annotated[tuple[Name, ...], Field(min_length=1, max_length=limits.INPUTS)] | None = None
    """Left out, every usable column but the target and any index or id. Text becomes one-hot inputs."""
    target: Names | None = None
    """A column, or a list of columns of numbers to predict together. Left out, the one that looks most like it."""
    task: Task | None = None
    """Left out, it is classification where the target is text or a few whole numbers."""

    @property
    def target_names(self) -> tuple[str, ...]:
        return (self.target,) if isinstance(self.target, str) else self.target or ()


def _source(data: Any) -> str:
    given = data if isinstance(data, dict) else getattr(data, "__dict__", {})
    if "table" in given:
        return "<table>"
    return "<points>" if "inputs" in given or "targets" in given else "<named>"


Data = Annotated[
    Annotated[NamedData, Tag("<named>")]
    | Annotated[PointData, Tag("<points>")]
    | Annotated[TableData, Tag("<table>")],
    Discriminator(_source),
    BeforeValidator(as_plain_data),
]
