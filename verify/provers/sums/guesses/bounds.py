"""What is known of each term, times another such fact or a factor of one sign, where that gives the goal's sums."""

from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

from .....spec.language.core.algebra import build, conjuncts, mul, not_, swap
from .....spec.language.core.terms import Term, subterms
from ....toolkit.samples import at_most, close
from ..rules.lemmas import Lemma, summed, vanishing
from ..rules.monomials import (
    UNIT,
    Monomial,
    Poly,
    is_indicator,
    merged,
    monomial_term,
    moving_part,
    raised,
    term_of,
)
from .survey import Group, Survey, comparisons_in

_MAX_BOUNDS = 20
_MAX_PAIRED = 9
_MAX_LEMMAS = 40


class Bound(NamedTuple):
    """`0 op term`."""

    op: str
    term: Term
    poly: Poly


def known_bounds(group: Group) -> list[Bound]:
    scope, summands = group.scope, [monomial_term(monomial) for monomial in group.basic]
    facts = [part for fact in scope.knowledge(*summands) for part in conjuncts(fact)]
    for atom in dict.fromkeys(atom for monomial in group.basic for atom, _ in monomial):
        if atom.op == "abs":
            facts += [atom.args[0] <= atom, -atom.args[0] <= atom]
        elif is_indicator(atom):
            facts.append(atom <= 1)
            for case, mark in ((atom.args[0], atom), (not_(atom.args[0]), 1 - atom)):
                facts += [mark * (case.args[1] - case.args[0]) >= 0] if case.op in ("lt", "le") else []
    found: dict[Term, Bound] = {}
    for fact in (fact for fact in facts if fact in comparisons_in(fact) and group.moves(fact)):
        sizes = [part for part in subterms(fact.args[0]) if part.op == "abs" and fact.op != "eq"][-1:]
        for form in (fact, *(swap(fact, {size: sign * size.args[0]}) for size in sizes for sign in (1, -1))):
            if form.op != "bool" and (poly := group.normal.gap(form)):
                found.setdefault(term_of(poly), Bound(form.op, term_of(poly), poly))
    present = {atom for monomial in group.basic for atom, _ in monomial}
    useful = [bound for bound in found.values() if any(atom in present for m in bound.poly for atom, _ in m)]
    return useful[:_MAX_BOUNDS]


def products(survey: Survey, *, new_sums: int = 0) -> Iterator[Lemma]:
    """`new_sums` is how many sums that the goal does not have a lemma may bring in."""
    for group in survey.groups:
        bounds = known_bounds(group)
        ordered = [bound for bound in bounds if bound.op != "eq" and len(bound.poly) > 1][:_MAX_PAIRED]
        factors: list[tuple[Bound, ...]] = [(bound,) for bound in bounds]
        factors += [] if new_sums else combinations_with_replacement(ordered, 2)
        count = 0
        for parts in factors:
            poly = parts[0].poly if len(parts) == 1 else group.normal.times(*(part.poly for part in parts))
            for multiplier in _multipliers(group, poly, new_sums):
                for lemma in _lemmas(group, parts, monomial_term(multiplier)) if count < _MAX_LEMMAS else ():
                    count += 1
                    yield lemma


def _multipliers(group: Group, poly: Poly, new_sums: int) -> Iterator[Monomial]:
    moving = list(dict.fromkeys(moving_part(monomial, group.indices)[0] for monomial in poly))
    atoms = {atom for monomial in group.basic for atom, power in monomial if power < 0}
    for multiplier in dict.fromkeys(merged(have, raised(part, -1)) for have in group.basic for part in moving):
        if all(power > 0 or atom in atoms for atom, power in multiplier):
            made = {m for part in moving for m in group.normal.times({part: UNIT}, {multiplier: UNIT})}
            if sum(moving_part(monomial, group.indices)[0] not in group.basic for monomial in made) == new_sums:
                yield multiplier


def _lemmas(group: Group, parts: tuple[Bound, ...], multiplier: Term) -> Iterator[Lemma]:
    body = mul(multiplier, *(part.term for part in parts))
    if parts[0].op == "eq":
        yield summed(group, build("eq", 0, body))
        return
    (values,) = group.values(multiplier)
    for sign in (1, -1):
        if at_most(0, sign * values) and (len(parts) > 1 or len(parts[0].poly) > 1 or multiplier.op == "num"):
            strict, touches = all(part.op == "lt" for part in parts), close(values, 0).any()
            yield summed(group, sign * body > 0 if strict and not touches else sign * body >= 0)
            if strict and touches:
                yield vanishing(group, sign * body, multiplier)


def include_sizes(survey: Survey) -> None:
    """Where the goal has absolute values, the absolute value of a product of entries may link its sums."""
    for group in survey.groups:
        if any(part.op == "abs" for part in subterms(*group.scope.facts, *group.summands, into_binders=True)):
            for monomial in list(group.basic):
                group.include(build("abs", monomial_term(monomial)), written=False)
