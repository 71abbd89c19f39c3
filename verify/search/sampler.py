"""Drawing points that meet the assumptions: each variable within its bounds, and the rest by repair."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from random import Random

from ...spec.language.core.operators import is_periodic
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import PI, Term, num, operators, subterms
from ...spec.language.meaning.evaluate import Evaluator, Point, Value, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Real, Undefined, floor, to_float
from . import arrays
from .domains import Bound, Domains, interval_of, loop_indices, narrowed
from .numbers import MODERATE, STEPS, Choose, Interval, Source, Style
from .repair import Repairer, unmet

_MAX_ENTRIES = 20_000
_MAX_SPECIALS = 24


class Sampler:
    """Draws points that meet the statement's assumptions, or else the given `facts`."""

    def __init__(self, statement: Statement, facts: Sequence[Term] | None = None) -> None:
        self.domains = domains = Domains(statement, facts)
        self.specials = _special_values(statement.show, *statement.assumptions)
        self.repairs = 0  # draws that needed repair, which is what makes one dear
        self.has_matrices = any(len(term.shape) >= 2 and not term.free <= {term} for term in domains.free)
        self._size_facts = [fact for fact in domains.facts if fact.free <= set(domains.lengths)]
        # Square matrices that may have to be stable, and whether that looks like stability in discrete time.
        self._dynamics = {
            term: any(part.op == "matmul" and all(term in arg.free for arg in part.args) for part in subterms(fact))
            for fact in domains.facts
            if fact.op in ("psd", "pd")
            or (fact.op == "eq" and fact.args[0].shape and not fact.free.isdisjoint(domains.structure))
            for term in fact.free
            if len(term.shape) == 2
            and term.shape[0] is term.shape[1]
            and term.kind == "real"
            and not domains.bounds[term]
        }
        parts = list(subterms(statement.show, *domains.facts, into_binders=True))
        self._dynamics |= {x.args[0]: True for x in subterms(*domains.facts) if x.op == "spectral_radius"}
        self._rooted = {term for part in parts if part.op == "sqrtm" for term in part.free}
        self._normed = {
            array
            for fact in domains.facts
            if fact.op == "eq" and not fact.args[0].shape and operators(fact) & {"pow", "matmul", "sqrt"}
            for array in fact.free
            if len(array.shape) == 1 and fact.free - set(domains.lengths) == {array}
        }

    def draw(self, choose: Choose, largest_size: int = 4) -> Point:
        """A point of moderate values, which meets the assumptions unless they are very awkward."""
        # Smaller matrices meet their assumptions more easily; vectors may need to be long.
        for factor in (1, 0.75, 0.5, 0.5, 0.5, 0.25) if self.has_matrices else (1, 1, 1, 3, 6, 12):
            point = self.attempt(choose, MODERATE, max(1, int(largest_size * factor)))
            if point is not None:
                with suppress(Undefined, CannotTell):
                    return self.domains.declared_point(point)
        return {}

    def attempt(
        self,
        choose: Choose,
        style: Style,
        largest_size: int,
        given: Point | None = None,
        effort: int = 6,
    ) -> Point | None:
        """Values of the free variables that meet the facts, after at most about `effort` repairs."""
        domains = self.domains
        source = Source(choose, style, self.specials if style is not MODERATE else _moderate(self.specials))
        point = dict(given or {})
        if domains.lengths and domains.lengths[0].name not in point:
            point |= self.sizes(choose, largest_size)
        if entry_count(domains, point) > _MAX_ENTRIES or not has_entries(domains, point):
            return None
        try:
            for term in domains.free[len(domains.lengths) :]:
                if term.name not in point:
                    point[term.name] = self._value(term, point, source)
                if term is domains.last_assigned:
                    point = domains.solved(point)
        except (Undefined, CannotTell, OverflowError):
            return None
        if next(unmet(domains.facts, point), None) is None:
            return point
        if not effort:
            return None
        self.repairs += 1
        steps = effort + min(entry_count(domains, point), 2 * effort) * any(fact.op == "all" for fact in domains.facts)
        return Repairer(domains, Random(choose(0, 255))).repair(point, domains.facts, steps)

    def sizes(self, choose: Choose, largest: int, least: int = 1) -> dict[str, Value]:
        """Lengths for the arrays, in the given range unless the assumptions rule that out."""
        point: dict[str, Value] = {}
        for attempt in range(12):
            point = {}
            for size in self.domains.lengths:
                low, high = interval_of(self.domains.bounds[size], point).ends(whole=True)
                start = max(int(low or 1), least if high is None else min(least, int(high)), 1)
                stop = max(largest, start + min(2, largest - least)) + attempt
                point[size.name] = Fraction(choose(start, max(start, stop if high is None else min(stop, int(high)))))
            if next(unmet(self._size_facts, point), None) is None:
                break
        return point

    def settle(self, wish: Point, error: float = 0.0) -> Point:
        """`wish`, with each value put on a closed bound that it crosses or comes within `error` of, relatively."""
        point: dict[str, Value] = {size.name: wish[size.name] for size in self.domains.lengths}

        def clipped(x: Real, interval: Interval, whole: bool) -> Real:
            low, high = interval.ends(whole) if whole else interval[:2]
            for end, is_open, side in ((low, interval.low_open, 1), (high, interval.high_open, -1)):
                if end is not None and (whole or not is_open):
                    gap = side * (to_float(x) - to_float(end))
                    if gap <= (0 if whole else error * abs(to_float(end))) and (error or not interval.holds(x)):
                        return end
            return x

        for term in self.domains.free[len(point) :]:
            value = wish[term.name]
            if self.domains.bounds[term]:
                value = self._within_bounds(term, arrays.flat(value), arrays.lengths_of(value), point, clipped, True)
            point[term.name] = arrays.normalised(value) if self._has_rows(term) else value
            if term is self.domains.last_assigned:
                point = self.domains.solved(point)
        return point

    def _has_rows(self, term: Term) -> bool:
        """Whether it is several distributions. Repair serves a single one."""
        return term in self.domains.distributions and len(term.shape) > 1

    def _value(self, term: Term, point: Point, source: Source) -> Value:
        lengths = lengths_at(term, point)
        whole, bounds = term.kind == "int", self.domains.bounds[term]
        if term.kind == "bool":
            return arrays.shaped([bool(source.pick(2)) for _ in range(prod(lengths))], lengths)
        if not lengths:
            return source.number(_scalar_interval(bounds, point), whole, term in self.domains.tame)
        interval = interval_of((bound for bound in bounds if bound.uniform), point)
        if self._has_rows(term) and term not in self.domains.structure:
            entries = [x for _ in range(prod(lengths[:-1])) for x in arrays.distribution(source, lengths[-1])]
        elif len(lengths) > 2:
            entries = arrays.flat(
                tuple(
                    arrays.matrix(source, lengths[-2], lengths[-1], interval, whole) for _ in range(prod(lengths[:-2]))
                )
            )
        elif term in self.domains.structure:
            matrix = arrays.structured(source, self.domains.structure[term], lengths[0], lengths[1], whole)
            if term in self._rooted and self.domains.structure[term] in ("psd", "pd") and source.pick(4):
                matrix = arrays.squared(matrix)  # so that its root is rational
            entries = arrays.flat(matrix)
        elif len(lengths) == 2:
            matrix = arrays.matrix(source, lengths[0], lengths[1], interval, whole)
            if term in self._dynamics and (form := source.pick(6)):
                matrix = arrays.stabilised(matrix, self._dynamics[term] == (form < 5), triangular=form % 2 == 0)
            entries = arrays.flat(matrix)
        else:
            entries = arrays.vector(source, lengths[0], interval, whole)
            if term in self._normed and not whole:
                entries = arrays.with_rational_norm(entries)
            if term in self.domains.sorted:
                entries.sort(key=to_float, reverse=self.domains.sorted[term] < 0)
        if all(bound.uniform for bound in bounds) or term in self.domains.structure:
            return arrays.shaped(entries, lengths)
        tightness = source.pick(6)  # 4 and 5 put every entry on its bound, where recurrences are sharp

        def fitted(x: Real, own: Interval, whole: bool) -> Real:
            for end, shared, is_open in zip(own[:2], interval[:2], own[2:], strict=True):
                if tightness > 3 and end is not None and end is not shared and not is_open and not whole:
                    return end
            return x if own.holds(x) else source.number(own, whole)

        return self._within_bounds(term, entries, lengths, point, fitted, False, interval)

    def _within_bounds(
        self,
        term: Term,
        entries: Sequence[Real],
        lengths: Sequence[int],
        point: Point,
        fit: Callable[[Real, Interval, bool], Real],
        uniform_too: bool,
        start: Interval = Interval(),  # noqa: B008
    ) -> Value:
        """Pass each entry through `fit`, with the interval that the bounds and the earlier entries leave it."""
        bounds = self.domains.bounds[term]
        if uniform_too:
            start = interval_of((bound for bound in bounds if bound.uniform), point)
        by_place: dict[int, list[tuple[Bound, Point]]] = defaultdict(list)
        for bound in (bound for bound in bounds if not bound.uniform):
            for indices in loop_indices(bound.loops, point):
                with suppress(Undefined, CannotTell, KeyError):
                    evaluator = Evaluator({**point, **indices}, STEPS)
                    places = [int(floor(evaluator.value(place))) for place in bound.places]
                    by_place[arrays.flat_position(places, lengths)].append((bound, indices))
        done: list[Real] = []
        for place, entry in enumerate(entries):
            interval = start
            if place in by_place:
                known = {**point, term.name: arrays.shaped(done, lengths)} if lengths else dict(point)
                for bound, at in by_place[place]:
                    interval = narrowed(interval, bound, Evaluator({**known, **at}, STEPS))
            done.append(fit(entry, interval, term.kind == "int"))
        return arrays.shaped(done, lengths)


