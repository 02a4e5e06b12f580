"""The settings of a run, with their limits. Python, REST, the page and the docs all take them from here."""

from typing import Annotated, Any

from pydantic import Field, TypeAdapter, model_validator

from nnengine import limits
from nnengine.config.data import Data, Held, NamedData, OwnData, PointData, TableData, as_stored
from nnengine.config.fields import (
    Count,
    Flag,
    Formula,
    Label,
    Model,
    Name,
    Names,
    Number,
    Real,
    Row,
    Rows,
    TargetRow,
    Whole,
)
from nnengine.config.network import OWN_SETTINGS, ActivationName, Bumps, Init, Layer, Output
from nnengine.config.training import Stop, Training

__all__ = [
    "CONFIG",
    "OWN_SETTINGS",
    "ActivationName",
    "Bumps",
    "Config",
    "Count",
    "Data",
    "Flag",
    "Formula",
    "Held",
    "Init",
    "Label",
    "Layer",
    "Model",
    "Name",
    "NamedData",
    "Names",
    "Number",
    "Output",
    "OwnData",
    "PointData",
    "Real",
    "Row",
    "Rows",
    "Stop",
    "TableData",
    "TargetRow",
    "Training",
    "Whole",
    "as_stored",
]


class Config(Model):
    """Everything that determines a run. Every field has a default."""

    data: Data = NamedData()
    features: Annotated[tuple[Formula, ...], Field(max_length=limits.INPUTS, fail_fast=True)] | None = None
    """What the first layer reads: formulas in x1, x2, ..., or "rbf". Left out, the raw inputs."""
    rbf: Bumps = Bumps()
    layers: tuple[Layer, ...] = Field((Layer(units=4), Layer(units=2)), max_length=limits.HIDDEN_LAYERS)
    """The hidden layers, from the inputs to the output."""
    output: Output = Output()
    init: Init = Init()
    training: Training = Training()
    stop: Stop = Stop()

    @model_validator(mode="before")
    @classmethod
    def _in_its_section(cls, given: Any) -> Any:
        """A setting written at the top, such as `learning_rate`, is told where it belongs."""
        sections: dict[str, type[Model]] = {
            "training": Training,
            "layers[0]": Layer,
            "data": NamedData,
            "init": Init,
            "output": Output,
        }
        for name in given if isinstance(given, dict) else ():
            if places := [f"{at}.{name}" for at, model in sections.items() if name in model.model_fields]:
                raise ValueError(f"{name} is not a known field; it belongs at {' or '.join(places)}")
        return given


CONFIG = TypeAdapter(Config)
