"""The contract's meaning, case by case, at the evaluator."""

from fractions import Fraction

import pytest
from checking import claim

from lemmata.spec.language.meaning.exact.reals import polynomial_root, real_text
from lemmata.spec.language.meaning.replay import Outcome, replay

TRUE = """
0.1 + 0.2 == 0.3; 0**0 == 1; 2^3^2 == 512; -2**2 == -4; 7//-2 == -4; 7 % -2 == -1; 7.5 % 2 == 1.5; 8**(2/3) == 4
(-2)**(sqrt(2)**2) == 4; sqrt(2)*sqrt(3) == sqrt(6); sqrt(3 + 2*sqrt(2)) == 1 + sqrt(2); 2**(1/3)*4**(1/3) == 2
log(6) == log(2) + log(3); exp(1)*exp(2) == exp(3); log2(8) == 3; floor(log2(8)) == 3; exp(2*log(3)) == 9
4**(log(5)/log(4)) == 5; 6**(log(7)/log(6)) == 7; 36**(1/2 + log(7)/log(6)) == 294; pi**(log(2)/log(pi)) == 2
3**(log(9)/log(2/3) + 2) == 2**(log(9)/log(2/3)); 6**(log(7)/log(6) + 10**-200) != 7; 6**(log(7)/log(12)) != 7
sqrt(1 + pi)**3 == (1 + pi)*sqrt(1 + pi); log(sqrt(1 + exp(1)) - 1) + log(sqrt(1 + exp(1)) + 1) == 1
(3**(1/sqrt(2)))**sqrt(2) == 3; 2**(1/log(6))*3**(1/log(6)) == exp(1); 2**(1/log(6))*3**(1/log(6) + 10**-200) != exp(1)
(3**(1/sqrt(2) + 10**-200))**sqrt(2) != 3; log(sqrt(1 + exp(1)) - 1) + log(sqrt(1 + exp(1) + 10**-200) + 1) != 1
log((-pi)/(-exp(2))) == log(pi) - 2; log(-2*sin(4)) == log(2) + log(-sin(4))
sin(pi) == 0; cos(pi/3) == 1/2; tan(pi/4) == 1; sin(1)**2 + cos(1)**2 == 1; 4*atan(1) == pi; asin(1/2) == pi/6
acos(-1) == pi; cosh(2)**2 - sinh(2)**2 == 1; sin(1 + pi) == -sin(1); sin(asin(1/3)) == 1/3; tanh(0) == 0
exp(pi*sqrt(163)) != 262537412640768744; sqrt(10**40 + 1) != 10**20; 1 + exp(-1000) > 1; 10**100000 > 9**100000
floor(1/(131836323 - 93222358*sqrt(2))) == 263672645; ceil(sqrt(2)*sqrt(2)) == 2
1 < 0 or 1 > 0 or 1/0 > 0; not (1 < 0 < 1/0); implies(1 < 0, 1/0 > 0); (1 if 1 > 0 else 1/0) == 1
any(1/(1 - i) > 0 for i in range(3)); not all(1/(1 - i) < 0 for i in range(3)); iff(1 < 0, 2 < 0)
sum(i for i in range(5, 2)) == 0; prod(i for i in range(0)) == 1; sum(i for i in range(9, 0, -4)) == 15
sum(i*j for i in range(4) for j in range(i) if j > 0) == 11; max(j for i in range(3) for j in range(i)) == 1
sum(1/i for i in range(3) if i > 0) == 3/2; sum(1 for i in range(2**3)) == 8; len([i for i in range(2, 5)]) == 3
[i**2 for i in range(1, 3)] == [1, 4]; [[1, 2], [3, 4]][1][0] == 3; [1, 2] @ [[1, 2], [3, 4]] == [7, 10]
det([[0, 1], [1, 0]]) == -1; inv([[0, 2], [1, 0]]) == [[0, 1], [1/2, 0]]; [[1, 2]].T == [[1], [2]]; trace(eye(3)) == 3
psd([[0, 0], [0, 1]]); not psd([[0, 1], [1, 1]]); not pd([[1, 1], [1, 1]]); not psd([[1, 1], [0, 1]])
sum(outer([i, 1], [1, 1]) for i in range(3)) == [[3, 3], [3, 3]]; diag(diag([[1, 2], [3, 4]])) == [[1, 0], [0, 4]]
[2*i for i in range(len([5, 6]))] == [0, 2]; eye(len([5, 6])) == eye(2); len([i for i in range(3, 1)]) == 0
norm([3, 4]) == 5; xlogy(0, 0) == 0; xlogy(2, 3) == log(9)
factorial(5) == 120; binomial(5, 2) == 10; binomial(2, 5) == 0
"""
UNDEFINED = """
1/0 > 0; 1//0 > 0; 1 % 0 > 0; log(0) < 0; sqrt(-1) > 0; tan(pi/2) > 0; tan(2*atan(1)) > 0
asin(1.001) > 0; acos(-2) > 0; 0**-1 > 0
(-8)**(1/3) < 0; (-1)**pi < 2; inv([[1, 2], [2, 4]]) == eye(2); min(i for i in range(0)) > 0; 0*log(0) == 0
[1, 2][-1] > 0; [1, 2][2] > 0; [1, 1/0][0] > 0; len([1/0]) == 1; any([1/(1 - i) > 0 for i in range(3)])
1/(sqrt(2)**2 - 2) > 0; log(sin(pi)) < 0; factorial(-1) > 0; binomial(-1, 0) > 0; xlogy(1, 0) < 0; xlogy(0, 1/0) == 0
sum(1 for i in range(0, 3, 0)) == 0; sum(1 for i in range(2**-1)) == 0; 1/0 > 0 or 1 > 0
sum([1 for i in range(len([1/0]))]) == 1; sum([1 for i in range(0*floor(1/0))]) == 0; trace(eye(-1)) == 0
"""


