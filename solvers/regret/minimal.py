"""The smallest representations with no regret (Theorem 3, mended), and the cost of sharing one.

A representation sees the history but not the test. Its floor is 0 exactly when it separates every two
histories whose better bets differ on some test, so the smallest ones are the best colourings of that graph.
"""

import math
import time
from collections.abc import Iterable
from fractions import Fraction
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from .cells import Cells, key_columns
from .colouring import Graph, all_colourings, fewest_colours, renumbered
from .columns import MAX_EXACT_ROWS, BadValue, Column, check_weights, masses, numbers, probabilities, sized

MAX_PATTERNS = 2000
_MAX_ENTRIES = 10**8

Bets = NDArray[np.int8]  # by history and test: +1 for a bet on 1, -1 for 0, and 0 where it does not matter


class Representation(NamedTuple):
    size: int
    states: dict[Any, int]  # by history


class Coordination(NamedTuple):
    """How many states the subsystems need, together and each on its own."""

    shared: int
    separate: tuple[int, ...]
    states: list[int]  # a smallest shared representation, by row

    @property
    def tax(self) -> int:
        """The states needed beyond what the most demanding subsystem needs alone."""
        return self.shared - max(self.separate)

    @property
    def worst_case(self) -> int:
        return min(math.prod(self.separate), len(self.states))


def minimal_representation(
    history: Column,
    p: Column,
    test: Column | None = None,
    weight: Column | None = None,
    *,
    timeout: float = 60,
) -> Representation:
    """Return a representation with floor 0 and the fewest states, or raise `TimeoutError`.

    >>> minimal_representation(["a", "b", "c"], [0.9, 0.2, 0.7])
    Representation(size=2, states={'a': 0, 'b': 1, 'c': 0})
    """
    names, bets = _bets_by_history(history, p, test, weight)
    states = _fewest_states(bets, time.monotonic() + timeout)
    return Representation(max(states) + 1, dict(zip(names, states, strict=True)))


def minimal_representations(
    history: Column,
    p: Column,
    test: Column | None = None,
    weight: Column | None = None,
    *,
    limit: int = 100,
    timeout: float = 60,
) -> list[Representation]:
    """Return up to `limit` representations with floor 0 and the fewest states, no two a mere relabelling.

    A history whose bets never matter could go anywhere, and always gets state 0.
    """
    deadline = time.monotonic() + timeout
    names, bets = _bets_by_history(history, p, test, weight)
    one = _fewest_states(bets, deadline)
    size = max(one) + 1
    informative = np.flatnonzero(bets.any(axis=1))
    if size == 1 or bets.all():  # there is no choice
        return [Representation(size, dict(zip(names, one, strict=True)))][:limit]
    found = []
    for colouring in sorted(islice(all_colourings(_conflicts(bets[informative]), size, deadline), limit)):
        states = np.zeros(len(names), dtype=np.int64)
        states[informative] = colouring
        found.append(Representation(size, dict(zip(names, states.tolist(), strict=True))))
    return found


def coordination_cost(
    subsystems: Iterable[Column], weight: Column | None = None, *, timeout: float = 60
) -> Coordination:
    """Count the states that give no regret to every subsystem, each given as a column `p` (Proposition 4).

    The common refinement of the subsystems' partitions is the answer only where they agree on which rows
    matter; a row at p = 1/2 is free to join either side.

    >>> coordination_cost([[1, 0, 0], [0, 1, 0]])
    Coordination(shared=3, separate=(2, 2), states=[0, 1, 2])
    """
    frame: Any = subsystems
    if hasattr(frame, "columns"):
        frame = [frame[name] for name in frame.columns]
    columns = [sized(column, f"subsystems[{j}]") for j, column in enumerate(sized(frame, "subsystems"))]
    if not columns:
        raise InputError("`subsystems` is empty")
    weight = None if weight is None else sized(weight, "weight")
    bets = np.column_stack(
        [_bets(column, f"subsystems[{j}]", weight, len(columns[0])) for j, column in enumerate(columns)]
    )
    states = _fewest_states(bets, time.monotonic() + timeout)
    separate = tuple(1 + int(column.min() < 0 < column.max()) for column in bets.T)
    return Coordination(max(states) + 1, separate, states)


def _bets(p: Column, name: str, weight: Column | None, rows: int) -> Bets:
    # Fractions are kept, since one that is nearly 1/2 would round to it.
    exact = rows <= MAX_EXACT_ROWS and any(isinstance(value, Fraction) for value in p)
    chances = probabilities(p, name, rows=rows, exact=exact)
    bets: Bets = (2 * chances > 1).astype(np.int8) - (2 * chances < 1).astype(np.int8)
    if weight is not None:
        weights = check_weights(numbers(weight, "weight", rows=rows), "weight")
        masses(weights, rows)  # refuses weights that are all 0
        bets[weights == 0] = 0
    return bets


def _bets_by_history(history: Column, p: Column, test: Column | None, weight: Column | None) -> tuple[list[Any], Bets]:
    p = sized(p, "p")
    rows = len(p)
    by_row = _bets(p, "p", weight, rows)
    histories = Cells.of_keys(key_columns(history, "history", rows))
    tests = Cells.of_keys(key_columns(np.zeros(rows, dtype=int) if test is None else test, "test", rows))
    if len(histories) * len(tests) > _MAX_ENTRIES:
        raise InputError(f"histories times tests must be at most {_MAX_ENTRIES:,}")
    bets = np.zeros((len(histories), len(tests)), dtype=np.int8)
    matter = np.flatnonzero(by_row)
    places = histories.codes[matter], tests.codes[matter]
    bets[places] = by_row[matter]
    clashes = matter[bets[places] != by_row[matter]]
    if len(clashes):
        problem = "this history has both better bets on one test, so no representation is free of regret"
        raise BadValue("p", int(clashes[0]), problem)
    return histories.names(), bets


def _fewest_states(bets: Bets, deadline: float) -> list[int]:
    patterns, pattern_of = np.unique(bets, axis=0, return_inverse=True)
    if patterns.all():  # every two patterns conflict
        return renumbered(pattern_of.ravel().tolist())
    colours = fewest_colours(_conflicts(patterns), deadline)
    return renumbered([colours[pattern] for pattern in pattern_of.ravel()])


def _conflicts(bets: Bets) -> Graph:
    if len(bets) > MAX_PATTERNS:
        raise InputError(f"there are {len(bets):,} kinds of history to colour; the limit is {MAX_PATTERNS:,}")
    opposed: Graph = (bets > 0).astype(np.float32) @ (bets < 0).astype(np.float32).T > 0
    return opposed | opposed.T
