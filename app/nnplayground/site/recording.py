"""Visiting the browser's application with no browser, while the site is built."""

import json
import time
from collections import deque
from itertools import count
from typing import Any

from nnplayground.site.host import BrowserHost

_ID = "first-screen"  # in place of the session's; static/js/site/transport.js knows it


class Visit:
    """It talks to the application as the page does, one exchange at a time. Nothing is stored."""

    def __init__(self, host: BrowserHost, lessons: bytes) -> None:
        self._host, self._numbers = host, count()
        self._sent: deque[dict[str, Any]] = deque()
        self._records: dict[str, object] = {}
        host.attach(self._sent.append, lambda id, key: None, lessons)

    def close(self) -> None:
        self._send("stop", 0)
        self._next("stopped")
        self._host.turn()
        self._host.close()

    def request(self, method: str, address: str, body: bytes = b"") -> str:
        headers = [("content-type", "application/json")]
        self._send("request", next(self._numbers), method=method, address=address, headers=headers, body=body)
        response = self._next("response")
        text: str = response["body"].decode()
        if response["status"] >= 400:
            raise RuntimeError(f"{method} /{address} gave the status {response['status']}: {text}")
        return text

    def first_screen(self) -> dict[str, bytes]:
        """What the stream sends for the default run, as the files that static/js/site/first-screen.js reads."""
        state = json.loads(self.request("POST", "api/sessions?visit=true"))
        session, moment = state["id"], state["moment"]
        id, events = self._watch(session), {}
        while not (isinstance(data := self._next("message")["data"], bytes) and b'"histogram"' in data):
            if isinstance(data, str):
                # Random ids would make each build a new version, which every visitor would download.
                event = json.loads(data.replace(session, _ID).replace(moment, _ID))
                events[event["type"]] = event
        self._send("close", id)
        self._next("closed")
        layer = events["state"]["config"]["layers"][0]
        reach = json.loads(data[4 : 4 + int.from_bytes(data[:4], "little")])["spread"]["reach"]
        curve = f"api/activation?name={layer['activation']}&alpha={layer['leak']}&reach={reach:g}"
        events["answers"] = {curve: self.request("GET", curve)}
        return {"first-screen.json": json.dumps(events).encode(), "first-screen.bin": data}

    def rehearse(self) -> None:
        """Do what a visitor's first seconds do."""
        self.request("GET", "api/ready")
        config = json.loads(self.request("GET", "api/link?address=%23v%3D1"))["config"]
        session = json.loads(self.request("POST", "api/sessions?visit=true", json.dumps(config).encode()))[
            "id"
        ]
        id = self._watch(session)
        self.request("GET", "api/activation?name=tanh")
        self._command(id, type="patch", config={"data": {"name": "xor"}})
        self._command(id, type="train", length={"epochs": 2})
        self._send("close", id)
        self._next("closed")

    def _command(self, stream: int, **command: object) -> None:
        name = f"command-{next(self._numbers)}"
        self._send("send", stream, text=json.dumps(command | {"id": name}))
        while isinstance(data := self._next("message")["data"], bytes) or json.loads(data).get("id") != name:
            self._send("send", stream, text='{"type":"ack"}')

    def _watch(self, session: str) -> int:
        self._send("connect", id := next(self._numbers), address=f"api/sessions/{session}/stream")
        self._send("send", id, text='{"type": "view", "spread": true}')
        return id

    def _send(self, kind: str, id: int, **fields: object) -> None:
        self._host.receive({"type": kind, "id": id, **fields})

    def _next(self, kind: str) -> dict[str, Any]:
        while True:
            while not self._sent:
                if (wait := self._host.turn()) and not self._sent:
                    time.sleep(wait)
            message = self._sent.popleft()
            if message["type"] == kind:
                return message
            if message["type"] == "database":
                self._send("answer", message["id"], result=json.dumps(self._answer(message)))
            elif message["type"] in ("closed", "stopped"):
                raise RuntimeError(f"The application stopped: {message}")

    def _answer(self, question: dict[str, Any]) -> object:
        given = json.loads(question["given"])
        if question["operation"] == "save":
            self._records[given["record"]["id"]] = given["record"]
            return True
        return [self._records.get(id) for id in given.get("ids", [])]
