"""Rewriting a goal's terms so that neighbours, such as the sums to `k` and to `k + 1`, share their unknown part.

Every rewrite keeps the value. What has been met elsewhere in the goal only chooses among valid rewrites.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from math import gcd, lcm

from .....spec.language.core.algebra import add, build, fold, mul, rebuild
from .....spec.language.core.binders import Fold
from .....spec.language.core.terms import BINDERS, FALSE, ONE, TRUE, ZERO, Term, subterms
from ....toolkit.polynomials import atoms
from ..linear import Bounds, compares_integers, is_linear, split_offset
from ..tools import is_variable_power, put, unused
from .folds import JOINS, monomials, moves_with_range, opened, power_sum, reindexed, simplicity
from .powers import MAX_GAP, binomial_of, exponential, factorial_of, in_unit_angles, power, whole_part_out
from .quantifiers import Universal, universals

_MAX_PASSES = 5
_MAX_UNROLLED = 40

Oracle = Callable[[tuple[Term, ...], Term], bool]


def _defines(fact: Universal) -> bool:
    """Whether it reads `X[k + c, j] == ...` at all k and j, with only earlier rows of X on the right."""
    if len(fact.indices) != 2 or fact.body.op != "eq":
        return False
    (left, right), (row, column) = fact.body.args, fact.indices
    if left.op != "index" or left.args[2:] != (column,) or split_offset(left.args[1])[0] is not row:
        return False
    entries = (x for x in subterms(right, into_binders=True) if x.op == "index" and x.args[0] is left.args[0])
    return all((x.args[1] - left.args[1] < 0) is TRUE for x in entries)


class Rewriter:
    """`oracle(local facts, fact)` proves side conditions from `given`. `spread` splits all sums into monomials."""

    def __init__(self, given: Sequence[Term], oracle: Oracle, *, spread: bool = False) -> None:
        self.definitions = [part for fact in given if fact.op == "all" for part in universals(fact) if _defines(part)]
        self.given, self.oracle, self.spread = given, oracle, spread or bool(self.definitions)
        self.bounds = Bounds(filter(is_linear, given))
        self.exponents: list[dict[Term, Fraction]] = []
        self.angles: dict[Term, Fraction] = {}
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

    def common_part(self, summands: dict[Term, Fraction]) -> dict[Term, Fraction]:
        """The most summands, short of all, that an argument shares of `exp` with another."""
        met = self.owner.exponents
        if summands not in met:
            self.owner.changed |= bool(met)
            met.append(summands)
        shared = [{part: count for part, count in summands.items() if other.get(part) == count} for other in met]
        return max((common for common in shared if common != summands), key=len, default={})

    def unit(self, angle: Term, count: Fraction) -> Fraction:
        """The greatest multiple of an angle that divides all the multiples met."""
        old = self.owner.angles.get(angle, abs(count))
        new = Fraction(gcd(old.numerator, count.numerator), lcm(old.denominator, count.denominator))
        self.owner.angles[angle], self.owner.changed = new, self.owner.changed or new != old
        return new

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

    def _whole(self, term: Term) -> Term:
        """An index, a count or the end of a range must stay an integer where the enclosing folds are empty."""
        rewritten = self.of(term)
        return term if self.indices and rewritten.kind != "int" else rewritten

    def _rule(self, term: Term) -> Term:
        if term.op in BINDERS:
            if term.op not in JOINS or term.args[4] is not TRUE:
                return term
            return self._fold(opened(term, unused([*self.owner.scope, *self.indices], "ijlh")))
        form = self._whole if term.op in ("index", "factorial", "binomial") else self.of
        args = [form(arg) for arg in term.args]
        if term.op == "index":
            args[1:] = [self.ordered(add(arg)) for arg in args[1:]]
        term = self.ordered(rebuild(term, args))
        if term.op == "index" and len(args) == 3 and args[2] in self.indices:
            return self._row_entry(term)
        if compares_integers(term):
            return TRUE if self.bounds.proves(term) else FALSE if self.bounds.refutes(term) else term
        if is_variable_power(term):
            self._note(self.owner.cores, term)
            return power(term.args[0], term.args[1], self)
        match term.op:
            case "exp":
                return exponential(term.args[0], self)
            case "sin" | "cos":
                return in_unit_angles(term, self)
            case "abs" | "min" | "max" if term.kind == "int":
                options = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
                sign = -1 if term.op == "min" else 1
                best = (a for a in options if all(self.bounds.nonnegative(sign * (a - b)) for b in options))
                return next(best, term)
            case "floordiv" | "mod":
                return whole_part_out(term, self)
            case "factorial":
                return factorial_of(term.args[0], self)
            case "binomial":
                return binomial_of(term.args[0], term.args[1], self)
        return term

    def _row_entry(self, entry: Term) -> Term:
        """Inside a sum along a row, put in the recurrence that defines the row, if an earlier one was met."""
        array, row, column = entry.args
        unit, own = split_offset(row)
        if unit.free.isdisjoint(self.indices) and self.offsets(("row", array, unit), own)[0] < own:
            for fact in self.owner.definitions:
                defined = fact.body.args[0]
                inside, equation = fact.at([row - (defined.args[1] - fact.indices[0]), column])
                if defined.args[0] is array and equation.op == "eq" and self.bounds.proves(inside):
                    return self.of(equation.args[1])
        return entry

    def _note(self, found: dict[Term, None], term: Term) -> None:
        if not self.indices:
            found[term] = None

    def _item(self, whole: Fold, place: Term) -> Term:
        self._note(self.owner.points, place)
        return self.of(put(whole.body, {whole.index: place}))

    def _fold(self, whole: Fold, *, final: bool = False) -> Term:
        """Take terms off both ends, down to the shortest range met; then rewrite what is left."""
        whole = whole if final else reindexed(whole)
        start, stop = (self.ordered(add(self._whole(end))) for end in (whole.start, whole.stop))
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
        # A double sum leaves single sums of polynomials behind, which only their closed forms can relate.
        leftover = atoms(body) == [index] and any(term.op != "all" and term.height > 1 for term in self.owner.scope)
        if op != "sum" or not (self.owner.spread or leftover or moves_with_range(core)):
            return fold(op, index, start, stop, body)
        parts = []
        for coefficient, factors in monomials(body, index, inside.holds):
            monomial = self.ordered(mul(*factors))
            closed = power_sum(core._replace(body=monomial))
            if closed is not None and self.decides(start <= stop):
                parts.append(coefficient * closed)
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
        return min(options, key=simplicity)
