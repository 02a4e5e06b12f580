"""The dialogs and forms of the static site can be opened before Python has started."""

import re

from playwright.sync_api import expect

from tests.browser.driving import button

_SAYS = "list => getComputedStyle(list, '::before').content"


def test_dialogs_wait_for_the_run_and_offer_nothing_that_needs_a_server(site, visit):
    site.line_open.clear()
    page = visit(at=site.url, ready="main.begun")
    for name in ("Export", "Runs", "Share"):
        page.keyboard.press("Escape")
        button(page, name).click()
        assert not re.search("curl|API|server|session", page.locator("dialog[open]").inner_text())
        if name == "Runs":
            assert "Looking" in page.locator("#run-list").evaluate(_SAYS)
    copy = page.locator("[data-copies=run-link]")
    expect(copy).to_be_disabled()

    site.line_open.set()
    expect(page.locator("#run-link")).to_have_value(re.compile(f"^{site.url}/#."), timeout=120_000)
    expect(copy).to_be_enabled()


def test_the_experiments_form_is_filled_at_once_and_keeps_what_is_typed(site, visit):
    site.line_open.clear()
    page = visit("experiments.html", at=site.url, ready="main")
    seeds = page.get_by_label("Seeds", exact=True)
    expect(seeds).not_to_have_value("")
    seeds.fill("3")
    site.line_open.set()
    page.wait_for_selector("main.live", timeout=120_000)
    expect(seeds).to_have_value("3")
