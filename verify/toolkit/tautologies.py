"""Finding the case splits for the kernel's `tautology` rule, by DPLL."""

from ...spec.language.core.algebra import not_
from ...spec.language.core.terms import Term
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.proof import Argument, Proof
from ..kernel.propagation import Assignment


class _GiveUp(Exception):
    pass


def by_tautology(goal: Goal, forms: NormalForms, max_splits: int = 300) -> Proof | None:
    """A proof by propositional logic on normal forms alone, if there is one with so few splits."""
    splits = 0

    def refute(assignment: Assignment) -> Argument:
        nonlocal splits
        if assignment.is_refuted:
            return ()
        splits += 1
        if not assignment.open or splits > max_splits:
            raise _GiveUp
        case = undecided_atom(assignment)
        return (case, *(refute(assignment.adding([forms.formula(case, truth)])) for truth in (True, False)))

    try:
        cases = refute(Assignment().adding(map(forms.formula, (not_(goal.conclusion), *goal.assumptions))))
    except _GiveUp:
        return None
    return Proof(goal, "tautology", (cases,))


def undecided_atom(assignment: Assignment) -> Term:
    """An atom of the first disjunction that is still open."""
    formula, memo = assignment.open[0], dict[Term, bool | None]()
    while formula.op in ("and", "or", "not"):
        formula = next(arg for arg in formula.args if assignment.value(arg, memo) is None)
    return formula
