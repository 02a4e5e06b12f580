"""All the NumPy that a rule may use. Each operation is defined here; a compiled back end has a fast form of it.

A rule may use:

- the functions in ARITHMETIC, on a Batch, a Column, a Row or a number, which broadcast as usual;
- `M[:] = ...`, `M += ...`, `M -= ...` and `M *= ...`, to keep a result;
- `len(M)` and `M.shape`, and `.T` inside a product;
- the operations below, and `coin_flips` in rng.py.

Compiled, arithmetic is done only when its result is kept, in one loop. So keep a result before changing
anything that it was worked out from.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nnengine.backends.arrays import Batch, Column, Indices, Matrix, Numbers, Row, Vector
from nnengine.backends.kernels import ELEMENTWISE, INTERPRETERS, kernel
from nnengine.backends.normal import normal_cdf


def by_precision(like: Numbers, double: float, single: float) -> Numbers:
    """One constant for float64, and another for float32."""
    return single if like.dtype == np.float32 else double


ARITHMETIC: list[Any] = [
    *(operator.add, operator.sub, operator.mul, operator.truediv, operator.neg),
    *(operator.lt, operator.gt, operator.ge, operator.eq),
    *(np.where, np.maximum, np.minimum, np.abs, np.sign, np.rint, np.sqrt, np.full_like),
    *(np.exp, np.expm1, np.log, np.log1p, np.tanh, np.sin, np.cos, normal_cdf, by_precision),
]


def affine(W: Matrix, A: Batch, b: Column, out: Batch) -> None:
    np.dot(W, A, out)
    out += b


def product(W: Matrix, A: Batch, out: Batch) -> None:
    np.dot(W, A, out)


def add_product(A: Batch, B_T: Batch, out: Matrix) -> None:
    out += np.dot(A, B_T)


def add_row_sums(M: Batch, out: Column) -> None:
    out += np.add.reduce(M, axis=1, keepdims=True)


def row_means(M: Batch, out: Column) -> None:
    out[:] = np.add.reduce(M, axis=1, keepdims=True) * (1 / M.shape[1])


def column_means(M: Batch, out: Row) -> None:
    out[:] = np.add.reduce(M, axis=0) * (1 / len(M))


def add_rows(M: Batch, out: Batch) -> None:
    """Row i of M to row i of `out`, for as many rows as both have."""
    out[: len(M)] += M[: len(out)]


def column_sums(M: Batch, out: Row) -> None:
    out[:] = np.add.reduce(M, axis=0)


def column_max(M: Batch, out: Row) -> None:
    out[:] = np.maximum.reduce(M, axis=0)


def total(M: Batch) -> float:
    return float(M.sum())


def largest_size(M: Batch) -> float:
    """NaN is left out."""
    return float(np.fmax.reduce(np.abs(M), axis=None, initial=0.0))


def group_max(M: Batch, out: Batch | Row, winners: Batch) -> None:
    """M has a group of rows for each row of `out`. `winners` is 1 at the first largest of a group, and else 0."""
    groups = M.reshape(len(out), -1, M.shape[1])
    out[:] = groups.max(axis=1)
    largest = groups == out[:, None]
    winners[:] = (largest & (largest.cumsum(axis=1) == 1)).reshape(M.shape)


def repeat_rows(M: Batch, times: int) -> Batch:
    return M.repeat(times, axis=0)


def assign(values: tuple[Numbers, ...], out: tuple[Batch, ...]) -> None:
    """Keep several results at once. No value may be one of `out` itself."""
    for n, value in enumerate(values):
        out[n][:] = value


def elementwise(functions: Sequence[Callable[..., Any]]) -> Callable[..., None]:
    """Make the operation that applies one of some functions, so that the choice is data and compiles nothing."""

    def apply(choice: int, operands: tuple[Numbers, ...], out: Batch | tuple[Batch, ...]) -> None:
        if isinstance(out, tuple):
            assign(functions[choice](*operands), out)
        else:
            out[:] = functions[choice](*operands)

    ELEMENTWISE[apply] = [kernel(function) for function in functions]
    return apply


NUMBER, VARIABLE = -1, -2  # instructions that call no function


def results_of(program: Matrix, functions: Sequence[Callable[..., Any]], variables: Any) -> list[Numbers]:
    """Each row of a program is (function, a, b, value), where a and b name the results of earlier rows."""
    results: list[Numbers] = []
    for code, a, b, value in program:
        if code < 0:
            results.append(value if code == NUMBER else variables[int(value)])
        else:
            results.append(functions[int(code)](results[int(a)], results[int(b)]))
    return results


def interpreter(functions: Sequence[Callable[..., Any]]) -> Callable[..., None]:
    """Make the operation that runs a program in one variable, and keeps two of its results."""

    def interpret(program: Matrix, M: Batch, kept: tuple[int, int], out: tuple[Batch, Batch]) -> None:
        results = results_of(program, functions, [M])
        assign((results[kept[0]], results[kept[1]]), out)

    INTERPRETERS[interpret] = elementwise(functions)
    return interpret


# These move numbers between plain arrays and batches. Rules do not need them.


def take_rows(X: Matrix, rows: Indices, out: Batch) -> None:
    out[:] = X.take(rows, axis=0).T


def copy_rows(M: Batch, rows: Indices, first: int, out: Matrix) -> None:
    out[:, first : first + M.shape[1]] = M[rows]


def as_batch(vector: Vector) -> Batch:
    """A vector from `aligned_zeros`, or whole strips of one, as a batch with one row."""
    return vector[None]
