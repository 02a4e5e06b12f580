"""Present and Enlarge: one or two panels fill the page, and everything in them grows."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, every_view, open_run, stored
from tests.browser.test_layout import MISFITS
from tests.plotted import blobs
from tests.server import eventually

PROJECTOR = (1280, 720)

# Text as it is drawn: its font size times every zoom and scale above it.
SMALL_TEXT = """() => {
  const [walker, small] = [document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) {
    const { parentElement: parent, data } = walker.currentNode;
    if (!data.trim() || !parent.checkVisibility() || parent.closest(".unseen, #js-plotly-tester")) continue;
    let size = parseFloat(getComputedStyle(parent).fontSize) * parent.currentCSSZoom;
    for (let above = parent; above; above = above.parentElement) size *= Number(getComputedStyle(above).scale) || 1;
    const drawing = parent.closest("svg[viewBox]");
    if (drawing) size = parseFloat(getComputedStyle(parent).fontSize) * parent.getScreenCTM().a;
    if (size < 17.99) small.push([data, size]);
  }
  return small;
}"""
NOTE_CANVAS_TEXT = """
  const { fillText } = CanvasRenderingContext2D.prototype;
  window.written = [];
  CanvasRenderingContext2D.prototype.fillText = function (...given) {
    const { a, b } = this.getTransform(), { width } = this.canvas.getBoundingClientRect();
    const size = this.font.match(/([\\d.]+)px/)[1] * Math.hypot(a, b) * width / this.canvas.width;
    if (width) written.push(size);
    return fillText.apply(this, given);
  };
