from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest

from lemmata.base.errors import InputError
from lemmata.solvers.regret import (
    coordination_cost,
    minimal_representation,
    minimal_representations,
    regret_floor,
)


def support_of(edges):
    """One test per edge, on which its two ends disagree."""
    rows = [(end, p, test) for test, edge in enumerate(edges) for end, p in zip(edge, (0.9, 0.2), strict=True)]
    return [list(column) for column in zip(*rows, strict=True)]


def cycle(length):
    return [(vertex, (vertex + 1) % length) for vertex in range(length)]


GROETZSCH = cycle(5) + [(5 + v, (v + step) % 5) for v in range(5) for step in (1, 4)] + [(10, 5 + v) for v in range(5)]


@pytest.mark.parametrize(
    ("edges", "states"), [(cycle(6), 2), (cycle(7), 3), (list(combinations(range(6), 2)), 6), (GROETZSCH, 4)]
)
def test_the_fewest_states_are_a_chromatic_number(edges, states):
    history, p, test = support_of(edges)
    found = minimal_representation(history, p, test)
    assert found.size == len(set(found.states.values())) == states
    assert regret_floor([found.states[h] for h in history], p, test) == 0


def test_z3_improves_on_a_greedy_colouring():
    random = np.random.default_rng(1)
    planted = [(a, b) for a, b in combinations(range(90), 2) if (a - b) % 3 and random.random() < 0.1]
    history, p, test = support_of(planted + [(0, 1), (1, 2), (0, 2)])
    found = minimal_representation(history, p, test)
    assert (found.size, regret_floor([found.states[h] for h in history], p, test)) == (3, 0)
    with pytest.raises(TimeoutError, match="from 3 to 4 states"):
        minimal_representation(history, p, test, timeout=0)


def test_every_smallest_representation_is_listed_once():
    found = minimal_representations(*support_of(cycle(5)))
    assert len({tuple(one.states.values()) for one in found}) == len(found) == 5  # 30 colourings / 3!
    assert len(minimal_representations(*support_of(cycle(5)), limit=2)) == 2


def test_rows_that_do_not_matter_force_nothing():
    assert minimal_representation([0, 1, 2], [1, 0, 0.5], weight=[1, 0, 1]).size == 1
    assert minimal_representation([0, 1], [0, Fraction(1, 2) + Fraction(1, 10**30)]).size == 2
    with pytest.raises(InputError, match="no representation is free of regret"):
        minimal_representation(["h", "h"], [1, 0])


def test_coordination():
    example_2 = coordination_cost([[1, 1, 0, 0, 0, 0], [1, 1, 1, 0, 0, 0]])
    assert (*example_2, example_2.tax, example_2.worst_case) == (3, (2, 2), [0, 0, 1, 2, 2, 2], 1, 4)
    assert coordination_cost([[0, 1, 0.5], [0, 1, 0]]).states == [0, 1, 0]
    with pytest.raises(InputError, match=r"`subsystems\[1\]` has 1 rows"):
        coordination_cost([[0, 1], [0]])
