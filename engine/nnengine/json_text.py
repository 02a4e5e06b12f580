"""JSON, read and written by Pydantic's core, which is fast and also runs in a browser."""

import json
from typing import Any

from pydantic_core import from_json, to_json


def dumps(value: Any) -> bytes:
    """NumPy's arrays become lists, and NaN and the infinities become null."""
    return to_json(value, inf_nan_mode="null", fallback=lambda array: array.tolist())


def decoded(content: bytes) -> str:
    """An editor or a shell may have saved JSON with a byte order mark, or as UTF-16."""
    return content.decode(json.detect_encoding(content))


def loads(text: bytes | str) -> Any:
    """Raises ValueError, with the line and column, for text that is not JSON."""
    return from_json(text, allow_inf_nan=False, cache_strings="keys")
