"""One case for each value of an integer that the assumptions bound."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import product
from math import prod

from ....spec.language.core.algebra import disjuncts, eq, fold, not_, or_
from ....spec.language.core.terms import Term, num
from ....spec.language.meaning.evaluate import Evaluator
from ....spec.language.meaning.exact.reals import CannotTell, Undefined
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import Bounds
from ...toolkit.folds import Loop
from ...toolkit.opening import introduced, restated
from ...toolkit.oracle import solver_step
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, by_substitution, follows, told, untold

_FEW_CASES = 8
_MAX_SUBGOALS = 64
_MAX_POINTS = 200_000
_POINTS_AT_ONCE = 1_000
_REACH = 1 << 20
_SOLVER_REACH = 1 << 8
_SOLVER_SECONDS = 0.3


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = goal if _integers(goal) else introduced(goal)
    denial = plain.assuming(*map(not_, disjuncts(plain.conclusion)))
    ranges: dict[Term, range] = {}
    limits: dict[Term, Proof] = {}
    bounds = Bounds(denial.assumptions)
    for x in _integers(plain):
        if (found := _range(x, bounds.proves, _REACH)) is not None:
            ranges[x], limits[x] = found, bounds.proof(among(x, found))
    if len(ranges) < len(plain.variables) and plain.variables == _integers(plain) and not plain.conclusion.height:
        for x in sorted((x for x in plain.variables if x not in ranges), key=lambda x: _company(x, denial)):
            if (solved := _range_by_solver(denial, x, context)) is not None:
                ranges[x], limits[x] = solved
                if len(ranges[x]) <= _FEW_CASES:
                    break
    if not ranges:
        return None
    if len(ranges) == len(plain.variables) and prod(map(len, ranges.values())) <= _MAX_POINTS:
        table = enumerated(plain.formula, ranges, context) if _holds_throughout(plain, ranges, context) else None
        step = f"It can only fail for {listed(ranges)}. Each of these cases is computed exactly."
        return table and restated(goal, told(follows(plain, *limits.values(), table), "enumeration", step))
    x = min(ranges, key=lambda x: len(ranges[x]))
    values = ranges[x]
    proofs = None if len(values) > _MAX_SUBGOALS else context.prove_all([plain.where({x: k}) for k in values])
    if proofs is None:
        context.stuck(f"a case of {listed({x: values})} is left")
        return None
    cases = [by_substitution(plain, {x: k}, proof) for k, proof in zip(values, proofs, strict=True)]
    choice = follows(Goal((among(x, values),), or_(*(eq(x, k) for k in values))))
    step = f"Take each {listed({x: values})} in turn."
    return restated(goal, told(follows(plain, limits[x], choice, *cases), "cases", step))


def among(variable: Term, values: range) -> Term:
    return Loop(variable, num(values.start), num(values.stop)).contains(variable)


def listed(ranges: Mapping[Term, range]) -> str:
    return ", ".join(f"`{x}` from {values.start} to {values.stop - 1}" for x, values in ranges.items())


def enumerated(formula: Term, ranges: Mapping[Term, range], context: Context) -> Proof | None:
    """The formula wherever each of its variables is `among` its values, by computing every case."""
    goal = Goal(tuple(among(x, values) for x, values in ranges.items()), formula)
    if prod(map(len, ranges.values())) > _POINTS_AT_ONCE:  # the kernel writes out only so much in one step
        x = max(ranges, key=lambda x: len(ranges[x]))
        middle, parts = len(ranges[x]) // 2, []
        for half in (ranges[x][:middle], ranges[x][middle:]):
            if (part := enumerated(formula, {**ranges, x: half}, context)) is None:
                return None
            parts.append(part)
        return follows(goal, *parts)
    closed, instances = formula, []
    for x, values in ranges.items():
        if (closed := fold("all", x, values.start, values.stop, closed)).op == "all":
            instances.append(axiom("at_index", closed, x))
    table = context.prove(Goal((), closed), only=("evaluation", "exact evaluation"))
    return table and follows(goal, untold(table), *instances)


def _integers(goal: Goal) -> list[Term]:
    return [x for x in goal.variables if x.kind == "int" and not x.shape]


def _company(variable: Term, goal: Goal) -> int:
    """The fewest variables in an equation about it. The fewer, the likelier it is to have few values."""
    counts = (len(fact.free) for fact in goal.assumptions if fact.op == "eq" and variable in fact.free)
    return min(counts, default=len(goal.variables))


def _range(variable: Term, proves: Callable[[Term], bool], reach: int) -> range | None:
    """Values outside of which `proves` has excluded the variable, by bisection."""
    ends = []
    for signed in (variable, -variable):
        low, high = -reach, reach
        if not proves(signed <= high):
            return None
        while low < high:
            middle = -1 if high == 0 else (low + high) // 2  # a sign is often all that is known
            low, high = (low, middle) if proves(signed <= middle) else (middle + 1, high)
        ends.append(high)
    return range(-ends[1], ends[0] + 1)


def _range_by_solver(denial: Goal, variable: Term, context: Context) -> tuple[range, Proof] | None:
    """Bounds that hold also for real values are enough, and the solver is quick to tell which those are."""
    shown: list[Proof] = []

    def proves(bound: Term) -> bool:
        context.check()
        goal = denial.showing(bound)
        proof = solver_step(goal, context.ask(goal, _SOLVER_SECONDS, rough=True))
        shown.extend([proof] if proof else [])
        return proof is not None

    found = _range(variable, proves, _SOLVER_REACH)
    if found is None:
        return None
    tightest = {proof.goal.conclusion.args[0]: proof for proof in shown}
    return found, follows(denial.showing(among(variable, found)), *tightest.values())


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
