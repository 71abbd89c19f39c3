"""The best controller where none has the covariance that the program asks for.

A lossy filter needs noise to forget with, and its only source is the part of y that tells nothing of x.
With fewer sensors than states that can fall short. Spare entries of the estimate can then make up some of
it, in many ways that are each a local minimum, so this is a search. At each rank of the memory it descends
from many controllers and drops the worse ones round by round. The best of one rank, cut down or enlarged,
start the search of the next.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .descent import Gains, Landscape, Reached
from .family import Family
from .linear import Matrix, UnstableError, kalman_filter, regulator, solve_lower
from .loop import Memory
from .problem import Compensator, ControlProblem
from .realise import Candidate, better, memory_of, realise, try_controller

_STARTS = 24  # of each kind, at each rank
_CHEAP_SIZE = 6  # a larger plant gets fewer starts, and only the ranks near the program's
_STEPS = 60
_MAX_ROUNDS = 10
_FAINT = 1e-3  # a direction of the memory that is less correlated with x counts as spare
_SETTLED = 1e-10
_NEAR = 1e-7  # losses this close are equal, and then the lower rank wins
_FAILURES = (UnstableError, np.linalg.LinAlgError)


class Searched(NamedTuple):
    candidate: Candidate | None
    gap: float  # to the local minimum, as a share of the loss
    slope: float

    @property
    def loss(self) -> float:
        return self.candidate.evaluation.loss if self.candidate else np.inf


def search(problem: ControlProblem, Sx: Matrix, cross: Matrix, act: Matrix, bound: float, seed: int = 0) -> Searched:
    """Search from the program's optimum, given with the directions of its memory in order of use.

    `bound` is the program's loss. The starts are seeded, so the result is repeatable.
    """
    n, rng, landscape = problem.size, np.random.default_rng(seed), Landscape(problem, Sx)
    used = int(np.count_nonzero(np.linalg.norm(solve_lower(landscape.unit, cross), axis=0) > _FAINT))
    count = max(2, round(_STARTS * min(1, _CHEAP_SIZE / n) ** 2))
    ranks = [rank for rank in range(1, n + 1) if abs(rank - used) <= max(1, _CHEAP_SIZE**2 // n)]
    classic = _stacked(_misinformed(problem, landscape, count, rng))
    fields: dict[int, Reached] = {}

    def explore(rank: int, starts: list[Gains]) -> None:
        starts += [fields[rank].gains.rows(slice(1))] if rank in fields else []
        with suppress(np.linalg.LinAlgError):  # rounding that ruins one rank leaves the others
            if starts and len((field := _race(landscape, Gains(*map(np.concatenate, zip(*starts, strict=True))))).loss):
                fields[rank] = field

    def least() -> float:
        return min((field.loss[0] for field in fields.values()), default=np.inf)

    for rank in reversed(ranks):
        on = np.arange(rank) < used
        memory = Memory(Sx, cross[:, :rank] * on, act[:, :rank] * on, np.empty((rank, 0)))
        larger = classic + [field.gains for above, field in fields.items() if above <= rank + 2]
        explore(
            rank, _stacked(_imitations(problem, memory, count, rng)) + [_cut(landscape, each, rank) for each in larger]
        )
    for rank in ranks:
        if least() > bound * (1 + 10 * _NEAR):
            smaller = [field.gains for below, field in fields.items() if rank - 2 <= below < rank]
            explore(rank, [_enlarged(landscape, each, rank, count // 2, rng) for each in smaller])

    best = Searched(try_controller(problem, _idle(problem)), 0.0, 0.0)
    for _, field in sorted(fields.items()):
        if field.loss[0] < least() * (1 + 1e-3):
            offered = _finished(landscape, field)
            if offered.loss < best.loss * (1 - _NEAR / 2):
                best = offered
    return best


def _stacked(drawn: Iterator[Gains]) -> list[Gains]:
    matrices = [np.stack(each) for each in zip(*drawn, strict=True)]
    return [Gains(*matrices)] if matrices else []


def _race(landscape: Landscape, starts: Gains) -> Reached:
    """Descend, drop copies and the worse two thirds, and go on, until a few are left."""
    field = landscape.descend(starts, _STEPS)
    while True:
        distinct = np.flatnonzero(np.diff(field.loss, prepend=0) > _SETTLED * field.loss)
        kept = distinct[: max(4, len(field.loss) // 3)]
        further = landscape.descend(field.gains.rows(kept), _STEPS)
        if len(further.loss) <= 4:
            return further if len(further.loss) else field
        field = further


def _finished(landscape: Landscape, field: Reached) -> Searched:
    """Descend from the best of a field until it settles, and evaluate it as any other controller."""
    for _ in range(_MAX_ROUNDS):
        further = landscape.descend(field.gains.rows(slice(1)), 3 * _STEPS)
        if not len(further.loss):
            break
        field, fall = further, 1 - further.loss[0] / field.loss[0]
        if fall < _SETTLED:
            break
    (K, U), Sx, cross = landscape.whitened(field.gains.rows(slice(1)))
    if not len(K):
        return Searched(None, 1.0, 1.0)
    problem, unit = landscape.problem, landscape.unit
    memory = memory_of(problem, unit @ Sx[0] @ unit.T, unit @ cross[0], U[0])
    found = try_controller(problem, memory.controller(*np.hsplit(K[0], [memory.rank])))
    if found is None:
        return Searched(None, 1.0, 1.0)
    # Of the controllers with this covariance, prefer the skeptical one.
    loss = found.evaluation.loss
    found = better(realise(problem, found.evaluation.memory, loss), found)
    return Searched(found, float(field.gap[0] + abs(field.loss[0] / loss - 1)), float(field.slope[0]))


def _idle(problem: ControlProblem) -> Compensator:
    return Compensator(np.zeros_like(problem.A), np.zeros_like(problem.C.T), np.zeros_like(problem.B.T))


def _cut(landscape: Landscape, gains: Gains, rank: int) -> Gains:
    """Keep the directions of each memory that tell most about x."""
    (K, U), Sx, cross = landscape.whitened(gains)
    kept = np.linalg.eigh(cross.mT @ np.linalg.solve(Sx, cross))[1][..., -rank:]
    keep, take = np.split(kept.mT @ K, [U.shape[2]], axis=2)
    return Gains(np.concatenate([keep @ kept, take], axis=2), U @ kept)


def _enlarged(landscape: Landscape, gains: Gains, rank: int, count: int, rng: np.random.Generator) -> Gains:
    """Copies of the first controller with further entries, which hold a random narrow band of what it reads."""
    (K, U), Sx, _ = landscape.whitened(gains.rows(slice(1)))
    count, r, problem = count * len(K), U.shape[2], landscape.problem
    keep, take = np.zeros((count, rank, rank)), np.zeros((count, rank, problem.outputs))
    keep[:, :r, :r], take[:, :r] = K[..., :r], K[..., r:]
    turns = np.linalg.qr(rng.normal(size=(count, rank - r, rank - r)))[0]
    # A pair of entries turns by any angle, and a single one keeps or flips its sign.
    turns[..., 0] *= (rng.choice([-1, 1], count) if rank - r == 1 else np.linalg.det(turns))[:, None]
    keep[:, r:, r:] = turns * (1 - 10 ** rng.uniform(-2, -0.2, (count, 1, 1)))
    keep[:, r:, :r] = rng.normal(size=(count, rank - r, r))
    spread = np.sqrt(np.einsum("bii->bi", landscape.C @ Sx @ landscape.C.T + problem.R))
    take[:, r:] = rng.normal(size=(count, rank - r, problem.outputs)) / spread[:, None]
    return Gains(np.concatenate([keep, take], axis=2), np.pad(U, ((0, 0), (0, 0), (0, rank - r))).repeat(count, axis=0))


def _imitations(problem: ControlProblem, memory: Memory, count: int, rng: np.random.Generator) -> Iterator[Gains]:
    """Controllers that come as near to this memory as the noise at hand allows."""
    with suppress(*_FAILURES):
        family = Family.of_memory(problem, memory)
        for _ in range(count if family.size else 1):
            yield Gains(family.imitation(rng), memory.act)


def _misinformed(
    problem: ControlProblem, landscape: Landscape, count: int, rng: np.random.Generator
) -> Iterator[Gains]:
    """Classic LQG for noises and costs from almost right to far off. It is stable, since A, B and C are right."""
    A, B, C, n = problem.A, problem.B, problem.C, problem.size
    for error in np.logspace(-4, 0.5, count):
        noise, cost = error * rng.normal(size=(2, n, n)) * 10 ** rng.uniform(-2, 0, size=(2, 1, n))
        noise, cost = landscape.unit @ noise, np.linalg.solve(landscape.unit.T, cost)
        with suppress(*_FAILURES):
            take = kalman_filter(A, problem.Q + noise @ noise.T, problem.R, C).gain
            gain = regulator(
                A, B, problem.Cx + problem.kappa * cost @ cost.T, problem.Cu + 1e-3 * error**2 * landscape.effort
            ).gain
            yield Gains(np.hstack([(np.eye(n) - take @ C) @ (A + B @ gain), take]), gain)
