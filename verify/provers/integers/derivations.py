"""Proofs that are put together only if they are needed, and steps that the methods of this family share.

A search for an induction settles many goals that it then throws away, and offers the solver many facts that it ignores.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import TRUE, Operand, Term, as_term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.steps import axiom, follows, instance, map_steps, told
from ...toolkit.unknowns import unknown

TRIVIAL = Proof(Goal((), TRUE), "cut")


@dataclass(frozen=True, eq=False)
class _Deferred(Proof):
    derive: Callable[[], Proof] = lambda: TRIVIAL


def deferred(goal: Goal, derive: Callable[[], Proof]) -> Proof:
    """A step for a goal that follows from what `derive` will give. `carried_out` calls that."""
    return _Deferred(goal, "deferred", derive=derive)


def carried_out(proof: Proof) -> Proof:
    done: dict[Proof, Proof] = {}

    def expand(step: Proof) -> Proof:
        if not isinstance(step, _Deferred):
            return step
        derived = follows(step.goal, map_steps(step.derive(), expand, done))
        return told(derived, step.method, *step.steps) if step.method else derived

    return map_steps(proof, expand, done)


def reworded(goal: Goal, proof: Proof, *facts: Proof) -> Proof:
    """The goal, from a proof that says the same up to normal forms, and may also assume what the facts show."""
    informed = goal.assuming(*(fact.goal.conclusion for fact in facts))
    return follows(goal, *facts, proof if proof.goal.covers(informed) else Proof(informed, "normal_form", (), (proof,)))


def equal_holes(pattern: Term, values: Mapping[Term, tuple[Operand, Operand]]) -> Proof:
    """That the pattern has one value, whichever of two equal terms fills each hole."""
    before, after = (tuple((hole, as_term(pair[side])) for hole, pair in values.items()) for side in (0, 1))
    return axiom("congruence", pattern, before, after)


def equivalent(known: Term, wanted: Term) -> Proof:
    """That one formula and `eq(known, wanted)` give the other, however large they are."""
    p, q = unknown("known", "bool"), unknown("wanted", "bool")
    return instance(follows(Goal((eq(p, q), p), q)), {p: known, q: wanted})
