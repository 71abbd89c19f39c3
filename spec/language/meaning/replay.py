"""What a statement comes to at one point, exactly. No witness or valid point counts until it passes here."""

from enum import Enum
from fractions import Fraction

from ..core.binders import verbatim
from ..core.ranges import Ranges
from ..core.sorts import can_stand_for, is_well_formed
from ..core.statement import Statement
from ..core.terms import TRUE, Term, make, subterms
from ..core.totality import Totality
from .evaluate import DEFAULT_STEPS, Evaluator, Point, Settle, Value, unsettled
from .exact.reals import CannotTell, Undefined


class Outcome(Enum):
    EXCLUDED = "a type or an assumption is not met"
    UNCLEAR = "the assumptions could not be decided"
    UNDECIDED = "the assumptions are met, and `show` could not be decided"
    HOLDS = "the assumptions are met, and `show` is true"
    FALSE = "the assumptions are met, and `show` is false"
    UNDEFINED = "the assumptions are met, and `show` is undefined"

    @property
    def is_valid(self) -> bool:
        return self not in (Outcome.EXCLUDED, Outcome.UNCLEAR)

    @property
    def is_witness(self) -> bool:
        return self in (Outcome.FALSE, Outcome.UNDEFINED)


def replay(statement: Statement, point: Point, steps: int = DEFAULT_STEPS, settle: Settle = unsettled) -> Outcome:
    """Evaluate the statement at `point`, which may come from anywhere: its types are checked too."""
    evaluator = Evaluator(point, steps, settle)
    try:
        for variable in statement.variables:
            term = variable.term
            if term.name not in point:
                return Outcome.EXCLUDED
            if term.kind == "function":
                if not _is_function(point[term.name], term, evaluator):
                    return Outcome.EXCLUDED
            elif not _fits(point[term.name], term.kind, [evaluator.value(length) for length in term.shape]):
                return Outcome.EXCLUDED
        if not all(map(evaluator.value, statement.premises)):
            return Outcome.EXCLUDED
    except Undefined:
        return Outcome.EXCLUDED
    except (CannotTell, RecursionError):
        return Outcome.UNCLEAR
    try:
        return Outcome.HOLDS if evaluator.value(statement.show) else Outcome.FALSE
    except Undefined:
        return Outcome.UNDEFINED
    except (CannotTell, RecursionError):
        return Outcome.UNDECIDED


def _is_function(value: Value, variable: Term, evaluator: Evaluator) -> bool:
    """Whether it is a closed form of the variable's type. Raises `Undefined` unless it is defined everywhere."""
    if not isinstance(value, Term) or value.op != "function" or value.free:
        return False
    totality, wanted = Totality(Ranges()), verbatim(variable, [evaluator.closed(part) for part in variable.args])
    total = totality.total(value)
    if not all(map(is_well_formed, subterms(total, into_binders=True))) or not can_stand_for(total, wanted):
        return False
    return totality.defined(value) is TRUE or bool(evaluator.settled(make("eq", value, value)))


def _fits(value: Value, kind: str, lengths: list[Fraction]) -> bool:
    if lengths:
        return isinstance(value, tuple) and len(value) == lengths[0] and all(_fits(x, kind, lengths[1:]) for x in value)
    if kind == "bool":
        return isinstance(value, bool)
    if isinstance(value, Term):
        return kind == "real" and _is_constant(value)
    return isinstance(value, Fraction) and (kind == "real" or value.denominator == 1)


def _is_constant(term: Term) -> bool:
    """Whether the term is an exact real: closed, defined and in the form that the evaluator gives it."""
    return (
        not (term.free or term.shape or term.has_functions) and term.op != "num" and Evaluator({}).value(term) is term
    )
