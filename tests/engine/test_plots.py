"""What the first screen's plot and scores say, and the pictures that are made from them."""

import csv
import io
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from nnengine import Run, Slice, boundary, evaluate, exported, figures, iris, limits, predictions_csv
from nnengine.export import palette
from nnengine.export.chart import ticks
from nnengine.export.plot import Plot
from nnengine.views.formatting import amount
from nnengine.views.scene import scene
from nnengine.views.shading import region_labels
from nnengine.views.spread import spread
from tests.plotted import blobs, ring_among_noise, two_targets


def test_the_baseline_is_the_score_of_the_commonest_class():
    inputs, labels = np.arange(200.0)[:, None], ["ill"] * 4 + ["well"] * 196
    run = Run(data={"inputs": inputs, "targets": labels, "test_fraction": 0.5}).train(3)
    (found,) = evaluate(run).targets
    assert (found.baseline.guess, found.baseline.test.accuracy) == ("well", 0.98)
    assert found.test.accuracy == pytest.approx(run.metrics().test_accuracy)
    assert scene(run.setup).baseline == found.baseline


def test_errors_are_in_the_targets_units():
    """The network answers 10 x and 0, against 1, 9, 23 and 3, 3, 6."""
    data = {"inputs": [[0], [1], [2]], "targets": [[1, 3], [9, 3], [23, 6]], "standardize": False}
    run = Run(data=data | {"test_fraction": 0}, layers=[])
    first, second = evaluate(run.set_weights({"layers": [{"W": [[10], [0]], "b": [0, 0]}]})).targets
    assert (first.train.error, first.train.r_squared) == pytest.approx(((11 / 3) ** 0.5, 1 - 11 / 248))
    assert (second.train.error, second.train.r_squared) == pytest.approx((18**0.5, -8))
    assert (second.target, second.baseline.guess) == ("y2", 4)
    assert second.baseline.train.error == pytest.approx(2**0.5)
    assert second.test.error is None


def test_a_pictures_ticks_are_round():
    assert (ticks(-6, 6), ticks(130, 2_900)) == ([-6, -4, -2, 0, 2, 4, 6], [500, 1000, 1500, 2000, 2500])


def test_large_amounts_are_written_out():
    assert [amount(x) for x in (1_540_830.2, -999.7, 595.2, 0.01111)] == [
        "1,540,830",
        "-1,000",
        "595",
        "0.0111",
    ]


def agreement(run, wanted=None):
    """The share of training points that lie on the colour of the network's answer for them."""
    seen, points = boundary(run, 128, wanted), scene(run.setup, wanted).train
    x, y = np.array(points.inputs).T
    rows, columns = (np.abs(np.subtract.outer(a, b)).argmin(axis=1) for a, b in ((y, seen.x2), (x, seen.x1)))
    colours, answers = (
        np.array(seen.outputs)[rows, columns],
        run.predict(run.setup.dataset.inputs[points.rows]),
    )
    if colours.shape[1] == 1:
        return np.mean((colours > 0.5) == (answers > 0.5))
    return np.mean(colours.argmax(axis=1) == answers.argmax(axis=1))


@pytest.mark.parametrize(
    "data", [{"table": iris()}, blobs(10, 30), ring_among_noise()], ids=["iris", "ten", "ring"]
)
def test_the_opening_view_agrees_with_the_networks_answers(data):
    run = Run(data=data).train(100)
    assert agreement(run) > 0.95
    assert agreement(run, Slice(axes=(0, 1))) < 0.8


def test_the_opening_view_finds_the_inputs_that_matter():
    assert scene(Run(data=ring_among_noise()).setup).variables == ["x3", "x5"]
    assert scene(Run(data=blobs(10, 30)).setup).axes is None


@pytest.mark.parametrize("rows", [1, 2, 13, 40])
@pytest.mark.parametrize("varying", [0, 1, 2, 4])
def test_the_opening_view_takes_few_rows_and_constant_or_equal_inputs(rows, varying):
    inputs = np.ones((rows, 4))
    inputs[:, :varying] = np.arange(rows)[:, None] % 3 * 1e6
    run = Run(data={"inputs": inputs, "targets": np.arange(rows) / 7, "task": "regression"})
    assert np.isfinite(np.array(boundary(run, 5).outputs, float)).all()


