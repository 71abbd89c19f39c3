"""Guesses at bounds on the derivatives of a function of one number, from a grid. Other unknowns count as 1."""

import math
from fractions import Fraction

import numpy as np

from ....spec.language.core.terms import ONE, Term
from ...kernel.differentials import Differential
from ...toolkit.samples import evaluate
from ...toolkit.unknowns import unknowns

_GRID = np.concatenate([np.linspace(-6, 6, 1201) + 1e-7, [-200.0, -30.0, -12.0, 12.0, 30.0, 200.0]])  # off the kinks
_MAX_BOUND = 64  # and the largest denominator
_SLACK = 1e-4


def least_slope(value: Term, variable: Term) -> Fraction | None:
    """A simple lower bound on the derivative, if it seems to have one."""
    slope = Differential(variable, ONE).of(value)
    values = evaluate(slope, {part: _GRID if part is variable else np.ones_like(_GRID) for part in unknowns(slope)})
    least = float(np.min(values, initial=_MAX_BOUND, where=np.isfinite(values)))
    if least < -_MAX_BOUND:
        return None
    simple = Fraction(least).limit_denominator(_MAX_BOUND)
    return simple if abs(simple - least) < _SLACK else Fraction(math.floor(least * _MAX_BOUND), _MAX_BOUND)


def least_curvature(value: Term, variable: Term) -> Fraction | None:
    bound = least_slope(Differential(variable, ONE).of(value), variable)
    return Fraction(0) if bound is None and value.free - {variable} else bound
