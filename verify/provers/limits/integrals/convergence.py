"""That an integral exists: its integrand is continuous, and at each end no larger than a power that has one."""

from collections.abc import Iterator
from contextlib import suppress

from .....spec.language.core.algebra import substitute
from .....spec.language.core.functions import apply
from .....spec.language.core.intervals import FAR_RIGHT, approaching, converges, inside, is_finite
from .....spec.language.core.terms import ONE, ZERO, Term, make
from ....kernel.errors import Rejected
from ....kernel.proof import Proof
from ....kernel.quadrature import enclosed
from ....toolkit.steps import axiom, told
from ..asymptotics.far import Stuck
from ..asymptotics.special import Expander
from .antiderivatives import from_antiderivative
from .interval import Interval, required


def by_quadrature(term: Term) -> Proof | None:
    """That an integral without variables exists, and lies between two close rationals."""
    try:
        proof = Proof(enclosed(term), "quadrature", (term,))
    except Rejected:
        return None
    return told(proof, "quadrature", f"Ball arithmetic encloses `{term}`.", route="arb")


def by_continuity(interval: Interval) -> Proof | None:
    if is_finite(interval.low) and is_finite(interval.high):
        with suppress(Stuck):
            return interval.by_axiom(axiom("continuous_integrand", interval.term))
    return None


def convergence(interval: Interval) -> Proof:
    """Raises `Stuck`."""
    scope, term, (low, high) = interval.scope, interval.term, interval.term.args[1:]
    if proof := scope.evident(converges(term)) or by_continuity(interval):
        return proof
    if interval.order is None or interval.body.has_functions:
        raise Stuck(f"nothing shows that `{term}` exists")
    middle = _middle(low, high)
    halves = [Interval(scope, make("integral", term.args[0], *ends)) for ends in ((low, middle), (middle, high))]
    proofs = [_by_comparison(half, end, side) for half, end, side in zip(halves, (low, high), (1, -1), strict=True)]
    steps = required(scope, inside(middle, low, high)), axiom("split_interval", term, middle)
    why = "The integrand is continuous, and near each end it is no larger than a power whose integral exists."
    return told(scope.deduce(converges(term), *proofs, *steps), "comparison", why)


def _middle(low: Term, high: Term) -> Term:
    if is_finite(low):
        return (low + high) / 2 if is_finite(high) else low + 1
    return high - 1 if is_finite(high) else ZERO


def _by_comparison(half: Interval, end: Term, side: int) -> Proof:
    """Only this end may be improper."""
    distance = (
        side * (half.x - end) if is_finite(end) else 1 + (half.x - half.low if end is FAR_RIGHT else half.high - half.x)
    )
    for power in _powers(half, end, side):
        with suppress(Stuck):
            bound = distance**-power
            outward = side if is_finite(end) else -side
            primitive = outward * distance ** (1 - power) / (1 - power)
            other = Interval(half.scope, half.of(bound))
            value, exists = from_antiderivative(other, substitute(primitive, {half.x: other.x}))
            if value is not None:
                return half.by_axiom(axiom("limit_comparison", half.term, half.function(bound)), exists)
    raise Stuck(f"nothing shows that `{half.term}` exists")


def _powers(half: Interval, end: Term, side: int) -> Iterator[Term]:
    """Those of 1/distance that have an integral there, the last halfway from 1 to the integrand's own."""
    yield ONE / 2 if is_finite(end) else 3 * ONE / 2
    expander = Expander(half.scope, "real", half.term)
    with suppress(Stuck):
        size = expander.deepening(
            lambda: expander.of(apply(half.term.args[0], approaching(end, side, expander.x)))
        ).size
        if size is not None and 0 in size.weights:
            yield (1 + (1 if is_finite(end) else -1) * size.weights[0]) / 2
