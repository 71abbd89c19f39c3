"""Each part of the solver against the formula that a claim file gives for it."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....solvers import control
from ....solvers.control import Controller, ControlProblem, linear
from ....verify.outcomes.crosscheck import cross_check
from ....verify.outcomes.evidence import Evidence
from .files import claim_file

_DRAWS = 50
_NOISES = ("0.05 <= q <= 20", "0.05 <= r <= 20")
_COSTS = ("0 <= cx <= 10", "0 <= cu <= 10", "0 <= cn <= 10")
_PLANT = ("-1.5 <= a <= 1.5", "-2 <= b <= 2", "abs(b) >= 0.1")
_CONTROLLER = ("-1 <= Gamma <= 1", "-1 <= Psi <= 1", "abs(Psi) >= 0.01")
_LOOP = (*_PLANT, *_NOISES, *_CONTROLLER, "stable", "margin >= 0.01")


def _compare(function: Callable[..., Any], formula: str, file: str, assume: Sequence[str], seed: int) -> Evidence:
    return cross_check(
        function, formula, file=claim_file(file), assume=assume, examples=_DRAWS, rtol=1e-7, atol=1e-9, seed=seed
    ).evidence()


def _controller(Gamma: float, Psi: float) -> Controller:
    return Controller(np.array([[Gamma]]), np.array([[Psi]]))


def riccati(seed: int) -> Evidence:
    def solver(a: float, q: float, r: float) -> list[float]:
        found = linear.kalman_filter(*(np.array([[value]]) for value in (a, q, r)))
        return [found.gain[0, 0], found.posterior[0, 0]]

    formula = "[steady_gain(a, q, r), r*steady_gain(a, q, r)]"
    return _compare(solver, formula, "filter", ("-5 <= a <= 5", *_NOISES), seed)


def covariance(seed: int) -> Evidence:
    def solver(a: float, b: float, q: float, r: float, Gamma: float, Psi: float) -> linear.Matrix:
        return control.evaluate(ControlProblem(a, b, q, r, 1, 1, 1), _controller(Gamma, Psi)).covariance

    return _compare(solver, "Sigma", "loop", _LOOP, seed)


def information(seed: int) -> Evidence:
    def solver(a: float, b: float, q: float, r: float, Gamma: float, Psi: float) -> list[float]:
        found = control.evaluate(ControlProblem(a, b, q, r, 1, 1, 1), _controller(Gamma, Psi))
        return [found.observation_bits, found.action_bits]

    return _compare(solver, "[observation_bits, action_bits]", "loop", _LOOP, seed)


def loss(seed: int) -> Evidence:
    def solver(
        a: float, b: float, q: float, r: float, cx: float, cu: float, cn: float, Gamma: float, Psi: float
    ) -> list[float]:
        problem, controller = ControlProblem(a, b, q, r, cx, cu, cn), _controller(Gamma, Psi)
        return [control.evaluate(problem, controller).loss, *np.ravel(control.loss_gradient(problem, controller))]

    return _compare(solver, "[loss, diff(loss, Gamma), diff(loss, Psi)]", "loop", (*_LOOP, *_COSTS), seed)


def general_loss(seed: int) -> Evidence:
    def solver(
        a: float, h: float, d: float, b: float, c: float, g: float, r: float, cx: float, cu: float, cn: float,
        keep: float, mix: float, take: float, gain: float,
    ) -> list[float]:  # fmt: skip
        problem = ControlProblem(
            [[a, h], [-h, d]], [b, 1], np.outer([g, 1], [g, 1]), r, cx * np.eye(2), cu, cn, C=[1, c]
        )
        matrices = ([[keep, mix], [0.1, -keep]], [[take], [-take / 2]], [[gain, gain / 3]])
        found = control.evaluate(problem, control.Compensator(*map(np.array, matrices)))
        return [found.loss, found.observation_bits, found.action_bits]

    # Gains so small that the loop settles within the formula's 16 steps, and none that leave a direction still.
    small = [f"-0.1 <= {name} <= 0.1" for name in ("a", "d", "b", "c", "keep", "mix")]
    positive = [f"0.1 <= {name} <= 0.25" for name in ("h", "g", "take", "gain")]
    assume = (*small, *positive, "0.05 <= r <= 20", *_COSTS, "settled")
    return _compare(solver, "[loss, observation_bits, estimate_bits]", "plants", assume, seed)


def lossy_optimum(seed: int) -> Evidence:
    """Draw an optimum, state the problem that the claim file says it solves, and ask the solver."""

    def solver(a: float, q: float, r: float, cx: float, kappa: float) -> list[float]:
        problem = ControlProblem(a, 1, q, r, cx, 1, 2 * math.log(2) * kappa)
        best = control.solve_control(problem)
        family = control.equivalent_family(problem, best.controller)
        (S, cross), (_, movement) = best.evaluation.covariance
        return [S, a + movement / cross, *(end[0][0, 0] for end in (family.skeptical, family.naive))]

    ranges = ("0.7 <= a <= 1.1", "0.5 <= q <= 2", "0.05 <= r <= 1", "0.02 <= z <= 0.4", "1 <= P <= 2")
    price = ("kappa == theta(z)*P", "cx == state_cost(z) - kappa*(1/S + 1/(S + r))")
    assume = (*ranges, *price, "lossy", "V >= 0.01", "waste(P) >= 0.01")
    return _compare(solver, "[S, z, alpha(1), alpha(-1)]", "optimum", assume, seed)


def spike_offset(seed: int) -> Evidence:
    def solver(e: float, P: float) -> linear.Matrix:
        return control.minimum_offset(e, P)

    return _compare(solver, "offset", "spikes", ("-12 <= e <= 12", "0.01 <= P <= 100"), seed)
