"""The mathematical views over REST."""

import json

import pytest
from numpy.testing import assert_allclose

from nnengine import Run
from nnengine.views import (
    backprop,
    chain,
    costs,
    density,
    fit,
    health,
    matrices,
    regions,
    shares,
    slopes,
    surface,
    warp,
)
from tests.server import Session, ok

CURVE = {"data": {"name": "skewed"}, "layers": [{"units": 3, "activation": "relu"}]}
VIEWS = {
    "matrices": ({"row": 4, "examples": 3}, matrices.matrices),
    "collapsed": (None, matrices.collapsed),
    "backprop": ({"input": [0.5], "target": 1, "layer": 0}, backprop.backprop),
    "chain": ({"unit": 2, "source": 0}, chain.chain),
    "health": (None, health.health),
    "regions": ({}, regions.regions),
    "warp": ({}, warp.warp),
    "shares": (None, shares.shares),
    "surface": ({}, surface.surface),
    "slopes": (None, slopes.slopes),
    "density": (None, density.density),
    "costs": ({"heights": [0, 1, 0]}, costs.costs),
    "fit": (None, fit.fit),
}


def ask(session, name, body):
    return session.client.request("GET" if body is None else "POST", f"{session.path}/{name}", json=body)


def test_a_trace_of_the_books_xor_network(client):
    config = {"data": {"name": "xor_points"}, "layers": [{"units": 2, "activation": "relu"}]}
    session = Session(client, config | {"output": {"activation": "linear"}})
    session.put("/weights", {"layers": [{"W": [[1, 1], [1, 1]], "b": [0, -1]}, {"W": [[1, -2]], "b": [0]}]})
    found = session.post("/trace", input=[1, 1], target=1)
    hidden, output = ([layer[name] for name in ("z", "a", "dz", "dW", "db")] for layer in found["layers"])
    assert found["loss"] == 0.5
    assert hidden == [[2, 1], [2, 1], [-1, 2], [[-1, -1], [2, 2]], [-1, 2]]
    assert output == [[0], [0], [-1], [[-2, -1]], [-1]]


@pytest.mark.parametrize("name", VIEWS)
def test_rest_and_python_give_the_same_view_at_any_point_of_the_timeline(client, name):
    (body, view), session = VIEWS[name], Session(client, CURVE)
    session.train(6)
    session.post("/rewind", epoch=3)
    expected = view(Run(CURVE).train(6).rewind(3), **body or {})
    assert ok(ask(session, name, body)) == json.loads(expected.model_dump_json())


@pytest.mark.parametrize(
    "config",
    [
        CURVE | {"training": {"learning_rate": 1e6}},
        CURVE
        | {"layers": [{"units": 3, "activation": "relu"}] * 12, "init": {"scheme": "normal", "scale": 1000}},
        {"layers": [{"units": 3, "activation": "exp(z)"}] * 3, "init": {"scheme": "constant", "scale": 900}},
        {"data": {"inputs": [[1]], "targets": [2.5]}, "layers": [], "init": {"scheme": "zero"}},
        {
            "data": {"name": "xor_points"},
            "features": ["sqrt(x1)"],
            "layers": [{"units": 5, "activation": "maxout"}],
        },
        {
            "data": {
                "inputs": [[1, 2, 3], [1, 5, 4], [1, 0, 0]],
                "targets": ["a", "b", "c"],
                "test_fraction": 0,
            }
        },
    ],
    ids=["diverged", "enormous", "overflowing", "one point", "undefined in places", "three inputs"],
)
def test_an_awkward_run_gets_an_answer_or_a_reason(client, config):
    session = Session(client, config)
    session.train(30)
    asked = {name: body and {} for name, (body, _) in VIEWS.items()} | {
        "costs": {"heights": [0, 1]},
        "trace": {},
    }
    for name, body in (asked | {"health?past=true": None, "stacking": None}).items():
        answer = ask(session, name, body)
        assert answer.status_code == 200 or (answer.status_code, name in ("shares", "density", "costs")) == (
            422,
            True,
        )


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("trace", {"input": [1, 2, 3, 4, 5, 6], "target": 1}, "6 values; the network takes 2"),
        ("trace", {"input": [1, 2], "target": "cat"}, "no class"),
        ("point", {"at": [1]}, "the plot has 2"),
        ("backprop", {"layer": 3}, "layer is 3"),
        ("chain", {"source": 2}, "source is 2"),
        ("matrices", {"examples": 33}, "the limit is 32"),
        ("regions", {"bounds": [[1, 0], [0, 1]]}, "bounds is"),
        ("surface", {"weights": [{"layer": 0, "unit": 0}] * 2}, "twice"),
        ("surface", {"weights": [{"layer": 0, "unit": 0}, {"layer": 1, "unit": 2}]}, "weights[1].unit is 2"),
        ("edits", {"op": "descend", "row": 10**30}, "500 rows"),
    ],
)
def test_a_request_that_does_not_fit_is_refused_with_its_cause(client, name, body, cause):
    answer = ask(Session(client), name, body)
    assert answer.status_code == 422
    assert cause in answer.json()["detail"]


def test_the_branching_graph_needs_no_session(client):
    """z = (4 v^2 + 3 v)^2 / 2, so at v = 1 its slope is 7 * (8 + 3)."""
    found = ok(client.post("/branching", json={"v": 1}))
    assert_allclose([found["long_path"], found["short_path"], found["difference"]], [56, 21, 77])
