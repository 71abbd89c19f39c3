"""Refuting facts by one linear combination of their products, of squares, and of multiples of equations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations

from flint import fmpq

from ...kernel.polynomials import UNIT, Monomial, Polynomial, atoms_in, by_powers, combination, factorised, product
from .facts import Fact, Summand, degree, key, scaled, single
from .simplex import cancelling

Column = tuple[Summand, Polynomial]

_MINUS = scaled(UNIT, -1)
_MAX_COLUMNS = 3000
_MAX_DIFFERENCES = 40


def linear_columns(facts: Sequence[Fact]) -> list[Column]:
    """The facts themselves, and the sign of each monomial whose odd factors have a stated sign."""
    columns = [(Summand(), UNIT), *((Summand((fact,)), fact.polynomial) for fact in facts)]
    columns += [(Summand((f,), weight=_MINUS), scaled(f.polynomial, -1)) for f in facts if f.op == "eq"]
    signs: dict[int, Fact] = {}
    for fact in sorted((fact for fact in facts if len(fact.polynomial) == 1), key=lambda fact: fact.op == "lt"):
        signs.update((monomial[0], fact) for monomial in fact.polynomial if len(monomial) == 1 and fact.op != "eq")
    for monomial in _monomials(facts):
        half = tuple(atom for atom in monomial if atom not in signs)
        if len(monomial) > 1 and half[::2] == half[1::2]:
            root = single(*half[::2]) if half else UNIT
            summand = Summand(tuple(signs[atom] for atom in monomial if atom in signs), root)
            columns.append((summand, summand.polynomial))
    return columns


def refuting(columns: Sequence[Column], check: Callable[[], None]) -> list[Summand]:
    """Summands that add up to 0 although one is positive, or none."""
    weights = cancelling([(polynomial, summand.is_strict) for summand, polynomial in columns], check)
    return [columns[number][0].times(weight) for number, weight in weights.items()]


def by_products(facts: Sequence[Fact], length: int, excess: int, check: Callable[[], None]) -> list[Summand]:
    """Try products of up to `length` facts and squares, whose degree passes that of the facts by at most `excess`."""
    facts = _relevant(facts)
    limit = max((degree(fact.polynomial) for fact in facts), default=0) + excess
    signs = [(fact, degree(fact.polynomial)) for fact in facts if fact.op != "eq"]
    columns = linear_columns(facts)
    level = [(Summand((fact,)), fact.polynomial, size, place) for place, (fact, size) in enumerate(signs)]
    for root in _roots(facts):
        if 2 * degree(root) <= limit:
            level.append((Summand((), root), product(root, root), 2 * degree(root), 0))
            columns.append(level[-1][:2])
    for _ in range(length - 1):
        longer = [
            (item, place)
            for item in level
            for place in range(item[3], len(signs))
            if item[2] + signs[place][1] <= limit
        ]
        if len(columns) + len(longer) > _MAX_COLUMNS:
            break
        level = []
        for (summand, polynomial, size, _), place in longer:
            check()
            fact, more = signs[place]
            extended = Summand((*summand.facts, fact), summand.root)
            level.append((extended, product(polynomial, fact.polynomial), size + more, place))
        columns += [item[:2] for item in level]
    return refuting([*columns, *_multiples(facts, columns, limit)], check)


def without_redundant(facts: Sequence[Fact], check: Callable[[], None]) -> list[Fact]:
    """Without the linear inequalities that follow from the others, whose products would add nothing."""
    kept = list(facts)
    for fact in facts:
        others = [other for other in kept if other is not fact and degree(other.polynomial) < 2]
        if (
            fact.op != "eq"
            and degree(fact.polynomial) < 2
            and refuting(linear_columns([*others, fact.denied()]), check)
        ):
            kept.remove(fact)
    return kept


def _relevant(facts: Sequence[Fact]) -> list[Fact]:
    """Without the facts that an atom of their own could always meet, and those that nothing ties to a product."""
    kept = list(facts)
    while True:
        in_products = {atom for monomial in _monomials(kept) if monomial[1:] for atom in monomial}
        terms = {(monomial, value > 0) for fact in kept for monomial, value in fact.polynomial.items()}
        terms |= {(m, value < 0) for fact in kept if fact.op == "eq" for m, value in fact.polynomial.items()}
        free = {m for m, sign in terms if len(m) == 1 and m[0] not in in_products and (m, not sign) not in terms}
        if not free:
            break
        kept = [fact for fact in kept if free.isdisjoint(fact.polynomial)]
    tied, atoms = in_products, {fact: atoms_in(fact.polynomial) for fact in kept}
    while (wider := tied.union(*(own for own in atoms.values() if own & tied))) != tied:
        tied = wider
    return [fact for fact in kept if atoms[fact] & tied or not atoms[fact]]


def _monomials(facts: Iterable[Fact]) -> dict[Monomial, None]:
    return dict.fromkeys(monomial for fact in facts for monomial in fact.polynomial)


def _roots(facts: Sequence[Fact]) -> Iterable[Polynomial]:
    """Polynomials whose squares may help: halves of monomials, repeated factors, and likely sums and differences."""
    monomials = _monomials(facts)
    halves = dict.fromkeys(half for monomial in monomials if (half := _half(monomial)))
    halves.update(dict.fromkeys((atom,) for monomial in monomials if len(monomial) > 1 for atom in monomial))
    roots = [single(*half) for half in halves]
    for fact in facts:
        if len(fact.polynomial) > 2 and degree(fact.polynomial) > 1:
            factors = factorised(fact.polynomial)[1]
            roots += [factor for factor, other in zip(factors, factors[1:], strict=False) if factor == other]
            roots += _completed_squares(fact.polynomial)
    pairs = [(a, b) for a, b in combinations([*halves, ()], 2) if tuple(sorted(a + b)) in monomials]
    roots += [{a: fmpq(1), b: fmpq(sign)} for a, b in pairs[:_MAX_DIFFERENCES] for sign in (1, -1)]
    return {key(root): root for root in roots}.values()


def _half(monomial: Monomial) -> Monomial:
    return tuple(atom for atom in sorted(set(monomial)) for _ in range(monomial.count(atom) // 2))


def _completed_squares(polynomial: Polynomial) -> Iterator[Polynomial]:
    """The roots that come from completing the square in one atom after another, where its square is subtracted."""
    for atom in sorted(atoms_in(polynomial)):
        rows = by_powers(polynomial, atom)
        if len(rows) == 3 and rows[2].keys() == {()} and rows[2][()] < 0 and rows[1]:
            root = combination([(1, single(atom)), (1 / (2 * rows[2][()]), rows[1])])
            yield root
            polynomial = combination([(1, polynomial), (-rows[2][()], product(root, root))])


def _multiples(facts: Sequence[Fact], columns: Sequence[Column], limit: int) -> list[Column]:
    """Each equation times the monomials that make one of its terms meet a term that is already there."""
    equations = [(fact, degree(fact.polynomial)) for fact in facts if fact.op == "eq"]
    waiting = list(dict.fromkeys(m for _, polynomial in columns for m in polynomial)) if equations else []
    seen, tried, found = set(waiting), set[tuple[Fact, Monomial]](), list[Column]()
    for monomial in waiting:  # it grows
        for equation, size in equations:
            for term in equation.polynomial:
                rest = _quotient(monomial, term) if term else None
                if rest and len(rest) + size <= limit and (equation, rest) not in tried:
                    tried.add((equation, rest))
                    for sign in (1, -1):
                        summand = Summand((equation,), weight={rest: fmpq(sign)})
                        found.append((summand, summand.polynomial))
                    waiting += [other for other in found[-1][1] if other not in seen]
                    seen.update(found[-1][1])
        if len(found) > _MAX_COLUMNS:
            break
    return found


def _quotient(monomial: Monomial, divisor: Monomial) -> Monomial | None:
    rest = list(monomial)
    for atom in divisor:
        if atom not in rest:
            return None
        rest.remove(atom)
    return tuple(rest)
