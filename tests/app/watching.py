"""A client of the stream, written from docs/api.md."""

import json
import struct
from itertools import count

import numpy as np

_ids = count()


def unpack(frame):
    (size,) = struct.unpack_from("<I", frame)
    header, at = json.loads(frame[4 : 4 + size]), 4 + size
    for name, kind, shape in header.pop("arrays"):
        header[name] = np.frombuffer(frame, "<" + kind, int(np.prod(shape)), at).reshape(shape)
        at += header[name].nbytes
    assert at == len(frame)
    return {"type": "frame", **header}


def send(socket, type, **fields):
    socket.send(json.dumps({"type": type, **fields}))


def until(socket, type, check=lambda event: True):
    """The next event or frame of this type that passes the check. Frames are acknowledged."""
    for _ in range(20_000):
        message = socket.recv(timeout=60)
        event = json.loads(message) if isinstance(message, str) else unpack(message)
        if event["type"] == "frame":
            send(socket, "ack")
        if event["type"] == type and check(event):
            return event
    raise AssertionError(f"No such {type} came.")


def command(socket, type, id=None, **fields):
    id = id or f"c{next(_ids)}"
    send(socket, type, id=id, **fields)
    return until(socket, "done", lambda event: event["id"] == id)
