"""Proofs of what is said about chance in words: that a term is integrable, has a law, or is independent of another."""

from collections.abc import Callable

from ....spec.language.core.algebra import build, conjuncts, disjuncts, not_, or_, swap
from ....spec.language.core.functions import apply, squared_norm
from ....spec.language.core.laws import LAWS
from ....spec.language.core.operators.chance import INFORMATION, OVER_OUTCOMES
from ....spec.language.core.terms import FALSE, NUMERIC, TRUE, Term, make, num, operators, subterms
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, equal
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scope import Scope, shown
from ...toolkit.steps import axiom, for_all, told
from ...toolkit.unknowns import unused
from .facts import applied, attempted, primitives, random, value
from .knowledge import in_turn
from .laws import Laws
from .means import mean_of
from .naming import is_numeric

_SHARE = 0.4  # of the time left, for the one claim that a statement comes down to


class Statements(Laws):
    def worked_out(self, scope: Scope, term: Term) -> Equation:
        """With each expectation worked out, and each statement that can be proved replaced by truth."""
        return rewritten_where(
            scope, term, lambda part: part.op in OVER_OUTCOMES and part.op != "conditional", self._rule
        )

    def _rule(self, scope: Scope, term: Term) -> Equation | None:
        if term.op == "expectation":
            return self.of_term(scope, term)
        if term.op.removeprefix("finite ") in INFORMATION:
            return self._information(scope, term)
        proof = scope.evident(term) or self._proof(scope, term)
        return equal(scope, term, TRUE if proof.goal.conclusion is term else FALSE, proof) if proof else None

    def _proof(self, scope: Scope, claim: Term) -> Proof | None:
        """Of the claim or of its negation."""
        if claim.op == "integrable":
            proof = self.integrable(scope, value(claim.args[0]), claim.args[1].data)
            return scope.deduce(claim, proof) if proof else self._not_integrable(scope, claim)
        ways: dict[str, Callable[[Scope, Term], Proof | None]] = dict.fromkeys(LAWS, self._has_law)
        ways |= {"surely": self._surely, "independent": self._independent, "same_law": self._same_law}
        ways |= dict.fromkeys(("independent_parts", "iid"), self._drawn_apart)
        proof = ways[claim.op](scope, claim) if claim.op in ways else None
        return proof and scope.deduce(claim, proof)

    def _not_integrable(self, scope: Scope, claim: Term) -> Proof | None:
        """Were it integrable, a generating function would be finite where its record says that it is not."""
        body, exponent = value(claim.args[0]), claim.args[1].data
        powers = [part for part in subterms(body) if part.op == "exp"]
        if (
            not exponent
            or len(own := primitives(body)) != 1
            or len(powers) != 1
            or (known := self.stated_law(scope, own[0])) is None
        ):
            return None
        inner = scope.assuming(claim)
        if (
            (highest := self.moment(inner, powers[0])) is None
            or not highest.exponent
            or (1 / highest.exponent).denominator > 1
        ):
            return None
        power = powers[0] ** num(1 / highest.exponent)
        step = self.merged(power)
        found = step and self._power_and_rate(self.forms.of(step.after), own[0])
        rule = found and attempted("generating_function", known.goal.conclusion, found[1], num(0))
        exists = rule and self.integrable(inner, power)
        if not (step and rule and exists):
            return None
        steps = known, rule, exists, self.equal_means(inner, mean_of(power), step).proof
        fails = scope.holds(not_(or_(*disjuncts(conjuncts(rule.goal.conclusion)[0])[1:])))
        why = f"The mean of `{step.after}` is infinite under its law."
        return fails and told(scope.deduce(not_(claim), fails, *steps), "generating function", why)

    def _surely(self, scope: Scope, claim: Term) -> Proof | None:
        formula = value(claim.args[0])
        step = self.simplified(scope, formula)
        there = scope.assuming(*step.proof.goal.assumptions)
        signs = self._signs_of_conditionals(scope, step.after)
        proof = self.at_the_outcome(there, step.after, *signs, share=_SHARE)
        if proof is None and (vanishing := self._vanishing(scope, step.after)):
            proof = self.at_the_outcome(there, step.after, *vanishing, share=_SHARE)
        if proof:
            whole = scope.assuming(*proof.goal.assumptions).deduce(formula, step.proof, proof)
            return told(
                self.lifted(scope, whole), "almost surely", "It holds at each outcome where the assumptions do."
            )
        return None

    def _vanishing(self, scope: Scope, formula: Term) -> list[Term]:
        """What is not negative and has the mean 0 is 0: an assumption's margin, or the gap between the two sides."""
        gaps = [x.args[1] - x.args[0] for x in self.sure_facts(scope, formula) if x.op == "le"]
        if formula.op == "eq" and formula.args[0].kind in NUMERIC:
            gap = formula.args[0] - formula.args[1]
            gaps += [squared_norm(gap), *([] if gap.shape else [build("abs", gap), build("abs", -gap)])]
        has_means = any(is_numeric(x) and "expectation" in operators(x) for x in scope.facts)
        for gap in gaps if has_means else ():
            rule = axiom("vanishing_mean", mean_of(gap))
            exists = self.integrable(scope, gap)
            sign = exists and self.at_the_outcome(scope, gap >= 0)
            small = sign and self.context.prove(scope.goal(mean_of(gap) <= 0), _SHARE * self.context.left / 2)
            if exists and sign and small:
                return [self.sure(scope.deduce(rule.goal.conclusion, exists, self.lifted(scope, sign), small, rule))]
        return []

    def _signs_of_conditionals(self, scope: Scope, formula: Term) -> list[Term]:
        """What keeping order says: of each conditional expectation, of its variance, and of the claim's own margin."""
        found, terms = [], [x for x in subterms(formula) if x.op == "conditional" and not x.shape]
        bodies = [(x, y) for x in terms for y in (value(x.args[0]), (value(x.args[0]) - x) ** 2)]
        if terms and formula.op == "le":
            bodies.append((terms[0], _without_means(formula.args[1] - formula.args[0])))
        for term, body in bodies if formula.op != "eq" else ():
            if self.integrable(scope, body) and (sign := self.at_the_outcome(scope, body >= 0, share=0)):
                whole = make("conditional", random(body), *term.args[1:])
                rule, step = axiom("nonnegative_mean", whole), self.value_given(scope, whole)
                fact = self.sure(scope.deduce(rule.goal.conclusion, self.lifted(scope, sign), rule))
                there = scope.assuming(fact, *step.proof.goal.assumptions)
                found.append(self.sure(self.lifted(scope, there.deduce(step.after >= 0, step.proof))))
        return found

    def _drawn_apart(self, scope: Scope, claim: Term) -> Proof | None:
        parts = make("independent_parts", *claim.args)
        if claim is not parts:
            known = applied(scope, "independent_draws", parts)
            return known and applied(scope, "independent_draws", claim, given=[known])
        stated = (x for x in self.families(scope, claim) if x.goal.conclusion is claim)
        return applied(scope, "independent_draws", claim) or next(stated, None)

    def _independent(self, scope: Scope, claim: Term) -> Proof | None:
        if (drawn := applied(scope, "independent_draws", claim)) or len(claim.args) != 2:
            return drawn
        first, second = map(value, claim.args)
        if proof := self.apart(scope, first, second):
            return proof
        are_numbers = all(x.kind in NUMERIC and len(x.shape) < 2 for x in (first, second))
        is_normal = self.jointly_normal(scope, [first, second]) if are_numbers else None
        return is_normal and self.with_moments(
            scope, axiom("uncorrelated_normals", is_normal.goal.conclusion), is_normal
        )

    def _same_law(self, scope: Scope, claim: Term) -> Proof | None:
        first = self.law_of(scope, value(claim.args[0]))
        second = first and self._has_law(
            scope, make(first.goal.conclusion.op, claim.args[1], *first.goal.conclusion.args[1:])
        )
        if first is None or second is None:
            return None
        return applied(scope, "one_law", first.goal.conclusion, claim.args[1], given=[first, second])

    def _has_law(self, scope: Scope, claim: Term) -> Proof | None:
        subject = value(claim.args[0])
        known = self.law_of(scope, subject) if claim.op == "Normal" else self.stated_law(scope, subject)
        if known and known.goal.conclusion.op == claim.op:
            return self._with_parameters(scope, claim, known)
        if claim.op == "ChiSquared" and (proof := self._of_squares(scope, claim)):
            return proof
        return self._by_generating_function(scope, claim)

    def _with_parameters(self, scope: Scope, claim: Term, known: Proof) -> Proof | None:
        rule = attempted(
            "equal_arguments", known.goal.conclusion, make(claim.op, known.goal.conclusion.args[0], *claim.args[1:])
        )
        proof = rule and self.with_moments(scope, rule)
        return proof and scope.deduce(claim, known, proof)

    def _of_squares(self, scope: Scope, claim: Term) -> Proof | None:
        step = self.simplified(scope, value(claim.args[0]))
        body = step.after
        is_square = (body.op in ("matmul", "mul") and len(set(body.args)) == 1 < len(body.args) < 3) or (
            body.op == "pow" and body.args[1] is num(2)
        )
        if not is_square:
            return None
        rule = axiom("chi_squared", random(body.args[0]))
        standard = self._has_law(scope, rule.goal.assumptions[0])
        proof = standard and applied(scope, "chi_squared", random(body.args[0]), given=[standard])
        if proof is None:
            return None
        if not step.is_trivial:
            same = axiom("equal_values", claim.args[0], random(body))
            moved = axiom(
                "decided_by_law", make(claim.op, claim.args[0], *proof.goal.conclusion.args[1:]), random(body)
            )
            proof = scope.deduce(moved.goal.conclusion.args[0], proof, self.lifted(scope, step.proof), same, moved)
        return self._with_parameters(scope, claim, proof)

    def _by_generating_function(self, scope: Scope, claim: Term) -> Proof | None:
        if (rule := attempted("law_by_generating_function", claim)) is None:
            return None
        *valid, every = rule.goal.assumptions
        s = unused([*scope.facts, claim], "srq", "real")
        *cases, wanted = disjuncts(body := apply(every.args[0], s))
        inner = scope.assuming(*map(not_, cases))
        step = self.worked_out(inner, wanted)
        agrees = (
            self.at_every_outcome(inner, step.after, _SHARE)
            if "expectation" not in {x.op for x in subterms(step.after)}
            else None
        )
        needs = [shown(scope, need) for need in valid] if agrees else []
        if agrees is None or not all(needs):
            return None
        proof = scope.deduce(
            claim, *filter(None, needs), for_all(scope.facts, s, body, inner.deduce(wanted, step.proof, agrees)), rule
        )
        return told(
            proof, "generating function", f"It has the generating function of `{claim.op}`, which no other law has."
        )

    def _information(self, scope: Scope, term: Term) -> Equation | None:
        op, subjects = term.op.removeprefix("finite "), list(map(value, term.args))
        proof = None
        if op == "mutual_information":
            are_numbers = all(x.kind in NUMERIC and len(x.shape) < 2 for x in subjects)
            for pair in (subjects[::-1], subjects) if are_numbers else ():
                if proof is None and (is_normal := self.jointly_normal(scope, pair)):
                    proof = self.with_moments(scope, axiom("normal_information", is_normal.goal.conclusion), is_normal)
        elif all(laws := [self.law_of(scope, x) for x in subjects]):
            known = list(filter(None, laws))
            rule = attempted(
                "divergence_of_laws" if op == "kl" else "entropy_of_law", *(x.goal.conclusion for x in known)
            )
            proof = rule and self.with_moments(scope, rule, *known)
        if proof is None:
            return None
        form = self.forms.of(term)
        for part in conjuncts(proof.goal.conclusion):
            *cases, last = disjuncts(part)
            is_own = last.op == "eq" and self.forms.of(last.args[0]) is form
            if self.forms.of(part) is form or (last.op == "not" and self.forms.of(last.args[0]) is form):
                return equal(scope, term, FALSE if last.op == "not" else TRUE, proof)
            if is_own and all(needs := [self.at_every_outcome(scope, not_(case)) for case in cases]):
                step = equal(scope, term, last.args[1], *filter(None, needs), proof)
                return in_turn(scope, step, self.normalised(scope, step.after))
        return None


def _without_means(term: Term) -> Term:
    return swap(term, {x: value(x.args[0]) for x in subterms(term) if x.op == "conditional"})
