"""Floating-point looks at a problem, to drop false subgoals early and to guess signs. They prove nothing."""

import numpy as np

from ...toolkit.floats import Array, Number
from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.samples import TOLERANCE, near_the_diagonal, sweeps
from ...toolkit.sign_problems import Problem, variables_of

_POINTS = 600
_MAX_CELLS = 1_500_000


def _at_points(polynomial: Polynomial, points: Array) -> Number:
    """All monomials at once. There may be thousands, too many to write as a term for `floats.Batch`."""
    if polynomial.is_zero():
        return Number(np.zeros(len(points)), np.ones(len(points)))
    places = variables_of(polynomial)
    powers = np.array([[int(row[k]) for k in places] for row in polynomial.monoms()], dtype=float)
    largest = max(map(abs, polynomial.coeffs()))
    scale = float(largest) if largest.height_bits() < 600 else 1.0
    factors = np.array([float(value / largest) for value in polynomial.coeffs()]) * scale
    with np.errstate(all="ignore"):
        monomials = np.exp(np.log(np.abs(points[:, places]) + 1e-300) @ powers.T)
        signs = 1 - 2 * (((points[:, places] < 0) @ powers.T) % 2)
        return Number((monomials * signs) @ factors, monomials @ np.abs(factors))


def feasible_points(problem: Problem) -> Array:
    """Seeded points that meet the constraints, one in each row. Maybe none."""
    atoms, random = problem.ring.atoms, np.random.default_rng(0)
    signs = [atoms[place] >= 0 for place in problem.nonnegative]
    drawn = next(sweeps(signs, [atoms[place] for place in problem.variables], near_the_diagonal(_POINTS)))
    points = np.column_stack([drawn.get(atom, np.ones(_POINTS)) for atom in atoms])
    settled: set[int] = set()
    for equation in sorted(problem.equations, key=lambda equation: max(variables_of(equation))):
        places = [place for place in variables_of(equation) if place not in settled]
        if not places:
            return points[:0]
        points = _solved_for(equation, places[-1], points, random)
        settled.update(places)
    for polynomial, relation in problem.constraints:
        if relation != "==":
            value, size = _at_points(polynomial, points)
            points = points[value > TOLERANCE * size]
    return points


def _solved_for(equation: Polynomial, place: int, points: Array, random: np.random.Generator) -> Array:
    parts = np.array([_at_points(part, points).value for part in coefficients_in(equation, place)]).T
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
    value, size = _at_points(polynomial, points[: max(20, _MAX_CELLS // max(1, len(polynomial)))])
    return bool((value < -TOLERANCE * size).any())
