"""Changes of variables that trade constraints for signs of new variables.

Every point that meets the old constraints is the image of one that meets the new, and polynomials are
multiplied only by denominators that are positive there. So the new problem implies the old.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

from ...kernel.errors import TooLarge
from ...toolkit.polynomials import Polynomial, coefficients_in
from ...toolkit.sign_problems import MAX_MONOMIALS, Problem, Sign, variables_of
from .arguments import Argument
from .constraints import root_equations, tidied

Change = tuple[Problem, str]

_MAX_CHANGES = 40


def simplified(problem: Problem, check: Callable[[], None], *, rational: bool) -> tuple[Problem, Argument]:
    """As near to an orthant as the changes get. Without `rational`, none raises the degree to map a box."""
    best: tuple[Problem, Argument] | None = None
    for opening in ("bounds", "roots", "slacks"):
        is_linear = best is not None and any(sign.polynomial.total_degree() == 1 for sign in best[0].binding)
        if best is not None and not (best[0].equations if opening == "roots" else is_linear):
            continue
        current, steps = tidied(problem), []
        for _ in range(_MAX_CHANGES):
            check()
            if (change := next(_changes(current, rational, opening), None)) is None:
                break
            current = tidied(change[0])
            steps.append(change[1])
        if best is None or len(current.binding) < len(best[0].binding):
            best = current, Argument(tuple(steps))
    return best or (problem, Argument())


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
        is_original = problem.ring.atoms[place].op == "var" and place < problem.originals
        if place not in problem.nonnegative or (direction > 0 and problem.is_evident(-b)) or (anywhere and is_original):
            slack = problem.generator(problem.used)
            changed = _substituted(problem, {place: direction * (slack - b)}, a, [Sign(slack, sign.relation)], 1)
            yield changed[0], f"{changed[1][:-1]}, where `{problem.ring.term(slack)} {sign.relation} 0`."


def _solved(problem: Problem, sign: Sign, *, lossless: bool, rational: bool = False) -> Iterator[Change]:
    """Solve an equation for a variable. It is lossless if that leaves no new constraint and no denominator."""
    roots = [equation for *_, equation in root_equations(problem)]
    for place, a, b, direction in _linear_places(problem, sign):
        is_free = place not in problem.nonnegative or problem.is_evident(-direction * b)
        is_linear = a.is_constant() and b.total_degree() <= 1
        spoils_a_root = place in variables_of(*roots)
        if (is_free and a.is_constant()) if lossless else (is_free or is_linear or (rational and not spoils_a_root)):
            yield _substituted(problem, {place: -direction * b}, a, [], 0)


def _conics(problem: Problem, sign: Sign) -> Iterator[Change]:
    """The rational parametrisations of a quarter circle and of one branch of a hyperbola."""
    places = variables_of(sign.polynomial)
    for first, second in permutations(places, 2) if len(places) == 2 else ():
        x, y, u, v = map(problem.generator, (first, second, problem.used, problem.used + 1))
        sides = sign.polynomial, -sign.polynomial
        if x**2 + y**2 - 1 in sides and problem.nonnegative.issuperset(places):
            tops = {first: u * (u + 2 * v), second: 2 * v * (u + v)}
            signs = [Sign(u, ">="), Sign(v, ">="), Sign(u + v, ">")]
            yield _substituted(problem, tops, (u + v) ** 2 + v**2, signs, 2)
        if x**2 - y**2 - 1 in sides and first in problem.nonnegative:
            yield _substituted(problem, {first: u**2 + 1, second: u**2 - 1}, 2 * u, [Sign(u, ">")], 1)


def _translated(problem: Problem) -> Iterator[Change]:
    """Where adding a constant to all variables of unknown sign changes nothing, one of them may be 0."""
    places = [place for place in problem.variables if place not in problem.nonnegative]
    signs = problem.claim, *problem.constraints
    if len(places) > 1 and all(sum(p.derivative(place) for place in places) == 0 for p, _ in signs):
        changed, _ = _substituted(problem, {places[-1]: problem.ring.constant(0)}, problem.ring.one, [], 0)
        yield changed, f"Only differences matter, so take `{problem.ring.atoms[places[-1]]} == 0`."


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
                changed = _substituted(problem, tops, whole * scale, signs, len(parts))
                yield changed[0], f"{changed[1][:-1]}, with new variables that are not negative."


def _homogenised(problem: Problem, sign: Sign) -> Iterator[Change]:
    """Where a form of degree `d` is a constant, write `w` for 1 so that `w**d` is a multiple of the form."""
    polynomial = sign.polynomial
    degrees = [sum(powers) for powers in polynomial.monoms()]
    is_normalisation = set(degrees) == {0, max(degrees)} and max(degrees) > 1 and len(degrees) > 2
    if is_normalisation and len(problem.equations) == 1 and problem.originals > max(variables_of(polynomial)):
        unit = problem.generator(problem.used)
        claim, *signs = (Sign(_homogeneous(p, problem.used), r) for p, r in (problem.claim, *problem.constraints))
        step = f"Make everything homogeneous, with `{problem.ring.term(unit)}` in place of 1."
        yield replace(problem, claim=claim, constraints=(*signs, Sign(unit, ">")), used=problem.used + 1), step


def _homogeneous(polynomial: Polynomial, place: int) -> Polynomial:
    """Fill each monomial up to the full degree with a variable that does not occur yet."""
    degree = polynomial.total_degree()
    terms = {(*k[:place], degree - sum(k), *k[place + 1 :]): value for k, value in polynomial.terms()}
    return polynomial.context().from_dict(terms)


def _substituted(
    problem: Problem, tops: Mapping[int, Polynomial], bottom: Polynomial, signs: Sequence[Sign], new: int
) -> Change:
    """Put `top/bottom` for each variable, where `bottom` is positive."""
    context = problem.ring.context

    def change(polynomial: Polynomial) -> Polynomial:
        layers: dict[int, dict[tuple[int, ...], object]] = {}
        for powers, value in polynomial.terms():
            layers.setdefault(sum(powers[place] for place in tops), {})[powers] = value
        highest = max(layers, default=0)
        if len(polynomial) * (highest + 1) ** (max(len(bottom), *map(len, tops.values())) - 1) > 300 * MAX_MONOMIALS:
            raise TooLarge
        values = [tops.get(place, generator) for place, generator in enumerate(context.gens())]
        parts = (context.from_dict(terms).compose(*values) * bottom ** (highest - k) for k, terms in layers.items())
        total = sum(parts, context.constant(0))
        if len(total) > MAX_MONOMIALS:
            raise TooLarge
        return total

    claim, *kept = (Sign(change(p), relation) for p, relation in (problem.claim, *problem.constraints))
    term = problem.ring.term
    text = ", ".join(f"`{problem.ring.atoms[place]} == {term(top) / term(bottom)}`" for place, top in tops.items())
    return replace(problem, claim=claim, constraints=(*signs, *kept), used=problem.used + new), f"Substitute {text}."
