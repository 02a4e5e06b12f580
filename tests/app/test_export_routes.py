import io
import json
import os
import subprocess
import sys

import psutil
import pytest
from PIL import Image

from tests.exported import HOSTILE, module_of
from tests.server import Session, ok

DIRECT = os.environ | {"no_proxy": "*"}


def test_an_animation_is_the_same_after_the_run_has_left_memory(own_server):
    server = own_server()
    with server.client() as client:
        session = Session(client)
        session.train(100)
        before = client.get(f"{session.path}/export/gif").content
    assert Image.open(io.BytesIO(before)).n_frames > 10
    server.stop()
    server.start()
    with server.client() as client:
        assert client.get(f"{session.path}/export/gif").content == before


def test_each_format_downloads_and_leaves_the_session_as_it_was(client):
    session = Session(client, {"data": {"table": ok(client.post("/tables/iris"))["id"]}})
    before = session.train(3)
    starts = {
        "numpy": b'"""',
        "pytorch": b'"""',
        "onnx": b"\x08",
        "history": b"epoch,",
        "png": b"\x89PNG",
        "gif": b"GIF",
    }
    files = {name: client.get(f"{session.path}/export/{name}") for name in starts}
    for name, start in starts.items():
        assert files[name].content.startswith(start)
        assert files[name].headers["content-disposition"].startswith("attachment")
    row = [5, 3, 4, 1]
    (expected,) = session.post("/predict", inputs=[row])["outputs"]
    assert module_of(files["numpy"].text)["predict"]([row])[0] == pytest.approx(expected, abs=1e-9)
    answered = client.post(f"{session.path}/export/predictions", files={"file": b"5,3,4,1\n"})
    assert list(map(float, answered.text.splitlines()[1].split(",")[5:8])) == pytest.approx(expected)
    other_plane = client.get(f"{session.path}/export/png", params={"slice": '{"components": true}'})
    assert other_plane.is_success
    assert other_plane.content != files["png"].content
    assert client.get(f"{session.path}/export/png", params={"slice": "{"}).status_code == 422
    assert session.get() == before


def test_the_server_never_imports_onnx_which_would_stall_it(own_server):
    def has_onnx(process):
        return any("onnx_cpp2py_export" in part.path for part in process.memory_maps())

    server = own_server()
    process = psutil.Process(server.process.pid)
    with server.client() as client:
        address = f"{Session(client).path}/export/onnx"
        first = client.get(address).content
        assert first.startswith(b"\x08")
        (writer,) = filter(has_onnx, process.children())
        writer.kill()
        assert client.get(address).content == client.get(address).content == first
    assert not has_onnx(process)
    assert server.stop() == ""


def test_a_shared_server_answers_a_large_table_in_another_process(own_server):
    server = own_server(host="127.0.0.1", for_class=True, secret="open-sesame-1")
    with server.client(headers={"Authorization": f"Bearer open-sesame-1.{'a' * 32}"}) as client:
        session = Session(client, {"data": {"table": ok(client.post("/tables/iris"))["id"]}})
        session.train(3)
        session.post("/edits", op="mute", layer=0, unit=1)
        (expected,) = session.post("/predict", inputs=[[5, 3, 4, 1]])["outputs"]
        answered = client.post(f"{session.path}/export/predictions", files={"file": b"5,3,4,1\n" * 30_000})
        assert list(map(float, answered.text.splitlines()[-1].split(",")[5:8])) == pytest.approx(expected)


def test_on_a_shared_server_copied_commands_act_as_the_visitor(own_server):
    server = own_server(host="127.0.0.1", for_class=True, secret="open-sesame-1")
    with server.client(headers={"Authorization": f"Bearer open-sesame-1.{'a' * 32}"}) as client:
        session = Session(client, {"data": {"table": ok(client.post("/tables/iris"))["id"]}})
        metrics = session.train(3)["metrics"]
        for language, program in (("curl", "sh"), ("python", sys.executable)):
            text = client.get(f"{session.path}/recipe/{language}").text

            def output(commands, program=program):
                return subprocess.run(
                    program, input=commands, env=DIRECT, text=True, capture_output=True
                ).stdout

            assert str(metrics["test_loss"]) in output(text)
            assert "test_loss" not in output(text.replace("Authorization", "Other"))
            assert ("open-sesame-1" in text, "a" * 32 in text) == (False, False)
        assert len(ok(client.get("/sessions"))) == 1


@pytest.mark.parametrize("source", ["named", "points", "table"])
def test_copied_commands_run_as_pasted(client, tmp_path, source):
    data = {
        "named": {"name": "spiral"},
        "points": {"inputs": [[0], [1]], "targets": [HOSTILE, "\nJSON\n)"], "test_fraction": 0},
        "table": {"table": ok(client.post("/tables/iris"))["id"]},
    }[source]
    session = Session(client, {"data": data, "layers": [{"activation": "z*sin(z)"}]})
    metrics = session.train(7)["metrics"]

    def output(language, *program):
        text = client.get(f"{session.path}/recipe/{language}").text
        return subprocess.run(
            program, input=text, cwd=tmp_path, env=DIRECT, text=True, capture_output=True
        ).stdout

    assert json.loads(output("curl", "sh"))["metrics"] == metrics
    assert output("python", sys.executable) == f"{metrics}\n"
    assert not list(tmp_path.iterdir())
