"""Which kind of operator goes first: those that give arrays, since the numbers are functions of them."""

from .....spec.language.core.terms import operators
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.scheduler import Context
from ....toolkit.steps import axiom, follows
from ....toolkit.tautologies import by_tautology
from .. import FUNCTIONS
from ..methods import by_logic, is_compound
from . import blocks, extremes, powers, radius, ranks, roots
from .known import ALGEBRA, parts_with

_PLAIN_SHARE = 0.1
_STAGES = (
    ({"matrix_power"}, powers.prove),
    ({"vstack", "hstack"}, blocks.prove),
    ({"sqrtm"}, roots.prove),
    ({"rank"}, ranks.prove),
    ({"spectral_radius"}, radius.prove),
    ({"eigmin", "eigmax", "spectral_norm"}, extremes.prove),
)


def prove(goal: Goal, context: Context) -> Proof | None:
    laws = [axiom("definite", fact.args[0]) for fact in parts_with(("pd",), *goal.terms)]
    if laws and (proof := by_tautology(goal.assuming(*(law.goal.conclusion for law in laws)), context.forms)):
        return follows(goal, *laws, proof)
    if is_compound(goal.conclusion):
        return by_logic(goal, context)
    if operators(goal.conclusion).isdisjoint(FUNCTIONS):  # as in most guards
        plain = Goal(tuple(fact for fact in goal.assumptions if operators(fact).isdisjoint(FUNCTIONS)), goal.conclusion)
        if (proof := context.prove(plain, _PLAIN_SHARE * context.left, only=ALGEBRA)) is not None:
            return follows(goal, proof)
    method = next((method for ops, method in _STAGES if parts_with(ops, *goal.terms)), powers.prove)
    return method(goal, context)
