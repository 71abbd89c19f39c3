"""Floating-point points that meet what is known, for telling quickly which guesses are false.

Entries and folds are independent unknowns. Values come from a few simple numbers, so that ties occur.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from .....spec.language.core.algebra import not_
from .....spec.language.core.terms import COMPARISONS, Term, subterms
from ..rules.scalars import relevant, unknowns
from ..rules.scope import Scope

Values = Any  # a numpy array, with one value for each point

TOLERANCE = 1e-9
_POINTS = 700
_ENOUGH = 25
_SWEEPS = 9
_SIMPLE = (0, 0, 0, 1, 1, 1, 0.5, 0.5, -1, 2, 2, 0.25, 0.75, -0.5, 3, -2, 1.5, 0.125, 4, 1 / 64, 63 / 64, 9, -5)
_WHOLE = (0, 0, 0, 1, 1, 1, 2, 2, 3, 3, 4, 5, 8, 13, -1)
_FUNCTIONS: dict[str, Callable[..., Values]] = {
    **{name: getattr(np, name) for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: getattr(np, name) for name in ("abs", "floor", "ceil", "sqrt", "mod")},
    **{name: getattr(np, f"arc{name[1:]}") for name in ("asin", "acos", "atan")},
    "div": np.divide,
    "pow": np.power,
    "floordiv": np.floor_divide,
    "not": np.logical_not,
    "ite": np.where,
    "lt": lambda a, b: (a < b) & ~close(a, b),
    "le": lambda a, b: (a <= b) | close(a, b),
    "eq": lambda a, b: close(a * 1.0, b * 1.0),
}
_JOINS: dict[str, Callable[..., Values]] = {
    "add": np.add,
    "mul": lambda a, b: np.where((a == 0) | (b == 0), 0.0, a * b),  # zero times anything, defined or not
    "min": np.minimum,
    "max": np.maximum,
    "and": np.logical_and,
    "or": np.logical_or,
}


def close(a: Values, b: Values) -> Values:
    return np.abs(a - b) <= TOLERANCE * np.minimum(1 + np.abs(a) + np.abs(b), 1e200)


def at_most(a: Values, b: Values) -> bool:
    """Whether no point shows `a > b`, and some point has both defined."""
    with np.errstate(all="ignore"):
        return bool(np.isfinite(a - b).any() and not ((a > b) & ~close(a, b) & np.isfinite(a - b)).any())


def evaluate(term: Term, known: Mapping[Term, Values]) -> Values:
    """Raises `KeyError` at an unknown that has no value."""
    done: dict[Term, Values] = {}

    def visit(part: Term) -> Values:
        if part in known:
            return known[part]
        if part not in done:
            if part.op in ("num", "bool", "pi"):
                done[part] = (
                    np.bool_(part.data) if part.op == "bool" else np.float64(part.data or np.pi * (part.op == "pi"))
                )
            elif part.op in _JOINS:
                done[part] = reduce(_JOINS[part.op], map(visit, part.args))
            elif part.op in ("factorial", "binomial", "root"):
                done[part] = np.float64("nan")
            else:
                done[part] = _FUNCTIONS[part.op](*map(visit, part.args))
        return done[part]

    with np.errstate(all="ignore"):
        try:
            return visit(term)
        except OverflowError:
            return np.float64("nan")


def draw(facts: Sequence[Term], terms: Sequence[Term], *, strict: bool = False) -> dict[Term, Values]:
    """Values for the unknowns. Unless `strict`, facts that are too hard to meet are left out."""
    generator = np.random.default_rng(0)
    names = list(dict.fromkeys(part for term in (*terms, *facts) for part in unknowns(term)))
    point = {name: _propose(generator, name) for name in names}
    met = {fact: np.broadcast_to(evaluate(fact, point), _POINTS) for fact in facts}
    touching = {name: [fact for fact in facts if name in unknowns(fact)] for name in names}
    edges = {name: _edges(name, touching[name]) for name in names}
    for _ in range(_SWEEPS):
        for name in (name for name in names if touching[name]):
            old, new = point[name], _propose(generator, name)
            for edge in edges[name]:
                value = evaluate(edge, point)
                usable = np.isfinite(value) & (value == np.round(value) if name.kind == "int" else True)
                new = np.where((generator.random(_POINTS) < 0.2 / len(edges[name])) & usable, value, new)
            point[name] = new
            now = {fact: evaluate(fact, point) for fact in touching[name]}
            better = sum(now[fact] * 1 - met[fact] for fact in now) >= 0
            point[name] = np.where(better, new, old)
            met.update({fact: np.where(better, now[fact], met[fact]) for fact in now})
    kept = sorted(met.values(), key=lambda row: -int(row.sum()))
    while (good := reduce(np.logical_and, kept, np.ones(_POINTS, bool))).sum() < _ENOUGH and not strict:
        kept.pop()
    return {name: values[good] for name, values in point.items()}


def _propose(generator: Any, name: Term) -> Values:
    if name.kind == "bool":
        return generator.random(_POINTS) < 0.5
    if name.kind == "int":
        return generator.choice(_WHOLE, _POINTS) * 1.0
    spread = np.where(generator.random(_POINTS) < 0.5, generator.random(_POINTS), generator.normal(0.5, 2, _POINTS))
    return np.where(generator.random(_POINTS) < 0.55, generator.choice(_SIMPLE, _POINTS), spread)


def _edges(name: Term, facts: Sequence[Term]) -> list[Term]:
    """What the unknown is compared with."""
    comparisons = (part for part in subterms(*facts) if part.op in COMPARISONS and name in part.args)
    return (
        []
        if name.kind == "bool"
        else list(dict.fromkeys(a for part in comparisons for a in part.args if a is not name))
    )


def has_counterexample(facts: Sequence[Term], claim: Term) -> bool:
    point = draw(facts, [claim], strict=True)
    numbers = [part for part in subterms(claim) if part.op in COMPARISONS and part.args[0].kind != "bool"]
    defined = [np.isfinite(evaluate(part.args[1] - part.args[0], point)) for part in numbers]
    return bool(reduce(np.logical_and, defined, evaluate(not_(claim), point)).any())


class Samples:
    """Points of one scope. They are drawn again when a term brings a new unknown."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope
        self.point: dict[Term, Values] = {}
        self._focus: dict[Term, None] = {}

    def cover(self, *terms: Term) -> None:
        self._focus.update(dict.fromkeys(part for term in terms for part in unknowns(term) if part.kind != "bool"))
        if not self.point or any(part not in self.point for term in terms for part in unknowns(term)):
            focus = [self._scope.index, *self._focus, *terms]
            facts = relevant(self._scope.knowledge(*focus), *focus)
            self.point = draw(facts, focus)

    def of(self, *terms: Term) -> list[Values]:
        """The values of terms in normal form. Only those from one call are sure to be at the same points."""
        self.cover(*terms)
        size = len(next(iter(self.point.values())))
        return [np.broadcast_to(evaluate(term, self.point), size) for term in terms]

    def allows(self, claim: Term) -> bool:
        """Whether no point breaks a comparison."""
        if claim.op == "bool":
            return bool(claim.data)
        left, right = self.of(*map(self._scope.normal.of, claim.args))
        if claim.op == "lt" and close(left, right).any():
            return False
        return at_most(left, right) and (claim.op != "eq" or at_most(right, left))
