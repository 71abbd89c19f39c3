"""Identities, by normal form: the numerator of the difference reduces to zero.

It is reduced by relations that are each zero: the assumed equations, `sqrt(x)**2 - x` and
`sin(x)**2 + cos(x)**2 - 1`. FLINT finds the reduction and sympy derives it again with its own
polynomial arithmetic. sympy's `simplify` and `ask`, which are wrong on some exact input, are not used.
"""

from collections.abc import Sequence

from ....spec.language.core.algebra import build, ne
from ....spec.language.core.terms import Term, make
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.grounding import TooLarge
from ...toolkit.polynomials import Polynomial, Ring, atoms, divisors
from ...toolkit.scheduler import Context, Disagreement

_MAX_DERIVED_SIZE = 3_000
_MAX_DERIVED_MONOMIALS = 1_500
_MAX_PRINTED_MONOMIALS = 12
_MAX_ROUNDS = 20


def prove(goal: Goal, context: Context) -> Proof | None:
    left, right = goal.conclusion.args
    difference = make("add", left, -right)
    assumed = [fact.args[0] - fact.args[1] for fact in goal.assumptions if _is_scalar_equation(fact)]
    try:
        for equations in ([], assumed) if assumed else ([],):
            relations = {**dict.fromkeys(equations), **_atom_relations([difference, *equations])}
            for ring in _rings(difference, list(relations)):
                used = _reduce(ring, difference, list(relations), context)
                if used is not None:
                    needs = [need for relation in used if (need := relations[relation]) is not None]
                    return _justify(goal, ring, difference, used, needs, context)
    except TooLarge:
        context.stuck("the normal form is too large")
        return None
    context.stuck("the two sides have different normal forms")
    return None


def _is_scalar_equation(fact: Term) -> bool:
    return fact.op == "eq" and fact.args[0].kind != "bool" and not fact.args[0].shape


def _atom_relations(terms: Sequence[Term]) -> dict[Term, Term | None]:
    """Terms that are zero, each with the condition under which it is."""
    relations: dict[Term, Term | None] = {}
    for atom in atoms(*terms):
        x = atom.args[0] if atom.args else atom
        if atom.op == "sqrt":
            relations |= {atom**2 - x: x >= 0, **_atom_relations([x])}
        elif atom.op == "abs":
            relations |= {atom**2 - x**2: None, **_atom_relations([x])}
        elif atom.op == "sin":
            relations[atom**2 + build("cos", x) ** 2 - 1] = None
    return relations


def _rings(difference: Term, relations: list[Term]) -> list[Ring]:
    """Orders of the atoms worth trying: outer roots first, then what the relations solve for."""
    found = atoms(*relations, difference)
    orders = [found, found[::-1]] if relations else [found]
    return [Ring(sorted(order, key=lambda atom: -atom.depth if atom.op != "var" else 0)) for order in orders]


def _reduce(ring: Ring, difference: Term, relations: list[Term], context: Context) -> list[Term] | None:
    """The relations that take the numerator to zero, in the order used."""
    rest, used = ring.fraction(difference)[0], []
    for _ in range(_MAX_ROUNDS):
        before = rest
        for relation in relations:
            context.check()
            divisor = ring.fraction(relation)[0]
            if rest.is_zero() or divisor.is_zero():
                continue
            if (reduced := _remainder(rest, divisor)) != rest:
                rest = reduced
                used.append(relation)
        if rest.is_zero():
            return used
        if rest == before:
            break
    return None


def _remainder(rest: Polynomial, divisor: Polynomial) -> Polynomial:
    if len(rest) * len(divisor) > 10**6 or rest.total_degree() > 200:
        raise TooLarge
    return rest % divisor


def _justify(
    goal: Goal, ring: Ring, difference: Term, used: list[Term], needs: list[Term], context: Context
) -> Proof | None:
    conditions = dict.fromkeys([*needs, *(ne(divisor, 0) for divisor in divisors(difference, *used))])
    premises = context.prove_all([goal.showing(condition) for condition in conditions])
    if premises is None:
        context.stuck("the sides agree, but a divisor may be zero or a root's argument negative")
        return None
    steps = []
    for side in goal.conclusion.args if not used else ():
        top, bottom = ring.fraction(side)
        if len(top) + len(bottom) <= _MAX_PRINTED_MONOMIALS:
            steps = [f"Both sides have the normal form `{ring.factored(top) / ring.factored(bottom)}`."]
    steps = steps or ["Put the difference of the two sides over one denominator, and multiply out."]
    steps += [f"Reduce the numerator with `{relation} == 0`." for relation in dict.fromkeys(used)]
    steps.append("The difference is zero.")
    route = "flint"
    monomials = sum(len(part) for side in goal.conclusion.args for part in ring.fraction(side))
    if difference.size <= _MAX_DERIVED_SIZE and monomials <= _MAX_DERIVED_MONOMIALS:
        from ...toolkit.symbolic import reduces_to_zero

        if not reduces_to_zero(difference, used, ring.atoms):
            raise Disagreement(f"FLINT reduces `{difference}` to zero, and sympy does not")
        route = "sympy"
    side_proofs = tuple(premise for premise in premises if premise.method not in ("assumption", "arithmetic"))
    return Proof(goal, "normal form", tuple(steps), side_proofs, route)
