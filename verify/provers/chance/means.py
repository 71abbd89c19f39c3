"""An expectation in terms of moments: by linearity, independence, conditioning and the named laws."""

from collections.abc import Callable, Iterator
from fractions import Fraction

from ....spec.language.core.algebra import add, build, eq, fold, implies, ite, mul, not_, substitute, swap
from ....spec.language.core.binders import fresh
from ....spec.language.core.chance import INTEGRABLE, expectation, indicator, is_indicator
from ....spec.language.core.functions import squared_norm
from ....spec.language.core.terms import ONE, Term, subterms
from ...kernel.axioms.independence import product_of
from ...kernel.dependence import is_affine, position
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import by_exponentials, exp, log, log_of_factors
from ...toolkit.equations import Equation, equal, unchanged
from ...toolkit.folds import Loop, equal_folds, everywhere, only_term, zero_factor
from ...toolkit.means import by_monomials
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, cases_of, conditional, law
from ...toolkit.steps import axiom, with_witness
from ...toolkit.unknowns import unknown
from .facts import W, applied, primitives, random, value
from .independence import FAMILIES
from .integrability import Integrability, has_moment
from .knowledge import filled, in_turn, replaced, same
from .linear import Linear, Presentation

LeafRule = Callable[[Scope, Term], Equation | None]


def mean_of(body: Term) -> Term:
    return expectation(body, W)


