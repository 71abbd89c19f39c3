"""Rational functions of a goal's constants, and linear equations that have them for coefficients."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self

from ...polynomials import Polynomial

CONSTANT = -1  # the key of a linear form's constant term


class Ratio(NamedTuple):
    """In lowest terms, with a monic denominator."""

    top: Polynomial
    bottom: Polynomial

    @property
    def size(self) -> int:
        return sum(len(part) + int(part.total_degree()) for part in self)


Linear = dict[int, Ratio]  # the coefficient of each numbered unknown; none is zero


class Field:
    """Arithmetic modulo `relations`, which are polynomials that are zero wherever the goal's assumptions hold."""

    def __init__(self, one: Polynomial, relations: Sequence[Polynomial] = ()) -> None:
        self.one, self._relations = Ratio(one, one), relations

    def ratio(self, top: Polynomial, bottom: Polynomial) -> Ratio:
        for relation in self._relations:
            top, bottom = top % relation, bottom % relation
        if bottom.is_zero():
            raise ZeroDivisionError
        if bottom.is_one():
            return Ratio(top, bottom)
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return Ratio(top / common, bottom / common)

    def quotient(self, a: Ratio, b: Ratio, sign: int = 1) -> Ratio:
        return self.ratio(sign * a.top * b.bottom, a.bottom * b.top)

    def plus_product(self, a: Ratio | None, b: Ratio, c: Ratio) -> Ratio:
        """`a + b*c`, where None is 0."""
        top, bottom = b.top * c.top, b.bottom * c.bottom
        if a is None:
            return self.ratio(top, bottom)
        return self.ratio(
            *((a.top + top, bottom) if a.bottom == bottom else (a.top * bottom + top * a.bottom, a.bottom * bottom))
        )

    def combination(self, parts: Iterable[tuple[Ratio, Mapping[int, Ratio]]]) -> Linear:
        total: Linear = {}
        for weight, form in parts:
            for key, value in form.items():
                total[key] = self.plus_product(total.get(key), weight, value)
        return {key: value for key, value in total.items() if not value.top.is_zero()}


class Solutions:
    """The solutions of some linear equations: each solved unknown as a linear form in the free ones."""

    def __init__(self, field: Field, solved: Mapping[int, Linear] | None = None) -> None:
        self.field, self._solved = field, dict(solved or {})

    def value(self, unknown: int) -> Linear:
        return self._solved.get(unknown, {unknown: self.field.one})

    def where(self, *equations: Linear) -> Self | None:
        """Those for which these forms are zero too, or None if there are none. Later unknowns are solved for first."""
        field, result = self.field, type(self)(self.field, self._solved)
        for equation in equations:
            form = field.combination((weight, result.value(key)) for key, weight in equation.items())
            if not form:
                continue
            if (unknown := max(form)) == CONSTANT:
                return None
            value = {key: field.quotient(x, form[unknown], -1) for key, x in form.items() if key != unknown}
            for other, old in result._solved.items():
                if unknown in old:
                    rest = {key: x for key, x in old.items() if key != unknown}
                    result._solved[other] = field.combination([(field.one, rest), (old[unknown], value)])
            result._solved[unknown] = value
        return result
