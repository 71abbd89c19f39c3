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
from ...toolkit.sign_problems import Problem, Sign
from ...toolkit.sos.sdp import Array
from ...toolkit.steps import follows, told
from .arguments import Argument, Reduction, in_turn
from .certificates import Multiple, by_multiples, derived
from .from_goal import read
from .orderings import by_orderings
from .reductions import by_coefficients, with_low_roots, without_a_root
from .sampling import feasible_points, seems_negative
from .scaling import grading, normalised
from .squares import by_squares
from .substitutions import simplified

Finish = Callable[[Problem, Context], Argument | None]

_SMALL_BUDGET, _LARGE_BUDGET = 20_000, 400_000
_MAX_FACTORED = 3_000
_MAX_SOLVER_MONOMIALS = 1_500
_LEVELS = 3


def by_signs(goal: Goal, context: Context) -> Proof | None:
    return _prove(goal, context, lambda problem, context: None)


def by_subdivision(goal: Goal, context: Context) -> Proof | None:
    return _prove(goal, context, _subdivided)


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
        if (proof := _prove(goal, context, partial(finish, level), rational=rational)) is not None:
            return proof
    return None


def by_solver(goal: Goal, context: Context) -> Proof | None:
    return _prove(goal, context, _ask_z3)


def is_plausible(goal: Goal, context: Context) -> bool:
    """False if floating point finds an inequality false, or it cannot be read."""
    if goal.conclusion.op not in ("lt", "le") or goal.conclusion in goal.assumptions:
        return goal.conclusion is not FALSE
    with suppress(TooLarge):
        if (found := read(goal, context)) is not None:
            problem = simplified(found.problem, context.check, rational=False).problem
            return not seems_negative(problem.claim.polynomial, feasible_points(problem))
    return False


def _prove(goal: Goal, context: Context, finish: Finish, *, rational: bool = True) -> Proof | None:
    try:
        if (found := read(goal, context)) is None:
            return None
        argument = _Solver(context, finish, rational).solve(found.problem)
    except TooLarge:
        context.stuck("the polynomials are too large")
        return None
    if argument is None:
        return None
    proof, steps, method = found.concluded(argument)
    return told(proof, method or "signs of coefficients", *steps, route="flint")


def _subdivided(problem: Problem, context: Context) -> Argument | None:
    argument = by_orderings(problem, context, _LARGE_BUDGET)
    return argument and argument._replace(method="difference substitution")


def _ask_z3(problem: Problem, context: Context) -> Argument | None:
    if len(problem.claim.polynomial) > _MAX_SOLVER_MONOMIALS:
        return None
    if (found := grading(problem)) is None:
        proof = context.prove(problem.goal, only=("z3",))
        return None if proof is None else Argument(proof, (), "fewer variables")
    positive = Sign(problem.generator(found[0]), ">")
    if problem.is_evident(*positive):
        change = normalised(problem, *found)
        argument = _ask_z3(change.problem, context)
        return argument and change.concluded(argument)
    inside = _ask_z3(problem.assuming(positive), context)
    edge = inside and _Solver(context, _ask_z3, True).solve(
        on_edge := problem.assuming(Sign(positive.polynomial, "=="))
    )
    if inside is None or edge is None:
        return None
    vanishes = derived(problem.assuming(positive.denied), on_edge.constraints[-1])
    rest = follows(vanishes.goal.showing(problem.goal.conclusion), vanishes, edge.proof)
    step = f"The case `{problem.ring.atoms[found[0]]} == 0` is left."
    return Argument(in_turn(problem.goal, [inside.proof, rest]), (*inside.steps, step, *edge.steps), inside.method)


