"""What the ways of finding a limit share."""

from collections.abc import Mapping
from typing import NamedTuple

from ....spec.language.core.functions import apply, signature
from ....spec.language.core.terms import TRUE, ZERO, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.informed import Informed
from ...toolkit.mostly import by_consequence
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows
from ...toolkit.unknowns import unused

_SHARE = 0.3  # of the time left, for one guess


class Limit(NamedTuple):
    """The proof shows that `terms` tends to `value`, on the goal's assumptions."""

    proof: Proof

    @property
    def terms(self) -> Term:
        return self.proof.goal.conclusion.args[0]

    @property
    def value(self) -> Term:
        return self.proof.goal.conclusion.args[1]


class Tail:
    """Reasoning about all large indices, of which `index` is a generic one."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context, self.index = goal, context, unused(goal.terms, "nmk")
        self.known = [
            Limit(follows(goal.showing(fact)))
            for fact in goal.assumptions
            if fact.op == "tends_to" and signature(fact.args[0])[0].kind == "int"
        ]

    def facts(self, start: Term, *focus: Term) -> list[Term]:
        """What the assumptions say at the index."""
        return Informed(self.goal.showing(TRUE).assuming(start <= self.index), focus, rounds=1).facts

    def holds(self, start: Term, claim: Term, *premises: Proof) -> Proof | None:
        """A claim about the index, which may use the premises."""
        goal = self.goal.assuming(start <= self.index).showing(claim)
        helped = goal.assuming(*(premise.goal.conclusion for premise in premises))
        proof = self.context.prove(helped, _SHARE * self.context.left, without=("limits",))
        return proof and follows(goal, *premises, proof)

    def by_axiom(self, law: Proof, *premises: Proof, start: Term = ZERO) -> Proof:
        """What an axiom gives, from premises for its limits and for what it asks at the index, from `start` on."""
        is_late, needs = start <= self.index, [axiom("far_enough", self.index, start)]
        for need in (need for need in law.goal.assumptions if need.op == "eventually"):
            each = follows(self.goal.assuming(is_late).showing(apply(need.args[0], self.index)), *premises)
            needs.append(by_consequence("eventually", self.index, each, {is_late: needs[0]}))
        general = (premise for premise in premises if not any(self.index in x.free for x in premise.goal.terms))
        return follows(self.goal.showing(law.goal.conclusion), *general, *needs, law)

    def alike(self, terms: Term, known: Limit, start: Term = ZERO, *premises: Proof) -> Limit:
        """The premises show that the two sequences agree from `start` on."""
        if terms is known.terms:
            return known
        law = axiom("squeeze", known.terms, terms, known.terms, known.value)
        return Limit(self.by_axiom(law, known.proof, *premises, start=start))

    def of_expression(self, pattern: Term, parts: Mapping[Term, Limit], start: Term) -> Limit | None:
        """The limit of a pattern whose holes are filled with convergent sequences, if it is continuous there."""
        approaches = tuple((hole, part.terms, part.value) for hole, part in parts.items())
        law = axiom("limit_of_expression", self.index, pattern, approaches)
        proofs = [part.proof for part in parts.values()]
        for need in (need for need in law.goal.assumptions if need.op != "tends_to"):
            if need.op == "eventually":
                proof = self.holds(start, apply(need.args[0], self.index))
            else:
                proof = self.context.prove(self.goal.showing(need), _SHARE * self.context.left, without=("limits",))
            if proof is None:
                return None
            proofs.append(proof)
        return Limit(self.by_axiom(law, *proofs, start=start))

    def constant(self, value: Term) -> Limit:
        law = axiom("limit_of_expression", self.index, value, ())
        return Limit(self.by_axiom(law))

    def in_order(self, low: Limit, high: Limit, start: Term, *premises: Proof) -> Proof:
        law = axiom("limits_in_order", low.terms, low.value, high.terms, high.value)
        return self.by_axiom(law, low.proof, high.proof, *premises, start=start)
