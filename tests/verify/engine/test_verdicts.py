import json
from pathlib import Path

import pytest
from checking import claim, decide

import lemmata
from lemmata import Claim, Result, Verdict
from lemmata.verify.engine import investigation
from lemmata.verify.engine.jobs import Task
from lemmata.verify.outcomes.evidence import Evidence
from lemmata.verify.outcomes.results import Status
from lemmata.verify.toolkit.scheduler import Method
from lemmata.verify.toolkit.steps import gap

CORPUS = Path(__file__).parents[2] / "corpus"
TRAPS = [*lemmata.load(CORPUS / "traps.toml"), *lemmata.load(CORPUS / "near-misses.toml")]


@pytest.mark.parametrize("trap", TRAPS, ids=lambda trap: trap.id)
def test_no_trap_gets_a_wrong_verdict(trap):
    result = lemmata.check(trap, timeout=3)
    assert result.status is not Status.CONTRADICTED
    if result.verdict is Verdict.BOUNDED and trap.expect != "true":  # right only below the size that fails
        assert result.size_limit < int(json.loads(trap.note.partition("witness: ")[2])["n"])
    assert not result.faults


def test_an_identity_is_checked_by_all_three_routes():
    evidence = decide("diff((x + y)**3, x) == 3*x**2 + 6*x*y + 3*y**2", x="real", y="real")
    assert evidence.verdict is Verdict.PROVED
    assert {"sympy", "z3", "hypothesis"} <= set(evidence.routes)
    assert evidence.derivation


def prove_anything(goal, context):
    return gap(goal, "wishful thinking")


def test_a_prover_that_contradicts_a_witness_is_a_loud_error(monkeypatch):
    monkeypatch.setattr(investigation, "METHODS", (Method("exact evaluation", "", lambda goal: True),))
    monkeypatch.setattr(investigation, "_CROSS_CHECKERS", ("exact evaluation",))
    monkeypatch.setattr("lemmata.verify.toolkit.scheduler._load", lambda name: prove_anything)
    false = claim("x**2 > 0", x="real")
    evidence = investigation.investigate(Task(false.statement, 10))
    assert evidence.verdict is Verdict.UNKNOWN
    assert "proved, and yet" in evidence.internal_error
    assert Result.of(false, evidence, 0).status is Status.CONTRADICTED


def test_too_few_valid_points_is_unknown_and_enough_is_tested(monkeypatch):
    monkeypatch.setattr(investigation, "METHODS", ())
    assert decide("k**2 >= k", "0 <= k <= 5", k="int").verdict is Verdict.UNKNOWN
    assert decide("x**2 >= 0", x="real").verdict is Verdict.TESTED


def test_sizes_one_at_a_time_give_bounded_and_never_proved(monkeypatch):
    basic = tuple(method for method in investigation.METHODS if method.name in ("z3", "entries"))
    monkeypatch.setattr(investigation, "METHODS", basic)
    evidence = decide("sum(abs(v[i]) for i in range(n)) >= v[0]", n="size", v="real[n]")
    assert (evidence.verdict, evidence.size_limit >= 3) == (Verdict.BOUNDED, True)


def decide_sizes_up_to(limit, monkeypatch, show, *assume, **variables):
    basic = tuple(method for method in investigation.METHODS if method.name in ("z3", "entries"))
    monkeypatch.setattr(investigation, "METHODS", basic)
    monkeypatch.setattr(investigation, "LARGEST_SIZE", limit)
    monkeypatch.setattr(investigation.search, "deep_search", lambda *arguments: None)
    return decide(show, *assume, **variables)


@pytest.mark.parametrize(
    ("limit", "assume", "verdict"),
    [(1, [], "tested"), (2, [], "bounded"), (2, ["m < n"], "tested"), (3, ["m < n"], "bounded"),
     (2, ["n >= 3"], "tested"), (3, ["m == 1 or n > 3"], "tested")],
)  # fmt: skip
def test_bounded_needs_a_valid_point_with_no_trivial_size(limit, assume, verdict, monkeypatch):
    show = "sum(abs(v[i]) for i in range(n)) + sum(abs(w[j]) for j in range(m)) >= v[0]"
    evidence = decide_sizes_up_to(limit, monkeypatch, show, *assume, n="size", m="size", v="real[n]", w="real[m]")
    assert (evidence.verdict, evidence.size_limit) == (verdict, limit if verdict == "bounded" else None)
    explained = any("`bounded` needs a valid point" in line for line in evidence.tried)
    assert explained == evidence.trivially_bounded == (verdict == "tested" and assume != ["n >= 3"])


@pytest.mark.parametrize(
    ("assume", "larger", "ending"),
    [("n <= 3", 0, "tested at no valid point"), ("n <= 4", 1, "at 1 valid point"), ("n <= 6", 3, "at 3 valid points")],
)
def test_bounded_counts_the_larger_points(assume, larger, ending, monkeypatch):
    evidence = decide_sizes_up_to(3, monkeypatch, "sum(k*k for k in range(n)) <= n**3", assume, n="size")
    assert (evidence.verdict, evidence.size_limit, evidence.larger_points) == ("bounded", 3, larger)
    assert evidence.reason.endswith(ending)


@pytest.mark.parametrize("sampling", [True, False], ids=["by sampling", "by a solver"])
def test_the_points_for_bounded_are_looked_for(sampling, monkeypatch):
    for stage in ("quick_search", "main_search", *["sample_sizes"] * (not sampling)):
        monkeypatch.setattr(investigation.search, stage, lambda *arguments, **more: None)
    show = "sum(abs(v[i]) for i in range(n)) >= v[0]"
    evidence = decide_sizes_up_to(2, monkeypatch, show, n="size", v="real[n]")
    assert (evidence.verdict, evidence.larger_points) == ("bounded", 100 if sampling else 0)


@pytest.mark.parametrize(("expect", "verdict"), [("false", "refuted"), ("undefined", "undefined")])
def test_with_both_kinds_of_witness_the_expected_one_is_given(expect, verdict):
    assert lemmata.check(Claim(vars={"x": "real"}, show="1/(7*x - 3) > 0", expect=expect)).verdict == verdict


@pytest.mark.parametrize(
    ("expect", "accept", "statuses"),
    [("true", "proved", "0331113"), ("true", "bounded", "0031113"), ("true", "tested", "0001113"),
     ("false", "tested", "1330113"), ("undefined", "proved", "1331013"), ("vacuous", "proved", "1111103")],
)  # fmt: skip
def test_exit_status_of_each_verdict(expect, accept, statuses):
    stated = Claim(show="1 > 0", expect=expect, accept=accept)
    assert "".join(str(int(Result.of(stated, Evidence(verdict=verdict), 0).status)) for verdict in Verdict) == statuses
