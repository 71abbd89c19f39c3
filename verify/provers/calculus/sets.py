"""Sets that are given by conditions: convex ones, closed ones, and those that hold all points near a given one."""

from collections.abc import Callable

from ....spec.language.core.algebra import and_, disjuncts, eq, implies, not_
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply, forall, parameter, times
from ....spec.language.core.terms import ONE, TRUE, Term, make
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.differentials import as_composition
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.instances import said_at
from ...toolkit.scope import Scope
from ...toolkit.sequents import equal_holes, law
from ...toolkit.steps import axiom, instance, told, with_witness
from ...toolkit.unknowns import unknown
from .conditions import Prover, at_once, in_parts, shown
from .curvature import Curvature
from .laws import for_any_function, meaning_at


def nearby(scope: Scope, claim: Term, prove: Prover) -> Proof | None:
    """`prove` shows the conditions, which may say that unknown functions are continuous."""
    if claim.args[0].args[1] is TRUE:
        return _strictly(scope, claim, prove)
    is_closed = any(part.op == "le" for part in disjuncts(claim.args[0].args[1])[-1:])  # as the domain of a root is
    slow = (_everywhere, _strictly) if is_closed else (_strictly, _everywhere)
    ways: list[tuple[Callable[[Scope, Term, Prover], Proof | None], Prover]]
    ways = [(_everywhere, at_once), (_strictly, at_once), *((way, prove) for way in slow)]
    return next(filter(None, (way(scope, claim, how) for way, how in ways)), None)


def at_centre(fact: Term) -> Proof:
    """What holds near a point holds there."""
    members, general = for_any_function(fact)
    meaning, reach = DEFINITIONS["nearby"](*general.args), fresh("r")
    said = said_at(apply(meaning.args[0], reach).args[-1], fact.args[1])
    goal = Goal((general,), apply(*general.args))
    proof = with_witness(goal, "deciding_point", reach, [meaning], said, axiom("definition", general))
    return instance(proof, {members: fact.args[0]})


def _strictly(scope: Scope, claim: Term, prove: Prover) -> Proof | None:
    rule = axiom("open_condition", claim)
    needs = in_parts(scope, and_(*rule.goal.assumptions), prove)
    return needs and told(scope.deduce(claim, needs, rule), "continuity", "It holds strictly, and so also nearby.")


def _everywhere(scope: Scope, claim: Term, prove: Prover) -> Proof | None:
    x = parameter(claim.args[0])
    everywhere = forall(x, apply(claim.args[0], x))
    if (proof := in_parts(scope, everywhere, prove)) is None:
        return None
    meaning = DEFINITIONS["nearby"](*claim.args)
    within = said_at(meaning, ONE)
    (ball,) = within.goal.assumptions
    inside = with_witness(scope.goal(ball), "deciding_point", x, [ball], proof, said_at(everywhere, x))
    return scope.deduce(claim, inside, within, axiom("definition", claim))


def convex_set(scope: Scope, claim: Term) -> Proof | None:
    chord = Curvature(parameter(claim.args[0]))
    condition = apply(claim.args[0], chord.x)
    if proof := _kept(scope.assuming(chord.s >= 0, chord.s <= 1), chord, condition):
        return told(chord.generalised(scope, claim, proof), "convexity", "Each of its conditions holds along segments.")
    proof = (at_once if condition.has_functions else shown)(scope, DEFINITIONS[claim.op](*claim.args))
    return proof and scope.deduce(claim, proof, axiom("definition", claim))


def _kept(scope: Scope, chord: Curvature, condition: Term) -> Proof | None:
    """That a condition which holds at both ends holds between them."""
    first, second, between = chord.values(condition)
    op, args, claim = condition.op, condition.args, implies(and_(first, second), between)
    moving = [part for part in disjuncts(condition) if chord.x in part.free]
    if not moving:
        return scope.deduce(claim)
    if op == "and" or (op == "or" and len(moving) == 1):
        others = [not_(part) for part in args if op == "or" and part not in moving]
        parts = [_kept(scope.assuming(*others), chord, part) for part in (args if op == "and" else moving)]
        return scope.deduce(claim, *filter(None, parts)) if all(parts) else None
    if op in ("all", "forall"):
        inside = scope.inside(*args[1:3]) if op == "all" else scope
        place = inside.index if op == "all" else parameter(args[0])
        proof = _kept(inside, chord, said_at(condition, place).goal.conclusion)
        said = said_at(first, place), said_at(second, place)
        deciding = "deciding_index" if op == "all" else "deciding_point"
        return proof and with_witness(scope.goal(claim), deciding, place, [between], proof, *said)
    if op in ("lt", "le"):

        def mixes(s: Term, a: Term, b: Term) -> Term:
            signs = [make(op, x, 0 * x) for x in (a, b, s * a + (1 - s) * b)]
            return implies(and_(s >= 0, s <= 1, *signs[:2]), signs[2])

        excess = args[0] - args[1]
        below = chord.is_below(scope, excess, 1)
        return below and scope.deduce(claim, below, law(mixes, chord.s, *chord.values(excess)[:2], as_reals=True))
    if op == "eq" and args[0].kind != "bool":
        return _stays_equal(scope, chord, condition, claim)
    if composed := as_composition(condition, chord.x):
        members, core = composed
        known, straight = scope.holds(make("convex_set", members)), chord.is_straight(scope, core)
        if known and straight:
            hole, (*ends, middle) = unknown("member", "real", core.shape), chord.values(core)
            link = equal_holes(apply(members, hole), {hole: (middle, chord.mixed(core))})
            return scope.deduce(claim, meaning_at(scope, known, *ends, chord.s), straight, link)
    return None


def _stays_equal(scope: Scope, chord: Curvature, condition: Term, claim: Term) -> Proof | None:
    """Each side is the mixture of its values at the ends, and those are equal."""
    left, right = condition.args
    straight = [chord.is_straight(scope, side) for side in (left, right)]
    if not all(straight):
        return None
    a, b, c, d = (unknown(f"end {number}", "real", left.shape) for number in range(4))
    (first, second, middle), (third, fourth, other) = chord.values(left), chord.values(right)
    mixtures = equal_holes(times(chord.s, a) + times(1 - chord.s, b), {a: (first, third), b: (second, fourth)})
    sides = equal_holes(eq(c, d), {c: (middle, chord.mixed(left)), d: (other, chord.mixed(right))})
    return scope.deduce(claim, *filter(None, straight), mixtures, sides)
