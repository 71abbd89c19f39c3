"""The record of points tried. Searches and solvers only propose; a point counts once it is replayed here."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction

from ...spec.language.core.statement import Statement
from ...spec.language.core.table import CannotTell, Undefined
from ...spec.language.core.terms import Term, make, num
from ...spec.language.meaning.evaluate import DEFAULT_STEPS, Point, Settle, Value, evaluate, unsettled
from ...spec.language.meaning.replay import Outcome, replay
from ..kernel.evaluations import Evaluations
from ..toolkit.scheduler import Session
from ..toolkit.unknowns import entry_variable
from .sampler import Sampler

_MAX_MODEL_ENTRIES = 20_000


class WitnessFound(BaseException):
    """Ends every search and proof attempt at once. Not an `Exception`, so that nothing swallows it."""


class Ledger:
    """A statement with functions needs a `session`, in which the search proves what cannot be computed."""

    def __init__(self, statement: Statement, session: Session | None = None) -> None:
        self.statement, self.session = statement, session
        self.evaluations = Evaluations(session.checker) if session else None
        self.stops_at = {Outcome.FALSE, Outcome.UNDEFINED}
        self.witnesses: dict[Outcome, Point] = {}  # the first of each kind
        self.finders: dict[str, None] = {}  # the routes that found one
        self.valid: list[Point] = []  # distinct points that meet the assumptions
        self.held: list[Point] = []  # those of them where `show` is true
        self.passed: Counter[str] = Counter()  # how many of those each route found
        self.samplers: dict[tuple[Term, ...], Sampler] = {}  # by their facts, for later stages to use again
        self._outcomes: dict[tuple[Value, ...], tuple[Outcome, int]] = {}  # with the steps allowed

    @property
    def settle(self) -> Settle:
        return self.evaluations or unsettled

    def about(self, statement: Statement) -> "Ledger":
        """An empty ledger for another statement, which shares the proved values."""
        other = Ledger(statement, self.session)
        other.evaluations = self.evaluations
        return other

    def offer(self, point: Point, route: str, steps: int = DEFAULT_STEPS) -> Outcome:
        """Replay a point of exact values and record it. Raises `WitnessFound` if it is a wanted witness."""
        key = tuple(point.get(variable.term.name) for variable in self.statement.variables)
        outcome, spent = self._outcomes.get(key, (Outcome.UNCLEAR, -1))
        if outcome in (Outcome.UNCLEAR, Outcome.UNDECIDED) and (
            steps > spent or self.evaluations
        ):  # more may be proved
            was_valid, outcome = outcome.is_valid, replay(self.statement, point, steps, self.settle)
            self._outcomes[key] = outcome, steps
            if outcome.is_valid and not was_valid:
                self.valid.append(dict(point))
            if outcome is Outcome.HOLDS:
                self.held.append(dict(point))
                self.passed[route] += 1
        if outcome.is_witness:
            self.witnesses.setdefault(outcome, dict(point))
            self.finders[route] = None
            if outcome in self.stops_at:
                raise WitnessFound
        return outcome

    def offer_model(self, model: Mapping[Term, Value], route: str) -> Outcome:
        point = point_from_model(self.statement, model)
        return Outcome.EXCLUDED if point is None else self.offer(point, route)


def point_from_model(statement: Statement, model: Mapping[Term, Value]) -> Point | None:
    """The point that a model describes, with 0 for whatever it leaves open. None if its sizes are unusable."""
    if any(variable.term.kind == "function" for variable in statement.variables):
        return None
    point: dict[str, Value] = {}

    def value(term: Term, lengths: list[int], places: tuple[int, ...]) -> Value:
        if len(places) < len(lengths):
            return tuple(value(term, lengths, (*places, place)) for place in range(lengths[len(places)]))
        names = [entry_variable(term, places), make("index", term, *map(num, places))] if places else [term]
        return next((model[name] for name in names if name in model), False if term.kind == "bool" else Fraction(0))

    for variable in statement.variables:
        term = variable.term
        try:
            lengths = [evaluate(length, point) for length in term.shape]
        except (Undefined, CannotTell):
            return None
        if not all(
            isinstance(length, Fraction) and length > 0 and length ** len(lengths) <= _MAX_MODEL_ENTRIES
            for length in lengths
        ):
            return None
        point[term.name] = (
            model.get(term, Fraction(1)) if variable.is_size else value(term, [int(n) for n in lengths], ())
        )
    return point
