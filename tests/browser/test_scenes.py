"""Scenes open as they were made, and their list is never lost."""

import re
from pathlib import Path

from playwright.sync_api import expect

from nnplayground.lessons import load_lessons
from tests.browser.driving import button, stored
from tests.browser.lecturing import add_scene, expect_scene, open_scenes, saved_file, titles, train
from tests.server import eventually

SAMPLE = Path(__file__).parents[1] / "stored/scenes-1.md"


def test_a_clicker_opens_each_scene_as_it_was(page):
    train(page, 2)
    loss = stored(page, "frame.metrics.train_loss")
    add_scene(page, "Early")
    train(page, 1)
    page.get_by_role("tab", name="Backprop").click()
    button(page, "One weight").click()
    add_scene(page, "One weight")
    button(page, "Compare").click()
    expect(page.locator(".pane")).to_have_count(1)
    button(page, "Add").click()
    expect(page.locator(".pane")).to_have_count(2)
    train(page, 1)
    add_scene(page, "Side by side")
    own = stored(page, "session")

    page.keyboard.press("p")
    page.keyboard.press("PageDown")
    expect_scene(page, "Early", 2)
    train(page, 2)
    speed = page.get_by_label("Speed", exact=True)
    speed.click()  # the clicker's keys must not move the slider that has the focus
    page.keyboard.press("ArrowRight")
    expect_scene(page, "One weight", 3)
    expect(page.locator("[data-view=chain][aria-busy=false]")).to_be_visible()
    page.keyboard.press("PageDown")
    expect_scene(page, "Side by side", 4)
    expect(page.locator(".pane")).to_have_count(2)
    page.reload()
    expect_scene(page, "Side by side", 4)
    for key in ("PageDown", "PageUp", "ArrowLeft"):
        page.keyboard.press(key)
    expect_scene(page, "Early", 2)
    expect(page.locator("#network")).to_be_visible()
    assert stored(page, "frame.metrics.train_loss") == loss
    train(page, 1)
    page.keyboard.press("PageDown")
    expect(page.locator("#tabs")).to_be_visible()
    page.keyboard.press("PageUp")
    expect_scene(page, "Early", 2)

    page.go_back()
    eventually(lambda: stored(page, "session") == own)
    expect(page.locator(".pane")).to_have_count(2)


def test_the_next_scenes_stream_is_open_before_the_key_is_pressed(visit):
    sockets = []
    page = visit(before=lambda page: page.on("websocket", lambda socket: sockets.append(socket)))
    train(page, 1)
    add_scene(page, "Ready")
    train(page, 1)
    page.keyboard.press("p")
    eventually(lambda: page.evaluate("true") and len(sockets) == 2)
    page.keyboard.press("PageDown")
    expect_scene(page, "Ready", 1)
    train(page, 1)
    assert stored(page, "session") in sockets[1].url
    assert len(sockets) == 2


def test_two_tabs_keep_one_list_and_its_file_is_a_lesson(page, visit, tmp_path):
    odd = 'C #: <b>"x"</b> $ \\ #'
    add_scene(page, "First")
    other = visit(beside=page)
    add_scene(other, odd)
    add_scene(page, "Third")
    eventually(lambda: titles(other)[-1:] == ["Third"])  # so it has been stored
    page.reload()
    open_scenes(page)
    eventually(lambda: titles(page) == ["First", odd, "Third"])
    button(page, "Move up").last.click()
    eventually(lambda: titles(other) == ["First", "Third", odd])
    button(page, "Remove this scene").first.click()
    button(page, "Remove all").click()
    eventually(lambda: titles(other) == [])
    for _ in range(2):
        button(page, "Bring back").click()
    eventually(lambda: titles(page) == ["First", "Third", odd])
    page.get_by_label("Title of the lecture").fill('XOR: "why?"')
    eventually(lambda: other.locator("#lecture-title").input_value())

    file = saved_file(page)
    file.save_as(path := tmp_path / file.suggested_filename)
    lesson = load_lessons(tmp_path)["lecture-xor-why"]
    assert (lesson.front.title, lesson.keys) == ('XOR: "why?"', ["First", "Third", odd])

    elsewhere = visit()
    open_scenes(elsewhere)
    elsewhere.get_by_label("Open a file").set_input_files(path)
    eventually(lambda: titles(elsewhere) == ["First", "Third", odd])
    assert Path(saved_file(elsewhere).path()).read_text("utf-8") == path.read_text("utf-8")


def test_a_stored_file_opens_with_what_was_added_by_hand_and_a_wrong_one_changes_nothing(page, tmp_path):
    open_scenes(page)
    page.get_by_label("Open a file").set_input_files(SAMPLE)
    eventually(lambda: titles(page) == ["After 20 epochs"])
    (tmp_path / "notes.md").write_text("---\nversion: 1\ntitle: Notes\n---\n\n## Only words\n")
    page.get_by_label("Open a file").set_input_files(tmp_path / "notes.md")
    expect(page.locator("#notice")).to_contain_text("Part 1 of that lesson has no link")
    assert Path(saved_file(page).path()).read_text("utf-8") == SAMPLE.read_text("utf-8")
    button(page, "Show").click()
    expect_scene(page, "After 20 epochs", 20)
    expect(page).to_have_url(re.compile("tab=backprop/chain&select=1,2"))


def test_a_browser_that_stores_nothing_says_so_and_still_saves_the_file(visit):
    refuse = "IDBFactory.prototype.open = new Proxy(IDBFactory.prototype.open, {apply: (open, on, given) => {"
    refuse += " if (given[0].endsWith('scenes')) throw new Error('No.'); return open.apply(on, given); }})"
    page = visit(before=lambda page: page.add_init_script(refuse))
    open_scenes(page)
    button(page, "Add this moment").click()
    expect(page.locator("#notice")).to_contain_text("Save them as a file")
    assert "## Scene 1" in Path(saved_file(page).path()).read_text("utf-8")
