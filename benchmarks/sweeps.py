"""An experiment by each way of running one, at the usual size and ten times it; and the flower's table."""

import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlencode

from playwright.sync_api import sync_playwright

from nnengine.sweeps.experiment import Experiment
from tests import chromium
from tests.server import Server, ok

WIDTHS, EPOCHS = "2, 4, 8, 16", 300
SEEDS = (10, 100)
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


def widths(seeds):
    return {"vary": {"width": WIDTHS}, "seeds": seeds, "epochs": EPOCHS}


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_python(sweep, executor=None):
    return seconds(lambda: Experiment(**sweep).run(executor).summary())


def over_rest(client, sweep):
    def to_the_end():
        progress = ok(client.post("/sweeps?wait=30", json=sweep))
        while progress["status"] == "running":
            progress = ok(client.get(f"/sweeps/{progress['id']}?wait=30&since={progress['done']}"))
        assert progress["status"] == "finished"

    return seconds(to_the_end)


def from_a_terminal(sweep):
    flags = [f"--vary=width={WIDTHS}", f"--seeds={sweep['seeds']}", f"--epochs={sweep['epochs']}"]
    command = [sys.executable, "-m", "nnplayground", "sweep", *flags]
    return seconds(lambda: subprocess.run(command, check=True, capture_output=True))


def on_the_page(browser, server, sweep):
    """From the press of the button until every picture and both charts are drawn."""
    form = {"setting-1": "width", "values-1": WIDTHS, "seeds": sweep["seeds"], "epochs": sweep["epochs"]}

    def to_the_end():
        page.get_by_role("button", name="Run the experiment").click()
        page.wait_for_function("() => findings.dataset.status === 'finished'", polling=20, timeout=120_000)
        page.wait_for_selector("[data-testid=band-chart] .scatterlayer .trace")

    with browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.goto(f"{server.url}/experiments#v=1&{urlencode(form)}")
        page.wait_for_function("() => window.Plotly")  # it loads while the form is being read
        return seconds(to_the_end)


def print_the_ways(server, client):
    trials = [len(WIDTHS.split(",")) * seeds for seeds in SEEDS]
    print(
        f"| The default network at widths {WIDTHS}, {EPOCHS} epochs | {trials[0]} trials | {trials[1]} trials |"
    )
    print("|---|---|---|")
    with sync_playwright() as playwright, chromium.launch(playwright) as browser:
        for name, way in {
            "Python": in_python,
            "REST": partial(over_rest, client),
            "The command line, with Python's start": from_a_terminal,
            "The page": partial(on_the_page, browser, server),
        }.items():
            way(widths(1))  # warms it up
            print(f"| {name} |", *(f"{way(widths(seeds)):.2f} s |" for seeds in SEEDS), flush=True)


def print_the_flower(client):
    with ThreadPoolExecutor(1) as single, ThreadPoolExecutor(2) as double:
        one, two = in_python(FLOWER, single), in_python(FLOWER, double)
    print("\n| The flower: 7 widths by 20 seeds, 5,000 updates each | Measured | Target |\n|---|---|---|")
    print(f"| `POST /api/sweeps`, until it ends | {over_rest(client, FLOWER):.1f} s | 15 s on 2 cores |")
    print(f"| Python, one worker | {one:.1f} s | |")
    print(f"| Python, two workers | {two:.1f} s | 15 s |")
    print(f"| Two workers against one | {one / two:.2f} times | 1.7 times |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, server.client() as client:
        print_the_ways(server, client)
        print_the_flower(client)