class Means(Integrability):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._means: dict[tuple[Scope, Term], Equation | None] = {}

    def integrable(self, scope: Scope, body: Term, exponent: Fraction = INTEGRABLE) -> Proof | None:
        """Working out a mean may show that it exists, as that of an exponential does."""
        if (proof := super().integrable(scope, body, exponent)) or self._open or not exponent:
            return proof
        if exponent == INTEGRABLE:
            return self.mean(scope, body) and super().integrable(scope, body)
        power = squared_norm(body) ** (1 / exponent / 2)
        if (1 / exponent) % 2 or self.mean(scope, power) is None or (known := super().integrable(scope, power)) is None:
            return None
        proof = super().integrable(scope.assuming(known.goal.conclusion), body, exponent)
        return proof and scope.deduce(proof.goal.conclusion, known, proof)

    def mean(self, scope: Scope, body: Term) -> Equation | None:
        """None unless it is shown to exist, which `integrable` then knows."""
        if (scope, body) not in self._means:
            self.context.check()
            self._means[scope, body] = None  # for a rule that leads back here
            try:
                self._means[scope, body] = self._mean(scope, body)
            except BaseException:
                del self._means[scope, body]
                raise
        return self._means[scope, body]

    def _mean(self, scope: Scope, body: Term) -> Equation | None:
        step = self.simplified(scope, body)
        if not step.is_trivial and (found := self.through(scope, step)):
            return found
        for pattern, parts in self._presentations(scope, body):
            means = {}
            for hole, part in parts.items():
                if (found := self._of_a_leaf(scope, part)) is None:
                    break
                means[hole] = found
            else:
                filling = tuple((hole, random(part)) for hole, part in parts.items())
                rule = axiom("linearity", mean_of(body), pattern, filling)
                proof = scope.deduce(rule.goal.conclusion, *(self.existence(scope, x) for x in parts.values()), rule)
                self.learn(scope, body, proof)
                last = filled(pattern, means)
                return in_turn(scope, equal(scope, mean_of(body), last.before, proof), last)
        return unchanged(mean_of(body)) if Integrability.integrable(self, scope, body) else None

    def _presentations(self, scope: Scope, body: Term) -> Iterator[Linear]:
        """The finest first. In the last, what is assumed to be integrable stays whole, since its parts may not be."""
        for is_fine in (True, False):
            yield Presentation(self.forms, lambda atom: W in atom.free, is_fine=is_fine).of(body)
        wholes = {value(x.goal.conclusion.args[0]) for x in self.facts(scope, ("integrable",), body)}
        inner = [x for x in subterms(body) if x in wholes and x is not body and W in x.free]
        holes = {x: unknown(f"whole {k}", "real", x.shape) for k, x in enumerate(inner)}
        if holes and W not in (pattern := swap(body, holes)).free and is_affine(pattern, holes.values()):
            yield Linear(pattern, {hole: x for x, hole in holes.items() if hole in pattern.free})

    def existence(self, scope: Scope, body: Term) -> Proof:
        """For a term whose mean has been found."""
        proof = Integrability.integrable(self, scope, body)
        assert proof is not None
        return proof

    def through(self, scope: Scope, step: Equation) -> Equation | None:
        """The mean of one side of an equation at the outcome, from that of the other."""
        if (found := self.mean(scope, step.after)) is None:
            return None
        link = self.equal_means(scope, mean_of(step.before), step)
        self.learn(scope, step.before, self.existence(scope, step.after), link.proof)
        return in_turn(scope, link, found)

    def simplified(self, scope: Scope, body: Term) -> Equation:
        """At the outcome: without squared roots and absolute values, and with no indicator of a negation."""

        def is_wanted(part: Term) -> bool:
            is_even = (
                part.op == "pow" and part.args[1].op == "num" and part.args[1].data > 0 and part.args[1].data % 2 == 0
            )
            is_logarithm = (
                part.op == "log" and W in part.free and part.args[0].op in ("exp", "mul", "div", "pow", "sqrt")
            )
            return (
                is_logarithm
                or (is_even and part.args[0].op in ("sqrt", "abs"))
                or (is_indicator(part) and self.forms.of(part.args[0]).op == "not")
            )

        def rule(scope: Scope, part: Term) -> Equation | None:
            if part.op == "log":
                return self._logarithm(scope, part)
            (inside,) = (self.forms.of(part.args[0]) if part.op == "ite" else part.args[0]).args
            if part.op == "ite":
                return equal(
                    scope, part, 1 - indicator(inside), law(lambda c: eq(indicator(not_(c)), 1 - indicator(c)), inside)
                )
            count = part.args[1]
            if part.args[0].op == "abs":
                return equal(scope, part, inside**count, law(lambda x: eq(build("abs", x) ** count, x**count), inside))
            is_norm = inside.op == "matmul" and inside.args[0] is inside.args[1]
            sign = (
                axiom("squared_length", inside.args[0])
                if is_norm
                else scope.holds(inside >= 0) or self.at_every_outcome(scope, inside >= 0)
            )
            root = law(lambda x: implies(x >= 0, eq(build("sqrt", x) ** count, x ** (count / 2))), inside)
            return equal(scope, part, inside ** (count / 2), sign, root) if sign else None

        return rewritten_where(scope, body, is_wanted, rule)

    def _logarithm(self, scope: Scope, term: Term) -> Equation | None:
        """Of a product of parts that are positive at every outcome, as a likelihood is."""
        (argument,), steps = term.args, list[Proof]()
        factors = _factors(argument)
        if not any(base.op == "exp" for base, _ in factors):
            return None
        rule = log_of_factors(factors)
        for need in rule.goal.assumptions:
            if (sign := scope.evident(need) or self.at_every_outcome(scope, need)) is None:
                return None
            steps.append(sign)
        steps += [axiom("log_of_exp", base.args[0]) for base, _ in factors if base.op == "exp"]
        total = add(*(power * (base.args[0] if base.op == "exp" else log(base)) for base, power in factors))
        return equal(scope, term, total, *steps, rule)

    # Parts that linearity cannot take apart

    def leaf_rules(self) -> list[LeafRule]:
        return [
            self._of_a_sum,
            self._of_exponentials,
            self._of_a_product,
            self._by_cases_of_indices,
            self._of_another_part,
        ]

    def _of_a_leaf(self, scope: Scope, leaf: Term) -> Equation | None:
        key = scope, mean_of(leaf)
        if key not in self._means:
            self._means[key] = unchanged(mean_of(leaf)) if Integrability.integrable(self, scope, leaf) else None
            try:
                self._means[key] = next(
                    filter(None, (rule(scope, leaf) for rule in self.leaf_rules())), self._means[key]
                )
            except BaseException:
                del self._means[key]
                raise
        return self._means[key]

    def _of_a_sum(self, scope: Scope, leaf: Term) -> Equation | None:
        if leaf.op != "sum" or any(W in end.free for end in leaf.args[1:3]):
            return None
        inside = scope.inside(*leaf.args[1:3])
        loop, body = Loop(inside.index, *leaf.args[1:3]), substitute(leaf.args[3], {leaf.args[0]: inside.index})
        if (each := self.mean(inside, body)) is None:
            return None
        rule = axiom("termwise", mean_of(leaf))
        proof = scope.deduce(rule.goal.conclusion, everywhere(loop, self.existence(inside, body)), rule)
        self.learn(scope, leaf, proof)
        steps = [equal(scope, mean_of(leaf), loop.sum(each.before), proof)]
        if not each.is_trivial:
            steps.append(equal(scope, loop.sum(each.before), loop.sum(each.after), equal_folds("sum", loop, *each)))
        return in_turn(scope, *steps, self.collapsed(scope, loop, each.after))

    def collapsed(self, scope: Scope, loop: Loop, body: Term) -> Equation:
        """The sum, with the term at which two indices agree taken out, and with constant terms counted."""
        index, whole = loop.variable, loop.sum(body)
        for case in (x for x in subterms(body) if x.op == "ite" and x.args[0].op == "eq" and index in x.args[0].args):
            test, place = case.args[0], case.args[0].args[case.args[0].args[0] is index]
            if index not in place.free and (is_inside := scope.holds(loop.contains(place))):
                there, elsewhere = (swap(body, {case: branch}) for branch in case.args[1:])
                only = ite(eq(index, place), there - elsewhere, 0)
                branches = [
                    replaced(body, [same(case, x, assumed(c), cases_of(case))])
                    for c, x in zip((test, not_(test)), case.args[1:], strict=True)
                ]
                parts = scope.inside(*loop[1:]).deduce(
                    eq(body, elsewhere + only), *(x.proof for x in branches), cases_of(only)
                )
                single = only_term(loop, there - elsewhere, place)
                rest, extra = self.collapsed(scope, loop, elsewhere), substitute(there - elsewhere, {index: place})
                steps = equal_folds("sum", loop, body, elsewhere + only, parts), single, is_inside, rest.proof
                cases = [cases_of(x) for x in single.goal.conclusion.args if x.op == "ite"]
                return equal(scope, whole, rest.after + extra, *steps, *cases)
        form, count = self.forms.of(whole), self.forms.of(loop.sum(ONE))
        if count in subterms(form) and (rule := scope.apply(axiom("number_of_terms", *loop[1:]))):
            return in_turn(
                scope, equal(scope, whole, form), replaced(form, [equal(scope, count, loop.stop - loop.start, rule)])
            )
        return unchanged(whole)

    def merged(self, product: Term) -> Equation | None:
        """With one exponential for each random part of the exponent, and one for the constant."""
        factors = product.args if product.op == "mul" else (product,)
        exponents = {factor: x for factor in factors if (x := _exponent(factor)) is not None}
        if not exponents:
            return None
        parts = by_monomials(add(*exponents.values()), W, self.forms)
        other = mul(*(x for x in factors if x not in exponents), *(exp(weight * part) for weight, part in parts))
        return same(product, other, by_exponentials(product, other))

    def _of_exponentials(self, scope: Scope, leaf: Term) -> Equation | None:
        if (step := self.merged(leaf)) is None:
            return None
        is_new = self.forms.of(step.after) is not self.forms.of(leaf)
        return self.through(scope, step) if is_new else self.of_independent_terms(scope, leaf)

    def of_independent_terms(self, scope: Scope, leaf: Term, *, is_plain: bool = False) -> Equation | None:
        """The exponential of a sum over the parts of an independent family. If `is_plain`, their means stay."""
        parts = by_monomials(leaf.args[0], W, self.forms) if leaf.op == "exp" else []
        if len(parts) != 1 or parts[0][1].op != "sum":
            return None
        ((weight, total),) = parts
        inside = scope.inside(*total.args[1:3])
        loop, term = (
            Loop(inside.index, *total.args[1:3]),
            weight * substitute(total.args[3], {total.args[0]: inside.index}),
        )
        for family in (x for x in self.families(scope, leaf) if x.goal.conclusion.op == "independent_parts"):
            if self.mean(inside, exp(term)):
                needs = [family, everywhere(loop, self.existence(inside, exp(term)))]
                whole = mean_of(exp(loop.sum(term)))
                if proof := applied(scope, "mean_of_factors", family.goal.conclusion, whole, given=needs):
                    self.learn(scope, leaf, proof)
                    result = proof.goal.conclusion.args[1].args[1]
                    step = equal(scope, mean_of(leaf), result, proof)
                    return step if is_plain else in_turn(scope, step, self.normalised(scope, result))
        return None

    def _of_a_product(self, scope: Scope, leaf: Term) -> Equation | None:
        if is_indicator(leaf) and leaf.args[0].op in ("and", "or"):
            return self._of_independent_events(scope, leaf)
        if leaf.op == "prod" or (is_indicator(leaf) and leaf.args[0].op == "all"):
            return self._of_independent_factors_in_a_range(scope, leaf)
        for first, second in self.factors(leaf):
            if W in first.free and W in second.free and (apart := self.apart(scope, first, second)):
                means = [self.mean(scope, factor) for factor in (first, second)]
                if all(means):
                    rule = axiom("mean_of_product", random(first), random(second))
                    proof = scope.deduce(
                        rule.goal.conclusion, apart, *(self.existence(scope, x) for x in (first, second)), rule
                    )
                    self.learn(scope, leaf, proof)
                    whole = product_of(mean_of(first), mean_of(second))
                    return in_turn(
                        scope, equal(scope, mean_of(leaf), whole, proof), replaced(whole, filter(None, means))
                    )
        return None

    def _of_independent_factors_in_a_range(self, scope: Scope, leaf: Term) -> Equation | None:
        """That all of some events happen is the product of their indicators."""
        whole = leaf if leaf.op == "prod" else leaf.args[0]
        families = [x for x in self.families(scope, leaf) if x.goal.conclusion.op == "independent_parts"]
        if not families or any(W in end.free for end in whole.args[1:3]):
            return None
        inside = scope.inside(*whole.args[1:3])
        loop, body = Loop(inside.index, *whole.args[1:3]), substitute(whole.args[3], {whole.args[0]: inside.index})
        factor = body if leaf is whole else indicator(body)
        product = loop.verbatim("prod", factor)
        if (each := self.mean(inside, factor)) is None:
            return None
        for family in families:
            needs = [family, everywhere(loop, self.existence(inside, factor))]
            if proof := applied(scope, "mean_of_factors", family.goal.conclusion, mean_of(product), given=needs):
                link = self.equal_means(scope, mean_of(leaf), _as_product(scope, leaf, product))
                self.learn(scope, leaf, proof, link.proof)
                after = fold("prod", *loop, each.after)
                steps = [] if each.is_trivial else [equal_folds("prod", loop, *each)]
                return equal(scope, mean_of(leaf), after, link.proof, proof, *steps)
        return None

    def _of_independent_events(self, scope: Scope, leaf: Term) -> Equation | None:
        event = leaf.args[0]
        for part in primitives(event):
            groups = [[x for x in event.args if (part in primitives(x)) == side] for side in (True, False)]
            first, second = (build(event.op, *group) for group in groups)
            if all(groups) and (W not in second.free or self.apart(scope, indicator(first), indicator(second))):

                def joined(a: Term, b: Term) -> Term:
                    both = indicator(a) * indicator(b)
                    return both if event.op == "and" else indicator(a) + indicator(b) - both

                rule = law(lambda a, b: eq(indicator(build(event.op, a, b)), joined(a, b)), first, second)
                return self.through(scope, same(leaf, joined(first, second), rule))
        return None

    def _by_cases_of_indices(self, scope: Scope, leaf: Term) -> Equation | None:
        """Two parts of a family are the same part, or may be independent, or one known when the other is drawn."""
        found = (position(part, W) for part in subterms(leaf, into_binders=True))
        read = list(dict.fromkeys(x[1] for x in found if x and x[1].free <= leaf.free))
        if len(read) != 2 or leaf.shape or not self.relates_parts(scope):
            return None
        first, second = sorted(
            read, key=lambda x: x.op == "var" and x is scope.index or x.op == "var" and read[0].op != "var"
        )
        tests = eq(first, second), first < second, second < first
        if second.op != "var" or second in first.free or any(scope.holds(x) for x in (*tests, not_(tests[0]))):
            return None
        scopes = [scope.assuming(test) for test in tests]
        rule = axiom("congruence", leaf, ((second, second),), ((second, first),))
        diagonal = same(leaf, substitute(leaf, {second: first}), scopes[0].deduce(eq(second, first)), rule)
        means = [self.through(scopes[0], diagonal), *(self.mean(inner, leaf) for inner in scopes[1:])]
        if not all(means) or any(x.is_trivial for x in means if x):
            return None
        values = [self.forms.of(x.after) for x in means if x]
        apart = values[1] if values[1] is values[2] else ite(tests[1], *values[1:])
        whole = ite(tests[0], values[0], apart)
        self.learn(scope, leaf, *(self.existence(inner, leaf) for inner in scopes))
        cases = [cases_of(x) for x in (whole, apart) if x.op == "ite"]
        return equal(scope, mean_of(leaf), whole, *(x.proof for x in means if x), *cases)

    def relates_parts(self, scope: Scope) -> bool:
        return bool(self.templates(scope, FAMILIES))

    def _of_another_part(self, scope: Scope, leaf: Term) -> Equation | None:
        moved, exists = (self.at_the_first_part(scope, term) for term in (mean_of(leaf), has_moment(leaf)))
        if moved is None or exists is None or (found := self.mean(scope, body := value(moved[0].args[0]))) is None:
            return None
        self.learn(scope, leaf, self.existence(scope, body), exists[1])
        return in_turn(scope, equal(scope, mean_of(leaf), *moved), found)

    def tidied(self, scope: Scope, term: Term) -> Equation:
        return equal(scope, term, self.forms.of(term))

    def normalised(self, scope: Scope, term: Term) -> Equation:
        """With each expectation in it worked out."""
        return rewritten_where(scope, term, lambda x: x.op == "expectation", lambda inner, x: self.of_term(inner, x))

    def of_term(self, scope: Scope, term: Term) -> Equation | None:
        found = self.mean(scope, value(term.args[0]))
        return found and in_turn(scope, equal(scope, term, found.before), found, self.tidied(scope, found.after))


