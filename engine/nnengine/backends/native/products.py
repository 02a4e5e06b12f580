"""The matrix products, each choosing the way that is fastest for its sizes."""

from collections.abc import Callable, Iterator

import numpy as np

from nnengine.backends import operations
from nnengine.backends.arrays import Batch, Column, Matrix, Vector
from nnengine.backends.kernels import kernel
from nnengine.backends.native import processor
from nnengine.backends.native.batches import spare_of, with_padding
from nnengine.backends.native.blas import gemm, gemv
from nnengine.backends.native.jit import compiles
from nnengine.backends.native.lanes import cleared
from nnengine.backends.native.memory import matrix_at, vector_at
from nnengine.backends.native.reductions import last_strip
from nnengine.backends.native.strips import (
    fourfold_strips,
    lanes_of,
    paired_strips,
    ragged_strips,
    strip_at,
    strips,
)

Bands = tuple[int, int, int]  # the first row, the end, and how many rows go together
Walk = Callable[[Matrix], Iterator[slice]]
BLAS_WEIGHTS = 8192


@compiles(operations.affine)
def affine(W: Matrix, A: Batch, b: Column, out: Batch) -> None:
    _multiply(W, with_padding(A), with_padding(b), with_padding(out), out.shape[1], spare_of(out))


@compiles(operations.product)
def product(W: Matrix, A: Batch, out: Batch) -> None:
    _multiply(W, with_padding(A), None, with_padding(out), out.shape[1], spare_of(out))


@compiles(operations.add_product)
def add_product(A: Batch, B_T: Batch, out: Matrix) -> None:
    (rows, columns), examples, left, right = out.shape, A.shape[1], with_padding(A), with_padding(B_T)
    if _suits_blas(rows, columns, examples):
        gemm(left, right.T, examples, out)
    elif examples == 1:
        _outer(left, right, out, vector_at(spare_of(A), 0, columns))
    elif columns >= lanes_of(A) and 2 * rows >= examples:
        transposed = matrix_at(spare_of(A), 0, examples, columns)
        for e in ragged_strips(transposed):
            for j in range(examples):
                transposed[j, e] = right.T[j, e]
        _by_strips(left, transposed, None, out, out, ragged_strips)
    else:
        _row_by_row(left, right, last_strip(A), examples, out)


@kernel
def _suits_blas(rows: int, inner: int, examples: int) -> bool:
    """On less, or against paired strips, BLAS spends longer copying its operands than it then saves."""
    large = min(rows, inner) >= 32 and rows * inner >= BLAS_WEIGHTS and examples >= 96
    return processor.BLAS and not processor.MANY_REGISTERS and large


@kernel
def _bias(b: Vector | None, i: int) -> float:
    """Adding -0.0 changes no number at all, so the compiler drops it."""
    return -0.0 if b is None else b[i]


@kernel
def _multiply(W: Matrix, A: Matrix, b: Vector | None, Z: Matrix, examples: int, spare: Vector) -> None:
    """Z = W @ A + b."""
    rows, inner = W.shape
    if processor.BLAS and examples == 1 and min(rows, inner) >= 24:
        a, z = vector_at(spare, 0, inner), vector_at(spare, inner, rows)
        for k in range(inner):
            a[k] = A[k, 0]
        gemv(W, a, z)
        for i in range(rows):
            Z[i, strip_at(Z, 0)] = z[i] + _bias(b, i)
    elif rows == 1 and inner >= 32 and Z.shape[1] >= 4 * lanes_of(Z):
        _band_by_band(W, A, b, None, Z, fourfold_strips, (0, 1, 1))  # a lone sum would wait for each addition
    elif _suits_blas(rows, inner, examples):
        for i in range(rows):
            for e in strips(Z):
                Z[i, e] = _bias(b, i)
        gemm(W, A, inner, Z)
    else:
        _by_strips(W, A, b, None, Z, strips)


@kernel
def _by_strips(W: Matrix, A: Matrix, b: Vector | None, C: Matrix | None, Z: Matrix, walk: Walk) -> None:
    """Z = W @ A + b + C. The more strips go together, the fewer times each weight is fetched."""
    if len(A) >= 64 and _fits_together(4, Z):
        _by_bands(W, A, b, C, Z, fourfold_strips)
    elif _fits_together(2, Z):
        _by_bands(W, A, b, C, Z, paired_strips)
    else:
        _by_bands(W, A, b, C, Z, walk)


