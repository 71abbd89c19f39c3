"""Orders of growth, and proofs that the smaller ones vanish beside the larger."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cmp_to_key

from .....spec.language.core.algebra import add, build, eq, ne
from .....spec.language.core.terms import ONE, ZERO, Term
from ....kernel.proof import Proof
from ....toolkit.elementary import by_exponentials
from ....toolkit.scope import shown
from ....toolkit.sequents import assumed, equal_holes, hence
from ....toolkit.steps import axiom
from ....toolkit.unknowns import unknown
from .far import Approach, Far, Stuck, may_vanish


@dataclass(frozen=True, eq=False)
class Scale:
    """The exponential of a combination of bases, which tend to infinity. Equal scales are the same object.

    A base is a scale, or an integer k for the logarithm taken k + 1 times. So `x**2` is `exp(2*log(x))`.
    """

    weights: Mapping[Base, Term]
    exponent: Term

    @property
    def term(self) -> Term:
        return build("exp", self.exponent)


Base = int | Scale


class Scales:
    def __init__(self, far: Far) -> None:
        self._far, self._forms = far, far.scope.context.forms
        self._all: dict[Term, Scale] = {}
        self._signs: dict[Term, int] = {}
        self._vanishing: dict[Scale, Approach] = {}
        self._growing: dict[int, Proof] = {}
        self.by_term: dict[Term, Scale] = {}
        self.one = self.made({})

    def made(self, weights: Mapping[Base, Term]) -> Scale:
        kept = {base: form for base, weight in weights.items() if (form := self._forms.of(weight)) is not ZERO}
        exponent = self._forms.of(add(*(weight * self.term_of(base) for base, weight in kept.items())))
        scale = self._all.setdefault(exponent, Scale(kept, exponent))
        return self.by_term.setdefault(scale.term, scale)

    def times(self, first: Scale, second: Scale, power: int = 1) -> Scale:
        bases = {**first.weights, **second.weights}
        return self.made({x: first.weights.get(x, ZERO) + power * second.weights.get(x, ZERO) for x in bases})

    def inverse(self, scale: Scale) -> Scale:
        return self.times(self.one, scale, -1)

    def logarithm(self, depth: int) -> Term:
        """The variable, with its logarithm taken so many times."""
        return build("log", self.logarithm(depth - 1)) if depth else self._far.x

    def term_of(self, base: Base) -> Term:
        return base.term if isinstance(base, Scale) else self.logarithm(base + 1)

    def scale_of(self, base: Base) -> Scale:
        return base if isinstance(base, Scale) else self.made({base + 1: ONE})

    def base_of(self, scale: Scale) -> Base:
        """For one that tends to infinity."""
        (base, weight), *others = scale.weights.items()
        return base - 1 if not others and weight is ONE and isinstance(base, int) and base else scale

    def sign(self, number: Term) -> int:
        if number.op == "num":
            return int(number.data > 0) - int(number.data < 0)
        if number not in self._signs:
            scope = self._far.scope
            ways = ((way, side) for way in (type(scope).holds, shown) for side in (1, -1))
            self._signs[number] = next((side for way, side in ways if way(scope, side * number > 0)), 0)
        if not self._signs[number]:
            may_vanish(self._far.scope)[number] = None
            raise Stuck(f"the sign of `{number}` is not known")
        return self._signs[number]

    def compare(self, first: Scale, second: Scale) -> int:
        """1 if the first outgrows the second."""
        ratio = self.times(first, second, -1)
        return 0 if ratio is self.one else self.sign(ratio.weights[self._leading(ratio)])

    def falling(self, scales: Iterable[Scale]) -> list[Scale]:
        return sorted(scales, key=cmp_to_key(self.compare), reverse=True)

    def _leading(self, scale: Scale) -> Base:
        def order(a: Base, b: Base) -> int:
            if isinstance(a, int) and isinstance(b, int):
                return b - a
            return self.compare(self.scale_of(a), self.scale_of(b))

        return max(scale.weights, key=cmp_to_key(order))

    # Proofs

    def logarithm_grows(self, depth: int) -> Proof:
        """It also learns that this logarithm is positive."""
        if depth not in self._growing:
            far, term = self._far, self.logarithm(depth)
            before = (
                far.growth(term.args[0], self.logarithm_grows(depth - 1)) if depth else axiom("far_enough", term, 1)
            )
            self._growing[depth] = far.scope.deduce(far.is_infinite(term), before)
            far.reciprocal(term, self._growing[depth])
        return self._growing[depth]

    def as_scale(self, depth: int) -> Proof:
        """At the point: that a logarithm is the term of its scale."""
        self.logarithm_grows(depth)
        term = self.logarithm(depth)
        return hence(eq(term, self.made({depth: ONE}).term), axiom("exp_of_log", term))

    def grows(self, base: Base) -> Proof:
        if isinstance(base, int):
            return self.logarithm_grows(base + 1)
        far, small = self._far, self.vanishes(self.inverse(base))
        far.learn(hence(base.term > 0, axiom("operator_facts", base.term)))
        return far.grows(base.term, far.alike(1 / base.term, small, by_exponentials(1 / base.term, small.term)))

    def vanishes(self, scale: Scale) -> Approach:
        """The opposite of its exponent grows like a positive multiple of its leading base."""
        if scale not in self._vanishing:
            far, leading = self._far, self._leading(scale)
            top, grows, rate = self.term_of(leading), self.grows(leading), -scale.exponent
            far.reciprocal(top, grows)
            holes = {base: unknown(f"ratio {k}") for k, base in enumerate(scale.weights) if base is not leading}
            pattern = -add(*(weight * holes.get(base, ONE) for base, weight in scale.weights.items()))
            parts = far.of_expression(pattern, {hole: self._ratio(base, leading) for base, hole in holes.items()})
            ratio = far.alike(rate / top, parts, hence(ne(top, 0), assumed(top > 0)))
            laws = far.growth(rate, far.grows_with(rate, top, grows, ratio))
            self._vanishing[scale] = far.approach(scale.term, ZERO, laws)
        return self._vanishing[scale]

    def _ratio(self, small: Base, large: Base) -> Approach:
        far, (a, b) = self._far, (unknown("small"), unknown("ratio"))
        top, bottom = self.term_of(small), self.term_of(large)
        if isinstance(small, int) and isinstance(large, int):
            above = top.args[0]
            step = far.approach(top / above, ZERO, far.growth(above, self.logarithm_grows(small)))
            if above is bottom:
                return step
            chain = far.of_expression(a * b, {a: step, b: self._ratio(small - 1, large)})
            return far.alike(top / bottom, chain, hence(ne(above, 0), assumed(above > 0)))
        first, second = self.scale_of(small), self.scale_of(large)
        ratio = self.vanishes(self.times(first, second, -1))
        same = [self.as_scale(base + 1) for base in (small, large) if isinstance(base, int)]
        as_scales = equal_holes(a / b, {a: (top, first.term), b: (bottom, second.term)})
        return far.alike(top / bottom, ratio, *same, as_scales, by_exponentials(first.term / second.term, ratio.term))
