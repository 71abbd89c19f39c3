"""The highest moment that a random term is known to have. An exponent is 1/p for the space L^p: see the axioms."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from ....spec.language.core.algebra import add, build, implies, substitute, swap
from ....spec.language.core.binders import fresh
from ....spec.language.core.chance import BOUNDED, INTEGRABLE, SQUARE_INTEGRABLE, integrable
from ....spec.language.core.functions import apply, filled, inner, squared_norm, times
from ....spec.language.core.laws import LAWS
from ....spec.language.core.terms import COMPARISONS, NUMERIC, ONE, ZERO, Term, make, num, subterms
from ...kernel.axioms.moments import growth
from ...kernel.dependence import PRODUCTS
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, everywhere
from ...toolkit.induction import Induction
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.sequents import assumed, equal_holes, hence, law
from ...toolkit.steps import axiom, instance
from ...toolkit.unknowns import unknown
from .facts import (
    Template,
    W,
    attempted,
    is_primitive,
    places,
    primitives,
    random,
    templates_of,
    value,
)
from .independence import Independence
from .linear import Presentation

_ALL_MOMENTS = Fraction(1, 64)  # it stands for every exponent above 0
_BY_INDUCTION = BOUNDED, Fraction(1, 4), SQUARE_INTEGRABLE, INTEGRABLE
_SHARE = 0.05  # of the time left, for a bound
_LOOPS = ("sum", "array", "minimum", "maximum", "prod")


class Moment(NamedTuple):
    exponent: Fraction
    proof: Proof


def has_moment(body: Term, exponent: Fraction = INTEGRABLE) -> Term:
    return integrable(body, exponent, W)


class Integrability(Independence):
    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._moments: dict[tuple[Scope, Term], Moment | None] = {}
        self._open: dict[tuple[Scope, Term], Moment | None] = {}  # for one question: a cycle may have cut these short
        self._is_inducting = False

    def consequences(self, template: Template) -> Iterator[Template]:
        """A root of what is integrable has a higher moment, and an array's entries have its own."""
        fact = template.fact
        if fact.op != "integrable":
            return
        body, exponent = value(fact.args[0]), fact.args[1].data
        if body.shape:
            rule = axiom("integrable_entries", fact)
            yield from templates_of(hence(rule.goal.conclusion.args[1], template.proof, rule), template.variables)
        elif found := _root(body):
            root, power, bound_power, why = found
            claim = has_moment(root, exponent * bound_power / (power * (2 if root.shape else 1)))
            rule = axiom("dominated", claim, power, fact, bound_power)
            below = rule.goal.assumptions[-1]
            sure = (
                self.lifted(Scope((), Setting(self.context)), hence(value(below.args[0]), *why))
                if below.op == "surely"
                else None
            )
            derived = Template(template.variables, hence(claim, template.proof, *filter(None, [sure]), rule))
            yield derived
            yield from self.consequences(derived)

    def integrable(self, scope: Scope, body: Term, exponent: Fraction = INTEGRABLE) -> Proof | None:
        return self.as_high_as(scope, body, self.moment(scope, body), exponent)

    def as_high_as(self, scope: Scope, body: Term, found: Moment | None, exponent: Fraction) -> Proof | None:
        if found is None or found.exponent >= exponent:
            return found.proof if found and found.exponent == exponent else None
        claim = has_moment(body, exponent)
        return scope.deduce(claim, found.proof, axiom("lower_moments", claim, has_moment(body, found.exponent)))

    def learn(self, scope: Scope, body: Term, *premises: Proof) -> None:
        """That it is integrable."""
        known = self._moments.get((scope, body))
        if known is None or known.exponent > INTEGRABLE:
            self._moments[scope, body] = Moment(INTEGRABLE, scope.deduce(has_moment(body), *premises))

    def moment(self, scope: Scope, body: Term) -> Moment | None:
        key = scope, body
        if key in self._moments or key in self._open:
            return self._moments.get(key) or self._open.get(key)
        self.context.check()
        is_outermost, self._open[key] = not self._open, None
        try:
            best = self._at_first_sight(scope, body)
            enough = SQUARE_INTEGRABLE if is_primitive(body) or body.op in ("apply", "grad") else INTEGRABLE
            for way in (self._of_a_function, self._as_a_summand, self._of_independent_factors, self._by_an_equation):
                if best is None or best.exponent > enough:
                    self._open[key] = best = _least([best, way(scope, body)])
            self._open[key] = best
        finally:
            self._open = {} if is_outermost else self._open
        if is_outermost or (best is not None and best.exponent <= SQUARE_INTEGRABLE):
            self._moments[key] = best
        return best

    def _at_first_sight(self, scope: Scope, body: Term) -> Moment | None:
        best = _least([*self._assumed(scope, body), self._from_parts(scope, body)])
        may_be_bounded = best is None or best.exponent > (0 if is_primitive(body) else INTEGRABLE)
        return _least([best, self._bounded(scope, body)]) if may_be_bounded else best

    def _found(self, scope: Scope, body: Term, exponent: Fraction, *premises: Proof) -> Moment:
        return Moment(exponent, scope.deduce(has_moment(body, exponent), *premises))

    def _assumed(self, scope: Scope, body: Term) -> Iterator[Moment]:
        if W not in body.free:
            return
        form = self.forms.of(body)
        for proof in self.facts(scope, ("integrable", *LAWS), body):
            fact = proof.goal.conclusion
            if self.forms.of(value(fact.args[0])) is form:
                if fact.op == "integrable":
                    yield self._found(scope, body, fact.args[1].data, proof)
                else:
                    rule = axiom("all_moments", fact, make("integrable", fact.args[0], num(_ALL_MOMENTS)))
                    yield self._found(scope, body, _ALL_MOMENTS, proof, rule)

    def _from_parts(self, scope: Scope, body: Term) -> Moment | None:
        def concluded(exponent: Fraction, own: tuple[Fraction, ...], *premises: Proof) -> Moment | None:
            rule = attempted("integrable_parts", has_moment(body, exponent), tuple(map(num, own)))
            return self._found(scope, body, exponent, *premises, rule) if rule else None

        if W not in body.free:
            return concluded(BOUNDED, ())
        if body.op in _LOOPS and not any(W in end.free for end in body.args[1:3]):
            inside = scope.inside(*body.args[1:3])
            look = self._at_first_sight if is_primitive(body) else self.moment  # a row is known as a whole
            each = look(inside, substitute(body.args[3], {body.args[0]: inside.index}))
            return each and concluded(each.exponent, (), everywhere(Loop(inside.index, *body.args[1:3]), each.proof))
        if body.op == "conditional":
            inner_body = self.moment(scope, value(body.args[0]))
            return inner_body and concluded(inner_body.exponent, (), inner_body.proof)
        if (operands := growth(body, W)) is None:
            return None
        found = []
        for operand, degree in operands:
            own = self.moment(scope, operand) if operand.kind in NUMERIC else None
            if own is None or (degree is None and own.exponent):
                return None
            found.append(own)
        sizes = [(degree or 0) * own.exponent for (_, degree), own in zip(operands, found, strict=True)]
        exponent = Fraction(sum(sizes) if body.op in PRODUCTS else max(sizes, default=0))
        return concluded(exponent, tuple(own.exponent for own in found), *(own.proof for own in found))

    def dominated(self, scope: Scope, body: Term, bound: Term, prove: Callable[[Term], Proof | None]) -> Moment | None:
        """`prove` shows at the outcome that its size, or the squared norm of an array, is at most that of the bound."""
        if (known := self.moment(scope, bound)) is None:
            return None
        exponent = known.exponent / (2 if body.shape else 1)
        rule = axiom("dominated", has_moment(body, exponent), 1, has_moment(bound, known.exponent), 1)
        below = prove((squared_norm(body) if body.shape else build("abs", body)) <= build("abs", bound))
        return self._found(scope, body, exponent, known.proof, self.lifted(scope, below), rule) if below else None

    def _bounded(self, scope: Scope, body: Term) -> Moment | None:
        """By the sizes of what it is compared with, or of its values at the bounds on its one random part."""
        if W not in body.free or body.op in (*PRODUCTS, "add"):
            return None
        tests = [x for x in subterms(*self.sure_facts(scope, body)) if x.op in COMPARISONS]
        tests = [x for x in tests if x.args[0].kind in NUMERIC and not x.args[0].shape]
        sides = [(a, b) for x in tests for a, b in (x.args, x.args[::-1]) if x.op != "eq" or W not in b.free]
        own, limits = primitives(body), list[Term]()
        for near, far in ((a, b) for a, b in sides if body in subterms(a) and body not in subterms(b)):
            offset = (near.args[0] if near.op == "abs" else near) - body if not body.shape else ZERO
            sizes = [far**2, far] if body.shape else [far, offset] if W not in offset.free else [far, ONE]
            limits += [build("abs", x) for x in sizes if x is not ZERO or len(tests) > 1]
        if not limits and len(own) == 1 and not body.shape and own[0] is not body:
            ends = dict.fromkeys(b for a, b in sides if a is own[0] and W not in b.free)
            limits = [build("abs", swap(body, {own[0]: end})) for end in ends] if len(ends) > 1 else []
        sides_of_body = {x.args[0] is body for x in tests if body in x.args or x.op == "eq"}
        if not limits or (
            len(sides_of_body) == 1 and all(body in x.args and x.op != "eq" for x in tests if body in subterms(x))
        ):
            return None
        share = 0 if is_primitive(body) and not body.shape else _SHARE
        bound = add(*dict.fromkeys(limits))
        return self.dominated(scope, body, bound, lambda claim: self.at_the_outcome(scope, claim, share=share))

    def _as_a_summand(self, scope: Scope, body: Term) -> Moment | None:
        """It is what is left of an integrable sum once its other parts are taken away."""
        form, found = self.forms.of(body), []
        for proof in self.facts(scope, ("integrable", *LAWS), body):
            whole = value(proof.goal.conclusion.args[0])
            if whole.op in ("add", "scale", "mul") and whole.shape == body.shape:
                pattern, parts = Presentation(self.forms, lambda atom: W in atom.free, is_fine=False).of(whole)
                for hole in (hole for hole, part in parts.items() if self.forms.of(part) is form):
                    others = {x: filled(x.shape) if x is hole else part for x, part in parts.items()}
                    rest = substitute(pattern, others)
                    for weight in (Fraction(1), Fraction(-1), Fraction(1, 2), Fraction(2)):
                        same = times(num(weight), whole - rest)
                        if self.forms.of(same) is form and (known := self._difference(scope, whole, rest, weight)):
                            found.append(self._found(scope, body, *known))
        return _least(found)

    def _difference(self, scope: Scope, whole: Term, rest: Term, weight: Fraction) -> Moment | None:
        """Of a multiple of `whole - rest`, by linearity, since writing it out would cancel the rest."""
        first, second = (
            _least([*self._assumed(scope, whole)]) or self.moment(scope, whole),
            self.moment(scope, self.forms.of(rest)),
        )
        if first is None or second is None:
            return None
        exponent = max(first.exponent, second.exponent)
        proofs = [
            self.as_high_as(scope, x, found, exponent) for x, found in ((whole, first), (self.forms.of(rest), second))
        ]
        holes = [unknown(f"summand {k}", "function", (make("reals"), make("reals", *whole.shape))) for k in range(2)]
        term = times(num(weight), value(holes[0]) - value(holes[1]))
        general = self.integrable(
            Scope([has_moment(value(hole), exponent) for hole in holes], scope.setting), term, exponent
        )
        assert general is not None
        step = instance(general, {holes[0]: random(whole), holes[1]: random(rest)})
        return Moment(exponent, scope.deduce(step.goal.conclusion, *filter(None, proofs), step))

    def factors(self, body: Term) -> Iterator[tuple[Term, Term]]:
        """Ways to write it as a product of two terms that have no random part in common."""
        if body.op in ("outer", "scale") or (body.op == "matmul" and body.shape):
            yield body.args[0], body.args[1]
        elif body.op == "mul":
            for part in primitives(body)[: -1 if len(primitives(body)) == 2 else None]:
                first = [factor for factor in body.args if part in primitives(factor)]
                if any(factor not in first and W in factor.free for factor in body.args):
                    yield build("mul", *first), build("mul", *(factor for factor in body.args if factor not in first))

    def _of_independent_factors(self, scope: Scope, body: Term) -> Moment | None:
        for first, second in self.factors(body):
            needs = self.apart(scope, first, second), self.integrable(scope, first), self.integrable(scope, second)
            if all(needs):
                return self._found(
                    scope,
                    body,
                    INTEGRABLE,
                    *filter(None, needs),
                    axiom("mean_of_product", random(first), random(second)),
                )
        return None

    def _of_a_function(self, scope: Scope, body: Term) -> Moment | None:
        """A Lipschitz function and a smooth one's gradient grow at most linearly, and a smooth one like a square."""
        if body.op not in ("apply", "grad") or len(body.args) != 2 or W in body.args[0].free or body.args[1] is W:
            return None
        function, point = body.args
        u, origin = unknown("point", "real", point.shape), filled(point.shape)
        for fact in (x for x in scope.facts if x.op in ("smooth", "lipschitz") and x.args[0] is function):
            bound, start = fact.args[1], make(body.op, function, origin)
            if (fact.op == "smooth") == (body.op == "grad"):
                rest, limit = make(body.op, function, u) - start, bound**2 * squared_norm(u)
                claims = [squared_norm(rest) <= limit]
                limit = limit if body.shape else 1 + limit
            elif fact.op == "smooth":
                start = start + inner(make("grad", function, origin), u)
                rest, limit = apply(function, u) - start, bound * squared_norm(u) / 2
                claims = [rest <= limit, -rest <= limit]
            else:
                continue
            signs = tuple(x for x in scope.facts if not x.has_functions and x.free and x.free <= bound.free | u.free)
            if (proofs := self.context.prove_all([Goal((fact, *signs), claim) for claim in claims])) is None:
                continue
            there = [instance(proof, {u: point}) for proof in proofs]
            rest, limit, start = (substitute(x, {u: point}) for x in (rest, limit, start))
            size = (
                law(lambda a, b: implies(a * a <= b - 1, build("abs", a) <= build("abs", b)), rest, limit)
                if not rest.shape
                else None
            )
            small = self.dominated(scope, rest, limit, lambda claim: hence(claim, *there, *filter(None, [size])))  # noqa: B023
            if small is not None:
                self._moments[scope, rest] = small
                if whole := self._difference(scope, rest, -start, Fraction(1)):
                    return self._found(scope, body, *whole)
        return None

    def _by_an_equation(self, scope: Scope, body: Term) -> Moment | None:
        """An almost sure one, which may be a recurrence."""
        if not is_primitive(body):
            return None
        for fact in (x for x in self.sure_facts(scope, body) if x.op == "eq" and body in x.args):
            other, hole = fact.args[fact.args[0] is body], unknown("point", "real", body.shape)
            earlier = [x for x in primitives(other) if _is_recurrence(body, x)]
            if all(any(self._assumed(scope, x)) for x in earlier) and self.moment(scope, other):
                size = squared_norm(hole) if body.shape else build("abs", hole)
                same = equal_holes(size, {hole: (fact.args[0], fact.args[1])})
                bound = squared_norm(other) if body.shape else other
                if found := self.dominated(scope, body, bound, partial(_hence, assumed(fact), same)):
                    return found
        return None if self._is_inducting else self._by_induction(scope, body)

    def _by_induction(self, scope: Scope, body: Term) -> Moment | None:
        index, read = fresh("t", "int"), dict(places(body))
        for template in (x for x in self.templates(scope, ("surely",)) if len(x.variables) == 1):
            formula = value(template.fact.args[0])
            if formula.op != "eq" or not _is_recurrence(*formula.args) or not is_primitive(formula.args[0]):
                continue
            own = dict(places(formula.args[0]))
            if len(own) != 1 or own.keys() != read.keys() or formula.args[0].shape != body.shape:
                continue
            (slot,), (variable,) = own, template.variables
            general = substitute(formula.args[0], {variable: index - (own[slot] - variable)})
            best = self.context.memo("moments of recurrences")  # a higher one failed when this one was found
            for exponent in (x for x in _BY_INDUCTION if x >= best.get(template.fact, BOUNDED)):
                induction = Induction(scope.facts, index, has_moment(general, exponent), ZERO, read[slot])
                self._is_inducting = True
                try:
                    proof = induction.prove(lambda goal: self._settled(scope, goal))
                finally:
                    self._is_inducting = False
                if proof and (
                    last := scope.assuming(induction.conclusion).apply(
                        axiom("at_index", induction.conclusion, read[slot])
                    )
                ):
                    best[template.fact] = exponent
                    return self._found(scope, body, exponent, proof, last)
        return None

    def _settled(self, scope: Scope, goal: Goal) -> Proof | None:
        function, exponent = goal.conclusion.args
        return self.integrable(Scope(goal.assumptions, scope.setting), value(function), exponent.data)


