"""False claims that a careless rule would prove."""

from attempts import outcome


def test_an_index_that_is_rewritten_inside_a_sum_stays_an_integer():
    """The product is `2**m` only for `m >= 0`, and the facts about `x` contradict each other at 1/2."""
    power = "prod(2 for k in range(m))"
    result = outcome(
        ("unfolding",),
        f"sum(x[{power}] for i in range(m)) > 0 or m >= 0",
        "all(x[j] == j*(j - 1) for j in range(n))",
        "all(x[j] >= 0 for j in range(n))",
        f"n >= 2 and {power} < n",
        n="size",
        m="int",
        x="real[n]",
    )
    assert result == "not proved"
