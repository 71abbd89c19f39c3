"""A nested `diff` has a value only where that derivative exists, and sympy's check of ours is exact."""

from fractions import Fraction
from itertools import product

import pytest
from checking import claim, decide, proves

from lemmata.spec.language.core.table import OPERATORS, Undefined
from lemmata.spec.language.core.terms import as_term
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.exact.reals import to_float
from lemmata.verify.toolkit import symbolic
from lemmata.verify.toolkit.scheduler import Disagreement

REALS = {"x": "real", "y": "real"}
LET = {"slope(t)": "diff(t**y, t)", "growth(t)": "diff(x**t, t)"}
STEP = Fraction(1, 10**12)
CANCELLING = "(exp(5*x) + 1)**2 - exp(10*x) - 2*exp(5*x) + x"


def written(text):
    return claim(f"{text} == 0", let=LET, **REALS).statement.show.args[0]


@pytest.mark.parametrize(
    "show",
    [
        "diff(diff(x**y, y), x) == 0",
        "diff(diff(x**y, x), y) == 1",
        "diff(slope(0), y) == 1",
        "diff(growth(1), x) == 0",
        "diff(diff(diff(x**(y + 1), x), y), x) == 0",
        "diff(diff(x*abs(y - 1), x), y) == 0",
        "diff(diff(y if x == 0 else 0, y), x) == 0",
    ],
)
def test_a_mixed_derivative_that_does_not_exist_is_undefined(show):
    with pytest.raises(Undefined):
        evaluate(claim(show, let=LET, **REALS).statement.show, {"x": Fraction(0), "y": Fraction(1)})
    assert not proves(show, "x == 0", "y == 1", let=LET, **REALS)


@pytest.mark.parametrize("show", ["diff(diff(x**y, y), x)", "diff(diff(x**y, x), y)"])
def test_a_mixed_derivative_that_exists_is_proved(show):
    assert proves(f"{show} == x**(y - 1)*(1 + y*log(x))", "x > 0", **REALS)


@pytest.mark.parametrize(
    "body",
    ["x**y", "(x*y)**y", "(x**2)**(y + 1)", "0**y*x", "x**floor(y + 1/2)", "y*sqrt(x)", "abs(x - y)*x", "sign(x)*y",
     "max(x*y, x, 0)", "x*y % 2", "x*y if x <= y else y", "asin(x*y)", "erf(x*y)", "xlogy(x, y)",
     "prod(x**(y + i) for i in range(2))", "min(x*i + y*x for i in range(3))", "norm([x, y])"],
)  # fmt: skip
def test_a_mixed_derivative_is_the_limit_of_quotients_of_the_inner_one(body):
    compared = 0
    for inner, outer in product("xy", repeat=2):
        first, second = written(f"diff({body}, {inner})"), written(f"diff(diff({body}, {inner}), {outer})")
        for x, y in product(map(Fraction, (-1, 0, "1/2", 1, 2)), repeat=2):
            point = {"x": x, "y": y}
            try:
                slope = to_float(evaluate(second, point))
            except Undefined:
                continue
            for step in (STEP, -STEP):
                moved = as_term(evaluate(first, {**point, outer: point[outer] + step}))
                quotient = (moved - as_term(evaluate(first, point))) / step
                assert to_float(quotient) == pytest.approx(slope, rel=1e-6, abs=1e-6), (second, point)
                compared += 1
    assert compared


def test_cancellation_is_no_internal_error():
    assert decide(f"diff({CANCELLING}, x) == 1", "40 <= x <= 60", x="real").verdict == "proved"


@pytest.mark.parametrize("body", [CANCELLING, "cosh(9*x)**2 - sinh(9*x)**2 + x", "log(exp(99*x) + 1) - 99*x"])
def test_sympy_agrees_however_much_cancels(body):
    points = [{"x": x} for x in (Fraction(16077, 400), Fraction(60), Fraction(10**4))]
    assert symbolic.derive(written(f"diff({body}, x)"), points).startswith("`diff(")


def test_sympy_sees_a_slightly_wrong_rule_beneath_the_cancellation(monkeypatch):
    record = OPERATORS["atan"]
    wrong = record._replace(derivative=lambda walk, term: record.derivative(walk, term) + Fraction(1, 10**30))
    monkeypatch.setitem(OPERATORS, "atan", wrong)
    with pytest.raises(Disagreement):
        symbolic.derive(written(f"diff({CANCELLING} + atan(x + 17), x)"), [{"x": Fraction(16077, 400)}])
