"""Axioms about the elementary functions, and the mean value theorem."""

from fractions import Fraction

from ....spec.language.core.algebra import and_, build, eq, implies, not_, or_, substitute
from ....spec.language.core.calculus import derivative, regularity
from ....spec.language.core.terms import MINUS_ONE, PI, Operand, Term
from ..goals import Goal
from .schemas import Integer, Number, RealVariable, axiom, witness


def _exp(x: Operand) -> Term:
    return build("exp", x)


def _log(x: Operand) -> Term:
    return build("log", x)


def _sin(x: Operand) -> Term:
    return build("sin", x)


def _cos(x: Operand) -> Term:
    return build("cos", x)


@axiom
def exp_of_sum(x: Number, y: Number) -> Goal:
    return Goal((), eq(_exp(x + y), _exp(x) * _exp(y)))


@axiom
def exp_of_log(x: Number) -> Goal:
    return Goal((x > 0,), eq(_exp(_log(x)), x))


@axiom
def log_of_exp(x: Number) -> Goal:
    return Goal((), eq(_log(_exp(x)), x))


@axiom
def log_of_product(x: Number, y: Number) -> Goal:
    return Goal((x > 0, y > 0), eq(_log(x * y), _log(x) + _log(y)))


@axiom
def real_power(x: Number, y: Number) -> Goal:
    return Goal((x > 0,), eq(x**y, _exp(y * _log(x))))


@axiom
def real_power_of_product(x: Number, y: Number, z: Number) -> Goal:
    return Goal((x >= 0, y >= 0), eq((x * y) ** z, x**z * y**z))


@axiom
def real_power_of_power(x: Number, y: Number, z: Number) -> Goal:
    return Goal((x >= 0,), and_(x**y >= 0, eq((x**y) ** z, x ** (y * z))))


@axiom
def hyperbolic(x: Number) -> Goal:
    up, down = _exp(x), _exp(-x)
    values = {"sinh": (up - down) / 2, "cosh": (up + down) / 2, "tanh": (up - down) / (up + down)}
    return Goal((), and_(*(eq(build(name, x), value) for name, value in values.items())))


@axiom
def pythagoras(x: Number) -> Goal:
    return Goal((), eq(_sin(x) ** 2 + _cos(x) ** 2, 1))


@axiom
def sin_of_sum(x: Number, y: Number) -> Goal:
    return Goal((), eq(_sin(x + y), _sin(x) * _cos(y) + _cos(x) * _sin(y)))


@axiom
def cos_of_sum(x: Number, y: Number) -> Goal:
    return Goal((), eq(_cos(x + y), _cos(x) * _cos(y) - _sin(x) * _sin(y)))


@axiom
def opposite_angle(x: Number) -> Goal:
    return Goal((), and_(eq(_sin(-x), -_sin(x)), eq(_cos(-x), _cos(x))))


@axiom
def right_angle() -> Goal:
    return Goal((), and_(eq(_sin(PI / 2), 1), eq(_cos(PI / 2), 0)))


@axiom
def sin_is_positive(x: Number) -> Goal:
    return Goal((x > 0, x < PI), _sin(x) > 0)


@axiom
def half_turns(n: Integer) -> Goal:
    sign = 1 - 2 * build("mod", n, 2)
    return Goal((), and_(eq(_sin(n * PI), 0), eq(_cos(n * PI), sign), eq(MINUS_ONE**n, sign)))


@axiom
def arcsine(x: Number) -> Goal:
    angle = build("asin", x)
    sides = eq(_sin(angle), x), eq(_cos(angle), build("sqrt", 1 - x**2))
    return Goal((x >= -1, x <= 1), and_(*sides, eq(build("asin", -x), -angle), eq(build("acos", x), PI / 2 - angle)))


@axiom
def arctangent(x: Number) -> Goal:
    angle, length = build("atan", x), build("sqrt", 1 + x**2)
    return Goal((), and_(eq(_sin(angle), x / length), eq(_cos(angle), 1 / length), eq(build("atan", -x), -angle)))


@witness
def mean_value(point: RealVariable, x: RealVariable, f: Number, low: Number, high: Number) -> Term:
    """Between low and high, f has a point where it is not regular, or one where its slope is the mean slope."""

    def at(term: Term, place: Term) -> Term:
        return substitute(term, {x: place})

    continuous, smooth = (at(and_(*regularity(f, [x], smooth=wanted)), point) for wanted in (False, True))
    is_mean = eq(at(f, high) - at(f, low), at(derivative(f, x), point) * (high - low))
    broken = and_(low <= point, point <= high, not_(continuous))
    return implies(low < high, or_(broken, and_(low < point, point < high, implies(smooth, is_mean))))


@axiom
def gamma_recurrence(x: Number) -> Goal:
    gamma, digamma = (build(op, x) for op in ("gamma", "digamma"))
    steps = eq(build("gamma", x + 1), x * gamma), eq(build("digamma", x + 1), digamma + 1 / x)
    return Goal((x > 0,), and_(*steps))


@axiom
def factorial_by_gamma(n: Integer) -> Goal:
    return Goal((n >= 0,), eq(build("factorial", n), build("gamma", n + 1)))


@axiom
def arctangent_of_reciprocal(x: Number) -> Goal:
    return Goal((x > 0,), eq(build("atan", x) + build("atan", 1 / x), PI / 2))


@axiom
def gamma_of_a_half() -> Goal:
    return Goal((), eq(build("gamma", Fraction(1, 2)), build("sqrt", PI)))
