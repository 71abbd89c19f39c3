"""Guesses at where a term vanishes. Whatever uses one proves what it needs of it."""

from collections.abc import Iterator
from contextlib import suppress

from .....spec.language.core.algebra import build, swap
from .....spec.language.core.terms import PI, ZERO, Term, subterms
from ....toolkit.grounding import TooLarge
from ..forms.equivalents import log_sums, sides
from ..forms.normal import Normaliser
from ..forms.quotients import Quotient, as_quotient, plain
from ..region import Region
from ..vocabulary import applications, exp, log, root_degree, sqrt

_MAX_SIZE = 80
_INVERSES = {"exp": "log", "log": "exp", "sin": "asin", "cos": "acos", "atan": "tan", "asin": "sin"}


def roots(term: Term, x: Term, region: Region, depth: int = 3) -> list[Term]:
    """Terms without x, which may be the values of x where `term` is zero."""
    found = []
    with suppress(TooLarge):
        for root in _roots(term, x, region, depth):
            if x not in root.free and root.size <= _MAX_SIZE and all(ball.is_finite() for ball in region.samples[root]):
                normal = Normaliser(region, deep=False).quotient(root) if applications(root) else None
                found.append((normal or as_quotient(root)).term if root.op != "num" else root)
    return list(dict.fromkeys(found))


def _roots(term: Term, x: Term, region: Region, depth: int) -> Iterator[Term]:
    if depth < 0 or x not in term.free:
        return
    for part in subterms(term):
        if part.op in ("abs", "min", "max") and x in part.free:
            for branch in (part.args[0], -part.args[0]) if part.op == "abs" else part.args:
                yield from _roots(swap(term, {part: branch}), x, region, depth - 1)
            return
    for factor, power in as_quotient(term).factors[1]:
        if power > 0 and x in factor.free:
            quotient = as_quotient(factor)
            moving = [atom for atom in quotient.atoms if x in atom.free]
            if len(moving) == 1:
                for value in _polynomial_roots(quotient.coefficients(moving[0])):
                    yield from _inverted(moving[0], plain(value), x, region, depth)
            else:
                for simpler in _simpler(quotient, moving, x, region):
                    yield from _roots(simpler, x, region, depth - 1)


def _polynomial_roots(coefficients: dict[int, Term]) -> Iterator[Term]:
    degree = max(coefficients)
    c, b, a = coefficients.get(0, ZERO), coefficients.get(1, ZERO), coefficients[degree]
    if degree == 1:
        yield -c / a
    elif degree == 2 and not (b is not ZERO and applications(a, b, c)):
        root = sqrt(b**2 - 4 * a * c) / (2 * a) if b is not ZERO else sqrt(-c / a)
        yield from (-b / (2 * a) + root, -b / (2 * a) - root)
    elif len(coefficients) == 2:
        yield (-c / a) ** (1 / build("add", degree))


def _inverted(atom: Term, value: Term, x: Term, region: Region, depth: int) -> Iterator[Term]:
    if atom is x:
        yield value
    elif root_degree(atom):
        yield from _roots(atom.args[0] - value ** root_degree(atom), x, region, depth - 1)
    elif atom.op in _INVERSES and not (atom.op == "exp" and value is ZERO):
        inner = PI / 2 if atom.op == "cos" and value is ZERO else build(_INVERSES[atom.op], value)
        yield from _roots(atom.args[0] - inner, x, region, depth - 1)


def _simpler(quotient: Quotient, moving: list[Term], x: Term, region: Region) -> Iterator[Term]:
    """Terms that vanish with the numerator, and may have x in fewer of their atoms."""
    for left, right in sides(quotient):
        if len(signs := region.samples.signs(left)) == 1 and signs == region.samples.signs(right):
            sign = signs.pop()
            if (normal := Normaliser(region, deep=False).quotient(log(sign * left) - log(sign * right))) is not None:
                yield normal.term
            return
    for weight, above, below, rest, _ in log_sums(quotient):
        if x not in rest.free and (rest is ZERO or x not in weight.free):
            yield above - below * (1 if rest is ZERO else exp(-rest / weight))
    for atom in moving:
        parts = quotient.coefficients(atom)
        if root_degree(atom) == 2 and set(parts) == {0, 1}:
            yield parts[1] ** 2 * atom.args[0] - parts[0] ** 2
            return
        if atom.op == "sin" and set(parts) == {0, 1} and (cosine := build("cos", *atom.args)) in moving:
            slope = as_quotient(-parts[0] / (parts[1] * cosine)).term
            if x not in slope.free:
                yield atom.args[0] - build("atan", slope)
