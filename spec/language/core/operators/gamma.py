"""The gamma function and the derivatives of its logarithm. Each has its poles at 0, -1, -2 and so on."""

import math
from fractions import Fraction
from typing import Any

from ..algebra import and_, build, implies, is_integer, mul, not_, or_
from ..printer import as_call
from ..table import Exact, Floats, Operator, Real, Undefined
from ..terms import PI, Term, make
from .common import Known, always, analytic_function, at_least, called, constant, no_kink, strict, to_scalar

_MAX_STEPS = 1_000  # of the recurrence, in an exact value


def _off_poles(x: Term) -> Term:
    return or_(x > 0, not_(is_integer(x)))


def _domain(term: Term, known: Known) -> Term:
    x = term.args[0]
    return at_least(x, 1, known) if x.kind == "int" else _off_poles(x)


def _require_no_pole(exact: Exact, name: str, x: Real) -> None:
    if exact.sign(x) <= 0 and exact.compare(x, exact.floor(x)) == 0:
        raise Undefined(f"`{name}` at 0 or a negative integer")


def _reduced(x: Real) -> tuple[Real, list[tuple[Fraction, int]]]:
    """A point in (0, 1], and each step `t` to `t + 1` on the way from it to `x`, with its direction."""
    if not isinstance(x, Fraction) or abs(x) > _MAX_STEPS:
        return x, []
    count = math.ceil(x) - 1
    return x - count, [(x - count + k, 1) for k in range(count)] + [(x + k, -1) for k in range(-count)]


def _exact_gamma(exact: Exact, x: Real) -> Real:
    """In terms of a value on (0, 1], so that the recurrence is seen to hold."""
    _require_no_pole(exact, "gamma", x)
    start, steps = _reduced(x)
    value = make("sqrt", PI) if start == Fraction(1, 2) else constant("gamma", start)
    return exact.product(value, *(step**direction for step, direction in steps))


def _exact_digamma(exact: Exact, x: Real) -> Real:
    _require_no_pole(exact, "digamma", x)
    start, steps = _reduced(x)
    return exact.total(constant("digamma", start), *(direction / step for step, direction in steps))


def _exact_polygamma(exact: Exact, order: Real, x: Real) -> Real:
    _require_no_pole(exact, "polygamma", x)
    if exact.sign(order) < 0:
        raise Undefined("`polygamma` of a negative order")
    return build("polygamma", order, x) if exact.sign(order) else _exact_digamma(exact, x)


def _polygamma_ball(order: Any, x: Any) -> Any:
    from flint import acb

    if not (order.is_integer() and order >= 0) or not (x > 0 or x.digamma().is_finite()):
        return x.nan()
    return acb(x).polygamma(acb(order)).real


def _digamma_series(x: Any) -> Any:
    """Taylor's series at the constant term, composed with the rest."""
    centre, total = x[0], x * 0
    for order in reversed(range(x.prec)):
        total = total * (x - centre) + _polygamma_ball(type(centre)(order), centre) / math.factorial(order)
    return total


def _without_poles(np: Any, x: Any, values: Any) -> Any:
    return np.where((x <= 0) & (x == np.floor(x)), np.nan, values)


def _gammas(np: Any, x: Any) -> Any:
    from scipy.special import gamma

    return _without_poles(np, x, gamma(x))


def _polygammas(np: Any, order: Any, x: Any) -> Any:
    from scipy.special import polygamma

    usable = (order >= 0) & (order < 100) & (x > -1e4)  # its time grows with the distance to the left
    values = polygamma(np.where(usable, order, 0).astype(int), np.where(usable, x, 1.0))
    return _without_poles(np, x, np.where(usable, values, np.nan))


def _polygamma(order: float, x: float) -> float:
    import numpy as np

    if not math.isfinite(value := float(_polygammas(np, np.float64(order), np.float64(x)))):
        raise ValueError("`polygamma` is undefined there")
    return value


RECORDS = (
    analytic_function(
        "gamma",
        redefinable=True,
        domain=_domain,
        regular=lambda term, smooth: [_off_poles(term.args[0])],
        kink_free=no_kink,
        slope=lambda x, y: y * make("digamma", x),
        facts=lambda x, y: [implies(x > 0, y > 0)],
        increasing=False,
        inverse=None,
        exact=_exact_gamma,
        rational=lambda x: Fraction(math.factorial(int(x) - 1)) if x.denominator == 1 and 0 < x <= _MAX_STEPS else None,
        ball=lambda x: x.gamma(),
        series=lambda x: x.gamma(),
        floats=Floats(math.gamma, _gammas, lambda np, x, y: y * _polygammas(np, np.float64(0), x)),
        sympy="gamma",
    ),
    analytic_function(
        "digamma",
        redefinable=True,
        domain=_domain,
        regular=lambda term, smooth: [_off_poles(term.args[0])],
        kink_free=no_kink,
        slope=lambda x, y: build("polygamma", 1, x),
        facts=lambda x, y: [],
        increasing=False,
        inverse=None,
        exact=_exact_digamma,
        rational=lambda x: None,
        ball=lambda x: x.digamma(),
        series=_digamma_series,
        floats=Floats(
            lambda x: _polygamma(0, x),
            lambda np, x: _polygammas(np, np.float64(0), x),
            lambda np, x, y: _polygammas(np, np.float64(1), x),
        ),
        sympy="digamma",
    ),
    Operator(
        "polygamma",
        to_scalar(always("real"), "integer", "number"),
        called("polygamma", redefinable=True),
        as_call,
        domain=lambda term, known: and_(at_least(term.args[0], 0, known), _off_poles(term.args[1])),
        regular=lambda term, smooth: [term.args[0] >= 0, _off_poles(term.args[1])],
        kink_free=no_kink,
        derivative=lambda walk, term: mul(build("polygamma", term.args[0] + 1, term.args[1]), walk.of(term.args[1])),
        facts=lambda term: [implies(and_(term.args[0] >= 1, term.args[0] <= 1, term.args[1] > 0), term > 0)],
        increasing=False,
        inverse=None,
        transcendental=True,
        exact=strict(_exact_polygamma),
        rational=None,
        ball=_polygamma_ball,
        series=None,
        floats=Floats(_polygamma, _polygammas, None),
        sympy=None,
    ),
)
