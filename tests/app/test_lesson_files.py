"""A teacher's own lessons. Each case starts from the example in the docs."""

import subprocess
import sys
from pathlib import Path

import pytest

from nnengine import Refused
from nnplayground.lessons import load_lessons
from nnplayground.lessons.reader import read_lesson
from tests.server import Session, ok

EXAMPLE = (
    (Path(__file__).parents[2] / "docs/lessons.md").read_text().split("````")[1].removeprefix("markdown\n")
)
STEP = 'step 1, "Ten times the rate": '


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
        ("version: 1", "version: 2", "front matter: version is 2; it must be 1"),
        ("title: A bigger step\n", "", "front matter: title is missing"),
        ("data: moons", "data: moon", "front matter: setup: data.name is"),
        ("shape: 6", "shpae: 6", 'setup: "shpae" is not a setting; the nearest is shape'),
        ("course: Week 2", "course: Week: 2", "line 4 is not valid YAML"),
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
