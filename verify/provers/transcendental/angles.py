"""What the addition formulas give for sine and cosine: their signs, and their values at multiples of pi."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from ....spec.language.core.algebra import and_, build, eq, implies, ne, or_
from ....spec.language.core.terms import ONE, PI, Operand, Term, num
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import derived, facts_of, sqrt
from ...toolkit.sequents import hence, law
from ...toolkit.steps import axiom, follows

Rewriting = tuple[Term, Sequence[Proof]]  # another way to write a term, and the laws that say so

_HALF = Fraction(1, 2)
_SINES = {Fraction(1, 6): num(_HALF), Fraction(1, 4): sqrt(2) / 2, Fraction(1, 3): sqrt(3) / 2, _HALF: ONE}
SPECIAL_ANGLES = {
    "asin": {sine: share * PI for share, sine in _SINES.items()},
    "atan": {sqrt(3) / 3: PI / 6, ONE: PI / 4, sqrt(3): PI / 3},
}


def sin(x: Operand) -> Term:
    return build("sin", x)


def cos(x: Operand) -> Term:
    return build("cos", x)


def of_sum(op: str, a: Term, b: Term) -> Rewriting:
    value = sin(a) * cos(b) + cos(a) * sin(b) if op == "sin" else cos(a) * cos(b) - sin(a) * sin(b)
    return value, [axiom(f"{op}_of_sum", a, b)]


def of_share_of_pi(op: str, share: Fraction) -> Rewriting | None:
    """One step towards the sine of an acute angle, or its value. The share is positive."""
    if share > _HALF:
        part = share // 2 if share > 2 else share - _HALF
        return of_sum(op, part * PI, (share - part) * PI)
    if op == "cos":
        return sin((_HALF - share) * PI), [complement(share * PI)]
    if share not in _SINES:
        return None
    angle = share * PI
    sums = [axiom(f"{name}_of_sum", angle, k * angle) for name in ("sin", "cos") for k in (1, 2)]
    acute = axiom("sin_is_positive", angle), axiom("pythagoras", angle), complement(angle)
    return _SINES[share], [
        follows(Goal((), eq(sin(angle), _SINES[share])), axiom("right_angle"), axiom("half_turns", 1), *acute, *sums)
    ]


def of_half_turns(op: str, multiple: int, count: Term) -> Rewriting:
    """At `multiple*count*pi`, for a whole count."""
    parity = law(lambda n: eq(build("mod", multiple * n, 2), multiple % 2 * build("mod", n, 2)), count)
    value = num(0) if op == "sin" else alternating(count) if multiple % 2 else ONE
    return value, [hence(eq(build(op, multiple * count * PI), value), axiom("half_turns", multiple * count), parity)]


def alternating(integer: Term) -> Term:
    """(-1)**n, which is also cos(pi*n)."""
    return 1 - 2 * build("mod", integer, 2)


@derived
def complement(x: Term) -> Proof:
    laws = axiom("sin_of_sum", PI / 2, -x), axiom("right_angle"), axiom("opposite_angle", x)
    return hence(eq(cos(x), sin(PI / 2 - x)), *laws)


@derived
def tangent(x: Term) -> Proof:
    value, defined = build("tan", x), (ne(cos(x), 0),)
    return hence(eq(value, sin(x) / cos(x)), follows(Goal(defined, eq(value * cos(x), sin(x))), facts_of(value)))


@derived
def sign_of_sine(x: Term) -> Proof:
    inside = implies(and_(x > -PI, x < PI), and_(eq(sin(x) > 0, x > 0), eq(sin(x) < 0, x < 0)))
    at_ends = implies(or_(eq(x, PI), eq(x, -PI)), eq(sin(x), 0))
    laws = [axiom("sin_is_positive", side * x) for side in (1, -1)] + [axiom("half_turns", side) for side in (1, -1)]
    return follows(Goal((), and_(inside, at_ends)), axiom("opposite_angle", x), *laws)


@derived
def sign_of_cosine(x: Term) -> Proof:
    size = build("abs", x)
    claim = implies(size < 3 * PI / 2, and_(eq(cos(x) > 0, size < PI / 2), eq(cos(x) < 0, size > PI / 2)))
    laws = [proof for y in (x, -x) for proof in (complement(y), sign_of_sine(PI / 2 - y))]
    return follows(Goal((), claim), axiom("opposite_angle", x), *laws)


def signs_of_waves(parts: Sequence[Term]) -> Iterator[Proof]:
    """The signs of sine and cosine, which the encoding for z3 does not give."""
    for x in dict.fromkeys(part.args[0] for part in parts if part.op in ("sin", "cos", "tan") and part.free):
        yield from (sign_of_sine(x), sign_of_cosine(x))
