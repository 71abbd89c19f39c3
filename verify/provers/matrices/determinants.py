"""Facts that tie the determinants of a goal to one another, at any size.

Two determinants are related when a few moves take their matrices to the same normal form. The moves are
to transpose, to multiply by an invertible matrix, to take out a square or scalar factor, and Sylvester's
`det(eye(n) + U @ V) == det(eye(m) + V @ U)`, which includes the matrix determinant lemma.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import combinations, permutations
from typing import NamedTuple

from ....spec.language.core.algebra import eq, mul, ne, swap
from ....spec.language.core.terms import ONE, Term, make, subterms
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from ...toolkit.sequents import assumed, hence
from .assumptions import Setting
from .certificates import psd_squares, term_squares
from .coefficients import UNIT, Ratio
from .laws import inverses, semidefinite
from .laws.equality import equal, mapped, moved, plus, reverse, scaled, times, transported
from .laws.inverses import det
from .rules import Rules
from .spaces import Fact
from .squares import SquareSum, as_written, reasons_for, regularity
from .to_words import Formula, Reading
from .words import NUMBER_LENGTHS, Matrix, Why, identity, rank

_MAX_MOVES = 5
_MAX_VISITS = 200
_GROWTH = 4
_MAX_ENDINGS = 2
_MOVES = "Determinants are related by products, transposes and `det(eye(n) + U @ V) == det(eye(m) + V @ U)`."


class _Route(NamedTuple):
    """`why` shows that the determinant at the start, times `under`, is `over` times that of `matrix`."""

    matrix: Matrix
    why: Why
    over: Term = ONE
    under: Term = ONE


def determinant_facts(setting: Setting, *, with_order: bool) -> list[Fact]:
    facts = []
    for equation in setting.equations:
        if len(shape := equation.args[0].shape) == 2 and shape[0] is shape[1]:
            left, right = equation.args
            same = partial(mapped, det, Equation(left, right, assumed(equation)))
            facts.append(_equation(setting, det(left), det(right), same, "Equal matrices have equal determinants."))
    for term, inverse in list(setting.inverses.items()):
        facts.append(
            _fact(setting, ne(det(term), 0), inverse.regular, "An invertible matrix has a nonzero determinant.")
        )
    done: dict[Term, dict[Hashable, _Route]] = {}
    while waiting := [term for term in setting.determinants if term not in done]:
        for term in waiting:
            facts += _by_structure(setting, term)
            done[term] = _routes(setting, setting.read(term))
    facts += _meetings(setting, done)
    return [*facts, *_signs(setting, list(done), with_order)]


def eliminated(setting: Setting, conclusion: Formula, facts: Sequence[Fact]) -> Formula:
    """The conclusion with the larger determinants written in terms of others, where an equation gives them."""
    waiting = [det(term) for term in sorted(setting.determinants, key=lambda term: -term.size)]
    equations = [(a, b, fact) for fact in facts if fact.term.op == "eq" for a, b in permutations(fact.term.args)]
    for place, atom in enumerate(waiting):
        for side, value, fact in equations:
            if side is atom and set(subterms(value)).isdisjoint(waiting[: place + 1]):
                conclusion = _replaced(conclusion, atom, value, fact)
                break
    return conclusion


def _replaced(formula: Formula, atom: Term, value: Term, fact: Fact) -> Formula:
    result = swap(formula.term, {atom: value})

    def why() -> Equation:
        step = mapped(lambda x: swap(formula.term, {atom: x}), equal(atom, value, fact.why()))
        return equal(formula.why().before, result, formula.why().proof, step.proof)

    return formula if result is formula.term else Formula(result, Lazy(why))


def _fact(setting: Setting, claim: Term, why: Callable[[], Proof], *reasons: str) -> Fact:
    formula = setting.formula(claim)
    return Fact(formula.term, Lazy(lambda: hence(formula.term, why(), formula.why().proof)), reasons)


def _equation(setting: Setting, left: Term, right: Term, why: Why, reason: str) -> Fact:
    return _fact(setting, eq(left, right), lambda: setting.scalars.equation(left, right, why()).proof, reason)


def _by_structure(setting: Setting, term: Term) -> Iterator[Fact]:
    own, args, scalars = det(term), term.args, setting.scalars
    if term.op == "matmul" and args[0].shape[0] is args[0].shape[1]:
        why = partial(inverses.det_of_product, *args)
        yield _equation(setting, own, det(args[0]) * det(args[1]), why, "The determinant is multiplicative.")
    elif term.op == "transpose":
        why = partial(inverses.det_of_transpose, args[0])
        yield _equation(setting, own, det(args[0]), why, "A matrix and its transpose have the same determinant.")
    elif term.op == "scale" and scalars.holds(not_empty := term.shape[0] >= 1):
        multiple = Lazy(lambda: inverses.det_of_multiple(args[0], args[1], scalars.proof(not_empty)))
        yield _equation(setting, own, args[0] ** term.shape[0] * det(args[1]), multiple, "`det(c*A) == c**n*det(A)`.")


def _meetings(setting: Setting, routes: dict[Term, dict[Hashable, _Route]]) -> Iterator[Fact]:
    for term, found in routes.items():
        endings = (
            x for x in found.values() if x.matrix.rows in NUMBER_LENGTHS or x.matrix.key == identity(x.matrix.rows).key
        )
        facts = filter(None, (_ending(setting, term, route) for route in endings))
        yield from (fact for _, fact in zip(range(_MAX_ENDINGS), facts, strict=False))
    for first, second in combinations(routes, 2):
        common = (key for key in routes[first] if key in routes[second])
        meetings = (_meeting(setting, first, routes[first][key], second, routes[second][key]) for key in common)
        if (fact := next(filter(None, meetings), None)) is not None:
            yield fact


def _ending(setting: Setting, term: Term, route: _Route) -> Fact | None:
    """For a route to a number or to an identity matrix."""
    left, end = det(term) * route.under, route.matrix
    if end.rows is ONE:
        small = setting.alphabet.term(end)
        right, value = route.over * make("trace", small), partial(inverses.det_of_one_by_one, small)
        return _informative(
            setting, left, right, lambda: setting.scalars.equation(left, right, route.why(), (route.over, value()))
        )
    if end.is_number:
        return _informative(setting, left, route.over * setting.alphabet.term(end), route.why)
    unit = partial(inverses.det_of_identity, end.rows)
    why = Lazy(lambda: setting.scalars.equation(left, route.over, route.why(), (route.over, unit())))
    return _informative(setting, left, route.over, why)


def _meeting(setting: Setting, first: Term, a: _Route, second: Term, b: _Route) -> Fact | None:
    left, right = det(first) * a.under * b.over, det(second) * b.under * a.over
    why = Lazy(lambda: setting.scalars.equation(left, right, (b.over, a.why()), (-a.over, b.why())))
    return _informative(setting, left, right, why)


def _informative(setting: Setting, left: Term, right: Term, why: Why) -> Fact | None:
    return _equation(setting, left, right, why, _MOVES) if setting.scalar(left) - setting.scalar(right) else None


def _routes(setting: Setting, start: Reading) -> dict[Hashable, _Route]:
    """Breadth first. Matrices are only cancelled, since their full normal forms may hide a common factor."""
    cancelling = setting.rules.cancelling()
    found: dict[Hashable, _Route] = {}
    layer = [_reduced(setting, cancelling, _Route(start.matrix, lambda: mapped(det, start.why())))]
    limit = _letters(layer[0].matrix) + _GROWTH
    for _ in range(_MAX_MOVES + 1):
        fresh = []
        for route in sorted(layer, key=lambda route: _letters(route.matrix)):
            if len(found) >= _MAX_VISITS:
                return found
            setting.context.check()
            for form in (route, _reduced(setting, setting.rules, route)):
                if _letters(form.matrix) <= limit and (key := form.matrix.key) not in found:
                    found[key] = form
                    fresh.append(form)
        layer = [
            _reduced(setting, cancelling, _followed(setting, route, move))
            for route in fresh
            if route.matrix.terms and route.matrix.rows not in NUMBER_LENGTHS
            for move in _moves(setting, route.matrix)
        ]
    return found


def _followed(setting: Setting, route: _Route, move: _Route) -> _Route:
    def why() -> Equation:
        one, two = route.why(), move.why()
        return setting.scalars.equation(
            one.before * move.under, route.over * two.after, (move.under, one), (route.over, two)
        )

    return _Route(move.matrix, Lazy(why), mul(route.over, move.over), mul(route.under, move.under))


def _reduced(setting: Setting, rules: Rules, route: _Route) -> _Route:
    def why() -> Equation:
        step = mapped(lambda x: route.over * det(x), rules.reduction(route.matrix))
        return setting.chained(route.why(), step)

    return _Route(rules.reduce(route.matrix), why, route.over, route.under)


def _letters(matrix: Matrix) -> int:
    return sum(map(len, matrix.terms))


def _moves(setting: Setting, matrix: Matrix) -> Iterator[_Route]:
    alphabet, length = setting.alphabet, matrix.rows
    lowest: Ratio = matrix.terms[min(matrix.terms, key=rank)]
    if lowest - UNIT and (inverse := setting.scalars.reciprocal(lowest)) and setting.scalars.holds(length >= 1):
        yield _without_factor(setting, matrix, lowest, matrix * inverse)
    yield _Route(setting.transpose(matrix), lambda: reverse(inverses.det_of_transpose(alphabet.term(matrix))))
    for term, known in list(setting.inverses.items()):
        if known.own.matrix.rows is length:
            for is_inverse in (True, False):
                yield from (_multiplied(setting, matrix, term, is_inverse, on_left) for on_left in (True, False))
    rest = {word: value for word, value in matrix.terms.items() if word}
    if rest and len({word[0] for word in rest}) == 1:
        first = alphabet.matrix(next(iter(rest))[0])
        tail = Matrix(first.columns, length, {word[1:]: value for word, value in rest.items()})
        if "" in matrix.terms and not matrix.terms[""] - UNIT:
            commuted = Lazy(lambda: inverses.commuted_det(alphabet.term(first), alphabet.term(tail)))
            yield _Route(identity(first.columns) + tail @ first, commuted)
        elif "" not in matrix.terms and first.columns is length:
            for x in (x for x in setting.goal.variables if len(x.shape) == 2 and x.kind != "bool"):
                if alphabet.term(first) in (x, make("transpose", x)):
                    yield _Route(tail, partial(_without_letter, setting, x, first, tail), det(x))


def _without_factor(setting: Setting, matrix: Matrix, factor: Ratio, rest: Matrix) -> _Route:
    scalars, term, length = setting.scalars, setting.alphabet.term, matrix.rows
    top, bottom = (scalars.term(Ratio(part)) for part in (factor.top, factor.bottom))

    def why() -> Equation:
        pairs = (bottom, term(matrix)), (top, term(rest))
        one, other = (inverses.det_of_multiple(*pair, scalars.proof(length >= 1)) for pair in pairs)
        same = mapped(det, scalars.equation(scaled(*pairs[0]), scaled(*pairs[1])))
        return scalars.equation(one.after, other.after, (-1, one), same, other)

    return _Route(rest, why, top**length, bottom**length)


def _multiplied(setting: Setting, matrix: Matrix, term: Term, is_inverse: bool, on_left: bool) -> _Route:
    """Multiply by an invertible term, or by its inverse."""
    known, equation = setting.inverses[term], setting.scalars.equation
    factor, order = known.other if is_inverse else known.own, 1 if on_left else -1
    left, right = [factor.matrix, matrix][::order]

    def why() -> Equation:
        own, after = setting.alphabet.term(matrix), det(setting.alphabet.term(left @ right))
        product = inverses.det_of_product(*[factor.why().before, own][::order])
        read = mapped(
            det,
            equation(product.before.args[0], after.args[0], mapped(lambda x: times(*[x, own][::order]), factor.why())),
        )
        step = equation(product.after, after, (-1, product), read)
        if not is_inverse:
            return step
        return equation(
            det(own), det(term) * after, (det(term), step), (-det(own), inverses.det_of_inverse(term, known.regular()))
        )

    return _Route(left @ right, why, *[det(term), ONE][:: 1 if is_inverse else -1])


def _without_letter(setting: Setting, variable: Term, first: Matrix, tail: Matrix) -> Equation:
    letter, rest = map(setting.alphabet.term, (first, tail))
    product = inverses.det_of_product(letter, rest)
    turned = [] if letter is variable else [(det(rest), inverses.det_of_transpose(variable))]
    return setting.scalars.equation(product.before, det(variable) * det(rest), product, *turned)


def _signs(setting: Setting, terms: list[Term], with_order: bool) -> Iterator[Fact]:
    psd: dict[Term, SquareSum] = {}
    for term in terms:
        if (total := term_squares(setting, term, 2) if with_order else setting.evidently_psd(term)) is not None:
            psd[term] = total
            yield _sign(setting, term, total)
    for unit in dict.fromkeys(make("eye", term.shape[0]) for term in psd) if with_order else ():
        if (total := setting.evidently_psd(unit)) is not None:
            psd[unit] = total
            yield _equation(setting, det(unit), ONE, partial(inverses.det_of_identity, unit.args[0]), _MOVES)
    for low, high in permutations(psd, 2) if with_order else ():
        below, above = setting.matrix(low), setting.matrix(high)
        are_alike = below.rows is above.rows and setting.scalars.holds(below.rows >= 1)
        if are_alike and (gap := psd_squares(setting, above - below, 1)) is not None:
            yield _superadditive(setting, psd, low, high, gap)


def _sign(setting: Setting, term: Term, total: SquareSum) -> Fact:
    weak, reasons = (
        Lazy(lambda: semidefinite.nonnegative_det(as_written(setting, term, total))),
        reasons_for(total.squares),
    )
    if (regular := regularity(setting, term, total)) is None:
        return _fact(setting, det(term) >= 0, weak, *reasons, f"`{term}` is psd, so its determinant is not negative.")
    strict = Lazy(lambda: hence(det(term) > 0, weak(), regular()))
    return _fact(setting, det(term) > 0, strict, *reasons, f"`{term}` is pd, so its determinant is positive.")


def _superadditive(setting: Setting, psd: dict[Term, SquareSum], low: Term, high: Term, gap: SquareSum) -> Fact:
    """`gap` shows that `high - low` is psd. Its determinant counts if the goal mentions it."""
    difference, scalars = plus(high, -low), setting.scalars
    named = ((x, same) for x in psd if x.shape == low.shape and (same := setting.equality(difference, x)) is not None)
    other, same = next(named, (None, None))
    claim = det(high) >= det(low) + (0 if other is None else det(other))

    def why() -> Proof:
        ends = (-1, setting.read(high).why()), setting.read(low).why()
        rest = moved(gap.psd(), scalars.equation(gap.psd().term, difference, *ends))
        law = semidefinite.superadditive_det(
            as_written(setting, low, psd[low]), rest, scalars.proof(gap.target.rows >= 1)
        )
        if same is None:
            return hence(claim, law, semidefinite.nonnegative_det(rest))
        return transported(law, lambda x: det(high) >= det(low) + det(x), same())

    reasons = (
        *reasons_for([*gap.squares, *psd[low].squares]),
        "For psd `A` and `B`, `det(A + B) >= det(A) + det(B)` (Minkowski).",
    )
    return _fact(setting, claim, why, *reasons)
