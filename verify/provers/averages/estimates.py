"""Bounds on one monomial. `side` is 1 for bounds from above and -1 for those from below.

A bound on one factor is multiplied by the others if they are not negative, and a bound on the terms of a sum is
summed. So an average under a distribution is monotone, and lies between the extremes.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, permutations, product

from flint import fmpq

from ....spec.language.core.algebra import and_, build, conjuncts, eq, implies
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import Term
from ...kernel.goals import Goal
from ...kernel.polynomials import UNIT, Monomial, Polynomial, atoms_in, by_powers, combination
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.folds import Loop
from ...toolkit.instances import EXTREMES, at, variable_for, with_witnesses, witness_of
from ...toolkit.sequents import assumed, hence, law
from .facts import MINUS, Fact, Summand, combined, is_constant, shown, stated, summed
from .rules import LOWER, UPPER, Rules, Site
from .signs import Signs, depth

_MAX_SUMS = 3  # one inside the other
_DEEPENING_COST = 3
_PRODUCT_COST = 2  # outside all sums
_MAX_NODES = 50
_MAX_STEPS = 6
_MAX_RESULTS = 8

_AVERAGE = "A bound on every term still holds after weighting with factors that are not negative, and summing."
_HOLDER = "Hölder's inequality bounds a sum of products by the 1-norm of one factor and the extremes of the other."
_ATTAINED = "Take an index at which an extreme is attained."
_TRIANGLE = "A bound on a term and on its negative bounds its absolute value."


class Estimates(Signs):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.witnesses: dict[Term, Term] = {}  # each index with the extreme that it attains
        self.averaged: dict[tuple[Term, int, Site], None] = {}  # entries for which bounds were sought under a sum
        self.may_deepen = False  # whether a bound on a sum may have more sums inside one another
        self.unbounded: set[Term] = set()  # arrays whose extremes Hölder's inequality could use
        self._attained: dict[Term, Fact | None] = {}
        self._found: dict[tuple[Monomial, int, bool], list[Fact]] = {}

    def forget(self) -> None:
        """After rules were added, or `may_deepen` was set."""
        self._found.clear()

    def of(self, monomial: Monomial, side: int, site: Site, *, searching: bool = True) -> list[Fact]:
        """Facts in which the monomial has the sign opposite to `side`. Without `searching`, only the plain ones."""
        if (key := (monomial, side, searching)) not in self._found:
            self._context.check()
            self._found[key] = []
            found: dict[frozenset[tuple[Monomial, fmpq]], Fact] = {}
            for fact in self._candidates(monomial, side, site.outermost_for(self._term(monomial)), searching):
                weight = self._row(fact).get(monomial, 0) * side
                if weight > 0 and fact.op == "eq":
                    fact = combined(self._forms, (MINUS, [fact]))
                if weight < 0 or (weight and fact.op == "eq"):
                    found.setdefault(frozenset(fact.polynomial.items()), fact)
            self._found[key] = list(found.values())
        return self._found[key]

    def _row(self, fact: Fact) -> Polynomial:
        return self.rules.parameters.sampled(fact.polynomial)

    def _candidates(self, monomial: Monomial, side: int, site: Site, searching: bool) -> Iterator[Fact]:
        if len(monomial) == 1 and (value := self._known_value(monomial[0], site)):
            yield value
            return
        sign = self.sign(monomial, site) if side < 0 else None
        instances = self.rules.matching(monomial, side, site, guessing=sign is None)
        yield from filter(None, [sign, *(self.reduced(fact, site) for fact in instances)])
        if len(monomial) > 1:
            for fact in self._of_product(monomial, side, site, searching):
                yield fact if site.parent else replace(fact, cost=fact.cost + _PRODUCT_COST)
            return
        atom = self._forms.atoms[monomial[0]]
        if atom.op == "sum":
            yield from self._of_sum(atom, side, site, searching)
        elif atom.op in EXTREMES and atom.op in (UPPER if side > 0 else LOWER):
            if site.parent is None:
                yield from filter(None, [self.attained(atom)])
            elif searching:
                yield from self._without_index(atom, side, site)
        elif atom.op == "abs" and side > 0 and searching:
            yield from self._of_absolute_value(monomial, site)
        elif atom.op in ("index", "apply") and site.parent is not None:
            self.averaged[atom, side, site] = None

    # Products and sums

    def _of_product(self, monomial: Monomial, side: int, site: Site, searching: bool) -> Iterator[Fact]:
        for place in (place for place, atom in enumerate(monomial) if atom not in monomial[:place]):
            factor, rest = monomial[place : place + 1], monomial[:place] + monomial[place + 1 :]
            weights = self._weights(rest, site)
            for fact in self.of(factor, side, site, searching=searching and bool(weights)):
                if fact.op == "eq":
                    yield combined(self._forms, ({rest: fmpq(1)}, [fact]))
                else:
                    yield from (combined(self._forms, (UNIT, [fact, weight])) for weight in weights)
            if site.loop is not None and site.loop.variable in self._term(factor).free:
                yield from self._by_holder(factor, rest, site, site.loop.variable)

    def _weights(self, monomial: Monomial, site: Site) -> list[Fact]:
        """The monomial if it is not negative, and its excess over each simple lower bound that is assumed."""
        if (sign := self.sign(monomial, site)) is None:
            return []
        lower = (fact for fact in self.rules.matching(monomial, -1, site) if fact.op != "eq" and not fact.cost)
        simple = (fact for fact in lower if len(row := self._row(fact)) == 2 and not any(map(self._is_extreme, row)))
        return [sign, *(replace(fact, cost=1) for fact in simple)]

    def _is_extreme(self, monomial: Monomial) -> bool:
        return any(self._forms.atoms[atom].op in UPPER | LOWER for atom in monomial)

    def _by_holder(self, factor: Monomial, rest: Monomial, site: Site, index: Term) -> Iterator[Fact]:
        """With `low <= t <= high`, the sum `(|d| + d)*(high - t) + (|d| - d)*(t - low)` is not negative."""
        above, below = (list(self.rules.matching(factor, side, site)) for side in (1, -1))
        for first, second in product(above, below):
            twice = combination([(1, first.polynomial), (1, second.polynomial)])
            if self._forms.term(combination([(fmpq(1, 2), twice)])).op != "abs":
                continue
            self.unbounded |= self._term(rest).free
            for high, low in product(*(self.of(rest, side, site, searching=False) for side in (1, -1))):
                spread = combination([(1, high.polynomial), (1, low.polynomial)])
                moving = [self._forms.atoms[x] for x in atoms_in(spread) if index in self._forms.atoms[x].free]
                if spread and (not moving or (len(spread) == 1 and moving[0].op == "abs")):
                    for one, other in permutations((first, second)):
                        yield combined(self._forms, (UNIT, [one, high]), (UNIT, [other, low]), ideas=[_HOLDER])

    def _of_sum(self, atom: Term, side: int, site: Site, searching: bool) -> Iterator[Fact]:
        for inner, body in self._openings(atom, site):
            assert inner.loop is not None
            ((monomial, weight),) = body.items()
            for fact in self.of(monomial, side if weight > 0 else -side, inner, searching=searching):
                deepest = max(map(self._depth, fact.polynomial)) + 1
                if not self.may_deepen and self._unrolls(fact, monomial):
                    continue
                if deepest <= max(_MAX_SUMS * self.may_deepen, depth(atom)):
                    whole = self.reduced(summed(self._forms, inner.loop, fact), site)
                    cost = whole.cost + _DEEPENING_COST * (deepest > depth(atom))
                    whole = replace(whole, cost=cost, ideas=whole.ideas | {_AVERAGE})
                    yield from list(self._with_bounded_mass(whole, site)) or [whole]

    def _unrolls(self, fact: Fact, monomial: Monomial) -> bool:
        """Whether it puts for an entry an extreme of sums over the same arrays, as Bellman's equation does."""
        arrays = {x for x in self._term(monomial).free if x.kind != "int"}
        extremes = (self._forms.atoms[atom] for atom in atoms_in(fact.polynomial) if atom not in monomial)
        return fact.op == "eq" and any(x.op in EXTREMES and x.height > 1 and arrays & x.free for x in extremes)

    def _depth(self, monomial: Monomial) -> int:
        return sum(depth(self._forms.atoms[atom]) for atom in monomial)

    def _with_bounded_mass(self, fact: Fact, site: Site) -> Iterator[Fact]:
        """A sum of weights that multiplies another unknown is replaced by each bound that is assumed of it."""
        rows = self.rules.parameters.split(fact.polynomial)
        for mass in sorted(
            {x for monomial in rows if len(monomial) > 1 for x in monomial if depth(self._forms.atoms[x])}
        ):
            _, cofactor, *higher = by_powers(fact.polynomial, mass)
            bounds = [
                x for x in self.rules.matching((mass,), 1, site) if x.polynomial.get((mass,)) == -1 and not x.cost
            ]
            if bounds and not higher and (sign := self._at_least_zero(cofactor, site)):
                yield from (combined(self._forms, (UNIT, [fact]), (UNIT, [bound, sign])) for bound in bounds)

    def _at_least_zero(self, polynomial: Polynomial, site: Site) -> Fact | None:
        """Also where bounds on its terms cancel, as those of `max(v) - min(v)` do."""
        if fact := self.evident(polynomial, site):
            return fact
        for rest, steps in self._chains(combination([(-1, polynomial)]), site, lambda m, x: bool(m), bool):
            if sign := self.evident(combination([(-1, rest)]), site):
                return combined(self._forms, *steps, (UNIT, [sign]))
        return None

    # Extremes and absolute values

    def attained(self, extreme: Term) -> Fact | None:
        """That the extreme is its term at a new index, which the rest of the argument may use."""
        if extreme not in self._attained:
            self._attained[extreme] = None
            if found := self._witness(extreme, self.rules.top):
                index, known, self._attained[extreme] = found
                self.witnesses[index] = extreme
                self.rules.top.known.update(known)
        return self._attained[extreme]

    def _witness(self, extreme: Term, site: Site) -> tuple[Term, dict[Term, Proof], Fact] | None:
        index = variable_for(extreme)
        inside, body = at(extreme, index)
        fact, each = witness_of(index, extreme), open_fold(extreme)
        some = (
            each.start < each.stop
            if each.keep.op == "bool"
            else each._replace(op="any", body=each.keep, keep=build("and")).close()
        )
        if (occupied := self.rules.holds(some, site)) is None:
            return None
        both = hence(and_(inside, eq(extreme, body)), occupied, assumed(fact))
        equation = shown(self._forms, hence(eq(extreme, body), both), _ATTAINED)
        return index, {part: hence(part, both) for part in conjuncts(inside)}, equation

    def _without_index(self, extreme: Term, side: int, site: Site) -> Iterator[Fact]:
        """Under a sum the attained index varies from term to term, so only bounds that are free of it can serve."""
        if (found := self._witness(extreme, site)) is None:
            return
        index, known, equation = found
        inner = Site(known, site, Loop(index, *extreme.args[1:3]))

        def is_open(monomial: Monomial, weight: fmpq | None = None) -> bool:
            return index in self._term(monomial).free

        def discharged(fact: Fact) -> Proof:
            proof = fact.proof()
            outer = tuple(x for x in proof.goal.assumptions if index not in x.free)
            return with_witnesses(Goal(outer, proof.goal.conclusion), {index: extreme}, proof)

        weight: Polynomial = {(): fmpq(side)}
        for _, steps in self._chains(combination([(side, equation.polynomial)]), inner, is_open, is_open):
            fact = combined(self._forms, (weight, [equation]), *steps)
            yield replace(fact, proof=Lazy(lambda fact=fact: discharged(fact)))  # type: ignore[misc]

    def _of_absolute_value(self, monomial: Monomial, site: Site) -> Iterator[Fact]:
        atom = self._term(monomial)

        def is_open(other: Monomial, weight: fmpq) -> bool:
            return other == monomial or (is_crude(other) and (weight < 0 or self.sign(other, site) is None))

        def is_crude(other: Monomial) -> bool:
            atoms = [self._forms.atoms[x] for x in other if not self.rules.parameters.has(x)]
            return bool(atoms) and not any(map(_has_extreme, atoms))

        inside = self._forms.number(atom.args[0])
        ups, downs = (self._chains(combination([(k, inside)]), site, is_open, is_crude, monomial) for k in (1, -1))
        joins = {frozenset(self._join(up[0], down[0]).items()): (up, down) for up, down in product(ups, downs)}
        for key in sorted(joins, key=lambda key: (sum(is_crude(m) for m, _ in key), len(key)))[:_MAX_RESULTS]:
            gaps = [self.evident(combination([(1, dict(key)), (-1, own)]), site) for own, _ in joins[key]]
            sides = [
                combined(self._forms, *x[1], (UNIT, [gap])) for x, gap in zip(joins[key], gaps, strict=True) if gap
            ]
            if len(sides) == 2:
                yield self._triangle(atom, self._forms.term(dict(key)), sides)

    def _join(self, first: Polynomial, second: Polynomial) -> Polynomial:
        """With the larger of each two coefficients."""
        parameters = self.rules.parameters
        ones, others = parameters.split(first), parameters.split(second)
        larger = ((m, max(ones.get(m, {}), others.get(m, {}), key=parameters.value)) for m in ones | others)
        return {tuple(sorted(monomial + own)): x for monomial, row in larger for own, x in row.items()}

    def _triangle(self, atom: Term, bound: Term, sides: Sequence[Fact]) -> Fact:
        def derive() -> Proof:
            rule = law(lambda x, b: implies(and_(x <= b, -x <= b), build("abs", x) <= b), atom.args[0], bound)
            return hence(atom <= bound, *(side.proof() for side in sides), rule)

        fact = stated(self._forms, atom <= bound, Lazy(derive), _TRIANGLE, *sides[0].ideas)
        return replace(fact, cost=1)

    def _chains(
        self,
        start: Polynomial,
        site: Site,
        is_open: Callable[[Monomial, fmpq], bool],
        is_crude: Callable[[Monomial], bool],
        barred: Monomial | None = None,
    ) -> list[tuple[Polynomial, list[Summand]]]:
        """Upper bounds on `start` with no open monomial, each with the summands that make the difference.

        It is a best-first search, which replaces one open monomial after another and prefers few crude ones.
        """
        parameters, order = self.rules.parameters, count()
        queue: list[tuple[int, int, Polynomial, list[Summand]]] = [(0, next(order), start, [])]
        seen, found = {frozenset(start.items())}, []
        for _ in range(_MAX_NODES):
            if not queue:
                break
            *_, bound, steps = heappop(queue)
            row, rows = parameters.sampled(bound), parameters.split(bound)
            ways = [(m, self.of(m, 1 if x > 0 else -1, site, searching=False)) for m, x in row.items() if is_open(m, x)]
            if not ways:
                found.append((sum(map(is_crude, row)), bound, steps))
            elif len(steps) < _MAX_STEPS:
                monomial, facts = min(ways, key=lambda way: len(way[1]))
                for fact in (fact for fact in facts if barred not in fact.polynomial):
                    if step := self._cancelling(rows[monomial], fact, monomial):
                        after = combination([(1, bound), (1, combined(self._forms, step).polynomial)])
                        if (key := frozenset(after.items())) not in seen:
                            seen.add(key)
                            score = 2 * sum(map(is_crude, parameters.sampled(after))) + len(steps) + fact.cost
                            heappush(queue, (score, next(order), after, [*steps, step]))
        return [(bound, steps) for _, bound, steps in sorted(found, key=lambda item: item[0])[:_MAX_RESULTS]]

    def _cancelling(self, coefficient: Polynomial, fact: Fact, monomial: Monomial) -> Summand | None:
        """The multiple of the fact that removes the monomial, if that needs no division by a parameter."""
        own = self.rules.parameters.split(fact.polynomial)[monomial]
        key = next(iter(own))
        if is_constant(own):
            ratio = combination([(-1 / own[key], coefficient)])
        elif key in coefficient and combination([(coefficient[key] / own[key], own)]) == coefficient:
            ratio = {(): -coefficient[key] / own[key]}
        else:
            return None
        factor = (ratio, []) if fact.op == "eq" else self.rules.parameters.factor(ratio)
        return factor and (factor[0], [*factor[1], fact])


def _has_extreme(atom: Term) -> bool:
    if atom.op == "sum" or atom.op == "mul":
        return any(map(_has_extreme, atom.args[3:4] if atom.op == "sum" else atom.args))
    return atom.op in UPPER | LOWER
