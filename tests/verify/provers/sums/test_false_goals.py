"""False claims that a careless rule would prove."""

from attempts import outcome
from checking import proves


def test_an_index_that_leaves_a_sum_stays_an_integer():
    """The facts about `x` contradict each other between 0 and 1, where `t` may lie if the sum is empty."""
    show = "sum(x[y[i]] for i in range(m)) + t >= 1"
    facts = (
        "all(x[j] >= 0 for j in range(n))",
        "all(x[j] <= j*(j - 1) for j in range(n))",
        "all(y[i] == t for i in range(m))",
        "n >= 2 and m <= n and 0 < t <= 1",
    )
    variables = {"n": "size", "m": "int", "t": "real", "x": "real[n]", "y": "int[n]"}
    assert outcome(["sums"], show, *facts, "m >= 0", **variables) == "not proved"
    assert proves(show, *facts, "m >= 1", **variables)
