import pytest
from checking import gives_up, proves

TYPES = {"x": "real[inf]", "y": "real[inf]", "a": "real", "q": "real"}
X, Y = "limit(x[t] for t in range(inf))", "limit(y[t] for t in range(inf))"
SUM_X, SUM_Y = "sum(x[t] for t in range(inf))", "sum(y[t] for t in range(inf))"


def always(claim):
    return f"all({claim} for t in range(inf))"


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("limit((2*n**2 + 1)/(n**2 + n) for n in range(1, inf)) == 2", []),
        ("limit(exp(q**(n + 1)) for n in range(inf)) == 1", ["abs(q) < 1"]),
        ("limit(x[t + 1]*y[t] for t in range(inf)) == 3*a", [f"{X} == a", f"{Y} == 3"]),
        (f"{X} == a", ["0 <= q < 1", always("abs(x[t] - a) <= 5*q**t")]),
        (f"{X} >= 0", [always("0 <= x[t + 1] <= x[t]")]),
        ("a == 2", [f"{X} == a", always("x[t + 1] == x[t]/2 + 1")]),
        ("sum(a*x[t] - y[t] for t in range(inf)) == a - 2", [f"{SUM_X} == 1", f"{SUM_Y} == 2"]),
        (f"{SUM_Y} <= 1", [f"{SUM_X} == 1", always("0 <= y[t] <= x[t]")]),
        ("sum(x[t]**2 for t in range(inf)) <= 1", [f"{SUM_X} == 1", always("x[t] >= 0")]),
        ("sum(1/2 if t < 2 else 0 for t in range(inf)) == 1", []),
    ],
)
def test_the_laws_of_limits(show, assume):
    assert proves(show, *assume, timeout=40, **TYPES)  # a wrong guess takes a share of whatever time there is


@pytest.mark.parametrize(
    ("show", "assume"),
    [
        ("limit(q**n for n in range(inf)) == 0", ["abs(q) <= 1"]),
        ("limit(1/x[t] for t in range(inf)) == 0", [f"{X} == 0", always("x[t] > 0")]),
        ("limit(floor(x[t]) for t in range(inf)) == 0", [f"{X} == 0"]),
        (f"{X} > 0", [f"{X} == a", always("x[t] > 0")]),
        (f"{X} <= x[0]", [always("x[t + 1] <= x[t]")]),
        (f"{SUM_Y} <= 1", [f"{SUM_X} == 1", always("y[t] <= x[t]")]),
        ("sum(x[t]**2 for t in range(inf)) >= 0", [f"{SUM_X} == 1"]),
    ],
)
def test_each_law_needs_its_side_conditions(show, assume):
    assert gives_up(show, *assume, **TYPES)
