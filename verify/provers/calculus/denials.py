"""That a formula lacks a property: an instance of the definition fails. Floats or z3 propose the instance."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

from ....spec.language.core.algebra import and_, build, eq, ne, not_, or_, substitute
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply, filled, forall, inner, parameter, squared_norm, times
from ....spec.language.core.terms import COMPARISONS, FALSE, Term, make, num, subterms
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.differentials import derivative_at
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...kernel.written_out import is_fixed, written_out
from ...toolkit.instances import said_at, specialised
from ...toolkit.samples import draw
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, conditional
from ...toolkit.steps import axiom, instance, told, with_witness
from .conditions import at_once, shown
from .laws import for_any_function

_TRIES = 3
_SOLVER_SECONDS = 0.5
_STEP = Fraction(1, 2**16)  # a point this near shows what the nearer ones do
_JUMP = Fraction(1, 2**12)  # the least squared jump that is looked for
_MAX_DENOMINATOR = 2**20


def denied(scope: Scope, claim: Term) -> Proof | None:
    """A proof of `not claim`."""
    op, args = claim.op, claim.args
    if op == "and":
        proof = next(filter(None, (denied(scope, part) for part in args)), None)
        return proof and scope.deduce(not_(claim), proof)
    if op == "forall":
        return _by_instance(scope, claim)
    if op == "has_gradient":
        return _not_the_gradient(scope, claim)
    if op == "nearby":
        return _not_nearby(scope, claim)
    if op in ("closed", "continuous"):
        return _at_a_seam(scope, claim)
    if op == "differentiable" and (proof := _at_a_kink(scope, claim) or _discontinuous(scope, claim)):
        return proof
    if op not in DEFINITIONS or op == "differentiable":
        return None if claim.has_functions else shown(scope, not_(claim))
    rule = axiom("smooth_between_quadratics" if op == "smooth" else "definition", claim)
    meaning = rule.goal.conclusion.args[1] if rule.goal.conclusion.op == "eq" else DEFINITIONS[op](*args)
    proof = denied(scope, meaning)
    return proof and scope.deduce(not_(claim), proof, rule)


def seems_false(scope: Scope, claim: Term) -> bool:
    """Whether floats find an instance that breaks a property of a function without free variables."""
    if claim.op == "and":
        return any(seems_false(scope, part) for part in claim.args)
    if claim.op in ("convex", "concave", "strongly_convex", "lipschitz", "increasing", "convex_set") and not claim.free:
        return seems_false(scope, DEFINITIONS[claim.op](*claim.args))
    if claim.op != "forall":
        return False
    variables, body = _opened(claim)
    return any(True for _ in _sampled(not_(body), variables))


def _opened(claim: Term) -> tuple[list[Term], Term]:
    variables = []
    while claim.op == "forall":
        variables.append(parameter(claim.args[0]))
        claim = apply(claim.args[0], variables[-1])
    return variables, claim


def _by_instance(scope: Scope, claim: Term) -> Proof | None:
    variables, body = _opened(claim)
    for values in _solutions(scope, not_(body), variables):
        there = substitute(body, values)
        if proof := denied(scope, there) if there.has_functions else _confirmed(scope, not_(there)):
            said = instance(specialised(assumed(claim), *variables), values)
            places = ", ".join(f"`{value}`" for value in values.values())
            return told(scope.deduce(not_(claim), proof, said), "counterexample", f"It fails at {places}.")
    return None


def _confirmed(scope: Scope, claim: Term) -> Proof | None:
    """A claim about chosen values, which z3 cannot judge if it has sums of any length."""
    is_general = any(part.shape and not is_fixed(part) for part in subterms(claim))
    return (shown if is_general else at_once)(scope, claim)


def _not_the_gradient(scope: Scope, claim: Term) -> Proof | None:
    function, point, gradient = claim.args
    h, rule = parameter(function, "h"), axiom("gradient_by_directions", claim)
    if (needs := shown(scope, and_(*rule.goal.assumptions))) is None:
        return None
    slope = derivative_at(function, point, h)[1]
    gives = forall(h, eq(slope, inner(gradient, h)))
    if not gradient.has_functions:
        proof = denied(scope, gives)
        return proof and scope.deduce(not_(claim), needs, proof, rule)
    is_kink = ne(slope + substitute(slope, {h: -h}), 0)
    for values in _solutions(scope, is_kink, [h]):
        if proof := _confirmed(scope, substitute(is_kink, values)):
            sides = said_at(gives, values[h]), said_at(gives, -values[h])
            step = f"Its slopes along `{values[h]}` and the other way do not cancel."
            return told(scope.deduce(not_(claim), needs, rule, proof, *sides), "kink", step)
    return None


def _at_a_kink(scope: Scope, claim: Term) -> Proof | None:
    x, h = parameter(claim.args[0]), parameter(claim.args[0], "h")
    slope, meaning = derivative_at(claim.args[0], x, h)[1], DEFINITIONS["differentiable"](*claim.args)
    for values in _solutions(scope, ne(slope + substitute(slope, {h: -h}), 0), [x, h]):
        there = said_at(meaning, values[x])
        if proof := _not_the_gradient(scope, there.goal.conclusion):
            return scope.deduce(not_(claim), proof, there, axiom("definition", claim))
    return None


def _discontinuous(scope: Scope, claim: Term) -> Proof | None:
    function, general = for_any_function(claim)
    rule, x = axiom("continuous_parts", make("continuous", function)), parameter(function)
    if (proof := _at_a_seam(scope, make("continuous", claim.args[0]))) is None:
        return None
    (parts,), meaning = rule.goal.assumptions, DEFINITIONS["differentiable"](function)
    given = Goal((general, not_(rule.goal.conclusion)), parts)
    each = with_witness(given, "deciding_point", x, [parts], axiom("definition", general), said_at(meaning, x))
    laws = (instance(conditional(step), {function: claim.args[0]}) for step in (each, rule))
    return scope.deduce(not_(claim), proof, *laws)


def _at_a_seam(scope: Scope, claim: Term) -> Proof | None:
    """A set lacks a point of its boundary, or a function jumps, where one of its comparisons is a tie."""
    x, v = parameter(claim.args[0]), parameter(claim.args[0], "v")
    here, near = (apply(claim.args[0], point) for point in (x, x + times(_STEP, v)))
    breaks = and_(not_(here), near) if claim.op == "closed" else squared_norm(near - here) > 2 * _JUMP
    ties = [eq(*part.args) for part in subterms(here) if part.op in COMPARISONS and part.args[0].kind != "bool"]
    ties += [eq(x.args[0], 0) for x in subterms(here) if x.op in ("sign", "floor", "ceil")]
    meaning = DEFINITIONS[claim.op](*claim.args)
    for values in _solutions(scope, and_(or_(*ties), breaks, squared_norm(v) <= 1), [x, v]):
        said = specialised(assumed(meaning), values[x], *[num(_JUMP)] * (claim.op == "continuous"))
        *others, last = said.goal.conclusion.args if said.goal.conclusion.op == "or" else (said.goal.conclusion,)
        outside = at_once(scope, not_(or_(*others)))
        if outside and last.op == "nearby" and (proof := _left_along(scope, last, values[v])):
            whole = scope.deduce(not_(claim), outside, proof, said, axiom("definition", claim))
            return told(whole, "counterexample", f"It fails at `{values[x]}`.")
    return None


def _not_nearby(scope: Scope, claim: Term) -> Proof | None:
    members, point = claim.args
    v = parameter(members, "v")
    leaves = and_(not_(apply(members, point + times(_STEP, v))), squared_norm(v) <= 1)
    ways = [filled(v.shape), *(values[v] for values in _solutions(scope, leaves, [v]))]
    return next(filter(None, (_left_along(scope, claim, way) for way in ways)), None)


def _left_along(scope: Scope, claim: Term, way: Term) -> Proof | None:
    """That a set does not hold all points near one: it lacks those just beyond it in this direction."""
    meaning, reach, step = DEFINITIONS["nearby"](*claim.args), fresh("r"), fresh("t")
    ball = apply(meaning.args[0], reach).args[-1]
    said = said_at(ball, claim.args[1] + times(step, way))
    lacks = at_once(scope.assuming(step > 0, step <= _STEP, step < reach), not_(said.goal.conclusion))
    if lacks is None:
        return None
    short = build("min", reach / 2, _STEP)
    premises = *(instance(x, {step: short}) for x in (said, lacks)), axiom("operator_facts", short)
    return with_witness(
        scope.goal(not_(claim)), "deciding_point", reach, [meaning], *premises, axiom("definition", claim)
    )


def _solutions(scope: Scope, condition: Term, variables: Sequence[Term]) -> Iterator[dict[Term, Term]]:
    """Values that may meet the condition."""
    if not all(is_fixed(x) for x in variables if x.shape):
        for levels in ((0, 1), (1, -1)):
            numbers = (*map(Fraction, levels), Fraction(1, 2))
            yield {x: filled(x.shape, num(number)) for x, number in zip(variables, numbers, strict=False)}
        return
    yield from islice(_sampled(condition, variables), _TRIES)
    with suppress(TooLarge):
        goal = scope.goal(FALSE).assuming(*written_out(condition))
        if (answer := scope.context.ask(goal, _SOLVER_SECONDS)).status == "sat":
            found = {part: value for part, value in answer.model.items() if isinstance(value, Fraction)}
            yield _values(variables, found)


def _sampled(condition: Term, variables: Sequence[Term]) -> Iterator[dict[Term, Term]]:
    if condition.has_functions or not all(is_fixed(x) for x in variables if x.shape):
        return
    (written,) = written_out(condition)
    points = draw([written], [written], strict=True)
    for row in zip(*points.values(), strict=True):
        numbers = (Fraction(float(x)).limit_denominator(_MAX_DENOMINATOR) for x in row)
        yield _values(variables, dict(zip(points, numbers, strict=True)))


def _values(variables: Sequence[Term], found: dict[Term, Fraction]) -> dict[Term, Term]:
    def listed(array: Term) -> Term:
        return make("vector", *map(listed, array.args)) if array.shape else num(found.get(array, 0))

    return {x: listed(*written_out(x)) for x in variables}
