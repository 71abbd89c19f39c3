"""Seeded runs of the closed loop, step by step from the plant's own equations."""

from typing import NamedTuple

import numpy as np

from .linear import Matrix, square_root
from .loop import checked_controller, evaluate, gains
from .problem import AnyController, ControlProblem, FieldError

_MAX_VALUES = 10**8


class Trajectory(NamedTuple):
    """States, observations and actions, one row a step."""

    x: Matrix
    y: Matrix
    u: Matrix


def require_steps(steps: int, width: int) -> None:
    if isinstance(steps, bool) or not isinstance(steps, int | np.integer) or not 0 < steps <= _MAX_VALUES // width:
        raise FieldError("steps", f"must be a whole number from 1 to {_MAX_VALUES // width}, not {steps!r}")


def simulate(problem: ControlProblem, controller: AnyController, steps: int, *, seed: int = 0) -> Trajectory:
    """Run a stable controller from a draw of its stationary state.

    The noise depends on the seed alone, so two controllers can be compared in the same world.
    """
    n, rng = problem.size, np.random.default_rng(seed)
    require_steps(steps, max(n, problem.inputs, problem.outputs))
    found, (alpha, beta, L) = evaluate(problem, controller), gains(checked_controller(problem, controller))
    remembered, unknown = rng.normal(size=max(n, found.rank))[: found.rank], rng.normal(size=n)
    state = found.memory.cross @ remembered + square_root(found.posterior) @ unknown
    held, action = found.memory.held @ remembered, found.memory.act @ remembered
    w, v = (rng.normal(size=(steps, len(root))) @ root.T for root in problem.noise_roots)
    x, u = np.empty((steps, n)), np.empty((steps, problem.inputs))
    for t in range(steps):
        x[t] = state = problem.A @ state + problem.B @ action + w[t]
        held = alpha @ held + beta @ (problem.C @ state + v[t])
        u[t] = action = L @ held
    return Trajectory(x, x @ problem.C.T + v, u)
