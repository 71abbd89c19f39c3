"""The probabilistic population code of Appendix A, run in closed loop with Poisson neurons.

Two projections of a layer's spikes carry a Gaussian: zeta . r is its precision and xi . r its mean
times its precision, with xi_k = cos(2 pi k / N) / N and zeta_k = cos(4 pi k / N) / N. The rates are

    nu = precision zeta / (zeta . zeta) + (alpha xi . r_last + xi . r_input) xi / (xi . xi) + c

where the offset c keeps every rate positive. Equation 8 divides by norms instead of squared norms,
and then does not decode.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...base.errors import InputError
from .linear import Matrix
from .loop import checked_controller, evaluate, gains
from .problem import AnyController, ControlProblem, FieldError
from .simulation import require_steps

_NEURONS = range(5, 10**6 + 1)  # below 5, xi and zeta are not orthogonal with squared norms 1 / (2 N)
_MAX_RATE = 1e15


class SpikingRun(NamedTuple):
    """One entry, or one row, for each step."""

    x: Matrix
    y: Matrix
    exact: Matrix  # the estimate of the noiseless filter, from the same observations
    decoded: Matrix  # the estimate read from the spikes, which drives the action
    precision: Matrix  # read from the spikes
    intended: Matrix  # the estimate that the rates encode
    spikes: NDArray[np.int64]  # of each recurrent neuron
    variance: float  # of the belief


def minimum_offset(estimate: Matrix | float, variance: float) -> Matrix:
    """The least offset that keeps all rates positive, which is the spike count of an average neuron.

    It is (8 + e^2) / (4 variance) for |e| <= 4, a quarter of Equation 9, and 2 (|e| - 1) / variance beyond.
    """
    size = np.abs(estimate)
    return np.asarray(np.where(size <= 4, (8 + size**2) / 4, 2 * (size - 1)) / variance)


def simulate_spiking(
    problem: ControlProblem, controller: AnyController, steps: int, *, neurons: int = 1000, seed: int = 0
) -> SpikingRun:
    """Control a one-dimensional plant through an input layer and a recurrent layer of `neurons` each."""
    if problem.size != 1:
        raise FieldError("A", "must be 1 by 1, because the population code holds one variable")
    if not problem.is_square:
        raise InputError("the population code needs one input that acts, C = 1 and Q above 0")
    if not isinstance(neurons, int | np.integer) or int(neurons) not in _NEURONS:
        raise FieldError("neurons", f"must be a whole number from {_NEURONS[0]} to {_NEURONS[-1]}")
    require_steps(steps, neurons)
    found = evaluate(problem, controller)
    alpha, take, L = (float(matrix[0, 0]) for matrix in gains(checked_controller(problem, controller)))
    Psi = L * take
    if Psi * found.covariance[0, 1] <= 0:
        raise FieldError("Psi", "gives observations no positive weight, so there is no belief to encode")
    gain, variance = found.covariance[1, 1] / found.covariance[0, 1], float(found.posterior[0, 0])
    beta = Psi / gain

    angles = 2 * np.pi * np.arange(neurons) / neurons
    xi, zeta = np.cos(angles) / neurons, np.cos(2 * angles) / neurons
    rng = np.random.default_rng(seed)

    def fire(precision: float, weighted_mean: float) -> NDArray[np.int64]:
        rates = precision * zeta / (zeta @ zeta) + weighted_mean * xi / (xi @ xi)
        if not np.abs(rates).max() < _MAX_RATE:
            raise FieldError("neurons", "is too small, or the units of x too large: the rates overflow")
        return np.asarray(rng.poisson(rates - rates.min()))

    a, b = problem.A[0, 0], problem.B[0, 0]
    w, v = rng.normal(size=(2, steps)) * np.sqrt([problem.Q[0], problem.R[0]])
    history, spikes = np.empty((6, steps)), np.empty((steps, neurons), dtype=np.int64)
    state = exact = carried = 0.0
    for t in range(steps):
        state = a * state + b * gain * carried * variance + w[t]
        observation = state + v[t]
        evidence = fire(beta / variance, observation * beta / variance)
        drive = alpha * carried + float(xi @ evidence)
        spikes[t] = fire(1 / variance, drive)
        carried, exact = float(xi @ spikes[t]), alpha * exact + beta * observation
        history[:, t] = state, observation, exact, carried * variance, zeta @ spikes[t], drive * variance
    x, y, filtered, decoded, precision, intended = history
    return SpikingRun(x, y, filtered, decoded, precision, intended, spikes, variance)
