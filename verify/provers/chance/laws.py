"""What the named laws give: moments, probabilities and information, and the laws of sums and multiples."""

from collections.abc import Iterator, Sequence
from functools import cmp_to_key
from itertools import pairwise

from ....spec.language.core.algebra import add, conjuncts, disjuncts, eq, not_, substitute, swap
from ....spec.language.core.binders import close_function
from ....spec.language.core.chance import covariance, indicator, is_indicator, outer
from ....spec.language.core.entries import by_entries
from ....spec.language.core.intervals import inside, precedes
from ....spec.language.core.laws import LAWS
from ....spec.language.core.terms import COMPARISONS, NUMERIC, ONE, ZERO, Term, make, num, subterms
from ...kernel.proof import Proof
from ...kernel.written_out import written_out
from ...toolkit.cancelling import cancelled
from ...toolkit.equations import Equation, equal, unchanged
from ...toolkit.folds import Loop, everywhere
from ...toolkit.means import by_monomials
from ...toolkit.scope import Scope, shown
from ...toolkit.solve_for import solutions
from ...toolkit.steps import axiom
from ...toolkit.unknowns import unknown
from .conditioning import Conditioning, given_the_same
from .facts import W, applied, attempted, primitives, random, value
from .knowledge import filled, in_turn, replaced, same
from .means import LeafRule, mean_of

_SUBJECT = unknown("subject")
_MAX_ORDER = 12
_MAX_ATOMS = 24