@kernel
def _fits_together(count: int, Z: Matrix) -> bool:
    """A short last group of strips costs as much as a whole one, and only long rows can afford even half a pair."""
    lanes, width = lanes_of(Z), Z.shape[1]
    whole = -width % (count * lanes) < lanes or (count == 2 and width > 4 * lanes)
    return processor.MANY_REGISTERS and width >= count * lanes and whole


@kernel
def _by_bands(W: Matrix, A: Matrix, b: Vector | None, C: Matrix | None, Z: Matrix, walk: Walk) -> None:
    """Six rows fill the registers; they go in pairs, so that fours fit what is left."""
    rows = len(Z)
    sixes, fours = rows - rows % 12, rows - rows % 4
    _band_by_band(W, A, b, C, Z, walk, (0, sixes, 6))
    _band_by_band(W, A, b, C, Z, walk, (sixes, fours, 4))
    _band_by_band(W, A, b, C, Z, walk, (fours, rows, 1))


@kernel
def _band_by_band(
    W: Matrix,
    A: Matrix,
    b: Vector | None,
    C: Matrix | None,
    Z: Matrix,
    walk: Walk,
    bands: Bands,
) -> None:
    """Several rows at a time, so that each strip of A is loaded once for them all.

    A band of fewer than six repeats its last row, and the compiler drops the repeats.
    """
    i, end, height = bands
    while i < end:
        last = height - 1
        j, l, m, n, o = i + min(1, last), i + min(2, last), i + min(3, last), i + min(4, last), i + last
        for e in walk(Z):
            a = A[0, e]
            zi, zj, zl = _bias(b, i) + W[i, 0] * a, _bias(b, j) + W[j, 0] * a, _bias(b, l) + W[l, 0] * a
            zm, zn, zo = _bias(b, m) + W[m, 0] * a, _bias(b, n) + W[n, 0] * a, _bias(b, o) + W[o, 0] * a
            for k in range(1, len(A)):
                a = A[k, e]
                zi, zj, zl = zi + W[i, k] * a, zj + W[j, k] * a, zl + W[l, k] * a
                zm, zn, zo = zm + W[m, k] * a, zn + W[n, k] * a, zo + W[o, k] * a
            if C is not None:
                zi, zj, zl = zi + C[i, e], zj + C[j, e], zl + C[l, e]
                zm, zn, zo = zm + C[m, e], zn + C[n, e], zo + C[o, e]
            Z[i, e] = zi
            if height > 1:
                Z[j, e] = zj
            if height > 2:
                Z[l, e], Z[m, e] = zl, zm
            if height > 4:
                Z[n, e], Z[o, e] = zn, zo
        i += height


@kernel
def _outer(A: Matrix, B: Matrix, C: Matrix, b: Vector) -> None:
    """C += the outer product of the first columns."""
    for k in range(len(b)):
        b[k] = B[k, 0]
    if len(b) >= lanes_of(b):
        for i in range(len(C)):
            a = A[i, 0]
            for e in ragged_strips(b):
                C[i, e] = C[i, e] + a * b[e]
    else:
        for k in range(len(b)):
            for i in range(len(C)):
                C[i, k] += A[i, 0] * b[k]


@kernel
def _row_by_row(A: Matrix, B: Matrix, last: int, examples: int, C: Matrix) -> None:
    """C += A @ B.T, two rows of each at a time; an odd last one is paired with itself."""
    (rows, columns), left = C.shape, examples - last
    for i in range(0, rows, 2):
        j = min(i + 1, rows - 1)
        for k in range(0, columns, 2):
            l, e, start = min(k + 1, columns - 1), strip_at(A, last), 0
            ik, il = cleared(A[i, e] * B[k, e], left), cleared(A[i, e] * B[l, e], left)
            jk, jl = cleared(A[j, e] * B[k, e], left), cleared(A[j, e] * B[l, e], left)
            while start < last:
                e, start = strip_at(A, start), start + lanes_of(A)
                ik, il = ik + A[i, e] * B[k, e], il + A[i, e] * B[l, e]
                jk, jl = jk + A[j, e] * B[k, e], jl + A[j, e] * B[l, e]
            # All four are read before any is written, so a row that is paired with itself counts once.
            upper = C[i, k] + np.sum(ik), C[i, l] + np.sum(il)
            lower = C[j, k] + np.sum(jk), C[j, l] + np.sum(jl)
            (C[i, k], C[i, l]), (C[j, k], C[j, l]) = upper, lower
