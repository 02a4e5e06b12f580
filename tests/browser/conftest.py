"""The browser tests run against the server, or with NNPLAYGROUND_TEST_HOST=site, against the static site."""

import os
from inspect import signature

import pytest
from playwright.sync_api import expect, sync_playwright

from tests import chromium
from tests.browser.server_only import SERVER_ONLY
from tests.site_host import client_through, on_the_site

ON_SITE = os.environ.get("NNPLAYGROUND_TEST_HOST") == "site"

PATIENCE = 120_000 if ON_SITE else 30_000  # ms; on the site, each new page starts Python again
expect.set_options(timeout=PATIENCE)


def on_this_host(address):
    return on_the_site(address) if ON_SITE else address


def pytest_collection_modifyitems(config, items):
    """A test that names its host has run once already."""

    def has_its_own_host(item):
        named = {"server", "own_server", "site", "built_site"} & set(signature(item.function).parameters)
        return named or item.originalname in SERVER_ONLY

    if ON_SITE:
        config.hook.pytest_deselected(items=list(filter(has_its_own_host, items)))
        items[:] = [item for item in items if not has_its_own_host(item)]


@pytest.fixture
def pages():
    """Those that the test has opened."""
    return []


@pytest.fixture
def client(request, pages):
    with client_through(pages) if ON_SITE else request.getfixturevalue("server").client() as connected:
        yield connected


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        launched = chromium.launch(playwright)
        yield launched
        launched.close()


@pytest.fixture
def visit(browser, pages, request):
    """Opens a page as a new visitor. Any console error or outside request fails the test, unless `allow`ed."""
    contexts, faults = [], []
    host = request.getfixturevalue("site") if ON_SITE else None

    def open_page(
        address="",
        *,
        at=None,
        size=(1440, 900),
        allow=(),
        ready="main.live",
        before=None,
        beside=None,
        **options,
    ):
        """With `beside`, a page, it is another tab of the same visitor."""
        home = at or (host or request.getfixturevalue("server")).url
        if host:
            allow = [*allow, "Service Worker registration blocked"]
            options["service_workers"] = "block"  # keeping a copy for use offline would only take time
        if not beside:
            contexts.append(browser.new_context(viewport={"width": size[0], "height": size[1]}, **options))
        pages.append(page := (beside.context if beside else contexts[-1]).new_page())

        page.set_default_timeout(PATIENCE)

        def note(text):
            if not any(allowed in text for allowed in allow):
                faults.append(text)

        page.on("console", lambda message: message.type in ("error", "warning") and note(message.text))
        page.on("pageerror", lambda error: note(error.stack or error.message))
        page.on("request", lambda r: r.url.startswith(("data:", "blob:", home)) or note(f"Outside: {r.url}"))
        if before:
            before(page)
        page.goto(f"{home}/{on_this_host(address)}")
        if ready:
            page.wait_for_selector(ready, timeout=120_000)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def page(visit):
    return visit()
