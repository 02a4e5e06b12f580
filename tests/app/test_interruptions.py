"""A served run that is rewound, forked and killed, beside a run in Python that never was."""

import signal

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from nnengine import Refused, Run
from tests.engine.flat import flat
from tests.server import Session

CONFIG = {"data": {"samples": 60}, "training": {"optimizer": "adam", "learning_rate": 0.01, "batch_size": 7}}
RESTARTS = 6  # each takes seconds
edits = st.one_of(
    st.fixed_dictionaries(
        {
            "op": st.sampled_from(["add_unit", "remove_unit", "insert_layer", "remove_layer", "freeze"]),
            "layer": st.integers(0, 2),
        }
    ),
    st.fixed_dictionaries(
        {"op": st.sampled_from(["mute", "redraw"]), "layer": st.integers(0, 1), "unit": st.integers(0, 2)}
    ),
    st.just({"op": "cut", "layer": 0, "unit": 0, "input": 1}),
)
patches = st.sampled_from(
    [
        {"training": {"optimizer": "momentum", "l1": 0.001}},
        {"training": {"batch_size": None}},
        {"data": {"name": "blobs", "samples": 45}},
        {"data": {"name": "sine", "samples": 20}},
        {"layers": [{"activation": "maxout", "dropout": 0.2}, {"activation": "prelu"}]},
        {"features": ["x1", "sin(x1)"]},
    ]
)


def uninterrupted(script):
    """`script` holds (step, method, argument) for each change, in order."""
    run = Run(CONFIG)
    for step, method, argument in script:
        getattr(run.train(steps=step - run.step), method)(argument)
    return run


def test_it_equals_a_run_that_was_never_interrupted(own_server):
    server, restarts = own_server(), []

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.client = server.client()
            self.session, self.script, self.step = Session(self.client, CONFIG), [], 0

        def teardown(self):
            self.client.close()

        def expected(self):
            run = uninterrupted(self.script)
            return run.train(steps=self.step - run.step)

        def both(self, method, argument, response):
            try:
                getattr(self.expected(), method)(argument)
            except Refused:
                assert response.status_code == 422
            else:
                assert response.status_code == 200
                self.script.append((self.step, method, argument))

        @rule(steps=st.integers(1, 60))
        def train(self, steps):
            self.session.post("/train", steps=steps)
            self.step += steps

        @rule(edit=edits)
        def edit(self, edit):
            self.both("edit", edit, self.client.post(self.session.path + "/edits", json=edit))

        @rule(patch=patches)
        def patch(self, patch):
            self.both("change", patch, self.client.patch(self.session.path, json=patch))

        @rule(back=st.integers(1, 80))
        def rewind(self, back):
            self.step = max(self.step - back, 0)
            self.session.post("/rewind", step=self.step)
            self.script = [change for change in self.script if change[0] <= self.step]

        @rule()
        def fork(self):
            self.session = Session(self.client, id=self.session.post("/fork")["id"])

        @precondition(lambda self: self.step and len(self.script) > 1)
        @rule(how=st.sampled_from([signal.SIGKILL, signal.SIGTERM]))
        def restart(self, how):
            if len(restarts) < RESTARTS:
                restarts.append(server.stop(how))
                server.start()

        @invariant()
        def weights_agree(self):
            assert flat(self.session.weights()).tolist() == flat(self.expected().weights()).tolist()

    run_state_machine_as_test(Machine, settings=settings(max_examples=15, stateful_step_count=25))
    assert restarts == [""] * RESTARTS
