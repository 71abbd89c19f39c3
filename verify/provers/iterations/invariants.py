"""What is assumed of the start and is kept by each step, such as `pd(V[t])` or `x[t] in C`."""

from collections.abc import Iterator
from functools import partial

from ....spec.language.core.algebra import build
from ....spec.language.core.terms import COMPARISONS, ZERO, Term
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.bounds import split_offset
from ...toolkit.induction import Induction
from ...toolkit.steps import follows
from ...toolkit.unknowns import unused
from .margins import is_quantity
from .moments import Effort, Moment
from .motion import restarted
from .reading import folds_in, is_over_time, recurring, times_in

_SECONDS = 2.0


def invariants(moment: Moment, claim: Term, *, costly: bool = False) -> list[Proof]:
    """Each holds up to the last time in the claim, and may assume those before it.

    Comparisons of norms and values are `costly`: they are seldom needed, and take long to give up on.
    """
    index, found = unused([*moment.given, claim]), list[Proof]()
    if (last := _last_time(moment, claim)) is None:
        return []
    for statement in dict.fromkeys(_guesses(moment, index, costly)):
        rule = Induction(moment.given, index, statement, ZERO, last)
        if rule.conclusion not in moment.given and (proof := rule.prove(partial(_case, moment))):
            found.append(proof)
            moment = moment.assuming(rule.conclusion)
    return found


def _case(moment: Moment, goal: Goal) -> Proof | None:
    proof = moment.assuming(*goal.assumptions).prove(goal.conclusion, Effort.FULL, _SECONDS, goal.assumptions[-1:])
    return proof and follows(goal, proof)


def _last_time(moment: Moment, claim: Term) -> Term | None:
    stops = [fact.args[2] for fact in moment.timed if fact.op == "all" and recurring(fact)]
    stops += [x.args[2] for x in folds_in(claim) if is_over_time(x, moment.slots)]
    times = [time for time in times_in([claim], moment.slots) if time.free]
    return next(iter(stops or sorted(times, key=lambda time: -split_offset(time)[1])), None)


def _guesses(moment: Moment, index: Term, costly: bool) -> Iterator[Term]:
    iterates = frozenset(slot for fact in moment.timed for slot in recurring(fact))
    for fact in moment.given:
        if times_in([fact], iterates) != [ZERO] or fact.op in ("has_gradient", "not") or fact in moment.timed:
            continue
        general = restarted(fact, index, iterates)
        if fact.op not in COMPARISONS:
            yield from [general] * (not costly)
        elif fact.args[0].shape or fact.args[0].kind == "bool" or costly != any(map(is_quantity, fact.args)):
            continue
        elif fact.op != "eq" or costly:
            yield from [general] * (general.args[0] is not ZERO or general.args[1].op != "matmul")
        else:
            entry, value = sorted(general.args, key=lambda side: index not in side.free)
            yield from (value <= entry, build("lt", ZERO, entry)) if value.op == "num" else (entry > 0,)
