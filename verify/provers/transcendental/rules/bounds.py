"""Which classical bounds z3 may be told about an application. They are lemmas of the library, or axioms."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import floor

from .....spec.language.core.algebra import and_, build, implies
from .....spec.language.core.terms import PI, Operand, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.elementary import derived, exp, facts_of, log
from ....toolkit.library import lemma, stored_proof_path
from ....toolkit.steps import axiom, follows
from ..angles import signs_of_waves
from ..balls import constant

_MAX_HALF_TURNS = 100
_FIRST_ORDER = {
    "exp": ["exp-linear"],
    "log": ["log-linear", "log-linear-strict"],
    "sin": ["sin-linear"],
    "cos": ["cos-quadratic"],
    "atan": ["atan-linear"],
    "tanh": ["tanh-linear"],
    "sinh": ["sinh-linear"],
    "asin": ["asin-linear"],
}
_HIGHER_ORDER = {
    "exp": ["exp-taylor", "exp-pade"],
    "log": ["log-pade"],
    "sin": ["sin-taylor"],
    "cos": ["cos-taylor"],
    "atan": ["atan-pade"],
}
_BETWEEN = {
    "exp": ["exp-convex"],
    "sin": ["sin-lipschitz", "sin-increasing"],
    "cos": ["cos-lipschitz", "cos-decreasing"],
    "atan": ["atan-lipschitz"],
    "tanh": ["tanh-lipschitz"],
}
_NEAR = {"sin": ["sin-near"], "cos": ["cos-near"], "atan": ["atan-near"]}


def first_order(part: Term) -> Iterator[Proof]:
    """Tangents at the point where the function is simplest."""
    x = part.args[0]
    yield from _cited(_FIRST_ORDER.get(part.op, ()), t=x)
    if part.op == "pow":
        yield from _cited(["bernoulli-real"], t=x, r=part.args[1])
    yield from signs_of_waves([part])
    if part.op in ("sin", "cos"):
        yield from (axiom("pythagoras", x), facts_of(part))


def higher_order(part: Term) -> Iterator[Proof]:
    """Taylor and Padé bounds."""
    return _cited(_HIGHER_ORDER.get(part.op, ()), t=part.args[0])


def between(first: Term, second: Term) -> Iterator[Proof]:
    """What convexity or a bounded slope says of two applications."""
    a, b = first.args[0], second.args[0]
    if first.op == second.op:
        yield from _cited(_BETWEEN.get(first.op, ()), a=a, b=b)
    match first.op, second.op:
        case "log", "log":
            yield from log_tangent(a, b, Fraction(1))
        case "exp", "log":
            yield from (axiom("increasing", first, exp(side * second)) for side in (1, -1))
            yield from _cited(["exp-convex"], a=a, b=second)
        case "sin", "sin":
            yield from signs_of_waves([build("sin", a + b), build("sin", a - b)])


def log_tangent(a: Term, b: Operand, ratio: Fraction) -> Iterator[Proof]:
    """The tangent to log(a) where a is a positive `ratio` times b."""
    return _cited(["log-concave"], a=a, b=b, r=ratio)


def near(part: Term, point: Term) -> Iterator[Proof]:
    """Bounds that are exact where the argument is `point`."""
    x = part.args[0]
    yield from _cited(_NEAR.get(part.op, ()), a=x, b=point)
    for a, b in ((x, point), (point, x)):
        if part.op == "exp":
            yield from _cited(["exp-convex"], a=a, b=b)
        elif part.op == "log" and point.data > 0:
            yield from log_tangent(a, b, Fraction(1))
    if part.op == "atan" and point.data:
        yield axiom("increasing", part, build("atan", point))


def monotone_near(part: Term, point: Term) -> Iterator[Proof]:
    """That the function is monotone on the branch where the argument is a constant `point`."""
    x, turns = part.args[0], constant(point / PI)
    if part.op == "log":
        yield order_of_logarithms(x, point)
    elif part.op in ("sin", "cos") and abs(turns) < _MAX_HALF_TURNS:
        shift = floor(float(turns) + (part.op == "sin") / 2) * PI
        for a, b in ((x, point), (point, x)):
            yield from _cited(["sin-increasing" if part.op == "sin" else "cos-decreasing"], a=a - shift, b=b - shift)


@derived
def order_of_logarithms(a: Term, b: Term) -> Proof:
    x, y = log(a), log(b)
    same = and_(implies(a <= b, x <= y), implies(a >= b, x >= y), implies(a < b, x < y), implies(a > b, x > y))
    return follows(Goal((a > 0, b > 0), same), axiom("increasing", x, y))


def _cited(names: Iterable[str], **values: Operand) -> Iterator[Proof]:
    """A lemma is left out while its own proof is being made."""
    return (lemma(name, values) for name in names if stored_proof_path(name).exists())
