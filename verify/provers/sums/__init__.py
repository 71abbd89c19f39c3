"""Methods for claims about every size that need no induction."""

from ....spec.language.algebra import disjuncts
from ...context import Method
from ...goals import Goal

_FOLDS = frozenset({"sum", "prod", "all", "any", "minimum", "maximum", "matmul", "array"})


def _is_universal(goal: Goal) -> bool:
    return any(
        part.op == "all" or (part.op == "not" and part.args[0].op == "any") for part in disjuncts(goal.conclusion)
    )


def _has_entries(goal: Goal) -> bool:
    return not goal.operators.isdisjoint(_FOLDS | {"index"}) and not _is_universal(goal)


METHODS = (
    Method("generic index", "sums.quantifiers:generic_index", _is_universal, order=24, weight=4),
    Method("instances", "sums.quantifiers:instantiate", _has_entries, order=26, weight=2),
)
