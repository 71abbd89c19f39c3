"""Whole claims: true ones for each line of argument, and false ones that differ from them very little."""

import re

import pytest
from checking import proves

from lemmata.spec.language.text.operations import BUILT_IN
from lemmata.verify.kernel.unchecked import UNCHECKED_METHODS
from lemmata.verify.provers.transcendental.guessing import search

WITH_GAPS = "limits and Taylor models"
KL = "(p*log(p/q) + (1 - p)*log((1 - p)/(1 - q)))"


def settles(text, method):
    """`text` is the claim, then its assumptions, with semicolons between. Only n is an integer."""
    names = set(re.findall(r"\b[a-z]\w*", text)) - BUILT_IN - {"if", "else", "and", "or", "not"}
    types = {name: "int" if name == "n" else "real" for name in names}
    return proves(*map(str.strip, text.split(";")), only=(method,), **types)


TRUE = {
    "elementary identity": [
        "log(a*b/c) == log(a) + log(b) - log(c); a > 0; b > 0; c > 0",
        "log((s + r)/r) == -log(1 - s/(s + r)); s > 0; r > 0",
        "log(x*y) == log(-x) + log(-y); x < 0; y < 0",
        "cosh(x)**2 - sinh(x)**2 == 1",
        "sin(3*x) == 3*sin(x) - 4*sin(x)**3",
        "sin(pi*n) == 0",
        "cos(pi*n) == (-1)**n",
        "(x**a)**b == x**(a*b); x > 0",
        "sin(x + pi/3) - cos(x + 5*pi/6) == sin(x) + sqrt(3)*cos(x)",
        "exp(x)*(atan(-1) + asin(1/2)) == -exp(x)*pi/12",
        "sqrt(8*x**2*exp(y)) == 2*sqrt(2)*abs(x)*exp(y/2)",
        "log(x**2) == 2*log(abs(x)); x != 0",
        "tan(acos(-x)) == -sqrt(1 - x**2)/x; 0 < x < 1",
    ],
    "known bounds": [
        "p*log(p/q) >= p - q; p > 0; q > 0",
        "-p*log(p) <= p*log(n) + 1/n - p; p > 0; n >= 1",
        "c == 5/3; c > 0; 3**(y + 2) == 5**y; y*log(c) == log(9)",
        "x <= 5*pi/3; 0 <= x <= 2*pi; 2*cos(x) <= 1",
        "exp(x) >= exp(m)*(1 + x - m)",
        "2*exp(-2*n*e**2) <= d; e > 0; 0 < d < 1; n >= log(2/d)/(2*e**2)",
        "x >= a*log(x); a > 0; x > 0; x >= 2*a*log(a)",
    ],
    "calculus": [
        f"{KL} >= 2*(p - q)**2; 0 < p < 1; 0 < q < 1",
        "log(1 - p + p*exp(t)) - p*t <= t**2/8; 0 <= p <= 1",
        "(1 + x)**r >= 1 + r*x; x >= -1; r >= 1",
        "(a - b)/(log(a) - log(b)) <= (a + b)/2; 0 < b < a",
        "(sin(x)/x)**3 > cos(x); 0 < x < pi/2",
        "(1 + 1/n)**n < exp(1); n >= 1",
        "n*sin(pi/n) <= (n + 1)*sin(pi/(n + 1)); n >= 2",
        "exp(l*x) <= cosh(l) + x*sinh(l); abs(x) <= 1",
        "acos(x) <= 1.5*sqrt(1 - x) + 0.1; 0 <= x <= 1",
        "atan(2/x)/x > -1 + 1/(1 + x**2); abs(x) > 0.5",
        "sin(x) >= 2*x/pi; 0 <= x <= pi/2",
        "log(floor(x)) < log(x) + 1/x; x >= 1",
        "min(1, x) <= 2*log(1 + x); x >= 0",
        "x/(1 + exp(-x)) >= -0.2785",
        "4*atan(1/5) - atan(1/239) == pi/4",
        "False; exp(x) < x**2; x > 0",
    ],
    "subdivision": ["sin(x)*cos(y) + exp(x*y) > 0.2; 0 <= x <= 2; -1 <= y <= 1"],
    WITH_GAPS: [
        "log(1 + exp(x)) - x <= exp(-x) - exp(-2*x)/2 + exp(-3*x)/3",
        "cos(1/(x - 1)) + cos(1/(x + 1)) < 2*cos(1/x); x >= 3",
        "x + sin(x) < y + sin(y); x < y",
        "abs(exp(x) - 1 - x - x**2/2) <= 1.7e-7; abs(x) <= 0.01",
    ],
}

FALSE = {
    "elementary identity": ["sin(pi*n/2) == 0", "sqrt(x**2)*exp(x) == x*exp(x); x >= -1e-20"],
    "known bounds": ["exp(x) > 1 + x", "log(x) < x - 1; x > 0", "exp(x) >= 1 + x + 1e-40"],
    "calculus": [
        "cosh(x) < exp(x**2/2)",
        "exp(x) <= 1 + x + x**2; x <= 1.79329",
        "sin(x) <= x; x >= -1e-20",
        "x*log(x) >= -1/exp(1) + 1e-30; x > 0",
        "log(x) < 70; x >= 1",
        "exp(-1e24*(x - 0.3719)**2) < 0.78; 0 <= x <= 1",
        "(1 + 1/x)**x < exp(1) - 1e-20; x > 0",
        "x**p > 0; x >= 0; p > 0",
    ],
    "subdivision": ["exp(x) + exp(y) > 2; 0 <= x <= 1; 0 <= y <= 1"],
}
FALSE[WITH_GAPS] = FALSE["calculus"]


def listed(table):
    return [(method, text) for method, texts in table.items() for text in texts]


@pytest.mark.parametrize(("method", "text"), listed(TRUE))
def test_true_claims_are_proved(method, text):
    assert settles(text, method)


@pytest.mark.parametrize(("method", "text"), listed(FALSE))
def test_nearly_true_claims_are_not(method, text, monkeypatch):
    monkeypatch.setattr(search, "_MAX_DEPARTURES", 0)  # it follows its first choices only, and so ends soon
    assert not settles(text, method)


def test_no_other_method_may_leave_a_gap():
    assert UNCHECKED_METHODS.isdisjoint(set(TRUE) - {WITH_GAPS})


def test_entries_and_sums_stand_as_unknowns():
    assert proves(
        "log(x[0]*sum(x)) <= x[0] + sum(x) - 2",
        *("x[0] > 0", "sum(x) > 0", "all(x[i] < 5 for i in range(n))"),
        only=("known bounds",),
        n="size",
        x="real[n]",
    )
