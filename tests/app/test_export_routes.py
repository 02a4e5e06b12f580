import json
import os
import subprocess
import sys

import pytest

from tests.exported import HOSTILE, module_of
from tests.server import Session, ok

DIRECT = os.environ | {"no_proxy": "*"}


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
