import numpy as np
import pytest

from lemmata import cross_check
from lemmata.base.errors import InputError
from lemmata.verify.search import hypothesis_runner


@pytest.fixture
def definitions(tmp_path):
    path = tmp_path / "definitions.toml"
    path.write_text('[vars]\np = "real"\nq = "real"\n[let]\n"gap(a, b)" = "abs(a - 2*b)"')
    return path


def test_arguments_go_by_name_or_in_the_formula_s_order(definitions):
    assert cross_check(lambda p, q: abs(q - 2 * p), "gap(q, p)", file=definitions, examples=60)
    assert cross_check(lambda s, t: abs(s - 2 * t), "gap(q, p)", file=definitions, examples=60)
    with pytest.raises(InputError, match="the variables are p, q"):
        cross_check(lambda s: s, "gap(q, p)", file=definitions)


def test_the_disagreement_is_small_and_meets_the_assumptions():
    outcome = cross_check(lambda k: min(k, 3), "k", vars={"k": "int"}, assume=["k >= 0"])
    assert (bool(outcome), outcome.witness, outcome.expected, outcome.actual) == (False, {"k": "4"}, 4, 3)


def test_arrays_and_sizes(monkeypatch):
    monkeypatch.setattr(hypothesis_runner, "_MAX_SHRINKING_TRIES", 50)  # the least size does not come from shrinking
    variables = {"n": "size", "A": "real[n,n]", "v": "real[n]"}
    assert cross_check(np.matmul, "A @ v", vars=variables, examples=60)
    assert cross_check(lambda A, v: v @ A, "A @ v", vars=variables).witness["n"] == "2"


@pytest.mark.parametrize("function", [lambda x: float("nan"), lambda x: 1 / 0, lambda x: [x, x], lambda x: None])
def test_nan_an_exception_or_a_wrong_shape_disagrees(function):
    assert cross_check(function, "x", vars={"x": "real"}).verdict == "refuted"


def test_no_valid_point_is_not_agreement():
    outcome = cross_check(lambda x: 0, "x", vars={"x": "real"}, assume=["x**2 < 0"], examples=30)
    assert (bool(outcome), outcome.verdict) == (False, "unknown")


def test_a_disagreement_that_does_not_repeat_is_still_one():
    calls = iter(range(10**6))
    assert cross_check(lambda x: x + (next(calls) == 5) * (abs(x) + 1), "x", vars={"x": "real"}).verdict == "refuted"
