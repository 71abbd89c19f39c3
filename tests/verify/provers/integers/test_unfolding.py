"""The kernel accepts the derivation of every rewrite of random terms, and of every fact that may be offered."""

import random

import pytest
from checking import claim

from lemmata.spec.language.core.algebra import eq
from lemmata.spec.language.core.limits import deep_recursion
from lemmata.spec.language.core.terms import var
from lemmata.verify.kernel.goals import Goal
from lemmata.verify.kernel.statements import obligations
from lemmata.verify.provers.integers.unfolding.facts import row_facts, scalar_facts
from lemmata.verify.provers.integers.unfolding.fold_laws import sign_facts
from lemmata.verify.provers.integers.unfolding.rewriting import Rewriter
from lemmata.verify.toolkit.bounds import Bounds
from lemmata.verify.toolkit.budget import Deadline
from lemmata.verify.toolkit.folds import opened_with
from lemmata.verify.toolkit.scheduler import Context, Session
from lemmata.verify.toolkit.scope import Scope, Setting
from lemmata.verify.toolkit.sequents import hence
from lemmata.verify.toolkit.steps import follows

ROUNDS = 20
M, K = var("m", "int"), var("k", "int")


def random_sides(rng):
    def count():
        return f"{rng.choice(['m', 'm', 'm', 'k', '2*m', 'm + k', 'm - k', '-m', '0'])} + {rng.randint(-2, 2)}"

    def atom():
        base = rng.choice(["a", "a", "2", "4", "(1/2)", "(-1)", "(2*a)", "(a/3)", "(m + 1)", "m"])
        body = rng.choice(["x[i + 9]", "x[i + 10]", "i**2", "a", "a**(m - i)", "(x[i + 9] - m)**2", "1/(m + i)", "i*m"])
        fold = f"{rng.choice(['sum', 'sum', 'prod', 'max'])}({body} for i in range({count()}, {count()}))"
        others = [f"factorial({count()})", f"binomial({count()}, {count()})", f"({count()})//2", f"abs({count()})"]
        return rng.choice([f"{base}**({count()})"] * 3 + [fold] * 3 + others)

    return sides(f"{atom()} + {atom()}*{atom()} <= {atom()} + {atom()}")


def sides(text):
    statement = claim(text, m="int", k="int", a="real", b="real", x="real[24]").statement
    return obligations(statement)[-1].goal.conclusion.args


def check(session, given, conclusion, proof):
    assert set(proof.goal.assumptions) <= set(given)
    with deep_recursion():
        session.checked(follows(Goal(tuple(given), conclusion), proof), Deadline(60))


@pytest.mark.parametrize("spread", [False, True])
def test_rewrites_are_derived(spread):
    rng, session, derived = random.Random(spread), Session(()), 0
    for _ in range(ROUNDS):
        given = [rng.randint(-1, 2) <= M, K >= 0, *([K <= M] if rng.random() < 0.5 else [])]
        for change in Rewriter(given, lambda _, __: None, spread=spread).changes(random_sides(rng)):
            check(session, given, eq(change.before, change.after), change.proof)
            derived += change.derive is not None
    assert derived > ROUNDS


@pytest.mark.parametrize(
    "text",
    [
        "a**m + a**k + (-1)**m <= (a + 1)**m + exp(b)",
        "log(a) + log(b) + log(2) <= exp(a) + a**k",
        "factorial(m) % k + factorial(k) <= binomial(m, k) + 2**m + m**k",
    ],
)
def test_facts_about_scalars_are_derived(text):
    session, terms = Session(()), sides(text)
    facts = [*row_facts(terms), *scalar_facts(terms, (), Bounds(), rich=True)]
    assert len(facts) > 10
    for fact in facts:
        check(session, (), fact.formula, follows(Goal((), fact.formula), *fact.premises()))


@pytest.mark.parametrize(
    "fold",
    ["sum(1 + x[i]**2", "sum(-x[i]**2", "prod(1 + x[i]**2", "prod(1/(1 + x[i]**2)", "prod(x[i]**2", "prod(-1 - i**2"],
)
def test_signs_of_folds_are_derived(fold):
    session, index = Session(()), var("j", "int")
    inner = opened_with(sides(f"{fold} for i in range(k, m)) <= a")[0], index)
    scope = Scope((inner.start <= index, index < inner.stop), Setting(Context(session, Deadline(60))))
    facts = list(sign_facts(inner, scope.holds))
    assert len(facts) > 1
    for fact in facts:
        check(session, (), fact.formula, hence(fact.formula, *fact.premises()))