def cases(text):
    return [case.strip() for line in text.strip().splitlines() for case in line.split(";")]


@pytest.mark.parametrize("show", cases(TRUE))
def test_true(show):
    assert replay(claim(show).statement, {}) is Outcome.HOLDS
    assert replay(claim(f"not ({show})").statement, {}) is Outcome.FALSE


@pytest.mark.parametrize("show", cases(UNDEFINED))
def test_undefined(show):
    assert replay(claim(show).statement, {}) is Outcome.UNDEFINED


@pytest.mark.parametrize(
    ("expression", "x", "slope"),
    [
        ("x**3", 2, "12"), ("x**x", 1, "1"), ("2**x", 0, "log(2)"), ("x**0", 0, "0"), ("x**1.5", 4, "3"),
        ("abs(x)", -1, "-1"), ("abs(x)", 0, None), ("abs(x**2)", 0, None), ("sqrt(x)", 0, None), ("x**1.5", 0, None),
        ("x*abs(0)", 0, "0"), ("min(x, 1, -x)", 1, "-1"), ("max(x, 1)", 1, None), ("floor(x)", 1, None),
        ("floor(x/2)", 1, "0"), ("x % 2", 1, "1"), ("x % 2", 2, None), ("x if x > 0 else x", 0, None),
        ("x**2 if x > 0 else abs(x - 1)", 1, "2"), ("log(x)", -1, None), ("asin(x)", 1, None), ("atan(x)", 1, "1/2"),
        ("diff(x**3, x)", 2, "12"), ("diff(abs(x), x)", 0, None), ("0*log(x)", -1, None), ("tan(x)", 0, "1"),
        ("prod(x + i for i in range(3))", 0, "2"), ("max(x*i for i in range(3))", 1, "2"),
        ("max(x*i for i in range(3))", 0, None), ("det([[x, 1], [x, x]])", 1, "1"), ("inv([[x]])[0, 0]", 2, "-1/4"),
    ],
)  # fmt: skip
def test_derivatives(expression, x, slope):
    statement = claim(f"diff({expression}, x) == {slope or 0}", x="real").statement
    assert replay(statement, {"x": Fraction(x)}) is (Outcome.HOLDS if slope else Outcome.UNDEFINED)


@pytest.mark.parametrize(
    ("let", "show"),
    [
        ({"f(a)": "1"}, "f(1/0) == 1"),
        ({"bad": "1/0"}, "x == 2 or bad > 0"),
        ({"m": "x + 1", "f(x)": "m*x"}, "f(5) == 15"),
        ({"m": "x"}, "sum(m for x in range(3)) == 6"),
        ({"f(k)": "sum(i*k for i in range(3))"}, "sum(f(i) for i in range(3)) == 9"),
        ({"m": "x**2"}, "diff(m, x) == 4"),
        ({"slope(t)": "diff(t**3, t)"}, "slope(2*x) == 48 and diff(slope(x), x) == 12"),
        ({"norm(a)": "a + 1", "diag": "2"}, "norm(diag) == 3"),
    ],
)
def test_let_is_a_lexical_abbreviation(let, show):
    assert replay(claim(show, let=let, x="real").statement, {"x": Fraction(2)}) is Outcome.HOLDS


@pytest.mark.parametrize(
    ("type_", "value"),
    [("int", Fraction(1, 2)), ("size", Fraction(0)), ("real", 0.5), ("bool", Fraction(1)), ("real[2]", (Fraction(1),)),
     ("simplex[2]", (Fraction(2), Fraction(-1))), ("simplex[2]", (Fraction(1), Fraction(1)))],
)  # fmt: skip
def test_a_point_of_the_wrong_type_is_no_witness(type_, value):
    assert replay(claim("1 < 0", x=type_).statement, {"x": value}) is Outcome.EXCLUDED


def test_what_is_out_of_reach_is_undecided_and_not_false():
    assert replay(claim("sum(i for i in range(10**12)) < 0").statement, {}, steps=1000) is Outcome.UNDECIDED


@pytest.mark.parametrize(
    ("coefficients", "place", "text"),
    [([-2, 0, 1], 0, "-sqrt(2)"), ([2, 0, 0, 1], 0, "-2**(1/3)"), ([2, -2, -1, 1], 1, "1"),
     ([-1, -1, 0, 0, 0, 1], 0, "CRootOf(x**5 - x - 1, 0)")],
)  # fmt: skip
def test_algebraic_numbers_replay_exactly(coefficients, place, text):
    root = polynomial_root(coefficients, place)
    polynomial = " + ".join(f"({coefficient})*x**{power}" for power, coefficient in enumerate(coefficients))
    assert real_text(root) == text
    assert replay(claim(f"{polynomial} != 0", x="real").statement, {"x": root}) is Outcome.FALSE
