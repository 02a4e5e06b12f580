"""Running the server: its port, its database, and a quick, safe stop."""

import socket
import sys
import webbrowser
from collections.abc import Iterable
from threading import Thread

import uvicorn
from sqlalchemy import URL, Engine
from sqlalchemy.exc import SQLAlchemyError

from nnplayground.server import create_app
from nnplayground.settings import MESSAGE, Settings
from nnplayground.store.schema import TooNew, connect


class CannotStart(Exception):
    pass


class _Server(uvicorn.Server):
    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Long train calls answer now, so that the stop need not wait for them."""
        self.config.app.state.hub.interrupt_all()  # type: ignore[union-attr]
        await super().shutdown(sockets)


def serve(settings: Settings, ports: Iterable[int], browser: bool) -> None:
    listener = _listen(settings.host, ports)
    config = uvicorn.Config(
        create_app(settings, _open_database(settings)),
        log_level="warning",
        access_log=False,  # paths hold session ids, which are keys
        ws_max_size=MESSAGE,
        ws_per_message_deflate=False,  # frames are small already, and deflating them costs most of the CPU
        timeout_graceful_shutdown=2,
    )
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    address = f"http://{host}:{listener.getsockname()[1]}/"
    print(f"nnplayground is at {address}  (Ctrl+C stops it)", flush=True)
    if browser:
        Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    sys.setswitchinterval(0.001)  # the event loop waits at most this long for a busy thread
    _Server(config).run([listener])


def _listen(host: str, ports: Iterable[int]) -> socket.socket:
    """On the first of the ports that is free."""
    reason = ""
    for port in ports:
        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=2048
            )
        except OSError as error:
            reason = f"Cannot listen on {host}, port {port}: {error.strerror}."
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise CannotStart(f"{reason} Choose another with --port or --host.")


def _open_database(settings: Settings) -> Engine:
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
