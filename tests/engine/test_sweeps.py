import base64
import csv
import io
import statistics
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nnengine import Refused, Run
from nnengine.sweeps.experiment import Experiment
from nnengine.sweeps.plan import Plan, Sweep

XOR = {"data": {"name": "xor", "samples": 80}, "init": {"seed": 7}}


@pytest.fixture(scope="module")
def grid():
    return Experiment(
        XOR, vary={"width": [1, 5], "learning_rate": "0.01, 0.1, 1e-3"}, seeds=3, epochs=70
    ).run()


def test_each_trial_equals_the_run_with_its_settings(grid):
    rows = grid.rows()
    assert len(rows) == 18
    assert {row["seed"] for row in rows} == {7, 8, 9}
    for row in rows:
        run = Run(
            XOR,
            layers=[{"units": int(row["width"])}] * 2,
            training={"learning_rate": float(row["learning_rate"])},
            init={"seed": row["seed"]},
        ).train(70)
        assert {name: row.get(name) for name, _ in run.metrics()} == dict(run.metrics())


def test_opening_a_trial_gives_its_run(grid):
    assert grid.open(11).metrics().test_loss == grid.outcomes[11].measures["test_loss"]
    with pytest.raises(Refused, match="there are 18 trials"):
        grid.open(18)


def test_summary_and_heat_map_hold_the_medians(grid):
    losses = [r["test_loss"] for r in grid.rows() if (r["width"], r["learning_rate"]) == (5, 0.1)]
    case = next(case for case in grid.summary() if case.label == "width 5, learning rate 0.1")
    assert dict(case.measures["test_loss"]) == {
        "least": min(losses),
        "median": statistics.median(losses),
        "most": max(losses),
    }
    cells = grid.measure_figure("test_loss").data[0]
    place = cells.y.index("0.1"), cells.x.index("5")
    assert float(cells.text[place[0]][place[1]]) == pytest.approx(statistics.median(losses), rel=0.01)
    assert grid.outcomes[cells.customdata[place[0]][place[1]]].measures["test_loss"] == statistics.median(
        losses
    )


def test_the_loss_figure_is_a_median_inside_a_band(grid):
    *bands, _, wide = grid.loss_figure(column=1).data
    ends = sorted(r["train_loss"] for r in grid.rows() if (r["width"], r["learning_rate"]) == (5, 0.1))
    assert (wide.name, wide.x[0], wide.x[-1], wide.y[-1]) == ("width 5", 0, 70, ends[1])
    low, high = bands[1].y[len(wide.y) - 1 : len(wide.y) + 1]
    assert ends[0] < low < ends[1] < high < ends[2]


@pytest.mark.parametrize("name", ["gauss", "blobs"])
def test_a_picture_shows_the_winning_class_lowest_row_first(name):
    experiment = Experiment(fixed={"data": name}, seeds=1, epochs=20).run()
    sides = (
        np.frombuffer(base64.b64decode(experiment.outcomes[0].picture.levels), np.uint8).reshape(40, 40) // 8
    )
    outputs = experiment.open(0).predict([[-6, -6], [6, -6], [-6, 6], [6, 6]])
    expected = outputs.argmax(axis=1) if name == "blobs" else outputs[:, 0] > 0.5
    assert sides[[0, 0, -1, -1], [0, -1, 0, -1]].tolist() == expected.tolist()


def test_a_diverged_trial_is_a_result():
    experiment = Experiment(
        fixed={"data": "reg_plane", "depth": 0}, vary={"learning_rate": [0.01, 3]}, seeds=2, epochs=30
    ).run()
    assert [case.diverged for case in experiment.summary()] == [0, 2]
    assert [row["status"] for row in experiment.rows()] == ["finished"] * 2 + ["diverged"] * 2
    assert [trace.name for trace in experiment.loss_figure().data] == ["learning rate 0.01"] * 2
    assert experiment.measure_figure().data[2].marker.symbol == ("x", "x")


def test_a_stop_rule_makes_epochs_the_time_taken():
    (row,) = Experiment(fixed={"stop.loss": 0.2}, seeds=1, epochs=500).run().rows()
    assert row["status"] == "stopped"
    assert row["epochs"] == Run(stop={"loss": 0.2}).train(500).epoch < 500


@pytest.mark.parametrize(
    ("settings", "layers"),
    [
        ({"width": 3, "depth": 3}, [(3, "tanh")] * 3),
        ({"depth": 0, "width": 3}, []),
        (
            {"activation": "max(z, 0)", "shape": "5-2-7"},
            [(5, "max(z, 0)"), (2, "max(z, 0)"), (7, "max(z, 0)")],
        ),
        ({"layers": [{"units": 9, "activation": "relu"}], "depth": 2}, [(9, "relu")] * 2),
    ],
)
def test_layer_settings_combine_in_any_order(settings, layers):
    (case,) = Experiment(fixed=settings).plan.cases
    assert [(layer.units, layer.activation) for layer in case.config.layers] == layers


