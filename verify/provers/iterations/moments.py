"""Goals about one step: the facts about all times are taken at the few that a claim mentions, and then left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

from ....spec.language.core.algebra import conjuncts, disjuncts, not_, or_, swap
from ....spec.language.core.terms import BINDERS, FALSE, TRUE, ZERO, Term, num, operators, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import Bounds, is_linear, split_offset
from ...toolkit.gram import certify
from ...toolkit.gram.laws.euclidean import measured_in, norm_sign
from ...toolkit.instances import Slot, at, said_at
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting, by_solver
from ...toolkit.sequents import assumed, hence
from ...toolkit.solve_for import isolate
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import holes_for
from . import NAMES
from .reading import NOW, innermost, is_over_time, moving_reads, runs_over_integers, timed_slots, times_in

STEP_SECONDS = 4.0  # for one case: some methods would never give up on a wrong guess
_EARLY_TIMES = 4
_SIDE_SECONDS = 2.0
_SOLVER_SECONDS = 0.5
_SIGNED = frozenset({"sqrt", "abs", "exp", "pow"})
_GEOMETRY = frozenset({"matmul", "grad", "subgradient", "convex", "concave", "strongly_convex", "smooth", "lipschitz"})


class Effort(IntEnum):
    QUICK = 0  # by the facts as they stand, or by inequalities between points
    FULL = 1  # by any method


@dataclass(frozen=True)
class Moment:
    """What is known at some time. Each proof that it gives has exactly the assumptions `given`."""

    given: tuple[Term, ...]
    slots: frozenset[Slot]
    context: Context

    @classmethod
    def of(cls, goal: Goal, context: Context) -> "Moment":
        return cls(goal.assumptions, timed_slots(goal), context)

    def assuming(self, *facts: Term) -> "Moment":
        return replace(self, given=Goal((*self.given, *facts), TRUE).assumptions)

    def deduce(self, claim: Term, *premises: Proof) -> Proof:
        return follows(Goal(self.given, claim), *premises)

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(filter(is_linear, self.given))

    @cached_property
    def timed(self) -> list[Term]:
        """The facts about all times."""
        quantified = filter(runs_over_integers, self.given)
        return [x for x in quantified if is_over_time(x, self.slots) or (x.op == "forall" and not moving_reads(x))]

    def starts(self, last: Term) -> list[Term]:
        """Times that surely come no later: one that is assumed to, and then the first few."""
        earlier = [x.args[0] for x in self.bounds.facts if x.op != "eq" and x.args[1] is last and x.args[0].free]
        return [*earlier[:1], *(num(k) for k in range(_EARLY_TIMES) if self.bounds.proves(last >= k))]

    def instance(self, fact: Term, place: Term) -> Proof | None:
        """What a fact about all times says of one, if that is surely in its range."""
        inside, body = at(fact, place)
        conditions = [part for part in disjuncts(body) if is_linear(part)] if body.op == "or" else []
        denied = [part for part in conditions if self.bounds.proves(not_(part))]
        if body is TRUE or not all(map(self.bounds.proves, conjuncts(inside))) or inside is FALSE:
            return None
        if any(map(self.bounds.proves, conditions)) or (fact.op == "forall" and conditions and not denied):
            return None
        ranges = map(self.bounds.proof, (*conjuncts(inside), *map(not_, denied)))
        return hence(
            or_(*(x for x in disjuncts(body) if x not in denied)), assumed(fact), *ranges, said_at(fact, place)
        )

    def near(self, claim: Term, focus: Sequence[Term] = ()) -> tuple[Goal, list[Proof]]:
        """The goal for one step, and the proofs of the instances that it assumes."""
        windows: dict[Term, list[int]] = {}
        for base, offset in map(split_offset, times_in([claim, *focus], self.slots)):
            windows.setdefault(base, []).append(offset)
        pairs = ((fact, place) for fact in self.timed for place in dict.fromkeys(self._places(fact, windows)))
        instances = list(filter(None, (self.instance(*pair) for pair in pairs)))
        facts = (*(x for x in self.given if x not in self.timed), *(x.goal.conclusion for x in instances))
        return Goal(facts, claim), instances

    def _places(self, fact: Term, windows: dict[Term, list[int]]) -> Iterator[Term]:
        """Those at which the fact reads only inside a window. One that is too wide for that leads into it."""
        solved = filter(None, (isolate(place, NOW) for slot, place in moving_reads(fact) if slot in self.slots))
        offsets = [-split_offset(root)[1] for sign, root in solved if sign > 0 and not root.free] or [0]
        for base, window in (windows or {ZERO: [0]}).items():
            last = max(window) - max(offsets)
            last = max(last, -min(offsets)) if base is ZERO else last  # nothing leads into the start
            yield from (base + k for k in range(min(min(window) - min(offsets), last), last + 1))

    def prove(
        self, claim: Term, effort: Effort = Effort.FULL, seconds: float = STEP_SECONDS, focus: Sequence[Term] = ()
    ) -> Proof | None:
        if claim is TRUE or claim in self.given:
            return self.deduce(claim)
        goal, instances = self.near(claim, focus)
        context, is_hurried = self.context, self.context.left < seconds
        inner = Context(context.session, context.deadline.within(seconds), context.depth)
        proof = _locally(goal, effort, inner)
        context.wants_more_time |= inner.wants_more_time and is_hurried
        return proof and self.deduce(claim, *instances, proof)

    def holds(self, claim: Term) -> Proof | None:
        """A side condition. Most are about constants."""
        if claim is FALSE or claim in self.given:
            return None if claim is FALSE else self.deduce(claim)
        goal, instances = self.near(claim)
        if _is_plain(claim):
            if proof := Scope(filter(_is_plain, goal.assumptions), Setting(self.context)).holds(claim):
                return self.deduce(claim, *instances, proof)
            return self.prove(claim, Effort.QUICK, _SIDE_SECONDS)
        if any(is_over_time(part, self.slots) for part in subterms(claim)):
            return self.context.prove(Goal(self.given, claim), _SIDE_SECONDS, without=("rate",))
        return self.prove(claim, Effort.FULL, _SIDE_SECONDS)


def _is_plain(claim: Term) -> bool:
    return operators(claim).isdisjoint(BINDERS) and not any(x.shape for x in subterms(claim) if x.op not in ("var",))


def _locally(goal: Goal, effort: Effort, context: Context) -> Proof | None:
    if goal.conclusion in goal.assumptions:
        return follows(goal)
    whole = _Wholes(goal)
    has_geometry = not goal.operators.isdisjoint(_GEOMETRY)
    proof = _by_values(goal, context) or (_by_points(whole, context) if has_geometry else None)
    if proof is not None or effort is Effort.QUICK:
        return proof
    # A resolvent is bounded only through the entries of its matrix, which a whole would hide.
    if "inv" in goal.operators and (proof := context.prove(goal, only=("averages",))):
        return proof
    barred = NAMES if has_geometry else {*NAMES, "convexity"}
    found = _by_signs(whole.goal, context) or context.prove(whole.goal, without=barred)
    return found and whole.restored(found)


def _by_signs(goal: Goal, context: Context) -> Proof | None:
    """A claim about the logarithm of one quadratic form may need no more of that than its sign."""
    forms = [part for part in subterms(goal.conclusion) if part.op == "matmul" and not part.shape]
    if len(forms) != 1 or "log" not in operators(goal.conclusion):
        return None
    (form,), (hole,) = forms, holes_for(forms, goal.variables).values()
    facts = (fact for fact in goal.assumptions if _is_plain(fact) and not fact.has_functions)
    plain = Goal((*facts, hole >= 0), swap(goal.conclusion, {form: hole}))
    proofs = context.prove_all([goal.showing(form >= 0), plain], without=NAMES) if _is_plain(plain.conclusion) else None
    return None if proofs is None else follows(goal, proofs[0], instance(proofs[1], {hole: form}))


def _by_points(whole: "_Wholes", context: Context) -> Proof | None:
    goal, tried = whole.goal, context.memo("steps between points")
    if goal.has_functions:
        proof = context.prove(goal, only=("convexity",))
    elif goal.conclusion.op in ("le", "lt") and "matmul" in goal.operators and not _has_matrices(goal):
        proof = tried[goal] = tried[goal] if goal in tried else certify(goal, context)
    else:
        return None
    return proof and whole.restored(proof)


def _has_matrices(goal: Goal) -> bool:
    return any(len(x.shape) > 1 for x in goal.variables)


def _by_values(goal: Goal, context: Context) -> Proof | None:
    """By arithmetic alone, with an unknown for each norm, sum or value. It serves where the step is assumed."""
    facts = [fact for fact in goal.assumptions if is_comparison(fact)]
    if not is_comparison(goal.conclusion):
        return None
    parts = dict.fromkeys(x for term in (*facts, goal.conclusion) for x in _arithmetic(term))
    signs = [_sign_of(x) for x in parts if x.op in _SIGNED and not _is_arithmetic(x)]
    return as_numbers(Goal(tuple(facts), goal.conclusion), context, signs)


def _sign_of(term: Term) -> Proof:
    """Of a norm only the sign, since its square would make the arithmetic hard."""
    return norm_sign(v) if term.op == "sqrt" and (v := measured_in(term)) is not None else axiom("operator_facts", term)


def as_numbers(goal: Goal, context: Context, laws: Sequence[Proof] = ()) -> Proof | None:
    """By the solver, which sees only the arithmetic in the goal and the laws."""
    informed = goal.assuming(*(law.goal.conclusion for law in laws))
    parts = [x for term in informed.terms for x in _arithmetic(term) if x.args and not _is_arithmetic(x)]
    first = {context.forms.of(x): x for x in reversed(parts)}
    holes = holes_for(list(first.values()), informed.variables)
    *facts, claim = (swap(x, {part: holes[first[context.forms.of(part)]] for part in parts}) for x in informed.terms)
    brief = Context(context.session, context.deadline.within(_SOLVER_SECONDS), context.depth)
    proof = by_solver(Goal(tuple(facts), claim), brief) if brief.left else None
    return proof and follows(goal, *laws, instance(proof, {hole: part for part, hole in holes.items()}))


def is_comparison(fact: Term) -> bool:
    if fact.op in ("not", "or", "and"):
        return all(map(is_comparison, fact.args))
    return fact.op in ("le", "lt", "eq") and fact.args[0].kind in ("int", "real") and not fact.args[0].shape


def _is_arithmetic(term: Term) -> bool:
    if term.op == "pow":
        return term.args[1].op == "num" and term.args[1].kind == "int"
    return term.op in ("add", "mul", "div", "min", "max", "le", "lt", "eq", "not", "or", "and")


def _arithmetic(term: Term) -> Iterator[Term]:
    """Its parts, down to those that are not arithmetic."""
    yield term
    for arg in term.args if _is_arithmetic(term) else ():
        yield from _arithmetic(arg)


class _Wholes:
    """A goal with a variable for each row or matrix of an array of iterates, and for each matrix that is a sum."""

    def __init__(self, goal: Goal) -> None:
        self._original = goal
        parts = [x for x in subterms(*goal.terms, into_binders=True) if _is_whole(x, goal)]
        sums = [part for part in parts if innermost(part).op == "sum"]
        arrays = {innermost(part).args[0] for part in parts if part not in sums}
        holes = holes_for(parts, goal.variables)
        if not arrays.isdisjoint(swap(goal.conclusion, holes).free) or goal.has_functions:
            arrays, holes = set(), {part: holes[part] for part in sums}  # single entries matter too
        *facts, claim = (swap(term, holes) for term in goal.terms)
        self.goal = Goal(tuple(fact for fact in facts if arrays.isdisjoint(fact.free)), claim)
        self._values = {hole: part for part, hole in holes.items()}

    def restored(self, proof: Proof) -> Proof:
        return follows(self._original, instance(proof, self._values))


def _is_whole(term: Term, goal: Goal) -> bool:
    if term.op != "array" or not term.free.issubset(goal.variables):
        return False
    term = innermost(term)
    return term.op == "sum" or (term.op == "index" and term.args[0].op == "var")
