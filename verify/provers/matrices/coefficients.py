"""The scalar coefficients of matrix expressions: rational functions in numbered atoms."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq, fmpq_mpoly_ctx

from ...kernel.errors import TooLarge
from ...toolkit.polynomials import Polynomial

MAX_ATOMS = 64
_MAX_MONOMIALS = 3_000
_RING = fmpq_mpoly_ctx.get(("s", MAX_ATOMS), "degrevlex")
_ONE = _RING.constant(1)


class Ratio:
    """A rational function in lowest terms, with a monic denominator."""

    __slots__ = ("bottom", "top")

    def __init__(self, top: Polynomial, bottom: Polynomial = _ONE) -> None:
        if len(top) + len(bottom) > _MAX_MONOMIALS:
            raise TooLarge
        if bottom is not _ONE:
            common = top.gcd(bottom) * bottom.leading_coefficient()
            top, bottom = top / common, bottom / common
        self.top, self.bottom = top, _ONE if bottom.is_one() else bottom

    def __add__(self, other: "Ratio") -> "Ratio":
        if self.bottom is other.bottom:
            return Ratio(self.top + other.top, self.bottom)
        return Ratio(self.top * other.bottom + other.top * self.bottom, self.bottom * other.bottom)

    def __neg__(self) -> "Ratio":
        return Ratio(-self.top, self.bottom)

    def __sub__(self, other: "Ratio") -> "Ratio":
        return self + -other

    def __mul__(self, other: "Ratio") -> "Ratio":
        if self is UNIT or other is UNIT:
            return other if self is UNIT else self
        return Ratio(self.top * other.top, self.bottom if other.bottom is _ONE else self.bottom * other.bottom)

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def __str__(self) -> str:
        return f"({self.top})/({self.bottom})"

    def unchecked_inverse(self) -> "Ratio":
        """For searches, whose results are checked afterwards."""
        return Ratio(self.bottom, self.top)

    @property
    def is_constant(self) -> bool:
        return self.bottom is _ONE and self.top.is_constant()

    def at(self, point: Sequence[fmpq]) -> fmpq:
        value: fmpq = self.top.leading_coefficient() if self.is_constant else self.top(*point) / self.bottom(*point)
        return value


def constant(value: Fraction | fmpq | int) -> Ratio:
    return Ratio(_RING.constant(fmpq(value.numerator, value.denominator)))


def generator(number: int) -> Ratio:
    return Ratio(_RING.gen(number))


NOUGHT, UNIT, HALF = constant(0), constant(1), constant(Fraction(1, 2))
