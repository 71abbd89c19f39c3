"""Remainders of powers that are too large to compute in full.

Each law is derived for a variable exponent, so that no step has a polynomial of huge degree to read.
"""

from functools import cache
from math import isqrt

from flint import fmpz

from ....spec.language.core.algebra import and_, build, eq, ite, ne, or_, substitute
from ....spec.language.core.terms import ONE, TRUE, Term, num
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import alike, facts_of
from ...toolkit.folds import Loop, everywhere
from ...toolkit.scheduler import Context
from ...toolkit.sequents import conditional, hence
from ...toolkit.steps import any_values, axiom, follows, instance
from ...toolkit.unknowns import unknown
from .cases import enumerated
from .congruences import (
    by_quotient,
    congruent,
    mod,
    of_multiple,
    of_product,
    of_remainder,
    transitive,
    whole_power,
)

_MAX_BITS = 40_000  # the kernel computes a power in full before it takes the remainder
_RADIX = 256

_B, _N, _M, _K, _REACH = (unknown(name, "int") for name in ("base", "exponent", "modulus", "k", "reach"))


def is_huge(base: Term, exponent: int, modulus: int) -> bool:
    return exponent * (int(base.data) if base.op == "num" else modulus).bit_length() > _MAX_BITS


def _power(base: Term, exponent: Term) -> Term:
    """As an integer, which it is if the exponent is natural."""
    return build("floor", base**exponent)


def _of_bases(first: Term, second: Term, exponent: Term) -> Proof:
    powers = [_power(base, exponent) for base in (first, second)]
    return hence(
        congruent(powers[0], powers[1], _M),
        *(whole_power(base, exponent) for base in (first, second)),
        axiom("congruent_powers", first, second, exponent, _M),
        *(alike(lambda x: mod(x, _M), power, *power.args) for power in powers),
    )


# Square-and-multiply