class Laws(Conditioning):
    def leaf_rules(self) -> list[LeafRule]:
        return [self._by_a_record, self._of_entries, *super().leaf_rules(), self._by_its_weight]

    def stated_law(self, scope: Scope, subject: Term) -> Proof | None:
        form = self.forms.of(subject)
        return next(
            (x for x in self.facts(scope, LAWS, subject) if self.forms.of(value(x.goal.conclusion.args[0])) is form),
            None,
        )

    def law_of(self, scope: Scope, subject: Term) -> Proof | None:
        """One that is stated, or a normal one."""
        if (stated := self.stated_law(scope, subject)) or len(subject.shape) > 1:
            return stated
        if (is_normal := self.jointly_normal(scope, [subject])) is None:
            return None
        rule = axiom("normal_law", random(subject))
        found = rule.goal.conclusion
        steps = [self.normalised(scope, parameter) for parameter in found.args[1:]]
        step = replaced(found, [in_turn(scope, x, equal(scope, x.after, self.forms.of(x.after))) for x in steps])
        return scope.deduce(step.after, is_normal, rule, step.proof)

    def jointly_normal(self, scope: Scope, subjects: Sequence[Term]) -> Proof | None:
        """They are affine in values that are independent and normal."""
        sources: dict[Term, Proof] = {}
        for part in dict.fromkeys(x for subject in subjects for x in primitives(subject)):
            if (found := self._normal_source(scope, part)) is None:
                return None
            sources[value(found.goal.conclusion.args[0])] = found
        if not sources:
            return None
        whole, *rest = sources.values()
        for other in rest:  # one at a time, each independent of all before it
            if (joined := self._joined(scope, whole, other, sources)) is None:
                return None
            whole = joined
        return applied(scope, "affine_images", whole.goal.conclusion, tuple(map(random, subjects)), given=[whole])

    def _joined(self, scope: Scope, whole: Proof, other: Proof, sources: dict[Term, Proof]) -> Proof | None:
        if len(whole.goal.conclusion.args) == len(sources):
            return whole
        for family in self.families(scope, *sources):
            members = [
                sources.get(value(x)) or self._normal_source(scope, value(x)) for x in family.goal.conclusion.args
            ]
            if (
                family.goal.conclusion.op == "independent"
                and all(members)
                and set(sources) <= set(map(value, family.goal.conclusion.args))
            ):
                return applied(
                    scope, "independent_normals", family.goal.conclusion, given=[family, *filter(None, members)]
                )
        claim = make("independent", *map(random, sources))
        apart = applied(scope, "independent_draws", claim) or (
            self.apart(scope, *sources) if len(sources) == 2 else None
        )
        return apart and applied(scope, "independent_normals", claim, given=[apart, *sources.values()])

    def _normal_source(self, scope: Scope, part: Term) -> Proof | None:
        """That it is normal, or the vector of which it is an entry."""
        for subject in ([part.args[0]] if part.op == "index" else []) + [part]:
            claim, known = make("jointly_normal", random(subject)), self.stated_law(scope, subject)
            if known and known.goal.conclusion.op == "Normal":
                return scope.deduce(claim, known, axiom("normal_moments", known.goal.conclusion))
            for family in self.families(scope, subject) if len(subject.shape) == 1 else ():
                if family.goal.conclusion is make("independent_parts", random(subject)):
                    within = scope.inside(ZERO, subject.shape[0])
                    each = self.stated_law(within, entry := make("index", subject, within.index))
                    if each and each.goal.conclusion.op == "Normal":
                        own = within.deduce(
                            make("jointly_normal", random(entry)), each, axiom("normal_moments", each.goal.conclusion)
                        )
                        every = everywhere(Loop(within.index, ZERO, subject.shape[0]), own)
                        return scope.deduce(claim, family, every, axiom("normal_entries", family.goal.conclusion))
        return None

    # Means

    def _by_a_record(self, scope: Scope, leaf: Term) -> Equation | None:
        """A power of a value times an exponential of it, or the second moments of a normal vector."""
        if len(own := primitives(leaf)) != 1:
            return None
        (x,) = own
        if (known := self.stated_law(scope, x)) is None:
            return None
        fact = known.goal.conclusion
        if x.shape:
            rule, (m, v) = axiom("normal_moments", fact), fact.args[1:]
            first = equal(scope, mean_of(x), m, known, rule)
            if leaf is not outer(x, x):
                return first if leaf is x else None
            square, hole = outer(mean_of(x), mean_of(x)), unknown("spread", "real", v.shape)
            second = equal(scope, covariance(x, x, W), v, known, rule)
            moved = filled(hole + square, {hole: second})
            return in_turn(scope, equal(scope, mean_of(leaf), moved.before), moved, replaced(moved.after, [first]))
        if (found := self._power_and_rate(leaf, x)) is None:
            return None
        step = self.by_a_law(scope, known, *found)
        if step is not None and found[1] is not ZERO:
            self.learn(scope, leaf, step.proof)
        return step and in_turn(
            scope, equal(scope, mean_of(leaf), step.after, step.proof), cancelled(scope, step.after)
        )

    def _of_entries(self, scope: Scope, leaf: Term) -> Equation | None:
        """An entry of a normal vector, or the product of two."""
        is_square = leaf.op == "pow" and leaf.args[1] is num(2)
        entries = leaf.args[:1] * 2 if is_square else leaf.args if leaf.op == "mul" else (leaf,)
        if len(entries) > 2 or any(x.op != "index" or x.shape or W in x.args[1].free for x in entries):
            return None
        vector, places = entries[0].args[0], [x.args[1] for x in entries]
        if any(x.args[0] is not vector for x in entries) or self.stated_law(scope, vector) is None:
            return None
        whole = outer(vector, vector) if places[1:] else vector
        hole = unknown("leaf", "real", whole.shape)
        if (found := self.mean(scope, whole)) is None:
            return None
        step, entry = filled(make("index", hole, *places), {hole: found}), make("index", whole, *places)
        rule = axiom("linearity", mean_of(leaf), make("index", hole, *places), ((hole, random(whole)),))
        inward = scope.deduce(rule.goal.conclusion, self.existence(scope, whole), rule)
        link = self.equal_means(scope, mean_of(leaf), equal(scope, leaf, entry, axiom("entries", entry)))
        plain = equal(scope, step.after, by_entries(step.after), axiom("entries", step.after))
        return in_turn(scope, link, equal(scope, mean_of(entry), step.before, inward), step, plain)

    def by_a_law(self, scope: Scope, known: Proof, order: int, rate: Term) -> Equation | None:
        """The mean of `x**order*exp(rate*x)`. Unless the rate is 0, the proof also shows that it exists."""
        fact = known.goal.conclusion
        proof = applied(scope, "moment_of_law", fact, num(order), given=[known]) if rate is ZERO else None
        if proof is None and (proof := applied(scope, "generating_function", fact, rate, num(order), given=[known])):
            *cases, claim = disjuncts(last := conjuncts(proof.goal.conclusion)[-1])
            needs = [shown(scope, not_(case)) for case in cases]
            proof = (
                (scope.deduce(claim, *filter(None, needs), proof) if cases else proof)
                if all(needs) and last.op != "not"
                else None
            )
        last = conjuncts(proof.goal.conclusion)[-1] if proof else ONE
        return Equation(last.args[0], last.args[1], proof) if proof and last.op == "eq" else None

    def _power_and_rate(self, leaf: Term, x: Term) -> tuple[int, Term] | None:
        order, rate = 0, ZERO
        for factor in leaf.args if leaf.op == "mul" else (leaf,):
            parts = by_monomials(factor.args[0], W, self.forms) if factor.op == "exp" else []
            if factor is x or (
                factor.op == "pow"
                and factor.args[0] is x
                and factor.args[1].op == "num"
                and factor.args[1].kind == "int"
            ):
                order += 1 if factor is x else int(factor.args[1].data)
            elif [part for _, part in parts] == [x]:
                rate += parts[0][0]
            else:
                return None
        return (order, rate) if 0 <= order <= _MAX_ORDER else None

    def _subjects(self, scope: Scope, leaf: Term) -> Iterator[tuple[Proof, Term]]:
        """Each law of a number of which the leaf is a function, with that function's body."""
        inner = [x for x in subterms(leaf) if W in x.free and x.kind in NUMERIC and not x.shape and x is not leaf]
        if len(primitives(leaf)) == 1 and not primitives(leaf)[0].shape:
            inner = [*primitives(leaf), *inner]
        for subject in dict.fromkeys(inner):
            if W not in (body := swap(leaf, {subject: _SUBJECT})).free and (known := self.law_of(scope, subject)):
                yield known, body

    def _by_its_weight(self, scope: Scope, leaf: Term) -> Equation | None:
        if leaf.shape or not (self.templates(scope, LAWS) or any(x.op.startswith("draw") for x in primitives(leaf))):
            return None
        for known, body in self._subjects(scope, leaf):
            fact = known.goal.conclusion
            low, high = LAWS[fact.op].ends(*fact.args[1:])
            is_small = LAWS[fact.op].is_discrete and high.op == "num" and high.data <= _MAX_ATOMS
            if is_indicator(body) and not is_small:
                return self._probability(scope, known, leaf, body.args[0])
            if LAWS[fact.op].generating and self._power_and_rate(leaf, value(fact.args[0])) and not is_small:
                return None  # its record says where that is finite
            if rule := attempted("mean_by_weight", fact, close_function(_SUBJECT, body)):
                needs = [
                    known if need is fact else self.context.prove(scope.goal(need), 0.3 * self.context.left)
                    for need in rule.goal.assumptions
                ]
                if all(needs):
                    proof = scope.deduce(rule.goal.conclusion, *filter(None, needs), rule)
                    self.learn(scope, leaf, proof)
                    total = proof.goal.conclusion.args[1].args[1]
                    step = (
                        equal(scope, total, written_out(total)[0], axiom("fixed_size", total))
                        if is_small
                        else unchanged(total)
                    )
                    return in_turn(scope, equal(scope, mean_of(leaf), total, proof), step)
        return None

    def _probability(self, scope: Scope, known: Proof, leaf: Term, event: Term) -> Equation | None:
        """The event is made of intervals between its thresholds or, for a discrete law, of points or their absence."""
        fact = known.goal.conclusion
        law, x = LAWS[fact.op], value(fact.args[0])
        low, high = law.ends(*fact.args[1:])
        tests = [t for t in subterms(event) if t.op in COMPARISONS and _SUBJECT in t.free]
        points = list(
            dict.fromkeys(
                self.forms.of(zero.value) for t in tests for zero in solutions(t.args[0] - t.args[1], _SUBJECT)
            )
        )
        support = applied(scope, "support", fact, given=[known])
        facts = [self.sure(support)] if support else []
        if law.is_discrete:
            is_finite_event = all(point.op == "num" and point.data <= _MAX_ATOMS for point in points)
            points = (
                [num(k) for k in range(int(max((p.data for p in points), default=0)) + 1)]
                if is_finite_event and len(tests) and any(t.op != "eq" for t in tests)
                else points
            )
            cells = [(eq(x, point), applied(scope, "point_mass", fact, point, given=[known])) for point in points]
        else:

            @cmp_to_key
            def order(a: Term, b: Term) -> int:
                return -1 if scope.holds(a <= b) else 1

            ends = [
                low,
                *sorted(
                    (
                        p
                        for p in points
                        if not scope.holds(precedes(p, low, strictly=False))
                        and not scope.holds(precedes(high, p, strictly=False))
                    ),
                    key=order,
                ),
                high,
            ]
            cells = [
                (inside(x, a, b), applied(scope, "probability_by_density", fact, a, b, given=[known]))
                for a, b in pairwise(ends)
            ]
            for point in ends[1:-1]:
                if (null := applied(scope, "point_mass", fact, point, given=[known])) is None:
                    return None
                facts.append(self.never(scope, eq(x, point), null))
        if not all(proof for _, proof in cells):
            return None
        for is_rest_inside in (False, True)[: 1 + law.is_discrete]:
            wanted = not_(leaf.args[0]) if is_rest_inside else leaf.args[0]
            chosen = [(cell, proof) for cell, proof in cells if scope.assuming(*facts, cell).holds(wanted)]
            total = add(*(indicator(cell) for cell, _ in chosen))
            total = 1 - total if is_rest_inside else total
            if agree := scope.assuming(*facts).holds(eq(leaf, total)):
                return self._of_cells(scope, same(leaf, total, agree), chosen)
        return None

    def _of_cells(self, scope: Scope, step: Equation, cells: Sequence[tuple[Term, Proof | None]]) -> Equation:
        holes = {unknown(f"cell {k}"): pair for k, pair in enumerate(cells) if W in pair[0].free}
        pattern = swap(step.after, {indicator(cell): hole for hole, (cell, _) in holes.items()})
        rule = axiom(
            "linearity",
            mean_of(step.before),
            pattern,
            tuple((hole, random(indicator(cell))) for hole, (cell, _) in holes.items()),
        )
        proofs = [proof for _, proof in cells if proof]
        means = {hole: conjuncts(proof.goal.conclusion)[-1].args[1] for hole, (_, proof) in holes.items() if proof}
        link = self.equal_means(scope, mean_of(step.before), step)
        exist = (self.existence(scope, indicator(cell)) for cell, _ in holes.values())
        return equal(scope, mean_of(step.before), substitute(pattern, means), link.proof, *exist, *proofs, rule)

    def never(self, scope: Scope, event: Term, null: Proof) -> Term:
        """At the outcome: that it does not happen, from a proof that its probability is 0."""
        body = indicator(event)
        sign = self.lifted(scope, scope.deduce(body >= 0))
        rule = axiom("vanishing_mean", mean_of(body))
        return self.sure(scope.deduce(rule.goal.conclusion, null, sign, self.existence(scope, body), rule))

    def of_one_part(self, scope: Scope, term: Term) -> Equation | None:
        return super().of_one_part(scope, term) or self._normal_given(scope, term)

    def _normal_given(self, scope: Scope, term: Term) -> Equation | None:
        body = value(term.args[0])
        factors = body.args if body.op in ("outer", "mul") else body.args[:1] * 2 if body.op == "pow" else ()
        is_product = len(factors) == 2 and (body.op != "pow" or body.args[1] is num(2))
        x, other = factors if is_product else (body, body)
        if len(term.args) != 3 or term.args[2].args[1].kind not in NUMERIC or len(x.shape) > 1:
            return None
        if (is_normal := self.jointly_normal(scope, [x, other, value(term.args[2])])) is None:
            return None
        rule = axiom("normal_conditioning", given_the_same(term, x), random(other))
        if (proof := self.with_moments(scope, rule, is_normal)) is None:
            return None
        result = value(proof.goal.conclusion.args[is_product].args[0]).args[1]
        return in_turn(scope, self.surely_equal(term, result, proof), self.normalised(scope, result))

    def with_moments(self, scope: Scope, rule: Proof, *premises: Proof) -> Proof | None:
        """What an axiom gives, if its other side conditions hold once their expectations are worked out."""
        steps = list(premises)
        for need in (x for x in rule.goal.assumptions if all(x is not premise.goal.conclusion for premise in premises)):
            step = self.normalised(scope, need)
            if (proof := self.at_every_outcome(scope, step.after, 0.3)) is None:
                return None
            steps.append(scope.deduce(need, step.proof, proof))
        return scope.deduce(rule.goal.conclusion, *steps, rule)
