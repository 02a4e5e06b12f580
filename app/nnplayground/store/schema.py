"""The database's tables, its version, and the way up from older ones."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import (
    JSON,
    URL,
    Column,
    Connection,
    Double,
    Engine,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    create_engine,
    event,
    inspect,
    select,
)

metadata = MetaData()
versions = Table("schema_version", metadata, Column("version", Integer, nullable=False))
runs = Table(
    "runs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("kind", String(8), nullable=False),  # "session", or "snapshot" for a shared link
    Column("owner", String(32), nullable=False, index=True),
    Column("holder", String(32), nullable=False),  # only the session that last loaded it may write
    Column("name", String(100)),
    Column("used", Double, nullable=False, index=True),  # Unix time
    Column("summary", JSON, nullable=False),
    Column("session", JSON, nullable=False),  # the pace, and the commands already applied
    Column("head", LargeBinary, nullable=False),  # see nnengine.runfile
)
parts = Table(
    "parts",
    metadata,
    Column("run", String(32), primary_key=True),
    Column("key", String(64), primary_key=True),
    Column("json", LargeBinary, nullable=False),
)
uploads = Table(
    "uploads",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("owner", String(32), nullable=False),
    Column("quota", String(64), nullable=False, index=True),  # whose quota it counts against
    Column("used", Double, nullable=False, index=True),  # Unix time
    Column("size", Integer, nullable=False),
    Column("json", LargeBinary, nullable=False),  # see nnengine.tables.table
)

# MIGRATIONS[n] takes a database from version n + 1 to n + 2. Append one with any change to the tables above.
MIGRATIONS: list[Callable[[Connection], None]] = []


class TooNew(Exception):
    pass


def connect(url: URL | str) -> Engine:
    engine = create_engine(url, hide_parameters=True)
    if engine.dialect.name == "sqlite":
        event.listen(engine, "connect", _configure_sqlite)
        # A plain BEGIN fails, and does not wait, when it meets another writer.
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN IMMEDIATE"))
    with engine.begin() as connection:
        _upgrade(connection)
    return engine


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.isolation_level = None
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = NORMAL")


def _upgrade(connection: Connection) -> None:
    latest = len(MIGRATIONS) + 1
    if not inspect(connection).has_table(versions.name):
        metadata.create_all(connection)
        connection.execute(versions.insert().values(version=latest))
    version = connection.execute(select(versions.c.version)).scalar_one()
    if version > latest:
        raise TooNew(f"it has version {version}, from a newer release; this one reads up to version {latest}")
    for step, migrate in enumerate(MIGRATIONS[version - 1 :], start=version + 1):
        migrate(connection)
        connection.execute(versions.update().values(version=step))
