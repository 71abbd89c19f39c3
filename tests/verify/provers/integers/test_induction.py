"""Induction, unfolding and telescoping: true claims of each kind, and false ones that only a side condition stops."""

from fractions import Fraction
from itertools import product

import pytest
from attempts import outcome
from checking import proves

from lemmata.spec.language.core.terms import ONE, var
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.text.loader import library
from lemmata.verify.kernel.statements import truth
from lemmata.verify.toolkit.induction import Induction

VARIABLES = {"n": "size", "m": "int", "k": "int", "x": "real[n]", "y": "real[n]", "a": "real", "b": "real"}
METHODS = ("unfolding", "induction", "telescoping", "series", "binomial sum")


def each(body, stop="n"):
    return f"all({body} for i in range({stop}))"


def step(body):
    return each(body, "n - 1")


def attempt(show, *assume):
    text = " ".join((show, *assume))
    used = {name: kind for name, kind in VARIABLES.items() if name == "n" or name in _words(text)}
    return outcome(METHODS, show, *assume, **used)


def _words(text):
    return "".join(letter if letter.isalpha() else " " for letter in text).split()


TRUE = {
    "closed form": ["sum(i**2 for i in range(n + 1)) == n*(n + 1)*(2*n + 1)/6"],
    "root": ["sum(1/sqrt(i) for i in range(1, n + 1)) <= 2*sqrt(n) - 1"],
    "logarithm": ["sum(1/i for i in range(1, n + 1)) <= 1 + log(n)"],
    "tail": ["sum(1/i**2 for i in range(1, n + 1)) < 2"],
    "geometric tail": ["abs(sum(a**i*x[i] for i in range(n))) <= b/(1 - a)", "0 <= a < 1", each("abs(x[i]) <= b")],
    "gosper": ["sum(i*a**i for i in range(n)) <= a/(1 - a)**2", "0 < a < 1"],
    "signs": ["prod(1 - x[i] for i in range(n)) >= 1 - sum(x)", each("0 <= x[i] <= 1")],
    "moving body": ["a**n - b**n == (a - b)*sum(a**i*b**(n - 1 - i) for i in range(n))"],
    "triangle": ["sum(x)**2 == x @ x + 2*sum(x[i]*x[j] for i in range(n) for j in range(i + 1, n))"],
    "late start": ["2**m >= m**2", "m >= 4"],
    "several bases": ["3**m >= m**3", "m >= 0"],
    "rate": ["x[n - 1] == a**(n - 1)*x[0]", step("x[i + 1] == a*x[i]")],
    "invariant": [each("x[i] <= b + 1"), "b > 0", "x[0] == b", step("x[i + 1] == b + x[i]/(1 + x[i])")],
    "two steps": [
        each("x[i] <= 2**i"),
        "n >= 2",
        "x[0] == 0",
        "x[1] == 1",
        each("x[i + 2] == x[i + 1] + x[i]", "n - 2"),
    ],
    "backwards": ["x[0] == sum(a**i*y[i] for i in range(n - 1))", "x[n - 1] == 0", step("x[i] == y[i] + a*x[i + 1]")],
    "gronwall": [each("x[i] <= (1 + b)**i"), "b >= 0", each("x[i] <= 1 + b*sum(x[j] for j in range(i))")],
    "potential": ["sum(2*y[i]*x[i] - y[i]**2 for i in range(n - 1)) <= x[0]**2", step("x[i + 1] == x[i] - y[i]")],
    "best iterate": [
        "min(y[i] for i in range(n - 1)) <= x[0]/(n - 1)",
        "n >= 2",
        each("x[i] >= 0"),
        step("x[i + 1] <= x[i] - y[i]"),
    ],
    "halving": [each("x[i] <= i"), "x[0] == 0", each("x[i] <= x[i//2] + 1", "1, n")],
    "squaring": [each("x[i] <= a**(2**i)"), "x[0] <= a", each("x[i] >= 0"), step("x[i + 1] <= x[i]**2")],
    "change of sign": ["any(x[i]*x[i + 1] <= 0 for i in range(n - 1))", "x[0] < 0", "x[n - 1] > 0"],
    "either order": ["abs(x[k] - x[m]) <= abs(k - m)*b", "0 <= k < n", "0 <= m < n", step("abs(x[i] - x[i + 1]) <= b")],
    "tower": ["(5**(2**m) - 1) % (5**(2**k) - 1) == 0", "0 <= k <= m"],
    "binomial variance": ["sum((2*i - n)**2*binomial(n, i) for i in range(n + 1)) == n*2**n"],
    "angles": ["abs(sin(n*a)) <= n*abs(sin(a))"],
    "pascal": ["binomial(m + 1, k + 1) == binomial(m, k) + binomial(m, k + 1)", "0 <= k <= m"],
    "binomial mean": ["sum(i*binomial(n, i)*a**i*(1 - a)**(n - i) for i in range(n + 1)) == n*a"],
    "vandermonde": ["sum(binomial(n, i)**2 for i in range(n + 1)) == binomial(2*n, n)"],
    "basel": ["sum(6/(pi*i)**2 for i in range(1, n + 1)) < 1"],
    "exponential series": ["sum(a**i/factorial(i) for i in range(n)) <= exp(a)", "a >= 0"],
}

