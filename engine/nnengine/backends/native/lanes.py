"""Lanes: one number for each of a few examples, held in vector registers, with NumPy's arithmetic."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import lower_builtin, models, register_model, type_callable

from nnengine.backends.native import processor
from nnengine.backends.operations import by_precision

Lanes = Any

_FUSE = ["contract"]  # a * b + c may become one instruction; nothing is reordered


class LanesType(types.Type):
    """Numbers of one dtype; or, with `truth`, the results of comparing them."""

    def __init__(self, dtype: Any, truth: bool = False, count: int = 0) -> None:
        self.dtype, self.truth, self.count = dtype, truth, count or 8 * processor.STRIP // dtype.bitwidth
        super().__init__(f"lanes({dtype}, {truth}, {self.count})")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = ir.IntType(1) if lanes.truth else manager[lanes.dtype].get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def cleared(lanes: Lanes, count: int) -> Lanes:
    """With 0 in all but the first `count` lanes."""
    return np.where(np.arange(len(lanes)) < count, lanes, 0.0)


def is_double(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.DoubleType)


def _shuffle(builder: Any, vector: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(picks))(picks))


def broadcast(context: Any, builder: Any, value: Any, given: Any, lanes: LanesType) -> Any:
    if isinstance(given, LanesType):
        return value
    number = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(context.get_value_type(lanes)(None), number, ir.IntType(32)(0))
    return _shuffle(builder, first, [0] * lanes.count)


def _numbers_among(arguments: Any) -> LanesType | None:
    return next((LanesType(a.dtype, count=a.count) for a in arguments if isinstance(a, LanesType)), None)


def define(
    function: Any,
    arity: int,
    emit: Callable[..., Any],
    returns: Callable[[LanesType], Any] = lambda same: same,
) -> None:
    """Compile `function` of lanes, or of lanes and plain numbers, to `emit(builder, *vectors)`."""

    def result_type(*arguments: Any) -> Any:
        lanes = _numbers_among(arguments)
        fits = all(isinstance(a, LanesType | types.Number) for a in arguments)
        return returns(lanes) if lanes and fits else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _numbers_among(signature.args)
        assert lanes
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(broadcast(context, builder, value, given, lanes) for value, given in pairs))

    # Numba reads the arity from the typer's own signature.
    typers = (lambda a: result_type(a), lambda a, b: result_type(a, b), lambda a, b, c: result_type(a, b, c))
    type_callable(function)(lambda _: typers[arity - 1])
    for pattern in range(1, 2**arity):
        lower_builtin(function, *(LanesType if pattern >> n & 1 else types.Number for n in range(arity)))(
            lower
        )


def _instruction(name: str) -> Callable[..., Any]:
    return lambda builder, *vectors: getattr(builder, name)(*vectors, flags=_FUSE)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)


def _extreme(symbol: str) -> Callable[..., Any]:
    """The processor's own instruction passes on a NaN in a only. Where b is a constant, that is all it takes."""

    def emit(builder: Any, a: Any, b: Any) -> Any:
        extreme = builder.select(builder.fcmp_ordered(symbol, b, a), b, a)
        return builder.select(builder.fcmp_unordered("uno", b, b), b, extreme)

    return emit


def _llvm_function(name: str) -> Callable[..., Any]:
    def emit(builder: Any, x: Any) -> Any:
        full_name = f"llvm.{name}.v{x.type.count}{x.type.element.intrinsic_name}"
        function = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(x.type, [x.type]), full_name
        )
        return builder.call(function, [x])

    return emit


def _reduction(combine: Callable[..., Any]) -> Callable[..., Any]:
    def emit(builder: Any, x: Any) -> Any:
        while (half := x.type.count // 2) > 0:
            low, high = list(range(half)), list(range(half, 2 * half))
            x = combine(builder, _shuffle(builder, x, low), _shuffle(builder, x, high))
        return builder.extract_element(x, ir.IntType(32)(0))

    return emit


for _plain, _in_place, _name in (
    (operator.add, operator.iadd, "fadd"),
    (operator.sub, operator.isub, "fsub"),
    (operator.mul, operator.imul, "fmul"),
    (operator.truediv, operator.itruediv, "fdiv"),
):
    define(_plain, 2, _instruction(_name))
    define(_in_place, 2, _instruction(_name))
for _compare, _symbol in ((operator.lt, "<"), (operator.gt, ">"), (operator.ge, ">="), (operator.eq, "==")):
    define(_compare, 2, _comparison(_symbol), lambda lanes: LanesType(lanes.dtype, truth=True))
for _function, _name in ((np.abs, "fabs"), (np.sqrt, "sqrt"), (np.rint, "rint")):
    define(_function, 1, _llvm_function(_name))
define(operator.neg, 1, _instruction("fneg"))
define(np.where, 3, lambda builder, condition, a, b: builder.select(condition, a, b))
define(np.maximum, 2, _extreme(">"))
define(np.minimum, 2, _extreme("<"))
define(np.sum, 1, _reduction(lambda builder, a, b: builder.fadd(a, b)), lambda lanes: lanes.dtype)
define(np.max, 1, _reduction(_extreme(">")), lambda lanes: lanes.dtype)
define(np.full_like, 2, lambda _builder, _like, value: value)
define(by_precision, 3, lambda _builder, like, double, single: double if is_double(like) else single)


def _clear(builder: Any, lanes: Any, count: Any) -> Any:
    numbers = lanes.type([float(n) for n in range(lanes.type.count)])
    return builder.select(builder.fcmp_ordered("<", numbers, count), lanes, lanes.type(None))


define(cleared, 2, _clear)
