"""A held-out estimate of the floor, and an interval for the floor of the population.

Fitted and scored on the same rows, the floor is too low on average. Bets fitted on one half and scored on
the other are a real policy, so their regret is too high on average. The interval runs from a 2.5% lower limit
on the first figure to a 2.5% upper limit on the second, and is wide where cells are many and rows few.
"""

import math

import numpy as np

from .columns import Numbers
from .results import HeldOut

_Z = 1.959964  # the normal distribution's 97.5% quantile


def estimate_held_out(first: Numbers, second: Numbers, cross: Numbers, square_mass: float) -> HeldOut:
    """Work from sums of mu rho, (mu rho)^2 and mu^2 rho by (cell, half, label), and the sum of mu^2."""

    def score(wrong: Numbers, inflation: int) -> tuple[float, float]:
        """Return the regret of being wrong with these chances, and the margin of its error."""
        mean = float((first * wrong).sum())
        variance = (second * wrong**2).sum() - 2 * mean * (cross * wrong).sum() + mean**2 * square_mass
        # Wilson's correction, which keeps the margin honest where few rows cost anything.
        spare = _Z**2 * square_mass / 2
        return mean, math.sqrt(_Z**2 * inflation * max(variance, 0.0) + spare**2) + spare

    whole = first.sum(axis=1, keepdims=True)
    in_sample, below = score(_chance_of_being_wrong(whole), 1)
    # The two halves' scores are dependent, which at worst doubles the variance of their mean.
    estimate, above = score(_chance_of_being_wrong(first[:, ::-1]), 2)
    low = max(min(in_sample - below, estimate), 0.0)
    return HeldOut(estimate, low, max(min(estimate + above, 0.5), estimate))  # no floor exceeds 1/2


def _chance_of_being_wrong(seen: Numbers) -> Numbers:
    """Bet on the heavier label of `seen`, and toss a coin in a cell that is tied or was not seen."""
    bet = (1 + np.sign(seen[..., 1] - seen[..., 0])) / 2
    return np.stack([bet, 1 - bet], axis=-1)
