"""Derived rules about inner products and norms, for numbers, vectors and matrices alike.

Each is used like an axiom: the assumptions of its goal are its side conditions.
"""

from collections.abc import Sequence
from functools import cache

from .....spec.language.core.algebra import build, eq, ne
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import filled, forall, inner, norm, squared_norm, times
from .....spec.language.core.terms import FALSE, ONE, ZERO, Term, make, num
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...instances import specialised
from ...sequents import assumed, equal_holes, hence
from ...steps import axiom, follows, with_witness
from .combinations import Squared, added_up, by_cancelling, general, joined


def factors_of(term: Term) -> tuple[Term, Term] | None:
    """The two arrays of which the term is the inner product."""
    if term.op == "matmul" and not term.shape:
        return term.args[0], term.args[1]
    if term.op == "trace" and term.args[0].op == "matmul":
        return build("transpose", term.args[0].args[0]), term.args[0].args[1]
    return None


def squared_in(term: Term) -> Term | None:
    """The number or array of which the term is the squared norm."""
    if term.op == "pow" and term.args[1] is num(2):
        measured = measured_in(term.args[0])
        return term.args[0] if measured is None else measured
    pair = term.args if term.op == "mul" and len(term.args) == 2 else factors_of(term)
    return pair[0] if pair and pair[0] is pair[1] else None


def measured_in(term: Term) -> Term | None:
    """The number or array of which the term is the norm."""
    if term.op == "sqrt" and factors_of(term.args[0]):
        return squared_in(term.args[0])
    return term.args[0] if term.op == "abs" else None


@general
def square_sign(v: Term) -> Proof:
    claim = squared_norm(v) >= 0
    return hence(claim, _squared_length(v)) if v.shape else added_up(claim, [Squared(v)])


@general
def zero_length(v: Term) -> Proof:
    """Only 0 has no length."""
    short = assumed(squared_norm(v) <= 0)
    if not v.shape:
        below = (by_cancelling(x <= 0, [assumed(x > 0)] * 2, [short]) for x in (v, -v))
        return hence(eq(v, 0), *below)
    return hence(eq(v, times(0, v)), short, _squared_length(v))


@general
def equal_arrays(u: Term, v: Term) -> Proof:
    """Two arrays are equal if no distance lies between them."""
    vanishes = zero_length(u - v)
    equation = vanishes.goal.conclusion
    return joined(Proof(Goal((equation,), eq(u, v)), "identity", ((ONE, equation),)), vanishes)


def _squared_length(v: Term) -> Proof:
    if len(v.shape) == 1:
        return axiom("squared_length", v)
    left, right = (make("eye", length) for length in v.shape)
    return joined(axiom("trace_of_square", left, v, right), _identity_is_psd(left), _identity_is_psd(right))


def _identity_is_psd(unit: Term) -> Proof:
    y = fresh("y", "real", unit.shape[:1])
    return with_witness(Goal((), make("psd", unit)), "negative_direction", y, [unit], axiom("squared_length", y))


@general
def norm_sign(v: Term) -> Proof:
    return hence(norm(v) >= 0, square_sign(v), axiom("operator_facts", norm(v)))


@general
def norm_squared(v: Term) -> Proof:
    length, facts = norm(v), axiom("operator_facts", norm(v))
    claim = eq(length**2, squared_norm(v))
    if v.shape:
        return hence(claim, square_sign(v), facts)
    hole = fresh("a")
    return follows(Goal((), claim), facts, *(equal_holes(hole**2, {hole: (length, x)}) for x in (v, -v)))


@general
def below_absolute(a: Term) -> Proof:
    return hence(make("and", a <= norm(a), -a <= norm(a)), axiom("operator_facts", norm(a)))


@general
def ordered_squares(a: Term, b: Term) -> Proof:
    order = assumed(a <= b)
    return added_up(a**2 <= b**2, [order, order], [2, order, assumed(a >= 0)])


@general
def strictly_ordered_squares(a: Term, b: Term) -> Proof:
    order = assumed(a < b)
    return added_up(a**2 < b**2, [order, order], [2, order, assumed(a >= 0)])


@general
def ordered_roots(a: Term, b: Term) -> Proof:
    return by_cancelling(a <= b, [strictly_ordered_squares(b, a)], [assumed(a**2 <= b**2)])


