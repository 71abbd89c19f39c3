"""An integral from an antiderivative."""

from contextlib import suppress

from .....spec.language.core.algebra import ne
from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import is_finite
from .....spec.language.core.terms import Term, subterms
from ....kernel.axioms.integrals import near_ends
from ....toolkit.scope import shown
from ....toolkit.steps import axiom, told
from ..asymptotics.far import Stuck, may_vanish
from ..real_limits import limit_of
from .interval import Integrated, Interval


def from_antiderivative(interval: Interval, guess: Term) -> Integrated:
    scope, function, (low, high) = interval.scope, interval.function(guess), interval.term.args[1:]
    why = f"`{guess}` has the derivative `{interval.body}` between the ends."
    if is_finite(low) and is_finite(high):
        with suppress(Stuck):
            rule = axiom("continuous_antiderivative", interval.term, function)
            proof = told(interval.by_axiom(rule), "antiderivative", why)
            return interval.found(apply(function, high) - apply(function, low), proof)
    if interval.order is None:
        raise Stuck("the order of the ends is not known")
    ends = [limit_of(scope, near) for near in near_ends(function, low, high)]
    proof = told(interval.by_axiom(axiom("antiderivative", interval.term, function)), "antiderivative", why)
    (first, _), (last, _) = ends
    return interval.found(None if first is None or last is None else last - first, *(x.proof for x in ends), proof)


def may_divide_by_zero(interval: Interval, guess: Term) -> bool:
    """An antiderivative may divide by a parameter that the integrand does not, as `sin(a*x)/a` does."""
    own = set(subterms(interval.body))
    for divisor in (part.args[1] for part in subterms(guess) if part.op == "div" and part not in own):
        for factor in divisor.args if divisor.op == "mul" else (divisor,):
            if factor.free and interval.x not in factor.free and not shown(interval.scope, ne(factor, 0)):
                may_vanish(interval.scope)[factor] = None
                return True
    return False
