"""What the solvers are told about the parts of a goal that they cannot read.

Each such part becomes an unknown. Every fact here is true for all values, so an unsatisfiable script
is a proof, while a model may be spurious.
"""

from collections.abc import Iterator
from fractions import Fraction

from ...spec.language.core.algebra import and_, build, eq, implies, is_integer, ne, or_
from ...spec.language.core.terms import BINDERS, PI, TRUE, Term
from ...spec.language.meaning.evaluate import evaluate
from ...spec.language.meaning.exact.balls import enclose
from ...spec.language.meaning.exact.reals import CannotTell, Undefined

_BITS = 40
_INCREASING = ("exp", "log", "atan", "sinh", "tanh")


def facts_about(term: Term) -> Iterator[Term]:
    if not term.free and term.kind != "bool":
        yield from _enclosure(term)
    x = term.args[0] if term.args else term
    match term.op:
        case "exp":
            yield from (term > 0, term >= 1 + x, eq(term > 1, x > 0), eq(term < 1, x < 0))
        case "log":
            yield implies(x > 0, and_(term <= x - 1, eq(term > 0, x > 1), eq(term < 0, x < 1)))
        case "sin" | "cos":
            yield from (term >= -1, term <= 1, implies(eq(x, 0), eq(term, int(term.op == "cos"))))
        case "tan":
            yield implies(ne(build("cos", x), 0), eq(term * build("cos", x), build("sin", x)))
        case "cosh":
            yield from (term >= 1, eq(eq(term, 1), eq(x, 0)))
        case "sinh" | "tanh" | "atan":
            yield from (eq(term > 0, x > 0), eq(term < 0, x < 0))
            if term.op != "sinh":
                yield build("abs", term) < (1 if term.op == "tanh" else PI / 2)
        case "asin" | "acos":
            centred = term if term.op == "asin" else term - PI / 2
            yield implies(build("abs", x) <= 1, build("abs", centred) <= PI / 2)
        case "factorial":
            yield implies(x >= 0, and_(term >= 1, term >= x))
        case "binomial":
            inside = and_(term.args[1] >= 0, term.args[1] <= x)
            yield implies(x >= 0, and_(implies(inside, term >= 1), or_(inside, eq(term, 0))))
        case "pow":
            yield from _power_facts(term)


def facts_between(first: Term, second: Term) -> Iterator[Term]:
    """Facts that tie two unknowns together: equal arguments give equal values, and order is kept."""
    if {first.op, second.op} == {"sin", "cos"} and first.args == second.args:
        yield eq(first**2 + second**2, 1)
    if first.op != second.op or first.op in BINDERS or not first.args:
        return
    a, b = first.args[0], second.args[0]
    if first.op in _INCREASING:
        domain = and_(a > 0, b > 0) if first.op == "log" else TRUE
        yield implies(domain, and_(eq(a < b, first < second), eq(b < a, second < first)))
    elif not a.shape or (first.op == "index" and a is b):
        pairs = [pair for pair in zip(first.args, second.args, strict=True) if not pair[0].shape]
        yield implies(and_(*(eq(left - right, 0) for left, right in pairs)), eq(first, second))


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


def _enclosure(constant: Term) -> Iterator[Term]:
    try:
        value = evaluate(constant, {}, steps=10_000)
    except (Undefined, CannotTell):
        return
    if isinstance(value, Fraction):
        yield eq(constant, value)
        return
    ball = enclose(value, 2 * _BITS)
    if ball.is_finite() and abs(ball) < 2**200:
        scaled = ball * 2**_BITS
        low, high = (end.unique_fmpz() for end in (scaled.lower().floor(), scaled.upper().ceil()))
        if low is not None and high is not None:
            yield and_(constant >= Fraction(int(low), 2**_BITS), constant <= Fraction(int(high), 2**_BITS))
