"""The deeper views: frames a second with each one open, and each one's REST time at three sizes."""

import statistics
import tempfile
import time

from playwright.sync_api import sync_playwright

from tests import chromium
from tests.server import Server, Session

SECONDS = 4
ROUNDS = 5

DEFAULT = {"data": {"name": "circle"}, "layers": [{"units": 4}, {"units": 2}]}
CURVE = DEFAULT | {"data": {"name": "skewed"}}
RELU = DEFAULT | {"layers": [{"units": units, "activation": "relu"} for units in (4, 2)]}
# The default network, on other data where the view needs it.
PARTS = [
    ("activation", "", DEFAULT),
    *(("matrices", part, DEFAULT) for part in ("example", "batch", "collapsed")),
    *(("backprop", part, DEFAULT) for part in ("steps", "chain")),
    ("health", "", DEFAULT),
    ("geometry", "regions", RELU),
    *(("geometry", part, DEFAULT) for part in ("warp", "surface")),
    ("geometry", "shares", CURVE),
    *(("cost", part, DEFAULT) for part in ("slopes", "errors")),
    ("cost", "softmax", DEFAULT | {"data": {"name": "blobs"}}),
    *(("cost", part, CURVE) for part in ("density", "curve")),
]

# Hidden layers, and points.
SIZES = {
    "4-2, 500 points": (DEFAULT["layers"], 500),
    "64-64 ReLU, 4,000 points": ([{"units": 64, "activation": "relu"}] * 2, 4000),
    "16 × 256 ReLU, 200,000 points": ([{"units": 256, "activation": "relu"}] * 16, 200_000),
}
REQUESTS = {
    "trace": {},
    "matrices": {"examples": 32},
    "stacking": None,
    "collapsed": None,
    "backprop": {"layer": 1},
    "chain": {},
    "health?past=true": None,
    "regions": {},
    "warp": {},
    "surface": {},
    "slopes": None,
    "fit": None,
    "shares": None,
    "density": None,
    "costs": {"heights": [0, 1, 0]},
}
ONE_INPUT = ("shares", "density", "costs")

WATCH = """async ({tab, part, config, seconds}) => {
  const { store } = await import("./static/js/main.js");
  const wait = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  await store.send({ type: "reset", config });
  store.set({ tab, part });
  await store.send({ type: "play" });
  await wait(1500);
  let frames = 0;
  store.watch(["frame"], () => frames++);
  performance.clearResourceTimings();
  const began = performance.now();
  await wait(1000 * seconds);
  const took = (performance.now() - began) / 1000;
  const rates = [frames / took, performance.getEntriesByType("resource").length / took];
  await store.send({ type: "pause" });
  return rates;
}"""


def frame_rates(server):
    print("| View open | Frames a second | Its updates a second |\n|---|--:|--:|")
    with sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.url)
        page.wait_for_selector("[data-testid=loss-chart] svg")
        for tab, part, config in PARTS:
            frames, updates = page.evaluate(
                WATCH, {"tab": tab, "part": part, "config": config, "seconds": SECONDS}
            )
            print(f"| {tab} {part} | {frames:.0f} | {updates:.1f} |", flush=True)
        browser.close()


def milliseconds(session, path, body):
    """The first call, which fills any cache, and the median of those after it."""
    times = []
    for _ in range(1 + ROUNDS):
        began = time.perf_counter()
        session.client.request(
            "GET" if body is None else "POST", f"{session.path}/{path}", json=body
        ).raise_for_status()
        times.append(1000 * (time.perf_counter() - began))
    return f"{statistics.median(times[1:]):.1f} ({times[0]:.0f})"


def rest_times(server):
    columns = []
    with server.client() as client:
        for layers, samples in SIZES.values():
            sessions = {}
            for name in ("circle", "skewed"):
                config = {"data": {"name": name, "samples": samples}, "training": {"learning_rate": 0.003}}
                sessions[name] = Session(client, config | {"layers": layers})
                sessions[name].post("/train", steps=200)
            columns.append(
                [
                    milliseconds(sessions["skewed" if path in ONE_INPUT else "circle"], path, body)
                    for path, body in REQUESTS.items()
                ]
            )
    print("Milliseconds for a request, and in brackets for the first.\n")
    print(f"| Request | {' | '.join(SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    for path, *cells in zip(REQUESTS, *columns, strict=True):
        print(f"| `{path}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server(folder) as running:
        frame_rates(running)
        print()
        rest_times(running)
