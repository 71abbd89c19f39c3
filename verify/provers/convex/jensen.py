"""Bound a convex function of an average by Jensen's inequality, and hand on what is left."""

from collections.abc import Iterator

from ....spec.language.core.algebra import eq, substitute, swap
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply
from ....spec.language.core.terms import ZERO, Term, operators, subterms
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, opened_with
from ...toolkit.gram import Knowledge, Reach
from ...toolkit.gram.laws.combinations import added_up, joined
from ...toolkit.gram.laws.inequalities import CURVED, side_of
from ...toolkit.gram.laws.jensen import jensen
from ...toolkit.gram.laws.margins import function_of
from ...toolkit.opening import introduced, restated
from ...toolkit.polynomials import in_lowest_terms
from ...toolkit.scheduler import Context
from ...toolkit.sequents import equal_holes, hence
from ...toolkit.solve_for import linear_in
from ...toolkit.steps import follows, told
from . import has_sum
from .averages import Entry, side_condition


def prove(goal: Goal, context: Context) -> Proof | None:
    plain = introduced(goal)
    known = Knowledge(plain, context)
    if any(fact.op in ("all", "forall") and not operators(fact).isdisjoint(CURVED) for fact in plain.assumptions):
        known.extend(Reach.NEAR)
    for value in (part for part in subterms(plain.conclusion) if part.op == "apply" and not part.shape):
        for bound in _bounds(value, known):
            if proof := _with_bound(plain, value, bound, context):
                return restated(goal, proof)
    context.stuck("Jensen's inequality does not give it, or the weights are not shown to be a distribution")
    return None


def _bounds(value: Term, known: Knowledge) -> Iterator[Proof]:
    goal, forms, point = known.goal, known.context.forms, value.args[-1]
    average = point if has_sum(point) else known.definitions.value(point)
    for curved in sorted(known.literals.of_kind(*CURVED), key=lambda proof: len(proof.goal.conclusion.args)):
        claim = curved.goal.conclusion
        if not has_sum(average) or forms.of(claim.args[0]) is not forms.of(function_of(value)):
            continue
        for loop, weight, each in _readings(claim.args[0], average, goal, forms):
            law = jensen(claim, loop, weight, each, average)
            needs = [side_condition(goal, fact, known.context) for fact in law.goal.assumptions if fact is not claim]
            if None not in needs:
                side = "at most" if side_of(claim) > 0 else "at least"
                sentence = f"`{value}` is {side} the average of the values, with the weights `{weight}`."
                proof = _named(joined(law, curved, *filter(None, needs)), average, point, known)
                yield told(proof, "Jensen's inequality", sentence)


def _named(proof: Proof, average: Term, name: Term, known: Knowledge) -> Proof:
    """The same, with the average under the name that an assumption gives it."""
    if name is average:
        return proof
    hole = fresh("m", "real", name.shape)
    pattern, same = swap(proof.goal.conclusion, {average: hole}), eq(name, average)
    law = joined(equal_holes(pattern, {hole: (name, average)}), hence(same, *known.definitions.equations(same)))
    return hence(substitute(pattern, {hole: name}), proof, law)


def _with_bound(goal: Goal, value: Term, bound: Proof, context: Context) -> Proof | None:
    """If the goal gets harder with the bound in the value's place, show that. Otherwise the bound is one more fact."""
    claim, fact, forms = goal.conclusion, bound.goal.conclusion, context.forms
    if forms.formula(claim) is forms.formula(fact):
        return follows(goal, bound)
    is_upper, hole = forms.of(fact.args[0]) is forms.of(value), fresh("a")
    parts = linear_in(swap(claim.args[1] - claim.args[0], {value: hole}), hole) if claim.op in ("le", "lt") else None
    weight = (-1 if is_upper else 1) * parts[0] if parts else ZERO
    if weight is ZERO or (sign := side_condition(goal, weight >= 0, context)) is None:
        proof = context.prove(goal.assuming(fact), without=("jensen",))
        return proof and follows(goal, bound, proof)
    proof = context.prove(goal.showing(swap(claim, {value: fact.args[is_upper]})))
    return proof and follows(goal, added_up(claim, [proof], [weight if weight.op == "num" else sign, bound]))


def _readings(f: Term, average: Term, goal: Goal, forms: NormalForms) -> Iterator[tuple[Loop, Term, Term]]:
    """Ways to write it as a sum of weights times points, first with the points at which the goal takes the function."""
    entry = Entry.like(average)
    whole = entry.of(average, forms)
    for loop in entry.loops_in(whole):
        summand, _ = entry.summand(whole, loop, forms)
        factors = (point for _, point in entry.parts(summand, forms) if loop.variable in point.free)
        for point in dict.fromkeys([*_taken(f, loop, goal)] or factors):
            weight = in_lowest_terms(summand / entry.of(point, forms))
            if weight.free.isdisjoint(entry.places) and forms.of(loop.sum(weight * entry.of(point, forms))) is whole:
                yield loop, weight, point


def _taken(f: Term, loop: Loop, goal: Goal) -> Iterator[Term]:
    """The points at which the function is taken inside the conclusion's folds."""
    for part in subterms(goal.conclusion):
        if part.op in ("sum", "maximum", "minimum"):
            for inside in subterms(opened_with(part, loop.variable).body):
                is_value = inside.op == "apply" and f.free <= inside.free and apply(f, inside.args[-1]) is inside
                if is_value and loop.variable in inside.args[-1].free:
                    yield inside.args[-1]
