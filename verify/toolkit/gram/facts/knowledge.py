"""What a goal's assumptions say at the finitely many points that occur in it, each fact with its proof."""

from collections.abc import Callable, Hashable, Iterator
from itertools import permutations, product
from typing import NamedTuple

from .....spec.language.core.algebra import and_, conjuncts, linear_parts, not_, substitute
from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import apply, filled, inner, parameter, signature, squared_norm
from .....spec.language.core.terms import FALSE, ONE, TRUE, ZERO, Term, make, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ...deferred import Lazy
from ...instances import BOUNDS, EXTREMES, said_at, variable_for
from ...scheduler import Context
from ...sequents import assumed, hence
from ...steps import axiom, follows, instance, with_witness, witness_fact
from ..laws import inequalities, parabolas
from ..laws.chords import Chord, chord_in, chord_of, first_order
from ..laws.combinations import joined, meaning
from ..laws.euclidean import below_absolute, equal_arrays, measured_in, norm_sign, squared_in, zero_length
from ..laws.inequalities import CURVED
from ..laws.margins import Margins
from ..laws.optimality import variational_inequality
from ..laws.parabolas import Parabola
from .literals import Literals, is_constant
from .points import Points, Reach
from .rules import ASSUMED, Rule, images_in, rules_in

INTERPOLATION, DENIAL = "the interpolation inequality", "the denial of the claim"

_LIPSCHITZ, _TANGENT = "the Lipschitz bound", "the first-order condition"
_UNFOLDED = {"lipschitz": _LIPSCHITZ, "subgradient": "the subgradient inequality", "increasing": "monotonicity"}
_MAX_POINTS = 9
_MAX_SEGMENT_ENDS = 3
_MAX_FACTS = 400
_ROUNDS = 2


class Fact(NamedTuple):
    claim: Term  # a comparison, or false
    proof: Callable[[], Proof]
    name: str

    @classmethod
    def of(cls, proof: Proof, name: str) -> "Fact":
        return cls(proof.goal.conclusion, lambda: proof, name)


