"""Making a witness as simple as it can be: the smallest sizes first, and then the simplest numbers.

Changes are made to the free variables of the assumptions' `Domains` and then repaired, so that equations,
symmetry and definiteness survive them.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import islice
from random import Random

from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import PI, Term, make
from ...spec.language.meaning.evaluate import Point, Value
from ...spec.language.meaning.exact.algebraic import multiple_of_pi
from ...spec.language.meaning.exact.reals import (
    CannotTell,
    Real,
    Undefined,
    product,
    quotient,
    sign,
    square_root,
    to_float,
)
from ...spec.language.meaning.replay import Outcome, replay
from ..kernel.statements import assumed
from ..toolkit.budget import Deadline, OutOfTime
from .arrays import SEEDED, flat, lengths_of, shaped
from .exact_search import by_size
from .numbers import PLAIN, Style, complexity, rational_near, rounded
from .repair import truth
from .rounding import repaired, roundings
from .sampler import Sampler, lengths_at
from .state import targets_of

_SIMPLE = [Fraction(text) for text in ("0", "1", "-1", "2", "-2", "1/2", "3", "-1/2", "-3", "4", "1/3", "5", "1/4")]
_TINY = Style(("small",), 0)
_ERRORS = (0.5, 0.2, 0.05, 1e-2, 1e-3, 1e-4, 1e-6, 1e-9, 1e-12)
_LEVELS = (1, 2, 3, 4, 6, 10, 16, 30, 100)
_MAX_TRIALS = 900
_MAX_REPAIRS = 150
_FRESH_DRAWS = 30
_MAX_SINGLE_ENTRIES = 40
_PLAIN_ENOUGH = 6


def simplest_witness(statement: Statement, witness: Point, outcome: Outcome, deadline: Deadline) -> Point:
    """A witness with the same outcome. It returns its best so far at the deadline."""
    witness = _Shrinker(Sampler(statement), witness, outcome, deadline).simplest()
    if deadline.left and len(witness) > 1 and not _is_plain(witness):
        # If the claim fails only on a curve or a surface, any change must be repaired to stay on it.
        failures = (target.failure for target in targets_of(statement))
        failure = next((facts for facts in failures if all(truth(fact, witness) for fact in facts)), ())
        if any(fact.op in ("eq", "le") and truth(make("eq", *fact.args), witness) for fact in failure):
            sampler = Sampler(statement, (*assumed(statement), *failure))
            witness = _Shrinker(sampler, witness, outcome, deadline, repairs_always=True).simplest()
    return witness


class _Shrinker:
    def __init__(
        self, sampler: Sampler, witness: Point, outcome: Outcome, deadline: Deadline, repairs_always: bool = False
    ) -> None:
        self.best = witness
        self._sampler, self._outcome, self._deadline = sampler, outcome, deadline
        self._domains, self._statement = sampler.domains, sampler.domains.statement
        self._repairs_at = (Outcome.EXCLUDED, Outcome.HOLDS) if repairs_always else (Outcome.EXCLUDED,)
        self._terms = self._domains.free[len(self._domains.lengths) :]
        self._forced = {x.variable for x in self._domains.assignments if x.place is None and not x.is_choice}
        self._cost = self._cost_of(witness)
        self._point: Point = {}
        self._tried: set[tuple[Value, ...]] = set()
        self._choose = Random(0).randint
        coupled = any(len(fact.free) > 1 or any(term.shape for term in fact.free) for fact in self._domains.facts)
        self._repairs = _MAX_REPAIRS if coupled else 0
        self._repairs_left = self._repairs // 2  # for the sizes; the numbers get an allowance of their own

    def simplest(self) -> Point:
        with suppress(OutOfTime, Undefined, CannotTell):
            self._run()
        return self.best

    def _run(self) -> None:
        self._point = self._domains.free_point(self.best)
        if self._domains.lengths and not _is_plain(self.best):
            self._round_together()  # short numbers make every later trial quicker
        self._shorten()
        self._repairs_left = self._repairs
        self._start_afresh()
        while True:
            before = self._cost
            self._round_together()
            self._simplify_entries()
            if self._cost == before:
                return
            self._drop_indices()

    def _cost_of(self, point: Point) -> tuple[Fraction, float]:
        costs: list[float] = []
        for term in (variable.term for variable in self._statement.variables):
            own = map(complexity, flat(point[term.name]))
            # The length of what an equation forces varies wildly, and must not block gains elsewhere.
            is_forced = term in self._domains.definitions or term in self._forced
            costs += (min(cost, _PLAIN_ENOUGH + cost / 8) for cost in own) if is_forced else own
        # Among equals, the simpler numbers go last in a vector, as in [1, 0, 0].
        weights = sum(cost * (1 + 1e-4 * place / len(costs)) for place, cost in enumerate(costs))
        return sum((point[size.name] for size in self._statement.sizes), Fraction(0)), weights

    def _accept(self, point: Point | None, fixed: Sequence[tuple[Term, int]] | None = None) -> bool:
        """Keep the point if it is a simpler witness. Unless `fixed` is None, it may be repaired first."""
        self._deadline.check()
        if point is None:
            return False
        try:
            declared = self._domains.declared_point(point)
        except (Undefined, CannotTell):
            return False
        key, cost = tuple(declared.values()), self._cost_of(declared)
        if cost >= self._cost or key in self._tried:
            return False
        self._tried.add(key)
        if len(self._tried) > _MAX_TRIALS:
            raise OutOfTime
        outcome = replay(self._statement, declared)
        if outcome is self._outcome:
            self.best, self._point, self._cost = declared, point, cost
            return True
        if outcome in self._repairs_at and fixed is not None and self._repairs_left:
            self._repairs_left -= 1
            with suppress(Undefined, CannotTell):
                settled, held = self._sampler.settle(point), self._plain_cells(fixed)
                return self._accept(repaired(self._sampler, settled, fixed=[*fixed, *held]))
        return False

    def _plain_cells(self, changed: Sequence[tuple[Term, int]]) -> list[tuple[Term, int]]:
        """Scalars that repair should leave alone, if there are others whose values are long already."""
        scalars = [term for term in self._terms if not term.shape and (term, 0) not in changed]
        plain = [(term, 0) for term in scalars if complexity(self._point[term.name]) <= _PLAIN_ENOUGH]
        return plain if changed and len(plain) < len(scalars) else []

    def _shorten(self) -> None:
        self._drop_indices()
        lengths = self._domains.lengths
        misses = 0
        for largest in range(1, 9):
            for _ in range(_FRESH_DRAWS // 3 if largest == 1 and len(lengths) == 1 else _FRESH_DRAWS):
                if not any(self._point[size.name] > largest for size in lengths):
                    return
                sizes = self._sampler.sizes(self._choose, largest, largest if len(lengths) == 1 else 1)
                if sum(sizes.values()) >= sum(self._point[size.name] for size in lengths):
                    break
                point = self._sampler.attempt(self._choose, PLAIN, largest, given=sizes, effort=2)
                self._accept(point)
                if (misses := 0 if point else misses + 1) > 2:
                    break
            if self._point[lengths[0].name] > 30:  # its counterexamples are not the kind that small draws find
                return

    def _drop_indices(self) -> None:
        for size in self._domains.lengths:
            drop = int(self._point[size.name]) // 2
            while drop:
                length = int(self._point[size.name])
                weights = [sum(abs(_as_float(x)) for x in self._entries_at(size, k)) for k in range(length)]
                options = _kept_indices(weights, length - drop) if drop < length else ()
                if not any(self._accept(self._restricted(size, kept), ()) for kept in options):
                    drop //= 2

    def _entries_at(self, size: Term, place: int) -> Iterator[Value]:
        """Those that have this index along an axis of that length."""
        for term in self._terms:
            for axis in (axis for axis, length in enumerate(term.shape) if length is size):
                parts = [self._point[term.name]]
                for _ in range(axis):
                    parts = [item for part in parts for item in part]
                yield from (x for part in parts for x in flat(part[place]))

    def _restricted(self, size: Term, kept: Sequence[int]) -> Point | None:
        """An axis of a computed length, such as `size + 1`, keeps its first entries."""
        shorter = {**self._point, size.name: Fraction(len(kept))}

        def cut(value: Value, axes: Sequence[Sequence[int]]) -> Value:
            if not axes:  # repairing a point that is irrational already would nest radicals
                return rounded(x := rational_near(value), abs(x) / 10**6) if isinstance(value, Term) else value
            return tuple(cut(value[k], axes[1:]) for k in axes[0])

        for term in self._terms:
            value, lengths = self._point[term.name], lengths_at(term, shorter)
            if not all(0 < new <= old for new, old in zip(lengths, lengths_of(value), strict=True)):
                return None
            axes = [kept if axis is size else range(length) for axis, length in zip(term.shape, lengths, strict=True)]
            shorter[term.name] = cut(value, axes)
        return shorter

    def _start_afresh(self) -> None:
        """Simple points may be witnesses that no series of small changes leads to."""
        sizes = {size.name: self._point[size.name] for size in self._domains.lengths}
        if all(term.kind != "bool" and not term.shape for term in self._terms):
            choices = [[x for x in _SIMPLE if term.kind == "real" or x.denominator == 1] for term in self._terms]
            for values in islice(by_size(choices), 64):
                self._accept({**sizes, **{term.name: x for term, x in zip(self._terms, values, strict=True)}})
        if 1 < sum(len(flat(self._point[term.name])) for term in self._terms) <= 40:
            repairs = self._sampler.repairs
            for number in range(_FRESH_DRAWS):
                effort = 0 if _is_plain(self.best) or self._sampler.repairs > repairs + 8 else 2
                self._accept(self._sampler.attempt(self._choose, _TINY if number % 2 else PLAIN, 0, sizes, effort))

    def _round_together(self) -> None:
        reals = [term for term in self._terms if term.kind == "real"]
        for group in [reals, *([term] for term in reals if term.shape and len(reals) > 1)]:
            if any(isinstance(x, Term) for term in group for x in flat(self._point[term.name])):
                self._rationalise(group)
            self._accept(self._mapped(group, lambda x: Fraction(sign(x))), ())
            sizes = sorted({abs(rational_near(x)) for term in group for x in flat(self._point[term.name])} - {0})
            for unit in dict.fromkeys([*sizes[-1:], *sizes[:1], Fraction(2), Fraction(-1)]):
                self._accept(self._mapped(group, partial(quotient, b=unit)))
            if sizes and not _is_plain(self.best):  # only ratios may matter, or repair may restore the scale
                any(self._accept(self._mapped(group, partial(_whole, unit=sizes[-1] / k)), ()) for k in _LEVELS)
        if any(structure in SEEDED for structure in self._domains.structure.values()):
            return
        for snapping in (True, False):
            for point in roundings(self._sampler, self._mapped(self._terms, _as_float), _ERRORS, snapping):
                if self._accept(point, ()):
                    break

    def _rationalise(self, group: Sequence[Term]) -> None:
        """Irrational entries mostly come from a norm. Try rational points of the sphere, and simple square roots."""
        for error in _ERRORS[:7]:
            entries = iter(_on_sphere([x for term in group for x in flat(self._point[term.name])], error))
            self._accept(self._mapped(group, partial(next, entries)))
            self._accept(self._mapped(group, partial(_root_near, error=error)))

    def _mapped(self, terms: Sequence[Term], function: Callable[[Value], Value]) -> Point:
        point = dict(self._point)
        for term in terms:
            point[term.name] = shaped(list(map(function, flat(point[term.name]))), lengths_of(point[term.name]))
        return point

    def _simplify_entries(self) -> None:
        """Irrational entries first; then equal ones together, since ties are often the point; then each alone."""
        terms = [term for term in self._terms if term not in self._forced]
        cells = [(term, k) for term in terms for k in range(len(flat(self._point[term.name])))]
        ties: dict[tuple[str, Value], list[tuple[Term, int]]] = {}
        for term, k in cells:
            ties.setdefault((term.kind, flat(self._point[term.name])[k]), []).append((term, k))
        groups = [group for group in ties.values() if len(group) > 1]
        for term, k in cells[::-1] if len(cells) <= _MAX_SINGLE_ENTRIES else ():
            length = len(self._point[term.name]) if self._domains.structure.get(term) not in (None, *SEEDED) else 0
            twin = k % length * length + k // length if length else k
            groups += [[(term, k), (term, twin)]] * (twin >= k)
        groups.sort(key=lambda group: not isinstance(flat(self._point[group[0][0].name])[group[0][1]], Term))
        for group in groups:
            while any(self._accept(self._with(group, x), group) for x in self._simpler(*group[0])):
                pass

    def _with(self, cells: Sequence[tuple[Term, int]], value: Value) -> Point:
        point = dict(self._point)
        for term in dict.fromkeys(term for term, _ in cells):
            places = {k for other, k in cells if other is term}
            entries = [value if k in places else x for k, x in enumerate(flat(point[term.name]))]
            point[term.name] = shaped(entries, lengths_of(point[term.name]))
        return point

    def _simpler(self, term: Term, place: int) -> list[Value]:
        value = flat(self._point[term.name])[place]
        if isinstance(value, bool):
            return [False] * value
        options: list[Real] = [*_SIMPLE[: 7 if term.shape else None], -value]
        with suppress(CannotTell):
            x = rational_near(value)
            options += [rounded(x, abs(x) * Fraction(error)) for error in _ERRORS]
            options += [rounded(x * k, abs(x * k) / 5) for k in (Fraction(1, 2), 2, Fraction(1, 10), 10)]
            options += [x % 1, *(x * Fraction(10) ** k for k in (-16, -4, 4, 16))]
            if isinstance(value, Term) and (turns := multiple_of_pi(value)) is not None:
                options += [product(turns % 2 - back, PI) for back in (0, 1, 2)]
            if term.kind == "int":
                options += [x - int(x / 2**k) for k in range(1, min(int(abs(x)).bit_length(), 24))]
                options += [Fraction(k if x > 0 else -k) for k in range(min(int(abs(x)), 0 if term.shape else 50))]
            elif not term.shape:
                options += self._sampler.specials
        whole = [
            x for x in dict.fromkeys(options) if term.kind == "real" or (isinstance(x, Fraction) and x.denominator == 1)
        ]
        return sorted((x for x in whole if complexity(x) < complexity(value)), key=complexity)


def _is_plain(point: Point) -> bool:
    return all(complexity(x) <= _PLAIN_ENOUGH for value in point.values() for x in flat(value))


def _whole(x: Real, unit: Fraction) -> Fraction:
    return Fraction(round(rational_near(x) / unit))


def _as_float(value: Value) -> float:
    return float(value) if isinstance(value, bool) else to_float(value)


def _on_sphere(entries: Sequence[Real], error: float) -> list[Real]:
    """A rational point of nearly the same direction and length, by stereographic projection."""
    *rest, last = map(rational_near, entries)
    norm = Fraction(math.hypot(*rest, last))
    norm, side = rounded(norm, norm / 10**12), 1 if last >= 0 else -1
    slopes = [rounded(x / (norm + abs(last) or Fraction(1)), Fraction(error)) for x in rest]
    squares = sum(x * x for x in slopes)
    return [*(2 * norm * x / (1 + squares) for x in slopes), side * norm * (1 - squares) / (1 + squares)]


def _root_near(x: Real, error: float) -> Real:
    square = rational_near(x) ** 2
    return product(Fraction(sign(x)), square_root(rounded(square, square * Fraction(error))))


def _kept_indices(weights: Sequence[float], kept: int) -> Iterator[Sequence[int]]:
    """Ways to keep so many indices: the weightiest, the first, the last, evenly spread, or all but a block."""
    length = len(weights)
    yield sorted(sorted(range(length), key=lambda k: -weights[k])[:kept])
    yield range(kept)
    yield range(length - kept, length)
    yield [k * (length - 1) // max(kept - 1, 1) for k in range(kept)]
    for start in range(1, kept) if length <= 12 else [kept // 2]:
        yield [*range(start), *range(start + length - kept, length)]
