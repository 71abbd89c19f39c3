"""z3 on the normal form, told one classical bound after another until its models run out.

To z3 each application of a function is an unknown. A model that it finds gives those unknowns values
that the functions do not take, and the bounds that this model breaks are the ones to add.
"""

from collections.abc import Collection, Iterable, Iterator
from fractions import Fraction
from itertools import permutations
from typing import NamedTuple

from ....spec.language.core.algebra import conjuncts, disjuncts, eq, ne, not_, or_
from ....spec.language.core.terms import COMPARISONS, ZERO, Term, num, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.steps import told
from .balls import Balls
from .forms.equivalents import log_sums, sides
from .forms.normal import Change, Normaliser
from .parts import applications, margin
from .region import Region
from .rules import bounds
from .samples import at_model

_MAX_ROUNDS = 24
_NUMERIC_ROUNDS = 8
_FACTS_A_ROUND = 4
_MAX_RELATED = 8
_MAX_DROPPED = 6
_TIDYING_SECONDS = 0.03


class _Reason(NamedTuple):
    """Why a fact holds: it is part of what a law says, perhaps in normal form, less the cases that do not arise."""

    words: str
    law: Proof
    change: Change | None
    excluded: list[Proof]

    def proof(self, region: Region, fact: Term) -> Proof:
        normal = [] if self.change is None else [self.change.equation.proof]
        return region.deduce(fact, self.law, *normal, *self.excluded)


def by_identity(region: Region, conclusion: Term) -> Proof | None:
    """The two sides have the same normal form."""
    if conclusion.op not in ("eq", "le") or conclusion.args[0].kind == "bool":
        return None
    normaliser, difference = Normaliser(region), margin(conclusion)
    if region.samples.signs(difference) or not normaliser.is_zero(difference):
        return None
    proof = region.deduce(conclusion, normaliser.equality(difference, ZERO))
    steps = [
        f"`{part} == {normal}`."
        for part in applications(conclusion)[:_MAX_RELATED]
        if (normal := normaliser.expand(part).after) is not part and normal.size < 60
    ]
    return told(proof, "elementary identity", *steps, "So the difference of the two sides multiplies out to zero.")


def by_bounds(region: Region, conclusion: Term) -> Proof | None:
    goal, workspace, normaliser = region.goal(conclusion), region.workspace, Normaliser(region)
    for term in goal.terms:  # this settles the units, which all parts must share
        normaliser.expand(term)
    changes = [normaliser.expand(term) for term in goal.terms]
    normal = Goal(tuple(change.after for change in changes[:-1]), changes[-1].after)
    supply = _Supply(goal, normal, normaliser)
    facts: dict[Term, _Reason] = {}
    for _ in range(_MAX_ROUNDS):
        answer = workspace.ask(normal.assuming(*facts))
        if answer.status == "unsat":
            return _explained(region, changes, normal, facts)
        if answer.status != "sat":
            break
        model = at_model({x: Fraction(0) for x in goal.variables if x.kind != "bool"} | answer.model)
        actual = Balls({variable: model[variable] for variable in goal.variables}, 1)
        if all(actual[fact][0] for fact in goal.assumptions) and actual.refute(conclusion):
            workspace.context.suggest(answer.model, "z3")
            break
        if not (broken := supply.broken_by(model, facts)):
            break
        facts |= {fact: broken[fact] for fact in sorted(broken, key=lambda fact: fact.size)[:_FACTS_A_ROUND]}
    workspace.context.stuck("tangent and Taylor bounds on each function are not enough")
    return None


class _Supply:
    """Facts that hold on the region, in normal form. The simpler kinds are made, and offered, first."""

    def __init__(self, goal: Goal, normal: Goal, normaliser: Normaliser) -> None:
        self._normal, self._normaliser = normal, normaliser
        parts = [part for part in applications(*goal.terms, *normal.terms) if part.free]
        pairs = permutations(parts[-_MAX_RELATED:], 2)
        self._sources: dict[str, Iterator[Proof]] = {
            "As the logarithm is increasing and concave": _equivalences(normal, normaliser),
            "By comparing with a bound on the argument": _at_limits(normal),
            "As a divisor is not zero": _divisors(normal, normaliser),
            "By an elementary bound": (fact for part in parts for fact in bounds.first_order(part)),
            "By comparing two values": (fact for pair in pairs for fact in bounds.between(*pair)),
            "By a Taylor or Padé bound": (fact for part in parts for fact in bounds.higher_order(part)),
        }
        self._made: dict[str, dict[Term, _Reason]] = {}
        self._numeric_rounds = 0
        has_equation = any(fact.op == "eq" and applications(fact) for fact in normal.assumptions)
        self._at_once = list(self._sources)[:2] if has_equation else []  # balls cannot see that an equation is broken

    def broken_by(self, model: Balls, given: Collection[Term]) -> dict[Term, _Reason]:
        for words, source in self._sources.items():
            if words not in self._made:
                self._made[words] = self._facts(words, source, in_normal_form=True)
            made = self._made[words]
            doubted = (False, None) if words in self._at_once else (False,)
            if broken := {fact: made[fact] for fact in made if fact not in given and model[fact][0] in doubted}:
                return broken
        self._numeric_rounds += 1
        parts = applications(*self._normal.terms) if self._numeric_rounds <= _NUMERIC_ROUNDS else []
        found = self._facts("By a tangent", _at_model(parts, model), in_normal_form=False)
        return {fact: reason for fact, reason in found.items() if model.refute(fact)}

    def _facts(self, words: str, laws: Iterable[Proof], *, in_normal_form: bool) -> dict[Term, _Reason]:
        found: dict[Term, _Reason] = {}
        for law in laws:
            needs = [not_(fact) for fact in law.goal.assumptions if fact not in self._normaliser.region.facts]
            for said in (or_(*needs, part) for part in conjuncts(law.goal.conclusion)):
                change = self._normaliser.expand(said) if in_normal_form else None
                for fact, excluded in self._parts(said if change is None else change.after):
                    found.setdefault(fact, _Reason(words, law, change, excluded))
        return found

    def _parts(self, formula: Term) -> Iterator[tuple[Term, list[Proof]]]:
        """Its conjuncts without the cases that plainly do not arise, and the proofs that they do not."""
        for part in conjuncts(formula):
            cases = {case: self._normaliser.region.evident(not_(case)) for case in disjuncts(part)}
            excluded, rest = list(filter(None, cases.values())), or_(*(x for x, proof in cases.items() if not proof))
            inner = self._parts(rest) if rest.op == "and" else [(rest, [])]
            yield from ((fact, [*excluded, *more]) for fact, more in inner)


