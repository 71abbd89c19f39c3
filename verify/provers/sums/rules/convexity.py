"""A function with a second derivative of one sign lies on one side of its tangents, and the other of its chords."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from .....spec.language.core.algebra import and_, eq, implies, not_, rewrite, substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.calculus import derivative, regularity
from .....spec.language.core.terms import Term
from ....kernel.proof import Proof
from ....toolkit.elementary import exp, log
from ....toolkit.mean_value import above_tangent
from ....toolkit.scope import Scope, Setting
from ....toolkit.sequents import assumed, conditional, hence, law
from ....toolkit.steps import instance, told
from .ledger import required
from .lemmas import Domain, Lemma, Prover, added_up, adding_up, lemma
from .scope import SumScope


@dataclass(frozen=True)
class Convex:
    """`value` is a convex function of `variable` on an interval. Only `convex` makes one."""

    variable: Term
    value: Term
    slope: Term
    interval: Term
    above_tangent: Callable[[Term, Term], Proof]  # at the first point, for the second, if both are in the interval

    def at(self, term: Term, point: Term) -> Term:
        return substitute(term, {self.variable: point})


@lru_cache(maxsize=256)
def derivatives(variable: Term, value: Term) -> tuple[Term, Term]:
    """The first two, where the function is smooth."""
    slope = derivative(value, variable)
    return slope, derivative(slope, variable)


def convex(scope: SumScope, variable: Term, value: Term, interval: Term, prover: Prover) -> Convex | None:
    """`variable` must be new, and `interval` a conjunction of bounds on it."""

    def as_exp(term: Term) -> Term | None:  # the rule for such a power has cases, so its slope would not be smooth
        return (
            exp(term.args[1] * log(term.args[0]))
            if term.op == "pow" and term.args[1].op != "num" and variable in term.free
            else None
        )

    value = rewrite(value, as_exp)
    slope, bend = derivatives(variable, value)
    smooth = regularity(value, [variable], smooth=True) + regularity(slope, [variable], smooth=True)
    premises = []
    for claim in dict.fromkeys((*smooth, bend >= 0)):
        if (proof := prover(scope.assuming(interval), rewrite(claim))) is None:
            return None
        premises.append(scope.implication(interval, hence(claim, proof)))
    centre, point = fresh("m"), fresh("x")
    ends = and_(*(substitute(interval, {variable: end}) for end in (centre, point)))

    @cache
    def general() -> Proof:
        facts = and_(*(fact for premise in premises for fact in premise.goal.assumptions))
        fixed = value.free | interval.free | facts.free

        def hints(_: Scope, claim: Term) -> list[Proof]:
            return [
                instance(premise, {variable: place})
                for place in sorted(claim.free - fixed, key=hash)
                for premise in premises
            ]

        plain = Scope([facts, ends], Setting(scope.context, hints))
        proof = conditional(required(above_tangent(plain, value, variable, centre, point)), ends)
        step = f"So `{value}` is convex in `{variable}` where `{interval}`: it is smooth, with that second derivative."
        return told(proof, "convexity", step)

    return Convex(variable, value, rewrite(slope), interval, lambda m, x: instance(general(), {centre: m, point: x}))


def tangent(domain: Domain, curve: Convex, summand: Term, weight: Term, moment: Term) -> Lemma:
    """Jensen's inequality, for `summand >= weight*curve(moment/weight)`: add up the tangent at the weighted mean."""
    _check_fixed(domain, curve)
    mass = domain.total(weight)
    mean, point = domain.total(moment) / mass, fresh("m")
    height, slope = curve.at(curve.value, point), curve.at(curve.slope, point)
    line = height * weight + slope * (moment - point * weight)
    fact, given = (
        mass * curve.at(curve.value, mean) <= domain.total(summand),
        and_(mass > 0, curve.at(curve.interval, mean)),
    )

    def derive(prover: Prover) -> Proof:
        ratio, is_inside = moment / weight, curve.at(curve.interval, point)
        scope = domain.scope.assuming(is_inside)
        rule = law(_weighted_tangent, weight, moment, point, height, slope, curve.at(curve.value, ratio), as_reals=True)
        convexity = assumed(is_inside), curve.above_tangent(point, ratio), rule
        each = _by_cases(
            scope,
            curve,
            weight,
            moment,
            curve.at(curve.interval, ratio),
            (line, summand),
            prover,
            convexity,
            above=False,
        )
        total = instance(
            domain.outer.implication(is_inside, adding_up(domain.loops, line <= summand, each)), {point: mean}
        )
        sides = curve.at(curve.value, mean), curve.at(curve.slope, mean), domain.total(summand)
        return hence(fact, assumed(given), total, law(_at_the_mean, mass, domain.total(moment), *sides, as_reals=True))

    def reason() -> str:
        tangent_line = f"By the tangent at `{point}`, `{line <= summand}`."
        return f"{tangent_line} Take `{point} = {mean}` and add up over {domain}. This is Jensen's inequality."

    return lemma(domain, fact, "tangent line", reason, derive, given)


