"""The digits and the options for deep networks, used with the older parts of the page."""

from playwright.sync_api import expect

from tests.browser.driving import session_of, traces, type_in
from tests.browser.test_layout import MISFITS
from tests.browser.working import add_copy, compare
from tests.server import eventually


def test_the_shares_follow_to_the_digits_but_not_to_four_points(visit, client):
    page = visit("#v=1&data.test_fraction=0.3&data.validation_fraction=0.2")
    session = session_of(page, client)

    def shares():
        data = session.get()["config"]["data"]
        return data["name"], data["test_fraction"], data["validation_fraction"]

    expect(page.locator("#accuracy")).to_contain_text("val.")
    for label, expected in [("Digits", ("digits", 0.3, 0.2)), ("Four XOR points", ("xor_points", 0, 0))]:
        page.get_by_label(label, exact=True).click()
        expect(page.locator("#data-name")).to_have_text(label)
        eventually(lambda expected=expected: shares() == expected)


def test_compare_varies_normalisation_and_skips(page):
    compare(page)
    add_copy(page, "norm")
    add_copy(page, "skip")
    expect(page.locator(".pane h3")).to_have_text(
        ["Normalisation none, skips off", "Normalisation batch, skips off", "Normalisation none, skips on"]
    )


def test_scaled_pixels_are_captioned_with_their_whole_shape(visit):
    page = visit("#v=1&data=digits&tab=matrices/example")
    for symbol in ("raw", "least", "range"):
        expect(page.get_by_role("group", name=f"{symbol}, 64 by 1")).to_have_count(1)


def test_before_training_health_charts_only_the_present_weights(visit, client):
    page = visit("#v=1&init.scheme=normal&tab=health")
    session = session_of(page, client)
    page.locator("#more-button").click()
    type_in(page, "Scale", "0.25")
    eventually(lambda: session.get()["config"]["init"]["scale"] == 0.25)
    now = session.get("/health", past=True)["past"]["gradient"][0][-1]
    eventually(lambda: [each["y"] for each in traces(page, "health-chart")][:1] == [[now]])


def test_all_sixteen_layers_are_in_view_beside_their_lesson(visit):
    page = visit("lessons?lesson=skip-connections", size=(1280, 720))
    expect(page.get_by_label("Unit 1 of layer 16")).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_label("Unit 1 of the output layer")).to_be_in_viewport(ratio=0.9)


def test_present_fits_a_phone(visit):
    page = visit("#v=1&present=1", size=(390, 844))
    expect(page.locator("#in-use select")).to_be_in_viewport(ratio=0.9)
    eventually(lambda: not page.evaluate(MISFITS))
