"""The two methods: a property of a formula, and any goal in which a formula's gradient occurs."""

from itertools import product

from ....spec.language.core.algebra import and_, disjuncts, not_
from ....spec.language.core.terms import Term, make
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.equations import Equation, unchanged
from ...toolkit.rewriting import rewritten_where
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope
from ...toolkit.steps import axiom, follows, told
from . import asks_for_property, is_formula, is_gradient_of_formula
from .conditions import at_once, in_parts, scope_of, shown
from .curvature import convex
from .denials import denied, seems_false
from .gradients import gradient, has_gradient
from .rewriting import without_squared_norms
from .sets import at_centre, convex_set, nearby
from .slopes import increasing, lipschitz

_BY_CHORDS = ("convex", "concave", "strongly_convex", "smooth", "convex_set", "lipschitz")
_BOUNDED = ("smooth", "lipschitz")
_CONSTANT_SECONDS = 1.0


def show_property(goal: Goal, context: Context) -> Proof | None:
    scope, centres = _scope_with_centres(goal, context)
    if proof := in_parts(scope, goal.conclusion, _part):
        return follows(goal, *centres, proof)
    if not goal.variables and not goal.assumptions and _is_false(scope, goal.conclusion):
        context.stuck("it is false")
        context.session.given_up.update((goal, method.name) for method in context.session.methods)
    return None


def _is_false(scope: Scope, claim: Term) -> bool:
    """Whether its opposite is proved, so that no other method need try."""
    return (claim.args[0] if claim.op == "not" else claim).op in DEFINITIONS and _part(scope, not_(claim)) is not None


def write_gradients(goal: Goal, context: Context) -> Proof | None:
    if asks_for_property(goal.conclusion):
        return None
    scope, centres = _scope_with_centres(goal, context)
    facts = [fact for fact in scope.facts if not _is_guard(fact)]
    *given, wanted = equations = [_with_gradients(scope, term) for term in (*facts, goal.conclusion)]
    if all(equation.is_trivial for equation in equations):
        return None
    rest = Goal(tuple(equation.after for equation in given), wanted.after)
    proof = at_once(scope_of(rest.assumptions, context), rest.conclusion) or context.prove(rest, without=["gradients"])
    if proof is None:
        context.stuck(f"with its gradients worked out, `{rest.conclusion}` is left to show")
        return None
    whole = follows(goal, *centres, *(equation.proof for equation in equations), proof)
    return told(whole, "gradients", "Work out each gradient.")


def _scope_with_centres(goal: Goal, context: Context) -> tuple[Scope, list[Proof]]:
    """What is assumed near a point is also assumed at it."""
    centres = [at_centre(fact) for fact in goal.assumptions if fact.op == "nearby"]
    return scope_of((*goal.assumptions, *(proof.goal.conclusion for proof in centres)), context), centres


def _is_guard(fact: Term) -> bool:
    """Whether it says only that a formula is defined near a point, or has a gradient there."""
    if fact.op in ("forall", "function", "all", "or"):
        return _is_guard(fact.args[3 if fact.op == "all" else -1])
    is_own = fact.op == "has_gradient" and fact.args[2] is make("grad", *fact.args[:2])
    return (is_own or fact.op == "nearby") and is_formula(fact.args[0])


def _with_gradients(scope: Scope, term: Term) -> Equation:
    def worked_out(scope: Scope, part: Term) -> Equation | None:
        found = gradient(scope, *part.args)
        return found and found.equation

    return rewritten_where(scope, term, is_gradient_of_formula, worked_out)


def _part(scope: Scope, claim: Term) -> Proof | None:
    """A part of a goal that is neither a conjunction nor universal."""
    options = disjuncts(claim)
    if len(options) > 1 and any(map(asks_for_property, options)):
        for option in filter(asks_for_property, reversed(options)):
            inner = scope.assuming(*(not_(other) for other in options if other is not option))
            if proof := in_parts(inner, option, _part):
                return scope.deduce(claim, proof)
        return at_once(scope, claim)
    if not asks_for_property(claim):
        step = _with_gradients(scope, claim)
        proof = shown(scope, step.after)
        return proof and scope.deduce(claim, step.proof, proof)
    if claim.op == "not":
        return denied(scope, claim.args[0])
    if claim.op not in DEFINITIONS or (claim.op in _BY_CHORDS and seems_false(scope, claim)):
        return None
    step = _prepared(scope, claim)
    orders = _orders_of_constants(scope, claim) if claim.op in _BOUNDED else []
    inner = scope.assuming(*(order.goal.conclusion for order in orders))
    proof = _property(inner, step.after) if step.after.op == claim.op else _part(inner, step.after)
    return proof and scope.deduce(claim, step.proof, *orders, proof)


def _prepared(scope: Scope, claim: Term) -> Equation:
    if claim.op in _BY_CHORDS and not (step := without_squared_norms(scope, claim)).is_trivial:
        return step
    if claim.op == "has_gradient" and claim.args[2] is make("grad", *claim.args[:2]):
        function, point = (_with_gradients(scope, arg) for arg in claim.args[:2])
        if function.is_trivial and point.is_trivial:
            return unchanged(claim)
    return _with_gradients(scope, claim)


def _property(scope: Scope, claim: Term) -> Proof | None:
    match claim.op:
        case "has_gradient":
            return has_gradient(scope, claim)
        case "nearby":
            return nearby(scope, claim, _part)
        case "convex":
            return convex(scope, claim)
        case "convex_set":
            return convex_set(scope, claim)
        case "increasing":
            return increasing(scope, claim)
        case "smooth":
            rule = axiom("smooth_between_quadratics", claim)
            return _by_rule(scope, claim, rule, rule.goal.conclusion.args[1])
        case "continuous":
            return _continuous(scope, claim)
        case "lipschitz" if proof := lipschitz(scope, claim):
            return proof
    return _by_rule(scope, claim, axiom("definition", claim), DEFINITIONS[claim.op](*claim.args))


def _orders_of_constants(scope: Scope, claim: Term) -> list[Proof]:
    """An assumed upper constant is at least 0, and at least that of strong convexity. The bounds need that said."""
    facts = [fact for fact in scope.facts if fact.op in _BY_CHORDS and fact.args[0] in claim.free]
    orders = [fact.args[1] >= 0 for fact in facts if fact.op == claim.op]
    orders += (
        low.args[1] <= high.args[1]
        for low, high in product(facts, repeat=2)
        if (low.op, high.op) == ("strongly_convex", "smooth") and low.args[0] is high.args[0]
    )
    proofs = (scope.holds(order) or scope.context.prove(scope.goal(order), _CONSTANT_SECONDS) for order in orders)
    return list(filter(None, proofs))


def _by_rule(scope: Scope, claim: Term, rule: Proof, needs: Term) -> Proof | None:
    proof = in_parts(scope, needs, _part)
    return proof and scope.deduce(claim, proof, rule)


def _continuous(scope: Scope, claim: Term) -> Proof | None:
    (function,) = claim.args
    rule = axiom("continuous_parts", claim)
    if is_formula(function):
        proof = _by_rule(scope, claim, rule, and_(*rule.goal.assumptions))
        return proof and told(proof, "continuity", "Each of its parts is continuous.")
    proof = at_once(scope, claim) or at_once(scope.assuming(not_(claim)), and_(*rule.goal.assumptions))
    return proof and scope.deduce(claim, proof, rule)
