import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, epoch, session_of
from tests.server import eventually

_PIXEL = """async ([x, y]) => {
  const { plot } = (await import("./static/js/main.js")).store;
  const corner = plot.canvas.getBoundingClientRect();
  return [corner.x + plot.axes.x(x), corner.y + plot.axes.y(y)];
}"""

# The plot makes room for the tools: one frame to be resized, and one to be drawn.
_LAID_OUT = "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }"


def stroke(page, *places):
    expect(page.get_by_role("toolbar", name="Painting")).to_be_visible()
    page.evaluate(_LAID_OUT)
    first, *rest = (page.evaluate(_PIXEL, place) for place in places)
    page.mouse.move(*first)
    page.mouse.down()
    for pixel in rest:
        page.mouse.move(*pixel, steps=8)
    page.mouse.up()


def test_points_are_painted_moved_and_erased_while_it_trains(page, client):
    session = session_of(page, client)

    def last():
        data = session.get()["config"]["data"]
        return "inputs" in data and (len(data["inputs"]), data["targets"][-1], *data["inputs"][-1])

    button(page, "Play").click()
    button(page, "Paint").click()
    page.get_by_label("Class to paint").select_option(label="New class")
    stroke(page, (5.3, 5.3))
    eventually(lambda: last() == pytest.approx((501, 2, 5.3, 5.3), abs=0.1))
    button(page, "Move").click()
    stroke(page, (5.3, 5.3), (-5.3, 5.3))
    eventually(lambda: last() == pytest.approx((501, 2, -5.3, 5.3), abs=0.1))
    button(page, "Erase").click()
    stroke(page, (-5.3, 5.3))
    eventually(lambda: last()[0] == 500)
    reached = epoch(page)
    eventually(lambda: epoch(page) > reached)
    button(page, "Done").click()
    expect(page.get_by_role("toolbar", name="Painting")).to_be_hidden()


def test_a_target_is_drawn_by_pointer_and_by_keyboard(page, client):
    session = session_of(page, client)
    inputs = [[n / 10] for n in range(-20, 21)]
    session.patch(data={"inputs": inputs, "targets": [x / 2 for (x,) in inputs]})
    expect(page.locator("#legend")).to_contain_text("network")
    button(page, "Paint").click()
    stroke(page, (-1.05, 0.8), (1.05, 0.8))
    eventually(
        lambda: session.get()["config"]["data"]["targets"][10:31] == pytest.approx([0.8] * 21, abs=0.03)
    )
    page.mouse.move(0, 0)
    button(page, "Done").press("Enter")
    button(page, "Paint").press("Enter")
    expect(page.get_by_test_id("boundary")).to_be_focused()
    page.evaluate(_LAID_OUT)
    for key in ("ArrowLeft", "Enter", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    eventually(lambda: session.get()["config"]["data"]["targets"][20] == pytest.approx(0, abs=0.03))
