"""Telling the atoms that a certificate is linear or quadratic in from the constants that its multipliers depend on."""

from collections.abc import Collection, Iterator, Sequence

from .....spec.language.core.terms import Term, subterms
from ....kernel.normal_form import NormalForms
from ....kernel.polynomials import Monomial
from ..facts.literals import is_constant
from ..laws.euclidean import factors_of


class Roles:
    """`monomials` are those of all the facts. `slopes` vary like gradients, and `fixed` terms are constants.

    With `scalar_points`, a number at which a function is taken varies like a vector. Otherwise it is a constant.
    """

    def __init__(
        self,
        monomials: Sequence[Monomial],
        forms: NormalForms,
        slopes: Collection[Term],
        fixed: Collection[Term],
        *,
        scalar_points: bool,
    ) -> None:
        self._forms = forms
        self.atoms = {atom: forms.atoms[atom] for monomial in monomials for atom in monomial}
        parts = list(subterms(*self.atoms.values()))
        fixed = {*fixed, *(x for part in parts for arg in _coefficients(part, self.atoms) for x in _scalar_parts(arg))}
        arguments = [part.args[-1] for part in parts if part.op in ("apply", "grad") and not is_constant(part)]
        points = {x for argument in arguments if not argument.shape for x in _scalar_parts(argument)}
        free = {atom: x for atom, x in self.atoms.items() if x not in fixed and x.op != "div" and x.kind == "real"}
        self.constants = {
            atom for atom, x in self.atoms.items() if atom not in free or is_constant(x) and x not in slopes
        }
        for monomial in monomials:  # a step size, say, is a constant however it is defined
            if self.degree(monomial) > 2:
                self.constants.update(atom for atom in monomial if factors_of(self.atoms[atom]) is None)
        self.has_scalar_points = False
        for atom, term in sorted(free.items(), key=lambda item: (item[1] not in arguments, item[1] not in points)):
            is_point = not points.isdisjoint(_scalar_parts(term))
            if (
                atom in self.constants
                and is_constant(term)
                and term.op in ("var", "apply", "index", *["abs"] * is_point)
            ):
                self.constants.remove(atom)
                if max(self.degree(x) for x in monomials if atom in x) > (2 * scalar_points if is_point else 1):
                    self.constants.add(atom)
                else:
                    self.has_scalar_points |= is_point

    def varying(self, monomial: Monomial) -> Monomial:
        return tuple(atom for atom in monomial if atom not in self.constants)

    def degree(self, monomial: Monomial) -> int:
        """An inner product counts twice."""
        return sum(2 if factors_of(self._forms.atoms[atom]) else 1 for atom in self.varying(monomial))


def _coefficients(term: Term, atoms: dict[int, Term]) -> Sequence[Term]:
    """What a vector is multiplied by, what anything is divided by, and the arguments of functions of constants."""
    if term.op in ("div", "scale"):
        return [term.args[term.op == "div"]]
    is_arithmetic = term.op in ("add", "mul", "abs") or (term.op == "pow" and term not in atoms.values())
    return term.args if not is_arithmetic and is_constant(term) else ()


def _scalar_parts(term: Term) -> Iterator[Term]:
    yield term
    if term.op != "var" and not term.height and not any(arg.shape or arg.kind == "function" for arg in term.args):
        for arg in term.args:
            yield from _scalar_parts(arg)
