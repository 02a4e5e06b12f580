"""No combination of the page's features loses work. Runs are compared bit for bit."""

import re

import pytest
from playwright.sync_api import expect

from nnengine import Run
from tests import chromium
from tests.browser.conftest import ON_SITE, PATIENCE, on_this_host
from tests.browser.driving import button, stored, type_in
from tests.browser.expected import weights_of
from tests.browser.test_painting import stroke
from tests.browser.working import (
    ask,
    contents,
    name_run,
    open_branch,
    open_run,
    press,
    rewind,
    settle,
    train,
)
from tests.engine.flat import flat
from tests.server import eventually
from tests.site_host import StaticHost


def undo_everything(page):
    """Each run that Undo passes through."""
    passed = []
    while button(page, "Undo").is_enabled():
        press(page, "Undo")
        passed.append(contents(page))
    return passed


def test_undo_past_a_reset_can_be_redone_and_leaves_the_named_run_whole(page):
    press(page, "Step", "Reset")
    train(page, 30)
    name_run(page, "Mine")
    mine = contents(page)
    press(page, "Undo")
    expect(page.get_by_test_id("epoch")).to_have_text("1")
    press(page, "Redo")
    assert contents(page) == mine
    press(page, "Undo")
    open_run(page, "Mine")
    assert contents(page) == mine


def test_training_from_an_earlier_epoch_leaves_a_branch_with_a_way_back(page):
    train(page, 100)
    press(page, "Add unit to layer 1")
    train(page, 50)
    name_run(page, "Long")
    long = contents(page)
    expect(page.locator("#branches-button")).to_have_text("History")
    rewind(page, 20)
    press(page, "Step")
    short = contents(page)
    assert flat(short[2]).tolist() == weights_of(Run().train(21))
    expect(page.locator("#forks .fork")).to_have_count(1)
    open_branch(page, "Epoch 150")
    assert contents(page) == long
    expect(page).to_have_title("Long · nnplayground")
    press(page, "Undo")
    assert contents(page) == short
    open_run(page, "Long")
    assert contents(page) == long


@pytest.mark.parametrize("going_back", [lambda page: rewind(page, 5), lambda page: press(page, "Undo")])
def test_back_and_forward_visit_moments_and_make_no_edit(page, going_back):
    train(page, 10)
    press(page, "Add unit to layer 1")
    train(page, 10)
    latest = contents(page)
    going_back(page)
    earlier = contents(page)
    for travel, expected in ((page.go_back, latest), (page.go_forward, earlier), (page.go_back, latest)):
        travel()
        assert contents(page) == expected
    assert len(stored(page, "state.timeline.edits")) == 1
    assert stored(page, "state.timeline.branches") == []


def test_back_from_an_edit_made_while_playing_goes_to_just_before_it(page):
    button(page, "Play").click()
    eventually(lambda: stored(page, "frame.epoch") > 5)
    button(page, "Add unit to layer 1").click()
    expect(page).to_have_url(re.compile("layers=5"))
    edited = stored(page, "state.timeline.edits[0].step")
    eventually(lambda: stored(page, "frame.step") > edited)
    page.go_back()
    step, _, weights = contents(page)
    assert (step, flat(weights).tolist()) == (edited, weights_of(Run().train(steps=edited)))
    page.go_forward()
    assert contents(page)[0] > edited


def test_a_trained_run_is_within_undo_after_several_resets_and_tables(page):
    train(page, 40)
    circle = contents(page)
    press(page, "Reset")
    page.get_by_label("Noise").fill("0.2")
    press(page, "Reset", "Iris")
    expect(page).to_have_url(re.compile("data=own"))
    train(page, 15)
    iris = contents(page)
    button(page, "Your data").click()
    page.get_by_label("Predict", exact=True).select_option(index=0)
    button(page, "Use this table").click()
    expect(page.get_by_test_id("epoch")).to_have_text("0")
    passed = undo_everything(page)
    assert (passed[0], passed[-1]) == (iris, circle)


def test_an_edit_in_instant_mode_is_one_undo_and_the_run_comes_back(page):
    train(page, 12)
    own = contents(page)
    press(page, "Instant")
    trial = contents(page)
    press(page, "Add unit to layer 1")
    expect(page.get_by_test_id("epoch")).to_have_text("1,000")
    assert undo_everything(page) == [trial, own]


