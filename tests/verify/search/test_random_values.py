"""Claims about chance get exact witnesses, and a missing moment is named."""

import pytest
from checking import claim, decide

import lemmata

TYPES = {"X": "random real", "Y": "random real"}


@pytest.mark.parametrize(
    ("show", "assume", "verdict"),
    [
        ("E(X*Y) == E(X)*E(Y)", ["abs(X) <= 1", "abs(Y) <= 1"], "refuted"),
        ("independent(X, Y)", ["abs(X) <= 1", "same_law(X, Y)"], "refuted"),
        ("Var(X + Y) == 2", ["X ~ Normal(0, 1)", "Y ~ Normal(0, 1)"], "refuted"),
        ("E(exp(2*X + 0*Y)) > 0", ["X ~ Exponential(1)"], "undefined"),
    ],
)
def test_a_witness_is_a_table_or_a_law(show, assume, verdict):
    assert decide(show, *assume, **TYPES).verdict == verdict


def test_a_missing_moment_is_named():
    result = lemmata.check(claim("E(X + Y) == E(X) + E(Y)", "integrable(Y)", **TYPES))
    assert not result.ok
    assert "is missing from `assume`; the claim is proved once it is added" in result.hint
    assert "integrable" in result._repr_html_()


def test_the_expected_kind_of_witness_is_preferred():
    assume = ["abs(X) <= 1", "abs(Y) <= 1"]
    result = lemmata.check(lemmata.Claim(vars=TYPES, assume=assume, show="E(Y, given=X > 0) <= E(Y)", expect="false"))
    assert result.verdict == "refuted"
