"""Changing a point until it meets the facts: a local search whose moves solve for one unknown exactly."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, pairwise
from random import Random
from typing import NamedTuple

from ...spec.language.core.binders import Fold
from ...spec.language.core.operators.spectra import SPECTRAL
from ...spec.language.core.terms import COMPARISONS, Term, as_term, make, operators, variables
from ...spec.language.meaning.evaluate import Evaluator, Point, Value
from ...spec.language.meaning.exact import reals
from ...spec.language.meaning.exact.reals import CannotTell, Real, Undefined
from .arrays import SEEDED, flat, flat_position, lengths_of, shaped
from .domains import Domains, interval_of, loop_indices
from .linear import affine_solution, is_affine
from .numbers import MODERATE, STEPS, Interval, Source, rational_near
from .roots import UNKNOWN, Along, roots

_MAX_MOVES = 5
_MAX_REPAIRS = 40
_MAX_SETBACKS = 2  # repairs that fail, or break something else
_FACTORS = [Fraction(k) ** side for k in (2, 5, 20, -2, -100, 200, 10**4, 10**8) for side in (-1, 1)]


class _Flaw(NamedTuple):
    """An atom that should have the value `wanted`, and the loop indices at which it does not."""

    atom: Term
    wanted: bool
    indices: Mapping[str, Value]


class _Move(NamedTuple):
    """A line of points: entries, by variable and flat position, as terms in `UNKNOWN`, which is `now` at present."""

    entries: Mapping[Term, Mapping[int, Real]]
    now: Real
    whole: bool = False


def truth(formula: Term, point: Point) -> bool | None:
    """None where it is undefined or out of reach."""
    return _truth(formula, Evaluator(point, STEPS))


def unmet(facts: Iterable[Term], point: Point) -> Iterator[Term]:
    evaluator = Evaluator(point, 2 * STEPS)  # one for all, since facts share parts
    return (fact for fact in facts if not _truth(fact, evaluator))


def _truth(formula: Term, evaluator: Evaluator) -> bool | None:
    try:
        return bool(evaluator.value(formula))
    except (Undefined, CannotTell):
        return None


class Repairer:
    """`gentle` moves the point as little as it can, and never the entries that are `fixed`."""

    def __init__(
        self, domains: Domains, random: Random, *, gentle: bool = False, fixed: Sequence[tuple[Term, int]] = ()
    ) -> None:
        self._domains, self._random, self._gentle, self._fixed = domains, random, gentle, set(fixed)
        self._source = Source(random.randint, MODERATE)

    def repair(self, point: Point, facts: Sequence[Term], steps: int) -> Point | None:
        """A point that meets all of `facts`, if at most `steps` moves lead to one."""
        domains = self._domains
        if domains.assignments and next(unmet(facts, point), None) is not None:
            # A move would break what the assignments have solved, so they are set aside and then solved again.
            moved = self._repaired(point, [fact for fact in facts if fact not in domains.solved_facts], steps)
            if moved is None:
                return None
            point, steps = domains.solved(moved), min(steps, _MAX_SETBACKS)
        return self._repaired(point, facts, steps)

    def _repaired(self, point: Point, facts: Sequence[Term], steps: int) -> Point | None:
        facts = sorted(facts, key=_brings_radicals)
        broken = list(unmet(facts, point))
        setbacks = 0
        for _ in range(steps):
            if not broken or setbacks > _MAX_SETBACKS:
                break
            flaw = self._flaw(broken[0], True, point, {})
            held = [fact for fact in facts if fact not in broken]
            best, least = None, len(facts)
            for candidate in islice(self._repairs(flaw, point, facts), _MAX_REPAIRS):
                if truth(flaw.atom, {**candidate, **flaw.indices}) is flaw.wanted:
                    moved = {term for term in self._domains.free if candidate[term.name] is not point[term.name]}
                    at_risk = (fact for fact in held if not moved.isdisjoint(fact.free))
                    damage = len(list(islice(unmet(at_risk, candidate), least)))
                    if damage < least:
                        best, least = candidate, damage
                    if not damage:
                        break
            if best is not None:
                point, broken = best, list(unmet(facts if least else broken, best))
                setbacks += bool(least)
            else:
                setbacks += _MAX_SETBACKS + 1 if flaw.atom is broken[0] else 1
        return None if broken else point

    def _flaw(self, formula: Term, wanted: bool, point: Point, indices: Mapping[str, Value]) -> _Flaw:
        op, args, here = formula.op, formula.args, {**point, **indices}
        cases: list[tuple[Term, Mapping[str, Value]]] = []
        if op == "not":
            return self._flaw(args[0], not wanted, point, indices)
        if op == "eq" and args[0].kind == "bool" and not args[0].shape:
            one, other = self._random.sample(args, 2)
            return self._flaw(one, truth(other, here) == wanted, point, indices)
        if op == "ite":
            cases = [(args[1 if truth(args[0], here) else 2], indices)]
        elif op in ("and", "or"):
            cases = [(arg, indices) for arg in args]
        elif op in ("all", "any"):
            cases = [(args[3], {**indices, **more}) for more in loop_indices([Fold(op, *args)], here)]
        if (op in ("or", "any")) == wanted:
            self._random.shuffle(cases)
        for case, inner in cases:
            if truth(case, {**point, **inner}) is not wanted:
                return self._flaw(case, wanted, point, inner)
        return _Flaw(formula, wanted, indices)

    def _repairs(self, flaw: _Flaw, point: Point, facts: Sequence[Term]) -> Iterator[Point]:
        atom = flaw.atom
        equation = atom.op == "eq" and flaw.wanted
        if equation and atom.args[0].shape:
            yield from self._linear_repairs(atom, point, facts)
        moves = self._moves(flaw, point)
        irrational: list[tuple[_Move, Real]] = []  # these make everything after them slower, and harder to read
        collapsed: list[tuple[_Move, Real]] = []  # stretching by zero solves many an equation, to no purpose
        for number, move in enumerate(moves[:_MAX_MOVES]):
            stretches = move.now == 1 and sum(map(len, move.entries.values())) > 1 and not move.whole
            with suppress(Undefined, CannotTell):
                for value in self._values(flaw, move, point, facts):
                    if stretches and value == 0 and equation:
                        collapsed.append((move, value))
                    elif isinstance(value, Term) and not self._gentle:
                        irrational.append((move, value))
                    else:
                        yield _moved(point, move, value)
            if equation and not atom.args[0].shape and number == min(1, len(moves) - 1):
                yield from self._linear_repairs(atom, point, facts)
        for move, value in irrational + collapsed:
            with suppress(Undefined, CannotTell):
                yield _moved(point, move, value)

    def _linear_repairs(self, atom: Term, point: Point, facts: Sequence[Term]) -> Iterator[Point]:
        """Solve all the equations that are affine in one array, together."""
        held = {term for term, _ in self._fixed}
        arrays = [term for term in variables(atom) if term.shape and term.kind == "real" and is_affine(atom, term)]
        self._random.shuffle(arrays)
        for array in sorted(arrays, key=lambda term: (term in held, term in self._domains.structure)):
            system = [atom] if atom.free <= set(self._domains.free) else []
            system += [fact for fact in facts if array in fact.free and fact is not atom and is_affine(fact, array)]
            if self._domains.structure.get(array) in ("psd", "pd"):
                system.append(make("eq", array, make("transpose", array)))
            order = [k for k in range(len(flat(point[array.name]))) if (array, k) not in self._fixed]
            self._random.shuffle(order)
            with suppress(Undefined, CannotTell):
                if (value := affine_solution(array, system, point, order)) is not None:
                    yield {**point, array.name: value}

    def _moves(self, flaw: _Flaw, point: Point) -> list[_Move]:
        reader = _Reader({**point, **flaw.indices})
        with suppress(Undefined, CannotTell):
            reader.value(flaw.atom)
        together: list[list[_Move]] = []
        alone: list[_Move] = []
        scaled: dict[Term, Mapping[int, Real]] = {}
        for term in self._domains.free:
            structure = self._domains.structure.get(term)
            if term not in flaw.atom.free or term in self._domains.lengths or structure in SEEDED:
                continue
            entries, lengths = flat(point[term.name]), lengths_of(point[term.name])
            read = sorted(reader.read.get(term, ())) if term not in reader.whole else []
            places = [k for k in read or range(len(entries)) if (term, k) not in self._fixed]
            for k in self._random.sample(places, min(2, len(places))):
                twin = k % lengths[0] * lengths[0] + k // lengths[0] if structure else k
                alone.append(_Move({term: {k: UNKNOWN, twin: UNKNOWN}}, entries[k], term.kind != "real"))
            if term.kind == "real" and places:
                moving = {k: entries[k] for k in (range(len(entries)) if structure else places)}
                scaled[term] = _stretched(moving, Fraction(0))
                if len(moving) > 1 and (not structure or len(places) > 1):
                    together.append(self._array_moves(term, moving, bool(read) and not structure, point))
                if not SPECTRAL.isdisjoint(operators(flaw.atom)):  # as in `norm(A - B, 2) <= c`
                    others = (x for x in variables(flaw.atom) if x.shape == term.shape and x is not term)
                    together += [[_towards(term, moving, flat(point[x.name]))] for x in others if x.name in point]
        self._random.shuffle(together)
        self._random.shuffle(alone)
        if flaw.atom.op == "eq" and flaw.wanted and len(alone) > 2 and flaw.atom.args[0].kind != "bool":
            alone.sort(key=lambda move: not is_affine(flaw.atom, *move.entries))  # their roots are rational
        moves = [move for own in together for move in own][: _MAX_MOVES - 1]
        moves = alone[:1] + moves + alone[1:] if self._random.random() < 0.15 else moves + alone
        if len(scaled) > 1:
            moves.insert(self._random.randint(1, 3), _Move(scaled, Fraction(1)))
        return moves

    def _array_moves(self, array: Term, entries: Mapping[int, Real], by_entries: bool, point: Point) -> list[_Move]:
        """Stretch the entries away from a bound or from zero, or shift them; a square matrix, along its diagonal."""
        lengths = lengths_of(point[array.name])
        interval = interval_of((bound for bound in self._domains.bounds[array] if bound.uniform), point)
        centres = [end for end in interval[:2] if end is not None]
        centres = centres if centres and not interval.holds(Fraction(0)) else [Fraction(0), *centres]
        lines = [_stretched(entries, centre) for centre in dict.fromkeys(centres)]
        shifting = entries
        if len(lengths) == 2 and lengths[0] == lengths[1] and not by_entries:
            shifting = {k: x for k, x in entries.items() if k % (lengths[0] + 1) == 0}
            if array in self._domains.structure:
                lines.append(_stretched({k: x for k, x in entries.items() if k not in shifting}, Fraction(0)))
        moves = [_Move({array: line}, Fraction(1)) for line in lines]
        shift = _Move({array: {k: reals.total(x, UNKNOWN) for k, x in shifting.items()}}, Fraction(0))
        return [*moves[:2], shift, *moves[2:]]

    def _values(self, flaw: _Flaw, move: _Move, point: Point, facts: Sequence[Term]) -> Iterator[Value]:
        """Values of the move's unknown that may repair the flaw."""
        if isinstance(move.now, bool):
            yield not move.now
            return
        equation = flaw.atom.op == "eq" and flaw.wanted
        cuts = self._cuts(flaw, move, point)
        now = rational_near(move.now)
        exact = sorted(cuts, key=lambda cut: abs(rational_near(cut) - now))
        if not self._gentle and len(move.entries) == 1 and self._random.random() < 0.5:
            self._random.shuffle(exact)
        if move.whole:
            nearby = (round(rational_near(cut)) + k for cut in exact for k in ((0,) if equation else (0, 1, -1)))
            exact = list(map(Fraction, nearby))
        if equation:
            yield from exact
        elif self._gentle:
            for cut in exact[:3]:
                near = rational_near(cut)
                steps = () if move.whole else (Fraction(1, 1000), Fraction(1, 10**12))
                past = [near + (abs(near) or Fraction(1)) * step * (1 if near > now else -1) for step in steps]
                yield from ([cut, *past] if isinstance(cut, Fraction) else [*past[::-1], cut])
        elif cuts:
            yield from self._between(cuts, move)
            # What is left is a window between this atom and another.
            others = [f for f in facts if f is not flaw.atom and not f.free.isdisjoint(move.entries)]
            others = [f for f in others if f.op in ("lt", "le")][-_MAX_MOVES:]
            if more := [cut for other in others for cut in self._cuts(_Flaw(other, True, {}), move, point)]:
                yield from self._between([*cuts, *more], move, cuts)
            yield from exact[:3]
        if move.whole:
            yield from (now + k * side for k in range(1, 7) for side in (1, -1))
        elif not equation and not cuts:
            yield from ((now or Fraction(1)) * factor for factor in _FACTORS)

    def _between(self, cuts: Sequence[Real], move: _Move, beside: Sequence[Real] = ()) -> Iterator[Real]:
        """A number from each stretch between the cuts, nearest first. Zero cuts too, since signs are often assumed."""
        ends = sorted({Fraction(0): None, **dict.fromkeys(cuts)}, key=reals.to_float)
        now = reals.to_float(move.now)
        stretches = sorted(
            (pair for pair in pairwise([None, *ends, None]) if not beside or any(end in beside for end in pair)),
            key=lambda pair: min(abs(reals.to_float(end) - now) for end in pair if end is not None),
        )
        for low, high in stretches[:6]:
            rational = [end is None or isinstance(end, Fraction) for end in (low, high)]
            yield self._source.number(Interval(low, high, not rational[0], not rational[1]), move.whole, tame=True)

    def _cuts(self, flaw: _Flaw, move: _Move, point: Point) -> list[Real]:
        """Where along the move the atom may change its value."""
        atom = flaw.atom
        if atom.op not in (*COMPARISONS, "psd", "pd") or atom.args[0].kind == "bool":
            return []
        along = Along({**_moved(point, move, None), **flaw.indices}, move.now)
        try:
            if atom.op in ("psd", "pd"):
                gaps = [as_term(along.value(make("det", *atom.args)))]
            else:
                left, right = (flat(along.value(side)) for side in atom.args)
                gaps = [as_term(a) - b for a, b in zip(left, right, strict=True)]
        except (Undefined, CannotTell, NotImplementedError):  # such as an unknown that is the limit of a loop
            return []
        return next((roots(gap, move.now) for gap in gaps if gap.free), [])


