"""Each upload, export, save and rewind through each interface, at the usual size and at ten times it."""

import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from playwright.sync_api import sync_playwright

import nnengine
from benchmarks.tables import text_table, workbook
from tests import chromium
from tests.browser.driving import button, session_of
from tests.server import Server, Session, ok

ROUNDS, EPOCHS, COLUMNS = 3, 100, 8
# Rows, and units in each of two hidden layers: 153 and 1,611 parameters.
SIZES = {"1,000 rows, 8-8": (1000, 8), "10,000 rows, 35-35": (10_000, 35)}
KINDS = ("csv", "xlsx")
BUTTONS = {
    "numpy": "NumPy script",
    "pytorch": "PyTorch module",
    "onnx": "ONNX",
    "json": "Run file",
    "history": "History",
    "png": "Output PNG",
    "gif": "Animation",
}
JOBS = [
    *(f"upload {kind}" for kind in KINDS),
    *(f"export {name}" for name in BUTTONS),
    "predict a table",
    "save",
    "open a run file",
    "rewind",
]
_REWIND = """async (epoch) => {
  const slider = document.querySelector("#timeline");
  slider.value = epoch;
  slider.dispatchEvent(new Event("input"));
  while (document.querySelector("[data-testid=epoch]").textContent.trim() !== String(epoch))
    await new Promise(requestAnimationFrame);
}"""


def milliseconds(job, before=lambda: None, rounds=ROUNDS):
    """The median, which leaves out a first call's imports."""
    times = []
    for _ in range(rounds):
        before()
        began = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - began))
    return f"{statistics.median(times):,.0f}"


def layers_of(units):
    return [{"units": units}] * 2


def in_python(folder, units):
    table, file = folder / "table.csv", folder / "run.json"
    run = nnengine.Run(data={"table": nnengine.read_table(table)}, layers=layers_of(units)).train(EPOCHS)
    for kind in KINDS:
        yield f"upload {kind}", milliseconds(partial(nnengine.read_table, folder / f"table.{kind}"))
    for name in BUTTONS:
        yield f"export {name}", milliseconds(partial(nnengine.exported, run, name))
    yield "predict a table", milliseconds(lambda: nnengine.predictions_csv(run, table))
    yield "save", milliseconds(lambda: nnengine.save(run, file))
    yield "open a run file", milliseconds(lambda: nnengine.load(file))
    yield "rewind", milliseconds(lambda: run.rewind(EPOCHS - 31), lambda: run.rewind(EPOCHS))


def over_rest(client, folder, units):
    def send(path, file):
        return client.post(path, files={"file": (folder / file).read_bytes()}).raise_for_status()

    for kind in KINDS:
        yield f"upload {kind}", milliseconds(partial(send, "/tables", f"table.{kind}"))
    table = ok(send("/tables", "table.csv"))["id"]
    session = Session(client, {"data": {"table": table}, "layers": layers_of(units)})
    session.train(EPOCHS)
    for name in BUTTONS:
        address = f"{session.path}/export/{name}"
        yield f"export {name}", milliseconds(lambda address=address: client.get(address).raise_for_status())
    yield "predict a table", milliseconds(lambda: send(f"{session.path}/export/predictions", "table.csv"))
    yield "save", milliseconds(lambda: session.post("/share"))
    saved = (folder / "run.json").read_bytes()
    yield "open a run file", milliseconds(lambda: ok(client.post("/import", content=saved)))
    back, forth = (partial(session.post, "/rewind", epoch=epoch) for epoch in (EPOCHS - 31, EPOCHS))
    yield "rewind", milliseconds(back, forth)


def in_the_page(page, client, folder):
    def appears(test):
        page.wait_for_function(f"() => {test}", polling="raf")

    def download(start):
        with page.expect_download() as file:
            start()
        file.value.path()

    def upload(kind):
        page.set_input_files("#table-file", folder / f"table.{kind}")
        appears("!document.querySelector('#table-choice').hidden")

    def reopen():
        page.reload()
        page.wait_for_selector("[data-testid=loss-chart] svg")
        session_of(page, client).post("/reset")
        appears("document.querySelector('[data-testid=epoch]').textContent.trim() === '0'")

    def open_run():
        page.set_input_files("#import", folder / "run.json")
        appears(f"document.querySelector('[data-testid=epoch]').textContent.trim() === '{EPOCHS}'")

    def share():
        button(page, "Share").dispatch_event("click")
        appears("document.querySelector('#snapshot-link').value")

    close = partial(page.keyboard.press, "Escape")
    for kind in KINDS:
        yield f"upload {kind}", milliseconds(partial(upload, kind), close)
    close()
    yield "open a run file", milliseconds(open_run, reopen)
    yield "save", milliseconds(share, close)
    close()
    button(page, "Export").click()
    rest = partial(time.sleep, 0.2)  # Chromium drops downloads that come in a burst
    for name, label in BUTTONS.items():
        click = partial(button(page, label).dispatch_event, "click")
        yield f"export {name}", milliseconds(partial(download, click), rest)
    choose = partial(page.set_input_files, "#predict-file", folder / "table.csv")
    yield "predict a table", milliseconds(partial(download, choose), rest)
    close()
    back, forth = (partial(page.evaluate, _REWIND, epoch) for epoch in (EPOCHS - 31, EPOCHS))
    yield "rewind", milliseconds(back, forth)


def in_a_terminal(folder, units):
    """A whole command, which also starts Python, reads the table and trains."""

    def whole(*flags, kind="csv"):
        command = [sys.executable, "-m", "nnplayground", "train", f"table.{kind}", "--epochs", str(EPOCHS)]
        command += ["--layers", f"{units},{units}", *flags]
        return milliseconds(
            lambda: subprocess.run(command, cwd=folder, capture_output=True, check=True), rounds=1
        )

    for kind in KINDS:
        yield f"upload {kind}", whole(kind=kind)
    for name in BUTTONS:
        yield f"export {name}", whole("--export", f"{name}=written")
    yield "predict a table", whole("--predict", "table.csv", "written")


def main(folder):
    columns = {name: [] for name in ("Python", "REST", "Page", "Whole command")}
    with Server(folder / "data") as server, server.client() as client, sync_playwright() as playwright:
        browser = chromium.launch(playwright)
        for rows, units in SIZES.values():
            (folder / "table.csv").write_bytes(text_table(rows, COLUMNS, "{:.4f}".format))
            (folder / "table.xlsx").write_bytes(workbook(rows, COLUMNS + 1))
            columns["Python"].append(dict(in_python(folder, units)))
            columns["REST"].append(dict(over_rest(client, folder, units)))
            with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
                page = context.new_page()
                page.goto(server.url)
                page.wait_for_selector("[data-testid=loss-chart] svg")
                columns["Page"].append(dict(in_the_page(page, client, folder)))
            columns["Whole command"].append(dict(in_a_terminal(folder, units)))
    print(f"Milliseconds with {' / with '.join(SIZES)}, after {EPOCHS} epochs.")
    print("On a server, to save is to store a snapshot. A command also starts Python, reads and trains.\n")
    print(f"| Job | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for job in JOBS:
        cells = (" / ".join(size[job] for size in sizes if job in size) for sizes in columns.values())
        print(f"| {job} | {' | '.join(cells)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
