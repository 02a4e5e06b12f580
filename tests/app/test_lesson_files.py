"""A teacher's own lessons. Each case starts from the example in the docs."""

import subprocess
import sys
from pathlib import Path

import pytest

from nnengine import Refused
from nnplayground.lessons import load_lessons
from nnplayground.lessons.library import Library
from nnplayground.lessons.reader import read_lesson
from tests.server import Session, eventually, ok

EXAMPLE = (
    (Path(__file__).parents[2] / "docs/lessons.md").read_text().split("````")[1].removeprefix("markdown\n")
)
STEP = 'part 1, "Ten times the rate": '
SOLUTION = "solution:\n  - {set: {learning_rate: 0.3}, train: 100}\n"


@pytest.fixture
def write(tmp_path):
    def written(old="", new="", name="01-rates.md"):
        assert old in EXAMPLE
        (path := tmp_path / "own" / name).parent.mkdir(exist_ok=True)
        path.write_text(EXAMPLE.replace(old, new, 1), encoding="utf-8")
        return path

    return written


def test_the_docs_example_is_served_first_can_be_done_and_its_claim_holds(write, own_server):
    with own_server("--lessons", write().parent).client() as client:
        first, second, *_ = ok(client.get("/lessons"))
        assert (first["id"], first["course"], second["id"]) == ("rates", "Week 2", "one-unit")
        (script,) = ok(client.get("/lessons/rates/steps"))
        session = Session(client, script["claim"]["config"])
        session.patch(training={"learning_rate": 0.3})
        loss = session.train(100)["metrics"]["train_loss"]
        assert float(session.get("/lessons/rates/steps/0")["figures"]["train_loss"]) == pytest.approx(
            loss, 0.01
        )
        id = ok(client.post("/sweeps?wait=30", json=script["claim"]))["id"]
        assert ok(client.get(f"/sweeps/{id}/lessons/rates/steps/0"))["held"] >= 14


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("at least 95%", "at least 95", STEP + "done.measures: train_accuracy is a share from 0 to 1"),
        ("train_loss: below learning rate 0.03", "test_accuracy: above 90", "did you mean 90%?"),
        ("controls: [learningRate]", "controls: []", STEP + "solution[0]: it changes training.learning_rate"),
        ("settings: {learning_rate: 0.3}", "settings: {activation: relu}", "add activation to controls"),
        ("{set: {learning_rate: 0.3}", "{edit: {op: add_unit, layer: 0}", "add numNodes to controls"),
        ("set: {learning_rate: 0.3}", "set: {depth: 2}", "add numHiddenLayers to controls"),
        ("set: {learning_rate: 0.3}", "set: {features: x1; x2; x1*x2}", "add x1*x2 to controls"),
        ("controls:", "play: false\ncontrols:", STEP + "solution[0]: it trains, and play is false"),
        (SOLUTION, "play: false\n", STEP + "done.measures.epochs: play is false"),
        ("data: moons", "data: sine", STEP + "done.measures.train_accuracy: a regression has no accuracy"),
        (
            "settings: {learning_rate: 0.3}",
            "did: [timed-loop]",
            "timed-loop is done in matrices/batch, which is hidden",
        ),
        ("settings: {learning_rate: 0.3}", "own_data: true", "done.own_data: the learner cannot draw"),
        ("controls:", "controls: []\ncontrols:", STEP + "line 13 is not valid YAML: controls is given twice"),
        ("shape: 6", "shape: 6, shape: 2", "front matter: line 6 is not valid YAML: shape is given twice"),
        ("version: 1", "version: 2", "front matter: version is 2; it must be 1"),
        ("title: A bigger step\n", "", "front matter: title is missing"),
        ("data: moons", "data: moon", "front matter: setup: data.name is"),
        ("shape: 6", "shpae: 6", 'setup: "shpae" is not a setting; the nearest is shape'),
        ("course: Week 2", "course: Week: 2", "line 4 is not valid YAML"),
        pytest.param("controls: [learningRate]", "controls: " + "[" * 600, "not valid YAML", id="deep"),
        ("controls: [learningRate]", "controls: a: b", "line 12 is not valid YAML"),
        ("controls: [learningRate]", "controls: !!python/name:os.getcwd ''", "not valid YAML"),
        ("controls: [learningRate]", "controls: [learningrate]", STEP + "controls[0] is"),
        ("controls: [learningRate]", "view: geometry/region", "the nearest is geometry/regions"),
        ("controls: [learningRate]", "colour: red", STEP + "colour is not a known field"),
        ("controls: [learningRate]", "1: red", STEP),
        ("controls: [learningRate]", "weights: [{W: [[1]], b: [0]}]", STEP + "weights: layers has 1 items"),
        ("controls: [learningRate]", "select: {layer: 0, unit: 6}", "select names a layer or a unit"),
        ("controls: [learningRate]", "setup: {noise: 2026-01-01}", STEP + "setup: data.noise is"),
        ("settings: {learning_rate: 0.3}", "settings: {learning_rate: fast}", STEP + "done.settings: "),
        ("settings: {learning_rate: 0.3}", "did: [danced]", "done.did[0] is"),
        ("at least 95%", "0.95", "done.measures.train_accuracy is 0.95; it must read like"),
        ("at least 95%", "at least most", "measures.train_accuracy must end in a number"),
        ("epochs: at least", "epoch: at least", "the nearest is epochs"),
        ("set: {learning_rate: 0.3}", "edit: {op: mute, layer: 3, unit: 0}", "solution[0]: layer is 3"),
        ("below learning rate 0.03", "below learning rate 0.003", "claim: expect names the case"),
        ("  epochs: 100\n", "  epochs: 1000000000000\n", "claim: The experiment needs"),
        ("holds: usually", "holds: often", "claim.holds is"),
        ("- [ ] higher", "- [x] higher", "### Predict must end in a list"),
        ("### Then", "### Than", "### Than is unknown or repeated"),
        ("### Do\n", "", "### Do is missing"),
        ("is {train_loss}", "is {loss}", "{loss} is not a measure"),
        ("Type 0.3", "Type {epochs}", "{epochs} can stand only under Then"),
        (r"\eta", r"\etta", r"unknown command \etta"),
        (r"\eta", r"\frac{", "cannot be read"),
        (r"\eta", r"\text{<b>x</b>}", "holds markup"),
        ("```yaml", "```python", "it must begin with a ```yaml block"),
        ("---\nversion", "version", "it must begin with front matter"),
    ],
)
def test_a_mistake_names_the_file_and_the_field(write, old, new, words):
    path = write(old, new)
    with pytest.raises(Refused) as mistake:
        read_lesson(path)
    assert str(mistake.value).startswith(f"{path}: ")
    assert words in str(mistake.value)


