"""One primal-dual Newton step for the covariance program, with Nesterov-Todd scaling.

Z enters the rest of the program only through V and the covariance of A e + B u. In the basis of
principal angles between those two images it drops out entry by entry, which leaves one dense system
in V and P, of order N (N + 1). With fewer inputs than states the two images meet, and the entries
where they do are constraints on that system.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

from .linear import Matrix, cholesky, invert_positive, solve_lower, solve_positive
from .loop import raised_cost
from .program import Point, Program

# Shares of the concave curvature to try, until the Hessian is positive definite. At 0 it always is.
_CONCAVE_SHARES = (1.0, 0.9, 0.6, 0.0)
# Constraints leave long, nearly flat valleys, along which a coarser share takes tiny steps.
_FINER_SHARES = (1.0, 0.999, 0.99, 0.96, 0.9, 0.8, 0.6, 0.3, 0.0)
_REGULARISERS = (1e-14, 1e-11, 1e-8)


@cache
def _triangle(n: int) -> tuple[NDArray[np.intp], NDArray[np.intp], Matrix]:
    rows, columns = np.triu_indices(n)
    return rows, columns, np.where(rows == columns, 1.0, np.sqrt(2))


def _pack(matrix: Matrix) -> Matrix:
    """A symmetric matrix as a vector of the same norm."""
    rows, columns, weights = _triangle(len(matrix))
    return (matrix[rows, columns] + matrix[columns, rows]) * weights / 2


def _unpack(vector: Matrix, n: int) -> Matrix:
    rows, columns, weights = _triangle(n)
    matrix = np.empty((n, n))
    matrix[rows, columns] = matrix[columns, rows] = vector / weights
    return matrix


def _congruence(left: Matrix, right: Matrix | None = None) -> Matrix:
    """The map from packed D to packed (L D R' + R D L') / 2, where R defaults to L."""
    rows, columns, weights = _triangle(len(left))

    def half(first: Matrix, second: Matrix) -> Matrix:
        upper, lower = first[rows] * weights[:, None], second[columns]
        product = upper.take(rows, axis=1) * lower.take(columns, axis=1)
        product += upper.take(columns, axis=1) * lower.take(rows, axis=1)
        product *= weights / 2
        return product

    return half(left, left) if right is None else (half(left, right) + half(right, left)) / 2


class _Scaling(NamedTuple):
    """Coordinates in which a matrix and its multiplier are the same diagonal matrix."""

    forward: Matrix
    backward: Matrix
    diagonal: Matrix

    @staticmethod
    def between(primal: Matrix, dual: Matrix) -> "_Scaling":
        primal_root, dual_root = cholesky(primal), cholesky(dual)
        left, diagonal, right = np.linalg.svd(dual_root.T @ primal_root)
        root = np.sqrt(diagonal)
        return _Scaling(primal_root @ right.T / root, (dual_root @ left / root).T, diagonal)

    def pull(self, weight: float) -> Matrix:
        """How far the multiplier is from its value on the central path."""
        return np.diag(self.diagonal - weight / self.diagonal)

    def room(self, change: Matrix) -> float:
        """The longest multiple of a scaled change that stays in the cone."""
        root = np.sqrt(self.diagonal)
        lowest = float(np.linalg.eigvalsh(change / np.outer(root, root))[0])
        return -1 / lowest if lowest < 0 else np.inf


class _Demand(NamedTuple):
    """What a step should cancel: the right side of the Newton equations."""

    gradient: Matrix  # of the Lagrangian, in V and P
    cone_pull: Matrix
    bound_pull: Matrix
    drift: Matrix  # from stationarity
    lift: Matrix


class _Constraints(NamedTuple):
    """Linear equations on the unknowns, by the QR factorisation of their transpose."""

    bound: Matrix  # the directions that they fix
    free: Matrix
    root: Matrix  # lower triangular, with equations = root bound'

    @staticmethod
    def of(equations: Matrix) -> "_Constraints":
        basis, upper = np.linalg.qr(equations.T, mode="complete")
        count = len(equations)
        return _Constraints(basis[:, :count], basis[:, count:], upper[:count].T)

    def restrict(self, hessian: Matrix) -> Matrix:
        return self.free.T @ hessian @ self.free


class Step(NamedTuple):
    change: Point
    slope: float  # of the barrier function along the change
    primal_room: float
    dual_room: float
    crossing: Matrix  # the scaled product of the changes of Z and of its multiplier


class NewtonSystem:
    """The factorised system at one point. It serves for any barrier weight."""

    def __init__(self, program: Program, point: Point, damping: Matrix) -> None:
        A, n = program.A, len(program.A)
        self.program, self.point, self.damping = program, point, damping
        self.cone = _Scaling.between(point.Z, program.slack(point))
        self.bound = _Scaling.between(program.excess(point.P), point.scarcity)
        self.P_root = cholesky(point.P)

        estimate, estimate_root = np.linalg.qr(self.cone.forward[:n].T, mode="complete")
        forecast, forecast_root = np.linalg.qr((program.dynamics @ self.cone.forward).T, mode="complete")
        (left, _), angles, (right, _) = scipy.linalg.cossin(estimate.T @ forecast, p=n, q=n, separate=True)
        self.estimate_axes, self.forecast_axes = estimate[:, :n] @ left, forecast[:, :n] @ right.T
        self.V_root = estimate_root[:n].T @ left
        self.to_estimate = left.T @ solve_lower(estimate_root[:n].T, np.eye(n))
        self.to_forecast = right @ solve_lower(forecast_root[:n].T, np.eye(n))
        rows, columns, _ = _triangle(n)
        self.exact = columns < n - len(angles)
        angles = np.concatenate([np.zeros(n - len(angles)), angles])
        cosines, sines = np.cos(angles), np.sin(angles)
        self.overlap = cosines[rows] * cosines[columns]
        self.separation = np.where(self.exact, 1, np.hypot(sines[rows], cosines[rows] * sines[columns]))

        # Stationarity's part of the Hessian is mismatch' mismatch, and the Bayes bound's likewise.
        through_V = _congruence(self.to_forecast @ self.V_root) - np.diag(self.overlap)
        through_P = _congruence(self.to_forecast @ self.P_root)
        through_P -= _congruence(self.to_forecast @ A @ self.P_root)
        self.mismatch = np.hstack([through_V, through_P]) / self.separation[:, None]
        self.constraints = _Constraints.of(self.mismatch[self.exact]) if self.exact.any() else None
        self.mismatch[self.exact] = 0
        prior = program.prior(point.P)
        self.innovation = program.sensor.spread(prior)
        self.error_decay = program.sensor.uncorrected(prior, A)
        self.excess_change = _congruence(self.bound.backward @ self.P_root)
        self.excess_change -= _congruence(self.bound.backward @ self.error_decay @ self.P_root)
        self.concave_share, self.factor = self._factorise()

    def _convex_part(self) -> Matrix:
        m = len(self.overlap)
        hessian = self.mismatch.T @ self.mismatch
        hessian[m:, m:] += self.excess_change.T @ self.excess_change
        hessian[np.diag_indices(2 * m)] += np.repeat([1, self.program.kappa], m)
        return np.asarray(hessian)

    def _concave_part(self) -> Matrix:
        """Minus the curvature of ln det S, ln det(C S C' + R) and the Bayes bound."""
        program, m = self.program, len(self.overlap)
        hessian = np.zeros((2 * m, 2 * m))
        C, S = program.sensor.C, self.point.S
        for covariance, V_root, P_root in (
            (S, self.V_root, self.P_root),
            (program.sensor.spread(S), C @ self.V_root, C @ self.P_root),
        ):
            root = cholesky(covariance)
            of_V, of_P = solve_lower(root, V_root), solve_lower(root, P_root)
            hessian[:m, :m] += _congruence(of_V.T @ of_V)
            hessian[m:, :m] += _congruence(of_P.T @ of_V)
            hessian[m:, m:] += _congruence(of_P.T @ of_P)
        hessian[:m, m:] = hessian[m:, :m].T
        hessian *= program.kappa
        decayed, carried = self.error_decay @ self.P_root, C @ program.A @ self.P_root
        hessian[m:, m:] += 2 * _congruence(
            decayed.T @ self.point.scarcity @ decayed, carried.T @ solve_positive(self.innovation, carried)
        )
        return hessian

    def _factorise(self) -> tuple[float, Matrix]:
        convex, concave = self._convex_part(), self._concave_part()
        if self.constraints:
            self.parts = convex, concave
            convex, concave = map(self.constraints.restrict, self.parts)
        diagonal = np.diag(convex).copy()
        for regulariser in _REGULARISERS:
            np.fill_diagonal(convex, diagonal * (1 + regulariser))
            for share in _FINER_SHARES if self.constraints else _CONCAVE_SHARES:
                hessian = concave * -share
                hessian += convex
                # The transpose is the same matrix in LAPACK's order, so it is factorised in place.
                factor, failed = scipy.linalg.lapack.dpotrf(hessian.T, lower=True, overwrite_a=True)
                if not failed:
                    return share, factor
        raise np.linalg.LinAlgError("the Newton system is singular")

    def step(self, weight: float) -> Step:
        """The Newton step towards the centre for this barrier weight."""
        program, point = self.program, self.point
        A, G = program.A, program.dynamics
        in_S = raised_cost(program.Cx, program.sensor, program.kappa, point.S) + weight * self.damping - point.value
        in_P = in_S + A.T @ point.value @ A - program.kappa * invert_positive(point.P)
        in_P += self.error_decay.T @ point.scarcity @ self.error_decay - point.scarcity
        gradient = np.concatenate(
            [
                _pack(self.V_root.T @ (in_S - point.relief) @ self.V_root),
                _pack(self.P_root.T @ in_P @ self.P_root),
            ]
        )
        drift = point.S - G @ point.Z @ G.T - program.prior(point.P)
        lift = self.cone.forward.T @ point.lift @ self.cone.forward
        return self._solve(_Demand(gradient, self.cone.pull(weight) - lift, self.bound.pull(weight), drift, lift))

    def bend(self, step: Step) -> Point:
        """The second-order term of a step, which follows the curves of the cone and of the Bayes bound."""
        seen = self.program.sensor.C @ self.program.A
        lever = solve_lower(cholesky(self.innovation), seen @ step.change.P @ self.error_decay.T)
        lever = lever @ self.bound.backward.T
        # Mehrotra's corrector.
        crossing = (step.crossing + step.crossing.T) / np.add.outer(self.cone.diagonal, self.cone.diagonal)
        return self._solve(self._no_demand()._replace(cone_pull=crossing, bound_pull=lever.T @ lever)).change

    def downhill_curve(self) -> Step:
        """The direction of most negative curvature, which leads off a saddle either way."""
        convex, concave = self._convex_part(), self._concave_part()
        if self.constraints:
            convex, concave = map(self.constraints.restrict, (convex, concave))
        last = len(convex) - 1
        convex[np.diag_indices(last + 1)] *= 1 + _REGULARISERS[1]
        curve = scipy.linalg.eigh(concave, convex, subset_by_index=[last, last])[1][:, 0]
        return self._solve(self._no_demand(), self.constraints.free @ curve if self.constraints else curve)

    def _minimise(self, gradient: Matrix, offset: Matrix) -> Matrix:
        """The minimum of the quadratic model, where the constraints cancel `offset`."""
        if not self.constraints:
            return np.asarray(-scipy.linalg.cho_solve((self.factor, True), gradient, check_finite=False))
        bound, free, root = self.constraints
        forced = -bound @ solve_lower(root, offset)
        gradient = free.T @ (gradient + self._hessian_times(forced))
        return np.asarray(forced - free @ scipy.linalg.cho_solve((self.factor, True), gradient, check_finite=False))

    def _hessian_times(self, change: Matrix) -> Matrix:
        convex, concave = self.parts
        return convex @ change - self.concave_share * (concave @ change)

    def _no_demand(self) -> _Demand:
        like_P, like_Z = np.zeros_like(self.point.P), np.zeros_like(self.point.Z)
        return _Demand(np.zeros(2 * len(self.overlap)), like_Z, like_P, like_P, like_Z)

    def _solve(self, demand: _Demand, unknowns: Matrix | None = None) -> Step:
        """Find the changes of V and P, unless given, and from them those of Z and the multipliers."""
        n, m, pull = len(self.P_root), len(self.overlap), demand.cone_pull
        V_offset = _pack(self.estimate_axes.T @ pull @ self.estimate_axes)
        forecast_offset = self.forecast_axes.T @ pull @ self.forecast_axes
        forecast_offset += self.to_forecast @ demand.drift @ self.to_forecast.T
        offset = (_pack(forecast_offset) - self.overlap * V_offset) / self.separation
        gradient = demand.gradient.copy()
        gradient[m:] += self.excess_change.T @ _pack(demand.bound_pull)
        right_side = gradient + self.mismatch.T @ offset
        right_side[:m] += V_offset
        if unknowns is None:
            unknowns = self._minimise(right_side, offset[self.exact])

        packed_value = -(self.mismatch @ unknowns + offset) / self.separation
        if self.constraints:  # their multipliers balance what is left of the gradient
            left_over = self.constraints.bound.T @ (right_side + self._hessian_times(unknowns))
            packed_value[self.exact] = scipy.linalg.solve_triangular(
                self.constraints.root.T, left_over, check_finite=False
            )
        value = _unpack(packed_value, n)
        relief = _unpack(-unknowns[:m] - V_offset - self.overlap * packed_value, n)
        slack = self.forecast_axes @ value @ self.forecast_axes.T
        slack += self.estimate_axes @ relief @ self.estimate_axes.T
        excess = _unpack(self.excess_change @ unknowns[m:], n)
        Z, scarcity = -pull - slack, -demand.bound_pull - excess
        change = Point(
            P=self.P_root @ _unpack(unknowns[m:], n) @ self.P_root.T,
            Z=self.cone.forward @ Z @ self.cone.forward.T,
            value=self.to_forecast.T @ value @ self.to_forecast,
            relief=self.to_estimate.T @ relief @ self.to_estimate,
            scarcity=self.bound.backward.T @ scarcity @ self.bound.backward,
            lift=-self.cone.backward.T @ demand.lift @ self.cone.backward,
        )
        return Step(
            change,
            slope=float(gradient @ unknowns + np.vdot(pull, Z)),
            primal_room=min(self.cone.room(Z), self.bound.room(excess)),
            dual_room=min(self.cone.room(slack - demand.lift), self.bound.room(scarcity)),
            crossing=Z @ (slack - demand.lift),
        )
