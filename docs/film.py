"""Makes the README's animation from the real page: `python -m docs.film`."""

import io
import tempfile
import time
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from tests import chromium
from tests.browser.driving import button, session_of
from tests.server import Server, Session


def film(page: Page, session: Session) -> list[Image.Image]:
    shots = []

    def train(times: int, epochs: int) -> None:
        for _ in range(times):
            session.train(epochs)
            page.mouse.move(0, 0)
            time.sleep(0.7)
            shots.append(Image.open(io.BytesIO(page.screenshot())).convert("RGB"))

    train(1, 0)
    train(14, 5)
    for _ in range(2):
        button(page, "Add unit to layer 1").click()
        train(2, 5)
    page.get_by_label("Activation", exact=True).select_option("relu")
    train(10, 5)
    for tab in ("Matrices", "Geometry"):
        page.get_by_role("tab", name=tab).click()
        train(7, 5)
    return shots


if __name__ == "__main__":
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        page = chromium.launch(playwright).new_page(viewport={"width": 1440, "height": 900})
        page.goto(server.url)
        time.sleep(3)
        with server.client() as client:
            first, *rest = (
                shot.resize((1080, 675), Image.LANCZOS) for shot in film(page, session_of(page, client))
            )
        first.save(
            Path(__file__).with_name("playground.webp"),
            save_all=True,
            append_images=rest,
            duration=250,
            quality=80,
        )
