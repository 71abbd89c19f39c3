"""Lyapunov and Riccati equations, with residuals. Nothing here depends on the units of a coordinate."""

import warnings
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy.linalg
from numpy.typing import NDArray

Matrix: TypeAlias = NDArray[np.float64]

SINGULAR = 1e-13  # a correlation matrix with a smaller eigenvalue has lost rank

_MAX_DOUBLINGS = 64
_MAX_POLICY_STEPS = 200
_RICCATI_TOLERANCE = 1e-7


class UnstableError(ArithmeticError):
    """The dynamics have no stationary state, or none that double precision can resolve."""


def symmetric(matrix: Matrix) -> Matrix:
    return (matrix + matrix.T) / 2


def cholesky(matrix: Matrix) -> Matrix:
    return np.asarray(np.linalg.cholesky(matrix), dtype=float)


def solve_lower(factor: Matrix, right: Matrix) -> Matrix:
    return np.asarray(scipy.linalg.solve_triangular(factor, right, lower=True, check_finite=False))


def solve_positive(matrix: Matrix, right: Matrix) -> Matrix:
    """Solve a positive definite system."""
    return np.asarray(scipy.linalg.cho_solve((cholesky(matrix), True), right, check_finite=False))


def invert_positive(matrix: Matrix) -> Matrix:
    return symmetric(solve_positive(matrix, np.eye(len(matrix))))


def range_of(covariance: Matrix) -> tuple[Matrix, Matrix]:
    """F of full column rank with F F' = covariance, and a left inverse of F, which whitens on the range."""
    deviation = np.sqrt(np.where(np.diag(covariance) > 0, np.diag(covariance), 1))
    variances, axes = np.linalg.eigh(covariance / np.outer(deviation, deviation))
    axes, spread = axes[:, variances >= SINGULAR], np.sqrt(variances[variances >= SINGULAR])
    return deviation[:, None] * axes * spread, (axes / spread).T / deviation


def square_root(covariance: Matrix) -> Matrix:
    """A square F with F F' = covariance: the Cholesky factor, unless the covariance is singular."""
    factor, _ = range_of(covariance)
    missing = len(factor) - factor.shape[1]
    return np.pad(factor, ((0, 0), (0, missing))) if missing else cholesky(covariance)


def invert_on_range(covariance: Matrix) -> Matrix:
    """The inverse of a covariance, or a generalised inverse of a singular one."""
    _, whiten = range_of(covariance)
    return whiten.T @ whiten


def log_det(matrix: Matrix) -> float:
    """Natural logarithm of the determinant. Raises `LinAlgError` unless positive definite."""
    return 2 * float(np.log(np.diag(cholesky(matrix))).sum())


def spectral_radius(matrix: Matrix) -> float:
    return float(np.abs(np.linalg.eigvals(matrix)).max(initial=0))


def relative_size(error: Matrix, covariance: Matrix) -> float:
    """The largest entry of `error`, in units of the two standard deviations it joins."""
    deviation = np.sqrt(np.abs(np.diag(covariance)))
    deviation[deviation == 0] = np.inf
    return float(np.abs(error / np.outer(deviation, deviation)).max(initial=0))


def _require_stable(transition: Matrix) -> None:
    radius = spectral_radius(transition) if np.isfinite(transition).all() else np.inf
    if radius >= 1:
        raise UnstableError(f"the loop is unstable: it has a pole of modulus {radius:.6g}")


def lyapunov(transition: Matrix, source: Matrix) -> Matrix:
    """Solve X = M X M' + N for stable M, by summing M^k N M'^k in blocks that double.

    Unlike a bilinear transform, this stays accurate for poles near -1, which lossy filters have.
    """
    _require_stable(transition)
    total, power = source, transition
    for _ in range(_MAX_DOUBLINGS):
        block = power @ total @ power.T
        total = total + block
        if (np.abs(block) <= 1e-18 * np.sqrt(np.abs(total) * np.abs(total.T)) + 1e-300).all():
            return symmetric(total)
        power = power @ power
    raise UnstableError("the loop is too close to instability for double precision")


def lyapunov_factor(transition: Matrix, noise: Matrix) -> Matrix:
    """Find F such that X = F F' solves X = M X M' + G G'.

    The factor resolves variances down to 1e-30 of the largest, where X itself stops at 1e-16.
    """
    _require_stable(transition)
    factor, power = noise, transition
    for _ in range(_MAX_DOUBLINGS):
        block = power @ factor
        if (np.abs(block).max(axis=1) <= 1e-16 * np.abs(factor).max(axis=1)).all():
            return factor
        factor = np.asarray(np.linalg.qr(np.hstack([factor, block]).T, mode="r")).T
        power = power @ power
    raise UnstableError("the loop is too close to instability for double precision")


class Regulator(NamedTuple):
    """The best state feedback u = gain x, whose cost to go is x' value x."""

    gain: Matrix
    value: Matrix
    residual: float


