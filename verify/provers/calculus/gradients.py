"""The gradient of a formula: its derivative in a direction h is brought to the form `inner(g, h)`."""

from collections.abc import Iterator
from typing import NamedTuple

from ....spec.language.core.algebra import add, eq, ite, not_, swap
from ....spec.language.core.binders import fresh
from ....spec.language.core.entries import by_entries
from ....spec.language.core.functions import forall, inner, parameter
from ....spec.language.core.terms import ONE, RANGED, ZERO, Term, make, subterms
from ...kernel.differentials import derivative_at
from ...kernel.proof import Proof
from ...kernel.written_out import is_fixed
from ...toolkit.equations import Equation, chained, equal, unchanged
from ...toolkit.folds import Loop, only_term
from ...toolkit.rewriting import in_arguments, rewritten_where
from ...toolkit.scope import Scope
from ...toolkit.sequents import equal_holes
from ...toolkit.steps import axiom, for_all, told
from ...toolkit.unknowns import unknown
from .adjoints import as_a_whole, by_unit_vectors, degree, entry_by_entry
from .conditions import at_once, shown


class Gradient(NamedTuple):
    value: Term
    exists: Proof  # `has_gradient` with that value
    equation: Equation  # from `grad` to that value


def gradient(scope: Scope, function: Term, point: Term) -> Gradient | None:
    known = scope.context.memo("gradients")
    if (key := (scope.facts, function, point)) not in known:
        if (found := _gradient(scope, function, point)) is None:
            return None
        known[key] = found
    result: Gradient = known[key]
    return result


def has_gradient(scope: Scope, claim: Term) -> Proof | None:
    function, point, wanted = claim.args
    if (found := gradient(scope, function, point)) is None:
        return None
    if wanted is found.equation.before:
        same: Proof | None = found.equation.proof
    else:
        same = shown(scope, eq(wanted, found.value))
    hole = unknown("gradient", "real", point.shape)
    link = equal_holes(make("has_gradient", function, point, hole), {hole: (wanted, found.value)})
    return same and scope.deduce(claim, found.exists, same, link)


def _gradient(scope: Scope, function: Term, point: Term) -> Gradient | None:
    h = parameter(function, "h")
    exists, slope = derivative_at(function, point, h)
    if (regular := shown(scope, forall(h, exists))) is None:
        scope.context.stuck(f"a part of `{function}` may have no derivative at `{point}`")
        return None
    simple, value = _with_value(scope, decided(scope, slope, h), h)
    linear = None if value is None else shown(scope, eq(simple.after, inner(value, h)))
    if value is None or linear is None:
        scope.context.stuck(f"the slopes of `{function}` at `{point}` were not shown to be linear in the direction")
        return None
    claim, identity = make("has_gradient", function, point, value), eq(slope, inner(value, h))
    everywhere = for_all(scope.facts, h, identity, scope.deduce(identity, simple.proof, linear))
    proof = scope.deduce(claim, regular, everywhere, axiom("gradient_by_directions", claim))
    whole = make("grad", function, point)
    proof = told(proof, "chain rule", f"Differentiating in any direction shows that `{whole}` is `{value}`.")
    return Gradient(value, proof, equal(scope, whole, value, proof, axiom("unique_limit", claim)))


def decided(scope: Scope, slope: Term, h: Term) -> Equation:
    """The derivative without the cases that cannot arise."""

    def chosen(scope: Scope, case: Term) -> Equation | None:
        condition, then, otherwise = case.args
        for truth, branch in ((not_(condition), otherwise), (condition, then)):
            is_regular = branch is otherwise and condition.op == "eq" and condition.args[0].op == "det"
            if proof := (shown if is_regular else at_once)(scope, truth):
                return equal(scope, case, branch, proof, axiom("operator_facts", case))
        return None

    return rewritten_where(scope, slope, lambda part: part.op == "ite" and h in part.free, chosen)


def _with_value(scope: Scope, start: Equation, h: Term) -> tuple[Equation, Term | None]:
    """The derivative in a form from which the gradient can be read off, and that gradient."""
    if not h.shape:
        return start, by_unit_vectors(start.after, h)
    if degree(start.after, h) > 1:
        if is_fixed(h):
            return start, by_unit_vectors(start.after, h)
        start = chained(scope, start, _linearised(scope, start.after, h))
    if degree(start.after, h) <= 1 and (value := as_a_whole(start.after, h)) is not None:
        return start, value
    if is_fixed(h):
        return start, by_unit_vectors(start.after, h)
    start = chained(scope, start, equal(scope, start.after, by_entries(start.after), axiom("entries", start.after)))
    start = chained(scope, start, _along_whole_axes(scope, start.after, h))
    start = chained(scope, start, _linearised(scope, start.after, h))
    return start, entry_by_entry(start.after, h) if degree(start.after, h) <= 1 else None


def _along_whole_axes(scope: Scope, term: Term, h: Term) -> Equation:
    """With an entry such as `h[0]` or `h[i + 1]` as a sum over its axis, of which a filter keeps one term."""

    def spread(scope: Scope, read: Term) -> Equation | None:
        places = read.args[1:]
        for axis, (place, length) in enumerate(zip(places, h.shape, strict=True)):
            if place in places[:axis] or not _is_loop(scope, place, length):
                loop = Loop(fresh("j", "int"), ZERO, length)
                body = make("index", h, *places[:axis], loop.variable, *places[axis + 1 :])
                if (inside := at_once(scope, loop.contains(place))) is None:
                    return None
                total = loop.sum(ite(eq(loop.variable, place), body, 0))
                step = equal(scope, read, total, inside, only_term(loop, body, place))
                return chained(scope, step, _along_whole_axes(scope, total, h))
        return None

    return rewritten_where(scope, term, lambda part: part.op == "index" and part.args[0] is h, spread)


def _is_loop(scope: Scope | None, place: Term, length: Term) -> bool:
    while scope is not None and scope.index is not place:
        scope = scope.parent
    return scope is not None and place is not ZERO and scope.facts[-2:] == (place >= 0, place < length)


def _linearised(scope: Scope, term: Term, h: Term) -> Equation:
    """With its kinks and cases as multiples of the parts that are linear in h, where that is what they come to."""
    if degree(term, h) <= 1 or term.shape:
        return unchanged(term)
    inside = unchanged(term)
    if any(part.op in RANGED and degree(part, h) > 1 for part in subterms(term)):
        inside = in_arguments(scope, term, lambda inner, part: _linearised(inner, part, h))
    if degree(term := inside.after, h) <= 1 or term.op in RANGED or term.kind == "bool":
        return inside
    parts = dict.fromkeys(_opaque_parts(term, h), ZERO)
    guess = add(*(swap(term, {**parts, part: ONE}) * part for part in parts if degree(part, h) == 1))
    proof = at_once(scope, eq(term, guess))
    return chained(scope, inside, Equation(term, guess, proof)) if proof else inside


def _opaque_parts(term: Term, h: Term) -> Iterator[Term]:
    if h in term.free:
        if term.op in RANGED or any(arg.shape for arg in term.args):
            yield term
        else:
            for arg in term.args:
                yield from _opaque_parts(arg, h)
