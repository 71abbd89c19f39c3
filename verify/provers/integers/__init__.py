"""Methods for integers: induction, powers and factorials, residues, rounding and equations."""

from functools import lru_cache
from itertools import combinations

from ....spec.language.core.terms import FOLDS, MINUS_ONE, Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.scheduler import Method

_COUNTED = frozenset({"factorial", "binomial", "sin", "cos"})
_INDUCTION = "integers.induction.search:prove"
_MATRIX_OPERATORS = frozenset({"det", "inv", "psd", "pd"})


def _counts(term: Term) -> bool:
    """Whether an integer variable counts the factors of a power or factorial, or the turns of an angle."""
    places = term.args[1:] if term.op == "pow" else term.args if term.op in _COUNTED else ()
    return any(variable.kind == "int" for place in places for variable in place.free)


def _has_counted_part(goal: Goal) -> bool:
    return any(map(_counts, subterms(*goal.terms, into_binders=True)))


@lru_cache(maxsize=256)
def _is_recurrence(fact: Term) -> bool:
    """Whether it ties an entry to a neighbour, or to a fold that ends at its index."""
    parts = list(subterms(fact, into_binders=True))
    entries = [part for part in parts if part.op == "index"]
    if any(a.args[0] is b.args[0] and _are_neighbours(a.args[1], b.args[1]) for a, b in combinations(entries, 2)):
        return True
    prefixes = (part for part in parts if part.op in ("sum", "prod") and fact.args[0] in part.args[2].free)
    return bool(entries) and next(prefixes, None) is not None


def _are_neighbours(first: Term, second: Term) -> bool:
    rounded = "floordiv" in operators(first, second)
    return first is not second and bool(first.free) and (rounded or not (first - second).free)


def _has_recurrence(goal: Goal) -> bool:
    return any(fact.op == "all" and _is_recurrence(fact) for fact in goal.assumptions)


def _has_open_range(goal: Goal) -> bool:
    parts = subterms(goal.conclusion, into_binders=True)
    return any(part.op in FOLDS and bool(part.args[1].free | part.args[2].free) for part in parts)


def _may_induct(goal: Goal) -> bool:
    if not _MATRIX_OPERATORS.isdisjoint(part.op for part in subterms(goal.conclusion, into_binders=True)):
        return False
    return _has_open_range(goal) or _has_counted_part(goal) or _has_recurrence(goal)


def _needs_induction(goal: Goal) -> bool:
    """Whether induction is the likeliest proof: there is a recurrence, or no array to argue about termwise."""
    arrays = any(variable.shape for variable in goal.variables)
    return _may_induct(goal) and (_has_recurrence(goal) or not (arrays or goal.conclusion.op in ("all", "any")))


def _may_unfold(goal: Goal) -> bool:
    return _has_counted_part(goal) or _has_recurrence(goal) or "all" in goal.operators


def _may_be_series(goal: Goal) -> bool:
    return "sum" in goal.operators and ("pi" in goal.operators or {"exp", "factorial"} <= goal.operators)


def _has_integer(goal: Goal) -> bool:
    return any(variable.kind == "int" for variable in goal.variables)


def _rounds(goal: Goal) -> bool:
    return not goal.operators.isdisjoint(("floor", "ceil", "floordiv", "mod"))


def _has_parity(goal: Goal) -> bool:
    return any(part.op == "pow" and part.args[0] is MINUS_ONE for part in subterms(*goal.terms))


def _has_integer_equation(goal: Goal) -> bool:
    """Whether it has an equation or absolute value, and is about integers alone."""
    integers_only = bool(goal.variables) and all(x.kind == "int" and not x.shape for x in goal.variables)
    return integers_only and not goal.operators.isdisjoint(("eq", "abs")) and goal.operators.isdisjoint(("sum", "prod"))


def _has_residues(goal: Goal) -> bool:
    return "mod" in goal.operators or _has_parity(goal) or _has_integer_equation(goal)


def _may_be_bounded(goal: Goal) -> bool:
    if _has_integer_equation(goal):  # that has its own entry, with more time
        return False
    comparisons = [fact for fact in goal.assumptions if fact.op in ("lt", "le", "eq")]
    return any(
        fact.args[0].kind == "int" and (fact.op == "eq" or not fact.args[1].free) and bool(fact.free)
        for fact in comparisons
    ) or (goal.conclusion.op == "all" and not goal.conclusion.free)


METHODS = (
    Method("divisibility", "integers.divisibility:prove", lambda goal: "mod" in goal.operators, order=21),
    Method("residues", "integers.residues:prove", _has_residues, order=21),
    Method("coprime factors", "integers.residues:by_prime_powers", lambda goal: "mod" in goal.operators, order=26),
    Method("integer solutions", "integers.equations:prove", _has_integer_equation, order=27, weight=2),
    Method("rounding", "integers.rounding:prove", _rounds, order=28, weight=2),
    Method(
        "remainders",
        "integers.rounding:by_remainders",
        lambda goal: _has_integer(goal) and (_rounds(goal) or _has_parity(goal)),
        order=29,
        weight=2,
    ),
    Method("unfolding", "integers.unfolding.direct:prove", _may_unfold, order=34),
    Method("binomial sum", "integers.binomials:prove", lambda goal: {"binomial", "sum"} <= goal.operators, order=22),
    Method("series", "integers.series:prove", _may_be_series, order=22),
    Method("induction", _INDUCTION, _needs_induction, order=23, weight=5),
    Method("induction", _INDUCTION, lambda goal: _may_induct(goal) and not _needs_induction(goal), order=40, weight=3),
    Method("telescoping", "integers.induction.telescoping:prove", _has_recurrence, order=24, weight=3),
    Method("bounded cases", "integers.cases:prove", _has_integer_equation, order=47, weight=5),
    Method("bounded cases", "integers.cases:prove", _may_be_bounded, order=48, weight=2),
)
