import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from nnengine import Run
from tests.engine.flat import flat
from tests.server import Session, eventually, ok

JSON = {"Content-Type": "application/json"}
FOR_EVER = {"epochs": 10**12}


def test_a_new_session_is_the_default_network(client):
    response = client.post("/sessions")
    state = response.json()
    assert response.status_code == 201
    assert re.fullmatch("[0-9a-f]{32}", state["id"])
    assert (state["status"], state["epoch"], state["step"]) == ("paused", 0, 0)
    assert [(layer["units"], layer["activation"]) for layer in state["config"]["layers"]] == [
        (4, "tanh"),
        (2, "tanh"),
    ]
    assert ok(client.post("/sessions", json=state["config"]))["metrics"] == state["metrics"]


def test_rest_and_python_give_the_same_bits(client):
    session, run = Session(client), Run()
    change, edit = {"layers": [{"units": 5, "activation": "prelu"}]}, {"op": "insert_layer", "layer": 1}
    session.train(7)
    session.patch(**change)
    session.post("/edits", **edit)
    state = session.post("/train", steps=30)
    run.train(7).change(change).edit(edit).train(steps=30)
    assert (state["epoch"], state["step"], state["metrics"]) == (8, 205, run.metrics().model_dump())
    assert flat(session.weights()).tolist() == flat(run.weights()).tolist()
    assert flat(session.get("/gradients")).tolist() == flat(run.gradients()).tolist()
    assert session.get("/history") == run.history().model_dump()
    assert session.post("/predict", inputs=[[1, 2]])["outputs"] == run.predict([[1, 2]]).tolist()
    assert session.get("/boundary", resolution=3)["outputs"][0][2] == run.predict([[6, -6]])[0].tolist()


def test_reset_rewind_undo_and_fork(client):
    session = Session(client)
    start = session.weights()
    session.train(10)
    trained = session.weights()
    fork = Session(client, id=session.post("/fork")["id"])
    assert session.post("/rewind", epoch=4)["epoch"] == 4
    session.train(6)
    assert session.weights() == trained
    assert session.post("/reset")["epoch"] == 0
    assert session.weights() == start
    assert session.post("/undo")["epoch"] == 10
    assert fork.weights() == session.weights() == trained


def test_reset_with_a_change_gives_its_trained_result(client):
    change = {"layers": [{"units": 6}]}
    state = Session(client).post("/reset", config=change, epochs=1000)
    assert state["metrics"] == Run(change).train(1000).metrics().model_dump()


def test_a_newer_instant_request_drops_a_stale_one(client):
    session = Session(client)
    with ThreadPoolExecutor() as pool:
        stale = pool.submit(session.post, "/reset", **FOR_EVER)
        eventually(lambda: session.get()["epoch"])
        newer = session.post("/reset", config={"data": {"noise": 0.2}}, epochs=50)
    assert (stale.result()["stopped"], newer["epoch"], newer["stopped"]) == ("interrupted", 50, None)


def test_lockstep_trains_forks_together_and_names_the_difference(client):
    first = Session(client)
    second = Session(client, id=first.post("/fork")["id"])
    second.patch(layers=[{"units": 4, "activation": "relu"}, {"units": 2, "activation": "relu"}])
    compared = first.post("/lockstep", others=[second.id], epochs=12)
    assert compared["labels"] == ["activation tanh", "activation relu"]
    assert [state["epoch"] for state in compared["states"]] == [12, 12]


def test_a_long_call_goes_on_through_a_patch_and_stops_at_a_pause(client):
    session, other = Session(client), Session(client)
    with ThreadPoolExecutor() as pool:
        long = pool.submit(session.post, "/train", **FOR_EVER)
        eventually(lambda: session.get()["epoch"])
        patched = session.patch(training={"learning_rate": 0.01})
        assert other.train(100)["epoch"] == 100
        eventually(lambda: session.get()["epoch"] > patched["epoch"])
        assert patched["status"] == "running"
        session.post("/pause")
    assert (long.result()["stopped"], long.result()["status"]) == ("interrupted", "paused")


def test_a_long_call_stops_when_its_caller_hangs_up(client):
    session = Session(client)
    with pytest.raises(httpx.TimeoutException):
        client.post(session.path + "/train", json=FOR_EVER, timeout=0.5)
    eventually(lambda: session.get()["status"] == "paused", seconds=20)


def test_a_long_call_stops_at_the_time_limit_and_says_so(own_server):
    with own_server(train_seconds=0.2).client() as client:
        state = Session(client).post("/train", **FOR_EVER)
    assert (state["stopped"], state["status"]) == ("time_limit", "paused")
    assert "0.2 s" in state["message"]
    assert state["epoch"] > 0


def test_calls_at_the_same_time_add_up(client):
    session = Session(client)
    with ThreadPoolExecutor() as pool:
        list(pool.map(session.train, [300] * 5))
    assert flat(session.weights()).tolist() == flat(Run().train(1500).weights()).tolist()


