"""Induction on the claim itself, upward or downward, with whatever else it quantifies over kept whole."""

from collections.abc import Iterator

from ....spec.language.core.algebra import disjuncts, eq, not_, or_
from ....spec.language.core.terms import ZERO, Term, num, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import is_linear, split_offset
from ...toolkit.induction import Induction
from ...toolkit.instances import at, with_witnesses, witness_of
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed
from ...toolkit.steps import follows, told
from ...toolkit.unknowns import unused
from .invariants import invariants
from .laws import is_power, last_array, last_term, next_power
from .lifting import applied
from .moments import Moment
from .motion import is_defined_at, moved
from .plans import unrollings
from .reading import horizons, innermost, recurring, times_in


def prove(goal: Goal, context: Context) -> Proof | None:
    moment, claim = Moment.of(goal, context), goal.conclusion
    tried = False
    for costly in (False, True):
        lemmas = invariants(moment, claim, costly=costly)
        informed = moment.assuming(*(lemma.goal.conclusion for lemma in lemmas))
        proof = informed.prove(claim) if lemmas else None
        if proof is None and (lemmas or not tried):
            proof, tried = (
                next(filter(None, (_by_rule(informed, claim, x) for x in _rules(informed, goal))), None),
                True,
            )
        if proof:
            return follows(goal, *lemmas, proof)
    context.stuck("it does not carry over from one step to the next")
    return None


def at_any_time(goal: Goal, context: Context) -> Proof | None:
    """Open the quantifier over time, and no other."""
    claim, time = goal.conclusion, unused(goal.terms, "tkj")
    inside, body = at(claim, time)
    conditions = [part for part in disjuncts(body)[:-1] if is_linear(part)]
    rest = or_(*(part for part in disjuncts(body) if part not in conditions))
    proof = context.prove(Goal((*goal.assumptions, inside, *map(not_, conditions)), rest))
    proof = proof and with_witnesses(goal, {time: claim}, assumed(witness_of(time, claim)), proof)
    return proof and told(proof, "any time", f"It is enough to show it for any `{time}` in range.")


def _rules(moment: Moment, goal: Goal) -> Iterator[Induction]:
    claim, slots = goal.conclusion, moment.slots
    index = unused(goal.terms, "kjt")
    for last in horizons(goal)[:2]:
        if claim.op == "eq" and moment.bounds.proves(last >= 0) and _has_powers_in_sums(claim):
            for sides in unrollings(claim.args[0], claim.args[1], last, index, moment):
                yield Induction(moment.given, index, eq(*sides), ZERO, last)
        statement = moved(claim, last, index, slots)
        depth = max(1, _order(moment) - _width(statement, index, moment))
        starts = [x for x in moment.starts(last) if is_defined_at(statement, index, x, slots)]
        starts = list(dict.fromkeys([*starts[:1], *starts[-1:]]))
        upward = [Induction(moment.given, index, statement, x, last, depth=depth) for x in starts]
        downward = [Induction(moment.given, index, statement, x, last, -1) for x in _ends(moment, last)]
        yield from (*downward, *upward)


def _has_powers_in_sums(claim: Term) -> bool:
    totals = (x for x in subterms(claim, into_binders=True) if x.op == "sum")
    parts = ((x, part) for x in totals for part in subterms(x.args[3], into_binders=True))
    return any(part.op in ("pow", "matrix_power") and x.args[0] in part.args[1].free for x, part in parts)


def _order(moment: Moment) -> int:
    """How many steps back the recurrences reach."""
    index = unused(moment.given)
    return max((_width(at(fact, index)[1], index, moment) for fact in moment.timed if recurring(fact)), default=1)


def _width(term: Term, index: Term, moment: Moment) -> int:
    offsets = [split_offset(time)[1] for time in times_in([term], moment.slots) if index in time.free]
    return max(offsets) - min(offsets) if offsets else 0


def _ends(moment: Moment, last: Term) -> list[Term]:
    """Later times of which something is assumed, such as the end of a problem of control."""
    times = times_in((fact for fact in moment.given if fact not in moment.timed), moment.slots)
    return [time for time in times if time.free and last not in time.free and moment.bounds.proves(last <= time)][:1]


def _by_rule(moment: Moment, claim: Term, rule: Induction) -> Proof | None:
    def settle(goal: Goal) -> Proof | None:
        here = moment.assuming(*goal.assumptions)
        laws = list(filter(None, (applied(here, law) for law in _laws(rule, goal))))
        focus = [fact for fact in goal.assumptions if fact not in moment.given]
        informed = here.assuming(*(law.goal.conclusion for law in laws))
        proof = informed.prove(goal.conclusion, focus=focus)
        return proof and follows(goal, *laws, proof)

    if rule.index not in rule.statement.free or (every := rule.prove(settle)) is None:
        return None
    last = moment.deduce(
        rule.at(rule.last), moment.bounds.proof(rule.ordered(rule.first, rule.last)), rule.last_case(every)
    )
    if rule.at(rule.last) is claim:
        return last
    proof = moment.assuming(rule.at(rule.last)).prove(claim)
    return proof and moment.deduce(claim, last, proof)


def _laws(rule: Induction, goal: Goal) -> Iterator[Proof]:
    """How the sums and powers of a case come from those of the one before."""
    for part in subterms(goal.conclusion):
        total = innermost(part)
        if total.op in ("sum", "prod")[: 1 if part.shape else 2] and (
            rule.index in total.args[2].free or total.args[2] - total.args[1] is num(1)
        ):
            yield (last_term if total is part else last_array)(part).proof
    for part in subterms(rule.statement) if goal == rule.step else ():
        if is_power(part, rule.index) and (law := next_power(part, rule.index)):
            yield law.proof