@general
def positive_quotient(a: Term, b: Term) -> Proof:
    return added_up(a / b > 0, [assumed(a > 0)], times=[assumed(b > 0)])


def cauchy_schwarz(u: Term, v: Term, side: int = 1) -> Proof:
    """The inner product, or with the side -1 its negative, is at most the product of the norms."""
    lengths = norm(u) * norm(v)
    return joined(ordered_roots(side * inner(u, v), lengths), _cauchy_schwarz(u, v, side), _product_sign(u, v))


@general
def _product_sign(u: Term, v: Term) -> Proof:
    return added_up(norm(u) * norm(v) >= 0, [norm_sign(u), norm_sign(v)])


def _cauchy_schwarz(u: Term, v: Term, side: int) -> Proof:
    return hence((side * inner(u, v)) ** 2 <= (norm(u) * norm(v)) ** 2, _squared_cauchy_schwarz(u, v))


@general
def _squared_cauchy_schwarz(u: Term, v: Term) -> Proof:
    p, a, b = inner(u, v), squared_norm(u), squared_norm(v)
    excess = assumed(a * b < p**2)
    squared = by_cancelling(
        p**2 <= a * b,
        [2, excess, excess],
        [2, excess, square_sign(u), square_sign(v)],
        [excess, square_sign(u - times(p, v))],
        [square_sign(times(p, u) - times(a, v))],
        [Squared(p), square_sign(times(p, v) - times(b, u))],
    )
    lengths = (-b, norm_squared(u)), (-(norm(u) ** 2), norm_squared(v))
    return added_up(p**2 <= (norm(u) * norm(v)) ** 2, [squared], *lengths)


@cache
def some_direction(shape: tuple[Term, ...]) -> tuple[Term, Proof]:
    """An array that is not 0 if each of its lengths is at least 1, with the proof."""
    ones = filled(shape, ONE)
    size = squared_norm(ones)
    if not shape:
        return ones, follows(Goal((), size > 0))
    counts = [(length, axiom("number_of_terms", ZERO, length)) for length in shape]
    signs = [follows(Goal((n >= 1,), count.goal.conclusion.args[0] > 0), count) for n, count in counts]
    return ones, added_up(size > 0, signs, [-1, axiom("entries", size)])


def _nonnegative_quadratic(c: Term, w: Term, k: Term, *points: Term) -> Sequence[Proof]:
    """That `c + w @ u + k/2*norm(u)**2 >= 0` at each point, assuming that it holds for every u."""
    u = fresh("u", "real", w.shape)
    everywhere = assumed(forall(u, c + inner(w, u) + k * squared_norm(u) / 2 >= 0))
    return [specialised(everywhere, point) for point in points]


@general
def curvature_sign(c: Term, w: Term, k: Term, direction: Term) -> Proof:
    """A quadratic that is nowhere negative has `k >= 0`: otherwise it is negative far enough along any direction."""
    bent, long = assumed(k < 0), assumed(squared_norm(direction) > 0)
    fall = -k * squared_norm(direction)
    far = times(c / fall + 1, direction)
    there, opposite = _nonnegative_quadratic(c, w, k, far, -far)
    return by_cancelling(k >= 0, [there], [opposite], [bent, long], [bent, long, Squared(c / fall)])


@general
def discriminant(c: Term, w: Term, k: Term) -> Proof:
    """A quadratic that is nowhere negative has `norm(w)**2 <= 2*k*c`, as its lowest point shows."""
    size = squared_norm(w)
    claim = size <= 2 * k * c
    lowest, far = _nonnegative_quadratic(c, w, k, times(-1 / k, w), times(-(c + 1) / size, w))
    curved = added_up(claim, [2, assumed(k > 0), lowest])
    flat = assumed(eq(k, 0))
    sloping = added_up(size > 0, [assumed(2 * k * c < size)], [-2 * c, flat])
    straight = by_cancelling(
        FALSE, [far], [1], [(c + 1) ** 2 / (2 * size), flat], knowing=[hence(ne(size, 0), sloping)]
    )
    return follows(Goal((*lowest.goal.assumptions, k >= 0), claim), curved, straight)
