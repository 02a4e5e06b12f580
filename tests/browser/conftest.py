import pytest
from playwright.sync_api import expect, sync_playwright

from tests import chromium

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = chromium.launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, server):
    """Opens a page as a new visitor. Any console error or outside request fails the test, unless `allow`ed."""
    contexts, faults = [], []

    def open_page(
        address="", *, at=None, size=(1440, 900), allow=(), ready="main.live", before=None, **options
    ):
        home = at or server.url
        contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options))
        page = contexts[-1].new_page()

        def note(text):
            if not any(allowed in text for allowed in allow):
                faults.append(text)

        page.on("console", lambda message: message.type in ("error", "warning") and note(message.text))
        page.on("pageerror", lambda error: note(error.stack or error.message))
        page.on("request", lambda r: r.url.startswith(("data:", "blob:", home)) or note(f"Outside: {r.url}"))
        if before:
            before(page)
        page.goto(f"{home}/{address}")
        if ready:
            page.wait_for_selector(ready)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit):
    return visit()
