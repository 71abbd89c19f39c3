"""Bring a goal to inequalities between numbers, and prove each from the facts at the points that occur."""

from collections.abc import Iterator
from functools import partial

from ....spec.language.core.algebra import conjuncts, eq, not_
from ....spec.language.core.functions import squared_norm
from ....spec.language.core.terms import FALSE, NUMERIC, ONE, ZERO, Term, subterms
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.gram import certify
from ...toolkit.gram.combinations import joined
from ...toolkit.gram.euclidean import square_sign, squared_in, zero_length
from ...toolkit.opening import introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told
from . import UNFOLDED

_MAX_CASES = 3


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
    if cases and (piece := next(_pieces(claim), None)) is not None:
        options = [goal.assuming(*facts) for facts in _options(piece)]
        if all(option != goal for option in options):
            return _from_all(goal, options, context, cases - 1, axiom("operator_facts", piece))
    return certify(goal, context, lambda case: prove(case, context, cases - 1) if cases else None)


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
    if short is None:
        return None
    vanishes = joined(zero_length(left - right), short)
    equation = vanishes.goal.conclusion
    return follows(goal, vanishes, Proof(Goal((equation,), goal.conclusion), "identity", ((ONE, equation),)))


def _pieces(claim: Term) -> Iterator[Term]:
    """Its extremes, and its absolute values on the smaller side that are not squared."""
    yield from (part for part in subterms(claim) if part.op in ("max", "min"))
    if claim.args and claim.args[0].op == "abs":
        yield claim.args[0]


def _options(piece: Term) -> list[tuple[Term, ...]]:
    if piece.op == "abs":
        (a,) = piece.args
        return [(a >= 0, eq(piece, a)), (a < 0, eq(piece, -a))]
    side = 1 if piece.op == "max" else -1
    return [(eq(piece, a), *(side * b <= side * a for b in piece.args if b is not a)) for a in piece.args]