class _Reader(Evaluator):
    """Notes which entries of the variables are read."""

    def __init__(self, point: Point) -> None:
        super().__init__(point, STEPS)
        self.read: dict[Term, set[int]] = {}
        self.whole: set[Term] = set()

    def _compute(self, term: Term) -> Value:
        value = super()._compute(term)
        if term.op == "index" and term.args[0].op == "var":
            places = [self._integer(place) for place in term.args[1:]]
            self.read.setdefault(term.args[0], set()).add(flat_position(places, self.lengths(term.args[0])))
        else:
            self.whole.update(arg for arg in term.args if arg.op == "var" and arg.shape)
        return value


def _brings_radicals(fact: Term) -> bool:
    """Such a fact is repaired last, since each later repair would nest its radicals one deeper."""
    return fact.op == "eq" and not any(is_affine(fact, term) for term in fact.free if term.kind == "real")


def _stretched(entries: Mapping[int, Real], centre: Real) -> dict[int, Real]:
    return {k: reals.total(centre, reals.product(reals.total(x, -centre), UNKNOWN)) for k, x in entries.items()}


def _towards(array: Term, entries: Mapping[int, Real], centre: Sequence[Real]) -> _Move:
    return _Move({array: {k: _stretched({k: x}, centre[k])[k] for k, x in entries.items()}}, Fraction(1))


def _moved(point: Point, move: _Move, value: Value) -> Point:
    """The point at `value` along the move; with None, the line itself."""
    changed, evaluator = dict(point), Evaluator({UNKNOWN.name: value})
    for term, changes in move.entries.items():
        entries = flat(point[term.name])
        for place, entry in changes.items():
            entries[place] = entry if value is None else evaluator.value(as_term(entry))
        changed[term.name] = shaped(entries, lengths_of(point[term.name]))
    return changed