def _least(found: list[Moment | None] | list[Moment]) -> Moment | None:
    return min(filter(None, found), key=lambda moment: moment.exponent, default=None)


def _is_recurrence(part: Term, other: Term) -> bool:
    return not {slot for slot, _ in places(part)}.isdisjoint(slot for slot, _ in places(other))


def _root(body: Term) -> tuple[Term, int, int, list[Proof]] | None:
    """A term and two powers for the axiom `dominated`, with the reasons for its inequality at the outcome."""
    args = body.args
    is_square = body.op in ("mul", "matmul") and len(args) == 2 and args[0] is args[1]
    if body.op == "abs":
        return args[0], 1, 1, [law(lambda x: build("abs", x) <= build("abs", build("abs", x)), args[0])]
    if body.op == "matmul" and is_square:
        return args[0], 1, 1, [law(lambda x: x <= build("abs", x), body)]
    if body.op == "sqrt" and args[0].op == "matmul" and args[0].args[0] is args[0].args[1]:
        rule = law(lambda q: implies(q >= 0, q <= build("abs", build("sqrt", q)) ** 2), args[0])
        return args[0].args[0], 1, 2, [axiom("squared_length", args[0].args[0]), rule]
    if is_square or (body.op == "pow" and args[1].op == "num" and args[1].kind == "int" and 1 < args[1].data <= 16):
        power = 2 if is_square else int(args[1].data)
        return args[0], power, 1, [law(lambda x: build("abs", x) ** power <= build("abs", x**power), args[0])]
    return None


def _hence(*parts: Any) -> Proof:
    """The claim comes last."""
    return hence(parts[-1], *parts[:-1])
