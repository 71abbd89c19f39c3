"""Block matrices, as sums of products with the selectors `[I 0]` and `[0 I]`."""

from contextlib import suppress
from functools import partial

from .....spec.language.core.algebra import conjuncts, eq, ne
from .....spec.language.core.terms import TRUE, Term, make
from ....kernel.axioms.spectra import selectors
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import axiom, follows, told
from ..laws import inverses
from ..laws.equality import combined, equal, mapped, plus, times, transposed, zero_like
from ..laws.inverses import det, eye_like
from .known import Known, Unproved, by_naming, cited, onward, parts_with

_STACKS = ("vstack", "hstack")
_SHARE = 0.6
_SELECTORS = "A block matrix is a sum of its blocks, each between selectors such as `[I 0]`."
_DETERMINANT = "The determinant of a block matrix is that of one corner times that of its Schur complement."
_DEFINITE = "A symmetric block matrix with a pd corner is psd, or pd, just if the Schur complement is."


def prove(goal: Goal, context: Context) -> Proof | None:
    known = Known(goal, context)
    for fact in (goal.conclusion, *goal.assumptions):
        if fact.op in ("psd", "pd") and _is_two_by_two(fact.args[0]):
            with suppress(Unproved):
                _relate_complements(known, fact)
    if known.goal != goal and (proof := _without_blocks(known)):
        return told(proof, "Schur complement", _DEFINITE)
    return known.closing(_by_selectors(known.goal, context))


def _relate_complements(known: Known, fact: Term) -> None:
    (a, b), (c, d) = (row.args for row in fact.args[0].args)
    parts, is_assumed = {"A": a, "B": b, "C": c, "D": d}, fact in known.goal.assumptions
    if is_assumed:
        known.add(cited(f"corners-{fact.op}", **parts))
    for corner, name in ((a, "schur"), (d, "lower-schur")):
        # The block matrix says nothing of use here, and would slow each side condition down.
        plain = Known(_plain(known.goal, TRUE), known.context)
        if known.add(plain.shows(make("pd", corner))) and known.add(plain.shows(eq(c, transposed(b)))):
            law = cited(f"{name}-{fact.op}", **parts)
            if known.add(law) and is_assumed:
                known.add(follows(known.goal.showing(conjuncts(law.goal.conclusion)[-1].args[1])))


def _plain(goal: Goal, conclusion: Term) -> Goal:
    return Goal(tuple(fact for fact in goal.assumptions if not parts_with(_STACKS, fact)), conclusion)


def _without_blocks(known: Known) -> Proof | None:
    goal, claim = known.goal, known.goal.conclusion
    wordings = [claim, *(fact.args[1] for fact in goal.assumptions if fact.op == "eq" and fact.args[0] is claim)]
    for wording in (x for x in wordings if not parts_with(_STACKS, x)):
        if proof := onward(_plain(goal, wording), known.context, _SHARE):
            return known.closing(follows(goal, proof))
    return None


def _by_selectors(goal: Goal, context: Context) -> Proof | None:
    known = Known(goal, context)
    for stack in parts_with(_STACKS, *goal.terms):
        known.add(axiom("blocks", stack))
    stacks = parts_with(_STACKS, *known.goal.terms)
    squares = [x for x in stacks if det(x) in parts_with(("det",), *goal.terms) and _is_two_by_two(x)]
    for square in squares:
        _relate_determinants(known, square, stacks)
    # A determinant that is known needs no selectors.
    if squares and (proof := known.by_naming(map(det, squares), partial(_if_plain, context=context))):
        return told(proof, "Schur complement", _DETERMINANT)
    proof = known.by_naming(stacks)
    return proof and told(proof, "blocks", _SELECTORS, *[_DETERMINANT] * bool(squares))


def _if_plain(goal: Goal, context: Context) -> Proof | None:
    claim = goal.conclusion
    return None if parts_with(_STACKS, claim) else onward(_plain(goal, claim), context, _SHARE)


def _is_two_by_two(stack: Term) -> bool:
    """With square blocks on the diagonal, and both rows cut at one place."""
    if stack.op != "vstack" or any(row.op != "hstack" for row in stack.args):
        return False
    (a, _), (c, d) = (row.args for row in stack.args)
    return a.shape[0] is a.shape[1] is c.shape[1] and d.shape[0] is d.shape[1]


def _relate_determinants(known: Known, square: Term, stacks: list[Term]) -> None:
    """`[[A, B], [K @ A, D]]` is `[[I, 0], [K, D - K @ B]] @ [[A, B], [0, I]]`, and likewise from the other corner."""
    (a, b), (c, d) = (row.args for row in square.args)
    p, q = selectors(a.shape[0], d.shape[0])

    def shows(claim: Term) -> Proof | None:
        goal = Goal(tuple(x for x in known.goal.assumptions if x.op == "eq" or not parts_with(_STACKS, x)), claim)
        return by_naming(goal, stacks, lambda x: Known(x, known.context).shows(x.conclusion))

    for a, b, c, d, p, q in ((a, b, c, d, p, q), (d, c, b, a, q, p)):  # noqa: B020
        if known.add(shows(eq(c, zero_like(c)))):
            ratio, rest = zero_like(c), d
        elif known.add(shows(ne(det(a), 0))):
            ratio = times(c, make("inv", a))
            rest = plus(d, -times(ratio, b))
        else:
            continue
        factors, values = [], []
        for own, other, corner, side in ((q, p, rest, ratio), (p, q, a, b)):
            change = plus(times(plus(corner, -eye_like(corner)), own), times(side, other))
            swapped = inverses.commuted_det(transposed(own), change)
            factors.append(swapped.before.args[0])
            if (same := shows(eq(swapped.after.args[0], corner))) is None:
                return
            small = mapped(det, equal(swapped.after.args[0], corner, same))
            values.append(combined(swapped.before, small.after, swapped, small))
        if (same := shows(eq(square, times(*factors)))) is not None:
            whole, product = mapped(det, equal(square, times(*factors), same)), mapped(lambda x, y: x * y, *values)
            known.add(combined(det(square), product.after, whole, inverses.det_of_product(*factors), product).proof)
