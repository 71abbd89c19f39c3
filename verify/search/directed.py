"""The floating-point searches. Each finds where a margin is least, and offers exact points near there."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import cycle, islice
from random import Random
from typing import Any

import numpy as np

from ...spec.language.core.algebra import and_, not_
from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import DEFAULT_STEPS, Point
from ...spec.language.meaning.replay import Outcome
from ..toolkit.budget import Deadline
from ..toolkit.floats import Array
from .arrays import SEEDED, shaped
from .coordinates import Coordinates
from .domains import interval_of
from .margins import Scale, margin
from .optimising import FAILING, INFEASIBLE, Landscape, descended, evolved, moderated, starts
from .rounding import closed_forms, repaired, roundings
from .sampler import Sampler, entry_count, has_entries
from .state import ENOUGH_POINTS, SearchState

_SCALES: tuple[Scale, ...] = ("sides", "bulk", "none")
_FINE = (1e-2, 1e-4, 1e-7, 1e-11, 1e-15)
_COARSE = (0.1, 1e-2, 1e-4)
_TIGHT = 1e-6
_ZERO = 1e-14
_MODERATE_REACH = 5
_MAX_DIMENSION = 2_500
_MAX_DESCENT_DIMENSION = 130


class Directed:
    def __init__(self, state: SearchState, seed: int) -> None:
        self._state, self._choose = state, Random(seed).randint
        self._random = np.random.default_rng(abs(seed))
        self._coordinates: dict[tuple[Any, ...], Coordinates] = {}
        self.tight: list[tuple[Sampler, Term, Point]] = []  # exact points where a conclusion nearly fails
        # Each part of `show` is searched alone, and all guards together.
        guards = and_(*(target.conclusion for target in state.targets if target.is_guard and not target.premises))
        aims = [(premises, part) for premises, part, is_guard in state.targets if premises or not is_guard]
        samplers = [(state.sampler_with(*premises), part) for premises, part in aims[:8]]
        self._aims = [(sampler, sampler.domains.reduced(part)) for sampler, part in samplers]
        self._guards = [(state.sampler, state.sampler.domains.reduced(guards))] if guards.free else []

    def walk(self, sizes: Sequence[int], rounds: int, deadline: Deadline) -> None:
        """Scatter points and let the best walk downhill, at each size in turn."""
        for number, (size, scale) in enumerate(zip(sizes, cycle(_SCALES))):
            for sampler, conclusion in self._aims + self._guards * (number % 3 == 1):
                with self._landscape(sampler, conclusion, size, scale, deadline) as landscape:
                    if landscape is not None:
                        width = max(landscape.coordinates.dimension // 8, 1)
                        walkers = max(48 // width, 4)
                        z, scores = starts(landscape, self._random, max(1_500 // width, 64), walkers)
                        z, scores = evolved(landscape, z, scores, self._random, rounds, deadline)
                        self._offer_best(sampler, landscape, z, scores, "sampling", deadline)
                        if _is_strict(conclusion) and width <= 2:
                            self._try_lattice(sampler, landscape, deadline)

    def descend(self, sizes: Sequence[int], runs: int, deadline: Deadline) -> None:
        """Run scipy from several starts, at each size in turn."""
        for number, (size, scale) in enumerate(zip(sizes, cycle(_SCALES))):
            for sampler, conclusion in self._aims + self._guards * (number % 6 == 1):
                with self._landscape(sampler, conclusion, size, scale, deadline) as landscape:
                    if landscape is None or landscape.coordinates.dimension > _MAX_DESCENT_DIMENSION:
                        continue
                    z, scores = starts(landscape, self._random, 400, 24)
                    z, scores = evolved(landscape, z, scores, self._random, 4, deadline)
                    more = 3 if landscape.coordinates.dimension > 5 and not sampler.domains.lengths else 1
                    for start in z[[int(scores.argmin()), *range(1, 2 * runs * more - 1, 2)]]:
                        if deadline.left:
                            end = descended(landscape, start, 60, deadline)[None]
                            self._offer_best(sampler, landscape, end, _lenient(landscape, end), "scipy", deadline)

    def seek_spikes(self, deadline: Deadline) -> None:
        """Drive inner arguments to zero. Beside a narrow spike the margin itself is flat, and they are not."""
        sampler = self._state.sampler
        for kink in self._state.kinks[-4:]:
            with self._landscape(sampler, not_(sampler.domains.reduced(kink)), 2, "none", deadline) as landscape:
                if landscape is not None and landscape.coordinates.dimension <= 8:
                    z, scores = starts(landscape, self._random, 200, 6)
                    z, scores = evolved(landscape, z, scores, self._random, 80, deadline)
                    self._offer_failing(
                        sampler, _rough(landscape.coordinates, z[scores.argmin()]), "sampling", deadline
                    )

    def sweep(self, limit: int, deadline: Deadline) -> None:
        """Try every value of the integer variables, from the smallest up, to about `limit` in all."""
        for sampler, conclusion in self._aims + self._guards:
            domains = sampler.domains
            counters = [t for t in domains.free if t.kind == "int" and not t.shape and t not in domains.lengths][:4]
            with self._landscape(sampler, conclusion, 2, "bulk", deadline) as landscape:
                if landscape is None or not counters:
                    continue
                for fixed in _grids(sampler, counters, limit):
                    z = landscape.coordinates.scatter(self._random, len(fixed[counters[0]]))
                    batch = landscape.coordinates.batch(z, fixed)
                    valid = landscape.coordinates.violation(batch) == 0
                    scores = np.where(valid, margin(batch, conclusion, "bulk"), 1)
                    if len(self._state.ledger.valid) < ENOUGH_POINTS:  # integer equations have few solutions to draw
                        for row in np.flatnonzero(valid)[:ENOUGH_POINTS]:
                            rough = _rough(
                                landscape.coordinates, z[row], {term: xs[row : row + 1] for term, xs in fixed.items()}
                            )
                            for point in roundings(sampler, rough, _FINE[:1], False) if deadline.left else ():
                                self._state.offer(sampler, point, "sampling")
                    for row in np.flatnonzero(scores < (_ZERO if _is_strict(conclusion) else FAILING))[:3]:
                        rough = _rough(
                            landscape.coordinates, z[row], {term: xs[row : row + 1] for term, xs in fixed.items()}
                        )
                        self._offer_failing(sampler, rough, "sampling", deadline)
                    if not deadline.left:
                        return

    @contextmanager
    def _landscape(
        self, sampler: Sampler, conclusion: Term, size: int, scale: Scale, deadline: Deadline
    ) -> Iterator[Landscape | None]:
        sizes = sampler.sizes(self._choose, size, size)
        # Most faults of a decision process show with two states and actions, and in the first step of a recurrence.
        if size == 2 and len(sizes) > 1 and sampler.domains.assignments:
            least = sampler.sizes(self._choose, 1)
            sizes |= {horizon.name: least[horizon.name] for horizon in sampler.domains.horizons}
        elif len(sizes) > 1 and self._choose(0, 1):
            sizes = sampler.sizes(self._choose, size, (size + 2) // 3)
        # Shapes that depend on an index, or on a drawn integer, do not fit into arrays.
        with np.errstate(all="ignore"), suppress(ValueError, np.linalg.LinAlgError):
            landscape = None
            if (
                deadline.left
                and has_entries(sampler.domains, sizes)
                and 0 < entry_count(sampler.domains, sizes) <= _MAX_DIMENSION
            ):
                key = (sampler, *sizes.values())
                with suppress(ValueError):
                    self._coordinates[key] = self._coordinates.get(key) or Coordinates(
                        sampler.domains, sizes, self._random
                    )
                    landscape = Landscape(self._coordinates[key], conclusion, scale)
            yield landscape

    def _offer_best(
        self, sampler: Sampler, landscape: Landscape, z: Array, scores: Array, route: str, deadline: Deadline
    ) -> None:
        coordinates, failure = landscape.coordinates, not_(landscape.conclusion)
        if scores.min() < FAILING:
            rows = np.flatnonzero(scores < FAILING)
            for row in rows[np.argsort(abs(z[rows]).max(axis=1), kind="stable")][:2]:
                if abs(z[row]).max() > _MODERATE_REACH:
                    self._offer_failing(sampler, _rough(coordinates, moderated(landscape, z[row])), route, deadline)
                self._offer_failing(sampler, _rough(coordinates, z[row]), route, deadline)
        elif scores.min() < INFEASIBLE / 2 and coordinates.dimension <= 40:
            # A claim that is tight may fail with no margin at all: on an edge, or at a single point.
            rows = np.argsort(np.maximum(scores, _TIGHT) + _TIGHT * abs(z).max(axis=1), kind="stable")[:2]
            for row in rows[: 1 + int(scores[rows[-1]] < _TIGHT)]:
                tight = scores[row] < 1e3 * _TIGHT
                rough = _rough(coordinates, z[row])
                points = list(roundings(sampler, rough, _COARSE if tight else _COARSE[1:2], True))
                for point in points + closed_forms(sampler, rough) if tight else points:
                    if deadline.left and (valid := repaired(sampler, point)) is not None:
                        self._state.offer(sampler, valid, route)
                        if tight and _is_strict(landscape.conclusion):
                            self._state.offer(sampler, repaired(sampler, valid, failure), route)
                        if tight:
                            self.tight.append((sampler, landscape.conclusion, valid))

    def _try_lattice(self, sampler: Sampler, landscape: Landscape, deadline: Deadline) -> None:
        coordinates = landscape.coordinates
        z = np.unique(coordinates.lattice(self._random, 4_000), axis=0)
        rows = np.flatnonzero(landscape._replace(scale="bulk").scores(z) < _ZERO)
        for row in self._random.permutation(rows)[:40]:
            for point in roundings(sampler, _rough(coordinates, z[row]), _COARSE[1:2], True) if deadline.left else ():
                self._state.offer(sampler, point, "sampling")

    def _offer_failing(self, sampler: Sampler, rough: Point, route: str, deadline: Deadline) -> None:
        for point in roundings(sampler, rough, _FINE, False):
            if not deadline.left:
                return
            if self._state.offer(sampler, repaired(sampler, point), route, DEFAULT_STEPS) is Outcome.UNDECIDED:
                return


def _is_strict(conclusion: Term) -> bool:
    """Whether it can fail where its margin is only zero."""
    return (
        any(map(_is_strict, conclusion.args))
        if conclusion.op in ("all", "and")
        else conclusion.op in ("lt", "not", "pd")
    )


def _lenient(landscape: Landscape, z: Array) -> Array:
    """Scores that forgive the slight violations which a constrained optimiser leaves and repair removes."""
    batch = landscape.coordinates.batch(z)
    own = np.nan_to_num(margin(batch, landscape.conclusion, landscape.scale), nan=INFEASIBLE)
    return np.where(landscape.coordinates.violation(batch) < 1e-7, own, INFEASIBLE)


def _rough(coordinates: Coordinates, z: Array, fixed: Mapping[Term, Array] | None = None) -> Point:
    values, rough = coordinates.values(z[None], fixed), dict(coordinates.sizes)
    for term, shape in coordinates.shapes.items():
        value = values[term.name][0]
        if coordinates.domains.structure.get(term) in SEEDED:
            value = np.sinh(z[coordinates.blocks[term]]).reshape(max(shape), -1)
        rough[term.name] = shaped(np.ravel(value).tolist(), np.shape(value))
    return rough


def _grids(sampler: Sampler, counters: Sequence[Term], limit: int) -> Iterator[dict[Term, Array]]:
    looping = not sampler.domains.loop_limits.isdisjoint(counters)
    side = int((limit // 8 if looping else limit) ** (1 / len(counters)))
    axes = []
    for counter in counters:
        low, high = interval_of(sampler.domains.bounds[counter], {}).ends(whole=True)
        steps = np.arange(side, dtype=float)
        if low is not None and low >= 0:
            axis = float(low) + steps
        elif high is not None and high <= 0:
            axis = float(high) - steps
        else:
            axis = np.ceil(steps / 2) * np.where(steps % 2, 1, -1)
        axes.append(axis)
    places = np.indices([side] * len(counters)).reshape(len(counters), -1)
    places = places[:, np.argsort(places.max(axis=0), kind="stable")]
    for start in islice(range(0, places.shape[1], chunk := 250 if looping else 10_000), 40):
        yield {counter: axes[k][places[k, start : start + chunk]] for k, counter in enumerate(counters)}
