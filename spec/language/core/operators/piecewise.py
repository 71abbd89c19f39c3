"""Functions with kinks or jumps: sizes, signs, extremes and rounding."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any

from ..algebra import and_, eq, implies, ne, or_
from ..calculus import both, differ, either
from ..printer import as_call, between
from ..table import Exact, Floats, Operator, Real, Signature, Spelling, Walk
from ..terms import FALSE, MINUS_ONE, ONE, ZERO, Term, make
from .common import (
    Known,
    always,
    called,
    chain_rule,
    common_kind,
    everywhere,
    nonzero_divisor,
    smooth_if,
    strict,
    to_scalar,
)


def extreme(exact: Exact, values: Sequence[Real], direction: int) -> Real:
    """The greatest of the values if `direction` is 1, and the least if it is -1."""
    return reduce(lambda best, value: value if exact.compare(value, best) == direction else best, values)


def _piecewise(
    name: str,
    signature: Signature,
    spelling: Spelling | None,
    text: Callable[[Any, Term], tuple[str, int]],
    *,
    domain: Callable[[Term, Known], Term],
    smooth: Callable[[Walk, Term], Term],
    derivative: Callable[[Walk, Term], Term] | None,
    facts: Callable[..., Iterable[Term]],
    exact: Callable[..., Real],
    rational: Callable[..., Fraction | None],
    ball: Callable[..., Any],
    floats: Floats,
) -> Operator:
    """`facts` takes the application and then its arguments, and defines the function."""
    return Operator(
        name,
        signature,
        spelling,
        text,
        domain=domain,
        regular=None,
        kink_free=smooth_if(smooth),
        derivative=derivative,
        facts=lambda term: facts(term, *term.args),
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=strict(exact),
        rational=rational,
        ball=ball,
        series=None,
        floats=floats,
        sympy=None,
    )


def _has_no_tie(walk: Walk, term: Term) -> Term:
    args = term.args
    pairs = ((a, b) for k, a in enumerate(args) for b in args[:k] if walk.moves(a) or walk.moves(b))
    return both(*(either(differ(a, b), differ(a, term) if len(args) > 2 else FALSE) for a, b in pairs))


def _slope_of_extreme(walk: Walk, term: Term) -> Term:
    slope = walk.of(term.args[-1])
    for arg in term.args[-2::-1]:
        slope = make("ite", make("eq", arg, term), walk.of(arg), slope)
    return slope


def _extreme_of_numbers(name: str, direction: int) -> Operator:
    greatest = direction > 0
    return _piecewise(
        name,
        to_scalar(common_kind, "number", "number", rest="number"),
        called(name, redefinable=False),
        as_call,
        domain=everywhere,
        smooth=_has_no_tie,
        derivative=_slope_of_extreme,
        facts=lambda y, *xs: (*(x <= y if greatest else y <= x for x in xs), or_(*(eq(y, x) for x in xs))),
        exact=lambda exact, *values: extreme(exact, values, direction),
        rational=max if greatest else min,
        ball=lambda *balls: reduce(lambda a, b: a.max(b) if greatest else a.min(b), balls),
        floats=Floats(
            max if greatest else min, lambda np, *xs: reduce(np.maximum if greatest else np.minimum, xs), None
        ),
    )


def _rounding_facts(y: Term, x: Term) -> Iterator[Term]:
    down = y.op == "floor"
    yield and_(y <= x, x < y + 1) if down else and_(y - 1 < x, x <= y)
    if x.op == "div":  # the same without a quotient, which integer reasoning can use
        top, bottom = x.args
        yield implies(ne(bottom, 0), eq(y, make("floordiv", top, bottom) if down else -make("floordiv", -top, bottom)))


def _floordiv_facts(y: Term, a: Term, b: Term) -> tuple[Term, ...]:
    rest = a - b * y
    return implies(b > 0, and_(rest >= 0, rest < b)), implies(b < 0, and_(rest <= 0, rest > b))


def _leaves_a_remainder(walk: Walk, term: Term) -> Term:
    return differ(make("mod", *term.args), ZERO)


RECORDS = (
    _piecewise(
        "abs",
        to_scalar(common_kind, "number"),
        Spelling("abs", False, "fence", "||"),
        as_call,
        domain=everywhere,
        smooth=lambda walk, term: differ(term.args[0], ZERO),
        derivative=chain_rule(lambda x, y: make("ite", make("lt", x, ZERO), MINUS_ONE, ONE)),
        facts=lambda y, x: (implies(x >= 0, eq(y, x)), implies(x < 0, eq(y, -x))),
        exact=lambda exact, x: -x if exact.sign(x) < 0 else x,
        rational=abs,
        ball=abs,
        floats=Floats(abs, lambda np, x: abs(x), None),
    ),
    _piecewise(
        "sign",
        to_scalar(always("int"), "number"),
        called("sign", redefinable=True),
        as_call,
        domain=everywhere,
        smooth=lambda walk, term: differ(term.args[0], ZERO),
        derivative=None,
        facts=lambda y, x: (implies(x > 0, eq(y, 1)), implies(eq(x, 0), eq(y, 0)), implies(x < 0, eq(y, -1))),
        exact=lambda exact, x: Fraction(exact.sign(x)),
        rational=lambda x: Fraction((x > 0) - (x < 0)),
        ball=lambda x: x.sgn(),
        floats=Floats(lambda x: x and x / abs(x), lambda np, x: np.sign(x), lambda np, x, y: 0.0),
    ),
    _extreme_of_numbers("min", -1),
    _extreme_of_numbers("max", 1),
    _piecewise(
        "floor",
        to_scalar(always("int"), "number"),
        Spelling("floor", False, "fence", "⌊⌋"),
        as_call,
        domain=everywhere,
        smooth=lambda walk, term: differ(term, term.args[0]),
        derivative=None,
        facts=_rounding_facts,
        exact=lambda exact, x: exact.floor(x),
        rational=lambda x: Fraction(math.floor(x)),
        ball=lambda x: x.floor(),
        floats=Floats(math.floor, lambda np, x: np.floor(x), None),
    ),
    _piecewise(
        "ceil",
        to_scalar(always("int"), "number"),
        Spelling("ceil", False, "fence", "⌈⌉"),
        as_call,
        domain=everywhere,
        smooth=lambda walk, term: differ(term, term.args[0]),
        derivative=None,
        facts=_rounding_facts,
        exact=lambda exact, x: -exact.floor(-x),
        rational=lambda x: Fraction(math.ceil(x)),
        ball=lambda x: x.ceil(),
        floats=Floats(math.ceil, lambda np, x: np.ceil(x), None),
    ),
    _piecewise(
        "floordiv",
        to_scalar(always("int"), "number", "number"),
        None,
        between("//"),
        domain=nonzero_divisor,
        smooth=_leaves_a_remainder,
        derivative=None,
        facts=_floordiv_facts,
        exact=lambda exact, a, b: exact.floor(exact.quotient(a, b)),
        rational=lambda a, b: Fraction(a // b) if b else None,
        ball=lambda a, b: (a / b).floor(),
        floats=Floats(operator.floordiv, lambda np, a, b: np.floor_divide(a, b), None),
    ),
    _piecewise(
        "mod",
        to_scalar(common_kind, "number", "number"),
        None,
        between(" % "),
        domain=nonzero_divisor,
        smooth=_leaves_a_remainder,
        derivative=lambda walk, term: walk.of(term.args[0]) - make("floordiv", *term.args) * walk.of(term.args[1]),
        facts=lambda y, a, b: [implies(ne(b, 0), eq(y, a - b * make("floordiv", a, b)))],
        exact=lambda exact, a, b: exact.total(a, exact.product(-b, exact.floor(exact.quotient(a, b)))),
        rational=lambda a, b: a % b if b else None,
        ball=lambda a, b: a - b * (a / b).floor(),
        floats=Floats(operator.mod, lambda np, a, b: np.mod(a, b), None),
    ),
)
