"""Sums, products, quotients, powers and square roots."""

import math
import operator
from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from typing import Any

from .. import printer
from ..algebra import add, and_, build, eq, implies, is_integer, ite, mul, ne, or_
from ..calculus import both, differ, either
from ..sorts import are_alike
from ..table import Exact, Floats, Operator, Real, Signature, Spelling, Undefined, Value, Walk
from ..terms import FALSE, TRUE, ZERO, Term, Typing, make, num
from .common import (
    Known,
    always,
    at_least,
    chain_rule,
    common_kind,
    constant,
    entire,
    everywhere,
    has_no_data,
    no_facts,
    no_kink,
    nonzero_divisor,
    positive,
    smooth_if,
    strict,
    to_scalar,
    undone_by,
)

_MAX_FOLDED_BITS = 40_000
_MAX_DEFINED_POWER = 256  # this and the next: of a rational exponent whose power gets a defining equation
_MAX_DEFINED_ROOT = 24


def _exact_sum(exact: Exact, term: Term) -> Value:
    def entrywise(parts: Value) -> Value:
        return tuple(map(entrywise, zip(*parts, strict=True))) if isinstance(parts[0], tuple) else exact.total(*parts)

    values = [exact.value(arg) for arg in term.args]
    if not term.shape:
        return exact.total(*values)
    exact.spend(math.prod(exact.lengths(term)))
    return entrywise(values)


def _product_rule(walk: Walk, term: Term) -> Term:
    args = term.args
    return add(*(mul(*args[:k], walk.of(arg), *args[k + 1 :]) for k, arg in enumerate(args)))


def _quotient_rule(walk: Walk, term: Term) -> Term:
    top, bottom = term.args
    if walk.of(bottom) is ZERO:
        return walk.of(top) / bottom
    return (walk.of(top) * bottom - top * walk.of(bottom)) / bottom**2


def _is_whole(term: Term) -> bool:
    return term.op == "num" and term.kind == "int"


def _nonzero(term: Term) -> list[Term]:
    """Conditions, one for each factor, under which the term is not zero."""
    if term.op == "mul":
        return [condition for factor in term.args for condition in _nonzero(factor)]
    return _nonzero(term.args[0]) if term.op == "pow" and _is_whole(term.args[1]) else [ne(term, 0)]


def _power_kind(args: tuple[Term, ...], data: Any) -> str:
    return args[0].kind if _is_whole(args[1]) and args[1].data >= 0 else "real"


def _power_domain(term: Term, known: Known) -> Term:
    base, exponent = term.args
    return and_(or_(is_integer(exponent), base >= 0), or_(at_least(exponent, 0, known), ne(base, 0)))


def _power_regular(term: Term, smooth: bool) -> list[Term]:
    base, exponent = term.args
    if _is_whole(exponent):
        return _nonzero(base) if exponent.data < 0 else []
    return [positive(base, smooth or exponent.op != "num" or exponent.data < 0)]


def _power_is_smooth(walk: Walk, term: Term) -> Term:
    base, exponent = term.args
    if not walk.moves(base):
        return either(make("lt", ZERO, base), both(make("eq", base, ZERO), make("lt", ZERO, exponent)))
    if exponent.kind == "int":
        return TRUE
    whole = FALSE if walk.moves(exponent) else make("eq", make("floor", exponent), exponent)
    return either(whole, make("lt", ZERO, base))


def _power_rule(walk: Walk, term: Term) -> Term:
    """The cases that keep this defined at a zero base test only what cannot move, so it can be differentiated again."""
    base, exponent = term.args
    slope = ZERO
    if walk.of(base) is not ZERO:
        lowered = mul(exponent, base ** (exponent - 1))
        slope = mul(lowered if walk.moves(exponent) else ite(eq(exponent, 0), 0, lowered), walk.of(base))
    if walk.of(exponent) is not ZERO:
        growth = mul(term, build("log", base), walk.of(exponent))
        slope += growth if walk.moves(base) else ite(eq(base, 0), 0, growth)
    return slope


