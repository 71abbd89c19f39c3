"""Suprema, infima and existence in a claim without variables. Floats say where to look, from the innermost outward."""

from contextlib import suppress
from functools import reduce
from itertools import islice, product

from ....spec.language.core.algebra import and_, build, conjuncts, disjuncts, eq, implies, ite, not_
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply, forall, parameter, signature
from ....spec.language.core.operators import domain
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.table import CannotTell
from ....spec.language.core.terms import FALSE, Term, variables
from ....spec.language.meaning.evaluate import value_term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...search.closed_forms.estimates import Estimator
from ...search.closed_forms.guesses import deciding_point, exact
from ...search.closed_forms.numerics import UNDEFINED, Least, moved, probes
from ...toolkit.equations import Equation
from ...toolkit.instances import BOUNDS, at, said_at
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, by_solver
from ...toolkit.steps import axiom, follows, told
from . import asks_for_example
from .optima import domain_parts, within

_OTHERS = ("optimum", "closed extremes")  # they would only do the same again
_MOST_POINTS = 10
_MOST_TRIALS = 13


def prove(goal: Goal, context: Context) -> Proof | None:
    if goal.assumptions:
        proof = prove(Goal((), goal.conclusion), context)
        return proof and follows(goal, proof)
    scope, domains = Scope.of(goal, context), list[Proof]()

    def evaluated(inner: Scope, extreme: Term) -> Equation | None:
        if (found := _value(extreme, context)) is None:
            raise CannotTell(f"no value of `{extreme}` was proved")
        value, proof = found
        domains.extend([proof] * (not extreme.free))
        return Equation(extreme, value, inner.deduce(eq(extreme, value), proof))

    try:
        step = rewritten_where(scope, goal.conclusion, lambda part: part.op in BOUNDS, evaluated)
    except CannotTell as error:
        context.stuck(str(error))
        return None
    known = {fact for proof in domains for fact in conjuncts(proof.goal.conclusion)}
    parts = []
    for claim in (claim for claim in conjuncts(step.after) if claim not in known):
        proof = _by_example(claim, context) if asks_for_example(claim) else None
        if proof is None and claim is not goal.conclusion and claim is not FALSE:
            proof = context.prove(goal.showing(claim), without=_OTHERS[:1])
        if proof is None:
            return None
        parts.append(proof)
    whole = follows(goal, *domains, step.proof, *parts)
    return told(whole, "extremes", "Work out each supremum and infimum, and name a point for what must exist.")


def _by_example(claim: Term, context: Context) -> Proof | None:
    quantifier = claim.args[0] if claim.op == "not" else claim
    with suppress(CannotTell, *UNDEFINED):
        body = at(quantifier, point := deciding_point(quantifier, context.check))[1]
        proof = context.prove(Goal((), not_(body) if claim.op == "not" else body))
        return proof and follows(Goal((), claim), proof, said_at(quantifier, point))
    return None


def _value(extreme: Term, context: Context) -> tuple[Term, Proof] | None:
    """With a proof that the extreme is defined and has this value, whatever its free variables are."""
    try:
        points, limit = _places(extreme, context)
    except (CannotTell, *UNDEFINED):
        return None
    (function, members), x, level = extreme.args, parameter(extreme.args[0]), fresh("b")
    fixed, moving = ([point for point in points if bool(point.free) is moves] for moves in (False, True))
    if not fixed:
        return None

    def is_bound(bound: Term) -> Term:
        return forall(x, implies(apply(members, x), within(extreme, apply(function, x), bound)))

    best = "max" if extreme.op == "supremum" else "min"
    value = reduce(
        lambda others, point: ite(apply(members, point), build(best, others, apply(function, point)), others),
        moving,
        build(best, *(apply(function, point) for point in fixed)) if limit is None else limit,
    )
    is_tightest = forall(level, implies(is_bound(level), within(extreme, value, level)))
    claims = [*(apply(members, point) for point in fixed), is_bound(value), *[is_tightest] * (limit is not None)]
    if (needs := context.prove_all([Goal((), claim) for claim in claims], without=_OTHERS)) is None:
        return None
    facts = axiom("operator_facts", extreme)
    examples = zip(domain_parts(extreme), (fixed[0], value), strict=True)
    tightest = conjuncts(disjuncts(facts.goal.conclusion)[-1])[-1]
    steps = [*needs, *(said_at(claim, example) for claim, example in examples if claim.op == "exists"), facts]
    steps += [said_at(tightest, value), *(said_at(extreme, point) for point in points)]
    steps += [said_at(is_tightest, extreme)] if limit is not None else []
    goal = Goal((), and_(domain(extreme), eq(extreme, value)))
    if len(points) > 1:  # which of them is best is a matter of cases
        informed = goal.assuming(*(step.goal.formula for step in steps))
        if (cases := by_solver(informed, context)) is None:
            return None
        steps.append(cases)
    return value, follows(goal, *steps)


def _places(extreme: Term, context: Context) -> tuple[list[Term], Term | None]:
    """A few points, at one of which it always seems attained; or else a point of its set, and its value."""
    estimator, free = Estimator(is_careful=True, check=context.check), variables(extreme)
    search, is_member = estimator.optimum(extreme, {}), estimator.code(extreme.args[1])
    if not free:
        if (best := search()).is_attained:
            return [_exactly(best, extreme)], None
        inside = (x for x in estimator.points(extreme.args[0], {})() if is_member()(x) > 0)
        limit = value_term(exact(best.value * (1 if extreme.op == "infimum" else -1), 1e-5))
        return [value_term(exact(x)) for x in islice(inside, 1)], limit
    found: dict[Term, None] = {}
    alike = [x for x in free if can_stand_for(x, signature(extreme.args[0])[0])]
    trials = [probes(x.kind, estimator.shape(x, {})(), _MOST_TRIALS) for x in free]
    for values in islice(product(*trials), _MOST_TRIALS):
        for x, value in zip(free, values, strict=True):
            estimator.box(x)[0] = value
        if not (best := search()).is_attained:
            raise CannotTell("it is not attained")
        mirrored = {
            moved(value, value, flip): -x if flip else x
            for flip in (-2, 0)
            for x, value in zip(free, values, strict=True)
            if x in alike
        }
        found[_exactly(best, extreme)] = None
        found.update({mirrored[best.point]: None} if best.point in mirrored else {})
    if len(found) > _MOST_POINTS:
        raise CannotTell("it is attained at too many points")
    return list(found), None


def _exactly(best: Least, term: Term) -> Term:
    if signature(term.args[0])[0].kind == "bool":
        raise CannotTell("a truth value is no point")
    return value_term(exact(best.point, 1e-6))
