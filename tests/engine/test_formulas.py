import random

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from latex2mathml.converter import convert
from scipy.special import expit

from nnengine import Refused, Run
from nnengine.formula import derivative, evaluate, latex, parse
from nnengine.formula.tree import FUNCTIONS
from tests.engine.flat import flat

Z = np.linspace(-2.03, 2.11, 24)
# The test's own text, read by Python with these names, is the outside answer.
NAMES = {name: getattr(np, name) for name in ("exp", "log", "sqrt", "sin", "cos", "tanh", "abs", "sign")} | {
    "max": np.maximum,
    "min": np.minimum,
    "sigmoid": expit,
    "softplus": lambda z: np.logaddexp(0, z),
    "relu": lambda z: np.maximum(z, 0),
    "step": lambda z: np.heaviside(z, 0),
}
formulas = st.recursive(
    st.sampled_from(["z", "z", "z", "(0*z+2)", "(0*z+0.3)", "(z+1)"]),
    lambda part: st.one_of(
        st.builds("({} {} {})".format, part, st.sampled_from("+-*/"), part),
        st.builds("({})^{}".format, part, st.sampled_from(["2", "3", "-1", "-2", "0", "5"])),
        st.builds("(1.5 + abs({}))^({})".format, part, part),
        st.builds("-{}".format, part),
        st.builds("{}({})".format, st.sampled_from([name for name, n in FUNCTIONS.items() if n == 1]), part),
        st.builds("{}({}, {})".format, st.sampled_from(["max", "min"]), part, part),
    ),
    max_leaves=6,
).filter(lambda text: len(text) <= 200)


def by_python(text, z):
    with np.errstate(all="ignore"):
        return eval(text.replace("^", "**"), {"z": z, **NAMES})


@given(formulas)
def test_a_formula_and_its_derivative_agree_with_python(text):
    value = by_python(text, Z)
    assume((np.abs(value) < 1e4).all())
    tree = parse(text, ["z"])
    np.testing.assert_allclose(evaluate(tree, [Z]), value, rtol=1e-9, atol=1e-12)
    fine, coarse = ((by_python(text, Z + h) - by_python(text, Z - h)) / (2 * h) for h in (1e-6, 1e-5))
    slope = evaluate(derivative(tree), [Z])
    smooth = np.isclose(fine, coarse, rtol=1e-6, atol=1e-6) & np.isfinite(slope)
    np.testing.assert_allclose(slope[smooth], fine[smooth], rtol=1e-4, atol=1e-4)
    assert "\\" not in convert(latex(derivative(tree), "z"))


@given(formulas)
def test_the_kernels_run_a_formula_as_python_does(text):
    assume(np.abs(by_python(text, np.arange(-160, 161) / 16)).max() < 1e6)
    assume(np.isfinite(by_python(text, Z)).all())
    run = Run(data={"name": "sine"}, layers=[{"units": 1, "activation": text}])
    run.set_weights({"layers": [{"W": [[1]], "b": [0]}] * 2})
    np.testing.assert_allclose(run.predict(Z[:, None])[:, 0], by_python(text, Z), rtol=1e-8, atol=1e-9)


@pytest.mark.parametrize(
    ("typed", "named"), [("tanh(z)", "tanh"), ("z*sigmoid(z)", "silu"), ("max(0, z)", "relu")]
)
def test_a_formula_trains_like_the_activation_that_it_spells(typed, named):
    one, other = (
        Run(layers=[{"activation": name}] * 2, init={"scheme": "uniform"}).train(10)
        for name in (typed, named)
    )
    np.testing.assert_allclose(flat(one.weights()), flat(other.weights()), atol=1e-10)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("z^2+1", 10),
        ("-z^2", -9),
        ("2^z^2", 512),
        ("z**2", 9),
        (" Z × 2 − 1 ", 5),
        ("1e-1*z", 0.3),
        ("pi*e/z", np.pi * np.e / 3),
    ],
)
def test_it_reads_as_people_write(text, value):
    assert evaluate(parse(text, ["z"]), [np.array([3.0])]) == pytest.approx(value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("z^2*sigmod(z)", 'column 5, "sigmod" is not a function; the nearest is sigmoid'),
        ("2z", r"column 2, a \* is missing"),
        ("z(1+z)", r"column 2, a \* is missing"),
        ("tanh(x)", 'column 6, "x" is unknown'),
        ("(z+1", "column 1, a bracket has no partner"),
        ("z^2)*(z", "column 4, a bracket has no partner"),
        ("(z+(1+(z)", "column 4, a bracket has no partner"),
        ("z +", "column 4, an operator or a value is missing"),
        ("0,5*z", "column 2, a comma"),
        ("max(z)", "two arguments"),
        ("z+9^9^9", "column 3, this part is not a finite number"),
        ("log(z)", "no finite value at z = 0"),
        ("z" + "+z" * 100, "limit is 200"),
        ("__import__('os')", "column 1, '_' is not allowed"),
        ("z.real", "column 2, '.' is not allowed"),
        ("(z)if(z)else(z)", "only numbers"),
        ("", "missing"),
    ],
)
def test_a_mistake_is_pointed_at(text, message):
    with pytest.raises(Refused, match=message):
        Run(layers=[{"activation": text}])


def test_fuzzed_text_is_read_or_refused_and_nothing_else():
    rng = random.Random(0)
    words = [
        *"zzzz()()()+-*/^,. 0129e_[]'\"\\\n\0:=#é²İ",
        "**",
        "//",
        "1e308",
        "lambda",
        "not ",
        " or ",
        "true",
        "...",
    ]
    words += [f"{name}(" for name in FUNCTIONS]
    outcomes = []
    for _ in range(20_000):
        text = "".join(rng.choices(words, k=rng.randint(1, 7))) * rng.choice([1, 1, 1, 30])
        try:
            slope = derivative(parse(text + ")" * (text.count("(") - text.count(")")), ["z"]))
        except Refused:
            outcomes.append(False)
        else:
            outcomes.append(evaluate(slope, [Z]).shape == Z.shape and bool(latex(slope, "z")))
    assert 100 < sum(outcomes) < len(outcomes)
