"""Methods for quantifiers over whole types, suprema and infima, and what follows from definitions."""

from collections.abc import Callable

from ....spec.language.core.algebra import conjuncts, disjuncts
from ....spec.language.core.terms import Term, operators
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_BOUNDS = frozenset({"supremum", "infimum"})
_QUANTIFIED = _BOUNDS | {"forall", "exists", "lipschitz", "increasing", "convex_set"}


def _method(name: str, function: str, applies: Callable[[Goal], bool], order: int, weight: float) -> Method:
    def takes(goal: Goal) -> bool:
        return goal.has_functions and goal.conclusion.op != "and" and applies(goal)

    return Method(name, f"quantifiers.{function}", takes, order, weight, takes_functions=True)


def _is_general(goal: Goal) -> bool:
    claim = goal.conclusion
    parts = disjuncts(claim)
    is_universal = any(
        x.op in ("all", "forall") or (x.op == "not" and x.args[0].op in ("any", "exists")) for x in parts
    )
    return is_universal or (claim.op == "eq" and claim.args[0].kind == "bool")


def _has_an_optimum(goal: Goal) -> bool:
    return goal.conclusion.op == "exists" or not operators(goal.conclusion).isdisjoint(_BOUNDS)


def asks_for_example(claim: Term) -> bool:
    return claim.op == "exists" or (claim.op == "not" and claim.args[0].op == "forall")


def _is_closed_with_extremes(goal: Goal) -> bool:
    if not goal.has_functions or goal.conclusion.free:
        return False
    return any(map(asks_for_example, conjuncts(goal.conclusion))) or not operators(goal.conclusion).isdisjoint(_BOUNDS)


METHODS = (
    Method(
        "closed extremes", "quantifiers.closed_extremes:prove", _is_closed_with_extremes, 19, 12, takes_functions=True
    ),
    _method("attained bound", "attained:prove", _has_an_optimum, order=12, weight=4),
    _method("arbitrary values", "instantiation:introduce", _is_general, order=22, weight=4),
    _method("unknown values", "instantiation:as_it_stands", lambda goal: not _is_general(goal), order=21, weight=1),
    _method("instantiation", "instantiation:prove", lambda goal: not _is_general(goal), order=26, weight=2),
    _method("optimum", "optima:prove", _has_an_optimum, order=23, weight=12),
    _method("witness", "existence:prove", lambda goal: goal.conclusion.op == "exists", order=31, weight=3),
    _method("z3 with quantifiers", "solver:prove", lambda goal: bool(goal.operators & _QUANTIFIED), order=45, weight=1),
)
