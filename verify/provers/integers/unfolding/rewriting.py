"""Rewriting a goal's terms so that neighbours, such as the sums to `k` and to `k + 1`, share their unknown part.

Every rewrite keeps the value. What has been met elsewhere in the goal only chooses among valid rewrites.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from itertools import product

from .....spec.language.algebra import add, build, fold, mul, ne, rebuild
from .....spec.language.binders import Fold, replace
from .....spec.language.terms import BINDERS, FALSE, ONE, TRUE, ZERO, Term
from ....polynomials import is_whole_power
from ..linear import Bounds, compares_integers, is_linear, split_offset
from ..tools import is_variable_power, mentions, put, unused
from .powers import MAX_GAP, addition_formula, binomial_of, factorial_of, power, whole_part_out

JOINS = {"sum": "add", "prod": "mul", "minimum": "min", "maximum": "max"}

_MAX_PASSES = 5
_MAX_UNROLLED = 40
_MAX_MONOMIALS = 60
_MAX_SPREAD_POWER = 4

Oracle = Callable[[tuple[Term, ...], Term], bool]


def opened(term: Term, index: Term) -> Fold:
    """A fold with `index`, which must not be free in it, for its bound variable."""
    bound, start, stop, body, keep = term.args
    return Fold(term.op, index, start, stop, replace(body, {bound: index}), replace(keep, {bound: index}))


class Rewriter:
    """`oracle(local facts, fact)` proves side conditions from `given`. `spread` splits all sums into monomials."""

    def __init__(self, given: Sequence[Term], oracle: Oracle, *, spread: bool = False) -> None:
        self.given, self.oracle, self.spread = given, oracle, spread
        self.bounds = Bounds(filter(is_linear, given))
        self.angles: dict[str, list[dict[Term, Fraction]]] = {}
        self.met: dict[Hashable, set[int]] = {}
        self.bases: dict[Term, set[Term]] = {}
        self.ranks: dict[Term, int] = {}
        self.changed = False
        self.scope: Sequence[Term] = ()
        # What the last pass met outside all folds:
        self.cores: dict[Term, None] = {}  # folds without their ends, and powers before their bases were split
        self.points: dict[Term, None] = {}  # the indices at which a term was taken out of a fold
        self.undecided: dict[Term, None] = {}  # conditions that would have allowed a further rewrite

    def rewrite(self, terms: Sequence[Term]) -> list[Term]:
        self.scope = [*terms, *self.given]
        for _ in range(_MAX_PASSES):
            self.changed, self.cores, self.points, self.undecided = False, {}, {}, {}
            place = _Place(self, self.bounds, (), ())
            rewritten = [place.of(term) for term in terms]
            if not self.changed:
                break
        return rewritten


class _Place:
    """The rewriter inside some folds, whose indices are known to be in range."""

    def __init__(self, owner: Rewriter, bounds: Bounds, indices: tuple[Term, ...], local: tuple[Term, ...]) -> None:
        self.owner, self.bounds, self.indices, self.local = owner, bounds, indices, local
        self._done: dict[Term, Term] = {}

    def holds(self, fact: Term) -> bool:
        return fact is not FALSE and (self.bounds.proves(fact) or self.owner.oracle(self.local, fact))

    def decides(self, fact: Term) -> bool:
        """Whether the bounds prove it. If they leave it open, it is noted as worth a case split."""
        if self.bounds.proves(fact):
            return True
        if not self.indices and compares_integers(fact) and not self.bounds.refutes(fact):
            self.owner.undecided[fact] = None
        return False

    def offsets(self, family: Hashable, offset: int) -> list[int]:
        """The offsets near this one at which the family has been met, in ascending order."""
        met = self.owner.met.setdefault(family, set())
        self.owner.changed |= bool(met) and offset not in met
        met.add(offset)
        return sorted(other for other in met if abs(other - offset) <= MAX_GAP)

    def is_shared(self, factor: Term, base: Term) -> bool:
        bases = self.owner.bases.setdefault(factor, set())
        self.owner.changed |= bool(bases) and base not in bases
        bases.add(base)
        return len(bases) > 1

    def common_part(self, family: str, summands: dict[Term, Fraction]) -> dict[Term, Fraction]:
        """The most summands, short of all, that an argument shares with another in its family."""
        met = self.owner.angles.setdefault(family, [])
        if summands not in met:
            self.owner.changed |= bool(met)
            met.append(summands)
        shared = [{part: count for part, count in summands.items() if other.get(part) == count} for other in met]
        return max((common for common in shared if common != summands), key=len, default={})

    def ordered(self, term: Term) -> Term:
        """Sums and products with their parts in one fixed order, so that equal ones are the same term."""
        if term.op not in ("add", "mul") or term.shape:
            return term
        ranks = self.owner.ranks
        parts = [self.ordered(arg) for arg in term.args]
        if term.op == "mul":
            parts = [factor**count for factor, count in Counter(parts).items()]
        return build(term.op, *sorted(parts, key=lambda part: ranks.setdefault(part, len(ranks))))

    def of(self, term: Term) -> Term:
        if not term.args or term.op == "var" or term.shape:
            return term
        if term not in self._done:
            self._done[term] = self._rule(term)
        return self._done[term]

    def _rule(self, term: Term) -> Term:
        if term.op in BINDERS:
            if term.op not in JOINS or term.args[4] is not TRUE:
                return term
            return self._fold(opened(term, unused([*self.owner.scope, *self.indices], "ijlh")))
        args = [self.of(arg) for arg in term.args]
        if term.op == "index":
            args[1:] = [self.ordered(add(arg)) for arg in args[1:]]
        term = self.ordered(rebuild(term, args))
        if compares_integers(term):
            return TRUE if self.bounds.proves(term) else FALSE if self.bounds.refutes(term) else term
        if is_variable_power(term):
            self._note(self.owner.cores, term)
            return power(term.args[0], term.args[1], self)
        match term.op:
            case "exp" | "sin" | "cos":
                return addition_formula(term, self)
            case "floordiv" | "mod":
                return whole_part_out(term, self)
            case "factorial":
                return factorial_of(term.args[0], self)
            case "binomial":
                return binomial_of(term.args[0], term.args[1], self)
        return term

    def _note(self, found: dict[Term, None], term: Term) -> None:
        if not self.indices:
            found[term] = None

    def _item(self, whole: Fold, place: Term) -> Term:
        self._note(self.owner.points, place)
        return self.of(put(whole.body, {whole.index: place}))

    def _fold(self, whole: Fold, *, final: bool = False) -> Term:
        """Take terms off both ends, down to the shortest range met; then rewrite what is left."""
        whole = whole if final else _reindexed(whole)
        start, stop = (self.ordered(add(self.of(end))) for end in (whole.start, whole.stop))
        join, least = JOINS[whole.op], int(whole.op in ("minimum", "maximum"))
        length = stop - start
        if length.op == "num" and least <= length.data <= _MAX_UNROLLED and length.data:
            return build(join, *(self._item(whole, start + k) for k in range(int(length.data))))
        if not least and self.bounds.proves(stop <= start):
            return ZERO if whole.op == "sum" else ONE
        items = []
        top, own = split_offset(stop)
        for offset in self.offsets(("stop", top, whole.body if final else None), own):
            if offset < own and self.decides(start + least <= top + offset):
                items, stop = [self._item(whole, top + k) for k in range(offset, own)], top + offset
                break
        bottom, own = split_offset(start)
        met = self.offsets(("start", bottom, whole.body if final or bottom is ZERO else None), own)
        if whole.op == "sum" and bottom is ZERO:
            if met[0] < own and self.decides(start <= stop):
                items, start = [*items, *(-self._item(whole, bottom + k) for k in range(met[0], own))], bottom + met[0]
        else:
            for offset in reversed(met):
                if offset > own and self.decides(bottom + offset + least <= stop):
                    items += [self._item(whole, bottom + k) for k in range(own, offset)]
                    start = bottom + offset
                    break
        core = whole._replace(start=start, stop=stop)
        return build(join, core.close() if final else self._core(core), *items)

    def _core(self, core: Fold) -> Term:
        op, index, start, stop, body, _ = core
        self._note(self.owner.cores, core.close())
        limits = (start <= index, index < stop)
        inside = _Place(self.owner, self.bounds.given(*limits), (*self.indices, index), (*self.local, *limits))
        body = inside.of(body)
        if index not in body.free and self.decides(start < stop if op in ("minimum", "maximum") else start <= stop):
            return self.of(body * (stop - start) if op == "sum" else body ** (stop - start) if op == "prod" else body)
        if op != "sum" or not (self.owner.spread or _moves_with_range(core)):
            return fold(op, index, start, stop, body)
        parts = []
        for coefficient, factors in inside.monomials(body, index):
            monomial = self.ordered(mul(*factors))
            if monomial is ONE and self.decides(start <= stop):
                parts.append(coefficient * (stop - start))
            else:
                parts.append(coefficient * self._fold(self._shifted(core._replace(body=monomial)), final=True))
        return add(*parts)

    def _shifted(self, whole: Fold) -> Fold:
        """The same sum, with its index shifted to give the simplest summand."""
        options = [
            whole._replace(
                start=whole.start - shift,
                stop=whole.stop - shift,
                body=self.ordered(put(whole.body, {whole.index: whole.index + shift})),
            )
            for shift in (range(-2, 3) if self.owner.spread else (0,))
        ]
        return min(options, key=_simplicity)

    def monomials(self, term: Term, index: Term) -> list[tuple[Term, tuple[Term, ...]]]:
        """`term` as a sum of products: each a coefficient that is free of `index`, and other factors."""
        if index not in term.free:
            return [(term, ())]
        if term.op == "add":
            return [monomial for arg in term.args for monomial in self.monomials(arg, index)]
        if term.op == "mul" or (is_whole_power(term) and 0 < term.args[1].data <= _MAX_SPREAD_POWER):
            found: list[tuple[Term, tuple[Term, ...]]] = [(ONE, ())]
            for factor in term.args if term.op == "mul" else term.args[:1] * int(term.args[1].data):
                found = [(a * b, x + y) for (a, x), (b, y) in product(found, self.monomials(factor, index))]
                if len(found) > _MAX_MONOMIALS:
                    return [(ONE, (term,))]
            return found
        if term.op == "div" and self.holds(ne(term.args[1], 0)):
            top, bottom = term.args
            factors = bottom.args if bottom.op == "mul" else (bottom,)
            fixed = mul(*(factor for factor in factors if index not in factor.free))
            moving = tuple(1 / factor for factor in factors if index in factor.free)
            return [(coefficient / fixed, rest + moving) for coefficient, rest in self.monomials(top, index)]
        return [(ONE, (term,))]


def _simplicity(whole: Fold) -> tuple[int, str]:
    return whole.body.size, repr(whole.body)


def _moves_with_range(whole: Fold) -> bool:
    return any(mentions(whole.body, variable) for variable in whole.start.free | whole.stop.free)


def _reindexed(whole: Fold) -> Fold:
    """The same fold, shifted or reversed if that frees its body of the end of its range."""
    if _moves_with_range(whole):
        _, index, start, stop, body, _ = whole
        top = split_offset(stop)[0]
        options = []
        for shift in (top + k for k in range(-3, 4) if top is not ZERO):
            for place, first, last in (
                (index - shift, start + shift, stop + shift),
                (shift - index, shift - stop + 1, shift - start + 1),
            ):
                moved = put(body, {index: place})
                if not any(mentions(moved, variable) for variable in top.free):
                    options.append(whole._replace(start=first, stop=last, body=moved))
        return min(options, key=_simplicity, default=whole)
    return whole
