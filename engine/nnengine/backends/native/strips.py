"""Strips: slices of a few columns, which load and store as lanes."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable

from nnengine.backends.arrays import Indices, Matrix
from nnengine.backends.native import processor
from nnengine.backends.native.jit import KERNEL_OPTIONS
from nnengine.backends.native.lanes import LanesType, broadcast


def lanes_of(array: Matrix) -> int:
    """How many of its numbers make a strip. Compiled, it is a constant, which `itemsize` is not."""
    return processor.STRIP // array.itemsize


def strip_at(array: Matrix, start: int) -> slice:
    return slice(start, start + lanes_of(array))


def strips(array: Matrix) -> Iterator[slice]:
    """The last axis, a strip at a time. Its length must be a whole number of strips."""
    return (strip_at(array, start) for start in range(0, array.shape[-1], lanes_of(array)))


def ragged_strips(array: Matrix) -> Iterator[slice]:
    """The same for any length of one strip or more, so that the last may be short. Do not sum over it.

    Compiled, a short strip is moved back until it fits, and a store leaves the lanes that overlap as they were.
    """
    return strips(array)


def paired_strips(array: Matrix) -> Iterator[slice]:
    """The same, two strips at a time, for any length of two or more. Only add and multiply these."""
    lanes = 2 * lanes_of(array)
    return (slice(start, start + lanes) for start in range(0, array.shape[-1], lanes))


def fourfold_strips(array: Matrix) -> Iterator[slice]:
    """Likewise, four at a time."""
    lanes = 4 * lanes_of(array)
    return (slice(start, start + lanes) for start in range(0, array.shape[-1], lanes))


def picked(rows: Indices, e: slice) -> Indices:
    """`rows[e]`, with the last one repeated where the strip reaches past the end."""
    return np.take(rows, range(e.start, e.stop), mode="clip")


class StripType(types.Type):
    """A strip is the number of its first column."""

    def __init__(self, lanes: int, ragged: bool) -> None:
        self.lanes, self.ragged = lanes, ragged
        super().__init__(f"strip({lanes}, {ragged})")


@register_model(StripType)
class _StripModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: StripType) -> None:
        super().__init__(manager, kind, cgutils.intp_t)


class _StripsType(types.SimpleIteratorType):
    def __init__(self, array: Any, ragged: bool = False, together: int = 1) -> None:
        strip = StripType(together * LanesType(array.dtype).count, ragged)
        super().__init__(f"each({strip})", strip)


@register_model(_StripsType)
class _StripsModel(models.StructModel):
    def __init__(self, manager: Any, kind: _StripsType) -> None:
        super().__init__(manager, kind, [("next", types.EphemeralPointer(types.intp)), ("stop", types.intp)])


class _PicksType(types.Type):
    """A row's number for each lane."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        super().__init__(f"picks({lanes})")


@register_model(_PicksType)
class _PicksModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _PicksType) -> None:
        super().__init__(manager, kind, ir.ArrayType(cgutils.intp_t, kind.lanes))


type_callable(lanes_of)(lambda _: lambda array: types.intp)
type_callable(strips)(lambda _: lambda array: _StripsType(array))
type_callable(paired_strips)(lambda _: lambda array: _StripsType(array, ragged=True, together=2))
type_callable(fourfold_strips)(lambda _: lambda array: _StripsType(array, ragged=True, together=4))
type_callable(ragged_strips)(lambda _: lambda array: _StripsType(array, ragged=True))
type_callable(picked)(lambda _: lambda rows, e: _PicksType(e.lanes))
type_callable(strip_at)(lambda _: lambda array, start: StripType(LanesType(array.dtype).count, ragged=False))
lower_builtin(strip_at, types.Any, types.Integer)(lambda _context, _builder, _signature, values: values[1])


@lower_builtin(lanes_of, types.Any)
def _lanes_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return cgutils.intp_t(LanesType(signature.args[0].dtype).count)


