"""Fields of a result that are NumPy arrays in Python, and nested lists in JSON."""

from typing import Annotated, Any

from numpy.typing import NDArray
from pydantic import GetPydanticSchema, WithJsonSchema
from pydantic_core import core_schema

from nnengine.results import finite_lists

_AS_IT_IS = GetPydanticSchema(
    lambda *_: core_schema.any_schema(
        serialization=core_schema.plain_serializer_function_ser_schema(finite_lists, when_used="json")
    )
)


def _schema(depth: int) -> dict[str, Any]:
    """Null stands for a number that has overflowed."""
    return {"type": "array", "items": _schema(depth - 1)} if depth else {"type": ["number", "null"]}


Numbers = Annotated[NDArray[Any], _AS_IT_IS, WithJsonSchema(_schema(1))]
Table = Annotated[NDArray[Any], _AS_IT_IS, WithJsonSchema(_schema(2))]
Tables = Annotated[NDArray[Any], _AS_IT_IS, WithJsonSchema(_schema(3))]
