import signal
import sqlite3
from contextlib import closing

import pytest

from nnplayground.problems import TooMany
from nnplayground.store import uploads
from nnplayground.store.schema import connect
from tests.server import Session, ok

TABLE = (
    b"size;kind\n"
    + b"".join(b"%d,5;%s\n" % (n, b"big" if n > 10 else b"small") for n in range(20))
    + b"?;big\n"
)


def upload(client, data=TABLE, **fields):
    return client.post("/tables", files={"file": ("sizes.csv", data)}, data=fields)


def test_an_upload_describes_its_columns_and_trains(client):
    response = upload(client)
    table = response.json()
    assert (response.status_code, table["rows"], table["dialect"]["separator"]) == (201, 21, "semicolon")
    described = [(c["name"], c["kind"], c["missing"], c["mean"]) for c in table["columns"]]
    assert described == [("size", "number", 1, 10.0), ("kind", "text", 0, None)]
    session = Session(client, {"data": {"table": table["id"], "inputs": ["size"], "target": "kind"}})
    assert session.train(200)["network"]["classes"] == ["big", "small"]
    (low,), (high,) = session.post("/predict", inputs=[[1], [19]])["outputs"]
    assert low > 0.9 > 0.1 > high


def test_refusals_name_their_cause(client):
    for response, status, cause in [
        (upload(client, b""), 422, "empty"),
        (upload(client, separator="dash"), 422, "separator is"),
        (upload(client, header="99"), 422, "row 99"),
        (upload(client, encoding="klingon"), 422, "klingon"),
        (upload(client, b"1" * 22_000_000), 413, "the limit is"),
        (client.post("/tables", data={"header": "1"}), 422, "file is missing"),
        (client.post("/tables", data={"file": "x,y"}), 422, "file is"),
        (client.post("/sessions", json={"data": {"table": "f" * 32}}), 422, "upload the file again"),
        (client.get("/tables/nonsense"), 404, "no table"),
    ]:
        assert (response.status_code, cause in response.json()["detail"]) == (status, True), response.text


def test_uploads_cannot_be_listed_guessed_or_deleted_by_others(server, client):
    first, second = (ok(upload(client))["id"] for _ in range(2))
    assert first != second
    with server.client() as other:
        assert other.get("/tables").status_code == 405
        assert other.delete(f"/tables/{first}").status_code == 404
    assert client.delete(f"/tables/{first}").status_code == 204
    assert client.get(f"/tables/{first}").status_code == 404


def test_an_upload_outlives_a_crash_and_runs_outlive_their_upload(own_server):
    server = own_server()
    with server.client() as client:
        unused, used = (ok(upload(client))["id"] for _ in range(2))
        session = Session(client, {"data": {"table": used}})
        session.train(5)
        answer = session.post("/predict", inputs=[[3]])
        session.train(1)
        session.patch(data={"name": "spiral"})
        fork, token = session.post("/fork")["id"], session.post("/share")["token"]
        file = client.get(f"{session.path}/export/json").content
        latest = ok(upload(client))["id"]
    server.stop(signal.SIGKILL)
    with closing(sqlite3.connect(next(server.data_dir.glob("*.sqlite3")))) as database, database:
        database.execute("UPDATE uploads SET used = used - 90000 WHERE id != ?", [latest])
    server.start()
    with server.client() as client:
        assert [client.get(f"/tables/{id}").status_code for id in (latest, unused, used)] == [200, 404, 404]
        copies = [ok(client.post(f"/snapshots/{token}/open")), ok(client.post("/import", content=file))]
        for id in (session.id, fork, *(copy["id"] for copy in copies)):
            again = Session(client, id=id)
            again.post("/rewind", epoch=5)
            assert again.post("/predict", inputs=[[3]]) == answer


def test_each_visitor_has_a_quota(tmp_path, monkeypatch):
    monkeypatch.setattr(uploads, "BYTES_EACH", 10)
    shelf = uploads.Uploads(connect(f"sqlite:///{tmp_path}/tables.db"))
    shelf.add("a", "ann", "ann", b"123456")
    with pytest.raises(TooMany, match="You have 1 uploads"):
        shelf.add("b", "ann", "ann", b"123456")
    shelf.add("c", "bo", "bo", b"123456")
    assert [shelf.get(id) for id in "abc"] == [b"123456", None, b"123456"]
    shelf.engine.dispose()
