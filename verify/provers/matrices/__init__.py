"""Methods for matrices and vectors as wholes, at any size."""

from ....spec.language.core.operators.spectra import SPECTRAL
from ....spec.language.core.terms import BINDERS, Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

FUNCTIONS = SPECTRAL | {"matrix_power", "vstack", "hstack"}
_OPERATORS = frozenset({"matmul", "trace", "det", "psd", "pd", "inv", "transpose", "outer"}) | FUNCTIONS
_LARGEST_FACTORED = 5


def factorable(fact: Term) -> bool:
    """Whether the fact says that a small matrix variable is psd or pd."""
    if fact.op not in ("psd", "pd") or fact.args[0].op != "var" or fact.args[0].kind != "real":
        return False
    length = fact.args[0].shape[0]
    return length.op == "num" and 2 <= length.data <= _LARGEST_FACTORED


def _is_about_arrays(term: Term) -> bool:
    return any(part.op in _OPERATORS or (part.op == "eq" and part.args[0].shape) for part in subterms(term))


def _has_matrix_algebra(goal: Goal) -> bool:
    claim = goal.conclusion
    if claim.op == "and" or not any(x.shape for x in goal.variables) and "eye" not in goal.operators:
        return False
    if claim.op == "all":
        return not goal.operators.isdisjoint(_OPERATORS - {"matmul"})
    has_folds = claim.op != "or" and any(part.op in BINDERS - {"array"} for part in subterms(claim))
    return not has_folds and any(map(_is_about_arrays, goal.terms))


def _has_functions(goal: Goal) -> bool:
    claim = goal.conclusion
    if goal.operators.isdisjoint(FUNCTIONS) or claim.op in ("and", "all"):
        return False
    return any(part.op in FUNCTIONS for part in subterms(*goal.terms)) or "matrix_power" in operators(claim)


def _has_only_algebra(goal: Goal) -> bool:
    return _has_matrix_algebra(goal) and not _has_functions(goal)


def _may_compare(goal: Goal) -> bool:
    """Whether a matrix is to be psd or zero, and is only known through products with it."""
    claim = goal.conclusion
    is_order = claim.op in ("psd", "pd") or (claim.op == "eq" and len(claim.args[0].shape) == 2)
    return is_order and _has_only_algebra(goal) and any("matmul" in operators(fact) for fact in goal.assumptions)


def _has_one_or_two_matrices(goal: Goal) -> bool:
    return sum(len(x.shape) == 2 for x in goal.conclusion.free) in (1, 2) and _has_only_algebra(goal)


def _has_factorable_matrix(goal: Goal) -> bool:
    return goal.conclusion.op != "and" and any(map(factorable, goal.assumptions))


def _has_sums_and_matrices(goal: Goal) -> bool:
    has_both = not goal.operators.isdisjoint({"sum", "all"}) and any(len(x.shape) == 2 for x in goal.variables)
    return has_both and goal.conclusion.op != "and"


def _is_definiteness_by_entries(goal: Goal) -> bool:
    return goal.conclusion.op in ("psd", "pd") and not goal.operators.isdisjoint({"index", "diag", "vector", "array"})


METHODS = (
    Method("matrix functions", "matrices.functions.stages:prove", _has_functions, order=21, weight=16),
    Method("matrices", "matrices.methods:prove", _has_matrix_algebra, order=23, weight=4),
    Method("least direction", "matrices.functions.comparison:prove", _may_compare, order=26, weight=3),
    Method("matrix notation", "matrices.contraction:prove", _has_sums_and_matrices, order=23, weight=4),
    Method("cholesky", "matrices.cholesky:prove", _has_factorable_matrix, order=24, weight=4),
    Method("eigenvalues", "matrices.spectral:prove", _has_one_or_two_matrices, order=26, weight=3),
    Method("quadratic form", "matrices.quadratic:prove", _is_definiteness_by_entries, order=28, weight=4),
)