def _as_product(scope: Scope, leaf: Term, product: Term) -> Equation:
    """For a product, or the indicator of an `all` whose indicators are the factors."""
    if leaf.op == "prod":
        return equal(scope, leaf, product)
    event, place = leaf.args[0], fresh("k", "int")
    inside = Scope([event], scope.setting).inside(*event.args[1:3])
    loop, factor = Loop(inside.index, *event.args[1:3]), substitute(product.args[3], {product.args[0]: inside.index})
    is_one = inside.deduce(eq(factor, 1), conditional(axiom("at_index", event, inside.index)))
    steps = conditional(equal_folds("prod", loop, factor, ONE, is_one)), conditional(zero_factor(product, place))
    return same(leaf, product, with_witness(Goal((), eq(leaf, product)), "deciding_index", place, [event], *steps))


def _exponent(factor: Term) -> Term | None:
    if factor.op == "pow" and factor.args[1].op == "num" and factor.args[1].kind == "int":
        return None if (inner := _exponent(factor.args[0])) is None else factor.args[1] * inner
    if factor.op == "div" and factor.args[0] is ONE:
        return None if (inner := _exponent(factor.args[1])) is None else -inner
    return factor.args[0] if factor.op == "exp" else None


def _factors(term: Term, power: int = 1) -> list[tuple[Term, int]]:
    if term.op == "div" and W in term.free:
        return _factors(term.args[0], power) + _factors(term.args[1], -power)
    return (
        [x for arg in term.args for x in _factors(arg, power)]
        if term.op == "mul" and W in term.free
        else [(term, power)]
    )
