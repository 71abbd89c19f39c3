"""What stays known about a power, factorial, entry or fold once it is replaced by a plain variable."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, permutations, product

from .....spec.language.core.algebra import and_, build, eq, fold, implies, ite, ne, or_
from .....spec.language.core.binders import Fold
from .....spec.language.core.operators import facts_about
from .....spec.language.core.terms import MINUS_ONE, ONE, TRUE, ZERO, Term
from ....kernel.axioms.terms import equal_arguments
from ....toolkit.polynomials import divisors
from ..linear import Bounds
from ..tools import is_variable_power, parts_of, put, simplified, within

_MAX_PAIRED = 8


def scalar_facts(terms: Sequence[Term], originals: Sequence[Term], bounds: Bounds, *, rich: bool) -> Iterator[Term]:
    """Facts that are true for all values within the bounds. `originals` are powers before any rewrite."""
    powers = [part for part in parts_of(terms, "pow") if is_variable_power(part)]
    factorials, logs, exps = (parts_of(terms, op) for op in ("factorial", "log", "exp"))
    found: list[Term] = []
    for term in dict.fromkeys([*powers, *originals]):
        found += _power_signs(term, bounds)
        if rich and bounds.whole(term.args[1]):
            found += _power_sizes(term, has_exp=bool(logs or exps))
    yield from found
    for term in (*factorials, *parts_of(terms, "binomial")):
        yield from facts_about(term)
    for first, second in combinations(parts_of(terms, "index"), 2):
        if first.args[0] is second.args[0] and (rich or bool(first.args[1].free) == bool(second.args[1].free)):
            yield equal_arguments(first, second).formula
    if not rich:
        return
    for term in factorials:
        yield implies(eq(term.args[0], 0), eq(term, 1))
    for first, second in permutations(powers[:_MAX_PAIRED], 2):
        yield from _power_order(first, second, bounds, has_exp=bool(logs or exps))
    for first, second in permutations(factorials[:_MAX_PAIRED], 2):
        yield implies(and_(first.args[0] >= 0, first.args[0] <= second.args[0]), first <= second)
    for first, second in permutations(logs[:_MAX_PAIRED], 2):
        a, b = first.args[0], second.args[0]
        yield implies(and_(a > 0, b > 0), b * (first - second) <= a - b)  # log lies below its tangent at b
        yield implies(and_(a > 0, b > 0, ne(a, b)), b * (first - second) < a - b)
        for constant in (other for other in logs if not other.free and a.free and b.free):
            c = constant.args[0]
            yield implies(and_(a > 0, b > 0, c > 0), eq(first + constant <= second, a * c <= b))
    for term in powers if logs else ():
        if build("log", term.args[0]) in logs:
            yield implies(term.args[0] > 0, eq(build("log", term), term.args[1] * build("log", term.args[0])))
    for term in logs:
        a = term.args[0]
        yield implies(and_(a > 0, ne(a, 1)), and_(term < a - 1, a * term > a - 1))
    for term in exps:
        yield term * (1 - term.args[0]) <= 1
    for term, other in product(parts_of([*terms, *found], "exp")[:_MAX_PAIRED], logs[:_MAX_PAIRED]):
        a, b = term.args[0], other.args[0]
        yield implies(b > 0, and_(eq(a <= other, term <= b), eq(a < other, term < b)))
        yield implies(b > 0, and_(eq(a <= -other, term * b <= 1), eq(a < -other, term * b < 1)))


def _power_signs(term: Term, bounds: Bounds) -> Iterator[Term]:
    base, exponent = term.args
    yield implies(base > 0, term > 0)
    if base is MINUS_ONE and bounds.whole(exponent):
        yield or_(eq(term, 1), eq(term, -1))
    elif bounds.whole(exponent):
        yield implies(base < 0, ne(term, 0))
        yield implies(and_(eq(base, 0), exponent >= 0), eq(term, ite(exponent > 0, 0, 1)))


def _power_sizes(term: Term, *, has_exp: bool) -> Iterator[Term]:
    base, exponent = term.args
    if base is MINUS_ONE:
        yield eq(term, ite(eq(build("mod", exponent, 2), 0), 1, -1))
        return
    natural = exponent >= 0
    yield implies(or_(eq(exponent, 0), eq(base, 1)), eq(term, 1))
    yield implies(and_(exponent > 0, base >= 1), term >= base)
    yield implies(and_(exponent > 0, base >= 0, base <= 1), term <= base)
    yield implies(and_(exponent > 0, base >= -1, base < 0), and_(base <= term, term <= -base))
    yield implies(and_(exponent < 0, base >= 1), term * base <= 1)
    yield implies(and_(exponent < 0, base > 0, base <= 1), term * base >= 1)
    yield implies(and_(natural, base >= 0), term >= 1 + exponent * (base - 1))  # Bernoulli's inequality
    if has_exp:
        yield implies(and_(natural, base >= 0), term <= build("exp", exponent * (base - 1)))


def _power_order(first: Term, second: Term, bounds: Bounds, *, has_exp: bool) -> Iterator[Term]:
    (a, s), (b, t) = first.args, second.args
    if not (bounds.whole(s) and bounds.whole(t)):
        return
    if a is b:
        yield implies(eq(s, t), eq(first, second))
        yield implies(and_(s < t, a >= 1), a * first <= second)
        yield implies(and_(s < t, a > 0, a <= 1), second <= a * first)
    elif s - t is ZERO:
        yield implies(eq(a, b), eq(first, second))
        yield implies(and_(s >= 0, -b <= a, a <= b), and_(-second <= first, first <= second))
        yield implies(and_(s > 0, a >= 0, a < b), first < second)
        close = bool(a.free) and (a - b).op == "num"
        if close or not (s.free.isdisjoint(a.free) or s.free.isdisjoint(b.free)):  # the same bounds, on (b/a)**s
            growth, positive = (
                simplified(s * (b - a) / a),
                and_(s >= 0, a > 0, b >= 0, *(ne(x, 0) for x in divisors(s, a, b))),
            )
            yield implies(positive, first * (1 + growth) <= second)
            if has_exp:
                yield implies(positive, second <= first * build("exp", growth))


def row_facts(terms: Sequence[Term]) -> Iterator[Term]:
    """Facts about binomial coefficients and factorials, stated only where something in the goal could use them."""
    exponents = [power.args[1] for power in parts_of(terms, "pow") if is_variable_power(power)]
    for term in parts_of(terms, "binomial"):
        top, chosen = term.args
        if any(exponent.free & top.free for exponent in exponents):
            yield implies(top >= 0, term <= build("pow", 2, top))
        if any(exponent.free & chosen.free - top.free for exponent in exponents):
            yield implies(and_(top >= 0, chosen >= 0), term <= top**chosen)
    for term, remainder in product(parts_of(terms, "factorial"), parts_of(terms, "mod")):
        if (divisor := remainder.args[1]).kind == "int":
            yield implies(and_(divisor >= 1, divisor <= term.args[0]), eq(build("mod", term, divisor), 0))


def extreme_facts(inner: Fold, witness: Term) -> Iterator[Term]:
    """A minimum or maximum bounds each of its terms, and equals one: that at the new variable `witness`."""
    whole = inner.close()
    bound = whole <= inner.body if inner.op == "minimum" else inner.body <= whole
    yield fold("all", inner.index, inner.start, inner.stop, implies(inner.keep, bound))
    if inner.keep is TRUE:
        attained = and_(within(witness, inner.start, inner.stop), eq(whole, put(inner.body, {inner.index: witness})))
        yield implies(inner.start < inner.stop, attained)


def sign_facts(inner: Fold, always: Callable[[Term], bool]) -> Iterator[Term]:
    """The signs of a sum or product, from what `always` proves of each of its terms."""
    whole, body, filled = inner.close(), inner.body, inner.start < inner.stop

    def each(fact: Term) -> Term:
        return fold("all", inner.index, inner.start, inner.stop, fact)

    yield or_(filled, eq(whole, ZERO if inner.op == "sum" else ONE))
    if inner.op == "sum":
        for sign in (1, -1):
            if always(sign * body >= 0):
                yield from (sign * whole >= 0, each(sign * body <= sign * whole))
                if always(sign * body > 0):
                    yield implies(filled, sign * whole > 0)
                return
    elif always(body >= 1):
        yield from (whole >= 1, each(body <= whole))
    elif always(body >= 0):
        yield whole > 0 if always(body > 0) else whole >= 0
        if always(body <= 1):
            yield from (whole <= 1, each(whole <= body))
    elif always(ne(body, 0)):
        yield ne(whole, 0)
