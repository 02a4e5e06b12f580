"""Merging part of a config into a whole one."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, TypeAdapter

from nnengine.config import CONFIG, Config, NamedData, Output, PointData, TableData
from nnengine.data.dataset import load
from nnengine.data.features import fitting
from nnengine.data.holding import continued
from nnengine.data.starting import chosen_parts, suited
from nnengine.errors import Refused, shown, validated
from nnengine.tables.defaults import default_inputs
from nnengine.training.setup import Setup, prepare

_SOURCE_KEYS = {"name", "inputs", "targets", "table"}
_TABLE_DATA = TypeAdapter(TableData)


def patched(setup: Setup, patch: Mapping[str, Any], afresh: bool = False) -> Setup:
    """Objects merge and lists replace. A new data source replaces `data`, and resets what no longer fits.

    A network that the user did not choose gives way to one that suits the new source, if training starts `afresh`
    or if the old network does not fit it. On turning to pictures, so does one that they chose.
    """
    if not isinstance(patch, Mapping):
        raise Refused(f"The change is {shown(patch)}; it must be part of a config, as a dict.")
    old = setup.config
    fields = dict(old)
    for name, value in patch.items():
        merges = isinstance(value, Mapping) and isinstance(fields.get(name), BaseModel)
        fields[name] = dict(fields[name]) | dict(value) if merges else value
    data = patch.get("data")
    is_new = False
    if isinstance(data, Mapping) and _is_new_source(old, data):
        fields["data"], is_new = dict(data), "held" not in data
    elif isinstance(data, Mapping) and isinstance(old.data, TableData):
        fields["data"] = dict(old.data) | _following_the_target(old.data, data) | dict(data)
    if isinstance(data, Mapping) and not is_new and _splits_anew(old, data):
        fields["data"] = dict(fields["data"]) | {"group_copies": True}
    config = validated(CONFIG, fields)
    if isinstance(data, Mapping) and isinstance(old.data, PointData) and isinstance(config.data, PointData):
        config = config.model_copy(
            update={"data": continued(old.data, setup.dataset, config.data, {*data, "group_copies"})}
        )
    if config.data == old.data:
        return prepare(config.model_copy(update={"data": old.data}), setup)

    dataset = load(config.data)
    if is_new and (afresh or dataset.inputs.shape[1] != setup.dataset.inputs.shape[1]):
        own_layers, own_training = chosen_parts(old, setup.dataset, dataset)
        own_training |= set(dict(patch.get("training", {})))
        config = suited(config, own_layers or "layers" in patch, own_training, dataset)
    resets: dict[str, Any] = {}
    if "features" not in patch:
        was_raw = list(old.features or ()) == setup.dataset.variables
        is_unrelated = is_new and dataset.side != setup.dataset.side  # x1 is now a corner's pixel, or was one
        resets["features"] = (
            None if was_raw or is_unrelated else tuple(fitting(old.features or (), dataset.variables)) or None
        )
    if "output" not in patch and dataset.task != setup.dataset.task:
        resets["output"] = Output()
    if "stop" not in patch and not dataset.judged_on:
        resets["stop"] = config.stop.model_copy(update={"patience": None})
    return prepare(config.model_copy(update=resets), setup, dataset)


def _is_new_source(config: Config, data: Mapping[str, Any]) -> bool:
    if "name" in data:
        return not isinstance(config.data, NamedData) or data["name"] != config.data.name
    given = _SOURCE_KEYS & data.keys()
    return bool(given - dict(config.data).keys()) or given >= {"inputs", "targets"} or "table" in given


def _splits_anew(config: Config, data: Mapping[str, Any]) -> bool:
    """A stored run keeps its row-by-row split only until the user asks for another."""
    old = dict(config.data)
    changed = any(data.get(name, old[name]) != old[name] for name in ("seed", "test_fraction"))
    return changed and "group_copies" in old and not {"group_copies", "name"} & data.keys()


def _following_the_target(old: TableData, data: Mapping[str, Any]) -> dict[str, Any]:
    """A new target has its own task and stops being an input. The old one becomes an input if it suits."""
    if data.get("target") is None:
        return {}
    table, new = old.table.contents, validated(_TABLE_DATA, dict(old) | {"target": data["target"]})
    before, after = ([table.column(name, "data.target") for name in d.target_names] for d in (old, new))
    if before == after:
        return {}
    inputs = [name for name in old.inputs or () if table.column(name, "data.inputs") not in after]
    inputs += [column.name for column in default_inputs(table, after) if column in before]
    return {"task": None, "inputs": tuple(inputs) or None}


def differences(old: Config, new: Config) -> list[str]:
    """Each setting that differs, as "learning rate 0.03 → 0.1"."""
    return [f"{name} {before} → {after}" for name, before, after in changed_settings(old, new)]


def changed_settings(old: Config, new: Config) -> Iterator[tuple[str, str, str]]:
    before, after = settings(old), settings(new)
    new_source = before["data"] != after["data"]
    for name, value in after.items():
        if before.get(name, value) != value and not (new_source and name in _OF_THE_DATA):
            yield name, before[name], value


_NOT_SETTINGS = {"name", "table", "targets", "input_names", "target_name", "held", "group_copies", "images"}
_OF_THE_DATA = {"samples", "noise", "test fraction", "validation fraction", "classes", "data seed"}


def settings(config: Config) -> dict[str, str]:
    """A config as short names and values for people to read."""
    data = dict(config.data)
    if isinstance(config.data, TableData):
        data["inputs"] = ", ".join(config.data.inputs or ())[:1000]
    else:
        data.pop("inputs", None)
    data = {name: value for name, value in data.items() if name not in _NOT_SETTINGS}
    described: dict[str, Any] = {"data": _source(config), "features": ", ".join(config.features or ())}
    described["layers"] = _widths(config) or "none"
    for field in ("activation", "pieces", "leak", "dropout", "norm", "skip") if config.layers else ():
        described[field] = _of_layers(config, field)
    described |= {"data seed": data.pop("seed"), **data, **dict(config.training)}
    described |= {"output": config.output.activation, "loss": config.output.loss}
    for prefix, section in (("start", config.init), ("stop", config.stop), ("rbf", config.rbf)):
        described |= {f"{prefix} {name}": value for name, value in section}
    return {name.replace("_", " "): _word(value) for name, value in described.items()}


def _source(config: Config) -> str:
    if isinstance(data := config.data, TableData):
        return data.table.contents.name
    return f"{len(data.inputs):,} points" if isinstance(data, PointData) else data.name


def _widths(config: Config) -> str:
    return "-".join(str(layer.units) for layer in config.layers)


def _of_layers(config: Config, field: str) -> str:
    each = [_word(getattr(layer, field)) for layer in config.layers]
    return each[0] if len(set(each)) == 1 else "/".join(each)


def _word(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return {True: "on", False: "off", None: "none"}[value]
    if isinstance(value, tuple):
        return ", ".join(value)
    return f"{value:g}" if isinstance(value, float) else str(value)


def in_brief(config: Config) -> str:
    """As in "spiral, 8-8 tanh"."""
    layers = f"{_widths(config)} {_of_layers(config, 'activation')}" if config.layers else "no hidden layer"
    return f"{_source(config)}, {layers}"
