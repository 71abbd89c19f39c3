"""Series: by linearity from those that are known to converge, by comparison with them, or since their terms end."""

from collections.abc import Iterator
from typing import NamedTuple

from ....spec.language.core.algebra import add, and_, eq, fold, substitute, swap
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.terms import COMPARISONS, NUMERIC, ONE, ZERO, Term, subterms
from ...kernel.axioms.limits import partial_sums
from ...kernel.polynomials import Polynomial
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, equal_folds, sums_in_order, term_at_most_sum
from ...toolkit.scope import Scope
from ...toolkit.sequents import conditional
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unused
from .asymptotics.far import Stuck
from .limit import Limit, Tail
from .summation import SeriesOfFormulas

Row = dict[Term, Term]  # a term at the index, as a coefficient for each product of parts that depend on the index


class Series(NamedTuple):
    start: Term
    term: Term  # at the generic index


class Bound(NamedTuple):
    """A series that converges, with the proof that its terms are on one side of another's."""

    term: Term
    limit: Limit
    proof: Proof


class Summation:
    def __init__(self, tail: Tail) -> None:
        self._tail, self._index, self._forms = tail, tail.index, tail.context.forms
        self._count = unused([*tail.goal.terms, tail.index], "NM")

    def series_of(self, terms: Term) -> Series | None:
        """If the sequence is one of partial sums."""
        total = apply(terms, self._count)
        if (
            total.op != "sum"
            or total.args[2] is not self._count
            or self._count in total.args[1].free | total.args[3].free
        ):
            return None
        return Series(total.args[1], substitute(total.args[3], {total.args[0]: self._index}))

    def limit_of(self, series: Series) -> Limit | None:
        return self._by_linearity(series) or self._of_finitely_many(series)

    def bounds_on(self, series: Series, limit: Limit) -> Iterator[Proof]:
        for is_lower in (True, False):
            if bound := self._bound(series, is_lower=is_lower):
                pair = [(bound.term, bound.limit), (series.term, limit)]
                (small, low), (large, high) = pair if is_lower else pair[::-1]
                sums = self._at_the_index(sums_in_order(self._loop(series), small, large, bound.proof))
                yield self._tail.in_order(low, high, series.start, sums)

    def _loop(self, series: Series) -> Loop:
        return Loop(self._index, series.start, self._count)

    def _at_the_index(self, proof: Proof) -> Proof:
        """A fact on the first `count` terms, with the generic index for that count."""
        return instance(proof, {self._count: self._index})

    def _sums(self, series: Series) -> Term:
        return partial_sums(close_function(self._index, series.term), series.start)

    def _others(self, series: Series) -> dict[Term, Limit]:
        """The terms of the other series from the same start that are known to converge."""
        found = ((self.series_of(limit.terms), limit) for limit in self._tail.known)
        return {x.term: limit for x, limit in found if x and x.start is series.start and x.term is not series.term}

    def _by_linearity(self, series: Series, others: dict[Term, Limit] | None = None) -> Limit | None:
        others = self._others(series) if others is None else others
        weights, rest = self._divided(series.term, others)
        if rest:
            return None
        mixed = add(*(weight * term for term, weight in weights.items()))
        same = self._tail.holds(series.start, eq(mixed, series.term))
        holes = {term: fresh("s") for term in weights}
        pattern = add(*(weights[term] * hole for term, hole in holes.items()))
        if same is None:
            return None
        known = self._tail.of_expression(pattern, {hole: others[x] for x, hole in holes.items()}, series.start)
        if known is None:
            return None
        sums = self._at_the_index(equal_folds("sum", self._loop(series), mixed, series.term, same))
        return self._tail.alike(self._sums(series), known, series.start, sums)

    def _of_finitely_many(self, series: Series) -> Limit | None:
        """The terms are 0 beyond all that the index is compared with."""
        tests = (x for x in subterms(series.term) if x.op in COMPARISONS and self._index in x.args)
        ends = [side for test in tests for side in test.args if side.kind == "int" and self._index not in side.free]
        for end in sorted(ends, key=lambda end: -end.data if end.op == "num" else 0)[:1]:
            stop = end + 1
            if proof := self._tail.holds(stop, and_(eq(series.term, 0), series.start <= stop)):
                whole, rest = self._loop(series).sum(series.term), Loop(self._index, stop, self._count)
                vanishes = equal_folds("sum", rest, series.term, ZERO, proof)
                steps = map(self._at_the_index, (vanishes, conditional(axiom("split_range", whole, stop))))
                head = self._tail.constant(fold("sum", self._index, series.start, stop, series.term))
                return self._tail.alike(self._sums(series), head, stop, proof, *steps)
        return None

    def by_comparison(self, series: Series) -> Limit | None:
        low = self._bound(series, is_lower=True)
        high = low and self._bound(series, is_lower=False)
        if low is None or high is None:
            return None
        first, middle, last = (close_function(self._index, term) for term in (low.term, series.term, high.term))
        law = axiom("comparison_test", first, low.limit.value, middle, last, high.limit.value, series.start)
        proof = self._tail.by_axiom(law, low.limit.proof, high.limit.proof, low.proof, high.proof, start=series.start)
        return Limit(proof)

    def _bound(self, series: Series, *, is_lower: bool) -> Bound | None:
        others = self._others(series)
        hints = list(self._terms_below_sums(series.start, others))
        for term in dict.fromkeys(self._likely_bounds(series, others, is_lower)):
            claim = term <= series.term if is_lower else series.term <= term
            proof = self._tail.holds(series.start, claim, *hints)
            if proof and (limit := self._by_linearity(Series(series.start, term), others)):
                return Bound(term, limit, proof)
        for term in dict.fromkeys(self._formulas_around(series)):
            proof = self._tail.holds(series.start, term <= series.term if is_lower else series.term <= term)
            if proof and (limit := self._of_a_formula(Series(series.start, term))):
                return Bound(term, limit, proof)
        return None

    def _formulas_around(self, series: Series) -> Iterator[Term]:
        """Its term, with each number that bounds its one unknown part in the place of that part."""
        parts = [x for x in subterms(series.term) if x.op == "apply" and self._index in x.free]
        for fact in self._tail.facts(series.start, series.term) if len(parts) == 1 else ():
            for near, far in (fact.args, fact.args[::-1]) if fact.op in ("le", "lt") else ():
                if not far.has_functions and (near is parts[0] or (near.op == "abs" and near.args[0] is parts[0])):
                    yield from (swap(series.term, {parts[0]: x}) for x in ([far] if near is parts[0] else [far, -far]))

    def _of_a_formula(self, series: Series) -> Limit | None:
        goal, sums = self._tail.goal, self._sums(series)
        try:
            value, proof = SeriesOfFormulas(Scope.of(goal, self._tail.context), sums).summed()
        except Stuck:
            return None
        return None if value is None else Limit(follows(goal.showing(tends_to(sums, value)), proof))

    def _likely_bounds(self, series: Series, others: dict[Term, Limit], is_lower: bool) -> Iterator[Term]:
        """Combinations of the others: those with which the assumptions compare the term, and then the nearest ones."""
        weights, rest = self._divided(series.term, others)
        near = add(*(weight * term for term, weight in weights.items()))
        for fact in self._tail.facts(series.start, series.term, *others) if rest else ():
            if fact.op in ("le", "lt") and fact.args[0].kind in NUMERIC:
                margin = fact.args[1] - fact.args[0]
                shifted, left = self._divided(series.term - margin if is_lower else series.term + margin, others)
                yield from [add(*(weight * term for term, weight in shifted.items()))] * (not left)
        yield near
        yield from (near - term if is_lower else near + term for term in others)

    def _terms_below_sums(self, start: Term, others: dict[Term, Limit]) -> Iterator[Proof]:
        """A term of a series whose terms are assumed to be at least 0 is at most its sum."""
        tail, place = self._tail, unused([*self._tail.goal.terms, self._index, self._count])
        facts = tail.facts(start, *others)
        for term, limit in others.items():
            if (term >= 0) in facts and (sign := tail.holds(start, term >= 0)):
                there = substitute(term, {self._index: place})
                below = self._at_the_index(term_at_most_sum(Loop(self._index, start, self._count), term, sign, place))
                inner = Tail(tail.goal.assuming(start <= place), tail.context)
                inner.index = self._index
                proof = inner.in_order(inner.constant(there), limit, place + 1, below)
                yield instance(proof, {place: self._index})

    def _divided(self, term: Term, others: dict[Term, Limit]) -> tuple[dict[Term, Term], Row]:
        """Gaussian elimination: weights for the others, and what is left of the term."""
        pivots: list[tuple[Term, Row, dict[Term, Term]]] = []
        for other in others:
            row, weights = self._reduced(self._row(other), {other: -ONE}, pivots)
            pivots += [(next(iter(row)), row, weights)] if row else []
        rest, weights = self._reduced(self._row(term), {}, pivots)
        return weights, rest

    def _reduced(
        self, row: Row, weights: dict[Term, Term], pivots: list[tuple[Term, Row, dict[Term, Term]]]
    ) -> tuple[Row, dict[Term, Term]]:
        """A row plus the others with its weights stays the same."""
        for key, pivot, shares in pivots:
            if key in row:
                factor = row[key] / pivot[key]
                row, weights = self._less(row, factor, pivot), self._less(weights, factor, shares)
        return row, weights

    def _less(self, first: Row, factor: Term, second: Row) -> Row:
        """Divisors are taken not to be zero: the result is a guess."""
        found = {key: first.get(key, ZERO) - factor * second.get(key, ZERO) for key in {**first, **second}}
        return {key: self._forms.of(x) for key, x in found.items() if not self._vanishes(self._forms.number(x))}

    def _vanishes(self, polynomial: Polynomial) -> bool:
        while reciprocals := self._forms.reciprocals(polynomial):
            polynomial = self._forms.cleared(polynomial, reciprocals[0])
        return not polynomial

    def _row(self, term: Term) -> Row:
        forms, parts = self._forms, dict[Term, list[Term]]()
        for monomial, value in forms.number(term).items():
            moving = tuple(atom for atom in monomial if self._index in forms.atoms[atom].free)
            fixed: Polynomial = {tuple(atom for atom in monomial if atom not in moving): value}
            parts.setdefault(forms.term({moving: value / value}), []).append(forms.term(fixed))
        return {key: add(*summands) for key, summands in parts.items()}
