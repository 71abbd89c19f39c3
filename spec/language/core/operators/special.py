"""Factorials, binomial coefficients and special functions."""

import math
from fractions import Fraction
from functools import cache
from typing import Any

from ..algebra import and_, build, eq, implies, or_, split_coefficient
from ..printer import as_call
from ..table import CannotTell, Exact, Floats, Operator, Real, Spelling, Undefined
from ..terms import PI, Term, as_term, make
from .common import (
    always,
    analytic_function,
    at_least,
    called,
    constant,
    entire,
    everywhere,
    no_kink,
    only_at,
    strict,
    to_scalar,
)
from .elementary import keeps_sign

_MAX_FOLDED_FACTORIAL = 1_000
_MAX_EXACT_FACTORIAL = 20_000
_MAX_BINOMIAL_BITS = 400_000
_MAX_FLOAT_FACTORIAL = 170


def log_factorials(np: Any, x: Any) -> Any:
    stirling = (x + 0.5) * np.log(x) - x + math.log(math.tau) / 2 + 1 / (12 * x) - 1 / (360 * x**3)
    return np.where(x <= _MAX_FLOAT_FACTORIAL, np.log(_factorials(np, x)), stirling)


@cache
def _float_factorials(np: Any) -> Any:
    return np.array([*(float(math.factorial(k)) for k in range(_MAX_FLOAT_FACTORIAL + 1)), np.nan])


def _factorials(np: Any, x: Any) -> Any:
    return _float_factorials(np)[np.where((x >= 0) & (x <= _MAX_FLOAT_FACTORIAL), x, -1).astype(int)]


def _binomials(np: Any, n: Any, k: Any) -> Any:
    ways = np.round(np.exp(log_factorials(np, n) - log_factorials(np, k) - log_factorials(np, n - k)))
    return np.where((n >= 0) & ((k < 0) | (k > n)), 0, ways)


def _exact_factorial(exact: Exact, n: Real) -> Real:
    if exact.sign(n) < 0:
        raise Undefined("`factorial` below zero")
    whole = int(exact.floor(n))
    return Fraction(math.factorial(whole)) if whole <= _MAX_EXACT_FACTORIAL else constant("factorial", n)


def _exact_binomial(exact: Exact, n: Real, k: Real) -> Real:
    top, chosen = int(exact.floor(n)), int(exact.floor(k))
    if top < 0:
        raise Undefined("`binomial` of a negative number")
    if min(chosen, top - chosen) * top.bit_length() > _MAX_BINOMIAL_BITS:
        raise CannotTell("a number is too large")
    return Fraction(_ways(top, chosen))


def _ways(n: float | Fraction, k: float | Fraction) -> int:
    if n < 0:
        raise ValueError("`binomial` of a negative number")
    return math.comb(int(n), int(k)) if k >= 0 else 0


def _binomial_facts(term: Term) -> list[Term]:
    n, k = term.args
    inside = and_(k >= 0, k <= n)
    return [implies(n >= 0, and_(implies(inside, term >= 1), or_(inside, eq(term, 0))))]


def _exact_erf(exact: Exact, x: Real) -> Real:
    """A minus sign moves outside, so that `erf(x) + erf(-x)` is seen to be zero."""
    coefficient, _ = split_coefficient(as_term(x))
    return -constant("erf", -x) if coefficient < 0 else constant("erf", x)


def _erfs(np: Any, x: Any) -> Any:
    from scipy.special import erf

    return erf(x)


RECORDS = (
    Operator(
        "factorial",
        to_scalar(always("int"), "integer"),
        Spelling("factorial", True, "postfix", "!"),
        as_call,
        domain=lambda term, known: at_least(term.args[0], 0, known),
        regular=None,
        kink_free=no_kink,
        derivative=None,
        facts=lambda term: [implies(term.args[0] >= 0, and_(term >= 1, term >= term.args[0]))],
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=strict(_exact_factorial),
        rational=lambda n: Fraction(math.factorial(int(n))) if 0 <= n <= _MAX_FOLDED_FACTORIAL else None,
        ball=lambda n: (n + 1).gamma() if n >= 0 else n.nan(),
        series=None,
        floats=Floats(lambda n: math.gamma(n + 1), _factorials, lambda np, x, y: 0.0),
        sympy=None,
    ),
    Operator(
        "binomial",
        to_scalar(always("int"), "integer", "integer"),
        called("binomial", redefinable=True),
        as_call,
        domain=lambda term, known: at_least(term.args[0], 0, known),
        regular=None,
        kink_free=no_kink,
        derivative=None,
        facts=_binomial_facts,
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=strict(_exact_binomial),
        rational=lambda n, k: Fraction(_ways(n, k)) if 0 <= n <= _MAX_FOLDED_FACTORIAL else None,
        ball=None,
        series=None,
        floats=Floats(_ways, _binomials, None),
        sympy=None,
    ),
    analytic_function(
        "erf",
        redefinable=True,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: 2 / make("sqrt", PI) * make("exp", -(x**2)),
        facts=lambda x, y: (*keeps_sign(x, y), y > -1, y < 1, eq(y, -build("erf", -x))),
        increasing=True,
        inverse=None,
        exact=_exact_erf,
        rational=only_at(0, 0),
        ball=lambda x: x.erf(),
        series=lambda x: x.erf(),
        floats=Floats(math.erf, _erfs, lambda np, x, y: 1.13 * np.exp(-x * x)),
        sympy="erf",
    ),
)
