"""Gathering the bounds that a denial leads to, until they contradict it."""

from collections.abc import Sequence
from heapq import heappop, heappush
from itertools import count

from ....spec.language.core.algebra import linear_parts
from ....spec.language.core.terms import Term, subterms
from ...kernel.polynomials import UNIT, Monomial, atoms_in, combination
from ...toolkit.folds import Loop
from ...toolkit.instances import EXTREMES
from .estimates import Estimates
from .facts import Fact, combined
from .multipliers import Refutation, refuted
from .rules import UPPER, Site, head

_MAX_FACTS = 250
_MAX_ARRAYS = 3  # whose extremes are named
_ASIDE_COST = 4
_GROWTH = 1.3  # of the facts, between two linear programs


class Gathering:
    def __init__(self, estimates: Estimates) -> None:
        self._estimates, self._rules, self._forms = estimates, estimates.rules, estimates.rules.parameters.context.forms
        self._auxiliaries: dict[frozenset[Term], set[int]] = {}  # the atoms of extremes, by the entries in them
        self.open_choice: Monomial | None = None  # the first `max` or `min` that only cases could bound
        self._helpful = frozenset[int]()  # those that settled the last case
        self.implicit, self.flowing = self._implicit_arrays()

    def refuted(self, denial: Fact, known: Sequence[Fact], limit: int = _MAX_FACTS) -> Refutation | None:
        return self._gathered(denial, known, self._helpful, limit)

    def widely(self, denial: Fact, known: Sequence[Fact]) -> Refutation | None:
        """With the extremes of one implicit array or difference, then with all of them, and then with deeper sums."""
        self._add_auxiliaries()
        everything = frozenset[int]().union(*self._auxiliaries.values())
        # Two arrays that are averaged under different weights need Hölder's inequality, and so their own extremes.
        alone = {own: frozenset(atoms) for own, atoms in self._auxiliaries.items() if len(own) == 1}
        arrays = self._estimates.unbounded & self.implicit
        groups = [atoms for (extreme,), atoms in alone.items() if arrays & extreme.free]
        groups += [frozenset(atoms) for own, atoms in self._auxiliaries.items() if own not in alone]
        groups.append(frozenset[int]().union(*alone.values()))
        for allowed in dict.fromkeys([*groups, everything]):
            if allowed != self._helpful and (found := self._gathered(denial, known, allowed)):
                self._helpful = allowed
                return found
        if self._estimates.may_deepen:
            return None
        self._estimates.may_deepen = True
        self._estimates.forget()
        return self._gathered(denial, known, self._helpful)

    def _gathered(
        self, denial: Fact, known: Sequence[Fact], allowed: frozenset[int], limit: int = _MAX_FACTS
    ) -> Refutation | None:
        """Bound each monomial of the denial, then each monomial of those bounds, and so on, cheapest first."""
        parameters, order = self._rules.parameters, count()
        facts, tried, level = [*known], 0, 0
        self.open_choice = None
        barred = set[int]().union(*self._auxiliaries.values()) - allowed
        queue: list[tuple[int, int, Fact, Monomial]] = [(0, next(order), denial, ())]
        seen, asked = set[object](), self._cancelling(denial, known)
        while queue and len(facts) < limit:
            cost, _, fact, cause = heappop(queue)
            if cost > level and len(facts) > _GROWTH * tried:
                if found := refuted(facts, parameters):
                    return found
                tried = len(facts)
            level = cost
            if (key := frozenset(fact.polynomial.items())) not in seen:
                seen.add(key)
                facts.append(fact)
            for monomial, weight in parameters.sampled(fact.polynomial).items():
                if monomial and monomial != cause and (want := (monomial, 1 if weight > 0 else -1)) not in asked:
                    asked.add(want)
                    cases = [x for x in known if x.op == "eq" and self._is_choice(*want) and monomial in x.polynomial]
                    if not cases and self._is_choice(*want):
                        self.open_choice = self.open_choice or monomial
                    for case in cases:
                        oriented = combined(self._forms, ({(): -want[1] / case.polynomial[monomial]}, [case]))
                        heappush(queue, (cost, next(order), oriented, monomial))
                    # An extreme that only some term is known to be below mostly cancels as a whole.
                    is_aside = fact.op == "le" and self._is_fold(monomial) and allowed.isdisjoint(monomial)
                    for bound in self._estimates.of(*want, self._rules.top):
                        if barred.isdisjoint(atoms_in(bound.polynomial)):
                            more = 1 + bound.cost + _ASIDE_COST * (is_aside and bound.op == "eq")
                            heappush(queue, (cost + more, next(order), bound, monomial))
        return refuted(facts, parameters)

    def _is_choice(self, monomial: Monomial, side: int) -> bool:
        return self._forms.term({monomial: UNIT[()]}).op == ("max" if side > 0 else "min")

    def _is_fold(self, monomial: Monomial) -> bool:
        return self._forms.term({monomial: UNIT[()]}).op in EXTREMES

    def _cancelling(self, denial: Fact, known: Sequence[Fact]) -> set[tuple[Monomial, int]]:
        """Bounds not worth seeking: on an extreme that is taken apart already, or that the claim itself offers."""
        found, own = set(), self._rules.parameters.sampled(denial.polynomial)
        for fact in (denial, *known):
            for monomial, weight in self._rules.parameters.sampled(fact.polynomial).items():
                op = self._forms.term({monomial: UNIT[()]}).op
                side = 1 if op in UPPER else -1
                if op in EXTREMES | {"abs"} and (weight * side < 0 if fact is denial else monomial not in own):
                    found.add((monomial, side))
        return found

    def _add_auxiliaries(self) -> None:
        """Name the extremes of the implicit arrays that were averaged, and of their differences."""
        implicit = self.implicit - self.flowing
        entries = [entry for entry in self._estimates.averaged if head(entry[0]) in implicit]
        first = list(dict.fromkeys(self._forms.of(_largest(atom, site)) for atom, _, site in entries))[:_MAX_ARRAYS]
        entries = [entry for entry in entries if self._forms.of(_largest(entry[0], entry[2])) in first]
        bodies = [(side * atom, site) for atom, _, site in entries for side in (1, -1)]
        bodies += [
            (high - low, site)
            for high, side, site in entries
            for low, other_side, other in entries
            if side > other_side and site is other and high is not low and _indices(high, site) == _indices(low, site)
        ]
        for body, site in bodies:
            if not self._is_bounded(body, site):
                key = frozenset(_largest(part, site) for part in linear_parts(body))
                self._auxiliaries.setdefault(key, set()).update(atoms_in(self._forms.number(_largest(body, site))))
                self._rules.add_bounds(_largest(body, site))
                self._estimates.forget()

    def _is_bounded(self, body: Term, site: Site) -> bool:
        """Whether a rule bounds it by one extreme already."""
        own = self._forms.number(body)
        monomial, weight = next(iter(own.items()))
        rests = (combination([(1, x.polynomial), (1, own)]) for x in self._rules.matching(monomial, int(weight), site))
        terms = (self._forms.term({m: UNIT[()]}) for rest in rests if len(rest) == 1 for m in rest)
        return any(term.op in EXTREMES and not _indices(term, site) for term in terms)

    def _implicit_arrays(self) -> tuple[set[Term], set[Term]]:
        """Those that an assumption compares with sums, and that one sums. Second come the flows among them, which are
        compared with sums over the rows of a matrix, as in `d == mu + gamma*d @ P`."""
        compared, summed, flowing = set[Term](), set[Term](), set[Term]()
        for rule in self._rules.assumed:
            term = self._forms.term(rule.fact.polynomial)
            sums = [part for part in subterms(term, into_binders=True) if part.op == "sum"]
            heads = {head(part) for part in subterms(term) if part.op in ("index", "apply")} if sums else set()
            compared, summed = compared | heads, summed.union(*(part.free for part in sums))
            entries = (part for part in subterms(*sums, into_binders=True) if part.op == "index")
            if any(x.args[-1] in rule.starts and not x.args[1].free <= term.free for x in entries):
                flowing |= heads
        implicit = {array for array in compared & summed if array.kind != "int"}
        return implicit, implicit & flowing


def _indices(term: Term, site: Site) -> list[Loop]:
    return [own.loop for own in site.chain if own.loop and own.loop.variable in term.free]


def _largest(term: Term, site: Site) -> Term:
    """Over all the generic indices in it."""
    for loop in _indices(term, site):
        term = loop.verbatim("maximum", term)
    return term
