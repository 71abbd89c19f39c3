"""Algebraic inequalities: simplify the domain, factor, square roots away, and finish with a certificate."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product

from ....spec.language.core.terms import FALSE
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.sign_problems import Problem
from ...toolkit.sos.sdp import Array
from ...toolkit.steps import gap
from .arguments import Argument
from .from_goal import read
from .orderings import by_orderings
from .reductions import by_coefficients, with_low_roots, without_a_root
from .sampling import feasible_points, seems_negative
from .scaling import normalised
from .squares import by_squares
from .substitutions import simplified

Finish = Callable[[Problem, Context], Argument | None]

_SMALL_BUDGET, _LARGE_BUDGET = 20_000, 400_000
_MAX_FACTORED = 3_000
_MAX_SOLVER_MONOMIALS = 1_500
_LEVELS = 3


def by_signs(goal: Goal, context: Context) -> Proof | None:
    return _prove(goal, context, "signs of coefficients", lambda problem, context: None)


def by_subdivision(goal: Goal, context: Context) -> Proof | None:
    return _prove(
        goal, context, "difference substitution", lambda problem, _: by_orderings(problem, context.check, _LARGE_BUDGET)
    )


def by_certificate(goal: Goal, context: Context) -> Proof | None:
    tried: dict[tuple[str, str, int], Argument | None] = {}

    def finish(highest: int, problem: Problem, context: Context) -> Argument | None:
        for level in range(highest + 1):
            key = str(problem.claim), str(problem.constraints), level
            if key not in tried:
                tried[key] = by_squares(problem, context.check, level)
            if tried[key] is not None:
                return tried[key]
        return None

    for level, rational in product(range(_LEVELS), (False, True)):
        if (proof := _prove(goal, context, "sum of squares", partial(finish, level), rational=rational)) is not None:
            return proof
    return None


def by_solver(goal: Goal, context: Context) -> Proof | None:
    return _prove(goal, context, "fewer variables", _ask_z3)


def is_plausible(goal: Goal, context: Context) -> bool:
    """False if floating point finds an inequality false, or it cannot be read."""
    if goal.conclusion.op not in ("lt", "le") or goal.conclusion in goal.assumptions:
        return goal.conclusion is not FALSE
    with suppress(TooLarge):
        if (found := read(goal, context)) is not None:
            problem = simplified(found[0], context.check, rational=False)[0]
            return not seems_negative(problem.claim.polynomial, feasible_points(problem))
    return False


def _prove(goal: Goal, context: Context, method: str, finish: Finish, *, rational: bool = True) -> Proof | None:
    try:
        if (found := read(goal, context)) is None:
            return None
        argument = _Solver(context, finish, rational).solve(found[0])
    except TooLarge:
        context.stuck("the polynomials are too large")
        return None
    return None if argument is None else gap(goal, method, *found[1].then(argument), route="flint")


def _ask_z3(problem: Problem, context: Context) -> Argument | None:
    if len(problem.claim.polynomial) > _MAX_SOLVER_MONOMIALS:
        return None
    problem, scaling = normalised(problem)
    proof = context.prove(problem.goal, only=("z3",))
    return None if proof is None else scaling.then(Argument((), (proof,)))


class _Solver:
    def __init__(self, context: Context, finish: Finish, rational: bool) -> None:
        self.context, self.finish, self.rational = context, finish, rational

    def solve(self, problem: Problem) -> Argument | None:
        if problem.is_evident(*problem.claim):
            return _evident(problem)
        if problem.is_assumed(*problem.claim):
            return Argument((f"The sign of {problem.quote(problem.claim.polynomial)} is assumed.",))
        problem, changes = simplified(problem, self.context.check, rational=self.rational)
        problem = with_low_roots(problem)
        if problem.is_evident(*problem.claim):
            return changes.then(_evident(problem))
        points = feasible_points(problem)
        if problem.claim.polynomial.is_constant() or seems_negative(problem.claim.polynomial, points):
            return None
        argument = self._by_factors(problem, points)
        return None if argument is None else changes.then(argument)

    def _each(self, step: str, parts: list[Problem]) -> Argument | None:
        total = Argument((step,))
        for part in parts:
            if (argument := self.solve(part)) is None:
                return None
            total = total.then(argument)
        return total

    def _by_factors(self, problem: Problem, points: Array) -> Argument | None:
        polynomial, relation = problem.claim
        content, factors = polynomial.factor() if len(polynomial) <= _MAX_FACTORED else (1, [(polynomial, 1)])
        if len(factors) == 1 and factors[0][1] == 1:
            return self._directly(problem, points)
        rest, arguments = problem.ring.one * content, []
        for factor, power in factors:
            argument = None
            if power % 2 == 0 and relation == ">=":
                continue
            for sign in (1, -1) if power > 1 or len(rest) > 1 or factor is not factors[-1][0] else ():
                is_hopeful = not seems_negative(sign * factor, points)
                if is_hopeful and (argument := self.solve(problem.showing(sign * factor, relation))) is not None:
                    rest *= sign**power
                    arguments += [argument] * (not problem.is_evident(sign * factor, relation))
                    break
            if argument is None:
                rest *= factor**power
        left = problem.showing(rest, relation)
        last = _evident(left) if problem.is_evident(rest, relation) else self._directly(left, points)
        if last is None or rest == polynomial:
            return last
        step = f"It factors as `{problem.ring.factored(polynomial)}`" if len(polynomial) < 30 else "It factors"
        return Argument((f"{step}, so take the signs of the factors.",)).then(*arguments, *[last] * (len(rest) > 1))

    def _directly(self, problem: Problem, points: Array) -> Argument | None:
        if problem.claim.polynomial.is_constant():
            return None
        bare = replace(problem, constraints=tuple(x for x in problem.constraints if x not in problem.binding))
        needs_constraints = problem.binding and seems_negative(problem.claim.polynomial, feasible_points(bare))
        if not needs_constraints and (argument := by_orderings(bare, self.context.check, _SMALL_BUDGET)):
            return argument
        for reductions in (by_coefficients(problem, points), without_a_root(problem, points)):
            if (reduction := next(reductions, None)) is not None and (argument := self._each(*reduction)):
                return argument
        return self.finish(problem if needs_constraints or not problem.binding else bare, self.context) or (
            self.finish(problem, self.context) if problem.binding and not needs_constraints else None
        )


def _evident(problem: Problem) -> Argument:
    polynomial, relation = problem.claim
    more = ", and they are not all zero" * (relation == ">")
    return Argument((f"In {problem.quote(polynomial)} no term is negative{more}.",))