def chord(domain: Domain, curve: Convex, summand: Term, weight: Term, moment: Term, ends: tuple[Term, Term]) -> Lemma:
    """For `summand <= weight*curve(moment/weight)` with that ratio between the ends: add up the chord."""
    _check_fixed(domain, curve, *ends)
    low, high = ends
    heights = [curve.at(curve.value, end) for end in ends]
    line = _chord(weight, moment, low, high, *heights)
    given = and_(low < high, *(curve.at(curve.interval, end) for end in ends))

    def derive(prover: Prover) -> Proof:
        ratio, scope = moment / weight, domain.scope.assuming(given)
        inside, height, slope = (
            and_(low <= ratio, ratio <= high),
            *(curve.at(f, ratio) for f in (curve.value, curve.slope)),
        )
        convexity = (
            assumed(given),
            hence(implies(and_(given, inside), curve.at(curve.interval, ratio))),
            *(curve.above_tangent(ratio, end) for end in ends),
            law(_below_chord, ratio, height, slope, low, high, *heights, as_reals=True),
            law(_weighted_chord, weight, moment, height, low, high, *heights, as_reals=True),
        )
        each = _by_cases(scope, curve, weight, moment, inside, (summand, line), prover, convexity, above=True)
        return adding_up(domain.loops, summand <= line, each)

    def reason() -> str:
        return f"By the chord from `{low}` to `{high}`, `{summand <= line}`. Add up over {domain}."

    return lemma(domain, added_up(domain, summand <= line), "chord", reason, derive, given)


def _weighted_tangent(weight: Term, moment: Term, point: Term, height: Term, slope: Term, value: Term) -> Term:
    above = height + slope * (moment / weight - point) <= value
    return implies(and_(weight > 0, above), height * weight + slope * (moment - point * weight) <= weight * value)


def _at_the_mean(mass: Term, moment: Term, height: Term, slope: Term, total: Term) -> Term:
    return implies(
        and_(mass > 0, height * mass + slope * (moment - moment / mass * mass) <= total), mass * height <= total
    )


def _chord(weight: Term, moment: Term, low: Term, high: Term, first: Term, last: Term) -> Term:
    return ((high * weight - moment) * first + (moment - low * weight) * last) / (high - low)


def _below_chord(point: Term, height: Term, slope: Term, low: Term, high: Term, first: Term, last: Term) -> Term:
    """What has a line through it that passes below two points, one on each side, is below their chord."""
    below = height + slope * (low - point) <= first, height + slope * (high - point) <= last
    return implies(
        and_(low <= point, point <= high, *below),
        (high - low) * height <= (high - point) * first + (point - low) * last,
    )


def _weighted_chord(weight: Term, moment: Term, height: Term, low: Term, high: Term, first: Term, last: Term) -> Term:
    below = (high - low) * height <= (high - moment / weight) * first + (moment / weight - low) * last
    return implies(
        and_(weight > 0, low < high, below), weight * height <= _chord(weight, moment, low, high, first, last)
    )


def _check_fixed(domain: Domain, curve: Convex, *others: Term) -> None:
    if any(map(domain.moves, (curve.value, curve.interval, *others))):
        raise ValueError("the curve depends on the index")


def _by_cases(
    scope: SumScope,
    curve: Convex,
    weight: Term,
    moment: Term,
    inside: Term,
    pair: tuple[Term, Term],
    prover: Prover,
    convexity: tuple[Proof, ...],
    *,
    above: bool,
) -> Proof:
    """Show `pair[0] <= pair[1]`. Where convexity speaks, it puts the weighted curve on the right side of the line."""
    weighted = weight * curve.at(curve.value, moment / weight)
    cases = [
        (and_(), weight >= 0),
        (and_(weight > 0, inside), pair[0] <= weighted if above else weighted <= pair[1]),
        (and_(weight > 0, not_(inside)), pair[0] <= pair[1]),
        (eq(weight, 0), pair[0] <= pair[1]),
    ]
    proofs = [
        scope.holds(not_(case)) or scope.implication(case, required(prover(scope.assuming(case), claim)))
        for case, claim in cases
    ]
    transitive = law(lambda a, b, c: implies(and_(a <= b, b <= c), a <= c), pair[0], weighted, pair[1])
    return hence(pair[0] <= pair[1], *proofs, *convexity, transitive)
