"""Settings as the fragment of an address, and TensorFlow Playground's fragments as our settings."""

import json
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode
from zlib import crc32

from pydantic import BaseModel

from nnengine.config import CONFIG, Config, Layer, NamedData
from nnengine.errors import Refused, choices, shown, validated
from nnengine.registries.datasets import DATASETS
from nnengine.results import Result

VERSION = "1"
_SECTIONS = ("data", "rbf", "output", "init", "training", "stop")
_OWN_DATA = "own"


class Link(Result):
    config: Config
    own_data: bool = False
    """The link was made on data that an address cannot hold; `config` has the default data instead."""
    hidden: list[str]
    """Controls to hide."""
    show: list[str]
    """Display options to switch on: "test_points", "threshold"."""
    note: str | None = None


def fragment(config: Config) -> str:
    """Only what differs from the defaults is written, so version 1 links depend on those defaults."""
    pairs: dict[str, Any] = {"v": VERSION}
    data = config.data if isinstance(config.data, NamedData) else None
    if data is None or data.name != NamedData().name:
        pairs["data"] = data.name if data else _OWN_DATA
    if (
        data
        and config.features
        and list(config.features) != [f"x{n + 1}" for n in range(DATASETS[data.name].inputs)]
    ):
        pairs["features"] = ";".join(config.features)
    if config.layers != Config().layers:
        pairs["layers"] = ";".join(_layer_text(layer) for layer in config.layers)
    plain = Config(data=NamedData(name=data.name) if data else NamedData())
    for section in _SECTIONS if data else _SECTIONS[1:]:
        changed = _changed(getattr(config, section), getattr(plain, section))
        pairs |= {f"{section}.{name}": value for name, value in changed.items()}
    return urlencode(pairs, safe=":;,*()^/", quote_via=quote) if len(pairs) > 1 else ""


def read(address: str) -> Link:
    """Read one of our addresses or TensorFlow Playground's, whole or only its fragment."""
    pairs = dict(parse_qsl(address.strip().rpartition("#")[2], keep_blank_values=True))
    if "v" not in pairs and any(key in _THEIR_DEFAULTS or key.endswith("_hide") for key in pairs):
        return _from_tensorflow(pairs)
    if (version := pairs.pop("v", VERSION)) != VERSION:
        raise Refused(f"The link's version is {shown(version)}; this release reads version {VERSION}.")
    hidden, show = ([word for word in pairs.pop(key, "").split(",") if word] for key in ("hide", "show"))
    name = pairs.pop("data", NamedData().name)
    config: dict[str, Any] = {section: {} for section in _SECTIONS} | {
        "data": {} if name == _OWN_DATA else {"name": name}
    }
    for key, text in pairs.items():
        section, _, field = key.partition(".")
        if key == "features":
            config[key] = text.split(";")
        elif key == "layers":
            config[key] = [_layer_from(part) for part in text.split(";") if part]
        elif section in _SECTIONS and field:
            config[section][field] = text_value(text)
        else:
            raise Refused(f"The link's {shown(key)} is not a setting.")
    return Link(config=validated(CONFIG, config), own_data=name == _OWN_DATA, hidden=hidden, show=show)


def _changed(model: BaseModel, plain: BaseModel) -> dict[str, str]:
    return {
        name: v if isinstance(v, str) else json.dumps(v) for name, v in model if v != getattr(plain, name)
    }


def text_value(text: str) -> Any:
    """A number, true, false or null where the text spells one, and else the text."""
    try:
        return json.loads(text) if text[:1] not in "[{" else text
    except ValueError:
        return text


def _layer_text(layer: Layer) -> str:
    """As in "8:maxout:pieces:3"."""
    extras = _changed(layer, Layer(units=layer.units, activation=layer.activation))
    return ":".join([str(layer.units), layer.activation, *(part for pair in extras.items() for part in pair)])


def _layer_from(text: str) -> dict[str, Any]:
    units, *rest = text.split(":")
    extras = {name: text_value(value) for name, value in zip(rest[1::2], [*rest[2::2], ""], strict=False)}
    return {"units": text_value(units), **({"activation": rest[0]} if rest else {}), **extras}


_THEIR_FEATURES = {
    "x": "x1",
    "y": "x2",
    "xSquared": "x1^2",
    "ySquared": "x2^2",
    "xTimesY": "x1*x2",
    "sinX": "sin(x1)",
    "sinY": "sin(x2)",
}
_THEIR_DEFAULTS = {
    "problem": "classification",
    "dataset": "circle",
    "regDataset": "reg-plane",
    "noise": "0",
    "percTrainData": "50",
    "networkShape": "4,2",
    "activation": "tanh",
    "learningRate": "0.03",
    "batchSize": "10",
    "regularization": "none",
    "regularizationRate": "0",
    "seed": "",
    **dict.fromkeys([*_THEIR_FEATURES, "showTestData", "discretize", "initZero", "hideText"], "false"),
    "x": "true",
    "y": "true",
}


def _from_tensorflow(given: Mapping[str, str]) -> Link:
    pairs = _THEIR_DEFAULTS | dict(given)
    hidden = [
        key.removesuffix("_hide") for key, text in given.items() if key.endswith("_hide") and text != "false"
    ]

    def number(key: str) -> float:
        try:
            return float(pairs[key] or _THEIR_DEFAULTS[key])
        except ValueError:
            raise Refused(f"The link's {key} is {shown(pairs[key])}; it must be a number.") from None

    def one_of(key: str, *known: str) -> str:
        if pairs[key] not in known:
            raise Refused(f"The link's {key} is {shown(pairs[key])}; {choices(pairs[key], known)}.")
        return pairs[key]

    regression = one_of("problem", "classification", "regression") == "regression"
    penalty = one_of("regularization", "none", "L1", "L2")
    seed = crc32(pairs["seed"].encode(errors="replace"))
    start = (
        {"scheme": "uniform", "scale": 0.5, "bias": 0.1}
        if pairs["initZero"] == "false"
        else {"scheme": "zero"}
    )
    config = {
        "data": {
            "name": pairs["regDataset"].replace("-", "_") if regression else pairs["dataset"],
            "noise": number("noise") / 100,
            "test_fraction": (100 - number("percTrainData")) / 100,
            "seed": seed,
        },
        "features": [
            ours for key, ours in _THEIR_FEATURES.items() if pairs[key] != "false" and key not in hidden
        ],
        "layers": [
            {"units": text_value(n), "activation": pairs["activation"]}
            for n in pairs["networkShape"].split(",")
            if n
        ],
        "output": {"activation": "linear" if regression else "tanh", "loss": "squared"},
        "init": start | {"seed": seed},
        "training": {
            "learning_rate": number("learningRate"),
            "batch_size": text_value(pairs["batchSize"]),
            "shuffle": False,
            **({} if penalty == "none" else {penalty.lower(): number("regularizationRate")}),
        },
    }
    options = {"showTestData": "test_points", "discretize": "threshold"}
    return Link(
        config=validated(CONFIG, config),
        hidden=[_THEIR_FEATURES.get(name, name) for name in hidden],
        show=[ours for key, ours in options.items() if pairs[key] != "false"],
        note="Opened with TensorFlow Playground's set-up. The random points and starting weights are our own.",
    )