"""
BEYOND_THE_SCREEN = """() =>
  [...document.querySelectorAll(".panel, .toolbar :is(button, input, select), .lectern button")]
  .filter((each) => each.checkVisibility())
  .map((each) => [each.id || each.className, each.getBoundingClientRect()])
  .filter(([, box]) => box.left < 0 || box.top < 0 || box.right > innerWidth || box.bottom > innerHeight)
  .map(([name]) => name)"""
SCROLLING = """() =>
  [...document.querySelectorAll("html, body, body :not(input, select, textarea)")].flatMap((each) => {
    const { overflowX, overflowY } = getComputedStyle(each);
    const across = /auto|scroll/.test(overflowX) && each.scrollWidth > each.clientWidth + 1;
    const down = /auto|scroll/.test(overflowY) && each.scrollHeight > each.clientHeight + 1;
    return across || down ? `${each.id || each.className} in #${each.closest("[id]")?.id} scrolls` : [];
  })"""
SETTLED = "async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }"
ON_EVERY_PAGE = f"""() => {{
  const faults = () => [{SMALL_TEXT}, {SCROLLING}, {BEYOND_THE_SCREEN}, {MISFITS}].flatMap((check) => check());
  const found = faults();
  for (const turner of document.querySelectorAll(".paged > .page-turner")) {{
    for (let left = Number(turner.textContent.match(/of (\\d+)/)[1]); left--; found.push(...faults()))
      turner.lastElementChild.click();
  }}
  return [...new Set(found.map(String))];
}}"""
DEEP = "layers=" + ";".join(["8:relu"] * 16)


def on_every_page(page):
    """The faults of each panel, on each of its pages."""
    page.evaluate(SETTLED)
    return page.evaluate(ON_EVERY_PAGE)


def turn(page):
    page.locator("#tabs").get_by_role("button", name="Next page").click()


def assert_legible(page):
    eventually(lambda: not page.evaluate(SMALL_TEXT) or print(page.evaluate(SMALL_TEXT)), seconds=10)
    assert page.evaluate(BEYOND_THE_SCREEN) == []


def panels(page):
    return page.locator("#board > .panel:visible")


def test_a_key_presents_two_panels_with_the_controls_in_use(visit):
    page = visit(size=PROJECTOR, before=lambda page: page.add_init_script(NOTE_CANVAS_TEXT))
    page.get_by_label("Noise", exact=True).press("ArrowRight")
    page.keyboard.press("p")
    expect(page).to_have_url(re.compile("present=1&use=noise$"))
    expect(panels(page)).to_have_count(2)
    expect(page.locator("#toolbar").get_by_label("Noise", exact=True)).to_be_visible()
    expect(page.get_by_label("Learning rate", exact=True)).to_be_hidden()
    assert_legible(page)

    page.evaluate("written = []")
    button(page, "Step").click()
    assert min(eventually(lambda: page.evaluate("written"))) == pytest.approx(18, abs=0.1)
    sharpness = "canvas => canvas.width / canvas.getBoundingClientRect().width"
    assert page.get_by_test_id("boundary").evaluate(sharpness) == pytest.approx(1, abs=0.01)

    # The pointer finds an edge where it is drawn: here, halfway from the last hidden unit to the output.
    ends = [page.locator(".column:not(.inputs) .tile").nth(n).bounding_box() for n in (-2, -1)]
    x, y = (
        sum(end[at] + end[size] / 2 for end in ends) / 2 for at, size in (("x", "width"), ("y", "height"))
    )
    page.mouse.click(x, y)
    expect(page).to_have_url(re.compile("select=3,1,2"))
    page.keyboard.press("Escape")  # the editor
    expect(page.locator("#inspector")).to_be_hidden()
    page.keyboard.press("Escape")
    expect(page.locator("#data").get_by_label("Noise", exact=True)).to_be_visible()
    expect(page).not_to_have_url(re.compile("present"))


@pytest.mark.parametrize(
    "address", ["panels=tab", "data=skewed&panels=tab,output", "data=blobs&panels=network,tab"]
)
def test_every_part_of_every_tab_can_be_read_on_a_projector_without_scrolling(visit, address):
    page = visit(f"#v=1&present=1&{address}", size=PROJECTOR)
    expect(page.locator("[data-testid=activation-chart] .xtick").first).to_be_visible()
    found = {"activation": on_every_page(page)}
    for name in every_view(page):
        found[name] = on_every_page(page)
        for _ in range(1, page.locator("#stages button:visible").count()):
            before = page.locator("#stage-equations .lines").text_content()
            button(page, "Next").click()
            expect(page.locator("#stage-equations .lines")).not_to_have_text(before)
            found[name] += on_every_page(page)
    faulty = {name: set(each) for name, each in found.items() if each}
    assert not faulty, str(faulty)


@pytest.mark.parametrize("address", [f"{DEEP}&panels=network,tab", "data=digits&panels=tab,output"])
def test_a_deep_network_and_digits_need_no_scrolling_either(visit, address):
    page = visit(f"#v=1&present=1&{address}", size=PROJECTOR)
    found = {name: on_every_page(page) for name in every_view(page)}
    assert not {name: each for name, each in found.items() if each}


def test_nor_do_the_most_classes_or_the_editor_of_a_wide_unit(visit, client):
    page = visit(size=PROJECTOR)
    open_run(page, client, {"data": blobs(32, 14, each=3), "layers": [{"units": 100}, {"units": 40}]})
    page.keyboard.press("p")
    page.get_by_role("button", name="Unit 1 of layer 2", exact=True).click()
    expect(page.locator("#inspector .page-turner")).to_be_visible()
    assert on_every_page(page) == []
    page.keyboard.press("Escape")
    button(page, "Maths").click()
    page.get_by_role("tab", name="Output and cost").click()
    for part in ("Softmax", "Errors"):
        button(page, part).click()
        expect(page.locator("[data-view]:visible table")).to_be_visible()
        assert on_every_page(page) == []


def test_healths_pages_show_each_layer_once_and_then_the_charts(visit):
    page = visit(f"#v=1&present=1&tab=health&panels=network,tab&{DEEP}", size=PROJECTOR)
    turner, seen = page.locator("#tabs .page-turner"), []
    expect(page.locator("#vitals tbody th")).to_have_count(17)
    expect(turner).to_be_visible()  # until then it says "Page 1 of 1"
    expect(turner).to_contain_text("Page 1 of")
    for _ in range(int(turner.inner_text().split()[-1])):
        seen += page.locator("#vitals tbody th:visible").all_inner_texts()
        turn(page)
    assert seen == [*(f"Layer {n}" for n in range(1, 17)), "Output"]
    button(page, "Previous page").click()
    expect(page.locator("[data-testid=health-chart] .xtick").first).to_be_visible()


def test_a_lessons_text_has_pages_and_turns_to_its_outcome(visit):
    page = visit("lessons?lesson=overfitting#part=2&present=1", size=PROJECTOR)
    button(page, "Text").click()
    expect(page.locator("#lesson .page-turner")).to_contain_text("Page 1 of")
    assert on_every_page(page) == []
    button(page, "Do it for me").click()
    expect(page.get_by_text("It stopped at epoch")).to_be_in_viewport(ratio=1)
    assert on_every_page(page) == []


def test_the_pages_of_a_batch_show_each_layer_once(visit):
    page = visit("#v=1&present=1&tab=matrices/batch", size=PROJECTOR)
    seen = []
    for n in (1, 2):
        expect(page.locator("#tabs .page-turner")).to_have_text(f"Page {n} of 2")
        seen += page.locator("[data-symbol^=W]:visible").evaluate_all(
            "all => all.map((W) => W.dataset.symbol)"
        )
        turn(page)
    assert seen == ["W[1]", "W[2]", "W[3]"]
    page.keyboard.press("p")
    expect(page.locator("[data-symbol^=W]:visible")).to_have_count(3)


def test_the_loss_and_a_comparison_can_be_read_on_a_projector(visit):
    page = visit("#v=1&present=1&panels=tab,loss", size=PROJECTOR)
    expect(page.locator("[data-testid=loss-chart] .xtick").first).to_be_visible()
    assert_legible(page)
    button(page, "Loss").click()
    expect(panels(page)).to_have_count(1)

    page.evaluate("location.hash = 'v=1&present=1&panels=output,loss&compare=v%3D1,layers%3D4%3Arelu'")
    expect(page.locator(".pane")).to_have_count(2)
    expect(page.locator("[data-testid=comparison-chart] .xtick").first).to_be_visible()
    assert_legible(page)


@pytest.mark.parametrize("address", ["", "lessons?lesson=sigmoid-and-tanh"])
def test_any_panel_can_be_enlarged(visit, address):
    page = visit(address, size=PROJECTOR)
    for name, picture in (
        ("Enlarge", "[data-testid=activation-chart]"),
        ("Enlarge the output", "[data-testid=boundary]"),
        ("Enlarge the loss", "[data-testid=loss-chart]"),
        ("Enlarge the network", "#diagram"),
    ):
        expect(page.locator(picture)).to_be_visible()
        before = page.locator(picture).bounding_box()
        button(page, name).click()
        expect(panels(page)).to_have_count(1)
        after = page.locator(picture).bounding_box()
        assert after["height"] > max(before["height"], 380)
        assert page.evaluate(BEYOND_THE_SCREEN) == []
        button(page, "Back to the whole page").click()
        expect(page.locator("#lectern")).to_be_hidden()


def test_a_clicker_steps_through_a_presented_lesson(visit):
    page = visit("lessons?lesson=flower#part=2&present=1", size=PROJECTOR)
    expect(page.locator("#slide-number")).to_have_text(re.compile("^2 / "))
    expect(page.locator("#lesson")).to_be_hidden()
    page.keyboard.press("PageUp")
    expect(page).to_have_url(re.compile("#part=1&present=1$"))
    button(page, "Text").click()
    expect(page.locator(".lesson-step").first).to_be_visible()
    assert_legible(page)
    page.evaluate("location.hash = 'part=2'")
    expect(page.locator(".lesson-step").nth(1)).to_be_visible()
    assert not stored(page, "presenting")