def test_a_stroke_in_instant_mode_is_one_undo(page):
    press(page, "Paint", "Clear")
    stroke(page, (-5, 4), (0, 4), (5, 4))
    press(page, "Instant")
    painted = contents(page)
    press(page, "Erase")
    stroke(page, (-5, 4), (-3, 4), (0, 4))
    assert 2 < len(contents(page)[1]["data"]["inputs"]) < len(painted[1]["data"]["inputs"]) - 3
    press(page, "Undo")
    assert contents(page) == painted


def test_many_strokes_on_many_points_keep_the_start_of_the_run(visit):
    page = visit("#v=1&data.samples=4000")
    train(page, 2)
    start = contents(page)
    press(page, "Paint")
    for n in range(28):
        stroke(page, (-5 + n / 3, 5))
    eventually(lambda: len(stored(page, "state.timeline.edits")) == 28)
    page.reload()
    settle(page)
    page.evaluate("() => { for (let n = 0; n < 28; n++) document.querySelector('#undo').click(); }")
    assert contents(page) == start


def test_a_large_run_keeps_its_start_and_imports_its_own_export(visit, tmp_path):
    page = visit("#v=1&layers=512:relu;512:relu&data.samples=20&training.optimizer=adam")
    start = contents(page)
    for rate in ("0.01", "0.001"):
        press(page, "Step")
        type_in(page, "Learning rate", rate)
    latest = contents(page)
    button(page, "Export").click()
    with page.expect_download() as download:
        button(page, "Run file").click()
    download.value.save_as(tmp_path / "run.json")
    page.keyboard.press("Escape")
    exported = stored(page, "session")
    page.locator("#import").set_input_files(tmp_path / "run.json")
    eventually(lambda: stored(page, "session") != exported, 120)
    assert contents(page) == latest
    rewind(page, 0)
    assert contents(page) == start


def test_an_opened_snapshot_survives_a_restart_and_keeps_its_link(own_server, visit):
    server = own_server()
    page = visit(at=server.url, allow=["WebSocket", "ERR_CONNECTION"])
    train(page, 12)
    shared = contents(page)
    press(page, "Share", "Make a link")
    expect(page.get_by_label("This exact moment")).to_have_value(re.compile("#snapshot="))
    link = page.get_by_label("This exact moment").input_value()
    page.goto("about:blank")
    page.goto(link)
    assert contents(page) == shared
    server.stop()
    server.start()
    page.reload()
    assert (contents(page), page.url) == (shared, link)


def test_a_snapshot_is_made_only_on_request_and_can_be_withdrawn(visit):
    page = visit()
    press(page, "Step", "Share")
    expect(page.get_by_label("Only the settings")).not_to_be_empty()
    assert ask(page, "snapshots") == []
    button(page, "Make a link").click()
    page.get_by_text("Links that you have made").click()
    link = page.get_by_label("This exact moment").input_value()
    button(page, "Withdraw").click()
    expect(page.get_by_label("This exact moment")).to_be_empty()
    guest = visit("#" + link.partition("#")[2], allow=["404"])
    expect(guest.locator("#notice")).to_contain_text("That link cannot be opened")


def test_a_link_can_hold_the_run_itself_unless_it_is_too_large(page, visit):
    train(page, 9)
    button(page, "Share").click()
    expect(page.locator("#run-link")).to_have_value(re.compile("#run="))
    guest = visit("#" + page.locator("#run-link").input_value().partition("#")[2])
    assert contents(guest) == contents(page)
    large = visit("#v=1&layers=64;64")
    button(large, "Share").click()
    with large.expect_download():
        button(large, "Download it as a file").click()


def test_the_backprop_form_keeps_its_numbers_and_never_overwrites_a_trained_run(visit):
    page = visit("#v=1&tab=backprop/homework")
    button(page, "Add a layer").click()
    page.locator("#homework [name=W]").nth(1).fill("3 0\n0 -4")
    button(page, "Work it through").click()
    expect(page).to_have_url(re.compile("data=own"))
    train(page, 5)
    first, trained = stored(page, "session"), contents(page)
    page.reload()
    page.locator("[data-part=homework]").click()
    expect(page.locator("#homework [name=W]").nth(1)).to_have_value("3 0\n0 -4")
    button(page, "Work it through").click()
    expect(page.get_by_test_id("epoch")).to_have_text("0")
    assert contents(page)[2][1]["W"] == [[3, 0], [0, -4]]
    assert contents(page, first) == trained