def test_named_cases_change_several_settings_at_once():
    cases = {"fast": {"learning_rate": 1, "init": {"scheme": "normal"}, "init.scale": 2}, "as is": {}}
    fast, same = Experiment(vary={"recipe": cases}).plan.cases
    assert (fast.config.training.learning_rate, fast.config.init.scheme, fast.config.init.scale) == (
        1,
        "normal",
        2,
    )
    assert (same.label, same.config.training.learning_rate) == ("as is", 0.03)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"vary": {"width": range(1, 51)}, "seeds": 41}, "make 2,050 trials; the limit is 2,000"),
        ({"vary": {"width": range(1, 12), "depth": range(10)}}, "110 cases; the limit is 100"),
        ({"epochs": 10**12}, r"about [\d,]+ billion products; the limit is 300,000 billion"),
        ({"vary": {"width": [4, 900]}}, r"With width 900: layers\[0\].units is 900; the limit is 512"),
        ({"vary": {"widht": [4]}}, "the nearest is width"),
        ({"vary": {"training.speed": [4]}}, "training.speed is not a known field"),
        ({"vary": {"width": []}}, "one value or more"),
        ({"vary": {"width": 4}}, "one value or more"),
        ({"vary": {"width": [2, 2]}}, "lists 2 twice"),
        ({"vary": {"l1": [0], "l2": [0], "noise": [0]}}, "the limit is 2"),
        ({"fixed": {"depth": 0}, "vary": {"width": [2]}}, "give a depth too"),
        ({"fixed": {"shape": "4x4"}}, "such as 8-4-4"),
        ({"fixed": {"layers": 3}}, "list of objects"),
        ({"epochs": 1, "steps": 1}, "either epochs or steps"),
        ({"measures": ["test_los"]}, "the nearest is test_loss"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(fields, words):
    with pytest.raises(Refused, match=words):
        Experiment(**fields)


def test_labels_stay_text_in_spreadsheets_and_charts():
    experiment = Experiment(
        vary={"=name": {"=1+1": {}, "<a href='x'>y</a>": {}, "-0.5": {}}}, seeds=1, epochs=1
    ).run()
    header, *rows = csv.reader(io.StringIO(experiment.csv()))
    assert [header[0], rows[0][0], rows[2][0]] == ["'=name", "'=1+1", "-0.5"]
    assert "<a" not in experiment.measure_figure().layout.xaxis.ticktext[1]
    assert "<a" not in experiment.loss_figure().data[1].name


def test_an_interrupted_experiment_goes_on_to_the_same_results(grid):
    def interrupt(_):
        raise KeyboardInterrupt

    again = Experiment(**dict(grid.plan.sweep))
    with ThreadPoolExecutor(1) as executor, pytest.raises(KeyboardInterrupt):
        again.run(executor, interrupt)
    assert len(again.outcomes) == 1
    assert again.run().outcomes == grid.outcomes


def test_a_plan_refuses_more_copies_of_the_points_than_its_memory_allows():
    points = {"data": {"inputs": [[n, -n] for n in range(2000)], "targets": [0, 1] * 1000}}
    assert Plan(Sweep(config=points, vary={"width": range(1, 9)}, seeds=1), most_bytes=1e6).total == 8
    with pytest.raises(Refused, match="the limit is 1 MB"):
        Plan(Sweep(config=points, vary={"data.seed": range(8)}, seeds=1), most_bytes=1e6)


def test_a_diverged_case_does_not_wash_out_the_heat_map():
    vary = {"learning_rate": [1e-5, 0.01, 3], "noise": [0.1]}
    experiment = Experiment(fixed={"data": "reg_plane", "depth": 0}, vary=vary, seeds=1, epochs=5).run()
    ((slow, good, diverged),) = experiment.measure_figure("train_loss").data[0].z
    assert good < slow == diverged


def test_values_may_be_typed_as_the_page_takes_them():
    plan = Experiment(vary={"learning_rate": ".5, 1e-2", "batch_size": "7, all"}).plan
    found = [(case.config.training.learning_rate, case.config.training.batch_size) for case in plan.cases]
    assert found == [(0.5, 7), (0.5, None), (0.01, 7), (0.01, None)]


def test_a_notebook_sees_what_has_run_and_gets_numbers_as_numbers():
    experiment = Experiment(vary={"width": [2, 10], "activation": ["relu"]}, seeds=1, epochs=1)
    assert repr(experiment) == "<Experiment: width by activation, 0 of 2 trials run>"
    rows = experiment.run().rows()
    assert [(row["width"], row["activation"]) for row in rows] == [(2, "relu"), (10, "relu")]


class Faulty(ThreadPoolExecutor):
    """Fails the first few things that it is given."""

    def __init__(self, failures):
        super().__init__(1)
        self.failures = iter(range(failures, 0, -1))

    def submit(self, *call):
        return super().submit(*((int, "lost") if next(self.failures, 0) else call))


def test_a_trial_that_the_executor_loses_gets_one_more_try():
    sweep = {"seeds": 2, "epochs": 5}
    with Faulty(2) as executor:
        assert Experiment(**sweep).run(executor).outcomes == Experiment(**sweep).run().outcomes
    with Faulty(3) as executor, pytest.raises(ValueError, match="lost"):
        Experiment(**sweep).run(executor)


@pytest.mark.parametrize(
    "data", [{"name": "digits"}, {"inputs": [[n, n % 7] for n in range(40)], "targets": [0, 1] * 20}]
)
def test_trials_start_with_the_network_that_a_run_starts_with(data):
    experiment = Experiment({"data": data}, seeds=1, epochs=2).run()
    loss = Run(data=data).train(2).metrics().train_loss
    assert experiment.rows()[0]["train_loss"] == loss == experiment.open(0).metrics().train_loss
