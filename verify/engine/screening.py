"""A quick look for a counterexample, in a worker. It chooses what to try to prove, and decides nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

from ...spec.language.core.binders import restart_fresh_names
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import Term
from ...spec.language.meaning.evaluate import Point
from ...spec.language.meaning.replay import replay
from .. import search
from ..provers import METHODS
from ..search.points import Ledger, WitnessFound
from ..toolkit.budget import Deadline, OutOfTime, interrupting
from ..toolkit.library import library_lemma
from ..toolkit.oracle import Oracle
from ..toolkit.scheduler import Session

Impression = Literal["fails", "passes", "unclear"]

_GRACE = 0.3
_SECONDS_FOR_EACH = 0.4


def screen(job: tuple[Statement, float], report: Callable[[Impression], None]) -> Impression:
    statement, seconds = job
    restart_fresh_names()
    ledger = _look(_ledger(statement), Deadline(seconds))
    return "fails" if ledger.witnesses else "passes" if ledger.held else "unclear"


def survivors(
    job: tuple[Statement, Sequence[Term], Point | None, float, int], report: Callable[[list[int]], None]
) -> list[int]:
    """The places of the first few conclusions that fail nowhere. Each counterexample is tried on those that follow."""
    statement, conclusions, witness, seconds, wanted = job
    restart_fresh_names()
    deadline, shared = Deadline(seconds), _ledger(statement)
    points = [witness] if witness is not None else list(_look(shared, deadline).witnesses.values())
    found: list[int] = []
    for place, conclusion in enumerate(conclusions):
        if not deadline.left or len(found) == wanted:
            break
        other = replace(statement, show=conclusion)
        if conclusion.kind != "bool" or any(replay(other, point).is_witness for point in reversed(points)):
            continue
        ledger = _look(shared.about(other), deadline.within(_SECONDS_FOR_EACH))
        points += ledger.witnesses.values()
        if not ledger.witnesses:
            found.append(place)
            report(found)
    return found


def _ledger(statement: Statement) -> Ledger:
    return Ledger(statement, Session(METHODS, oracle=Oracle({}, library_lemma)) if statement.has_functions else None)


def _look(ledger: Ledger, deadline: Deadline) -> Ledger:
    with suppress(WitnessFound, OutOfTime), interrupting(deadline.left + _GRACE):
        for seed in range(1 if ledger.statement.has_functions else 2):
            search.quick_search(ledger, deadline, seed)
    return ledger
