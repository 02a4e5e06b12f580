"""One exact moment of a run as short text, to go in a link."""

import base64
import zlib
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from nnengine import json_text
from nnengine.config import Model
from nnengine.errors import Refused, validated
from nnengine.io.runfile import for_others
from nnengine.requests import Amount
from nnengine.runs.curves import EPOCH, STEP, checked_rows, stored_rows, stride_at
from nnengine.runs.lines import Entry, Line
from nnengine.runs.parts import Archive, Key, moment_parts
from nnengine.runs.run import Run
from nnengine.training.trainer import Halt

PREFIX = "run="
_LARGEST = 100_000_000  # bytes, once inflated
_THINNER = 8  # a link has up to 33 points of each curve


class _Index(Model):
    """A line of JSON. The parts follow it in this order: the curves, the moment, and what the moment needs."""

    version: Literal[1]
    halt: Halt | None
    parts: Annotated[list[tuple[Key, Amount]], Field(min_length=2, max_length=20)]


_INDEX = TypeAdapter(_Index)


def pack(run: Run) -> str:
    rows = run.curves.rows
    rows = rows[(rows[:, STEP] <= run.step) & (rows[:, EPOCH] % stride_at(_THINNER * run.epoch) == 0)]
    with np.errstate(over="ignore"):
        # The zeros that this leaves compress well.
        rows[:, STEP + 1 :] = rows[:, STEP + 1 :].astype(np.float32)
    present = for_others(Line([], 0, run.present(), rows, run.halt))[0].present
    parts = {"curves": stored_rows(rows)} | {key: make() for key, make in moment_parts(present).items()}
    index = {"version": 1, "halt": run.halt, "parts": [(key, len(part)) for key, part in parts.items()]}
    content = b"".join([json_text.dumps(index), b"\n", *parts.values()])
    return PREFIX + base64.urlsafe_b64encode(zlib.compress(content)).decode().rstrip("=")


def unpack(text: str) -> Run:
    try:
        packed = base64.urlsafe_b64decode(text.strip().removeprefix(PREFIX) + "==")
        stream = zlib.decompressobj()
        first_line, _, rest = stream.decompress(packed, _LARGEST).partition(b"\n")
        if not stream.eof:
            raise ValueError
        given = json_text.loads(first_line)
    except (ValueError, zlib.error):
        raise Refused("The run in this link is damaged. The link may have been cut short.") from None
    index, parts, start = validated(_INDEX, given), {}, 0
    for key, size in index.parts:
        parts[key], start = rest[start : start + size], start + size
    archive = Archive(parts.get)
    moment = archive.moment(index.parts[1][0])
    return Run.along(
        Line([Entry(moment, "link")], 0, moment, checked_rows(archive.read("curves")), index.halt)
    )
