"""The static site in headless Chromium, from a host that compresses nothing.

Name parts to run only those: start, line, training, frames, memory, controls. `--site DIR` uses a site already built.
"""

import argparse
import gzip
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

import psutil
from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import page as on_server
from benchmarks.cases import MAIN
from nnengine import Config
from nnengine.io.links import fragment
from nnplayground.site.build import write_site
from tests import chromium
from tests.browser.driving import button

STORE = """const main = performance.getEntriesByType("resource").find(({ name }) => name.endsWith("/js/main.js"));
    const { store } = await import(main.name);"""
FRAME_RATE, DELAY = (code.replace(on_server.STORE, STORE) for code in (on_server.FRAME_RATE, on_server.DELAY))
# A visitor who presses Play at the first picture. Times are from the opening of the address.
VISITOR = """window.times = {};
(function look() {
    const text = (selector) => document.querySelector(selector)?.textContent ?? "";
    if (!times.picture && /\\d/.test(text("#train-loss"))) {
        times.picture = performance.now() / 1000;
        document.querySelector("#play").click();
    }
    if (/[1-9]/.test(text("[data-testid=epoch]"))) times.learning = performance.now() / 1000;
    else requestAnimationFrame(look);
})();"""
EPOCH_RATE = f"""async (seconds) => {{ {STORE}
    const [began, first] = [performance.now(), store.frame.epoch];
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
    return 1000 * (store.frame.epoch - first) / (performance.now() - began);
}}"""
BASELINE = """async ([source, task]) =>
    (await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })))).epochsPerSecond(task)"""


class Host(ThreadingHTTPServer):
    """Serves a folder. With `bits_a_second`, its connections share a line that fast, with a round trip of 20 ms."""

    request_queue_size = 64

    def __init__(self, folder: Path) -> None:
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.url = f"http://127.0.0.1:{self.server_port}/"
        self.bits_a_second, self.sent = 0.0, []
        self.line, self.free_at = threading.Lock(), 0.0

    def handle_error(self, *_: object) -> None:
        """A page that closes cuts its downloads short."""


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, output) -> None:
        host = self.server
        host.sent.append((time.time(), Path(source.name)))
        time.sleep(0.02 * bool(host.bits_a_second))
        while chunk := source.read(1 << 14 if host.bits_a_second else 1 << 20):
            if host.bits_a_second:
                with host.line:
                    due = host.free_at = (
                        max(host.free_at, time.time() - 0.005) + 8 * len(chunk) / host.bits_a_second
                    )
                time.sleep(max(due - time.time(), 0))
            output.write(chunk)

    def log_message(self, *_: object) -> None:
        pass


def row(measure: str, result: str, target: str = "") -> None:
    print(f"| {measure} | {result} | {target} |", flush=True)


@contextmanager
def learning(browser: Browser, address: str) -> Iterator[Page]:
    """A first visit, with an empty cache, from the moment it has trained for an epoch."""
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.add_init_script(VISITOR)
        page = context.new_page()
        # A new window spends a second building its own address bar. A visitor's is open already.
        time.sleep(1.5)
        page.goto(address, wait_until="commit")
        page.wait_for_function("() => window.times?.learning", polling=100, timeout=120_000)
        yield page


@contextmanager
def settled(browser: Browser, address: str) -> Iterator[Page]:
    """The same, once the charts and the copy for use offline have come."""
    with learning(browser, address) as page:
        page.evaluate("navigator.serviceWorker.ready.then(() => {})")
        yield page


def renderers() -> list[psutil.Process]:
    """The processes that hold the page and its worker."""
    return [
        each
        for each in psutil.Process().children(recursive=True)
        if "--type=renderer" in " ".join(each.cmdline())
    ]


@contextmanager
def slowed(times: int) -> Iterator[None]:
    """Chromium's own throttling leaves workers alone, so this pauses whole processes for most of the time."""
    done, processes = threading.Event(), renderers()

    def throttle() -> None:
        with suppress(psutil.NoSuchProcess):
            while not done.is_set():
                began = time.perf_counter()
                time.sleep(0.001)
                for each in processes:
                    each.suspend()
                time.sleep((times - 1) * (time.perf_counter() - began))
                for each in processes:
                    each.resume()

    (thread := threading.Thread(target=throttle)).start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def start(browser: Browser, host: Host) -> None:
    visits = []
    for _ in range(7):
        host.sent.clear()
        with learning(browser, host.url) as page:
            visits.append(page.evaluate("times"))
            learnt = page.evaluate("performance.timeOrigin / 1000 + times.learning")
    row("First picture", f"{median(visit['picture'] for visit in visits):.2f} s", "1 s")
    row(
        "From opening the address to learning",
        f"{median(visit['learning'] for visit in visits):.1f} s",
        "4 s",
    )
    files = [path.read_bytes() for path in {path for when, path in host.sent if when < learnt}]
    gzipped, plain = sum(len(gzip.compress(each, 6)) for each in files), sum(map(len, files))
    row(
        "Downloaded before it learns: gzipped; as it is",
        f"{gzipped / 1e6:.1f} MB; {plain / 1e6:.1f} MB",
        "14 MB",
    )


