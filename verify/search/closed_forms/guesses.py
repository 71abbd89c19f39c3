"""The values of closed terms that speak of infinitely many values: guesses, for the provers to confirm."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product

from ....spec.language.core.algebra import build, conjuncts
from ....spec.language.core.binders import close_diff, fresh, replace
from ....spec.language.core.functions import signature
from ....spec.language.core.laws import LAWS
from ....spec.language.core.operators.chance import OVER_OUTCOMES
from ....spec.language.core.ranges import Ranges
from ....spec.language.core.table import CannotTell, Undefined
from ....spec.language.core.terms import FALSE, TRANSCENDENTAL, TRUE, ZERO, Term, make, num, subterms
from ....spec.language.core.totality import Totality
from ....spec.language.meaning.evaluate import Evaluator, Value, value_term
from ...toolkit.budget import Deadline
from ...toolkit.scheduler import Context, Session
from . import numerics
from .estimates import Estimator, estimate
from .numerics import Rough, flat, shape_of, shaped, simple

_LATE_INDEX = 19
_STATEMENTS = frozenset({*LAWS, "surely", "independent", "independent_parts", "iid", "same_law"})
_SLOW = TRANSCENDENTAL | {"div", "sqrt", "pow", "factorial", "binomial"}
_WORKED_OUT = OVER_OUTCOMES | {"integral", "tends_to_infinity"}


def exact(value: Rough, error: float = numerics.NOISE) -> Value:
    """The simple rationals that the floats seem to be. Raises `CannotTell`."""
    entries = [simple(x, error) for x in flat(value)]
    if None in entries:
        raise CannotTell("a value is no simple fraction")
    return shaped(entries, shape_of(value))


def surd(x: float, error: float) -> Term | None:
    """The root of a quadratic with small whole coefficients that `x` seems to be."""
    for a, b in product(range(1, 5), (0, -1, 1, -2, 2, -3, 3, -4, 4)):
        c = round(rest := -(a * x + b) * x)
        if abs(rest - c) < error and 0 < (square := b * b - 4 * a * c) < 200:
            return ((1 if 2 * a * x + b > 0 else -1) * build("sqrt", square) - b) / (2 * a)
    return None


def deciding_point(quantifier: Term, check: Callable[[], None] = lambda: None) -> Term:
    """A simple value that seems to meet an `exists`, or to break a `forall` or `all_from`. Raises `CannotTell`."""
    estimator, function = Estimator(is_careful=True, check=check), quantifier.args[0]

    def points() -> Iterator[Rough]:
        if quantifier.op == "all_from":
            yield from (estimate(quantifier.args[1]) + offset for offset in range(2 * _LATE_INDEX))
        elif signature(function)[0].kind != "bool":
            yield from estimator.points(function, {})()
            yield estimator.optimum(quantifier, {})().point

    with suppress(*numerics.UNDEFINED):
        margin = estimator.code(function)()
        for point in points():
            if point is not None and (margin(point) > 0) == (quantifier.op == "exists"):
                return value_term(exact(point, 1e-5))
    raise CannotTell("no probe decides it")


class Guesses:
    """A `Settle` that proves nothing, and so may only choose what to prove."""

    def __init__(self, deadline: Deadline, session: Session | None = None) -> None:
        self.deadline, self._session = deadline, session
        self._known: dict[Term, Term | Exception] = {}

    def __call__(self, term: Term) -> Term:
        if term not in self._known:
            try:
                self._known[term] = self._guess(term)
            except (CannotTell, Undefined) as error:
                self._known[term] = error
        if isinstance(found := self._known[term], Exception):
            raise found
        return found

    def value(self, term: Term) -> Value:
        return Evaluator({}, settle=self).value(term)

    def _worked_out(self, term: Term, session: Session) -> Term:
        """From the provers. A statement about chance that they cannot prove is taken for false."""
        totality, context = Totality(Ranges()), Context(session, self.deadline)

        def value(total: Term) -> Value:
            return Evaluator({}, settle=self._estimated).value(context.worked_out(total))

        if not all(map(value, conjuncts(totality.defined(term)))):
            raise Undefined("it seems to have no value")
        return value_term(value(totality.total(term)))

    def _estimated(self, term: Term) -> Term:
        if term.op in _STATEMENTS:
            return FALSE
        if term.op == "integral" or term.op in OVER_OUTCOMES:
            raise CannotTell("no closed form was found for a value")
        return self._by_floats(term)

    def _guess(self, term: Term) -> Term:
        return self._worked_out(term, self._session) if self._session and _has_formulas(term) else self._by_floats(term)

    def _by_floats(self, term: Term) -> Term:
        try:
            rough = estimate(term, is_careful=True, check=self.deadline.check)
        except OverflowError as error:
            raise CannotTell("a value is too large") from error
        except numerics.UNDEFINED as error:
            raise Undefined("it seems to have no value") from error
        if term.kind == "bool":
            return TRUE if rough > 0 else FALSE
        ways: list[Callable[[], Value]] = [lambda: self._computed(term, rough), lambda: exact(rough, 1e-7)]
        for way in ways:
            with suppress(Undefined, CannotTell, *numerics.UNDEFINED):
                return value_term(way())
        raise CannotTell("no closed form was found for a value")

    def _computed(self, term: Term, rough: Rough) -> Value:
        """By the rules of differentiation, or as a value that the function takes."""
        term = term.args[0] if term.op == "attained" else term
        if term.op == "grad":
            return self._gradient(term.args[0], term.args[1], shape_of(rough))
        if term.op == "limit":
            late = [self.value(make("apply", term.args[0], num(_LATE_INDEX + k))) for k in range(2)]
            if late[0] != late[1]:
                raise CannotTell("the sequence still moves")
            return late[0]
        if signature(term.args[0])[0].kind == "bool" or not (best := Estimator().optimum(term, {})()).is_attained:
            raise CannotTell("the extreme is not attained")
        return self.value(make("apply", term.args[0], value_term(exact(best.point))))

    def _gradient(self, function: Term, point: Term, shape: numerics.Shape) -> Value:
        if function.op != "function" or (body := _written_out(function.args[1])).has_functions:
            raise CannotTell("the rules do not reach it")
        step, slopes = fresh("h"), []
        for axis in numerics.directions(shape)[: len(flat(numerics.directions(shape)[0]))]:
            offset = make("scale", step, value_term(exact(axis))) if shape else step
            along = replace(body, {function.args[0]: make("add", point, offset)})
            slopes.append(self.value(close_diff(step, ZERO, along)))
        return shaped(slopes, shape)


def _written_out(term: Term) -> Term:
    """With each closed form that is applied put in its place."""
    return Totality(Ranges()).total(term) if term.has_functions else term


def _has_formulas(term: Term) -> bool:
    """Whether its value is better worked out than estimated, as that of a geometric or piecewise sequence is not."""
    parts = list(subterms(term, into_binders=True))
    is_slow = any(x.op in _SLOW and x.args[x.op == "div"].free and x.args[x.op == "div"].op != "pow" for x in parts)
    return any(
        x.op in _WORKED_OUT or (x.op == "limit" and (is_slow or x.args[0].args[0].kind == "real")) for x in parts
    )
