"""The sum of a series: its terms are differences, and multiples of the terms of the library's series."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from ....spec.language.core.algebra import ne, substitute
from ....spec.language.core.binders import close_function
from ....spec.language.core.functions import apply
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.terms import ONE, ZERO, Term, make
from ...kernel.axioms.limits import partial_sums
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, equal_folds, first_term
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, conditional
from ...toolkit.steps import axiom, follows, told
from ...toolkit.unknowns import unknown, unused
from .asymptotics.far import Approach, Stuck
from .asymptotics.special import Expander
from .asymptotics.terms import Infinite
from .factorials import identity
from .real_limits import Limited, limit_of, with_value
from .series_table import Decomposition, Multiple, known_series
from .tails import beyond_cases


def is_series(function: Term) -> bool:
    if function.op != "function":
        return False
    count, total = function.args
    return total.op == "sum" and total.args[2] is count and count not in total.args[1].free | total.args[3].free


class SeriesOfFormulas:
    def __init__(self, scope: Scope, function: Term) -> None:
        self._scope, self._function = scope, function
        self._expander = Expander(scope, "int", function)
        self._n, self._far = self._expander.x, self._expander.far
        self._k = unused([*scope.facts, function, self._n], "kji")
        self._total = apply(function, self._n)
        index, self._start, _, body, _ = self._total.args
        self._term = substitute(body, {index: self._k})

    def summed(self) -> Limited:
        """Its value is the limit itself if it is only known to converge. Raises `Stuck`."""
        end, tail = beyond_cases(self._term, self._k)
        if tail is ZERO and self._start.op == "num" and self._start.data <= end.data:
            with suppress(Stuck):
                return self._by_decomposition(Decomposition(end, ZERO, ()))
        if not self._term.has_functions:
            from .series_proposals import decompositions

            for found in decompositions(self._scope, self._k, self._start, self._term):
                with suppress(Stuck):
                    return self._by_decomposition(found)
        for test in (self._by_comparison, self._by_the_term_test):
            with suppress(Stuck):
                return test()
        return limit_of(self._scope, self._function)

    def _telescoped(self, start: Term, primitive: Term) -> list[Proof]:
        """At the generic count: why the rises of the primitive from `start` add up to its whole rise."""
        k, n = self._k, self._n
        later = Loop(k, start, n).verbatim("sum", substitute(primitive, {k: k + 1}))
        whole = Loop(k, start, n + 1).verbatim("sum", primitive)
        steps = axiom("shifted_range", later, 1), axiom("last_term", whole), first_term(whole)
        return [assumed(start <= n), *map(conditional, steps)]

    def _by_decomposition(self, found: Decomposition) -> Limited:
        scope, far, k, n, (start, primitive, multiples) = self._scope, self._far, self._k, self._n, found
        loop, steps, parts = Loop(k, start, n), self._telescoped(start, primitive), dict[Term, Approach]()
        pattern = Loop(k, self._start, start).sum(self._term) - substitute(primitive, {k: start})
        other = substitute(primitive, {k: k + 1}) - primitive
        for name, parameter, shift, weight in multiples:
            known, hole = known_series(name, parameter), unknown(f"series {len(parts)}")
            sums, term = partial_sums(known.terms, known.start), apply(known.terms, k + shift)
            moved = far.by_axiom(axiom("shifted_limit", sums, known.value, shift), far.by_axiom(known.proof))
            parts[hole] = Approach(apply(sums, n + shift), known.value, moved)
            pattern, other = pattern + weight * (hole - apply(sums, start + shift)), other + weight * term
            steps += [
                axiom("shifted_range", loop.verbatim("sum", term), shift),
                conditional(axiom("split_range", parts[hole].term, start + shift)),
            ]
        same = identity(scope.assuming(start <= k), self._term, other)
        steps += [
            equal_folds("sum", loop, self._term, other, same),
            conditional(axiom("split_range", self._total, start)),
        ]
        last, hole = substitute(primitive, {k: n}), unknown("primitive")
        end = self._expander.deepening(lambda: self._expander.limit(last))
        why = f"From `{start}` on, each term is `{other}`, in which the rest of the sum cancels."
        if isinstance(end, Infinite):
            proof = far.has_no_limit(
                self._total, self._grows(pattern + last, multiples, steps), make("limit", self._function), end.sign
            )
            return Limited(None, told(proof, "telescoping", why))
        whole = far.alike(self._total, far.of_expression(pattern + hole, {**parts, hole: end}), *steps)
        return with_value(scope, self._function, whole.value, told(whole.proof, "telescoping", why))

    def _grows(self, value: Term, multiples: Sequence[Multiple], steps: Sequence[Proof]) -> Proof:
        """That the partial sums grow in size, where the steps show at the generic count that they have this value."""
        if multiples:
            raise Stuck("the series has no sum")
        self._expander.vanishing[self._total] = self._expander.rewritten(self._total, value, *steps)
        return self._expander.limit(self._total).proof

    def _by_comparison(self) -> Limited:
        """Its terms come to be smaller than the falls of a power of the index."""
        far, k, n, expander = self._far, self._k, self._n, self._expander
        term = substitute(self._term, {k: n})
        for power in self._powers(term):
            with suppress(Stuck):
                primitive = -((k - self._start + 1) ** -power)
                rise = substitute(primitive, {k: k + 1}) - primitive
                bound = substitute(rise, {k: n})
                for claim in (-bound <= term, term <= bound):
                    expander.deepening(lambda: far.require(claim))  # noqa: B023
                low, high = (
                    SeriesOfFormulas(self._scope, partial_sums(close_function(k, side * rise), self._start))
                    for side in (-1, 1)
                )
                ends = [
                    x._by_decomposition(Decomposition(self._start, substitute(side * primitive, {k: x._k}), ()))
                    for x, side in ((low, -1), (high, 1))
                ]
                terms = [close_function(k, x) for x in (-rise, self._term, rise)]
                rule = axiom("comparison_test", terms[0], -ONE, *terms[1:], ONE, self._start)
                why = f"Its terms come to be no larger than `{bound}`, whose series converges."
                proof = told(far.by_axiom(rule, *(end.proof for end in ends)), "comparison", why)
                return Limited(make("limit", self._function), proof)
        raise Stuck("no power of the index bounds its terms")

    def _by_the_term_test(self) -> Limited:
        """Were the partial sums to converge, their rises would tend to 0."""
        n, limit = self._n, make("limit", self._function)
        supposed, terms = tends_to(self._function, limit), close_function(self._k, self._term)
        value, actual = limit_of(self._scope, terms)
        is_not_zero = [] if value is None else [self._far.require(ne(value, 0))]
        far = Expander(self._scope.assuming(supposed), "int", self._function).far
        later, now = unknown("later"), unknown("now")
        after = substitute(self._total, {n: n + 1})
        shifted = far.by_axiom(axiom("shifted_limit", self._function, limit, 1), assumed(supposed))
        rises = far.of_expression(
            later - now, {later: Approach(after, limit, shifted), now: Approach(self._total, limit, assumed(supposed))}
        )
        last = assumed(self._start <= n), conditional(axiom("last_term", after))
        small = far.approach(apply(terms, n), ZERO, far.alike(apply(terms, n), rises, *last).proof).proof
        unique = axiom("unique_limit", tends_to(terms, 0))
        same = axiom("equal_arguments", tends_to(terms, 0), tends_to(terms, make("limit", terms)))
        proof = follows(self._scope.goal(make("not", supposed)), small, actual, *is_not_zero, unique, same)
        return Limited(None, told(proof, "term test", f"Its terms, `{self._term}`, do not tend to 0."))

    def _powers(self, term: Term) -> Iterator[Term]:
        yield ONE / 2
        size = self._expander.deepening(lambda: self._expander.of(term)).size
        if size is not None and 0 in size.weights:
            yield -(1 + size.weights[0]) / 2
