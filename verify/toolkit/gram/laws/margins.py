"""Reading the margin of an inequality as a polynomial in inner products, norms and values of functions."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .....spec.language.core.algebra import build
from .....spec.language.core.binders import close_function, fresh
from .....spec.language.core.functions import apply, filled, squared_norm, times
from .....spec.language.core.terms import BINDERS, ONE, Operand, Term, as_term
from ....kernel.normal_form import NormalForms
from ....kernel.polynomials import UNIT, Polynomial, atoms_in, by_powers, combination, product
from ....kernel.proof import Proof
from ....kernel.words import Word, flipped, word_term
from .combinations import Squared, Summand, added_up
from .euclidean import factors_of, measured_in, norm_squared


class Margins:
    """Normal forms in which the square of a norm is written as an inner product."""

    def __init__(self, forms: NormalForms) -> None:
        self.forms = forms
        self.norms: dict[int, Term] = {}  # what each atom that is a norm measures
        self._seen: set[Term] = set()
        self._margins: dict[Term, Polynomial] = {}

    def take_in(self, term: Term) -> None:
        if term not in self._seen:
            self._seen.add(term)
            if (measured := measured_in(term)) is not None:
                for atom in atoms_in(self.forms.number(term)):
                    self.norms.setdefault(atom, measured)
            for arg in term.args if _is_arithmetic(term) else ():
                self.take_in(arg)

    def of(self, comparison: Term) -> Polynomial:
        if comparison not in self._margins:
            self.take_in(comparison)
            self._margins[comparison] = self.reduced(self.forms.margin(comparison))[0]
        return self._margins[comparison]

    def reduced(self, polynomial: Polynomial, kept: frozenset[int] = frozenset()) -> tuple[Polynomial, list[Summand]]:
        """The polynomial with no norm squared but those `kept`, and the multiples of equations that were added."""
        added: list[Summand] = []
        while high := [a for m in polynomial for a in m if a in self.norms and m.count(a) > 1 and a not in kept]:
            atom = high[0]
            length = self.forms.atoms[atom]
            rows = by_powers(polynomial, atom)
            cofactor = product(rows[-1], self.forms.number(length ** (len(rows) - 3)))
            change = self.forms.number(squared_norm(self.norms[atom]) - length**2)
            polynomial = combination([(1, polynomial), (1, product(cofactor, change))])
            added.append((self.forms.term(cofactor), norm_squared(self.norms[atom])))
        return polynomial, added

    def total(self, *summands: Summand) -> Polynomial:
        def factor(part: Proof | Squared | Operand) -> Polynomial:
            if isinstance(part, Proof):
                claim = part.goal.conclusion
                self.take_in(claim)
                return self.forms.margin(claim) if claim.args else {}
            return self.forms.number(part.root**2 if isinstance(part, Squared) else as_term(part))

        return combination((1, product(*map(factor, summand))) for summand in summands)

    def added_up(self, claim: Term, *summands: Summand, knowing: Sequence[Proof] = ()) -> Proof:
        """`combinations.added_up`, where the two sides may differ in how they write a squared norm."""
        self.take_in(claim)
        rest = combination([(1, self.total(*summands)), (-1, self.forms.margin(claim))])
        return added_up(claim, *summands, *self.reduced(rest)[1], knowing=knowing)


def letters_in(term: Term, forms: NormalForms) -> Iterator[Term]:
    """The arrays of which the factors of the term's inner products are combinations."""
    for part in _outside_arrays(term):
        for factor in factors_of(part) or ():
            yield from (word_term(word) if word else build("eye", factor.shape[0]) for word in forms.words(factor))


def _outside_arrays(term: Term) -> Iterator[Term]:
    waiting, seen = [term], set()
    for part in waiting:  # it grows
        if part not in seen and _is_arithmetic(part):
            seen.add(part)
            waiting += part.args
            yield part


def _is_arithmetic(term: Term) -> bool:
    return not term.shape and term.op not in BINDERS and all(arg.kind != "function" for arg in term.args)


class Expansion(NamedTuple):
    """A polynomial as a function of one variable."""

    quadratic: Term  # the part that is of degree at most 2 in it
    values: dict[Term, Term]  # the other atoms that depend on it, with their coefficients


def expanded(polynomial: Polynomial, variable: Term, forms: NormalForms) -> Expansion | None:
    """None if it has a higher degree, or if one of the other atoms is multiplied by what depends on the variable."""
    quadratic: Polynomial = {}
    values: dict[Term, Polynomial] = {}
    for monomial, value in polynomial.items():
        moving = [atom for atom in monomial if variable in forms.atoms[atom].free]
        degrees = [_degree(forms.atoms[atom], variable) for atom in moving]
        if degrees == [None]:
            values.setdefault(forms.atoms[moving[0]], {})[tuple(a for a in monomial if a not in moving)] = value
        elif None in degrees or sum(filter(None, degrees)) > 2:
            return None
        else:
            quadratic[monomial] = value
    return Expansion(forms.term(quadratic), {atom: forms.term(weight) for atom, weight in values.items()})


def _degree(term: Term, variable: Term) -> int | None:
    """Of an atom or word in the variable, unless it is no polynomial."""
    if term is variable or variable not in term.free:
        return int(term is variable)
    degrees = [_degree(arg, variable) for arg in term.args]
    is_product = term.op in ("matmul", "trace", "transpose") and None not in degrees
    return sum(filter(None, degrees)) if is_product else None


def slope_of(linear: Term, variable: Term, forms: NormalForms) -> Term | None:
    """The w for which the term is a constant plus the inner product of w and the variable."""
    parts = []
    for monomial, value in forms.number(linear).items():
        moving = [forms.atoms[atom] for atom in monomial if variable in forms.atoms[atom].free]
        if not moving:
            continue
        if moving[1:] or _degree(moving[0], variable) != 1 or (other := _other_factor(moving[0], variable)) is None:
            return None
        parts.append(times(forms.term({tuple(a for a in monomial if forms.atoms[a] is not moving[0]): value}), other))
    return forms.of(sum(parts[1:], parts[0])) if parts else filled(variable.shape)


def _other_factor(atom: Term, variable: Term) -> Term | None:
    if atom is variable:
        return ONE
    word = _word(atom.args[0] if atom.op == "trace" else atom)
    place = [letter for letter, _ in word].index(variable)
    if atom.op == "matmul":
        if len(variable.shape) == 2:
            return None
        column = word[:-1] if place else word[1:]
        return word_term(next(iter(flipped({((column[0][0], True), *column[1:]): UNIT}))) if place else column)
    rest = word[place + 1 :] + word[:place]
    if not rest:
        return build("eye", variable.shape[0])
    return word_term(rest) if word[place][1] else build("transpose", word_term(rest))


def _word(term: Term) -> Word:
    if term.op == "matmul":
        return _word(term.args[0]) + _word(term.args[1])
    return ((term.args[0], True),) if term.op == "transpose" else ((term, False),)


def function_of(value: Term) -> Term:
    """The function of its last argument of which this is a value: `f[t]` for `f[t](x)`."""
    *head, argument = value.args
    point = fresh("u", "real", argument.shape)
    return close_function(point, apply(*head, point)) if head[1:] else head[0]
