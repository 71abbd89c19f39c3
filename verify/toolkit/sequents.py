"""Forward steps that assume no more than their premises do, so that a proof says which facts it needs."""

from collections.abc import Callable, Mapping

from ...spec.language.core.algebra import and_, conjuncts, eq, implies, ite, or_
from ...spec.language.core.terms import Operand, Term, as_term
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .steps import axiom, follows, instance
from .unknowns import unknown


def assumed(fact: Term) -> Proof:
    return Proof(Goal((fact,), fact), "cut")


def hence(claim: Term, *premises: Proof) -> Proof:
    """A routine consequence of the premises. It assumes what they assume and no earlier one shows."""
    needs: dict[Term, None] = {}
    shown: set[Term] = set()
    for premise in premises:
        needs.update(dict.fromkeys(fact for fact in premise.goal.assumptions if fact not in shown))
        shown.update(conjuncts(premise.goal.conclusion))
    return follows(Goal(tuple(needs), claim), *premises)


def conditional(proof: Proof, *cases: Term) -> Proof:
    """An implication, which no longer assumes the `cases`. With none given, it assumes nothing."""
    goal = proof.goal
    moved = conjuncts(and_(*cases)) if cases else goal.assumptions
    kept = tuple(fact for fact in goal.assumptions if fact not in moved)
    return follows(Goal(kept, implies(and_(*moved), goal.conclusion)), proof)


def law(statement: Callable[..., Term], *operands: Operand, as_reals: bool = False) -> Proof:
    """A routine fact about any values, at these. Its proof never sees them, so it is small and is found only once.

    With `as_reals` it is about real numbers even where an operand is an integer.
    """
    values = list(map(as_term, operands))
    kinds = ["real" if as_reals and value.kind == "int" else value.kind for value in values]
    holes = [unknown(f"any {number}", kinds[number], value.shape) for number, value in enumerate(values)]
    return instance(follows(Goal((), statement(*holes))), dict(zip(holes, values, strict=True)))


def equal_holes(pattern: Term, values: Mapping[Term, tuple[Operand, Operand]]) -> Proof:
    """That the pattern has one value, whichever of two equal terms fills each hole."""
    before, after = (tuple((hole, as_term(pair[side])) for hole, pair in values.items()) for side in (0, 1))
    return axiom("congruence", pattern, before, after)


def through(first: Term, middle: Term, last: Term) -> Proof:
    """That two scalars are equal if both equal a third, however large they are."""
    a, b, c = holes = [unknown(f"end {number}", "bool" if first.kind == "bool" else "real") for number in range(3)]
    general = follows(Goal((eq(a, b), eq(b, c)), eq(a, c)))
    return instance(general, dict(zip(holes, (first, middle, last), strict=True)))


def reworded(goal: Goal, proof: Proof, *facts: Proof) -> Proof:
    """The goal, from a proof that says the same up to normal forms, and may also assume what the facts show."""
    informed = goal.assuming(*(fact.goal.conclusion for fact in facts))
    return follows(goal, *facts, proof if proof.goal.covers(informed) else Proof(informed, "normal_form", (), (proof,)))


def equivalent(known: Term, wanted: Term, *, backwards: bool = False) -> Proof:
    """That one formula gives the other if they are equal, however large they are."""
    p, q = unknown("known", "bool"), unknown("wanted", "bool")
    return instance(follows(Goal((eq(q, p) if backwards else eq(p, q), p), q)), {p: known, q: wanted})


def cases_of(term: Term) -> Proof:
    """What a conditional number is in each case."""
    return law(lambda c, a, b: and_(implies(c, eq(ite(c, a, b), a)), or_(c, eq(ite(c, a, b), b))), *term.args)
