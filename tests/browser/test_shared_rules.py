"""What the page takes from the engine, so that a change there needs none in the page."""

import numpy as np
from playwright.sync_api import expect

from nnengine.export.chart import ticks
from tests.browser.driving import button


def test_the_page_and_the_exported_pictures_put_ticks_in_the_same_places(page):
    rng = np.random.default_rng(0)
    ranges = (np.sort(rng.normal(size=(200, 2))) * 10.0 ** rng.integers(-12, 12, (200, 1))).tolist()
    script = (
        "async (ranges) => { const { ticks } = await import('./static/js/draw/axes.js');"
        "return ranges.map((range) => ticks(range, 6)); }"
    )
    assert page.evaluate(script, ranges) == [ticks(*each) for each in ranges]


def test_an_activations_own_setting_is_offered_only_with_it(visit):
    page = visit("#v=1&layers=3:maxout;4:leaky_relu;5:relu")
    for layer, offered in (
        ("3: edit layer 1", ["Pieces"]),
        ("4: edit layer 2", ["Leak α"]),
        ("5: edit layer 3", []),
    ):
        button(page, layer).click()
        expect(page.locator("#inspector-title")).to_have_text(f"Layer {layer[-1]}")
        expect(page.locator(".own-setting label:visible")).to_have_text(offered)
