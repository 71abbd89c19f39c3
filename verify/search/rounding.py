"""From a point that floating point likes to exact points near it that meet the assumptions."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

from ...spec.language.core.terms import PI, Term
from ...spec.language.meaning.evaluate import Point, Value
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, product, square_root
from .arrays import flat, from_seed, lengths_of, shaped
from .numbers import rounded
from .repair import Repairer
from .sampler import Sampler, lengths_at

_REPAIR_STEPS = 5


def roundings(sampler: Sampler, rough: Point, errors: Sequence[float], snapping: bool) -> Iterator[Point]:
    """One exact point for each relative error. With `snapping`, errors are relative to the largest value.

    `rough` holds floats; for an orthogonal matrix it holds the seed that `arrays.from_seed` takes.
    """
    domains = sampler.domains
    terms = domains.free[len(domains.lengths) :]
    numbers = [abs(x) for term in terms for x in flat(rough[term.name])]
    if not all(map(math.isfinite, numbers)):
        return
    seen: list[Point] = []
    for error in errors:
        point = {size.name: Fraction(rough[size.name]) for size in domains.lengths}
        for term in terms:
            floor = min(max(numbers), max(1, *map(abs, flat(rough[term.name])))) if snapping else 0
            point[term.name] = _exact(term, rough, domains.structure.get(term), error, floor)
        if point not in seen:
            seen.append(point)
            with suppress(Undefined, CannotTell):
                yield sampler.settle(point, error)


def closed_forms(sampler: Sampler, rough: Point) -> list[Point]:
    """The point with all its reals as simple multiples of pi, or as square roots, if it is near to being so."""
    domains, found = sampler.domains, []
    terms = domains.free[len(domains.lengths) :]
    if domains.structure or any(term.kind != "real" for term in terms):
        return []
    numbers = [x for term in terms for x in flat(rough[term.name])]
    for angles in (True, False) if all(abs(x) < 100 for x in numbers) else ():
        cores = [Fraction(x / math.pi if angles else x * x) for x in numbers]
        simple = [core.limit_denominator(12) for core in cores]
        if all(abs(a - b) < 2e-3 for a, b in zip(cores, simple, strict=True)):
            exact = (
                product(q, PI) if angles else product(Fraction(1 if x > 0 else -1), square_root(q))
                for x, q in zip(numbers, simple, strict=True)
            )
            point = {size.name: rough[size.name] for size in domains.lengths}
            for term in terms:
                value = rough[term.name]
                point[term.name] = shaped(list(islice(exact, len(flat(value)))), lengths_of(value))
            found.append(point)
    return list(found)


def repaired(sampler: Sampler, point: Point, *more: Term, fixed: Sequence[tuple[Term, int]] = ()) -> Point | None:
    """A point near this one that meets the sampler's facts and some more."""
    repairer = Repairer(sampler.domains, Random(0), gentle=True, fixed=fixed)
    return repairer.repair(point, [*sampler.domains.facts, *more], _REPAIR_STEPS)


def _exact(term: Term, rough: Point, structure: str | None, error: float, floor: float) -> Value:
    value = rough[term.name]
    if term.kind != "real":
        return shaped([x > 0 if term.kind == "bool" else Fraction(round(x)) for x in flat(value)], lengths_of(value))
    if structure in ("psd", "pd"):
        value, floor = cholesky_factor(value), math.sqrt(floor)
    entries = [rounded(Fraction(x), Fraction(error * max(abs(x), floor))) for x in flat(value)]
    exact = shaped(entries, lengths_of(value))
    if structure in (None, "symmetric"):
        return exact
    rows, columns = lengths_at(term, {size.name: Fraction(rough[size.name]) for size in term.free - {term}})
    return from_seed(structure, exact, rows, columns)


def cholesky_factor(matrix: Sequence[Sequence[float]]) -> tuple[tuple[float, ...], ...]:
    """L with L @ L.T the semidefinite matrix, largest pivots first, so that rounding L keeps a low rank."""
    rest, columns = [list(row) for row in matrix], []
    for _ in matrix:
        pivot = max(range(len(rest)), key=lambda k: rest[k][k])
        usable = rest[pivot][pivot] > 1e-15 * matrix[pivot][pivot]
        column = [x / math.sqrt(rest[pivot][pivot]) if usable else 0.0 for x in rest[pivot]]
        rest = [[x - a * b for x, b in zip(row, column, strict=True)] for row, a in zip(rest, column, strict=True)]
        columns.append(column)
    return tuple(zip(*columns, strict=True))
