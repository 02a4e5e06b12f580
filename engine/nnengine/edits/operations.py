"""Edits by position. Layers and units count from 0, and the output layer comes after the hidden ones."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from nnengine.config import ActivationName, Flag, Layer, Model, Number, Whole
from nnengine.edits.ascent import Ascent
from nnengine.edits.depth import Sample
from nnengine.edits.descend import Descend
from nnengine.edits.patch import patched
from nnengine.edits.points import PointEdit
from nnengine.edits.transfer import Edited, Origin, centre, random_weights, transferred
from nnengine.errors import Refused
from nnengine.model import kind
from nnengine.training.moment import Moment
from nnengine.training.setup import Setup

Index = Annotated[Whole, Field(ge=0)]
_REDRAWS = 16  # of one unit while paused, before the draws come round again
_DRAWN = 2_000_000  # numbers, in looking for the last of those


class _OnLayer(Model):
    layer: Index

    @abstractmethod
    def apply(self, setup: Setup, moment: Moment) -> Edited:
        """The moment's arrays are a copy, and may be changed."""

    def _layer(self, setup: Setup, hidden: bool) -> kind.Layer:
        """The layer, once every position that the edit names is known to exist."""
        count = len(setup.config.layers) + (not hidden)
        check_position("layer", self.layer, count, "hidden layers" if hidden else "layers")
        layer = setup.layout[self.layer]
        for field, count in layer.counts.items():
            if (position := getattr(self, field, None)) is not None:
                check_position(field, position, count, f"{field}s in that layer")
        return layer

    def _where(self, setup: Setup) -> str:
        name = "the output layer" if self.layer == len(setup.config.layers) else f"layer {self.layer + 1}"
        unit = getattr(self, "unit", None)
        return name if unit is None else f"unit {unit + 1} of {name}"

    def _masked(self, moment: Moment, **changes: Any) -> Moment:
        masks = list(moment.masks)
        masks[self.layer] = replace(masks[self.layer], **changes)
        return replace(moment, masks=tuple(masks))

    def _spliced(
        self, setup: Setup, moment: Moment, out: int, into: Sequence[tuple[Any, Origin | None]], words: str
    ) -> Edited:
        """Replace `out` hidden layers, from this one on, by `into`."""
        hidden: list[tuple[Any, Origin | None]] = [
            (layer, Origin(n)) for n, layer in enumerate(setup.config.layers)
        ]
        hidden[self.layer : self.layer + out] = into
        new = patched(setup, {"layers": [layer for layer, _ in hidden]})
        return Edited(new, transferred(setup, moment, new, [origin for _, origin in hidden]), words)


def check_position(field: str, position: int, count: int, things: str) -> None:
    if position >= count:
        raise Refused(f"{field} is {position}; the number of {things} is {count}, and they count from 0.")


class InsertLayer(_OnLayer):
    """Insert a hidden layer before this layer. Left out, its settings follow its neighbour's."""

    op: Literal["insert_layer"]
    units: Whole | None = None
    activation: ActivationName | None = None

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        inputs = self._layer(setup, hidden=False).inputs
        neighbour = (setup.config.layers or [Layer()])[max(self.layer - 1, 0)]
        units = max(neighbour.units, min(inputs, 8)) if self.units is None else self.units
        layer = dict(neighbour) | {"units": units, "activation": self.activation or neighbour.activation}
        return self._spliced(setup, moment, 0, [(layer, None)], f"Inserted layer {self.layer + 1}")


class RemoveLayer(_OnLayer):
    """Remove a hidden layer; the next one takes over its linear part."""

    op: Literal["remove_layer"]

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        self._layer(setup, hidden=True)
        return self._spliced(setup, moment, 1, [], f"Removed {self._where(setup)}")


class AddUnit(_OnLayer):
    """Add a unit whose outgoing weights are 0."""

    op: Literal["add_unit"]

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        units = self._layer(setup, hidden=True).units
        layer = dict(setup.config.layers[self.layer]) | {"units": units + 1}
        return self._spliced(
            setup, moment, 1, [(layer, Origin(self.layer))], f"Added a unit to {self._where(setup)}"
        )


