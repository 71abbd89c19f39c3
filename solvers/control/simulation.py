"""Seeded runs of the closed loop, step by step from the plant's own equations."""

from typing import NamedTuple

import numpy as np

from .linear import Matrix, cholesky
from .loop import checked_controller, evaluate
from .problem import Controller, ControlProblem, FieldError

_MAX_VALUES = 10**8


class Trajectory(NamedTuple):
    """States, observations and actions, one row a step."""

    x: Matrix
    y: Matrix
    u: Matrix


def require_steps(steps: int, width: int) -> None:
    if isinstance(steps, bool) or not isinstance(steps, int | np.integer) or not 0 < steps <= _MAX_VALUES // width:
        raise FieldError("steps", f"must be a whole number from 1 to {_MAX_VALUES // width}, not {steps!r}")


def simulate(problem: ControlProblem, controller: Controller, steps: int, *, seed: int = 0) -> Trajectory:
    """Run a stable controller from a draw of its stationary state.

    The noise depends on the seed alone, so two controllers can be compared in the same world.
    """
    n, rng = problem.size, np.random.default_rng(seed)
    require_steps(steps, n)
    found, (Gamma, Psi) = evaluate(problem, controller), checked_controller(problem, controller)
    remembered, unknown = rng.normal(size=(2, n))
    remembered = remembered[: found.rank]
    state = found.memory.cross @ remembered + cholesky(found.posterior) @ unknown
    action = found.memory.act @ remembered
    w, v = (rng.normal(size=(steps, n)) @ cholesky(noise).T for noise in (problem.Q, problem.R))
    x, u = np.empty((steps, n)), np.empty((steps, n))
    for t in range(steps):
        x[t] = state = problem.A @ state + problem.B @ action + w[t]
        u[t] = action = Gamma @ action + Psi @ (state + v[t])
    return Trajectory(x, x + v, u)
