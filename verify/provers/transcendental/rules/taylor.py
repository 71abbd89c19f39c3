"""One variable on a bounded interval: Taylor's theorem on each piece, also where the bound is tight.

At a point c where f and its first k - 1 derivatives are exactly zero, f(x) is (x - c)**k times the k-th
Taylor coefficient at a point between c and x. Arb encloses that coefficient on the whole piece.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import arb, arb_series, ctx

from .....spec.language.core.algebra import and_, ne, substitute
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.table import OPERATORS
from .....spec.language.core.terms import PI, Term, num, subterms
from ....kernel.proof import Proof
from ..balls import Balls, constant
from ..forms.normal import Normaliser
from ..forms.quotients import plain
from ..parts import positive
from ..region import Region
from .steps import Step

_LENGTH = 18  # of the series, which bounds the order of contact
_DEGREE = 11
_MAX_PIECES = 1_500
_MAX_HALVINGS = 110
_MAX_DERIVATIVE_SIZE = 6_000


class _Contact(NamedTuple):
    """f vanishes to this order at the point, and `sign*(x - point)**order` has the sign that f should."""

    point: Term
    order: int
    sign: int


def on_interval(region: Region, f: Term, strict: bool, ends: tuple[Term, Term], hints: Sequence[Term]) -> Step | None:
    """The region's one variable must lie between the constant `ends`. `hints` are points where f may be zero."""
    with _series_length(_LENGTH):
        return _Interval(region, f, strict).cover(ends, hints)


@contextmanager
def _series_length(length: int) -> Iterator[None]:
    previous, ctx.cap = ctx.cap, length
    try:
        yield
    finally:
        ctx.cap = previous


class _Interval:
    def __init__(self, region: Region, f: Term, strict: bool) -> None:
        (self.x,) = region.variables
        self.region, self.f, self.strict = region, f, strict
        self.assumed, self.smooth = and_(*region.facts), and_(*regularity(f, [self.x], smooth=True))
        self.parts = list(subterms(f))
        self.constants = Balls({}, 1)
        self.contacts: dict[Term, _Contact | None] = {}
        self.premises: list[Proof] = []

    def at(self, ball: arb) -> Balls:
        return Balls({self.x: [ball]}, 1)

    def cover(self, ends: tuple[Term, Term], hints: Sequence[Term]) -> Step | None:
        for point in (*ends, *hints):
            self.examine(point)
        pieces, count = [(constant(ends[0]).lower(), constant(ends[1]).upper(), 0)], 0
        while pieces:
            self.region.workspace.context.check()
            low, high, depth = pieces.pop()
            piece = low.union(high)
            if (count := count + 1) > _MAX_PIECES or depth > _MAX_HALVINGS or not piece.is_finite():
                return None
            if not self.is_settled(piece):
                middle = ((low + high) / 2).mid()
                if self.at(middle)[self.assumed][0] and self.at(middle)[self.f][0] < 0:
                    return None
                for guess in _simple_numbers(middle):
                    self.examine(guess)
                pieces += [(low, middle, depth + 1), (middle, high, depth + 1)]
        sentence = (
            f"On each of {(count + 1) // 2} pieces, a Taylor polynomial and its remainder bound `{self.f}` below."
        )
        for contact in filter(None, self.contacts.values()):
            sentence += f" At `{contact.point}` it vanishes to order {contact.order}, and the next derivative decides."
        return Step("Taylor's theorem", sentence, (), None, self.premises, "arb")

    def is_settled(self, piece: arb) -> bool:
        balls = self.at(piece)
        if balls[self.assumed][0] is False or balls[self.f][0] > 0:
            return True
        if not balls[self.smooth][0]:
            return False
        centre, offset = self.coefficients(piece.mid(), _DEGREE), arb(0, piece.rad())
        wide = self.coefficients(piece, _DEGREE + 1)
        for degree in (2, _DEGREE):
            if reduce(lambda total, c: total * offset + c, reversed(centre[:degree]), wide[degree]) > 0:
                return True
        for point, order, sign in filter(None, self.contacts.values()):
            hull = piece.union(constant(point))
            if self.at(hull)[self.smooth][0] and sign * self.coefficients(hull, order + 1)[order] > 0:
                return True
        return False

    def examine(self, point: Term) -> None:
        if point not in self.contacts:
            self.contacts[point] = self.contact(point)

    def contact(self, point: Term) -> _Contact | None:
        balls = self.at(constant(point))
        if point.free or not balls[self.smooth][0] or not balls[self.f][0].contains(0):
            return None
        coefficients = self.coefficients(constant(point), _LENGTH)
        order = next((k for k, coefficient in enumerate(coefficients) if not coefficient.contains(0)), 0)
        if not order:
            return None
        sign = 1 if coefficients[order] > 0 else -1
        if order % 2:
            side = self.region.holds(positive(sign * (self.x - point), self.strict), deep=False)
        else:
            side = self.region.holds(ne(self.x, point) if self.strict else num(0) <= 0) if sign > 0 else None
        if side is None or not self.vanishes(point, order):
            return None
        self.premises.append(side)
        return _Contact(point, order, sign)

    def vanishes(self, point: Term, order: int) -> bool:
        """Whether f and its derivatives below `order` are exactly zero at a point where it is smooth."""
        normaliser, term = Normaliser(self.region.workspace.region((), ())), self.f
        for k in range(order):
            term = plain(derivative(term, self.x)) if k else term
            if not normaliser.is_zero(substitute(term, {self.x: point})) or term.size > _MAX_DERIVATIVE_SIZE:
                return False
        return True

    def coefficients(self, ball: arb, length: int) -> list[arb]:
        """Enclosures of the Taylor coefficients at every point of a ball on which f is smooth."""
        series: dict[Term, arb_series] = {self.x: arb_series([ball, 1], prec=length)}
        try:
            for part in self.parts:
                if not part.free:
                    series[part] = arb_series([self.constants[part][0]], prec=length)
                elif part is not self.x:
                    series[part] = _applied(part, [series[arg] for arg in part.args])
        except (ValueError, ZeroDivisionError):
            return [arb("nan")] * length
        return [series[self.f][k] if k < series[self.f].prec else arb("nan") for k in range(length)]


def _applied(part: Term, args: list[arb_series]) -> arb_series:
    series = OPERATORS[part.op].series
    if series is None:
        raise ValueError(f"no series for `{part.op}`")
    return series(part, *args)


def _simple_numbers(ball: arb) -> list[Term]:
    value = float(ball)
    if not abs(value) < 1e6:
        return []
    return [num(Fraction(value).limit_denominator(20)), Fraction(value / math.pi).limit_denominator(12) * PI]
