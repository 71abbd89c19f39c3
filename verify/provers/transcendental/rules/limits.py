"""One-sided limits, from asymptotic expansions in a small positive t.

An order (c, a, b) stands for exp(-c/t) * t**a / log(1/t)**b, so that of two orders the later one in
the lexicographic sense is negligible beside the earlier. Coefficients are terms in the other variables,
and each sign that an expansion depends on is proved.
"""

from fractions import Fraction
from typing import NamedTuple

from .....spec.language.core.algebra import build, ne, substitute
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import ONE, PI, ZERO, Term, num
from ....toolkit.elementary import log, sqrt
from ....toolkit.unknowns import unknown
from ..forms.normal import Normaliser
from ..forms.quotients import plain

Order = tuple[Fraction | int, Fraction | int, Fraction | int]

_CONSTANT: Order = (0, 0, 0)
_T: Order = (0, 1, 0)
_INVERSE: Order = (0, -1, 0)
_LOG: Order = (0, 0, -1)
_ANY_POWER = 20  # what stands for "smaller than every power"
_LENGTHS = (3, 7)
_Z = unknown("small part")


class Limit(NamedTuple):
    value: Term  # 1 or -1 if it is infinite
    is_infinite: bool = False


class _Series(NamedTuple):
    """The sum of `terms`, largest first, plus at most a constant times the order `error`, which is smaller."""

    terms: dict[Order, Term]
    error: Order | None = None

    @property
    def size(self) -> Order | None:
        """An order that bounds it; None for zero."""
        return next(iter(self.terms), self.error)


class _NoExpansion(Exception):
    pass


def limit(term: Term, x: Term, point: Term | None, side: int, normaliser: Normaliser) -> Limit | None:
    """The limit as x nears `point` from above (`side` 1) or below (-1), where the term must be smooth.

    Without a point, x comes from the same side: it falls without bound for 1, and grows for -1.
    """
    for length in _LENGTHS:
        expansion = _Expansion(normaliser, x, length)
        start = {_INVERSE: num(-side)} if point is None else {_CONSTANT: point, _T: num(side)}
        try:
            expansion.done[x] = expansion.tidy(start, None)
            series = expansion.of(term)
            if series.size is None or series.size > _CONSTANT:
                return Limit(ZERO)
            order, coefficient = _leading(series)
            return Limit(coefficient) if order == _CONSTANT else Limit(num(expansion.sign(coefficient)), True)
        except _NoExpansion:
            continue
    return None


def _leading(series: _Series) -> tuple[Order, Term]:
    if not series.terms:
        raise _NoExpansion
    return next(iter(series.terms.items()))


def _plus(first: Order, second: Order) -> Order:
    return first[0] + second[0], first[1] + second[1], first[2] + second[2]


def _times(order: Order, factor: Fraction | int) -> Order:
    return order[0] * factor, order[1] * factor, order[2] * factor


def _largest(*orders: Order | None) -> Order | None:
    return min((order for order in orders if order is not None), default=None)


