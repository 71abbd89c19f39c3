"""The two theorems of analysis on which the inequalities about differentiable and convex functions rest."""

from typing import Annotated

from ....spec.language.core.algebra import and_, eq, implies
from ....spec.language.core.functions import inner, times
from ....spec.language.core.sorts import is_well_formed
from ....spec.language.core.terms import Term, make
from ..errors import require
from .functions import value_at
from .schemas import Anything, Number, RealVariable, witness

Functional = Annotated[Term, lambda f: is_well_formed(make("convex", f))]  # real-valued, on a Euclidean space
Slope = Annotated[Term, lambda g: g.op == "var" and g.kind == "real"]


@witness
def mean_value_on_segment(s: RealVariable, f: Functional, x: Anything, y: Anything, c: Number) -> Term:
    """The mean value theorem on [0, 1], for the function `f(x + s*(y - x)) - c*s**2` of s."""
    rise = value_at(f, y) - value_at(f, x) - c
    slope = inner(make("grad", f, x + times(s, y - x)), y - x) - 2 * c * s
    return implies(make("differentiable", f), and_(s > 0, s < 1, eq(rise, slope)))


@witness
def supporting_plane(g: Slope, f: Functional, x: Anything) -> Term:
    """A convex function on the whole space has a subgradient at each point (Rockafellar, Convex Analysis, 23.4)."""
    supports = make("subgradient", g, f, x)
    require(is_well_formed(supports), "the point or the slope has another type")
    return implies(make("convex", f), supports)
