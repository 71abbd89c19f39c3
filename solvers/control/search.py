"""The best controller where none has the covariance that the program asks for.

A lossy filter needs noise to forget with, and its only source is the part of y that tells nothing of x.
With fewer sensors than states that can fall short. Spare entries of the estimate can then make up some of
it, in many ways that are each a local minimum, so this is a search: descents from many controllers, at each
rank of the memory, of which the worse are dropped round by round.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from .descent import Gains, Landscape, Reached
from .family import Family
from .linear import Matrix, UnstableError, kalman_filter, regulator, solve_lower
from .loop import Memory
from .problem import ControlProblem
from .realise import Candidate, better, memory_of, try_controller

_STARTS = 32  # at each rank
_CHEAP_SIZE = 6  # larger plants get fewer starts
_MAX_RANKS = 6
_STEPS = 60
_MAX_ROUNDS = 12
_FAINT = 1e-3
_SETTLED = 1e-11
_FAILURES = (UnstableError, np.linalg.LinAlgError)


class Searched(NamedTuple):
    candidate: Candidate | None
    gap: float  # to the local minimum, as a share of the loss
    slope: float


def search(problem: ControlProblem, Sx: Matrix, cross: Matrix, act: Matrix, bound: float, seed: int = 0) -> Searched:
    """Search from the program's optimum, given with the directions of its memory in order of use.

    It ends early at `bound`, the program's loss. The starts are seeded, so the result is repeatable.
    """
    n, rng = problem.size, np.random.default_rng(seed)
    landscape = Landscape(problem, Sx)
    used = int(np.count_nonzero(np.linalg.norm(solve_lower(landscape.unit, cross), axis=0) > _FAINT))
    starts = max(2, round(_STARTS * min(1, _CHEAP_SIZE / n) ** 2))
    lowest = max(used - 1, 1)
    ranks = range(lowest, min(n, lowest + (_MAX_RANKS if starts > 8 else 3) - 1) + 1)
    fields = {}
    for rank in ranks:
        on = np.arange(rank) < used
        memory = Memory(Sx, cross[:, :rank] * on, act[:, :rank] * on, np.empty((rank, 0)))
        drawn = list(_imitations(problem, memory, starts, rng))
        if rank == n:
            drawn += _misinformed(problem, landscape, starts, rng)
        if drawn:
            fields[rank] = landscape.descend(Gains(*map(np.stack, zip(*drawn, strict=True))), _STEPS)
    for _ in range(_MAX_ROUNDS):
        fields = {rank: field for rank, field in fields.items() if len(field.loss)}
        if not fields or min(field.loss[0] for field in fields.values()) <= bound * (1 + _SETTLED):
            break
        fields = {rank: _advance(landscape, field) for rank, field in fields.items()}
    best = Searched(None, 1.0, 1.0)
    for field in fields.values():
        for index in range(min(len(field.loss), 1)):
            offered = _candidate(landscape, field.gains.rows(slice(index, index + 1)))
            if offered and better(best.candidate, offered) is offered:
                gap = field.gap[index] + abs(field.loss[index] / offered.evaluation.loss - 1)
                best = Searched(offered, float(gap), float(field.slope[index]))
    return best


def _advance(landscape: Landscape, field: Reached) -> Reached:
    """Drop copies and the worse half, and descend further."""
    distinct = np.flatnonzero(np.diff(field.loss, prepend=0) > 1e-9 * field.loss)
    if len(distinct) == 1 and field.gap[0] < _SETTLED:
        return field
    return landscape.descend(field.gains.rows(distinct[: (len(field.loss) + 1) // 2]), _STEPS)


def _imitations(problem: ControlProblem, memory: Memory, count: int, rng: np.random.Generator) -> Iterator[Gains]:
    """Controllers that come as near to this memory as the noise at hand allows."""
    with suppress(*_FAILURES):
        family = Family.of_memory(problem, memory)
        for _ in range(count if family.size else 1):
            yield Gains(family.imitation(rng), memory.act)


def _misinformed(
    problem: ControlProblem, landscape: Landscape, count: int, rng: np.random.Generator
) -> Iterator[Gains]:
    """Classic LQG for random noises and costs, which is stable because its model of the plant is the true one."""
    A, B, C, n = problem.A, problem.B, problem.C, problem.size
    for _ in range(count):
        noise, cost = rng.normal(size=(2, n, n)) * 10 ** rng.uniform(-2, 0, size=(2, 1, n))
        noise, cost = landscape.unit @ noise, np.linalg.solve(landscape.unit.T, cost)
        with suppress(*_FAILURES):
            take = kalman_filter(A, problem.Q + noise @ noise.T, problem.R, C).gain
            gain = regulator(
                A, B, problem.Cx + problem.kappa * cost @ cost.T, problem.Cu + 1e-3 * landscape.effort
            ).gain
            yield Gains(np.hstack([(np.eye(n) - take @ C) @ (A + B @ gain), take]), gain)


def _candidate(landscape: Landscape, gains: Gains) -> Candidate | None:
    (K, U), Sx, cross = landscape.whitened(gains)
    if not len(K):
        return None
    unit = landscape.unit
    memory = memory_of(landscape.problem, unit @ Sx[0] @ unit.T, unit @ cross[0], U[0])
    return try_controller(landscape.problem, memory.controller(*np.hsplit(K[0], [memory.rank])))
