"""Linear relations between the summands of a group, as samples suggest them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations

import numpy as np

from .....spec.language.core.algebra import add, eq
from .....spec.language.core.terms import ONE, Term
from ....toolkit.samples import Values, at_most, close
from ..rules.lemmas import Lemma, summed, vanishing
from ..rules.monomials import monomial_term
from .survey import Group, Survey

_RATIOS = tuple(map(Fraction, ("1/4", "1/2", "1", "2", "4")))


def fitted(target: Values, columns: Sequence[Values], terms: Sequence[Term]) -> Term | None:
    """A combination of the terms, with simple coefficients, whose values are the target's."""
    table = np.column_stack([target, *columns])
    table = table[np.isfinite(table).all(axis=1)]
    if len(table) < 2 * len(columns):
        return None
    table = table / (1 + np.abs(table).max(axis=1, keepdims=True))
    weights = [Fraction(x).limit_denominator(64) for x in np.linalg.lstsq(table[:, 1:], table[:, 0], rcond=None)[0]]
    if not close(table[:, 1:] @ np.array(weights, float), table[:, 0]).all():
        return None
    return add(*(weight * term for weight, term in zip(weights, terms, strict=True)))


def independent(group: Group) -> tuple[list[Term], list[Term]]:
    """Basic summands of which none is a combination of the others, and equations that give the rest."""
    terms = list(map(monomial_term, group.basic))
    values = dict(zip(terms, group.values(*terms), strict=True))
    kept, equations = [ONE], []
    for term in terms[1:]:
        if (combination := fitted(values[term], [values[other] for other in kept], kept)) is None:
            kept.append(term)
        else:
            equations.append(eq(term, combination))
    return kept, equations


def identities(survey: Survey) -> Iterator[Lemma]:
    for group in survey.groups:
        yield from (summed(group, equation) for equation in independent(group)[1])


def pairs(survey: Survey) -> Iterator[Lemma]:
    """Signs, one summand bounding a multiple of another, and one vanishing with another."""
    for group in survey.groups:
        terms = group.summands
        values = dict(zip(terms, group.values(*terms), strict=True))
        signs = {term: sign for term in terms for sign in (-1, 1) if at_most(0, sign * values[term])}
        yield from (summed(group, sign * term >= 0) for term, sign in signs.items() if term is not ONE)
        for small, large in permutations(terms, 2):
            unit, size = signs.get(large, 1) * large, signs.get(large, 1) * values[large]
            for sign in (signs[small],) if small in signs else (1, -1):
                ratio = next((r for r in _RATIOS if at_most(sign * values[small], float(r) * size)), None)
                if ratio is not None:
                    strict = not close(sign * values[small], float(ratio) * size).any()
                    yield summed(group, sign * small <= ratio * unit)
                    if strict and survey.prepared.claim.op != "le":
                        yield summed(group, sign * small < ratio * unit)
            zero = close(size, 0)
            if large in signs and zero.any() and small is not ONE and close(values[small][zero], 0).all():
                yield vanishing(group, unit, small)
