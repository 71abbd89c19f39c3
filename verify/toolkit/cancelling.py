"""Rational functions in lowest terms, with proofs."""

from ...spec.language.core.algebra import mul, ne
from ...spec.language.core.terms import Term
from ..kernel.normal_form import NormalForms
from ..kernel.polynomials import atoms_in, by_powers, from_flint, to_flint
from ..kernel.proof import Proof
from .equations import Equation, equal
from .scope import Scope


def lowest_terms(term: Term, forms: NormalForms) -> tuple[Term, list[Term]]:
    """A normal form that is the same wherever the divisors that come with it are not zero."""
    top, divisors = forms.number(term), list[Term]()
    while reciprocals := forms.reciprocals(top):
        power = len(by_powers(top, forms.atoms.index(reciprocals[0]))) - 1
        top, divisors = forms.cleared(top, reciprocals[0]), divisors + [reciprocals[0].args[1]] * power
    kept: list[Term] = []
    for divisor in divisors if top else ():
        atoms = sorted(atoms_in(top) | atoms_in(bottom := forms.number(divisor)))
        quotient, remainder = divmod(to_flint(top, atoms), to_flint(bottom, atoms))
        top, kept = (top, [*kept, divisor]) if remainder else (from_flint(quotient, atoms), kept)
    if len(kept) == len(divisors):
        return forms.of(term), []
    return forms.of(mul(forms.term(top), *(1 / divisor for divisor in kept))), list(dict.fromkeys(divisors))


def cancelled(scope: Scope, term: Term) -> Equation:
    """In lowest terms if its divisors are known not to be zero, and otherwise in normal form."""
    short, divisors = lowest_terms(term, scope.context.forms)
    proofs = list(filter(None, (_nonzero(scope, divisor) for divisor in divisors)))
    return (
        equal(scope, term, short, *proofs)
        if len(proofs) == len(divisors)
        else equal(scope, term, scope.context.forms.of(term))
    )


def _nonzero(scope: Scope, divisor: Term) -> Proof | None:
    """A divisor is in normal form, and the assumption about it need not be."""
    forms, claim = scope.context.forms, ne(divisor, 0)
    is_assumed = forms.formula(claim) in (forms.formula(fact) for fact in scope.facts if fact.op == "not")
    return scope.deduce(claim) if is_assumed else scope.nonzero(divisor)
