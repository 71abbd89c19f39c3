"""Finding the case splits for the kernel's `tautology` rule, by DPLL with backjumping. A theory may add lemmas."""

from collections.abc import Callable, Iterable, Sequence

from ...spec.language.core.algebra import not_
from ...spec.language.core.terms import Term
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.proof import Argument, Proof
from ..kernel.rules import consequences

Reasons = int  # a set of formulas and cases, with one bit for each
Value = tuple[bool | None, Reasons]

_UNDECIDED: Value = None, 0


class Branch:
    """Unit propagation as the kernel does it, which also records the reasons for each conclusion."""

    def __init__(self, formulas: Iterable[tuple[Term, Reasons]], parent: "Branch | None" = None) -> None:
        self.values: dict[Term, Value] = dict(parent.values) if parent else {}
        self.open: dict[Term, Reasons] = {}
        self.conflict: Reasons | None = None
        waiting, count = [*(parent.open.items() if parent else ()), *formulas], -1
        while count < len(self.values) and self.conflict is None:
            count, self.open = len(self.values), {}
            self._memo: dict[Term, Value] = {}
            for formula, reasons in waiting:
                self._force(formula, reasons)
            waiting = list(self.open.items())

    def truth(self, formula: Term) -> bool | None:
        return self._value(formula)[0]

    def undecided(self, formula: Term) -> list[Term]:
        """The parts of a conjunction or disjunction that have no value yet."""
        return [part for part in formula.args if self.truth(part) is None]

    def _value(self, formula: Term) -> Value:
        op = formula.op
        if op == "not":
            truth, reasons = self._value(formula.args[0])
            return None if truth is None else not truth, reasons
        if op != "and" and op != "or":
            return (formula.data, 0) if op == "bool" else self.values.get(formula, _UNDECIDED)
        if (value := self._memo.get(formula)) is None:
            deciding = op == "or"
            truth, reasons = not deciding, 0
            for part in formula.args:
                own, others = self._value(part)
                if own is deciding:
                    truth, reasons = own, others
                    break
                truth, reasons = None if own is None else truth, reasons | others
            value = self._memo[formula] = truth, reasons
        return value

    def _force(self, formula: Term, reasons: Reasons) -> None:
        truth, others = self._value(formula)
        if truth or self.conflict is not None:
            return
        if truth is False:
            self.conflict = reasons | others
        elif formula.op == "and":
            for part in formula.args:
                self._force(part, reasons)
        elif formula.op != "or":
            self.values[formula.args[0] if formula.op == "not" else formula] = formula.op != "not", reasons
        elif len(alive := [part for part in formula.args if self.truth(part) is not False]) == 1:
            for part in formula.args:
                reasons |= 0 if part is alive[0] else self._value(part)[1]
            self._force(alive[0], reasons)
        else:
            self.open.setdefault(formula, reasons)


# Given a branch and its open disjunctions: a lemma that refutes it, a case to try first, or None to give up.
Theory = Callable[[Branch, Sequence[Term]], Proof | Term | None]


def first_case(branch: Branch, disjunctions: Sequence[Term]) -> Term | None:
    """The theory that knows nothing: a literal of the first disjunction."""
    for formula in disjunctions:
        while formula.op in ("and", "or"):
            formula = branch.undecided(formula)[0]
        return formula
    return None


def by_tautology(goal: Goal, forms: NormalForms, max_splits: int = 300) -> Proof | None:
    """A proof by propositional logic on normal forms alone, if there is one with so few splits."""
    found = _Search(goal, (), first_case, forms, max_splits).refutation()
    return None if found is None else Proof(goal, "tautology", (found[0],))


def by_cases(
    goal: Goal, lemmas: Sequence[Proof], theory: Theory, forms: NormalForms, max_splits: int = 2000
) -> Proof | None:
    """A proof by propositional logic from the lemmas and what the theory adds. It holds only those that it needs."""
    search = _Search(goal, lemmas, theory, forms, max_splits)
    if (found := search.refutation()) is None:
        return None
    cases, reasons = found
    needed = Goal(tuple(fact for fact, bit in search.assumptions if bit & reasons), goal.conclusion)
    premises = [lemma for lemma, bit in search.lemmas if bit & reasons]
    known = consequences(needed.assumptions, (premise.goal for premise in premises))
    logic = Proof(Goal(tuple(known), goal.conclusion), "tautology", (cases,))
    return Proof(goal, "cut", (), (Proof(needed, "cut", (), (*premises, logic)) if premises else logic,))


class _Search:
    def __init__(self, goal: Goal, lemmas: Sequence[Proof], theory: Theory, forms: NormalForms, splits: int) -> None:
        self._theory, self._forms, self._splits_left = theory, forms, splits
        self._formulas = [(forms.formula(not_(goal.conclusion)), 0)]
        self._learnt: set[Term] = set()  # these propagate, but are not worth a split
        self._last_bit = 1
        self.assumptions = [(fact, self._add(fact)) for fact in goal.assumptions]
        self.lemmas = [(lemma, self._add(lemma.goal.formula)) for lemma in lemmas]

    def refutation(self) -> tuple[Argument, Reasons] | None:
        """A tree of cases, and what it rests on."""
        return self._refute(Branch(self._formulas))

    def _new_bit(self) -> Reasons:
        self._last_bit <<= 1
        return self._last_bit

    def _add(self, formula: Term) -> Reasons:
        self._formulas.append((self._forms.formula(formula), self._new_bit()))
        return self._last_bit

    def _refute(self, branch: Branch) -> tuple[Argument, Reasons] | None:
        if branch.conflict is not None:
            return (), branch.conflict
        self._splits_left -= 1
        if self._splits_left < 0:
            return None
        advice = self._theory(branch, [formula for formula in branch.open if formula not in self._learnt])
        if isinstance(advice, Proof):
            self.lemmas.append((advice, self._add(advice.goal.formula)))
            self._learnt.add(self._formulas[-1][0])
            conflict = Branch(self._formulas[-1:], branch).conflict
            return None if conflict is None else ((), conflict)
        return None if advice is None else self._split(branch, advice)

    def _split(self, branch: Branch, case: Term) -> tuple[Argument, Reasons] | None:
        trees, reasons, bit, seen = [], 0, self._new_bit(), len(self._formulas)
        for truth in (True, False):
            found = self._refute(Branch([(self._forms.formula(case, truth), bit), *self._formulas[seen:]], branch))
            if found is None or not found[1] & bit:
                return found
            trees.append(found[0])
            reasons |= found[1]
        return (case, *trees), reasons & ~bit
