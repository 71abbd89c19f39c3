"""Sums of fractions and radicals, replaced by a bound that is simpler and still strong enough.

The bounds come from Hölder's inequality, from Minkowski's, or from tangent planes at a point of equality.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import permutations, product

from ....spec.language.core.algebra import add, and_, build, eq, linear_parts, mul, not_, substitute
from ....spec.language.core.calculus import derivative
from ....spec.language.core.terms import ONE, ZERO, Term, make, variables
from ....spec.language.meaning.evaluate import evaluate
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import divisors
from ...toolkit.scheduler import Context
from ...toolkit.signs import cancelling
from ...toolkit.steps import by_substitution, follows, told, untold
from .arguments import in_turn
from .classical import minkowski
from .from_goal import exponent_of
from .holder import by_cyclic_holder, by_holder
from .inequalities import is_plausible
from .sums import Candidate, Sum, radical_index

_MAX_TERMS = 12
_MAX_PAIRED = 4
_QUICK = ("identity", "signs")
_FINISHERS = (*_QUICK, "z3", "squares", "orderings", "fewer variables")


def prove(goal: Goal, context: Context) -> Proof | None:
    # Weights may vanish with a variable, so the points where one is 0 may have to be taken apart.
    weak = [x for x in variables(goal.conclusion) if (x >= 0) in goal.assumptions and (x > 0) not in goal.assumptions]
    inside = goal.assuming(*(x > 0 for x in weak))
    is_retry = False
    for candidate in _candidates(inside, context):
        context.check()
        for region in dict.fromkeys((goal, inside)):
            if is_plausible(region.assuming(*candidate.guards).showing(candidate.main), context):
                proof, is_retry = _by_candidate(region, candidate, context, is_retry=is_retry), True
                if proof and (region == goal or (proof := _with_edges(goal, weak, proof, context))):
                    return told(proof, "bounding a sum", candidate.step)
    return None


def _candidates(goal: Goal, context: Context) -> Iterator[Candidate]:
    """The simplest first. The search for weights starts only if none of the usual choices works."""
    sums, differences = _sums(goal)
    usual = [*product(sums, (_by_minkowski, _by_tangents, by_holder)), *product(differences, [_by_tangents])]
    for attempts in (usual, product(sums, [by_cyclic_holder])):
        candidates = list[Candidate]()
        for total, rule in attempts:
            with suppress(TooLarge):
                candidates += rule(total, context)
        yield from sorted(candidates, key=lambda candidate: candidate.main.size)


def _sums(goal: Goal) -> tuple[list[Sum], list[Sum]]:
    """The awkward terms of each side, and the ways to pair those of one side with those of the other."""
    low, high = goal.conclusion.args
    parts = linear_parts(high - low)
    above, below = (
        [mul(abs(c), part) for part, c in parts.items() if c * direction > 0 and _is_awkward(part)]
        for direction in (1, -1)
    )
    sums = [Sum(goal, terms, side) for side, terms in ((1, above), (-1, below)) if 2 <= len(terms) <= _MAX_TERMS]
    pairings = permutations(below) if 2 <= len(above) == len(below) <= _MAX_PAIRED else ()
    return sums, [Sum(goal, [a - b for a, b in zip(above, others, strict=True)], 1) for others in pairings]


def _by_candidate(goal: Goal, candidate: Candidate, context: Context, *, is_retry: bool) -> Proof | None:
    guarded = goal.assuming(*candidate.guards)
    if (law := candidate.law()) is None:
        return None
    # The main inequality needs the most time. But a side condition that fails tends to do so for every candidate.
    conditions = sorted(
        law.goal.assumptions, key=lambda x: (x in candidate.termwise, (x is candidate.main) == is_retry)
    )
    subgoals = [*map(goal.showing, candidate.guards), *map(guarded.showing, conditions)]
    if not all(is_plausible(subgoal, context) for subgoal in subgoals):
        return None
    premises = []
    for subgoal in subgoals:
        proof = context.prove(subgoal, context.left * 0.4, only=_QUICK)
        if (proof := proof or context.prove(subgoal, context.left * 0.7, only=_FINISHERS)) is None:
            return None
        is_worth_printing = subgoal.conclusion is candidate.main or subgoal.conclusion in candidate.termwise
        premises.append(proof if is_worth_printing else untold(proof))
    return follows(goal, follows(goal.showing(law.goal.conclusion), *premises, law))


def _with_edges(goal: Goal, weak: Sequence[Term], inside: Proof, context: Context) -> Proof | None:
    edges = []
    for x in weak:
        if (proof := context.prove(goal.where({x: 0}))) is None:
            return None
        vanishes = follows(Goal((x >= 0, x <= 0), eq(x, 0)))
        edges.append(follows(goal.assuming(x <= 0), vanishes, by_substitution(goal, {x: ZERO}, proof)))
    return in_turn(goal, [*edges, inside])


def _is_awkward(term: Term) -> bool:
    return bool(term.free) and (radical_index(term) > 1 or bool(divisors(term)))


def _by_minkowski(total: Sum, context: Context) -> Iterator[Candidate]:
    """A sum of k-norms is at least the k-norm of the sum."""
    k, rows = radical_index(total.terms[0]), []
    for term in total.terms if total.direction > 0 and k > 1 else ():
        factors = list(term.args if term.op == "mul" else (term,))
        root = next((x for x in factors if exponent_of(x) == Fraction(1, k) and x.args[0].op == "add"), None)
        if root is None:
            return
        factors.remove(root)
        entries = [x.args[0] if exponent_of(x) == k else build("pow", x, Fraction(1, k)) for x in root.args[0].args]
        if any(x.free and radical_index(x) > 1 for x in entries):
            return
        rows.append([term, *(mul(*factors, x) for x in entries)])
    if len({len(row) for row in rows}) == 1:
        norm = add(*(add(*column) ** k for column in list(zip(*rows, strict=True))[1:]))

        def law() -> Proof | None:
            proof = minkowski(k, rows, partial(context.prove, only=_FINISHERS))
            return proof and total.by_power(k, norm, ONE, proof)

        step = f"By Minkowski's inequality, `{total.whole**k >= norm}`."
        yield Candidate(step, total.main(k, norm, ONE), law, total.guards(k))


def _by_tangents(total: Sum, context: Context) -> Iterator[Candidate]:
    """Compare each term with its tangent plane, at a point where all variables are equal and so are the sides."""
    claim, unknowns = total.goal.conclusion, variables(total.goal.conclusion)
    count, direction = len(unknowns), total.direction
    for value in dict.fromkeys(Fraction(top, bottom) for top, bottom in ((1, 1), (1, count), (1, 2), (2, 1), (0, 1))):
        point = dict.fromkeys(unknowns, value)
        facts = [fact for fact in total.goal.assumptions if fact.free <= set(unknowns) and (value or fact.op != "lt")]
        with suppress(Undefined, CannotTell):
            if evaluate(substitute(and_(*facts, eq(*claim.args)), point), {}):
                planes = [
                    substitute(term, point) + add(*(_slope(term, x, point) * (x - value) for x in variables(term)))
                    for term in total.terms
                ]
                each = [make("le", *pair[::direction]) for pair in zip(planes, total.terms, strict=True)]
                main = make(claim.op, *(total.bound, add(*planes))[::direction])
                used = [fact for fact in (not_(claim), main, *each) if fact.op == "lt" or len(set(fact.args)) > 1]
                law = partial(cancelling, claim, [(1, 1, [fact]) for fact in used])
                step = f"Compare each term with its tangent plane where every variable is `{value}`."
                yield Candidate(step, main, law, termwise=each)
                return


def _slope(term: Term, variable: Term, point: dict[Term, Fraction]) -> Term:
    slope = substitute(derivative(term, variable), point)
    evaluate(slope, {})  # raises where there is no tangent
    return slope
