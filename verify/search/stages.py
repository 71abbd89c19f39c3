"""The stages of the search, from cheapest to dearest.

Each does a fixed amount of work, so that runs repeat, and shares its time among its parts in case
that work does not fit.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from importlib import import_module
from itertools import count, cycle, islice
from random import Random

from ...spec.language.meaning.evaluate import Point, Value
from ...spec.language.meaning.replay import Outcome
from ..toolkit.budget import Deadline, OutOfTime
from .elimination import try_exact_points
from .exact_search import count_up, magnify, neighbour, solve_for_failure
from .hypothesis_runner import choice_strategy, smallest_failure
from .numbers import EDGY, MODERATE, PLAIN, WILD, Style
from .points import Ledger
from .sampler import lengths_at
from .state import ENOUGH_POINTS, SearchState

_LONG = 100  # of an axis
_QUICK_WORK = 900  # points times the size of the statement
_QUICK_REPAIRS = 4
_MAX_MISSES = 10  # in a row
_SPOT_CHECKS = 8
_QUICK_STEPS = 5_000


def quick_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """A few milliseconds' look, before any proof is tried."""
    state, choose = SearchState(ledger), Random(seed).randint
    sampler, statement = state.sampler, ledger.statement
    arrays = any(term.shape for term in sampler.domains.free)
    work = sum(term.size for term in (statement.show, *statement.premises)) * (3 if arrays else 1)
    state.offer(sampler, sampler.attempt(lambda low, high: min(max(low, 0), high), PLAIN, 1, effort=2), "sampling")
    if any(length.op == "num" and length.data > _LONG for x in statement.variables for length in x.term.shape):
        _offer_constant_arrays(ledger)
    misses = 0
    for number in range(min(max(_QUICK_WORK // work, 5), 20) if sampler.domains.free else 0):
        deadline.check()
        sizes = sampler.sizes(choose, *[(2, 2), (1, 1), (2, 2), (3, 2)][number % 4])
        point = sampler.attempt(choose, PLAIN, 0, given=sizes, effort=3)
        misses += not state.offer(sampler, point, "sampling", _QUICK_STEPS).is_valid
        if misses >= (3 if arrays else 2) or (ledger.valid and sampler.repairs + misses >= _QUICK_REPAIRS):
            return


def _offer_constant_arrays(ledger: Ledger) -> None:
    """An array that is too long to draw can still be filled with one number."""
    terms = [variable.term for variable in ledger.statement.variables]
    sizes = {size.name: Fraction(1) for size in ledger.statement.sizes}
    for number in (0, 1):
        point: dict[str, Value] = {}
        for term in terms:
            point[term.name] = bool(number) if term.kind == "bool" else Fraction(number)
            for length in reversed(lengths_at(term, sizes)):
                point[term.name] = (point[term.name],) * length
        ledger.offer(point | sizes, "sampling")


def spot_check(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """A short run of hypothesis: the cross-check of a proof."""
    state = SearchState(ledger)
    sampler = state.sampler

    def fails(point: Point | None) -> bool:
        deadline.check()
        return state.offer(sampler, point, "hypothesis", _QUICK_STEPS).is_witness

    if sampler.domains.free:
        largest = 2 if sampler.has_matrices else 4
        strategy = choice_strategy(lambda choose: sampler.attempt(choose, MODERATE, largest, effort=2))
        smallest_failure(strategy, fails, _SPOT_CHECKS, seed=seed, shrink=False)


def main_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """The main search, once a quick proof has failed. It gathers the valid points that `tested` needs."""
    state, random = SearchState(ledger), Random(seed + 1)
    if not state.sampler.domains.free:
        state.offer(state.sampler, {}, "sampling")
        return
    with _share(deadline, 0.3) as share:
        try_exact_points(state, Random(seed + 4), share)
    with _share(deadline, 0.15) as share:
        _sample(state, random, (PLAIN, EDGY, MODERATE), (2, 3, 3, 4, 6), 90, share)
    with _share(deadline, 0.15) as share:
        count_up(state, random, 200, share)
    with _share(deadline, 0.2) as share:
        solve_for_failure(state, random, 4, share)
    from .directed import Directed

    directed = Directed(state, seed + 1)
    if state.sampler.domains.assignments:  # exact points are dear, so floats go first
        with _share(deadline, 0.5) as share:
            directed.walk(_sizes(state, (2, 2), (2, 2), 2), 25, share)
    if not ledger.valid:  # the assumptions may need long arrays, and their constants say how long
        constants = [int(x) for x in state.sampler.specials if isinstance(x, Fraction) and 3 < x <= 1_000]
        with _share(deadline, 0.4) as share:
            directed.walk(_sizes(state, tuple(k * x for x in constants[:2] for k in (1, 2)), (), 0), 3, share)
    with _share(deadline, 0.15) as share:
        directed.sweep(8_000, share)
    with _share(deadline, 0.25) as share:
        _gather(state, random, share)
    with _share(deadline, 0.6) as share:
        directed.walk(_sizes(state, (2, 3, 4, 6, 9), (2, 3, 2, 4), 3), 30, share)
    with _share(deadline, 0.2) as share:
        _sample(state, random, (WILD,), (2, 3), 40, share)
    with _share(deadline, 0.8) as share:
        directed.walk(_sizes(state, (14, 24, 50, 120), (6, 10), 0), 3, share)
    _gather(state, random, deadline)


def deep_search(ledger: Ledger, deadline: Deadline, seed: int) -> None:
    """The search for counterexamples that hide."""
    state, random = SearchState(ledger), Random(seed + 2)
    if not state.sampler.domains.free:
        return
    import_module("scipy.optimize")  # before the time is shared out
    from .directed import Directed

    directed = Directed(state, seed + 2)
    with _share(deadline, 0.25) as share:
        _gather(state, random, share)
    with _share(deadline, 0.2) as share:
        try_exact_points(state, Random(seed + 5), share)
    with _share(deadline, 0.45) as share:
        directed.descend(_sizes(state, (3, 2, 4, 5, 7, 10, 14, 20, 32), (2, 3, 3, 4, 2, 5), 6), 3, share)
    with _share(deadline, 0.2) as share:
        for sampler, conclusion, point in directed.tight[:: 1 + len(directed.tight) // 5]:
            magnify(state, sampler, conclusion, point, random, share)
    with _share(deadline, 0.15) as share:
        directed.seek_spikes(share)
    with _share(deadline, 0.3) as share:
        directed.sweep(300_000, share)
    with _share(deadline, 0.35) as share:
        directed.walk(_sizes(state, (200, 400, 1_000, 2_400), (16, 24), 0), 1, share)
    with _share(deadline, 0.5) as share:
        directed.walk(_sizes(state, (3, 5, 8, 12, 17, 30, 64), (3, 4, 5, 2), 3), 70, share)
    with _share(deadline, 0.35) as share:
        solve_for_failure(state, random, 12, share)
    with _share(deadline, 0.5) as share:
        _sample(state, random, (WILD, EDGY, WILD), (2, 3, 5, 8), 300, share)
    with _share(deadline, 0.8) as share:
        count_up(state, random, 3_000, share)
    _gather(state, random, deadline)


@contextmanager
def _share(deadline: Deadline, part: float) -> Iterator[Deadline]:
    """A part of the time that is left."""
    with suppress(OutOfTime):
        yield deadline.within(part * deadline.left)
    deadline.check()


def _sizes(state: SearchState, vectors: tuple[int, ...], matrices: tuple[int, ...], repeats: int) -> tuple[int, ...]:
    """The sizes to search at; where there are none, how many times to search."""
    sampler = state.sampler
    if not sampler.domains.lengths:
        return (1,) * repeats
    return matrices if sampler.has_matrices else vectors


def _sample(
    state: SearchState, random: Random, styles: Iterable[Style], sizes: Iterable[int], points: int, deadline: Deadline
) -> None:
    sampler, undecided, misses = state.sampler, 0, 0
    for style, size in islice(zip(cycle(styles), cycle(sizes)), points):
        if not deadline.left or misses >= _MAX_MISSES:
            return
        if style is not WILD or undecided < 4:
            point = sampler.attempt(random.randint, style, min(size, 3) if sampler.has_matrices else size)
            undecided += state.offer(sampler, point, "sampling") is Outcome.UNDECIDED
            misses = misses + 1 if point is None else 0


def _gather(state: SearchState, random: Random, deadline: Deadline) -> None:
    """Draw until there are plenty of valid points, or no new ones come."""
    ledger, sampler = state.ledger, state.sampler
    size, barren, misses = 3, 0, 0
    for number in count():
        if ledger.passed.total() >= ENOUGH_POINTS or barren > 60 or not deadline.left:
            return
        before = len(ledger.valid)
        if ledger.valid and misses > 3 and number % 4:
            point = neighbour(sampler, random.choice(ledger.valid), random)
        else:
            sizes = sampler.sizes(random.randint, size, (size + 1) // 2)
            point = sampler.attempt(random.randint, WILD if barren % 4 == 3 else MODERATE, size, sizes)
            misses += point is None
        state.offer(sampler, point, "sampling")
        barren = 0 if len(ledger.valid) > before else barren + 1
        if barren and barren % 3 == 0:  # the assumptions may need longer arrays, or be easier for short ones
            size = min(size * 3 // 2, 6 if sampler.has_matrices else 150) if barren % 30 else 2
