"""The laws of exp, log, roots and real powers, with proofs.

Like an axiom, each law assumes its side conditions, which `Scope.apply` discharges.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache, wraps

from flint import fmpz

from ...spec.language.core.algebra import add, and_, build, eq, implies, mul
from ...spec.language.core.terms import Operand, Term, num
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .sequents import equal_holes, hence, law
from .steps import axiom, follows, instance
from .unknowns import unknown

Powers = Sequence[tuple[Term, Operand]]  # a product, as bases with their exponents

_MAX_FACTORED = 10**18
_SMALL_PRIME_BITS = 10


def exp(x: Operand) -> Term:
    return build("exp", x)


def log(x: Operand) -> Term:
    return build("log", x)


def sqrt(x: Operand) -> Term:
    return build("sqrt", x)


def derived(derivation: Callable[..., Proof]) -> Callable[..., Proof]:
    """Declare a law of real numbers. It is derived once, for variables, and each use is an instance."""
    general = cache(derivation)

    @wraps(derivation)
    def at(*values: Operand) -> Proof:
        holes = [unknown(f"number {place}") for place in range(len(values))]
        return instance(general(*holes), dict(zip(holes, values, strict=True)))

    return at


def alike(pattern: Callable[[Term], Term], before: Term, after: Term) -> Proof:
    """`pattern(before) == pattern(after)`, if `before == after`."""
    hole = unknown("place", before.kind if before.kind == after.kind else "real")
    return equal_holes(pattern(hole), {hole: (before, after)})


def facts_of(term: Term) -> Proof:
    return axiom("operator_facts", term)


@derived
def positive_power(x: Term, y: Term) -> Proof:
    return follows(Goal((x > 0,), x**y > 0), facts_of(x**y))


@derived
def log_of_power(x: Term, y: Term) -> Proof:
    steps = axiom("real_power", x, y), alike(log, x**y, exp(y * log(x))), axiom("log_of_exp", y * log(x))
    return hence(eq(log(x**y), y * log(x)), *steps)


@derived
def exp_of_multiple(x: Term, k: Term) -> Proof:
    power = facts_of(exp(x)), axiom("real_power", exp(x), k)
    inside = axiom("log_of_exp", x), alike(lambda u: exp(k * u), log(exp(x)), x)
    return hence(eq(exp(k * x), exp(x) ** k), *power, *inside)


@derived
def real_power_of_sum(x: Term, a: Term, b: Term) -> Proof:
    powers = (axiom("real_power", x, y) for y in (a + b, a, b))
    return hence(eq(x ** (a + b), x**a * x**b), *powers, axiom("exp_of_sum", a * log(x), b * log(x)))


def log_of_factors(factors: Powers) -> Proof:
    """The logarithm of a product of powers of positive bases is a sum of multiples of theirs."""
    return _log_of_factors(*(part for pair in factors for part in pair))


def exp_of_summands(summands: Powers) -> Proof:
    """The exponential of the sum of `k*x`, for pairs (x, k), is the product of `exp(x)**k`."""
    return _exp_of_summands(*(part for pair in summands for part in pair))


def power_of_factors(factors: Powers, exponent: Operand) -> Proof:
    """A power of a product of powers of bases that are at least 0 is taken factor by factor."""
    return _power_of_factors(exponent, *(part for pair in factors for part in pair))


def prime_factors(value: Fraction) -> list[tuple[Term, int]]:
    """A positive rational as powers of primes. Of a huge one only the small primes are found."""
    found = []
    for whole, side in ((value.numerator, 1), (value.denominator, -1)):
        primes = fmpz(whole).factor() if whole < _MAX_FACTORED else fmpz(whole).factor_smooth(_SMALL_PRIME_BITS)
        found += [(num(int(prime)), side * int(power)) for prime, power in primes]
    return found


def _product(parts: Sequence[Term]) -> Term:
    return mul(*(x**k for x, k in zip(parts[::2], parts[1::2], strict=True)))


@derived
def _log_of_factors(*parts: Term) -> Proof:
    if not parts:
        return follows(Goal((), eq(log(1), 0)))
    *others, x, k = parts
    rest, whole = _product(others), _product(parts)
    total = add(*(power * log(base) for base, power in zip(parts[::2], parts[1::2], strict=True)))
    before = _log_of_factors(*others), positive_power(x, k), log_of_power(x, k)
    sign = hence(
        whole > 0, *before, *[law(lambda a, b: implies(and_(a > 0, b > 0), a * b > 0), rest, x**k)] * bool(others)
    )
    value = hence(eq(log(whole), total), *before, axiom("log_of_product", rest, x**k))
    return hence(and_(sign.goal.conclusion, value.goal.conclusion), sign, value)


@derived
def _exp_of_summands(*parts: Term) -> Proof:
    pairs = list(zip(parts[::2], parts[1::2], strict=True))
    claim = eq(exp(add(*(k * x for x, k in pairs))), mul(*(exp(x) ** k for x, k in pairs)))
    if not pairs:
        return hence(claim)
    rest, (x, k) = add(*(k * x for x, k in pairs[:-1])), pairs[-1]
    return hence(claim, _exp_of_summands(*parts[:-2]), exp_of_multiple(x, k), axiom("exp_of_sum", rest, k * x))


@derived
def _power_of_factors(exponent: Term, *parts: Term) -> Proof:
    whole, raised = _product(parts), _product([part * exponent if k % 2 else part for k, part in enumerate(parts)])
    if not parts:
        return hence(eq(whole**exponent, raised))
    *others, x, k = parts
    rest = _product(others)
    before = _power_of_factors(exponent, *others), axiom("real_power_of_power", x, k, exponent)
    sign = hence(
        whole >= 0, *before, *[law(lambda a, b: implies(and_(a >= 0, b >= 0), a * b >= 0), rest, x**k)] * bool(others)
    )
    value = hence(eq(whole**exponent, raised), *before, axiom("real_power_of_product", rest, x**k, exponent))
    return hence(and_(sign.goal.conclusion, value.goal.conclusion), sign, value)


def by_exponentials(before: Term, after: Term) -> Proof:
    """That two numbers are equal once their products of exponentials are multiplied out."""
    return Proof(Goal((), eq(before, after)), "exponentials" if eq(before, after).op == "eq" else "cut")