def test_a_deed_is_refused_where_its_tab_or_its_network_is_missing(tmp_path):
    def read(fields):
        text = f"---\nversion: 1\ntitle: T\n---\n## One\n```yaml\n{fields}\n```\n### Do\nIt.\n### Then\nSo."
        (tmp_path / "deed.md").write_text(text)
        return read_lesson(tmp_path / "deed.md")

    read("controls: [tab.backprop]\ndone: {did: [stepped-back]}")
    read("controls: [tab, view]\ndone: {did: [timed-loop]}")
    for fields, words in [
        ("controls: [tab.matrices]\ndone: {did: [timed-loop]}", "which is hidden"),
        ("view: backprop/chain\ndone: {did: [stepped-back]}", "which is hidden"),
        ("view: cost/curve\ndone: {did: [dragged-curve]}", "needs a regression with one input"),
    ]:
        with pytest.raises(Refused, match=words):
            read(fields)


def test_a_solution_that_falls_short_is_refused_by_running_it(write):
    path = write("train: 100}", "train: 3}")
    with pytest.raises(Refused) as mistake:
        Library.proven(path.parent)
    assert str(mistake.value).startswith(f"{path}: {STEP}solution: it falls short")
    assert "epochs at least 100 (it ends at 3)" in str(mistake.value)


