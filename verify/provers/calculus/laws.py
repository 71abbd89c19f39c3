"""Small steps that the arguments of this family share."""

from ....spec.language.core.algebra import and_, eq, implies
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import inner, norm, signature, squared_norm
from ....spec.language.core.terms import Term, make
from ...kernel.axioms.analysis import DEFINITIONS
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.instances import specialised
from ...toolkit.scope import Scope
from ...toolkit.sequents import law
from ...toolkit.steps import axiom, follows, instance, told, untold
from ...toolkit.unknowns import unknown
from .conditions import shown


def by_criterion(scope: Scope, claim: Term, name: str, reason: str) -> Proof | None:
    """A property, from the axiom that gives it by conditions on derivatives."""
    rule = axiom(name, claim)
    needs = shown(scope, and_(*rule.goal.assumptions))
    return needs and told(scope.deduce(claim, needs, rule), "derivatives", f"`{claim}` holds. {reason}")


def scaled(scope: Scope, factor: Term, inequality: Proof, *sign: Proof) -> Proof:
    """An inequality times a factor that is at least 0, by the facts or by `sign`."""
    claim = inequality.goal.conclusion
    if claim.op != "le":
        return inequality
    small, large = claim.args
    rule = law(lambda c, a, b: implies(and_(c >= 0, a <= b), c * a <= c * b), factor, small, large, as_reals=True)
    return scope.deduce(factor * small <= factor * large, inequality, *sign, rule)


def for_any_function(claim: Term) -> tuple[Term, Term]:
    """A variable for the function of a property, and the property of that. In its definition no quantifier is lost."""
    function = fresh("f", "function", signature(claim.args[0]))
    return function, make(claim.op, function, *claim.args[1:])


def meaning_at(scope: Scope, proof: Proof, *points: Term) -> Proof:
    """What the definition of a proved property says of these points."""
    claim = proof.goal.conclusion
    function, general = for_any_function(claim)
    meaning = follows(Goal((general,), DEFINITIONS[claim.op](*general.args)), axiom("definition", general))
    there = instance(specialised(meaning, *points), {function: claim.args[0]})
    return scope.deduce(there.goal.conclusion, proof, there)


def cauchy_schwarz(scope: Scope, first: Term, second: Term) -> Proof | None:
    """`inner(first, second) <= norm(first)*norm(second)`, with what defines the two norms."""
    lengths = tuple(unknown(f"length {axis}", "int") for axis in range(len(first.shape)))
    a, b = (unknown(name, "real", lengths) for name in ("first", "second"))
    parts = squared_norm(a) >= 0, squared_norm(b) >= 0, inner(a, b) ** 2 <= squared_norm(a) * squared_norm(b)
    if (proofs := scope.context.prove_all([Goal((), part) for part in parts])) is None:
        return None
    roots = [and_(norm(x) >= 0, eq(norm(x) * norm(x), squared_norm(x))) for x in (a, b)]
    general = follows(
        Goal((), and_(*roots, inner(a, b) <= norm(a) * norm(b))),
        *map(untold, proofs),
        *(axiom("operator_facts", norm(x)) for x in (a, b)),
    )
    return instance(general, {**dict(zip(lengths, first.shape, strict=True)), a: first, b: second})
