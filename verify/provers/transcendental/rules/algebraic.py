"""Rules that trade the sign of one term for the signs of others, with no calculus."""

from collections.abc import Callable, Iterable, Iterator

from .....spec.language.core.algebra import add, and_, build, eq, implies, mul, ne, substitute, swap
from .....spec.language.core.terms import PI, ZERO, Term
from ....kernel.proof import Proof
from ....toolkit.elementary import alike, log
from ....toolkit.sequents import law
from ....toolkit.steps import instance
from ....toolkit.unknowns import unused
from ..angles import sign_of_sine
from ..balls import constant
from ..forms.equivalents import LogSum
from ..forms.normal import Normaliser
from ..forms.quotients import Quotient, product
from ..parts import applications, margin, positive, root_degree
from ..region import Region
from .bounds import order_of_logarithms
from .steps import Step, Subgoal


def by_factors(normaliser: Normaliser, claim: Term, quotient: Quotient) -> Step | None:
    """The sign of a product. Once one factor has its sign, the others matter only where it is not zero.

    The quotient is the one that the normaliser found for the margin of the claim.
    """
    region, difference, strict = normaliser.region, margin(claim), claim.op == "lt"
    if quotient.top.is_zero():
        step = Step("elementary identity", "The two sides are equal.")
        return None if strict else step._replace(derive=lambda: [normaliser.same_sign(difference, ZERO, strict)])
    content, factors = quotient.factors
    whole_sign = sign = 1 if content > 0 else -1
    goals: list[Subgoal] = [(region, ne(x, 0)) for x, power in factors if strict and power > 0 and power % 2 == 0]
    signs = {factor: region.samples.signs(factor) for factor, _ in factors}
    odd = [(factor, strict and power > 0) for factor, power in factors if power % 2]
    odd.sort(key=lambda pair: (len(signs[pair[0]]) == 2, _difficulty(pair[0], region)))
    if not odd and sign < 0:
        return None
    peeled = []  # each factor, and the product of those after it
    for number, (factor, needs_strict) in enumerate(odd, 1):
        rest = mul(sign, *(other for other, _ in odd[number:]))
        if number == len(odd):
            goals.append((region, positive(add(sign * factor), needs_strict)))
        elif len(signs[factor]) == 2:
            goals += [(region, ne(factor, 0))] * needs_strict
            goals += [(region.assuming(add(s * factor) > 0), positive(s * rest, strict)) for s in (1, -1)]
            peeled += [(factor, rest), (-factor, -rest)]
            break
        else:
            own = -1 if signs[factor] == {-1} else 1
            sign, signed = sign * own, add(own * factor)
            goals.append((region, positive(signed, needs_strict)))
            peeled.append((signed, own * rest))
            if not applications(factor) and not region.evident(signed > 0):
                region = region.assuming(signed > 0)

    def derive(*_: Proof) -> Iterator[Proof]:
        value = mul(whole_sign, *(factor for factor, _ in odd))
        yield from (_sign_of_product(strict, factor, rest) for factor, rest in peeled)
        for factor, power in factors:
            if power < 0 and strict:
                yield normaliser.conditions.implied(ne(factor, 0), normaliser.expand(difference).after)
            if power // 2:
                yield _sign_with_square(strict, value, factor, power // 2)
                value *= product([(factor, power // 2 * 2)])
        yield normaliser.same_sign(difference, abs(content) * value, strict)

    if len(factors) == 1:
        return Step("elementary normal form", "Put the difference of the two sides in normal form.", goals, derive)
    return Step("signs of factors", f"The difference of the two sides is `{quotient.factored}`.", goals, derive)


def _sign_of_product(strict: bool, first: Term, second: Term) -> Proof:
    def statement(a: Term, b: Term) -> Term:
        signs = implies(and_(a > 0, positive(b, strict)), positive(a * b, strict))
        return signs if strict else and_(signs, implies(eq(a, 0), a * b >= 0))

    return law(statement, first, second)


def _sign_with_square(strict: bool, value: Term, base: Term, power: int) -> Proof:
    def statement(a: Term, b: Term) -> Term:
        given = and_(a > 0, ne(b, 0)) if strict else a >= 0
        return implies(given, positive(a * (b if power > 0 else 1 / b) ** (2 * abs(power)), strict))

    return law(statement, value, base)


def _difficulty(factor: Term, region: Region) -> tuple[bool, int, int]:
    is_plain = region.evident(factor > 0) or region.evident(factor < 0)
    return not is_plain, len(applications(factor)), factor.size


def by_logarithms(region: Region, claim: Term, left: Term, right: Term) -> Step | None:
    """`left - right` has the sign of `log(left) - log(right)`, or is positive because `right` is not."""
    strict = claim.op == "lt"
    inner = region if region.holds(right > 0, deep=False) is not None else region.assuming(right > 0)
    goals = [(region, left > 0), (inner, positive(log(left) - log(right), strict))]

    def laws() -> Iterator[Proof]:
        yield order_of_logarithms(left, right)
        yield law(lambda a, b: implies(and_(a > 0, b <= 0), positive(a - b, strict)), left, right)

    step = Step("logarithms", f"Compare the logarithms of `{left}` and `{right}`.", goals)
    return _written_as(region, claim, left - right, step, laws)


def by_powers(region: Region, claim: Term, left: Term, right: Term, degree: int) -> Step | None:
    """If `left` is at least zero, then `right` is negative or the two are in the order of their powers."""
    strict = claim.op == "lt"
    inner = region if region.holds(right >= 0, deep=False) is not None else region.assuming(right >= 0)
    goals = [(region, left >= 0), (inner, positive(left**degree - right**degree, strict))]

    def statement(a: Term, b: Term) -> Term:
        return implies(and_(a >= 0, implies(b >= 0, positive(a**degree - b**degree, strict))), positive(a - b, strict))

    step = Step("powers", f"Raise `{left}` and `{right}` to the power {degree}.", goals)
    return _written_as(region, claim, left - right, step, lambda: [law(statement, left, right)])


def by_radicand(region: Region, claim: Term) -> Step | None:
    """A root has the sign of its radicand."""
    root, strict = margin(claim), claim.op == "lt"
    if not root_degree(root):
        return None
    x, *power = root.args
    sign = law(lambda u: implies(positive(u, strict), positive(build(root.op, u, *power), strict)), x)
    return Step("powers", "A root has the sign of its radicand.", [(region, positive(x, strict))], premises=[sign])


def by_replacing(region: Region, claim: Term, part: Term, bound: Term) -> Step:
    """Prove the claim with `bound` for `part`, and that this only makes it harder."""
    harder, strict = swap(margin(claim), {part: bound}), claim.op == "lt"
    goals = [(region, positive(harder, strict)), (region, harder <= margin(claim))]

    def derive(*_: Proof) -> list[Proof]:
        return [
            law(lambda a, b: implies(and_(positive(a, strict), a <= b), positive(b, strict)), harder, margin(claim))
        ]

    return Step("replacement", f"Bound `{part}` by `{bound}`.", goals, derive)


def same_angle(region: Region, claim: Term) -> Step:
    """Two angles less than pi apart are equal if the sine of their difference is zero."""
    difference = margin(claim)
    goals = [(region, eq(build("sin", difference), 0)), (region, difference < PI), (region, difference > -PI)]
    sentence = "The difference of the two sides is small, and its sine is zero."
    return Step("angles", sentence, goals, lambda *_: [sign_of_sine(difference)])


def without_logarithms(region: Region, claim: Term, gathered: LogSum) -> Step | None:
    """`weight*(log(above) - log(below))` has the sign of `weight*(above - below)`."""
    (weight, above, below), strict = gathered[:3], claim.op == "lt"
    goals = [(region, above > 0), (region, below > 0), (region, positive(weight * (above - below), strict))]

    def statement(w: Term, a: Term, b: Term) -> Term:
        given = and_(eq(a > 0, b > 0), eq(a < 0, b < 0), positive(w * a, strict))
        return implies(given, positive(w * b, strict))

    def laws() -> list[Proof]:
        return [order_of_logarithms(above, below), law(statement, weight, above - below, log(above) - log(below))]

    step = Step("logarithms", f"The logarithm increases, so compare `{above}` and `{below}`.", goals)
    return _written_as(region, claim, weight * (log(above) - log(below)), step, laws)


def changed_variable(region: Region, claim: Term, x: Term, t: Term, y: Term, how: str) -> Step:
    """Write x with a new variable t and another term y, in a way that reaches every value of x."""
    value, inverse = {"sum": (t + y, x - y), "product": (t * y, x / y), "quotient": (t / y, x * y)}[how]
    facts = [substitute(fact, {x: value}) for fact in region.facts]
    changed = region.workspace.region(facts, [t, *(other for other in region.variables if other is not x)])
    goals = [(region, ne(y, 0))] * (how != "sum") + [(changed, substitute(claim, {x: value}))]

    def derive(*proofs: Proof) -> Iterator[Proof]:
        back = substitute(value, {t: inverse})
        yield instance(proofs[-1], {t: inverse})
        yield region.deduce(eq(back, x), *proofs[:-1])
        yield alike(lambda u: substitute(region.goal(claim).formula, {x: u}), back, x)

    return Step("change of variable", f"Write `{x}` as `{value}`.", goals, derive)


def by_reciprocal(region: Region, claim: Term, x: Term, edge: Term, side: int) -> Step:
    """x lies beyond zero and a constant edge, on that side. Writing it as 1/t makes its tail an end at zero."""
    t, is_strict = unused(region.variables, "t", "real"), bool(region.holds(side * x > side * edge, deep=False))
    is_bounded = bool(side * constant(edge) > 0)

    def outside(u: Term, c: Term) -> Term:
        return and_(side * c > 0, positive(side * (u - c), is_strict)) if is_bounded else side * u > 0

    def inside(u: Term, c: Term) -> Term:
        return and_(side * u > 0, positive(side * (1 / c - u), is_strict)) if is_bounded else side * u > 0

    def statement(u: Term, c: Term) -> Term:
        return implies(outside(u, c), inside(1 / u, c))

    changed = region.workspace.region([inside(t, edge)], [t])
    goals = [(region, outside(x, edge)), (changed, substitute(claim, {x: 1 / t}))]
    return Step(
        "change of variable",
        f"Write `{x}` as `{1 / t}`.",
        goals,
        lambda *proofs: [law(statement, x, edge), instance(proofs[-1], {t: 1 / x})],
    )


def by_monotonicity(region: Region, claim: Term, x: Term, moved: Term) -> Step | None:
    """The two sides are one function at x and at `moved`: compare it at x and at any point on that side."""
    t = unused(region.variables, "t", "real")
    for number, side in enumerate(claim.args):
        if add(substitute(side, {x: moved}) - claim.args[1 - number]) is ZERO:
            general = substitute(side, {x: t})
            order = [x < t, t <= moved] if region.evident(x < moved) else [moved <= t, t < x]
            goals = [(region, substitute(and_(*order), {t: moved}))]
            sides = (side, general) if number == 0 else (general, side)
            goals.append((region.assuming(*order), build(claim.op, *sides)))
            sentence = f"It is the case `{t} == {moved}` of what follows."
            return Step("generalisation", sentence, goals, lambda _, proof: [instance(proof, {t: moved})])
    return None


def less_assumption(region: Region, claim: Term, fact: Term, multiple: Term) -> Step:
    """It is enough that the claim holds by a multiple of the margin of an assumed inequality."""
    strict = claim.op == "lt"
    inherits = strict and fact.op == "lt"  # its strictness from the assumption
    stronger = positive(margin(claim) - multiple * margin(fact), strict and not inherits)
    goals = [(region, fact), (region, positive(multiple, inherits)), (region.without(fact), stronger)]

    def statement(wanted: Term, k: Term, given: Term) -> Term:
        signs = positive(given, fact.op == "lt"), positive(k, inherits)
        return implies(and_(*signs, positive(wanted - k * given, strict and not inherits)), positive(wanted, strict))

    sentence = f"Subtract `{multiple}` times `{fact}`."
    return Step("multiplier", sentence, goals, lambda *_: [law(statement, margin(claim), multiple, margin(fact))])


def _written_as(
    region: Region, claim: Term, value: Term, step: Step, laws: Callable[[], Iterable[Proof]]
) -> Step | None:
    """The step, whose subgoals and laws give the sign of `value`, if that is the margin of the claim."""
    normaliser, difference = Normaliser(region), margin(claim) - value
    if not normaliser.is_zero(difference):
        return None

    def derive(*_: Proof) -> Iterator[Proof]:
        yield normaliser.equality(difference, ZERO)
        yield alike(lambda u: positive(u, claim.op == "lt"), margin(claim), value)
        yield from laws()

    return step._replace(derive=derive)
