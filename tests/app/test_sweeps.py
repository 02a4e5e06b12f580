import csv
import io
import subprocess
import sys

import pytest

from nnengine.sweeps.experiment import Experiment
from tests.server import Session, eventually, ok

SMALL = {"fixed": {"data": "xor"}, "vary": {"width": [2, 4]}, "seeds": 3, "epochs": 20}
LONG = {"seeds": 2, "epochs": 10**7}


def test_rest_gives_the_results_that_python_does(client):
    progress = ok(client.post("/sweeps?wait=30", json=SMALL))
    local = Experiment(**SMALL).run()
    assert (progress["status"], progress["done"], progress["total"]) == ("finished", 6, 6)
    assert sorted(progress["trials"], key=lambda t: t["number"]) == [o.model_dump() for o in local.outcomes]
    assert client.get(f"/sweeps/{progress['id']}/results.csv").text == local.csv()
    assert ok(client.get(f"/sweeps/{progress['id']}?since=4"))["trials"] == progress["trials"][4:]


def test_a_trials_recipe_makes_the_same_session(client):
    progress = ok(client.post("/sweeps?wait=30", json=SMALL))
    trial = progress["trials"][3]
    recipe = ok(client.get(f"/sweeps/{progress['id']}/trials/{trial['number']}"))
    state = Session(client, recipe["config"]).post("/train", **recipe["length"])
    assert state["metrics"] == {name: trial["measures"].get(name) for name in state["metrics"]}


def test_an_upload_can_be_swept(client):
    text = "size,kind\n" + "".join(
        f"{n},{'big' if n > 20 else 'small'}\n" for n in [*range(15, 0, -1), *range(26, 41)]
    )
    table = ok(client.post("/tables", files={"file": ("sizes.csv", text)}))["id"]
    config = {"data": {"table": table, "inputs": ["size"], "target": "kind"}}
    progress = ok(
        client.post("/sweeps?wait=30", json={"config": config, "vary": {"depth": [0, 1]}, "seeds": 2})
    )
    assert [case["measures"]["test_accuracy"]["least"] for case in progress["cases"]] == [1, 1]


def test_sessions_and_other_experiments_go_on_while_long_ones_run(client):
    ok(client.post("/sweeps?wait=30", json=SMALL))  # it gets the visitor's cookie
    ids = [ok(client.post("/sweeps", json=LONG))["id"] for _ in range(2)]
    assert Session(client).train(200)["epoch"] == 200
    assert ok(client.post("/sweeps?wait=30", json=SMALL))["status"] == "finished"
    ids.append(ok(client.post("/sweeps", json=LONG))["id"])
    refused = client.post("/sweeps", json=SMALL)
    assert (refused.status_code, "3 experiments running" in refused.text) == (429, True)
    assert [ok(client.post(f"/sweeps/{id}/cancel"))["status"] for id in ids] == ["cancelled"] * 3
    assert ok(client.post("/sweeps?wait=30", json=SMALL))["status"] == "finished"


def test_cancel_keeps_what_has_ended_and_delete_does_not(client):
    path = "/sweeps/" + ok(client.post("/sweeps", json={"seeds": 2000, "epochs": 2000}))["id"]
    eventually(lambda: ok(client.get(path))["done"])
    done = ok(client.post(f"{path}/cancel"))["done"]
    assert 0 < done < 2000
    assert len(client.get(f"{path}/results.csv").text.splitlines()) == done + 1
    ok(client.delete(path))
    assert client.get(path).status_code == 404


@pytest.mark.parametrize(
    ("sweep", "words"),
    [
        ({"seeds": 5000}, "5,000 trials; the limit is 2,000"),
        ({"epochs": 10**9}, "the limit is 3,000 billion"),
        ({"vary": {"activation": ["tanh", "rleu"]}}, "With activation rleu"),
        ({"vary": {"data": [None, 3, [1]]}}, "With data null"),
        ({"vary": {"init": [{"seed": -1}]}}, "init.seed is -1"),
        ({"vary": {"layers.units": [3]}}, "layers"),
        ({"dask": "tcp://127.0.0.1:1"}, "dask is not a known field"),
    ],
)
def test_a_bad_sweep_is_a_422_that_names_the_cause(client, sweep, words):
    response = client.post("/sweeps", json=sweep)
    assert response.status_code == 422
    assert words in response.json()["detail"]


def test_bad_questions_about_a_sweep_are_refused(client):
    path = "/sweeps/" + ok(client.post("/sweeps?wait=30", json=SMALL))["id"]
    asked = ["charts?column=1", "charts?measure=gap_to_mean", "trials/6", "trials/-1"]
    assert [client.get(f"{path}/{tail}").status_code for tail in asked] == [422, 422, 404, 404]


def test_a_running_sweep_does_not_hold_up_a_stop(own_server):
    server = own_server()
    with server.client() as client:
        ok(client.post("/sweeps", json=LONG))
    assert server.stop() == ""


def command(*arguments):
    words = [sys.executable, "-m", "nnplayground", "sweep", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def test_the_command_prints_a_table_and_writes_the_same_csv(tmp_path):
    flags = ["--set", "data=xor", "--vary", "width=2,4", "--seeds", 3, "--epochs", 20]
    done = command(*flags, "--measure", "test_loss", "--csv", tmp_path / "out.csv")
    local = Experiment(**SMALL, measures=["test_loss"]).run()
    assert "6/6" in done.stderr
    assert f"{local.summary()[1].measures['test_loss'].median:.3g}" in done.stdout.split("width 4")[1]
    written = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))
    assert [float(row["test_loss"]) for row in written] == [row["test_loss"] for row in local.rows()]


def test_the_command_names_a_config_that_it_cannot_read(tmp_path):
    (path := tmp_path / "deep.json").write_text("[" * 5000)
    assert command("--config", path).stderr.startswith(f"{path} is not JSON: ")


def test_the_command_names_a_mistake():
    done = command("--vary", "width")
    assert (done.returncode, done.stderr) == (1, "--vary width: give each setting once, as NAME=VALUE.\n")


def test_on_a_shared_server_an_experiment_answers_only_its_owner(own_server):
    server = own_server(host="127.0.0.1", for_class=True, public=True)
    with server.client() as owner, server.client() as other:
        for visitor in (owner, other):
            Session(visitor)  # it gets a cookie
        path = "/sweeps/" + ok(owner.post("/sweeps?wait=30", json=SMALL))["id"]
        assert [other.get(path).status_code, other.delete(path).status_code] == [404, 404]
        assert ok(owner.get(path))["done"] == 6
