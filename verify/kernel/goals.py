"""Goals, and the one place where a statement becomes goals."""

from dataclasses import dataclass
from functools import cached_property

from ...spec.language.core.algebra import and_, conjuncts, fold, implies, substitute
from ...spec.language.core.statement import Citation, Statement
from ...spec.language.core.terms import FALSE, Operand, Term, operators, variables
from ...spec.language.core.totality import Totality


@dataclass(frozen=True)
class Goal:
    """For all values of the free variables, the assumptions imply the conclusion.

    Terms are total and logic is classical. An undefined operation such as `1/0`, `log(-1)` or `x[-1]`
    has a value about which nothing is known, so a rule like `x/x = 1` needs `x != 0` to be proved.
    A claim's own guards are among the assumptions, and so is `n >= 1` for each size.
    """

    assumptions: tuple[Term, ...]
    conclusion: Term

    def __post_init__(self) -> None:
        object.__setattr__(self, "assumptions", conjuncts(and_(*self.assumptions)))

    @property
    def terms(self) -> tuple[Term, ...]:
        return (*self.assumptions, self.conclusion)

    @cached_property
    def operators(self) -> frozenset[str]:
        return operators(*self.terms)

    @cached_property
    def variables(self) -> list[Term]:
        return variables(*self.terms)

    def showing(self, conclusion: Term) -> "Goal":
        return Goal(self.assumptions, conclusion)

    def assuming(self, *facts: Term) -> "Goal":
        return Goal((*self.assumptions, *facts), self.conclusion)

    def where(self, values: dict[Term, Operand]) -> "Goal":
        """The instance with `values` put for variables."""
        return Goal(tuple(substitute(part, values) for part in self.assumptions), substitute(self.conclusion, values))

    def __str__(self) -> str:
        given = ", ".join(map(repr, self.assumptions))
        return f"{self.conclusion!r}, given {given}" if given else repr(self.conclusion)


@dataclass(frozen=True)
class Obligation:
    goal: Goal
    is_guard: bool  # it says that a part of `show` is defined


def assumed(statement: Statement) -> tuple[Term, ...]:
    """Total formulas that hold exactly where the types and assumptions are met."""
    totality = Totality(statement.ranges)
    return conjuncts(and_(*map(totality.true, statement.premises)))


def contradiction(statement: Statement) -> Goal:
    """The goal whose proof makes the statement vacuous."""
    return Goal(assumed(statement), FALSE)


def obligations(statement: Statement, facts: tuple[Term, ...] = ()) -> list[Obligation]:
    """Goals that together say that the statement is true. `facts` are already known to hold."""
    base = (*assumed(statement), *facts)
    found: dict[Term, Obligation] = {}
    for guards, part in Totality(statement.ranges).obligations(statement.show):
        for number, guard in enumerate(guards):
            found.setdefault(guard, Obligation(Goal((*base, *guards[:number]), guard), is_guard=True))
        found.setdefault(part, Obligation(Goal((*base, *guards), part), is_guard=False))
    return list(found.values())


def instance(citation: Citation, user: Statement) -> tuple[Term, Term]:
    """What a cited statement needs at the cited values, and what it gives if that is met.

    A proved statement holds for all values of its variables, so it does not matter whether the cited
    values are defined. Inside a loop each index has its own need, which stays in the second formula.
    """
    cited, total = citation.statement, Totality(user.ranges).total
    values = {variable: total(value) for variable, value in citation.values}
    need = substitute(and_(*assumed(cited)), values)
    gift = substitute(Totality(cited.ranges).true(cited.show), values)
    if not citation.loops:
        return need, gift
    fact = implies(need, gift)
    for loop in reversed(citation.loops):
        fact = fold("all", loop.index, total(loop.start), total(loop.stop), implies(total(loop.keep), fact))
    return and_(), fact
