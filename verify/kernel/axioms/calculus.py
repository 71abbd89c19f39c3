"""Axioms of the differential calculus, for functions of a number, vector or matrix. They rest on `differentials`."""

from typing import Annotated

from ....spec.language.core.algebra import and_, eq, implies, substitute
from ....spec.language.core.binders import close_function
from ....spec.language.core.functions import apply, filled, forall, inner, parameter, squared_norm
from ....spec.language.core.sorts import is_well_formed
from ....spec.language.core.terms import ONE, Term, make
from ..differentials import Continuity, Differential, derivative_at
from ..errors import require
from ..goals import Goal
from .schemas import Function, axiom

HasGradient = Annotated[Term, lambda x: x.op == "has_gradient"]
Nearby = Annotated[Term, lambda x: x.op == "nearby"]
Continuous = Annotated[Term, lambda x: x.op == "continuous"]
Increasing = Annotated[Term, lambda x: x.op == "increasing"]
Lipschitz = Annotated[Term, lambda x: x.op == "lipschitz"]
Convex = Annotated[Term, lambda x: x.op == "convex"]
Smooth = Annotated[Term, lambda x: x.op == "smooth"]
Regular = Annotated[Term, lambda x: x.op in ("convex", "lipschitz")]


@axiom
def gradient_by_directions(term: HasGradient) -> Goal:
    """Where it has a derivative in every direction, the gradient is what gives them all as inner products."""
    function, point, gradient = term.args
    h = parameter(function, "h")
    exists, slope = derivative_at(function, point, h)
    return Goal((forall(h, exists),), eq(term, forall(h, eq(slope, inner(gradient, h)))))


@axiom
def stationary_point(term: HasGradient, members: Function) -> Goal:
    """Fermat's theorem: where a function is least in a set that surrounds the point, its gradient is 0."""
    function, point, gradient = term.args
    y, surrounds = parameter(function, "y"), make("nearby", members, point)
    require(is_well_formed(surrounds), "the set is in another space")
    is_least = forall(y, implies(apply(members, y), apply(function, point) <= apply(function, y)))
    return Goal((term, surrounds, is_least), eq(gradient, filled(point.shape)))


@axiom
def open_condition(term: Nearby) -> Goal:
    """A strict inequality between continuous terms holds near each point where it holds."""
    members, point = term.args
    x = parameter(members)
    return Goal((substitute(Continuity(x).keeps(apply(members, x), True), {x: point}),), term)


@axiom
def continuous_parts(term: Continuous) -> Goal:
    x = parameter(term.args[0])
    return Goal((forall(x, Continuity(x).of(apply(term.args[0], x))),), term)


@axiom
def implied_continuity(term: Regular) -> Goal:
    return Goal((term,), make("continuous", term.args[0]))


@axiom
def nonnegative_slope(term: Increasing) -> Goal:
    x, h = parameter(term.args[0]), parameter(term.args[0], "h")
    exists, slope = derivative_at(term.args[0], x, h)
    return Goal((forall([x, h], exists), forall(x, substitute(slope, {h: ONE}) >= 0)), term)


@axiom
def bounded_slope(term: Lipschitz) -> Goal:
    """The mean value inequality."""
    function, bound = term.args
    x, h = parameter(function), parameter(function, "h")
    exists, slope = derivative_at(function, x, h)
    is_bounded = squared_norm(slope) <= bound**2 * squared_norm(h)
    return Goal((bound >= 0, forall([x, h], exists), forall([x, h], is_bounded)), term)


@axiom
def nonnegative_curvature(term: Convex) -> Goal:
    """Along each line the first derivative is continuous, since it has derivatives both ways, and never falls."""
    x, h, k = (parameter(term.args[0], stem) for stem in "xhk")
    exists, slope = derivative_at(term.args[0], x, h)
    twice = forall([x, h, k], Differential(x, k).exists(slope))
    return Goal((forall([x, h], exists), twice, forall([x, h], Differential(x, h).of(slope) >= 0)), term)


@axiom
def smooth_between_quadratics(term: Smooth) -> Goal:
    """It is L-smooth exactly if `L/2*norm(x)**2` stays convex when the function is added, and when it is taken away."""
    function, bound = term.args
    x = parameter(function)
    sums = (bound * squared_norm(x) / 2 + side * apply(function, x) for side in (1, -1))
    return Goal((), eq(term, and_(*(make("convex", close_function(x, value)) for value in sums))))
