"""Rewriting whose proofs are put together only if they are needed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from ....spec.language.core.algebra import eq
from ....spec.language.core.terms import FALSE, TRUE, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.sequents import assumed, equal_holes, equivalent, hence, reworded, through
from ...toolkit.unknowns import unknown

TRIVIAL = Proof(Goal((), TRUE), "cut")


def in_words(claim: Term, proof: Proof) -> Proof:
    """The proof, for a claim with the normal form of its conclusion."""
    return reworded(proof.goal.showing(claim), proof)


class Fact(NamedTuple):
    """A formula to offer the solver, and the way to the premises that it follows from."""

    formula: Term
    premises: Callable[[], Iterable[Proof]] = tuple


@dataclass(frozen=True)
class Rewrite:
    """Two equal terms. Without a way to `derive` that, they have one normal form."""

    before: Term
    after: Term
    derive: Callable[[], Proof] | None = None

    @cached_property
    def proof(self) -> Proof:
        return in_words(eq(self.before, self.after), self.derive() if self.derive else TRIVIAL)

    def giving(self, after: Term) -> "Rewrite":
        """With another term of the same normal form as its result."""
        return Rewrite(self.before, after, self.derive and (lambda: self.proof))

    def then(self, other: "Rewrite") -> "Rewrite":
        """Followed by one that starts from its result, up to normal forms."""
        if not (self.derive and other.derive):
            return Rewrite(
                self.before,
                other.after,
                (self.derive or other.derive) and (lambda: (self if self.derive else other).proof),
            )

        def derive() -> Proof:
            ends = self.before, self.after, other.after
            return hence(eq(ends[0], ends[2]), self.proof, in_words(eq(*ends[1:]), other.proof), through(*ends))

        return Rewrite(self.before, other.after, derive)


def kept(term: Term) -> Rewrite:
    return Rewrite(term, term)


def joined(frame: Callable[..., Term], parts: Sequence[Rewrite]) -> Rewrite:
    """Rewrite the parts that `frame` puts together."""

    def derive() -> Proof:
        kinds = (part.before.kind if part.before.kind == part.after.kind else "real" for part in parts)
        slots = [unknown(f"part {k}", kind) if parts[k].derive else parts[k].before for k, kind in enumerate(kinds)]
        moved = {slot: part for slot, part in zip(slots, parts, strict=True) if part.derive}
        law = equal_holes(frame(*slots), {hole: (part.before, part.after) for hole, part in moved.items()})
        return hence(law.goal.conclusion, *(part.proof for part in moved.values()), law)

    before, after = frame(*(part.before for part in parts)), frame(*(part.after for part in parts))
    return Rewrite(before, after, derive if any(part.derive for part in parts) else None)


def before_rewriting(
    claim: Rewrite, facts: Iterable[Rewrite], proof: Proof, discharged: Callable[[Proof], Proof] = lambda proof: proof
) -> Proof:
    """From a proof of the rewritten claim from the rewritten facts, one of the claim from the facts."""

    def link(fact: Rewrite) -> Proof:
        if fact.after is FALSE:  # a step that assumed both the fact and its denial would assume just `False`
            return discharged(hence(FALSE, discharged(assumed(fact.before)), fact.proof))
        return discharged(hence(fact.after, fact.proof, equivalent(fact.before, fact.after)))

    links = list(map(link, facts))
    given = tuple(need for link in links for need in link.goal.assumptions)
    inner = reworded(Goal(given, claim.after), proof, *links)
    return hence(claim.before, inner, claim.proof, equivalent(claim.after, claim.before, backwards=True))
