"""The one place where a claim's statement becomes a goal."""

from collections.abc import Iterable
from dataclasses import dataclass

from ...spec.language.core.algebra import and_, conjuncts, eq, not_
from ...spec.language.core.ranges import Ranges
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import FALSE, TRUE, Term
from ...spec.language.core.totality import Totality
from .goals import Goal


@dataclass(frozen=True)
class Obligation:
    goal: Goal
    is_guard: bool  # it says that a part of `show` is defined


def truth(statement: Statement) -> Goal:
    """The goal whose proof makes the statement true."""
    return Goal(assumed(statement), and_(*(part.goal.conclusion for part in obligations(statement))))


def truth_up_to(statement: Statement, sizes: Iterable[Term], limit: int) -> Goal:
    """The goal whose proof makes the statement true wherever none of the sizes is above the limit."""
    return truth(statement).assuming(*(size <= limit for size in sizes))


def contradiction(statement: Statement) -> Goal:
    """The goal whose proof makes the statement vacuous."""
    return Goal(assumed(statement), FALSE)


def evaluation(term: Term, value: Term | None) -> Goal:
    """The goal whose proof gives a partial term without variables this value, or with None makes it undefined."""
    totality = Totality(Ranges())
    if value is None:
        return Goal((), not_(totality.defined(term)))
    if value is TRUE:
        return Goal((), totality.true(term))
    return Goal((), and_(totality.defined(term), eq(totality.total(term), value)))


def assumed(statement: Statement) -> tuple[Term, ...]:
    """Total formulas that hold exactly where the types and assumptions are met."""
    totality = Totality(statement.ranges)
    return conjuncts(and_(*map(totality.true, statement.premises)))


def obligations(statement: Statement, facts: tuple[Term, ...] = ()) -> list[Obligation]:
    """`truth` in parts, each of which may assume its guards. `facts` are already known to hold."""
    base = (*assumed(statement), *facts)
    found: dict[Term, Obligation] = {}
    for guards, part in Totality(statement.ranges).obligations(statement.show):
        for number, guard in enumerate(guards):
            found.setdefault(guard, Obligation(Goal((*base, *guards[:number]), guard), is_guard=True))
        found.setdefault(part, Obligation(Goal((*base, *guards), part), is_guard=False))
    return list(found.values())
