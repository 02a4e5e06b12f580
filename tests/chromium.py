"""Finds the Chromium that browser tests use. Run as a module, it fetches one if there is none."""

import shutil
import subprocess
import sys

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


def on_path():
    return next(filter(None, map(shutil.which, NAMES)), None)


def launch(playwright):
    """The one on PATH, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=on_path(), args=QUIET)


def with_storage_for_frames(browser):
    """Playwright turns off the storage that Chromium gives a frame from another site. This list replaces its own."""
    unwanted = "HttpsUpgrades,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch"
    return browser.browser_type.launch(
        executable_path=on_path(), args=[*QUIET, f"--disable-features={unwanted}"]
    )


if __name__ == "__main__" and not on_path():
    fetch = [sys.executable, "-m", "playwright", "install", "chromium"]
    if subprocess.run(fetch, check=False).returncode:
        sys.exit(
            "The browser tests need Chromium. There is none on PATH, and one could not be downloaded.\n"
            "Install it, for example with `apt-get install chromium`, and run `make test` again."
        )
