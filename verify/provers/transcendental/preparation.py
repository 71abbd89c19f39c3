"""From any goal to scalar ones: unreadable parts become variables, equations are solved, and cases are split."""

from collections.abc import Callable, Iterator

from flint import ctx

from ....spec.language.core.algebra import and_, conjuncts, eq, substitute, swap
from ....spec.language.core.terms import FALSE, TRANSCENDENTAL, TRUE, Term, operators, subterms
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.elementary import alike, facts_of
from ...toolkit.scheduler import Context
from ...toolkit.solve_for import linear_solution
from ...toolkit.steps import by_substitution, follows, instance, told, untold
from ...toolkit.unknowns import unused
from .forms.normal import Normaliser
from .parts import LOGICAL, PIECEWISE, SMOOTH, applications, margin, positive, rank
from .region import Region, Unproved, Workspace
from .rules.sections import beyond, section_of
from .rules.steps import Step

Prover = Callable[[Region, Term], Proof | None]

_READABLE = SMOOTH | PIECEWISE | LOGICAL
_ROUNDING = frozenset({"floor", "ceil", "mod", "floordiv"})
_PRECISION = 160
_MAX_SIZE = 20_000


def run(prover: Prover, goal: Goal, context: Context, deeper: Prover, *, allows_gaps: bool = False) -> Proof | None:
    """Give the prover the scalar part of the goal, unless a sample point shows that to be false."""
    if sum(term.size for term in goal.terms) > _MAX_SIZE:
        context.stuck("the goal is too large")
        return None
    scalar, names = generalised(goal, _READABLE | _ROUNDING)
    if scalar.operators.isdisjoint(TRANSCENDENTAL | {"pow"}):
        context.stuck("the assumptions with exp, log or trigonometry do not bear on it")
        return None
    if flags := [x for x in scalar.variables if x.kind == "bool"]:  # the rules move along each variable
        proof = _by_truth_values(scalar, flags[0], context)
        return proof and restated(proof, goal, names)
    with ctx.workprec(_PRECISION):
        region = Workspace(context, deeper, allows_gaps=allows_gaps).region(scalar.assumptions, scalar.variables)
        if region.samples.refute(scalar.conclusion):
            context.stuck("it does not follow from the scalar assumptions alone")
            return None
        try:
            proof = _without_equations(prover, region, scalar.conclusion)
        except TooLarge:
            context.stuck("the normal form is too large")
            return None
        except Unproved:
            context.stuck("a side condition is not proved")
            return None
    return None if proof is None else restated(proof, goal, names)


def _by_truth_values(goal: Goal, flag: Term, context: Context) -> Proof | None:
    cases = context.prove_all([goal.where({flag: value}) for value in (TRUE, FALSE)])
    laws = [alike(lambda u: substitute(goal.formula, {flag: u}), flag, value) for value in (TRUE, FALSE)]
    return (
        None if cases is None else told(follows(goal, *cases, *laws), "cases", f"Take `{flag}` true, and then false.")
    )


def restated(proof: Proof, goal: Goal, names: dict[Term, Term], *premises: Proof) -> Proof:
    """The proof of a goal from that of a more general one, which has these names for some parts."""
    listed = ", ".join(f"`{name}` for `{part}`" for part, name in names.items() if f"{name}" != f"{part}")
    if not listed:  # the reader sees no difference
        method, steps, proof = proof.method, proof.steps, untold(proof)
    else:
        method, steps = "generalisation", (f"It is a case of a more general statement, with {listed}.",)
    special = follows(goal, *premises, instance(proof, {name: part for part, name in names.items()}))
    return told(special, method, *steps) if method else special


def generalised(goal: Goal, readable: frozenset[str]) -> tuple[Goal, dict[Term, Term]]:
    """A goal that implies this one, with a variable for each other part, and without unrelated assumptions."""
    names: dict[Term, Term] = {}

    def visit(term: Term) -> None:
        if term not in names and term.op != "var":
            if term.op in readable and not any(arg.shape for arg in term.args):
                for arg in term.args:
                    visit(arg)
            else:
                names[term] = unused([*goal.variables, *names.values()], "u", term.kind)

    facts = [fact for fact in goal.assumptions if fact.op in readable and not any(arg.shape for arg in fact.args)]
    for term in (goal.conclusion, *facts):
        visit(term)
    conclusion = swap(goal.conclusion, names) if names else goal.conclusion
    general = Goal(related([swap(fact, names) if names else fact for fact in facts], conclusion), conclusion)
    return general, {part: name for part, name in names.items() if name in general.variables}


def related(facts: list[Term], conclusion: Term) -> tuple[Term, ...]:
    """The facts that a chain of shared variables ties to the conclusion."""
    reached = set(conclusion.free)
    if not reached:
        return tuple(facts)
    while more := [fact for fact in facts if fact.free & reached and not fact.free <= reached]:
        reached = reached.union(*(fact.free for fact in more))
    return tuple(fact for fact in facts if fact.free <= reached)


