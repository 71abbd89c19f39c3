"""What the provers for integrals and for expectations share."""

from ...spec.language.core.terms import Term
from ..kernel.normal_form import NormalForms
from ..kernel.polynomials import UNIT, Polynomial


def split_by(polynomial: Polynomial, variable: Term, forms: NormalForms) -> dict[tuple[int, ...], Polynomial]:
    """For each product of the atoms that depend on the variable, its coefficient."""
    parts: dict[tuple[int, ...], Polynomial] = {}
    for monomial, value in polynomial.items():
        moving = tuple(atom for atom in monomial if variable in forms.atoms[atom].free)
        parts.setdefault(moving, {})[tuple(atom for atom in monomial if atom not in moving)] = value
    return parts


def by_monomials(term: Term, variable: Term, forms: NormalForms) -> list[tuple[Term, Term]]:
    """A number as a sum of (coefficient, part) pairs, in which only the parts depend on the variable."""
    parts = split_by(forms.number(term), variable, forms)
    return [(forms.term(weight), forms.term({moving: UNIT[()]})) for moving, weight in parts.items()]
