"""Supports for hypothesis to draw. Values lie on a coarse grid, so ties, coin flips and mixed cells are common."""

from fractions import Fraction
from typing import Any

from hypothesis import strategies

from .definitions import as_partition

_TWENTIETHS = strategies.sampled_from([Fraction(k, 20) for k in range(21)])
_POINTS = strategies.tuples(strategies.integers(1, 9), _TWENTIETHS, strategies.integers(0, 2), _TWENTIETHS)


def _support(points: list[tuple[int, Fraction, int, Fraction]]) -> dict[str, Any]:
    weights, p, cells, other = zip(*points, strict=True)
    mu = tuple(Fraction(weight, sum(weights)) for weight in weights)
    return {"mu": mu, "p": p, "cells": as_partition(cells), "other": other}


# Masses, probabilities, cells, and one more number in [0, 1] a point: a bet, a weight or an estimate.
SUPPORTS = strategies.lists(_POINTS, min_size=2, max_size=6).map(_support)
