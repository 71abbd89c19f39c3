"""Bounds on how fast a formula changes: increasing and Lipschitz functions."""

from fractions import Fraction
from itertools import takewhile

from ....spec.language.core.algebra import and_, build, implies, substitute
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import apply, norm, parameter
from ....spec.language.core.terms import ONE, ZERO, Term, make, num
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.differentials import Differential
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, sums_in_order
from ...toolkit.scope import Scope
from ...toolkit.sequents import equal_holes, law
from ...toolkit.steps import axiom, told
from ...toolkit.unknowns import unknown
from .adjoints import degree
from .chords import Bound, Chord
from .conditions import alone, assumed_properties, at_once, identical, shown
from .estimates import least_slope
from .laws import by_criterion, meaning_at


def increasing(scope: Scope, claim: Term) -> Proof | None:
    scope, v = alone(scope, claim), fresh("v")
    if not claim.free and ((least := least_slope(apply(claim.args[0], v), v)) is None or least < 0):
        return None
    if proof := at_once(scope, DEFINITIONS["increasing"](*claim.args)):
        return scope.deduce(claim, proof, axiom("definition", claim))
    return by_criterion(scope, claim, "nonnegative_slope", "Its derivative is at least 0.")


def lipschitz(scope: Scope, claim: Term) -> Proof | None:
    """Adding up the changes of the parts is quick, but may give too much away."""
    function = claim.args[0]
    is_fixed_size = all(length.op == "num" for length in parameter(function).shape)
    if function.args[1].has_functions:
        return _part_by_part(scope, claim)
    ways = (_part_by_part, _by_slope) if is_fixed_size and function.args[1].op == "add" else (_by_slope, _part_by_part)
    return next(filter(None, (way(scope, claim) for way in ways)), None)


def _by_slope(scope: Scope, claim: Term) -> Proof | None:
    return by_criterion(alone(scope, claim), claim, "bounded_slope", "Its derivative is within the bound.")


def _part_by_part(scope: Scope, claim: Term) -> Proof | None:
    chord = Changes(parameter(claim.args[0]))
    value, allowed = apply(claim.args[0], chord.x), claim.args[1] * norm(chord.d)
    if value.shape or (change := chord.bound(scope, value)) is None:
        return None
    if (enough := shown(scope, change.value <= allowed)) is None:
        return None
    proof = scope.deduce(norm(chord.rise(value)) <= allowed, change.proof, enough)
    return told(chord.generalised(scope, claim, proof), "triangle inequality", "Add up the changes of its parts.")


class Changes(Chord):
    def rise(self, term: Term) -> Term:
        first, second, _ = self.values(term)
        return first - second

    def bound(self, scope: Scope, term: Term) -> Bound | None:
        """How much a number can rise or fall from one end to the other."""
        scope.context.check()
        op, args = term.op, term.args
        if degree(term, self.x) <= 1:
            step = Differential(self.x, self.d).of(term)
            same = identical(scope, self.rise(term), step)
            return (
                self._found(scope, term, norm(step), same, axiom("operator_facts", make("abs", step))) if same else None
            )
        if op in ("add", "min", "max"):
            if len(parts := list(takewhile(bool, (self.bound(scope, arg) for arg in args)))) < len(args):
                return None
            values, proofs = zip(*filter(None, parts), strict=True)
            return self._found(scope, term, build("add" if op == "add" else "max", *values), *proofs)
        if multiple := self.as_multiple(term):
            return self._of_multiple(scope, term, *multiple)
        if op == "sum":
            return self._of_sum(scope, term)
        return next(filter(None, (self._of_composition(scope, term, *way) for way in self.compositions(term))), None)

    def _found(self, scope: Scope, term: Term, value: Term, *premises: Proof) -> Bound:
        return Bound(value, scope.deduce(_within(self.rise(term), value), *premises))

    def _of_multiple(self, scope: Scope, term: Term, factor: Term, rest: Term) -> Bound | None:
        if (part := self.bound(scope, rest)) is None:
            return None
        operands = factor, self.rise(rest), part.value
        rule = law(lambda c, a, b: implies(_within(a, b), _within(c * a, norm(c) * b)), *operands, as_reals=True)
        return self._found(scope, term, norm(factor) * part.value, part.proof, rule)

    def _of_sum(self, scope: Scope, term: Term) -> Bound | None:
        inside = scope.inside(*term.args[1:3])
        body, loop = substitute(term.args[3], {term.args[0]: inside.index}), Loop(inside.index, *term.args[1:3])
        if (part := self.bound(inside, body)) is None:
            return None
        sides = (sums_in_order(loop, side * self.rise(body), part.value, part.proof) for side in (1, -1))
        return self._found(scope, term, loop.sum(part.value), *sides)

    def _of_composition(self, scope: Scope, term: Term, outer: Term, core: Term) -> Bound | None:
        if (known := _constant_of(scope, outer, core)) is None:
            return None
        constant, said = known.goal.conclusion.args[1], meaning_at(scope, known, *self.values(core)[:2])
        if core.shape:
            hole, step = unknown("core", "real", core.shape), Differential(self.x, self.d).of(core)
            if degree(core, self.x) > 1 or (same := identical(scope, self.rise(core), step)) is None:
                return None
            link = equal_holes(constant * norm(hole), {hole: (self.rise(core), step)})
            return self._found(scope, term, constant * norm(step), said, same, link)
        if (part := self.bound(scope, core)) is None:
            return None
        operands = constant, self.rise(term), self.rise(core), part.value
        rule = law(_through, *operands, as_reals=True)
        return self._found(
            scope, term, constant * part.value, said, meaning_at(scope, known, ONE, ZERO), part.proof, rule
        )


def _within(change: Term, bound: Term) -> Term:
    return and_(change <= bound, -change <= bound)


def _through(constant: Term, outside: Term, inside: Term, bound: Term) -> Term:
    given = constant >= 0, norm(outside) <= constant * norm(inside), _within(inside, bound)
    return implies(and_(*given), _within(outside, constant * bound))


def _constant_of(scope: Scope, function: Term, core: Term) -> Proof | None:
    """That a function is Lipschitz, with a constant that is assumed or guessed."""
    if function.op != "function" or function.args[1].has_functions:
        return next(
            (known for _, known in assumed_properties(scope, function, apply(function, core), ["lipschitz"])), None
        )
    v = parameter(function)
    slopes = [Fraction(-1)] if v.shape else [least_slope(side * apply(function, v), v) for side in (1, -1)]
    if None in slopes:
        return None
    return _by_slope(scope, make("lipschitz", function, num(max(map(abs, filter(None, slopes)), default=0))))
