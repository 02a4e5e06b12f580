"""The site's Python, alone in a web worker, against this machine's."""

import base64
import gzip
import io
import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import onnx
import pytest
from PIL import Image
from playwright.sync_api import Error, sync_playwright

from nnengine import Run, exported, json_text
from nnengine.registries.activations import ACTIVATIONS
from nnengine.registries.heads import HEADS
from nnengine.registries.optimizers import OPTIMIZERS
from nnengine.registries.schedules import SCHEDULES
from nnplayground.site.runtime import packages, write_runtime
from tests import chromium

NAMES = {"Run": Run, "exported": exported}
WORKER = """
import { settle, startPython } from "./python.js";
const python = startPython().then((py) => (settle(py), py));
onmessage = ({ data, ports }) =>
  python.then((py) => py.runPython(data)).then(
    (result) => ports[0].postMessage({ result }),
    (error) => ports[0].postMessage({ error: error.message }),
  );
"""
ASK = """(code) => new Promise((resolve, reject) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = ({ data }) => (data.error ? reject(new Error(data.error)) : resolve(data.result));
  (window.worker ??= new Worker("worker.js", { type: "module" })).postMessage(code, [port2]);
})"""


def _layers(activation="tanh", **more):
    return [{"units": units, "activation": activation, **more} for units in (7, 5)]


CONFIGS = {
    **{name: {"layers": _layers(name)} for name in [*ACTIVATIONS, "z*sigmoid(2*z)"]},
    **{
        f"{head.activation} with {head.loss}": {"output": {"activation": head.activation, "loss": head.loss}}
        for head in HEADS
    },
    **{name: {"training": {"optimizer": name, "l1": 1e-3, "l2": 1e-3}} for name in OPTIMIZERS},
    **{name: {"training": {"schedule": name, "warmup_epochs": 1, "decay_epochs": 1}} for name in SCHEDULES},
    "clipping": {"training": {"clip_norm": 0.05}},
    "validation": {"data": {"validation_fraction": 0.2}, "stop": {"patience": 1}},
    "dropout": {"layers": _layers(dropout=0.2)},
    "skips": {"layers": [{"units": units, "skip": True} for units in (5, 9, 3)]},
    **{f"{norm} normalisation": {"layers": _layers(norm=norm)} for norm in ("batch", "layer")},
    "one example": {"layers": [{"units": 40}] * 2, "training": {"batch_size": 1}},
    "large enough for BLAS": {"layers": [{"units": 128}] * 2, "training": {"batch_size": 128}},
}


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    write_runtime(folder := tmp_path_factory.mktemp("runtime"))
    (folder / "index.html").write_text("")
    (folder / "worker.js").write_text(WORKER)
    return folder


@pytest.fixture(scope="module")
def in_browser(folder):
    """Runs Python there, and gives the value of its last line."""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as host,
        sync_playwright() as tools,
    ):
        threading.Thread(target=host.serve_forever).start()
        try:
            page = chromium.launch(tools).new_page()
            page.goto(f"http://127.0.0.1:{host.server_port}/")
            page.evaluate(ASK, "import base64, numpy as np; from nnengine import Run, exported, json_text")
            yield partial(page.evaluate, ASK)
        finally:
            host.shutdown()


def _trained(in_browser, config):
    """The weights and the metrics after 50 updates, as one vector: there, and here."""
    code = f"[(run := Run({config!r}).train(steps=50)).weights(), run.metrics()]"
    there, here = in_browser(f"json_text.dumps({code}).decode()"), json_text.dumps(eval(code, dict(NAMES)))
    numbers = ([], [])
    for text, found in zip((there, here), numbers, strict=True):
        json.loads(text, parse_float=lambda number, found=found: found.append(float(number)))
    return numbers


@pytest.mark.parametrize("name", CONFIGS)
def test_weights_agree_with_the_server_after_50_updates(in_browser, name):
    there, here = _trained(in_browser, CONFIGS[name])
    assert len(here) > 20
    np.testing.assert_allclose(there, here, rtol=0, atol=1e-9)


def test_a_browser_without_fused_instructions_agrees_too(in_browser):
    def library_loaded(fused):
        return in_browser(f"""
wasm.FUSED = {fused}
for each in (entry_points.supplied, wasm._method, wasm._library):
    each.cache_clear()
wasm._library()._name""")

    in_browser("from nnengine.backends import entry_points, wasm; fused = wasm.FUSED")
    try:
        assert library_loaded("wasm.Path(wasm.__file__)").endswith("kernels.wasm")  # no browser can read that
        np.testing.assert_allclose(*_trained(in_browser, CONFIGS["tanh"]), rtol=0, atol=1e-9)
    finally:
        assert library_loaded("fused").endswith("fused.wasm")


