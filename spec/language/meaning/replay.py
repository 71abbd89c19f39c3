"""What a statement comes to at one point, exactly. No witness or valid point counts until it passes here."""

from enum import Enum
from fractions import Fraction

from ..core.statement import Statement
from ..core.terms import Term
from .evaluate import DEFAULT_STEPS, Evaluator, Point, Value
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


def replay(statement: Statement, point: Point, steps: int = DEFAULT_STEPS) -> Outcome:
    """Evaluate the statement at `point`, which may come from anywhere: its types are checked too."""
    evaluator = Evaluator(point, steps)
    try:
        for variable in statement.variables:
            term = variable.term
            if term.name not in point:
                return Outcome.EXCLUDED
            if not _fits(point[term.name], term.kind, [evaluator.value(length) for length in term.shape]):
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
    return not term.free and not term.shape and term.op != "num" and Evaluator({}).value(term) is term
