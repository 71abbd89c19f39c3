"""A contradiction among facts that are linear over the parameters: parametric linear programming.

The simplex method picks the facts at a sample. Elimination then gives their multipliers as polynomials in the
parameters. Where one of these may be negative, that region gets a sample of its own.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

from ....spec.language.core.algebra import and_, ne, not_, or_
from ....spec.language.core.terms import FALSE, TRUE, Term
from ...kernel.goals import Goal
from ...kernel.polynomials import UNIT, Polynomial, atoms_in, by_powers, combination, from_flint, product, to_flint
from ...kernel.proof import Proof
from ...toolkit.arithmetic.simplex import cancelling
from ...toolkit.deferred import Lazy
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed, conditional, hence
from .facts import Fact, Summand, certified, is_constant, shown
from .parameters import Parameters, is_plain

_MAX_REGIONS = 4
_SCALAR_SECONDS = 1.0

_ONE_IS_POSITIVE = Fact(UNIT, "lt", Lazy(lambda: Proof(Goal((), TRUE), "cut")))


class Refutation(NamedTuple):
    proof: Proof  # of false
    ideas: frozenset[str]


def refuted(facts: Sequence[Fact], parameters: Parameters) -> Refutation | None:
    context, region = parameters.context, parameters
    cases: list[Proof] = []
    doubts: list[Term] = []
    ideas = frozenset[str]()
    for _ in range(_MAX_REGIONS):
        used = _support([_ONE_IS_POSITIVE, *facts], region)
        weights = _multipliers(used, region)
        if weights is None:
            return None
        conditions, summands = _conditions(used, weights, context)
        divisors = [ne(x.args[1], 0) for fact in used for x in _reciprocals(fact.polynomial, region)]
        signs = {claim: parameters.scope.holds(claim) for claim in (*conditions, *divisors)}
        doubt = and_(*(claim for claim, proof in signs.items() if proof is None))
        if doubt in doubts:
            break
        clash = certified(context.forms, FALSE, summands, {}, list(map(assumed, divisors)))
        cases.append(hence(FALSE, *filter(None, signs.values()), clash))
        ideas = ideas.union(*(fact.ideas for fact in used))
        if doubt is TRUE:
            return Refutation(cases[-1], ideas)
        doubts.append(doubt)
        if cover := parameters.scope.holds(or_(*doubts)) if len(doubts) > 1 else _by_other_methods(doubt, parameters):
            return Refutation(hence(FALSE, cover, *map(conditional, cases, doubts)), ideas)
        region = region.assuming(not_(next(claim for claim, proof in signs.items() if proof is None)))
    return None


def _by_other_methods(claim: Term, parameters: Parameters) -> Proof | None:
    """For what z3 does not know, such as the signs of logarithms and powers."""
    goal = parameters.scope.goal(claim)
    if not all(map(is_plain, goal.terms)) or goal.operators.isdisjoint({"exp", "log", "pow", "sqrt"}):
        return None
    return parameters.context.prove(goal, _SCALAR_SECONDS)


def _support(facts: Sequence[Fact], parameters: Parameters) -> list[Fact]:
    """A few facts that contradict one another at the sample, a strict one first."""
    columns = [(fact, sign) for fact in facts for sign in ((1, -1) if fact.op == "eq" else (1,))]
    rows = [(combination([(sign, parameters.sampled(fact.polynomial))]), fact.op == "lt") for fact, sign in columns]
    used = dict.fromkeys(columns[place][0] for place in sorted(cancelling(rows, parameters.context.check)))
    return sorted(used, key=lambda fact: (fact.op != "lt", fact is _ONE_IS_POSITIVE))


def _reciprocals(polynomial: Polynomial, parameters: Parameters) -> list[Term]:
    return parameters.context.forms.reciprocals({tuple(filter(parameters.has, m)): x for m, x in polynomial.items()})


def _multipliers(facts: Sequence[Fact], parameters: Parameters) -> list[Polynomial] | None:
    """Polynomials without a common factor by which the facts add up to 0. The first is positive at the sample."""
    forms, columns = parameters.context.forms, list[dict[Any, Polynomial]]()
    for number, fact in enumerate(facts):
        polynomial, scale = fact.polynomial, UNIT
        while reciprocals := _reciprocals(polynomial, parameters):
            ((atom,),) = forms.number(reciprocals[0])
            powers = len(by_powers(polynomial, atom)) - 1
            scale = product(scale, *[forms.number(reciprocals[0].args[1])] * powers)
            polynomial = forms.cleared(polynomial, reciprocals[0])
        columns.append({**parameters.split(polynomial), number: scale})  # the last entry tracks the combination
    atoms = sorted({atom for column in columns for entry in column.values() for atom in atoms_in(entry)}) or [0]
    pivots: list[tuple[Any, dict[Any, Any]]] = []
    for column in ({key: to_flint(entry, atoms) for key, entry in own.items()} for own in columns):
        for key, other in pivots:
            parameters.context.check()
            column = _eliminated(column, other, key) if key in column else column
        if (pivot := next((key for key in column if isinstance(key, tuple)), None)) is not None:
            pivots.append((pivot, column))
            continue
        weights = [from_flint(column[k], atoms) if k in column else {} for k in range(len(facts))]
        side = parameters.value(weights[0])
        return [combination([(1 if side > 0 else -1, weight)]) for weight in weights] if side else None
    return None


def _eliminated(column: dict[Any, Any], other: dict[Any, Any], key: Any) -> dict[Any, Any]:
    entries = {k: column.get(k, 0) * other[key] - other.get(k, 0) * column[key] for k in column | other}
    entries = {k: entry for k, entry in entries.items() if entry}
    common = reduce(lambda a, b: a.gcd(b), entries.values())
    return {k: entry / common for k, entry in entries.items()}


def _conditions(
    facts: Sequence[Fact], weights: Sequence[Polynomial], context: Context
) -> tuple[list[Term], list[Summand]]:
    """The signs that the multipliers must have, and the summands, which assume them."""
    conditions, summands = [], list[Summand]()
    for fact, weight in ((fact, weight) for fact, weight in zip(facts, weights, strict=True) if weight):
        if fact.op == "eq" or is_constant(weight):
            summands.append((weight, [fact]))
        else:
            term = context.forms.term(weight)
            conditions.append(term > 0 if fact is facts[0] else term >= 0)
            summands.append((UNIT, [shown(context.forms, assumed(conditions[-1])), fact]))
    return conditions, summands
