"""Integrals, real limits and series of formulas: each rule proves a claim, and no false one beside it."""

import pytest
from checking import gives_up, trusts_of

TYPES = {"a": "real", "b": "real", "f": "real -> real"}
# A true claim, and a false one that only a side condition stands in the way of. `;` starts an assumption.
CASES = [
    ("integral(1/x**2, x, 1, 2) == 1/2", "integral(1/x**2, x, -1, 1) == -2"),
    ("integral(1/x, x, 1, a) == log(a); a > 0", "integral(1/x, x, -1, 1) == 0"),
    ("integral(x**a, x, 0, 1) == 1/(a + 1); a > -1", "integral(x**a, x, 0, 1) == 1/(a + 1); a != -1"),
    ("integral(exp(-a*x), x, 0, inf) == 1/a; a > 0", "integral(exp(-a*x), x, 0, inf) == 1/a; a != 0"),
    ("integral(x*exp(-x**2), x, -inf, inf) == 0", "integral(x/(1 + x**2), x, -inf, inf) == 0"),
    ("a*integral(exp(a*x), x, 0, 1) == exp(a) - 1", "integral(exp(a*x), x, 0, 1) == ((exp(a) - 1)/a if a != 0 else 0)"),
    ("limit(atan(a*x), x, inf) == sign(a)*pi/2", "limit(atan(a**2*x), x, inf) == pi/2"),
    ("integral(abs(x), x, -1, 2) == 5/2", "integral(abs(x), x, 2, -1) == 5/2"),
    ("integral(cos(x), x, 0, pi) == 0", "integral(cos(x), x, 0, inf) == 0"),
    ("integral(1/cos(x)**2, x, 0, pi/4) == 1", "integral(1/cos(x)**2, x, 0, pi) == 0"),
    (
        "integral(x**(a - 1)*exp(-x), x, 0, inf) == gamma(a); a > 0",
        "integral(x**(a - 1)*exp(-x), x, 0, inf) == gamma(a); -1 < a < 0",
    ),
    ("integral(sqrt(x)*exp(-x), x, 0, inf) == sqrt(pi)/2", "integral(exp(-x)/x, x, 0, inf) == sqrt(pi)"),
    ("integral(exp(-x**2), x, 0, 1) < 3/4", "integral(exp(-x**2), x, 0, 1) < 74/100"),
    ("integral(f(x)**2, x, a, b) >= 0; continuous(f); a < b", "integral(f(x)**2, x, a, b) >= 0; continuous(f)"),
    (
        "integral(2*f(x), x, 0, 1) == 2*integral(f(x), x, 0, 1); continuous(f)",
        "integral(2*f(x), x, 0, 1) == 2*integral(f(x), x, 0, 1)",
    ),
    ("limit(sin(x)/x, x, 0) == 1", "limit(sin(x)/abs(x), x, 0) == 1"),
    ('limit(x*log(x), x, 0, "+") == 0', "limit(x*log(x), x, 0) == 0"),
    ("limit(1/x**2, x, 0) == inf", "limit(1/x, x, 0) == inf"),
    ("limit(exp(-a*x), x, inf) == 0; a > 0", "limit(exp(-a*x), x, inf) == 0; a >= 0"),
    ("limit(sin(x)/x, x, inf) == 0", "limit(sin(pi*x), x, inf) == 0"),
    ("limit((1 + a/n)**n for n in range(1, inf)) == exp(a)", "limit((1 + a/n)**n for n in range(1, inf)) == 1"),
    (
        "sum(a**k for k in range(inf)) == 1/(1 - a); abs(a) < 1",
        "sum(a**k for k in range(inf)) == 1/(1 - a); -1 <= a < 1",
    ),
    ("sum(1/(k*(k + 1)) for k in range(1, inf)) == 1", "sum(1/(k*(k + 1)) for k in range(inf)) == 1"),
    (
        "sum(a**k/k for k in range(1, inf)) == -log(1 - a); -1 <= a < 1",
        "sum(a**k/k for k in range(1, inf)) == -log(1 - a); a < 1",
    ),
    ("sum(a if k < 3 else 0 for k in range(1, inf)) == 2*a", "sum(a if k != 3 else 0 for k in range(inf)) == 3*a"),
    (
        "limit((erf(x + 1/x**2) - erf(x))*x**2*exp(x**2), x, inf) == 2/sqrt(pi)",
        "limit((erf(x + 1/x) - erf(x))*x*exp(x**2), x, inf) == 2/sqrt(pi)",
    ),
    ("limit(((atan(x + 1) - atan(x))*x**2 - 1)*x, x, inf) == -1", "limit((atan(2*x) - atan(x))*x, x, inf) == 1"),
    ("sum(1/k**2 for k in range(1, inf)) < 2", "sum(1/k for k in range(1, inf)) > 0"),
]


def parts(text):
    show, *assume = text.split("; ")
    letters = "".join(char if char.isalnum() else " " for char in text).split()
    return (show, *assume), {name: kind for name, kind in TYPES.items() if name in letters}


@pytest.mark.parametrize("text", [true for true, _ in CASES])
def test_it_is_proved_through_the_kernel(text):
    texts, types = parts(text)
    trusts = trusts_of(*texts, **types)
    assert trusts is not None
    assert not any(item.startswith("method:") for item in trusts)


@pytest.mark.parametrize("text", [false for _, false in CASES])
def test_its_false_twin_is_not(text):
    texts, types = parts(text)
    assert gives_up(*texts, **types)
