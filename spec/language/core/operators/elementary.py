"""The exponential, the logarithm, and the trigonometric and hyperbolic functions."""

import math
from fractions import Fraction

from ..algebra import and_, build, eq, implies, ne
from ..calculus import differ
from ..table import Exact, Floats, Inverse, Real, Undefined
from ..terms import ONE, PI, TRUE, ZERO, Term, make
from .common import (
    Known,
    analytic_function,
    at_least,
    constant,
    entire,
    everywhere,
    lowered,
    no_kink,
    only_at,
    positive,
    smooth_if,
    undone_by,
)


def keeps_sign(x: Term, y: Term) -> tuple[Term, Term]:
    return eq(y > 0, x > 0), eq(y < 0, x < 0)


def _exact_exp(exact: Exact, x: Real) -> Real:
    return lowered(x.args[0]) if isinstance(x, Term) and x.op == "log" else constant("exp", x)


def _exact_log(exact: Exact, x: Real) -> Real:
    if exact.sign(x) <= 0:
        raise Undefined("`log` at or below zero")
    return lowered(x.args[0]) if isinstance(x, Term) and x.op == "exp" else constant("log", x)


def _exact_tan(exact: Exact, x: Real) -> Real:
    if exact.sign(cosine := constant("cos", x)) == 0:
        raise Undefined("`tan` at a pole")
    return exact.quotient(constant("sin", x), cosine)


def _exact_angle(name: str, exact: Exact, x: Real) -> Real:
    side = exact.sign(x)
    edge = exact.compare(-x if side < 0 else x, Fraction(1))
    if edge > 0:
        raise Undefined(f"`{name}` outside [-1, 1]")
    return constant(name, x) if edge else exact.product(Fraction(side if name == "asin" else 1 - side, 2), PI)


def _angles_with_sine(y: Term) -> list[tuple[Term, Term]]:
    angle = build("asin", y)
    return [(x, build("abs", y) <= 1) for x in (angle, PI - angle)]


def _angles_with_cosine(y: Term) -> list[tuple[Term, Term]]:
    angle = PI / 2 if y is ZERO else build("acos", y)
    return [(x, build("abs", y) <= 1) for x in (angle, -angle)]


def _off_the_poles(x: Term) -> Term:
    return ne(build("cos", x), 0)


def _within_one(term: Term, known: Known) -> Term:
    return and_(term.args[0] >= -1, term.args[0] <= 1)


def _inside_one(term: Term, smooth: bool) -> list[Term]:
    return [positive(1 - term.args[0], smooth), positive(1 + term.args[0], smooth)]


_off_the_ends = smooth_if(lambda walk, term: differ(make("abs", term.args[0]), ONE))

