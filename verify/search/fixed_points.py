"""Carrying out `assignments` at one exact point. `float_fixed_points` does the same at many points in floats.

A piecewise affine system is solved by Newton's method, which ends after a few steps. For Bellman's equation that is
policy iteration.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from math import prod

from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import Point, Value, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Real, Undefined, sign, total
from .arrays import flat, lengths_of, shaped
from .assignments import Group, Step
from .linear import MAX_UNKNOWNS, is_affine, newton_step
from .numbers import STEPS

MAX_ROUNDS = 8

_OFFSET = Fraction(1, 10**9)  # away from ties, so that all differences are taken on one affine piece
_NUDGE = Fraction(1, 10**30)


def solved(groups: Sequence[Group], distributions: Collection[Term], point: Point) -> Point:
    """The point with the steps carried out, as far as their values are defined."""
    with suppress(Undefined, CannotTell):
        for group in groups:
            for _ in range(MAX_ROUNDS if group.is_cyclic else 1):
                before = point
                for step in (step for step in group.steps if step not in group.implicit):
                    point = _written(point, step, _wanted(point, step))
                if group.implicit:
                    point = _improved(point, group.implicit, distributions)
                if point == before:
                    break
    return point


def _wanted(point: Point, step: Step) -> Value:
    return evaluate(step.assignment.value, {**point, **step.indices}, STEPS)


def _current(point: Point, step: Step) -> Value:
    array = point[step.assignment.variable.name]
    return array[step.place[0]] if step.place else array


def _written(point: Point, step: Step, value: Value) -> Point:
    name = step.assignment.variable.name
    for place in step.place:
        value = (*point[name][:place], value, *point[name][place + 1 :])
    return {**point, name: value}


def _improved(point: Point, steps: Sequence[Step], distributions: Collection[Term]) -> Point:
    shapes = [lengths_of(_current(point, step)) for step in steps]
    unknowns = [step.assignment.variable for step in steps]

    def at(entries: Sequence[Real]) -> Point:
        moved, rest = point, iter(entries)
        for step, lengths in zip(steps, shapes, strict=True):
            moved = _written(moved, step, shaped(list(islice(rest, prod(lengths))), lengths))
        return moved

    def residuals(entries: Sequence[Real]) -> list[Real]:
        moved = at(entries)
        wanted = [x for step in steps for x in flat(_wanted(moved, step))]
        masses = [total(*moved[x.name], Fraction(-1)) for x in unknowns if x in distributions and len(x.shape) == 1]
        return [total(a, -b) for a, b in zip(entries, wanted, strict=True)] + masses

    start = [x for step in steps for x in flat(_current(point, step))]
    if len(start) > MAX_UNKNOWNS or not any(map(sign, residuals(start))):
        return point
    nudge = Fraction(1)
    if not all(is_affine(step.assignment.fact, x) for step in steps for x in unknowns):
        start, nudge = [total(x, _OFFSET / (k + 2) ** 2) for k, x in enumerate(start)], _NUDGE
    found = newton_step(residuals, start, range(len(start)), nudge)
    return point if found is None else at(found)
