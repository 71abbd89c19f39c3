"""Margin weights, and how far the floor can move when the probabilities are only estimates."""

from typing import NamedTuple

from .columns import Column, Number, Numbers, masses, plain, probabilities, signed_margin_weights


def margin_weights(p: Column, *, exact: bool = False) -> Numbers:
    """Return rho = |2p - 1| / max(p, 1 - p), the normalised regret of the wrong bet (Definition 1)."""
    return abs(signed_margin_weights(probabilities(p, "p", exact=exact)))


class StabilityBound(NamedTuple):
    """Two bounds on the change in K_rho, for every representation. The first is never the larger."""

    by_weights: Number  # the sum of mu |rho' - rho|, with rho' + rho where the better bet changes
    by_probabilities: Number  # 4 times the sum of mu |p' - p|


def stability_bound(
    p: Column, estimate: Column, weight: Column | None = None, *, exact: bool = False
) -> StabilityBound:
    """Bound the difference between the floors under `p` and under `estimate` (Proposition 3).

    >>> stability_bound([1, 0.5], [0.5, 0.5])
    StabilityBound(by_weights=0.5, by_probabilities=1.0)
    """
    true = probabilities(p, "p", exact=exact)
    guess = probabilities(estimate, "estimate", rows=len(true), exact=exact)
    mu = masses(weight, len(true), exact=exact)
    moved = abs(signed_margin_weights(guess) - signed_margin_weights(true))
    return StabilityBound(plain((mu * moved).sum()), plain(4 * (mu * abs(guess - true)).sum()))
