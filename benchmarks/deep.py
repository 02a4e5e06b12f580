"""The digits and the options for deep networks through each interface, at the usual size and at ten times it."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median

import numpy as np
from playwright.sync_api import Page, sync_playwright

from nnengine import Run, image_views, read_image, read_table
from tests import chromium
from tests.app.watching import command, send, until
from tests.drawings import DIGITS, placed
from tests.server import Server, Session, ok

EPOCHS = 100
ROUNDS = 3
# Each option's section of the config, and its setting there: on, and then off.
OPTIONS = {
    "None of them": ("training", "learning_rate", 0.01, 0.003),
    "Skip connections": ("layers", "skip", True, False),
    "Batch normalisation": ("layers", "norm", "batch", "none"),
    "Layer normalisation": ("layers", "norm", "layer", "none"),
    "A schedule": ("training", "schedule", "warmup_cosine", "constant"),
    "AdamW": ("training", "optimizer", "adamw", "sgd"),
    "Clipping": ("training", "clip_norm", 1, None),
    "A validation share": ("data", "validation_fraction", 0.2, 0),
}
SIZES = [(6, 8, 500), (6, 28, 5000)]  # layers, their units, and points
LARGEST = (15, 240, 500)

# `timed` runs from an act to the end of the animation frame that draws its effect.
PREPARE = """async () => {
  window.store = (await import("./static/js/main.js")).store;
  let listen = () => {};
  window.framesDrawn = 0;
  store.watch(["frame"], () => { framesDrawn++; listen(); });
  window.timed = async (act, isDrawn) => {
    const began = performance.now();
    await new Promise((resolve) => { listen = () => isDrawn() && setTimeout(resolve); act(); });
    listen = () => {};
    return performance.now() - began;
  };
}"""
ON_THE_PAGE = """(command) => {
  const { link } = store.state, goal = store.frame.epoch + command.length?.epochs;
  const isDrawn = () => (goal ? store.frame.epoch === goal : store.state.link !== link);
  return timed(() => store.send(command), isDrawn);
}"""
DRAWN = """(strokes) => {
  const before = String(store.frame.arrays.pictures.data);
  return timed(() => store.set({ example: { strokes } }), () => String(store.frame.arrays.pictures.data) !== before);
}"""
FRAME_RATE = """async () => {
  await store.send({ type: "play" });
  const [before, began] = [framesDrawn, performance.now()];
  await new Promise((resolve) => setTimeout(resolve, 1000));
  const rate = (1000 * (framesDrawn - before)) / (performance.now() - began);
  await store.send({ type: "pause" });
  return rate;
}"""
TRAIN = {"type": "train", "length": {"epochs": EPOCHS}}
Interface = Callable[[dict], float]  # carries out one of the stream's commands, and returns the milliseconds


def milliseconds(act: Callable, *arguments, **fields) -> float:
    began = time.perf_counter()
    act(*arguments, **fields)
    return 1000 * (time.perf_counter() - began)


def in_python(run: Run, told: dict) -> float:
    if told is TRAIN:
        return milliseconds(run.train, EPOCHS)
    return milliseconds(run.change, told["config"])


def over_rest(session: Session, told: dict) -> float:
    return (
        milliseconds(session.train, EPOCHS)
        if told is TRAIN
        else milliseconds(session.patch, **told["config"])
    )


def over_the_stream(socket, told: dict) -> float:
    return milliseconds(command, socket, **told)


def changed(config: dict, section: str, name: str, value: object) -> dict:
    """As part of a config."""
    if section == "layers":
        return {"layers": [layer | {name: value} for layer in config["layers"]]}
    return {section: config.get(section, {}) | {name: value}}


def slowest_edit(interface: Interface, config: dict, off: dict, rounds: int = ROUNDS) -> float:
    """Of switching the option off and on, and removing a unit from the first layer and adding one."""
    first, *others = config["layers"]
    narrower = {"layers": [first | {"units": first["units"] - 1}, *others]}
    patches = [off, {name: config[name] for name in off}, narrower, {"layers": config["layers"]}]
    taken = [[interface({"type": "patch", "config": patch}) for patch in patches] for _ in range(rounds)]
    return float(np.median(taken, axis=0).max())


def network(option: str, depth: int, units: int, points: int) -> tuple[dict, dict]:
    """Its config, and the change that switches the option off."""
    section, name, on, off = OPTIONS[option]
    config = {
        "data": {"name": "circle", "samples": points},
        "layers": [{"units": units}] * depth,
        "training": {"optimizer": "sgd", "learning_rate": 0.01},
    }
    config |= changed(config, section, name, on)
    return config, changed(config, section, name, off)


class Bench:
    def __init__(self, page: Page, server: Server, client, folder: Path) -> None:
        self.page, self.server, self.client, self.folder = page, server, client, folder

    def table(self, inputs: np.ndarray, targets: np.ndarray) -> Path:
        header = ",".join([*(f"x{n + 1}" for n in range(inputs.shape[1])), "label"])
        path = self.folder / "table.csv"
        np.savetxt(path, np.column_stack([inputs, targets]), "%.6g", ",", header=header, comments="")
        return path

    def command_line(self, run: Run) -> float:
        """The whole command, on the same points as a table."""
        dataset, settings = run.setup.dataset, self.folder / "config.json"
        fields = run.config.model_dump(include={"layers", "training"})
        shares = run.config.data.model_dump(include={"test_fraction", "validation_fraction"})
        settings.write_text(json.dumps(fields | {"data": shares}))
        words = [
            "train",
            self.table(dataset.inputs, dataset.targets),
            "--config",
            settings,
            "--epochs",
            EPOCHS,
        ]
        line = [sys.executable, "-m", "nnplayground", *map(str, words)]
        return milliseconds(subprocess.run, line, check=True, capture_output=True)

    def shown(self, session: Session) -> None:
        self.page.evaluate("id => store.open(id)", session.id)
        self.page.wait_for_function("id => store.state?.id === id && store.frame", arg=session.id)

    def figures(self, run: Run, config: dict, off: dict) -> list[float]:
        """Training through each interface, the slowest edit through each, and the frame rate."""
        whole = self.command_line(run)
        rest, streamed, watched = (Session(self.client, config) for _ in range(3))
        self.shown(watched)
        with self.server.stream(streamed.id) as socket:
            interfaces = [partial(over_the_stream, socket), partial(in_python, run), partial(over_rest, rest)]
            stream, python, over_http, page = (
                (each(TRAIN), slowest_edit(each, config, off))
                for each in (*interfaces, partial(self.page.evaluate, ON_THE_PAGE))
            )
        training, edits = zip(python, over_http, stream, page, strict=True)
        return [*training, whole, *edits, self.page.evaluate(FRAME_RATE)]

    def readings(self, run: Run, config: dict) -> tuple[list[float], list[float]]:
        """For a drawing, and for the image views. A frame holds both."""
        session, digits = Session(self.client, config), count()
        session.train(5)

        def another() -> list:
            return placed(DIGITS[next(digits) % 10], 90, 10, 5)

        def streamed(before: list) -> None:
            send(socket, "view", example={"strokes": another()})
            before[0] = until(socket, "frame", lambda frame: (frame["pictures"] != before[0]).any())[
                "pictures"
            ]

        def typical(act: Callable[[], float]) -> float:
            return median(act() for _ in range(9))

        with self.server.stream(session.id) as socket:
            last = [until(socket, "frame")["pictures"]]
            stream = typical(lambda: milliseconds(streamed, last))
        self.shown(session)
        page = typical(lambda: self.page.evaluate(DRAWN, another()))
        python = typical(lambda: milliseconds(read_image, run, strokes=another()))
        rest = typical(lambda: milliseconds(session.post, "/image", strokes=another()))
        views = [
            typical(partial(milliseconds, *act)) for act in ((image_views, run), (session.get, "/images"))
        ]
        return [python, rest, stream, page], views

    def pictures(self) -> list[tuple[Run, dict]]:
        """The digits, and the same at 24 by 24 pixels."""
        usual = Run(data={"name": "digits"})
        dataset = usual.setup.dataset
        larger = np.kron(dataset.inputs.reshape(-1, 8, 8), np.ones((3, 3))).reshape(len(dataset.inputs), -1)
        path = self.table(larger, dataset.targets)
        table = ok(self.client.post("/tables", files={"file": path.read_bytes()}))["id"]
        fields = usual.config.model_dump(mode="json", include={"layers", "training"})
        return [
            (usual, fields | {"data": {"name": "digits"}}),
            (Run(data={"table": read_table(path)}), fields | {"data": {"table": table}}),
        ]


def report(name: str, usual: list[float], tenfold: list[float], *more: str) -> None:
    cells = [", ".join(f"{x:,.{int(x < 10)}f}" for x in pair) for pair in zip(usual, tenfold, strict=True)]
    print(f"| {' | '.join([name, *cells, *more])} |", flush=True)


def main(bench: Bench, wanted: str = "") -> None:
    """Of the options, only those whose names hold `wanted`."""
    ways = ["Python", "REST", "WebSocket", "page"]
    columns = [f"Training: {way}" for way in (*ways, "command line")] + [f"Edit: {way}" for way in ways]
    print(
        "Times are in ms. Each cell has the usual size (6 layers of 8 on 500 points; 8 x 8 pictures), and then ten\n"
        f"times it (6 layers of 28 on 5,000 points; 24 x 24 pictures). Training is {EPOCHS} epochs, and the command's\n"
        "time includes its start. An edit is the slowest of switching the option off or on and removing or adding a\n"
        "unit. The largest network is 15 layers of 240.\n\n"
        f"| Feature | {' | '.join(columns)} | Frames a second | Edit of the largest: Python |\n|---|{'--:|' * 11}"
    )
    Run().train(1)  # loads the kernels
    for option in (name for name in OPTIONS if wanted in name):
        cases = [network(option, *size) for size in SIZES]
        figures = [bench.figures(Run(config), config, off) for config, off in cases]
        config, off = network(option, *LARGEST)
        largest = slowest_edit(partial(in_python, Run(config).train(steps=5)), config, off, rounds=1)
        report(option, *figures, f"{largest:,.0f}")
    pictures, off = bench.pictures(), {"training": {"learning_rate": 0.001}}
    report("The digits", *(bench.figures(run, config, off) for run, config in pictures), "")
    drawings, views = zip(*(bench.readings(*each) for each in pictures), strict=True)
    print(f"\n| Reading | {' | '.join(ways)} |\n|---|{'--:|' * 4}")
    report("A drawn digit", *drawings)
    report("The image views", *views, "in that frame", "in that frame")


if __name__ == "__main__":
    with (
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as scratch,
        Server(scratch) as running,
    ):
        opened = chromium.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        opened.goto(running.url)
        opened.wait_for_selector("[data-testid=loss-chart] svg")
        opened.evaluate(PREPARE)
        with running.client() as api:
            main(Bench(opened, running, api, Path(scratch)), *sys.argv[1:2])
