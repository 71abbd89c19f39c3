"""Facts that tie the determinants of a goal to one another, at any size.

Two determinants are related when a few moves take their matrices to the same normal form. The moves are
to transpose, to multiply by an invertible matrix, to take out a square or scalar factor, and Sylvester's
`det(eye(n) + U @ V) == det(eye(m) + V @ U)`, which includes the matrix determinant lemma.
"""

from collections.abc import Hashable, Iterator
from itertools import combinations, permutations
from typing import NamedTuple

from ....spec.language.core.algebra import eq, implies, mul, ne, substitute
from ....spec.language.core.terms import ONE, Term, make
from .assumptions import Setting
from .certificates import psd_squares, term_squares
from .coefficients import UNIT, Ratio
from .scalar_goals import Fact
from .squares import Weight, forces_zero, weights_of
from .words import Matrix, identity, rank

_MAX_MOVES = 5
_MAX_VISITS = 200
_GROWTH = 4
_MAX_ENDINGS = 2


class _Route(NamedTuple):
    """The determinant at the start, times `under`, is `over` times that of `matrix`."""

    matrix: Matrix
    over: Term = ONE
    under: Term = ONE


def determinant_facts(setting: Setting, *, with_order: bool) -> list[Fact]:
    facts = []
    for equation in setting.equations:
        if len(shape := equation.args[0].shape) == 2 and shape[0] is shape[1]:
            sides = map(setting.determinant, equation.args)
            facts.append(Fact(eq(*sides), "Equal matrices have equal determinants."))
    for term in setting.inverses:
        facts.append(Fact(ne(setting.determinant(term), 0), "An invertible matrix has a nonzero determinant."))
    done: dict[Term, dict[Hashable, _Route]] = {}
    while waiting := [term for term in setting.determinants if term not in done]:
        for term in waiting:
            facts += _by_structure(setting, term)
            done[term] = _routes(setting, setting.matrix(term))
    facts += _meetings(setting, done)
    return [*facts, *_signs(setting, list(done), with_order)]


def eliminated(setting: Setting, conclusion: Term, facts: list[Fact]) -> Term:
    """The conclusion with the larger determinants written in terms of others, where an equation gives them."""
    waiting = [setting.determinants[term] for term in sorted(setting.determinants, key=lambda term: -term.size)]
    equations = [sides for fact in facts if fact.term.op == "eq" for sides in (fact.term.args, fact.term.args[::-1])]
    for place, variable in enumerate(waiting):
        values = (b for a, b in equations if a is variable and b.free.isdisjoint(waiting[: place + 1]))
        conclusion = substitute(conclusion, {variable: next(values, variable)})
    return conclusion


def _by_structure(setting: Setting, term: Term) -> Iterator[Fact]:
    own, args = setting.determinant(term), term.args
    if term.op == "matmul" and args[0].shape[0] is args[0].shape[1]:
        yield Fact(eq(own, mul(*map(setting.determinant, args))), "The determinant is multiplicative.")
    elif term.op == "transpose":
        yield Fact(eq(own, setting.determinant(args[0])), "A matrix and its transpose have the same determinant.")
    elif term.op == "scale" and setting.scalars.holds(term.shape[0] >= 1):
        power = setting.formula(args[0]) ** term.shape[0]
        yield Fact(eq(own, power * setting.determinant(args[1])), "`det(c*A) == c**n*det(A)`.")


def _meetings(setting: Setting, routes: dict[Term, dict[Hashable, _Route]]) -> Iterator[Fact]:
    reason = "Determinants are related by products, transposes and `det(eye(n) + U @ V) == det(eye(m) + V @ U)`."
    for term, found in routes.items():
        count = 0
        for route in found.values():
            is_identity = route.matrix.key == identity(route.matrix.rows).key
            if is_identity or route.matrix.is_number:
                value = ONE if is_identity else setting.scalars.term(setting.value(route.matrix))
                left, right = setting.determinant(term) * route.under, route.over * value
                if setting.scalar(left) - setting.scalar(right):
                    yield Fact(eq(left, right), reason)
                    count += 1
            if count == _MAX_ENDINGS:
                break
    for first, second in combinations(routes, 2):
        for common in (key for key in routes[first] if key in routes[second]):
            a, b = routes[first][common], routes[second][common]
            left, right = setting.determinant(first) * a.under * b.over, setting.determinant(second) * b.under * a.over
            if setting.scalar(left) - setting.scalar(right):  # not every meeting says something
                yield Fact(eq(left, right), reason)
                break


