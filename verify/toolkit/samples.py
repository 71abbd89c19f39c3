"""Floating-point points that meet a goal's scalar assumptions. They tell which guesses are false, and prove nothing.

Variables, entries and folds are independent unknowns. One at a time is drawn again, as in Gibbs sampling, and
keeps its new value at each point where no fewer facts then hold. A `Proposal` says which values to try.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import islice
from random import Random

import numpy as np

from ...spec.language.core.algebra import not_
from ...spec.language.core.terms import COMPARISONS, Term, subterms
from .floats import Array, Batch, Number
from .unknowns import is_unknown, unknowns

Values = Array  # one value for each point
Points = dict[Term, Values]
Proposal = Callable[[Term, Sequence[Term], Points], Values]  # from an unknown, its facts and the values so far

TOLERANCE = 1e-9
_POINTS = 700
_ENOUGH = 25
_SWEEPS = 9
_CANDIDATES, _CANDIDATE_SWEEPS = 30, 2  # for a generic point
_MAX_GENERIC = 1000
_SIMPLE = (0, 0, 0, 1, 1, 1, 0.5, 0.5, -1, 2, 2, 0.25, 0.75, -0.5, 3, -2, 1.5, 0.125, 4, 1 / 64, 63 / 64, 9, -5)
_WHOLE = (0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 8, 13, -1)


def close(a: Values, b: Values) -> Values:
    return np.abs(a - b) <= TOLERANCE * np.minimum(1 + np.abs(a) + np.abs(b), 1e200)


def at_most(a: Values, b: Values) -> bool:
    """Whether no point shows `a > b`, and some point has both defined."""
    with np.errstate(all="ignore"):
        return bool(np.isfinite(a - b).any() and not ((a > b) & ~close(a, b) & np.isfinite(a - b)).any())


class _AtPoints(Batch):
    """Takes given values for any parts, and reads numbers that are `close` as equal."""

    def __init__(self, known: Mapping[Term, Values]) -> None:
        super().__init__({}, 1)
        self._known = known

    def _compute(self, term: Term) -> Number:
        if term in self._known or is_unknown(term):
            value = 1.0 * self._known[term]
        elif term.op in COMPARISONS:
            a, b = map(self.value, term.args)
            tie = close(a, b)
            value = 1.0 * (tie if term.op == "eq" else (a <= b) | tie if term.op == "le" else (a < b) & ~tie)
        elif term.op == "mul":  # zero times anything is zero, defined or not
            value = reduce(lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b), map(self.value, term.args))
        else:
            return super()._compute(term)
        return Number(value, abs(value))


def evaluate(term: Term, known: Mapping[Term, Values]) -> Values:
    """Raises `KeyError` at an unknown that has no value."""
    with np.errstate(all="ignore"):
        value = _AtPoints(known).value(term)
    return value > 0 if term.kind == "bool" else value


def sweeps(facts: Sequence[Term], terms: Sequence[Term], propose: Proposal) -> Iterator[Points]:
    """Values for the unknowns of the terms and facts, without end. At no point do fewer facts hold than before."""
    names = dict.fromkeys(part for term in (*terms, *facts) for part in unknowns(term))
    touching = {name: [fact for fact in facts if name in unknowns(fact)] for name in names}
    points: Points = {}
    for name in names:
        points[name] = propose(name, touching[name], points)
    yield dict(points)
    met = {fact: evaluate(fact, points) for fact in facts}
    while True:
        for name in (name for name in names if touching[name]):
            old, new = points[name], propose(name, touching[name], points)
            points[name] = new
            now = {fact: evaluate(fact, points) for fact in touching[name]}
            better = sum(now[fact] * 1 - met[fact] for fact in now) >= 0
            points[name] = np.where(better, new, old)
            met.update({fact: np.where(better, now[fact], met[fact]) for fact in now})
        yield dict(points)


def draw(facts: Sequence[Term], terms: Sequence[Term], *, strict: bool = False) -> Points:
    """Points with many ties that meet the facts. Unless `strict`, facts that are too hard to meet are left out."""
    points = next(islice(sweeps(facts, terms, with_ties(_POINTS)), _SWEEPS, None))
    met = (np.broadcast_to(evaluate(fact, points), _POINTS) for fact in dict.fromkeys(facts))
    kept = sorted(met, key=lambda row: -int(row.sum()))
    while (good := reduce(np.logical_and, kept, np.ones(_POINTS, bool))).sum() < _ENOUGH and not strict:
        kept.pop()
    return {name: values[good] for name, values in points.items()}


def has_counterexample(facts: Sequence[Term], claim: Term) -> bool:
    points = draw(facts, [claim], strict=True)
    numbers = [part for part in subterms(claim) if part.op in COMPARISONS and part.args[0].kind != "bool"]
    defined = [np.isfinite(evaluate(part.args[1] - part.args[0], points)) for part in numbers]
    return bool(reduce(np.logical_and, defined, evaluate(not_(claim), points)).any())


def generic_point(facts: Sequence[Term], terms: Sequence[Term]) -> list[Fraction]:
    """Short decimals for the terms, near a point that meets most facts. If possible they differ, and from 0 and 1."""
    points = next(islice(sweeps(facts, terms, in_general_position(_CANDIDATES)), _CANDIDATE_SWEEPS, None))
    met = sum((evaluate(fact, points) for fact in facts), np.zeros(_CANDIDATES))
    columns = [np.nan_to_num(np.broadcast_to(evaluate(term, points), _CANDIDATES)) for term in terms]
    rows = [[Fraction(f"{x[k]:.3g}") for x in columns] for k in range(_CANDIDATES)]
    sizes = [{Fraction(1), *map(abs, row)} - {Fraction(0)} for row in rows]
    extremes = [max(Fraction(3), max(own), 1 / min(own)) for own in sizes]
    best = max(range(_CANDIDATES), key=lambda k: (met[k], len(sizes[k]), -extremes[k]))
    # Extreme values would trouble a numerical solver more than unmet facts do.
    return generic_point((), terms) if facts and extremes[best] > _MAX_GENERIC else rows[best]


def near_the_diagonal(count: int) -> Proposal:
    """At each point all sizes scatter around one, slightly or widely: symmetric inequalities are tight there."""
    random = np.random.default_rng(0)
    spread = random.choice([0.05, 0.3, 1.0, 1.0, 3.0], count)
    centre = random.normal(size=count) * random.choice([0, 1], count)

    def propose(name: Term, facts: Sequence[Term], points: Points) -> Values:
        sizes = np.exp(centre + spread * random.normal(size=count))
        return sizes if (name >= 0) in facts else sizes * random.choice([-1, 1], count)

    return propose


def with_ties(count: int) -> Proposal:
    """Mostly a few simple numbers, and whatever the unknown is compared with."""
    random = np.random.default_rng(0)

    def propose(name: Term, facts: Sequence[Term], points: Points) -> Values:
        if name.kind == "bool":
            return random.random(count) < 0.5
        if name.kind == "int":
            values = random.choice(_WHOLE, count) * 1.0
        else:
            spread = np.where(random.random(count) < 0.5, random.random(count), random.normal(0.5, 2, count))
            values = np.where(random.random(count) < 0.55, random.choice(_SIMPLE, count), spread)
        edges = _compared_with(name, tuple(facts)) if name in points else ()
        for edge in (evaluate(edge, points) for edge in edges):
            usable = np.isfinite(edge) & (edge == np.round(edge) if name.kind == "int" else True)
            values = np.where((random.random(count) < 0.2 / len(edges)) & usable, edge, values)
        return values

    return propose


@lru_cache(maxsize=256)
def _compared_with(name: Term, facts: tuple[Term, ...]) -> tuple[Term, ...]:
    comparisons = (part for part in subterms(*facts) if part.op in COMPARISONS and name in part.args)
    return tuple(dict.fromkeys(side for part in comparisons for side in part.args if side is not name))


def in_general_position(count: int) -> Proposal:
    """Between the bounds that the facts put on the unknown, at distances of many magnitudes, and never on them."""
    random = Random(0)

    def propose(name: Term, facts: Sequence[Term], points: Points) -> Values:
        if name.kind == "bool":
            return np.array([random.random() < 1 / 2 for _ in range(count)])
        lows, highs = _linear_bounds(name, facts, points, count)
        values = np.array([_between(low, high, random) for low, high in zip(lows, highs, strict=True)])
        return np.round(values) if name.kind == "int" else values

    return propose


def _linear_bounds(name: Term, facts: Sequence[Term], points: Points, count: int) -> tuple[Values, Values]:
    """From the inequalities that look linear in the unknown. In a conflict, the one with fewer unknowns wins."""
    low, high = np.full(count, -np.inf), np.full(count, np.inf)
    for fact in sorted(facts, key=lambda fact: len(unknowns(fact))):
        if fact.op in ("lt", "le") and all(part is name or part in points for part in unknowns(fact)):
            a, b, c = (evaluate(fact.args[1] - fact.args[0], {**points, name: np.float64(x)}) for x in range(3))
            with np.errstate(all="ignore"):
                edge = a / (a - b)
                usable = (abs(c - 2 * b + a) <= 1e-14 * (abs(a) + abs(c))) & (low < edge) & (edge < high)
            low, high = np.where(usable & (b > a), edge, low), np.where(usable & (b < a), edge, high)
    return low, high


def _between(low: float, high: float, random: Random) -> float:
    spread = random.choice((0.7, 1.5, 1.5, 4))
    distance = math.exp(random.gauss(0, spread))
    if low == -math.inf:
        return high - distance if high < math.inf else random.choice((-1, 1)) * distance
    if high == math.inf:
        return low + distance
    return low + (high - low) * distance / (1 + distance)