def test_a_double_click_on_delete_erases_nothing_and_a_deleted_run_can_be_restored(visit):
    page = visit(allow=["404"])
    train(page, 7)
    name_run(page, "Mine")
    mine = contents(page)
    button(page, "Runs").click()
    eventually(lambda: len(ask(page, "sessions")) == 1)
    button(page, "Delete").dblclick()
    button(page, "Delete").click()
    assert [run["name"] for run in ask(page, "sessions")] == ["Mine"]
    button(page, "Yes, delete").click()
    page.get_by_text("Deleted lately").click()
    button(page, "Restore").click()
    expect(page.locator("#run-list")).to_contain_text("Mine")
    page.keyboard.press("Escape")
    open_run(page, "Mine")
    assert contents(page) == mine


def test_a_bad_link_under_runs_leaves_the_open_run_alone(visit):
    page = visit(allow=["422", "404"])
    train(page, 7)
    before = contents(page), stored(page, "session"), page.url
    button(page, "Runs").click()
    for link in ("hello", "https://example.org/#v=1&layers=0", "#snapshot=abc", "#run=abc", "f" * 32):
        type_in(page, "Open a link, TensorFlow Playground's too, or a session id", link)
        expect(page.locator("#opening .mistake")).to_contain_text("That link cannot be opened")
        assert (contents(page), stored(page, "session"), page.url) == before


def test_a_lower_rate_after_divergence_goes_back_to_a_sound_moment_and_says_so(visit):
    page = visit("#v=1&data=reg_plane&layers=&training.learning_rate=3")
    start = stored(page, "state.metrics.train_loss")
    button(page, "Play").click()
    expect(page.locator("#status")).to_contain_text("Training diverged")
    type_in(page, "Learning rate", "0.01")
    expect(page.locator("#notice")).to_contain_text("before the loss blew up")
    train(page, 20)
    assert stored(page, "state.metrics.train_loss") < start


def test_a_link_to_the_default_settings_opens_them_in_a_tab_that_has_another_run(visit):
    page = visit()
    button(page, "Share").click()
    expect(field := page.get_by_label("Only the settings")).not_to_be_empty()
    link = field.input_value()
    other = visit("#v=1&layers=7:relu")
    other.goto(link)
    expect(other.get_by_label("Activation", exact=True)).to_have_value("tanh", timeout=120_000)


def test_each_framed_playground_keeps_its_run_until_the_teacher_changes_its_link(browser, request, tmp_path):
    home = request.getfixturevalue("site" if ON_SITE else "server").url

    def publish(*links):
        frames = (
            f'<iframe src="{home}/{on_this_host(link)}" width=1100 height=760></iframe>' for link in links
        )
        (tmp_path / "index.html").write_text("".join(frames))

    def shown():
        frames = [each.content_frame() for each in page.query_selector_all("iframe")]
        for frame in frames:
            frame.wait_for_selector("main.live")
            eventually(lambda frame=frame: stored(frame, "frame && true"))
        fields = ("state.config.data.name", "state.config.layers[0].units", "frame.epoch", "tab")
        return [tuple(stored(frame, field) for field in fields) for frame in frames]

    publish("embed#v=1&data=xor", "embed#v=1&data=xor")
    # A frame from another site draws nothing while it is out of sight.
    options = {"viewport": {"width": 1200, "height": 1600}, "service_workers": "block"}
    with StaticHost(tmp_path) as course, chromium.with_storage_for_frames(browser) as ordinary:
        page = ordinary.new_page(**options)
        page.set_default_timeout(PATIENCE)
        page.goto(course.url.replace("127.0.0.1", "localhost"))
        assert shown() == [("xor", 4, 0, "activation")] * 2
        for frame, steps in zip(page.locator("iframe").all(), (1, 2), strict=True):
            for step in range(1, steps + 1):
                button(frame.content_frame, "Add unit to layer 1").click()
                button(frame.content_frame, "Step").click()
                expect(frame.content_frame.get_by_test_id("epoch")).to_have_text(str(step))
        second = page.locator("iframe").last.content_frame
        second.get_by_role("tab", name="Health").click()
        expect(second.locator("[data-view=health][aria-busy=false]")).to_be_visible()

        page.reload()
        assert shown() == [("xor", 5, 1, "activation"), ("xor", 6, 2, "health")]
        publish("embed#v=1&data=spiral", "embed#v=1&data=xor")
        page.reload()
        assert shown() == [("spiral", 4, 0, "activation"), ("xor", 6, 2, "health")]
