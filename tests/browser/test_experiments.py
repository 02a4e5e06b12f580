import csv

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, session_of, traces
from tests.server import eventually, ok

RUN = "Run the experiment"


def run_small(page, second=""):
    page.get_by_label("Vary", exact=True).select_option("width")
    page.get_by_label("Over", exact=True).fill("2, 5")
    page.get_by_label("And vary").select_option(second)
    page.get_by_label("Seeds", exact=True).fill("3")
    page.get_by_label("Epochs", exact=True).fill("200")
    button(page, RUN).click()
    page.wait_for_selector("[data-status=finished]")


def test_results_match_the_csv_and_a_picture_opens_its_run(visit, client):
    page = visit("experiments")
    run_small(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text().splitlines()))
    dots = eventually(
        lambda: len(found := traces(page, "spread-chart")) == 4 and len(found[2]["y"]) == 3 and found
    )
    assert dots[0]["y"] + dots[2]["y"] == [float(row["train_accuracy"]) for row in rows]

    page.get_by_role("group", name="width 5").get_by_role("button").nth(2).click()
    expect(page.get_by_test_id("epoch")).to_have_text("200")
    assert session_of(page, client).get()["metrics"]["train_loss"] == float(rows[5]["train_loss"])
    page.go_back()
    expect(page.locator(".trial:enabled")).to_have_count(6)
    expect(page.get_by_label("Over", exact=True)).to_have_value("2, 5")


def captions(page):
    page.wait_for_selector("[data-status=finished]")
    return page.locator(".trial .score").all_inner_texts()


def test_a_restart_of_the_server_loses_no_results(own_server, visit):
    server = own_server()
    page = visit("experiments", at=server.url, allow=["404"])
    run_small(page)
    before = captions(page)
    server.stop()
    server.start()
    page.reload()
    assert captions(page) == before
    assert len(before) == 6


def test_results_that_the_server_let_go_are_run_again_when_they_are_needed(visit, client):
    page = visit("experiments", allow=["404"])
    run_small(page)
    before, id = captions(page), page.evaluate("history.state.id")
    ok(client.delete(f"/sweeps/{id}"))
    page.get_by_role("button", name="Download CSV").click()
    page.wait_for_function("id => history.state.id !== id", arg=id)
    assert captions(page) == before


def test_the_address_gives_someone_else_the_same_experiment(visit):
    page = visit("#v=1&data=moons&layers=7:relu&init.seed=3")
    page.get_by_role("link", name="Experiments").click()
    page.wait_for_selector("main.experiments.live")
    page.get_by_label("Learning rate", exact=True).fill("0.2")
    run_small(page)
    guest = visit("experiments#" + page.url.partition("#")[2])
    expect(guest.get_by_label("Learning rate", exact=True)).to_have_value("0.2")
    expect(guest.locator("#findings")).to_be_hidden()
    button(guest, RUN).click()
    assert captions(guest) == captions(page)
    expect(guest.get_by_title("Seed 3.")).to_have_count(2)


def test_two_settings_make_a_heat_map_whose_cells_open(visit, client):
    page = visit("experiments")
    run_small(page, second="activation")
    cell = page.locator("[data-testid=spread-chart] .heatmap-label").last
    expect(cell).to_contain_text("%")
    cell.click(force=True)
    expect(page.get_by_test_id("epoch")).to_have_text("200")
    (layer,) = session_of(page, client).get()["config"]["layers"]
    assert (layer["units"], layer["activation"]) == (5, "relu")


def test_linear_regions_are_counted_only_on_request(visit):
    page = visit("experiments#v=1&activation=relu")
    run_small(page)
    expect(page.locator("#measure [value=regions]")).to_be_disabled()
    page.get_by_label("Linear regions").select_option("Count")
    button(page, RUN).click()
    expect(page.locator("#measure [value=regions]")).to_be_enabled()


def test_it_starts_from_the_playgrounds_set_up(visit):
    page = visit("#v=1&data=moons&layers=7:relu;3:relu")
    page.get_by_role("link", name="Experiments").click()
    expect(page.get_by_label("Layers", exact=True)).to_have_value("7-3")
    expect(page.get_by_label("Data set")).to_have_value("moons")


@pytest.mark.parametrize("size", [(1440, 900), (390, 844)])
def test_an_oversized_one_is_refused_and_a_long_one_can_be_cancelled(visit, size):
    page = visit("experiments", size=size, allow=["422", "404"])
    page.get_by_label("Seeds", exact=True).fill("900")
    button(page, RUN).click()
    expect(page.locator("#refusal")).to_contain_text("5,400 trials; the limit is 2,000")
    page.get_by_label("Seeds", exact=True).fill("100")
    page.get_by_label("Epochs", exact=True).fill("50000")
    button(page, RUN).click()
    page.wait_for_selector(".trial:enabled")
    button(page, "Cancel").click()
    expect(page.locator("#headway-text")).to_contain_text("of 600 runs · cancelled")
    page.reload()
    page.wait_for_selector("[data-status=cancelled]", timeout=120_000)
    expect(page.locator(".trial:enabled").first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= size[0]


def test_the_form_trains_what_it_says_and_offers_each_setting_once(visit, client):
    page = visit("experiments")
    offered = page.get_by_label("Vary", exact=True).locator("option").all_inner_texts()
    assert not {"training.learning_rate", "data.noise", "init.scheme", "output.loss"} & set(offered)
    assert {"Learning rate", "init.bias"} <= set(offered)

    page.get_by_label("Start from").select_option("Does a penalty stop overfitting?")
    page.get_by_label("Layers", exact=True).fill("")
    page.get_by_label("Vary", exact=True).select_option("depth")
    page.get_by_label("Epochs", exact=True).fill("2")
    expect(page.get_by_label("Activation", exact=True)).to_have_value("relu")
    button(page, RUN).click()
    page.wait_for_selector("[data-status=finished]")
    id = page.evaluate("history.state.id")
    assert ok(client.get(f"/sweeps/{id}/trials/0"))["config"]["layers"][0]["activation"] == "relu"

    page.get_by_label("Vary", exact=True).select_option("leak")
    page.get_by_label("Layers", exact=True).fill("3")
    expect(page.get_by_label("Activation", exact=True)).to_have_value("leaky_relu")
    page.get_by_label("Activation", exact=True).select_option("tanh")
    button(page, RUN).click()
    expect(page.get_by_text("Varying leak made no difference")).to_be_visible()
