"""Triples of summands with `mixed**2 <= first*second`, for Cauchy-Schwarz."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

import numpy as np

from .....spec.language.core.algebra import build, mul, ne
from .....spec.language.core.terms import ONE, ZERO, Term
from ....toolkit.samples import at_most, close
from ..rules.lemmas import Lemma, cauchy_schwarz
from ..rules.monomials import Monomial, content, factor_term, indicator, merged, raised, scaled, term_of
from .comparisons import fitted, independent
from .survey import Group, Survey

Triple = tuple[Term, Term, Term]

_MAX_TRIPLES = 30


def among_summands(survey: Survey) -> Iterator[Lemma]:
    for group in survey.groups:
        yield from _lemmas(group, [*_completed(group), *_present(group)])


def with_new_sums(survey: Survey) -> Iterator[Lemma]:
    for group in survey.groups:
        triples = [*_quotients(group), *_centred(group)]
        for place in survey.places[:2] if len(group.loops) == 1 else ():
            others = indicator(ne(group.indices[0], place))
            triples += [(others * f, others * g, others * h) for f, g, h in _completed(group)]
        yield from _lemmas(group, triples)


def _lemmas(group: Group, triples: list[Triple]) -> Iterator[Lemma]:
    for first, second, mixed in list(dict.fromkeys(triples))[:_MAX_TRIPLES]:
        f, g, h = group.values(first, second, mixed)
        if at_most(0, f) and at_most(0, g) and at_most(h * h, f * g):
            yield cauchy_schwarz(group, first, second, mixed)


def factored(group: Group, term: Term) -> Monomial:
    """The factors of a summand as it is written, leaving out those that do not depend on the index."""
    args = term.args
    if not group.moves(term):
        return ()
    if term.op == "mul":
        return merged(*(factored(group, arg) for arg in args))
    if term.op == "div":
        return merged(factored(group, args[0]), raised(factored(group, args[1]), -1))
    if term.op == "pow" and args[1].op == "num" and args[1].kind == "int":
        base = args[0].args[0] if args[0].op == "abs" and args[1].data % 2 == 0 else args[0]
        return raised(factored(group, base), args[1].data)
    if term.op == "ite" and args[2] is ZERO:
        return merged([(indicator(args[0]), Fraction(1))], factored(group, args[1]))
    poly = group.normal.expand(term)
    if len(poly) == 1 and term.op != "add":
        return next(iter(poly))
    base = term_of(scaled(poly, 1 / content(poly))) if poly else term
    return ((-base if at_most(group.values(base)[0], 0) else base, Fraction(1)),)


def _term(factors: Monomial) -> Term:
    return mul(*(factor_term(*pair) for pair in factors))


def _signed(group: Group) -> list[Monomial]:
    """The summands that seem never to be negative, in factors."""
    shapes = dict.fromkeys(factored(group, term) for term in group.summands)
    return [shape for shape in shapes if at_most(0, group.values(_term(shape))[0])]


def _completed(group: Group) -> Iterator[Triple]:
    """Two summands whose product is a square."""
    for first, second in combinations(_signed(group), 2):
        root = raised(merged(first, second), Fraction(1, 2))
        if all(power.denominator == 1 for _, power in root) and root not in (first, second):
            yield _term(first), _term(second), _term(root)


def _present(group: Group) -> Iterator[Triple]:
    terms = group.summands
    values = dict(zip(terms, group.values(*terms), strict=True))
    for first, second in combinations([term for term in terms if at_most(0, values[term])], 2):
        both = values[first] * values[second]
        for mixed in (term for term in terms if term is not first and term is not second):
            square = values[mixed] ** 2
            if at_most(square, both) and (close(square, both) & (both > 0)).sum() > (both > 0).sum() / 5:
                yield first, second, mixed


def _quotients(group: Group) -> Iterator[Triple]:
    """A summand, and what another's square leaves when divided by it; or the squares of a summand's two factors."""
    basis = independent(group)[0]
    for mixed in dict.fromkeys(factored(group, term) for term in group.summands):
        if len(mixed) == 2 and all(power == 1 for _, power in mixed):
            yield mixed[0][0] ** 2, mixed[1][0] ** 2, _term(mixed)
        for first in (shape for shape in _signed(group) if shape and shape != mixed):
            square = factored(group, build("pow", _term(mixed), 2))
            second = merged(square, raised(first, -1))
            if any(power < 0 for _, power in first) and all(power > 0 for _, power in second):
                yield _term(first), _term(second), _term(mixed)
            elif any(atom.op == "add" for atom, _ in first):
                h, f, *columns = group.values(_term(mixed), _term(first), *basis)
                with np.errstate(all="ignore"):
                    fit = fitted(np.where(f > 1e-4, h * h / f, np.nan), columns, basis)
                if fit is not None:
                    yield _term(first), fit, _term(mixed)


def _centred(group: Group) -> Iterator[Triple]:
    """Two entries, each less its weighted mean: covariance against variances."""
    for mixed in group.basic:
        for (f, _), (g, _) in combinations(mixed, 2):
            one, other = ((f, Fraction(1)),), ((g, Fraction(1)),)
            weight = merged(mixed, raised(one, -1), raised(other, -1))
            if all(merged(weight, raised(part, k)) in group.basic for part in (one, other) for k in (1, 2)):
                w = _term(weight) if weight else ONE
                u, v = (group.total(w) * entry - group.total(w * entry) for entry in (f, g))
                yield w * u**2, w * v**2, w * u * v
