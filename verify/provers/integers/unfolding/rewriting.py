"""Rewriting a goal's terms so that neighbours, such as the sums to `k` and to `k + 1`, share their unknown part.

Every rewrite keeps the value. What has been met elsewhere in the goal only chooses among valid rewrites.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from math import gcd, lcm
from operator import neg

from .....spec.language.core.algebra import add, build, eq, fold, mul, rebuild
from .....spec.language.core.binders import Fold
from .....spec.language.core.terms import BINDERS, FALSE, ONE, TRUE, ZERO, Term, num, subterms
from ....kernel.proof import Proof
from ....toolkit.bounds import Bounds, compares_integers, is_linear, split_offset
from ....toolkit.folds import Loop, equal_folds, opened_with, put
from ....toolkit.polynomials import atoms
from ....toolkit.sequents import hence
from ....toolkit.steps import axiom
from ....toolkit.unknowns import unused
from ..derivations import Rewrite, joined, kept
from ..parts import is_variable_power
from .fold_laws import of_a_constant, of_a_power, taken_apart
from .folds import JOINS, Moved, monomials, moves_with_range, power_sum, reindexed, shifted, simplicity
from .powers import MAX_GAP, binomial_of, exponential, factorial_of, in_unit_angles, power, whole_part_out
from .quantifiers import Universal, universals

_MAX_PASSES = 5
_MAX_UNROLLED = 40

Oracle = Callable[[tuple[Term, ...], Term], Proof | None]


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

    def __init__(
        self, given: Sequence[Term], oracle: Oracle, *, spread: bool = False, check: Callable[[], None] = lambda: None
    ) -> None:
        self.check = check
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
        return [change.after for change in self.changes(terms)]

    def changes(self, terms: Sequence[Term]) -> list[Rewrite]:
        """Their proofs assume nothing but what is given."""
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
        self._done: dict[Term, Rewrite] = {}
        self._sides: dict[Term, Proof] = {}

    def holds(self, fact: Term) -> bool:
        if fact is FALSE or self.bounds.proves(fact):
            return fact is not FALSE
        if proof := self.owner.oracle(self.local, fact):
            self._sides[fact] = proof
        return proof is not None

    def by(self, before: Term, after: Term, laws: Callable[[], Iterable[Proof]]) -> Rewrite:
        """A rewrite by laws whose side conditions are plain from the bounds, and from what `holds` has shown."""

        def derive() -> Proof:
            used = [law for law in laws() if law.goal.conclusion is not TRUE]
            needs = dict.fromkeys(need for law in used for need in law.goal.assumptions if need not in self.owner.given)
            return hence(eq(before, after), *map(self._shown, needs), *used)

        return Rewrite(before, after, None if before is after else derive)

    def _shown(self, need: Term) -> Proof:
        if self.bounds.proves(need):
            return self.bounds.proof(need)
        return self.bounds.proof(need, *(proof for fact, proof in self._sides.items() if fact.free <= need.free))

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

    def of(self, term: Term) -> Rewrite:
        if not term.args or term.op == "var" or term.shape:
            return kept(term)
        if term not in self._done:
            self.owner.check()
            self._done[term] = kept(term).then(self._rule(term))
        return self._done[term]

    def _whole(self, term: Term) -> Rewrite:
        """An index, a count or the end of a range must stay an integer."""
        change = self.of(term)
        return change if change.after.kind == term.kind else kept(term)

    def _rule(self, term: Term) -> Rewrite:
        if term.op in BINDERS:
            if term.op not in JOINS or term.args[4] is not TRUE:
                return kept(term)
            moved = reindexed(opened_with(term, unused([*self.owner.scope, *self.indices], "ijlh")))
            return moved.change.then(self._fold(moved.fold))
        form = self._whole if term.op in ("index", "factorial", "binomial") else self.of
        parts = [form(arg) for arg in term.args]
        if term.op == "index":
            parts[1:] = [part.giving(self.ordered(add(part.after))) for part in parts[1:]]
        inside = joined(lambda *args: rebuild(term, args), parts)
        return inside.then(self._outermost(self.ordered(inside.after)))

    def _outermost(self, term: Term) -> Rewrite:
        if term.op == "index" and len(term.args) == 3 and term.args[2] in self.indices:
            return self._row_entry(term)
        if compares_integers(term):
            return self._by_bounds(
                term, TRUE if self.bounds.proves(term) else FALSE if self.bounds.refutes(term) else term
            )
        if is_variable_power(term):
            self._note(self.owner.cores, term)
            return power(term.args[0], term.args[1], self)
        match term.op:
            case "exp":
                return exponential(term, self)
            case "sin" | "cos":
                return in_unit_angles(term, self)
            case "abs" | "min" | "max" if term.kind == "int":
                return self._by_bounds(term, self.bounds.simplest(term))
            case "floordiv" | "mod":
                return whole_part_out(term, self)
            case "factorial":
                return factorial_of(term.args[0], self)
            case "binomial":
                return binomial_of(term, self)
        return kept(term)

    def _by_bounds(self, term: Term, value: Term) -> Rewrite:
        return Rewrite(term, value, None if term is value else lambda: self.bounds.proof(eq(term, value)))

    def _row_entry(self, entry: Term) -> Rewrite:
        """Inside a sum along a row, put in the recurrence that defines the row, if an earlier one was met."""
        array, row, column = entry.args
        unit, own = split_offset(row)
        if unit.free.isdisjoint(self.indices) and self.offsets(("row", array, unit), own)[0] < own:
            for fact in self.owner.definitions:
                defined = fact.body.args[0]
                inside, equation = fact.at(places := [row - (defined.args[1] - fact.indices[0]), column])
                if defined.args[0] is array and equation.op == "eq" and self.bounds.proves(inside):
                    break
            else:
                return kept(entry)
            return self.by(entry, equation.args[1], lambda: [fact.proof_at(places)]).then(self.of(equation.args[1]))
        return kept(entry)

    def _note(self, found: dict[Term, None], term: Term) -> None:
        if not self.indices:
            found[term] = None

    def _item(self, whole: Fold, place: Term) -> Rewrite:
        self._note(self.owner.points, place)
        return self.of(put(whole.body, {whole.index: place}))

    def _fold(self, whole: Fold, *, final: bool = False) -> Rewrite:
        """Take terms off both ends, down to the shortest range met; then rewrite what is left."""
        ends = [end.giving(self.ordered(add(end.after))) for end in map(self._whole, (whole.start, whole.stop))]
        change = joined(lambda start, stop: whole._replace(start=start, stop=stop).close(), ends)
        return change.then(self._trimmed(whole._replace(start=ends[0].after, stop=ends[1].after), final))

    def _trimmed(self, whole: Fold, final: bool) -> Rewrite:
        start, stop, join = whole.start, whole.stop, partial(build, JOINS[whole.op])
        least, length = int(whole.op in ("minimum", "maximum")), stop - start
        if length.op == "num" and least <= length.data <= _MAX_UNROLLED and length.data:
            places = [start + k for k in range(int(length.data))]
            terms = joined(join, [self._item(whole, place) for place in places])
            return self.by(whole.close(), terms.before, lambda: taken_apart(whole, [], None, places)).then(terms)
        if not least and self.bounds.proves(stop <= start):
            return self.by(
                whole.close(), ZERO if whole.op == "sum" else ONE, lambda: [axiom("empty_range", whole.close())]
            )
        first: list[Term] = []
        last: list[Term] = []
        added: list[Term] = []
        top, own = split_offset(stop)
        for offset in self.offsets(("stop", top, whole.body if final else None), own):
            if offset < own and self.decides(start + least <= top + offset):
                last, stop = [top + k for k in range(offset, own)], top + offset
                break
        items = [self._item(whole, place) for place in last]
        bottom, own = split_offset(start)
        met = self.offsets(("start", bottom, whole.body if final or bottom is ZERO else None), own)
        if whole.op == "sum" and bottom is ZERO:
            if met[0] < own and self.decides(start <= stop):
                added, start = [bottom + k for k in range(met[0], own)], bottom + met[0]
        else:
            for offset in reversed(met):
                if offset > own and self.decides(bottom + offset + least <= stop):
                    first, start = [bottom + k for k in range(own, offset)], bottom + offset
                    break
        items += [self._item(whole, place) for place in first]
        items += [joined(neg, [self._item(whole, place)]) for place in added]
        core = whole._replace(start=start, stop=stop)
        terms = joined(join, [kept(core.close()) if final else self._core(core), *items])

        def laws() -> list[Proof]:
            return [*taken_apart(whole, first, core, last), *(taken_apart(core, added, core, []) if added else ())]

        return self.by(whole.close(), terms.before, laws).then(terms)

    def _core(self, core: Fold) -> Rewrite:
        op, index, start, stop, _, _ = core
        self._note(self.owner.cores, core.close())
        limits = (start <= index, index < stop)
        inside = _Place(self.owner, self.bounds.given(*limits), (*self.indices, index), (*self.local, *limits))
        each = inside.of(core.body)
        new = core._replace(body=each.after)

        def derive() -> Proof:
            return equal_folds(op, Loop(index, start, stop), each.before, each.after, each.proof)

        return Rewrite(core.close(), new.close(), each.derive and derive).then(self._summed(new))

    def _summed(self, core: Fold) -> Rewrite:
        op, index, start, stop, body, _ = core
        if index not in body.free and self.decides(start < stop if op in ("minimum", "maximum") else start <= stop):
            value = body * (stop - start) if op == "sum" else body ** (stop - start) if op == "prod" else body
            return self.by(core.close(), value, lambda: [of_a_constant(core)]).then(self.of(value))
        # A double sum leaves single sums of polynomials behind, which only their closed forms can relate.
        leftover = atoms(body) == [index] and any(term.op != "all" and term.height > 1 for term in self.owner.scope)
        if op != "sum" or not (self.owner.spread or leftover or moves_with_range(core)):
            return Rewrite(core.close(), fold(op, index, start, stop, body))
        parts = monomials(body, index)
        sums = [self._monomial(core._replace(body=self.ordered(mul(*factors)))) for _, factors in parts]
        return joined(lambda *totals: add(*(part[0] * total for part, total in zip(parts, totals, strict=True))), sums)

    def _monomial(self, whole: Fold) -> Rewrite:
        """The sum in closed form, or with its index shifted to give the simplest summand."""
        closed = power_sum(whole)
        if closed is not None and self.decides(whole.start <= whole.stop):
            return self.by(whole.close(), closed, lambda: [of_a_power(whole)])
        options = (shifted(whole, num(-shift)) for shift in (range(-2, 3) if self.owner.spread else (0,)))
        ordered = (Moved(new._replace(body=self.ordered(new.body)), change) for new, change in options)
        best = min(ordered, key=simplicity)
        return best.change.then(self._fold(best.fold, final=True))
