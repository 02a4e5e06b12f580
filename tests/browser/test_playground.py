"""The first screen, as a new user drives it."""

import re
import signal

import numpy as np
import pytest
from playwright.sync_api import expect

from nnengine import Run
from tests.browser.driving import button, epoch, picture, session_of, stored, traces, type_in
from tests.browser.expected import weights_of
from tests.engine.flat import flat
from tests.server import eventually

COLOUR_AT = """(canvas, [x1, x2]) => import("./static/js/main.js").then(({ store: { plot: { axes } } }) =>
    {
        const pixel = new OffscreenCanvas(1, 1).getContext("2d");
        pixel.drawImage(canvas, -Math.round(axes.x(x1)), -Math.round(axes.y(x2)));
        return [...pixel.getImageData(0, 0, 1, 1).data];
    })"""


def is_blue(page, *point):
    red, _, blue, _ = page.get_by_test_id("boundary").evaluate(COLOUR_AT, point)
    return blue > red


def test_play_shows_the_circle_being_learned(page):
    button(page, "Play").click()
    expect(page.locator("#accuracy")).to_contain_text("train 100%")
    button(page, "Pause").click()
    expect(button(page, "Play")).to_be_visible()
    assert [is_blue(page, 0.1, 1.2), is_blue(page, 5.5, 5.5)] == [True, False]
    train, test = eventually(lambda: (t := traces(page, "loss-chart")) and t[0]["x"][-1] >= epoch(page) and t)
    assert (train["name"], test["name"]) == ("train", "test")
    assert train["y"][20] == pytest.approx(Run().train(20).metrics().train_loss, rel=1e-6)


@pytest.mark.parametrize(
    ("length", "tick"), [({"steps": 15}, "0.2"), ({"epochs": 2500}, "2,000"), ({"epochs": 21_000}, "20k")]
)
def test_the_loss_chart_counts_epochs_as_people_do(page, client, length, tick):
    session_of(page, client).post("/train", **length)
    expect(page.locator("[data-testid=loss-chart] .xtick").get_by_text(tick, exact=True)).to_be_visible()


def test_everything_is_in_view_without_scrolling(page):
    for part in (
        "#data",
        "#network",
        *(f"[data-testid={id}]" for id in ("boundary", "activation-chart", "loss-chart")),
    ):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    assert page.evaluate("document.documentElement.scrollHeight") <= 900


def test_a_small_laptop_needs_no_scrolling_in_any_layout(visit):
    page = visit(size=(1280, 720))
    expect(button(page, "New points")).to_be_in_viewport(ratio=1)
    for control, panel in (
        (page.get_by_role("tab", name="Matrices"), "#rail"),
        (button(page, "Enlarge"), ".enlarged #tabs"),
        (button(page, "Compare"), "[data-testid=comparison-chart]"),
    ):
        control.click()
        expect(page.locator(panel)).to_be_in_viewport(ratio=1)
        assert page.evaluate("document.documentElement.scrollHeight") == 720


def test_a_phone_needs_no_sideways_scrolling(visit):
    page = visit(size=(390, 844), has_touch=True, is_mobile=True, color_scheme="dark")
    button(page, "Play").tap()
    button(page, "More").tap()
    button(page, "Unit 1 of layer 1").tap()
    eventually(lambda: epoch(page))
    assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_units_and_activations_change_while_it_trains(page, client):
    button(page, "Play").click()
    before = eventually(lambda: epoch(page))
    button(page, "Add unit to layer 1").dblclick()
    button(page, "Remove unit from layer 2").click()
    expect(button(page, "Unit 2 of layer 2")).to_be_hidden()
    page.get_by_label("Activation", exact=True).select_option("relu")
    expect(page.get_by_label("Function of layer 2")).to_have_value("relu")
    page.get_by_label("Function of layer 2").select_option("sigmoid")
    expect(page.locator("#activation-title")).to_have_text("Layer 2: Sigmoid")
    state = session_of(page, client).get()
    assert [(layer["units"], layer["activation"]) for layer in state["config"]["layers"]] == [
        (6, "relu"),
        (1, "sigmoid"),
    ]
    assert (state["status"], state["epoch"] >= before) == ("running", True)


