"""Controls while the server has not yet answered them."""

from playwright.sync_api import expect

from tests.browser.driving import session_of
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
