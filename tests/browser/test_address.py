"""The address holds the view as well as the settings, and a link affects only its own run."""

import re

from playwright.sync_api import expect

from tests.browser.driving import button, stored
from tests.server import eventually


def test_display_options_the_tab_and_the_slice_survive_a_reload(page):
    button(page, "Iris").click()
    page.get_by_label("Kind of view").select_option("slice")
    page.locator("#slice-x").select_option(index=0)
    page.locator("#slice-y").select_option(index=2)
    eventually(lambda: stored(page, "scene.axes") == [0, 2])
    page.locator("#slice-input-1").fill("2.5")
    for option in ("Test points", "Threshold", "Log"):
        page.get_by_label(option, exact=True).check()
    page.get_by_role("tab", name="Backprop").click()
    expect(page).to_have_url(re.compile("tab=backprop/steps"))
    button(page, "One weight").click()
    expect(page).to_have_url(re.compile("tab=backprop/chain&slice=0,2&hold=1:2.5"))
    session = stored(page, "session")

    page.reload()
    expect(page.locator("[data-view=chain][aria-busy=false]")).to_be_visible()
    for option in ("Test points", "Threshold", "Log"):
        expect(page.get_by_label(option, exact=True)).to_be_checked()
    expect(page.locator("#slice-input-1")).to_have_value("2.5")
    eventually(lambda: stored(page, "scene.axes") == [0, 2])
    assert stored(page, "session") == session


def test_a_link_opens_its_tab_and_passes_over_a_view_that_does_not_exist(visit):
    page = visit("#v=1&tab=backprop/steps&point=7&decimals=9")
    expect(page.locator("[data-view=steps][aria-busy=false]")).to_be_visible()
    expect(page.locator("#example-row")).to_have_value("7")
    expect(page.locator("#decimals")).to_have_value("9")
    session = stored(page, "session")
    page.evaluate("location.hash = 'v=1&tab=no%22ne/x&slice=a,b&hold=:,7&show=all&point=0'")
    expect(page.get_by_role("tab", name="Activation")).to_have_attribute("aria-selected", "true")
    expect(page).not_to_have_url(re.compile("tab="))
    assert stored(page, "session") == session


def test_a_links_hidden_controls_stay_with_its_run(visit):
    page = visit("#v=1&hide=learningRate")
    rate = page.get_by_label("Learning rate", exact=True)
    expect(rate).to_be_hidden()
    button(page, "Runs").click()
    button(page, "New run").click()
    expect(rate).to_be_visible()
    expect(page).not_to_have_url(re.compile("hide"))
    page.go_back()
    expect(rate).to_be_hidden()


def test_a_bad_address_leaves_the_open_run_alone(visit):
    page = visit("#v=1&data=spiral", allow=["422"])
    button(page, "Step").click()
    expect(page.get_by_test_id("epoch")).to_have_text("1")
    page.evaluate("location.hash = 'v=1&layers=900'")
    expect(page.locator("#notice")).to_contain_text("Layer 1's number of units is 900; the limit is 512")
    expect(page).to_have_url(re.compile("#v=1&data=spiral$"))
    page.reload()
    expect(page.get_by_test_id("epoch")).to_have_text("1")
