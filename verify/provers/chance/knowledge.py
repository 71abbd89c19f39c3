"""What is known at a generic outcome, and the way from there to what holds almost surely."""

from collections.abc import Collection, Iterable, Iterator, Mapping

from ....spec.language.core.algebra import and_, conjuncts, eq, substitute, swap
from ....spec.language.core.chance import is_draw
from ....spec.language.core.laws import LAWS
from ....spec.language.core.terms import COMPARISONS, TRUE, Term, make, subterms
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, chained, equal, unchanged
from ...toolkit.mostly import by_consequence
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, shown
from ...toolkit.sequents import assumed, equal_holes, hence
from ...toolkit.steps import axiom
from ...toolkit.unknowns import unknown
from .facts import (
    Template,
    W,
    applied,
    attempted,
    for_every_part,
    for_the_other,
    instances,
    is_guard,
    random,
    templates_of,
    value,
)
from .naming import Naming, is_numeric

_SHARE = 0.15  # of the time left, for a claim at the generic outcome


class Knowledge:
    """A proof *at the outcome* may assume, beside its scope's facts, any formula that `sure` has returned."""

    def __init__(self, context: Context) -> None:
        self.context, self.forms = context, context.forms
        self._templates: dict[Term, list[Template]] = context.memo("templates")
        self._by_scope: dict[Scope, list[Template]] = {}
        self._sure: dict[Term, list[Proof]] = {}

    def templates(self, scope: Scope, ops: Collection[str]) -> list[Template]:
        if scope not in self._by_scope:
            for fact in scope.facts:
                if fact not in self._templates:
                    self._templates[fact] = list(templates_of(assumed(fact))) if fact.has_functions else []
            found = [template for fact in scope.facts for template in self._templates[fact]]
            identical = [template for template in found if template.fact.op == "iid"]
            found += filter(None, [for_every_part(template, other) for template in found for other in identical])
            alike = [template for template in found if template.fact.op == "same_law"]
            found += [x for template in found for other in alike for x in for_the_other(template, other)]
            self._by_scope[scope] = found + [x for template in found for x in self.consequences(template)]
        return [template for template in self._by_scope[scope] if template.fact.op in ops]

    def consequences(self, template: Template) -> Iterable[Template]:
        """Further facts that need no search."""
        return ()

    def facts(self, scope: Scope, ops: Collection[str], *focus: Term) -> Iterator[Proof]:
        """The assumptions of these kinds near the terms, and the laws of the draws in them."""
        for template in self.templates(scope, ops):
            yield from instances(scope, template, *focus)
        for part in (part for part in subterms(*focus) if is_draw(part) and part.op.removeprefix("draw ") in ops):
            if (rule := attempted("law_of_a_draw", part)) and (is_valid := shown(scope, and_(*rule.goal.assumptions))):
                yield scope.deduce(rule.goal.conclusion, is_valid, rule)

    def sure(self, proof: Proof) -> Term:
        """The formula at the outcome, from a proof that it holds almost surely."""
        claim = proof.goal.conclusion
        formula = value(claim.args[0]) if claim.op == "surely" else claim
        self._sure.setdefault(formula, []).append(proof)
        return formula

    def sure_facts(self, scope: Scope, *focus: Term) -> list[Term]:
        """What holds almost surely of the random variables in the terms, and of their functions' arguments."""
        found, mentioned = [], {x for term in focus for x in term.free if x.kind == "function"}
        for template in self.templates(scope, ("surely", *COMPARISONS)):
            if template.fact.op == "surely" or any(x.kind == "real" for x in template.variables):
                for proof in instances(scope, template, *focus) if mentioned & template.fact.free else ():
                    claim = proof.goal.conclusion
                    if claim.op == "surely" or W in claim.free:
                        found.append(self.sure(proof if claim.op == "surely" else self.lifted(scope, proof)))
        for law in self.facts(scope, LAWS, *focus):
            if inside := applied(scope, "support", law.goal.conclusion, given=[law]):
                found.append(self.sure(inside))
        return [fact for fact in dict.fromkeys(found) if W in fact.free and not is_guard(fact)]

    def lifted(self, scope: Scope, proof: Proof) -> Proof:
        """That what it shows at the outcome holds almost surely."""
        facts, assumed_there = set(scope.facts), set(proof.goal.assumptions)
        wanted = (formula for formula in self._sure if not assumed_there.isdisjoint(conjuncts(formula)))
        usable = {x: [y for y in self._sure[x] if facts.issuperset(y.goal.assumptions)] for x in wanted}
        whole = by_consequence("surely", W, proof, {formula: found[0] for formula, found in usable.items() if found})
        return scope.deduce(whole.goal.conclusion, whole)

    def at_the_outcome(self, scope: Scope, claim: Term, *facts: Term, share: float = _SHARE) -> Proof | None:
        """Like `at_every_outcome`, with what holds almost surely. The facts must come from `sure`."""
        inner = scope.assuming(*self.sure_facts(scope, claim), *facts)
        return inner.evident(claim) or self.at_every_outcome(inner, claim, share)

    def at_every_outcome(self, scope: Scope, claim: Term, share: float = _SHARE) -> Proof | None:
        """By the other families, with this share of the time left. With none, by z3 alone."""
        if self.forms.formula(claim) in (TRUE, *map(self.forms.formula, filter(is_numeric, scope.facts))):
            return scope.deduce(claim)
        naming = Naming(scope.goal(claim), self.forms)
        proof = Scope.of(naming.goal, self.context).holds(naming.goal.conclusion)
        if proof is None and share:
            proof = self.context.prove(naming.goal, share * self.context.left)
        return proof and naming.restored(proof)

    def equal_means(self, scope: Scope, template: Term, step: Equation) -> Equation:
        """From an equation at the outcome, one between such means. It also proves that both or neither exist."""
        before, after = (make(template.op, random(side), *template.args[1:]) for side in step[:2])
        if step.is_trivial:
            return unchanged(before)
        rule = axiom("equal_means", before, after.args[0])
        return Equation(before, after, scope.deduce(rule.goal.conclusion, self.lifted(scope, step.proof), rule))


