"""What a finger on a small screen must be able to reach and see."""

from playwright.sync_api import expect

from tests.browser.driving import button

PHONE = {"size": (390, 844), "has_touch": True, "is_mobile": True}


def test_new_data_is_shown_and_undo_is_at_hand(visit):
    page = visit(**PHONE)
    expect(page.locator("#hint")).to_contain_text("Press Play. Touch anything")
    picture, name = page.get_by_test_id("boundary").first, page.locator("#data-name")
    for control, chosen in [
        (page.get_by_label("Spiral", exact=True), "Spiral"),
        (button(page, "Iris"), "Iris"),
    ]:
        control.scroll_into_view_if_needed()
        expect(picture).not_to_be_in_viewport()
        control.tap()
        expect(name).to_contain_text(chosen, ignore_case=True)
        expect(picture).to_be_in_viewport(ratio=0.99)
    expect(button(page, "Undo")).to_be_in_viewport(ratio=0.99)
    button(page, "Undo").tap()
    expect(name).to_have_text("Spiral")

    page.set_viewport_size({"width": 340, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth === 340")
    page.set_viewport_size({"width": 844, "height": 390})
    expect(page.locator(".timeline #undo")).to_be_visible()


def test_play_in_a_lesson_brings_the_picture_into_view(visit):
    page = visit("lessons?lesson=digits", ready="#lesson:not([aria-busy])", **PHONE)
    expect(page.locator("#network")).not_to_be_in_viewport(ratio=0.5)
    button(page, "Play").tap()
    expect(page.locator("#network")).to_be_in_viewport(ratio=0.99)