def _power_facts(term: Term) -> Iterator[Term]:
    base, exponent = term.args
    yield implies(base > 0, term > 0)
    yield implies(and_(eq(base, 0), exponent > 0), eq(term, 0))
    yield implies(or_(eq(exponent, 0), eq(base, 1)), eq(term, 1))
    yield implies(eq(exponent, 1), eq(term, base))
    yield implies(and_(base > 0, exponent > 0), and_(eq(term > 1, base > 1), eq(term < 1, base < 1)))
    yield implies(and_(base > 0, exponent < 0), and_(eq(term > 1, base < 1), eq(term < 1, base > 1)))
    if exponent.kind == "int":
        yield implies(base < 0, ne(term, 0))
        if exponent.op == "num":
            yield implies(base < 0, term < 0 if exponent.data % 2 else term > 0)
        elif base.kind == "int":
            yield implies(exponent >= 0, is_integer(term))
    if exponent.op == "num":
        yield from _rational_power_facts(term, *exponent.data.as_integer_ratio())


def _rational_power_facts(term: Term, power: int, degree: int) -> Iterator[Term]:
    """What defines it in terms of roots and natural powers."""
    base = term.args[0]
    if (degree == 1 and power >= 0) or abs(power) > _MAX_DEFINED_POWER or degree > _MAX_DEFINED_ROOT:
        return
    root = base if degree == 1 else make("sqrt", base) if degree == 2 else make("pow", base, num(Fraction(1, degree)))
    if root is term:
        yield _root_fact(term, degree)
    elif power > 0:
        yield implies(base >= 0, eq(term, root**power))
    else:
        yield implies(base > 0 if degree > 1 else ne(base, 0), eq(term, 1 / root**-power))


def _root_fact(root: Term, degree: int) -> Term:
    radicand = root.args[0]
    return implies(radicand >= 0, and_(root >= 0, eq(mul(*[root] * degree), radicand)))


def _rational_power(base: Fraction, exponent: Fraction) -> Fraction | None:
    if (base == 0 and exponent < 0) or (base < 0 and exponent.denominator != 1):
        return None
    if base == 0 or abs(base) == 1:
        return Fraction(1) if exponent == 0 or (base and exponent.numerator % 2 == 0) else base
    bits = max(base.numerator.bit_length(), base.denominator.bit_length())
    if abs(exponent) > 1 and bits * abs(exponent) > _MAX_FOLDED_BITS:
        return None
    if exponent.denominator != 1:
        if exponent.denominator > bits:
            return None
        top, bottom = (_integer_root(part, exponent.denominator) for part in base.as_integer_ratio())
        if top is None or bottom is None:
            return None
        base = Fraction(top, bottom)
    return base**exponent.numerator


