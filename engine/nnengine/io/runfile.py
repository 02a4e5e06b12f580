"""The run file: a run and its branches, as JSON, for anyone to open."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from pydantic import Field, TypeAdapter

from nnengine import json_text
from nnengine.base64_arrays import Packed, packed
from nnengine.config import Config, Model, TableData, as_stored
from nnengine.edits.weights import Weights
from nnengine.errors import Refused, shown, validated
from nnengine.requests import Amount
from nnengine.runs.branch_lines import branch_lines, columns_used, graft
from nnengine.runs.checkpoints import OVERHEAD
from nnengine.runs.curves import checked_rows, stored_rows
from nnengine.runs.lines import Entry, Line, Room
from nnengine.runs.parts import Archive, Key, SavedMoment, data_parts, described
from nnengine.runs.run import Run
from nnengine.tables.table import TableId
from nnengine.training.moment import Moment
from nnengine.training.trainer import Halt

FORMAT: Final = "nnplayground-run"
VERSION: Final = 2
LARGEST = 300_000_000  # bytes; no file that `dumps` writes is larger
_ROOM = 160_000_000  # bytes of moments and data, before base64 and the readable copy of the present


class SavedEntry(SavedMoment):
    edit: Annotated[str, Field(max_length=20_000)] | None = None
    """The edit that led straight here, in words."""
    gesture: Annotated[str, Field(max_length=100)] | None = None
    gap: bool = False


class SavedLine(Model):
    version: Literal[1, 2]
    present: SavedEntry
    timeline: list[Key] = Field(min_length=1, max_length=100_000)
    anchor: Amount
    """The last moment of `timeline` that is at or before the present."""
    history: Packed
    """The curves, as `stored_rows` writes them."""
    halt: Halt | None
    worth_keeping: Amount = 0
    """In version 1, the epochs of a trial."""
    before_reset: dict[str, Any] | None = None
    """In version 1, the line that a reset replaced. Only a session's own store had it."""


class SavedBranch(Model):
    timeline: list[Key] = Field(min_length=1, max_length=100_000)
    """It starts at a moment of the run's line, or of a branch before it in the list, or else at a reset."""
    history: Packed
    halt: Halt | None


class RunFile(Model):
    """`config` and `weights` are there to be read. Where they differ from `run`, they are applied as edits."""

    format: Literal["nnplayground-run"]
    version: Literal[1, 2]
    name: str | None = None
    config: Config
    weights: Weights
    run: SavedLine | None = None
    branches: list[SavedBranch] = Field(default_factory=list, max_length=_ROOM // OVERHEAD)
    parts: dict[Key, dict[str, Any]] = Field(default_factory=dict)


_ENTRY, _FILE = TypeAdapter(SavedEntry), TypeAdapter(RunFile)


def for_others(*lines: Line) -> list[Line]:
    """With each table cut down to the columns that some moment of the lines uses, under a new id."""
    moments = [
        moment for line in lines for moment in (line.present, *(entry.moment for entry in line.entries))
    ]
    sources = {m.config.data for m in moments if isinstance(m.config.data, TableData)}
    used = columns_used(moments)
    extracts = {
        id: TableId.of(id.contents.extract({name for table, name in used if table == id}))
        for id in {data.table for data in sources}
    }
    cut = {data: data.model_copy(update={"table": extracts[data.table]}) for data in sources}

    def with_its_extract(moment: Moment) -> Moment:
        if not isinstance(data := moment.config.data, TableData):
            return moment
        return replace(moment, config=moment.config.model_copy(update={"data": cut[data]}))

    return [
        line._replace(
            entries=[entry._replace(moment=with_its_extract(entry.moment)) for entry in line.entries],
            present=with_its_extract(line.present),
        )
        for line in lines
    ]


def dumps(run: Run, name: str | None = None) -> bytes:
    line = run.line(room := Room(_ROOM))
    line, *branches = for_others(line, *branch_lines(run.timeline, line, room))
    parts: dict[str, Any] = {}
    sources: dict[str, Callable[[], dict[str, Any]]] = data_parts(line.present.config.data)

    def written(line: Line) -> dict[str, Any]:
        for moment, key, edit, gesture, gap in line.entries:
            if key not in parts:
                parts[key] = described(moment) | {"edit": edit, "gesture": gesture, "gap": gap}
                sources.update(data_parts(moment.config.data))
        keys = [entry.key for entry in line.entries]
        return {"timeline": keys, "history": packed(stored_rows(line.curves)), "halt": line.halt}

    file = {
        "format": FORMAT,
        "version": VERSION,
        "name": name,
        "config": line.present.config.model_dump(),
        "weights": run.weights(),
        "run": {
            "version": VERSION,
            "present": described(line.present),
            "anchor": line.anchor,
            **written(line),
        },
        "branches": list(map(written, branches)),
    }
    return json_text.dumps(file | {"parts": parts | {key: make() for key, make in sources.items()}})


def loads(text: bytes | str) -> Run:
    return loads_with_name(text)[0]


def loads_with_name(text: bytes | str) -> tuple[Run, str | None]:
    document = _document(text)
    file, archive = validated(_FILE, document), Archive(document.get("parts", {}).get)
    run = Run.along(line_in(file.run, archive)) if file.run else Run(dict(file.config))
    if file.run:
        for branch in file.branches:
            entries = _entries_in(branch.timeline, archive)
            curves = checked_rows(branch.history)
            graft(run.timeline, Line(entries, len(entries) - 1, entries[-1].moment, curves, branch.halt))
        run.change(dict(file.config))
    if json_text.loads(json_text.dumps(run.weights())) != document["weights"]:
        run.set_weights(file.weights)
    return run, file.name


def line_in(saved: SavedLine, archive: Archive) -> Line:
    entries = _entries_in(saved.timeline, archive)
    return Line(
        entries, saved.anchor, archive.decoded(saved.present), checked_rows(saved.history), saved.halt
    )


def save(run: Run, path: str | Path) -> None:
    Path(path).write_bytes(dumps(run))


def load(path: str | Path) -> Run:
    return loads(Path(path).read_bytes())


def _entries_in(keys: list[str], archive: Archive) -> list[Entry]:
    saved = ((key, validated(_ENTRY, archive.json(key))) for key in keys)
    return [Entry(archive.decoded(entry), key, entry.edit, entry.gesture, entry.gap) for key, entry in saved]


def _document(text: bytes | str) -> dict[str, Any]:
    try:
        text = json_text.decoded(text) if isinstance(text, bytes) else text
        document = json_text.loads(text.removeprefix("\ufeff"))
    except UnicodeError:
        raise Refused("This is not a run file: it is not JSON, nor any kind of text.") from None
    except ValueError as error:
        raise Refused(f"The run file is not JSON: {error}.") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Refused(f'This is not a run file: its "format" must be "{FORMAT}".')
    if document.get("version") not in (1, VERSION):
        raise Refused(
            f"version is {shown(document.get('version'))}; this release reads run files up to version {VERSION}."
        )
    config = document.get("config")
    if document["version"] == 1 and isinstance(config, dict) and isinstance(config.get("data"), dict):
        config["data"] = as_stored(config["data"])
    return document
