"""Put its value for each integral, limit and series of a formula, and go on with the rest."""

from collections.abc import Sequence
from contextlib import suppress

from ....spec.language.core.algebra import conjuncts, eq, not_
from ....spec.language.core.intervals import tends_to
from ....spec.language.core.terms import FALSE, TRUE, Term, make, subterms
from ...kernel.errors import Rejected
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.written_out import written_out
from ...toolkit.equations import Equation, Rule, chained, equal, unchanged
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting, remembered
from ...toolkit.sequents import equivalent
from ...toolkit.steps import axiom, follows, told
from . import CLOSED_FORMS, OPERATORS
from .asymptotics.far import Stuck
from .integrals.convergence import by_continuity, by_quadrature
from .integrals.exceptions import nearly_everywhere_or_not
from .integrals.interval import Interval
from .integrals.order import by_integrands
from .integrals.values import integrated
from .parameter_cases import by_parameter_cases
from .real_limits import Limited, eventually_or_not, infinite_or_not, limit_of
from .summation import SeriesOfFormulas, is_series

_SHARE = 0.2  # of the time left, for a claim about enclosed integrals
_CASES_SHARE = 0.85


def prove(goal: Goal, context: Context) -> Proof | None:
    scope = Scope.of(goal, context)
    if proof := _by_enclosures(goal, context):
        return proof
    step = _evaluated(scope, goal.conclusion)
    claim, facts = (
        step.after,
        [_evaluated(scope, x, ("integral",)) for x in goal.assumptions if x.op in ("le", "lt", "eq")],
    )
    left = next((part for part in subterms(claim) if part.op in OPERATORS), None)
    if left is not None and (proof := by_parameter_cases(scope, goal, left, _CASES_SHARE * context.left)):
        return proof
    steps = [x.proof for x in facts if not x.is_trivial]
    steps += filter(None, (by_quadrature(x) for x in subterms(claim) if x.op == "integral" and not x.free))
    informed = goal.assuming(*(x.after for x in facts), *(x.goal.conclusion for x in steps)).showing(claim)
    rest = by_integrands(scope, claim) if not any(x.rule == "quadrature" or x.route == "arb" for x in steps) else None
    if rest is None and informed != goal:
        rest = context.prove(informed, without=(CLOSED_FORMS,))
    if rest is None:
        return None
    back = [] if step.is_trivial else [step.proof, equivalent(claim, goal.conclusion, backwards=True)]
    return told(follows(goal, *steps, rest, *back), CLOSED_FORMS, "Each integral, limit and series is worked out.")


def _by_enclosures(goal: Goal, context: Context) -> Proof | None:
    """An inequality between numbers seldom needs a closed form, and looking for one is slow."""
    integrals = [x for x in subterms(goal.conclusion) if x.op == "integral" and not x.free]
    steps = list(filter(None, map(by_quadrature, integrals))) if goal.conclusion.op in ("lt", "le") else []
    informed = goal.assuming(*(step.goal.conclusion for step in steps))
    rest = context.prove(informed, _SHARE * context.left, without=(CLOSED_FORMS,)) if steps else None
    return rest and told(follows(goal, *steps, rest), CLOSED_FORMS, "Each integral is enclosed.")


def value_of(term: Term, facts: Sequence[Term], context: Context) -> Term:
    return _evaluated(Scope(facts, Setting(context)), term).after


def _evaluated(scope: Scope, term: Term, operators: tuple[str, ...] = OPERATORS) -> Equation:
    def rule(scope: Scope, part: Term) -> Equation | None:
        try:
            return _RULES[part.op](scope, part)
        except Stuck as error:
            scope.context.stuck(error.args[0])
            return None

    first = unchanged(term)
    if any(part.op == "vector" for part in subterms(term, into_binders=True)):
        with suppress(Rejected):  # some operators take only whole arrays
            first = equal(scope, term, written_out(term)[0], axiom("fixed_size", term))
    return chained(scope, first, rewritten_where(scope, first.after, lambda part: part.op in operators, rule))


def _decided(scope: Scope, claim: Term, proof: Proof) -> Equation:
    """The proof shows the claim or its negation."""
    return equal(scope, claim, FALSE if not_(claim) in conjuncts(proof.goal.conclusion) else TRUE, proof)


def _integral(scope: Scope, term: Term) -> Equation | None:
    whole = make("integral", *term.args)
    if term.op == "converges" and not term.free and (exists := by_continuity(Interval(scope, whole))):
        return _decided(scope, term, exists)
    value, proof = integrated(scope, whole)
    if term.op == "converges":
        return _decided(scope, term, proof)
    return None if value is None else equal(scope, term, value, proof)


def _limited(scope: Scope, function: Term) -> Limited:
    if not is_series(function):
        return limit_of(scope, function)
    return remembered(scope, "series", function, lambda: SeriesOfFormulas(scope, function).summed())


def _limit(scope: Scope, term: Term) -> Equation | None:
    value, proof = _limited(scope, term.args[0])
    return None if value is None else equal(scope, term, value, proof)


def _approach(scope: Scope, term: Term) -> Equation:
    (function, wanted), limit = term.args, make("limit", term.args[0])
    value, proof = _limited(scope, function)
    steps = [axiom("unique_limit", term), axiom("equal_arguments", term, tends_to(function, limit))]
    if value is None:
        return equal(scope, term, FALSE, proof, *steps)
    return equal(scope, term, eq(wanted, value), proof, *steps)


_RULES: dict[str, Rule] = {
    "integral": _integral,
    "converges": _integral,
    "limit": _limit,
    "tends_to": _approach,
    "tends_to_infinity": lambda scope, claim: _decided(scope, claim, infinite_or_not(scope, claim)),
    "eventually": lambda scope, claim: _decided(scope, claim, eventually_or_not(scope, claim)),
    "nearly_everywhere": lambda scope, claim: _decided(scope, claim, nearly_everywhere_or_not(scope, claim)),
}