class RemoveUnit(_OnLayer):
    """Remove a unit; left out, the last one."""

    op: Literal["remove_unit"]
    unit: Index | None = None

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        staying = list(range(self._layer(setup, hidden=True).units))
        gone = staying.pop(-1 if self.unit is None else self.unit)
        layer = dict(setup.config.layers[self.layer]) | {"units": len(staying)}
        words = f"Removed unit {gone + 1} of layer {self.layer + 1}"
        return self._spliced(setup, moment, 1, [(layer, Origin(self.layer, staying))], words)


class SetWeight(_OnLayer):
    """Set the weight from an input of this layer to one of its units. It mends a cut edge."""

    op: Literal["set_weight"]
    unit: Index
    input: Index
    piece: Index = 0
    value: Number

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        W = self._layer(setup, hidden=False).by_unit(moment.theta)["W"]
        W[self.unit, self.piece, self.input] = self.value
        cut = {edge: w for edge, w in moment.masks[self.layer].cut.items() if edge != (self.unit, self.input)}
        return Edited(
            setup, self._masked(moment, cut=cut), f"Set weight {self.input + 1} of {self._where(setup)}"
        )


class SetBias(_OnLayer):
    """Set a unit's bias."""

    op: Literal["set_bias"]
    unit: Index
    piece: Index = 0
    value: Number

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        self._layer(setup, hidden=False).by_unit(moment.theta)["b"][self.unit, self.piece] = self.value
        return Edited(setup, moment, f"Set the bias of {self._where(setup)}")


class Redraw(_OnLayer):
    """Give a unit new random incoming weights."""

    op: Literal["redraw"]
    unit: Index

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        layer = self._layer(setup, hidden=True)
        fresh = np.zeros_like(moment.arrays)
        fresh[0] = random_weights(setup, moment, remembered=min(_REDRAWS, _DRAWN // setup.layout.size))
        for plane, source in zip(moment.arrays, fresh, strict=True):
            for part, drawn in zip(
                layer.by_unit(plane).values(), layer.by_unit(source).values(), strict=True
            ):
                part[self.unit] = drawn[self.unit]
        centre(Ascent(setup, moment.theta, moment.masks), self.layer, [self.unit], Sample(setup))
        cut = {edge: w for edge, w in moment.masks[self.layer].cut.items() if edge[0] != self.unit}
        return Edited(setup, self._masked(moment, cut=cut), f"Redrew {self._where(setup)}")


class Mute(_OnLayer):
    """Hold a unit's output at 0, and its weights as they are."""

    op: Literal["mute"]
    unit: Index
    on: Flag = True

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        self._layer(setup, hidden=True)
        others = moment.masks[self.layer].muted - {self.unit}
        moment = self._masked(moment, muted=others | {self.unit} if self.on else others)
        return Edited(setup, moment, f"{'Muted' if self.on else 'Unmuted'} {self._where(setup)}")


class Freeze(_OnLayer):
    """Stop a layer from learning."""

    op: Literal["freeze"]
    on: Flag = True

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        self._layer(setup, hidden=False)
        words = f"{'Froze' if self.on else 'Unfroze'} {self._where(setup)}"
        return Edited(setup, self._masked(moment, frozen=self.on), words)


class Cut(_OnLayer):
    """Hold an edge's weight at 0. Mending it brings the old weight back."""

    op: Literal["cut"]
    unit: Index
    input: Index
    on: Flag = True

    def apply(self, setup: Setup, moment: Moment) -> Edited:
        weights = self._layer(setup, hidden=False).by_unit(moment.theta)["W"][self.unit, :, self.input]
        cut, edge = dict(moment.masks[self.layer].cut), (self.unit, self.input)
        if self.on:
            cut.setdefault(edge, tuple(weights.tolist()))
            weights[:] = 0
        elif edge in cut:
            weights[:] = np.resize(cut.pop(edge), len(weights))
        words = f"{'Cut' if self.on else 'Mended'} edge {self.input + 1} of {self._where(setup)}"
        return Edited(setup, self._masked(moment, cut=cut), words)


Edit = Annotated[
    InsertLayer
    | RemoveLayer
    | AddUnit
    | RemoveUnit
    | SetWeight
    | SetBias
    | Redraw
    | Mute
    | Freeze
    | Cut
    | PointEdit
    | Descend,
    Field(discriminator="op", examples=[{"op": "add_unit", "layer": 0}]),
]
EDIT: TypeAdapter[Edit] = TypeAdapter(Edit)
