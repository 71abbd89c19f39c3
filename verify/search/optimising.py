"""Driving a margin below zero in floating point: by many random walks at once, and by scipy."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from ...spec.language.core.terms import Term
from ..toolkit.budget import Deadline
from ..toolkit.floats import Array
from .coordinates import REACH, Coordinates
from .margins import Scale, margin, residuals

INFEASIBLE = 1e4  # added to the violation of the facts, so that every valid point scores less
FAILING = -1e-13

_CHILDREN = 8
_DIFFERENCE_STEP = 1e-6


class Landscape(NamedTuple):
    coordinates: Coordinates
    conclusion: Term
    scale: Scale

    def scores(self, z: Array) -> Array:
        batch = self.coordinates.batch(z)
        violation = self.coordinates.violation(batch)
        own = np.nan_to_num(margin(batch, self.conclusion, self.scale), nan=INFEASIBLE / 2)
        return np.where(violation > 0, INFEASIBLE + violation, own)


def starts(landscape: Landscape, random: np.random.Generator, tries: int, count: int) -> tuple[Array, Array]:
    """The best of `tries` scattered points, and the best of each of several groups, which keeps them varied."""
    z = landscape.coordinates.scatter(random, tries)
    scores = landscape.scores(z)
    # Nearly tight points are mostly degenerate ones, at an extreme scale. They would crowd out the rest.
    handicap = np.where(scores < FAILING, 0, abs(z).max(axis=1) * (np.arange(tries) % 2) * 0.3)
    groups = (np.arange(group, tries, count) for group in range(min(count, tries)))
    chosen = [
        rows[np.argmin((scores + handicap)[rows[: len(rows) if k % 4 < 2 else 3]])] for k, rows in enumerate(groups)
    ]
    chosen[0] = np.argmin(np.where(scores < FAILING, abs(z).max(axis=1) - INFEASIBLE, scores))
    return z[chosen], scores[chosen]


def evolved(
    landscape: Landscape, z: Array, scores: Array, random: np.random.Generator, rounds: int, deadline: Deadline
) -> tuple[Array, Array]:
    """Each row walks downhill by the best of a few mutations, with a step size and a momentum of its own."""
    count, dimension = z.shape
    rows, shape = np.arange(count), (_CHILDREN, count, dimension)
    steps, momentum = np.ones((count, 1)), np.zeros_like(z)
    for _ in range(rounds):
        if scores.min() < FAILING or not deadline.left:
            break
        sizes = steps * np.exp(random.normal(size=(_CHILDREN, count, 1)))
        noise = random.normal(size=shape)
        one = np.arange(dimension) == random.integers(dimension, size=(_CHILDREN, count, 1))
        children = z + sizes * noise / np.sqrt(dimension)
        children[0] = z + momentum * np.exp(random.normal(size=(count, 1)) + 0.5)
        children[1] += momentum
        children[2] = z + one[2] * noise[2] * sizes[2]
        children[3] = 2 * z - children[4]
        children[5] = z + one[5] * noise[5] * 10 ** random.uniform(-1, 1.3, (count, 1))
        other = z[rows, random.integers(dimension, size=count)][:, None]
        children[6] = np.where(one[6], np.where(noise[6] > 0, other, random.choice([0, -40, 40], (count, 1))), z)
        children[7] = np.where(noise[7][:, :1] > 0, z + noise[0][:, :1] * sizes[7], z * np.exp(noise[0][:, :1] / 2))
        children = np.clip(children, -REACH, REACH)
        results = landscape.scores(children.reshape(-1, dimension)).reshape(_CHILDREN, count)
        winner = results.argmin(axis=0)
        better = (results[winner, rows] < scores)[:, None]
        local = (results[1:5].min(axis=0) < scores)[:, None]
        move = np.where(better, children[winner, rows] - z, 0)
        momentum = np.where(
            (winner < 5)[:, None], 0.6 * momentum + move * np.where(winner == 0, 0.6, 1)[:, None], momentum / 2
        )
        z, scores = z + move, np.minimum(scores, results[winner, rows])
        steps = np.clip(steps * np.where(local, 1.3, 0.5), 1e-10, 4)
    return z, scores


def moderated(landscape: Landscape, z: Array) -> Array:
    """A failing point moved towards the origin, where numbers are of moderate size, but not to the very brink."""
    line = np.linspace(0.04, 1, 25)[:, None] * z
    failing = landscape.scores(line) < FAILING
    return line[np.argmax(failing & np.append(True, failing[:-1]))] if failing[-2:].all() else z


def descended(landscape: Landscape, start: Array, iterations: int, deadline: Deadline) -> Array:
    """A local minimum under the facts, by sequential quadratic programming."""
    from scipy.optimize import minimize

    coordinates, dimension = landscape.coordinates, len(start)
    offsets = _DIFFERENCE_STEP * np.concatenate([np.zeros((1, dimension)), np.eye(dimension), -np.eye(dimension)])
    last: dict[bytes, list[Array]] = {}

    def table(z: Array) -> list[Array]:
        """The margin, the equations and the inequalities, at z and on each side of it along every axis."""
        if z.tobytes() not in last:
            deadline.check()
            batch = coordinates.batch(z + offsets)
            parts = [residuals(batch, fact) for fact in coordinates.facts]
            own = np.broadcast_to(margin(batch, landscape.conclusion, landscape.scale), (1, batch.count))
            empty = np.zeros((0, batch.count))
            last.clear()
            last[z.tobytes()] = [own, *(np.concatenate([empty, *(x for p in parts for x in p[k])]) for k in (0, 1))]
        return last[z.tobytes()]

    def slopes(rows: Array) -> Array:
        return np.nan_to_num(rows[:, 1 : dimension + 1] - rows[:, dimension + 1 :]) / (2 * _DIFFERENCE_STEP)

    own, equations, inequalities = table(start)
    steepness = np.linalg.norm(slopes(own))
    if not steepness > 0 and not len(equations):
        return start
    weight = 1 / np.clip(steepness, 1e-6, 1e6)  # the first step then has length one
    constraints = [
        {
            "type": kind,
            "fun": lambda z, k=k, rows=rows: np.nan_to_num(table(z)[k][rows, 0], nan=-1.0) + 1e-11 * (k == 2),
            "jac": lambda z, k=k, rows=rows: slopes(table(z)[k][rows]),
        }
        for k, kind, rows in ((1, "eq", _independent(slopes(equations))), (2, "ineq", list(range(len(inequalities)))))
        if rows
    ]
    with suppress(np.linalg.LinAlgError):
        result = minimize(
            lambda z: weight * np.nan_to_num(table(z)[0][0, 0], nan=1e3),
            start,
            jac=lambda z: weight * slopes(table(z)[0])[0],
            method="SLSQP",
            bounds=[(-REACH, REACH)] * dimension,
            constraints=constraints,
            options={"maxiter": iterations, "ftol": 1e-15},
        )
        return np.nan_to_num(result.x)
    return start


def _independent(jacobian: Array) -> list[int]:
    """Rows that are linearly independent. SLSQP stops at once if an equation repeats or always holds."""
    kept: list[int] = []
    rest = jacobian.copy()
    for number, row in enumerate(rest):
        if (length := np.linalg.norm(row)) > 1e-7:
            kept.append(number)
            rest -= np.outer(rest @ row, row) / length**2
    return kept
