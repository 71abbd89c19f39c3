"""What a goal's assumptions say at the finitely many points that occur in it, each fact with its proof."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import partial
from typing import NamedTuple

from ....spec.language.core.algebra import ne, substitute
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply, filled, parameter, signature, squared_norm
from ....spec.language.core.sorts import can_stand_for
from ....spec.language.core.terms import COMPARISONS, FALSE, NUMERIC, TRUE, ZERO, Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ..bounds import is_linear
from ..deferred import Lazy
from ..instances import BOUNDS, Slot, matches, patterns_for, places_in, said_at, variable_for
from ..scheduler import Context
from ..scope import Scope, Setting
from ..sequents import assumed, hence
from ..steps import follows, instance, with_witness, witness_fact
from . import inequalities
from .combinations import added_up, joined, meaning
from .definitions import Definitions
from .euclidean import measured_in, norm_sign, ordered_squares, squared_in, strictly_ordered_squares, zero_length
from .inequalities import CURVED
from .margins import Margins, slope_of
from .optimality import variational_inequality
from .parabolas import Parabola, bounded_slope, curvature_order, interpolated, interpolation, parabola_in
from .rules import ASSUMED, Rule, images_in, rules_in

_MAX_POINTS = 9
_MAX_FACTS = 400
_ROUNDS = 2
_PROPERTY_SECONDS = 1.5
_UNFOLDED = {"lipschitz": "the Lipschitz bound", "subgradient": ASSUMED, "increasing": "monotonicity"}
_TANGENT, _DESCENT = "the first-order condition", "the descent lemma"
_OPTIMALITY, INTERPOLATION = "optimality", "the interpolation inequality"


class Reach(IntEnum):
    """How far to look."""

    NEAR = 0  # only at gradients and values of operators that occur
    WIDE = 1  # also at new ones, at subgradients, and at neighbouring indices


class Fact(NamedTuple):
    claim: Term  # a comparison
    proof: Callable[[], Proof]
    name: str


class Knowledge:
    """Its proofs assume no more than the goal does, and what `concluded` removes."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context, self.margins = goal, context, Margins(context.forms)
        self.definitions = Definitions(context.forms, lambda term: self.holds(ne(term, 0)))
        self._given = set(goal.assumptions)
        self._literals: dict[Term, Proof] = {}
        self._facts: dict[Term, Fact] = {}
        self._rules: list[Rule] = []
        self._waiting: list[Rule] = []  # with no variable, for a condition
        self._examined: set[Rule] = set()
        self._parabolas: list[Parabola] = []
        self._compared: set[tuple[object, ...]] = set()
        self._places: dict[tuple[Slot, Term], None] = {}
        self._images: dict[Term, None] = {}
        self._witnesses: dict[Term, tuple[str, tuple[Term, ...]]] = {}
        self._scope = Scope((), Setting(context))
        self._scalars: dict[Term, Proof] = {}
        self._notice(goal.conclusion)
        for fact in goal.assumptions:
            self._learn(assumed(fact))

    # What is known

    def facts(self) -> list[Fact]:
        """The comparisons, with all definitions written out. Equations between arrays are among them."""
        unsolved = (Fact(proof.goal.conclusion, partial(_same, proof), ASSUMED) for proof in self.definitions.unsolved)
        return [fact for fact in map(self.written_out, (*self._facts.values(), *unsolved)) if fact.claim is not TRUE]

    def written_out(self, fact: Fact) -> Fact:
        proof = Lazy(lambda: self.definitions.rewritten(fact.proof()))
        return Fact(self.definitions.value(fact.claim), proof, fact.name)

    def conditions(self) -> list[Proof]:
        """That numbers are not equal, with all definitions written out."""
        return [self.definitions.rewritten(proof) for claim, proof in self._literals.items() if _is_inequation(claim)]

    def holds(self, claim: Term) -> Proof | None:
        """A side condition: one that is known, follows from a known property, or is about constants and indices."""
        if claim is TRUE or claim in self._given:
            return assumed(claim)
        if claim.op == "and":
            parts = list(map(self.holds, claim.args))
            return None if None in parts else hence(claim, *filter(None, parts))
        if claim is FALSE or claim in self._literals:
            return self._literals.get(claim)
        if is_linear(claim) and claim.args[0].kind == claim.args[1].kind == "int":
            return self._about_scalars(claim) if self.scope.bounds.proves(claim) else None
        if claim.op == "exists":  # a variable stands for each point that the goal assumes to exist
            points = (x for x in self.goal.variables if can_stand_for(x, signature(claim.args[0])[0]))
            return next(
                (x for x in map(partial(said_at, claim), points) if self._given.issuperset(x.goal.assumptions)), None
            )
        form = self.definitions.form(claim)
        for other, proof in self._literals.items():
            if other.op == claim.op and self.definitions.form(other) is form:
                return hence(claim, proof, *self.definitions.equations(other), *self.definitions.equations(claim))
        if claim.op == "has_gradient" and (everywhere := self.holds(make("differentiable", claim.args[0]))):
            proof = inequalities.gradient_at(everywhere, claim.args[1])
            return proof if proof.goal.conclusion is claim else None
        return self._about_scalars(claim) if _is_about_scalars(claim) else None

    @property
    def scope(self) -> Scope:
        if len(self._scope.facts) < len(self._scalars):
            self._scope = Scope(self._scalars, self._scope.setting)
        return self._scope

    def _about_scalars(self, claim: Term) -> Proof | None:
        proof = self.scope.holds(claim)
        return proof and joined(proof, *filter(None, map(self._scalars.get, proof.goal.assumptions)))

    def curvatures(self, f: Term) -> list[Proof]:
        """Its properties among the `CURVED`, the strongest first."""
        form = self.context.forms.of
        found = [x for x in self._literals if x.op in CURVED and form(x.args[0]) is form(f)]
        return [self._literals[claim] for claim in sorted(found, key=lambda claim: -len(claim.args))]

    def derived(self, claim: Term) -> Proof | None:
        if proof := self.holds(claim):
            return proof
        facts = {fact: proof for fact, proof in self._literals.items() if fact.op not in COMPARISONS} | self._scalars
        ranged = [fact for fact in self.goal.assumptions if fact.op == "all"]
        proof = self.context.prove(Goal((*facts, *ranged), claim), _PROPERTY_SECONDS, without=("convexity",))
        return proof and joined(proof, *facts.values())

    def squared(self, proof: Proof) -> Proof | None:
        """From an inequality whose smaller side is made of norms, the same between the squares."""
        claim = proof.goal.conclusion
        if claim.op not in COMPARISONS or claim.args[0].shape:
            return None
        if claim.op == "eq":
            side = next((k for k in (0, 1) if measured_in(claim.args[k]) is not None), None)
            return None if side is None else self.squared(hence(claim.args[side] <= claim.args[1 - side], proof))
        small, large = claim.args
        norms = [measured_in(part) for part in _factors(small)]
        if claim.op == "lt" and any(measured_in(part) is not None for part in _factors(large)):
            norms.append(None)
        elif all(measured is None for measured in norms):
            return None
        weights = [part for part in _factors(small) if measured_in(part) is None]
        signs = [self.holds(part >= 0) for part in weights]
        if None in signs:
            return None
        factors = [part if part.op == "num" else sign for part, sign in zip(weights, signs, strict=True) if sign]
        is_signed = added_up(small >= 0, [*factors, *(norm_sign(v) for v in norms if v is not None)])
        law = (ordered_squares if claim.op == "le" else strictly_ordered_squares)(small, large)
        return joined(law, proof, *[is_signed] * (small.op != "num"))

    def concluded(self, proof: Proof) -> Proof:
        """The goal, from a proof that may also assume what is said of the subgradients that were named."""
        used = [g for g, how in self._witnesses.items() if witness_fact(how[0], g, *how[1]) in proof.goal.assumptions]
        goals = [self.goal]
        for variable in used:
            name, arguments = self._witnesses[variable]
            goals.append(goals[-1].assuming(witness_fact(name, variable, *arguments)))
        proof = follows(goals.pop(), proof)
        for variable in reversed(used):
            proof = with_witness(
                goals.pop(), self._witnesses[variable][0], variable, self._witnesses[variable][1], proof
            )
        return proof

    # Learning more

    def extend(self, reach: Reach) -> None:
        for _ in range(_ROUNDS):
            self._instantiate("int", lambda rule: self._indices(rule, reach))
        if reach >= Reach.WIDE:
            self._name_subgradients()
        for _ in range(_ROUNDS):
            self._instantiate("real", lambda rule: self._points(rule, reach))
            self._compare_parabolas()

    def _instantiate(self, kind: str, values: Callable[[Rule], Iterable[Term]]) -> None:
        for rule in self._rules:  # it grows
            self.context.check()
            if rule.variable.kind != kind or len(self._facts) > _MAX_FACTS:
                continue
            if kind == "real" and rule not in self._examined:
                self._examined.add(rule)
                self._examine(rule)
            for value in values(rule):
                if value not in rule.tried and len(rule.tried) < _MAX_POINTS:
                    rule.tried.add(value)
                    others = tuple(other for other in rule.variables if other is not rule.variable)
                    self._learn(instance(rule.proof, {rule.variable: value}), others, rule.name)
        waiting, self._waiting = self._waiting, []
        for rule in waiting:
            self._add(rule)

    def _indices(self, rule: Rule, reach: Reach) -> list[Term]:
        """At first only the indices at which most of the rule's parts occur."""
        found = list(map(self.context.forms.of, matches(patterns_for(rule.variable, rule.places), self._places)))
        most = max(map(found.count, found), default=0)
        return [index for index in dict.fromkeys(found) if reach > Reach.NEAR or found.count(index) == most]

    def _points(self, rule: Rule, reach: Reach) -> Iterator[Term]:
        variable, form = rule.variable, self.definitions.form
        slots = {slot for slot, place in rule.places if place is variable}
        points = [point for slot, point in self._places if _is_space(slot) and (reach or slot in slots or not slots)]
        points += [image.args[-1] for image in self._images] if reach or not slots else []
        if reach and not slots:
            points += [part for part in subterms(self.goal.conclusion) if part.op in ("var", "array") and part.shape]
        points = [point for point in points if can_stand_for(point, variable)] or [filled(variable.shape)] * reach
        taken, images = set(map(form, rule.tried)), set(map(form, self._images))
        for point in (point for point in points if form(point) not in taken):
            if reach or all(form(substitute(x, {variable: point})) in images for x in rule.images(variable)):
                taken.add(form(point))
                yield point

    def _learn(self, proof: Proof, variables: tuple[Term, ...] = (), name: str = ASSUMED) -> None:
        for rule in rules_in(proof, variables, name):
            self._add(rule)

    def _add(self, rule: Rule) -> None:
        claim, needs = rule.claim, rule.proof.goal.assumptions
        if claim is TRUE or FALSE in needs or (claim.op == "le" and claim.args[0] is ZERO and _is_square(claim)):
            return
        conditions = [fact for fact in needs if fact not in self._given and fact.free.isdisjoint(rule.variables)]
        proofs = list(map(self.holds, conditions))
        if None in proofs:
            self._waiting.append(rule)
            return
        proof, square = joined(rule.proof, *filter(None, proofs)), None
        if all(variable.kind != "int" for variable in rule.variables):
            self._notice(claim, rule.variables)
            if square := self.squared(proof):
                self._keep(Rule(square, rule.variables, rule.name))
        kept = Rule(proof, rule.variables, rule.name)
        self._examined.update([kept] if square else [])
        self._keep(kept)

    def _keep(self, rule: Rule) -> None:
        claim, proof = rule.claim, rule.proof
        if rule.variables:
            self._rules.append(rule)
        elif claim not in self._literals:
            self._literals[claim] = proof
            if _is_about_scalars(claim):
                self._scalars[claim] = proof
            if claim.op == "eq" and claim.args[0].kind in NUMERIC:
                self.definitions.add(proof)
            elif claim.op in ("le", "lt") or claim is FALSE:
                self._state(Fact(claim, partial(_same, proof), rule.name))
            else:
                self._unfold(proof)

    def _state(self, fact: Fact) -> None:
        self._facts.setdefault(fact.claim, fact)
        small, large = fact.claim.args or (ZERO, ZERO)
        if squared_in(small) is not None and self.definitions.form(large) is ZERO:
            short = self.definitions.rewritten(fact.proof())
            if (claim := short.goal.conclusion).op == "le" and (v := squared_in(claim.args[0])) is not None:
                self._learn(joined(zero_length(v), self.margins.added_up(squared_norm(v) <= 0, [short])))

    def _notice(self, term: Term, variables: tuple[Term, ...] = ()) -> None:
        self._places.update({pair: None for pair in places_in(term) if pair[1].free.isdisjoint(variables)})
        self._images.update({image: None for image in images_in(term) if image.free.isdisjoint(variables)})
        for part in subterms(term):
            if part.op in BOUNDS and part.free.isdisjoint(variables) and (part,) not in self._compared:
                self._compared.add((part,))
                self._learn(said_at(part, point := variable_for(part)), (point,), f"the definition of `{part}`")

    def _unfold(self, proof: Proof) -> None:
        claim = proof.goal.conclusion
        if claim.op in _UNFOLDED:
            self._learn(meaning(proof), (), _UNFOLDED[claim.op])
        if claim.op not in (*CURVED, "smooth", "lipschitz"):
            return
        f, *constants = claim.args
        x, y = parameter(f, "x"), parameter(f, "y")
        if claim.op in CURVED:
            self._learn(joined(inequalities.tangent(claim, x, y), proof), (x, y), _TANGENT)
        elif claim.op == "smooth":
            for part in inequalities.parts_of_smooth(proof):
                self._learn(part)
            is_convex = any(fact.op in ("convex", "strongly_convex") and fact.args[0] is f for fact in self._given)
            for bound in (inequalities.descent, inequalities.ascent)[: 1 if is_convex else 2]:
                self._learn(joined(bound(f, *constants, x, y), proof), (x, y), _DESCENT)
        else:
            self._learn(inequalities.constant_sign(proof), (), "the sign of the constant")
            if not signature(f)[-1].shape and _takes_gradients(f):
                self._learn(joined(inequalities.bounded_gradient(f, *constants, x), proof), (x,), _UNFOLDED[claim.op])

    def _examine(self, rule: Rule) -> None:
        """Draw the consequences of an inequality that holds at every point."""
        if len(rule.variables) != 1 or rule.claim.op != "le":
            return
        u = rule.variable
        is_everywhere = all(u not in fact.free for fact in rule.proof.goal.assumptions)
        if is_everywhere and (parabola := parabola_in(rule.proof, u, self.margins)):
            self._parabolas.append(parabola)
        elif is_everywhere and (equation := self._vanishing_slope(rule)):
            self._learn(equation, (), rule.name)
        if rule.name == ASSUMED and (first_order := variational_inequality(rule.proof, u, self)):
            self._learn(first_order, (u,), _OPTIMALITY)

    def _vanishing_slope(self, rule: Rule) -> Proof | None:
        """An affine function that is nowhere negative is constant."""
        forms, u = self.context.forms, rule.variable
        margin = forms.term(self.margins.of(rule.claim))
        slope = slope_of(margin, u, forms)
        if slope is None or forms.of(slope) is forms.of(filled(u.shape)):
            return None
        height, origin = substitute(margin, {u: filled(u.shape)}), filled(u.shape)
        plane = Parabola(u, ZERO, 1, height, slope, ZERO, ZERO + 1, rule.proof)
        nothing = Parabola(u, ZERO, -1, ZERO, origin, ZERO, ZERO + 1, assumed(TRUE))
        short = interpolation(plane, nothing, self.margins)
        return joined(zero_length(slope + origin), short)

    def _compare_parabolas(self) -> None:
        form = self.context.forms.of
        for lower in (parabola for parabola in list(self._parabolas) if parabola.side > 0):
            for upper in list(self._parabolas):
                self.context.check()
                if upper.side < 0 and form(substitute(upper.value, {upper.u: lower.u})) is lower.value:
                    self._interpolate(lower, upper)
            for claim, proof in list(self._literals.items()):
                if claim.op == "lipschitz" and form(apply(claim.args[0], lower.u)) is lower.value:
                    self._bound_slope(lower, proof)

    def _interpolate(self, lower: Parabola, upper: Parabola) -> None:
        if (lower.proof, upper.proof) not in self._compared and len(self._facts) <= _MAX_FACTS:
            self._compared.add((lower.proof, upper.proof))
            order = lower.curvature + upper.curvature >= 0
            if self.holds(order) is None:
                self._learn(curvature_order(lower, upper, self.margins), (), "the order of the constants")
            if is_ordered := self.holds(order):
                proof = Lazy(lambda: joined(interpolation(lower, upper, self.margins), is_ordered))
                self._state(Fact(interpolated(lower, upper), proof, INTERPOLATION))

    def _bound_slope(self, lower: Parabola, lipschitz: Proof) -> None:
        if (lower.proof, lipschitz) in self._compared:
            return
        self._compared.add((lower.proof, lipschitz))
        (f, constant), name = lipschitz.goal.conclusion.args, _UNFOLDED["lipschitz"]
        if lower.curvature is ZERO:
            proof = Lazy(lambda: bounded_slope(lower, lipschitz, self.margins))
            self._state(Fact(squared_norm(lower.slope) <= constant**2, proof, name))
        elif self.holds(lower.curvature < 0) and (lipschitz,) not in self._compared:
            self._compared.add((lipschitz,))  # a parabola half as curved lies above it, which cannot be
            above = inequalities.growth(f, constant, filled(lower.u.shape), lower.u, -2 / lower.curvature)
            self._learn(joined(above, lipschitz), (lower.u,), name)

    def _name_subgradients(self) -> None:
        for claim, proof in list(self._literals.items()):
            if claim.op in CURVED and not self.holds(make("differentiable", claim.args[0])):
                convex = inequalities.convex_part(proof)
                (f,), x = convex.goal.conclusion.args, parameter(claim.args[0])
                there = Rule(assumed(apply(claim.args[0], x) >= 0), (x,))
                for point in list(self._points(there, Reach.NEAR))[:_MAX_POINTS] or [filled(x.shape)]:
                    g = fresh("g", "real", x.shape)
                    self._witnesses[g] = "supporting_plane", (f, point)
                    self._given.add(fact := witness_fact("supporting_plane", g, f, point))
                    supports = hence(make("subgradient", g, f, point), convex, assumed(fact))
                    self._learn(meaning(supports), (), "a supporting plane")


