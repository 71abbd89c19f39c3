"""Statements checked on every case of a stated range, in exact arithmetic."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import comb
from typing import Any

from ....verify.outcomes.evidence import Evidence
from ....verify.outcomes.procedures import exhaustive
from . import definitions as paper
from .definitions import HALF, Bets, Partition

_PROBABILITIES = (Fraction(1, 4), HALF, Fraction(3, 5), Fraction(1))


def deletion_equals_policy(seed: int) -> Evidence:
    def holds(mu: Sequence[Fraction], p: Sequence[Fraction], cells: Partition) -> bool:
        return paper.forgetting_cost(mu, p, cells) == paper.least_regret(mu, p, cells)

    cases = (
        {"mu": [Fraction(2 * i + 1, n * n) for i in range(n)], "p": p, "cells": cells}
        for n in range(1, 5)
        for p in product(_PROBABILITIES, repeat=n)
        for cells in paper.partitions(n)
    )
    extent = "every partition of up to 4 points with masses as 1:3:5:7, each p one of 1/4, 1/2, 3/5 and 1"
    return exhaustive(cases, holds, extent=extent, size_limit=4)


def _tables(entries: Sequence[int], histories: int, tests: int) -> Iterator[dict[str, Any]]:
    """Yield every table of bets up to that many histories, leaving out reorderings of the histories."""
    for count in range(1, histories + 1):
        for bets in combinations_with_replacement(list(product(entries, repeat=tests)), count):
            yield {"bets": bets}


def colourings(seed: int) -> Evidence:
    def holds(bets: Bets) -> bool:
        pairs = combinations(range(len(bets)), 2)
        edges = [(g, h) for g, h in pairs if any(x * y < 0 for x, y in zip(bets[g], bets[h], strict=True))]
        proper = [s for s in paper.partitions(len(bets)) if all(s[g] != s[h] for g, h in edges)]
        return list(paper.free_of_regret(bets)) == proper

    extent = "every representation of up to 4 histories, with 2 tests and each bet 0, 1 or uninformative"
    return exhaustive(_tables((-1, 0, 1), 4, 2), holds, extent=extent, size_limit=4)


def unique_minimum(seed: int) -> Evidence:
    def holds(bets: Bets) -> bool:
        free = list(paper.free_of_regret(bets))
        minimal = [s for s in free if not any(t != s and paper.refines(s, t) for t in free)]
        return minimal == [paper.as_partition([tuple(row) for row in bets])]

    extent = "every representation of up to 4 histories, with 3 tests"
    return exhaustive(_tables((-1, 1), 4, 3), holds, extent=extent, size_limit=4)


def estimation_rate(seed: int) -> Evidence:
    def holds(samples: int, p: Fraction) -> bool:
        mean_error = sum(
            comb(samples, ones) * p**ones * (1 - p) ** (samples - ones) * abs(Fraction(ones, samples) - p)
            for ones in range(samples + 1)
        )
        return 4 * samples * mean_error**2 <= 1

    cases = ({"samples": samples, "p": Fraction(k, 10)} for samples in range(1, 31) for k in range(11))
    return exhaustive(cases, holds, extent="up to 30 samples, and p in steps of 1/10", size_limit=30)


def worst_case(seed: int) -> Evidence:
    def holds(points: int, subsystems: int) -> bool:
        tables = combinations_with_replacement(list(product((-1, 1), repeat=subsystems)), points)
        needed = (min(max(states) + 1 for states in paper.free_of_regret(bets)) for bets in tables)
        return max(needed) == min(points, 1 << subsystems)

    cases = ({"points": n, "subsystems": count} for n in range(1, 6) for count in range(1, 4))
    return exhaustive(cases, holds, extent="every labelling of up to 5 points by up to 3 subsystems", size_limit=5)
