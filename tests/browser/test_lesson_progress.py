"""A learner's work on a lesson outlasts other tabs, other parts, the server's memory and new releases."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, stored
from tests.browser.working import ask, contents

SET_UP = "#lesson:not([aria-busy])"
STORED = Path(__file__).parents[1] / "stored"


def outcome(page):
    return page.locator(".lesson-step:not([hidden]) .then")


def open_part(page, number):
    page.locator(".stop").nth(number - 1).click()
    page.wait_for_selector(SET_UP)


def at_epoch(page, epoch):
    expect(page.get_by_test_id("epoch")).to_have_text(str(epoch))


def finish(page):
    button(page, "Do it for me").click()
    expect(outcome(page)).to_be_visible()
    page.wait_for_selector(SET_UP)


def test_a_second_tab_erases_nothing(visit):
    first = visit("lessons?lesson=symmetry", ready=SET_UP)
    second = first.context.new_page()
    second.goto(first.url)
    second.wait_for_selector(SET_UP)
    finish(first)
    button(second, "Next part").click()
    second.wait_for_selector(SET_UP)
    finish(second)
    at_epoch(first, 200)
    first.reload()
    for page in (first, second):
        expect(page.locator(".stop.done")).to_have_count(2)


def test_each_part_keeps_its_run_and_a_done_one_shows_the_run_that_did_it(visit):
    page = visit("lessons?lesson=symmetry", ready=SET_UP)
    finish(page)
    earned = contents(page)
    button(page, "Step").click()
    at_epoch(page, 201)
    button(page, "Next part").click()
    page.wait_for_selector(SET_UP)
    button(page, "Step").click()
    at_epoch(page, 1)
    open_part(page, 2)
    assert contents(page)[0] == 25

    open_part(page, 1)
    at_epoch(page, 200)
    expect(outcome(page)).to_be_visible()
    assert contents(page) == earned
    button(page, "Show my later run").click()
    at_epoch(page, 201)
    button(page, "Show the run that did this").click()
    at_epoch(page, 200)
    open_part(page, 2)
    at_epoch(page, 1)
    assert ask(page, "sessions") == []


def test_the_run_that_did_a_part_outlasts_its_session(visit):
    page = visit("lessons?lesson=symmetry", ready=SET_UP, allow=["404"])
    finish(page)
    session, earned = stored(page, "session"), contents(page)
    open_part(page, 2)
    ask(page, f"sessions/{session}", "DELETE")
    open_part(page, 1)
    at_epoch(page, 200)
    assert contents(page) == earned
    assert ask(page, "sessions") == []


def test_starting_again_keeps_what_was_earned(visit):
    page = visit("lessons?lesson=symmetry", ready=SET_UP)
    finish(page)
    button(page, "Start again").click()
    at_epoch(page, 0)
    expect(outcome(page)).to_be_hidden()
    expect(button(page, "Part 1, done")).to_be_visible()
    button(page, "Play").click()
    expect(outcome(page)).to_be_visible()


FILL_WITH_RUNS = """() => {
  for (let size = 200000, n = 0; size >= 1; n++)
    try {
      localStorage[`nnplayground.1.lesson./flower.${n}`] = JSON.stringify("x".repeat(size));
    } catch {
      size = Math.floor(size / 2);
    }
}"""


def test_a_storage_that_is_full_of_runs_still_keeps_progress(visit):
    page = visit("lessons?lesson=symmetry", ready=SET_UP)
    page.evaluate(FILL_WITH_RUNS)
    finish(page)
    page.reload()
    expect(button(page, "Part 1, done")).to_be_visible()


@pytest.mark.parametrize("version", [1, 2])
def test_stored_progress_opens(visit, server, version):
    kept = json.loads((STORED / f"progress-{version}.json").read_text())
    script = f"for (const [k, v] of Object.entries({json.dumps(kept)})) localStorage[k] ??= JSON.stringify(v)"
    page = visit(
        "lessons",
        at=server.url,
        ready=".courses",
        before=lambda page: page.add_init_script(script),
        allow=["404"],
    )
    page.get_by_text("1 of 3 done").click()
    page.wait_for_selector(SET_UP)
    expect(button(page, "Move together, as before")).to_have_attribute("aria-pressed", "true")
    open_part(page, 1)
    expect(outcome(page)).to_contain_text("not as you predicted")
    expect(outcome(page)).to_contain_text("the layer has 1 unit, and it gets")
    # Version 1 kept no run, and the page says so.
    expect(page.locator(".run-lost:visible")).to_have_count((version == 1 and 1) or 0)
    at_epoch(page, 0 if version == 1 else 200)


def test_two_courses_on_one_host_keep_their_own_progress(visit, server):
    page = visit("lessons?lesson=symmetry", ready=SET_UP)
    finish(page)
    page.route("**/other/**", lambda route: route.continue_(url=route.request.url.replace("/other/", "/")))
    for folder, words in [("other/", "3 parts"), ("", "1 of 3 done")]:
        page.goto(f"{server.url}/{folder}lessons")
        expect(page.locator("[data-lesson=symmetry] .so-far")).to_have_text(words)


def test_play_pressed_just_after_typing_is_not_lost(visit):
    page = visit("lessons?lesson=vanishing-gradients", ready=SET_UP, size=(390, 844), has_touch=True)
    button(page, "Play").tap()
    expect(page.locator(".not-yet:visible")).to_have_count(1)
    page.get_by_label("Scale", exact=True).fill("10")
    button(page, "Play").tap()
    expect(outcome(page)).to_contain_text("After 100 epochs")
    expect(outcome(page)).to_be_visible()


@pytest.mark.parametrize(
    ("id", "part", "pictures"),
    [("one-unit", 1, ["#output"]), ("flower", 2, ["#network", "#output"]), ("symmetry", 1, ["#network"])],
)
def test_a_phone_keeps_the_instruction_play_and_the_picture_together(visit, id, part, pictures):
    page = visit(f"lessons?lesson={id}", ready=SET_UP, size=(390, 844))
    open_part(page, part)
    do = page.locator(".do:visible")
    height = do.bounding_box()["height"]
    page.locator(pictures[0]).evaluate(
        "(panel, h) => scrollBy(0, panel.getBoundingClientRect().top - h)", height
    )
    boxes = [each.bounding_box() for each in (do, *map(page.locator, pictures), button(page, "Play"))]
    edges = [round(edge) for box in boxes for edge in (box["y"], box["y"] + box["height"] - 1)]
    assert [0, *edges, 844] == sorted([0, *edges, 844])
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
