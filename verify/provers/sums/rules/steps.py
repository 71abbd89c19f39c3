"""The last step of an argument: a claim in normal form goes to z3, or to the provers of scalar goals."""

from collections.abc import Iterator, Sequence

from .....spec.language.core.algebra import build, eq, or_
from .....spec.language.core.terms import COMPARISONS, TRUE, Term, operators, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.samples import unknowns
from ....toolkit.steps import gap
from .links import between_ranges, logs_of_exps, through_logs
from .monomials import UNIT, parted, plus, scaled, term_of
from .scalars import as_proof, ask, by_scalar_provers, connected, own_facts, relevant, with_values
from .scope import Scope


def scalar_goal(
    scope: Scope, claim: Term, lemmas: Sequence[Term] = (), *, whole: bool = False, logs: bool = True
) -> Goal:
    """A goal that holds only if the lemmas imply the claim in the scope. With `whole`, no fact is left out."""
    links = between_ranges(scope, claim, *lemmas, *(scope.facts if whole else ()))
    known = scope.knowledge(claim, *lemmas, *links, ends=whole and claim.op == "bool")
    known = [*lemmas, *links, *known]
    if not whole:
        known = relevant(known, claim, *lemmas)
    stated = [fact for fact in scope.facts if whole and fact.op in COMPARISONS]
    if logs:
        known += [*through_logs(scope, claim, *lemmas, *stated), *logs_of_exps(claim, *known)]
    return Goal(tuple(known), claim)


def by_normal_form(scope: Scope, claim: Term, seconds: float) -> Proof | None:
    """Prove a claim by z3, which is given it in normal form and then also as it is written."""
    with scope.recording() as used:
        normal, proof = scope.normal.of(claim), None
        for goal in _attempts(scope, claim, normal) if normal is not TRUE else ():
            if proof := as_proof(goal, ask(goal, scope.context, seconds)):
                break
    if normal is TRUE:
        return gap(scope.goal(claim), "normal form", ("The two sides have the same normal form.",), tuple(used))
    steps = () if normal is claim else (f"In normal form this is `{normal}`.",)
    return proof and gap(scope.goal(claim), "normal form", steps, (*used, proof))


def _attempts(scope: Scope, claim: Term, normal: Term) -> Iterator[Goal]:
    goal = scalar_goal(scope, normal)
    if len(near := own_facts(goal.assumptions, normal)) < len(goal.assumptions):
        yield Goal(tuple(near), normal)
    yield goal
    if not operators(claim).isdisjoint({"exp", "log", "pow"}) and normal is not claim:
        yield scalar_goal(scope, or_(normal, claim, _exps_apart(scope, normal)))


def _exps_apart(scope: Scope, claim: Term) -> Term:
    if claim.op not in ("lt", "le"):
        return claim
    return build(claim.op, *(term_of(scope.normal.expand(side), one_exp=False) for side in claim.args))


def without_common_factor(scope: Scope, claim: Term) -> Term:
    """A claim in normal form that implies this one in the scope."""
    claim = scope.normal.of(claim)
    if claim.op not in ("lt", "le"):
        return claim
    gap = plus(scope.normal.expand(claim.args[1]), scaled(scope.normal.expand(claim.args[0]), -1))
    scale, factors = scope.normal.factors(gap, signed=True)
    signed = scope.positive if claim.op == "lt" else scope.nonnegative
    common, rest = parted(factors, lambda atom: atom.op in ("index", "var", "ite") and signed(atom))
    if not common or any(power < 0 for _, power in common):
        return claim
    return scope.normal.of(build(claim.op, 0, scale * term_of({rest: UNIT})))


def narrowed(goal: Goal) -> list[Goal]:
    """Goals that each imply this one and suit a scalar prover, the one with fewest unknowns first."""
    values = {
        name: value
        for fact in goal.assumptions
        if fact.op == "eq"
        for name, value in (fact.args, fact.args[::-1])
        if name.op == "sum" and not value.height
    }
    claim = with_values(goal.conclusion, values)
    facts = connected([with_values(fact, values) for fact in goal.assumptions], claim)
    own = set(unknowns(claim))
    near = [fact for fact in facts if own.issuperset(unknowns(fact))]
    return list(dict.fromkeys(Goal(tuple(chosen), claim) for chosen in (near, relevant(facts, claim), facts)))


def handed_on(scope: Scope, claim: Term, scalar: Goal, premises: Sequence[Proof], seconds: float) -> Proof | None:
    """Prove `scalar`, which the caller has found to imply the claim."""
    proof = by_scalar_provers(scalar, scope.context, seconds)
    return proof and gap(
        scope.goal(claim), "reduction", (f"It is enough that `{scalar.conclusion}`.",), (*premises, proof)
    )


def boundary_cases(scope: Scope, claim: Term) -> tuple[Term, Term] | None:
    """Two cases that cover the scope, if the argument of a log or the base of a power may be 0."""
    for part in subterms(claim):
        if part.op == "log" or (part.op == "pow" and part.args[1].op != "num"):
            base = part.args[0]
            if scope.nonnegative(base) and not scope.positive(base) and not scope.holds(eq(base, 0)):
                return base > 0, eq(base, 0)
    return None
