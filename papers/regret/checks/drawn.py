"""Statements about whole supports, checked exactly on supports of up to 6 points that hypothesis draws."""

from collections.abc import Sequence
from fractions import Fraction

from ....verify.outcomes.evidence import Evidence
from ....verify.outcomes.procedures import sampled
from . import definitions as paper
from .definitions import HALF, Partition
from .supports import SUPPORTS

Numbers = Sequence[Fraction]


def decomposition(seed: int) -> Evidence:
    def holds(mu: Numbers, p: Numbers, cells: Partition, other: Numbers) -> bool:
        lead = [Fraction(0)] * len(cells)  # A - B, by cell
        for mass, chance, cell in zip(mu, p, cells, strict=True):
            lead[cell] += mass * paper.rho(chance) * (1 if chance >= HALF else -1)
        execution = sum(abs(gap) * abs(q - (gap > 0)) for gap, q in zip(lead, other, strict=True))
        return paper.regret(mu, p, cells, other) == paper.forgetting_cost(mu, p, cells) + execution

    return sampled(SUPPORTS, holds, seed=seed, exact=True)


def informative_bounds(seed: int) -> Evidence:
    def holds(mu: Numbers, p: Numbers, cells: Partition, other: Numbers) -> bool:
        gamma = max(other[0] / 2, Fraction(1, 40))
        informative = [mass * (abs(chance - HALF) >= gamma) for mass, chance in zip(mu, p, strict=True)]
        unweighted = paper.cheapest_deletion(informative, p, cells)
        return 4 * gamma / (1 + 2 * gamma) * unweighted <= paper.least_regret(informative, p, cells) <= unweighted

    return sampled(SUPPORTS, holds, seed=seed, exact=True)


def stability(seed: int) -> Evidence:
    def holds(mu: Numbers, p: Numbers, cells: Partition, other: Numbers) -> bool:
        points = list(zip(mu, p, other, strict=True))
        floor = paper.forgetting_cost(mu, p, cells)
        # `other` stands first for new weights under the old labels, and then for new probabilities.
        reweighted = paper.cheapest_deletion([mass * weight for mass, _, weight in points], p, cells)
        first_bound = sum(mass * abs(weight - paper.rho(chance)) for mass, chance, weight in points)
        second_bound = 4 * sum(mass * abs(estimate - chance) for mass, chance, estimate in points)
        estimated = paper.forgetting_cost(mu, other, cells)
        return abs(reweighted - floor) <= first_bound and abs(estimated - floor) <= second_bound

    return sampled(SUPPORTS, holds, seed=seed, exact=True)
