"""Minimise the covariance program by following its barrier's central path.

A heavy barrier outweighs the concave terms, so the path begins at a point that the problem alone
determines. Where it turns into a saddle, it is left along the direction of negative curvature.
Strongly anisotropic problems can have several local minima, so there, and after negative curvature,
the path is compared with others that come in from different sides.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from .linear import Matrix, cholesky, log_det, solve_lower
from .newton import NewtonSystem, Step
from .program import Point, Program

_MAX_STEPS = 1000
_MAX_DETOUR_STEPS = 100
_MAX_BLOCKS = 8
CHEAP_SIZE = 12
_LOPSIDED = 100.0
_TILT = 1000.0
_FINAL_GAP = 1e-12
_GOOD_GAP = 1e-9  # past this, slow progress is put down to rounding
_PATIENCE = 8  # steps without reaching a centre before the schedule changes
_SHRINK = 0.1
_FLOOR = 0.3
_TO_BOUNDARY = 0.95
_HALVINGS = 30


class PathEnd(NamedTuple):
    point: Point
    loss: float
    gap: float  # between the loss and the local minimum, as a share of the loss
    steps: int
    convex: bool  # whether the Hessian was positive definite all along


class _Barrier(NamedTuple):
    program: Program
    damping: Matrix  # a state cost that fades with the barrier, and bounds S where Cx does not

    def at(self, point: Point, weight: float) -> float:
        try:
            inside = log_det(point.Z) + log_det(self.program.excess(point.P))
            return self.program.loss(point) + weight * (float(np.vdot(self.damping, point.S)) - inside)
        except np.linalg.LinAlgError:
            return np.inf

    def descend(self, point: Point, step: Step, bend: Point, weight: float) -> Point | None:
        """Backtrack along the Newton step, straight or bent, until the barrier function falls."""
        before = self.at(point, weight)

        def first_fall(trials: Iterator[tuple[float, Point]]) -> tuple[float, Point | None]:
            for length, trial in trials:
                after = self.at(trial, weight)
                if after <= before + 1e-4 * length * step.slope + 1e-13 * abs(before):
                    return after, trial
            return np.inf, None

        primal, dual = min(1, _TO_BOUNDARY * step.primal_room), min(1, _TO_BOUNDARY * step.dual_room)
        straight = ((t, point.moved(step.change, t, dual)) for t in primal * 0.5 ** np.arange(_HALVINGS))
        bent = (
            (t, point.moved(step.change, t, t).moved(bend, t * t, t * t))
            for t in 0.7 ** np.arange(_HALVINGS)
            if t > primal / 4
        )
        return min(first_fall(straight), first_fall(bent), key=lambda found: found[0])[1]

    def leave_saddle(self, point: Point, system: NewtonSystem, weight: float) -> Point | None:
        curve, before = system.downhill_curve(), self.at(point, weight)
        length = min(curve.primal_room / 2, np.sqrt(abs(before)))
        for _ in range(_HALVINGS // 3):
            sides = [point.moved(curve.change, sign * length, 0) for sign in (1, -1)]
            lower = min(sides, key=lambda side: self.at(side, weight))
            if self.at(lower, weight) < before - 1e-12 * abs(before):
                return lower
            length /= 2
        return None


def _is_centred(system: NewtonSystem, step: Step, weight: float) -> bool:
    # A Hessian that lacks some of its concave part understates the distance left.
    tolerance = weight if system.concave_share == 1 else weight / 100
    return abs(step.slope) <= tolerance and min(step.primal_room, step.dual_room) > 1


def follow_central_path(program: Program, tilt: Matrix, max_steps: int = _MAX_STEPS) -> PathEnd:
    """Go as far along the path as rounding allows, and return the last centre reached.

    `tilt` weighs the state cost that fades with the barrier, and so picks the side the path comes from.
    """
    point, weight = program.start()
    whiten = solve_lower(cholesky(point.S), np.eye(len(tilt)))
    barrier = _Barrier(program, whiten.T @ tilt @ whiten)
    order = len(point.Z) + len(point.P)  # of the two cones together: the duality gap is order * weight
    end = PathEnd(point, program.loss(point), np.inf, 0, True)
    centred_weight, convex = np.inf, True
    for count in range(1, max_steps + 1):
        if count > end.steps + _PATIENCE and end.gap < _GOOD_GAP:
            break
        if (count - end.steps) % _PATIENCE == 0 and end.steps:
            # The path has turned or broken off. Long ways are covered faster under a heavier barrier.
            weight = min(2 * weight, 0.7 * centred_weight)
        try:
            point = program.recentred(point, _FLOOR * weight)
            system = NewtonSystem(program, point, barrier.damping)
            step = system.step(weight)
            convex &= system.concave_share == 1 or not end.steps
            if _is_centred(system, step, weight):
                if system.concave_share < 1 and (lower := barrier.leave_saddle(point, system, weight)):
                    point = lower
                    continue
                loss = program.loss(point)
                end, centred_weight = PathEnd(point, loss, order * weight / loss, count, convex), weight
                if end.gap <= _FINAL_GAP:
                    break
                weight *= _SHRINK
                step = system.step(weight)
            moved = barrier.descend(point, step, system.bend(step), weight)
        except np.linalg.LinAlgError:
            break
        if moved is None:
            break
        point = moved
        del system  # its matrices are large
    return end._replace(convex=convex)


def minimise(program: Program) -> PathEnd:
    """The end of the central path, or of a tilted one where that is in doubt and another is lower."""
    n = len(program.A)
    # Where the plant is not square, a descent finishes what a crawling path leaves.
    steps = _MAX_STEPS if program.square else _MAX_DETOUR_STEPS
    best = follow_central_path(program, np.eye(n), steps)
    lopsided = n <= CHEAP_SIZE and program.anisotropy > _LOPSIDED
    if best.convex and best.gap < _GOOD_GAP and not lopsided:
        return best
    straight = best.convex
    # One tilt weighs down all axes, and the others one block each.
    blocks = np.arange(n) * min(n, _MAX_BLOCKS if n <= CHEAP_SIZE else 2) // n
    for heavy in (np.full(n, True), *(blocks == block for block in np.unique(blocks))):
        tilt = np.diag(np.where(heavy, _TILT, 1.0))
        other = follow_central_path(program, tilt, _MAX_DETOUR_STEPS)
        if other.loss < best.loss * (1 - _GOOD_GAP):
            best = other if other.gap < _GOOD_GAP or not program.square else follow_central_path(program, tilt)
    return best._replace(convex=best.convex and straight)
