import subprocess
import sys
from pathlib import Path

from tests.server import Session


def test_schemathesis_finds_no_server_error(own_server, tmp_path):
    server = own_server(train_seconds=0.1, sessions_each=1000)
    with server.client() as client:
        session = Session(client, {"data": {"samples": 40}})
        session.train(3)
    # Without a real id every request would end at a 404; and the session must outlive the DELETE.
    (tmp_path / "schemathesis.toml").write_text(f'[parameters]\n"path.id" = "{session.id}"\n')
    flags = "--checks not_a_server_error --exclude-method DELETE --phases examples,fuzzing --max-examples 20 --seed 1"
    flags += " --suppress-health-check all --generation-database none --request-timeout 120"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{server.url}/openapi.json",
        *flags.split(),
    ]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900, check=False)
    assert result.returncode == 0, result.stdout[-6000:]


def test_the_reference_opens_with_sessions_and_says_what_each_route_does(client, server):
    schema = client.get(f"{server.url}/openapi.json").json()
    tags = {tag for methods in schema["paths"].values() for each in methods.values() for tag in each["tags"]}
    assert schema["tags"][0]["name"] == "Sessions"
    assert {tag["name"] for tag in schema["tags"]} == tags
    assert schema["paths"]["/api/sessions"]["post"]["summary"] == "Start a session"


def test_a_wrong_method_or_field_is_told_the_right_ones(client):
    refused = client.put(Session(client).path)
    assert (refused.status_code, refused.headers["Allow"]) == (405, "GET, PATCH, DELETE")
    refused = client.post("/sessions", json={"training": {"optimiser": "adam"}})
    assert refused.json()["detail"] == "training.optimiser is not a known field; the nearest is optimizer."
