"""That two random terms are independent, since they are functions of different members of an independent family."""

from collections.abc import Iterator, Sequence

from ....spec.language.core.algebra import eq, not_, or_
from ....spec.language.core.binders import close_function
from ....spec.language.core.terms import FALSE, ZERO, Term, make, subterms
from ...kernel.dependence import determined, given
from ...kernel.proof import Proof
from ...toolkit.scope import Scope
from ...toolkit.unknowns import unknown
from .facts import W, applied, by_ranges, of_the_other, parts_read, random, value
from .knowledge import Knowledge

FAMILIES = ("independent", "independent_parts", "iid")
_MEMBER = unknown("member", "int")


class Independence(Knowledge):
    def families(self, scope: Scope, *focus: Term) -> Iterator[Proof]:
        """Proofs of `independent` and `independent_parts`."""
        for proof in self.facts(scope, FAMILIES, *focus):
            fact = proof.goal.conclusion
            if fact.op != "iid":
                yield proof
            elif parts := applied(scope, "identical_parts", fact, random(ZERO), ZERO, ZERO, given=[proof]):
                yield scope.deduce(make("independent_parts", *fact.args), parts)

    def splits(self, scope: Scope, first: Term, others: Sequence[Term]) -> Iterator[tuple[Proof, Term]]:
        """Each family, with a set of its members that may give the first term and leave the others."""
        for proof in self.families(scope, first, *others):
            family = proof.goal.conclusion
            if family.op == "independent":
                parts = list(subterms(first, into_binders=True))
                reads = (
                    any(
                        (shows := given([value(x)], W)(part)) is not FALSE and by_ranges(scope, shows) for part in parts
                    )
                    for x in family.args
                )
                chosen = [or_(*(eq(_MEMBER, k) for k, is_read in enumerate(reads) if is_read))]
            else:
                own, rest = (
                    parts_read(first, family.args[0]),
                    [x for y in others for x in parts_read(y, family.args[0])],
                )
                free = frozenset().union(first.free, *(x.free for x in others))
                chosen = [or_(*(eq(_MEMBER, x) for x in own))] if all(x.free <= free for x in own) else []
                chosen += (
                    [not_(or_(*(eq(_MEMBER, x) for x in rest)))]
                    if not chosen and all(x.free <= free for x in rest)
                    else []
                )
            yield from ((proof, close_function(_MEMBER, members)) for members in chosen if members is not FALSE)

    def apart(self, scope: Scope, first: Term, second: Term) -> Proof | None:
        functions = random(first), random(second)
        if drawn := applied(scope, "independent_draws", make("independent", *functions)):
            return drawn
        for family, chosen in self.splits(scope, first, [second]):
            if proof := applied(
                scope, "independent_functions", family.goal.conclusion, chosen, *functions, given=[family]
            ):
                return proof
        return None

    def is_known(self, scope: Scope, term: Term, conditional: Term) -> bool:
        """Whether it is a function of what the conditional expectation is given."""
        condition = determined(term, W, given(list(map(value, conditional.args[2:])), W))
        return condition is not FALSE and by_ranges(scope, condition) is not None

    def at_the_first_part(self, scope: Scope, term: Term) -> tuple[Term, Proof] | None:
        """For a term about the law of one of several values with one law: the same about the first, and why."""
        for template in (x for x in self.templates(scope, ("same_law",)) if not x.variables):
            if found := of_the_other(template, term, 1):
                return found.term, scope.deduce(eq(term, found.term), found.proof)
        for template in self.templates(scope, ("iid",)):
            family, read = template.fact, parts_read(value(term.args[0]), template.fact.args[0])
            if template.variables or len(read) != 1 or read[0] is ZERO or not read[0].free <= term.free:
                continue
            if same := applied(scope, "identical_parts", family, term.args[0], read[0], ZERO, given=[template.proof]):
                moved = same.goal.conclusion.args[1].args[1]
                proof = applied(scope, "decided_by_law", term, moved, given=[same])
                return (make(term.op, moved, *term.args[1:]), proof) if proof else None
        return None
