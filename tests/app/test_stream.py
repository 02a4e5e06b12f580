import json

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed

from nnengine import Run
from tests.app.watching import command, send, until
from tests.engine.flat import flat
from tests.server import Server, Session, eventually


def test_play_and_acknowledge_is_enough_and_watching_changes_no_bit(server, client):
    session = Session(client)
    with server.stream(session.id) as socket:
        send(socket, "play")
        frame = until(socket, "frame", lambda frame: frame["epoch"] >= 3)
        command(socket, "pace", pace={"rate": None})
        until(socket, "frame", lambda frame: frame["epoch"] >= 2000)
        command(socket, "pause")
    assert (frame["score"].shape, len(frame["tiles"]), len(frame["edges"]), len(frame["biases"])) == (
        (64, 64),
        7,
        18,
        7,
    )
    assert (
        flat(session.weights()).tolist() == flat(Run().train(steps=session.get()["step"]).weights()).tolist()
    )


def test_a_frame_shows_what_rest_reports(server, client):
    session = Session(client)
    state = session.train(60)
    with server.stream(session.id) as socket:
        send(socket, "view", resolution=10, layer=1, unit=1)
        frame = until(socket, "frame", lambda frame: "unit" in frame)
    layers = session.weights()
    probability = np.array(session.get("/boundary", resolution=20)["outputs"])[..., 0]
    np.testing.assert_allclose(
        np.tanh(np.sinh(frame["score"] * np.arcsinh(18) / 127) / frame["gain"]),
        2 * probability - 1,
        atol=0.02,
    )
    np.testing.assert_allclose(
        frame["edges"], np.concatenate([np.ravel(layer["W"]) for layer in layers]), rtol=1e-6
    )
    assert (frame["metrics"], frame["unit"]["W"]) == (state["metrics"], [layers[1]["W"][1]])


@pytest.mark.parametrize("lean", [False, True])
def test_a_frame_says_when_its_metrics_were_measured(server, client, lean):
    with server.stream(Session(client).id) as socket:
        send(socket, "view", lean=lean)
        command(socket, "play")
        frames = [until(socket, "frame") for _ in range(12)]
    for frame in frames:
        then = Run().train(steps=round(25 * frame["measured_at"]))
        assert frame["metrics"] == then.metrics().model_dump()
        assert lean or (frame["measured_at"] == frame["at"] and {"tiles", "histogram"} <= frame.keys())


@pytest.mark.parametrize(("lean", "rate", "side"), [(True, None, 48), (True, 30, 64), (False, None, 64)])
def test_a_host_can_coarsen_lean_frames_while_training_is_flat_out(tmp_path, lean, rate, side):
    with (
        Server(tmp_path, flat_out_resolution=48) as server,
        server.client() as client,
        server.stream(Session(client).id) as socket,
    ):
        send(socket, "view", lean=lean)
        command(socket, "pace", pace={"rate": rate})
        command(socket, "play")
        assert [until(socket, "frame") for _ in range(4)][-1]["score"].shape == (side, side)


def test_the_boundary_of_tiny_weights_is_where_z_is_zero(server, client):
    session = Session(client, {"layers": []})
    session.put("/weights", {"layers": [{"W": [[1e-6, 0]], "b": [0]}]})
    with server.stream(session.id) as socket:
        assert np.sign(until(socket, "frame")["score"][0]).tolist() == [-1] * 64 + [1] * 64


def test_at_most_two_frames_go_unacknowledged(server, client):
    session = Session(client)
    with server.stream(session.id) as socket:
        send(socket, "play")
        eventually(lambda: session.get()["epoch"] > 10)
        send(socket, "pause", id="last")
        received = list(iter(lambda: socket.recv(timeout=30), '{"type":"done","id":"last","stopped":null}'))
        assert sum(isinstance(message, bytes) for message in received) == 2
        send(socket, "ack")
        assert until(socket, "frame")["step"] == session.get()["step"]


def test_a_patch_over_rest_reaches_the_viewer_and_training_goes_on(server, client):
    session = Session(client)
    with server.stream(session.id) as socket:
        command(socket, "play")
        patched = session.patch(layers=[{"units": 7, "activation": "relu"}])
        assert (
            until(socket, "state", lambda state: len(state["config"]["layers"]) == 1)["status"] == "running"
        )
        assert until(socket, "frame", lambda frame: frame["step"] > patched["step"])["units"] == [7, 1]


