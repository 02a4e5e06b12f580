"""What browser tests do to the page."""

from tests.server import Session, eventually


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def epoch(page):
    return int(page.get_by_test_id("epoch").inner_text().replace(",", ""))


def session_of(page, client):
    """The page's own session, over REST."""
    return Session(client, id=eventually(lambda: page.evaluate("history.state?.session")))


def stored(page, field):
    return page.evaluate(f"async () => (await import('./static/js/main.js')).store.{field}")


def picture(page, selector="[data-testid=boundary]"):
    return page.locator(selector).first.evaluate("canvas => canvas.toDataURL()")


def traces(page, test_id):
    return page.get_by_test_id(test_id).evaluate("chart => chart.data ?? []")


def type_in(page, label, text):
    field = page.get_by_label(label, exact=True)
    field.fill(text)
    field.press("Enter")
