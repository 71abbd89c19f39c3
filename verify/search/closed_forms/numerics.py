"""Floating-point guesses about a function from a few of its values: extremes, gradients, limits and regularity.

A value is a float or a tuple of values. A condition has a *margin*, which is positive where it holds, and otherwise
says roughly how far it is from holding. An undefined value raises one of `UNDEFINED`.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations, pairwise, product
from random import Random
from typing import Any, NamedTuple

Rough = Any  # a float, a tuple of these, or a function of them
Function = Callable[..., Rough]
Shape = tuple[int, ...]

UNDEFINED = (ArithmeticError, ValueError, IndexError)
SURE = 1e6  # the margin of what holds for no reason that has a size
NOISE = 1e-9

_NUMBERS = (0, 1, -1, 2, -2, 0.5, -0.5, 16, -16, 3, -3, 1.5, -1.5, 0.125, -0.125, 2048, -2048, 4, -4, 0.25, -0.25)
_MORE_NUMBERS = (0.75, -0.75, 2.5, -2.5, 1.25, -1.25, 1.75, -1.75, 6, -6, 2**-8, -(2**-8), 1 / 3, -1 / 3, 2 / 3, -2 / 3)
_STEP = 2.0**-15
_FAR = 1e7
_LINE = (-1024.0, -64.0, -8.0, *(k / 4 for k in range(-16, 17)), 8.0, 64.0, 1024.0)


def flat(value: Rough) -> list[float]:
    return [x for item in value for x in flat(item)] if isinstance(value, tuple) else [value]


def shaped(entries: Sequence[Any], shape: Shape) -> Rough:
    if len(shape) < 2:
        return tuple(entries) if shape else entries[0]
    width = len(entries) // shape[0]
    return tuple(shaped(entries[row * width : (row + 1) * width], shape[1:]) for row in range(shape[0]))


def shape_of(value: Rough) -> Shape:
    return (len(value), *(shape_of(value[0]) if value else ())) if isinstance(value, tuple) else ()


def moved(point: Rough, direction: Rough, step: float) -> Rough:
    if type(point) is not tuple:
        return point + step * direction
    return tuple([moved(x, y, step) for x, y in zip(point, direction, strict=True)])


def distance(first: Rough, second: Rough) -> float:
    return math.dist(flat(first), flat(second)) if type(first) is tuple else abs(first - second)


def simple(x: float, error: float = NOISE, largest: int = 1000) -> Fraction | None:
    """The fraction with a small denominator that `x` seems to be."""
    if not abs(x) < _FAR:
        return None
    for limit in (4, 32, largest):
        if abs((near := Fraction(x).limit_denominator(min(limit, largest))) - x) <= error * max(1.0, abs(x)):
            return near
    return None


def snapped(value: Rough, error: float) -> Rough:
    if isinstance(value, tuple):
        return tuple(snapped(item, error) for item in value)
    return value if value * 64 % 1 == 0 or (near := simple(value, error)) is None else float(near)


@lru_cache(maxsize=256)
def probes(kind: str, shape: Shape, count: int) -> tuple[Rough, ...]:
    """At most so many values of a type, the simplest first."""
    numbers = [float(x) for x in (*_NUMBERS, *_MORE_NUMBERS) if kind == "real" or (x == int(x) and abs(x) < 20)]
    numbers, size = [1.0, -1.0] if kind == "bool" else numbers, math.prod(shape)
    side = max(k for k in range(1, len(numbers) + 1) if k == 1 or k**size <= count * 0.8 or (size == 1 and k <= count))
    found = dict.fromkeys(sorted(product(numbers[:side], repeat=size), key=lambda x: sum(map(numbers.index, x))))
    for number in numbers[1:3] * (side < 3):
        found.update(dict.fromkeys(tuple(number * (j == k) for j in range(size)) for k in range(size)))
    random = Random(0)
    for _ in range(count - len(found) if size > 1 else 0):
        found[tuple(random.choice(numbers) for _ in range(size))] = None
    return tuple(shaped(entries, shape) for entries in list(found)[:count])


@lru_cache(maxsize=64)
def directions(shape: Shape) -> tuple[Rough, ...]:
    """The axes, and then the diagonals between the first few."""
    size = math.prod(shape)
    axes = [[float(j == k) for j in range(size)] for k in range(size)]
    pairs = (
        [x + sign * y for x, y in zip(a, b, strict=True)] for a, b in combinations(axes[:4], 2) for sign in (1, -1)
    )
    return tuple(shaped(entries, shape) for entries in (*axes, *pairs))


class Least(NamedTuple):
    value: float  # inf if there is no point, and -inf if there is no bound
    point: Rough
    is_attained: bool


def least(cost: Function, starts: Iterable[Rough], *, is_whole: bool = False, is_refined: bool = True) -> Least:
    """Compass search from the best start, of which the earliest wins a tie. The cost is inf outside its domain."""
    value, point = math.inf, None
    for start in starts:
        if (height := cost(start)) < value - NOISE * 1e-3:
            value, point = height, start
    if point is None:
        return Least(value, point, False)
    if not is_refined:
        return Least(value, point, True) if max(map(abs, flat(point))) < 10 else least(cost, [point], is_whole=is_whole)
    ways = [moved(way, way, flip) for way in directions(shape_of(point)) for flip in (0, -2)]
    finest, step, has_moved = 1.0 if is_whole else 2.0**-23, 1.0 if is_whole else 2.0**-12, False
    for _ in range(200):
        for way in ways:
            if (height := cost(trial := moved(point, way, step))) < value - 1e-15 * abs(value):
                gain, value, point, has_moved = value - height, height, trial, True
                step *= 4
                break
        else:
            step /= 4
            if step < finest or not has_moved:
                break
        if step > (64 if is_whole else _FAR):
            return Least(-math.inf if gain > 1e-2 else value, point, False)
    if has_moved and cost(near := snapped(point, 2e-6)) <= value + 1e-6 * (1 + abs(value)):
        return Least(cost(near), near, True)
    return Least(value, point, not has_moved or cost(snapped(point, 2e-6)) < math.inf)


def gradient(function: Function, point: Rough, *, needs_smooth: bool = True) -> Rough:
    """By central differences, extrapolated so that a jump in the curvature does no harm."""
    shape, slopes, here = shape_of(point), [], function(point)
    for axis in directions(shape)[: math.prod(shape)]:
        a, b, c, d = [function(moved(point, axis, k * _STEP)) for k in (-2, -1, 1, 2)]
        slopes.append((c - b) / _STEP - (d - a) / (4 * _STEP))
        if needs_smooth and abs(4 * (b + c) - (a + d) - 6 * here) > 1e-2 * _STEP * (1 + abs(slopes[-1])):
            raise ArithmeticError("a kink")
    return shaped([0.0 if abs(slope) < 1e-9 else slope for slope in slopes], shape)


def limit(sequence: Function, reach: int = 1) -> float:
    """By Richardson's extrapolation in 1/n, which must agree along the even and the odd indices.

    The indices are `reach` times as large, unless that overflows.
    """
    if (early := sequence(12.0)) == sequence(13.0) == sequence(19.0):
        return float(early)
    estimates = []
    for first in (24 * reach, 36 * reach + 1):
        try:
            row = [sequence(float(n)) for n in (first, 3 * first, 9 * first)]
        except OverflowError:
            if reach == 1:
                raise ArithmeticError("no limit") from None
            return limit(sequence)
        if abs(row[2] - row[1]) > 0.75 * abs(row[1] - row[0]) + NOISE:
            raise ArithmeticError("no limit")
        is_fast = abs(row[2] - row[1]) < 1e-2 * abs(row[1] - row[0])
        estimates.append(row[2] if is_fast else (row[0] - 12 * row[1] + 27 * row[2]) / 16)
    if abs(estimates[0] - estimates[1]) > 0.03 * (1 + abs(estimates[1])):
        raise ArithmeticError("no limit")
    return float(snapped(estimates[1], min(max(NOISE, 2 * abs(estimates[0] - estimates[1])), 1e-3)))


def grows(function: Function) -> bool:
    """Whether it seems to tend to infinity."""
    try:
        early, middle, late = (function(n) for n in (16.0, 256.0, 4096.0))
    except OverflowError:
        return bool(function(4.0) > 0)
    return bool(late - middle > 0.7 * (middle - early) > 0)


def integral(function: Function, low: float, high: float) -> float:
    """By adaptive quadrature, which is taken to fail only where there is no integral."""
    from scipy.integrate import quad

    def value(x: float) -> float:
        try:
            return float(function(x))
        except (ZeroDivisionError, OverflowError):  # at a single point, or far out beside a smaller factor
            return 0.0

    found, error, *_ = quad(value, low, high, limit=60, full_output=True, epsabs=1e-11, epsrel=1e-10)
    if not error < 1e-4 * (1 + abs(found)) or (_[1:] and "divergent" in _[1]):
        raise ArithmeticError("no integral")
    return float(found)


class Range(NamedTuple):
    low: float
    high: float

    @property
    def size(self) -> float:
        return max(-self.low, self.high)


@lru_cache(maxsize=4096)
def divided_differences(function: Function, shape: Shape, order: int) -> Range:
    """The range of the first or second derivative along lines. An end is infinite where zooming in makes it grow."""
    lines = [(base, way) for way in directions(shape) for base in probes("real", shape, 12)[:3:2][: 1 + (shape > (1,))]]

    def along(base: Rough, way: Rough, places: Sequence[float]) -> Iterator[tuple[float, float, float, Rough, Rough]]:
        length, values = math.hypot(*flat(way)), [function(moved(base, way, place)) for place in places]
        change = distance if type(values[0]) is tuple else lambda later, earlier: later - earlier
        steps = zip(pairwise(values), pairwise(places), strict=True)
        found = [(change(b, a) / (t - s) / length, s, t) for (a, b), (s, t) in steps]
        if order == 2:
            found = [(2 * (b - a) / (t - s) / length, s, t) for (a, s, _), (b, _, t) in pairwise(found)]
        return ((*item, base, way) for item in found)

    coarse, ends = list(chain.from_iterable(along(*line, _LINE) for line in lines)), []
    for best in (min, max):
        first = found = best(coarse, key=lambda item: item[0])
        for _ in range(3 if abs(first[0]) > 1e-7 else 0):
            _, start, stop, base, way = found
            places = [start + (stop - start) * k / 8 for k in range(9)]
            found = best(along(base, way, places), key=lambda item: item[0])
        blows_up = abs(found[0]) > 3 * abs(best(item[0] for item in coarse if -64 <= item[1] < item[2] <= 64)) + 1e-6
        ends.append(math.copysign(math.inf, found[0]) if blows_up and best(found[0], 0) else snapped(found[0], 1e-6))
    return Range(*ends)


def has_jump(function: Function, shape: Shape, order: int) -> bool:
    """In the function, or with order 2 in its slope. Steepness far out does not count."""
    return math.isinf(divided_differences(_near_the_origin(function), shape, order).size)


@lru_cache(maxsize=1024)
def _near_the_origin(function: Function) -> Function:
    def squeezed(point: Rough) -> Rough:
        return function(shaped([4 * math.tanh(x / 4) for x in flat(point)], shape_of(point)))

    return squeezed


@lru_cache(maxsize=1024)
def seems_convex(members: Function, shape: Shape) -> bool:
    inside = [point for point in probes("real", shape, 37 if shape <= (1,) else 64) if members(point) > 0]
    pairs = combinations(inside[:: 1 + len(inside) // 20], 2)
    between = (moved(moved(a, a, -share), b, share) for a, b in pairs for share in (0.5, 0.375))
    return all(members(point) > 0 for point in between)


@lru_cache(maxsize=1024)
def seems_closed(members: Function, shape: Shape) -> bool:
    outside = (point for point in probes("real", shape, 21 if shape <= (1,) else 62) if members(point) <= 0)
    ways = directions(shape)[: math.prod(shape)]
    return not any(members(moved(x, way, step)) > 0 for x in outside for way in ways for step in (1e-4, -1e-4))


def around(point: Rough, *reaches: float) -> Iterator[Rough]:
    return (moved(point, way, sign * r) for r in reaches for way in directions(shape_of(point)) for sign in (1, -1))


def support(slope: Rough, function: Function, point: Rough) -> float:
    """The margin of `subgradient(slope, function, point)`."""
    here, slopes, start = function(point), flat(slope), flat(point)
    margin: float = min(
        (function(y) - here - sum(g * (b - a) for g, b, a in zip(slopes, flat(y), start, strict=True)))
        / distance(y, point)
        for y in around(point, 1e-4, 0.5, 2, 64)
    )
    return margin + 1e-6
