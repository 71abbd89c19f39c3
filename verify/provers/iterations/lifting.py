"""From one step to all: a margin that starts at 0 or above, and keeps a multiple of itself, stays so."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial

from ....spec.language.core.algebra import add, and_, eq, implies, ne, swap
from ....spec.language.core.terms import ONE, ZERO, Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import log
from ...toolkit.folds import put
from ...toolkit.induction import Induction
from ...toolkit.polynomials import atoms, divisors
from ...toolkit.sequents import law
from ...toolkit.steps import axiom, follows, told
from .laws import Law, determinant_factor, exp_tangent, is_power, last_term, log_of_multiple, log_step, next_power
from .margins import coefficient_of, common_factor, is_quantity, looks_negative, sides, simplified, written_as_positive
from .moments import Effort, Moment, as_numbers
from .reading import is_over_time


@dataclass(frozen=True)
class Plan:
    """`margin >= 0` for each `index` from `first` to `last`, where it gives the claim, times `weight`."""

    index: Term  # type: ignore[assignment,unused-ignore]
    margin: Term
    first: Term
    last: Term
    method: str
    reason: str
    weight: Term = ONE
    ratio: Term = ONE

    def at(self, place: Term) -> Term:
        return put(self.margin, {self.index: place})


@dataclass
class Reduction:
    """That `target >= 0`, taken apart: it is the sum of the `parts` and of `rest`, given the `laws`."""

    moment: Moment
    target: Term
    rest: Term
    laws: list[Proof] = field(default_factory=list)
    parts: list[tuple[Term, Term]] = field(default_factory=list)  # a weight, and a comparison whose margin it takes
    known: dict[Term, Proof] = field(default_factory=dict)

    @property
    def claim(self) -> Term:
        """What is left to show."""
        small, large = self._sides(ONE)
        return small <= large

    def _sides(self, factor: Term) -> tuple[Term, Term]:
        return sides(self.rest / factor, written_as_positive([self.target, *self.moment.given]))

    def subtract(self, weight: Term, fact: Proof) -> None:
        small, large = fact.goal.conclusion.args
        self.known[fact.goal.conclusion] = fact
        self.parts.append((weight, fact.goal.conclusion))
        self.rest = self.rest - weight * (large - small)

    def rewrite(self, rule: Law) -> bool:
        if (proof := applied(self.moment, rule.proof)) is None:
            return False
        self.laws.append(proof)
        outer = set(atoms(self.rest))
        self.rest = _swapped(self.rest, rule.before, rule.after) if rule.before in outer else self.rest
        return True

    def estimate(self, atom: Term, bound: Proof) -> None:
        """Put a bound in the place of an atom, on the guess that its coefficient has the sign that allows this."""
        small, large = bound.goal.conclusion.args
        slope = coefficient_of(atom, self.rest)
        if slope is not ZERO and (proof := applied(self.moment, bound)):
            side = coefficient_of(atom, large - small)
            self.subtract(simplified(slope / side), proof)
            self.rest = simplified(self.rest)

    def proof(self, claim: Term, prove: Callable[[Moment, Term], Proof | None]) -> Proof | None:
        """Of a comparison whose margin is the target. `prove` gets what is left."""
        moment, factor = self.moment, common_factor(self.rest, _is_growth)
        small, large = self._sides(factor)
        inner = [x.goal.conclusion for x in self.laws if x.goal.conclusion.args[0] in subterms(small, large)]
        left = prove(moment.assuming(*inner), small <= large)
        if left is None:
            return None
        signs, products = [], []
        for weight, a, b in ((factor, small, large), *((weight, *fact.args) for weight, fact in self.parts)):
            if (sign := moment.holds(weight >= 0)) is None:
                return None
            signs += [
                sign,
                law(lambda w, x, y: implies(and_(w >= 0, x <= y), w * (y - x) >= 0), weight, a, b, as_reals=True),
            ]
            products.append(weight * (b - a))
        identity = self._identity(eq(self.target, add(*products)))
        if identity is None:
            return None
        whole = law(
            lambda t, *xs: implies(and_(eq(t, add(*xs)), *(x >= 0 for x in xs)), t >= 0),
            self.target,
            *products,
            as_reals=True,
        )
        return moment.deduce(claim, *self.laws, *self.known.values(), left, *signs, identity, whole)

    def _identity(self, claim: Term) -> Proof | None:
        moment, session = self.moment, self.moment.context.session
        equations = [x.goal.conclusion for x in self.laws]
        if proof := session.routine.without_search(Goal(tuple(equations), claim)):
            return proof
        below = divisors(*(side for x in (claim, *equations) for side in x.args))
        nonzero = list(filter(None, (nonzero_in(moment, x) for x in below if x.free)))
        goal = Goal((*equations, *(x.goal.conclusion for x in nonzero)), claim)
        proof = session.routine.without_search(goal) or as_numbers(goal, moment.context)
        return proof and moment.deduce(claim, *self.laws, *nonzero, proof)


def nonzero_in(moment: Moment, term: Term) -> Proof | None:
    if ne(term, 0) not in moment.given and (sign := moment.holds(term > 0)):
        return moment.deduce(ne(term, 0), sign)
    return moment.holds(ne(term, 0))


def applied(moment: Moment, rule: Proof) -> Proof | None:
    """What a law gives, if its side conditions hold."""
    needs = []
    for need in rule.goal.assumptions:
        if (proof := moment.holds(need)) is None:
            return None
        needs.append(proof)
    return moment.deduce(rule.goal.conclusion, *needs, rule)


def _swapped(term: Term, atom: Term, value: Term) -> Term:
    """Only where the atom stands in the arithmetic, and not inside other atoms."""
    return swap(term, {**{other: other for other in atoms(term)}, atom: value})


def _is_growth(atom: Term) -> bool:
    return atom.op in ("pow", "exp", "prod") and not is_quantity(atom.args[0]) and atom.op != "var"


def _update_determinant(reduction: Reduction, value: Term, index: Term) -> None:
    """The logarithm of a multiple of a determinant grows by that of its factor."""
    moment, later = reduction.moment, put(value, {index: index + 1})
    for before in (
        x for x in atoms(value) if x.op == "det" and index in x.free and index not in simplified(value / x).free
    ):
        after = put(before, {index: index + 1})
        near, instances = moment.near(before <= after)
        update = next((x for x in near.assumptions if x.op == "eq" and x.args[0] is after.args[0]), None)
        if update is None or (factor := determinant_factor(before.args[0], update.args[1])) is None:
            continue
        # With no other matrix in sight the determinant lemma is found much sooner.
        regular = (x for x in near.assumptions if x is ne(before, 0) or (x.op == "pd" and x.args == before.args))
        sizes = (x for x in near.assumptions if not any(y.shape or y.kind == "function" for y in x.free))
        alone = Moment((*sizes, update, *regular), frozenset(), moment.context).prove(eq(after, before * factor))
        facts = [alone and moment.deduce(alone.goal.conclusion, *instances, alone), moment.prove(factor > 0)]
        facts += [moment.holds(x > 0) for x in atoms(value) if x.op == "det"]
        known = moment.assuming(*(x.goal.conclusion for x in facts if x))
        if proof := applied(known, log_of_multiple(later, value, factor)):
            proof = moment.deduce(proof.goal.conclusion, *filter(None, facts), proof)
            reduction.rewrite(Law(log(later), log(value) + log(factor), proof))


class Lift:
    """The three things that a plan asks for: its first case, its step, and that its last case is enough."""

    def __init__(self, moment: Moment, claim: Term, plan: Plan) -> None:
        self._moment, self._claim, self.plan = moment, claim, plan
        self.has_step = False  # whether an attempt has proved it
        self._rule = Induction(moment.given, plan.index, plan.margin >= 0, plan.first, plan.last)

    @cached_property
    def step(self) -> Reduction:
        plan, index = self.plan, self.plan.index
        moment = self._moment.assuming(plan.first <= index, index + 1 <= plan.last)
        target = plan.at(index + 1) - plan.ratio * plan.margin
        reduction = Reduction(moment, target, target)
        for part in subterms(plan.margin):
            if part.op in ("sum", "prod") and index in part.args[2].free:
                reduction.rewrite(last_term(put(part, {index: index + 1})))
            elif is_power(part, index) and (rule := next_power(part, index)):
                reduction.rewrite(rule)
        self._estimate_extremes(reduction, index)
        for part in atoms(plan.margin):
            if part.op == "log" and index in part.free and not is_quantity(part):
                later = put(part, {index: index + 1})
                is_below = looks_negative(coefficient_of(part, plan.margin))
                reduction.estimate(later, log_step(*(later.args[0], part.args[0])[:: -1 if is_below else 1]))
            elif part.op == "log" and index in part.free:
                _update_determinant(reduction, part.args[0], index)
        for part in atoms(plan.ratio):
            if part.op == "exp":
                reduction.estimate(part, exp_tangent(part.args[0]))
        return reduction

    @cached_property
    def base(self) -> Reduction:
        plan = self.plan
        target = plan.at(plan.first)
        reduction = Reduction(self._moment.assuming(plan.first <= plan.last), target, target)
        while short := [
            x for x in atoms(reduction.rest) if x.op in ("sum", "prod") and not (x.args[2] - x.args[1]).free
        ]:
            if not all(reduction.rewrite(last_term(x)) for x in short):
                break
        self._estimate_extremes(reduction, plan.first - 1)
        return reduction

    @cached_property
    def end(self) -> Reduction:
        small, large = self._claim.args
        target = self.plan.weight * (large - small) - self.plan.at(self.plan.last)
        return Reduction(self._moment, target, target)

    def _estimate_extremes(self, reduction: Reduction, time: Term) -> None:
        """A least or greatest value over all times is compared with the term that the step from `time` adds."""
        for part in atoms(simplified(reduction.rest)):
            if part.op in ("minimum", "maximum") and is_over_time(part, self._moment.slots):
                place = part.args[2] - self.plan.last + time
                reduction.estimate(part, axiom("at_index", part, place))

    def proof(self, effort: Effort) -> Proof | None:
        plan, moment, rule = self.plan, self._moment, self._rule
        if not moment.bounds.proves(plan.first <= plan.last):
            return None
        ends, prove = [], partial(Moment.prove, effort=effort)
        for part in (self.step, self.base, self.end):
            if (proof := part.proof(part.target >= 0, prove)) is None:
                return None
            ends.append(proof)
            self.has_step = True
        step, base, end = ends
        keeps, scales = self.step.moment.holds(plan.ratio >= 0), moment.holds(plan.weight > 0)
        if keeps is None or scales is None:
            return None
        onward = law(
            lambda r, a, b: implies(and_(r >= 0, a >= 0, b - r * a >= 0), b >= 0),
            *(plan.ratio, plan.margin, plan.at(plan.index + 1)),
            as_reals=True,
        )
        enough = law(
            lambda w, m, a, b: implies(and_(w > 0, m >= 0, w * (b - a) - m >= 0), a <= b),
            *(plan.weight, plan.at(plan.last), *self._claim.args),
            as_reals=True,
        )
        every = rule.prove(
            lambda goal: follows(goal, step, keeps, onward) if goal == rule.step else follows(goal, base)
        )
        if every is None:
            return None
        last = moment.bounds.proof(plan.first <= plan.last), rule.last_case(told(every, ""))
        sentence = f"Each step gives `{self.step.claim}`."
        return told(moment.deduce(self._claim, *last, scales, end, enough), plan.method, plan.reason, sentence)
