"""Convexity of a formula, from how far each part lies below its chords.

A part with the bound Q lies at least `s*(1 - s)*Q` below the chord from y to y + d, at the fraction s of the way.
Bounds add up, and may be negative, so that one argument serves for convex, strongly convex and smooth functions.
"""

from fractions import Fraction

from ....spec.language.core.algebra import add, and_, build, eq, fold, implies, substitute
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply, inner, parameter, squared_norm
from ....spec.language.core.operators import domain
from ....spec.language.core.terms import ONE, TRUE, ZERO, Term, make, num, operators
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.differentials import Differential, derivative_at, measured
from ...kernel.proof import Proof
from ...toolkit.elementary import alike
from ...toolkit.folds import Loop, sums_in_order
from ...toolkit.scope import Scope
from ...toolkit.sequents import equal_holes, law
from ...toolkit.steps import axiom, instance, told, with_witness
from ...toolkit.unknowns import unknown
from .adjoints import degree
from .chords import Bound, Chord
from .conditions import alone, assumed_properties, at_once, identical, shown
from .estimates import least_curvature
from .laws import by_criterion, cauchy_schwarz, meaning_at, scaled
from .slopes import increasing

_KINKS = frozenset({"abs", "min", "max", "ite"})


def convex(scope: Scope, claim: Term) -> Proof | None:
    (function,) = claim.args
    chord = Curvature(parameter(function))
    value = apply(function, chord.x)
    within = scope.assuming(chord.s >= 0, chord.s <= 1)
    if (proof := chord.is_below(within, value, 1)) is None and chord.could_be_sharper:
        chord.is_sharp = True
        proof = chord.is_below(within, value, 1)
    if proof:
        return told(chord.generalised(scope, claim, proof), "convexity", "Compare each part with its chords.")
    return _as_a_whole(scope, claim)


def _as_a_whole(scope: Scope, claim: Term) -> Proof | None:
    (function,) = claim.args
    has_kinks = not operators(function).isdisjoint(_KINKS)
    if has_kinks and not parameter(function).shape and (proof := _above_tangents(scope, claim)):
        return told(proof, "tangents", f"`{function}` lies above each of its tangents.")
    if function.args[1].has_functions and parameter(function).shape:
        return None
    if proof := by_criterion(scope, claim, "nonnegative_curvature", "Its second derivative is at least 0."):
        return proof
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


class Curvature(Chord):
    """With `is_sharp` it also proves positive bounds for functions of one number, which cost more."""

    def __init__(self, x: Term) -> None:
        super().__init__(x)
        self.is_sharp = self.could_be_sharper = False

    def is_below(self, scope: Scope, term: Term, side: int) -> Proof | None:
        """That `side*term` is at most its chord."""
        bound = self._bound(scope, term, side)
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
        if multiple := self.as_multiple(term):
            return self._of_multiple(scope, term, side, *multiple)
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
        for outer, core in self.compositions(term) if measured(term) is None else ():
            if straight := self.is_straight(scope, core):
                found = self._modulus(scope, outer, core, side)
                return found and self._of_straight(scope, term, side, core, straight, *found)
            if not core.shape and (bound := self._of_monotone(scope, term, side, outer, core)):
                return bound
        return None

    def _modulus(self, scope: Scope, function: Term, core: Term, side: int) -> tuple[Term, Proof] | None:
        """Some m, and a proof that `side*function` less `m/2` times the squared norm is convex."""
        if function.op != "function" or function.args[1].has_functions:
            return _assumed_modulus(scope, function, core, side)
        v = parameter(function)
        estimate = least_curvature(side * apply(function, v), v)
        self.could_be_sharper |= estimate is not None and estimate > 0
        if estimate is None:
            return None
        for modulus in dict.fromkeys([estimate] * self.is_sharp + [min(estimate, Fraction(0))]):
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


def _on_the_line(scope: Scope, value: Term, v: Term) -> Proof | None:
    claim = make("convex", close_function(v, value))
    scope, known = alone(scope, claim), scope.context.memo("convex on the line")
    if (key := (scope.facts, claim)) not in known:
        if (proof := _as_a_whole(scope, claim)) is None:
            return None
        known[key] = proof
    found: Proof = known[key]
    return found


def _assumed_modulus(scope: Scope, function: Term, core: Term, side: int) -> tuple[Term, Proof] | None:
    kinds = ("strongly_convex", "convex", "smooth") if side > 0 else ("concave", "smooth")
    for fact, known in assumed_properties(scope, function, apply(function, core), kinds):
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
