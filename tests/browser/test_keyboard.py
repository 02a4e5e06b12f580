"""The playground by keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, session_of, stored
from tests.server import eventually


def focused(page):
    return page.locator(":focus")


def tab_to(page, target, key="Tab"):
    expect(target).to_be_visible()
    for _ in range(100):
        if target.evaluate("target => target === document.activeElement"):
            return
        page.keyboard.press(key)
    pytest.fail(f"{key} never reaches {target}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_unit_of_a_wide_layer_is_edited_and_one_of_its_edges_selected(visit, client):
    page = visit("#v=1&layers=20;2")
    session = session_of(page, client)
    tab_to(page, button(page, "Unit 1 of layer 1"))
    press(page, "ArrowDown", "ArrowRight", "Tab")
    expect(focused(page)).to_have_accessible_name("Function of layer 1")
    press(page, "Shift+Tab", "Enter")
    expect(page.locator("#inspector-title")).to_have_text("Layer 1 · unit 5")
    expect(focused(page)).to_have_accessible_name("Close the editor")
    expect(page.get_by_label("Drag: bias")).to_have_value("0")

    tab_to(page, page.get_by_label("Drag: bias"))
    press(page, *["ArrowRight"] * 8)
    eventually(lambda: session.weights()[0]["b"][4] == 0.08)
    tab_to(page, button(page, "From x2"))
    expect(page.locator("#reading")).to_contain_text("weight from x2")
    press(page, "Enter")
    assert stored(page, "selection") == {"layer": 0, "unit": 4, "input": 1}
    press(page, "Escape")
    expect(focused(page)).to_have_accessible_name("Unit 5 of layer 1")


def test_the_focus_outlives_a_deleted_layer(page):
    tab_to(page, button(page, "4: edit layer 1"))
    press(page, "Enter")
    tab_to(page, button(page, "Delete this layer"))
    press(page, "Enter")
    expect(page.locator("#depth")).to_have_text("1 hidden layer")
    expect(focused(page)).to_have_accessible_name("Add layer")


def test_the_arrows_carry_the_example_across_the_plot(page):
    tab_to(page, page.get_by_role("tab", name="Activation"))
    press(page, "ArrowRight")
    expect(page.locator("#example-row")).not_to_have_value("")
    tab_to(page, page.get_by_test_id("boundary"), "Shift+Tab")
    press(page, *["ArrowLeft", "ArrowUp"] * 35)
    eventually(lambda: stored(page, "example") == {"input": [-6, 6], "target": 0})


def test_quick_presses_all_count_on_the_timeline_and_the_inputs(page, client):
    session = session_of(page, client)
    session.train(30)
    expect(page.get_by_label("Timeline")).to_have_value("30")
    page.get_by_label("Timeline").focus()
    press(page, *["ArrowLeft"] * 12)
    expect(page.get_by_test_id("epoch")).to_have_text("18")
    page.locator(".feature").evaluate_all("all => all.slice(2, 4).forEach((button) => button.click())")
    eventually(lambda: session.get()["config"]["features"] == ["x1", "x2", "x1^2", "x2^2"])
