"""What is shown of a network that reads pictures, and how a drawing becomes one."""

from base64 import b64decode

import numpy as np
import pytest

from nnengine import Refused, Run, exported, figures, image_views, read_image, read_table
from nnengine.sweeps.trial import picture
from nnengine.views.regions import regions
from nnengine.views.trace import trace
from nnengine.views.warp import warp
from tests.drawings import DIGITS, placed


@pytest.fixture(scope="module")
def run():
    return Run(data={"name": "digits"}).train(100)


def test_ordinary_digits_are_read_right_at_any_size_and_place(run):
    for box in [(100, 0, 0), (22, 70, 5), (45, 3, 50), (900, -300, 1000)]:
        read = [read_image(run, strokes=placed(strokes, *box)).answer for strokes in DIGITS.values()]
        assert read == list(DIGITS)


def test_most_shaky_and_slanted_digits_are_read_right(run):
    rng, right = np.random.default_rng(0), []
    for digit, strokes in [*DIGITS.items()] * 10:
        skew = [[rng.uniform(0.75, 1.35), rng.normal(0, 0.05)], [rng.normal(0, 0.1), 1]]
        shaky = [np.add(stroke, rng.normal(0, 1.5, (len(stroke), 2))) @ skew for stroke in strokes]
        right.append(read_image(run, strokes=[stroke.tolist() for stroke in shaky]).answer == digit)
    assert np.mean(right) > 0.9


def test_a_drawing_follows_the_datas_margins_and_colours(run):
    dataset = run.setup.dataset
    framed = 255 - 15 * np.pad(dataset.inputs[:200].reshape(-1, 8, 8), ((0, 0), (4, 4), (4, 4)))
    other = Run(data={"inputs": framed.reshape(200, -1), "targets": dataset.targets[:200]})
    pixels = read_image(other, strokes=DIGITS[0]).pixels
    inked = np.flatnonzero((pixels < 200).any(axis=1))
    assert (pixels[0, 0], inked[0], inked[-1]) == (255, 4, 11)


@pytest.mark.parametrize("strokes", [[[(5, 5)], [(6, 7)]], [[(0, 0), (9, 0)]], [[(-1e30, 0), (1e30, 1e30)]]])
def test_any_scribble_is_a_picture_within_the_datas_range(run, strokes):
    reading = read_image(run, strokes=strokes)
    assert 0 <= reading.pixels.min() <= reading.pixels.max() <= 16
    assert reading.pixels.any()
    assert trace(run, strokes=strokes).input.tolist() == reading.pixels.ravel().tolist()


@pytest.mark.parametrize("classes", [2, 10])
def test_a_pixels_evidence_is_what_the_log_odds_lose_without_it(run, classes):
    dataset = run.setup.dataset
    run = Run(data={"inputs": dataset.inputs[:300], "targets": dataset.targets[:300] % classes}).train(5)
    reading, mean = read_image(run, row=7), dataset.inputs[run.setup.dataset.train].mean(axis=0)
    changed = np.where(np.eye(65, 64), mean, dataset.inputs[7])
    outputs = run.predict(changed)
    chances = (outputs if classes > 2 else np.hstack([1 - outputs, outputs]))[:, reading.answer]
    log_odds = np.log(chances / (1 - chances))
    np.testing.assert_allclose(reading.evidence.ravel(), log_odds[64] - log_odds[:64], atol=1e-9)
    assert reading.probabilities.max() == pytest.approx(chances[64])


def test_the_weights_and_the_worst_mistakes_are_the_networks_own(run):
    views, dataset = image_views(run), run.setup.dataset
    assert np.array_equal(views.weights.reshape(32, 64), run.weights()["layers"][0]["W"])
    chances, targets = run.predict(dataset.inputs[dataset.test]), dataset.targets[dataset.test]
    odds = chances.max(axis=1) / chances[np.arange(len(targets)), targets]
    worst = [n for n in np.argsort(-odds)[:8] if odds[n] > 1]
    assert worst
    assert [(m.row, m.target, m.answer) for m in views.mistakes] == [
        (dataset.test[n], targets[n], chances[n].argmax()) for n in worst
    ]


def test_the_map_pulls_apart_as_the_network_learns(run):
    def near_their_class(run):
        found = image_views(run).map
        return np.mean(np.hypot(*(found.places - np.array(found.anchors)[found.targets]).T) < 0.5)

    assert near_their_class(Run(data={"name": "digits"})) < 0.3 < 0.7 < near_their_class(run)


def test_no_picture_of_the_run_is_of_a_plane(run):
    found = image_views(run).map
    sevens = found.places[: found.train][np.array(found.targets[: found.train]) == 7]
    (drawn,) = figures.boundary(run).select_traces({"name": "7"})
    np.testing.assert_allclose(np.column_stack([drawn.x, drawn.y]), sevens)
    assert exported(run, "png").startswith(b"\x89PNG")
    miniature = np.frombuffer(b64decode(picture(run).levels), np.uint8).reshape(40, 40)
    assert not miniature[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    assert set(miniature[:5, 18:22].ravel()) - {0} == {8 * 5 + 7}  # the 5s are at the bottom
    assert not any(len(space.grid) for space in warp(run).spaces)
    with pytest.raises(Refused, match="pictures have none"):
        regions(run)


@pytest.mark.parametrize("layers", [[], [{"activation": "maxout"}], [{"units": 1}, {"units": 40}]])
def test_the_views_suit_any_network(layers):
    run = Run(data={"name": "digits"}, layers=layers).train(1)
    views = image_views(run)
    assert views.weights.shape == (run.setup.layout[0].units, 8, 8)
    assert np.abs(views.map.places).max() <= 1
    assert read_image(run).probabilities == pytest.approx(run.predict(read_image(run).pixels.ravel())[0])


def test_what_is_no_picture_is_refused(run):
    with pytest.raises(Refused, match="needs classes of square pictures"):
        image_views(Run())
    with pytest.raises(Refused, match="this data is not pictures"):
        trace(Run(), strokes=DIGITS[1])
    for blank in ([], [[(4, 4)], [(4, 4)]]):
        with pytest.raises(Refused, match="blank drawing"):
            read_image(run, strokes=blank)
    with pytest.raises(Refused, match="600 points; the limit is 500"):
        read_image(run, strokes=[[(0, 0)] * 300] * 2)


@pytest.mark.parametrize("label_first", [True, False])
@pytest.mark.parametrize("label", ["{}", "digit {}"])
def test_a_table_with_no_header_keeps_every_pixel_and_finds_its_label(run, label_first, label):
    dataset = run.setup.dataset
    larger = np.kron(dataset.inputs[:60].reshape(-1, 8, 8), np.ones((4, 4))).reshape(60, -1).astype(int)
    rows = [
        [label.format(digit), *map(str, pixels)] if label_first else [*map(str, pixels), label.format(digit)]
        for pixels, digit in zip(larger, dataset.targets, strict=False)
    ]
    loaded = Run(data={"table": read_table("\n".join(map(",".join, rows)).encode())})
    assert np.array_equal(loaded.setup.dataset.inputs, larger)
    assert read_image(loaded, row=3).evidence.shape == (32, 32)
    assert str(read_image(loaded, row=3).target) == label.format(3)
