"""Floating-point looks at a problem, to drop false subgoals early and to guess signs. They prove nothing."""

import numpy as np

from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.sign_problems import Problem, variables_of
from ...toolkit.sos.sdp import Array

_POINTS = 600
_MAX_CELLS = 1_500_000
_TOLERANCE = 1e-9


def values(polynomial: Polynomial, points: Array) -> tuple[Array, Array]:
    """The polynomial at each point, and the sum of the sizes of its monomials there."""
    if polynomial.is_zero():
        return np.zeros(len(points)), np.ones(len(points))
    places = variables_of(polynomial)
    powers = np.array([[int(row[k]) for k in places] for row in polynomial.monoms()], dtype=float)
    largest = max(map(abs, polynomial.coeffs()))
    scale = float(largest) if largest.height_bits() < 600 else 1.0
    factors = np.array([float(value / largest) for value in polynomial.coeffs()]) * scale
    with np.errstate(all="ignore"):
        monomials = np.exp(np.log(np.abs(points[:, places]) + 1e-300) @ powers.T)
        signs = 1 - 2 * (((points[:, places] < 0) @ powers.T) % 2)
        return (monomials * signs) @ factors, monomials @ np.abs(factors)


def feasible_points(problem: Problem) -> Array:
    """Seeded points that meet the constraints: near the diagonal, at moderate sizes, and far apart. Maybe none."""
    random = np.random.default_rng(0)
    shape = _POINTS, len(problem.ring.atoms)
    points: Array = np.exp(random.normal(size=shape) * random.choice([0.05, 0.3, 1.0, 1.0, 3.0], size=(_POINTS, 1)))
    points *= np.exp(random.normal(size=(_POINTS, 1)) * random.choice([0, 1], size=(_POINTS, 1)))
    free = [place for place in problem.variables if place not in problem.nonnegative]
    points[:, free] *= random.choice([-1, 1], size=(_POINTS, len(free)))
    settled: set[int] = set()
    for equation in sorted(problem.equations, key=lambda equation: max(variables_of(equation))):
        places = [place for place in variables_of(equation) if place not in settled]
        if not places:
            return points[:0]
        points = _solved_for(equation, places[-1], points, random)
        settled.update(places)
    for polynomial, relation in problem.constraints:
        if relation != "==":
            value, size = values(polynomial, points)
            points = points[value > _TOLERANCE * size]
    return points


def _solved_for(equation: Polynomial, place: int, points: Array, random: np.random.Generator) -> Array:
    parts = np.array([values(part, points)[0] for part in coefficients_in(equation, place)]).T
    with np.errstate(all="ignore"):
        monic = -parts[:, :-1] / parts[:, -1:]
    finite = np.isfinite(monic).all(axis=1)
    points, degree = points[finite], monic.shape[1]
    companions = np.tile(np.eye(degree, k=1), (len(points), 1, 1))
    companions[:, -1, :] = monic[finite]
    roots = np.linalg.eigvals(companions)
    is_real = np.abs(roots.imag) <= 1e-12 * np.abs(roots.real)
    choice = np.argmax(is_real * (1 + (roots.real > 0) + 0.5 * random.random(roots.shape)), axis=1)
    points[:, place] = roots.real[np.arange(len(points)), choice]
    return np.asarray(points[is_real.any(axis=1)])


def seems_negative(polynomial: Polynomial, points: Array) -> bool:
    """Whether the polynomial is clearly below zero at one of the points."""
    value, size = values(polynomial, points[: max(20, _MAX_CELLS // max(1, len(polynomial)))])
    return bool((value < -_TOLERANCE * size).any())
