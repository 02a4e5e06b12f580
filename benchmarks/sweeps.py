"""The flower's hidden-size table, 7 widths by 20 seeds: through a server, and on one worker against two."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from nnengine.sweeps.experiment import Experiment
from tests.server import Server, ok

FLOWER = {
    "config": {
        "data": {"name": "flower"},
        "layers": [{"units": 4}],
        "init": {"scheme": "normal", "scale": 0.01},
        "training": {"learning_rate": 1.2, "batch_size": None},
    },
    "vary": {"width": [1, 2, 3, 4, 5, 20, 50]},
    "seeds": 20,
    "steps": 5000,
}
WARM_UP = FLOWER | {"seeds": 1, "steps": 1}


def on_threads(workers):
    with ThreadPoolExecutor(workers) as executor:
        Experiment(**WARM_UP).run(executor)
        began = time.perf_counter()
        Experiment(**FLOWER).run(executor)
        return time.perf_counter() - began


def on_a_server():
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, server.client() as client:
        ok(client.post("/sweeps?wait=30", json=WARM_UP))
        began = time.perf_counter()
        progress = ok(client.post("/sweeps", json=FLOWER))
        while progress["status"] == "running":
            progress = ok(client.get(f"/sweeps/{progress['id']}?wait=30"))
        assert progress["done"] == 140
        return time.perf_counter() - began


if __name__ == "__main__":
    one, two, served = on_threads(1), on_threads(2), on_a_server()
    print("| The flower: 7 widths by 20 seeds, 5,000 updates each | Measured | Target |\n|---|---|---|")
    print(f"| `POST /api/sweeps`, until it ends | {served:.1f} s | 15 s on 2 cores |")
    print(f"| Python, one worker | {one:.1f} s | |")
    print(f"| Python, two workers | {two:.1f} s | 15 s |")
    print(f"| Two workers against one | {one / two:.2f} times | 1.7 times |")
