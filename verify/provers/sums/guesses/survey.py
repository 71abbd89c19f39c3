"""The sums in a goal, grouped by their ranges, with their summands at a common generic index."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from .....spec.language.core.algebra import not_
from .....spec.language.core.binders import fresh
from .....spec.language.core.terms import COMPARISONS, ONE, Term
from ....toolkit.folds import Loop, nested
from ....toolkit.instances import at, places_in
from ....toolkit.samples import Values
from ....toolkit.unknowns import unknowns
from ..rules.lemmas import Domain, Range
from ..rules.monomials import Monomial, monomial_term, moving_part
from ..rules.preparation import PreparedGoal
from ..rules.scope import SumScope, sums_in
from .samples import Samples

_MAX_SUMMANDS = 18


class Group(Domain):
    """The sums over one list of ranges: their summands as written, and the monomials in those."""

    def __init__(self, outer: SumScope, ranges: tuple[Range, ...]) -> None:
        super().__init__(outer, ranges)
        self.samples = Samples(self.scope)
        self.written: dict[Term, None] = {}
        self.basic: dict[Monomial, None] = {(): None}

    def body_of(self, total: Term) -> Term | None:
        """The summand of a sum over these ranges."""
        for index, start, stop in self.loops:
            if total.op != "sum" or total.args[1:3] != (start, stop):
                return None
            total = at(total, index)[1]
        return total

    def include(self, body: Term, *, written: bool) -> None:
        if written and len(self.written) < _MAX_SUMMANDS and self.moves(body):
            self.written[body] = None
        for monomial in self.normal.expand(body):
            if len(self.basic) < _MAX_SUMMANDS:
                self.basic[moving_part(monomial, self.indices)[0]] = None

    @property
    def summands(self) -> list[Term]:
        """Written and basic ones, and 1. No two have the same normal form."""
        found: dict[Term, Term] = {ONE: ONE}
        for body in (*self.written, *map(monomial_term, self.basic)):
            found.setdefault(self.normal.of(body), body)
        return list(found.values())

    def values(self, *bodies: Term) -> list[Values]:
        return self.samples.of(*map(self.normal.of, bodies))

    def has_inner_sum(self, body: Term) -> bool:
        return any(map(self.moves, sums_in(body)))


class Survey:
    """The groups of a goal's sums."""

    def __init__(self, prepared: PreparedGoal) -> None:
        self.prepared, self.scope = prepared, prepared.scope
        self._groups: dict[tuple[Range, ...], Group] = {}
        self.include([prepared.written_claim, *prepared.written_facts], written=True)
        self.include([prepared.claim, *self.scope.facts])
        self._constants = [part for part in unknowns(prepared.claim) if part.kind != "bool"]

    @property
    def groups(self) -> list[Group]:
        found = [group for group in self._groups.values() if len(group.basic) > 1]
        for group in found:
            group.samples.cover(*self._constants, *map(monomial_term, group.basic))
        return found

    def group(self, ranges: tuple[Range, ...]) -> Group:
        if ranges not in self._groups:
            self._groups[ranges] = Group(self.scope, ranges)
        return self._groups[ranges]

    def include(self, formulas: Iterable[Term], *, written: bool = False) -> None:
        for total in sums_in(*formulas):
            if total.op == "sum":
                group = self.group(ranges_of(total))
                if (body := group.body_of(total)) is not None:
                    group.include(body, written=written)
                    self.include([part for part in sums_in(body) if not group.moves(part)], written=written)
                    if len(group.loops) > 1 and not written:
                        self._include_views(group, body)

    @cached_property
    def places(self) -> list[Term]:
        """The indices at which the goal reads an entry."""
        terms = (self.prepared.claim, *self.scope.facts)
        return list(dict.fromkeys(place for term in terms for _, place in places_in(term)))

    def _include_views(self, group: Group, body: Term) -> None:
        """A multiple sum is also a sum over fewer indices, of a summand that holds a sum."""
        for place, loop in enumerate(group.loops):
            fewer = self.group(group.ranges[:place] + group.ranges[place + 1 :])
            inner = Loop(fresh("j", "int"), loop.start, loop.stop)
            renamed = group.at(body, [*fewer.indices[:place], inner.variable, *fewer.indices[place:]])[1]
            fewer.include(nested([inner], renamed), written=False)


def ranges_of(total: Term) -> tuple[Range, ...]:
    """The ranges of a sum and of those directly inside it, as far as they do not depend on its indices."""
    ranges, indices = [], set[Term]()
    while total.op == "sum" and indices.isdisjoint(total.args[1].free | total.args[2].free):
        ranges.append((total.args[1], total.args[2]))
        indices.add(total.args[0])
        total = total.args[3]
    return tuple(ranges)


def comparisons_in(formula: Term) -> Iterator[Term]:
    """The comparisons of numbers whose truth would help to make the formula true."""
    inner = formula.args[0] if formula.op == "not" else formula
    if formula.op in COMPARISONS and formula.args[0].kind != "bool" and not formula.args[0].shape:
        yield formula
    elif inner.op in ("and", "or"):
        yield from (part for arg in inner.args for part in comparisons_in(arg if inner is formula else not_(arg)))
    elif formula.op == "not" and inner.op == "eq" and inner.args[0].kind != "bool" and not inner.args[0].shape:
        yield from (inner.args[0] < inner.args[1], inner.args[1] < inner.args[0])