def test_a_change_made_by_curl_appears(page, client):
    session = session_of(page, client)
    session.patch(layers=[{"units": 40, "activation": "prelu"}], training={"learning_rate": 0.1})
    session.train(42)
    expect(page.get_by_test_id("epoch")).to_have_text("42")
    expect(page.get_by_label("Learning rate", exact=True)).to_have_value("0.1")
    expect(page.get_by_text("+8 more")).to_be_visible()
    learned = session.weights()[0]["alpha"][0]
    eventually(
        lambda: (t := traces(page, "activation-chart")) and t[1]["y"][0] == pytest.approx(learned, abs=1e-4)
    )


def test_space_plays_and_pauses_and_does_not_press_the_last_button(page):
    button(page, "Step").click()
    expect(page.get_by_test_id("epoch")).to_have_text("1")
    page.keyboard.press("Space")
    expect(button(page, "Pause")).to_be_visible()
    page.keyboard.press("Space")
    expect(button(page, "Play")).to_be_visible()


def test_the_slowest_speed_steps_one_update(page, client):
    page.get_by_label("Speed").fill("0")
    expect(page.locator("#speed-shown")).to_have_text("1 update/s")
    button(page, "Step").click()
    expect(page.locator("#update")).to_have_text("· update 1")
    assert session_of(page, client).get()["step"] == 1


def test_the_chart_shows_the_function_its_slope_overlays_and_maxouts_pieces(page):
    g, slope = eventually(lambda: traces(page, "activation-chart"))
    np.testing.assert_allclose([g["y"], slope["y"]], [np.tanh(g["x"]), 1 / np.cosh(g["x"]) ** 2], atol=1e-12)
    page.get_by_label("Overlay another function").select_option("sigmoid")
    eventually(lambda: "Sigmoid" in [trace.get("name") for trace in traces(page, "activation-chart")])
    page.get_by_label("Activation", exact=True).select_option("maxout")
    eventually(lambda: "piece 2" in [trace.get("name") for trace in traces(page, "activation-chart")])


def test_the_curve_fills_its_axis_while_a_wider_one_is_on_its_way(page, client):
    def reaches():
        ends = "chart => [chart.data[0].x.at(-1), chart.layout.xaxis.range[1]]"
        return page.get_by_test_id("activation-chart").evaluate(ends)

    eventually(lambda: traces(page, "activation-chart"))
    before, held = [stored(page, "frame.spread.reach")] * 2, []
    eventually(lambda: reaches() == before)
    page.route("**/api/activation?*", lambda route: held.append(route))
    session_of(page, client).post("/edits", op="set_bias", layer=0, unit=0, value=100)
    eventually(lambda: reaches() and held)
    ink = traces(page, "activation-chart")[0]["line"]["color"]
    page.emulate_media(color_scheme="dark")
    eventually(lambda: traces(page, "activation-chart")[0]["line"]["color"] != ink)
    assert reaches() == before
    held[-1].continue_()
    eventually(lambda: reaches() == [128, 128])


def test_dead_units_show_as_flat(visit):
    page = visit("#v=1&layers=4:relu&init.bias=-50")
    expect(page.locator("#activation-spread")).to_contain_text("100% where g is flat")


def test_every_data_set_draws(page):
    seen = set()
    for radio in page.locator("[name=dataset]").all():
        radio.check()
        expect(page.locator("#data-name")).to_have_text(radio.get_attribute("aria-label"))
        seen.add(eventually(lambda: (now := picture(page)) not in seen and now))
    expect(page.locator("#legend")).to_contain_text("true median")


