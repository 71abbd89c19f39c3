"""A script with quantifiers keeps apart what differs: each false claim here has a model."""

import pytest
import z3
from checking import claim

from lemmata.verify.kernel.first_order import WITH_QUANTIFIERS, script_for
from lemmata.verify.kernel.statements import truth

TYPES = {"n": "size", "m": "size", "x": "real[n]", "y": "real[m]", "k": "int[n]", "f": "real[n] -> real"}
TYPES |= {"g": "real -> real", "h": "real -> real"}


def answer(show, *assume):
    solver = z3.Solver(ctx=z3.Context())
    solver.set(rlimit=300_000)
    solver.from_string(script_for(truth(claim(show, *assume, **TYPES).statement), WITH_QUANTIFIERS).body)
    return str(solver.check())


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("x @ x >= f(x)", "all(u @ u >= f(u) for u in real[n])"),
        ("f(k) > 0", "all(f(u) > 0 for u in real[n])"),
        ("sum(g(x[i]) for i in range(n)) > 0", "all(sum(g(u[j]) for j in range(n)) > 0 for u in real[n])"),
        ("any(u[0] > u[1] for u in real[2])", "True"),
    ],
)
def test_an_instance_is_recognised(show, assume):
    assert answer(show, assume) == "unsat"


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("y[0] == y[m-1]", "all(u[0] == u[n-1] for u in real[n])"),
        ("f(x) > 0", "all(f(u) > 0 for u in int[n])"),
        ("g(1/2) > 0", "all(g(j) > 0 for j in int)"),
        ("sum(h(x[i]) for i in range(n)) > 0", "all(sum(g(u[j]) for j in range(n)) > 0 for u in real[n])"),
        ("sum(g(x[i]) for i in range(1, n)) > 0", "all(sum(g(u[j]) for j in range(n)) > 0 for u in real[n])"),
        (
            "sum(g(i - j) for i in range(n) for j in range(m)) > 0",
            "sum(g(j - i) for i in range(n) for j in range(m)) > 0",
        ),
        ("all(u[0] == u[1] for u in real[2])", "True"),
        ("any(2*u[0] == 1 for u in int[2])", "True"),
    ],
)
def test_what_differs_stays_apart(show, assume):
    assert answer(show, assume) == "sat"
