"""Linear reasoning about integers: sound, incomplete, and quick enough for every side condition of a rewrite.

A `Scope` asks its `Bounds` before it asks z3. A search with very many side conditions may ask them alone.
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from math import gcd

from ...spec.language.core.algebra import add, build, eq, is_integer, linear_parts, not_, rebuild
from ...spec.language.core.terms import COMPARISONS, FALSE, ONE, ZERO, Term, subterms
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .sequents import equal_holes, hence
from .steps import axiom, follows
from .unknowns import unknown

Row = dict[Term, int]  # it says that this combination is at least 0; the constant stands under `ONE`

_MAX_ROWS = 200


@lru_cache(maxsize=4096)
def split_offset(term: Term) -> tuple[Term, int]:
    """An integer term as a symbolic part plus a literal."""
    offset = int(linear_parts(term).get(ONE, 0))
    return add(term, -offset), offset


def compares_integers(fact: Term) -> bool:
    return fact.op in COMPARISONS and all(side.kind == "int" and not side.shape for side in fact.args)


@lru_cache(maxsize=4096)
def is_linear(fact: Term) -> bool:
    """Whether it compares linear combinations of integer variables."""
    return compares_integers(fact) and all(
        part is ONE or part.op == "var" for part in linear_parts(fact.args[0] - fact.args[1])
    )


class Bounds:
    """What follows from the comparisons of integers among some facts, by Fourier-Motzkin elimination."""

    def __init__(self, facts: Iterable[Term] = ()) -> None:
        self.facts = tuple(fact for fact in facts if compares_integers(fact))
        self._rows = [row for fact in self.facts for row in _rows(fact)]
        self._answers: dict[Term, bool] = {}
        for atom in dict.fromkeys(atom for row in self._rows for atom in row):
            self._rows += _rounding_rows(atom)

    def given(self, *facts: Term) -> "Bounds":
        return Bounds((*self.facts, *facts))

    @property
    def contradictory(self) -> bool:
        return _infeasible(self._rows)

    def proves(self, fact: Term) -> bool:
        match fact.op:
            case "bool":
                return fact is not FALSE
            case "and":
                return all(map(self.proves, fact.args))
            case "or":
                return any(map(self.proves, fact.args))
            case "not" if compares_integers(fact.args[0]) and fact.args[0].op == "eq":
                left, right = fact.args[0].args
                return self.proves(left < right) or self.proves(right < left)
        if not compares_integers(fact):
            return False
        gap = fact.args[1] - fact.args[0]
        return self.nonnegative(gap - int(fact.op == "lt")) and (fact.op != "eq" or self.nonnegative(-gap))

    def proof(self, fact: Term, *sides: Proof) -> Proof:
        """Of a fact that is seen here to hold, or that is plain from the side conditions."""
        if fact.op == "eq" and fact is is_integer(fact.args[1]):
            return self._wholeness(fact.args[1])
        powers = [self._wholeness(x) for x in subterms(fact) if x.kind == "real" and x.op == "pow" and self.whole(x)]
        known = (proof.goal.conclusion for proof in (*sides, *powers))
        return hence(fact, *sides, *powers, follows(Goal((*self.facts, *known), fact)))

    def _wholeness(self, term: Term) -> Proof:
        """With each real argument replaced by its floor, the term is an integer by its form, or a natural power."""
        floors = [build("floor", x) for x in term.args]
        slots = [x if x.kind == "int" else unknown(f"part {k}") for k, x in enumerate(term.args)]
        holes = {hole: (x, floor) for hole, x, floor in zip(slots, term.args, floors, strict=True) if hole is not x}
        same = [hence(eq(*pair), self._wholeness(pair[0])) for pair in holes.values()]
        laws = [equal_holes(is_integer(rebuild(term, slots)), holes)] if holes else []
        if (rounded := rebuild(term, floors)).op == "pow" and rounded.kind != "int":
            laws += [hence(floors[1] >= 0, self.proof(term.args[1] >= 0), *same), axiom("operator_facts", rounded)]
        return hence(is_integer(term), *same, *laws)

    def simplest(self, term: Term) -> Term:
        """The value that `abs`, `min` or `max` of integers surely takes, or else the term."""
        options = (term.args[0], -term.args[0]) if term.op == "abs" else term.args
        sign = -1 if term.op == "min" else 1
        return next((a for a in options if all(self.nonnegative(sign * (a - b)) for b in options)), term)

    def refutes(self, fact: Term) -> bool:
        return any(map(self.refutes, fact.args)) if fact.op == "and" else self.proves(not_(fact))

    def whole(self, term: Term) -> bool:
        """Whether the term is surely an integer, as `2**n` is where `n >= 0`."""
        if term.kind == "int":
            return True
        if term.op == "pow":
            return self.whole(term.args[0]) and self.nonnegative(term.args[1])
        return term.op in ("add", "mul", "abs", "min", "max") and all(map(self.whole, term.args))

    def nonnegative(self, term: Term) -> bool:
        """Whether the term is surely an integer that is at least 0."""
        if term.op == "num":
            return term.kind == "int" and term.data >= 0
        if term not in self._answers:
            self._answers[term] = False
            if self.whole(term):
                denial = _row(-term - 1)
                extra = [row for atom in denial for row in (*_rounding_rows(atom), *self._sign_rows(atom))]
                self._answers[term] = _infeasible([*self._rows, *extra, denial])
        return self._answers[term]

    def _sign_rows(self, atom: Term) -> Iterator[Row]:
        args = atom.args
        if atom.op == "max":
            yield from (_row(atom - arg) for arg in args)
        elif atom.op in ("pow", "factorial") and self.nonnegative(args[-1]) and self.nonnegative(args[0]):
            yield _row(atom - int(atom.op == "factorial" or self.nonnegative(args[0] - 1)))
        elif atom.op == "abs" or (atom.op == "mul" and all(map(self.nonnegative, args))):
            yield _row(atom)


def _row(term: Term) -> Row:
    return {part: int(coefficient) for part, coefficient in linear_parts(term).items()}


@lru_cache(maxsize=4096)
def _rows(fact: Term) -> list[Row]:
    gap = fact.args[1] - fact.args[0]
    return [_row(gap), _row(-gap)] if fact.op == "eq" else [_row(gap - int(fact.op == "lt"))]


def _rounding_rows(atom: Term) -> list[Row]:
    if atom.op not in ("floordiv", "mod") or any(arg.kind != "int" for arg in atom.args):
        return []
    top, bottom = atom.args
    if bottom.op != "num" or bottom.data <= 0:
        return []
    rest = atom if atom.op == "mod" else top - bottom * atom
    return [*_rows(rest >= ZERO), *_rows(rest < bottom)] if rest.op != "num" else []


def _infeasible(rows: list[Row]) -> bool:
    while len(rows) <= _MAX_ROWS:
        kept: list[Row] = []
        for row in rows:
            divisor = gcd(*(value for atom, value in row.items() if atom is not ONE))
            if divisor:  # the atoms are integers, so the constant may be rounded down
                kept.append({atom: value // divisor for atom, value in row.items() if value})
            elif row.get(ONE, 0) < 0:
                return True
        if not kept:
            break
        pivot = next(atom for atom in kept[-1] if atom is not ONE)
        lower, upper = ([row for row in kept if sign * row.get(pivot, 0) > 0] for sign in (1, -1))
        rows = [row for row in kept if pivot not in row] + [
            {atom: a.get(atom, 0) * -b[pivot] + b.get(atom, 0) * a[pivot] for atom in a | b}
            for a in lower
            for b in upper
        ]
    return False