@lower_builtin(strips, types.Array)
@lower_builtin(paired_strips, types.Array)
@lower_builtin(fourfold_strips, types.Array)
@lower_builtin(ragged_strips, types.Array)
def _first_strip(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    walk = context.make_helper(builder, signature.return_type)
    walk.next = cgutils.alloca_once_value(builder, cgutils.intp_t(0))
    walk.stop = cgutils.unpack_tuple(builder, array.shape)[-1]
    return walk._getvalue()


@lower_builtin("iternext", _StripsType)
@iternext_impl(RefType.UNTRACKED)
def _next_strip(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    walk = context.make_helper(builder, signature.args[0], values[0])
    start = builder.load(walk.next)
    result.set_valid(builder.icmp_signed("<", start, walk.stop))
    builder.store(_plus(builder, start, signature.args[0].yield_type.lanes), walk.next)
    result.yield_(start)


@lower_builtin(picked, types.Array, StripType)
def _picked(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, values[0])
    last = _plus(builder, rows.nitems, -1)
    places = [_least(builder, _plus(builder, values[1], n), last) for n in range(signature.args[1].lanes)]
    return cgutils.pack_array(builder, [builder.load(builder.gep(rows.data, [place])) for place in places])


def _plus(builder: Any, number: Any, constant: int) -> Any:
    return builder.add(number, number.type(constant), flags=["nsw"])


def _least(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.icmp_signed("<", a, b), a, b)


def _addresses(context: Any, builder: Any, signature: Any, values: Any) -> tuple[list[Any], Any]:
    """Each lane's address; and for a ragged strip, how far it was moved back."""
    kind, index = signature.args[:2]
    array = context.make_array(kind)(context, builder, values[0])
    *row, column = cgutils.unpack_tuple(builder, values[1]) if kind.ndim == 2 else [values[1]]
    start = column
    if not isinstance(strip := index[-1] if row else index, StripType):
        places = [[each, column] for each in cgutils.unpack_tuple(builder, row[0])]
    else:
        if strip.ragged:
            start = _least(
                builder, column, _plus(builder, cgutils.unpack_tuple(builder, array.shape)[-1], -strip.lanes)
            )
        places = [
            [*row, _plus(builder, start, n)] for n in range(1 if _is_contiguous(kind, index) else strip.lanes)
        ]
    addresses = [cgutils.get_item_pointer(context, builder, kind, array, place) for place in places]
    return addresses, None if start is column else builder.sub(column, start)


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        addresses, _ = _addresses(context, builder, signature, values)
        if _is_contiguous(array, index):
            return builder.load(builder.bitcast(addresses[0], vector.as_pointer()), align=1)
        lanes = vector(None)
        for n, address in enumerate(addresses):
            lanes = builder.insert_element(lanes, builder.load(address), ir.IntType(32)(n))
        return lanes

    return _lanes_at(array, index)(array, index), emit


@intrinsic
def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = broadcast(context, builder, values[2], value, kind := _lanes_at(array, index))
        if lanes.type != (narrower := context.get_value_type(kind)):
            lanes = builder.fptrunc(lanes, narrower)
        (first,), moved = _addresses(context, builder, signature, values)
        address = builder.bitcast(first, lanes.type.as_pointer())
        if moved is None:
            builder.store(lanes, address, align=1)
            return
        with builder.if_else(builder.icmp_signed("==", moved, moved.type(0)), likely=True) as (whole, short):
            with whole:
                builder.store(lanes, address, align=1)
            with short:
                numbers = lanes.type([float(n) for n in range(kind.count)])
                overlap = builder.fcmp_ordered(
                    "<", numbers, broadcast(context, builder, moved, types.intp, kind)
                )
                builder.store(
                    builder.select(overlap, builder.load(address, align=1), lanes), address, align=1
                )

    return types.none(array, index, value), emit


def _lanes_at(array: Any, index: Any) -> LanesType:
    parts = index if isinstance(index, types.Tuple) else [index]
    return LanesType(array.dtype, count=max(getattr(part, "lanes", 0) for part in parts))


def _is_contiguous(array: Any, index: Any) -> bool:
    return _ends_in_a_strip(index) and getattr(array, "layout", None) == "C"


def _ends_in_a_strip(index: Any) -> bool:
    return isinstance(index[-1] if isinstance(index, types.Tuple) else index, StripType)


@overload(operator.getitem, jit_options=KERNEL_OPTIONS, strict=False)
def _get_strip(array: Any, index: Any) -> Any:
    """`A[i, e]`, and with one load for each lane, `A.T[i, e]` and `A[picked(rows, e), k]`."""
    picks = isinstance(index, types.Tuple) and isinstance(index[0], _PicksType)
    return (
        (lambda array, index: _load(array, index))
        if isinstance(array, types.Array) and (picks or _ends_in_a_strip(index))
        else None
    )


@overload(operator.setitem, jit_options=KERNEL_OPTIONS, strict=False)
def _set_strip(array: Any, index: Any, value: Any) -> Any:
    return (lambda array, index, value: _store(array, index, value)) if _is_contiguous(array, index) else None
