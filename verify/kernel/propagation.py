"""Unit propagation on formulas in negation normal form."""

from collections.abc import Iterable

from ...spec.language.core.terms import Term


class Assignment:
    """What some formulas force: truth values for atoms, and the disjunctions that are still open."""

    def __init__(self) -> None:
        self.values: dict[Term, bool] = {}
        self.open: list[Term] = []
        self.is_refuted = False

    def adding(self, formulas: Iterable[Term]) -> "Assignment":
        """A copy in which the formulas hold too."""
        other = Assignment()
        other.values, other.open, other.is_refuted = dict(self.values), [*formulas, *self.open], self.is_refuted
        count = -1
        while count < len(other.values) and not other.is_refuted:
            count, waiting, other.open = len(other.values), other.open, []
            memo: dict[Term, bool | None] = {}  # one that is stale only delays a conclusion to the next round
            for formula in dict.fromkeys(waiting):
                other._force(formula, memo)
        return other

    def value(self, formula: Term, memo: dict[Term, bool | None]) -> bool | None:
        if formula.op == "bool":
            return bool(formula.data)
        if formula.op == "not":
            value = self.values.get(formula.args[0])
            return None if value is None else not value
        if formula.op not in ("and", "or"):
            return self.values.get(formula)
        if formula not in memo:
            values, deciding = [self.value(arg, memo) for arg in formula.args], formula.op == "or"
            memo[formula] = deciding if deciding in values else None if None in values else not deciding
        return memo[formula]

    def _force(self, formula: Term, memo: dict[Term, bool | None]) -> None:
        if (value := self.value(formula, memo)) is not None:
            self.is_refuted |= not value
        elif formula.op == "and":
            for arg in formula.args:
                self._force(arg, memo)
        elif formula.op != "or":
            self.values[formula.args[0] if formula.op == "not" else formula] = formula.op != "not"
        elif len(alive := [arg for arg in formula.args if self.value(arg, memo) is not False]) == 1:
            self._force(alive[0], memo)
        else:
            self.open.append(formula)