def _explained(region: Region, changes: list[Change], normal: Goal, facts: dict[Term, _Reason]) -> Proof | None:
    """The proof, without the facts that it soon turns out not to need."""
    context, needed = region.context, list(facts)
    for fact in list(facts)[:-1][:_MAX_DROPPED]:
        fewer = [other for other in needed if other is not fact]
        if context.left > 1 and context.ask(normal.assuming(*fewer), _TIDYING_SECONDS).status == "unsat":
            needed = fewer
    if (found := region.workspace.by_z3(normal.assuming(*needed))) is None:
        return None
    known = [*(change.equation.proof for change in changes), *(facts[fact].proof(region, fact) for fact in needed)]
    proof, is_changed = region.deduce(changes[-1].before, *known, found), any(c.after is not c.before for c in changes)
    steps = [f"In normal form the claim is `{normal.conclusion}`."] * is_changed
    steps += [f"{facts[fact].words}, `{fact}`." for fact in needed]
    return told(proof, "known bounds", *steps) if steps else proof


def _equivalences(goal: Goal, normaliser: Normaliser) -> Iterator[Proof]:
    """For each comparison: that logarithms keep order, and the tangent to the logarithms that it gathers."""
    region = normaliser.region
    for comparison in subterms(*goal.terms):
        if comparison.op not in COMPARISONS or comparison.args[0].kind == "bool" or not applications(comparison):
            continue
        quotient = normaliser.quotient(margin(comparison))
        if quotient is None:
            continue
        if quotient.top.is_zero():
            yield region.deduce(eq(*comparison.args), normaliser.equality(margin(comparison), ZERO))
        for left, right in sides(quotient):
            for a, b in ((left, right), (-left, -right)):
                if region.samples.signs(a) != {-1} and not region.evident(a < 0):
                    yield bounds.order_of_logarithms(a, b)
        for _, above, below, _, arguments in log_sums(quotient):
            if len(arguments) > 1 and all(region.holds(x > 0) is not None for x in arguments):
                yield bounds.order_of_logarithms(above, below)
                yield from bounds.log_tangent(above, below, Fraction(1))
                yield from bounds.log_tangent(below, above, Fraction(1))


def _divisors(goal: Goal, normaliser: Normaliser) -> Iterator[Proof]:
    """The normal form may have used this of a divisor, and so have removed what showed it."""
    conditions = [ne(part.args[1], 0) for part in subterms(*goal.terms) if part.op == "div"]
    return (normaliser.conditions.proof(x) for x in conditions if applications(x) and normaliser.holds(x, deep=False))


def _at_limits(goal: Goal) -> Iterator[Proof]:
    """Where the goal compares a function's argument with a constant, its value compares with that at the constant."""
    for comparison in subterms(*goal.terms):
        for x, limit in (comparison.args, comparison.args[::-1]) if comparison.op in COMPARISONS else ():
            for part in applications(*goal.terms) if x.free and not limit.free else ():
                yield from bounds.monotone_near(part, limit) if part.args == (x,) else ()


def _at_model(parts: list[Term], model: Balls) -> Iterator[Proof]:
    """Bounds that the model breaks, taken at the simplest rationals near it."""
    arguments = [part.args[0] for part in parts if part.op == "log" and part.free][:_MAX_RELATED]
    for a, b in permutations(arguments, 2):
        ratios = (ratio for ratio in _roundings(a / b, model) if ratio > 0)
        yield from _first_broken((law for ratio in ratios for law in bounds.log_tangent(a, b, ratio)), model)
    for part in parts:
        if part.free and part.op != "pow":
            points = _roundings(part.args[0], model)
            yield from _first_broken((law for point in points for law in bounds.near(part, num(point))), model)


def _first_broken(laws: Iterator[Proof], model: Balls) -> list[Proof]:
    return next(([law] for law in laws if model.refute(law.goal.formula)), [])


def _roundings(term: Term, model: Balls) -> list[Fraction]:
    value = model[term][0]
    if not abs(value) < 10**6:
        return []
    return list(dict.fromkeys(Fraction(float(value.mid())).limit_denominator(limit) for limit in (1, 4, 32, 4096)))
