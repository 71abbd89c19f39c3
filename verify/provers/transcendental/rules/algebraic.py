"""Rules that trade the sign of one term for the signs of others, with no calculus."""

from .....spec.language.core.algebra import add, and_, build, eq, mul, ne, substitute, swap
from .....spec.language.core.terms import PI, ZERO, Term
from ..forms.equivalents import LogSum
from ..forms.normal import Normaliser
from ..forms.quotients import Quotient
from ..region import Region
from ..vocabulary import applications, log, margin, positive, root_degree, unused
from .steps import Step, Subgoal


def by_factors(normaliser: Normaliser, quotient: Quotient, strict: bool) -> Step | None:
    """The sign of a product. Once one factor has its sign, the others matter only where it is not zero."""
    region = normaliser.region
    if quotient.top.is_zero():
        return None if strict else Step("elementary identity", "The two sides are equal.", (), normaliser.premises)
    content, factors = quotient.factors
    sign = 1 if content > 0 else -1
    goals: list[Subgoal] = [(region, ne(x, 0)) for x, power in factors if strict and power > 0 and power % 2 == 0]
    signs = {factor: region.samples.signs(factor) for factor, _ in factors}
    odd = [(factor, strict and power > 0) for factor, power in factors if power % 2]
    odd.sort(key=lambda pair: (len(signs[pair[0]]) == 2, _difficulty(pair[0], region)))
    if not odd and sign < 0:
        return None
    for number, (factor, needs_strict) in enumerate(odd, 1):
        if number == len(odd):
            goals.append((region, positive(add(sign * factor), needs_strict)))
        elif len(signs[factor]) == 2:
            rest = mul(sign, *(other for other, _ in odd[number:]))
            goals += [(region, ne(factor, 0))] * needs_strict
            goals += [(region.assuming(add(s * factor) > 0), positive(s * rest, strict)) for s in (1, -1)]
            break
        else:
            own = -1 if signs[factor] == {-1} else 1
            sign, signed = sign * own, add(own * factor)
            goals.append((region, positive(signed, needs_strict)))
            if not applications(factor) and not region.is_evident(signed > 0):
                region = region.assuming(signed > 0)
    sentence = f"The difference of the two sides is `{quotient.factored}`."
    if len(factors) == 1:
        sentence = "Put the difference of the two sides in normal form."
    return Step("signs of factors" if factors[1:] else "elementary normal form", sentence, goals, normaliser.premises)


def _difficulty(factor: Term, region: Region) -> tuple[bool, int, int]:
    is_plain = region.is_evident(factor > 0) or region.is_evident(factor < 0)
    return not is_plain, len(applications(factor)), factor.size


def by_logarithms(region: Region, claim: Term, left: Term, right: Term) -> Step | None:
    """`left - right` has the sign of `log(left) - log(right)`, or is positive because `right` is not."""
    normaliser = Normaliser(region)
    if not _is_zero(margin(claim) - (left - right), normaliser):
        return None
    inner = region if region.holds(right > 0, deep=False) is not None else region.assuming(right > 0)
    goals = [(region, left > 0), (inner, positive(log(left) - log(right), claim.op == "lt"))]
    return Step("logarithms", f"Compare the logarithms of `{left}` and `{right}`.", goals, normaliser.premises)


def by_powers(region: Region, claim: Term, left: Term, right: Term, degree: int) -> Step | None:
    """If `left` is at least zero, then `right` is negative or the two are in the order of their powers."""
    normaliser = Normaliser(region)
    if not _is_zero(margin(claim) - (left - right), normaliser):
        return None
    inner = region if region.holds(right >= 0, deep=False) is not None else region.assuming(right >= 0)
    goals = [(region, left >= 0), (inner, positive(left**degree - right**degree, claim.op == "lt"))]
    return Step("powers", f"Raise `{left}` and `{right}` to the power {degree}.", goals, normaliser.premises)


def by_radicand(region: Region, claim: Term) -> Step | None:
    """A root has the sign of its radicand."""
    root = margin(claim)
    if not root_degree(root):
        return None
    return Step("powers", "A root has the sign of its radicand.", [(region, positive(root.args[0], claim.op == "lt"))])


def by_replacing(region: Region, claim: Term, part: Term, bound: Term) -> Step:
    """Prove the claim with `bound` for `part`, and that this only makes it harder."""
    harder = swap(margin(claim), {part: bound})
    goals = [(region, positive(harder, claim.op == "lt")), (region, harder <= margin(claim))]
    return Step("replacement", f"Bound `{part}` by `{bound}`.", goals)


def same_angle(region: Region, claim: Term) -> Step:
    """Two angles less than pi apart are equal if the sine of their difference is zero."""
    difference = margin(claim)
    goals = [(region, eq(build("sin", difference), 0)), (region, difference < PI), (region, difference > -PI)]
    return Step("angles", "The difference of the two sides is small, and its sine is zero.", goals)


def without_logarithms(region: Region, claim: Term, gathered: LogSum) -> Step | None:
    """`weight*(log(above) - log(below))` has the sign of `weight*(above - below)`."""
    weight, above, below = gathered[:3]
    normaliser = Normaliser(region)
    if not _is_zero(margin(claim) - weight * (log(above) - log(below)), normaliser):
        return None
    goals = [(region, above > 0), (region, below > 0), (region, positive(weight * (above - below), claim.op == "lt"))]
    return Step(
        "logarithms", f"The logarithm increases, so compare `{above}` and `{below}`.", goals, normaliser.premises
    )


def changed_variable(region: Region, claim: Term, x: Term, t: Term, y: Term, how: str) -> Step:
    """Write x with a new variable t and another term y, in a way that reaches every value of x."""
    value = {"sum": t + y, "product": t * y, "quotient": t / y}[how]
    facts = [substitute(fact, {x: value}) for fact in region.assumptions]
    changed = region.workspace.region(facts, [t, *(other for other in region.variables if other is not x)])
    goals = [(region, ne(y, 0))] * (how != "sum") + [(changed, substitute(claim, {x: value}))]
    return Step("change of variable", f"Write `{x}` as `{value}`.", goals)


def by_monotonicity(region: Region, claim: Term, x: Term, moved: Term) -> Step | None:
    """The two sides are one function at x and at `moved`: compare it at x and at any point on that side."""
    t = unused("t", region.variables)
    for number, side in enumerate(claim.args):
        if add(substitute(side, {x: moved}) - claim.args[1 - number]) is ZERO:
            general = substitute(side, {x: t})
            order = [x < t, t <= moved] if region.is_evident(x < moved) else [moved <= t, t < x]
            goals = [(region, substitute(and_(*order), {t: moved}))]
            sides = (side, general) if number == 0 else (general, side)
            goals.append((region.assuming(*order), build(claim.op, *sides)))
            return Step("generalisation", f"It is the case `{t} == {moved}` of what follows.", goals)
    return None


def less_assumption(region: Region, claim: Term, fact: Term, multiple: Term) -> Step:
    """It is enough that the claim holds by a multiple of the margin of an assumed inequality."""
    inherits = claim.op == fact.op == "lt"  # its strictness from the assumption
    stronger = positive(margin(claim) - multiple * margin(fact), claim.op == "lt" and not inherits)
    goals = [(region, fact), (region, positive(multiple, inherits)), (region.without(fact), stronger)]
    return Step("multiplier", f"Subtract `{multiple}` times `{fact}`.", goals)


def _is_zero(term: Term, normaliser: Normaliser) -> bool:
    quotient = normaliser.quotient(term)
    return quotient is not None and bool(quotient.top.is_zero())
