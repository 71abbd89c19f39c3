"""Putting bounds for the unknowns into a conclusion, so that other provers see as few variables as possible."""

from collections.abc import Collection, Mapping

from .....spec.language.core.algebra import build, substitute
from .....spec.language.core.terms import COMPARISONS, Term
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.bounds import split_offset
from ....toolkit.polynomials import in_lowest_terms
from ....toolkit.scheduler import Context
from ....toolkit.scope import by_solver
from ....toolkit.solve_for import solved_for
from ....toolkit.steps import follows, told


def by_chaining(
    goal: Goal, unknowns: Mapping[str, Term], links: Collection[Term], context: Context, without: Collection[str]
) -> Proof | None:
    """Prove a scalar goal by any method, after eliminating variables through `links`.

    `unknowns` has the name of each and what it stands for.
    Each elimination is a guess, and z3 checks that the new conclusion implies the old one.
    """
    claim, gone = goal.conclusion, set[Term]()
    spare = [link for link in links if _compares(link) and len(link.free) > 1]
    checks: list[Proof] = []
    while _compares(claim) and (found := _eliminate(goal.showing(claim), unknowns, spare, gone, context)):
        claim, check = found
        checks.append(check)
    near = tuple(fact for fact in goal.assumptions if fact.free <= claim.free)
    rest = tuple(fact for fact in goal.assumptions if fact.free.isdisjoint(gone))
    attempts = dict.fromkeys((Goal(near, claim), Goal(rest, claim), goal))
    for number, attempt in enumerate(attempts):
        proof = context.prove(attempt, context.left / (2 if number < len(attempts) - 1 else 1.3), without=without)
        if proof is not None and attempt == goal:
            return proof
        if proof is not None:
            return told(follows(goal, *checks, proof), "chaining", f"By the assumptions it is enough that `{claim}`.")
    return None


def _compares(term: Term) -> bool:
    return term.op in COMPARISONS and term.args[0].kind != "bool"


def _rank(part: Term) -> tuple[bool, bool, bool]:
    """What is accumulated goes first, then later entries, and closed forms such as powers last."""
    is_later = any(split_offset(place)[1] > 0 and bool(place.free) for place in part.args[1:3] if place.kind == "int")
    return part.op in ("pow", "floor", "factorial"), not part.height, not is_later


def _eliminate(
    goal: Goal, unknowns: Mapping[str, Term], spare: list[Term], gone: set[Term], context: Context
) -> tuple[Term, Proof] | None:
    claim = goal.conclusion
    present = [x for x in goal.variables if x.name in unknowns and x in claim.free]
    present.sort(key=lambda x: _rank(unknowns[x.name]))
    for unknown in present:
        for link in sorted(spare, key=lambda link: (link.op != "eq", -link.size)):
            value = solved_for(link.args[0] - link.args[1], unknown) if link.free.isdisjoint(gone) else None
            if value is None:
                continue
            gap = substitute(claim.args[1] - claim.args[0], {unknown: value})
            gap = gap if unknown not in gap.free and gap.size <= in_lowest_terms(gap).size else in_lowest_terms(gap)
            for op in ("le", "lt") if claim.op == link.op == "lt" else (claim.op,):
                guess = build(op, 0, gap)
                if (check := by_solver(goal.assuming(guess), context, 0.05)) is not None:
                    gone.add(unknown)
                    spare.remove(link)
                    return guess, check
    return None
