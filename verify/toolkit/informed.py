"""A goal with the instances of its quantified assumptions added, as plain facts wherever their conditions are known."""

from collections.abc import Collection, Iterable

from ...spec.language.core.algebra import and_, conjuncts, disjuncts, not_, or_
from ...spec.language.core.terms import Term
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .bounds import Bounds, is_linear
from .instances import Instances, with_witnesses
from .sequents import assumed, hence

# Definitions that quantify only over points, so that matching finds their instances.
POINTWISE = ("smooth", "differentiable", "lipschitz", "subgradient", "increasing")


class Informed:
    """`goal` is the given one with more assumptions. Its quantifiers should already be opened.

    Instances are taken where the goal and the terms in `focus` read arrays and apply functions. See `Instances` for the
    other arguments.
    """

    def __init__(
        self,
        goal: Goal,
        focus: Iterable[Term] = (),
        *,
        rounds: int = 2,
        unfolding: Collection[str] = POINTWISE,
        tolerance: Term | None = None,
    ) -> None:
        self._original = goal
        self._instances = Instances(
            [*goal.assumptions, not_(goal.conclusion)], unfolding=unfolding, tolerance=tolerance
        )
        self._known = dict.fromkeys(goal.assumptions)
        self._bounds = Bounds(filter(is_linear, goal.assumptions))
        self._steps: list[Proof] = []
        clauses = self._instances.near([*focus, *goal.terms[::-1]], rounds)
        self.facts = self._propagated({clause: self._instances.proof_of(clause) for clause in clauses})
        self.goal = goal.assuming(*self.facts)

    def restored(self, proof: Proof) -> Proof:
        """The given goal, from a proof of `self.goal`, or of it with fewer assumptions."""
        return with_witnesses(self._original, self._instances.witnesses, *self._steps, proof)

    def _propagated(self, waiting: dict[Term, Proof]) -> list[Term]:
        """Unit propagation: an alternative that is known to fail is struck out, and a clause that holds is dropped."""
        found: list[Term] = []
        while True:
            count, before, waiting = len(found), waiting, {}
            for clause, proof in before.items():
                parts = disjuncts(clause)
                if not parts or any(self._proof(part) for part in parts):
                    continue
                denials = {part: denial for part in parts if (denial := self._proof(not_(part)))}
                short = or_(*(part for part in parts if part not in denials))
                if short.op == "not" and short.args[0].op == "or":
                    short = and_(*map(not_, short.args[0].args))
                proof = proof if short is clause else hence(short, *denials.values(), proof)
                if short.op == "or":
                    waiting[short] = proof
                else:
                    self._learn(short, proof)
                    found.append(short)
            if len(found) == count:
                self._steps += waiting.values()
                return [*found, *waiting]

    def _learn(self, fact: Term, proof: Proof) -> None:
        self._steps.append(proof)
        self._known.update(dict.fromkeys(conjuncts(fact)))
        if linear := list(filter(is_linear, conjuncts(fact))):
            self._bounds = self._bounds.given(*linear)

    def _proof(self, claim: Term) -> Proof | None:
        """It assumes only what is known."""
        if claim.op == "and":
            parts = list(map(self._proof, claim.args))
            return hence(claim, *filter(None, parts)) if all(parts) else None
        if claim in self._known:
            return assumed(claim)
        return self._bounds.proof(claim) if is_linear(claim) and self._bounds.proves(claim) else None
