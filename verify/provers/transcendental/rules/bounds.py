"""The classical bounds that z3 may be told. Each formula here is true for all values of its variables.

The inequalities are in the NIST Digital Library of Mathematical Functions, sections 4.5, 4.18 and 4.32,
or follow from Taylor's theorem or from convexity.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import factorial

from .....spec.language.core.algebra import add, and_, build, eq, implies, ne, or_
from .....spec.language.core.terms import PI, Term, num
from ..vocabulary import exp, log


def signs_and_ranges(parts: Sequence[Term]) -> Iterator[Term]:
    """The signs of sine and cosine, which the encoding does not give."""
    for x in dict.fromkeys(part.args[0] for part in parts if part.op in ("sin", "cos", "tan") and part.free):
        sine, cosine = build("sin", x), build("cos", x)
        yield implies(and_(x > -PI, x < PI), and_(eq(sine > 0, x > 0), eq(sine < 0, x < 0)))
        yield implies(or_(eq(x, PI), eq(x, -PI)), eq(sine, 0))
        size = build("abs", x)
        yield implies(size < 3 * PI / 2, and_(eq(cosine > 0, size < PI / 2), eq(cosine < 0, size > PI / 2)))


def first_order(part: Term) -> Iterator[Term]:
    """Tangents at the point where the function is simplest."""
    x = part.args[0]
    match part.op:
        case "exp":
            yield or_(eq(x, 0), part > 1 + x)
            yield or_(eq(x, 0), part * (1 - x) < 1)
            yield implies(eq(x, 0), eq(part, 1))
        case "log":
            yield implies(x > 0, part <= x - 1)
            yield implies(x > 0, x * part >= x - 1)
            yield implies(and_(x > 0, ne(x, 1)), and_(part < x - 1, x * part > x - 1))
        case "sin" | "atan" | "tanh":
            yield and_(implies(x > 0, part < x), implies(x < 0, part > x), implies(eq(x, 0), eq(part, 0)))
        case "cos":
            yield part >= 1 - x**2 / 2
        case "sinh":
            yield and_(implies(x > 0, part > x), implies(x < 0, part < x))
        case "asin":
            yield and_(implies(and_(x >= 0, x <= 1), part >= x), implies(and_(x <= 0, x >= -1), part <= x))
            yield implies(x**2 <= 1, and_(2 * build("abs", part) <= PI * build("abs", x)))
        case "pow":  # Bernoulli's inequality
            power = part.args[1]
            yield implies(and_(x > 0, or_(power >= 1, power <= 0)), part >= 1 + power * (x - 1))
            yield implies(and_(x > 0, power >= 0, power <= 1), part <= 1 + power * (x - 1))
    yield from signs_and_ranges([part])
    if part.op in ("sin", "cos"):
        yield eq(build("sin", x) ** 2 + build("cos", x) ** 2, 1)
        yield and_(part >= -1, part <= 1)


def higher_order(part: Term) -> Iterator[Term]:
    """Taylor and Padé bounds."""
    x = part.args[0]
    match part.op:
        case "exp":
            yield _crossing(x, part - _taylor(x, (1, 1, 1)))
            yield _crossing(x, 2 + x - part * (2 - x))
            yield part >= _taylor(x, (1, 1, 1, 1))
        case "log":
            yield implies(x > 0, _crossing(x - 1, (x + 1) * part - 2 * (x - 1)))
            yield implies(x > 0, _crossing(x - 1, x**2 - 1 - 2 * x * part))
            yield implies(x > 0, (4 * x + 2) * part <= (x - 1) * (x + 5))
        case "sin":
            yield _crossing(x, part - _taylor(x, (0, 1, 0, -1)))
        case "cos":
            yield part <= _taylor(x, (1, 0, -1, 0, 1))
        case "atan":
            yield _crossing(x, (3 + x**2) * part - 3 * x)


def between(first: Term, second: Term) -> Iterator[Term]:
    """What convexity or a bounded slope says of two applications."""
    a, b = first.args[0], second.args[0]
    match first.op, second.op:
        case "log", "log":
            yield log_tangent(first, second, Fraction(1))
        case "exp", "exp":
            yield first >= second * (1 + a - b)
        case "exp", "log":
            yield implies(b > 0, and_(eq(first < b, a < second), eq(first > b, a > second)))
            yield implies(b > 0, and_(eq(first * b < 1, a + second < 0), eq(first * b > 1, a + second > 0)))
            yield implies(b > 0, first >= b * (1 + a - second))
        case ("sin", "sin") | ("cos", "cos") | ("atan", "atan") | ("tanh", "tanh"):
            yield (first - second) ** 2 <= (a - b) ** 2
    if first.op == second.op == "sin":
        yield from signs_and_ranges([build("sin", a + b), build("sin", a - b)])
        yield implies(and_(a >= -PI / 2, a < b, b <= PI / 2), first < second)
    if first.op == second.op == "cos":
        yield implies(and_(a >= 0, a < b, b <= PI), first > second)
    if first.op == second.op == "asin":
        yield implies(and_(a >= -1, a < b, b <= 1), first < second)


def log_tangent(first: Term, second: Term, ratio: Fraction) -> Term:
    """The tangent to log(a) where a is a positive `ratio` times b."""
    a, b = first.args[0], second.args[0]
    return implies(and_(a > 0, b > 0), ratio * b * (first - second - log(ratio) + 1) <= a)


def near(part: Term, point: Fraction) -> Iterator[Term]:
    """Bounds that are exact where the argument is `point`."""
    x, value = part.args[0], build(part.op, point)
    step = x - point
    match part.op:
        case "exp":
            yield part >= exp(point) * (1 + step)
            yield part * (1 - step) <= exp(point)
        case "log" if point > 0:
            yield implies(x > 0, part <= value + step / point)
            yield implies(x > 0, x * (part - value) >= step)
        case "sin" | "cos" | "atan":  # their second derivatives lie between -1 and 1
            slopes = {"sin": build("cos", point), "cos": -build("sin", point), "atan": num(1 / (1 + point**2))}
            error = part - value - step * slopes[part.op]
            yield and_(error <= step**2 / 2, error >= -(step**2) / 2)
            if part.op == "atan":
                yield eq(part < value, x < point)


def _crossing(x: Term, difference: Term) -> Term:
    return and_(implies(x >= 0, difference >= 0), implies(x <= 0, difference <= 0))


def _taylor(x: Term, derivatives: Sequence[int]) -> Term:
    return add(*(Fraction(value, factorial(k)) * x**k for k, value in enumerate(derivatives)))
