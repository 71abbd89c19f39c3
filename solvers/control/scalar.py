"""The one-dimensional optimum in closed form, up to one scalar equation.

Given the state variance S, the best gain l is the regulator's for the state cost
cx + kappa (1/S + 1/(S + r)). An error of variance P then costs theta P - kappa ln P, so P is
kappa / theta, clipped between the Kalman filter's variance and the variance without control.
These give back a state variance, and S is a fixed point of that map.
"""

import math
from typing import NamedTuple

import numpy as np

from .problem import ControlProblem, FieldError

_GRID_POINTS = 48


class ScalarOptimum(NamedTuple):
    loss: float
    gain: float  # l, in u = l E[x | u]
    posterior: float  # Var(x | u)
    explained: float  # Var E[x | u]; 0 where the controller is off


def _positive_root(square: float, linear: float, constant: float) -> float:
    """The root of square z^2 = linear z + constant that is not negative, without cancellation."""
    radical = math.hypot(linear, 2 * math.sqrt(square * constant))
    return (linear + radical) / (2 * square) if linear >= 0 else 2 * constant / (radical - linear)


def solve_scalar(problem: ControlProblem) -> ScalarOptimum:
    """Solve a one-dimensional problem whose price or state cost is positive."""
    from scipy.optimize import brentq

    if problem.size != 1:
        raise FieldError("A", f"must be 1 by 1 for the closed form, but is {problem.size} by {problem.size}")
    matrices = (problem.A, problem.B, problem.Q, problem.R, problem.Cx, problem.Cu)
    a, b, q, r, cx, cu = (float(matrix[0, 0]) for matrix in matrices)
    kappa, growth = problem.kappa, (a - 1) * (a + 1)
    if kappa == cx == 0:
        raise FieldError("Cx", "must be positive for the closed form when `cn` is 0")
    prior = _positive_root(1, growth * r + q, q * r)
    kalman = prior * r / (prior + r)
    uncontrolled = -q / growth if growth < 0 else math.inf

    def respond(S: float) -> ScalarOptimum:
        cost = cx + kappa * (1 / S + 1 / (S + r))
        value = _positive_root(b * b, cost * b * b + cu * growth, cost * cu)
        curvature = cu + b * b * value
        gain = -a * b * value / curvature
        theta = gain * gain * curvature
        if theta == 0 or kappa >= theta * uncontrolled:
            P, V = uncontrolled, 0.0
        else:
            P = max(kappa / theta, kalman)
            inflow = q + growth * P if kalman < P else prior * prior / (prior + r)
            V = inflow * value / (cost + cu * gain * gain)  # inflow / (1 - (a + b l)^2)
        logs = math.log1p((P + V) / r) + math.log1p(V / P)
        return ScalarOptimum(cx * (P + V) + cu * gain * gain * V + kappa * logs, gain, P, V)

    def surplus(log_S: float) -> float:
        response = respond(math.exp(log_S))
        return math.log(response.posterior + response.explained) - log_S

    # S is at least the prior variance. The fixed point is not proved unique, so all are compared.
    low = high = math.log(prior / 2)
    while surplus(high) > -0.5 and high < low + 200:
        high += 1
    grid = np.linspace(low, high, _GRID_POINTS)
    above = [surplus(point) > 0 for point in grid]
    roots = [
        brentq(surplus, grid[i], grid[i + 1], xtol=1e-15) for i in range(len(grid) - 1) if above[i] != above[i + 1]
    ]
    if not roots:
        raise ArithmeticError("the state variance is out of range")
    return min(respond(math.exp(root)) for root in roots)
