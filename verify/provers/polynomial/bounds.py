"""Sums of fractions and radicals, replaced by a bound that is simpler and still strong enough.

The bounds come from Hölder's inequality, from Minkowski's, or from tangent planes at a point of equality.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction

from ....spec.language.core.algebra import add, and_, build, eq, linear_parts, mul, substitute
from ....spec.language.core.calculus import derivative
from ....spec.language.core.terms import Term, variables
from ....spec.language.meaning.evaluate import evaluate
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import divisors
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .holder import Candidate, by_holder, exponent_of, radical_index, raised
from .inequalities import is_plausible

_MAX_TERMS = 12
_FINISHERS = ("identity", "signs", "z3", "squares", "orderings", "fewer variables")


def prove(goal: Goal, context: Context) -> Proof | None:
    low, high = goal.conclusion.args
    parts = linear_parts(high - low)
    candidates: list[Candidate] = []
    for direction in (1, -1):
        terms = [mul(abs(c), part) for part, c in parts.items() if c * direction > 0 and _is_awkward(part)]
        bound = add(*terms) - direction * (high - low)
        for rule in (_by_minkowski, _by_tangents, by_holder) if 2 <= len(terms) <= _MAX_TERMS else ():
            with suppress(TooLarge):
                candidates += rule(goal, terms, bound, direction)
    for step, conditions, main in sorted(candidates, key=lambda option: option[2].size):
        context.check()
        guards = [x for x in conditions if x.op == "not"]
        goals = [goal.showing(x) for x in guards]
        goals += [goal.assuming(*guards).showing(x) for x in (main, *conditions) if x.op != "not"]
        if all(is_plausible(subgoal, context) for subgoal in goals):
            premises = []
            for subgoal in goals:
                proof = context.prove(subgoal, context.left * 0.4, only=("identity", "signs"))
                if (proof := proof or context.prove(subgoal, context.left * 0.7, only=_FINISHERS)) is None:
                    break
                premises += [] if proof.method in ("arithmetic", "assumption") else [proof]
            else:
                return gap(goal, "bounding a sum", (step,), tuple(premises))
    return None


def _is_awkward(term: Term) -> bool:
    return bool(term.free) and (radical_index(term) > 1 or bool(divisors(term)))


def _by_minkowski(goal: Goal, terms: Sequence[Term], bound: Term, direction: int) -> Iterator[Candidate]:
    """A sum of k-norms is at least the k-norm of the sum."""
    k = radical_index(terms[0])
    rows, needs = [], list[Term]()
    for term in terms if direction > 0 and k > 1 else ():
        factors = list(term.args if term.op == "mul" else (term,))
        root = next((x for x in factors if exponent_of(x) == Fraction(1, k) and x.args[0].op == "add"), None)
        if root is None:
            return
        factors.remove(root)
        entries = [x.args[0] if exponent_of(x) == k else build("pow", x, Fraction(1, k)) for x in root.args[0].args]
        if any(x.free and radical_index(x) > 1 for x in entries):
            return
        needs += [mul(*factors) >= 0, eq(root.args[0], add(*(x**k for x in entries)))]
        needs += [x >= 0 for x in entries if k % 2]
        rows.append([mul(*factors, x) for x in entries])
    if len({len(row) for row in rows}) == 1:
        total = add(*(add(*column) ** k for column in zip(*rows, strict=True)))
        main = build(goal.conclusion.op, raised(bound, k, needs), total)
        yield f"By Minkowski's inequality, `{add(*terms) ** k >= total}`.", needs, main


def _by_tangents(goal: Goal, terms: Sequence[Term], bound: Term, direction: int) -> Iterator[Candidate]:
    """Compare each term with its tangent plane, at a point where all variables are equal and so are the sides."""
    unknowns = variables(goal.conclusion)
    count = len(unknowns)
    for value in dict.fromkeys(Fraction(top, bottom) for top, bottom in ((1, 1), (1, count), (1, 2), (2, 1), (0, 1))):
        point = dict.fromkeys(unknowns, value)
        facts = [fact for fact in goal.assumptions if fact.free <= set(unknowns)]
        with suppress(Undefined, CannotTell):
            if evaluate(substitute(and_(*facts, eq(*goal.conclusion.args)), point), {}):
                planes = [
                    substitute(term, point) + add(*(_slope(term, x, point) * (x - value) for x in variables(term)))
                    for term in terms
                ]
                sides = [(plane, term)[::direction] for plane, term in zip(planes, terms, strict=True)]
                main = build(goal.conclusion.op, *(bound, add(*planes))[::direction])
                step = f"Compare each term with its tangent plane where every variable is `{value}`."
                yield step, [low <= high for low, high in sides], main
                return


def _slope(term: Term, variable: Term, point: dict[Term, Fraction]) -> Term:
    slope = substitute(derivative(term, variable), point)
    evaluate(slope, {})  # raises where there is no tangent
    return slope
