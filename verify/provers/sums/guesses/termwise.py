"""Writing a target as one sum over one group's ranges, whose terms may each have the right sign.

Other sums are swapped, shifted, regrouped by a label, or spread by weights that add up to 1.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from itertools import product as choices
from typing import NamedTuple

import numpy as np

from .....spec.language.core.algebra import add, build, eq, fold, ite, mul, substitute, swap
from .....spec.language.core.binders import Fold, open_fold
from .....spec.language.core.terms import ONE, ZERO, Term, make, variables
from ....toolkit.instances import at, places_in
from ....toolkit.samples import TOLERANCE, Values, at_most
from ..rules.lemmas import Lemma, negative_term, summed
from ..rules.monomials import UNIT, Poly, merged, monomial_term, parted
from ..rules.normal import normaliser
from ..rules.scope import sums_in
from .survey import Group, Survey, comparisons_in
from .targets import is_sum, targets

_MAX_CHOICES = 8
_MAX_DENOMINATORS = (1, 2, 4, 6, 12, 60)


class Spread(NamedTuple):
    """`0 op body` at each index of the group would give the target, with the help of `companions`."""

    group: Group
    op: str
    body: Term
    constant: Term
    companions: tuple[Lemma, ...] = ()

    @property
    def even(self) -> Term:
        """With an equal share of the constant in each term."""
        count = mul(*(stop - start for start, stop in self.group.ranges))
        return self.body if self.constant is ZERO else self.body + self.constant / count


def spreads(survey: Survey) -> list[Spread]:
    found: dict[tuple[Term, Term, str], Spread] = {}
    for shallow in (True, False):
        for op, gap in targets(survey.prepared, shallow=shallow):
            ranges = [(a.args[1], a.args[2]) for monomial in gap for a, _ in monomial if is_sum(a)]
            groups = [*(survey.group((pair,)) for pair in ranges), *(g for g in survey.groups if len(g.loops) > 1)]
            for group in dict.fromkeys(groups):
                for spread in _spread(survey, group, op, gap):
                    found.setdefault((group.normal.of(spread.body), spread.constant, op), spread)
    return list(found.values())


def _spread(survey: Survey, group: Group, op: str, gap: Poly) -> Iterator[Spread]:
    # In a product of sums one is taken apart, and the others are constants.
    options = [[atom for atom, power in monomial if is_sum(atom) and power >= 1] or [ONE] for monomial in gap]
    for chosen in islice(choices(*options), _MAX_CHOICES):
        factors = [
            c * monomial_term(merged(m, [(a, -UNIT)] * (a is not ONE)))
            for a, (m, c) in zip(chosen, gap.items(), strict=True)
        ]
        constant = add(*(factor for factor, atom in zip(factors, chosen, strict=True) if atom is ONE))
        live = [(factor, atom) for factor, atom in zip(factors, chosen, strict=True) if atom is not ONE]
        ways = [_ways(survey, group, atom) for _, atom in live]
        for picks in islice(choices(*ways), _MAX_CHOICES) if live else ():
            body = add(*(factor * term for (factor, _), (term, _) in zip(live, picks, strict=True)))
            yield Spread(group, op, body, constant, tuple(lemma for _, lemmas in picks for lemma in lemmas))


def _ways(survey: Survey, group: Group, total: Term) -> list[tuple[Term, tuple[Lemma, ...]]]:
    """Terms at the group's index that add up to the sum, or nearly."""
    direct = group.body_of(total)
    if len(group.loops) > 1:
        return [] if direct is None else [(direct, ())]
    index, start, stop = group.loops[0]
    each = open_fold(total)
    found: list[tuple[Term, tuple[Lemma, ...]]] = []
    for label in _labels(survey, group, each):
        cell = ite(eq(label, index), swap(each.body, {label: index}), 0)
        found.append((fold("sum", each.index, each.start, each.stop, cell), ()))
    if direct is not None:
        found.insert(len(found) if any(place.op == "index" for _, place in places_in(each.body)) else 0, (direct, ()))
    elif (each.stop - each.start - stop + start).op == "num":
        shifts = dict.fromkeys((each.start - start, each.stop - stop))
        found += [(at(total, index + shift)[1], ()) for shift in shifts]
    if each.body.op == "sum" and each.body.args[1:3] == (start, stop):
        found.append((fold("sum", each.index, each.start, each.stop, at(each.body, index)[1]), ()))
    if not sums_in(each.body) and any(map(group.has_inner_sum, group.written)):
        own = survey.group(((each.start, each.stop),))
        for row in _unit_rows(survey, own, group):
            weight = at(substitute(row, {own.indices[0]: each.index}), index)[1]
            body = at(total, own.indices[0])[1]
            found.append(
                (
                    fold("sum", each.index, each.start, each.stop, weight * each.body),
                    (summed(own, eq(body * row, body)),),
                )
            )
    return found


def _labels(survey: Survey, group: Group, each: Fold) -> Iterator[Term]:
    """Entries of integer vectors that put each index of a sum into the group's range."""
    if not any(map(group.has_inner_sum, group.written)):
        return
    own, (start, stop) = survey.group(((each.start, each.stop),)), group.ranges[0]
    for vector in variables(*group.written):
        if vector.kind == "int" and len(vector.shape) == 1:
            label = make("index", vector, own.indices[0])
            if own.scope.holds(start <= label) and own.scope.holds(label < stop):
                yield make("index", vector, each.index)


