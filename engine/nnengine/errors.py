"""Refusals: each names the field, the value and the way out."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from itertools import islice
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import PydanticCustomError

T = TypeVar("T")

_REASONS = {
    "less_than_equal": "the limit is {le:,}",
    "less_than": "it must be below {lt:,}",
    "greater_than_equal": "it must be at least {ge:,}",
    "greater_than": "it must be above {gt:,}",
    "finite_number": "it must be a finite number",
    "int_type": "it must be a whole number",
    "float_type": "it must be a number",
    "bool_type": "it must be true or false",
    "string_type": "it must be text",
    "list_type": "it must be a list",
    "tuple_type": "it must be a list",
    "model_type": "it must be an object",
    "dict_type": "it must be an object",
    "model_attributes_type": "it must be an object",
    "literal_error": "it must be {expected}",
    "string_too_long": "the limit is {max_length:,} characters",
    "string_too_short": "it must not be empty",
    "value_error": "{error}",
}
# What newcomers most often write as a bare name or number.
_EXAMPLES = {"data": '{"name": "moons"}', "layers": '{"units": 8}'}


class Refused(ValueError):
    """Input that cannot be used. Whatever it was meant for is unchanged."""


def validated(kind: TypeAdapter[T], value: Any) -> T:
    try:
        return kind.validate_python(value)
    except ValidationError as error:
        raise Refused(explain(error.errors(include_url=False))) from None


def explain(errors: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's first few complaints in plain words."""
    # A list whose only item is wrong is also reported as empty.
    causes = [e for e in errors[:4] if e["type"] != "too_short"] or errors[:4]
    return " ".join(_sentence(error) + "." for error in causes[:3])


def unknown_field(name: str, known: Iterable[str]) -> PydanticCustomError:
    """For a validator to raise. Pydantic's own complaint does not know the way out."""
    printable = name[:80].encode(errors="replace").decode()
    return PydanticCustomError(
        "unknown_field", "Unknown", {"name": printable, "way_out": choices(name, known)}
    )


def needs_extra(feature: str, extra: str) -> str:
    return f'{feature} needs an extra. Run pip install ".[{extra}]" in the project folder.'


def choices(word: str, known: Iterable[str]) -> str:
    """The way out of an unknown name: its nearest neighbour, or the list."""
    names = list(known)
    folded = {name.lower(): name for name in names}
    if near := get_close_matches(word[:100].lower(), folded, 1):
        return f"the nearest is {folded[near[0]]}"
    return f"choose from {listed(names)}"


def listed(names: Iterable[str]) -> str:
    first = list(islice(names, 25))
    return ", ".join(first[:24]) + (" and more" if len(first) > 24 else "")


def figure(value: float, digits: int = 6) -> str:
    """A number for a sentence: 250 and 4.6e−6, where Python would write 2.5e+02 and 4.6e-06."""
    rounded = float(f"{value:.{digits}g}")
    return re.sub(r"(?<=e[+-])0", "", f"{rounded:g}").replace("-", "−")


def shown(value: Any) -> str:
    if isinstance(value, list | tuple | dict | bytes) and len(value) > 20:
        return "an object" if isinstance(value, dict) else f"{len(value):,} items long"
    text = json.dumps(value, default=str, ensure_ascii=False, skipkeys=True).encode(errors="replace").decode()
    return text if len(text) <= 80 else text[:77] + "..."


def _sentence(error: Mapping[str, Any]) -> str:
    # Tags of unions are written <like this>, and are no part of a field's name.
    parts = [part for part in error["loc"] if not str(part).startswith("<")]
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part[:80]}" for part in parts).lstrip(".")
    kind, context = error["type"], error.get("ctx", {})
    if kind == "missing":
        return f"{field or 'The body'} is missing"
    if kind == "extra_forbidden":
        return f"{field} is not a known field"
    if kind == "unknown_field":
        return f"{field and field + '.'}{context['name']} is not a known field; {context['way_out']}"
    if kind == "too_long":
        return f"{field} has {len(error['input']):,} items; the limit is {context['max_length']:,}"
    if kind == "too_short":
        return f"{field} has {context['actual_length']} items; it needs at least {context['min_length']}"
    if kind == "union_tag_invalid":
        key = context["discriminator"].strip("'")
        return (
            f"{field and field + '.'}{key} is {shown(context['tag'])}; it must be {context['expected_tags']}"
        )
    if kind == "union_tag_not_found":
        return f"{field and field + '.'}{context['discriminator'].strip(chr(39))} is missing"
    if kind == "value_error" and isinstance(error["input"], dict):
        return f"{field}: {context['error']}" if field else str(context["error"])
    reason = _REASONS[kind].format(**context) if kind in _REASONS else error["msg"]
    if kind == "model_type" and (example := _EXAMPLES.get(field.rpartition(".")[2].partition("[")[0])):
        reason += f", such as {example}"
    return f"{field or 'The input'} is {shown(error['input'])}; {reason}"
