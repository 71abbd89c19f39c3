"""Calculating with equations. Terms with one normal form in the kernel count as the same, and need no step."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from .....spec.language.core.algebra import add, and_, eq, implies, ite, mul, swap
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import ONE, TRUE, Operand, Term, as_term, make
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.equations import Equation, unchanged
from ....toolkit.folds import Loop, equal_folds, nested
from ....toolkit.sequents import conditional, hence, law
from ....toolkit.steps import axiom
from .monomials import indicator
from .scope import SumScope

Derivation = Callable[[], Equation]


class Rewriting(NamedTuple):
    """A term's new form. The equation is derived only if it is asked for."""

    after: Term
    why: Derivation


def formal(before: Term, after: Term) -> Equation:
    """The two have the same normal form in the kernel."""
    return unchanged(before)._replace(after=after)


def is_formal(equation: Equation) -> bool:
    return equation.proof.goal.conclusion is TRUE


def shown(before: Term, after: Term, *premises: Proof) -> Equation:
    return formal(before, after) if before is after else Equation(before, after, hence(eq(before, after), *premises))


def combined(before: Term, after: Term, *parts: tuple[Operand, Equation]) -> Equation:
    """The sum of these multiples of equations between numbers."""
    live = [(as_term(weight), equation.proof) for weight, equation in parts if not is_formal(equation)]
    if not live or before is after:
        return formal(before, after)
    if len(live) == 1 and live[0][0] is ONE:
        return Equation(before, after, live[0][1])
    multiples = tuple((weight, proof.goal.conclusion) for weight, proof in live)
    step = Proof(Goal(tuple(equation for _, equation in multiples), eq(before, after)), "identity", multiples)
    return shown(before, after, *(proof for _, proof in live), step)


def through(*chain: Equation) -> Equation:
    """Each starts where the one before it ends."""
    return combined(chain[0].before, chain[-1].after, *((1, equation) for equation in chain))


def flipped(equation: Equation) -> Equation:
    return combined(equation.after, equation.before, (-1, equation))


def added(*parts: tuple[Operand, Equation]) -> Equation:
    return combined(add(*(k * x.before for k, x in parts)), add(*(k * x.after for k, x in parts)), *parts)


def multiplied(*factors: Equation) -> Equation:
    before, after = [factor.before for factor in factors], [factor.after for factor in factors]
    parts = ((mul(*after[:k], *before[k + 1 :]), factor) for k, factor in enumerate(factors) if not is_formal(factor))
    return combined(mul(*before), mul(*after), *parts)


def applied(op: str, *arguments: Equation) -> Equation:
    """An operator that binds no variable, at equal arguments."""
    before, after = make(op, *(part.before for part in arguments)), make(op, *(part.after for part in arguments))
    if all(map(is_formal, arguments)):
        return formal(before, after)
    rule = conditional(axiom("equal_arguments", before, after))
    return shown(before, after, *(part.proof for part in arguments), rule)


def replaced(
    term: Term, equations: Sequence[Equation], put: Callable[[Term, Mapping[Term, Term]], Term] = swap
) -> Equation:
    """The term with the right side of each equation `put` for its left."""
    after = put(term, {part.before: part.after for part in equations})
    holes = {fresh("h", x.before.kind if x.before.kind == x.after.kind else "real"): x for x in equations}
    pattern = put(term, {part.before: hole for hole, part in holes.items()})
    holes = {hole: part for hole, part in holes.items() if hole in pattern.free}
    if all(map(is_formal, holes.values())):
        return formal(term, after)
    old, new = tuple((h, x.before) for h, x in holes.items()), tuple((h, x.after) for h, x in holes.items())
    rule = conditional(axiom("congruence", pattern, old, new))
    return shown(term, after, *(part.proof for part in holes.values()), rule)


def summed_over(loops: Sequence[Loop], equation: Equation) -> Equation:
    """The sums of both sides of an equation that holds for indices in range."""
    for loop in reversed(loops):
        before, after, proof = equation
        proof = proof if is_formal(equation) else equal_folds("sum", loop, before, after, proof)
        equation = Equation(nested([loop], before), nested([loop], after), proof)
    return equation


def as_filter(scope: SumScope, conditions: Sequence[Term], equation: Equation, known: Sequence[Proof] = ()) -> Equation:
    """`x if case else 0` is y times the indicators of the conditions, if `x == y` in that case.

    The case is that the conditions hold, and what is `known`.
    """

    def statement(x: Term, y: Term, case: Term, *parts: Term) -> Term:
        given = and_(eq(case, and_(*parts)), implies(case, eq(x, y)))
        return implies(given, eq(ite(case, x, 0), mul(*map(indicator, parts), y)))

    case = and_(*conditions, *(proof.goal.conclusion for proof in known))
    rule = law(statement, equation.before, equation.after, case, *conditions)
    after = mul(*map(indicator, conditions), equation.after)
    return shown(ite(case, equation.before, 0), after, *known, scope.implication(case, equation.proof), rule)
