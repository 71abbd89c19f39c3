"""One case for each value of an integer that the assumptions bound."""

from collections.abc import Callable
from fractions import Fraction
from itertools import product
from math import prod

from ....spec.language.core.algebra import and_, disjuncts, not_
from ....spec.language.core.terms import Term
from ....spec.language.meaning.evaluate import Evaluator
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .linear import Bounds
from .tools import by_solver, restated
from .unfolding.quantifiers import introduced

_MAX_SUBGOALS = 64
_MAX_POINTS = 200_000
_REACH = 1 << 20
_SOLVER_REACH = 1 << 8


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = goal if _integers(goal) else introduced(goal)
    ranges: dict[Term, range] = {}
    bounds, premises = Bounds(plain.assumptions), list[Proof]()
    for variable in _integers(plain):
        if (found := _range(variable, bounds.proves, _REACH)) is not None:
            ranges[variable] = found
    if len(ranges) < len(plain.variables) and plain.variables == _integers(plain) and not plain.conclusion.height:
        for variable in (x for x in plain.variables if x not in ranges):
            if (solved := _range_of_counterexamples(plain, variable, context)) is not None:
                ranges[variable] = solved[0]
                premises.append(solved[1])
    if not ranges:
        return None
    if len(ranges) == len(plain.variables) and prod(map(len, ranges.values())) <= _MAX_POINTS:
        if _holds_throughout(plain, ranges, context):
            cases = ", ".join(f"`{x}` from {r.start} to {r.stop - 1}" for x, r in ranges.items())
            step = f"It can only fail for {cases}. Each of these cases is computed exactly."
            return restated(goal, gap(plain, "enumeration", (step,), tuple(premises), route="arb"))
        return None
    variable = min(ranges, key=lambda x: len(ranges[x]))
    values = ranges[variable]
    proofs = None if len(values) > _MAX_SUBGOALS else context.prove_all([plain.where({variable: k}) for k in values])
    if proofs is None:
        context.stuck(f"a case of `{variable}`, from {values.start} to {values.stop - 1}, is left")
        return None
    step = f"Take each `{variable}` from {values.start} to {values.stop - 1} in turn."
    return restated(goal, gap(plain, "cases", (step,), (*premises, *proofs)))


def _integers(goal: Goal) -> list[Term]:
    return [x for x in goal.variables if x.kind == "int" and not x.shape]


def _range(variable: Term, proves: Callable[[Term], bool], reach: int) -> range | None:
    """Values outside of which `proves` has excluded the variable, by bisection."""
    ends = []
    for signed in (-variable, variable):
        low, high = -reach, reach
        if not proves(signed <= high):
            return None
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if proves(signed <= middle) else (middle + 1, high)
        ends.append(high)
    return range(-ends[0], ends[1] + 1)


def _range_of_counterexamples(goal: Goal, variable: Term, context: Context) -> tuple[range, Proof] | None:
    denial = goal.assuming(*map(not_, disjuncts(goal.conclusion)))
    found = _range(variable, lambda fact: by_solver(denial.showing(fact), context, 0.05) is not None, _SOLVER_REACH)
    if found is None:
        return None
    proof = by_solver(denial.showing(and_(found.start <= variable, variable < found.stop)), context)
    return None if proof is None else (found, proof)


def _holds_throughout(goal: Goal, ranges: dict[Term, range], context: Context) -> bool:
    for values in product(*ranges.values()):
        context.check()
        point = {x: Fraction(value) for x, value in zip(ranges, values, strict=True)}
        evaluator = Evaluator({x.name: value for x, value in point.items()})
        if not (any(_is(False, fact, evaluator) for fact in goal.assumptions) or _is(True, goal.conclusion, evaluator)):
            context.stuck("it is not seen to hold at " + ", ".join(f"`{x} = {value}`" for x, value in point.items()))
            context.suggest(point)
            return False
    return True


def _is(truth: bool, formula: Term, evaluator: Evaluator) -> bool:
    try:
        return bool(evaluator.value(formula)) == truth
    except (Undefined, CannotTell):
        return False
