"""Each compiled operation gives what its NumPy definition gives, NaN and infinity included."""

import operator

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nnengine.backends import Batch, Column, Matrix, Row, aligned_rows, coin_flips, indices, native, shuffle
from nnengine.backends import operations as ops
from nnengine.backends.programs import RULES, Call, Place, Plan, Value, batch_at, rule, run

COMPARISONS = [operator.lt, operator.gt, operator.ge, operator.eq]
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv, np.maximum, np.minimum]
SPECIAL = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1.0, -1.0, 1000.0, -1000.0, 1e-20]


def _of_two_numbers(f):
    if f in COMPARISONS or f is np.where:
        compare = f if f in COMPARISONS else operator.lt
        return lambda a, b: np.where(compare(a, b), a, 2.0)
    if f is np.full_like:
        return lambda a, b: np.full_like(a, 3.0)
    if f is ops.by_precision:
        return lambda a, b: a * ops.by_precision(a, 2.0, 3.0)
    return (lambda a, b: f(a, b)) if f in BINARY else (lambda a, b: f(a))


FUNCTIONS = [_of_two_numbers(f) for f in ops.ARITHMETIC]
apply, interpret = ops.elementwise(FUNCTIONS), ops.interpreter(FUNCTIONS[:3])
# (1.5 - x) * x, and its sum with x
PROGRAM = np.array(
    [[ops.VARIABLE, 0, 0, 0], [ops.NUMBER, 0, 0, 1.5], [1, 1, 0, 0], [2, 2, 0, 0], [0, 3, 0, 0]]
)


# P and Q have `rows` rows, and R has `inner`. W is (rows, inner). A name with d is in the gradients.
def arithmetic(choice: int, P: Batch, Q: Batch, out: Batch):
    apply(choice, (P, Q), out=out)


def affine(W: Matrix, b: Column, R: Batch, P: Batch):
    ops.affine(W, R, b, out=P)


def product(W: Matrix, P: Batch, R: Batch):
    ops.product(W.T, P, out=R)


def add_product(P: Batch, R: Batch, dW: Matrix):
    ops.add_product(P, R.T, out=dW)


def sums(P: Batch, Q: Batch, db: Column, row: Row):
    ops.add_row_sums(P * Q, out=db)
    ops.column_sums(P, out=row)


def means(P: Batch, Q: Batch, db: Column, row: Row):
    ops.row_means(P * Q, out=db)
    ops.column_means(P * Q, out=row)


def unequal_heights(P: Batch, Q: Batch, R: Batch):
    ops.add_rows(R, out=P)
    ops.add_rows(Q, out=R)


def total(P: Batch, out: Batch, row: Row):
    out[:] = ops.total(P)
    row[:] = ops.largest_size(P)


def maxima(P: Batch, out: Batch, row: Row, thrice: Batch, winners: Batch):
    ops.column_max(P, out=row)
    ops.group_max(np.rint(thrice), out=out, winners=winners)
    thrice[:] = ops.repeat_rows(P, 3)


def broadcasting(b: Column, db: Column, P: Batch, Q: Batch, out: Batch, row: Row):
    out[:] = np.maximum(0.0, P) * b - row
    out += Q
    Q *= b
    P -= 1.0
    db[:] = 0.5 * db + b
    row[:] = -row


def assignment(P: Batch, Q: Batch):
    ops.assign((P + Q, P - Q), out=(P, Q))


def interpreting(program: Matrix, P: Batch, Q: Batch, out: Batch):
    interpret(program, P, (3, 4), out=(Q, out))


def flipping(choice: int, out: Batch):
    coin_flips(choice, (5, 70), 0.3, out=out)


CASES = [affine, product, add_product, sums, means, unequal_heights, total, maxima]
CASES += [broadcasting, assignment, interpreting, flipping]
BUFFERS = {"W": "parameters", "b": "parameters", "dW": "gradients", "db": "gradients", "program": "constants"}


def in_and_out(program, X, examples, rows, seen):
    whole = batch_at(program, 0, len(rows), len(examples))
    ops.take_rows(X, examples, out=whole)
    run(program, 0, len(examples), 0, 0)
    ops.copy_rows(whole, rows, 0, out=seen)


