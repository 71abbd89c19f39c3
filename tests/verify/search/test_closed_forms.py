"""Witnesses and valid points that are functions, sets and sequences."""

import re
from fractions import Fraction

import pytest
from checking import claim, decide, gives_up, proves
from searching import searched, statement

from lemmata import Verdict
from lemmata.spec.language.core.terms import var
from lemmata.spec.language.meaning.evaluate import evaluate
from lemmata.spec.language.meaning.replay import Outcome, replay
from lemmata.verify import search
from lemmata.verify.search.closed_forms.estimates import estimate
from lemmata.verify.search.closed_forms.numerics import UNDEFINED
from lemmata.verify.search.closed_forms.recurrences import fitted

DESCENT = {"d": "size", "T": "size", "f": "real[d] -> real", "x": "real[inf,d]", "z": "real[d]", "L": "real"}
STEPS = ("L > 0", "smooth(f, L)", "all(x[t+1] == x[t] - grad(f, x[t])/L for t in range(inf))")


@pytest.mark.parametrize(
    ("show", "assume", "variables", "verdict"),
    [
        ("x <= y", ["increasing(f)", "f(x) <= f(y)"], {"f": "real -> real", "x": "real", "y": "real"}, "refuted"),
        ("differentiable(f)", ["convex(f)"], {"f": "real -> real"}, "refuted"),
        ("2 in C", ["convex(C)", "sup(u for u in C) == 2"], {"C": "set[real]"}, "refuted"),
        ("sup(u for u in C) <= 1", ["all(u <= 1 for u in C)"], {"C": "set[real]"}, "undefined"),
        (
            "limit(a[t] for t in range(inf)) > 0",
            ["all(a[t+1] == a[t]/2 > 0 for t in range(inf))"],
            {"a": "real[inf]"},
            "refuted",
        ),
        ("limit(q**t for t in range(inf)) >= 0", ["abs(q) <= 1"], {"q": "real"}, "undefined"),
        ("diff(x @ A @ x, x) == 2*A @ x", [], {"n": "size", "A": "real[n,n]", "x": "real[n]"}, "refuted"),
        ("norm(x[T] - z) <= norm(x[0] - z)/2", [*STEPS, "grad(f, z) == zeros(d)"], DESCENT, "refuted"),
    ],
)
def test_a_false_claim_gets_a_witness_that_only_its_proofs_replay(show, assume, variables, verdict):
    evidence = decide(show, *assume, **variables)
    assert evidence.verdict == verdict
    assert evidence.evaluations
    assert not replay(claim(show, *assume, **variables).statement, evidence.point).is_witness


def test_a_witness_is_written_in_the_claim_language_and_fails_when_put_in():
    evidence = decide("f(x + y) <= f(x) + f(y)", "convex(f)", "f(0) == 0", f="real -> real", x="real", y="real")
    parameter, body = evidence.witness["f"].split(" -> ")
    let = {f"f({parameter})": body, "x": evidence.witness["x"], "y": evidence.witness["y"]}
    assert proves("convex(f) and f(0) == 0 and f(x + y) > f(x) + f(y)", let=let)
    assert len(body) < 16


def test_a_refuted_quantifier_is_shown_at_an_instance():
    evidence = decide("all(u*v < c for u in real for v in real if v > u)", "c == 1", c="real")
    u, v = map(Fraction, re.search(r"is false at u = (\S+), v = (\S+)$", evidence.reason).groups())
    assert v > u and u * v >= 1


@pytest.mark.parametrize(
    ("variables", "assumptions"),
    [
        ("d:size f:real[d]->real mu L", "0 < mu < L; strongly_convex(f, mu); smooth(f, L)"),
        ("C:set[real] x p", "closed(C); x not in C; p in argmin(abs(u - x) for u in C)"),
        ("a:real[inf] c", "c > 0; all(a[t] == c/sqrt(t + 1) for t in range(inf))"),
        ("a:real[inf]", "a[0] == 1; a[1] > 0; a[1]**2 - a[1] == a[0]**2"),
        ("w:real[inf,2]", "w[0] == [1, 2]; all(w[t+1,i] == w[t,i]/(i + 2) for t in range(inf) for i in range(2))"),
        ("a:real[inf]", "a[0] == 3; all(a[t+1] == a[t]/3 + 1 for t in range(inf))"),
        ("f:real->real g:real->real", "all(g(u) == f(u) + u**2 for u in real); lipschitz(f, 1); f(1) == 1"),
    ],
)
def test_a_valid_point_is_found_where_the_plainest_is_none(variables, assumptions):
    assert searched(statement(variables, assumptions), [search.quick_search]).valid


