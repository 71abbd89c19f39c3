"""A function with a second derivative of one sign lies on one side of its tangents, and the other of its chords."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from .....spec.language.core.algebra import and_, conjuncts, eq, not_, substitute, swap
from .....spec.language.core.binders import close_diff, fresh
from .....spec.language.core.ranges import Ranges
from .....spec.language.core.terms import Term
from .....spec.language.core.totality import Totality
from ....kernel.proof import Proof
from ....toolkit.samples import unknowns
from ....toolkit.steps import gap
from .lemmas import Domain, Lemma, Prover, added_up, lemma
from .scope import Scope


@dataclass(frozen=True)
class Convex:
    """`value` is a convex function of `variable` on an interval. Only `convex` makes one."""

    variable: Term
    value: Term
    slope: Term
    interval: Term
    proof: Proof

    def at(self, term: Term, point: Term) -> Term:
        return substitute(term, {self.variable: point})


@lru_cache(maxsize=256)
def derivatives(variable: Term, value: Term) -> tuple[Term, Term, Term]:
    """The first two derivatives, and the condition that they exist."""
    # Entries and folds are mere constants here, whose own guards do not matter.
    names = {part: fresh("c", part.kind) for part in unknowns(value) if variable not in part.free and part.op != "var"}
    first = close_diff(variable, variable, swap(value, names))
    second, totality = close_diff(variable, variable, first), Totality(Ranges())
    back = {name: part for part, name in names.items()}
    slope, bend, smooth = (
        substitute(term, back) for term in (totality.total(first), totality.total(second), totality.defined(second))
    )
    return slope, bend, smooth


def convex(scope: Scope, variable: Term, value: Term, interval: Term, prover: Prover) -> Convex | None:
    """`variable` must be new, and `interval` a conjunction of bounds on it."""
    for bound in conjuncts(interval):
        if bound.op not in ("lt", "le") or [side for side in bound.args if variable in side.free] != [variable]:
            raise ValueError("this is not an interval")
    if variable.kind != "real" or any(variable in fact.free for fact in scope.facts):
        raise ValueError("the variable is not new")
    slope, bend, smooth = derivatives(variable, value)
    inner, premises = scope.assuming(interval), []
    for claim in (*conjuncts(smooth), bend >= 0):
        if (proof := prover(inner, claim)) is None:
            return None
        premises.append(proof)
    step = f"So `{value}` is convex in `{variable}` where `{interval}`: it is smooth, with that second derivative."
    return Convex(variable, value, slope, interval, gap(inner.goal(bend >= 0), "convexity", (step,), tuple(premises)))


def tangent(domain: Domain, curve: Convex, summand: Term, weight: Term, moment: Term) -> Lemma:
    """Jensen's inequality, for `summand >= weight*curve(moment/weight)`: add up the tangent at the weighted mean."""
    _check_fixed(domain, curve)
    mass = domain.total(weight)
    mean, point = domain.total(moment) / mass, fresh("m")
    height, slope = curve.at(curve.value, point), curve.at(curve.slope, point)
    line = height * weight + slope * (moment - point * weight)

    def premises(prover: Prover) -> Sequence[Proof | None]:
        scope = domain.scope.assuming(curve.at(curve.interval, point))
        inside = curve.at(curve.interval, moment / weight)
        return [curve.proof, *_by_cases(scope, curve, weight, moment, inside, (line, summand), prover, above=False)]

    def reason() -> str:
        tangent_line = f"By the tangent at `{point}`, `{line <= summand}`."
        return f"{tangent_line} Take `{point} = {mean}` and add up over {domain}. This is Jensen's inequality."

    fact = mass * curve.at(curve.value, mean) <= domain.total(summand)
    return lemma(domain, fact, "tangent line", reason, premises, and_(mass > 0, curve.at(curve.interval, mean)))


def chord(domain: Domain, curve: Convex, summand: Term, weight: Term, moment: Term, ends: tuple[Term, Term]) -> Lemma:
    """For `summand <= weight*curve(moment/weight)` with that ratio between the ends: add up the chord."""
    _check_fixed(domain, curve, *ends)
    low, high = ends
    line = (high * weight - moment) * curve.at(curve.value, low) + (moment - low * weight) * curve.at(curve.value, high)
    line = line / (high - low)
    given = and_(low < high, *(curve.at(curve.interval, end) for end in ends))

    def premises(prover: Prover) -> Sequence[Proof | None]:
        inside, scope = and_(low <= moment / weight, moment / weight <= high), domain.scope.assuming(given)
        return [curve.proof, *_by_cases(scope, curve, weight, moment, inside, (summand, line), prover, above=True)]

    def reason() -> str:
        return f"By the chord from `{low}` to `{high}`, `{summand <= line}`. Add up over {domain}."

    return lemma(domain, added_up(domain, summand <= line), "chord", reason, premises, given)


def _check_fixed(domain: Domain, curve: Convex, *others: Term) -> None:
    if any(map(domain.moves, (curve.value, curve.interval, *others))):
        raise ValueError("the curve depends on the index")


def _by_cases(
    scope: Scope,
    curve: Convex,
    weight: Term,
    moment: Term,
    inside: Term,
    pair: tuple[Term, Term],
    prover: Prover,
    *,
    above: bool,
) -> list[Proof | None]:
    """Show `pair[0] <= pair[1]`. Where convexity speaks, it puts the weighted curve on the right side of the line."""
    weighted = weight * curve.at(curve.value, moment / weight)
    cases = [
        (and_(), weight >= 0),
        (and_(weight > 0, inside), pair[0] <= weighted if above else weighted <= pair[1]),
        (and_(weight > 0, not_(inside)), pair[0] <= pair[1]),
        (eq(weight, 0), pair[0] <= pair[1]),
    ]
    proofs: list[Proof | None] = []
    for case, claim in cases:
        if scope.holds(not_(case)):
            proofs.append(prover(scope, not_(case)))
        else:
            proofs.append(prover(scope.assuming(case), claim))
        if proofs[-1] is None:
            break
    return proofs