def _without_equations(prover: Prover, region: Region, claim: Term) -> Proof | None:
    if proof := region.evident(claim):
        return proof
    step = without_equation(region, claim)
    if step is None:
        return None if region.samples.refute(claim) else prover(region, claim)
    proof = _without_equations(prover, *step.subgoals[0])
    return None if proof is None else step.proof(region.goal(claim), [proof])


def without_equation(region: Region, claim: Term) -> Step | None:
    """Use an assumed equation that is linear in a variable to remove that variable."""
    found = next(((fact, *solution) for fact in region.facts for solution in _solutions(fact, region)), None)
    if found is None:
        return None
    fact, variable, value, premises = found
    conditions = [proof.goal.conclusion for proof in premises]
    whole = Goal((*(other for other in region.facts if other is not fact), *conditions), claim)
    rest = whole.where({variable: value})
    solved = follows(Goal((fact, *conditions), eq(variable, value)))
    return Step(
        "substitution",
        f"By `{fact}`, put `{value}` for `{variable}`.",
        [(region.workspace.region(rest.assumptions, rest.variables), rest.conclusion)],
        lambda proof: [solved, by_substitution(whole, {variable: value}, proof)],
        premises,
    )


def without_variable(region: Region, claim: Term, variable: Term) -> Step:
    """Keep only what the assumptions say of the other variables. The claim must not mention this one."""
    section = section_of(region, variable)
    others = [section_of(region, other) for other in region.variables if other is not variable]
    edges = [beyond(other.x, *edge) for other in others for edge in other.edges if variable not in edge.point.free]
    premises = [proof for used in (section, *others) for proof in used.premises]
    goal = section.shadow().assuming(*(edge for edge in edges if not section.shadow().evident(edge))), claim
    return Step("weaker assumption", f"`{variable}` plays no part.", [goal], premises=premises)


def over_the_reals(prover: Prover, region: Region, claim: Term) -> Proof | None:
    """Let integers, and what is rounded, range over the reals."""
    goal = region.goal(claim)
    facts = [fact.args[0] + 1 <= fact.args[1] if _is_integer_gap(fact) else fact for fact in goal.assumptions]
    rounded = [_rounding(part) for part in subterms(claim) if part.op in ("floor", "ceil")]
    facts += [fact for proof in rounded for fact in conjuncts(proof.goal.conclusion)]
    facts = [fact for fact in facts if fact.op != "or" or operators(fact).isdisjoint(_ROUNDING)]
    general, names = generalised(Goal(tuple(facts), claim), _READABLE)
    reals: dict[Term, Term] = {}
    for x in general.variables:
        if x.kind == "int":
            reals[x] = unused([*(y for y in general.variables if y is not x), *reals.values()], [x.name], "real")
    general = general.where(dict(reals))
    pruned = region.workspace.region((), general.variables)
    for fact in general.assumptions:  # guards come last, and mostly follow from what is before them
        is_algebraic = fact.op in ("lt", "le") and not applications(fact)
        if not (pruned.evident(fact) if is_algebraic else pruned.holds(fact, deep=False)):
            pruned = pruned.assuming(fact)
    normaliser = Normaliser(pruned)
    normal = {fact: value for fact in pruned.facts if (value := _in_normal_form(fact, normaliser)) is not None}
    facts = [positive(normal[fact], fact.op == "lt") if fact in normal else fact for fact in pruned.facts]
    proof = prover(region.workspace.region(facts, general.variables), general.conclusion)
    if proof is None:
        return None
    same = [normaliser.same_sign(margin(fact), value, fact.op == "lt") for fact, value in normal.items()]
    if tuple(facts) != pruned.facts:
        step = Step("elementary normal form", "Put the assumptions in normal form.", premises=same)
        proof = step.proof(pruned.goal(general.conclusion), [proof])
    parts = {name: part for part, name in names.items()}
    return restated(proof, goal, {parts.get(x, x): reals.get(x, x) for x in (*parts, *reals)}, *rounded)


def _rounding(part: Term) -> Proof:
    change = part - part.args[0] if part.op == "ceil" else part.args[0] - part
    return follows(Goal((), and_(change >= 0, change < 1)), facts_of(part))


def _in_normal_form(fact: Term, normaliser: Normaliser) -> Term | None:
    """Its margin, so that the assumption and the claim speak of the same logarithms and exponentials."""
    if fact.op in ("lt", "le") and applications(fact) and (quotient := normaliser.quotient(margin(fact))):
        return quotient.term
    return None


def _is_integer_gap(fact: Term) -> bool:
    return fact.op == "lt" and fact.args[0].kind == fact.args[1].kind == "int"


def _solutions(fact: Term, region: Region) -> Iterator[tuple[Term, Term, list[Proof]]]:
    if fact.op != "eq" or fact.args[0].kind == "bool":
        return
    for variable, value in (fact.args, fact.args[::-1]):
        if variable.op == "var" and variable not in value.free and variable.kind in ("real", value.kind):
            yield variable, value, []
    for variable in sorted((x for x in fact.free if x.kind == "real"), key=rank, reverse=True):
        solution = linear_solution(margin(fact), variable)
        if solution is not None and (premises := region.all_hold(solution.conditions)) is not None:
            yield variable, solution.value, premises
