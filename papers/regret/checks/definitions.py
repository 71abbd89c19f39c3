"""The paper's definitions, taken literally: exact, by brute force, and sharing nothing with the solver."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from typing import TypeAlias

Partition: TypeAlias = tuple[int, ...]  # each point's cell; cells are numbered as they first appear
Bets: TypeAlias = Sequence[Sequence[int]]  # by history and test: 1 or -1, or 0 outside the informative support

HALF = Fraction(1, 2)


@cache
def partitions(points: int) -> tuple[Partition, ...]:
    if points == 0:
        return ((),)
    shorter = partitions(points - 1)
    return tuple((*start, cell) for start in shorter for cell in range(max(start, default=-1) + 2))


def as_partition(keys: Sequence[Hashable]) -> Partition:
    numbers: dict[Hashable, int] = {}
    return tuple(numbers.setdefault(key, len(numbers)) for key in keys)


def refines(fine: Sequence[Hashable], coarse: Sequence[Hashable]) -> bool:
    return len(set(zip(fine, coarse, strict=True))) == len(set(fine))


@cache
def rho(p: Fraction) -> Fraction:
    """Definition 1."""
    margin = abs(p - HALF)
    return 2 * margin / (HALF + margin)


@cache
def normalised_regret(p: Fraction, q: Fraction) -> Fraction:
    """Section 3.1: one less the ratio of the bet's chance of success to the best chance."""
    return 1 - (q * p + (1 - q) * (1 - p)) / max(p, 1 - p)


def regret(mu: Sequence[Fraction], p: Sequence[Fraction], cells: Partition, q: Sequence[Fraction]) -> Fraction:
    terms = (mass * normalised_regret(chance, q[cell]) for mass, chance, cell in zip(mu, p, cells, strict=True))
    return sum(terms, Fraction(0))


def least_regret(mu: Sequence[Fraction], p: Sequence[Fraction], cells: Partition) -> Fraction:
    """Try every sure policy. Regret is affine in each cell's bet, so no mixed policy does better."""
    return min(regret(mu, p, cells, q) for q in product((Fraction(0), Fraction(1)), repeat=max(cells) + 1))


@cache
def _deletion_sets(labels: tuple[bool, ...], cells: Partition) -> list[tuple[int, ...]]:
    points = range(len(cells))

    def single_valued(deleted: tuple[int, ...]) -> bool:
        kept = [i for i in points if i not in deleted]
        return refines([cells[i] for i in kept], [labels[i] for i in kept])

    return [subset for size in range(len(cells) + 1) for subset in combinations(points, size) if single_valued(subset)]


def cheapest_deletion(costs: Sequence[Fraction], p: Sequence[Fraction], cells: Partition) -> Fraction:
    """Definition 2: try every subset that leaves each cell with one label."""
    subsets = _deletion_sets(tuple(chance >= HALF for chance in p), cells)
    return min(sum((costs[i] for i in subset), Fraction(0)) for subset in subsets)


def forgetting_cost(mu: Sequence[Fraction], p: Sequence[Fraction], cells: Partition) -> Fraction:
    return cheapest_deletion([mass * rho(chance) for mass, chance in zip(mu, p, strict=True)], p, cells)


def probability_of(bet: int) -> Fraction:
    return Fraction(1 + bet, 2)


@cache
def _test_is_free_of_regret(bets: tuple[int, ...], states: Partition) -> bool:
    masses = [Fraction(1, len(bets))] * len(bets)
    return least_regret(masses, [probability_of(bet) for bet in bets], states) == 0


def free_of_regret(bets: Bets) -> Iterator[Partition]:
    """Yield every representation of the histories under which some policy has no regret on any test."""
    for states in partitions(len(bets)):
        if all(_test_is_free_of_regret(test, states) for test in zip(*bets, strict=True)):
            yield states
