"""Isolated points, such as `x = exp(-1)`, found by solving for one variable after another and substituting.

The assumptions may hold at no other points. A strict inequality may fail at no other: where its sides touch, their
difference has a critical point.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from random import Random

from ...spec.language.core.algebra import rewrite, substitute
from ...spec.language.core.calculus import derivative, regularity
from ...spec.language.core.terms import FALSE, Term, as_term, num, variables
from ...spec.language.meaning.evaluate import Point, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, compare, sign, to_float
from ..toolkit.budget import Deadline
from .logarithms import LogSolver
from .numbers import MODERATE, PLAIN, STEPS, simplified, small_fraction
from .roots import UNKNOWN, roots
from .state import SearchState

Solved = dict[Term, Term]  # variables, in terms of those that are not solved for

_MAX_UNKNOWNS = 8
_MAX_SIZE = 400
_MAX_BRANCHES = 6  # solutions of one equation
_MAX_SOLUTIONS = 12  # of a system
_FEW_POINTS = 10
_STARTS = 12  # each may lie on other branches
_DRAWS = 6


def try_exact_points(state: SearchState, random: Random, deadline: Deadline) -> None:
    """Offer solutions of the assumed equations, if valid points are few, and critical points of strict parts."""
    if state.sampler.domains.assignments:  # their entries vary with every unknown, in ways that no term shows
        return
    if len(state.ledger.valid) < _FEW_POINTS and any(map(_is_equation, state.facts)):
        _Elimination(state, state.facts, random, deadline).offer(None)
    for premises, conclusion, _ in state.targets:
        comparison = conclusion.args[0] if conclusion.op == "not" else conclusion
        if conclusion.op == "lt" or (conclusion.op == "not" and _is_equation(comparison)):
            gap = comparison.args[1] - comparison.args[0]
            _Elimination(state, (*state.facts, *premises), random, deadline).offer(gap)


class _Elimination:
    def __init__(self, state: SearchState, facts: Sequence[Term], random: Random, deadline: Deadline) -> None:
        self._state, self._random, self._deadline = state, random, deadline
        self._equations = [fact.args[0] - fact.args[1] for fact in facts if _is_equation(fact)]
        self._sampler = state.sampler_of(tuple(fact for fact in facts if not _is_equation(fact)))
        scalars = (variable.term for variable in state.statement.variables if not variable.is_size)
        self._unknowns = [term for term in scalars if not term.shape and term.kind != "bool"]
        self._unknowns.sort(key=lambda term: term.kind == "int")
        self._start: Point = {}  # meets the other facts, and says which branches and periods to look in

    def offer(self, gap: Term | None) -> None:
        """Points that solve the equations. With a `gap`, those where it is stationary in the variables left free."""
        if not 0 < len(self._unknowns) <= _MAX_UNKNOWNS:
            return
        systems, tried = [], []
        for _ in range(_STARTS):
            with suppress(Undefined, CannotTell):
                self._start = self._draw()
                system = [self._on_branch(term) for term in (*self._equations, *([] if gap is None else [gap]))]
                if system in systems:
                    continue
                systems.append(system)
                found = self._solutions(system[: len(self._equations)], {})
                if gap is not None:
                    found = (point for solved in found for point in self._critical(system[-1], solved))
                for solved in islice(found, _MAX_SOLUTIONS):
                    if solved and solved not in tried:
                        tried.append(solved)
                        self._offer_solved(solved)

    def _draw(self) -> Point:
        for style in (MODERATE, PLAIN, MODERATE):
            self._deadline.check()
            if (point := self._sampler.attempt(self._random.randint, style, 2, effort=2)) is not None:
                return self._sampler.domains.declared_point(point)
        raise CannotTell("no point meets the other facts")

    def _offer_solved(self, solved: Solved) -> None:
        for _ in range(_DRAWS if len(solved) < len(self._state.statement.variables) else 1):
            with suppress(Undefined, CannotTell):
                self._offer_at(self._draw(), solved)
        if whole := [value for term, value in solved.items() if term.kind == "int"]:
            with suppress(Undefined, CannotTell):
                self._offer_at(self._at_perfect_powers(whole), solved)

    def _offer_at(self, point: Point, solved: Solved) -> None:
        values = {term.name: simplified(evaluate(value, point, STEPS)) for term, value in solved.items()}
        self._state.ledger.offer({**point, **values}, "sampling", STEPS)

    def _at_perfect_powers(self, values: Sequence[Term]) -> Point:
        """With the free integers at a power of two that makes values such as `n**(2/3)` whole."""
        free = [term.name for term in variables(*values) if term.kind == "int" and term in self._unknowns]
        point = {**self._start, **dict.fromkeys(free, Fraction(2))}
        sizes = (abs(to_float(evaluate(value, point, STEPS))) for value in values)
        exponents = filter(None, (small_fraction(math.log2(size)) for size in sizes if size > 0))
        power = math.lcm(*(exponent.denominator for exponent in exponents))
        return {**point, **dict.fromkeys(free, evaluate(num(2) ** power, {}))}

    def _critical(self, gap: Term, solved: Solved) -> Iterator[Solved]:
        gap = substitute(gap, solved)
        moving = [term for term in self._unknowns if term in gap.free and term.kind == "real"]
        if gap.size > _MAX_SIZE or FALSE in regularity(gap, moving, smooth=True):
            return iter(())
        return self._solutions([derivative(gap, term) for term in moving], solved)

    def _solutions(self, equations: Sequence[Term], solved: Solved) -> Iterator[Solved]:
        """Equations that cannot be solved are passed over, since they may follow from the others."""
        for equation in sorted(equations, key=lambda term: (len(term.free), term.size)):
            for unknown in (term for term in self._unknowns if term in equation.free and equation.size <= _MAX_SIZE):
                self._deadline.check()
                values = self._values(equation, unknown)
                for value in values:
                    others = [substitute(other, {unknown: value}) for other in equations if other is not equation]
                    earlier = {term: substitute(old, {unknown: value}) for term, old in solved.items()}
                    yield from self._solutions(others, {**earlier, unknown: value})
                if values:
                    return
        yield solved

    def _values(self, equation: Term, unknown: Term) -> list[Term]:
        if equation.free != {unknown}:
            return [value for value, _ in islice(LogSolver(unknown).solutions(equation), _MAX_BRANCHES)]
        found = roots(substitute(equation, {unknown: UNKNOWN}), self._start[unknown.name])
        return [as_term(x) for x in found if unknown.kind == "real" or isinstance(x, Fraction)]

    def _on_branch(self, term: Term) -> Term:
        """With each piecewise part as it is at the starting point."""

        def branch(part: Term) -> Term | None:
            if (
                part.op not in ("ite", "abs", "min", "max")
                or part.shape
                or any(v.name not in self._start for v in part.free)
            ):
                return None
            first = evaluate(part.args[0], self._start, STEPS)
            if part.op == "ite":
                return part.args[1 if first else 2]
            if part.op == "abs":
                return -part.args[0] if sign(first) < 0 else part.args[0]
            whole = evaluate(part, self._start, STEPS)
            return next(arg for arg in part.args if compare(evaluate(arg, self._start, STEPS), whole) == 0)

        return rewrite(term, branch)


def _is_equation(fact: Term) -> bool:
    return fact.op == "eq" and not fact.args[0].shape and fact.args[0].kind != "bool"
