"""A table's unused columns stay with its owner."""

import orjson

from tests.server import Session, ok

MARKS = "pupil,hours,sleep,fee,passed\n" + "".join(
    f"Pupil {'ABCDEFGHIJKLMNOPQRST'[n]},{n % 11}.5,{n * 7 % 5}.5,{'bursary' if n == 3 else 9 + n % 4},{n % 11 > 5}\n"
    for n in range(20)
)


def uploaded(client):
    return ok(client.post("/tables", files={"file": ("marks.csv", MARKS)}))["id"]


def taught(client, table):
    """It has used `sleep` in the past, and never `pupil` or `fee`."""
    session = Session(client, {"data": {"table": table, "inputs": ["hours", "sleep"], "target": "passed"}})
    session.train(3)
    session.patch(data={"inputs": ["hours"]})
    session.train(3)
    return session


def columns(client, session):
    table = session.get()["config"]["data"]["table"]
    return [column["name"] for column in ok(client.get(f"/tables/{table}"))["columns"]]


def test_a_run_file_holds_only_the_columns_that_were_used(client):
    table = uploaded(client)
    session = taught(client, table)
    file = client.get(f"{session.path}/export/json").text
    for secret in ("Pupil", '"pupil"', "bursary", table, client.cookies["nnplayground_visitor"]):
        assert secret not in file
    copy = Session(client, id=ok(client.post("/import", content=file))["id"])
    assert columns(client, copy) == ["hours", "sleep", "passed"]
    assert orjson.loads(client.get(f"{copy.path}/export/json").content)["config"] == copy.get()["config"]
    for each in (session, copy):
        each.post("/rewind", epoch=2)
    assert copy.train(5)["metrics"] == session.train(5)["metrics"]
    assert columns(client, session) == ["pupil", "hours", "sleep", "fee", "passed"]


def test_a_file_cannot_claim_a_table_by_its_id(client):
    table = uploaded(client)
    session = taught(client, table)
    file = client.get(f"{session.path}/export/json").text
    claim = client.post("/import", content=file.replace(orjson.loads(file)["config"]["data"]["table"], table))
    assert (claim.status_code, claim.json()["detail"]) == (422, "The run's table is damaged.")
