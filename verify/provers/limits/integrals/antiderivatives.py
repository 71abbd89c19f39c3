"""An integral from an antiderivative."""

from contextlib import suppress

from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import is_finite
from .....spec.language.core.terms import Term
from ....kernel.axioms.integrals import near_ends
from ....toolkit.steps import axiom, told
from ..asymptotics.far import Stuck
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
