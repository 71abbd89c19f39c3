"""Why an equation in integers has only the solutions listed: by descent, or by the divisors of a constant."""

from collections.abc import Sequence
from math import isqrt

from ....spec.language.core.algebra import and_, build, eq, implies, is_integer, ne, or_, swap
from ....spec.language.core.terms import ZERO, Term, num
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import alike, positive_power
from ...toolkit.induction import by_steps
from ...toolkit.scheduler import Context
from ...toolkit.sequents import equal_holes, hence, law
from ...toolkit.steps import axiom, follows, instance, untold
from ...toolkit.unknowns import unknown
from .cases import among, enumerated
from .congruences import by_division, mod, of_multiple
from .residues import by_modulus
from .unfolding.fact_laws import bernoulli


def by_descent(form: Term, unknowns: Sequence[Term], prime: int, modulus: int, context: Context) -> Proof:
    """A solution of a homogeneous equation stays one in integers however often it is divided by the prime."""
    names = {x: unknown(f"unknown {number}", "int") for number, x in enumerate(unknowns)}
    xs, form, base = list(names.values()), swap(form, names), num(prime)
    zero, holes = eq(form, 0), [unknown(f"part {number}") for number in range(len(xs))]
    divisible = by_modulus(Goal((zero,), and_(*(eq(mod(x, prime), 0) for x in xs))), modulus, context)
    if divisible is None:
        raise TooLarge("there are too many remainders to check")
    equation = swap(zero, dict(zip(xs, holes, strict=True)))

    def laws(k: Term) -> list[Proof]:
        if k.op == "num":
            return []
        parts = [x / base**k for x in xs]
        floors = [build("floor", part) for part in parts]
        positive = positive_power(base, k)
        same = equal_holes(equation, dict(zip(holes, zip(floors, parts, strict=True), strict=True)))
        nonzero = hence(ne(base**k, 0), positive)
        scaled = follows(Goal((zero,), swap(zero, dict(zip(xs, parts, strict=True)))), nonzero)
        found = [scaled, same, instance(untold(divisible), dict(zip(xs, floors, strict=True)))]
        for x, part, whole in zip(xs, parts, floors, strict=True):
            quotient, next_part = build("floordiv", whole, prime), x / base ** (k + 1)
            exact = Goal((is_integer(part), eq(mod(whole, prime), 0)), eq(quotient, x / (base**k * prime)))
            power = axiom("power_of_sum", base, k, 1), alike(x.__truediv__, base ** (k + 1), base**k * prime)
            equal = hence(eq(quotient, next_part), follows(exact, by_division(whole, prime)), *power)
            found.append(hence(is_integer(next_part), equal, alike(is_integer, quotient, next_part)))
        return found

    zeros = []
    for x in xs:
        size = build("abs", x)
        whole = by_steps([zero], lambda k: and_(*(is_integer(y / base**k) for y in xs)), ZERO, size, laws)
        part, large = x / base**size, bernoulli(base, size)
        small = law(
            lambda y, p: implies(p > build("abs", y), and_(y / p < 1, y / p > -1, eq(eq(y / p, 0), eq(y, 0)))),
            x,
            base**size,
        )
        gap = law(lambda y: implies(and_(is_integer(y), y < 1, y > -1), eq(y, 0)), part)
        beyond = follows(Goal((), base**size > size), *large.premises())
        zeros.append(hence(eq(x, 0), follows(Goal((), size >= 0)), whole, beyond, small, gap))
    return instance(hence(and_(*(eq(x, 0) for x in xs)), *zeros), {name: x for x, name in names.items()})


def divisors_of(target: int) -> list[int]:
    small = [d for d in range(1, isqrt(abs(target)) + 1) if target % d == 0]
    return sorted({sign * d for low in small for d in (low, abs(target) // low) for sign in (1, -1)})


def factorisations(left: Term, right: Term, target: int) -> Term:
    return or_(*(and_(eq(left, d), eq(right, target // d)) for d in divisors_of(target)))


def by_divisors(left: Term, right: Term, target: int, context: Context) -> Proof:
    """One of two factors is at most the root of their product, and every number up to that is tried."""
    x, y, root = unknown("left", "int"), unknown("right", "int"), isqrt(abs(target))
    product, small = eq(x * y, target), range(-root, root + 1)
    listed = or_(*(eq(x, d) for d in divisors_of(target) if d in small))
    table = enumerated(or_(eq(x, 0), ne(mod(target, x), 0), listed), {x: small}, context)
    if table is None:
        raise TooLarge("there are too many divisors to try")
    needs = follows(Goal((product,), and_(ne(x, 0), eq(num(target), x * y))))
    one = hence(listed, needs, of_multiple(num(target), y, x), table)
    either = follows(Goal((product,), or_(among(x, small), among(y, small))))
    cofactors = (
        follows(Goal((product, eq(a, d)), eq(b, target // d)))
        for a, b in ((x, y), (y, x))
        for d in divisors_of(target)
        if d in small
    )
    general = follows(
        Goal((product,), factorisations(x, y, target)), either, one, instance(one, {x: y, y: x}), *cofactors
    )
    return instance(general, {x: left, y: right})
