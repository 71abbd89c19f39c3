"""The stages of the search, from cheapest to dearest."""

from random import Random

from ...spec.language.evaluate import Point
from ..clock import Deadline
from ..ledger import Ledger
from .drawing import choice_strategy, smallest_failure
from .sampling import Sampler


def glance(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """A few milliseconds' look, before any proof is tried."""
    _sample(ledger, deadline, Random(seed), 30, 3)


def spot_check(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """A short run of hypothesis: the cross-check of a proof."""

    def fails(point: Point) -> bool:
        deadline.check()
        return ledger.offer(point, "hypothesis").is_witness

    if ledger.statement.variables:
        smallest_failure(choice_strategy(Sampler(ledger.statement).draw), fails, 15, seed=seed, shrink=False)


def probe(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """The main search, once a quick proof has failed. It gathers the valid points that `tested` needs."""
    _sample(ledger, deadline, Random(seed + 1), 600, 8)


def dig(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """The search for counterexamples that hide."""
    _sample(ledger, deadline, Random(seed + 2), 600, 20)


def _sample(ledger: Ledger, deadline: Deadline, random: Random, count: int, largest_size: int) -> None:
    sampler = Sampler(ledger.statement)
    for _ in range(count if ledger.statement.variables else 1):
        deadline.check()
        ledger.offer(sampler.draw(random.randint, largest_size), "sampling")
