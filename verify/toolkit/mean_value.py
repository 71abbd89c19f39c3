"""The mean value theorem at work: a slope of one sign gives an order, and a convex function is above its tangents.

A function is a term `f` with a real variable `x`, which the ends of an interval may mention too.
"""

from ...spec.language.core.algebra import and_, eq, implies, substitute
from ...spec.language.core.binders import fresh
from ...spec.language.core.calculus import derivative, regularity
from ...spec.language.core.terms import Term
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .elementary import alike
from .scope import Scope
from .sequents import law
from .steps import follows, with_witness, witness_fact


def at(term: Term, x: Term, point: Term) -> Term:
    return substitute(term, {x: point})


def is_regular_at(f: Term, x: Term, point: Term, *, smooth: bool) -> Term:
    """A condition under which f is continuous or, with `smooth`, analytic at the point."""
    return at(and_(*regularity(f, [x], smooth=smooth)), x, point)


def has_mean_slope(f: Term, x: Term, low: Term, point: Term, high: Term) -> Term:
    return eq(at(f, x, high) - at(f, x, low), at(derivative(f, x), x, point) * (high - low))


def by_mean_value(goal: Goal, f: Term, x: Term, low: Term, point: Term, high: Term, *premises: Proof) -> Proof:
    """The goal, from premises that may assume a new `point` between low and high at which f has its mean slope.

    The goal's assumptions and the premises must also give `low < high`, that f is continuous at both ends, and that it
    is smooth at `point`, assuming only that this lies strictly between them.
    """
    between = and_(low < point, point < high)
    ends = [is_regular_at(f, x, end, smooth=False) for end in (low, high)]
    inside = implies(between, is_regular_at(f, x, point, smooth=True))
    given = witness_fact("mean_value", point, x, f, low, high), low < high, *ends, inside
    at_an_end = [alike(lambda u: is_regular_at(f, x, u, smooth=False), point, end) for end in (low, high)]
    closed = [need for need in regularity(f, [x], smooth=False) if need.op == "le"]
    weaker = [law(lambda u: implies(u > 0, u >= 0), at(need.args[1], x, point)) for need in closed]
    found = follows(Goal(given, and_(between, has_mean_slope(f, x, low, point, high))), *at_an_end, *weaker)
    return with_witness(goal, "mean_value", point, (x, f, low, high), found, *premises)


def rises(goal: Goal, f: Term, x: Term, low: Term, point: Term, high: Term, *premises: Proof) -> Proof:
    """The goal says that f is no greater, or less, at low than at high.

    As `by_mean_value`, and the premises also give that the slope at `point` is at least 0, or positive.
    """
    is_strict = goal.conclusion.op == "lt"

    def statement(rise: Term, slope: Term, run: Term) -> Term:
        given = and_(eq(rise, slope * run), run > 0, slope > 0 if is_strict else slope >= 0)
        return implies(given, rise > 0 if is_strict else rise >= 0)

    sign = law(statement, at(f, x, high) - at(f, x, low), at(derivative(f, x), x, point), high - low)
    return by_mean_value(goal, f, x, low, point, high, sign, *premises)


def monotone(scope: Scope, f: Term, x: Term, low: Term, high: Term, *, strict: bool = False) -> Proof | None:
    """`f(low) <= f(high)`, or `<`, if the scope shows that the ends are in that order and the slope has that sign."""
    point = fresh("t")
    slope, apart = at(derivative(f, x), x, point), scope.assuming(low < high)
    order = scope.holds(low < high if strict else low <= high)
    ends = order and apart.all_hold(is_regular_at(f, x, end, smooth=False) for end in (low, high))
    needs = is_regular_at(f, x, point, smooth=True), slope > 0 if strict else slope >= 0
    if not order or not ends or not (inside := apart.assuming(low < point, point < high).all_hold(needs)):
        return None
    claim = at(f, x, low) < at(f, x, high) if strict else at(f, x, low) <= at(f, x, high)
    proof = rises(apart.goal(claim), f, x, low, point, high, *ends, *inside)
    return scope.deduce(claim, order, proof, *[alike(lambda u: at(f, x, u), low, high)] * (not strict))


def above_tangent(scope: Scope, f: Term, x: Term, centre: Term, value: Term) -> Proof | None:
    """`f(value) >= f(centre) + f'(centre)*(value - centre)`, if the scope shows `f'' >= 0` between the two."""
    y, slope = fresh("s"), derivative(f, x)
    excess = at(f, x, y) - at(slope, x, centre) * y
    claim = at(f, x, centre) + at(slope, x, centre) * (value - centre) <= at(f, x, value)
    cases = [alike(lambda u: at(excess, y, u), centre, value)]
    for side in (1, -1):
        point, (low, high) = fresh("t"), (centre, value)[::side]
        apart = scope.assuming(low < high)
        between = apart.assuming(low < point, point < high)
        ends = apart.all_hold(is_regular_at(f, x, end, smooth=False) for end in (low, high))
        smooth = ends and between.holds(is_regular_at(f, x, point, smooth=True))
        if not ends or not smooth or not (steeper := monotone(between, slope, x, *(centre, point)[::side])):
            return None
        cases.append(rises(apart.goal(claim), side * excess, y, low, point, high, *ends, smooth, steeper))
    return scope.deduce(claim, *cases)
