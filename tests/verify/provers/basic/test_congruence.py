"""Equations that are proved part by part, or in another form. Each has a false twin."""

import pytest
from checking import gives_up, trusts_of

VECTORS = {"n": "size", "p": "size", "y": "real[n,p]", "m": "real[p]", "S": "real[p,p]"}
ROWS = {"n": "size", "x": "real[n]"}
GROUPS = {"k": "size", "n": "int[k]", "y": "real, real -> real", "m": "real"}
FORM = "sum((y[i] - m) @ inv(S) @ (y[i] - m) for i in range(n))"
OPENED = "sum(y[i] @ inv(S) @ y[i] - 2*(m @ inv(S) @ y[i]) + m @ inv(S) @ m for i in range(n))"
GRAM = "[ones(n), x] @ [ones(n), x].T"
NESTED = (
    "sum(sum(y(i, j) - m for j in range(n[i])) for i in range(k))"
    " == sum(sum(y(i, j) for j in range(n[i])) - n[i]*m for i in range(k))"
)
COUNTS = "log(binomial(n, k)) == log(gamma(n + 1)) - log(gamma(k + 1)) - log(gamma(n - k + 1))"
CASES = [
    ("congruence", VECTORS, (f"{FORM} == {OPENED}", "pd(S)"), (f"{FORM} == {OPENED}", "det(S) != 0")),
    (
        "congruence",
        ROWS,
        (f"det({GRAM}) == det([[n, ones(n) @ x], [x @ ones(n), x @ x]])",),
        ("det(outer(x, x) + eye(n)) == det(outer(x, x) - eye(n))",),
    ),
    ("congruence", GROUPS, (NESTED, "all(n[i] >= 0 for i in range(k))"), (NESTED, "all(n[i] >= -1 for i in range(k))")),
    (
        "constant factor",
        {"n": "size", "y": "real[n]", "t": "real"},
        ("prod(sqrt(t)*exp(y[i]) for i in range(n)) == sqrt(t)**n*exp(sum(y))", "t >= 0"),
        ("prod(sqrt(t)*exp(y[i]) for i in range(n - 1)) == sqrt(t)**n*exp(sum(y))", "t == 0"),
    ),
    (
        "factorials",
        {"n": "size", "k": "int"},
        (COUNTS, "0 < k < n"),
        ("factorial(k) == gamma(k + 1) + n", "0 < k < n"),
    ),
]


@pytest.mark.parametrize(("method", "variables", "true", "false"), CASES)
def test_it_is_proved_through_the_kernel(method, variables, true, false):
    trusts = trusts_of(*true, only=(method,), **variables)
    assert trusts is not None and not any(item.startswith("method:") for item in trusts)


@pytest.mark.parametrize(("method", "variables", "true", "false"), CASES)
def test_its_false_twin_is_not(method, variables, true, false):
    assert gives_up(*false, only=(method,), **variables)


def test_the_logarithm_of_a_root_of_a_fraction_is_taken_apart():
    show = "prod(sqrt(t/2)*exp(y[i]) for i in range(n)) == sqrt(t/2)**n*exp(sum(y))"
    assert trusts_of(show, "t > 0", only=("sums",), n="size", y="real[n]", t="real") is not None
