"""How kernels reach arrays: views that cost nothing to make, and strips that load as lanes."""

import operator
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.extending import intrinsic, lower_builtin, models, overload, register_model, type_callable
from numba.np.arrayobj import populate_array
from numpy.typing import DTypeLike, NDArray

from nnengine.compiler.jit import KERNEL_OPTIONS
from nnengine.compiler.lanes import STRIP, LanesType, broadcast

Matrix: TypeAlias = NDArray[Any]
Vector: TypeAlias = NDArray[Any]
Indices: TypeAlias = NDArray[np.int64]


def aligned_zeros(size: int, dtype: DTypeLike = np.float64) -> Vector:
    """Zeros for `size` numbers, padded to whole strips, with no strip across two cache lines."""
    lanes = STRIP // np.dtype(dtype).itemsize
    size += -size % lanes
    spare = np.zeros(size + lanes, dtype)
    start = -spare.ctypes.data % STRIP // spare.itemsize
    return spare[start : start + size]


def vector_at(buffer: Vector, start: int, size: int) -> Vector:
    return buffer[start : start + size]


def matrix_at(buffer: Vector, start: int, rows: int, columns: int) -> Matrix:
    return buffer[start : start + rows * columns].reshape(rows, columns)


def strips(array: Matrix) -> Iterator[slice]:
    """The last axis, a strip at a time. Its length must be a whole number of strips."""
    lanes = STRIP // array.itemsize
    return (slice(start, start + lanes) for start in range(0, array.shape[-1], lanes))


def covering_strips(array: Matrix) -> Iterator[slice]:
    """The same for any length of one strip or more: the last strip overlaps the one before."""
    length, lanes = array.shape[-1], STRIP // array.itemsize
    return (slice(min(e.start, length - lanes), e.stop) for e in strips(array))


@type_callable(vector_at)
def _type_vector_at(_: Any) -> Any:
    return lambda buffer, start, size: buffer


@type_callable(matrix_at)
def _type_matrix_at(_: Any) -> Any:
    return lambda buffer, start, rows, columns: buffer.copy(ndim=2)


@lower_builtin(vector_at, types.Array, types.VarArg(types.Integer))
@lower_builtin(matrix_at, types.Array, types.VarArg(types.Integer))
def _view(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    buffer = context.make_array(signature.args[0])(context, builder, values[0])
    start, *shape = values[1:]
    size = context.get_constant(types.intp, signature.return_type.dtype.bitwidth // 8)
    steps = [builder.mul(shape[1], size), size] if len(shape) == 2 else [size]
    view = context.make_array(signature.return_type)(context, builder)
    populate_array(view, builder.gep(buffer.data, [start]), shape, steps, size, meminfo=None)
    return view._getvalue()


class _StripType(types.Type):
    """A strip is the number of its first column."""


_STRIP = _StripType("strip")


@register_model(_StripType)
class _StripModel(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _StripType) -> None:
        super().__init__(manager, kind, cgutils.intp_t)


class _StripsType(types.SimpleIteratorType):
    def __init__(self, array: Any, overlap: bool) -> None:
        self.lanes, self.overlap = LanesType(array.dtype).count, overlap
        super().__init__(f"strips({self.lanes}, {overlap})", _STRIP)


@register_model(_StripsType)
class _StripsModel(models.StructModel):
    def __init__(self, manager: Any, kind: _StripsType) -> None:
        super().__init__(manager, kind, [("next", types.EphemeralPointer(types.intp)), ("stop", types.intp)])


@type_callable(strips)
def _type_strips(_: Any) -> Any:
    return lambda array: _StripsType(array, overlap=False)


@type_callable(covering_strips)
def _type_covering_strips(_: Any) -> Any:
    return lambda array: _StripsType(array, overlap=True)


@lower_builtin(strips, types.Array)
@lower_builtin(covering_strips, types.Array)
def _first_strip(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    walk = context.make_helper(builder, signature.return_type)
    walk.next = cgutils.alloca_once_value(builder, context.get_constant(types.intp, 0))
    walk.stop = cgutils.unpack_tuple(builder, array.shape)[-1]
    return walk._getvalue()


@lower_builtin("iternext", _StripsType)
@iternext_impl(RefType.UNTRACKED)
def _next_strip(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    walk = context.make_helper(builder, signature.args[0], values[0])
    start = builder.load(walk.next)
    result.set_valid(builder.icmp_signed("<", start, walk.stop))
    lanes = start.type(signature.args[0].lanes)
    builder.store(builder.add(start, lanes, flags=["nsw"]), walk.next)
    if signature.args[0].overlap:
        last = builder.sub(walk.stop, lanes)
        start = builder.select(builder.icmp_signed("<", start, last), start, last)
    result.yield_(start)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1]) if kind.ndim == 2 else [values[1]]
    first = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(first, context.get_value_type(LanesType(kind.dtype)).as_pointer())


@intrinsic
def _load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return LanesType(array.dtype)(array, index), emit


@intrinsic
def _store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        lanes = broadcast(context, builder, values[2], value, LanesType(array.dtype))
        builder.store(lanes, _address(context, builder, signature, values), align=1)

    return types.none(array, index, value), emit


def _is_strip_of(array: Any, index: Any) -> bool:
    last = index[-1] if isinstance(index, types.Tuple) else index
    return isinstance(array, types.Array) and array.layout == "C" and last == _STRIP


@overload(operator.getitem, jit_options=KERNEL_OPTIONS, strict=False)
def _get_strip(array: Any, index: Any) -> Any:
    return (lambda array, index: _load(array, index)) if _is_strip_of(array, index) else None


@overload(operator.setitem, jit_options=KERNEL_OPTIONS, strict=False)
def _set_strip(array: Any, index: Any, value: Any) -> Any:
    return (lambda array, index, value: _store(array, index, value)) if _is_strip_of(array, index) else None
