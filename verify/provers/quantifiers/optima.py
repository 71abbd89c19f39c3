"""Suprema and infima that are attained at a point with a short formula."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import isclose
from random import Random

from ....spec.language.core.algebra import and_, build, conjuncts, disjuncts, eq, fold, implies, ite, not_
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.functions import apply, exists, filled, forall, norm, parameter, signature, times
from ....spec.language.core.operators import domain
from ....spec.language.core.ranges import same_length
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.table import CannotTell, Undefined
from ....spec.language.core.terms import FALSE, ONE, TRUE, Term, make, subterms, variables
from ....spec.language.meaning.evaluate import Evaluator, Point, Value
from ....spec.language.meaning.exact.reals import to_float
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.instances import BOUNDS, said_at
from ...toolkit.scheduler import Context
from ...toolkit.steps import axiom, follows, told
from ...toolkit.unknowns import unused

_TRIAL_SIZE = 3
_TRIALS = 3
_DRAWS = 60


def natural_points(wanted: Term, source: Term) -> Iterator[Term]:
    """Points of a type, made from the variables of `source`: those at which the usual problems have their optima."""
    if wanted.kind == "bool":
        yield from (filled(wanted.shape, FALSE), filled(wanted.shape, TRUE))
        return
    yield filled(wanted.shape)
    alike = [x for x in variables(source) if x.kind == "real" and can_stand_for(x, wanted)]
    if len(wanted.shape) != 1 or wanted.kind != "real":
        yield from (filled(wanted.shape, ONE), *alike)
        return
    (length,), index = wanted.shape, unused([source])
    numbers = [x for x in variables(source) if x.kind == "real" and not x.shape]
    matrices = [x for x in variables(source) if len(x.shape) == 2 and all(same_length(n, length) for n in x.shape)]
    factors = [ONE, *numbers, *(1 / x for x in numbers)]
    yield times(1 / length, filled(wanted.shape, ONE))
    for y in alike:
        directions = [y, times(1 / norm(y), y), *(make("matmul", make("inv", a), y) for a in matrices)]
        for weight in (sign * factor for factor in factors for sign in (1, -1)):
            yield from (direction if weight is ONE else times(weight, direction) for direction in directions)
            tilted = build("exp", weight * make("index", y, index))
            yield fold("array", index, 0, length, tilted / fold("sum", index, 0, length, tilted))
        yield fold("array", index, 0, length, build("sign", entry := make("index", y, index)))
        for extreme in ("maximum", "minimum"):
            is_extreme = ite(eq(entry, fold(extreme, index, 0, length, entry)), 1, 0)
            yield fold("array", index, 0, length, is_extreme / fold("sum", index, 0, length, is_extreme))


def prove(goal: Goal, context: Context) -> Proof | None:
    """Find where an extreme in the goal is attained, and go on with its value."""
    extreme = next((x for x in _extremes_in(goal.conclusion) if not _is_known(x, goal)), None)
    if extreme is None:
        return None
    points = context.memo("best points")
    point = points[extreme] = points[extreme] if extreme in points else _best_point(extreme, goal)
    if point is None:
        return None
    (function, members), x = extreme.args, parameter(extreme.args[0])
    plain = tuple(fact for fact in goal.assumptions if not fact.has_functions)
    for best in (*_stated_values(extreme, context), apply(function, point)):
        is_best = forall(x, implies(apply(members, x), within(extreme, apply(function, x), best)))
        claims = [apply(members, point), eq(apply(function, point), best), is_best]
        if needs := context.prove_all([Goal(plain, claim) for claim in claims]):
            break
    else:
        return None
    attained = attained_at(goal, extreme, point, best, needs)
    rest = goal.assuming(attained.goal.conclusion, *claims[:2])
    claim = goal.conclusion
    if claim.op == "exists" and can_stand_for(point, signature(claim.args[0])[0]) and claim not in rest.assumptions:
        ending: Proof | None = follows(rest, said_at(claim, point))
    else:
        ending = context.prove(rest)
    if ending is None:
        return None
    return told(follows(goal, *needs[:2], attained, ending), "optimum", f"`{extreme}` is attained at `{point}`.")


def attained_at(goal: Goal, extreme: Term, point: Term, best: Term, needs: Sequence[Proof] = ()) -> Proof:
    """That the extreme is defined and is `best`: the point is in the set, has that value, and none does better."""
    is_occupied, is_bounded = domain_parts(extreme)
    steps = [
        *needs,
        *(said_at(claim, at) for claim, at in ((is_occupied, point), (is_bounded, best)) if claim.op == "exists"),
    ]
    facts = axiom("operator_facts", extreme)
    tightest = conjuncts(disjuncts(facts.goal.conclusion)[-1])[-1]
    steps += [facts, said_at(tightest, best), said_at(extreme, point)]
    return follows(goal.showing(and_(domain(extreme), eq(extreme, best))), *steps)


def _stated_values(extreme: Term, context: Context) -> list[Term]:
    """What the claim says that it equals, which is mostly simpler than the value at the point."""
    equations = (aim for aim in context.session.aims if aim.op == "eq" and extreme in aim.args)
    return [side for equation in equations for side in equation.args if not side.has_functions][:1]


def within(extreme: Term, value: Term, bound: Term) -> Term:
    return value <= bound if extreme.op == "supremum" else bound <= value


def domain_parts(extreme: Term) -> tuple[Term, Term]:
    x, bound = parameter(extreme.args[0]), fresh("b")
    is_member, value = apply(extreme.args[1], x), apply(extreme.args[0], x)
    return exists(x, is_member), exists(bound, forall(x, implies(is_member, within(extreme, value, bound))))


def _is_known(extreme: Term, goal: Goal) -> bool:
    return any(fact.op == "eq" and fact.args[0] is extreme for fact in goal.assumptions)


def _extremes_in(claim: Term) -> Iterator[Term]:
    """Those that it mentions, or the one that it says exists. Their bodies must be free of unknown functions."""
    found = [x for x in subterms(claim, into_binders=True) if x.op in BOUNDS and x.free <= claim.free]
    if claim.op == "exists" and not found and signature(claim.args[0])[0] is make("reals"):
        bound = fresh("b")
        if (everywhere := apply(claim.args[0], bound)).op == "forall":
            x = parameter(everywhere.args[0])
            *outside, last = disjuncts(apply(everywhere.args[0], x))
            if last.op == "le" and bound in last.args:
                is_upper = last.args[1] is bound
                value, is_member = last.args[0 if is_upper else 1], and_(*map(not_, outside))
                parts = close_function(x, value), close_function(x, is_member)
                found.append(make("supremum" if is_upper else "infimum", *parts))
    return (x for x in found if x.free <= claim.free and all(other.kind != "function" for other in x.free))


def _best_point(extreme: Term, goal: Goal) -> Term | None:
    """The natural point that is in the set and does best, at a few values of the variables."""
    function, members = extreme.args
    points = _trial_points(goal, extreme)
    sign, scores = 1 if extreme.op == "supremum" else -1, {}
    for candidate in natural_points(signature(function)[0], extreme):
        with suppress(CannotTell, Undefined):
            trials = [Evaluator(point, 5_000) for point in points]
            if trials and all(_may_hold(apply(members, candidate), trial) for trial in trials):
                scores[candidate] = round(sum(sign * to_float(x.value(apply(function, candidate))) for x in trials), 9)
    return max(scores, key=scores.__getitem__, default=None)


def _may_hold(condition: Term, evaluator: Evaluator) -> bool:
    """An equation between transcendental numbers is too dear to decide, so it is taken in floating point."""
    for part in conjuncts(condition):
        if part.op == "eq" and part.args[0].kind == "real" and not part.args[0].shape:
            if not isclose(*(to_float(evaluator.value(side)) for side in part.args), abs_tol=1e-9):
                return False
        elif not evaluator.value(part):
            return False
    return True


def _trial_points(goal: Goal, extreme: Term) -> list[Point]:
    random, unknowns = Random(0), sorted(extreme.free, key=lambda x: len(x.shape))
    facts = [fact for fact in goal.assumptions if fact.free <= extreme.free and not fact.has_functions]

    def draw(lengths: list[int]) -> Value:
        if len(lengths) == 2:  # diagonal and positive, since matrices here are mostly definite
            return tuple(
                tuple(Fraction(random.randint(1, 5) * (i == j)) for j in range(lengths[1])) for i in range(lengths[0])
            )
        return tuple(draw(lengths[1:]) for _ in range(lengths[0])) if lengths else Fraction(random.randint(-9, 15), 4)

    found: list[Point] = []
    for _ in range(_DRAWS):
        point: dict[str, Value] = {}
        with suppress(CannotTell, Undefined):
            for x in unknowns:
                is_count = x.kind == "int" and not x.shape
                point[x.name] = Fraction(_TRIAL_SIZE) if is_count else draw(Evaluator(point).lengths(x))
            found += [point] * all(map(Evaluator(point, 5_000).value, facts))
        if len(found) == _TRIALS:
            break
    return found