def test_what_holds_at_every_probe_is_no_valid_point_without_a_proof():
    narrow_gap = "all(floor(100*u) != 731 for u in real)"
    assert estimate(claim(narrow_gap).statement.show, is_careful=True) > 0
    ledger = searched(statement("x", narrow_gap, "x > 0"), [search.quick_search])
    assert not ledger.valid and not ledger.witnesses
    assert ledger.offer({"x": Fraction(0)}, "test") is Outcome.UNCLEAR


def test_a_proof_about_functions_is_a_verdict_only_with_a_valid_point():
    variables = {"f": "real -> real", "x": "real"}
    assert decide("f(x) <= f(x + 1)", "increasing(f)", **variables).verdict is Verdict.PROVED
    assert decide("f(x) <= f(x + 1)", "increasing(f)", "f(1) < f(0)", **variables).verdict is Verdict.VACUOUS


@pytest.mark.parametrize(
    ("text", "body", "holds"),
    [
        ("convex(f)", "abs(u)", True),
        ("convex(f)", "u**3", False),
        ("smooth(f, 1)", "u**2/2 if abs(u) <= 1 else abs(u) - 1/2", True),
        ("smooth(f, 50)", "abs(u)", False),
        ("lipschitz(f, 100)", "u**2/16", False),
        ("differentiable(f)", "u**4", True),
        ("continuous(f)", "1 if u > 0 else 0", False),
        ("any(f(u) == u for u in real)", "1 - u**2", True),
        ("any(f(u) == u for u in real)", "sqrt(1 + u**2)", False),
        ("sup(f(u) for u in real if u < 1) == 1", "u", True),
        ("sum(f(k) for k in range(1, inf)) == 1", "1/(u*(u + 1))", True),
    ],
)
def test_estimates(text, body, holds):
    assert (estimate(claim(text, let={"f(u)": body}).statement.show, is_careful=True) > 0) is holds


@pytest.mark.parametrize(
    "text",
    ["max(u for u in real if u < 1)", "inf(u for u in real)", "limit((-1)**t for t in range(inf))", "grad(f, 0)"],
)
def test_estimates_of_what_has_no_value(text):
    with pytest.raises(UNDEFINED):
        estimate(claim(f"{text} > 0", let={"f(u)": "abs(u)"}).statement.show)


@pytest.mark.parametrize(
    "law",
    [
        lambda t: 2 - 3 * Fraction(2, 3) ** t,
        lambda t: Fraction(max(3 - t, 0)),
        lambda t: Fraction(2, t + 2),
        lambda t: Fraction(1, 2) ** t + (-1) ** t,
        lambda t: t * Fraction(1, 2) ** t,
        lambda t: Fraction(t * (t + 1), 2),
    ],
)
def test_a_fitted_law_predicts_later_terms(law):
    found = fitted([float(law(t)) for t in range(8)], var("t", "int"))
    assert [evaluate(found, {"t": Fraction(t)}) for t in (0, 1, 20)] == [law(0), law(1), law(20)]


def test_no_law_is_fitted_to_the_primes():
    assert fitted([2.0, 3.0, 5.0, 7.0, 11.0, 13.0, 17.0, 19.0], var("t", "int")) is None


@pytest.mark.parametrize(
    ("extreme", "value"),
    [
        ("sup(x for x in real if x < 1)", 1),
        ("max(x[0] + x[1] for x in real[2] if norm(x, 1) <= 1)", 1),
        ("inf(sup((x - y)**2 for x in real if -1 <= x <= 1) for y in real if -1 <= y <= 1)", 1),
    ],
)
def test_extremes_of_closed_forms(extreme, value):
    assert proves(f"{extreme} == {value}", timeout=20)


def test_an_extreme_that_the_probes_miss_is_not_proved():
    assert gives_up("sup(1 if 7.301 < x < 7.302 else 0 for x in real) == 0", only=["closed extremes"])


@pytest.mark.parametrize(
    "text",
    [
        "sum((3/4)**k for k in range(inf)) == 4",
        "sum(5 if k == 1 else 1/2**k for k in range(1, inf)) == 11/2",
        "limit(1 if k < 3 else (1/2)**k for k in range(inf)) == 0",
    ],
)
def test_limits_of_closed_forms(text):
    assert proves(text, timeout=20)


def test_no_sum_is_found_for_a_geometric_series_that_diverges():
    assert gives_up("sum(2**k for k in range(inf)) == -1", timeout=20)