class Knowledge:
    """Its proofs assume no more than the goal does, and what `concluded` removes."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.margins, self.literals = Margins(context.forms), Literals(goal, context)
        self.definitions, self._holds = self.literals.definitions, self.literals.holds
        self.slopes: set[Term] = set()  # the subgradients
        self.points = Points(goal.conclusion, self.definitions, context.forms)
        self._facts: dict[Term, Fact] = {}
        self._rules: list[Rule] = []
        self._waiting: list[Rule] = []  # for a condition
        self._parabolas: list[Parabola] = []
        self._chords: list[Chord] = []
        self._witnesses: dict[Term, tuple[Term, str, tuple[Term, ...]]] = {}  # by what is said of each
        self._done: set[Hashable] = set()
        self._learn_about_folds(goal.conclusion)
        for fact in goal.assumptions:
            self._learn(assumed(fact))

    def facts(self) -> list[Fact]:
        """The comparisons, with all definitions written out. Equations between arrays are among them."""
        unsolved = (Fact.of(proof, ASSUMED) for proof in self.definitions.unsolved)
        return [fact for fact in map(self.written_out, (*self._facts.values(), *unsolved)) if fact.claim is not TRUE]

    def denials(self) -> list[Fact]:
        """That the goal's conclusion fails: between the squares of its sides if they are norms, and as it stands."""
        denial = assumed(not_(self.goal.conclusion))
        return [self.written_out(Fact.of(proof, DENIAL)) for proof in (self.literals.squared(denial), denial) if proof]

    def written_out(self, fact: Fact) -> Fact:
        proof = Lazy(lambda: self.definitions.rewritten(fact.proof()))
        return Fact(self.definitions.value(fact.claim), proof, fact.name)

    def concluded(self, proof: Proof) -> Proof:
        """The goal, from a proof that may also assume what is said of the points and slopes that were named."""
        needed, used = frozenset[Term]().union(*(term.free for term in proof.goal.terms)), []
        for fact, (variable, _, _) in reversed(self._witnesses.items()):
            if variable in needed:
                used.append(fact)
                needed |= fact.free
        proof = follows(self.goal.assuming(*used), proof)
        while used:
            variable, name, arguments = self._witnesses[used.pop(0)]
            proof = with_witness(self.goal.assuming(*used), name, variable, arguments, proof)
        return proof

    def extend(self, reach: Reach) -> None:
        """Use the rules at further indices and points."""
        if reach == Reach.FAR and not self._name_mean_points():
            return
        for _ in range(_ROUNDS):
            self._instantiate("int", reach)
        if reach == Reach.WIDE:
            self._name_subgradients()
        for _ in range(_ROUNDS):
            self._instantiate("real", reach)
            self._compare_parabolas()

    # Taking in rules

    def _instantiate(self, kind: str, reach: Reach) -> None:
        self.points.look_around(reach)
        for rule in self._rules:  # it grows
            self.context.check()
            if rule.variable.kind != kind or len(self._facts) > _MAX_FACTS:
                continue
            if kind == "real" and self._is_new(rule):
                self._examine(rule)
            others = tuple(other for other in rule.variables if other is not rule.variable)
            for value in self.points.for_rule(rule, reach):
                if len(rule.tried) < _MAX_POINTS:
                    rule.tried.add(value)
                    there = instance(rule.proof, {rule.variable: value})
                    if others or self.points.is_relevant(there.goal.conclusion, rule):
                        for part in rules_in(there, others, rule.name):
                            part.combines_points = rule.combines_points or part.combines_points
                            self._add(part)
        waiting, self._waiting = self._waiting, []
        for rule in waiting:
            self._add(rule)
        self.points.look_around(reach)

    def _is_new(self, *key: Hashable) -> bool:
        is_new = key not in self._done
        self._done.add(key)
        return is_new

    def _learn(self, proof: Proof, variables: tuple[Term, ...] = (), name: str = ASSUMED) -> None:
        for rule in rules_in(proof, variables, name):
            self._add(rule)

    def _add(self, rule: Rule) -> None:
        claim, needs = rule.claim, rule.proof.goal.assumptions
        is_evident = claim.op == "le" and claim.args[0] is ZERO and squared_in(claim.args[1]) is not None
        if claim is TRUE or FALSE in needs or is_evident:
            return
        conditions = [
            fact for fact in needs if fact not in self.literals.given and fact.free.isdisjoint(rule.variables)
        ]
        proofs = list(map(self._holds, conditions))
        if None in proofs:
            self._waiting.append(rule)
            return
        proof = joined(rule.proof, *filter(None, proofs))
        if any(variable.kind == "int" for variable in rule.variables):
            self._rules.append(rule.proved_by(proof))
            return
        self._learn_about_folds(claim, rule.variables)
        if rule.variables:
            self.points.notice(claim, rule.variables)
        else:
            self.points.unnoticed.append(claim)
        for version in self._versions(proof):
            self._keep(rule.proved_by(version))

    def _versions(self, proof: Proof) -> Iterator[Proof]:
        """A bound on a norm also bounds its square, and one on the size of a function's value is two inequalities."""
        claim = proof.goal.conclusion
        if claim.op == "le" and claim.args[0].op == "abs" and any(part.shape for part in subterms(claim)):
            (a,), bound = claim.args[0].args, claim.args[1]
            yield from (hence(side <= bound, proof, below_absolute(a)) for side in (a, -a))
        elif square := self.literals.squared(proof):
            self._is_new(proof)  # the square says as much, and is a polynomial
            yield from (square, proof)
            small, large = claim.args
            if (v := measured_in(small)) is not None and is_constant(large) and large.free:
                yield hence(large >= 0, proof, norm_sign(v))
        elif claim.op == "not" and claim.args[0].op == "eq" and 0 < len(claim.args[0].args[0].shape) < 3:
            u, v = claim.args[0].args
            yield follows(proof.goal.showing(squared_norm(u - v) > 0), proof, equal_arrays(u, v))
        else:
            yield proof

    def _keep(self, rule: Rule) -> None:
        claim, proof = rule.claim, rule.proof
        if rule.variables:
            self._rules.append(rule)
        elif claim not in self.literals.proofs:
            self.literals.add(proof)
            if claim.op in ("le", "lt") or claim is FALSE:
                self._state(Fact.of(proof, rule.name))
            else:
                self._unfold(proof)

    def _state(self, fact: Fact) -> None:
        """A vector whose square is at most 0 is 0: no multiplier of the inequality would say as much."""
        self._facts.setdefault(fact.claim, fact)
        small, large = fact.claim.args or (ZERO, ZERO)
        if squared_in(small) is not None and self.definitions.form(large) is ZERO:
            short = self.definitions.rewritten(fact.proof())
            if (claim := short.goal.conclusion).op == "le" and (v := squared_in(claim.args[0])) is not None:
                self._learn(joined(zero_length(v), self.margins.added_up(squared_norm(v) <= 0, [short])))

    def _learn_about_folds(self, term: Term, variables: tuple[Term, ...] = ()) -> None:
        for part in subterms(term):
            if part.op in BOUNDS | EXTREMES and part.free.isdisjoint(variables) and self._is_new(part):
                self._learn(said_at(part, point := variable_for(part)), (point,), "the bound that an extreme is")
            elif part.op == "sum" and part.free.isdisjoint(variables) and self._is_new(part):
                start, stop = part.args[1:3]  # a sum up to `t + 1` is one up to `t` and a further term
                if linear_parts(stop).get(ONE, 0) > 0 and (stop - start).free and part.has_functions:
                    self._learn(axiom("last_term", part))

    # Drawing consequences

    def _unfold(self, proof: Proof) -> None:
        claim = proof.goal.conclusion
        if claim.op in _UNFOLDED:
            self._learn(meaning(proof), (), _UNFOLDED[claim.op])
        if claim.op in ("apply", "not"):
            self._tell_apart()
        if claim.op == "subgradient":
            self.slopes.add(self.context.forms.of(claim.args[0]))
        if claim.op not in (*CURVED, "smooth", "lipschitz"):
            return
        f, *constants = claim.args
        x, y = parameter(f, "x"), parameter(f, "y")
        if claim.op in CURVED:
            self._learn(joined(inequalities.tangent(claim, x, y), proof), (x, y), _TANGENT)
        elif claim.op == "smooth":
            self.points.steps.append(1 / constants[0])
            for part in inequalities.parts_of_smooth(proof):
                self._learn(part)
            self._learn(joined(inequalities.descent(f, *constants, x, y), proof), (x, y), "the descent lemma")
            if make("convex", f) not in self.literals.given and not self._is_strongly_convex(f):
                self._learn(joined(inequalities.ascent(f, *constants, x, y), proof), (x, y), "the descent lemma")
        else:
            self._learn(inequalities.constant_sign(proof), (), "the sign of the constant")
            if not signature(f)[-1].shape and apply(f, x).op != "grad":
                self._learn(joined(inequalities.bounded_gradient(f, *constants, x), proof), (x,), _LIPSCHITZ)

    def _tell_apart(self) -> None:
        """A point outside a set is none of its members."""
        for outside, inside in product(self.literals.of_kind("not"), self.literals.of_kind("apply")):
            stranger, member = not_(outside.goal.conclusion), inside.goal.conclusion
            if stranger.op == "apply" and stranger.args[:-1] == member.args[:-1] and self._is_new(outside, inside):
                same = axiom("equal_arguments", stranger, member)
                self._learn(
                    follows(
                        Goal((*outside.goal.assumptions, *inside.goal.assumptions), not_(and_(*same.goal.assumptions))),
                        outside,
                        inside,
                        same,
                    )
                )

    def _is_strongly_convex(self, f: Term) -> bool:
        return any(fact.op == "strongly_convex" and fact.args[0] is f for fact in self.goal.assumptions)

    def _examine(self, rule: Rule) -> None:
        """Draw the consequences of an inequality that holds at all points."""
        u = rule.variable
        if rule.claim.op != "le" or not self._is_new(rule.proof):
            return
        if rule.combines_points and (bound := chord_in(rule.proof, rule.variables, self.margins)):
            self._chords.append(bound)
            self._learn(first_order(bound, self.margins), bound.variables[:2], _TANGENT)
        if rule.variables != (u,):
            return
        if all(u not in fact.free for fact in rule.proof.goal.assumptions):
            if parabola := parabolas.parabola_in(rule.proof, u, self.margins):
                self._parabolas.append(parabola)
            elif equation := parabolas.vanishing_slope(rule.proof, u, self.margins):
                self._learn(equation, (), rule.name)
        may_be_least = rule.name in (ASSUMED, _UNFOLDED["subgradient"]) and not rule.combines_points
        if may_be_least and (least := variational_inequality(rule.proof, u, self.margins, self.literals, self._along)):
            self._learn(least, (u,), "optimality")

    def _along(self, f: Term) -> list[Chord]:
        """What is known of a function along segments, the strongest first."""
        for proof in sorted(self.literals.of_kind(*CURVED), key=lambda proof: -len(proof.goal.conclusion.args)):
            if self._is_new("chord", proof):
                self._chords.append(chord_of(proof))
        for rule in (rule for rule in self._rules if len(rule.variables) == 3 and rule.variable.kind != "int"):
            self._examine(rule)
        return [bound for bound in self._chords if self.context.forms.of(bound.f) is self.context.forms.of(f)]

    def _compare_parabolas(self) -> None:
        form = self.context.forms.of
        for lower in [parabola for parabola in self._parabolas if parabola.side > 0]:
            for upper in [parabola for parabola in self._parabolas if parabola.side < 0]:
                self.context.check()
                is_wanted = len(self._facts) <= _MAX_FACTS and self._is_new(lower.proof, upper.proof)
                if is_wanted and form(substitute(upper.value, {upper.u: lower.u})) is lower.value:
                    self._interpolate(lower, upper)
            for lipschitz in self.literals.of_kind("lipschitz"):
                is_same = form(apply(lipschitz.goal.conclusion.args[0], lower.u)) is lower.value
                if is_same and self._is_new(lower.proof, lipschitz):
                    self._bound_slope(lower, lipschitz)

    def _interpolate(self, lower: Parabola, upper: Parabola) -> None:
        order = lower.curvature + upper.curvature >= 0
        if self._holds(order) is None:
            self._learn(parabolas.curvature_order(lower, upper, self.margins), (), "the order of the constants")
        if is_ordered := self._holds(order):
            proof = Lazy(lambda: joined(parabolas.interpolation(lower, upper, self.margins), is_ordered))
            self._state(Fact(parabolas.interpolated(lower, upper), proof, INTERPOLATION))

    def _bound_slope(self, lower: Parabola, lipschitz: Proof) -> None:
        f, constant = lipschitz.goal.conclusion.args
        if lower.curvature is ZERO:
            proof = Lazy(lambda: parabolas.bounded_slope(lower, lipschitz, self.margins))
            self._state(Fact(squared_norm(lower.slope) <= constant**2, proof, _LIPSCHITZ))
        elif self._holds(lower.curvature < 0) and self._is_new("growth", lipschitz):
            # A parabola that is half as curved lies above the function, which cannot be.
            above = inequalities.growth(f, constant, filled(lower.u.shape), lower.u, -2 / lower.curvature)
            self._learn(joined(above, lipschitz), (lower.u,), _LIPSCHITZ)

    # Naming what exists

    def _named(self, name: str, variable: Term, arguments: tuple[Term, ...], condition: Proof) -> Proof:
        """What an axiom of existence says of a new variable, given its condition."""
        fact = witness_fact(name, variable, *arguments)
        self._witnesses[fact] = variable, name, arguments
        self.literals.given.add(fact)
        return hence(fact.args[-1], condition, assumed(fact))

    def _name_subgradients(self) -> None:
        for proof in self.literals.of_kind(*CURVED):
            f = proof.goal.conclusion.args[0]
            if not self._holds(make("differentiable", f)):
                convex, x = inequalities.convex_part(proof), parameter(f)
                for point in self.points.of(apply(f, x), x)[:_MAX_POINTS] or [filled(x.shape)]:
                    self.slopes.add(g := fresh("g", "real", x.shape))
                    supports = self._named("supporting_plane", g, (*convex.goal.conclusion.args, point), convex)
                    self._learn(meaning(supports), (), "a supporting plane")

    def _name_mean_points(self) -> bool:
        """An assumption about all gradients says something of values only through the mean value theorem."""
        count, assumptions = len(self._witnesses), [rule for rule in self._rules if rule.name == ASSUMED]
        for proof in self.literals.of_kind("differentiable"):
            (f,), x = proof.goal.conclusion.args, parameter(proof.goal.conclusion.args[0])
            moving = (image for rule in assumptions for variable in rule.variables for image in rule.images(variable))
            ends = Points(self.goal.conclusion, self.definitions, self.context.forms).of(apply(f, x), x)
            if any(image.args[0] is f for image in moving) and len(ends) <= _MAX_SEGMENT_ENDS:
                for start, end, bend in _segments(f, ends, self.goal.conclusion):
                    mean = self._named("mean_value_on_segment", fresh("s"), (f, start, end, bend), proof)
                    for part in conjuncts(mean.goal.conclusion):
                        sides = (part.args[0] <= part.args[1], part.args[1] <= part.args[0])
                        for claim in sides if part.op == "eq" else [part]:
                            self._learn(hence(claim, mean), (), "the mean value theorem")
        return len(self._witnesses) > count


def _segments(f: Term, ends: list[Term], claim: Term) -> Iterator[tuple[Term, Term, Term]]:
    """With the constant for the theorem: the error of the tangent at the start, or 0 if no gradient is asked about."""
    starts = [end for end in ends if make("grad", f, end) in images_in(claim)]
    if len(ends) == 2 and not starts:
        yield ends[0], ends[1], ZERO
        return
    starts = starts or sorted(ends, key=lambda end: end.size)[-1:]
    for start, end in permutations(ends, 2):
        if start in starts:
            yield start, end, apply(f, end) - apply(f, start) - inner(make("grad", f, start), end - start)
