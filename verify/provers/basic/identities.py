"""Identities, by normal form: the difference of the two sides is a sum of multiples of known equations.

Those are the assumed equations, `sqrt(x)**2 == x`, `abs(x)**2 == x**2` and `sin(x)**2 + cos(x)**2 == 1`. Division finds
the multipliers, and sympy checks the sum again with its own polynomial arithmetic. sympy's `simplify` and `ask`, which
are wrong on some exact input, are not used.
"""

from collections.abc import Sequence

from ....spec.language.core.algebra import add, eq, mul, swap
from ....spec.language.core.terms import TRUE, Term
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.normal_form import NormalForms
from ...kernel.proof import Proof
from ...toolkit.cofactors import Combination, combination_of
from ...toolkit.polynomials import Ring, atoms
from ...toolkit.routine import is_numeric_equation
from ...toolkit.scheduler import Context, Disagreement
from ...toolkit.steps import any_values, axiom, follows, told

_MAX_DERIVED_SIZE = 3_000
_MAX_DERIVED_MONOMIALS = 1_500
_MAX_PRINTED_MONOMIALS = 12
_MAX_ROOT = 24


def prove(goal: Goal, context: Context) -> Proof | None:
    claim, assumed = eq(*goal.conclusion.args), list(filter(is_numeric_equation, goal.assumptions))
    try:
        for equations in ([], assumed) if assumed else ([],):
            laws = _laws([side for equation in (claim, *equations) for side in equation.args])
            if found := combination_of(claim, [*equations, *laws], context.forms, context.check):
                return _justified(goal, found, [laws[used] for _, used in found.multiples if used in laws], context)
    except TooLarge:
        context.stuck("the normal form is too large")
        return None
    context.stuck("the two sides have different normal forms")
    return None


def _laws(terms: Sequence[Term]) -> dict[Term, Proof]:
    """Equations about the atoms of the terms, each with a proof that assumes its side condition."""
    proofs, inner = [], []
    for atom in atoms(*terms):
        x = atom.args[0] if atom.args else atom
        if (degree := _root_degree(atom)) is not None:
            proofs.append(follows(Goal((x >= 0,), eq(atom**degree, x)), axiom("operator_facts", atom)))
            inner.append(x)
        elif atom.op == "abs":
            facts = axiom("operator_facts", atom)
            proofs.append(follows(Goal((), eq(atom**2, x**2)), facts, any_values(_squares_agree(facts), atom, x)))
            inner.append(x)
        elif atom.op == "sin":
            proofs.append(axiom("pythagoras", x))
    found = {proof.goal.conclusion: proof for proof in proofs if proof.goal.conclusion is not TRUE}
    return found | _laws(inner) if inner else found


def _squares_agree(facts_of_abs: Proof) -> Goal:
    atom = facts_of_abs.arguments[1]
    return Goal((facts_of_abs.goal.conclusion,), eq(atom**2, atom.args[0] ** 2))


def _root_degree(atom: Term) -> int | None:
    if atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].data.numerator == 1:
        degree: int = atom.args[1].data.denominator
        return degree if 2 < degree <= _MAX_ROOT else None
    return 2 if atom.op == "sqrt" else None


def _justified(goal: Goal, found: Combination, laws: list[Proof], context: Context) -> Proof | None:
    conditions = dict.fromkeys([*(need for law in laws for need in law.goal.assumptions), *found.conditions])
    premises = context.prove_all([goal.showing(condition) for condition in conditions])
    if premises is None:
        context.stuck("the sides agree, but a divisor may be zero or a root's argument negative")
        return None
    steps = [
        _common_form(found) or "Put the difference of the two sides over one denominator, and multiply out.",
        *(f"Reduce the numerator with `{equation}`." for _, equation in found.multiples),
        "The difference is zero.",
    ]
    route = "sympy" if _is_confirmed_by_sympy(found, context.forms) else "flint"
    return told(follows(goal, *premises, *laws, found.proof), "normal form", *steps, route=route)


def _common_form(found: Combination) -> str:
    sides = found.equation.args
    if not found.multiples and sum(side.size for side in sides) <= _MAX_DERIVED_SIZE:
        ring = Ring(atoms(*sides))
        top, bottom = ring.fraction(sides[0])
        if len(top) + len(bottom) <= _MAX_PRINTED_MONOMIALS:
            return f"Both sides have the normal form `{ring.factored(top) / ring.factored(bottom)}`."
    return ""


def _is_confirmed_by_sympy(found: Combination, forms: NormalForms) -> bool:
    """False if the identity is too large for sympy. Raises `Disagreement`."""
    parts = [(-1, found.equation), *found.multiples]
    rest = add(*(mul(multiplier, equation.args[0] - equation.args[1]) for multiplier, equation in parts))
    monomials = sum(len(forms.number(side)) for _, equation in parts for side in equation.args)
    if rest.size > _MAX_DERIVED_SIZE or monomials > _MAX_DERIVED_MONOMIALS:
        return False
    if any(atom.op == "pow" and atom.args[1].op == "num" and atom.args[1].kind == "int" for atom in atoms(rest)):
        return False  # so high a power would be an unknown of its own there
    from ...toolkit.symbolic import is_identically_zero

    verdict = is_identically_zero(swap(rest, {atom: forms.of(atom) for atom in atoms(rest)}))
    if verdict is False:
        raise Disagreement(f"`{rest}` has the normal form 0, and sympy finds another")
    return bool(verdict)