def test_a_retry_with_the_same_key_applies_once(client):
    session = Session(client)
    for _ in range(2):
        ok(
            client.post(
                session.path + "/edits", json={"op": "add_unit", "layer": 0}, headers={"Idempotency-Key": "a"}
            )
        )
        state = ok(client.post(session.path + "/train", json={"epochs": 3}, headers={"Idempotency-Key": "b"}))
    assert (state["config"]["layers"][0]["units"], state["epoch"]) == (5, 3)


def test_divergence_is_a_status_with_a_way_on(client):
    session = Session(client, {"data": {"name": "reg_plane"}, "layers": [], "training": {"learning_rate": 3}})
    state = session.train(50)
    assert (state["status"], state["stopped"]) == ("diverged", "diverged")
    for path in ("", "/weights", "/gradients", "/history", "/boundary"):
        json.loads(client.get(session.path + path).text, parse_constant=pytest.fail)
    session.post("/reset", config={"training": {"learning_rate": state["suggested_rate"]}})
    assert session.train(50)["metrics"]["train_loss"] < 1e-6


@pytest.mark.parametrize(
    ("method", "path", "body", "cause"),
    [
        ("PATCH", "", '{"training": {"learning_rate": NaN}}', "training.learning_rate is NaN"),
        ("PATCH", "", '{"training": {"l2": 1e999}}', "training.l2 is Infinity"),
        ("PATCH", "", '{"layers": [{"units": 900}]}', "the limit is 512"),
        ("PATCH", "", '{"data": {"name": "mnist"}}', '"mnist"'),
        ("PATCH", "", '{"colour": 1}', "colour is not a known field"),
        ("PATCH", "", '{"features": ["\\ud800"]}', "escape at line 1 column 22"),
        ("PATCH", "", '{"\\ud800": 1}', ""),
        ("PATCH", "", "[1]", "must be an object"),
        ("PATCH", "", '{"layers": [', "not JSON"),
        ("PATCH", "", "[" * 100_000, "recursion limit"),
        ("POST", "/train", '{"epochs": -1}', "at least 0"),
        ("POST", "/train", '{"epochs": 1, "steps": 1}', "either epochs or steps"),
        ("POST", "/predict", '{"inputs": [[1, 2, 3, 4, 5, 6]]}', "6 values; the network takes 2"),
        ("POST", "/predict", '{"inputs": [[1, NaN]]}', "inputs[0][1] is NaN"),
        ("PUT", "/weights", '{"layers": [{"W": [[1]], "b": [0]}]}', "the network has 3"),
        ("POST", "/edits", '{"op": "mute", "layer": 0, "unit": 9}', "unit is 9"),
        ("POST", "/rewind", '{"epoch": 9}', "reaches epoch 2"),
        ("GET", "/train", "", "use POST"),
        ("GET", "/nothing", "", "/docs lists"),
        ("POST", "/redo", "", "nothing to redo"),
        ("POST", "/play", "", "Nobody is watching"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_names_its_cause_and_changes_nothing(client, method, path, body, cause):
    session = Session(client)
    before = session.train(2), session.weights()
    response = client.request(method, session.path + path, content=body, headers=JSON)
    assert response.is_client_error
    assert cause in response.json()["detail"]
    assert (session.get(), session.weights()) == before


def test_a_body_without_its_content_type_is_told_so(client):
    response = client.post("/sessions", content='{"layers": []}', headers={"Content-Type": "text/plain"})
    assert (response.status_code, "Content-Type" in response.json()["detail"]) == (415, True)


def test_a_deleted_session_is_gone(client):
    session = Session(client)
    session.train(1)
    assert client.delete(session.path).status_code == 204
    assert client.get(session.path).status_code == client.delete(session.path).status_code == 404


def test_the_catalog_lists_what_a_config_accepts(client):
    catalog = ok(client.get("/catalog"))
    assert {"sigmoid", "tanh", "relu", "leaky_relu", "prelu", "maxout", "linear"} <= {
        a["name"] for a in catalog["activations"]
    }
    assert catalog["limits"]["units"] == 512
    for dataset in catalog["datasets"]:
        assert Session(client, {"data": dataset["defaults"]}).get()["network"]["task"] == dataset["task"]


def test_a_formulas_derivative_is_worked_out(client):
    curve = ok(client.get("/activation", params={"name": "z^3"}))
    assert curve["derivative"] == r"3 \, {z}^{2}"
    assert (curve["z"][-1], curve["a"][-1], curve["slope"][-1]) == (4, 64, 48)


def test_the_answer_to_a_change_repeats_few_points_but_not_many(client):
    for rows, repeated in ((4, True), (1000, False)):
        points = {"inputs": [[n, -n] for n in range(rows)], "targets": [n % 2 for n in range(rows)]}
        session = Session(client, {"data": points})
        assert ("inputs" in session.train(1)["config"]["data"]) == repeated
        assert session.get()["config"]["data"]["inputs"] == points["inputs"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_body_saved_on_windows_reads_the_same(client, encoding):
    body, headers = '{"layers": []}'.encode(encoding), {"Content-Type": "application/json"}
    assert ok(client.post("/sessions", content=body, headers=headers))["config"]["layers"] == []
