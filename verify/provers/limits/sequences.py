"""The limit of a sequence: from its parts, by squeezing it, or since it is monotone and bounded."""

from contextlib import suppress
from itertools import product

from ....spec.language.core.algebra import build, conjuncts, eq, rebuild, substitute
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.table import OPERATORS
from ....spec.language.core.terms import NUMERIC, ZERO, Term, make, num, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.instances import places_in
from ...toolkit.library import is_available, lemma
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.solve_for import isolate, linear_in
from ...toolkit.steps import axiom, follows
from .asymptotics.far import Stuck
from .limit import Limit, Tail
from .real_limits import limit_of
from .series import Series, Summation
from .tails import beyond_cases, summed

_CONTRACTION = "contraction"
_START = num(1)  # late enough for most assumptions and divisors


class Sequences:
    def __init__(self, goal: Goal, context: Context) -> None:
        self._tail = Tail(goal, context)
        self._index, self._forms, self._summation = self._tail.index, context.forms, Summation(self._tail)
        self._found: dict[Term, Limit | None] = {}
        self._without_limits = Scope((x for x in goal.assumptions if x.op != "tends_to"), Setting(context))

    def limit_of(self, terms: Term) -> Limit | None:
        """Its value in other terms if possible, and else only that it exists."""
        tail, term = self._tail, apply(terms, self._index)
        known, series = tail.known, self._summation.series_of(terms)
        own = next((limit for limit in known if limit.terms is terms), None)
        tail.known, self._found = [limit for limit in known if limit is not own], {}
        found = (
            self._computed(term) or self._eventually(term, series) or (None if series else self._bounded(term)) or own
        )
        tail.known, self._found = known, {}
        found = found or (self._summation.by_comparison(series) if series else self._monotone(term))
        return found and tail.alike(terms, found, _START)

    def bounds_on(self, limit: Limit) -> list[Proof]:
        """What comparisons at every index say of a limit that is known to exist."""
        self._tail.known.append(limit)
        terms = limit.terms
        if series := self._summation.series_of(terms):
            return list(self._summation.bounds_on(series, limit))
        found = []
        for fact in self._comparisons(apply(terms, self._index)):
            left, right = map(self._computed, fact.args)
            if left and right and (proof := self._tail.holds(_START, fact)):
                pairs = [(left, right), (right, left)][: 1 + (fact.op == "eq")]
                found += [self._tail.in_order(low, high, _START, proof) for low, high in pairs]
        return found

    def _comparisons(self, term: Term) -> list[Term]:
        facts = self._tail.facts(_START, term)
        return [x for x in facts if x.op in ("le", "lt", "eq") and x.args[0].kind in NUMERIC and not x.args[0].shape]

    def _sequence(self, term: Term) -> Term:
        return close_function(self._index, term)

    def _computed(self, term: Term) -> Limit | None:
        if term not in self._found:
            self._tail.context.check()
            found = self._known(term) or self._basic(term) or self._from_parts(term)
            self._found[term] = found and self._tail.alike(self._sequence(term), found, _START)
        return self._found[term]

    def _eventually(self, term: Term, series: Series | None) -> Limit | None:
        start, simpler = (summed(*series, self._index) if series else beyond_cases(term, self._index)) or (ZERO, term)
        found = None if simpler is term else self._computed(simpler)
        same = found and self._tail.holds(start, eq(term, simpler))
        return self._tail.alike(self._sequence(term), found, start, same) if found and same else None

    def _known(self, term: Term) -> Limit | None:
        """An assumed limit, perhaps with the index moved on."""
        offsets = (
            solved for _, place in places_in(term) if place.kind == "int" and (solved := isolate(place, self._index))
        )
        for offset in dict.fromkeys([ZERO, *(-root for sign, root in offsets if sign == 1)]):
            for limit in self._tail.known:
                if self._forms.of(apply(limit.terms, self._index + offset)) is self._forms.of(term):
                    law = axiom("shifted_limit", limit.terms, limit.value, offset)
                    return limit if offset is ZERO else Limit(self._tail.by_axiom(law, limit.proof))
        return None

    def _basic(self, term: Term) -> Limit | None:
        tail = self._tail
        if self._index not in term.free:
            return tail.constant(term)
        if series := self._summation.series_of(self._sequence(term)):
            return self._summation.limit_of(series)
        with suppress(Stuck):
            value, proof = limit_of(self._without_limits, self._sequence(term))
            if value is not None:
                return Limit(follows(tail.goal.showing(tends_to(self._sequence(term), value)), proof))
        return None

    def _from_parts(self, term: Term) -> Limit | None:
        if not term.args or OPERATORS[term.op].regular is None:
            return None
        holes = {arg: fresh("s") for arg in term.args if self._index in arg.free}
        parts = {}
        for arg, hole in holes.items():
            if (part := self._computed(arg)) is None:
                return None
            parts[hole] = part
        return self._tail.of_expression(rebuild(term, [holes.get(arg, arg) for arg in term.args]), parts, _START)

    def _bounded(self, term: Term) -> Limit | None:
        return self._squeezed(term) or self._contracting(term) or self._beside_a_convergent(term)

    def _contracting(self, term: Term) -> Limit | None:
        """Each step brings it nearer to some number, by a factor that a recurrence suggests."""
        tail, n = self._tail, self._index
        later, goal = substitute(term, {n: n + 1}), tail.goal
        slopes = ([linear_in(x.args[1] - x.args[0], part) for part in (term, later)] for x in self._comparisons(later))
        factors = [
            build("abs", self._forms.of(now[0] / then[0]))
            for now, then in slopes
            if now and then and ZERO not in (now[0], then[0])
        ]
        for factor in (x for x in dict.fromkeys(factors) if n not in x.free and is_available(_CONTRACTION)):
            for centre in self._likely_limits(term):
                rule = lemma(_CONTRACTION, {"x": self._sequence(term - centre), "q": factor})
                proofs = tail.context.prove_all(
                    [goal.showing(need) for need in rule.goal.assumptions], without=("limits",)
                )
                if proofs is not None:
                    limit = conjuncts(rule.goal.conclusion)[-1].args[0]
                    approach, hole = tends_to(limit.args[0], 0), fresh("s")
                    same = axiom("equal_arguments", tends_to(limit.args[0], limit), approach)
                    small = Limit(follows(goal.showing(approach), *proofs, rule, same))
                    return tail.of_expression(hole + centre, {hole: small}, _START)
        return None

    def _beside_a_convergent(self, term: Term) -> Limit | None:
        """An assumption bounds its size or its square by the terms of monotone and bounded sequences."""
        tail, n = self._tail, self._index
        for fact, size in product(self._comparisons(term), (term**2, build("abs", term), term)):
            slope, rest = linear_in(fact.args[1] - fact.args[0], size) or (ZERO, term)
            if slope is ZERO or n in slope.free or term in subterms(rest):
                continue
            others = [x for x in subterms(rest) if x.op == "apply" and x.args[1:] == (n,)]
            tail.known += filter(None, (self._monotone(x) for x in others if self._known(x) is None))
            self._found = {}
            radius = build("sqrt", -rest / slope) if size.op == "pow" else -rest / slope
            if found := self._within(term, ZERO, radius):
                return found
        return None

    def _within(self, term: Term, centre: Term, radius: Term) -> Limit | None:
        tail, small, hole = self._tail, self._computed(radius), fresh("s")
        if small is None or self._forms.number(small.value):
            return None
        if (is_near := tail.holds(_START, build("abs", term - centre) <= radius)) is None:
            return None
        low, high = filter(None, (tail.of_expression(centre + sign * hole, {hole: small}, _START) for sign in (-1, 1)))
        law = axiom("squeeze", low.terms, self._sequence(term), high.terms, centre)
        same = (axiom("equal_arguments", x.proof.goal.conclusion, tends_to(x.terms, centre)) for x in (low, high))
        return Limit(tail.by_axiom(law, low.proof, high.proof, is_near, *same, start=_START))

    def _squeezed(self, term: Term) -> Limit | None:
        """The assumptions bound its distance from some number by a sequence that tends to 0."""
        radii = [side for fact in self._comparisons(term) for side in fact.args if self._index in side.free]
        return next(filter(None, (self._within(term, c, r) for r in radii for c in self._likely_limits(term))), None)

    def _likely_limits(self, term: Term) -> list[Term]:
        limit = make("limit", self._sequence(term))
        stated = (aim.args for aim in self._tail.context.session.aims if aim.op == "eq" and limit in aim.args)
        return list(dict.fromkeys([*(side for sides in stated for side in sides if side is not limit), ZERO]))

    def _monotone(self, term: Term) -> Limit | None:
        tail, later = self._tail, substitute(term, {self._index: self._index + 1})
        sides = (side for fact in self._comparisons(term) for side in fact.args if self._index not in side.free)
        bounds = list(dict.fromkeys(sides))
        for sign in (1, -1) if bounds else ():
            if rises := tail.holds(_START, sign * term <= sign * later):
                for bound in bounds:
                    if is_bounded := tail.holds(_START, sign * term <= sign * bound):
                        law = axiom("monotone_convergence", self._sequence(sign * term), sign * bound)
                        rising, hole = (
                            Limit(tail.by_axiom(law, rises, is_bounded, start=_START)),
                            fresh("s"),
                        )
                        return rising if sign == 1 else tail.of_expression(-hole, {hole: rising}, _START)
        return None
