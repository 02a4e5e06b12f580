"""What a student hands in. static/js/lessons/hand-in.js writes it."""

from pathlib import Path
from typing import Annotated, Final, Literal

from pydantic import Field, TypeAdapter

from nnengine import json_text
from nnengine.config import Flag, Model, Whole
from nnengine.errors import Refused, shown, validated
from nnplayground.settings import MB

FORMAT: Final = "nnplayground-homework"
VERSION: Final = 1
LARGEST = 100 * MB

Line = Annotated[str, Field(strict=True, max_length=1000)]


class Part(Model):
    title: Line
    prediction: Annotated[Whole, Field(ge=0)] | None
    """Counted from 0."""
    answer: Annotated[str, Field(strict=True, max_length=10_000)]
    helped: Flag
    """Do it for me was used."""
    did: list[Line] = Field(max_length=100)
    """What the page saw the student do in the tabs."""
    run: Annotated[str, Field(strict=True)] | None
    """The run that did the part, or else the student's attempt, as a link holds it."""


class Homework(Model):
    """It holds no score. Whether a part is done is worked out from its run."""

    format: Literal["nnplayground-homework"]
    version: Literal[1]
    id: Line
    """Random, and the same in every file that one browser saves for this lesson."""
    lesson: Line
    name: Annotated[Line, Field(min_length=1)]
    parts: list[Part] = Field(min_length=1, max_length=1000)


_HOMEWORK = TypeAdapter(Homework)


def read_homework(path: Path) -> Homework:
    try:
        if path.stat().st_size > LARGEST:
            raise Refused(f"It is larger than {LARGEST // MB} MB, so it is not homework.")
        content = path.read_bytes()
    except OSError as error:
        raise Refused(f"It cannot be read: {error.strerror}.") from None
    try:
        document = json_text.loads(json_text.decoded(content))
    except ValueError:
        ours = FORMAT.encode() in content[:200]
        raise Refused("It is damaged." if ours else "It is not a file that Hand in saved.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Refused("It is not a file that Hand in saved.")
    if document.get("version") != VERSION:
        raise Refused(
            f"Its version is {shown(document.get('version'))}; this release reads version {VERSION}."
        )
    try:
        return validated(_HOMEWORK, document)
    except Refused as mistake:
        raise Refused(f"It is damaged: {mistake}") from None
