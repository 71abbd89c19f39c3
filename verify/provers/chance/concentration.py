"""Bounds on the means of exponentials, by Hoeffding's lemma or an assumption, and Chernoff's bound on a tail."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ....spec.language.core.algebra import and_, conjuncts, eq, implies, or_, substitute
from ....spec.language.core.binders import fresh
from ....spec.language.core.terms import ONE, ZERO, Term, subterms
from ...kernel.polynomials import by_powers
from ...kernel.proof import Proof
from ...toolkit.cancelling import cancelled
from ...toolkit.elementary import alike, by_exponentials, exp, facts_of, log
from ...toolkit.equations import Equation
from ...toolkit.folds import Loop, sums_in_order
from ...toolkit.library import is_available, lemma
from ...toolkit.means import by_monomials
from ...toolkit.scope import Scope
from ...toolkit.sequents import conditional, hence, law
from ...toolkit.steps import axiom, instance
from .convexity import Convexity
from .facts import W, instances, random
from .inequalities import Inequalities
from .knowledge import replaced
from .means import mean_of

_HOEFFDING = "hoeffding"


class Cumulant(NamedTuple):
    """The proof shows that the mean of the exponential of a term is above 0, and at most `exp(bound)`."""

    bound: Term
    proof: Proof


class Concentration(Convexity):
    def chernoff(self, bodies: Sequence[Term]) -> Iterator[Proof]:
        for body in (x for x in bodies if x.op == "exp"):
            if found := self._cumulant(self.scope, body.args[0]):
                yield found.proof
        for _, mark, size, level in self.thresholds(bodies):
            if size.op != "abs":
                yield from self._tail_bound(mark, [(size, level)])
            else:
                parts = by_monomials(size.args[0], W, self.chance.forms)
                shift = next((c for c, x in parts if x is ONE), ZERO)
                yield from self._tail_bound(
                    mark, [(side * (size.args[0] - shift), level - side * shift) for side in (1, -1)]
                )

    def _tail_bound(self, mark: Term, ways: Sequence[tuple[Term, Term]]) -> Iterator[Proof]:
        """The event implies that one of the sizes is beyond its level. Each bound must be a parabola in the rate."""
        chance, scope, forms = self.chance, self.scope, self.chance.forms
        margin, steps, totals = (
            -mark,
            [hence(and_(or_(eq(mark, 0), eq(mark, 1)), or_(eq(mark, 0), *(x <= y for y, x in ways))))],
            [],
        )
        for size, level in ways:
            s = fresh("s")
            if (general := self._cumulant(scope, s * size)) is None:
                return
            rows = (
                by_powers(forms.number(general.bound - s * level), forms.atoms.index(s))
                if s in general.bound.free
                else []
            )
            if len(rows) != 3 or any(s in forms.term(row).free for row in rows):
                return
            rate = cancelled(scope, -forms.term(rows[1]) / (2 * forms.term(rows[2]))).after
            if (sign := chance.at_every_outcome(scope, rate >= 0)) is None:
                return
            power, outside = exp(rate * size), exp(-rate * level)
            rule = law(_markov_for_exponentials, rate, size, level, exp(rate * size - rate * level), as_reals=True)
            steps += [sign, facts_of(exp(rate * size - rate * level)), rule]
            margin += exp(rate * size - rate * level)
            bound, there = substitute(general.bound, {s: rate}), instance(general.proof, {s: rate})
            mean = chance.mean(scope, power)
            whole = chance.mean(scope, exp(rate * size - rate * level))
            if mean is None or whole is None:
                return
            exponent = self._as_in_the_claim(cancelled(scope, bound - rate * level))
            scaled = law(lambda c, a, b: implies(and_(c > 0, a <= b), c * a <= c * b), outside, mean.after, exp(bound))
            links = (
                by_exponentials(whole.after, outside * mean.after),
                by_exponentials(outside * exp(bound), exp(exponent.before)),
            )
            premises = there, mean.proof, facts_of(outside), scaled, *links, exponent.proof, alike(exp, *exponent[:2])
            totals.append(scope.deduce(whole.after <= exp(exponent.after), *premises))
        for fact in self.averaged(margin, hence(margin >= 0, *steps), "Chernoff's bound"):
            yield fact
            yield from totals

    def _as_in_the_claim(self, exponent: Equation) -> Equation:
        """Where the claim has an equal exponent, its wording spares the other methods from showing them equal."""
        forms, aims = self.chance.forms, self.chance.context.session.aims
        for written in (x.args[0] for x in subterms(*aims) if x.op == "exp"):
            if forms.of(written) is forms.of(exponent.after):
                return Equation(
                    exponent.before, written, self.scope.deduce(eq(exponent.before, written), exponent.proof)
                )
        return exponent

    def _cumulant(self, scope: Scope, exponent: Term) -> Cumulant | None:
        parts = [(c, x) for c, x in by_monomials(exponent, W, self.chance.forms)]
        if len(parts) == 1 and parts[0][1].op == "sum":
            return self._of_a_sum(scope, exponent, *parts[0])
        if len(parts) != 1 or (mean := self.chance.mean(scope, exp(exponent))) is None:
            return None
        if mean.after.op == "exp":  # a normal law
            return Cumulant(mean.after.args[0], self._bounded_by(scope, exponent, mean.after.args[0], mean.proof))
        return self._assumed(scope, *parts[0]) or self._of_a_bounded_value(scope, *parts[0])

    def _bounded_by(self, scope: Scope, exponent: Term, bound: Term, *premises: Proof) -> Proof:
        power = exp(exponent)
        positive = next(
            Inequalities(self.chance, scope).averaged(power, facts_of(power), "monotonicity", is_strict=True)
        )
        mean = self.chance.mean(scope, power)
        assert mean is not None
        return scope.deduce(and_(mean_of(power) > 0, mean_of(power) <= exp(bound)), positive, mean.proof, *premises)

    def _assumed(self, scope: Scope, weight: Term, part: Term) -> Cumulant | None:
        """From a bound for every rate."""
        for template in self.chance.templates(scope, ("le",)):
            (left, right), rates = template.fact.args, [x for x in template.variables if x.kind == "real"]
            if len(rates) == 1 and left.op == "expectation" and right.op == "exp":
                general = template._replace(
                    variables=tuple(x for x in template.variables if x is not rates[0]),
                    proof=instance(template.proof, {rates[0]: weight}),
                )
                for proof in instances(scope, general, part):
                    if self.chance.forms.of(proof.goal.conclusion.args[0]) is self.chance.forms.of(
                        mean_of(exp(weight * part))
                    ):
                        bound = proof.goal.conclusion.args[1].args[0]
                        return Cumulant(bound, self._bounded_by(scope, weight * part, bound, proof))
        return None

    def _of_a_bounded_value(self, scope: Scope, weight: Term, part: Term) -> Cumulant | None:
        chance = self.chance
        lows, highs = self.bounds_on(scope, part)
        if not (lows and highs and is_available(_HOEFFDING)) or (mean := chance.mean(scope, part)) is None:
            return None
        rule = lemma(_HOEFFDING, {"X": random(part), "a": lows[0], "b": highs[0], "s": weight})
        needs = [chance.at_the_outcome(scope, claim, share=0) for claim in (lows[0] <= part, part <= highs[0])]
        if not all(needs):
            return None
        proof = scope.deduce(rule.goal.conclusion, *(chance.lifted(scope, x) for x in needs if x), rule)
        stated = conjuncts(rule.goal.conclusion)[-1].args[1].args[0]
        step = replaced(stated, [mean])
        return Cumulant(
            step.after, self._bounded_by(scope, weight * part, step.after, proof, step.proof, alike(exp, *step[:2]))
        )

    def _of_a_sum(self, scope: Scope, exponent: Term, weight: Term, total: Term) -> Cumulant | None:
        """The logarithms of the means of independent terms add up."""
        chance, inside = self.chance, scope.inside(*total.args[1:3])
        loop = Loop(inside.index, *total.args[1:3])
        term = weight * substitute(total.args[3], {total.args[0]: loop.variable})
        each, product = self._cumulant(inside, term), chance.of_independent_terms(scope, exp(exponent), is_plain=True)
        if each is None or product is None:
            return None
        own = mean_of(exp(term))
        order = inside.deduce(
            log(own) <= each.bound,
            each.proof,
            facts_of(exp(each.bound)),
            axiom("log_of_exp", each.bound),
            conditional(axiom("increasing", log(own), log(exp(each.bound)))),
        )
        bound, powers = chance.collapsed(scope, loop, each.bound), (exp(loop.sum(log(own))), exp(loop.sum(each.bound)))
        steps = (
            product.proof,
            sums_in_order(loop, log(own), each.bound, order),
            axiom("increasing", *powers),
            bound.proof,
        )
        return Cumulant(bound.after, self._bounded_by(scope, exponent, bound.after, *steps, alike(exp, *bound[:2])))


def _markov_for_exponentials(rate: Term, size: Term, level: Term, power: Term) -> Term:
    return implies(and_(rate >= 0, level <= size, power >= 1 + rate * size - rate * level), power >= 1)
