"""How far a formula is from failing, as a number that an optimiser can follow.

A margin is negative only where the formula fails by more than rounding can explain. Otherwise a
search for the least margin would end wherever floating point is at its worst.
"""

from functools import reduce
from typing import Literal

import numpy as np

from ...spec.language.core.terms import Term
from ..toolkit.floats import Array, Batch, Number, definiteness

# What a difference is divided by: its two sides, everything that went into it, or nothing.
Scale = Literal["sides", "bulk", "none"]

_NOISE = 1e-15
_TINY = 1e-280


def margin(batch: Batch, formula: Term, scale: Scale, negated: bool = False) -> Array:
    op, args = formula.op, formula.args
    if op == "not":
        return margin(batch, args[0], scale, not negated)
    if op in ("and", "or"):
        parts = [margin(batch, arg, scale, negated) for arg in args]
        return reduce(np.fmin if (op == "and") != negated else np.fmax, parts)
    if op in ("all", "any"):
        every = (op == "all") != negated
        with batch.loop(formula) as loop:
            cases = np.where(loop.inside, margin(batch, args[3], scale, negated), 1e3 if every else -1e3)
        return np.fmin.reduce(cases) if every else np.where(loop.unreached, np.nan, np.max(cases, axis=0))
    if op == "ite":
        return np.where(batch.value(args[0]) > 0, *(margin(batch, arg, scale, negated) for arg in args[1:]))
    if op == "eq" and args[0].kind == "bool" and not args[0].shape:
        one, other = args
        forward = np.maximum(margin(batch, one, scale, True), margin(batch, other, scale, negated))
        return np.minimum(forward, np.maximum(margin(batch, one, scale), margin(batch, other, scale, not negated)))
    if op in ("psd", "pd"):
        matrix = batch.number(args[0])
        least, skew, bulk = definiteness(matrix)
        least = np.where(skew > 1e3 * _NOISE * bulk, np.minimum(least, -skew), least)
        size = abs(matrix.value).max(axis=(-2, -1))
        return _scaled((-least if negated else least) + _NOISE * bulk, size, bulk, scale)
    if op not in ("lt", "le", "eq"):
        return np.where((batch.value(formula) > 0) != negated, 1.0, -1.0)
    gap, size, bulk = _sides(batch, formula)
    if args[0].shape:
        gap, size, bulk = (abs(x).max(axis=tuple(range(-len(args[0].shape), 0))) for x in (gap, size, bulk))
    gap = -abs(gap) if op == "eq" else gap
    slack = _NOISE * bulk
    if args[0].kind == args[1].kind == "int":
        slack = np.where(slack < 0.25, 0.5 if (op == "lt") == negated else -0.5, slack)
    return _scaled((-gap if negated else gap) + slack, size, bulk, scale)


def residuals(batch: Batch, fact: Term) -> tuple[list[Array], list[Array]]:
    """A fact for a constrained optimiser: rows that must be zero, and rows that must not be negative."""
    equations, inequalities = _residuals(batch, fact)
    rows = [[np.broadcast_to(x, (*np.shape(x)[:-1], batch.count)) for x in xs] for xs in (equations, inequalities)]
    return [x.reshape(-1, batch.count) for x in rows[0]], [x.reshape(-1, batch.count) for x in rows[1]]


def _residuals(batch: Batch, fact: Term) -> tuple[list[Array], list[Array]]:
    if fact.op == "all":
        with batch.loop(fact) as loop:
            equations, inequalities = _residuals(batch, fact.args[3])
        return [np.where(loop.inside, x, 0) for x in equations], [np.where(loop.inside, x, 1) for x in inequalities]
    if fact.op == "and":
        parts = [_residuals(batch, arg) for arg in fact.args]
        return [x for part in parts for x in part[0]], [x for part in parts for x in part[1]]
    if fact.op != "eq" or fact.args[0].kind == "bool":
        return [], [margin(batch, fact, "bulk")]
    gap, _, bulk = _sides(batch, fact)
    rank = len(fact.args[0].shape)
    gap = gap / (np.max(bulk, axis=tuple(range(-rank, 0)), keepdims=True) + _TINY)
    return (list(np.moveaxis(gap.reshape(*gap.shape[:-rank], -1), -1, 0)) if rank else [gap]), []


def _sides(batch: Batch, comparison: Term) -> tuple[Array, Array, Array]:
    left, right = map(batch.number, comparison.args)
    sides: list[Number] = [left, right]
    if any(arg.op == "num" and not arg.data for arg in comparison.args):  # against zero, summands are the sides
        sides = [batch.number(part) for arg in comparison.args for part in (arg.args if arg.op == "add" else [arg])]
    return right.value - left.value, reduce(np.add, (abs(side.value) for side in sides)), left.bulk + right.bulk


def _scaled(gap: Array, size: Array, bulk: Array, scale: Scale) -> Array:
    gap = np.where(np.isfinite(bulk), gap, np.nan)
    if scale == "none":
        return np.arcsinh(gap)
    return gap / ((size + 1e-9 * bulk if scale == "sides" else bulk) + _TINY)
