"""Facts that tie together what the solver would take for unrelated unknowns."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations

from .....spec.language.core.algebra import add, and_, build, eq, implies
from .....spec.language.core.terms import COMPARISONS, ZERO, Term, make, operators, subterms
from ....kernel.proof import Proof
from ....toolkit import folds
from ....toolkit.instances import at
from ....toolkit.sequents import conditional, hence, law
from ....toolkit.steps import axiom
from .ledger import required
from .monomials import Poly, sides, term_of
from .normal import normaliser
from .scope import SumScope, sums_in

_MAX_PEELED = 4
_MAX_UNDONE = 6


def between_ranges(scope: SumScope, *terms: Term) -> list[Term]:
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
            fact = implies(and_(a <= b, c <= d), eq(second, moved))
            facts.append(scope.ledger.add(fact, partial(_ends_moved, scope, first, second)))
        for total in family if len(family) > 1 else ():
            start, stop = total.args[1:3]
            if not scope.holds(start + 1 < stop):
                fact = implies(eq(stop, start + 1), eq(total, _stretch(scope, total, start, start + 1)))
                facts.append(scope.ledger.add(fact, partial(_one_term, scope, total)))
    for total in sums_in(*terms, *facts):
        if not scope.holds(total.args[1] < total.args[2]):
            facts.append(_noted(scope, conditional(axiom("empty_range", total))))
    return facts


def _noted(scope: SumScope, proof: Proof) -> Term:
    return scope.ledger.add(proof.goal.conclusion, lambda: [proof])


def _over(total: Term, start: Term, stop: Term) -> Term:
    return make("sum", total.args[0], start, stop, *total.args[3:])


def _peeled(start: Term, stop: Term) -> list[Term] | None:
    """The indices between the two, if they are few."""
    length = stop - start
    if length.op != "num" or abs(length.data) > _MAX_PEELED:
        return None
    return [(start if length.data >= 0 else stop) + k for k in range(int(abs(length.data)))]


def _stretch(scope: SumScope, total: Term, start: Term, stop: Term) -> Term:
    """The sum of the same summand from `start` to `stop`, or minus the sum back if `stop` comes first."""
    if (places := _peeled(start, stop)) is not None:
        sign = 1 if (stop - start).data >= 0 else -1
        return sign * add(*(normaliser(scope).of(at(total, place)[1]) for place in places))
    forth, back = _over(total, start, stop), _over(total, stop, start)
    return (ZERO if scope.holds(stop <= start) else forth) - (ZERO if scope.holds(start <= stop) else back)


def _stretch_is_signed_sum(scope: SumScope, total: Term, start: Term, stop: Term) -> Proof:
    forth, back = _over(total, start, stop), _over(total, stop, start)
    premises = [conditional(axiom("empty_range", part)) for part in (forth, back)]
    if (places := _peeled(start, stop)) is None:
        premises += filter(None, map(scope.holds, (stop <= start, start <= stop)))
    else:
        premises += [conditional(axiom("last_term", _over(total, places[0], place + 1))) for place in places]
        premises += [normaliser(scope).equation(at(total, place)[1]).proof for place in places]
    return hence(eq(_stretch(scope, total, start, stop), forth - back), *premises)


def _ends_moved(scope: SumScope, first: Term, second: Term) -> Iterator[Proof]:
    """Each sum is a difference of two that start at the same index."""
    (a, b), (c, d) = first.args[1:3], second.args[1:3]
    for ends in ((a, b), (c, d), (a, c), (b, d)):
        yield conditional(folds.difference(first, build("min", a, c), *ends))
    yield from (conditional(axiom("empty_range", _over(first, *ends))) for ends in ((b, a), (d, c)))
    yield from (_stretch_is_signed_sum(scope, first, *ends) for ends in ((a, c), (b, d)))


def _one_term(scope: SumScope, total: Term) -> Iterator[Proof]:
    start = total.args[1]
    yield conditional(axiom("equal_terms", total, _over(total, start, start + 1)))
    yield folds.one_term(total, start)
    yield normaliser(scope).equation(at(total, start)[1]).proof


def through_logs(scope: SumScope, *formulas: Term) -> list[Term]:
    """The logs of the sides of comparisons, multiplied out. The solver knows that log keeps order."""
    parts = list(subterms(*formulas))
    if not any(part.op in ("log", "exp") or (part.op == "pow" and part.args[1].op != "num") for part in parts):
        return []
    facts: dict[Term, None] = {}
    for part in parts:
        if part.op in COMPARISONS and "real" in (part.args[0].kind, part.args[1].kind) and not part.args[0].shape:
            gap = normaliser(scope, shallow=True).gap(part)
            curved = any(atom.op in ("exp", "pow") for monomial in gap for atom, _ in monomial)
            if all(sides(gap)) and (curved or (len(gap) == 2 and "log" not in operators(part))):
                facts.update(dict.fromkeys(fact for side in sides(gap) for fact in _log_of(scope, side)))
    return list(facts)


def logs_of_exps(scope: SumScope, *formulas: Term) -> list[Term]:
    """Where logs and exponentials both occur, that one undoes the other."""
    parts = list(subterms(*formulas))
    powers = [part for part in parts if part.op == "exp"] if any(part.op == "log" for part in parts) else []
    return [_noted(scope, axiom("log_of_exp", *power.args)) for power in powers[:_MAX_UNDONE]]


def _log_of(scope: SumScope, side: Poly) -> Iterator[Term]:
    whole = term_of(side)
    atoms = [atom.args[0] if atom.op == "pow" else atom for monomial in side for atom, _ in monomial]
    needs = and_(*(part > 0 for part in (atoms if len(side) == 1 else [whole]) if not scope.positive(part)))
    if "log" not in operators(needs) and (inner := scope.assuming(needs)).positive(whole):
        normal, log = normaliser(inner, shallow=True), build("log", whole)
        fact = and_(whole > 0, eq(make("log", whole), normal.of(log)), normal.of(log) <= whole - 1)

        def reason() -> list[Proof]:
            bound = law(lambda x, y, z: implies(and_(y <= x - 1, eq(y, z)), z <= x - 1), whole, log, normal.of(log))
            premises = (
                required(inner.positive(whole)),
                normal.equation(log).proof,
                axiom("operator_facts", make("log", whole)),
            )
            return [scope.implication(needs, hence(fact, *premises, bound))]

        yield scope.ledger.add(implies(needs, fact), reason)
