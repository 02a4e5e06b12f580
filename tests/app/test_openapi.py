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