def test_single_precision_agrees_to_its_own_rounding(in_browser):
    np.testing.assert_allclose(*_trained(in_browser, {"training": {"precision": "float32"}}), atol=1e-4)


def test_every_entry_point_is_compiled_and_refuses_arguments_of_other_types(in_browser):
    names = in_browser("from nnengine.backends import entry_points as e; ' '.join(e.ENTRY_POINTS)").split()
    assert len(names) > 1
    for name in names:
        with pytest.raises(Error, match=rf"'{name}' was compiled for other types than \(int32\[3\]\)"):
            in_browser(f"e.supplied({name!r})(np.arange(3))")


@pytest.mark.parametrize(
    "values", ["np.zeros(8, int)", "np.zeros(8, 'f4')", "np.zeros(16)[::2]", "[0.0] * 8"]
)
def test_a_kernel_never_reads_an_array_as_what_it_is_not(in_browser, values):
    in_browser("from nnengine.backends.entry_points import supplied; import nnengine.views.quantization")
    assert in_browser("supplied('levels')(x := np.ones(8), 0.0, 1.0); float(x[0])") == 127
    with pytest.raises(Error, match="other types"):
        in_browser(f"supplied('levels')({values}, 1.0, 1.0)")


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("(" * 200, "column 200, a bracket has no partner"),
        ("(" * 99 + "z+" + ")" * 99, "a value is missing"),
        ("(" * 98 + "z z" + ")" * 98, "a value is missing"),
        ("-" * 199 + "z", "nested more than 40 deep"),
    ],
    ids=["open", "unfinished", "no operator", "signs"],
)
def test_the_deepest_formula_is_refused_without_overflowing_the_browsers_stack(in_browser, formula, cause):
    with pytest.raises(Error, match=cause):
        in_browser(f"Run(layers=[{{'units': 2, 'activation': {formula!r}}}])")


def _exports(in_browser, format):
    code = f"exported(Run().train(60), {format!r})"
    return base64.b64decode(in_browser(f"base64.b64encode({code}).decode()")), eval(code, dict(NAMES))


@pytest.mark.parametrize("format", ["png", "gif"])
def test_the_browsers_pictures_look_like_pillows(in_browser, format):
    there, here = (Image.open(io.BytesIO(file)) for file in _exports(in_browser, format))
    assert (there.size, there.n_frames) == (here.size, here.n_frames)
    blurred = []
    for picture in (there, here):
        picture.seek(picture.n_frames - 1)
        small = np.array(picture.convert("RGB").resize((40, 22), Image.Resampling.BOX), float)
        blurred.append(small - small[0, 0])  # a palette's white is not quite white
    assert np.abs(blurred[0] - blurred[1]).mean() < np.abs(blurred[1]).mean() / 4


def test_the_other_exports_need_nothing_that_a_browser_lacks(in_browser):
    onnx.checker.check_model(_exports(in_browser, "onnx")[0], full_check=True)
    for format in ("numpy", "pytorch", "history", "json"):
        there, here = _exports(in_browser, format)
        assert there[:20] == here[:20]


def test_a_package_is_downloaded_by_its_first_import_and_a_failure_can_be_tried_again(in_browser, folder):
    bundle = folder / "later/yaml.bin"
    hidden = bundle.rename(folder / "hidden")
    with pytest.raises(Error, match="could not be downloaded"):
        in_browser("import yaml")
    hidden.rename(bundle)
    assert in_browser("import yaml; yaml.safe_load('a: 3')['a']") == 3


def test_a_module_that_has_a_compiled_form_is_imported_in_that_form(in_browser):
    assert in_browser("import charset_normalizer.md; charset_normalizer.md.__file__").endswith(".so")


def test_the_notices_cover_every_package(folder):
    notices = (folder / "LICENSES.txt").read_text("utf-8").lower().replace("_", "-")
    for pin in (pin for pins in packages.WHEELS.values() for pin in pins):
        assert f"\n{pin.replace('==', ' ')}\n" in notices
    assert "mozilla public license" in notices


def test_the_digits_come_only_when_they_are_chosen_and_have_their_credit(in_browser, folder):
    for first in folder.glob("*.bin"):
        assert b"digits.csv" not in gzip.decompress(first.read_bytes()).partition(b"\n")[0]
    trained = "from nnengine import Run; Run(data={'name': 'digits'}).train(100).metrics().test_accuracy"
    assert in_browser(trained) > 0.96
    assert "E. Alpaydin" in (folder / "LICENSES.txt").read_text("utf-8")
