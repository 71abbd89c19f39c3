"""Sequences of numbers as finite arrays, for the methods that know sums and recurrences of those."""

from collections.abc import Iterator

from ....spec.language.core.algebra import build, disjuncts, eq
from ....spec.language.core.functions import apply, signature
from ....spec.language.core.terms import ZERO, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import split_offset
from ...toolkit.equations import Equation, rewritten
from ...toolkit.folds import Loop, everywhere
from ...toolkit.instances import at
from ...toolkit.opening import entrywise, introduced, restated
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.sequents import assumed, equivalent, hence
from ...toolkit.steps import axiom, follows, instance
from ...toolkit.unknowns import unknown, unused
from . import NAMES
from .moments import Moment
from .reading import folds_in, is_scalar_sequence, moving_reads, times_in


def prove(goal: Goal, context: Context) -> Proof | None:
    moment, index = Moment.of(goal, context), unused(goal.terms, "tkj")
    ends = [time + 1 for time in times_in([goal.conclusion], moment.slots)]
    ends += [x.args[2] + 1 for x in folds_in(goal.conclusion) if x.args[2].free.issubset(goal.variables)]
    ends += [fact.args[2] + _reach(fact) for fact in moment.timed if fact.op == "all"]
    length = next((end for end in ends if all(moment.bounds.proves(other <= end) for other in ends)), None)
    if length is None:
        return None
    sequences = [x for x in goal.variables if is_scalar_sequence(x)]
    arrays = {x: unknown(x.name, signature(x)[1].kind, (length,)) for x in sequences}
    loop = Loop(index, ZERO, length)
    links = {x: loop.all(eq(apply(x, index), build("index", arrays[x], index))) for x in sequences}

    def entry(scope: Scope, term: Term) -> Equation | None:
        if term.op != "apply" or term.args[0] not in arrays:
            return None
        proof = scope.apply(axiom("at_index", links[term.args[0]], term.args[1]))
        return None if proof is None else Equation(term, build("index", arrays[term.args[0]], term.args[1]), proof)

    scope = Scope((*moment.bounds.facts, *links.values()), Setting(context))
    facts = [x for x in _finite_facts(moment, length, index) if _is_about(x.goal.conclusion, arrays)]
    changes = [rewritten(scope, x, entry) for x in (*(fact.goal.conclusion for fact in facts), goal.conclusion)]
    *known, claim = changes
    known = [change for change in known if not change.after.has_functions]
    if claim.after.has_functions:
        return None
    proof = context.prove(Goal(tuple(change.after for change in known), claim.after), without=NAMES)
    if proof is None:
        return None
    steps = [
        hence(x.after, assumed(x.before), x.proof, equivalent(x.before, x.after)) for x in known if not x.is_trivial
    ]
    back = claim.proof, equivalent(claim.after, claim.before, backwards=True)
    linked = follows(goal.assuming(*links.values()), *facts, *steps, proof, *back)
    named = instance(linked, {arrays[x]: loop.verbatim("array", apply(x, index)) for x in sequences})
    agreements = (Goal((), fact) for fact in named.goal.assumptions if fact not in goal.assumptions)
    return follows(goal, *(restated(x, follows(introduced(entrywise(x)))) for x in agreements), named)


def by_sizes(goal: Goal, context: Context) -> Proof | None:
    proof = context.prove(Goal(Moment.of(goal, context).bounds.facts, goal.conclusion))
    return proof and follows(goal, proof)


def _is_about(fact: Term, sequences: dict[Term, Term]) -> bool:
    return all(x in sequences for x in fact.free if x.kind == "function")


def _reach(fact: Term) -> int:
    """How far beyond its index it reads."""
    return max((split_offset(place)[1] for _, place in moving_reads(fact)), default=0)


def _finite_facts(moment: Moment, length: Term, index: Term) -> Iterator[Proof]:
    """The assumptions, with those about all times cut off at the end of the arrays."""
    for fact in moment.given:
        if fact.op != "forall" or fact not in moment.timed:
            yield assumed(fact)
            continue
        below = (x.args[1] for x in disjuncts(at(fact, index)[1]) if x.op == "lt" and x.args[0] is index)
        loop = Loop(index, next(below, ZERO), length - _reach(fact))
        if proof := moment.assuming(loop.contains(index)).instance(fact, index):
            yield everywhere(loop, proof)
