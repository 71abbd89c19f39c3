"""Reading a goal about integers as one about reals, for which solvers have a complete method."""

from ....spec.language.core.algebra import add, eq, or_
from ....spec.language.core.terms import BINDERS, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import compares_integers, is_linear
from ...toolkit.sequents import hence
from ...toolkit.steps import follows, instance
from ...toolkit.unknowns import unknown
from .parts import ROUNDING, parts_of

_NEED_INTEGERS = ROUNDING | BINDERS | {"index", "factorial", "binomial"}


def over_the_reals(goal: Goal) -> Goal:
    """A goal that implies this scalar one, with real variables for integers. Compared integers keep their gap."""
    if goal.operators & _NEED_INTEGERS:
        return goal
    assumptions = [a.args[0] + 1 <= a.args[1] if a.op == "lt" and is_linear(a) else a for a in goal.assumptions]
    return Goal((*assumptions, *_gaps(goal)), goal.conclusion).where(dict(_reals(goal)))


def from_the_reals(goal: Goal, proof: Proof) -> Proof:
    """From a proof with the variables of `over_the_reals(goal)`, one with the goal's own that assumes no gap."""
    used = set(proof.goal.variables)
    special = instance(proof, {real: x for x, real in _reals(goal).items() if real in used})
    gaps = (follows(Goal((), gap)) for gap in _gaps(goal) if gap in special.goal.assumptions)
    return hence(special.goal.conclusion, *gaps, special)


def apart(difference: Term) -> Term:
    """What is true of an integer."""
    return or_(difference <= -1, eq(difference, 0), difference >= 1)


def _reals(goal: Goal) -> dict[Term, Term]:
    if goal.operators & _NEED_INTEGERS:
        return {}
    taken = {variable.name for variable in goal.variables if variable.kind != "int"}
    return {x: unknown(x.name) for x in goal.variables if x.kind == "int" and not x.shape and x.name not in taken}


def _gaps(goal: Goal) -> list[Term]:
    inner = [term for term in goal.terms if term is goal.conclusion or not is_linear(term)]
    return [apart(add(x.args[0], -x.args[1])) for x in parts_of(inner, "lt", "le", "eq") if compares_integers(x)]
