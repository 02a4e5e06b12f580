"""Text to tree. Python's parser finds the structure, and only arithmetic is let through."""

import ast
import math
import re
from collections.abc import Sequence

from nnengine import limits
from nnengine.errors import Refused, choices
from nnengine.formula.tree import FUNCTIONS, Node, apply, number

_OPERATORS = {ast.Add: "add", ast.Sub: "subtract", ast.Mult: "multiply", ast.Div: "divide", ast.Pow: "power"}
_CONSTANTS = {"pi": math.pi, "e": math.e}
_TYPESET = str.maketrans("−×·÷\t\N{NO-BREAK SPACE}", "-**/  ")
_TOKEN = re.compile(r"(?P<number>(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)|[a-z]\w*|[-+*/^(), ]", re.ASCII)
_DEEPEST = 40


def parse(text: str, variables: Sequence[str]) -> Node:
    """Read a formula in `variables`. A refusal starts "at column n", counting from 1."""
    if len(text) > limits.FORMULA_LENGTH:
        raise Refused(f"the limit is {limits.FORMULA_LENGTH} characters")
    source, columns = _as_python(text.translate(_TYPESET).lower())

    def mistake(offset: int, reason: str) -> Refused:
        return Refused(f"at column {columns[min(offset, len(columns) - 1)]}, {reason}")

    def read(node: ast.expr, depth: int) -> Node:
        if depth > _DEEPEST:
            raise mistake(node.col_offset, f"it is nested more than {_DEEPEST} deep")
        tree = translate(node, depth + 1)
        if not math.isfinite(tree.value):
            raise mistake(node.col_offset, "this part is not a finite number")
        return tree

    def translate(node: ast.expr, depth: int) -> Node:
        match node:
            case ast.Constant(value=int() | float() as value):
                return number(value)
            case ast.Name(id=name) if name in variables:
                return Node("variable", value=variables.index(name))
            case ast.Name(id=name) if name in _CONSTANTS:
                return number(_CONSTANTS[name])
            case ast.Name(id=name) if name in FUNCTIONS:
                raise mistake(node.col_offset, f"{name} needs brackets, as in {name}({variables[0]})")
            case ast.Name(id=name):
                known = variables[0] if len(variables) == 1 else f"{variables[0]} to {variables[-1]}"
                raise mistake(node.col_offset, f'"{name}" is unknown; write the formula in {known}')
            case ast.UnaryOp(op=ast.USub()):
                return apply("negative", read(node.operand, depth))
            case ast.UnaryOp(op=ast.UAdd()):
                return read(node.operand, depth)
            case ast.BinOp() if type(node.op) in _OPERATORS:
                return apply(_OPERATORS[type(node.op)], read(node.left, depth), read(node.right, depth))
            case ast.Call(func=ast.Name(id=name), keywords=[]) if name in FUNCTIONS:
                if len(node.args) != FUNCTIONS[name]:
                    takes = "one argument" if FUNCTIONS[name] == 1 else "two arguments"
                    raise mistake(node.col_offset, f"{name} takes {takes}")
                return apply(name, *(read(argument, depth) for argument in node.args))
            case ast.Call(func=ast.Name(id=name)) if name not in variables and name not in FUNCTIONS:
                raise mistake(node.col_offset, f'"{name}" is not a function; {choices(name, FUNCTIONS)}')
            case ast.Call():
                raise mistake(node.func.end_col_offset or 0, "a * is missing before the bracket")
            case ast.Tuple(elts=[first, *_]):
                raise mistake(first.end_col_offset or 0, "a comma is out of place; decimals take a point")
        raise mistake(node.col_offset, "only numbers, + - * / ^ and the listed functions are allowed")

    # Python's parser would go so deep into open brackets that it overflows a browser's stack.
    if (lonely := _lonely_bracket(source)) is not None:
        raise mistake(lonely, "a bracket has no partner")
    try:
        return read(ast.parse(source, mode="eval").body, 0)
    except SyntaxError as error:
        offset = error.offset - 1 if error.offset else len(source)
        raise mistake(offset, "an operator or a value is missing") from None


def _lonely_bracket(source: str) -> int | None:
    """The place of the first that closes nothing, or else of the last that is left open."""
    opened = []
    for bracket in re.finditer(r"[()]", source):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
        else:
            return bracket.start()
    return opened[-1] if opened else None


def _as_python(text: str) -> tuple[str, list[int]]:
    """The text with ^ as **, and for each of its characters the column that the user typed it in."""
    source, columns, at = "", [], len(text) - len(text.lstrip(" "))
    while at < len(text):
        if not (token := _TOKEN.match(text, at)):
            raise Refused(f"at column {at + 1}, {text[at]!r} is not allowed")
        if token["number"] and re.match(r"[a-z]", text[token.end() :]):
            raise Refused(f"at column {token.end() + 1}, a * is missing after {token[0]}")
        word = token[0].replace("^", "**")
        source += word
        columns += [at + 1] * len(word)
        at = token.end()
    return source, [*columns, len(text) + 1]
