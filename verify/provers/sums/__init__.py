"""Methods for claims about every size that need no induction."""

from collections.abc import Iterator

from ....spec.language.core.algebra import disjuncts
from ....spec.language.core.terms import Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_SUMS = frozenset({"sum", "prod", "matmul", "trace"})
_FOLDS = _SUMS | {"all", "any", "minimum", "maximum", "array", "index"}
_WITHOUT_ENTRIES = frozenset({"det", "inv", "psd", "pd"})


def _is_about_entries(formula: Term) -> bool:
    """Beside a sum, the determinant or inverse of a variable may be any number or matrix."""
    if operators(formula).isdisjoint(_WITHOUT_ENTRIES):
        return True
    wholes = [part for part in subterms(formula, into_binders=True) if part.op in _WITHOUT_ENTRIES]
    return "sum" in operators(formula) and all(x.op in ("det", "inv") and x.args[0].op == "var" for x in wholes)


def is_compound(formula: Term, *, alone: bool) -> bool:
    """Whether a conclusion, or one of its alternatives, is best taken apart first."""
    if formula.op == "eq" and formula.args[0].shape:
        return _is_about_entries(formula)
    if formula.op in ("eq", "ite", "and"):
        return formula.height > 0 and formula.args[0].kind == "bool" and not (alone and formula.op == "and")
    return formula.op == "all" or (formula.op == "not" and formula.args[0].op == "any")


def _is_compound(goal: Goal) -> bool:
    parts = disjuncts(goal.conclusion)
    return any(is_compound(part, alone=len(parts) == 1) for part in parts)


def _has_entries(goal: Goal) -> bool:
    return (
        not goal.operators.isdisjoint(_FOLDS)
        and goal.conclusion.op != "and"
        and _is_about_entries(goal.conclusion)
        and not _is_compound(goal)
    )


def _has_only_entries(goal: Goal) -> bool:
    return goal.operators.isdisjoint(_SUMS) and _has_entries(goal)


def _has_sums(goal: Goal) -> bool:
    return not goal.operators.isdisjoint(_SUMS) and _has_entries(goal)


def _has_roots_of_sums_in_sums(goal: Goal) -> bool:
    """As a sum of standardised values has."""
    totals = [part for part in subterms(goal.conclusion) if part.op == "sum"]
    roots = (part for part in subterms(*totals, into_binders=True) if part.op == "sqrt")
    return goal.conclusion.op != "and" and any(root.height and root.free <= goal.conclusion.free for root in roots)


def _equates_sums_of_values(goal: Goal) -> bool:
    claim = goal.conclusion
    return claim.op == "eq" and claim.has_functions and not claim.args[0].shape and "sum" in operators(claim)


def root_factors(goal: Goal) -> Iterator[Term]:
    for product in (part for part in subterms(goal.conclusion) if part.op == "prod" and part.args[3].op == "mul"):
        factors = (x for x in product.args[3].args if x.op == "sqrt" and x.free and x.free <= goal.conclusion.free)
        yield from (x for x in factors if (x > 0) not in goal.assumptions)


def _has_a_root_in_a_product(goal: Goal) -> bool:
    return goal.conclusion.op == "eq" and "prod" in goal.operators and any(True for _ in root_factors(goal))


METHODS = (
    Method("sums as numbers", "sums.naming:prove", _has_roots_of_sums_in_sums, order=26, weight=3),
    Method("generic index", "sums.quantifiers:generic_index", _is_compound, order=24, weight=4),
    Method("instances", "sums.argument:prove", _has_only_entries, order=26, weight=2),
    Method("sums", "sums.argument:prove", _has_sums, order=27, weight=6),
    Method(
        "zero factor",
        "sums.quantifiers:zero_factor",
        lambda goal: "prod" in goal.operators and _has_sums(goal),
        order=55,
        weight=2,
    ),
    Method("constant factor", "sums.constants:prove", _has_a_root_in_a_product, order=21, weight=12),
    Method("number of terms", "sums.counting:prove", _equates_sums_of_values, order=24, takes_functions=True),
)
