"""The page's connection: controls that the server has not yet answered, and hidden tabs."""

from playwright.sync_api import expect

from tests.browser.driving import button, epoch, session_of
from tests.server import eventually


def test_an_older_state_does_not_move_a_control_back(visit, client):
    delayed = []

    def delay_patches(socket):
        server = socket.connect_to_server()
        socket.on_message(
            lambda text: delayed.append((server, text)) if "patch" in text else server.send(text)
        )

    page = visit(before=lambda page: page.route_web_socket("**/stream", delay_patches))
    spiral, activation = page.get_by_label("Spiral", exact=True), page.get_by_label("Activation", exact=True)
    spiral.check()
    activation.select_option("relu")
    eventually(lambda: page.title() and len(delayed) == 2)

    session_of(page, client).train(7)
    expect(page.get_by_test_id("epoch")).to_have_text("7")
    assert spiral.is_checked()
    assert activation.input_value() == "relu"

    for server, text in delayed:
        server.send(text)
    expect(page.locator("#data-name")).to_have_text("Spiral")


def test_a_hidden_tab_stops_its_run_and_goes_on_when_it_is_shown(page, client):
    def set_hidden(hidden):
        page.evaluate(
            "hidden => { Object.defineProperty(document, 'hidden', { value: hidden, configurable: true });"
            "document.dispatchEvent(new Event('visibilitychange')); }",
            hidden,
        )

    session = session_of(page, client)
    button(page, "Play").click()
    expect(button(page, "Pause")).to_be_visible()
    set_hidden(True)
    stopped = eventually(lambda: (state := session.get())["status"] == "paused" and state)
    set_hidden(False)
    eventually(lambda: epoch(page) > stopped["epoch"] + 5)