def test_a_thumbnail_and_its_plot_are_the_same_way_up(visit, client):
    page = visit("#v=1&data=gauss")
    session_of(page, client).train(20)
    eventually(lambda: is_blue(page, 5.5, 5.5) and not is_blue(page, -5.5, -5.5))
    dots = page.locator(".thumbnail:has(:checked) path[stroke*=class-1]").get_attribute("d")
    across, down = np.array(re.findall(r"M(\d+) (\d+)", dots), float).mean(axis=0)
    assert across > 50 > down


def test_display_options_change_the_picture_and_not_the_run(page, client):
    session = session_of(page, client)
    session.train(5)
    eventually(lambda: (t := traces(page, "loss-chart")) and len(t[0]["x"]) == 6)
    for label in ("Test points", "Threshold") * 4:
        before = picture(page)
        page.get_by_label(label, exact=True).click()
        eventually(lambda before=before: picture(page) != before)
    page.get_by_label("Log", exact=True).check()
    eventually(
        lambda: page.get_by_test_id("loss-chart").evaluate("chart => chart.layout.yaxis.type") == "log"
    )
    assert len(traces(page, "loss-chart")[0]["x"]) == len(session.get("/history")["epoch"]) == 6


def test_hovering_enlarges_a_tile_and_reads_a_live_weight(visit):
    page = visit("#v=1&layers=1&features=x1")
    button(page, "Unit 1 of layer 1").hover()
    expect(page.locator("#enlarged")).to_have_text("unit 1, layer 1")
    page.keyboard.press("Space")
    unit, output = (
        button(page, f"Unit 1 of {layer}").bounding_box() for layer in ("layer 1", "the output layer")
    )
    page.mouse.move((unit["x"] + output["x"]) / 2, unit["y"] + unit["height"] / 2)
    expect(page.locator("#reading")).to_contain_text("weight from unit 1")
    expect(page.locator("#reading")).not_to_have_text(page.locator("#reading").inner_text())


def test_a_prediction_can_be_worked_out_from_the_numbers_on_screen(visit, client):
    page = visit("#v=1&layers=2")
    session = session_of(page, client)
    session.train(20)

    def weighted_sum(unit, inputs):
        button(page, unit).click()
        expect(page.locator("#inspector")).to_be_visible()
        expect(page.get_by_label(next(iter(inputs)), exact=True)).to_have_value(re.compile(r"\d"))
        return sum(
            float(page.get_by_label(name, exact=True).input_value()) * a
            for name, a in (inputs | {"Bias": 1}).items()
        )

    expect(page.get_by_test_id("epoch")).to_have_text("20")
    hidden = {}
    for n in (1, 2):
        hidden[f"From unit {n}"] = np.tanh(
            weighted_sum(f"Unit {n} of layer 1", {"From x1": 1.5, "From x2": -2})
        )
        page.keyboard.press("Escape")
        expect(page.locator("#inspector")).to_be_hidden()
    by_hand = 1 / (1 + np.exp(-weighted_sum("Unit 1 of the output layer", hidden)))
    assert by_hand == pytest.approx(session.post("/predict", inputs=[[1.5, -2]])["outputs"][0][0], abs=1e-3)


def test_the_last_input_cannot_be_switched_off(page):
    button(page, "Input x1").click()
    expect(button(page, "Input x1")).to_have_attribute("aria-pressed", "false")
    button(page, "Input x2").click()
    expect(page.locator("#notice")).to_contain_text("at least one input")


def test_inputs_that_a_link_has_fixed_do_not_invite_a_click(visit):
    page = visit("#v=1&hide=features")
    expect(page.locator(".feature[inert]")).to_have_count(2)
    expect(page.get_by_text("click to switch")).to_be_hidden()


def test_a_refused_value_is_explained_and_put_back(page):
    type_in(page, "Learning rate", "-1")
    expect(page.locator("#notice")).to_contain_text("The learning rate is -1; it must be at least 0")
    expect(page.get_by_label("Learning rate", exact=True)).to_have_value("0.03")


