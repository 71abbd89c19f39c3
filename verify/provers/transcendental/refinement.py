"""z3 on the normal form, told one classical bound after another until its models run out.

To z3 each application of a function is an unknown. A model that it finds gives those unknowns values
that the functions do not take, and the bounds that this model breaks are the ones to add.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from ....spec.language.algebra import and_, eq, implies
from ....spec.language.terms import COMPARISONS, Term, subterms
from ...goals import Goal
from ...proof import Proof
from . import bounds
from .balls import Balls
from .equivalents import log_sums, sides
from .normal import Normaliser
from .region import Region, worth_printing
from .samples import at_model
from .vocabulary import applications, log, margin

_MAX_ROUNDS = 24
_NUMERIC_ROUNDS = 8
_FACTS_A_ROUND = 4
_MAX_RELATED = 8


def by_identity(region: Region, conclusion: Term) -> Proof | None:
    """The two sides have the same normal form."""
    if conclusion.op not in ("eq", "le") or conclusion.args[0].kind == "bool":
        return None
    if region.samples.signs(margin(conclusion)):
        return None
    normaliser = Normaliser(region)
    quotient = normaliser.quotient(margin(conclusion))
    if quotient is None or not quotient.top.is_zero():
        return None
    steps = [
        f"`{part} == {normal}`."
        for part in applications(conclusion)
        if (normal := normaliser.expand(part)) is not part and normal.size < 60
    ]
    steps.append("So the difference of the two sides multiplies out to zero.")
    return Proof(region.goal(conclusion), "elementary identity", tuple(steps), worth_printing(normaliser.premises))


def by_bounds(region: Region, conclusion: Term) -> Proof | None:
    goal, workspace, normaliser = region.goal(conclusion), region.workspace, Normaliser(region)
    for term in goal.terms:  # this settles the units, which all parts must share
        normaliser.expand(term)
    normal = Goal(tuple(map(normaliser.expand, goal.assumptions)), normaliser.expand(conclusion))
    parts = [part for part in dict.fromkeys(applications(*goal.terms, *normal.terms)) if part.free]
    tiers = [_equivalences(normal, normaliser), _first_order(parts), _pairs(parts), _higher_order(parts)]
    pool: list[list[Term]] = []
    facts: list[Term] = []
    numeric_rounds = 0
    for _ in range(_MAX_ROUNDS):
        answer = workspace.ask(normal.assuming(*facts))
        if answer.status == "unsat":
            proof = workspace.by_z3(normal.assuming(*facts))
            return None if proof is None else _explained(goal, normal, facts, proof, normaliser)
        if answer.status != "sat":
            break
        model = at_model({x: Fraction(0) for x in goal.variables if x.kind != "bool"} | answer.model)
        actual = Balls({variable: model[variable] for variable in goal.variables}, 1)
        if all(actual[fact][0] for fact in goal.assumptions) and actual.refute(conclusion):
            workspace.context.suggest(answer.model, "z3")
            break
        broken: list[Term] = []
        for number, tier in enumerate(tiers):
            if number == len(pool):
                pool.append(list(dict.fromkeys(map(normaliser.expand, tier))))
            if broken := [fact for fact in pool[number] if fact not in facts and model.refute(fact)]:
                break
        if not broken and (numeric_rounds := numeric_rounds + 1) <= _NUMERIC_ROUNDS:
            broken = list(_at_model(applications(*normal.terms), model))
        if not broken:
            break
        facts += sorted(broken, key=lambda fact: fact.size)[:_FACTS_A_ROUND]
    workspace.context.stuck("tangent and Taylor bounds on each function are not enough")
    return None


def _explained(goal: Goal, normal: Goal, facts: list[Term], proof: Proof, normaliser: Normaliser) -> Proof:
    steps = [] if normal == goal else [f"In normal form the claim is `{normal.conclusion}`."]
    steps += [f"A classical bound gives `{fact}`." for fact in facts]
    if not steps:
        return proof
    return Proof(goal, "known bounds", tuple(steps), worth_printing((*normaliser.premises, proof)))


def _same_sign(first: Term, second: Term) -> Term:
    return and_(eq(first > 0, second > 0), eq(first < 0, second < 0))


def _equivalences(goal: Goal, normaliser: Normaliser) -> Iterator[Term]:
    """For each comparison: that logarithms keep order, and the tangent to the logarithms that it gathers."""
    for comparison in subterms(*goal.terms):
        if comparison.op not in COMPARISONS or comparison.args[0].kind == "bool" or not applications(comparison):
            continue
        quotient = normaliser.quotient(margin(comparison))
        if quotient is None:
            continue
        if quotient.top.is_zero():
            yield eq(*comparison.args)
        for left, right in sides(quotient):
            for a, b in ((left, right), (-left, -right)):
                if normaliser.region.samples.signs(a) != {-1}:
                    yield implies(and_(a > 0, b > 0), _same_sign(a - b, log(a) - log(b)))
        for _, above, below, _, arguments in log_sums(quotient):
            if len(arguments) > 1 and all(normaliser.region.holds(x > 0) is not None for x in arguments):
                difference, meant = log(above) - log(below), and_(above > 0, below > 0)
                yield implies(meant, _same_sign(above - below, difference))
                yield implies(meant, below * difference <= above - below)
                yield implies(meant, above * difference >= above - below)


def _first_order(parts: list[Term]) -> Iterator[Term]:
    for part in parts:
        yield from bounds.first_order(part)


def _higher_order(parts: list[Term]) -> Iterator[Term]:
    for part in parts:
        yield from bounds.higher_order(part)


def _pairs(parts: list[Term]) -> Iterator[Term]:
    for first, second in permutations(parts[-_MAX_RELATED:], 2):
        yield from bounds.between(first, second)


def _at_model(parts: list[Term], model: Balls) -> Iterator[Term]:
    """Bounds that the model breaks, taken at the simplest rationals near it."""
    logs = [part for part in parts if part.op == "log" and part.free][:_MAX_RELATED]
    for first, second in permutations(logs, 2):
        ratios = _roundings(first.args[0] / second.args[0], model)
        yield from _first_broken((bounds.log_tangent(first, second, r) for r in ratios if r > 0), model)
    for part in parts:
        if part.free and part.op != "pow":
            points = _roundings(part.args[0], model)
            yield from _first_broken((fact for point in points for fact in bounds.near(part, point)), model)


def _first_broken(facts: Iterator[Term], model: Balls) -> list[Term]:
    return next(([fact] for fact in facts if model.refute(fact)), [])


def _roundings(term: Term, model: Balls) -> list[Fraction]:
    value = model[term][0]
    if not abs(value) < 10**6:
        return []
    return list(dict.fromkeys(Fraction(float(value.mid())).limit_denominator(limit) for limit in (1, 4, 32, 4096)))
