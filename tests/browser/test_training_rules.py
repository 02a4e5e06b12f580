"""Schedules, clipping, AdamW and the validation share, from the page."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import button, open_run, session_of, traces, type_in
from tests.browser.test_tabs import grid
from tests.server import eventually


def curve(page, name):
    return next((trace["y"] for trace in traces(page, "loss-chart") if trace["name"] == name), [])


def test_a_schedule_is_set_under_more_and_drawn_under_the_loss(page, client):
    session = session_of(page, client)
    page.locator("#more-button").click()
    expect(page.get_by_label("Epochs to fall")).to_be_hidden()
    page.get_by_label("Schedule", exact=True).select_option("step")
    type_in(page, "Epochs to fall", "2")
    expect(page.get_by_label("Epochs to rise")).to_be_hidden()
    eventually(lambda: session.get()["config"]["training"]["decay_epochs"] == 2)
    session.train(4)
    eventually(lambda: curve(page, "rate") == pytest.approx([0.03, 0.03, 0.003, 0.003, 0.0003]))
    page.get_by_label("Schedule", exact=True).select_option("constant")
    eventually(lambda: not curve(page, "rate"))


def test_a_validation_share_joins_the_chart_and_the_scores_and_follows_to_other_data(page, client):
    session = session_of(page, client)
    expect(page.locator("#validation-key")).to_be_hidden()
    page.locator("#more-button").click()
    page.get_by_label("Validation", exact=True).fill("0.2")
    expect(page.locator("#accuracy")).to_contain_text("val.")
    session.train(3)
    losses = session.get("/history")["validation_loss"]
    eventually(lambda: curve(page, "validation") == pytest.approx(losses))
    expect(page.locator("#validation-loss")).to_have_text(f"{losses[-1]:#.3g}")
    page.locator("[name=dataset][value=sine]").check()
    expect(page.locator("#error")).to_contain_text("val.")


def test_the_worked_update_shows_the_rate_the_clipping_and_the_decay(page, client):
    """With a = 3 and y = 0, the gradient is (6, 6, 3), and 9 long."""
    training = {"optimizer": "adamw", "weight_decay": 0.5, "clip_norm": 3, "learning_rate": 0.4}
    config = {
        "data": {"inputs": [[2, 2]], "targets": [0], "task": "regression", "standardize": False},
        "layers": [],
        "training": training | {"schedule": "warmup", "warmup_epochs": 4},
        "init": {"scheme": "constant", "scale": 0.5, "bias": 1},
    }
    open_run(page, client, config)
    page.get_by_role("tab", name="Backprop").click()
    expect(button(page, "Next")).to_be_visible()
    expect(page.locator("#stage-title")).not_to_be_empty()
    page.locator("#stages button").last.click()
    expect(page.locator("#stage-words")).to_contain_text("rate η to 0.100. The whole gradient is 9.00 long")
    # Adam's first direction is 1, and the decay adds half of each weight.
    for name, value in {"g": "2.00", "D": "1.25", "new W[1]": "0.37"}.items():
        expect(grid(page, name).first.locator(".cell").first).to_contain_text(value)
