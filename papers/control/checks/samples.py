"""The solver on problems that hypothesis draws, in more dimensions than the claim files reach.

These run in floating point, so a failure is `unknown` with its case, and never `refuted`.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from hypothesis import strategies as st

from ....solvers import control
from ....solvers.control import ControlProblem, Phase
from ....solvers.control.linear import Matrix, kalman_filter, regulator
from ....solvers.control.problem import AnyController
from ....verify.outcomes.evidence import Evidence
from ....verify.outcomes.procedures import sampled
from ..printed import printed_member

_EXAMPLES = 40
_DRAWS = st.integers(0, 10**6)


def _between(low: float, high: float) -> st.SearchStrategy[float]:
    return st.integers(0, 1000).map(lambda step: low + (high - low) * step / 1000)


def _test(holds: Callable[..., bool | None], seed: int, **strategies: st.SearchStrategy[float]) -> Evidence:
    return sampled(st.fixed_dictionaries(strategies), holds, seed=seed, exact=False, examples=_EXAMPLES)


def _orthogonal(rng: np.random.Generator, n: int) -> Matrix:
    return np.asarray(np.linalg.qr(rng.normal(size=(n, n)))[0] * rng.choice([-1, 1], n))


def _coupled(n: int, draw: int) -> tuple[ControlProblem, AnyController, np.random.Generator]:
    """A coupled problem, and a stable controller for it that forgets more than it must."""
    rng = np.random.default_rng(draw)
    A, B = (_orthogonal(rng, n) * rng.uniform(0.7, 1.2, n) for _ in "AB")
    Q, R, Cx, Cu = (root @ root.T / n + 0.3 * np.eye(n) for root in rng.normal(size=(4, n, n)))
    problem = ControlProblem(A, B, Q, R, Cx, Cu, rng.uniform(0, 8))
    # A filter built for other noises is stable, since the plant is the true one.
    return problem, control.classic_lqg(replace(problem, R=4 * R)), rng


def _distance(left: Matrix, right: Matrix) -> float:
    return float(np.linalg.norm(left - right) / np.linalg.norm(right))


def family(seed: int) -> Evidence:
    def holds(n: int, draw: int) -> bool:
        problem, controller, rng = _coupled(n, draw)
        member = control.equivalent_family(problem, controller).member(_orthogonal(rng, n))
        before, after = control.evaluate(problem, controller), control.evaluate(problem, member)
        return _distance(after.covariance, before.covariance) < 1e-7 and abs(after.loss / before.loss - 1) < 1e-7

    return _test(holds, seed, n=st.integers(1, 5), draw=_DRAWS)


def printed_family(seed: int) -> Evidence:
    def holds(n: int, draw: int) -> bool:
        problem, controller, rng = _coupled(n, draw)
        member = printed_member(problem, controller, _orthogonal(rng, n))
        if not control.is_stable(problem, member):
            return True
        before, after = control.evaluate(problem, controller), control.evaluate(problem, member)
        return _distance(after.covariance, before.covariance) > 1e-5

    return _test(holds, seed, n=st.integers(2, 5), draw=_DRAWS)


def classic_limit(seed: int) -> Evidence:
    def holds(n: int, draw: int) -> bool:
        problem = replace(_coupled(n, draw)[0], cn=0)
        A, B, Cu, R = problem.A, problem.B, problem.Cu, problem.R
        gain, value, _ = regulator(A, B, problem.Cx, Cu)
        P = kalman_filter(A, problem.Q, R).posterior
        cost = np.vdot(value, problem.Q) + np.vdot(gain.T @ (Cu + B.T @ value @ B) @ gain, P)
        best = control.solve_control(problem)
        return (
            _distance(problem.sensor.observe(A @ P @ A.T + problem.Q)[1], best.evaluation.posterior) < 1e-8
            and abs(best.loss / cost - 1) < 1e-9
            and control.equivalent_family(problem, best.controller).lossy_directions == 0
        )

    return _test(holds, seed, n=st.integers(1, 5), draw=_DRAWS)


def three_directions(seed: int) -> Evidence:
    """The directions are turned at random, so the solver does not see that they are independent."""

    def holds(volatile: float, marginal: float, stable: float, draw: int) -> bool:
        rates, identity = [volatile, marginal, stable], np.eye(3)
        turn = _orthogonal(np.random.default_rng(draw), 3)
        problem = ControlProblem(turn * rates @ turn.T, identity, identity, identity, identity, identity, 5)
        best = control.solve_control(problem)
        apart = sum(control.solve_control(ControlProblem(a, 1, 1, 1, 1, 1, 5)).loss for a in rates)
        found = control.directions(problem, best.controller)
        return (
            [each.phase for each in found] == [Phase.OPTIMAL, Phase.CUSTOM_FIT, Phase.OFF]
            and np.allclose(np.abs([each.vector for each in found] @ turn), identity, atol=1e-5)
            and abs(best.loss / apart - 1) < 1e-9
        )

    rates = {"volatile": _between(1.3, 2.5), "marginal": _between(0.8, 1.05), "stable": _between(0, 0.6)}
    return _test(holds, seed, **rates, draw=_DRAWS)


def simulation(seed: int) -> Evidence:
    def holds(n: int, draw: int) -> bool:
        problem, controller, _ = _coupled(n, draw)
        run = control.simulate(problem, controller, 3000, seed=draw)
        joint = np.hstack([run.x, run.u])
        return _distance(joint.T @ joint / len(joint), control.evaluate(problem, controller).covariance) < 0.25

    return _test(holds, seed, n=st.integers(1, 3), draw=_DRAWS)


def spiking(seed: int) -> Evidence:
    def holds(a: float, r: float, draw: int) -> bool:
        best = control.solve_control(ControlProblem(a, 1, 1, r, 1, 1, 2))
        run = control.simulate_spiking(best.problem, best.controller, 150, neurons=400, seed=draw)
        expected = control.minimum_offset(run.intended, run.variance).mean()
        tracks = np.std(run.decoded - run.exact) < 0.15 * np.std(run.exact)
        return bool(tracks and abs(run.spikes.mean() / expected - 1) < 0.02)

    return _test(holds, seed, a=_between(1, 2), r=_between(0.2, 2), draw=_DRAWS)
