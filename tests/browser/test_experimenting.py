"""Hands on the network, time, comparison, and keeping runs."""

import re
import resource

import psutil
import pytest
from playwright.sync_api import expect

from nnengine import Run
from tests.browser.driving import button, epoch, picture, session_of, traces, type_in
from tests.browser.expected import weights_of
from tests.engine.flat import flat
from tests.server import eventually

KEEP_SOCKETS = """window.sockets = [];
window.WebSocket = class extends WebSocket { constructor(...given) { super(...given); sockets.push(this); } };"""


@pytest.fixture
def session(page, client):
    return session_of(page, client)


def weights(session):
    return flat(session.weights()).tolist()


def shows_epoch(page, text):
    expect(page.get_by_test_id("epoch")).to_have_text(text)


def test_a_typed_or_dragged_weight_shows_at_once_while_paused(page, session):
    button(page, "Unit 1 of layer 1").click()
    before = picture(page)
    type_in(page, "From x2", "2.5")
    edited = Run().edit({"op": "set_weight", "layer": 0, "unit": 0, "input": 1, "value": 2.5})
    assert f"{edited.metrics().train_loss:.3f}" != f"{Run().metrics().train_loss:.3f}"
    expect(page.locator("#train-loss")).to_have_text(f"{edited.metrics().train_loss:.3f}")
    assert picture(page) != before
    page.get_by_label("Drag: bias").fill("-1.25")
    eventually(lambda: session.weights()[0]["b"][0] == -1.25)


def test_muting_cutting_freezing_redrawing_and_layers(page, session):
    button(page, "Unit 2 of layer 1").click()
    before = session.weights()[0]["W"][1]
    for name in (
        "Redraw",
        "Mute",
        "Cut the edge from x1",
        "2: edit layer 2",
        "Freeze",
        "Insert a layer before",
    ):
        button(page, name).click()
    expect(page.locator("#depth")).to_have_text("3 hidden layers")
    first, _, third, _ = session.get()["network"]["layers"]
    assert (first["muted"], first["cut"], third["frozen"]) == ([1], [[1, 0]], True)
    assert session.weights()[0]["W"][1][1] != before[1]
    button(page, "Delete this layer").click()
    expect(page.locator("#depth")).to_have_text("2 hidden layers")


def test_formulas_are_used_and_a_mistake_is_pointed_at(page, session):
    button(page, "4: edit layer 1").click()
    type_in(page, "Your own g(z)", "z*sigmod(2*z)")
    expect(page.locator("#layer-formula .mistake")).to_contain_text("the nearest is sigmoid")
    assert (
        page.get_by_label("Your own g(z)").evaluate("f => f.value.slice(f.selectionStart, f.selectionEnd)")
        == "sigmod"
    )
    type_in(page, "Your own g(z)", "z^3")
    eventually(lambda: (t := traces(page, "activation-chart")) and t[1]["y"][-1] == 3 * t[1]["x"][-1] ** 2)
    button(page, "More").click()
    type_in(page, "Add a feature", "x1^2 + x2^2")
    expect(button(page, "Input x1^2 + x2^2")).to_have_attribute("aria-pressed", "true")
    assert session.get()["config"]["features"] == ["x1", "x2", "x1^2 + x2^2"]


def test_a_stopping_rule_pauses_and_says_so(page):
    button(page, "More").click()
    type_in(page, "At epoch", "5")
    button(page, "Play").click()
    expect(page.locator("#notice")).to_contain_text("Paused at epoch 5")
    shows_epoch(page, "5")


def test_the_timeline_shows_the_past_and_training_goes_on_from_it(page, session):
    session.train(40)
    shows_epoch(page, "40")
    button(page, "Add unit to layer 1").click()
    expect(page.locator("#marks span")).to_have_attribute("title", "Epoch 40: Added a unit to layer 1")
    session.train(60)
    shows_epoch(page, "100")
    for target, units in (("15", 0), ("100", 1), ("15", 0)):
        page.get_by_label("Timeline").fill(target)
        shows_epoch(page, target)
        expect(button(page, "Unit 5 of layer 1")).to_have_count(units)
    button(page, "Step").click()
    shows_epoch(page, "16")
    assert weights(session) == weights_of(Run().train(16))


