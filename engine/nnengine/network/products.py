"""The two matrix products of training, each choosing the way that is fastest for its sizes.

A block's matrices are padded to whole strips; `examples` says how many columns count. `spare` is scratch space.
"""

from typing import Any

import numpy as np

from nnengine.compiler import (
    STRIP,
    Lanes,
    Matrix,
    Vector,
    add_product,
    filled,
    kernel,
    library_call,
    matrix_at,
    ragged_strips,
    strips,
    vector_at,
)


@kernel
def suits_blas(rows: int, inner: int, examples: int) -> bool:
    """On less, BLAS spends longer copying its operands than it then saves."""
    return min(rows, inner) >= 32 and rows * inner >= 8192 and examples >= 96


@library_call
def _times_vector(W: Matrix, a: Vector, z: Vector) -> None:
    np.dot(W, a, z)


@kernel
def _bias(b: Vector | None, i: int) -> float:
    """Adding -0.0 changes no number at all, so the compiler drops it."""
    return -0.0 if b is None else b[i]


@kernel
def multiply(W: Matrix, A: Matrix, b: Vector | None, Z: Matrix, examples: int, spare: Vector) -> None:
    """Z = W @ A + b."""
    rows, inner = W.shape
    if examples == 1 and min(rows, inner) >= 24:
        a, z = vector_at(spare, 0, inner), vector_at(spare, inner, rows)
        for k in range(inner):
            a[k] = A[k, 0]
        _times_vector(W, a, z)
        for i in range(rows):
            Z[i, next(strips(Z))] = 0.0
            Z[i, 0] = z[i] + _bias(b, i)
    elif suits_blas(rows, inner, examples):
        for i in range(rows):
            for e in strips(Z):
                Z[i, e] = _bias(b, i)
        add_product(W, A, Z)
    else:
        _by_strips(W, A, b, Z, None, strips)


@kernel
def _onto(C: Matrix | None, i: int, e: slice, z: Lanes) -> Lanes:
    return z if C is None else C[i, e] + z


@kernel
def _by_strips(W: Matrix, A: Matrix, b: Vector | None, Z: Matrix, C: Matrix | None, walk: Any) -> None:
    """Z = W @ A + b + C. Four rows go together, so that each strip of A is loaded once for all four."""
    i = 0
    while i + 4 <= len(Z):
        for e in walk(Z):
            a = A[0, e]
            z0, z1 = _bias(b, i) + W[i, 0] * a, _bias(b, i + 1) + W[i + 1, 0] * a
            z2, z3 = _bias(b, i + 2) + W[i + 2, 0] * a, _bias(b, i + 3) + W[i + 3, 0] * a
            for k in range(1, len(A)):
                a = A[k, e]
                z0, z1 = z0 + W[i, k] * a, z1 + W[i + 1, k] * a
                z2, z3 = z2 + W[i + 2, k] * a, z3 + W[i + 3, k] * a
            Z[i, e], Z[i + 1, e] = _onto(C, i, e, z0), _onto(C, i + 1, e, z1)
            Z[i + 2, e], Z[i + 3, e] = _onto(C, i + 2, e, z2), _onto(C, i + 3, e, z3)
        i += 4
    while i < len(Z):
        for e in walk(Z):
            z0 = _bias(b, i) + W[i, 0] * A[0, e]
            for k in range(1, len(A)):
                z0 = z0 + W[i, k] * A[k, e]
            Z[i, e] = _onto(C, i, e, z0)
        i += 1


@kernel
def correlate(dZ: Matrix, A: Matrix, dW: Matrix, examples: int, spare: Vector) -> None:
    """dW += dZ @ A.T."""
    rows, columns = dW.shape
    if suits_blas(rows, columns, examples):
        add_product(dZ, A.T, dW)
    elif columns >= STRIP // A.itemsize and 2 * rows >= examples:
        transposed = matrix_at(spare, 0, examples, columns)
        for e in ragged_strips(transposed):
            for j in range(examples):
                transposed[j, e] = A.T[j, e]
        _by_strips(dZ, transposed, None, dW, dW, ragged_strips)
    else:
        _row_by_row(dZ, A, dW)


@kernel
def _row_by_row(dZ: Matrix, A: Matrix, dW: Matrix) -> None:
    """Two rows of each at a time; an odd last one is paired with itself."""
    rows, columns = dW.shape
    zero = filled(A[0, next(strips(A))], 0.0)
    for i in range(0, rows, 2):
        j = min(i + 1, rows - 1)
        for k in range(0, columns, 2):
            l = min(k + 1, columns - 1)
            ik = il = jk = jl = zero
            for e in strips(A):
                ik, il = ik + dZ[i, e] * A[k, e], il + dZ[i, e] * A[l, e]
                jk, jl = jk + dZ[j, e] * A[k, e], jl + dZ[j, e] * A[l, e]
            # All four are read before any is written, so a row that is paired with itself counts once.
            upper = dW[i, k] + np.sum(ik), dW[i, l] + np.sum(il)
            lower = dW[j, k] + np.sum(jk), dW[j, l] + np.sum(jl)
            (dW[i, k], dW[i, l]), (dW[j, k], dW[j, l]) = upper, lower
