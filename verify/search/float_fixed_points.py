"""Carrying out `assignments` in floating point, at many points at once."""

from collections.abc import Collection, Sequence

import numpy as np

from ...spec.language.core.terms import Term
from ..toolkit.floats import Array, Batch
from .assignments import Group, Step
from .fixed_points import MAX_ROUNDS
from .linear import MAX_UNKNOWNS

Values = dict[str, Array]

_NUDGE = 1e-7
_ENOUGH = 0.9  # of the points; the others are mostly at extreme scales, where rounding never lets them settle


def solve(groups: Sequence[Group], distributions: Collection[Term], values: Values, count: int) -> None:
    for group in groups:
        for _ in range(MAX_ROUNDS if group.is_cyclic else 1):
            before = _entries(values, group.steps)
            for step in (step for step in group.steps if step not in group.implicit):
                _write(values, step, _wanted(values, step, count))
            if group.implicit:
                _improve(values, group.implicit, distributions, count)
            moves = abs(_entries(values, group.steps) - before).max(axis=1) > _NUDGE * abs(before).max(axis=1)
            if moves.mean() <= 1 - _ENOUGH:
                break


def _current(values: Values, step: Step) -> Array:
    return values[step.assignment.variable.name][:, *step.place]


def _entries(values: Values, steps: Sequence[Step]) -> Array:
    return np.concatenate([(x := _current(values, step)).reshape(len(x), -1) for step in steps], axis=1)


def _wanted(values: Values, step: Step, count: int) -> Array:
    indices = {name: np.float64(index) for name, index in step.indices.items()}
    value = Batch({**values, **indices}, count).value(step.assignment.value)
    return np.broadcast_to(value, _current(values, step).shape)


def _write(values: Values, step: Step, value: Array) -> None:
    array = values[step.assignment.variable.name] = values[step.assignment.variable.name].copy()
    array[:, *step.place] = value


def _write_entries(values: Values, steps: Sequence[Step], entries: Array) -> None:
    for step in steps:
        old = _current(values, step)
        own, entries = np.split(entries, [old[0].size], axis=1)
        _write(values, step, own.reshape(old.shape))


def _improve(values: Values, steps: Sequence[Step], distributions: Collection[Term], count: int) -> None:
    """One step of Newton's method. The points for all the differences are evaluated in one batch."""
    start = _entries(values, steps)
    if (width := start.shape[1]) > MAX_UNKNOWNS:
        return
    nudge = _NUDGE * (abs(start).max(axis=1, keepdims=True) + 1e-30)
    points = (start + nudge * np.eye(width + 1, width, -1)[:, None]).reshape(-1, width)
    near = {name: np.concatenate([x] * (width + 1)) if np.ndim(x) else x for name, x in values.items()}
    _write_entries(near, steps, points)
    misses = points - np.concatenate([_wanted(near, x, len(points)).reshape(len(points), -1) for x in steps], axis=1)
    for unknown in (step.assignment.variable for step in steps):
        if unknown in distributions and len(unknown.shape) == 1:  # its equations add up to nothing, so one is spare
            misses = misses + near[unknown.name].sum(axis=1, keepdims=True) - 1
    misses = misses.reshape(width + 1, count, width)
    slopes = np.moveaxis((misses[1:] - misses[0]) / nudge, 0, -1)
    usable = (abs(np.linalg.det(np.nan_to_num(slopes))) > 0) & np.isfinite(slopes).all(axis=(1, 2))
    change = np.linalg.solve(np.where(usable[:, None, None], slopes, np.eye(width)), misses[0][..., None])[..., 0]
    _write_entries(values, steps, start - change)
