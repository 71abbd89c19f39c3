"""Getting the theorems that the evaluator needs at a point: guess each value, and ask the provers for it."""

import math
from collections.abc import Callable

from ....spec.language.core.statement import Statement
from ....spec.language.core.table import CannotTell, Undefined
from ....spec.language.core.terms import Term
from ....spec.language.meaning.evaluate import Point
from ....spec.language.meaning.replay import Outcome, replay
from ...kernel.evaluations import Evaluation, Evaluations
from ...kernel.statements import evaluation
from ...toolkit.budget import Deadline
from ...toolkit.scheduler import Context, Session
from .guesses import Guesses

_HOPELESS = math.inf  # no method wanted more time


class Settler:
    def __init__(self, session: Session, evaluations: Evaluations) -> None:
        self._session, self._evaluations = session, evaluations
        self.guesses = Guesses(Deadline(0), session)
        self._tried: dict[Term, float] = {}  # with the seconds that did not suffice

    def guessed(self, statement: Statement, point: Point, deadline: Deadline) -> Outcome:
        """What the point would come to, were the guesses proved. A term that has resisted proof stays open."""
        self.guesses.deadline = deadline

        def guess(term: Term) -> Term:
            if self._tried.get(term, 0) == _HOPELESS:
                raise CannotTell("its value has no proof")
            return self.guesses(term)

        return replay(statement, point, settle=guess)

    def proved(self, statement: Statement, point: Point, deadline: Deadline, seconds: float) -> Outcome:
        """What it comes to, with so many seconds for each proof."""
        self.guesses.deadline = deadline
        return replay(statement, point, settle=self._proving(deadline, seconds))

    def _proving(self, deadline: Deadline, seconds: float) -> Callable[[Term], Term]:
        def settle(term: Term) -> Term:
            if self._evaluations.get(term) is None and self._tried.get(term, 0) < 0.8 * seconds:
                self._prove(term, deadline.within(seconds))
                deadline.check()
            return self._evaluations(term)

        return settle

    def _prove(self, term: Term, deadline: Deadline) -> None:
        value: Term | None
        try:
            value = self.guesses(term)
        except Undefined:
            value = None
        seconds, context = deadline.left, Context(self._session, deadline)
        self._session.open_goals = set()
        if seconds and (proof := context.prove(evaluation(term, value))):
            self._evaluations.add(Evaluation(term, value, proof))
        else:
            self._tried[term] = seconds if context.wants_more_time or not seconds else _HOPELESS
