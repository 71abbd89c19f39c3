"""Drawing one number from an interval, and telling which of two numbers is the simpler."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from ...spec.language.core.printer import to_text
from ...spec.language.meaning.exact.reals import CannotTell, Real, compare, to_float

Choose = Callable[[int, int], int]  # an integer from a closed range; the smallest in size is the simplest

STEPS = 100_000  # for any one evaluation that the search makes for itself

_POSITIONS = 1000
_REACH = 10
_GRAINS = {"whole": 1, "half": 2, "tenth": 10}


class Style(NamedTuple):
    """The kinds of number to draw, simplest first, each as often as it is listed."""

    kinds: tuple[str, ...]
    decades: int  # how far from 1 a scale may be, and how near to an edge a number may come


PLAIN = Style(("small", "small", "small", "whole", "half", "edge", "edge", "special", "tenth", "near"), 2)
MODERATE = Style(("whole", "half", "tenth", "edge", "special", "near", "scaled", *["fine"] * 13), 2)
EDGY = Style(("small", "edge", "edge", "special", "special", "near", "half"), 8)
WILD = Style(("small", "edge", "special", "near", "near", "scaled", "scaled", "scaled", "fine"), 40)


class Interval(NamedTuple):
    low: Real | None = None
    high: Real | None = None
    low_open: bool = False
    high_open: bool = False

    def above(self, limit: Real, strictly: bool) -> "Interval":
        side = 1 if self.low is None else compare(limit, self.low)
        return self._replace(low=limit, low_open=strictly) if side > 0 or (side == 0 and strictly) else self

    def below(self, limit: Real, strictly: bool) -> "Interval":
        side = -1 if self.high is None else compare(limit, self.high)
        return self._replace(high=limit, high_open=strictly) if side < 0 or (side == 0 and strictly) else self

    def holds(self, x: Real) -> bool:
        return (self.low is None or compare(x, self.low) >= self.low_open) and (
            self.high is None or compare(self.high, x) >= self.high_open
        )

    def ends(self, whole: bool) -> tuple[Fraction | None, Fraction | None]:
        """Rational ends, near the true ones; for integers, the least and the greatest inside."""
        low, high = (None if end is None else rational_near(end) for end in self[:2])
        if whole and low is not None:
            low = Fraction(math.floor(low) + 1 if self.low_open else math.ceil(low))
        if whole and high is not None:
            high = Fraction(math.ceil(high) - 1 if self.high_open else math.floor(high))
        return low, high


@dataclass
class Source:
    """The numbers of one point. Each may repeat an earlier one, since ties are where claims fail."""

    choose: Choose
    style: Style = MODERATE
    specials: Sequence[Real] = ()
    drawn: list[Real] = field(default_factory=list)
    _decade: int = 0

    def pick(self, count: int) -> int:
        return self.choose(0, count - 1) if count > 1 else 0

    def number(self, interval: Interval, whole: bool = False, tame: bool = False) -> Real:
        """A number of the interval, unless that is empty. A `tame` one is never huge: it may be an exponent."""
        low, high = interval.ends(whole)
        if low is not None and high is not None and low >= high:
            return low if whole or interval.low is None else interval.low
        if whole:
            interval = Interval(low, high)
        # The position comes first and the kind only rounds it, so that either can shrink without the other.
        position = self.choose(-_POSITIONS, _POSITIONS)
        kind = self.style.kinds[self.pick(len(self.style.kinds))]
        value = self._special(kind, position, interval, whole, tame)
        if value is None:
            value = self._spread(kind, position, low, high, whole, tame)
            if not interval.holds(value):
                value = _inside(low, high, whole)
        self.drawn.append(value)
        return value

    def _special(self, kind: str, position: int, interval: Interval, whole: bool, tame: bool) -> Real | None:
        if kind not in ("edge", "special", "near"):
            return None
        ends = [end for end in interval[:2] if end is not None]
        pool = [*ends, Fraction(0)] if kind == "edge" and len(ends) < 2 else ends
        if kind == "special" or (kind == "near" and (not ends or position % 3 == 0)):
            pool = self.drawn[-4:] if self.drawn and position % 2 else [Fraction(0), Fraction(1), *self.specials]
        value = pool[abs(position) // 6 % len(pool)]
        if kind == "special" and position < -_POSITIONS // 2 and interval.holds(-value):
            value = -value
        if whole:
            value = Fraction(round(rational_near(value)))
        if tame and value not in ends and abs(to_float(value)) > 100:
            return None
        if kind != "near" and interval.holds(value):
            return value
        step = Fraction(1) if whole else Fraction(1, 10 ** (1 + self.pick(self.style.decades)))
        if len(ends) == 2 and not whole:
            step *= min(Fraction(1), rational_near(ends[1]) - rational_near(ends[0]))
        nearby = (rational_near(value) + way * step for way in ((1, -1) if position >= 0 else (-1, 1)))
        return next(filter(interval.holds, nearby), None)

    def _spread(
        self, kind: str, position: int, low: Fraction | None, high: Fraction | None, whole: bool, tame: bool
    ) -> Fraction:
        start = low if low is not None and low > 0 else high if high is not None and high < 0 else Fraction(0)
        way = 1 if position >= 0 else -1
        if start == (high if way > 0 else low):
            way = -way
        end = high if way > 0 else low
        reach = Fraction(3 if kind == "small" else _REACH)
        if whole and kind == "fine":
            reach *= 4 if tame else 25
        elif kind == "scaled":
            if not self._decade or self.pick(2):  # half of the time a point has one scale throughout
                decades = self.style.decades if self.style.decades <= 2 or self.pick(2) else 6
                self._decade = self.choose(-decades, decades)
            decade = abs(self._decade) if whole else self._decade
            reach *= Fraction(10) ** (min(decade, 1) if tame else decade)
        elif kind == "fine" and position % 2:
            reach /= 4
        if end is not None and (abs(end - start) < reach or (kind == "fine" and not tame and position % 3 == 0)):
            reach = abs(end - start)
        value = start + way * reach * Fraction(abs(position), _POSITIONS)
        if not whole and kind in ("fine", "scaled"):
            return value
        grain = 1 if whole else _GRAINS.get(kind, 1)
        while not whole and grain * reach < 2:
            grain *= 2 if grain < 4 else 5
        return Fraction(round(value * grain), grain)


def _inside(low: Fraction | None, high: Fraction | None, whole: bool) -> Fraction:
    if low is None or high is None:
        return Fraction(math.floor(low) + 1 if low is not None else 0 if high is None else math.ceil(high) - 1)
    return low if whole else simplest_between((3 * low + high) / 4, (low + 3 * high) / 4)


def rational_near(x: Real) -> Fraction:
    if isinstance(x, Fraction):
        return x
    if not math.isfinite(near := to_float(x)):
        raise CannotTell("a number is too large")
    return Fraction(near)


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The fraction of the closed interval with the least denominator, by continued fractions."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    (a, b), (c, d) = low.as_integer_ratio(), high.as_integer_ratio()
    p, q, earlier_p, earlier_q = 1, 0, 0, 1
    while (above := -(-a // b)) * d > c:
        part = above - 1
        p, q, earlier_p, earlier_q = part * p + earlier_p, part * q + earlier_q, p, q
        a, b, c, d = d, c - part * d, b, a - part * b
    return Fraction(above * p + earlier_p, above * q + earlier_q)


def small_fraction(x: float) -> Fraction | None:
    """The fraction with a small denominator that x is, but for rounding."""
    near = Fraction(x).limit_denominator(60) if math.isfinite(x) else None
    return near if near is not None and abs(x - near) <= 1e-11 * min(abs(x), 100) else None


def simplified(x: Real) -> Real:
    """A constant such as `log(8)/log(2)` as the small fraction that it is."""
    if not isinstance(x, Fraction) and (near := small_fraction(round(to_float(x), 14))) is not None:
        with suppress(CannotTell):
            return near if compare(x, near) == 0 else x
    return x


def rounded(x: Fraction, error: Fraction) -> Fraction:
    """A simple number within `error` of x: a round decimal where that is as short as a fraction."""
    simplest = simplest_between(x - error, x + error)
    if not simplest or not error or (simplest.denominator < 100 and abs(simplest) < 100 and error < 1):
        return simplest
    unit = Fraction(10) ** (math.floor(math.log10(abs(x.numerator)) - math.log10(x.denominator)) + 1)
    while abs((decimal := round(x / unit) * unit) - x) > error:
        unit /= 10
    return min(decimal, simplest, key=complexity)


def complexity(x: Real | bool) -> float:
    """Grows along 0, 1, -1, 2, -2, 3, 1/2, ...; round numbers are simpler, and irrational ones come last."""
    if isinstance(x, bool):
        return float(x)
    if not isinstance(x, Fraction):
        return 200 + len(to_text(x))
    if not x:
        return 0
    return 1 + _length(abs(x.numerator)) + _length(x.denominator) + 0.7 * (x.denominator > 1) + 0.3 * (x < 0)


def _length(n: int) -> float:
    digits = n
    while n > 100 and digits % 10 == 0:
        digits //= 10
    return math.log2(n) if digits == n else min(math.log2(n), 6.65 + math.log2(digits) + math.log2(n) / 20)
