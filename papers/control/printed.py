"""Appendix B as the paper prints it, so that checks and figures can show where it fails."""

import numpy as np

from ...solvers.control import Controller, ControlProblem, evaluate
from ...solvers.control.linear import Matrix, solve_positive
from ...solvers.control.problem import AnyController


def printed_member(problem: ControlProblem, controller: AnyController, Theta: Matrix) -> Controller:
    """Equations 22 and 24, which hold the covariance of (y, u) fixed.

    Their cross term is left out: it is the covariance of y with a residual from regressing on y.
    """
    n, joint = problem.size, evaluate(problem, controller).covariance
    Sy, Su = joint[:n, :n] + problem.R, joint[n:, n:]
    with_action = joint[:n, n:] + problem.R @ Controller(*controller).Psi.T
    with_last_action = problem.A @ joint[:n, n:] + problem.B @ Su
    now, before = solve_positive(Sy, with_action).T, solve_positive(Sy, with_last_action).T
    Gamma = _power(Su - now @ with_action, 1 / 2) @ Theta @ _power(Su - before @ with_last_action, -1 / 2)
    return Controller(Gamma, now - Gamma @ before)


def _power(matrix: Matrix, exponent: float) -> Matrix:
    values, vectors = np.linalg.eigh(matrix)
    return np.asarray(vectors * np.abs(values) ** exponent @ vectors.T)
