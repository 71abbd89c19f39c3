"""The shared tools give proofs that the kernel accepts, and only of what is true."""

import json

import pytest

from lemmata.spec.language.core.algebra import build, eq, fold, ne
from lemmata.spec.language.core.terms import make, var
from lemmata.verify.kernel.errors import Rejected
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.provers import METHODS
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.cofactors import combination_of
from lemmata.verify.toolkit.deferred import deferred
from lemmata.verify.toolkit.equations import equal, rewritten
from lemmata.verify.toolkit.library import lemma
from lemmata.verify.toolkit.proof_data import from_data, to_data
from lemmata.verify.toolkit.scheduler import Context, Session
from lemmata.verify.toolkit.scope import Scope
from lemmata.verify.toolkit.steps import axiom, follows, gap

a, b, c, n, i = var("a"), var("b"), var("c"), var("n", "int"), var("i", "int")
x = var("x", "real", (n,))


def scope_of(*facts):
    return Scope.of(Goal(facts, a > 0), Context(Session(METHODS), Deadline(60)))


def theorem(scope, proof):
    """Checked as it is, and again after it is stored and read."""
    session = scope.context.session
    complete = session.checked(proof, Deadline(60))
    stored = from_data(json.loads(json.dumps(to_data(complete))))
    assert session.checker.check(stored).trusts == session.checker.check(complete).trusts
    return session.checker.check(complete)


def cancel_logs(scope, term):
    if term.op == "log" and term.args[0].op == "exp":
        (inner,) = term.args[0].args
        return equal(scope, term, inner, axiom("log_of_exp", inner))
    return None


def test_rewriting_goes_under_folds_and_into_formulas():
    def claim(wrap):
        total = fold("sum", i, 0, n, wrap(make("index", x, i)) ** 2)
        return wrap(wrap(total) + a) <= build("sin", wrap(b))

    scope = scope_of(n >= 1)
    found = rewritten(scope, claim(lambda term: build("log", build("exp", term))), cancel_logs)
    assert found.after is claim(lambda term: term)
    assert theorem(scope, found.proof).goal == scope.goal(eq(found.before, found.after))
    assert theorem(scope, found.proof).trusts == ()


@pytest.mark.parametrize(
    "claim",
    [
        a * build("exp", c) / (1 + b**2) > 0,
        build("sqrt", a) + build("abs", c) > 0,
        a**c * b**2 >= 0,
        build("cosh", c) * a**3 > 0,
    ],
)
def test_signs_are_evident(claim):
    scope = scope_of(a > 0)
    assert theorem(scope, scope.evident(claim)).goal.covers(scope.goal(claim))


@pytest.mark.parametrize("claim", [a * b > 0, b**2 > 0, a + b >= 0, b**3 >= 0, a / b**2 > 0, -2 * a >= 0])
def test_a_false_side_condition_has_no_proof(claim):
    assert scope_of(a > 0).holds(claim) is None


def test_an_axiom_needs_its_side_conditions():
    scope = scope_of(a > 1)
    assert theorem(scope, scope.apply(axiom("exp_of_log", a - 1))).goal.assumptions == (a > 1,)
    assert scope.apply(axiom("exp_of_log", a - 2)) is None


def test_a_false_promise_is_rejected():
    with pytest.raises(Rejected):
        theorem(scope_of(), follows(Goal((a > 0,), a * b > 0)))


def test_a_gap_needs_a_listed_method():
    with pytest.raises(Rejected):
        scope_of().context.session.checked(gap(Goal((), a > 0), "obvious"), Deadline(60), "z3")


def test_multipliers_are_found_below_nested_divisors():
    divisor = 1 + a / b
    scope = scope_of()
    found = combination_of(eq(c * (a + b), b), [eq(c / divisor, 1 / divisor**2)], scope.context.forms)
    assert {ne(b, 0), ne(divisor, 0)} <= set(found.conditions)
    assert theorem(scope, found.proof).trusts == ()


def test_a_library_lemma_is_checked_from_its_stored_proof():
    scope = scope_of(c > 0)
    found = theorem(scope, scope.apply(lemma("am-gm-2", {"a": c, "b": c**2})))
    assert found.goal.assumptions == (c > 0,)
    assert not any(item.startswith(("theorem:", "method:")) for item in found.trusts)


def test_a_deferred_step_is_built_once_and_only_when_it_is_checked():
    scope, calls = scope_of(a > 1), []

    def derive():
        calls.append(1)
        return deferred(scope.goal(a >= 1), lambda: scope.deduce(a > 1))

    step = deferred(scope.goal(a > 0), derive)
    assert not calls
    assert theorem(scope, step).goal == theorem(scope_of(a > 1), step).goal == step.goal
    assert calls == [1]


def test_a_false_deferred_step_is_rejected():
    scope = scope_of(a > 1)
    with pytest.raises(Rejected):
        theorem(scope, deferred(scope.goal(a > 2), lambda: scope.deduce(a > 0)))
