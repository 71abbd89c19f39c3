"""z3 on the normal form, told one classical bound after another until its models run out.

To z3 each application of a function is an unknown. A model that it finds gives those unknowns values
that the functions do not take, and the bounds that this model breaks are the ones to add.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import permutations

from ....spec.language.core.algebra import and_, eq, implies, not_, or_
from ....spec.language.core.terms import COMPARISONS, Term, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.solvers import ask_z3
from ...toolkit.steps import gap
from .balls import Balls
from .forms.equivalents import log_sums, sides
from .forms.normal import Normaliser
from .guessing.samples import at_model
from .region import Region, worth_printing
from .rules import bounds
from .vocabulary import applications, log, margin

_MAX_ROUNDS = 24
_NUMERIC_ROUNDS = 8
_FACTS_A_ROUND = 4
_MAX_RELATED = 8
_MAX_DROPPED = 6
_TIDYING_SECONDS = 0.03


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
    return gap(region.goal(conclusion), "elementary identity", tuple(steps), worth_printing(normaliser.premises))


def by_bounds(region: Region, conclusion: Term) -> Proof | None:
    goal, workspace, normaliser = region.goal(conclusion), region.workspace, Normaliser(region)
    for term in goal.terms:  # this settles the units, which all parts must share
        normaliser.expand(term)
    normal = Goal(tuple(map(normaliser.expand, goal.assumptions)), normaliser.expand(conclusion))
    supply = _Supply(goal, normal, normaliser)
    facts: dict[Term, str] = {}
    for _ in range(_MAX_ROUNDS):
        answer = workspace.ask(normal.assuming(*facts))
        if answer.status == "unsat":
            return _explained(goal, normal, facts, normaliser)
        if answer.status != "sat":
            break
        model = at_model({x: Fraction(0) for x in goal.variables if x.kind != "bool"} | answer.model)
        actual = Balls({variable: model[variable] for variable in goal.variables}, 1)
        if all(actual[fact][0] for fact in goal.assumptions) and actual.refute(conclusion):
            workspace.context.suggest(answer.model, "z3")
            break
        reason, broken = supply.broken_by(model)
        if not broken:
            break
        facts |= dict.fromkeys(sorted(broken, key=lambda fact: fact.size)[:_FACTS_A_ROUND], reason)
    workspace.context.stuck("tangent and Taylor bounds on each function are not enough")
    return None


class _Supply:
    """Facts that hold on the region, in normal form. The simpler kinds are made, and offered, first."""

    def __init__(self, goal: Goal, normal: Goal, normaliser: Normaliser) -> None:
        self._normal, self._normaliser = normal, normaliser
        parts = [part for part in applications(*goal.terms, *normal.terms) if part.free]
        pairs = permutations(parts[-_MAX_RELATED:], 2)
        self._sources: dict[str, Iterator[Term]] = {
            "As the logarithm is increasing and concave": _equivalences(normal, normaliser),
            "By an elementary bound": (fact for part in parts for fact in bounds.first_order(part)),
            "By comparing two values": (fact for pair in pairs for fact in bounds.between(*pair)),
            "By a Taylor or Padé bound": (fact for part in parts for fact in bounds.higher_order(part)),
        }
        self._made: dict[str, list[Term]] = {}
        self._numeric_rounds = 0

    def broken_by(self, model: Balls) -> tuple[str, list[Term]]:
        for reason, source in self._sources.items():
            if reason not in self._made:
                found = (part for fact in source for part in self._parts(self._normaliser.expand(fact)))
                self._made[reason] = list(dict.fromkeys(found))
            if broken := [fact for fact in self._made[reason] if model.refute(fact)]:
                return reason, broken
        self._numeric_rounds += 1
        parts = applications(*self._normal.terms) if self._numeric_rounds <= _NUMERIC_ROUNDS else []
        return "By a tangent", [part for fact in _at_model(parts, model) for part in self._parts(fact)]

    def _parts(self, fact: Term) -> list[Term]:
        """The conjuncts of a fact, without the cases that plainly do not arise."""
        if fact.op == "or":
            possible = [case for case in fact.args if not self._normaliser.region.is_evident(not_(case))]
            return self._parts(possible[0]) if len(possible) == 1 else [or_(*possible)]
        return [part for arg in fact.args for part in self._parts(arg)] if fact.op == "and" else [fact]


def _explained(goal: Goal, normal: Goal, facts: dict[Term, str], normaliser: Normaliser) -> Proof | None:
    """The proof, without the facts that it soon turns out not to need."""
    workspace, needed = normaliser.region.workspace, list(facts)
    for fact in list(facts)[:-1][:_MAX_DROPPED]:
        fewer = [other for other in needed if other is not fact]
        if workspace.context.left > 1 and ask_z3(normal.assuming(*fewer), _TIDYING_SECONDS).status == "unsat":
            needed = fewer
    proof = workspace.by_z3(normal.assuming(*needed))
    if proof is None:
        proof, needed = workspace.by_z3(normal.assuming(*facts)), list(facts)
    steps = [] if normal == goal else [f"In normal form the claim is `{normal.conclusion}`."]
    steps += [f"{facts[fact]}, `{fact}`." for fact in needed]
    if proof is None or not steps:
        return proof
    return gap(goal, "known bounds", tuple(steps), worth_printing((*normaliser.premises, proof)))


def _same_order(a: Term, b: Term, x: Term, y: Term) -> Term:
    return and_(implies(a <= b, x <= y), implies(a >= b, x >= y), implies(a < b, x < y), implies(a > b, x > y))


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
                    yield implies(and_(a > 0, b > 0), _same_order(a, b, log(a), log(b)))
        for _, above, below, _, arguments in log_sums(quotient):
            if len(arguments) > 1 and all(normaliser.region.holds(x > 0) is not None for x in arguments):
                difference, meant = log(above) - log(below), and_(above > 0, below > 0)
                yield implies(meant, _same_order(above, below, log(above), log(below)))
                yield implies(meant, below * difference <= above - below)
                yield implies(meant, above * difference >= above - below)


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
