"""A formula as LaTeX."""

import math
from collections.abc import Sequence

from nnengine.formula.tree import Node

_SUM, _PRODUCT, _POWER, _ATOM = range(4)


def latex(tree: Node, variables: Sequence[str]) -> str:
    def bracketed(node: Node, least: int) -> str:
        text, binding = write(node)
        return text if binding >= least else f"({text})"

    def write(node: Node) -> tuple[str, int]:
        if node.operation == "variable":
            return variables[int(node.value)], _ATOM
        if node.operation == "number":
            digits, _, power = f"{node.value:.6g}".partition("e")
            text = rf"{digits} \cdot 10^{{{int(power)}}}" if power else digits
            named = {math.pi: r"\pi", math.e: "e"}.get(node.value, text)
            return named, _SUM if node.value < 0 or power else _ATOM
        a, b = node.operands[0], node.operands[-1]
        match node.operation:
            case "add":
                return f"{write(a)[0]} + {bracketed(b, _PRODUCT)}", _SUM
            case "subtract":
                return f"{write(a)[0]} - {bracketed(b, _PRODUCT)}", _SUM
            case "negative":
                return f"-{bracketed(a, _PRODUCT)}", _SUM
            case "multiply":
                right = bracketed(b, _PRODUCT)
                sign = r"\cdot" if right[0].isdigit() else r"\,"
                return f"{bracketed(a, _PRODUCT)} {sign} {right}", _PRODUCT
            case "divide":
                return rf"\frac{{{write(a)[0]}}}{{{write(b)[0]}}}", _POWER
            case "power":
                return f"{{{bracketed(a, _ATOM)}}}^{{{write(b)[0]}}}", _POWER
            case "sqrt":
                return rf"\sqrt{{{write(a)[0]}}}", _POWER
            case "abs":
                return f"|{write(a)[0]}|", _ATOM
        name = r"\sigma" if node.operation == "sigmoid" else rf"\operatorname{{{node.operation}}}"
        return f"{name}({', '.join(write(operand)[0] for operand in node.operands)})", _ATOM

    return write(tree)[0]
