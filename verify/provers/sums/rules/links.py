"""Facts that tie together what the solver would take for unrelated unknowns."""

from collections.abc import Iterator
from itertools import combinations

from .....spec.language.core.algebra import add, and_, build, eq, implies
from .....spec.language.core.terms import COMPARISONS, ZERO, Term, make, operators, subterms
from .instances import at
from .monomials import Poly, plus, scaled, sides, term_of
from .scope import Scope, sums_in

_MAX_PEELED = 4
_MAX_UNDONE = 6


def between_ranges(scope: Scope, *terms: Term) -> list[Term]:
    """An empty sum is 0, and two sums of one summand differ by the terms at their ends."""
    families: dict[tuple[Term, Term], list[Term]] = {}
    for total in sums_in(*terms):
        if total.op == "sum":
            families.setdefault((total.args[0], total.args[3]), []).append(total)
    facts = []
    for family in families.values():
        for first, second in combinations(family, 2):
            (a, b), (c, d) = first.args[1:3], second.args[1:3]
            moved = first + _stretch(scope, first, b, d) - _stretch(scope, first, a, c)
            facts.append(implies(and_(a <= b, c <= d), eq(second, moved)))
        for total in family if len(family) > 1 else ():
            start, stop = total.args[1:3]
            if not scope.holds(start + 1 < stop):
                facts.append(implies(eq(stop, start + 1), eq(total, _stretch(scope, total, start, start + 1))))
    for total in sums_in(*terms, *facts):
        if not scope.holds(total.args[1] < total.args[2]):
            facts.append(implies(total.args[2] <= total.args[1], eq(total, int(total.op == "prod"))))
    return facts


def _stretch(scope: Scope, total: Term, start: Term, stop: Term) -> Term:
    """The sum of the same summand from `start` to `stop`, or minus the sum back if `stop` comes first."""
    length = stop - start
    if length.op == "num" and abs(length.data) <= _MAX_PEELED:
        first, sign = (start, 1) if length.data >= 0 else (stop, -1)
        return sign * add(*(scope.normal.of(at(total, first + k)[1]) for k in range(int(abs(length.data)))))
    forth, back = (make("sum", total.args[0], *ends, *total.args[3:]) for ends in ((start, stop), (stop, start)))
    return (ZERO if scope.holds(stop <= start) else forth) - (ZERO if scope.holds(start <= stop) else back)


def through_logs(scope: Scope, *formulas: Term) -> list[Term]:
    """The logs of the sides of comparisons, multiplied out. The solver knows that log keeps order."""
    parts = list(subterms(*formulas))
    if not any(part.op in ("log", "exp") or (part.op == "pow" and part.args[1].op != "num") for part in parts):
        return []
    facts: dict[Term, None] = {}
    for part in parts:
        if part.op in COMPARISONS and "real" in (part.args[0].kind, part.args[1].kind) and not part.args[0].shape:
            gap = plus(scope.shallow.expand(part.args[1]), scaled(scope.shallow.expand(part.args[0]), -1))
            curved = any(atom.op in ("exp", "pow") for monomial in gap for atom, _ in monomial)
            if all(sides(gap)) and (curved or (len(gap) == 2 and "log" not in operators(part))):
                facts.update(dict.fromkeys(fact for side in sides(gap) for fact in _log_of(scope, side)))
    return list(facts)


def logs_of_exps(*formulas: Term) -> list[Term]:
    """Where logs and exponentials both occur, that one undoes the other."""
    parts = list(subterms(*formulas))
    powers = [part for part in parts if part.op == "exp"] if any(part.op == "log" for part in parts) else []
    return [eq(make("log", power), power.args[0]) for power in powers[:_MAX_UNDONE]]


def _log_of(scope: Scope, side: Poly) -> Iterator[Term]:
    whole = term_of(side)
    atoms = [atom.args[0] if atom.op == "pow" else atom for monomial in side for atom, _ in monomial]
    needs = and_(*(part > 0 for part in (atoms if len(side) == 1 else [whole]) if not scope.positive(part)))
    if "log" not in operators(needs) and (inner := scope.assuming(needs)).positive(whole):
        value = inner.shallow.of(build("log", whole))
        yield implies(needs, and_(whole > 0, eq(make("log", whole), value), value <= whole - 1))