def test_right_spellings_are_accepted(write):
    (step,) = read_lesson(write("stop.epoch: 100", "l2: 1e-3, l1: 1E-4")).steps
    assert (step.config.training.l2, step.config.training.l1) == (0.001, 0.0001)
    (step,) = read_lesson(write("- [x] lower\n- [ ] higher", "- [ ] lower\n\n- [X] higher")).steps
    assert (step.prediction.choices, step.prediction.answer) == (["lower", "higher"], 1)
    (step,) = read_lesson(write("at least 95%", "at least .95")).steps
    assert step.block.done.measures["train_accuracy"].bound == 0.95
    for name in ("aligned", "gathered"):
        formula = rf"$$\begin{{{name}}} a &= b \\ c &= d \end{{{name}}}$$"
        assert (
            read_lesson(write("Each update", f"{formula}\n\nEach update")).steps[0].text.count("<mtr>") == 2
        )


def test_a_saved_file_is_read_again_and_a_mistake_leaves_the_last_good_version(write, own_server):
    path = write("train: 100}", "train: 3}")
    server = own_server("--lessons", path.parent)
    with server.client() as client:

        def titles():
            return [each["title"] for each in ok(client.get("/lessons")) if each["course"] == "Week 2"]

        assert titles() == []
        write()
        assert titles() == ["A bigger step"]
        write("A bigger step", "A longer stride")
        assert titles() == ["A longer stride"]
        write("holds: usually", "holds: often")
        assert titles() == ["A longer stride"]
        assert "claim.holds" in ok(client.get("/lessons/rates/revision"))["mistake"]
        write(name="02-more.md")
        path.unlink()
        assert eventually(titles) == ["A bigger step"]
        assert client.get("/lessons/rates/steps").status_code == 404
    logged = server.stop()
    assert f"{path}: {STEP}solution: it falls short" in logged
    assert f"{path}: {STEP}claim.holds" in logged


def test_check_lessons_reports_a_mistake_or_none(write):
    def checked(path):
        command = [sys.executable, "-m", "nnplayground", "check-lessons", path.parent]
        return subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)

    assert checked(write()).stdout == "rates: no mistake found.\n"
    refused = checked(write("train: 100}", "train: 3}"))
    assert (refused.returncode, "solution: it falls short" in refused.stderr) == (1, True)


def test_html_in_a_lesson_stays_text_and_formulas_are_typeset(write):
    (step,) = read_lesson(write("Each update", "<script>x</script> [a](javascript:b) Each update")).steps
    assert "&lt;script&gt;" in step.text
    assert "href" not in step.text
    assert "<math" in step.text


def test_a_file_saved_on_windows_reads_the_same(write):
    path = write()
    plain = read_lesson(path)
    path.write_bytes(EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"))
    assert read_lesson(path) == plain


def test_a_taken_id_and_an_empty_folder_are_refused(write, tmp_path):
    with pytest.raises(Refused, match="holds no lessons"):
        load_lessons(tmp_path)
    with pytest.raises(Refused, match="another lesson has the id flower"):
        load_lessons(write(name="flower.md").parent)


def test_a_mistake_stops_the_server_with_its_message(write, tmp_path):
    path = write("holds: usually", "holds: often")
    flags = ["--no-browser", "--port", "0", "--data-dir", tmp_path / "data", "--lessons", path.parent]
    done = subprocess.run(
        [sys.executable, "-m", "nnplayground", *flags],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == 1
    assert f"{path}: {STEP}claim.holds" in done.stderr
    assert "Traceback" not in done.stderr
