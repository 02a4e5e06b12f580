"""The exact derivative of a formula, as another formula."""

from collections.abc import Callable
from functools import partial

from nnengine.formula.tree import ONE, ZERO, Node, apply, number

_add, _subtract, _times, _divide, _power = (
    partial(apply, name) for name in ("add", "subtract", "multiply", "divide", "power")
)
_TWO = number(2)

# The slope of y = f(a), given a and y.
_SLOPES: dict[str, Callable[[Node, Node], Node]] = {
    "exp": lambda a, y: y,
    "log": lambda a, y: _divide(ONE, a),
    "sqrt": lambda a, y: _divide(ONE, _times(_TWO, y)),
    "sin": lambda a, y: apply("cos", a),
    "cos": lambda a, y: apply("negative", apply("sin", a)),
    "tanh": lambda a, y: _subtract(ONE, _power(y, _TWO)),
    "sigmoid": lambda a, y: _times(y, _subtract(ONE, y)),
    "softplus": lambda a, y: apply("sigmoid", a),
    "relu": lambda a, y: apply("step", a),
    "abs": lambda a, y: apply("sign", a),
    "sign": lambda a, y: ZERO,
    "step": lambda a, y: ZERO,
}


def derivative(y: Node) -> Node:
    """dy/dz, for a formula whose one variable is z."""
    if not y.operands:
        return ONE if y.operation == "variable" else ZERO
    a, b = y.operands[0], y.operands[-1]
    slopes = [derivative(operand) for operand in y.operands]
    da, db = slopes[0], slopes[-1]
    match y.operation:
        case "add" | "subtract" | "negative":
            return apply(y.operation, *slopes)
        case "multiply":
            return _add(_times(da, b), _times(a, db))
        case "divide":
            return _subtract(_divide(da, b), _divide(_times(a, db), _power(b, _TWO)))
        case "power" if b.operation == "number":
            return _times(_times(b, _power(a, _subtract(b, ONE))), da)
        case "power":
            return _times(y, _add(_times(db, apply("log", a)), _divide(_times(b, da), a)))
        case "max" | "min":
            # At a tie the slope is that of a constant operand, so that max(0, z) and max(z, 0) are both ReLU.
            if a.operation == "number":
                a, b, da, db = b, a, db, da
            a_wins = apply("step", _subtract(a, b) if y.operation == "max" else _subtract(b, a))
            return _add(_times(da, a_wins), _times(db, _subtract(ONE, a_wins)))
    return _times(da, _SLOPES[y.operation](a, y))