def _unit_rows(survey: Survey, own: Group, group: Group) -> Iterator[Term]:
    """Sums over the group's range that are 1 at every index of `own`."""
    for fact in survey.scope.facts:
        if fact.op == "all" and fact.args[1:3] == own.ranges[0]:
            row = at(fact, own.indices[0])[1]
            if row.op == "eq" and ONE in row.args:
                yield from (side for side in row.args if is_sum(side) and side.args[1:3] == group.ranges[0])


def unit_weights(survey: Survey, group: Group) -> list[Term]:
    """Summands that are assumed to add up to 1, once scaled."""
    found = []
    for fact in survey.scope.facts:
        for total, value in (fact.args, fact.args[::-1]) if fact.op == "eq" else ():
            if is_sum(total) and not value.height and value is not ZERO and (body := group.body_of(total)) is not None:
                found.append(body / value)
    return found


def _claims(survey: Survey, spread: Spread) -> list[Term]:
    bodies = [spread.even]
    if spread.constant is not ZERO:
        bodies += [spread.body + spread.constant * weight for weight in unit_weights(survey, spread.group)]
        bodies.append(spread.body)
    return [build(op, 0, body) for body in bodies for op in dict.fromkeys((spread.op, spread.op.replace("lt", "le")))]


def _lemma(survey: Survey, group: Group, claim: Term) -> Lemma:
    return summed(group, claim, survey.places[:3] if survey.prepared.claim.op != "le" else ())


def direct(survey: Survey, found: list[Spread]) -> Iterator[Lemma]:
    for spread in found:
        for claim in _claims(survey, spread):
            if spread.group.samples.allows(claim):
                yield from (_lemma(survey, spread.group, claim), *spread.companions)


def nested(survey: Survey, found: list[Spread]) -> Iterator[Lemma]:
    """Where a term holds sums of its own, samples cannot judge it: it needs an argument of its own."""
    for spread in found:
        if spread.group.has_inner_sum(spread.body):
            yield from spread.companions
            yield from (summed(spread.group, claim) for claim in _claims(survey, spread))


def failing_terms(survey: Survey, found: list[Spread]) -> Iterator[Lemma]:
    """If a target fails, it fails at some index, and what is assumed of all indices may forbid that."""
    for spread in found:
        if not spread.group.has_inner_sum(spread.body):
            for sign in (1, -1) if spread.op == "eq" else (1,):
                yield negative_term(spread.group, sign * spread.even)


def with_multipliers(survey: Survey, found: list[Spread]) -> Iterator[Lemma]:
    """Subtract multiples of the assumed relations between sums, so that every term has the right sign."""
    normal = normaliser(survey.scope)
    relations = [fact for fact in survey.scope.facts if fact in comparisons_in(fact) and sums_in(fact)]
    for spread in found:
        group, columns = spread.group, []
        scales = [parted(monomial, group.moves)[1] for monomial in group.normal.expand(spread.body + spread.constant)]
        for relation in relations:
            for constraint in islice(_spread(survey, group, relation.op, normal.gap(relation)), 1):
                if relation.op == "eq" or not group.samples.allows(constraint.even >= 0):
                    columns += [(monomial_term(s) * constraint.even, relation.op) for s in dict.fromkeys([(), *scales])]
        if not columns:
            continue
        target, *values = group.values(spread.even, *(column for column, _ in columns))
        weights = _multipliers(target, values, [op == "eq" for _, op in columns], both_ways=spread.op == "eq")
        if weights is not None:
            body = spread.even - add(*(weight * column for weight, (column, _) in zip(weights, columns, strict=True)))
            for op in dict.fromkeys((spread.op, spread.op.replace("lt", "le"))):
                if group.samples.allows(claim := build(op, 0, body)):
                    yield from (_lemma(survey, group, claim), *spread.companions)


def _multipliers(target: Values, columns: list[Values], free: list[bool], *, both_ways: bool) -> list[Fraction] | None:
    """Small simple weights with `target >= sum(weight*column)` at every point. Only free ones may be negative."""
    from scipy.optimize import linprog

    table = np.column_stack([target, *columns])
    table = table[np.isfinite(table).all(axis=1)]
    table = table / (1 + np.abs(table).max(axis=1, keepdims=True))
    table = np.vstack([table, -table]) if both_ways else table
    if not len(table):
        return None
    bounds = [(0, None)] * len(free) + [(0, None if is_free else 0) for is_free in free]
    matrix = np.hstack([table[:, 1:], -table[:, 1:]])
    result = linprog(np.ones(len(bounds)), matrix, table[:, 0] + TOLERANCE, bounds=bounds)
    for limit in _MAX_DENOMINATORS if result.success else ():
        weights = [Fraction(x).limit_denominator(limit) for x in result.x[: len(free)] - result.x[len(free) :]]
        if any(weights) and at_most(table[:, 1:] @ np.array(weights, float), table[:, 0]):
            return weights
    return None