def lengths_at(term: Term, point: Point) -> list[int]:
    return [max(0, int(point[length.name] if length.op == "var" else evaluate(length, point))) for length in term.shape]


def has_entries(domains: Domains, sizes: Point) -> bool:
    """Whether no length is below 1, as a computed one such as `n - 1` may be."""
    return all(all(lengths_at(term, sizes)) for term in domains.free)


def entry_count(domains: Domains, sizes: Point) -> int:
    return sum(prod(lengths_at(term, sizes)) for term in domains.free if term not in domains.lengths)


def _scalar_interval(bounds: Sequence[Bound], point: Point) -> Interval:
    interval = interval_of((bound for bound in bounds if not bound.loops), point)
    for bound in bounds:
        for indices in loop_indices(bound.loops, point) if bound.loops else ():
            interval = narrowed(interval, bound, Evaluator({**point, **indices}, STEPS))
    return interval


def _special_values(*terms: Term) -> list[Real]:
    """The claim's own constants and their reciprocals, and angles if it has trigonometry."""
    parts = list(subterms(*terms, into_binders=True))
    sizes = [abs(part.data) for part in parts if part.op == "num" and part.data]
    values: list[Real] = list(dict.fromkeys([Fraction(1, 2), *sizes, *(1 / size for size in sizes)]))[:_MAX_SPECIALS]
    if any(is_periodic(part.op) for part in parts):
        values += [num(Fraction(k, 12)) * PI for k in (6, 12, 3, 4, 18, 24)]
    return values


def _moderate(values: Sequence[Real]) -> list[Real]:
    return [x for x in values if isinstance(x, Fraction) and max(x.as_integer_ratio()) <= 1000]
