"""Changes of variables that trade constraints for signs of new variables.

Every point that meets the old constraints is the image of one that meets the new, and polynomials are
multiplied only by denominators that are positive there. So the new problem implies the old.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import permutations
from math import gcd

from ....spec.language.core.algebra import eq, ite, substitute
from ....spec.language.core.terms import Term
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.sign_problems import MAX_MONOMIALS, Problem, Sign, variables_of
from ...toolkit.signs import positive_reciprocal, rescaled
from ...toolkit.steps import at_values, by_substitution, follows, instance
from .arguments import Change
from .certificates import derived, pulled_back
from .constraints import roots_of, tidied

_MAX_CHANGES = 40


def simplified(problem: Problem, check: Callable[[], None], *, rational: bool) -> Change:
    """As near to an orthant as the changes get. Without `rational`, none raises the degree to map a box."""
    best = _changed(problem, check, rational, "bounds")
    for opening in ("roots", "slacks"):
        is_linear = any(sign.polynomial.total_degree() == 1 for sign in best.problem.binding)
        if best.problem.equations if opening == "roots" else is_linear:
            best = min(best, _changed(problem, check, rational, opening), key=lambda x: len(x.problem.binding))
    return best


def _changed(problem: Problem, check: Callable[[], None], rational: bool, opening: str) -> Change:
    total = tidied(problem)
    for _ in range(_MAX_CHANGES):
        check()
        if (change := next(_changes(total.problem, rational, opening), None)) is None:
            break
        total = total.then(change.then(tidied(change.problem)))
    return total


def _changes(problem: Problem, rational: bool, opening: str) -> Iterator[Change]:
    """The possible changes, best first. `opening` says which kind to prefer."""
    binding = sorted(problem.binding, key=lambda sign: (sign.polynomial.total_degree(), len(sign.polynomial)))
    linear = [sign for sign in binding if sign.relation != "==" and sign.polynomial.total_degree() == 1]
    equations = [sign for sign in binding if sign.relation == "=="]
    inequalities = [sign for sign in binding if sign.relation != "=="]
    yield from _translated(problem)
    if opening == "roots":
        yield from (change for sign in equations for change in _solved(problem, sign, lossless=True))
        yield from (change for sign in equations for change in _conics(problem, sign) if rational)
    if opening == "slacks":
        yield from (change for sign in linear[::-1] for change in _pivots(problem, sign, anywhere=True))
    yield from (change for sign in linear for change in _pivots(problem, sign))
    yield from (change for sign in equations for change in _solved(problem, sign, lossless=True))
    if rational:
        yield from (change for sign in equations for change in _conics(problem, sign))
        yield from (change for sign in equations for change in _homogenised(problem, sign))
        yield from (change for sign in equations for change in _shares(problem, sign))
    yield from (change for sign in equations for change in _solved(problem, sign, lossless=False, rational=rational))
    if rational:
        yield from (change for sign in inequalities for change in _pivots(problem, sign))
        yield from (change for sign in inequalities for change in _shares(problem, sign))


def _linear_places(problem: Problem, sign: Sign) -> Iterator[tuple[int, Polynomial, Polynomial, int]]:
    """Ways to read the polynomial as `direction*a*x + b` with `a > 0`: the place of `x`, `a`, `b` and the direction."""
    degrees = sign.polynomial.degrees()
    found = {k: coefficients_in(sign.polynomial, k) for k in reversed(variables_of(sign[0])) if degrees[k] == 1}
    for place, (b, a) in sorted(found.items(), key=lambda option: option[1][1].total_degree()):
        for direction in (1, -1):
            if problem.is_evident(direction * a, ">"):
                yield place, direction * a, b, direction


def _pivots(problem: Problem, sign: Sign, *, anywhere: bool = False) -> Iterator[Change]:
    """Make the slack of an inequality a variable, in place of one whose own sign is not needed."""
    for place, a, b, direction in _linear_places(problem, sign):
        is_original = place < problem.originals and all(place != root.place for root in roots_of(problem))
        if place not in problem.nonnegative or (direction > 0 and problem.is_evident(-b)) or (anywhere and is_original):
            slack = problem.generator(problem.used)
            tops, signs = {place: direction * (slack - b)}, [Sign(slack, sign.relation)]
            change = _substituted(problem, tops, a, signs, [problem.ring.term(sign.polynomial)], [sign, Sign(a, ">")])
            yield _remarking(change, f"where `{problem.ring.term(slack)} {sign.relation} 0`")


def _solved(problem: Problem, sign: Sign, *, lossless: bool, rational: bool = False) -> Iterator[Change]:
    """Solve an equation for a variable. It is lossless if that leaves no new constraint and no denominator."""
    roots = [root.equation for root in roots_of(problem)]
    if not lossless and len(sign.polynomial) == 2 and any(x.place >= problem.originals for x in roots_of(problem)):
        return  # that would undo `_homogenised`
    for place, a, b, direction in _linear_places(problem, sign):
        is_free = place not in problem.nonnegative or problem.is_evident(-direction * b)
        is_linear = a.is_constant() and b.total_degree() <= 1
        spoils_a_root = place in variables_of(*roots)
        if (is_free and a.is_constant()) if lossless else (is_free or is_linear or (rational and not spoils_a_root)):
            yield _substituted(problem, {place: -direction * b}, a, [], [], [sign, Sign(a, ">")])


def _conics(problem: Problem, sign: Sign) -> Iterator[Change]:
    """The rational parametrisations of a quarter circle and of one branch of a hyperbola."""
    places = variables_of(sign.polynomial)
    for first, second in permutations(places, 2) if len(places) == 2 else ():
        x, y, u, v = map(problem.generator, (first, second, problem.used, problem.used + 1))
        sides, term = (sign.polynomial, -sign.polynomial), problem.ring.term
        if x**2 + y**2 - 1 in sides and problem.nonnegative.issuperset(places):
            tops = {first: u * (u + 2 * v), second: 2 * v * (u + v)}
            signs = [Sign(u, ">="), Sign(v, ">="), Sign(u + v, ">")]
            reasons = [sign, Sign(x, ">="), Sign(y, ">=")]
            yield _substituted(problem, tops, (u + v) ** 2 + v**2, signs, [term(1 + x - y), term(y)], reasons)
        if x**2 - y**2 - 1 in sides and first in problem.nonnegative:
            tops = {first: u**2 + 1, second: u**2 - 1}
            yield _substituted(problem, tops, 2 * u, [Sign(u, ">")], [term(x + y)], [sign, Sign(x, ">=")])


def _translated(problem: Problem) -> Iterator[Change]:
    """Where adding a constant to all variables of unknown sign changes nothing, one of them may be 0."""
    places = [place for place in problem.variables if place not in problem.nonnegative]
    signs = problem.claim, *problem.constraints
    if len(places) > 1 and all(sum(p.derivative(place) for place in places) == 0 for p, _ in signs):
        context, origin = problem.ring.context, problem.generator(places[-1])
        claim, *kept = (Sign(p.subs({context.names()[places[-1]]: 0}), relation) for p, relation in signs)
        changed = replace(problem, claim=claim, constraints=tuple(kept))
        values = [x - origin * (place in places) for place, x in enumerate(context.gens())]
        step = f"Only differences matter, so take `{problem.ring.atoms[places[-1]]} == 0`."
        yield Change(changed, (step,), partial(pulled_back, problem, changed, values))


def _shares(problem: Problem, sign: Sign) -> Iterator[Change]:
    """Nonnegative variables whose weighted sum is at most a total, or equal to it, are shares of that total."""
    for polynomial in (sign.polynomial, -sign.polynomial)[: 1 + (sign.relation == "==")]:
        options = [x for x in _linear_places(problem, Sign(polynomial, "")) if x[3] < 0 and x[0] in problem.nonnegative]
        together = {place: a for place, a, _, _ in options if a.is_constant()}
        for weights in (together, *({place: a} for place, a, _, _ in options if sign.relation != "==")):
            total = polynomial + sum(a * problem.generator(place) for place, a in weights.items())
            if weights and set(weights).isdisjoint(variables_of(total)) and problem.is_evident(total):
                parts = [problem.generator(problem.used + k) for k in range(len(weights) + (sign.relation != "=="))]
                whole, scale = sum(parts), next((a for a in weights.values() if not a.is_constant()), problem.ring.one)
                tops = {x: total * part * scale / weights[x] for x, part in zip(sorted(weights), parts, strict=False)}
                signs = [*(Sign(part, ">=") for part in parts), Sign(whole, ">")]
                term, is_positive = problem.ring.term, problem.is_evident(total, ">")
                sizes = [*(weights[x] * problem.generator(x) for x in sorted(weights)), polynomial][: len(parts)]
                # Of a total of 0, any shares will do.
                values = [term(size) if is_positive else ite(term(total) > 0, term(size), 1) for size in sizes]
                reasons = [sign, Sign(total, ">" if is_positive else ">="), Sign(scale, ">")]
                reasons += [Sign(problem.generator(x), ">=") for x in weights]
                change = _substituted(problem, tops, whole * scale, signs, values, reasons)
                yield _remarking(change, "with new variables that are not negative")


def _homogenised(problem: Problem, sign: Sign) -> Iterator[Change]:
    """Where a form is a constant, or two forms are equal, write a new variable for 1 so that all are forms."""
    polynomial, signs = sign.polynomial, (problem.claim, *problem.constraints)
    degrees = {sum(powers) for powers in polynomial.monoms()}
    if len(degrees) != 2 or max(degrees) < 2 or len(problem.equations) > 1:
        return
    weight = gcd(*(int(p.total_degree() - sum(powers)) for p, _ in signs for powers in p.monoms()))
    # A product that is constant can be solved for a factor, which is better unless at most a square root is needed.
    is_better = len(polynomial) > 2 or (weight > 1 and max(degrees) <= 2 * weight)
    is_normalisation = problem.originals > max(variables_of(polynomial)) and (
        0 in degrees or not any(roots_of(problem))
    )
    if is_better and is_normalisation:
        unit = problem.generator(problem.used)
        claim, *kept = (Sign(_homogeneous(p, problem.used, weight), relation) for p, relation in signs)
        changed = replace(problem, claim=claim, constraints=(*kept, Sign(unit, ">")), used=problem.used + 1)
        values = [problem.ring.one if x == unit else x for x in problem.ring.context.gens()]
        step = f"Make everything homogeneous, with `{problem.ring.term(unit)}` of degree {weight} in place of 1."
        yield Change(changed, (step,), partial(pulled_back, problem, changed, values))


def _homogeneous(polynomial: Polynomial, place: int, weight: int) -> Polynomial:
    """Fill each monomial up to the full degree with a variable of that weight, which does not occur yet."""
    degree = polynomial.total_degree()
    terms = {(*k[:place], (degree - sum(k)) // weight, *k[place + 1 :]): value for k, value in polynomial.terms()}
    return polynomial.context().from_dict(terms)


def _remarking(change: Change, remark: str) -> Change:
    return change._replace(steps=(f"{change.steps[0][:-1]}, {remark}.",))


def _substituted(
    problem: Problem,
    tops: Mapping[int, Polynomial],
    bottom: Polynomial,
    signs: Sequence[Sign],
    inverse: Sequence[Term],
    reasons: Sequence[Sign],
) -> Change:
    """Put `top/bottom` for each variable, where `bottom` is evidently positive.

    The new variables, at the values `inverse`, have the `signs` and give back the old ones, because of the `reasons`.
    """
    ring, olds = problem.ring, (problem.claim, *problem.constraints)
    news = [(Sign(p, old.relation), power) for old in olds for p, power in [_composed(old.polynomial, tops, bottom)]]
    constraints = (*signs, *(sign for sign, _ in news[1:]))
    changed = replace(problem, claim=news[0][0], constraints=constraints, used=problem.used + len(inverse))
    values = {ring.atoms[place]: ring.term(top) / ring.term(bottom) for place, top in tops.items()}

    def back(proof: Proof) -> Proof:
        given, positive = [*signs, Sign(bottom, ">")], problem.formula(Sign(bottom, ">"))
        reciprocal, links = positive_reciprocal(ring.term(bottom), positive), []
        for old, (new, power) in zip(olds, news, strict=True):
            before = at_values(Goal((), problem.formula(old)), values).conclusion
            after, scale = problem.formula(new), [reciprocal.goal.conclusion] * power
            links.append(rescaled(after, before, scale) if old is problem.claim else rescaled(before, after, (), scale))
        goal = problem.goal.assuming(*map(problem.formula, given))
        general = by_substitution(goal, values, follows(at_values(goal, values), reciprocal, *links, proof))
        at_inverse = dict(zip(ring.atoms[problem.used :], inverse, strict=False))
        grounds = [derived(problem, reason) for reason in reasons]
        needs = (*map(problem.formula, given), *(eq(variable, value) for variable, value in values.items()))
        facts = tuple(ground.goal.conclusion for ground in grounds)
        checks = [follows(Goal(facts, substitute(need, at_inverse))) for need in needs]
        return follows(problem.goal, *grounds, *checks, instance(general, at_inverse))

    return Change(changed, (f"Substitute {', '.join(f'`{x} == {value}`' for x, value in values.items())}.",), back)


def _composed(polynomial: Polynomial, tops: Mapping[int, Polynomial], bottom: Polynomial) -> tuple[Polynomial, int]:
    """The numerator after the substitution, and the power of `bottom` below it."""
    context = polynomial.context()
    layers: dict[int, dict[tuple[int, ...], object]] = {}
    for powers, value in polynomial.terms():
        layers.setdefault(int(sum(powers[place] for place in tops)), {})[powers] = value
    highest = max(layers, default=0)
    if len(polynomial) * (highest + 1) ** (max(len(bottom), *map(len, tops.values())) - 1) > 300 * MAX_MONOMIALS:
        raise TooLarge
    values = [tops.get(place, generator) for place, generator in enumerate(context.gens())]
    parts = (context.from_dict(terms).compose(*values) * bottom ** (highest - k) for k, terms in layers.items())
    total = sum(parts, context.constant(0))
    if len(total) > MAX_MONOMIALS:
        raise TooLarge
    return total, highest