def _same(proof: Proof) -> Proof:
    return proof


def _factors(term: Term) -> list[Term]:
    if term.op == "div":
        return [*_factors(term.args[0]), 1 / term.args[1]]
    return [factor for arg in term.args for factor in _factors(arg)] if term.op == "mul" else [term]


def _is_square(claim: Term) -> bool:
    return squared_in(claim.args[1]) is not None


def _is_inequation(claim: Term) -> bool:
    return claim.op == "not" and claim.args[0].op == "eq" and not claim.args[0].args[0].shape


def _is_space(slot: Slot) -> bool:
    function, axis = slot
    return function.kind == "function" and signature(function)[axis].op == "reals"


def _takes_gradients(f: Term) -> bool:
    return not (f.op == "function" and f.args[1].op == "grad")


def _is_about_scalars(claim: Term) -> bool:
    """Whether it compares constants: numbers, and entries of sequences and arrays."""
    comparison = claim.args[0] if claim.op == "not" else claim
    return (
        comparison.op in COMPARISONS and comparison.args[0].kind in NUMERIC and all(map(is_constant, comparison.args))
    )


def is_constant(term: Term) -> bool:
    if term.op in ("index", "apply") and not term.shape:
        return all(arg.kind == "int" and not arg.shape for arg in term.args[1:]) and not any(
            _is_space(slot) for slot, _ in places_in(term)
        )
    if term.op in ("sum", "prod"):
        return is_constant(term.args[3])
    return not term.shape and term.kind != "function" and (term.op == "var" or all(map(is_constant, term.args)))