def test_undo_and_redo_take_a_drag_as_one_edit(page, session):
    box = page.get_by_label("Noise").bounding_box()
    page.mouse.move(box["x"] + 8, box["y"] + 12)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + 12, steps=12)
    page.mouse.up()
    eventually(lambda: session.get()["config"]["data"]["noise"] == 0.5)
    button(page, "Undo").click()
    expect(page.get_by_label("Noise")).to_have_value("0")
    expect(button(page, "Undo")).to_be_disabled()
    page.keyboard.press("Control+Shift+Z")
    expect(page.get_by_label("Noise")).to_have_value("0.5")


def test_instant_mode_shows_the_trained_result_and_undo_brings_the_run_back(page, session):
    session.train(7)
    button(page, "Instant").click()
    button(page, "4: edit layer 1").click()
    for units in ("5", "9", "3"):
        page.get_by_label("Width, by dragging").fill(units)
    expected = weights_of(Run(layers=[{"units": 3}, {"units": 2}]).train(1000))
    eventually(lambda: weights(session) == expected)
    shows_epoch(page, "1,000")
    button(page, "Undo").click()
    shows_epoch(page, "7")


def test_four_copies_train_in_lockstep_and_one_is_kept(page, client, session):
    button(page, "Compare").click()
    for count, setting in enumerate(("activation", "training.learning_rate", "units"), start=2):
        page.get_by_label("Add a copy with another").select_option(setting)
        button(page, "Add").click()
        expect(page.locator(".pane")).to_have_count(count)
    expect(button(page, "Add")).to_be_disabled()
    expect(page.locator(".pane h3").nth(2)).to_have_text("Activation Tanh, learning rate 0.3, layers 4-2")
    button(page, "Play").click()
    eventually(lambda: epoch(page) > 10)
    button(page, "Pause").click()
    eventually(
        lambda: (
            len(t := traces(page, "comparison-chart")) == 8 and {each["x"][-1] for each in t} == {epoch(page)}
        )
    )
    page.locator(".pane .keep").nth(1).click()
    expect(page.get_by_label("Activation", exact=True)).to_have_value("relu")
    kept = session_of(page, client)
    relu = Run().change({"layers": kept.get()["config"]["layers"]})  # from the first copy's weights
    assert weights(kept) == weights_of(relu.train(kept.get()["epoch"]))
    assert session.get()["epoch"] == 0


def test_a_reload_brings_back_the_same_run(page, session):
    button(page, "Add unit to layer 1").click()
    session.train(33)
    page.reload()
    shows_epoch(page, "33")
    assert session.id not in page.url


def test_the_socket_is_cut_fifteen_times_and_each_command_applies_once(visit, client):
    page = visit(before=lambda page: page.add_init_script(KEEP_SOCKETS), allow=["WebSocket"])
    for n in range(15):
        click = """document.querySelector('[aria-label="Add unit to layer 1"]').click();"""
        click += 'document.querySelector("#step").click();'
        cut = "sockets.at(-1).close();"
        page.evaluate(f"() => {{ {click + cut if n % 3 else cut + click} }}")
        shows_epoch(page, str(n + 1))
        page.wait_for_function("() => sockets.at(-1).readyState === 1")
    state = session_of(page, client).get()
    assert (state["config"]["layers"][0]["units"], state["epoch"]) == (19, 15)


def test_the_address_reproduces_the_run(page, visit, client, session):
    session.train(9)
    page.get_by_label("Activation", exact=True).select_option("relu")
    button(page, "Reset").click()
    shows_epoch(page, "0")
    expect(page).to_have_url(re.compile("layers=4:relu;2:relu"))
    other = session_of(visit("#" + page.url.partition("#")[2]), client)
    assert other.id != session.id
    assert other.train(20)["metrics"] == session.train(20)["metrics"]
    assert weights(other) == weights(session)


