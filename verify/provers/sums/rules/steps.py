"""The last step of an argument: a claim in normal form goes to z3, or to the provers of scalar goals."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from .....spec.language.core.algebra import and_, build, eq, implies, or_
from .....spec.language.core.terms import COMPARISONS, TRUE, ZERO, Term, operators, subterms
from ....kernel.goals import Goal
from ....kernel.proof import Proof
from ....toolkit.equations import Equation, unchanged
from ....toolkit.sequents import assumed, hence, law
from ....toolkit.steps import told
from ....toolkit.unknowns import unknowns
from .identities import applied, replaced, shown
from .laws import product_term
from .ledger import required
from .links import between_ranges, logs_of_exps, through_logs
from .monomials import term_of
from .normal import normaliser
from .scalars import as_proof, ask, by_scalar_provers, connected, own_facts, relevant, with_values
from .scope import SumScope


def scalar_goal(
    scope: SumScope, claim: Term, lemmas: Sequence[Term] = (), *, whole: bool = False, logs: bool = True
) -> Goal:
    """The claim, assuming the lemmas and facts in the scope's ledger. With `whole`, no fact is left out."""
    links = between_ranges(scope, claim, *lemmas, *(scope.facts if whole else ()))
    known = scope.knowledge(claim, *lemmas, *links, ends=whole and claim.op == "bool")
    known = [*lemmas, *links, *known]
    if not whole:
        known = relevant(known, claim, *lemmas)
    stated = [fact for fact in scope.facts if whole and fact.op in COMPARISONS]
    if logs:
        known += [*through_logs(scope, claim, *lemmas, *stated), *logs_of_exps(scope, claim, *known)]
    return Goal(tuple(known), claim)


def by_normal_form(scope: SumScope, claim: Term, seconds: float) -> Proof | None:
    """Prove a claim by z3, which is given it in normal form and then also as it is written."""
    normal = normaliser(scope)
    if (plain := normal.of(claim)) is TRUE:
        return told(
            hence(claim, normal.equation(claim).proof), "normal form", "The two sides have the same normal form."
        )
    for goal, forms in _attempts(scope, claim, plain):
        if proof := as_proof(goal, ask(goal, scope.context, seconds)):
            proof = hence(claim, scope.ledger.closed(proof), *(normal.equation(form).proof for form in forms))
            return told(proof, "normal form", *[f"In normal form this is `{plain}`."] * (plain is not claim))
    return None


def _attempts(scope: SumScope, claim: Term, plain: Term) -> Iterator[tuple[Goal, list[Term]]]:
    """Each goal with the formulas whose normal forms lead from it to the claim."""
    goal, normal = scalar_goal(scope, plain), normaliser(scope)
    if len(near := own_facts(goal.assumptions, plain)) < len(goal.assumptions):
        yield Goal(tuple(near), plain), [claim]
    yield goal, [claim]
    if not operators(claim).isdisjoint({"exp", "log", "pow"}) and plain is not claim:
        forms = [claim]
        if plain.op in ("lt", "le"):
            apart = build(plain.op, *(term_of(normal.expand(side), one_exp=False) for side in plain.args))
            forms += [apart] * (normal.of(apart) is plain)
        yield scalar_goal(scope, or_(plain, *forms)), forms


def without_common_factor(scope: SumScope, claim: Term) -> tuple[Term, Callable[[Proof], Proof]]:
    """A claim in normal form that implies this one in the scope, and the way back from its proof."""
    normal = normaliser(scope)

    def back(original: Term, proof: Proof) -> Proof:
        return hence(original, normal.equation(original).proof, proof)

    if (plain := normal.of(claim)).op not in ("lt", "le"):
        return plain, partial(back, claim)
    gap, signed = plain.args[1] - plain.args[0], partial(build, plain.op, 0)
    scale, powers, why = normal.factored(normal.form(gap), signed=True)
    common = [(x, k) for x, k in powers if x.op in ("index", "var", "ite") and scope.holds(signed(x))]
    if not common or any(power < 0 for _, power in common):
        return plain, partial(back, claim)
    factor, rest = product_term(common), scale * product_term([pair for pair in powers if pair not in common])

    def with_factor(proof: Proof) -> Proof:
        rule = law(lambda x, y: implies(and_(signed(x), signed(y)), signed(x * y)), factor, rest)
        signs = required(scope.holds(signed(factor))), back(signed(rest), proof)
        return back(claim, hence(plain, *signs, rule, applied(plain.op, unchanged(ZERO), why()).proof))

    return normal.of(signed(rest)), with_factor


def with_unknowns(goal: Goal, values: Mapping[Term, Term]) -> Goal:
    return Goal(tuple(with_values(fact, values) for fact in goal.assumptions), with_values(goal.conclusion, values))


def from_unknowns(scope: SumScope, goal: Goal, equations: Sequence[Equation], proof: Proof) -> Proof:
    """A goal of facts in the scope's ledger, from a proof of it `with_unknowns` replaced as the equations say."""
    values = {equation.before: equation.after for equation in equations}

    def reason(fact: Term) -> list[Proof]:
        return [assumed(fact), replaced(fact, equations, with_values).proof]

    for fact in goal.assumptions:
        scope.ledger.add(with_values(fact, values), partial(reason, fact))
    return scope.ledger.closed(hence(goal.conclusion, replaced(goal.conclusion, equations, with_values).proof, proof))


def _known_sums(goal: Goal) -> list[Equation]:
    pairs = (pair for fact in goal.assumptions if fact.op == "eq" for pair in (fact.args, fact.args[::-1]))
    values = {name: value for name, value in pairs if name.op == "sum" and not value.height}
    facts = set(goal.assumptions)
    return [shown(x, y, assumed(eq(x, y) if eq(x, y) in facts else eq(y, x))) for x, y in values.items()]


def narrowed(goal: Goal) -> list[Goal]:
    """Goals that each imply this one and suit a scalar prover, the one with fewest unknowns first."""
    goal = with_unknowns(goal, {equation.before: equation.after for equation in _known_sums(goal)})
    claim = goal.conclusion
    facts = connected(goal.assumptions, claim)
    own = set(unknowns(claim))
    near = [fact for fact in facts if own.issuperset(unknowns(fact))]
    return list(dict.fromkeys(Goal(tuple(chosen), claim) for chosen in (near, relevant(facts, claim), facts)))


def handed_on(scope: SumScope, goal: Goal, scalar: Goal, seconds: float) -> Proof | None:
    """Prove a goal of facts in the scope's ledger by way of `scalar`, which is one of its `narrowed` forms."""
    if (proof := by_scalar_provers(scalar, scope.context, seconds)) is None:
        return None
    proof = from_unknowns(scope, goal, _known_sums(goal), proof)
    return told(proof, "reduction", f"It is enough that `{scalar.conclusion}`.")


def boundary_cases(scope: SumScope, claim: Term) -> Proof | None:
    """That one of two cases holds, if the argument of a log or the base of a power may be 0."""
    for part in subterms(claim):
        if part.op == "log" or (part.op == "pow" and part.args[1].op != "num"):
            base = part.args[0]
            if (signed := scope.nonnegative(base)) and not scope.positive(base) and not scope.holds(eq(base, 0)):
                return hence(or_(base > 0, eq(base, 0)), signed)
    return None
