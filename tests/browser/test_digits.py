"""The page with the digits."""

from playwright.sync_api import expect

from tests.browser.driving import button, every_view, picture, session_of, stored
from tests.browser.test_layout import MISFITS, misfits
from tests.drawings import DIGITS, placed
from tests.server import eventually

LINK = "#v=1&data=digits"


def train(page, client):
    session = session_of(page, client)
    session.train(100)
    expect(page.get_by_test_id("epoch")).to_have_text("100")
    eventually(lambda: stored(page, "frame.epoch") == 100)
    return session


def on_the_pad(page, strokes):
    page.locator("#pad").scroll_into_view_if_needed()
    box = page.locator("#pad").bounding_box()
    return placed(strokes, box["height"], box["x"], box["y"])


def reads(page, digit):
    expect(page.locator("#pad-answer")).to_contain_text(f"Reads {digit} ")


def test_the_thumbnail_brings_the_pictures_and_undo_takes_them_away(page, client):
    expect(page.locator("#pad")).to_be_hidden()
    ids = page.evaluate("[...document.querySelectorAll('[id]:not(svg *)')].map(({ id }) => id)")
    assert [id for id in ids if ids.count(id) > 1] == []
    page.get_by_label("Digits", exact=True).click()
    expect(page.locator("#pad-answer")).to_contain_text("Reads")
    page.locator("#more-button").click()
    expect(page.get_by_label("Optimiser", exact=True)).to_have_value("adam")
    expect(page.get_by_label("Add a feature")).to_be_hidden()
    page.locator("#more-button").click()
    untrained = picture(page)
    session = train(page, client)
    assert stored(page, "frame.metrics.test_accuracy") > 0.96
    eventually(lambda: picture(page) != untrained)

    worst = session.get("/images")["mistakes"][0]
    first = page.locator("#mistakes button").first
    expect(first).to_have_text(f"{worst['target']}→{worst['answer']}")
    first.click()
    expect(page.locator("#pad-answer")).to_have_text(f"Reads {worst['answer']}, not {worst['target']}")
    assert session.post("/image", row=worst["row"])["pixels"] == worst["pixels"]

    button(page, "Undo").click()
    expect(page.locator("#pad")).to_be_hidden()
    expect(button(page, "Input x1")).to_be_visible()
    button(page, "Redo").click()
    expect(first).to_have_text(f"{worst['target']}→{worst['answer']}")


def test_a_drawing_is_read_and_outlasts_a_reload_and_every_tab(visit, client):
    page = visit(LINK)
    train(page, client)
    for digit, box in [(4, (80, 10, 10)), (7, (40, 55, 5)), (3, (55, 8, 40))]:
        button(page, "Clear").click()
        expect(page.locator("#pad-answer")).to_have_text("Draw on the pad")
        assert stored(page, "frame.images.answer") is None
        assert not stored(page, "frame.arrays.activity.data.some(Boolean)")
        for stroke in on_the_pad(page, placed(DIGITS[digit], *box)):
            page.mouse.move(*stroke[0])
            page.mouse.down()
            for point in stroke[1:]:
                page.mouse.move(*point)
            page.mouse.up()
        reads(page, digit)
    drawing = stored(page, "example")
    whole = ",".join("".join(f"{x:02}{y:02}" for x, y in stroke) for stroke in drawing["strokes"])
    page.wait_for_function("end => location.hash.endsWith(end)", arg=f"drawing={whole}")
    page.reload()
    reads(page, 3)
    assert stored(page, "example") == drawing
    for view in every_view(page):
        expect(page.locator(f"[data-view={view}] .snag:visible")).to_have_count(0)
    reads(page, 3)


def test_a_finger_and_the_keyboard_draw_too(visit, client):
    page = visit(LINK, size=(390, 844), has_touch=True)
    train(page, client)
    (stroke,) = on_the_pad(page, placed(DIGITS[3], 80, 20, 10))
    screen = page.context.new_cdp_session(page)
    for n, (x, y) in enumerate(stroke):
        kind = "touchMove" if n else "touchStart"
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#invitation")).to_have_text("Your drawing")
    reads(page, 3)

    page.locator("#pad").focus()
    seven = ["ArrowRight"] * 4 + ["ArrowDown", "ArrowDown", "ArrowLeft"] * 3 + ["ArrowDown"]
    for key in ["Delete", "ArrowLeft", "Enter", *seven, "Enter"]:
        page.keyboard.press(key)
    reads(page, 7)
    assert "drew-image" in stored(page, "done")


def test_no_text_is_cut_off_or_overprinted(visit):
    found = []
    for view in ("", "&layers=", "&tab=matrices/example"):
        page = visit(LINK + view)
        expect(page.locator("#pad-answer")).to_contain_text("Reads")
        expect(page.locator("[data-view][aria-busy=true]:visible")).to_have_count(0)
        found += misfits(page, view)
        page.close()
    page = visit(f"{LINK}&present=1", size=(1280, 720))
    expect(page.locator("#pad-answer")).to_contain_text("Reads")
    assert not found + page.evaluate(MISFITS)
