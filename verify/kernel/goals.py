"""Goals: what a proof is a proof of."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from ...spec.language.core.algebra import and_, conjuncts, implies, substitute
from ...spec.language.core.terms import FALSE, Operand, Term, operators, variables


@dataclass(frozen=True)
class Goal:
    """For all values of the free variables, the assumptions imply the conclusion.

    Terms are total and logic is classical. An undefined operation such as `1/0`, `log(-1)` or `x[-1]`
    is 0, so a rule like `x/x = 1` needs `x != 0` to be proved. An array of negative length has no entries.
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

    @cached_property
    def has_functions(self) -> bool:
        return any(term.has_functions for term in self.terms)

    @property
    def formula(self) -> Term:
        return implies(and_(*self.assumptions), self.conclusion)

    def showing(self, conclusion: Term) -> "Goal":
        return Goal(self.assumptions, conclusion)

    def assuming(self, *facts: Term) -> "Goal":
        return Goal((*self.assumptions, *facts), self.conclusion)

    def where(self, values: Mapping[Term, Operand]) -> "Goal":
        """The instance with `values` put for variables."""
        return Goal(tuple(substitute(part, values) for part in self.assumptions), substitute(self.conclusion, values))

    def covers(self, other: "Goal") -> bool:
        """Whether `other` is this goal, perhaps with more assumptions."""
        assumed = other.assumptions == (FALSE,) or set(self.assumptions) <= set(other.assumptions)
        return assumed and self.conclusion is other.conclusion

    def __str__(self) -> str:
        given = ", ".join(map(repr, self.assumptions))
        return f"{self.conclusion!r}, given {given}" if given else repr(self.conclusion)
