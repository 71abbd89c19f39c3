"""Bring a goal to inequalities between numbers, and prove each from the facts at the points that occur."""

from collections.abc import Iterator
from functools import partial

from ....spec.language.core.algebra import conjuncts, eq, not_
from ....spec.language.core.functions import squared_norm
from ....spec.language.core.terms import FALSE, NUMERIC, ZERO, Term, operators, subterms
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.abstraction import Abstraction
from ...toolkit.gram import Knowledge, Reach, certify
from ...toolkit.gram.facts.knowledge import INTERPOLATION
from ...toolkit.gram.facts.literals import is_constant
from ...toolkit.gram.laws.euclidean import equal_arrays, square_sign, squared_in
from ...toolkit.opening import introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told
from . import UNFOLDED

_MAX_CASES = 5


def prove(goal: Goal, context: Context, cases: int = _MAX_CASES) -> Proof | None:
    """`cases` is how often it may still be split by the value of a constant, or of an absolute value or extreme."""
    plain = introduced(goal)
    proof = _opened(plain, context, cases)
    return proof and restated(goal, proof)


def _opened(goal: Goal, context: Context, cases: int) -> Proof | None:
    claim, recurse = goal.conclusion, partial(prove, context=context, cases=cases)
    if claim in goal.assumptions or FALSE in goal.assumptions or not conjuncts(claim):
        return follows(goal)
    if claim.op == "and":
        return _from_all(goal, [goal.showing(part) for part in claim.args], context, cases)
    if claim.op in UNFOLDED:
        proof = recurse(goal.showing(DEFINITIONS[claim.op](*claim.args)))
        return proof and follows(goal, proof, axiom("definition", claim))
    if claim.op == "not" and claim.args[0].op == "eq":
        return _from_all(goal, [Goal((*goal.assumptions, not_(claim)), FALSE)], context, cases)
    if claim.op == "eq" and claim.args[0].kind in NUMERIC:
        return _equation(goal, context, cases)
    if claim.op == "le" and claim.args[0] is ZERO and (v := squared_in(claim.args[1])) is not None:
        return told(follows(goal, square_sign(v)), "square", "A squared norm is not negative.")
    if claim.op not in ("le", "lt") and claim is not FALSE:
        return None
    for piece in _pieces(goal) if cases else ():
        options = [goal.assuming(*facts) for facts in _options(piece)]
        if goal not in options:
            return _from_all(goal, options, context, cases - 1, axiom("operator_facts", piece))
    proof = certify(goal, context, lambda case: prove(case, context, cases - 1) if cases else None)
    return proof or (_by_other_methods(goal, context) if not goal.operators.isdisjoint(("psd", "pd")) else None)


def _by_other_methods(goal: Goal, context: Context) -> Proof | None:
    """What is assumed of matrices is for the methods that know them. They get the plainest facts."""
    known = Knowledge(goal, context)
    known.extend(Reach.NEAR)
    facts = [fact for fact in known.facts() if fact.name != INTERPOLATION and "sqrt" not in operators(fact.claim)]
    abstraction = Abstraction(goal.assuming(*(fact.claim for fact in facts)), context.forms)
    proof = None if abstraction.goal.has_functions else context.prove(abstraction.goal)
    return proof and follows(goal, *(fact.proof() for fact in facts), abstraction.restored(proof))


def _from_all(goal: Goal, parts: list[Goal], context: Context, cases: int, *others: Proof) -> Proof | None:
    proofs = []
    for part in parts:
        if (proof := prove(part, context, cases)) is None:
            return None
        proofs.append(proof)
    return follows(goal, *others, *proofs)


def _equation(goal: Goal, context: Context, cases: int) -> Proof | None:
    left, right = goal.conclusion.args
    if not left.shape:
        return _from_all(goal, [goal.showing(left <= right), goal.showing(right <= left)], context, cases)
    short = prove(goal.showing(squared_norm(left - right) <= 0), context, cases) if len(left.shape) <= 2 else None
    return short and follows(goal, short, equal_arrays(left, right))


def _pieces(goal: Goal) -> Iterator[Term]:
    """The extremes in its conclusion and equations, and the absolute values that are constants or the smaller side."""
    claim = goal.conclusion
    for part in subterms(claim, *(fact for fact in goal.assumptions if fact.op == "eq")):
        if part.op in ("max", "min") or (part.op == "abs" and (is_constant(part) or part in claim.args[:1])):
            yield part


def _options(piece: Term) -> list[tuple[Term, ...]]:
    if piece.op == "abs":
        (a,) = piece.args
        return [(a >= 0, eq(piece, a)), (a < 0, eq(piece, -a))]
    side = 1 if piece.op == "max" else -1
    return [(eq(piece, a), *(side * b <= side * a for b in piece.args if b is not a)) for a in piece.args]
