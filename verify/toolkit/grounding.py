"""Goals with all that has a fixed size written out, and a scalar variable for each entry."""

from ...spec.language.core.algebra import swap
from ...spec.language.core.terms import RANGED, Term, subterms
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.rules import unfolded
from ..kernel.written_out import is_fixed, is_fixed_entry
from .steps import by_unfolding, instance
from .unknowns import entry_variable


def has_fixed_parts(goal: Goal) -> bool:
    return any(
        is_fixed(part) or (part.op in RANGED and part.args[1].op == part.args[2].op == "num")
        for part in subterms(*goal.terms, into_binders=True)
    )


def ground(goal: Goal) -> Goal:
    """A goal that implies `goal`. Raises `TooLarge`."""
    written = unfolded(goal, "fixed size")
    names = _entry_names(written)
    *assumptions, conclusion = (swap(term, names) if names else term for term in written.terms)
    return Goal(tuple(assumptions), conclusion)


def by_grounding(goal: Goal, proof: Proof) -> Proof:
    """The goal, from a proof of `ground(goal)`."""
    entries = {name: entry for entry, name in _entry_names(unfolded(goal, "fixed size")).items()}
    return by_unfolding(goal, "fixed size", instance(proof, entries))


def _entry_names(written: Goal) -> dict[Term, Term]:
    entries = filter(is_fixed_entry, subterms(*written.terms, into_binders=True))
    names = {x: entry_variable(x.args[0], [int(place.data) for place in x.args[1:]]) for x in entries}
    taken = set(written.variables)  # by an earlier grounding, whose variables say nothing of these entries
    return {entry: name for entry, name in names.items() if name not in taken}
