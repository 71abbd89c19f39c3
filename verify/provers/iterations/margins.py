"""The algebra of bounds: a difference as a combination of the quantities that occur, in the claim's own words."""

from collections.abc import Callable, Collection, Iterable
from math import prod

from ....spec.language.core.algebra import add, build, mul
from ....spec.language.core.terms import ONE, ZERO, Term, operators, subterms
from ...toolkit.polynomials import Ring, atoms, is_whole_power

_OF_ITERATES = frozenset({"apply", "index", "grad", "matmul", "sum", "minimum", "maximum", "det", "trace"})


def is_quantity(atom: Term) -> bool:
    """Whether it is more than a constant, a step size or a function of those."""
    if atom.op in ("apply", "index"):
        return any(arg.kind != "int" for arg in atom.args[1:])
    return atom.op in _OF_ITERATES or bool(operators(atom) & _OF_ITERATES) and any(map(is_quantity, atom.args))


def collected(term: Term, is_key: Callable[[Term], bool] = is_quantity) -> dict[Term, Term]:
    """The coefficient of each product of key atoms, in lowest terms. Equal to the term where no divisor is zero."""
    ring = Ring(atoms(term))
    top, bottom = ring.fraction(term)
    keys = [is_key(atom) for atom in ring.atoms] or [False]
    groups: dict[tuple[int, ...], dict[tuple[int, ...], object]] = {}
    for powers, value in top.terms():
        key = tuple(int(k) * taken for k, taken in zip(powers, keys, strict=True))
        groups.setdefault(key, {})[tuple(int(k) - j for k, j in zip(powers, key, strict=True))] = value
    found = {}
    for key, group in groups.items():
        part = ring.context.from_dict(group)
        common = part.gcd(bottom)
        product = mul(*(atom**k for atom, k in zip(ring.atoms, key, strict=False) if k))
        found[product] = ring.factored(part / common) / ring.factored(bottom / common)
    return found


def coefficient_of(atom: Term, term: Term) -> Term:
    return collected(term, lambda x: x is atom).get(atom, ZERO)


def total(parts: dict[Term, Term]) -> Term:
    return add(*(coefficient * quantity for quantity, coefficient in parts.items()))


def simplified(term: Term) -> Term:
    return total(collected(term))


def looks_negative(coefficient: Term) -> bool:
    """A guess from its form, which only decides how a claim is written or which sign is tried first."""
    return _turned(coefficient, ())[0] < 0


def written_as_positive(terms: Iterable[Term]) -> list[Term]:
    """The numerators of the sums of constants that occur, such as `1 - q`, which are to be written that way round."""
    sums = (x for x in subterms(*terms) if x.op == "add" and not x.shape and not any(map(is_quantity, atoms(x))))
    return [(ring := Ring(atoms(x))).term(ring.fraction(x)[0]) for x in sums]


def _turned(term: Term, positive: Collection[Term]) -> tuple[int, Term]:
    """A sign, and the term without it."""
    if term.op == "num":
        return (-1, -term) if term.data < 0 else (1, term)
    if term.op in ("mul", "div") or is_whole_power(term):
        signs, parts = zip(*(_turned(x, positive) for x in term.args[: 1 if term.op == "pow" else None]), strict=True)
        if term.op == "pow":
            return signs[0] ** int(term.args[1].data % 2), parts[0] ** term.args[1]
        return prod(signs), build(term.op, *parts)
    return next(((-1, x) for x in positive if x + term is ZERO), (1, term))


def sides(margin: Term, positive: Collection[Term] = ()) -> tuple[Term, Term]:
    """The smaller and the larger side of `margin >= 0`, as a reader would write them."""
    parts = [(quantity, *_turned(coefficient, positive)) for quantity, coefficient in collected(margin).items()]
    small, large = (add(*(x * quantity for quantity, sign, x in parts if sign == side)) for side in (-1, 1))
    return small, large


def factors(term: Term) -> tuple[list[Term], list[Term]]:
    """Those of its numerator and of its denominator, by its form."""
    if term.op == "div":
        (a, b), (c, d) = map(factors, term.args)
        return a + d, b + c
    parts = [factors(arg) for arg in term.args] if term.op == "mul" else [([term] * (term is not ONE), [])]
    return [x for top, _ in parts for x in top], [x for _, bottom in parts for x in bottom]


def denominator(term: Term, index: Term) -> Term:
    """The factors of its denominator in lowest terms that depend on the index."""
    ring = Ring(atoms(term))
    found = [(ring.term(factor), int(k)) for factor, k in ring.fraction(term)[1].factor()[1]]
    return mul(*(factor**k for factor, k in found if index in factor.free))


def common_factor(term: Term, is_wanted: Callable[[Term], bool]) -> Term:
    """The product of the wanted atoms that divide it."""
    ring = Ring(atoms(term))
    top = ring.fraction(term)[0]
    shared = (x for x in ring.atoms if is_wanted(x) and not top.is_zero() and (top % ring.generators[x]).is_zero())
    return mul(*shared)
