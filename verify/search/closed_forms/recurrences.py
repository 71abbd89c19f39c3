"""Closed forms for sequences of which only the first few terms are known."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ....spec.language.core.algebra import eq, ite
from ....spec.language.core.terms import Term, num
from .estimates import Estimator
from .numerics import UNDEFINED, simple

_ERROR = 4e-6  # a minimiser is found no more exactly
_LEAST_CHECKS = 2  # terms that a closed form must predict


def fitted(values: Sequence[float], index: Term) -> Term | None:
    """A total term in `index` with these first values: a few exceptions, and then a simple law."""
    estimator = Estimator()
    for start in range(len(values) - _LEAST_CHECKS):
        for law in _laws(values[start:], index, start):
            code, box = estimator.code(law), estimator.box(index)
            try:
                for place in range(start, len(values)):
                    box[0] = float(place)
                    if abs(code() - values[place]) > _ERROR * (1e-2 + abs(values[place])) * 10:
                        break
                else:
                    early = [simple(value, _ERROR) for value in values[:start]]
                    return None if None in early else tabulated([num(x or 0) for x in early], law, index)
            except UNDEFINED:
                continue
    return None


def tabulated(first: Sequence[Term], rest: Term, index: Term) -> Term:
    for place, value in reversed(list(enumerate(first))):
        rest = ite(eq(index, place), value, rest)
    return rest


def _laws(values: Sequence[float], index: Term, start: int) -> Iterator[Term]:
    """Each is fitted to the first of the values, which is at the index `start`."""
    known: list[Fraction] = []
    for value in values[: min(4, len(values) - _LEAST_CHECKS)]:
        if (near := simple(value, _ERROR)) is None:
            break
        known.append(near)
    t = index - start
    if known:
        yield num(known[0])
    if known[1:]:
        a, b = known[:2]
        yield a + (b - a) * t
        if a and b:
            yield _geometric(a, b / a, index, start)
    if known[2:]:
        a, b, c = known[:3]
        if a != b != c and (ratio := (c - b) / (b - a)) != 1:
            yield a - (part := (b - a) / (ratio - 1)) + _geometric(part, ratio, index, start)
        yield a + (b - a) * t + (a - 2 * b + c) / 2 * t * (t - 1)
        if a + c != 2 * b and (pole := 2 * (b - c) / (a - 2 * b + c)) > 0:  # the law is `level + mass/(t + pole)`
            mass = (a - b) * pole * (pole + 1)
            yield ite(index >= start, a - mass / pole + mass / (t + pole), 0)
    if known[3:]:
        yield from _two_ratios(known, index, start)


def _geometric(first: Fraction, ratio: Fraction, index: Term, start: int) -> Term:
    return first / ratio**start * num(ratio) ** index


def _two_ratios(known: Sequence[Fraction], index: Term, start: int) -> Iterator[Term]:
    """Prony's method, for a linear recurrence of the second order whose roots are rational."""
    a, b, c, d = known
    if b * b == a * c:
        return
    trace, determinant = (b * c - a * d) / (b * b - a * c), (c * c - b * d) / (b * b - a * c)
    gap = simple(float(square) ** 0.5) if (square := trace**2 - 4 * determinant) >= 0 else None
    if gap is None or not determinant:
        return
    p, q = (trace + gap) / 2, (trace - gap) / 2
    if gap:
        yield _geometric((b - q * a) / gap, p, index, start) + _geometric((p * a - b) / gap, q, index, start)
    else:
        yield (a + (b / p - a) * (index - start)) * _geometric(Fraction(1), p, index, start)
