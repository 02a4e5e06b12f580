"""The user's input columns, and how text among them becomes numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from nnengine.errors import Refused, choices, shown
from nnengine.tables.cells import key


@dataclass(frozen=True)
class InputField:
    """A number is one input. Text is one-hot: an input for each label, which is 1 where the row has it."""

    name: str
    labels: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return [f"{self.name}: {label}" for label in self.labels] or [self.name]

    def encoded(self, value: float | str, where: str) -> list[float]:
        if not self.labels:
            if isinstance(value, str):
                raise Refused(f"{where} is {shown(value)}; {shown(self.name)} is a number.")
            return [value]
        text = value if isinstance(value, str) else f"{value:g}"
        flags = [float(label == text) for label in self.labels]
        flags = flags if any(flags) else [float(key(label) == key(text)) for label in self.labels]
        if not any(flags):
            raise Refused(
                f"{where} is {shown(value)}, which {shown(self.name)} never was; {choices(text, self.labels)}."
            )
        return flags


def encoded_rows(fields: Sequence[InputField], rows: Sequence[Sequence[Any]]) -> list[Sequence[float]]:
    """A row has a value for each field; or it is all numbers and one-hot already."""
    width = sum(len(field.names) for field in fields)

    def encoded(n: int, row: Sequence[Any]) -> Sequence[float]:
        if len(row) == width and str not in map(type, row):
            return row
        if len(row) != len(fields):
            raise Refused(f"inputs[{n}] has {len(row)} values; the network takes {len(fields)}.")
        return [x for k, field in enumerate(fields) for x in field.encoded(row[k], f"inputs[{n}][{k}]")]

    return [encoded(n, row) for n, row in enumerate(rows)]
