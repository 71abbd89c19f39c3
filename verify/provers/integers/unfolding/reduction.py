"""The scalar goal that implies a given one: unfold, take instances, add facts, and name what is left."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from .....spec.language.core.algebra import add, and_, conjuncts, eq, or_, swap
from .....spec.language.core.terms import BINDERS, FALSE, Term, subterms, var
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.solve_for import isolate
from ..linear import Bounds, compares_integers, is_linear
from ..tools import ROUNDING, is_variable_power, parts_of, put, unused, within
from .facts import extreme_facts, row_facts, scalar_facts, sign_facts
from .folds import opened
from .quantifiers import Matcher, introduced, is_quantified, universals
from .rewriting import Rewriter

_ROUNDS = 3
_MAX_FACTS = 150
_MAX_NAME = 70


@dataclass(frozen=True)
class Reduction:
    scalar: Goal
    unknowns: tuple[Term, ...]  # the variables that stand for entries, folds, powers and factorials
    links: tuple[Term, ...]  # the assumptions that come from the goal's own, and are not mere facts
    side_proofs: tuple[Proof, ...]
    undecided: tuple[Term, ...]  # a case split on one of these would let more be unfolded
    steps: tuple[str, ...]


def pinned(goal: Goal) -> Goal:
    """The goal with each integer variable that linear assumptions fix replaced by its value."""
    bounds = Bounds(goal.assumptions)
    for fact in filter(is_linear, bounds.facts):
        gap = fact.args[1] - fact.args[0] - int(fact.op == "lt")
        if bounds.nonnegative(-gap):
            for variable in goal.variables:
                if (solution := isolate(gap, variable)) is not None:
                    terms = [put(term, {variable: solution[1]}) for term in goal.terms]
                    return pinned(Goal(tuple(terms[:-1]), terms[-1]))
    return goal


def reduced(goal: Goal, prove_side: Callable[[Goal], Proof | None], *, rich: bool, spread: bool = False) -> Reduction:
    """`rich` adds facts and instances that are needed less often, and that make the solver's work harder."""
    goal = pinned(introduced(goal))
    bounds = Bounds(goal.assumptions)
    if bounds.contradictory:
        return Reduction(Goal(bounds.facts, FALSE), (), (), (), (), ())
    answers: dict[Goal, Proof | None] = {}

    def oracle(local: tuple[Term, ...], fact: Term) -> bool:
        side = goal.assuming(*local).showing(fact)
        if side not in answers:
            answers[side] = prove_side(side)
        return answers[side] is not None

    rewriter = Rewriter(goal.assumptions, oracle, spread=spread)
    ranges = [fact for fact in goal.assumptions if is_linear(fact)]
    terms = [goal.conclusion, *(fact for fact in goal.assumptions if not is_quantified(fact) and not is_linear(fact))]
    general = [part for fact in goal.assumptions if is_quantified(fact) for part in universals(fact)]
    rewritten, scope = rewriter.rewrite(terms), list(goal.terms)
    matcher, described, taken = Matcher(bounds, rewritten, slack=int(rich)), set[Term](), 0
    facts: list[Term] = list(row_facts(terms)) if rich else []
    for _ in range(_ROUNDS):
        count = len(terms) + len(facts)
        for core in [core for core in rewriter.cores if rich and core.op in BINDERS and core not in described]:
            described.add(core)
            inner = opened(core, unused(scope, "ijlh"))
            if core.op in ("sum", "prod"):
                new = list(sign_facts(inner, partial(oracle, conjuncts(within(inner.index, inner.start, inner.stop)))))
            else:
                scope.append(unused([*scope, inner.index], "w"))
                new = list(extreme_facts(inner, scope[-1]))
                matcher.widen(new)
            general += [part for fact in new if is_quantified(fact) for part in universals(fact)]
            facts += [fact for fact in new if not is_quantified(fact)]
        points = [*rewriter.points, *(x for x in goal.variables if x.kind == "int" and goal.conclusion is FALSE)]
        instances = matcher.instances(general, [*terms, *facts, *rewritten], [x for x in points if not x.shape])
        terms += instances[: max(0, _MAX_FACTS - len(terms))]
        taken += len(instances)
        if count == len(terms) + len(facts) and len(rewritten) == count:
            break
        rewritten = rewriter.rewrite([*terms, *facts])
    undecided = tuple(rewriter.undecided)
    originals = [core for core in rewriter.cores if rich and core.op == "pow"]
    facts += scalar_facts(rewritten, originals, bounds, rich=rich)
    rewritten = rewriter.rewrite([*terms, *facts])
    whole = Goal((*ranges, *rewritten[1:]), rewritten[0])
    names = _names(whole, bounds)
    scalar = Goal(tuple(swap(fact, names) for fact in whole.assumptions), swap(whole.conclusion, names))
    steps = []
    if whole.conclusion is not goal.conclusion and whole.conclusion.op != "bool":
        steps.append(f"Unfolded, it reads `{whole.conclusion}`.")
    if taken:
        steps.append("Use what holds at every index at the indices that occur here.")
    if signs := [
        fact for fact in facts if fact.op in ("le", "lt") and fact.height and not described.isdisjoint(fact.args)
    ]:
        steps.append(f"By the signs of the terms, `{and_(*signs)}`.")
    if names:
        steps.append("Treat each remaining entry, fold, power and factorial as an unknown number.")
    links = conjuncts(and_(*(swap(term, names) for term in rewritten[1 : len(terms)])))
    proofs = tuple(proof for proof in answers.values() if proof is not None)
    return Reduction(scalar, tuple(names.values()), links, proofs, undecided, tuple(steps))


def _names(goal: Goal, bounds: Bounds) -> dict[Term, Term]:
    """A new variable for each part that solvers cannot read, named so that it prints as that part."""
    taken = {variable.name for variable in goal.variables}
    names = {}
    for part in subterms(*goal.terms):
        opaque = part.op in BINDERS or part.op in ("factorial", "binomial") or any(arg.shape for arg in part.args)
        if not part.shape and (opaque or is_variable_power(part)):
            name = f"({part})" if part.op == "pow" else repr(part)
            while name in taken or len(name) > _MAX_NAME or "'" in name:
                name = f"{part.op}_{len(taken)}" if len(name) > _MAX_NAME or "'" in name else f"{name}_"
            taken.add(name)
            names[part] = var(name, "int" if bounds.whole(part) else part.kind)
    return names


def over_the_reals(goal: Goal) -> Goal:
    """A goal that implies this scalar one, with real variables for integers. Compared integers keep their gap."""
    if goal.operators & ROUNDING:
        return goal
    assumptions = [a.args[0] + 1 <= a.args[1] if a.op == "lt" and is_linear(a) else a for a in goal.assumptions]
    inner = [term for term in goal.terms if term is goal.conclusion or not is_linear(term)]
    gaps = [_gap(part.args) for part in parts_of(inner, "lt", "le", "eq") if compares_integers(part)]
    taken = {variable.name for variable in goal.variables if variable.kind != "int"}
    reals = {x: var(x.name) for x in goal.variables if x.kind == "int" and not x.shape and x.name not in taken}
    return Goal((*assumptions, *gaps), goal.conclusion).where(dict(reals))


def _gap(sides: Sequence[Term]) -> Term:
    difference = add(sides[0], -sides[1])
    return or_(difference <= -1, eq(difference, 0), difference >= 1)
