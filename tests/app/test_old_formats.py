"""What version 1 stored must open in every later release. Add files for a new version; never rewrite these."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.server import Session, ok

STORED = Path(__file__).parents[1] / "stored"


def test_a_version_1_session_snapshot_and_run_file_open_whole(own_server, tmp_path):
    expected = json.loads((STORED / "expected-1.json").read_text())
    (tmp_path / "data").mkdir()
    with closing(sqlite3.connect(tmp_path / "data" / "runs.sqlite3")) as database:
        database.executescript((STORED / "database-1.sql").read_text())
    with own_server().client() as client:
        shared = ok(client.post(f"/snapshots/{expected['snapshot']}/open"))
        imported = ok(client.post("/import", content=(STORED / "run-1.json").read_bytes()))
        for id in (expected["session"], shared["id"], imported["id"]):
            session = Session(client, id=id)
            state = session.get()
            assert (state["epoch"], state["network"]["layers"][0]["cut"]) == (3, [[0, 1]])
            assert state["metrics"] == pytest.approx(expected["metrics"])
            assert session.post("/rewind", epoch=1)["metrics"] == pytest.approx(
                expected["metrics_at_epoch_1"]
            )