def greedy_gain(A: Matrix, B: Matrix, Cu: Matrix, value: Matrix) -> Matrix:
    """The gain -(Cu + B'XB)^-1 B'XA, which is best for one step followed by the cost to go X."""
    return -solve_positive(Cu + B.T @ value @ B, B.T @ value @ A)


def regulator(A: Matrix, B: Matrix, Cx: Matrix, Cu: Matrix) -> Regulator:
    """Solve X = Cx + L'Cu L + (A + BL)'X(A + BL) for the stabilising greedy gain L.

    scipy can return a non-solution in silence, so its answer only starts Hewer's policy iteration,
    which converges from any stabilising gain.
    """
    gain = _stabilising_gain(A, B, Cx, Cu)
    best: Regulator | None = None
    for _ in range(_MAX_POLICY_STEPS):
        value = lyapunov((A + B @ gain).T, Cx + gain.T @ Cu @ gain)
        gain = greedy_gain(A, B, Cu, value)
        closed = A + B @ gain
        residual = relative_size(Cx + gain.T @ Cu @ gain + closed.T @ value @ closed - value, value)
        if best is not None and best.residual < 1e-10 and residual >= best.residual / 1.5:
            break
        if best is None or residual < best.residual:
            best = Regulator(gain, value, residual)
    if best is None or not best.residual < _RICCATI_TOLERANCE:
        raise UnstableError("the Riccati equation has no solution that double precision can resolve")
    _require_stable(A + B @ best.gain)
    return best


def _stabilising_gain(A: Matrix, B: Matrix, Cx: Matrix, Cu: Matrix) -> Matrix:
    with suppress(ValueError, UnstableError):
        return _scipy_gain(A, B, Cx, Cu)
    with suppress(np.linalg.LinAlgError, UnstableError):
        deadbeat = np.asarray(-np.linalg.solve(B, A), dtype=float)
        _require_stable(A + B @ deadbeat)
        return deadbeat
    if spectral_radius(A) < 1:
        return np.zeros_like(B.T)
    # Any costs give a stabilising gain, so take those that are easiest to solve for.
    strength = np.where(B.any(axis=0), np.linalg.norm(B, axis=0), 1)
    try:
        return _scipy_gain(A, B / strength, np.eye(len(A)), np.eye(len(Cu))) / strength[:, None]
    except ValueError:
        raise UnstableError("no stabilising gain can be found") from None


def _scipy_gain(A: Matrix, B: Matrix, Cx: Matrix, Cu: Matrix) -> Matrix:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        gain = greedy_gain(A, B, Cu, scipy.linalg.solve_discrete_are(A, B, Cx, Cu))
    _require_stable(A + B @ gain)
    return gain


class Sensor(NamedTuple):
    """The observation y = C x + v, where v has covariance R."""

    C: Matrix
    R: Matrix
    direct: bool  # C is the identity, which allows formulas that lose no digits to a very sharp sensor

    @staticmethod
    def of(C: Matrix, R: Matrix) -> "Sensor":
        return Sensor(C, R, np.array_equal(C, np.eye(len(C))))

    def spread(self, covariance: Matrix) -> Matrix:
        """The covariance of y, for this covariance of x."""
        return (covariance if self.direct else self.C @ covariance @ self.C.T) + self.R

    def observe(self, prior: Matrix) -> tuple[Matrix, Matrix]:
        """The gain K and the posterior covariance (I - K C) prior after one observation."""
        gain = solve_positive(self.spread(prior), prior if self.direct else self.C @ prior).T
        if self.direct:
            return gain, symmetric(gain @ self.R)
        kept = np.eye(len(prior)) - gain @ self.C
        return gain, symmetric(kept @ prior @ kept.T + gain @ self.R @ gain.T)

    def uncorrected(self, prior: Matrix, error: Matrix) -> Matrix:
        """(I - K C) error: what one observation leaves of an error in the prediction."""
        if self.direct:
            return self.R @ solve_positive(prior + self.R, error)
        return error - prior @ self.C.T @ solve_positive(self.spread(prior), self.C @ error)


class KalmanFilter(NamedTuple):
    """The stationary filter: its gain and its error covariances around an observation."""

    gain: Matrix
    prior: Matrix
    posterior: Matrix
    residual: float


def kalman_filter(A: Matrix, Q: Matrix, R: Matrix, C: Matrix | None = None) -> KalmanFilter:
    """Solve P = ((A P A' + Q)^-1 + C' R^-1 C)^-1, as the regulator of the dual system."""
    sensor = Sensor.of(np.eye(len(A)) if C is None else C, R)
    dual = regulator(A.T, sensor.C.T, Q, R)
    gain, posterior = sensor.observe(dual.value)
    return KalmanFilter(gain, dual.value, posterior, dual.residual)
