from playwright.sync_api import expect

from tests.browser.driving import button


def test_copies_always_differ_and_stay_side_by_side_on_a_phone(visit):
    page = visit("#v=1&layers=4:relu", size=(390, 844))
    button(page, "Compare").click()
    button(page, "Add").click()
    expect(page.locator(".pane h3")).to_have_text(["Activation relu", "Activation tanh"])
    first, second = (pane.bounding_box() for pane in page.locator(".pane").all())
    assert first["y"] == second["y"]
    page.locator("[data-values-of=activation]").select_option("relu")
    button(page, "Add").click()
    expect(page.get_by_text("has that value already")).to_be_visible()
    expect(page.locator(".pane")).to_have_count(2)
