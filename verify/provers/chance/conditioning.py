"""Conditional expectations: taking out what is known, dropping what is independent, and the tower rule."""

from collections.abc import Iterator

from ....spec.language.core.algebra import substitute
from ....spec.language.core.terms import Term, make, operators, subterms
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, equal, unchanged
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed
from .facts import W, applied, instances, random, value
from .knowledge import filled, in_turn, replaced, same
from .linear import Linear, Presentation
from .means import LeafRule, Means, mean_of


def given_the_same(term: Term, body: Term) -> Term:
    return make("conditional", random(body), *term.args[1:])


class Conditioning(Means):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.mentioned: list[Term] = []  # conditional expectations in the goal, at the generic outcome
        self._values: dict[tuple[Scope, Term], Equation] = {}

    def leaf_rules(self) -> list[LeafRule]:
        return [self._by_the_tower, *super().leaf_rules()]

    def relates_parts(self, scope: Scope) -> bool:
        return super().relates_parts(scope) or any(
            "conditional" in operators(x.fact) for x in self.templates(scope, ("surely",))
        )

    def simplified(self, scope: Scope, body: Term) -> Equation:
        first = super().simplified(scope, body)
        return in_turn(scope, first, self.without_conditionals(scope, first.after))

    def without_conditionals(self, scope: Scope, term: Term) -> Equation:
        """At the outcome: with each conditional expectation in its plainest form."""
        return replaced(
            term, [self.value_given(scope, x) for x in subterms(term) if x.op == "conditional" and x.args[1] is W]
        )

    def value_given(self, scope: Scope, term: Term) -> Equation:
        if (scope, term) not in self._values:
            self._values[scope, term] = unchanged(term)
            self._values[scope, term] = self._assumed_value(scope, term) or self._worked_out(scope, term)
        return self._values[scope, term]

    def surely_equal(self, before: Term, after: Term, proof: Proof) -> Equation:
        """From a proof of which a part says that they are equal almost surely."""
        claims = [x for x in (proof.goal.conclusion, *proof.goal.conclusion.args) if x.op == "surely"]
        facts = [assumed(self.sure(Proof(proof.goal.showing(x), "cut", (), (proof,)))) for x in claims]
        return same(before, after, *facts)

    def _equations(self, scope: Scope, focus: Term) -> Iterator[tuple[Term, Term, Proof]]:
        """The assumed values of conditional expectations."""
        for template in (x for x in self.templates(scope, ("surely",)) if "conditional" in operators(x.fact)):
            for proof in instances(scope, template, focus):
                fact = value(proof.goal.conclusion.args[0])
                for side, other in (fact.args, fact.args[::-1]) if fact.op == "eq" else ():
                    if (
                        side.op == "conditional"
                        and side not in subterms(other)
                        and not (other.op == "conditional" and side is fact.args[1])
                    ):
                        yield side, other, proof

    def _assumed_value(self, scope: Scope, term: Term) -> Equation | None:
        for side, other, proof in self._equations(scope, value(term.args[0])):
            if self.forms.of(side) is self.forms.of(term):
                return self.surely_equal(term, other, proof)
        return None

    def _worked_out(self, scope: Scope, term: Term) -> Equation:
        inside = self.simplified(scope, value(term.args[0]))
        if not inside.is_trivial:
            link = self.equal_means(scope, term, inside)
            return in_turn(scope, self.surely_equal(term, link.after, link.proof), self.value_given(scope, link.after))
        pattern, parts = linear = self._with_known_factors(scope, inside.after, term)
        if list(parts) == [pattern]:
            return self.of_one_part(scope, term) or unchanged(term)
        if (step := self._factors_taken_out(scope, term, inside.after, linear)) is None:
            return unchanged(term)
        values = {hole: self.value_given(scope, given_the_same(term, part)) for hole, part in parts.items()}
        return in_turn(scope, step, filled(pattern, values))

    def _with_known_factors(self, scope: Scope, body: Term, conditional: Term) -> Linear:
        return Presentation(self.forms, lambda atom: W in atom.free and not self.is_known(scope, atom, conditional)).of(
            body
        )

    def _factors_taken_out(self, scope: Scope, term: Term, body: Term, linear: Linear) -> Equation | None:
        pattern, parts = linear
        needs = [self.integrable(scope, x) for x in (body, *parts.values())]
        filling = tuple((hole, random(part)) for hole, part in parts.items())
        proof = (
            applied(scope, "known_factors", term, pattern, filling, given=list(filter(None, needs)))
            if all(needs)
            else None
        )
        after = substitute(pattern, {hole: given_the_same(term, part) for hole, part in parts.items()})
        return self.surely_equal(given_the_same(term, body), after, proof) if proof else None

    def of_one_part(self, scope: Scope, term: Term) -> Equation | None:
        body = value(term.args[0])
        exists = self.integrable(scope, value(body.args[0])) if body.op == "conditional" else None
        if exists and (proof := applied(scope, "tower", body, term, given=[exists])):
            after = given_the_same(term, value(body.args[0]))
            return in_turn(scope, self.surely_equal(term, after, proof), self.value_given(scope, after))
        for family, chosen in self.splits(scope, body, list(map(value, term.args[2:]))):
            if proof := applied(
                scope, "independent_conditioning", family.goal.conclusion, chosen, term, given=[family]
            ):
                step = self.surely_equal(term, mean_of(body), proof)
                return in_turn(scope, step, self.mean(scope, body) or unchanged(mean_of(body)))
        return None

    def _by_the_tower(self, scope: Scope, leaf: Term) -> Equation | None:
        """A conditional expectation has the mean of its body. Beside known factors, one in use replaces a body."""
        if leaf.op == "conditional":
            found = self.mean(scope, body := value(leaf.args[0]))
            proof = found and self._tower(scope, leaf)
            if found is None or proof is None:
                return None
            self.learn(scope, leaf, proof)
            return in_turn(scope, equal(scope, mean_of(leaf), mean_of(body), proof), found)
        valued = [side for side, _, _ in self._equations(scope, leaf)]
        in_use = [step.after for (where, _), step in self._values.items() if where is scope]
        met = [x for x in subterms(*in_use) if x.op == "conditional" and x.args[1] is W]
        for term in dict.fromkeys([*valued, *self.mentioned, *met]):
            pattern, parts = linear = self._with_known_factors(scope, leaf, term)
            is_its_body = [self.forms.of(part) for part in parts.values()] == [self.forms.of(value(term.args[0]))]
            if is_its_body and (term in valued or pattern not in parts):
                whole = given_the_same(term, leaf)
                step, tower = self._factors_taken_out(scope, term, leaf, linear), self._tower(scope, whole)
                if step and tower:
                    step = in_turn(scope, step, self.without_conditionals(scope, step.after))
                    if found := self.mean(scope, step.after):
                        link = self.equal_means(scope, mean_of(leaf), step)
                        return in_turn(scope, equal(scope, mean_of(leaf), mean_of(whole), tower), link, found)
        return None

    def _tower(self, scope: Scope, term: Term) -> Proof | None:
        exists = self.integrable(scope, value(term.args[0]))
        return exists and applied(scope, "tower", term, mean_of(term), given=[exists])