FALSE = {
    "base fails": ["sum(i for i in range(n + 1)) == n*(n + 1)/2 + 1"],
    "a later base fails": ["2**m >= m**2", "m >= 0"],
    "second base fails": [each("x[i] <= 2**i"), "x[0] == 0", each("x[i + 2] == x[i + 1] + x[i]", "n - 2")],
    "no lower bound": ["sum(i for i in range(m)) == m*(m - 1)/2"],
    "range runs backwards": ["sum(a for i in range(k, m)) == a*(m - k)"],
    "recurrence stops early": ["x[n - 1] == x[0]", each("x[i + 1] == x[i]", "n - 2")],
    "recurrence starts late": ["x[n - 1] == x[0]", each("x[i + 1] == x[i]", "1, n - 1")],
    "assumption only at n": ["sum(x[i] for i in range(n - 1)) <= 1", "sum(x) <= 1"],
    "halving from itself": [each("x[i] <= i"), each("x[i] <= x[i//2] + i/2")],
    "sign of a factor": ["prod(1 - x[i] for i in range(n)) >= 1 - sum(x)", each("x[i] >= 0")],
    "sign of a rate": ["x[n - 1] <= a**(n - 1)*x[0]", step("x[i + 1] <= a*x[i]")],
    "empty sum": ["sum(x[i] for i in range(n - 1)) > 0", each("x[i] > 0")],
    "assumption may be idle": ["sum(x[j]*j**2 for j in range(n)) <= 0", each("x[i] <= 0 or k > n")],
    "zero to the zero": ["a**m == 0", "a == 0", "m >= 0"],
    "negative exponent": ["a**m >= 1", "a >= 1"],
    "negative base": ["a**k <= a**m", "0 <= k <= m", "a**2 >= 1"],
    "fraction of a power": ["(2**m) % 1 == 0"],
    "bernoulli too far": ["(1 + a)**n >= 1 + n*a", "a >= -4"],
    "outside the row": ["binomial(m, k) >= 1", "m >= 0", "k >= 0"],
    "short row": ["sum(binomial(n, i) for i in range(n)) == 2**n"],
    "empty row": ["sum((-1)**i*binomial(m, i) for i in range(m + 1)) == 0", "m >= 0"],
    "tail too small": ["sum(1/i**2 for i in range(1, n + 1)) < 1.64"],
    "basel twice": ["sum(1/(i - 1/2)**2 for i in range(1, n + 1)) < pi**2/6"],
    "alternating series": ["sum(a**i/factorial(i) for i in range(n)) <= exp(a)"],
    "no floor under the potential": ["sum(y[i] for i in range(n - 1)) <= x[0]", step("x[i + 1] <= x[i] - y[i]")],
}


@pytest.mark.parametrize("name", TRUE)
def test_true_claims_are_proved(name):
    assert attempt(*TRUE[name]) == "checked"


@pytest.mark.parametrize("name", FALSE)
def test_false_claims_are_not(name):
    assert attempt(*FALSE[name]) == "not proved"


def test_rows_of_a_matrix_follow_their_recurrence():
    show = "sum(2*G[i] @ X[i] - G[i] @ G[i] for i in range(n - 1)) == X[0] @ X[0] - X[n - 1] @ X[n - 1]"
    types = {"n": "size", "d": "size", "X": "real[n,d]", "G": "real[n,d]"}
    assert outcome(("induction",), show, step("X[i + 1] == X[i] - G[i]"), **types) == "checked"
    short = "all(X[i + 1, j] == X[i, j] - G[i, j] for i in range(n - 1) for j in range(d - 1))"
    assert outcome(("induction",), show, short, **types) == "not proved"


def test_a_variable_named_like_an_index_is_not_captured():
    assumption = "all(x[j] > 0 or i < 0 for j in range(n))"
    assert outcome(METHODS, "prod(x) > 0", assumption, n="size", i="int", x="real[n]") == "not proved"


def test_the_variable_of_an_induction_must_be_new():
    k, n = var("k", "int"), var("n", "int")
    with pytest.raises(ValueError, match="new"):
        Induction((k <= ONE,), k, k <= ONE, ONE, n)


@pytest.mark.parametrize("name", ["binomial-theorem", "vandermonde", "basel", "exponential-series"])
def test_a_classical_theorem_holds_on_a_grid(name):
    goal, met = truth(library()[name].statement), 0
    for values in product(map(Fraction, range(-2, 4)), repeat=len(goal.variables)):
        point = {x.name: value for x, value in zip(goal.variables, values, strict=True)}
        if all(evaluate(fact, point) for fact in goal.assumptions):
            assert evaluate(goal.conclusion, point), point
            met += 1
    assert met >= 6


def test_an_instance_that_the_ranges_refute_is_derived():
    claim, absurd = "norm(w, inf) >= x*norm(v, inf)", "ones(n) <= v - v"
    assert proves(claim, absurd, only=("induction",), n="size", x="real", v="real[n]", w="real[n]")
