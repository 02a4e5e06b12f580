import re

from playwright.sync_api import expect

from nnengine import Run
from tests.browser.driving import button, epoch, stored, traces, type_in
from tests.browser.working import add_copy, ask, compare, contents, copies, name_run, open_run, train
from tests.server import eventually


def test_copies_always_differ_and_stay_side_by_side_on_a_phone(visit):
    page = visit("#v=1&layers=4:relu", size=(390, 844))
    button(page, "Compare").click()
    button(page, "Add").click()
    expect(page.locator(".pane h3")).to_have_text(["Activation ReLU", "Activation Tanh"])
    first, second = (pane.bounding_box() for pane in page.locator(".pane").all())
    assert first["y"] == second["y"]
    page.locator("[data-values-of=activation]").select_option("relu")
    button(page, "Add").click()
    expect(page.get_by_text("has that value already")).to_be_visible()
    expect(page.locator(".pane")).to_have_count(2)


def test_titles_use_the_menus_words(page):
    compare(page)
    page.get_by_label("Add a copy with another").select_option(label="schedule")
    page.locator("[data-values-of='training.schedule']").select_option("warmup_cosine")
    button(page, "Add").click()
    expect(page.locator(".pane h3")).to_have_text(["Schedule Constant", "Schedule Warm-up, cosine"])


def test_copies_start_from_the_same_weights_and_step_one_update_at_the_slowest_speed(page):
    page.get_by_label("Speed").fill("0")
    compare(page)
    add_copy(page, "activation")
    tanh, relu = (contents(page, copy) for copy in copies(page))
    assert (relu[1]["layers"][0]["activation"], relu[2]) == ("relu", tanh[2])
    button(page, "Step").click()
    expect(page.locator("#update")).to_have_text("· update 1")
    eventually(lambda: [contents(page, copy)[0] for copy in copies(page)] == [1, 1])
    button(page, "Reset").click()
    eventually(lambda: [contents(page, copy) for copy in copies(page)] == [tanh, relu])


def test_a_stop_rule_pauses_every_copy_at_one_epoch(visit):
    page = visit("#v=1&stop.loss=0.3")
    compare(page)
    add_copy(page, "training.learning_rate", 0.3)
    button(page, "Play").click()
    expect(page.locator("#notice")).to_contain_text("down to 0.3")
    expect(button(page, "Play")).to_be_visible()
    quickest = min(
        Run(stop={"loss": 0.3}, training={"learning_rate": rate}).train(500).epoch for rate in (0.03, 0.3)
    )
    assert [ask(page, f"sessions/{copy}")["epoch"] for copy in copies(page)] == [quickest] * 2
    expect(page.get_by_test_id("epoch")).to_have_text(str(quickest))


def test_a_diverged_copy_says_so_and_does_not_flatten_the_chart(visit):
    page = visit("#v=1&data=reg_plane&layers=&training.learning_rate=0.3&training.batch_size=250")
    start = stored(page, "state.metrics.train_loss")
    compare(page)
    add_copy(page, "training.learning_rate", 0.01)
    page.get_by_label("Speed").fill("6")
    button(page, "Play").click()
    expect(page.locator(".pane .figures").first).to_contain_text("Diverged in epoch")
    stopped = ask(page, f"sessions/{copies(page)[0]}")["epoch"]
    eventually(lambda: epoch(page) > stopped + 20)
    button(page, "Pause").click()
    eventually(lambda: (t := traces(page, "comparison-chart")) and t[-1]["x"][-1] > stopped)
    top = page.get_by_test_id("comparison-chart").evaluate("chart => chart.layout.yaxis.range[1]")
    assert start < top < 2 * start


def test_closing_destroys_nothing_and_the_copies_can_be_brought_back(page):
    train(page, 3)
    compare(page)
    add_copy(page, "activation")
    button(page, "Step").click()
    expect(page.get_by_test_id("epoch")).to_have_text("4")
    ids = copies(page)
    eventually(lambda: [contents(page, copy)[0] for copy in ids] == [100, 100])
    trained = [contents(page, copy) for copy in ids]
    page.reload()
    expect(page.locator(".pane h3")).to_have_text(["Activation Tanh", "Activation ReLU"])
    button(page, "Compare").click()
    expect(page.get_by_test_id("epoch")).to_have_text("3")

    button(page, "Runs").click()
    expect(page.locator("#run-list li")).to_have_count(1)
    expect(page.locator("#aside-list b")).to_have_text(["A copy from Compare"] * 2)
    page.keyboard.press("Escape")
    compare(page)
    button(page, "Earlier copies").click()
    expect(page.locator(".pane h3")).to_have_text(["Activation Tanh", "Activation ReLU"])
    assert [contents(page, copy) for copy in copies(page)] == trained


def test_a_copy_that_is_opened_from_runs_and_named_outlives_the_comparison(page):
    compare(page)
    add_copy(page, "activation")
    relu = contents(page, copies(page)[1])
    button(page, "Runs").click()
    page.get_by_text("From lessons, comparisons and links").click()
    page.locator("#aside-list .open", has_text="relu").click()
    expect(page.locator("#compare")).to_be_hidden()
    name_run(page, "The copy")
    compare(page)
    button(page, "Compare").click()
    page.reload()
    open_run(page, "The copy")
    assert contents(page) == relu


def test_name_share_and_new_run_act_on_what_is_in_view(page):
    compare(page)
    add_copy(page, "activation")
    relu = copies(page)[1]
    button(page, "Runs").click()
    page.locator("#runs").get_by_label("Which copy").select_option(label="Activation ReLU")
    type_in(page, "Name this run", "Bent")
    expect(page.locator("#run-list b")).to_have_text(["Bent"])
    assert (ask(page, f"sessions/{relu}")["name"], stored(page, "state.name")) == ("Bent", None)
    page.keyboard.press("Escape")
    button(page, "Share").click()
    expect(page.get_by_label("Only the settings")).to_have_value(re.compile("layers=4:relu"))
    page.keyboard.press("Escape")
    button(page, "Runs").click()
    button(page, "New run").click()
    expect(page.locator("#board")).to_be_visible()
    expect(page.locator(".pane")).to_have_count(0)
