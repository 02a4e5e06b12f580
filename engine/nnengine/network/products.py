"""The two matrix products of training. Large ones go to BLAS; below that, its set-up costs more than it saves."""

import numpy as np

from nnengine.compiler import Matrix, Vector, filled, kernel, library_call, strips


@kernel
def suits_blas(rows: int, inner: int, examples: int) -> bool:
    return min(rows, inner) >= 32 and rows * inner >= 8192 and examples >= 96


@library_call
def _blas(A: Matrix, B: Matrix, C: Matrix) -> None:
    np.dot(A, B, C)


@kernel
def _bias(b: Vector | None, i: int) -> float:
    return 0.0 if b is None else b[i]


@kernel
def multiply(W: Matrix, A: Matrix, b: Vector | None, Z: Matrix) -> None:
    """Z = W @ A + b. Four rows go together, so that each strip of A is loaded once for all four."""
    rows, inner = W.shape
    if suits_blas(rows, inner, A.shape[1]):
        _blas(W, A, Z)
        if b is not None:
            for i in range(rows):
                for e in strips(Z):
                    Z[i, e] = Z[i, e] + b[i]
        return
    i = 0
    while i + 4 <= rows:
        for e in strips(Z):
            a = A[0, e]
            z0, z1 = filled(a, _bias(b, i)), filled(a, _bias(b, i + 1))
            z2, z3 = filled(a, _bias(b, i + 2)), filled(a, _bias(b, i + 3))
            for k in range(inner):
                a = A[k, e]
                z0, z1 = z0 + W[i, k] * a, z1 + W[i + 1, k] * a
                z2, z3 = z2 + W[i + 2, k] * a, z3 + W[i + 3, k] * a
            Z[i, e], Z[i + 1, e], Z[i + 2, e], Z[i + 3, e] = z0, z1, z2, z3
        i += 4
    while i < rows:
        for e in strips(Z):
            z0 = filled(A[0, e], _bias(b, i))
            for k in range(inner):
                z0 = z0 + W[i, k] * A[k, e]
            Z[i, e] = z0
        i += 1


@kernel
def correlate(dZ: Matrix, A: Matrix, dW: Matrix) -> None:
    """dW = dZ @ A.T, two rows by two columns at a time. An odd last row or column is paired with itself."""
    rows, columns = dW.shape
    if suits_blas(rows, columns, A.shape[1]):
        _blas(dZ, A.T, dW)
        return
    zero = filled(A[0, next(strips(A))], 0.0)
    for i in range(0, rows, 2):
        j = min(i + 1, rows - 1)
        for k in range(0, columns, 2):
            l = min(k + 1, columns - 1)
            ik = il = jk = jl = zero
            for e in strips(A):
                ik, il = ik + dZ[i, e] * A[k, e], il + dZ[i, e] * A[l, e]
                jk, jl = jk + dZ[j, e] * A[k, e], jl + dZ[j, e] * A[l, e]
            dW[i, k], dW[i, l], dW[j, k], dW[j, l] = np.sum(ik), np.sum(il), np.sum(jk), np.sum(jl)