def test_the_page_follows_back_forward_and_an_edited_address(page, session):
    session.train(9)
    page.get_by_label("Activation", exact=True).select_option("relu")
    expect(page).to_have_url(re.compile("relu"))
    page.go_back()
    expect(page.get_by_label("Activation", exact=True)).to_have_value("tanh")
    page.go_forward()
    expect(page.get_by_label("Activation", exact=True)).to_have_value("relu")
    page.evaluate("location.hash = 'v=1&data=spiral&layers=7'")
    expect(button(page, "7: edit layer 1")).to_be_visible()
    shows_epoch(page, "0")
    page.go_back()
    shows_epoch(page, "9")


def test_a_broken_address_is_explained(visit):
    page = visit("#v=1&layers=900", allow=["422"])
    expect(page.locator("#notice")).to_contain_text("the limit is 512")


def test_a_tensorflow_playground_link_opens_with_its_hidden_controls(page):
    link = "https://playground.tensorflow.org/#activation=relu&dataset=xor&networkShape=3&showTestData=true"
    button(page, "Runs").click()
    type_in(
        page,
        "Open a link, TensorFlow Playground's too, or a session id",
        link + "&learningRate_hide=true&numNodes1_hide=true&sinX_hide=true",
    )
    expect(page.locator("#notice")).to_contain_text("our own")
    expect(page.get_by_label("Test points", exact=True)).to_be_checked()
    for _ in range(2):
        expect(page.locator("#data-name")).to_have_text("XOR")
        expect(button(page, "Input sin(x2)")).to_be_visible()
        for hidden in (
            page.get_by_label("Learning rate", exact=True),
            button(page, "Add unit to layer 1"),
            button(page, "Input sin(x1)"),
        ):
            expect(hidden).to_be_hidden()
        page.reload()


def test_a_shared_link_opens_as_the_visitors_own_copy(page, visit, client, session):
    session.train(12)
    button(page, "Share").click()
    button(page, "Make a link").click()
    link = page.get_by_label("This exact moment")
    expect(link).to_have_value(re.compile("#snapshot="))
    guest = visit("#" + link.input_value().partition("#")[2])
    shows_epoch(guest, "12")
    assert weights(session_of(guest, client)) == weights(session)
    button(guest, "Step").click()
    shows_epoch(guest, "13")
    assert session.get()["epoch"] == 12


def test_runs_are_named_reopened_exported_imported_and_deleted(page, session, tmp_path):
    session.train(21)
    button(page, "Export").click()
    with page.expect_download() as download:
        button(page, "Run file").click()
    download.value.save_as(tmp_path / "run.json")
    page.keyboard.press("Escape")
    button(page, "Runs").click()
    type_in(page, "Name this run", "<i>Mine</i>")
    expect(page.locator("#run-list b")).to_have_text(["<i>Mine</i>"])
    button(page, "New run").click()
    shows_epoch(page, "0")
    button(page, "Runs").click()
    page.get_by_role("button", name="<i>Mine</i>").click()
    shows_epoch(page, "21")
    button(page, "Runs").click()
    button(page, "Delete").click()
    button(page, "Yes, delete").click()
    expect(page.locator("#run-list li")).to_have_count(0)
    shows_epoch(page, "0")
    page.locator("#import").set_input_files(tmp_path / "run.json")
    shows_epoch(page, "21")


def test_a_failed_write_is_shown(own_server, visit):
    server = own_server()
    page = visit(at=server.url)
    psutil.Process(server.process.pid).rlimit(resource.RLIMIT_FSIZE, (1, resource.RLIM_INFINITY))
    button(page, "Step").click()
    expect(page.locator("#status")).to_contain_text("could not be saved")