def same(before: Term, after: Term, *premises: Proof) -> Equation:
    """An equation that assumes what its premises do."""
    return unchanged(before) if before is after else Equation(before, after, hence(eq(before, after), *premises))


def in_turn(scope: Scope, first: Equation, *others: Equation) -> Equation:
    """Each starts where the one before ends, up to normal forms. They may be at the outcome."""
    steps = [step for step in (first, *others) if not step.is_trivial]
    if not steps:
        return first
    inner = scope.assuming(*(fact for step in steps for fact in step.proof.goal.assumptions))
    end, linked = first.before, []
    for step in steps:
        linked += [equal(inner, end, step.before), Equation(*step[:2], inner.deduce(eq(*step[:2]), step.proof))]
        end = step.after
    return chained(inner, *linked)


def replaced(term: Term, changes: Iterable[Equation]) -> Equation:
    """With equal terms in the place of some parts."""
    steps = {step.before: step for step in changes if not step.is_trivial}
    kinds = {part: part.kind if part.kind == step.after.kind else "real" for part, step in steps.items()}
    holes = {part: unknown(f"part {k}", kinds[part], part.shape) for k, part in enumerate(steps)}
    pattern = swap(term, holes)
    return filled(pattern, {hole: steps[part] for part, hole in holes.items() if hole in pattern.free}, term)


def filled(pattern: Term, steps: Mapping[Term, Equation], term: Term | None = None) -> Equation:
    """From the pattern with each equation's first side in its hole, or from `term` if equal, to the second sides."""
    before = substitute(pattern, {hole: step.before for hole, step in steps.items()})
    after = substitute(pattern, {hole: step.after for hole, step in steps.items()})
    if all(step.is_trivial for step in steps.values()):
        return unchanged(before if term is None else term)
    rule = equal_holes(pattern, {hole: step[:2] for hole, step in steps.items()})
    return same(before if term is None else term, after, *(step.proof for step in steps.values()), rule)
