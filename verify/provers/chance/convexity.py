"""Facts about the means of convex and smooth functions: Jensen's inequality, chords, and the descent lemma."""

from collections.abc import Iterator, Sequence

from ....spec.language.core.algebra import build, conjuncts, substitute, swap
from ....spec.language.core.binders import close_function, fresh
from ....spec.language.core.calculus import derivative
from ....spec.language.core.chance import is_indicator
from ....spec.language.core.functions import apply, inner, squared_norm
from ....spec.language.core.terms import NUMERIC, ONE, RANGED, ZERO, Term, make, operators, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, everywhere
from ...toolkit.samples import has_counterexample
from ...toolkit.scope import Scope
from ...toolkit.sequents import assumed, hence
from ...toolkit.steps import axiom, instance, told, with_witness
from ...toolkit.unknowns import unknown
from .facts import W, is_primitive, primitives, value
from .inequalities import Inequalities
from .knowledge import filled, same

_SHARE = 0.15  # of the time left, for one inequality between numbers


class Convexity(Inequalities):
    def jensen(self, bodies: Sequence[Term]) -> Iterator[Proof]:
        for body in (x for x in bodies if not (x.shape or is_primitive(x) or is_indicator(x))):
            if body.op == "apply" and len(body.args) == 2 and W not in body.args[0].free:
                yield from self._by_a_supporting_plane(*body.args)
                continue
            inside = [x for x in subterms(body) if x is not body and W in x.free and x.kind in NUMERIC]
            whole = [x for x in inside if W not in swap(body, {x: unknown("point", "real", x.shape)}).free]
            for point in dict.fromkeys([x for x in whole if x in bodies] or whole[:1]):
                u = unknown("point", "real", point.shape)
                if point.shape:
                    yield from self._by_a_supporting_plane(close_function(u, swap(body, {point: u})), point)
                elif not (shape := swap(body, {point: u})).has_functions and operators(shape).isdisjoint(RANGED):
                    yield from self._by_a_line(shape, u, point)

    def _by_a_supporting_plane(self, function: Term, point: Term) -> Iterator[Proof]:
        chance, scope, u = self.chance, self.scope, unknown("point", "real", point.shape)
        if (mean := chance.mean(scope, point)) is None:
            return
        for signed in (function, close_function(u, -apply(function, u))):
            concave = make("concave", function)
            if signed is function:
                is_convex = chance.at_every_outcome(scope, make("convex", function), _SHARE)
            else:
                is_convex = scope.evident(concave) and scope.deduce(
                    make("convex", signed), axiom("definition", concave)
                )
            if is_convex:
                g = fresh("g", "real", point.shape)
                supports = make("subgradient", g, signed, mean.after)
                meaning = axiom("definition", supports)
                there = axiom("at_point", meaning.goal.conclusion.args[1], point)
                margin = there.goal.conclusion.args[1] - there.goal.conclusion.args[0]
                inside = Inequalities(chance, scope.assuming(supports))
                for fact in inside.averaged(
                    margin,
                    hence(margin >= 0, hence(meaning.goal.conclusion.args[1], assumed(supports), meaning), there),
                    "supporting plane",
                ):
                    claim = fact.goal.conclusion
                    if g not in claim.free:
                        proof = with_witness(
                            scope.goal(claim), "supporting_plane", g, [signed, mean.after], is_convex, fact
                        )
                        yield told(
                            proof,
                            "Jensen's inequality",
                            f"A convex function lies above a plane through its value at `{mean.after}`.",
                        )
                return

    def bounds_on(self, scope: Scope, part: Term) -> tuple[list[Term], list[Term]]:
        """Fixed numbers that seem to be below it almost surely, and above."""
        facts = [x for fact in self.chance.sure_facts(scope, part) for x in conjuncts(fact) if x.op in ("le", "lt")]
        sizes = [x.args[1] for x in facts if x.args[0] is build("abs", part) and W not in x.args[1].free]
        lows, highs = ([x.args[k] for x in facts if x.args[1 - k] is part and W not in x.args[k].free] for k in (0, 1))
        if is_indicator(part):
            return [ZERO], [ONE]
        return [*lows, *(-x for x in sizes)], [*highs, *sizes]

    def _by_a_line(self, shape: Term, u: Term, point: Term) -> Iterator[Proof]:
        """Its tangent at the mean, and its chord between the bounds on the point."""
        chance, scope, m = self.chance, self.scope, unknown("centre")
        if (mean := chance.mean(scope, point)) is None:
            return
        facts = [x for fact in chance.sure_facts(scope, point) for x in (fact.args if fact.op == "and" else [fact])]
        bounds = [
            x for x in facts if x.op in ("le", "lt") and point in x.args and sum(W in y.free for y in x.args) == 1
        ]
        averaged = [
            x
            for fact in bounds
            for x in self.averaged(
                fact.args[1] - fact.args[0], assumed(fact), "monotonicity", is_strict=fact.op == "lt"
            )
        ]
        region = [swap(fact, {point: x}) for fact in bounds for x in (u, m)]
        tangent = substitute(shape, {u: m}) + substitute(derivative(shape, u), {u: m}) * (u - m)
        margins = [(side * (shape - tangent), "Jensen's inequality") for side in (1, -1)]
        lows, highs = ([x.args[side] for x in bounds if x.args[1 - side] is point] for side in (0, 1))
        for a, b in zip(lows[:1], highs[:1], strict=False):
            chord = (b - u) * substitute(shape, {u: a}) + (u - a) * substitute(shape, {u: b})
            margins += [(side * (chord - (b - a) * shape), "chord") for side in (1, -1)]
        fixed = [x for x in scope.facts if not x.has_functions]
        for margin, name in margins:
            if not has_counterexample([*fixed, *region], margin >= 0):
                used = [x for x in region if m in margin.free or m not in x.free]
                if proof := chance.context.prove(Goal((*fixed, *used), margin >= 0), _SHARE * chance.context.left):
                    there = instance(proof, {u: point, m: mean.after})
                    whole = scope.assuming(*bounds).deduce(there.goal.conclusion, *averaged, there)
                    yield from self.averaged(substitute(margin, {u: point, m: mean.after}), whole, name)

    def descent(self, bodies: Sequence[Term]) -> Iterator[Proof]:
        """A function at a random point against its expansion around each point where the goal has its gradient."""
        chance, scope = self.chance, self.scope
        properties = [x for x in scope.facts if x.op in ("smooth", "convex", "strongly_convex")]
        for fact in properties:
            function = fact.args[0]
            centres = [x.args[1] for x in subterms(*scope.facts, *bodies) if x.op == "grad" and x.args[0] is function]
            for body in (x for x in bodies if x.op == "apply" and x.args[0] is function):
                for centre in (x for x in dict.fromkeys(centres) if x is not body.args[1]):
                    yield from self.expanded(fact, body.args[1], centre)
        for template in chance.templates(scope, ("surely",)) if scope.parent is None else ():
            yield from self._along_a_recurrence(template.proof, template.variables, properties, bodies)

    def expanded(self, fact: Term, point: Term, centre: Term, step: Term | None = None) -> Iterator[Proof]:
        """With `step`, an almost sure equation gives the point another form outside the function."""
        chance, scope, function = self.chance, self.scope, fact.args[0]
        u, z = (unknown(name, "real", point.shape) for name in ("point", "centre"))
        gap = unknown("gap", "real", point.shape)
        rest = apply(function, u) - apply(function, z) - inner(make("grad", function, z), gap)
        curve = fact.args[1] * squared_norm(gap) / 2 if fact.args[1:] else 0
        margin = curve - rest if fact.op == "smooth" else rest - curve
        given = tuple(
            x
            for x in scope.facts
            if x.free <= fact.free | u.free
            and (x.op in ("smooth", "differentiable") or x is fact or not x.has_functions)
        )
        if (
            proof := chance.context.prove(
                Goal(given, substitute(margin, {gap: u - z}) >= 0), _SHARE * chance.context.left
            )
        ) is None:
            return
        there, margin = (
            instance(proof, {u: point, z: centre}),
            substitute(margin, {u: point, z: centre, gap: u - centre}),
        )
        if step is not None:
            change = filled(margin, {u: same(point, step.args[1], assumed(step))})
            there, margin = hence(change.after >= 0, there, change.proof), change.after
        yield from self.averaged(
            substitute(margin, {u: point}), there, "descent lemma" if fact.op == "smooth" else "convexity"
        )

    def _along_a_recurrence(
        self, proof: Proof, variables: Sequence[Term], properties: Sequence[Term], bodies: Sequence[Term]
    ) -> Iterator[Proof]:
        """What each step does to a smooth function, and what is known of that function at both ends."""
        chance, scope, step = self.chance, self.scope, value(proof.goal.conclusion.args[0])
        ranges = [x for x in proof.goal.assumptions if x.op == "all"]
        if (
            len(variables) != 1
            or step.op != "eq"
            or not is_primitive(step.args[0])
            or not ranges
            or step.args[0].op == "conditional"
        ):
            return
        inside = scope.inside(*ranges[0].args[1:3])
        loop = Loop(inside.index, *ranges[0].args[1:3])
        step = chance.sure(
            inside.deduce(
                substitute(proof.goal.conclusion, {variables[0]: loop.variable}),
                instance(proof, {variables[0]: loop.variable}),
            )
        )
        later = step.args[0]
        now, first, last = (substitute(later, {loop.variable: x - 1}) for x in (loop.variable, loop.start, loop.stop))
        if now not in primitives(step.args[1]):
            return
        for fact in (x for x in properties if x.op == "smooth" and x.args[0].args[0].shape == later.shape):
            found = list(Convexity(chance, inside).expanded(fact, later, now, step))
            yield from (everywhere(loop, x) for x in found)
            yield from self.ranges([apply(fact.args[0], x) for x in (first, last)], steps_back=False) if found else ()