def _integer_root(value: int, degree: int) -> int | None:
    root = 1 << -(-value.bit_length() // degree)  # Newton's iteration falls from above to the floor
    while (better := ((degree - 1) * root + value // root ** (degree - 1)) // degree) < root:
        root = better
    return root if root**degree == value else None


def _power_ball(base: Any, exponent: Any) -> Any:
    if not (base.mid().is_zero() and exponent.is_integer() and 0 < exponent < 2**64):
        return base**exponent if base.is_finite() and exponent.is_finite() else base.nan()
    result = base  # by multiplication, since Arb's own power is nan on a ball centred at 0
    for bit in bin(int(exponent.unique_fmpz()))[3:]:
        result = result * result * base if bit == "1" else result * result
    return result


def _power_series(term: Term, base: Any, exponent: Any) -> Any:
    if not _is_whole(term.args[1]):
        return (base.log() * exponent).exp()
    power = int(term.args[1].data)
    return reduce(operator.mul, [base if power >= 0 else base.inv()] * abs(power), base * 0 + 1)


def _exact_sqrt(exact: Exact, x: Real) -> Real:
    side = exact.sign(x)
    if side < 0:
        raise Undefined("`sqrt` below zero")
    return constant("sqrt", x) if side else Fraction(0)


def _sum(*terms: Any) -> Any:
    return reduce(operator.add, terms)


def _product(*factors: Any) -> Any:
    return reduce(operator.mul, factors)


RECORDS = (
    Operator(
        "add",
        Signature(
            ("numeric", "numeric"),
            "numeric",
            lambda term: has_no_data(term) and are_alike(*term.args),
            Typing(common_kind, lambda args: args[0].shape),
        ),
        None,
        printer.as_sum,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        derivative=lambda walk, term: build("add", *map(walk.of, term.args)),
        facts=no_facts,
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=_exact_sum,
        rational=None,
        ball=_sum,
        series=lambda term, *parts: _sum(*parts),
        floats=Floats(_sum, lambda np, *terms: _sum(*terms), None),
        sympy="Add",
    ),
    Operator(
        "mul",
        to_scalar(common_kind, "number", "number", rest="number"),
        None,
        printer.as_product,
        domain=everywhere,
        regular=entire,
        kink_free=no_kink,
        derivative=_product_rule,
        facts=no_facts,
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=strict(lambda exact, *factors: exact.product(*factors)),
        rational=None,
        ball=_product,
        series=lambda term, *factors: _product(*factors),
        floats=Floats(_product, lambda np, *factors: _product(*factors), None),
        sympy="Mul",
    ),
    Operator(
        "div",
        to_scalar(always("real"), "number", "number"),
        None,
        printer.between("/"),
        domain=nonzero_divisor,
        regular=lambda term, smooth: _nonzero(term.args[1]),
        kink_free=no_kink,
        derivative=_quotient_rule,
        facts=lambda term: [implies(ne(term.args[1], 0), eq(term * term.args[1], term.args[0]))],
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=strict(lambda exact, a, b: exact.quotient(a, b)),
        rational=None,
        ball=operator.truediv,
        series=lambda term, a, b: a * b.inv(),
        floats=Floats(operator.truediv, lambda np, a, b: np.divide(a, b), None),
        sympy=None,  # it writes a quotient as a power
    ),
    Operator(
        "pow",
        to_scalar(_power_kind, "number", "number"),
        None,
        printer.as_power,
        domain=_power_domain,
        regular=_power_regular,
        kink_free=smooth_if(_power_is_smooth),
        derivative=_power_rule,
        facts=_power_facts,
        increasing=False,
        inverse=None,
        transcendental=False,
        exact=strict(lambda exact, base, exponent: exact.power(base, exponent)),
        rational=_rational_power,
        ball=_power_ball,
        series=_power_series,
        floats=Floats(math.pow, lambda np, base, exponent: base**exponent, None),
        sympy="Pow",
    ),
    Operator(
        "sqrt",
        to_scalar(always("real"), "number"),
        Spelling("sqrt", False, "radical", ""),
        printer.as_call,
        domain=lambda term, known: at_least(term.args[0], 0, known),
        regular=lambda term, smooth: [positive(term.args[0], smooth)],
        kink_free=smooth_if(lambda walk, term: differ(term.args[0], ZERO)),
        derivative=chain_rule(lambda x, y: 1 / (2 * y)),
        facts=lambda term: [_root_fact(term, 2)],
        increasing=True,
        inverse=undone_by(lambda y: (y**2, y >= 0)),
        transcendental=False,
        exact=strict(_exact_sqrt),
        rational=lambda x: _rational_power(x, Fraction(1, 2)),
        ball=lambda x: x.sqrt(),
        series=lambda term, x: x.sqrt(),
        floats=Floats(math.sqrt, lambda np, x: np.sqrt(x), lambda np, x, y: 1 / (2 * y + 1e-300)),
        sympy="sqrt",
    ),
)
