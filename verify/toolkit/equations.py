"""Rewriting with proofs: each change of a term comes with the proof that the two are equal."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ...spec.language.core.algebra import eq, rebuild, substitute
from ...spec.language.core.binders import Fold, verbatim
from ...spec.language.core.sorts import is_well_formed
from ...spec.language.core.terms import BINDERS, TRUE, Term
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from .scope import Scope
from .steps import axiom, follows, instance, with_witness
from .unknowns import unknown


class Equation(NamedTuple):
    """`proof` shows `eq(before, after)` in some scope. Numbers, arrays and formulas may all be equal."""

    before: Term
    after: Term
    proof: Proof

    @property
    def is_trivial(self) -> bool:
        return self.before is self.after


Rule = Callable[[Scope, Term], Equation | None]

_TRUTH = Proof(Goal((), TRUE), "cut")


def unchanged(term: Term) -> Equation:
    return Equation(term, term, _TRUTH)


def equal(scope: Scope, before: Term, after: Term, *premises: Proof) -> Equation:
    """An equation that is a routine consequence of the premises. With none, the normal forms are the same."""
    return unchanged(before) if before is after else Equation(before, after, scope.deduce(eq(before, after), *premises))


def chained(scope: Scope, first: Equation, *others: Equation) -> Equation:
    """Each equation starts where the one before it ends."""
    for second in (other for other in others if not other.is_trivial):
        if first.is_trivial:
            first = second
            continue
        ends = (first.before, first.after, second.after)
        a, b, c = (_hole(number, *ends) for number in range(3))
        law = follows(Goal((eq(a, b), eq(b, c)), eq(a, c)), axiom("congruence", eq(a, b), ((b, b),), ((b, c),)))
        link = instance(law, dict(zip((a, b, c), ends, strict=True)))
        first = equal(scope, first.before, second.after, first.proof, second.proof, link)
    return first


def congruent(scope: Scope, term: Term, parts: Sequence[Equation]) -> Equation:
    """A term that binds no variable, with each argument replaced as its equation says."""
    holes = {_hole(number, *part[:2]): part for number, part in enumerate(parts) if not part.is_trivial}
    if not holes:
        return unchanged(term)
    places = iter(holes)
    pattern = verbatim(term, [part.before if part.is_trivial else next(places) for part in parts])
    if not is_well_formed(pattern):  # an index, say, would no longer be an integer
        return unchanged(term)
    before, after = {x: part.before for x, part in holes.items()}, {x: part.after for x, part in holes.items()}
    law = axiom("congruence", pattern, tuple(before.items()), tuple(after.items()))
    return equal(scope, term, substitute(pattern, after), *(part.proof for part in holes.values()), law)


def under_binder(scope: Scope, term: Term, change: Callable[[Scope, Term], Equation]) -> Equation:
    """A fold or array with its body changed, in the scope of an index in its range."""
    bound, start, stop, body, keep = term.args
    inner = scope.inside(start, stop)
    if inner.index in term.free:
        raise ValueError("an index has left its scope")
    body, keep = (substitute(part, {bound: inner.index}) for part in (body, keep))
    part = change(inner.assuming(keep), body)
    if part.is_trivial:
        return unchanged(term)
    after = Fold(term.op, inner.index, start, stop, part.after, keep).close()
    law = axiom("equal_terms", term, after)
    alike = [
        with_witness(scope.goal(need), "deciding_index", inner.index, [need], part.proof)
        for need in law.goal.assumptions
        if need.op == "all"
    ]
    return equal(scope, term, rebuild(after, after.args), *alike, law)


def rewritten(scope: Scope, term: Term, rule: Rule, done: dict[tuple[Scope, Term], Equation] | None = None) -> Equation:
    """Rewrite from the leaves up, offering each rebuilt part to `rule` once. `done` remembers results between calls."""
    results = {} if done is None else done

    def visit(scope: Scope, part: Term) -> Equation:
        if (scope, part) not in results:
            scope.context.check()
            if part.kind == "function":
                inside = unchanged(part)
            elif part.op in BINDERS:
                inside = under_binder(scope, part, visit)
            else:
                inside = congruent(scope, part, [] if part.op == "var" else [visit(scope, arg) for arg in part.args])
            outside = rule(scope, inside.after)
            results[scope, part] = inside if outside is None else chained(scope, inside, outside)
        return results[scope, part]

    return visit(scope, term)


def _hole(number: int, *values: Term) -> Term:
    """A variable that can stand for each of the values. Patterns alone have such names."""
    kinds = {value.kind for value in values}
    return unknown(f"hole {number}", kinds.pop() if len(kinds) == 1 else "real", values[0].shape)
