"""Drawing points at given sizes, for the points that `bounded` needs on each side of its limit."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import cycle
from random import Random

from ...spec.language.core.terms import Term
from ..toolkit.budget import Deadline
from .numbers import EDGY, MODERATE, PLAIN
from .points import Ledger
from .state import SearchState


def sample_sizes(ledger: Ledger, deadline: Deadline, seed: int, choices: Iterable[Mapping[Term, int]]) -> None:
    """Try for one valid point at each choice of sizes."""
    state, choose = SearchState(ledger), Random(seed + 3).randint
    sampler = state.sampler
    for style, choice in zip(cycle((MODERATE, PLAIN, EDGY)), choices):
        deadline.check()
        given = sampler.sizes(choose, 2) | {size.name: Fraction(value) for size, value in choice.items()}
        state.offer(sampler, sampler.attempt(choose, style, max(choice.values()), given), "sampling")
