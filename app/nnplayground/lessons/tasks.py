"""Refusing a task that no learner could finish, as far as that can be seen without training."""

from collections.abc import Collection

from nnengine.errors import Refused
from nnengine.sweeps import applied
from nnengine.training import Setup
from nnplayground.lessons.checks import has_setting
from nnplayground.lessons.deeds import DEEDS
from nnplayground.lessons.format import Block, Done
from nnplayground.lessons.mistakes import within
from nnplayground.lessons.reach import changes_data, check_reach
from nnplayground.pages.playground import view_names


def can_train(controls: Collection[str]) -> bool:
    return any(name in controls for name in ("playButton", "stepButton", "instant"))


def check_task(block: Block, start: Setup, solved: Setup, controls: list[str]) -> None:
    """`solved` is the set-up that the solution leaves, or without one, the start."""
    if not (done := block.done):
        if block.solution:
            raise Refused("solution needs a task to solve; add done")
        return
    controls = [*controls, *block.tools]
    # The calculator makes a network and data of the learner's own, whatever the controls.
    typed = "typed-network" in done.did
    with within("done.settings"):
        wanted = applied(start, {k: v for k, v in done.settings.items() if not has_setting(start, k, v)})
        if not typed:
            check_reach(start.config, wanted, controls)
    if not (typed or changes_data(controls)):
        _check_data(done, wanted)
    if not can_train(controls):
        _check_length(done, block.trained or 0)
    for name in done.did:
        deed = DEEDS[name]
        if deed.control and deed.control not in controls:
            raise Refused(f"done.did: {name} needs the control {deed.control}; add it to controls")
        if deed.views and not any(_can_open(view, block.view, controls) for view in deed.views):
            raise Refused(f"done.did: {name} is done in {deed.views[0]}, which is hidden; make that the view")
        fixed = not typed and all(control.startswith(("tab", "view")) for control in block.controls)
        if deed.need and fixed and not (deed.need.met(start) or deed.need.met(solved)):
            raise Refused(f"done.did: {name} needs {deed.need.words}")


def _check_data(done: Done, setup: Setup) -> None:
    if done.own_data and hasattr(setup.config.data, "name"):
        raise Refused("done.own_data: the learner cannot draw; give a tool, or add paint to controls")
    for name in done.measures:
        if name.endswith("_accuracy") and not setup.dataset.classes:
            raise Refused(f"done.measures.{name}: a regression has no accuracy; use a loss")
        if (rows := setup.dataset.sets.get(on := name.partition("_")[0])) is not None and not len(rows):
            raise Refused(f"done.measures.{name}: the data have no {on} points")


def _check_length(done: Done, trained: int) -> None:
    epochs, updates = done.measures.get("epochs"), done.measures.get("updates")
    if epochs and not epochs.holds(trained, float(epochs.bound)):
        raise Refused("done.measures.epochs: play is false, so the learner cannot train")
    if updates and not trained and not updates.holds(0, float(updates.bound)):
        raise Refused("done.measures.updates: play is false, so the learner cannot train")


def _can_open(view: str, opened: str, controls: list[str]) -> bool:
    """A tab opens at its first part, unless the step opened it at another."""
    tab, _, part = view.partition("/")
    # It would get round the hidden controls, so "view" leaves it out.
    if part == "homework" and view != opened:
        return "view.homework" in controls and ("tab" in controls or "tab.backprop" in controls)
    first = next(name for name in view_names() if name.startswith(f"{tab}/"))
    shown = opened if opened.startswith(f"{tab}/") else first
    return ("tab" in controls or f"tab.{tab}" in controls) and (
        view == shown or "view" in controls or f"view.{part}" in controls
    )