@pytest.fixture(scope="module")
def compiled():
    """For as long as it lasts, these rules stand in for the model's."""
    models, RULES[:] = RULES[:], []
    for function in (arithmetic, *CASES):
        rule(function, BUFFERS)
    yield native.dispatcher(in_and_out)
    RULES[:] = models


def outcome(way, function, dtype, shape, seed, specials, choice=0):
    rows, inner, examples = shape
    heights = {
        "P": rows,
        "Q": rows,
        "out": rows,
        "R": inner,
        "row": 1,
        "thrice": 3 * rows,
        "winners": 3 * rows,
    }
    values = {name: Value(name, height) for name, height in heights.items()}
    W, b = Place(0, rows, inner), Place(rows * inner, rows, 1)
    operands = values | {"W": W, "dW": W, "b": b, "db": b, "program": PROGRAM, "choice": choice}
    plan = Plan([[Call(rule(function, BUFFERS), operands)]], values.values(), reusing=False)
    rng = np.random.default_rng(seed)
    X, arrays = 3 * rng.normal(size=(examples, plan.height)), aligned_rows(2, rows * inner + rows, dtype)
    arrays[:] = rng.normal(size=arrays.shape)
    for part in (X[:, : 2 * rows], X, arrays):
        part.flat[rng.integers(part.size, size=specials)] = rng.choice(SPECIAL, specials)
    seen = np.zeros((plan.height, examples))
    with np.errstate(all="ignore"):
        way(
            plan.program(arrays[0], arrays[1:], examples),
            X,
            indices(examples)[::-1].copy(),
            indices(plan.height),
            seen,
        )
    return np.concatenate([seen.ravel(), arrays.ravel()])


SHAPES = st.tuples(
    *(st.sampled_from(sizes) for sizes in 2 * [[1, 2, 5, 8, 13, 24, 37]] + [[1, 2, 8, 10, 17, 33, 64]])
)
PRECISIONS = pytest.mark.parametrize(("dtype", "error"), [(np.float64, 1e-13), (np.float32, 1e-5)])


@PRECISIONS
@pytest.mark.parametrize("function", CASES)
@settings(max_examples=60, derandomize=True, deadline=None)
@given(shape=SHAPES, seed=st.integers(0, 1000), specials=st.sampled_from([0, 3, 30]))
def test_an_operation_matches_its_definition(compiled, function, dtype, error, shape, seed, specials):
    found, expected = (
        outcome(way, function, dtype, shape, seed, specials, seed) for way in (compiled, in_and_out)
    )
    np.testing.assert_allclose(found, expected, rtol=error, atol=error * (10_000 if specials else 100))


@PRECISIONS
@pytest.mark.parametrize("function", [affine, product, add_product])
@pytest.mark.parametrize("shape", [(64, 64, 64), (77, 125, 64), (66, 70, 125)])
def test_a_wide_product_matches_its_definition(compiled, function, dtype, error, shape):
    found, expected = (outcome(way, function, dtype, shape, 0, 0) for way in (compiled, in_and_out))
    np.testing.assert_allclose(found, expected, rtol=error, atol=error * 100)


@PRECISIONS
@pytest.mark.parametrize("choice", range(len(FUNCTIONS)), ids=[f.__name__ for f in ops.ARITHMETIC])
@pytest.mark.parametrize("shape", [(37, 1, 1), (13, 1, 33)])
def test_arithmetic_matches_numpy(compiled, choice, dtype, error, shape):
    found, expected = (
        outcome(way, arithmetic, dtype, shape, 0, 500, choice) for way in (compiled, in_and_out)
    )
    np.testing.assert_allclose(found, expected, rtol=error, atol=1e-30)


def test_shuffling_matches_its_definition():
    def shuffled(rows, key, out):
        shuffle(rows, key, out=out)

    compiled = native.dispatcher(shuffled)
    for count in (1, 2, 250):
        rows, found, expected = 3 * indices(count), indices(count), indices(count)
        compiled(rows, 2**32 - count, found)
        shuffled(rows, 2**32 - count, expected)
        assert found.tolist() == expected.tolist()
        assert sorted(found) == rows.tolist()
