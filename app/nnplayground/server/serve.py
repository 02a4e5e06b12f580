"""Running the server: its port, its database, and a quick, safe stop."""

import gc
import os
import socket
import sys
import webbrowser
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from threading import Thread
from urllib.parse import urlsplit

import uvicorn
from sqlalchemy import URL, Engine
from sqlalchemy.exc import SQLAlchemyError

from nnengine.errors import Refused, needs_extra
from nnplayground.errors import CannotStart
from nnplayground.lessons import lesson_files, load_lessons
from nnplayground.server import joining, platforms
from nnplayground.server.application import server_app
from nnplayground.server.workers import ThreadWorkers
from nnplayground.settings import MESSAGE, Settings
from nnplayground.storage.connection import cause_of, connect
from nnplayground.storage.database import DatabaseStore
from nnplayground.storage.schema import TooNew


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workers: ThreadWorkers, database: Engine) -> None:
        super().__init__(config)
        self._workers, self._database = workers, database

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Long train calls answer now, so that the stop need not wait for them."""
        self.config.app.state.hub.interrupt_all()  # type: ignore[union-attr]
        await super().shutdown(sockets)
        self._workers.close()
        self._database.dispose()


def serve(settings: Settings, ports: Iterable[int], browser: bool) -> None:
    # An empty folder may be waiting for its first lesson.
    if settings.lessons and (lesson_files(settings.lessons) or not settings.lessons.is_dir()):
        try:
            load_lessons(settings.lessons)
        except Refused as mistake:
            raise CannotStart(str(mistake)) from None
    platforms.allow_many_connections()
    with _listen(settings.host, ports) as listener:
        database = _shared_database(settings.database) if settings.database else _own_database(settings)
        settings = replace(
            settings, secret=joining.secret_for(settings), teacher_key=joining.teacher_key_for(settings)
        )
        workers = ThreadWorkers()
        config = uvicorn.Config(
            server_app(settings, DatabaseStore(database, settings), workers),
            root_path=urlsplit(settings.url or "").path.rstrip("/"),
            loop=platforms.LOOP,
            log_level="warning",
            access_log=False,  # paths hold session ids, which are keys
            ws_max_size=MESSAGE,
            ws_per_message_deflate=False,  # frames are small already, and deflating them costs most of the CPU
            timeout_graceful_shutdown=2,
        )
        _greet(settings, listener.getsockname()[1], browser)
        sys.setswitchinterval(platforms.switch_interval())
        os.environ["PYTHONSAFEPATH"] = "1"  # or a student's random.py in this folder breaks new processes
        gc.freeze()  # or each full collection walks every module, and holds up the frames
        gc.set_threshold(20_000)  # frames make many objects and no cycles
        gc.enable()
        with suppress(KeyboardInterrupt):
            _Server(config, workers, database).run([listener])


def _greet(settings: Settings, port: int, browser: bool) -> None:
    link, *others = joining.links(settings, port)
    # A proxied server's output goes to a log, which is no place for the secret.
    print(f"nnplayground is at {link.partition('?')[0] if settings.url else link}  (Ctrl+C stops it)")
    if settings.shared and not settings.url:
        with suppress(UnicodeEncodeError):  # a terminal without block characters gets no code
            print(joining.qr_code(link).encode(sys.stdout.encoding).decode(sys.stdout.encoding), end="")
        print(
            "Anyone with this link can join."
            if settings.secret
            else "It is public: anyone who can reach it can join."
        )
        print(*(f"On another of this machine's networks: {other}\n" for other in others), sep="", end="")
    if settings.teacher_key:
        # The code above goes on the projector, so the key is printed only where no browser can be given it.
        where = f"?teach=KEY, with the key in {settings.data_dir / joining.TEACHER_KEY}"
        link, home = joining.teachers_link(settings, link), link.partition("?")[0]
        print(
            f"The teacher's link, which is for you alone: {home + where if browser or settings.url else link}"
        )
    sys.stdout.flush()
    if browser:
        Thread(target=webbrowser.open, args=(link,), daemon=True).start()


def _listen(host: str, ports: Iterable[int]) -> socket.socket:
    """On the first of the ports that is free."""
    reason = ""
    for port in ports:
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            listener = socket.create_server((host, port), family=family, backlog=2048)
        except OSError as error:
            reason = f"Cannot listen on {host}, port {port}: {str(error.strerror).partition(' (while')[0]}."
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise CannotStart(f"{reason} Choose another with --port or --host.")


def _own_database(settings: Settings) -> Engine:
    path = settings.data_dir / "runs.sqlite3"
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        return connect(URL.create("sqlite", database=str(path)))
    except (OSError, SQLAlchemyError, TooNew) as error:
        reason = getattr(error, "orig", None) or getattr(error, "strerror", error)
        raise CannotStart(
            f"Cannot keep runs in {path}: {reason}. Choose another folder with --data-dir."
        ) from None


def _shared_database(url: str) -> Engine:
    try:
        return connect(url)
    except ImportError:
        raise CannotStart(needs_extra("PostgreSQL", "postgresql")) from None
    except (SQLAlchemyError, TooNew) as error:
        raise CannotStart(f"Cannot use the database: {cause_of(error)}") from None
