"""Opening a database, and what differs between SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from typing import Any

from sqlalchemy import (
    URL,
    ClauseElement,
    Connection,
    Dialect,
    Engine,
    Select,
    create_engine,
    event,
    func,
    select,
)

from nnengine import json_text
from nnplayground.storage.schema import upgrade

_UPGRADE_LOCK = 0x6E6E706C  # any number, as long as every server uses the same one
_LOG_BYTES = 4_200_000  # SQLite's write-ahead log is cut back to this


def connect(url: URL | str, **options: Any) -> Engine:
    """`options` are for SQLAlchemy's `create_engine`."""
    engine = create_engine(
        url,
        hide_parameters=True,
        json_serializer=to_json,
        json_deserializer=from_json,
        **options,
    )
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
    with writing(engine, durable=True) as db:
        if engine.dialect.name == "postgresql":  # servers that start together take turns
            db.execute(select(func.pg_advisory_xact_lock(_UPGRADE_LOCK)))
        upgrade(db)
    shrink(engine, convert=True)
    return engine


@contextmanager
def reading(engine: Engine) -> Iterator[Connection]:
    """A transaction that only reads. A "begin" listener could send the BEGIN, but would slow every statement."""
    with engine.connect() as db:
        if engine.dialect.name == "sqlite":
            db.exec_driver_sql("BEGIN")
        yield db


@contextmanager
def writing(engine: Engine, durable: bool) -> Iterator[Connection]:
    """A transaction that writes. SQLite does not wait for the disk unless it is `durable`."""
    with engine.begin() as db:
        if engine.dialect.name == "sqlite":
            if db.info.get("durable") != durable:  # it lasts as long as the connection
                db.exec_driver_sql(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                db.info["durable"] = durable
            # A plain BEGIN fails, and does not wait, when it later meets another writer.
            db.exec_driver_sql("BEGIN IMMEDIATE")
        yield db


def execute_compiled(db: Connection, statement: ClauseElement, *rows: Mapping[str, object]) -> Sequence[Any]:
    """Execute a statement for each row of values, and return what a query finds.

    It is compiled once and then goes straight to the driver, which halves the time of a save. SQLAlchemy then
    converts no value, so JSON goes and comes as text.
    """
    if not rows:
        return []
    sql, order = _compiled(statement, db.dialect)
    values = [[row[name] for name in order] for row in rows] if order else rows
    with closing(db.connection.cursor()) as cursor:
        if not isinstance(statement, Select):
            cursor.executemany(sql, values)
            return []
        cursor.execute(sql, values[0])
        return cursor.fetchall()


@lru_cache(maxsize=256)
def _compiled(statement: ClauseElement, dialect: Dialect) -> tuple[str, list[str] | None]:
    """The SQL, and the order of its values if the driver takes them by position."""
    compiled = dialect.statement_compiler(dialect, statement)
    return compiled.string, compiled.positiontup


def shrink(engine: Engine, convert: bool = False) -> None:
    """Give back the space that a SQLite file no longer uses. PostgreSQL's autovacuum sees to its own.

    A file made without `auto_vacuum` must be converted, by copying it once. On a busy or full disk, that
    waits for the next start.
    """
    if engine.dialect.name == "sqlite":
        with closing(engine.raw_connection()) as db, suppress(sqlite3.OperationalError):
            if convert and not db.execute("PRAGMA auto_vacuum").fetchone()[0]:
                db.executescript("PRAGMA auto_vacuum = INCREMENTAL; VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
            db.executescript("PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(PASSIVE)")


def cause_of(error: Exception) -> object:
    """For a database's error, the driver's own words, without the statement and its values."""
    return getattr(error, "orig", error)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None
    # Without fullfsync, macOS leaves a commit in the drive's cache.
    connection.executescript(
        f"PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = {_LOG_BYTES}; PRAGMA fullfsync = ON"
    )


def to_json(value: object) -> str:
    return json_text.dumps(value).decode()


def from_json(text: str | bytes) -> Any:
    """One damaged row must not stop the others from being listed, or itself from being deleted."""
    try:
        return json_text.loads(text)
    except ValueError:
        return {}