class _Solver:
    def __init__(self, context: Context, finish: Finish, rational: bool) -> None:
        self.context, self.finish, self.rational = context, finish, rational

    def solve(self, problem: Problem) -> Argument | None:
        """What one attempt has shown is kept for the next, which may be another method's."""
        shown = self.context.memo("polynomial problems")
        key = tuple(problem.ring.atoms), problem.claim.key, tuple(sign.key for sign in problem.constraints)
        if key not in shown and (argument := self._simplifying(problem)):
            shown[key] = argument
        return shown.get(key)

    def _simplifying(self, problem: Problem) -> Argument | None:
        if problem.is_evident(*problem.claim):
            return _evident(problem)
        if problem.is_assumed(*problem.claim):
            step = f"The sign of {problem.quote(problem.claim.polynomial)} is assumed."
            return Argument(derived(problem, problem.claim), (step,))
        change = simplified(problem, self.context.check, rational=self.rational)
        change = change.then(with_low_roots(change.problem))
        problem = change.problem
        if problem.is_evident(*problem.claim):
            return change.concluded(_evident(problem))
        points = feasible_points(problem)
        if problem.claim.polynomial.is_constant() or seems_negative(problem.claim.polynomial, points):
            return None
        argument = self._by_factors(problem, points)
        return argument and change.concluded(argument)

    def _each(self, reduction: Reduction) -> Argument | None:
        arguments = []
        for part in reduction.parts:
            if (argument := self.solve(part)) is None:
                return None
            arguments.append(argument)
        return reduction.concluded(arguments)

    def _by_factors(self, problem: Problem, points: Array) -> Argument | None:
        polynomial, relation = problem.claim
        content, factors = polynomial.factor() if len(polynomial) <= _MAX_FACTORED else (1, [(polynomial, 1)])
        if len(factors) == 1 and factors[0][1] == 1:
            return self._directly(problem, points)
        rest, root, signs, arguments = problem.ring.one * content, problem.ring.one, [], []
        for factor, power in factors:
            if power % 2 == 0 and relation == ">=":
                root *= factor ** (power // 2)
                continue
            for flip in (1, -1) if power > 1 or len(rest) > 1 or factor is not factors[-1][0] else ():
                sign = Sign(flip * factor, relation)
                if not problem.is_evident(*sign):
                    if seems_negative(sign.polynomial, points) or not (argument := self.solve(problem.showing(*sign))):
                        continue
                    arguments.append(argument)
                rest *= flip**power
                signs += [sign] * power
                break
            else:
                rest *= factor**power
        if not problem.is_evident(rest, relation):
            last = self._directly(problem.showing(rest, relation), points)
            if last is None or rest == polynomial:
                return last
            arguments.append(last)
        step = f"It factors as `{problem.ring.factored(polynomial)}`" if len(polynomial) < 30 else "It factors"
        multiples = [Multiple([problem.claim.denied]), Multiple([*signs, Sign(rest, relation)], 1, root)]
        join = partial(by_multiples, problem, multiples)
        return Reduction(f"{step}, so take the signs of the factors.", [], join).concluded(arguments)

    def _directly(self, problem: Problem, points: Array) -> Argument | None:
        argument = None if problem.claim.polynomial.is_constant() else self._perhaps_unconstrained(problem, points)
        return argument and argument._replace(proof=follows(problem.goal, argument.proof))

    def _perhaps_unconstrained(self, problem: Problem, points: Array) -> Argument | None:
        bare = replace(problem, constraints=tuple(x for x in problem.constraints if x not in problem.binding))
        needs_constraints = problem.binding and seems_negative(problem.claim.polynomial, feasible_points(bare))
        if not needs_constraints and (argument := by_orderings(bare, self.context, _SMALL_BUDGET)):
            return argument
        for reductions in (by_coefficients(problem, points), without_a_root(problem, points)):
            if (reduction := next(reductions, None)) is not None and (argument := self._each(reduction)):
                return argument
        return self.finish(problem if needs_constraints or not problem.binding else bare, self.context) or (
            self.finish(problem, self.context) if problem.binding and not needs_constraints else None
        )


def _evident(problem: Problem) -> Argument:
    polynomial, relation = problem.claim
    more = ", and they are not all zero" * (relation == ">")
    return Argument(derived(problem, problem.claim), (f"In {problem.quote(polynomial)} no term is negative{more}.",))