def test_more_offers_momentum_and_scale_only_where_they_count(page):
    button(page, "More").click()
    for menu, choice, label in (("Optimiser", "adam", "Momentum"), ("Weights", "normal", "Scale")):
        expect(page.get_by_label(label, exact=True)).to_be_hidden()
        page.get_by_label(menu, exact=True).select_option(choice)
        expect(page.get_by_label(label, exact=True)).to_be_visible()


def test_divergence_says_why_and_offers_a_way_on(visit):
    page = visit("#v=1&data=reg_plane&layers=&training.learning_rate=3")
    button(page, "Play").click()
    expect(page.locator("#status")).to_contain_text("Training diverged")
    button(page, "Start again at 0.1").click()
    expect(page.locator("#status")).to_be_hidden()
    button(page, "Play").click()
    eventually(lambda: epoch(page) > 10)


def test_it_says_when_it_is_preparing_and_remembers_a_press_of_play(visit):
    def not_ready(page):
        page.route("**/api/ready", lambda route: route.fulfill(json={"ready": False}))

    page = visit(ready=None, before=not_ready)
    expect(page.locator("#status")).to_contain_text("Preparing")
    button(page, "Play").click()
    page.unroute("**/api/ready")
    expect(page.locator("#status")).to_be_hidden()
    eventually(lambda: epoch(page) > 10)


def test_nothing_edits_a_run_whose_settings_have_not_arrived(visit):
    page = visit(ready=None, before=lambda page: page.route_web_socket("**/stream", lambda socket: None))
    eventually(lambda: page.evaluate("history.state?.session"))
    expect(page.locator("#board")).to_have_attribute("inert", "")
    expect(page.locator("#activation")).to_be_disabled()


def test_it_says_when_it_is_disconnected_and_goes_on_after_a_restart(own_server, visit):
    server = own_server()
    page = visit(at=server.url, allow=["WebSocket", "ERR_CONNECTION"])
    with server.client() as client:
        session = session_of(page, client)
        session.train(300)
        button(page, "Play").click()
        expect(button(page, "Pause")).to_be_visible()
        server.stop(signal.SIGKILL)
        expect(page.locator("#status")).to_contain_text("Disconnected")
        server.start()
        expect(page.locator("#status")).to_be_hidden()
        eventually(lambda: epoch(page) > 330)
        step = session.post("/pause")["step"]
        assert flat(session.weights()).tolist() == weights_of(Run().train(steps=step))


def test_every_control_has_an_explanation(page):
    button(page, "Unit 1 of layer 1").click()
    unexplained = """() => [...document.querySelectorAll("button, input, select, textarea")]
        .filter((control) => !control.closest("[title]")?.title).map((control) => control.outerHTML)"""
    assert page.evaluate(unexplained) == []
    page.get_by_label("Learning rate", exact=True).focus()
    expect(page.locator("#hint")).to_have_text("The size of each step down the gradient.")


def test_a_hidden_tab_stops_training_and_goes_on_when_shown(page, client):
    def set_hidden(hidden):
        page.evaluate(
            """(value) => { Object.defineProperty(document, "hidden", { value, configurable: true });
            document.dispatchEvent(new Event("visibilitychange")); }""",
            hidden,
        )

    session = session_of(page, client)
    button(page, "Play").click()
    expect(button(page, "Pause")).to_be_visible()
    for hidden, status in ((True, "paused"), (False, "running")):
        set_hidden(hidden)
        eventually(lambda status=status: session.get()["status"] == status)


def test_the_page_runs_under_a_strict_policy_and_the_api_docs_work_offline(visit, client, server):
    policy = client.get(server.url).headers["content-security-policy"]
    assert policy.startswith("default-src 'self';")
    assert "script-src" not in policy
    page = visit("docs", ready=".opblock")
    expect(page.get_by_text("/api/sessions/{id}/train", exact=True)).to_be_visible()