def _routes(setting: Setting, start: Matrix) -> dict[Hashable, _Route]:
    """Breadth first. Matrices are only cancelled, since their full normal forms may hide a common factor."""
    cancel = setting.rewriter.cancelling().reduce
    found: dict[Hashable, _Route] = {}
    layer = [_Route(cancel(start))]
    limit = _letters(layer[0].matrix) + _GROWTH
    for _ in range(_MAX_MOVES + 1):
        fresh = []
        for route in sorted(layer, key=lambda route: _letters(route.matrix)):
            for matrix in (route.matrix, setting.rewriter.reduce(route.matrix)):
                if matrix.key not in found and _letters(matrix) <= limit and len(found) < _MAX_VISITS:
                    found[matrix.key] = route._replace(matrix=matrix)
                    fresh.append(found[matrix.key])
        layer = [
            _Route(cancel(move.matrix), route.over * move.over, route.under * move.under)
            for route in fresh
            if route.matrix.terms and not route.matrix.is_number
            for move in _moves(setting, route.matrix)
        ]
    return found


def _letters(matrix: Matrix) -> int:
    return sum(map(len, matrix.terms))


def _moves(setting: Setting, matrix: Matrix) -> Iterator[_Route]:
    alphabet, length = setting.alphabet, matrix.rows
    lowest: Ratio = matrix.terms[min(matrix.terms, key=rank)]
    if lowest - UNIT and (inverse := setting.scalars.reciprocal(lowest)) and setting.scalars.holds(length >= 1):
        top, bottom = (setting.scalars.term(Ratio(part)) for part in (lowest.top, lowest.bottom))
        yield _Route(matrix * inverse, top**length, bottom**length)
    yield _Route(setting.transpose(matrix))
    for term, (own, other) in setting.inverses.items():
        if own.rows is length:
            value = setting.determinant(term)
            yield from (_Route(other @ matrix, over=value), _Route(matrix @ other, over=value))
            yield from (_Route(own @ matrix, under=value), _Route(matrix @ own, under=value))
    rest = {word: value for word, value in matrix.terms.items() if word}
    if rest and len({word[0] for word in rest}) == 1:
        first = alphabet.matrix(next(iter(rest))[0])
        tail = Matrix(first.columns, length, {word[1:]: value for word, value in rest.items()})
        if "" in matrix.terms and not matrix.terms[""] - UNIT:
            yield _Route(identity(first.columns) + tail @ first)
        elif "" not in matrix.terms and first.columns is length:
            squares = (x for x in setting.goal.variables if len(x.shape) == 2 and x.kind != "bool")
            for x in squares:
                if first.key in (setting.matrix(x).key, setting.transpose(setting.matrix(x)).key):
                    yield _Route(tail, over=setting.determinant(x))


def _signs(setting: Setting, terms: list[Term], with_order: bool) -> Iterator[Fact]:
    psd: dict[Term, tuple[Weight, ...]] = {}
    for term in terms:
        squares = term_squares(setting, term, 2) if with_order else setting.evidently_psd(term)
        if squares is not None:
            psd[term] = tuple(weights_of(squares))
            own = setting.determinant(term)
            if forces_zero(setting, setting.matrix(term), squares):
                yield Fact(own > 0, f"`{term}` is pd, so its determinant is positive.", psd[term])
            else:
                yield Fact(own >= 0, f"`{term}` is psd, so its determinant is not negative.", psd[term])
    lengths = dict.fromkeys(term.shape[0] for term in psd) if with_order else {}
    values = {term: setting.determinant(term) for term in psd} | {make("eye", length): ONE for length in lengths}
    for low, high in permutations(values, 2) if with_order else ():
        below, above = setting.matrix(low), setting.matrix(high)
        if below.rows is above.rows and (squares := psd_squares(setting, above - below, 1)) is not None:
            gaps = [x for x in psd if setting.matrix(x).rows is below.rows]
            gap = next((values[x] for x in gaps if setting.is_zero(above - below - setting.matrix(x))), 0)
            weights = (*weights_of(squares), *psd.get(low, ()))
            reason = "For psd `A` and `B`, `det(A + B) >= det(A) + det(B)` (Minkowski)."
            yield Fact(implies(below.rows >= 1, values[high] >= values[low] + gap), reason, weights)
