"""One normal form for all roundings: the floor of a reduced fraction."""

from collections.abc import Callable
from math import floor, lcm

from ....spec.language.core.algebra import and_, build, eq, implies, ite, linear_parts, ne, not_
from ....spec.language.core.terms import MINUS_ONE, ONE, ZERO, Operand, Term
from ...kernel.axioms.folds import over
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import alike, facts_of
from ...toolkit.equations import Equation, chained, equal, rewritten, unchanged
from ...toolkit.folds import opened, put
from ...toolkit.induction import by_steps
from ...toolkit.polynomials import Ring, atoms, divisors, in_lowest_terms
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.sequents import hence, law
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unknown
from .congruences import by_division
from .derivations import Rewrite, before_rewriting
from .unfolding.laws import sign_by_parity

_X, _Y = unknown("x"), unknown("y")
_M, _D = unknown("m", "int"), unknown("d", "int")


def with_floors(goal: Goal, context: Context) -> tuple[Goal, Callable[[Proof], Proof]]:
    """The goal in this form, and the way back from a proof of that."""
    scope, done = Scope.of(goal, context), dict[tuple[Scope, Term], Equation]()

    def changed(term: Term) -> Rewrite:
        equation = rewritten(scope, term, _rule, done)
        return Rewrite(term, equation.after, None if equation.is_trivial else lambda: equation.proof)

    *facts, claim = map(changed, goal.terms)
    normal = Goal(tuple(fact.after for fact in facts), claim.after)
    return normal, lambda proof: follows(goal, before_rewriting(claim, facts, proof))


def _floor(x: Operand) -> Term:
    return build("floor", x)


def _rule(scope: Scope, term: Term) -> Equation | None:
    args = term.args
    match term.op:
        case "floor":
            return _reduced(scope, args[0])
        case "ceil":
            return _through(
                scope, term, -args[0], lambda q: -q, law(lambda x: eq(build("ceil", x), -_floor(-x)), *args)
            )
        case "floordiv" | "mod" if nonzero := scope.nonzero(args[1]):
            a, b = args
            quotient = follows(
                Goal((ne(_Y, 0),), eq(build("floordiv", _X, _Y), _floor(_X / _Y))), facts_of(_floor(_X / _Y))
            )
            laws = nonzero, instance(quotient, {_X: a, _Y: b})
            if term.op == "floordiv":
                return _through(scope, term, a / b, lambda q: q, *laws)
            return _through(scope, term, a / b, lambda q: a - b * q, *laws, by_division(a, b))
        case "pow" if args[0] is MINUS_ONE and args[1].kind == "int":
            parity = sign_by_parity(args[1])
            return chained(
                scope,
                equal(scope, term, parity.goal.conclusion.args[1], parity),
                rewritten(scope, parity.goal.conclusion.args[1], _rule),
            )
        case "sum":
            return _hermite(scope, term)
    return None


def _through(scope: Scope, term: Term, argument: Term, frame: Callable[[Term], Term], *laws: Proof) -> Equation:
    """By the laws, the term is a polynomial in the floor of the argument, which is then reduced."""
    inner = _reduced(scope, argument)
    first = equal(scope, term, frame(inner.before), *laws)
    return chained(scope, first, equal(scope, first.after, frame(inner.after), inner.proof))


