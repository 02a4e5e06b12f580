"""What is stored, and what a store must do. Each host has a store of its own."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any, Literal, Protocol

Kind = Literal["session", "deleted", "snapshot", "upload", "trials"]


@dataclass
class Record:
    """What is known of a stored thing without reading it."""

    owner: str
    quota: str  # whose limits it counts against; empty if its owner kept no cookie
    id: str = field(default_factory=lambda: token_hex(16))
    kind: Kind = "session"
    holder: str = ""  # the store's token for whoever may write it; empty until it is first stored
    name: str | None = None
    summary: dict[str, Any] = field(default_factory=dict)  # JSON, for lists
    session: dict[str, Any] = field(default_factory=dict)  # JSON: the pace, and the commands already applied
    used: float = 0.0  # the Unix time of its last save or load, which the store sets


@dataclass(frozen=True)
class Loaded:
    record: Record
    head: bytes
    keys: Collection[str]  # of its parts


class Store(Protocol):
    """Each stored thing is a record, a head that every save replaces, and parts that never change.

    The methods block, so they are called through `Workers`. Any of them may raise StoreFailed.
    """

    shared: bool
    """Whether other processes use it too."""

    def save(
        self,
        record: Record,
        head: bytes,
        parts: Mapping[str, Callable[[], bytes]],
        dropped: Collection[str] = (),
    ) -> None:
        """Replace the record and the head, add `parts` and remove `dropped`, all at once or not at all.

        Other parts stay, and cost nothing. After a failure the same keys come again, so adding a part that is
        there, or dropping one that is not, does no harm. A part's function may itself call `part`.
        The first save sets `record.holder`. A later one raises Moved if that is no longer the holder.
        """

    def load(self, id: str, kind: Kind) -> Loaded | None:
        """Loading a session makes the caller its holder. The head of a damaged thing may be empty."""

    def part(self, id: str, key: str) -> bytes | None:
        """One part, whoever holds the thing and whatever its kind is now."""

    def find(self, id: str) -> Record | None:
        """The record alone. This changes nothing."""

    def listed(self, owner: str, kind: Kind) -> list[Record]:
        """The most recently used first."""

    def holders(self, ids: Collection[str]) -> dict[str, str]:
        """The present holder of each that is stored."""

    def change_kind(self, id: str, kind: Kind, to: Kind) -> bool:
        """Say whether there was such a thing. Its holder loses it, and it counts as used now."""

    def delete(self, id: str, kind: Kind, owner: str) -> bool:
        """Erase it for good, and say whether there was such a thing."""

    def expire(self, unnamed_days: float, deleted_days: float, in_use: Collection[str]) -> None:
        """Erase unnamed sessions and deleted ones that have not been used for so long, and old uploads."""

    def check_room(self, kind: Kind, quota: str, is_new: bool = True) -> None:
        """Raise TooMany if this quota may store no more of the kind: a new one, or else more bytes of an old one."""
