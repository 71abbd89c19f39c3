"""Open the goal, use its quantifiers at the points that it mentions, and hand on what is left."""

from collections.abc import Iterator

from ....spec.language.core.algebra import build, disjuncts
from ....spec.language.core.terms import NUMERIC, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.abstraction import Abstraction
from ...toolkit.informed import Informed
from ...toolkit.instances import BOUNDS
from ...toolkit.opening import introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.scope import by_solver
from ...toolkit.steps import follows, told

_SHARES = 16  # of the amount by which the goal would fail, each supremum and infimum may use one


def introduce(goal: Goal, context: Context) -> Proof | None:
    """Show it for arbitrary values of what it says of all, so that every method may take the rest."""
    claim = goal.conclusion
    if claim.op == "eq" and claim.args[0].kind == "bool":
        first, second = claim.args
        ways = context.prove_all([goal.assuming(first).showing(second), goal.assuming(second).showing(first)])
        return told(follows(goal, *ways), "both directions", "Each side implies the other.") if ways else None
    plain = introduced(goal)
    proof = None if plain == goal else context.prove(plain)
    return proof and restated(goal, proof)


def as_it_stands(goal: Goal, context: Context) -> Proof | None:
    """Take each value of a function as an unknown. Most conditions of definedness need no more."""
    abstraction = Abstraction(goal, context.forms)
    if abstraction.goal.has_functions or abstraction.goal.conclusion in abstraction.values:
        return None
    proof = context.prove(abstraction.goal)
    return proof and abstraction.restored(proof)


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = introduced(goal)
    attempts = list(dict.fromkeys(_informed(plain)))
    for informed in attempts:
        if proof := _by_solver(informed.goal, context):
            return _told(goal, informed, proof)
    for informed in attempts[:1]:
        if informed.facts and (proof := as_it_stands(informed.goal, context)):
            return _told(goal, informed, proof)
    return None


def _informed(goal: Goal) -> Iterator[Informed]:
    """With more and more instances."""
    tolerance = _tolerance(goal.conclusion) if not goal.operators.isdisjoint(BOUNDS) else None
    yield (first := Informed(goal, tolerance=tolerance))
    if (second := Informed(goal, rounds=4, tolerance=tolerance)).facts[len(first.facts) :]:
        yield second


def _tolerance(claim: Term) -> Term | None:
    """A small part of the amount by which a comparison fails, if it does."""
    last = disjuncts(claim)[-1:]
    if not last or last[0].op not in ("le", "eq") or last[0].args[0].kind not in NUMERIC or last[0].args[0].shape:
        return None
    excess = last[0].args[0] - last[0].args[1]
    return (excess if last[0].op == "le" else build("abs", excess)) / _SHARES


def _by_solver(goal: Goal, context: Context) -> Proof | None:
    """In normal form, where the solver sees that two arguments or products are the same."""
    abstraction = Abstraction(goal, context.forms)
    *facts, claim = map(context.forms.formula, abstraction.goal.terms)
    proof = by_solver(Goal(tuple(facts), claim), context) or by_solver(goal, context)
    if proof is None or proof.goal == goal:
        return proof
    return abstraction.restored(Proof(abstraction.goal, "normal_form", (), (proof,)))


def _told(goal: Goal, informed: Informed, proof: Proof) -> Proof:
    return restated(
        goal, told(informed.restored(proof), "instantiation", "Use the assumptions at the points that occur.")
    )
