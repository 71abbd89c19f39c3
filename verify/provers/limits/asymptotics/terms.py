"""The expansion of a term, operator by operator, and what it says of the term's limit and sign."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .....spec.language.core.algebra import and_, build, eq, implies, mul, ne, not_, or_, rebuild, substitute
from .....spec.language.core.calculus import regularity
from .....spec.language.core.functions import apply, signature
from .....spec.language.core.terms import FUNCTIONS, NUMERIC, ONE, ZERO, Term, operators
from ....kernel.axioms.limits import taylor_parts
from ....kernel.proof import Proof
from ....toolkit.elementary import alike, by_exponentials, exp, log
from ....toolkit.scope import Scope, shown
from ....toolkit.sequents import assumed, cases_of, conditional, hence, law
from ....toolkit.steps import axiom
from ....toolkit.unknowns import unknown, unused
from .expansions import Algebra, Expansion
from .far import Approach, Far, Stuck
from .scales import Scale, Scales

_LENGTHS = (1, 2, 3, 5, 8)
_MAX_POWER = 12
_DEEPEST_LOGARITHM = 5
_COSTLY = ("gamma", "factorial", "binomial", "erf")
_Result = TypeVar("_Result")


class TooShort(Stuck):
    """All the parts that were kept have cancelled."""


class Infinite(NamedTuple):
    """The proof shows that `sign` times the term tends to infinity."""

    sign: int
    proof: Proof


class ElementaryExpander:
    """For arithmetic, `exp`, `log`, and analytic functions at finite points."""

    def __init__(self, scope: Scope, kind: str, *terms: Term) -> None:
        """Its variable is an integer or a real, and is not free in the terms."""
        self.x = unused([*scope.facts, *terms], "nmk" if kind == "int" else "uvw", kind)
        self.far = Far(scope, self.x, self._decide)
        self.scales = Scales(self.far)
        self.algebra = Algebra(self.far, self.scales, _LENGTHS[0])
        self._done: dict[Term, Expansion] = {}
        self._given = [
            Approach(apply(fact.args[0], self.x), fact.args[1], assumed(fact))
            for fact in scope.facts
            if fact.op == "tends_to" and signature(fact.args[0])[0].kind == kind
        ]
        self.vanishing: dict[Term, Expansion] = {}  # remainders, which are not looked into

    def deepening(self, attempt: Callable[[], _Result]) -> _Result:
        """With longer and longer expansions. Raises `Stuck`."""
        before: tuple[object, ...] = ()
        for length in _LENGTHS[_LENGTHS.index(self.algebra.length) :]:
            if length != self.algebra.length:
                self.algebra.length, self._done = length, {x: y for x, y in self._done.items() if y.error is None}
            try:
                return attempt()
            except TooShort as short:
                if length > _LENGTHS[2] and short.args == before:  # a part is known no better, however long the rest
                    break
                before = short.args
        raise Stuck("too many terms of an expansion cancel")

    def limit(self, term: Term) -> Approach | Infinite:
        known, one = self.of(term), self.scales.one
        if known.size is None or self.scales.compare(known.size, one) <= 0:
            return self.far.alike(term, self._beside(known, one))
        scale, coefficient = self.leading(known)
        sign = self.scales.sign(coefficient)
        ratio, whole = self._beside(self.of(sign * term), scale), sign * term
        ratio = self.far.alike(whole / scale.term, ratio, by_exponentials(whole / scale.term, ratio.term))
        return Infinite(sign, self.far.grows_with(whole, scale.term, self.scales.grows(scale), ratio))

    def leading(self, known: Expansion) -> tuple[Scale, Term]:
        if not known.parts:
            raise (Stuck if known.error is None else TooShort)(f"`{known.term}` has no leading term", known.error)
        return next(iter(known.parts.items()))

    def _beside(self, known: Expansion, scale: Scale) -> Approach:
        """The limit of its ratio to a scale that it does not outgrow."""
        short, hole = self.algebra.combined("add", [known], scale), unknown("small")
        value, ratio = short.parts.get(scale, ZERO), known.term * self.scales.inverse(scale).term
        found = self.far.of_expression(hole + value, {hole: self.algebra.rest(short)})
        return self.far.alike(ratio, found, by_exponentials(ratio, found.term))

    # Signs

    def sign(self, term: Term) -> int:
        """It learns that the term times this sign is positive, or that the term is 0."""
        known, far = self.of(term), self.far
        if known.size is None:
            far.learn(known.proof)
            return 0
        scale, coefficient = self.leading(known)
        whole = (sign := self.scales.sign(coefficient)) * term
        if (whole > 0) not in far.known:
            far.positive(ratio := self._beside(self.of(whole), scale))
            factor = self.scales.inverse(scale).term
            rule = law(lambda a, b: implies(and_(a * b > 0, b > 0), a > 0), whole, factor, as_reals=True)
            far.learn(hence(whole > 0, assumed(ratio.term > 0), axiom("operator_facts", factor), rule))
        return sign

    def truth(self, formula: Term) -> Proof:
        """At the point: the formula or its negation, whichever holds eventually."""
        if formula.op in ("not", "and", "or"):
            deciding, parts, failure = formula.op == "or", [], None
            for part in sorted(formula.args, key=lambda part: ("floor" in operators(part), part.size)):
                try:
                    parts.append(self.truth(part))
                except Stuck as error:
                    failure = error
                    continue
                if (parts[-1].goal.conclusion is part) == deciding:
                    return hence(formula if formula.op != "and" else not_(formula), parts[-1])
            if failure is not None:
                raise failure
            return hence(formula if formula.op == "and" else not_(formula), *parts)
        if self.x not in formula.free:
            self.far.require(claim := formula if shown(self.far.scope, formula) else not_(formula))
            return assumed(claim)
        if formula.op not in ("lt", "le", "eq") or formula.args[0].kind not in NUMERIC or formula.args[0].shape:
            raise Stuck(f"`{formula}` is no comparison")
        late = self.far.scope.assuming(self.x >= 1)
        for claim in (formula, not_(formula)):  # an expansion costs more than a sign that the operators' records give
            if proof := late.evident(claim) or (not operators(formula).isdisjoint(_COSTLY) and late.holds(claim)):
                return proof
        sign = self.sign(margin := formula.args[1] - formula.args[0])
        holds = {"lt": sign > 0, "le": sign >= 0, "eq": sign == 0}[formula.op]
        return hence(formula if holds else not_(formula), assumed(sign * margin > 0 if sign else eq(margin, 0)))

    def _decide(self, claim: Term) -> Proof:
        far, is_late, beyond = self.far, self.x >= 1, axiom("far_enough", self.x, 1)
        far.known.setdefault(is_late, far.scope.deduce(beyond.goal.conclusion.args[0], beyond))
        if claim is is_late:
            return far.known[claim]
        if proof := far.scope.assuming(is_late).evident(claim):
            return far.eventually(proof)
        try:
            proof = self.truth(claim)
        except TooShort:
            raise
        except Stuck:
            if (proof := shown(far.scope.assuming(is_late), claim)) is None:
                raise
        if proof.goal.conclusion is not claim:
            raise Stuck(f"`{claim}` comes to fail")
        return far.eventually(proof)

    # Expansions

    def of(self, term: Term) -> Expansion:
        if term not in self._done:
            self._done[term] = self.vanishing.get(term) or self._leaf(term) or self._from_parts(term)
        return self._done[term]

    def rewritten(self, term: Term, other: Term, *premises: Proof) -> Expansion:
        """The premises show at the point that the two are equal."""
        return self.algebra.alike(term, self.of(other), *premises)

    def vanishes(self, known: Approach) -> Term:
        """Take a term that tends to 0 as it is."""
        self.vanishing[known.term] = self.algebra.near(known)
        return known.term

    def _leaf(self, term: Term) -> Expansion | None:
        algebra, scales = self.algebra, self.scales
        if self.x not in term.free:
            return algebra.combined("add", [algebra.exact(term, {scales.one: term})])
        if scale := scales.by_term.get(term):
            return algebra.exact(term, {scale: ONE})
        for depth in range(_DEEPEST_LOGARITHM):
            if term is scales.logarithm(depth):
                return algebra.exact(term, {scales.made({depth: ONE}): ONE}, scales.as_scale(depth))
        forms = self.far.scope.context.forms
        for known in (x for x in self._given if forms.of(x.term) is forms.of(term)):
            return algebra.alike(term, algebra.near(known))
        return None

    def _from_parts(self, term: Term) -> Expansion:
        op, args, algebra = term.op, term.args, self.algebra
        if op == "add":
            return algebra.alike(term, algebra.combined("add", list(map(self.of, args))))
        if op == "mul":
            return algebra.alike(term, algebra.combined("mul", [self.of(args[0]), self.of(mul(*args[1:]))]))
        if op == "div":
            return self._reciprocal(term) if args[0] is ONE else self.rewritten(term, args[0] * (1 / args[1]))
        if op == "pow" and args[1].op == "num" and args[1].kind == "int" and abs(args[1].data) <= _MAX_POWER:
            base, count = args[0], int(args[1].data)
            return self.rewritten(term, 1 / base**-count if count < 0 else base ** (count - 1) * base)
        if op in ("pow", "sqrt"):
            return self._power(term)
        if op == "exp":
            return self._exponential(term)
        if op == "log":
            return self._logarithm(term)
        if op in FUNCTIONS and self.is_finite(args[0]):
            return self._by_taylor(term, lambda z: build(op, z), args[0])
        raise Stuck(f"`{term}` has no expansion")

    def is_finite(self, term: Term) -> bool:
        known = self.of(term)
        if known.size is None or self.scales.compare(known.size, self.scales.one) <= 0:
            return True
        self.leading(known)
        return False

    def centre(self, term: Term) -> Term:
        """The limit of a finite one."""
        return self.of(term).parts.get(self.scales.one, ZERO)

    def _by_taylor(self, term: Term, function: Callable[[Term], Term], argument: Term) -> Expansion:
        """Where the function is continuous and not analytic, it has only its limit."""
        z, far, point = unknown("place"), self.far, self.centre(argument)
        step = argument - point
        if self.of(step).size is None:
            same = hence(eq(argument, point), self.of(step).proof)
            return self.rewritten(term, function(point), same, alike(function, argument, point))
        small, order = self.limit(step), self._useful_order(self.of(step))
        assert isinstance(small, Approach)
        if not shown(far.scope, substitute(and_(*regularity(function(z), [z], smooth=True)), {z: point})):
            found = far.of_expression(function(point + z), {z: small})
            return self.algebra.alike(term, self.algebra.near(found))
        polynomial, remainder = taylor_parts(z, function(z), point, order, step)
        rule = axiom("taylor", z, function(z), point, order, far.function(step))
        self.vanishes(far.approach(remainder, ZERO, far.by_axiom(rule, small.proof)))
        formula = law(_peano, function(point + step), polynomial, step**order, remainder, eq(step, 0), as_reals=True)
        is_zero = law(lambda u: eq(eq(u, 0), eq(u**order, 0)), step, as_reals=True)
        at_the_point = axiom(
            "congruence", function(point + z) - _at(z, function, point, order), ((z, step),), ((z, ZERO),)
        )
        facts = hence(
            eq(term, polynomial + step**order * remainder),
            *(formula, is_zero, conditional(at_the_point), cases_of(remainder)),
        )
        return self.rewritten(term, polynomial + step**order * remainder, facts)

    def _useful_order(self, step: Expansion) -> int:
        """Higher powers of the step are lost in its own error."""
        order, size = 1, step.size
        assert size is not None and step.size is not None
        while order < self.algebra.length and (step.error is None or self.scales.compare(size, step.error) > 0):
            order, size = order + 1, self.scales.times(size, step.size)
        return order

    def _relative(self, term: Term) -> tuple[Scale, Term, Term]:
        """Its leading scale and coefficient, and what multiplies them, which tends to 1."""
        scale, coefficient = self.leading(self.of(term))
        return scale, coefficient, term * self.scales.inverse(scale).term

    def _reciprocal(self, term: Term) -> Expansion:
        divisor = term.args[1]
        if divisor.op == "mul" and any(part.op == "pow" and part.args[1].free for part in divisor.args):
            return self.rewritten(term, mul(*(1 / factor for factor in divisor.args)))
        if divisor.op == "pow" and self.x not in divisor.args[0].free and divisor.args[1].kind == "int":
            (base, count), other = divisor.args, (1 / divisor.args[0]) ** divisor.args[1]
            is_one = alike(lambda b: b**count, base * (1 / base), ONE), axiom("power_of_product", base, 1 / base, count)
            rule = law(lambda a, b: implies(eq(a * b, 1), eq(1 / a, b)), divisor, other, as_reals=True)
            return self.rewritten(term, other, *is_one, rule)
        scale, coefficient, unit = self._relative(divisor)
        self.far.require(ne(coefficient, 0))
        if scale is self.scales.one:
            return self._by_taylor(term, lambda z: 1 / z, divisor)
        product = self.scales.inverse(scale).term * (1 / unit)
        return self.rewritten(term, product, by_exponentials(term, product))

    def _logarithm(self, term: Term) -> Expansion:
        (argument,) = term.args
        scale, coefficient, unit = self._relative(argument)
        self.far.require(coefficient > 0)
        if scale is self.scales.one:
            return self._by_taylor(term, log, argument)
        steps = (
            axiom("operator_facts", scale.term),
            by_exponentials(argument, scale.term * unit),
            alike(log, argument, scale.term * unit),
            axiom("log_of_product", scale.term, unit),
            axiom("log_of_exp", scale.exponent),
        )
        return self.rewritten(term, scale.exponent + log(unit), *steps)

    def _exponential(self, term: Term) -> Expansion:
        (argument,), scales = term.args, self.scales
        known = self.of(argument)
        large = {scales.base_of(x): c for x, c in known.parts.items() if scales.compare(x, scales.one) > 0}
        if known.error is not None and scales.compare(known.error, scales.one) > 0:
            if not large or self.algebra.length < _LENGTHS[2] or scales.sign(self.leading(known)[1]) > 0:
                raise TooShort(f"too little is known of `{argument}`", known.error)
            return self._negligible(term, known)
        if not large:
            return self._by_taylor(term, exp, argument)
        scale = scales.made(large)
        product = scale.term * exp(argument - scale.exponent)
        return self.rewritten(term, product, by_exponentials(term, product))

    def _negligible(self, term: Term, exponent: Expansion) -> Expansion:
        """An exponential whose exponent falls vanishes beside that of half its leading part."""
        scale, coefficient = self.leading(exponent)
        larger = self.scales.made({self.scales.base_of(scale): coefficient / 2})
        rate, rest = larger.exponent - term.args[0], self.algebra.rest_of(term, {}, larger)
        small = self.far.approach(exp(-rate), ZERO, self.growth(rate))
        return Expansion(term, {}, larger, self.far.alike(rest, small, by_exponentials(rest, small.term)).proof)

    def growth(self, term: Term) -> Proof:
        """The laws of growth for a term that tends to infinity."""
        found = self.limit(term)
        if isinstance(found, Approach) or found.sign < 0:
            raise Stuck(f"`{term}` does not tend to infinity")
        self.far.reciprocal(term, found.proof)
        return self.far.growth(term, found.proof)

    def _power(self, term: Term) -> Expansion:
        base, exponent = term.args if term.op == "pow" else (term.args[0], ONE / 2)
        if self.x in base.free and self.of(base).size is None:
            raise Stuck(f"the base of `{term}` is 0")
        self.far.require(base > 0)
        if self.x not in exponent.free:
            scale, _, unit = self._relative(base)
            if scale is self.scales.one:
                return self._by_taylor(term, lambda z: rebuild(term, (z, *term.args[1:])), base)
        return self.rewritten(term, exp(exponent * log(base)), axiom("real_power", base, exponent))


def _at(z: Term, function: Callable[[Term], Term], point: Term, order: int) -> Term:
    return taylor_parts(z, function(z), point, order, z)[0]


def _peano(value: Term, polynomial: Term, power: Term, remainder: Term, is_there: Term) -> Term:
    there = and_(is_there, eq(power, 0), eq(value, polynomial))
    elsewhere = and_(ne(power, 0), eq(remainder, (value - polynomial) / power))
    return implies(or_(there, elsewhere), eq(value, polynomial + power * remainder))