RECORDS = (
    analytic_function(
        "exp",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: y,
        facts=lambda x, y: (y > 0, y >= 1 + x, eq(y > 1, x > 0), eq(y < 1, x < 0)),
        increasing=True,
        inverse=undone_by(lambda y: (build("log", y), y > 0)),
        exact=_exact_exp,
        rational=only_at(0, 1),
        ball=lambda x: x.exp(),
        series=lambda x: x.exp(),
        floats=Floats(math.exp, lambda np, x: np.exp(x), lambda np, x, y: y),
        sympy="exp",
    ),
    analytic_function(
        "log",
        redefinable=False,
        domain=lambda term, known: TRUE if at_least(term.args[0], 1, known) is TRUE else term.args[0] > 0,
        regular=lambda term, smooth: [term.args[0] > 0],
        kink_free=no_kink,
        slope=lambda x, y: 1 / x,
        facts=lambda x, y: [implies(x > 0, and_(y <= x - 1, eq(y > 0, x > 1), eq(y < 0, x < 1)))],
        increasing=True,
        inverse=undone_by(lambda y: (build("exp", y), TRUE)),
        exact=_exact_log,
        rational=only_at(1, 0),
        ball=lambda x: x.log(),
        series=lambda x: x.log(),
        floats=Floats(math.log, lambda np, x: np.log(np.where(x > 0, x, np.nan)), lambda np, x, y: 1 / x),
        sympy="log",
    ),
    analytic_function(
        "sin",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: make("cos", x),
        facts=lambda x, y: (y >= -1, y <= 1, implies(eq(x, 0), eq(y, 0))),
        increasing=False,
        inverse=Inverse(_angles_with_sine, periodic=True),
        exact=lambda exact, x: constant("sin", x),
        rational=only_at(0, 0),
        ball=lambda x: x.sin(),
        series=lambda x: x.sin(),
        floats=Floats(math.sin, lambda np, x: np.sin(x), lambda np, x, y: 1.0),
        sympy="sin",
    ),
    analytic_function(
        "cos",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: -make("sin", x),
        facts=lambda x, y: (y >= -1, y <= 1, implies(eq(x, 0), eq(y, 1))),
        increasing=False,
        inverse=Inverse(_angles_with_cosine, periodic=True),
        exact=lambda exact, x: constant("cos", x),
        rational=only_at(0, 1),
        ball=lambda x: x.cos(),
        series=lambda x: x.cos(),
        floats=Floats(math.cos, lambda np, x: np.cos(x), lambda np, x, y: 1.0),
        sympy="cos",
    ),
    analytic_function(
        "tan",
        redefinable=False,
        domain=lambda term, known: _off_the_poles(term.args[0]),
        regular=lambda term, smooth: [_off_the_poles(term.args[0])],
        kink_free=no_kink,
        slope=lambda x, y: 1 + y**2,
        facts=lambda x, y: [implies(_off_the_poles(x), eq(y * build("cos", x), build("sin", x)))],
        increasing=False,
        inverse=Inverse(lambda y: [(build("atan", y) + turn, TRUE) for turn in (ZERO, PI)], periodic=True),
        exact=_exact_tan,
        rational=only_at(0, 0),
        ball=lambda x: x.tan(),
        series=lambda x: x.tan(),
        floats=Floats(math.tan, lambda np, x: np.tan(x), lambda np, x, y: 1 + y * y),
        sympy="tan",
    ),
    analytic_function(
        "asin",
        redefinable=False,
        domain=_within_one,
        regular=_inside_one,
        kink_free=_off_the_ends,
        slope=lambda x, y: 1 / make("sqrt", 1 - x**2),
        facts=lambda x, y: [implies(build("abs", x) <= 1, build("abs", y) <= PI / 2)],
        increasing=True,
        inverse=undone_by(lambda y: (build("sin", y), build("abs", y) <= PI / 2)),
        exact=lambda exact, x: _exact_angle("asin", exact, x),
        rational=only_at(0, 0),
        ball=lambda x: x.asin(),
        series=lambda x: x.asin(),
        floats=Floats(math.asin, lambda np, x: np.arcsin(x), lambda np, x, y: 1 / np.sqrt(1 - x * x + 1e-16)),
        sympy="asin",
    ),
    analytic_function(
        "acos",
        redefinable=False,
        domain=_within_one,
        regular=_inside_one,
        kink_free=_off_the_ends,
        slope=lambda x, y: -1 / make("sqrt", 1 - x**2),
        facts=lambda x, y: [implies(build("abs", x) <= 1, build("abs", y - PI / 2) <= PI / 2)],
        increasing=False,
        inverse=undone_by(lambda y: (build("cos", y), and_(y >= 0, y <= PI))),
        exact=lambda exact, x: _exact_angle("acos", exact, x),
        rational=only_at(1, 0),
        ball=lambda x: x.acos(),
        series=lambda x: x.acos(),
        floats=Floats(math.acos, lambda np, x: np.arccos(x), lambda np, x, y: 1 / np.sqrt(1 - x * x + 1e-16)),
        sympy="acos",
    ),
    analytic_function(
        "atan",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: 1 / (1 + x**2),
        facts=lambda x, y: (*keeps_sign(x, y), build("abs", y) < PI / 2),
        increasing=True,
        inverse=undone_by(lambda y: (build("tan", y), build("abs", y) < PI / 2)),
        exact=lambda exact, x: constant("atan", x),
        rational=only_at(0, 0),
        ball=lambda x: x.atan(),
        series=lambda x: x.atan(),
        floats=Floats(math.atan, lambda np, x: np.arctan(x), lambda np, x, y: 1 / (1 + x * x)),
        sympy="atan",
    ),
    analytic_function(
        "sinh",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: make("cosh", x),
        facts=keeps_sign,
        increasing=True,
        inverse=undone_by(lambda y: (build("log", y + build("sqrt", y**2 + 1)), TRUE)),
        exact=lambda exact, x: constant("sinh", x),
        rational=only_at(0, 0),
        ball=lambda x: x.sinh(),
        series=lambda x: (x.exp() - (-x).exp()) / 2,
        floats=Floats(math.sinh, lambda np, x: np.sinh(x), lambda np, x, y: np.cosh(x)),
        sympy="sinh",
    ),
    analytic_function(
        "cosh",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: make("sinh", x),
        facts=lambda x, y: (y >= 1, eq(eq(y, 1), eq(x, 0))),
        increasing=False,
        inverse=Inverse(
            lambda y: [(side * build("log", y + build("sqrt", y**2 - 1)), y >= 1) for side in (1, -1)], periodic=False
        ),
        exact=lambda exact, x: constant("cosh", x),
        rational=only_at(0, 1),
        ball=lambda x: x.cosh(),
        series=lambda x: (x.exp() + (-x).exp()) / 2,
        floats=Floats(math.cosh, lambda np, x: np.cosh(x), lambda np, x, y: y),
        sympy="cosh",
    ),
    analytic_function(
        "tanh",
        redefinable=False,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        slope=lambda x, y: 1 - y**2,
        facts=lambda x, y: (*keeps_sign(x, y), build("abs", y) < 1),
        increasing=True,
        inverse=undone_by(lambda y: (build("log", (1 + y) / (1 - y)) / 2, build("abs", y) < 1)),
        exact=lambda exact, x: constant("tanh", x),
        rational=only_at(0, 0),
        ball=lambda x: x.tanh(),
        series=lambda x: 1 - 2 * ((2 * x).exp() + 1).inv(),
        floats=Floats(math.tanh, lambda np, x: np.tanh(x), lambda np, x, y: 1 - y * y),
        sympy="tanh",
    ),
)
