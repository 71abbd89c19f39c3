"""No prover is trusted: neither a lie nor a damaged proof makes a theorem."""

from dataclasses import replace
from random import Random

import pytest
from checking import claim, decide

from lemmata import Verdict
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.core.terms import FALSE, ONE
from lemmata.verify.engine import investigation
from lemmata.verify.engine.jobs import Task
from lemmata.verify.kernel.checker import Checker
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.proof import Proof
from lemmata.verify.kernel.statements import truth
from lemmata.verify.kernel.unchecked import UNCHECKED_METHODS
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.library import library_lemma
from lemmata.verify.toolkit.oracle import Oracle
from lemmata.verify.toolkit.proof_data import Damaged, from_data, to_data
from lemmata.verify.toolkit.scheduler import Context, Method, Session
from lemmata.verify.toolkit.steps import follows, gap

# False at one point, which has no exact form. So no search can save the provers.
FALSE_CLAIM = claim("x != cos(x)", x="real")
CHECKED = sorted({method.name for method in METHODS} - UNCHECKED_METHODS)
LIES = [
    lambda goal: gap(goal, "it is obvious"),
    lambda goal: follows(goal),
    lambda goal: Proof(goal, "cut"),
    lambda goal: Proof(goal, "cut", (), (gap(Goal((), FALSE), "a lemma"),)),
    lambda goal: Proof(goal, "smt", ("z3", 0)),
    lambda goal: Proof(goal, "lemma", ("am-gm-2",)),
    lambda goal: Proof(goal, "method", (min(UNCHECKED_METHODS),)),
    lambda goal: Proof(goal, "positivstellensatz", ((ONE, ONE, ()),)),
]


def lying(monkeypatch, name, lie):
    monkeypatch.setattr("lemmata.verify.toolkit.scheduler._load", lambda _: lambda goal, context: lie(goal))
    return (Method(name, "", lambda goal: True),)


@pytest.mark.parametrize("name", CHECKED)
def test_a_checked_method_that_claims_success_proves_nothing(name, monkeypatch):
    for lie in LIES:
        session = Session(lying(monkeypatch, name, lie))
        assert Context(session, Deadline(60)).prove(truth(FALSE_CLAIM.statement)) is None
        assert "Rejected" in session.faults[0]  # and so it did not merely run out of time


@pytest.mark.parametrize(("name", "is_believed"), [("z3", False), (min(UNCHECKED_METHODS), True)])
def test_only_a_listed_method_is_believed_and_then_the_result_says_so(name, is_believed, monkeypatch):
    monkeypatch.setattr(investigation, "METHODS", lying(monkeypatch, name, LIES[0]))
    evidence = investigation.investigate(Task(FALSE_CLAIM.statement, 3))
    assert (evidence.verdict is Verdict.PROVED) == is_believed
    assert evidence.trusts == (f"method:{name}",) * is_believed


# Each true claim, with one change that makes it false.
TWINS = [
    ("x**2 + y**2 >= 2*x*y", "2*x*y", "3*x*y"),
    ("implies(x > 0, (x**2 - 1)/(x + 1) == x - 1)", "x - 1)", "x + 1)"),
    ("implies(x > 0, log(x) <= x - 1)", "x - 1", "x - 2"),
    ("sum(v[i]**2 for i in range(n)) >= 0", ">= 0", ">= 1"),
    ("trace(A.T @ A) >= 0", ">= 0", ">= 1"),
    ("sum(2*i + 1 for i in range(n)) == n**2", "n**2", "n**3"),
]
TYPES = {"x": "real", "y": "real", "n": "size", "v": "real[n]", "A": "real[n,n]"}


def theorem_of(proof):
    oracle = Oracle(library=library_lemma)
    oracle.deadline = Deadline(60)
    with deep_recursion():
        return Checker(oracle).check(proof)


@pytest.fixture(scope="module", params=TWINS, ids=lambda twins: twins[0])
def proof_and_false_goal(request):
    text, old, new = request.param
    evidence = decide(text, **TYPES)
    assert theorem_of(evidence.proof).goal == truth(claim(text, **TYPES).statement)
    return evidence.proof, truth(claim(text.replace(old, new), **TYPES).statement)


def test_a_proof_of_another_claim_is_rejected(proof_and_false_goal):
    proof, false = proof_and_false_goal
    for forged in (replace(proof, goal=false), Proof(false, "cut", (), (proof,))):
        with pytest.raises(Rejected):
            theorem_of(forged)


def test_no_change_of_a_stored_proof_proves_the_false_twin(proof_and_false_goal):
    """The twin's terms are put for the claim's everywhere, and then one number or row is changed at random."""
    proof, false = proof_and_false_goal
    random, data = Random(0), to_data(Proof(proof.goal, "cut", (), (Proof(false, "gap"), proof)))
    twin, root = data["steps"][0], data["steps"][-1]
    data["steps"] = [[*row[:1], twin[1] if row[1] == root[1] else row[1], *row[2:]] for row in data["steps"][:-1]]
    for _ in range(40):
        steps = [list(row) for row in data["steps"]]
        row, column = random.choice(steps[1:]), random.randrange(5)
        row[column] = random.choice(steps)[column]
        with pytest.raises((Rejected, Damaged)):
            theorem_of(replace(from_data({**data, "steps": steps}), goal=false))
