"""From a goal about functions to one about numbers and arrays, which every family of provers can take."""

from collections.abc import Iterator

from ...spec.language.core.algebra import swap
from ...spec.language.core.terms import RANGED, Term
from ..kernel.goals import Goal
from ..kernel.normal_form import NormalForms
from ..kernel.proof import Proof
from .steps import follows, instance
from .unknowns import holes_for


class Abstraction:
    """A variable stands for each value such as `f(x)`, `grad(f, x)` or `x[t]`, and for each property or quantifier.

    Values with one normal form share a variable. An assumption that still speaks of a function is left out.
    """

    def __init__(self, goal: Goal, forms: NormalForms) -> None:
        self._original = goal
        found = {part: forms.of(part) for term in goal.terms for part in _values_in(term, frozenset())}
        first = {form: part for part, form in reversed(found.items())}
        holes = holes_for([first[form] for form in found.values()], goal.variables)
        self.values = {hole: part for part, hole in holes.items()}
        *facts, conclusion = (
            swap(term, {part: holes[first[form]] for part, form in found.items()}) for term in goal.terms
        )
        kept = [fact for fact in facts if not fact.has_functions]
        mentioned = conclusion.free.union(*(fact.free for fact in kept if fact not in self.values))
        self.goal = Goal(tuple(fact for fact in kept if fact not in self.values or fact in mentioned), conclusion)

    def restored(self, proof: Proof) -> Proof:
        """The original goal, from a proof of `self.goal`."""
        return follows(self._original, instance(proof, self.values))


def _values_in(term: Term, indices: frozenset[Term]) -> Iterator[Term]:
    """The outermost parts that take a function, unless they depend on the index of a fold around them."""
    if not term.has_functions:
        return
    if any(arg.kind == "function" for arg in term.args):
        yield from [term] * indices.isdisjoint(term.free)
    else:
        for arg in term.args:
            yield from _values_in(arg, indices | {term.args[0]} if term.op in RANGED else indices)
