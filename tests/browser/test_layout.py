"""No text is cut off or overprinted, on a large screen, a small one or a phone."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from nnplayground.lessons import load_lessons
from tests.browser.conftest import on_this_host
from tests.browser.driving import button, every_view, open_run
from tests.plotted import blobs, two_targets

SIZES = [(1440, 900), (1280, 720), (390, 844)]
MISFITS = Path(__file__).with_name("misfits.js").read_text().strip().rstrip(";")
SETTLED = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
LESSONS = load_lessons(None)
SET_UP = "#lesson:not([aria-busy])"


def misfits(page, where):
    """At each size, beginning with the present one."""
    found, present = [], (page.viewport_size["width"], page.viewport_size["height"])
    for width, height in sorted(SIZES, key=lambda size: size != present):
        page.set_viewport_size({"width": width, "height": height})
        page.evaluate(SETTLED)
        found += [f"{where} at {width}: {fault}" for fault in page.evaluate(MISFITS)]
    return found


def test_the_check_finds_each_kind_of_fault(page):
    page.evaluate(
        """() => {
          document.querySelector("#output-title").style.cssText = "width: 20px; overflow: hidden";
          document.querySelector("#network-title").style.marginRight = "-50px";
          document.querySelector("#activation").style.width = "40px";
        }"""
    )
    faults = "\n".join(page.evaluate(MISFITS))
    for fault in ('"Output" in #output-title is cut off', 'overlaps "Network"', "#activation is too narrow"):
        assert fault in faults


@pytest.mark.parametrize("data", ["iris", "sine"])
def test_every_tab_fits(visit, data):
    page = visit("#v=1&data=sine" if data == "sine" else "")
    if data == "iris":
        button(page, "Iris").click()
        expect(page.locator("#legend")).to_contain_text("virginica")
        page.get_by_label("Kind of view").select_option("slice")
    button(page, "More").click()
    found = misfits(page, "the first screen")
    button(page, "More").click()
    assert not found + [fault for name in every_view(page) for fault in misfits(page, name)]


def test_many_inputs_classes_and_targets_fit(page, client):
    found = []
    for name, data in {"classes": blobs(16, 40, each=5), "targets": two_targets(14)}.items():
        open_run(page, client, {"data": data})
        found += misfits(page, name)
    assert not found


def test_every_part_of_every_lesson_fits(visit):
    page, found = visit(ready=None), []
    for id, lesson in LESSONS.items():
        page.evaluate("(address) => location.assign(address)", on_this_host(f"lessons?lesson={id}"))
        page.wait_for_selector(f'main.live[data-slot="lesson.{id}"]')
        for n in range(len(lesson.steps)):
            if n:
                button(page, "Next part").click()
            page.wait_for_selector(SET_UP)
            expect(page.locator("[data-view][aria-busy=true]:visible")).to_have_count(0)
            found += misfits(page, f"{id} part {n + 1}")
    assert not found


def test_on_a_small_laptop_healths_charts_fit_under_a_lessons_six_layers(visit):
    page = visit("lessons?lesson=starting-scale", size=(1280, 720), ready=SET_UP)
    expect(page.locator("#vitals tbody tr")).to_have_count(7)
    expect(page.get_by_test_id("health-chart")).to_be_in_viewport(ratio=0.99)


def test_on_a_phone_healths_table_needs_no_scrolling(visit):
    page = visit("#v=1&tab=health&layers=8:relu;8:sigmoid", size=SIZES[-1])
    expect(page.locator("#vitals tbody tr")).to_have_count(3)
    assert page.locator(".health .vitals").evaluate("frame => frame.scrollWidth - frame.clientWidth") == 0
    assert not page.evaluate(MISFITS)


def test_on_a_phone_play_stays_in_view_with_each_picture(visit):
    page = visit(size=SIZES[-1])
    for picture in (
        page.get_by_test_id("boundary"),
        page.locator("#diagram"),
        page.get_by_test_id("loss-chart"),
    ):
        picture.evaluate("picture => picture.scrollIntoView({ block: 'center' })")
        expect(picture).to_be_in_viewport(ratio=0.99)
        expect(button(page, "Play")).to_be_in_viewport(ratio=1)