def test_rings_go_round_the_points_that_are_really_wrong():
    run = Run(data={"table": iris(), "test_fraction": 0}).train(2)
    dataset = run.setup.dataset
    wrong = dataset.inputs[run.predict(dataset.inputs).argmax(axis=1) != dataset.targets]
    (rings,) = (trace for trace in figures.boundary(run, Slice(axes=(0, 1))).data if trace.name == "wrong")
    assert len(wrong)
    assert sorted(zip(rings.x, rings.y, strict=True)) == sorted(map(tuple, wrong[:, :2]))


def lab(rgb):
    """CIE L*a*b*, from sRGB."""
    linear = np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    x, y, z = np.cbrt(to_xyz @ linear / to_xyz.sum(axis=1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("theme", [0, 1])
def test_ten_regions_differ_plainly_in_colour(theme):
    """A difference of 2 can just be seen."""
    rgb = {
        name: np.array(list(bytes.fromhex(each[theme][1:]))) / 255 for name, each in palette.THEMES.items()
    }
    tints = [lab((rgb[f"class-{n}"] + rgb["surface"]) / 2) for n in range(10)]
    assert min(np.linalg.norm(a - b) for a, b in combinations([*tints, lab(rgb["surface"])], 2)) > 17


def test_no_two_classes_share_a_mark():
    marks = [(palette.class_colour(n), palette.class_shape(n).name) for n in range(limits.CLASSES)]
    assert len(set(marks)) == limits.CLASSES
    assert len({shape for _, shape in marks[:10]}) == 10


def test_past_ten_classes_each_region_has_its_name_inside_it():
    winners = np.kron(np.arange(12).reshape(3, 4), np.ones((20, 15), int))
    labels = region_labels(tuple("abcdefghijkl"), winners)
    assert sorted((name, 4 * int(3 * y) + int(4 * x)) for name, x, y in labels) == [
        (name, n) for n, name in enumerate("abcdefghijkl")
    ]
    assert not region_labels(tuple("abcdefghij"), winners % 10)
    assert len(figures.boundary(Run(data=blobs(12, 2)).train(50)).layout.annotations) > 8


@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_each_of_several_targets_can_be_drawn(inputs):
    """The first target rises along x1, and the second falls."""
    run = Run(data=two_targets(inputs)).train(60)
    for target, (name, sign) in enumerate([("price", 1), ("weight", -1)]):
        wanted = Slice(target=target, axes=(0, 1))
        shown, plot = scene(run.setup, wanted), Plot(run.setup, wanted, 20, 100)
        assert (shown.target, shown.targets, shown.paintable) == (name, ["price", "weight"], False)
        assert shown.train.targets == run.setup.dataset.targets[shown.train.rows, target].tolist()
        if inputs == 1:
            ((values, _),) = plot.curves(run)
            assert values == pytest.approx(run.predict(plot.grid.inputs)[:, target])
        else:
            assert plot.field(run).classes[10, [1, -2]].tolist() == [0, 1][::sign]
        assert name in figures.boundary(run, wanted).to_json()
    assert scene(run.setup, Slice(target=7)).target == "price"
    assert Image.open(io.BytesIO(exported(run, "png"))).size == (2400, 1350)


def test_a_table_gets_a_column_for_each_target():
    run = Run(data=two_targets(2)).train(5)
    header, row = csv.reader(io.StringIO(predictions_csv(run, b"x1,x2\n0.5,2\n").decode()))
    assert header[2:4] == ["predicted price", "predicted weight"]
    assert list(map(float, row[2:4])) == pytest.approx(run.predict([[0.5, 2]])[0])


@pytest.mark.parametrize(("bias", "flat"), [(0, 0), (30, 1)])
def test_a_softmax_output_is_flat_where_it_is_sure(bias, flat):
    run = Run(layers=[], output={"activation": "softmax"})
    assert spread(run.set_weights({"layers": [{"W": np.zeros((2, 2)), "b": [bias, 0]}]}), 0).flat == flat
