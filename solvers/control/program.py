"""Problem 5 as a program over covariances, in which the family of equal optima is a single point.

Let e = E[x | memory] be the estimate, V its covariance, P the error covariance and Z = Cov(e, u).
Every controller satisfies

    P + V = [A B] Z [A B]' + A P A' + Q     stationarity
    Z >= 0                                  V loses rank where a direction switches off
    P >= ((A P A' + Q)^-1 + C' R^-1 C)^-1   no filter beats Bayes; equality is optimal inference

and with S = P + V its loss is

    tr(Cx S) + tr(Cu Zuu) + kappa (ln det(C S C' + R) - ln det R + ln det S - ln det P).

Conversely `family` turns a solution into a controller, if there are sensors enough. The program is
semidefinite but for the concave terms in S and the last constraint.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .linear import (
    Matrix,
    Sensor,
    cholesky,
    invert_positive,
    kalman_filter,
    log_det,
    lyapunov,
    regulator,
    solve_lower,
    solve_positive,
    symmetric,
)

_WARINESS = 1e-4  # process noise that the first filter assumes everywhere, so that it is stable


class Point(NamedTuple):
    """An interior iterate, or a step between two. All entries after Z are multipliers."""

    P: Matrix
    Z: Matrix
    value: Matrix  # of stationarity: the cost to go X
    relief: Matrix  # of V, beyond the cost to go
    scarcity: Matrix  # of the Bayes bound
    lift: Matrix  # a passing addition to the multiplier of Z, which keeps it clear of its boundary

    @property
    def V(self) -> Matrix:
        return self.Z[: len(self.P), : len(self.P)]

    @property
    def S(self) -> Matrix:
        return self.P + self.V

    def moved(self, step: "Point", primal: float, dual: float) -> "Point":
        lengths = (primal, primal, dual, dual, dual, dual)
        return Point(*(symmetric(a + t * b) for a, b, t in zip(self, step, lengths, strict=True)))


@dataclass(frozen=True, eq=False)
class Program:
    """The problem's matrices, in units in which the Kalman filter's prior covariance is the identity."""

    A: Matrix
    B: Matrix
    Q: Matrix
    sensor: Sensor
    Cx: Matrix
    Cu: Matrix
    kappa: float
    square: bool

    @property
    def dynamics(self) -> Matrix:
        return np.hstack([self.A, self.B])

    @property
    def anisotropy(self) -> float:
        """The largest condition number among the noises and the state's cost."""
        cost = self.Cx + self.kappa * np.eye(len(self.A))
        return max(float(np.linalg.cond(matrix)) for matrix in (self.Q, self.sensor.R, cost))

    def prior(self, P: Matrix) -> Matrix:
        return self.A @ P @ self.A.T + self.Q

    def excess(self, P: Matrix) -> Matrix:
        """How far P is above the Bayes bound."""
        return P - self.sensor.observe(self.prior(P))[1]

    def slack(self, point: Point) -> Matrix:
        """The multiplier of Z >= 0, which is the Riccati inequality of the regulator."""
        n = len(self.A)
        slack = self.dynamics.T @ point.value @ self.dynamics + point.lift
        slack[:n, :n] += point.relief
        slack[n:, n:] += self.Cu
        return symmetric(slack)

    def loss(self, point: Point) -> float:
        n, S = len(self.A), point.S
        logs = log_det(self.sensor.spread(S)) - log_det(self.sensor.R) + log_det(S) - log_det(point.P)
        return float(np.vdot(self.Cx, S) + np.vdot(self.Cu, point.Z[n:, n:])) + self.kappa * logs

    def recentred(self, point: Point, floor: float) -> Point:
        """Raise multipliers that have fallen far below the path, where steps would jam at the boundary."""
        return point._replace(
            lift=point.lift + _shortfall(point.Z, self.slack(point), floor),
            scarcity=point.scarcity + _shortfall(self.excess(point.P), point.scarcity, floor),
        )

    def ranked_directions(self, point: Point) -> list[tuple[Matrix, Matrix]]:
        """Cov(x, m) and Cov(u, m) for the whitened estimate m, its most useful entries first.

        There are two rankings, because an entry can be idle by explaining nothing of x or by not moving u.
        """
        n = len(self.A)
        cross, act = np.vsplit(cholesky(point.Z)[:, :n], [n])
        uses = (solve_lower(cholesky(point.S), cross), cholesky(self.slack(point)[n:, n:]).T @ act)
        return [(cross @ turn.T, act @ turn.T) for turn in (np.linalg.svd(use)[2] for use in uses)]

    def dithered_directions(self, point: Point) -> tuple[Matrix, Matrix]:
        """As `ranked_directions`, but m is the whitened action, which may hold noise that tells nothing of x.

        Such dither can pay where it costs little: once forgotten it raises P, and so lowers I(x; u).
        """
        cross, act = np.vsplit(cholesky(point.Z), [len(self.A)])
        turn = np.linalg.svd(act, full_matrices=False)[2]
        return cross @ turn.T, act @ turn.T

    def start(self) -> tuple[Point, float]:
        """A strictly feasible point, and the barrier weight for which it is centred.

        It is a regulator with more than the Kalman error and enough noise in u to keep V positive.
        """
        A, B, identity = self.A, self.B, np.eye(len(self.A))
        cost = self.Cx + 2 * self.kappa * identity
        gain, value, _ = regulator(A, B, cost, self.Cu)
        curvature = self.Cu + B.T @ value @ B
        weight = max(self.kappa, float(np.trace(value)) / len(A))
        if self.square:
            # Twice the Kalman error, which noise in u can make up for within one step.
            P = 2 * self.sensor.observe(identity)[1]
            cancel = np.linalg.solve(B, np.linalg.cholesky(P))
            weight = max(weight, float(np.linalg.eigvalsh(cancel.T @ curvature @ cancel)[-1]))
        else:
            P, weight = self._affordable_error(A + B @ gain, B @ solve_positive(curvature, B.T), weight)
        noise = weight * invert_positive(curvature)
        V = lyapunov(A + B @ gain, self.prior(P) - P + B @ noise @ B.T)
        Z = np.block([[V, V @ gain.T], [gain @ V, gain @ V @ gain.T + noise]])
        relief = cost - value + weight * invert_positive(V)
        scarcity = weight * invert_positive(self.excess(P))
        return Point(P, symmetric(Z), value, relief, scarcity, np.zeros_like(Z)), weight

    def _affordable_error(self, closed: Matrix, shaking: Matrix, weight: float) -> tuple[Matrix, float]:
        """A P above the Bayes bound, and a weight for the noise `shaking` that then keeps V positive."""
        A, C, identity = self.A, self.sensor.C, np.eye(len(self.A))
        gain = kalman_filter(A, self.Q + _WARINESS * identity, self.sensor.R, C).gain
        kept = identity - gain @ C
        P = lyapunov(kept @ A, kept @ self.Q @ kept.T + gain @ self.sensor.R @ gain.T)
        learnt, shaken = lyapunov(closed, self.prior(P) - P), lyapunov(closed, shaking)
        weight = max(weight, 2 * _largest_ratio(-learnt, shaken))
        V = learnt + weight * shaken
        # A filter that adds noise shaped like V to its estimate, as much as leaves half of V.
        added = lyapunov(kept @ A, V)
        lost = lyapunov(closed, added - A @ added @ A.T)
        return P + added / max(2 * _largest_ratio(lost, V), 1), weight


def _largest_ratio(matrix: Matrix, positive: Matrix) -> float:
    root = cholesky(positive)
    return float(np.linalg.eigvalsh(solve_lower(root, solve_lower(root, matrix).T))[-1])


def _shortfall(matrix: Matrix, multiplier: Matrix, floor: float) -> Matrix:
    """What a multiplier lacks for its product with the matrix to reach `floor` in every direction."""
    root = cholesky(matrix)
    products, directions = np.linalg.eigh(root.T @ multiplier @ root)
    back = np.linalg.solve(root.T, directions)
    return np.asarray(back * np.maximum(floor - products, 0) @ back.T)
