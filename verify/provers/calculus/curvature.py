"""Convexity of a formula, from how far each part lies below its chords.

A part with the bound Q lies at least `s*(1 - s)*Q` below the chord from y to y + d, at the fraction s of the way.
Bounds add up, and may be negative, so that one argument serves for convex, strongly convex and smooth functions.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ....spec.language.core.algebra import add, and_, build, eq, fold, implies, mul, substitute, swap
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply, inner, parameter, squared_norm, times
from ....spec.language.core.operators import domain
from ....spec.language.core.terms import ONE, TRUE, ZERO, Term, make, num, operators, subterms
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.differentials import Differential, as_composition, derivative_at, measured
from ...kernel.proof import Proof
from ...toolkit.elementary import alike
from ...toolkit.folds import Loop, sums_in_order
from ...toolkit.samples import evaluate, unknowns
from ...toolkit.scope import Scope
from ...toolkit.sequents import equal_holes, law
from ...toolkit.steps import axiom, for_all, instance, told, with_witness
from ...toolkit.unknowns import unknown
from .adjoints import degree
from .conditions import alone, at_once, hints, identical, shown
from .laws import cauchy_schwarz, for_any_function, meaning_at, scaled

_KINKS = frozenset({"abs", "min", "max", "ite"})
_GRID = np.concatenate([np.linspace(-6, 6, 1201) + 1e-7, [-30.0, -12.0, 12.0, 30.0]])
_MAX_DENOMINATOR = 64
_SLACK = 1e-4


class Bound(NamedTuple):
    value: Term
    proof: Proof


def convex(scope: Scope, claim: Term) -> Proof | None:
    (function,) = claim.args
    chord = Chord(parameter(function))
    value = apply(function, chord.x)
    within = scope.assuming(chord.s >= 0, chord.s <= 1)
    if proof := chord.is_below(within, value, 1) or chord.sharpened().is_below(within, value, 1):
        return told(chord.generalised(scope, claim, proof), "convexity", "Compare each part with its chords.")
    return _as_a_whole(scope, claim)


def _as_a_whole(scope: Scope, claim: Term) -> Proof | None:
    (function,) = claim.args
    has_kinks = not operators(function).isdisjoint(_KINKS)
    if has_kinks and not parameter(function).shape and (proof := _above_tangents(scope, claim)):
        return told(proof, "tangents", f"`{function}` lies above each of its tangents.")
    if function.args[1].has_functions and parameter(function).shape:
        return None
    rule = axiom("nonnegative_curvature", claim)
    if needs := shown(scope, and_(*rule.goal.assumptions)):
        return told(scope.deduce(claim, needs, rule), "second derivative", f"That of `{function}` is at least 0.")
    meaning = at_once(scope, DEFINITIONS["convex"](function)) if has_kinks else None
    return meaning and scope.deduce(claim, meaning, axiom("definition", claim))


def _above_tangents(scope: Scope, claim: Term) -> Proof | None:
    (function,) = claim.args
    centre, other, chord = fresh("c"), fresh("v"), Chord(fresh("x"))
    slope = derivative_at(function, centre, ONE)[1]
    above = at_once(scope, apply(function, centre) + slope * (other - centre) <= apply(function, other))
    if above is None:
        return None
    s, within = chord.s, scope.assuming(chord.s >= 0, chord.s <= 1)
    ends = (instance(above, {centre: chord.middle, other: end}) for end in chord.ends)
    weighted = [scaled(within, weight, end) for weight, end in zip((s, 1 - s), ends, strict=True)]
    return chord.generalised(scope, claim, within.deduce(chord.gap(apply(function, chord.x)) >= 0, *weighted))


class Chord:
    """The segment from y to y + d, for terms in the variable x. Its scopes assume that s is from 0 to 1."""

    def __init__(self, x: Term) -> None:
        self.x, self.s = x, fresh("s")
        self.y, self.d = (fresh(stem, "real", x.shape) for stem in "yd")
        self.ends, self.middle = (self.y + self.d, self.y), self.y + times(self.s, self.d)
        self._is_sharp = self._could_be_sharper = False
        self._is_spent = False

    def sharpened(self) -> "Chord":
        """From now on it also proves the positive bounds of functions of one number, which cost more."""
        self._is_sharp, self._is_spent = True, not self._could_be_sharper
        return self

    def values(self, term: Term) -> tuple[Term, Term, Term]:
        """At the two ends, and between them."""
        first, second, between = (substitute(term, {self.x: point}) for point in (*self.ends, self.middle))
        return first, second, between

    def mixed(self, term: Term) -> Term:
        first, second, _ = self.values(term)
        return times(self.s, first) + times(1 - self.s, second)

    def gap(self, term: Term) -> Term:
        return self.mixed(term) - self.values(term)[2]

    def generalised(self, scope: Scope, claim: Term, proof: Proof) -> Proof:
        """That a function or set is convex, from a proof of what that says of this chord."""
        x, function = fresh("x", "real", self.x.shape), for_any_function(claim)[0]
        points, body = (x, self.y, self.s), DEFINITIONS[claim.op](function)
        for point in points:
            body = apply(body.args[0], point)
        body = substitute(body, {function: claim.args[0]})
        proof = scope.deduce(body, instance(proof, {self.d: x - self.y}))
        for point in reversed(points):
            proof = for_all(scope.facts, point, proof.goal.conclusion, proof)
        return scope.deduce(claim, proof, axiom("definition", claim))

    def is_straight(self, scope: Scope, term: Term) -> Proof | None:
        """That a number or array, between the ends, is the mixture of its values there."""
        if degree(term, self.x) > 1:
            return None
        between, mixture = self.values(term)[2], self.mixed(term)
        return identical(scope, between, mixture) or shown(scope, eq(between, mixture))

    def is_below(self, scope: Scope, term: Term, side: int) -> Proof | None:
        """That `side*term` is at most its chord."""
        bound = None if self._is_spent else self._bound(scope, term, side)
        sign = bound and shown(scope, bound.value >= 0)
        if bound is None or sign is None:
            return None
        weight = law(lambda s: implies(and_(s >= 0, s <= 1), s * (1 - s) >= 0), self.s)
        return scope.deduce(side * self.gap(term) >= 0, bound.proof, scaled(scope, self._weight, sign, weight))

    @property
    def _weight(self) -> Term:
        return self.s * (1 - self.s)

    def _found(self, scope: Scope, term: Term, side: int, value: Term, *premises: Proof) -> Bound:
        return Bound(value, scope.deduce(self._weight * value <= side * self.gap(term), *premises))

    def _bound(self, scope: Scope, term: Term, side: int) -> Bound | None:
        scope.context.check()
        if degree(term, self.x) <= 2:
            slope = Differential(self.x, self.d).of(term)
            value = Differential(self.x, self.d).of(slope) / 2 if degree(term, self.x) == 2 else ZERO
            if proof := identical(scope, self.gap(term), self._weight * value):
                return self._found(scope, term, side, side * value, proof)
        return self._by_parts(scope, term, side) or self._of_composition(scope, term, side)

    def _by_parts(self, scope: Scope, term: Term, side: int) -> Bound | None:
        op, args = term.op, term.args
        if op == "add":
            parts = []
            for arg in args:
                if (part := self._bound(scope, arg, side)) is None:
                    return None
                parts.append(part)
            return self._found(scope, term, side, add(*(part.value for part in parts)), *(x.proof for x in parts))
        if op in ("mul", "div"):
            factors = args if op == "mul" or self.x in args[1].free else (args[0], 1 / args[1])
            fixed = [factor for factor in factors if self.x not in factor.free]
            if fixed and (op == "mul" or self.x not in args[1].free):
                return self._of_multiple(scope, term, side, mul(*fixed), mul(*(x for x in factors if x not in fixed)))
        if op == "sum":
            inside = scope.inside(*args[1:3])
            body, loop = substitute(args[3], {args[0]: inside.index}), Loop(inside.index, *args[1:3])
            if part := self._bound(inside, body, side):
                total = sums_in_order(loop, self._weight * part.value, side * self.gap(body), part.proof)
                return self._found(scope, term, side, fold("sum", *loop, part.value), total)
        if op in (("max", "maximum") if side > 0 else ("min", "minimum")):
            return self._of_extreme(scope, term, side)
        if op == ("supremum" if side > 0 else "infimum") and self.x not in args[1].free:
            return self._of_bound(scope, term, side)
        if side > 0 and (array := measured(term)) is not None:
            return self._of_norm(scope, term, array)
        return None

    def _of_multiple(self, scope: Scope, term: Term, side: int, factor: Term, rest: Term) -> Bound | None:
        for sign in (1, -1):
            if known := at_once(scope, sign * factor >= 0):
                part = self._bound(scope, rest, side * sign)
                if part is None:
                    return None
                weighted = scaled(scope, sign * factor, part.proof, known)
                return self._found(scope, term, side, sign * factor * part.value, weighted)
        return None

    def _of_extreme(self, scope: Scope, term: Term, side: int) -> Bound | None:
        """Whichever part is greatest between the ends is below its own chord, and so below that of the greatest."""
        *ends, between = self.values(term)
        is_fold = term.op in ("maximum", "minimum")
        inside = scope.inside(*term.args[1:3]) if is_fold else scope
        facts = [axiom("at_index", end, inside.index) if is_fold else axiom("operator_facts", end) for end in ends]
        premises = []
        for part in [substitute(term.args[3], {term.args[0]: inside.index})] if is_fold else term.args:
            if (below := self._below_mixture(inside, part, term, side, facts)) is None:
                return None
            premises.append(below)
        if not is_fold:
            return self._found(scope, term, side, ZERO, *premises, axiom("operator_facts", between))
        if term.args[4] is not TRUE or (occupied := at_once(scope, term.args[1] < term.args[2])) is None:
            return None
        goal = scope.goal(side * self.gap(term) >= 0)
        return Bound(ZERO, with_witness(goal, "deciding_index", inside.index, [between], occupied, *premises))

    def _of_bound(self, scope: Scope, term: Term, side: int) -> Bound | None:
        """Were the supremum above its chord, so would one of the values be."""
        *ends, between = self.values(term)
        exists = at_once(scope, and_(*map(domain, (*ends, between))))
        place = parameter(term.args[0], "w")
        inside, part = scope.assuming(apply(term.args[1], place)), apply(term.args[0], place)
        facts = [axiom("extreme_is_bound", end, place) for end in ends]
        if exists is None or (below := self._below_mixture(inside, part, term, side, facts, exists)) is None:
            return None
        goal = scope.goal(side * self.gap(term) >= 0)
        return Bound(ZERO, with_witness(goal, "point_beyond", place, [between, self.mixed(term)], exists, below))

    def _below_mixture(
        self, scope: Scope, part: Term, whole: Term, side: int, facts: list[Proof], *needs: Proof
    ) -> Proof | None:
        """That a convex part is below the chord of the whole, if the facts say that it is at each end."""
        if (below := self.is_below(scope, part, side)) is None:
            return None
        ends = zip(self.values(part)[:2], self.values(whole)[:2], facts, (self.s, 1 - self.s), strict=True)
        orders = [scaled(scope, w, scope.deduce(side * a <= side * b, *needs, fact)) for a, b, fact, w in ends]
        return scope.deduce(side * self.values(part)[2] <= side * self.mixed(whole), below, *orders)

    def _of_norm(self, scope: Scope, term: Term, array: Term) -> Bound | None:
        if (straight := self.is_straight(scope, array)) is None:
            return None
        *ends, between = self.values(array)
        sizes = [cauchy_schwarz(scope, between, end) for end in ends]
        if sizes[0] is None or sizes[1] is None:
            return None
        hole = unknown("array", "real", array.shape)
        split = equal_holes(inner(between, hole), {hole: (between, self.mixed(array))})

        def statement(s: Term, p: Term, q: Term, a: Term, b: Term, c: Term) -> Term:
            given = s >= 0, s <= 1, a >= 0, b >= 0, eq(c * c, s * p + (1 - s) * q), p <= c * a, q <= c * b
            return implies(and_(*given), c <= s * a + (1 - s) * b)

        rule = law(statement, self.s, *(inner(between, end) for end in ends), *self.values(term))
        return self._found(scope, term, 1, ZERO, straight, split, sizes[0], sizes[1], rule)

    def _of_composition(self, scope: Scope, term: Term, side: int) -> Bound | None:
        for outer, core in self._compositions(term):
            if straight := self.is_straight(scope, core):
                found = self._modulus(scope, outer, core, side)
                return found and self._of_straight(scope, term, side, core, straight, *found)
            if not core.shape and (bound := self._of_monotone(scope, term, side, outer, core)):
                return bound
        return None

    def _compositions(self, term: Term) -> Iterator[tuple[Term, Term]]:
        """Ways to read it as a fixed function of one part: first the largest affine part."""
        if parts := as_composition(term, self.x):
            yield parts
            return
        hole = fresh("v")
        cores = list(subterms(term))[:-1]
        cores = [part for part in cores if self.x in part.free and part.kind == "real" and not part.shape]
        for core in sorted(cores, key=lambda part: (1, part.size) if degree(part, self.x) > 1 else (0, -part.size)):
            if self.x not in (outer := swap(term, {core: hole})).free and not outer.has_functions:
                yield close_function(hole, outer), core

    def _modulus(self, scope: Scope, function: Term, core: Term, side: int) -> tuple[Term, Proof] | None:
        """Some m, and a proof that `side*function` less `m/2` times the squared norm is convex."""
        if function.op != "function" or function.args[1].has_functions:
            return _assumed_modulus(scope, function, core, side)
        v = parameter(function)
        estimate = _least_curvature(side * apply(function, v), v)
        self._could_be_sharper |= estimate is not None and estimate > 0
        if estimate is None:
            return None
        for modulus in dict.fromkeys([estimate] * self._is_sharp + [min(estimate, Fraction(0))]):
            if proof := _on_the_line(scope, side * apply(function, v) - modulus / 2 * v**2, v):
                return num(modulus), proof
        return None

    def _of_straight(
        self, scope: Scope, term: Term, side: int, core: Term, straight: Proof, modulus: Term, proof: Proof
    ) -> Bound | None:
        first, second, between = self.values(core)
        hole, step = unknown("core", "real", core.shape), Differential(self.x, self.d).of(core)
        chord = meaning_at(scope, proof, first, second, self.s)
        outer = apply(proof.goal.conclusion.args[0], hole) + modulus * squared_norm(hole) / 2
        premises = [chord, straight, equal_holes(scope.context.forms.of(outer), {hole: (between, self.mixed(core))})]
        if modulus is not ZERO:
            if (same := identical(scope, first - second, step)) is None:
                return None
            premises += [same, equal_holes(self._weight * modulus * squared_norm(hole), {hole: (first - second, step)})]
        return self._found(scope, term, side, modulus * squared_norm(step) / 2, *premises)

    def _of_monotone(self, scope: Scope, term: Term, side: int, outer: Term, core: Term) -> Bound | None:
        """A convex function that rises, of a convex part; or one that falls, of a concave part."""
        v, links = fresh("v"), []
        value = side * apply(outer, v)
        signs = [at_once(scope, end >= 0) for end in self.values(core)] if not outer.args[1].has_functions else []
        if outer.op == "function" and signs and all(signs):  # then only its values from 0 on matter
            for end, sign in zip(self.values(core), filter(None, signs), strict=True):
                clamped = build("max", end, 0)
                same = scope.deduce(eq(clamped, end), sign, axiom("operator_facts", clamped))
                links += [same, alike(lambda u: side * apply(outer, u), clamped, end)]
            value = side * apply(outer, build("max", v, 0))
        for way in (1, -1):
            if value.has_functions:
                rises = at_once(scope, make("increasing", outer)) if way == side else None
            else:
                rises = increasing(scope, make("increasing", close_function(v, way * value)))
            if rises is None:
                continue
            shape = _assumed_convex(scope, outer, core, side) if value.has_functions else _on_the_line(scope, value, v)
            if shape is None or (below := self.is_below(scope, core, way)) is None:
                return None
            first, second, between = self.values(core)
            order = meaning_at(scope, rises, *(between, self.mixed(core))[::way])
            chord = meaning_at(scope, shape, first, second, self.s)
            return self._found(scope, term, side, ZERO, below, order, chord, *links)
        return None


def increasing(scope: Scope, claim: Term) -> Proof | None:
    scope = alone(scope, claim)
    if proof := at_once(scope, DEFINITIONS["increasing"](*claim.args)):
        return scope.deduce(claim, proof, axiom("definition", claim))
    rule = axiom("nonnegative_slope", claim)
    v = fresh("v")
    slope = derivative_at(claim.args[0], v, ONE)[1]
    if slope.free <= {v} and not slope.has_functions and (_on_the_grid(slope, v) < -_SLACK).any():
        return None
    needs = shown(scope, and_(*rule.goal.assumptions))
    return needs and told(scope.deduce(claim, needs, rule), "first derivative", "It is at least 0.")


def _on_the_line(scope: Scope, value: Term, v: Term) -> Proof | None:
    claim = make("convex", close_function(v, value))
    scope, known = alone(scope, claim), scope.context.memo("convex on the line")
    if (key := (scope.facts, claim)) not in known:
        if (proof := _as_a_whole(scope, claim)) is None:
            return None
        known[key] = proof
    found: Proof = known[key]
    return found


def _on_the_grid(term: Term, v: Term) -> np.ndarray:
    """Its finite values, with 1 for any other unknown."""
    values = {part: _GRID if part is v else np.ones_like(_GRID) for part in unknowns(term)}
    found = np.broadcast_to(evaluate(term, values), _GRID.shape)
    return np.extract(np.isfinite(found), found)


def _least_curvature(value: Term, v: Term) -> Fraction | None:
    """A guess at a simple lower bound on the second derivative, if it seems to have one."""
    second = Differential(v, ONE).of(Differential(v, ONE).of(value))
    if not len(values := _on_the_grid(second, v)) or (least := float(values.min())) < -_MAX_DENOMINATOR:
        return Fraction(0) if not len(values) or value.free - {v} else None
    simple = Fraction(least).limit_denominator(_MAX_DENOMINATOR)
    return simple if abs(simple - least) < _SLACK else Fraction(int(np.floor(least * 16)), 16)


def _properties(scope: Scope, function: Term, core: Term) -> list[Term]:
    """What the facts might say of an unknown function, in the order of how much each says about its chords."""
    facts = [*scope.facts, *(hint.goal.conclusion for hint in hints(scope, apply(function, core)))]
    order = ("strongly_convex", "convex", "concave", "smooth")
    found = (part for part in subterms(*facts) if part.op in order and part.args[0] is function)
    return sorted(found, key=lambda part: order.index(part.op))


def _assumed_modulus(scope: Scope, function: Term, core: Term, side: int) -> tuple[Term, Proof] | None:
    for fact in _properties(scope, function, core):
        if fact.op in (("concave",) if side > 0 else ("convex", "strongly_convex")) or not (known := scope.holds(fact)):
            continue
        if fact.op == "convex":
            return ZERO, known
        rule = axiom("smooth_between_quadratics" if fact.op == "smooth" else "definition", fact)
        meaning = rule.goal.conclusion.args[1]
        if fact.op == "smooth":
            return -fact.args[1], scope.deduce(meaning.args[side < 0], known, rule)
        return ZERO if fact.op == "concave" else fact.args[1], scope.deduce(meaning, known, rule)
    return None


def _assumed_convex(scope: Scope, function: Term, core: Term, side: int) -> Proof | None:
    found = _assumed_modulus(scope, function, core, side)
    return found[1] if found and found[0] is ZERO else None