def _reduced(scope: Scope, argument: Term) -> Equation:
    """floor(y + m) = floor(y) + m, and floor((floor(y) + m)/d) = floor((y + m)/d), for integers m and d > 0."""
    term, ring = _floor(argument), Ring(atoms(argument))
    try:
        top, bottom = ring.fraction(argument)
    except TooLarge:
        return unchanged(term)
    if (defined := scope.all_hold(ne(divisor, 0) for divisor in divisors(argument))) is None:
        return unchanged(term)
    whole = ZERO
    for part, coefficient in linear_parts(ring.term(top // bottom)).items():
        if part.kind == "int" and (part is ONE or coefficient.denominator == 1):
            whole += floor(coefficient) * part
    top -= ring.fraction(whole)[0] * bottom
    scale = lcm(*(int(c.q) for c in (*top.coeffs(), *bottom.coeffs())))
    above, below = ring.term(top * scale), ring.term(bottom * scale)
    rest = ZERO if above is ZERO else above / below
    same = hence(eq(argument, rest + whole), *defined)
    shift = law(lambda y, m: eq(_floor(y + m), _floor(y) + m), rest, whole)
    first = equal(scope, term, whole + _floor(rest), same, alike(_floor, argument, rest + whole), shift)
    for part, coefficient in linear_parts(above).items() if above.kind == below.kind == "int" else ():
        if part.op == "floor" and coefficient == 1 and (positive := scope.holds(below > 0)):
            merged = instance(_nested(), {_Y: part.args[0], _M: above - part, _D: below})
            inner = (above - part + part.args[0]) / below
            return chained(scope, first, _through(scope, first.after, inner, lambda q: whole + q, positive, merged))
    return first


def _by_multiples(x: Term, count: Term, value: Term) -> Proof:
    """That `value` is the floor of x, if a positive count times x lies between that many times it and the next."""
    between = and_(_D > 0, _D * _M <= _Y, _Y < _D * _M + _D, eq(_Y, _D * _X))
    near = follows(Goal((between,), and_(_M <= _X, _X < _M + 1)))
    rule = hence(eq(_floor(_X), _M), near, follows(Goal((near.goal.conclusion,), eq(_floor(_X), _M))))
    return instance(rule, {_X: x, _D: count, _M: value, _Y: in_lowest_terms(count * x)})


def _multiples_around(x: Term, count: Term) -> Proof:
    """That the floor of count*x lies between `count` times the floor of x and the next multiple."""
    low, scaled = count * _floor(x), in_lowest_terms(count * x)
    bounds = follows(Goal((count > 0,), and_(low <= scaled, scaled < low + count)))
    rule = law(
        lambda m, d, y: implies(and_(m <= y, y < m + d), and_(m <= _floor(y), _floor(y) < m + d)), low, count, scaled
    )
    return hence(and_(low <= _floor(scaled), _floor(scaled) < low + count), bounds, rule)


def _nested() -> Proof:
    exact, rounded = (_Y + _M) / _D, (_floor(_Y) + _M) / _D
    shift = law(lambda y, m: eq(_floor(y + m), _floor(y) + m), _Y, _M)
    rule = _by_multiples(rounded, _D, _floor(exact))
    needs = (follows(Goal((_D > 0,), need), _multiples_around(exact, _D), shift) for need in rule.goal.assumptions)
    return hence(rule.goal.conclusion, *needs, rule)


def _hermite(scope: Scope, term: Term) -> Equation | None:
    """Hermite's identity: the floors of y, y + 1/n, ..., y + (n - 1)/n add up to the floor of n*y."""
    (index, start, stop), body = opened(term)
    pieces = [part for part in linear_parts(body) if index in part.free]
    if len(pieces) != 1 or pieces[0].op != "floor" or index in (body - pieces[0]).free:
        return None
    argument = pieces[0].args[0] + body - pieces[0]
    count, first = stop - start, put(argument, {index: start})
    gap = count * (argument - first) - (index - start)
    if (
        body.kind != "int"
        or any(index in divisor.free for divisor in divisors(gap))
        or in_lowest_terms(gap) is not ZERO
    ):
        return None
    if (needs := scope.all_hold([count > 0, *(ne(divisor, 0) for divisor in divisors(gap))])) is None:
        return None
    given, low, total = [need.goal.conclusion for need in needs], _floor(first), _floor(count * first)

    around = instance(_multiples_around(_X, _D), {_X: first, _D: count})

    def excess(k: Term) -> Term:
        """How many of the terms before k are one more than the first, where that is not negative."""
        return k - start + total - count * low - count

    def laws(k: Term) -> list[Proof]:
        if k + 1 - start is ZERO:
            return [around]
        there = put(argument, {index: k})
        shift = law(lambda y, m: eq(_floor(y + m), _floor(y) + m), put(pieces[0].args[0], {index: k}), body - pieces[0])
        step = follows(Goal(tuple(given), eq(count * there, count * first + k - start)))
        return [
            axiom("last_term", over(term, start, k + 1)),
            shift,
            step,
            around,
            _two_values(there, count, first, k - start),
        ]

    proof = by_steps(
        given, lambda k: eq(over(term, start, k), (k - start) * low + build("max", excess(k), 0)), start, stop, laws
    )
    return _through(scope, term, count * first, lambda q: q, *needs, proof, around)


def _two_values(x: Term, count: Term, first: Term, steps: Term) -> Proof:
    """Where x is `steps/count` past `first`, less than 1, its floor is that of `first` or the next integer."""
    y, z, d, j = unknown("first"), unknown("later"), unknown("count", "int"), unknown("steps", "int")
    around, low = _multiples_around(y, d), _floor(y)
    given = and_(d > 0, j >= 0, j < d, eq(d * z, d * y + j))
    is_late = j + _floor(d * y) - d * low >= d
    cases = []
    for condition, value in ((is_late, low + 1), (not_(is_late), low)):
        rule = _by_multiples(z, d, value)
        cases.append(
            hence(
                rule.goal.conclusion,
                *(follows(Goal((given, condition), need), around) for need in rule.goal.assumptions),
                rule,
            )
        )
    general = follows(Goal((given,), eq(_floor(z), low + ite(is_late, 1, 0))), *cases)
    return instance(general, {y: first, z: x, d: count, j: steps})
