"""The floor of a representation with one continuous state, by quadrature (Proposition A1)."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...base.errors import InputError

_PANELS = 32  # a single adaptive pass can step over a narrow feature and report no error
_TOLERANCE = 1e-6


class Quadrature(NamedTuple):
    value: float
    error: float  # the integrator's own estimate, not a rigorous bound


def measurable_floor(
    a: Callable[[float], float],
    b: Callable[[float], float],
    low: float = 0.0,
    high: float = 1.0,
    *,
    density: Callable[[float], float] | None = None,
    breakpoints: Iterable[float] = (),
) -> Quadrature:
    """Return E[min(a(z), b(z))] for a state z on [low, high], uniform unless it has a `density`.

    a(z) = E[rho 1{y = 1} | z] and b(z) = E[rho 1{y = 0} | z]; the best policy bets on 1 where a > b.
    The ends may be infinite. Name jumps and narrow peaks in `breakpoints`.

    >>> round(measurable_floor(lambda z: z, lambda z: 1 - z).value, 9)
    0.25
    """
    if not low < high:
        raise InputError(f"`low` must be below `high`, not {low} and {high}")
    finite = math.isfinite(high - low)
    if density is None and not finite:
        raise InputError("an unbounded state needs a `density`")
    grid = np.linspace(low, high, _PANELS + 1).tolist() if finite else [0.0]
    edges = sorted({low, high, *(z for z in (*grid, *breakpoints) if low < z < high)})

    def mass(z: float) -> float:
        value = 1 / (high - low) if density is None else density(z)
        if not value >= 0:
            raise InputError(f"the density must not be negative, but at {z} it is {value}")
        return value

    def cost(z: float) -> float:
        if (here := mass(z)) == 0:
            return 0.0
        ones, zeros = a(z), b(z)
        if not (-_TOLERANCE <= ones <= 1 + _TOLERANCE and -_TOLERANCE <= zeros <= 1 + _TOLERANCE):
            raise InputError(f"`a` and `b` must lie in [0, 1], but at {z} they are {ones} and {zeros}")
        return here * min(ones, zeros)

    total = _integrate(mass, edges).value
    if abs(total - 1) > _TOLERANCE:
        raise InputError(
            f"the density integrates to {total:.9g}, not 1\n"
            "  = hint: if it has a narrow peak, put `breakpoints` on both sides of it"
        )
    return _integrate(cost, edges)


def _integrate(function: Callable[[float], float], edges: list[float]) -> Quadrature:
    from scipy.integrate import quad

    panels = [
        quad(function, start, stop, epsabs=1e-12, epsrel=1e-10, limit=200, full_output=True)[:2]
        for start, stop in pairwise(edges)
    ]
    value, error = map(math.fsum, zip(*panels, strict=True))
    if not error <= _TOLERANCE:
        raise InputError(f"the integral did not settle (error {error:.2g}); name its jumps in `breakpoints`")
    return Quadrature(value, error)
