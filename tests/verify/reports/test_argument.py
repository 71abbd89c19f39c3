"""Proofs as a reader is shown them."""

import re
from unittest.mock import patch

import pytest
from checking import claim

from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.core.terms import var
from lemmata.spec.language.text.parser import parse
from lemmata.spec.language.text.syntax import free_names
from lemmata.verify.engine import investigation
from lemmata.verify.engine.jobs import Task
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.outcomes.evidence import Verdict
from lemmata.verify.outcomes.results import Result
from lemmata.verify.reports import phrasing
from lemmata.verify.reports.argument import argument_of
from lemmata.verify.reports.naming import Names


@pytest.fixture(scope="module")
def result():
    show = "all(all(A[r, s]**2/w[s] >= 2*A[r, s] - w[s] for s in range(n)) for r in range(m))"
    stated = claim(show, "all(w[s] > 0 for s in range(n))", m="size", n="size", A="real[m,n]", w="real[n]")
    task = Task(stated.statement, 100, notation=stated.compiled.notation.for_goals(stated.statement.ranges))
    methods = [method for method in investigation.METHODS if method.name in ("generic index", "instances", "z3")]
    with deep_recursion(), patch.object(investigation, "METHODS", methods):  # so that no other proof comes first
        return Result.of(stated, investigation.investigate(task), 0.0)


@pytest.fixture(scope="module")
def argument(result):
    with deep_recursion():
        return argument_of(result, result.proof)


def test_every_named_step_is_shown_once_and_definedness_last(result, argument):
    assert {step.proof for step in argument.steps} == {proof for proof in result.proof.walk() if proof.method}
    assert sorted(step.number for step in argument.steps) == list(range(len(argument.steps)))
    assert [step.is_guard for step in argument.root.premises] == [False, True]
    assert not any("defined" in text for text in argument.main.sentences)


def test_indices_have_the_author_s_names_and_are_introduced(argument):
    taken = [phrasing.sentence(text) for step in argument.steps for text in step.sentences if text.startswith("Take")]
    assert taken[:2] == ["Take any `r` with `0 <= r < m`.", "Take any `s` with `0 <= s < n`."]
    for step in argument.steps:
        names = {name.name for text in (step.shows, *step.hypotheses) for name in free_names(parse(text))}
        assert names - {"all", "implies", "m", "n", "A", "w"} == set(step.variables)
        assert not re.search(r"__\d", " ".join((*step.sentences, *step.assumptions)))


def test_two_variables_of_a_scope_never_share_a_name_with_each_other_or_with_a_loop():
    names = Names(claim("k > 0", k="int"), [["i__1", "i__2"], ["i__1", "i__3"]], [], [])
    text = "sum(x[i, i__1] for i in range(i__2)) > y[i__2]"
    assert names.formula(text, ["i__1", "i__2"]) == "sum(x[l, i] for l in range(j)) > y[j]"
    assert names.formula("i__3 < i__1", ["i__1", "i__3"]) == "j < i"


def test_a_step_that_uses_a_derived_fact_keeps_the_hypothesis_behind_it():
    x = var("x")
    derived = Proof(Goal((x > 2,), x > 1), "cut")
    named = Proof(Goal((x > 1,), x**2 > 1), "cut", method="squares")
    case = Proof(Goal((x > 2,), x**2 > 1), "cut", premises=(derived, named))
    root = Proof(Goal((), x**2 >= 0), "cut", premises=(case,), method="cases")
    found = Result(verdict=Verdict.PROVED, claim=claim("x > 0", x="real"), seconds=0, proof=root)
    (step,) = argument_of(found, root).root.premises
    assert (step.hypotheses, step.facts) == (["x > 2"], ["x > 1"])


@pytest.mark.parametrize(
    ("text", "reads"),
    [
        ("a - (b - c) == 0", "a == b - c"),
        ("-a - b < 0", "-a < b"),
        ("a - b if c else d - e >= 0", None),
        ("a - b >= 0 and c >= 0", None),
        ("a - b <= c - 0", None),
        ("0 <= a - b <= 0", None),
    ],
)
def test_rearranging_keeps_the_meaning(text, reads):
    assert phrasing.balanced(text) == (reads or text)


def test_only_bounds_on_one_index_become_a_chain():
    for conditions in (["i >= 0", "j < n"], ["i >= 0 or p", "i < n"], ["i >= 0", "i < n or p"]):
        assert phrasing.with_ranges(conditions) == conditions
