import signal
import sqlite3
from contextlib import closing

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
        database.execute("UPDATE runs SET used = used - 90000 WHERE kind = 'upload' AND id != ?", [latest])
    server.start()
    with server.client() as client:
        assert [client.get(f"/tables/{id}").status_code for id in (latest, unused, used)] == [200, 404, 404]
        copies = [ok(client.post(f"/snapshots/{token}/open")), ok(client.post("/import", content=file))]
        for id in (session.id, fork, *(copy["id"] for copy in copies)):
            again = Session(client, id=id)
            again.post("/rewind", epoch=5)
            assert again.post("/predict", inputs=[[3]]) == answer


def test_each_visitor_has_a_quota_of_bytes(own_server):
    server = own_server(for_class=True, public=True, stored_bytes_each_shared=10)
    with server.client() as first, server.client() as second:
        for visitor in (first, second):
            visitor.get(server.url)  # for the cookie
        table = ok(upload(first))["id"]
        session = Session(first, {"data": {"table": table}})
        session.post("/share")
        session.train(1)
        for refused, things in [
            (upload(first), "uploads"),
            (first.post("/sessions"), "saved runs"),
            (first.post(f"{session.path}/share"), "shared snapshots"),
        ]:
            assert (refused.status_code, f"You have 1 {things}" in refused.text) == (429, True)
        ok(upload(second))
        ok(first.delete(f"/tables/{table}"))
        ok(upload(first))


def test_a_shared_server_reads_a_large_file_in_another_process_with_the_same_result(own_server, client):
    large = b"size;kind\n" + b"".join(b"%d,5;k%d\n" % (n, n % 3) for n in range(30_000))
    with own_server(for_class=True, public=True).client() as visitor:
        table = ok(upload(visitor, large))
        assert (table["rows"], table["columns"][0]["mean"]) == (30_000, 15_000)
        assert table | {"id": ""} == ok(upload(client, large)) | {"id": ""}
        assert Session(visitor, {"data": {"table": table["id"]}}).train(1)["epoch"] == 1
        refused = upload(visitor, large, encoding="klingon")
        assert (refused.status_code, "klingon" in refused.text) == (422, True)