def test_an_unwatched_session_pauses(server, client):
    session = Session(client)
    with server.stream(session.id) as first:
        with server.stream(session.id) as second:
            command(second, "play")
        assert until(first, "frame", lambda frame: frame["epoch"] > 5)
    eventually(lambda: session.get()["status"] == "paused")


def test_the_slowest_pace_shows_every_update(server, client):
    with server.stream(Session(client).id) as socket:
        command(socket, "pace", pace={"rate": 4, "unit": "steps"})
        send(socket, "play")
        for step in (1, 2, 3):
            assert until(socket, "frame", lambda frame, step=step: frame["step"] >= step)["step"] <= step + 1


def test_playing_stops_at_a_rule_and_at_divergence(server, client):
    with server.stream(Session(client, {"stop": {"epoch": 3}}).id) as socket:
        send(socket, "play")
        assert until(socket, "state", lambda state: state["stopped"] and not state["playing"])["epoch"] == 3
        command(socket, "patch", config={"training": {"learning_rate": 10, "l2": 10}})
        send(socket, "play")
        assert (
            "Try a learning rate"
            in until(socket, "state", lambda state: state["status"] == "diverged")["message"]
        )


def test_a_pause_interrupts_a_train_command(server, client):
    with server.stream(Session(client).id) as socket:
        send(socket, "train", id="long", length={"epochs": 10**12})
        send(socket, "pause")
        assert until(socket, "done")["stopped"] == "interrupted"


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("{", "not JSON"),
        (b"\x00", "binary"),
        ("[]", "object"),
        ("{}", "type is missing"),
        ('{"type": "dance"}', '"dance"'),
        ('{"type": "view", "resolution": 9999}', "the limit is 160"),
        ('{"type": "patch", "config": {"training": {"l1": NaN}}}', "training.l1 is NaN"),
        ('{"type": "patch", "config": {"\\ud800": 1}}', ""),
        ('{"type": "rewind", "to": {"epoch": 5}}', "reaches epoch 0"),
    ],
)
def test_a_bad_message_gets_an_error_and_the_stream_goes_on(server, client, message, cause):
    session = Session(client)
    before = session.get()
    with server.stream(session.id) as socket:
        socket.send(message)
        assert cause in until(socket, "error")["message"]
        assert session.get() == before
        assert command(socket, "train", length={"steps": 1})["stopped"] is None


def test_an_unknown_session_is_an_error_and_a_close(server):
    with server.stream("0" * 32) as socket:
        assert "no session" in json.loads(socket.recv(timeout=30))["message"]
        with pytest.raises(ConnectionClosed, match="4404"):
            socket.recv(timeout=30)


def test_a_command_cut_off_fifteen_times_applies_once_each(server, client):
    session = Session(client)
    for n in range(15):
        edit, length = {"op": "add_unit", "layer": 0}, {"epochs": 400}
        with server.stream(session.id) as socket:
            send(socket, "edit", id=f"edit{n}", edit=edit)
            send(socket, "train", id=f"train{n}", length=length)
            for _ in range(n % 5):
                socket.recv(timeout=30)
        with server.stream(session.id) as socket:
            command(socket, "edit", id=f"edit{n}", edit=edit)
            command(socket, "train", id=f"train{n}", length=length)
    state = session.get()
    assert (state["config"]["layers"][0]["units"], state["epoch"]) == (19, 6000)


@pytest.mark.parametrize(
    "config",
    [
        {
            "data": {"name": "blobs", "classes": 6},
            "layers": [{"units": 100, "activation": "maxout"}, {"units": 40}],
        },
        {"data": {"name": "sine"}, "features": ["rbf"], "layers": []},
        {
            "data": {"name": "reg_gauss"},
            "features": ["1/x1"],
            "layers": [{"units": 1, "activation": "prelu"}],
        },
        {"data": {"inputs": [[1, 2, 3]], "targets": [1], "task": "regression"}},
        {"data": {"inputs": [[0], [1], [2]], "targets": ["a", "b", "c"]}, "init": {"scheme": "zero"}},
    ],
)
def test_every_kind_of_network_has_frames(server, client, config):
    with server.stream(Session(client, config).id) as socket:
        send(socket, "view", layer=0, unit=0, enlarged=[0, 0])
        send(socket, "play")
        frame = until(socket, "frame", lambda frame: frame["step"] and "unit" in frame)
    assert ("curves" in frame) != ("score" in frame)
    assert frame["histogram"].max() == 127