def line(browser: Browser, host: Host) -> None:
    host.bits_a_second = 20e6
    with learning(browser, host.url) as page:
        row(
            "On a line of 20 Mbit/s: first picture; learning",
            "{picture:.1f} s; {learning:.1f} s".format(**page.evaluate("times")),
        )
    host.bits_a_second = 0


def training(browser: Browser, host: Host) -> None:
    source = Path(__file__).with_name("objects.js").read_text("utf-8")
    for name, target in ("small", 6), ("deep", 10), ("wide", 20):
        case = MAIN[name]
        config = Config.model_validate(case.config() | {"data": {"samples": case.rows, "test_fraction": 0}})
        X, y = (array.tolist() for array in case.data())
        task = {"sizes": case.sizes, "activation": case.activation, "batch": case.batch, "rate": case.rate}
        rates = []
        with settled(browser, f"{host.url}#{fragment(config).removeprefix('#')}") as page:
            page.get_by_label("Speed").press("End")
            for _ in range(5):  # the two take turns
                time.sleep(0.5)
                rates.append(page.evaluate(EPOCH_RATE, 2))
                button(page, "Pause").click()
                with browser.new_context() as context:
                    given = [source, task | {"X": X, "y": y, "seconds": 1}]
                    rates.append(context.new_page().evaluate(BASELINE, given))
                button(page, "Play").click()
        ours, theirs = median(rates[::2]), median(rates[1::2])
        row(
            f"Epochs a second, {name}: ours; the baseline",
            f"{ours:,.0f}; {theirs:,.1f} ({ours / theirs:.1f}x)",
            f"{target}x",
        )


def frames(browser: Browser, host: Host) -> None:
    with settled(browser, host.url) as page:
        row("Frames a second, the default network", f"{page.evaluate(FRAME_RATE, 5):.1f}", "55")
        with slowed(4):
            row(
                "The same, with the page and its worker slowed 4 times",
                f"{page.evaluate(FRAME_RATE, 10):.1f}",
                "30",
            )


def memory(browser: Browser, host: Host) -> None:
    """Playwright enters this browser only to press Play, since its debugger keeps every download in the tab."""
    program = chromium.on_path() or browser.browser_type.executable_path
    flags = [
        "--headless",
        "--no-sandbox",
        "--window-size=1440,1040",
        "--remote-debugging-port=0",
        *chromium.QUIET,
    ]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *flags, f"--user-data-dir={profile}", host.url]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = next(line for line in process.stderr if "ws://" in line).split()[-1]
                time.sleep(12)  # for the downloads
                with browser.browser_type.connect_over_cdp(address) as driver:
                    button(driver.contexts[0].pages[0], "Play").click()
                seen = []
                for _ in range(30):
                    time.sleep(1)
                    seen.append(max(each.memory_full_info().uss for each in renderers()) / 1e6)
            finally:
                process.terminate()
    row(
        "The tab's own memory, training: at most; after 30 s",
        f"{max(seen):.0f} MB; {seen[-1]:.0f} MB",
        "300 MB",
    )


def controls(browser: Browser, host: Host) -> None:
    with learning(browser, host.url) as page:
        for label, epoch, target in ("while training", 0, "100 ms"), ("to Instant's result", 1000, "150 ms"):
            if epoch:
                button(page, "Instant").click()
            time.sleep(2)
            for name, changes in on_server.CONTROLS.items():
                taken = []
                for selector, value in changes * 5:
                    time.sleep(0.3)
                    taken.append(page.evaluate(DELAY, [selector, value, epoch]))
                row(f"{name}, {label}", f"{median(taken):.0f} ms (slowest of 10: {max(taken):.0f})", target)


PARTS = {part.__name__: part for part in (start, line, training, frames, memory, controls)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--site", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        if not options.site:
            write_site(Path(scratch))
        with Host(options.site or Path(scratch)) as serving:
            threading.Thread(target=serving.serve_forever, daemon=True).start()
            print("| Measure | Result | Target |\n|---|---|---|")
            launched = chromium.launch(playwright)
            for wanted in options.parts:
                PARTS[wanted](launched, serving)
            serving.shutdown()
