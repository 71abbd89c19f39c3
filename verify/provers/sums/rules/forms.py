"""Polynomials that each come with the derivation of an equation: some term equals the polynomial."""

from fractions import Fraction
from typing import NamedTuple

from ....toolkit.equations import Equation, unchanged
from .identities import Derivation, added, multiplied, through
from .laws import merging
from .monomials import Poly, plus, product, scaled, term_of
from .scope import SumScope


class Form(NamedTuple):
    """The right side of the equation that `why` derives is `term_of(poly)`."""

    poly: Poly
    why: Derivation


def itself(poly: Poly) -> Form:
    return Form(poly, lambda: unchanged(term_of(poly)))


def after(first: Derivation, form: Form) -> Form:
    """The form of a term that is first rewritten to the term of `form`."""
    return Form(form.poly, lambda: through(first(), form.why()))


def sum_of(*parts: tuple[Fraction, Form]) -> Form:
    poly = plus(*(scaled(form.poly, weight) for weight, form in parts))
    return Form(poly, lambda: added(*((weight, form.why()) for weight, form in parts)))


def product_of(scope: SumScope, first: Form, second: Form) -> Form:
    def why() -> Equation:
        terms = ((x * y, merging(scope, a, b)) for a, x in first.poly.items() for b, y in second.poly.items())
        return through(multiplied(first.why(), second.why()), added(*terms))

    return Form(product(first.poly, second.poly), why)
