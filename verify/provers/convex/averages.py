"""Reading a number or an array that is made of sums as one sum of weighted points."""

from collections.abc import Iterator
from typing import NamedTuple

from ....spec.language.core.algebra import swap
from ....spec.language.core.binders import fresh
from ....spec.language.core.entries import by_entries, entry
from ....spec.language.core.terms import ZERO, Term, subterms
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.folds import Loop, opened, opened_with
from ...toolkit.scheduler import Context

_SIDE_SECONDS = 2.0


class Entry(NamedTuple):
    """An entry of an array, at new variables for its places."""

    lengths: tuple[Term, ...]
    places: tuple[Term, ...]

    @classmethod
    def like(cls, array: Term) -> "Entry":
        return cls(array.shape, tuple(fresh("j", "int") for _ in array.shape))

    def of(self, array: Term, forms: NormalForms) -> Term:
        return forms.of(by_entries(entry(array, *self.places)))

    def loops_in(self, term: Term) -> Iterator[Loop]:
        yield from (opened(total)[0] for total in self._totals(term))

    def summand(self, term: Term, loop: Loop, forms: NormalForms) -> tuple[Term, Term]:
        """The term as the sum of something over the loop, and a rest."""
        ends = [forms.of(end) for end in loop[1:]]
        totals = [total for total in self._totals(term) if list(total.args[1:3]) == ends]
        rest = swap(term, dict.fromkeys(totals, ZERO))
        return forms.of(swap(term, {x: opened_with(x, loop.variable).body for x in totals}) - rest), rest

    def parts(self, term: Term, forms: NormalForms) -> Iterator[tuple[Term, Term]]:
        """The weight and the array of each monomial that has an entry of one as a factor."""
        for monomial, value in forms.number(term).items():
            atoms = [atom for atom in monomial if forms.atoms[atom].free.issuperset(self.places)]
            for atom in (atom for atom in atoms if forms.atoms[atom].op in ("index", "apply")):
                others = monomial[: monomial.index(atom)] + monomial[monomial.index(atom) + 1 :]
                yield forms.term({others: value}), self._array(forms.atoms[atom])

    def _array(self, atom: Term) -> Term:
        if atom.op == "index" and atom.args[1:] == self.places:
            return atom.args[0]
        for place, length in reversed(list(zip(self.places, self.lengths, strict=True))):
            atom = Loop(place, ZERO, length).verbatim("array", atom)
        return atom

    def _totals(self, term: Term) -> list[Term]:
        return [part for part in subterms(term) if part.op == "sum" and part.free.issuperset(self.places)]


def side_condition(goal: Goal, claim: Term, context: Context) -> Proof | None:
    """A fact about weights, from those assumptions that may bear on it."""
    functions = {variable for variable in claim.free if variable.kind == "function"}
    facts = [fact for fact in goal.assumptions if not fact.has_functions or not fact.free.isdisjoint(functions)]
    return context.prove(Goal(tuple(facts), claim), _SIDE_SECONDS, without=("convexity", "jensen", "each term"))
