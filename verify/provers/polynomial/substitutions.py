"""Changes of variables that trade constraints for signs of new variables.

Every point that meets the old constraints is the image of one that meets the new, and polynomials are
multiplied only by denominators that are positive there. So the new problem implies the old.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...grounding import TooLarge
from ...polynomials import Polynomial
from .problems import MAX_MONOMIALS, Argument, Problem, Sign, variables_of

Change = tuple[Problem, str]

_MAX_CHANGES = 40


def coefficients_in(polynomial: Polynomial, place: int) -> list[Polynomial]:
    """The coefficients of the powers of one variable, lowest first."""
    context, found = polynomial.context(), []
    generator = context.gen(place)
    while not polynomial.is_zero():
        polynomial, rest = divmod(polynomial, generator)
        found.append(rest)
    return found or [polynomial]


def simplified(problem: Problem, check: Callable[[], None], *, rational: bool) -> tuple[Problem, Argument]:
    """As near to an orthant as the changes get. Without `rational`, none raises the degree to map a box."""
    best: tuple[Problem, Argument] | None = None
    for simple_first in (True, False):
        current, steps = tidied(problem), []
        for _ in range(_MAX_CHANGES):
            check()
            if (change := next(_changes(current, rational, simple_first), None)) is None:
                break
            current = tidied(change[0])
            steps.append(change[1])
        if best is None or len(current.binding) < len(best[0].binding):
            best = current, Argument(tuple(steps))
        if not any(sign.polynomial.total_degree() == 1 for sign in current.binding):
            break
    return best or (problem, Argument())


def tidied(problem: Problem) -> Problem:
    """Cancel positive factors, and drop constraints that say nothing new or nothing about the claim."""
    signs: dict[tuple[str, str], Sign] = {}
    for polynomial, relation in problem.constraints:
        if polynomial.is_zero() or polynomial.is_constant():
            continue
        pieces = [Sign(polynomial, relation)]
        if polynomial.total_degree() > 1 and len(polynomial) < 200:
            pieces = _without_positive_factors(problem, polynomial, relation)
        for piece in pieces:
            sign = Sign(piece.polynomial / abs(piece.polynomial.leading_coefficient()), piece.relation)
            signs[sign.key] = sign
    kept = [
        sign
        for (text, relation), sign in signs.items()
        if relation != ">=" or ((text, ">") not in signs and (_is_variable(sign) or not problem.is_evident(sign[0])))
    ]
    for place, degree, equation in root_equations(problem):
        users = [problem.claim, *(sign for sign in kept if sign.relation == "==" or not _is_variable(sign))]
        if (
            sum(sign.polynomial.degrees()[place] > 0 for sign in users) == 1
            and not problem.claim[0].degrees()[place] > 0
        ):
            kept = [sign for sign in kept if sign.polynomial.degrees()[place] <= 0]
            low, *_, high = coefficients_in(equation, place)
            kept += [Sign(-low, ">=")] if problem.is_evident(high) and not problem.is_evident(-low) and degree else []
    reached, count = set(variables_of(problem.claim.polynomial)), -1
    while count != len(reached):
        count = len(reached)
        reached.update(*(own for sign in kept if reached & (own := set(variables_of(sign.polynomial)))))
    return replace(problem, constraints=tuple(x for x in kept if reached.issuperset(variables_of(x.polynomial))))


def _without_positive_factors(problem: Problem, polynomial: Polynomial, relation: str) -> list[Sign]:
    """Consequences of a constraint that are as strong together."""
    rest, more = polynomial, []
    for factor, power in polynomial.factor()[1]:
        for oriented in (factor, -factor):
            if problem.is_evident(oriented, ">=" if relation == ">" else ">") and oriented != polynomial:
                rest /= oriented**power
                more += [Sign(oriented, ">")] if relation == ">" else []
    return more if rest.is_constant() else [Sign(rest, relation), *more]


def _is_variable(sign: Sign) -> bool:
    return len(sign.polynomial) == 1 and sign.polynomial.total_degree() == 1


def root_equations(problem: Problem) -> Iterator[tuple[int, int, Polynomial]]:
    """Equations `a*r**k + b == 0` with `a > 0` and `r >= 0`, as the place of `r`, `k` and the left side."""
    for equation in reversed(problem.equations):
        for place in reversed(variables_of(equation)):
            parts = coefficients_in(equation, place)
            if place in problem.nonnegative and len(parts) > 2 and all(part.is_zero() for part in parts[1:-1]):
                sign = next((sign for sign in (1, -1) if problem.is_evident(sign * parts[-1], ">")), None)
                if sign is not None:
                    yield place, len(parts) - 1, sign * equation
                    break


def _changes(problem: Problem, rational: bool, simple_first: bool) -> Iterator[Change]:
    binding = sorted(problem.binding, key=lambda sign: (sign.polynomial.total_degree(), len(sign.polynomial)))
    linear = [sign for sign in binding if sign.relation != "==" and sign.polynomial.total_degree() == 1]
    equations = [sign for sign in binding if sign.relation == "=="]
    inequalities = [sign for sign in binding if sign.relation != "=="]
    if not simple_first:
        yield from (change for sign in linear[::-1] for change in _pivots(problem, sign, anywhere=True))
    yield from (change for sign in linear for change in _pivots(problem, sign))
    yield from (change for sign in equations for change in _solved(problem, sign, lossless=True))
    if rational:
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
        is_original = problem.ring.atoms[place].op == "var" and place < min(problem.used, _originals(problem))
        if place not in problem.nonnegative or (direction > 0 and problem.is_evident(-b)) or (anywhere and is_original):
            slack = problem.generator(problem.used)
            changed = _substituted(problem, {place: direction * (slack - b)}, a, [Sign(slack, sign.relation)], 1)
            yield changed[0], f"{changed[1][:-1]}, where `{problem.formula(Sign(slack, sign.relation))}`."


def _originals(problem: Problem) -> int:
    return (len(problem.ring.atoms) - 2) // 4


def _solved(problem: Problem, sign: Sign, *, lossless: bool, rational: bool = True) -> Iterator[Change]:
    """Solve an equation for a variable. It is lossless if that leaves no new constraint."""
    for place, a, b, direction in _linear_places(problem, sign):
        is_free = place not in problem.nonnegative or problem.is_evident(-direction * b)
        is_root = any(place in variables_of(e) and e != sign[0] and -e != sign[0] for *_, e in root_equations(problem))
        is_mild = a.is_constant() and b.total_degree() <= 1
        if (
            (is_free and a.is_constant())
            if lossless
            else (is_free or is_mild or (rational and not is_root and _few_roots(problem, sign)))
        ):
            yield _substituted(problem, {place: -direction * b}, a, [], 0)


def _few_roots(problem: Problem, sign: Sign) -> bool:
    """Whether the equation is not the definition of a root, which is better removed by squaring."""
    return not any(equation in (sign[0], -sign[0]) for *_, equation in root_equations(problem))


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
    if is_normalisation and len(problem.equations) == 1 and _originals(problem) > max(variables_of(polynomial)):
        unit = problem.generator(problem.used)
        claim, *signs = (Sign(homogeneous(p, problem.used), r) for p, r in (problem.claim, *problem.constraints))
        step = f"Make everything homogeneous, with `{problem.ring.term(unit)}` in place of 1."
        yield Problem(problem.ring, claim, (*signs, Sign(unit, ">")), problem.used + 1), step


def homogeneous(polynomial: Polynomial, place: int) -> Polynomial:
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
    return Problem(problem.ring, claim, (*signs, *kept), problem.used + new), f"Substitute {text}."