class _Expansion:
    def __init__(self, normaliser: Normaliser, x: Term, length: int) -> None:
        self.normaliser, self.x, self.length = normaliser, x, length
        self.done: dict[Term, _Series] = {}

    def require(self, condition: Term) -> None:
        if not self.normaliser.holds(condition):
            raise _NoExpansion

    def sign(self, coefficient: Term) -> int:
        if self.normaliser.holds(coefficient > 0):
            return 1
        self.require(coefficient < 0)
        return -1

    def tidy(self, terms: dict[Order, Term], error: Order | None) -> _Series:
        kept: dict[Order, Term] = {}
        for order in sorted(terms):
            if error is not None and order >= error:
                break
            if len(kept) == self.length:
                return _Series(kept, order)
            coefficient = terms[order]
            if coefficient.op != "num" and (quotient := self.normaliser.quotient(coefficient)) is not None:
                coefficient = quotient.term
            if coefficient is not ZERO:
                kept[order] = coefficient
        return _Series(kept, error)

    def constant(self, value: Term) -> _Series:
        return self.tidy({_CONSTANT: value}, None)

    def add(self, *parts: _Series) -> _Series:
        terms: dict[Order, Term] = {}
        for part in parts:
            for order, coefficient in part.terms.items():
                terms[order] = terms.get(order, ZERO) + coefficient
        return self.tidy(terms, _largest(*(part.error for part in parts)))

    def multiply(self, first: _Series, second: _Series) -> _Series:
        self.normaliser.region.workspace.context.check()
        terms: dict[Order, Term] = {}
        for left, a in first.terms.items():
            for right, b in second.terms.items():
                terms[_plus(left, right)] = terms.get(_plus(left, right), ZERO) + a * b
        pairs = ((first.error, second.size), (second.error, first.size))
        return self.tidy(terms, _largest(*(_plus(a, b) for a, b in pairs if a is not None and b is not None)))

    def of(self, term: Term) -> _Series:
        if term not in self.done:
            self.done[term] = self._expand(term) if self.x in term.free else self.constant(term)
        return self.done[term]

    def _expand(self, term: Term) -> _Series:
        op, args = term.op, term.args
        series = self.of(args[0])
        match op:
            case "add":
                return self.add(*map(self.of, args))
            case "mul":
                for arg in args[1:]:
                    series = self.multiply(series, self.of(arg))
                return series
            case "div":
                return self.multiply(series, self.power(self.of(args[1]), Fraction(-1)))
            case "sqrt":
                return self.power(series, Fraction(1, 2))
            case "pow" if args[1].op == "num":
                return self.power(series, args[1].data)
            case "exp":
                return self.exp(series)
            case "log":
                return self.log(series)
            case "asin":
                return self.of(2 * build("atan", args[0] / (1 + sqrt(1 - args[0] ** 2))))
            case "sin" | "cos" | "atan" if series.size is None or series.size >= _CONSTANT:
                return self.compose(build(op, _Z), series)
            case "sin" | "cos":
                return _Series({}, _CONSTANT)
            case "atan":
                edge = self.sign(_leading(series)[1]) * PI / 2
                return self.compose(edge - build(op, _Z), self.power(series, Fraction(-1)))
        raise _NoExpansion

    def compose(self, function: Term, series: _Series) -> _Series:
        """Taylor's formula for a function of `_Z`, at the finite limit of the series."""
        point = series.terms.get(_CONSTANT, ZERO)
        small = _Series({order: x for order, x in series.terms.items() if order != _CONSTANT}, series.error)
        if small.size is not None and small.size <= _CONSTANT:
            raise _NoExpansion
        for condition in regularity(function, [_Z], smooth=True):
            self.require(substitute(condition, {_Z: point}))
        parts, power = [], self.constant(ONE)
        for k in range(1, self.length + 1):
            parts.append(self.multiply(self.constant(substitute(function, {_Z: point})), power))
            power = self.multiply(power, small)
            function = plain(derivative(function, _Z) / k)
        return self.add(*parts, _Series({}, power.size))

    def _relative(self, series: _Series) -> _Series:
        """The series over its leading term, which tends to 1."""
        order, coefficient = _leading(series)
        self.require(ne(coefficient, 0))
        return self.multiply(series, _Series({_times(order, -1): 1 / coefficient}))

    def power(self, series: _Series, exponent: Fraction) -> _Series:
        if exponent.denominator == 1 and exponent >= 0:
            result = self.constant(ONE)
            for _ in range(int(exponent)):
                result = self.multiply(result, series)
            return result
        order, coefficient = _leading(series)
        if exponent.denominator != 1:
            self.require(coefficient > 0)
        rest = self.compose(_Z**exponent, self._relative(series))
        return self.multiply(_Series({_times(order, exponent): coefficient**exponent}), rest)

    def log(self, series: _Series) -> _Series:
        (rate, power, logs), coefficient = _leading(series)
        if logs:
            raise _NoExpansion
        self.require(coefficient > 0)
        leading = self.tidy({_INVERSE: num(-rate), _LOG: num(-power), _CONSTANT: log(coefficient)}, None)
        return self.add(leading, self.compose(log(_Z), self._relative(series)))

    def exp(self, series: _Series) -> _Series:
        large = {order: x for order, x in series.terms.items() if order < _CONSTANT}
        is_known = series.error is None or series.error > _CONSTANT
        if is_known and all(order in (_INVERSE, _LOG) and x.op == "num" for order, x in large.items()):
            scale = (-large.get(_INVERSE, ZERO).data, -large.get(_LOG, ZERO).data, 0)
            bounded = _Series({order: x for order, x in series.terms.items() if order not in large}, series.error)
            return self.multiply(_Series({scale: ONE}), self.compose(build("exp", _Z), bounded))
        order, coefficient = _leading(series)
        if order > _LOG:
            raise _NoExpansion
        self.require(coefficient < 0)
        return _Series({}, (0, 0, _ANY_POWER) if order == _LOG else (0, _ANY_POWER, 0))