def by_digits(base: Term, exponent: Term, highest: int, modulus: int) -> tuple[Term, Proof]:
    """A term that is congruent to a natural power of an integer, with the proof.

    This is square-and-multiply in a larger radix: a remainder is taken after each digit of the exponent.
    """
    if not highest:
        return _power(base, exponent), hence(TRUE)
    leading = build("floordiv", exponent, _RADIX)
    head, proof = by_digits(base, leading, highest // _RADIX, modulus)
    holes, value, step = _next_digit()
    values = dict(zip(holes, (base, exponent, head, num(_RADIX), num(modulus)), strict=True))
    step = instance(step, values)
    natural = any_values(Goal((exponent >= 0,), leading >= 0), exponent)
    return substitute(value, values), hence(step.goal.conclusion, natural, proof, step)


@cache
def _next_digit() -> tuple[list[Term], Term, Proof]:
    """From s, which is congruent to `b**(n//r)`, to a remainder that is congruent to `b**n`."""
    b, n, s, r, m = holes = [_B, _N, unknown("head", "int"), unknown("radix", "int"), _M]
    q, d = build("floordiv", n, r), mod(n, r)
    whole, first, last = (_power(b, k) for k in (n, q, d))
    given = (n >= 0, r > 0, m > 0, congruent(first, s, m))
    digits = follows(Goal(given[:2], and_(q >= 0, d >= 0, r >= 0, r * q >= 0, eq(n, q * r + d))))
    split = follows(
        Goal(given, eq(whole, _power(first, r) * last)),
        digits,
        *(whole_power(*pair) for pair in ((b, n), (b, q), (b, d), (first, r))),
        alike(lambda k: b**k, n, q * r + d),
        axiom("power_of_sum", b, q * r, d),
        axiom("power_of_power", b, q, r),
        alike(lambda x: x**r, first, b**q),
    )
    product = _power(s, r) * last
    laws = _of_bases(first, s, r), of_product(whole, _power(first, r), _power(s, r), last, m), of_remainder(product, m)
    return holes, mod(product, m), follows(Goal(given, congruent(whole, mod(product, m), m)), digits, split, *laws)


# Fermat's little theorem


def fermat_value(base: Term, exponent: Term, modulus: int) -> Term | None:
    """What the power of a remainder is congruent to, if the theorem says."""
    if not base.free or exponent not in (num(modulus - 1), num(modulus)) or not fmpz(modulus).is_prime():
        return None
    return base if exponent is num(modulus) else ite(eq(base, 0), 0, 1)


def by_fermat(base: Term, prime: int, context: Context) -> Proof | None:
    """That both powers are congruent to their `fermat_value`. Only bases up to the root of the prime are computed."""
    reach, exponent = isqrt(prime) + 1, num(prime - 1)
    short, law = by_digits(_K, exponent, prime - 1, prime)
    values = {_N: exponent, _M: num(prime), _REACH: num(reach)}
    table = enumerated(
        and_(congruent(short, 1, prime), substitute(_no_divisor(), values)), {_K: range(1, reach + 1)}, context
    )
    if table is None:
        return None
    each = hence(substitute(_small_case(), values), table, law, transitive(_K**exponent, short, ONE, prime))
    theorem = instance(_fermat(), {**values, _B: base})
    in_range = any_values(Goal((), and_(base >= 0, base < prime)), base.args[0])
    return hence(theorem.goal.conclusion, everywhere(Loop(_K, ONE, num(reach + 1)), each), in_range, theorem)


def _is_one(base: Term) -> Term:
    return congruent(_power(base, _N), 1, _M)


def _no_divisor() -> Term:
    return or_(eq(_K, 1), ne(mod(_M, _K), 0))


def _small_case() -> Term:
    return and_(_is_one(_K), _no_divisor())


@cache
def _fermat() -> Proof:
    small, units = Loop(_K, ONE, _REACH + 1).all(_small_case()), Loop(_K, ONE, _M)
    given, every = (_N > 0, _M > 0, _REACH > 0, _REACH * _REACH > _M, small), units.all(_is_one(_K))
    earlier = Loop(_B, ONE, _K).verbatim("all", _is_one(_B))
    step = conditional(_descent(Goal((*given, units.contains(_K), earlier), _is_one(_K)), small, earlier), earlier)
    nonzero = hence(every, everywhere(units, step), conditional(axiom("induction", every)))
    known = (*given, _B >= 0, _B < _M)
    lower, higher, value = _power(_B, _N), _power(_B, _N + 1), ite(eq(_B, 0), 0, 1)
    wholes = [whole_power(_B, k) for k in (_N, _N + 1)]
    zero = follows(Goal((_N > 0, eq(_B, 0)), eq(lower, value)), wholes[0], facts_of(_B**_N))
    cases = zero, alike(lambda x: mod(x, _M), lower, value), alike(lambda x: mod(x, _M), value, ONE)
    first = follows(Goal(known, congruent(lower, value, _M)), nonzero, axiom("at_index", every, _B), *cases)
    split = follows(Goal((_N > 0,), eq(higher, lower * _B)), *wholes, axiom("power_of_sum", _B, _N, 1))
    laws = first, split, of_product(higher, lower, value, _B, _M), alike(lambda x: mod(x, _M), value * _B, _B)
    second = follows(Goal(known, congruent(higher, _B, _M)), follows(Goal((), eq(value * _B, _B))), *laws)
    return hence(and_(first.goal.conclusion, second.goal.conclusion), first, second)


def _descent(goal: Goal, small: Term, earlier: Term) -> Proof:
    """The first multiple t*k past the prime is congruent to an r < k. The powers of t and r are 1, and so is k's."""
    k, q = _K, build("floordiv", _M, _K)
    t, r = q + 1, (q + 1) * k - _M
    large = (_REACH > 0, _REACH * _REACH > _M, k > _REACH, k < _M)
    sizes = follows(Goal(large, and_(q >= 1, q < _REACH, r >= 1, r <= k, or_(r < k, and_(eq(_M, k * q), q > 1)))))
    less = follows(Goal((small, *large), r < k), sizes, axiom("at_index", small, q), of_multiple(_M, k, q))
    product = _power(t * k, _N), _power(t, _N), _power(k, _N)
    wholes = (whole_power(base, _N) for base in (t * k, t, k))
    split = follows(
        Goal((_N > 0,), eq(product[0], product[1] * product[2])), *wholes, axiom("power_of_product", t, k, _N)
    )
    same = hence(congruent(t * k, r, _M), follows(Goal((), eq(t * k, r + _M))), by_quotient(t * k, r, ONE, _M))
    laws = (
        *(axiom("at_index", *pair) for pair in ((small, t), (earlier, r))),
        _of_bases(t * k, r, _N),
        of_product(product[0], product[1], ONE, product[2], _M),
    )
    beyond = follows(goal.assuming(k > _REACH), sizes, less, split, same, *laws)
    return follows(goal, beyond, axiom("at_index", small, k))
