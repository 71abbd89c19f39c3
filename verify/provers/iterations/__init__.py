"""Methods for statements about every number of steps: each finds what one step must give, and lifts it."""

from collections.abc import Callable

from ....spec.language.core.algebra import disjuncts
from ....spec.language.core.terms import COMPARISONS, NUMERIC, Term, operators, subterms
from ...kernel.goals import Goal
from ...toolkit.instances import at
from ...toolkit.scheduler import Method
from .reading import NOW, folds_in, horizons, is_over_time, is_scalar_sequence, spans_time, timed_slots

_QUANTIFIERS = frozenset({"all", "forall"})
_ENDLESS = frozenset({"limit", "supremum", "infimum", "exists"})


def _compares_numbers(claim: Term) -> bool:
    return claim.op in COMPARISONS and claim.args[0].kind in NUMERIC and not claim.args[0].shape


def _is_rate(goal: Goal) -> bool:
    claim = goal.conclusion
    return _compares_numbers(claim) and claim.op != "lt" and _has_horizon(goal) and spans_time(goal)


def _is_opened(goal: Goal) -> bool:
    claim = goal.conclusion
    return claim.op != "and" and all(part.op not in _QUANTIFIERS for part in disjuncts(claim))


def _has_horizon(goal: Goal) -> bool:
    return _is_opened(goal) and bool(horizons(goal)) and not _has_average(goal)


def _has_average(goal: Goal) -> bool:
    """Whether a function is taken at a sum over time. Jensen's inequality must come first."""
    values = (part for part in subterms(goal.conclusion) if part.op == "apply")
    return any(x.op == "sum" and is_over_time(x, timed_slots(goal)) for part in values for x in folds_in(part))


def _is_far(goal: Goal) -> bool:
    return _has_horizon(goal) and spans_time(goal) and not _is_rate(goal)


def _is_about_all_points(goal: Goal) -> bool:
    """Whether it says something of all points at one time. The step may need that at other points."""
    claim = goal.conclusion
    return claim.op in _QUANTIFIERS and bool(horizons(goal)) and not is_over_time(claim, timed_slots(goal))


def _is_about_all_times(goal: Goal) -> bool:
    """Whether what it says of each time would be tried early here."""
    claim = goal.conclusion
    if claim.op not in _QUANTIFIERS or not is_over_time(claim, timed_slots(goal)):
        return False
    body = at(claim, NOW)[1]
    last = disjuncts(body)[-1] if body.op == "or" else body
    return last.op in _QUANTIFIERS or (_compares_numbers(last) and spans_time(goal.showing(last)))


def _has_sums(goal: Goal) -> bool:
    if not (_compares_numbers(goal.conclusion) and goal.has_functions and (slots := timed_slots(goal))):
        return False
    return any(part.op == "sum" and is_over_time(part, slots) for part in folds_in(goal.conclusion))


def _is_about_numbers(goal: Goal) -> bool:
    claim = goal.conclusion
    functions = [x for x in claim.free if x.kind == "function"]
    is_plain = bool(functions) and all(map(is_scalar_sequence, functions)) and operators(claim).isdisjoint(_ENDLESS)
    return is_plain and _has_horizon(goal)


def _is_about_sizes(goal: Goal) -> bool:
    """Whether it says that a range is not empty, which recurrences only make harder to see."""
    claim = goal.conclusion
    return claim.op == "any" and all(x.kind == "int" and not x.shape for x in claim.free) and bool(timed_slots(goal))


def _method(name: str, function: str, applies: Callable[[Goal], bool], order: int, weight: float) -> Method:
    return Method(name, f"iterations.{function}", applies, order, weight, takes_functions=True)


# They hand on most of the work, so they get the time that all the methods for one step need.
METHODS = (
    _method("sizes alone", "finite:by_sizes", _is_about_sizes, order=13, weight=3),
    _method("adding up", "totals:prove", _has_sums, order=13, weight=3),
    _method("rate", "rates:prove", _is_rate, order=14, weight=30),
    _method("induction over time", "induction:prove", _is_far, order=14, weight=20),
    _method("induction over time", "induction:prove", _is_about_all_points, order=14, weight=8),
    _method("any time", "induction:at_any_time", _is_about_all_times, order=14, weight=20),
    _method("finitely many terms", "finite:prove", _is_about_numbers, order=27, weight=12),
    _method(
        "induction over time", "induction:prove", lambda x: _has_horizon(x) and not _is_far(x), order=28, weight=10
    ),
)
NAMES = frozenset(method.name for method in METHODS)
