"""The laws by which powers, angles and binomial coefficients are rewritten. Each assumes its side conditions."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import factorial

from .....spec.language.core.algebra import and_, build, eq, mul, ne, or_
from .....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Term, num
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.elementary import facts_of, real_power_of_sum
from ....toolkit.steps import axiom, by_substitution, follows, instance
from ....toolkit.unknowns import unknown

_N, _K = unknown("top", "int"), unknown("chosen", "int")


def over_summands(base: Term, summands: Sequence[tuple[Term, Fraction | int]], is_whole: bool) -> Iterator[Proof]:
    """For an exponent that is a sum of multiples of parts."""
    total = ZERO
    for part, count in summands:
        if count and total is not ZERO:
            yield (
                axiom("power_of_sum", base, total, count * part)
                if is_whole
                else real_power_of_sum(base, total, count * part)
            )
        if count not in (0, 1) and part is not ONE:
            yield _nested(base, part, num(count), is_whole)
        total += count * part


def over_factors(factors: Sequence[tuple[Term, int]], exponent: Term, is_whole: bool) -> Iterator[Proof]:
    """For a base that is a product of powers of factors."""
    total = ONE
    for factor, count in factors:
        if total is not ONE:
            yield axiom("power_of_product" if is_whole else "real_power_of_product", total, factor**count, exponent)
        if count != 1:
            yield from (
                _nested(factor, num(count), exponent, is_whole),
                _nested(factor, exponent, num(count), is_whole),
            )
        total *= factor**count


def _nested(base: Term, inner: Term, outer: Term, is_whole: bool) -> Proof:
    return axiom("power_of_power" if is_whole else "real_power_of_power", base, inner, outer)


def sign_by_parity(exponent: Term) -> Proof:
    claim = eq(MINUS_ONE**exponent, 1 - 2 * build("mod", exponent, 2))
    return follows(Goal((), claim), axiom("half_turns", exponent))


def over_angles(turns: Sequence[tuple[Term, int]]) -> Iterator[Proof]:
    """For a sum of angles, each with a sign."""
    total = ZERO
    for angle, sign in turns:
        if sign < 0:
            yield axiom("opposite_angle", angle)
        yield from (axiom(name, total, sign * angle) for name in ("sin_of_sum", "cos_of_sum"))
        total += sign * angle


def falling(top: Term, count: int) -> Term:
    return mul(*(top - k for k in range(count)))


def by_factorials(top: Term, chosen: Term) -> Proof:
    above, *below = (build("factorial", x) for x in (_N, _K, _N - _K))
    goal = Goal((_K >= 0, _K <= _N), eq(build("binomial", _N, _K), above / mul(*below)))
    general = follows(goal, *map(nonzero_factorial, (_K, _N - _K)), axiom("binomial_by_factorials", _N, _K))
    return instance(general, {_N: top, _K: chosen})


def outside_the_row(top: Term, chosen: Term) -> Proof:
    term = build("binomial", _N, _K)
    general = follows(Goal((_N >= 0, or_(_K < 0, _K > _N)), eq(term, 0)), facts_of(term))
    return instance(general, {_N: top, _K: chosen})


def near_an_edge(top: Term, distance: int, *, is_left: bool) -> list[Proof]:
    """A binomial coefficient at a literal distance from an end of its row is a polynomial."""
    chosen = num(distance) if is_left else _N - distance
    goal = Goal((_N >= 0,), eq(build("binomial", _N, chosen), falling(_N, distance) / factorial(distance)))
    laws = [axiom("binomial_by_factorials", _N, chosen), nonzero_factorial(_N - distance)]
    laws += [axiom("next_factorial", _N - k - 1) for k in range(distance)]
    needs = follows(Goal((distance <= _N,), and_(*(need for law in laws for need in law.goal.assumptions))))
    quotient = (
        goal.conclusion.args[0] * build("factorial", _N - distance),
        goal.conclusion.args[1] * build("factorial", _N - distance),
    )
    long = follows(
        goal.assuming(distance <= _N), follows(Goal((distance <= _N,), eq(*quotient)), needs, *laws), needs, laws[1]
    )
    short = (by_substitution(goal, {_N: k}, follows(goal.where({_N: k}))) for k in range(distance))
    return [instance(follows(goal, long, *short), {_N: top})]


def nonzero_factorial(n: Term) -> Proof:
    return follows(Goal((n >= 0,), ne(build("factorial", n), 0)), facts_of(build("factorial", n)))
