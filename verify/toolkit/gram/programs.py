"""From facts to a program: each is linear in the values of functions and in a Gram matrix, over the constants."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import inner, norm, squared_norm
from ....spec.language.core.sorts import are_alike
from ....spec.language.core.terms import ONE, Term, subterms
from ...kernel.polynomials import Monomial, Polynomial, atoms_in, product
from ...kernel.proof import Proof
from ..deferred import Lazy
from ..sequents import equal_holes, hence
from .combinations import joined
from .conic import cells
from .euclidean import below_absolute, cauchy_schwarz, factors_of, norm_sign, norm_squared, square_sign
from .knowledge import INTERPOLATION, Fact, is_constant
from .margins import Margins, letters_in
from .multipliers import Block, Column, Row

_MAX_NORMS = 7
_MAX_LINEAR = 14


class Options(NamedTuple):
    scalar_points: bool = True  # a number at which a function is taken is a point, not a constant
    products: bool = False  # also use Cauchy-Schwarz, and multiply inequalities between norms


class Program:
    """`products[k]` lists the facts whose product is column k, and `bases[k]` the letters of block k."""

    def __init__(
        self, facts: Sequence[Fact], margins: Margins, options: Options, unknown: Collection[Term] = ()
    ) -> None:
        self.margins, self._forms = margins, margins.forms
        letters = list(dict.fromkeys(x for fact in facts for x in letters_in(_as_number(fact.claim), self._forms)))
        facts = [part for fact in facts for part in _between_numbers(fact, letters)]
        self._classify(facts, options, unknown)
        norms = [atom for atom in self._atoms if atom in margins.norms]
        self.kept = frozenset(atom for atom in norms if atom not in self.varying)
        facts += [fact for atom in norms for fact in self._about_norm(atom)]
        facts += [_stated(square_sign, "a square", x) for x in letters if self._is_constant(squared_norm(x))]
        by_margin = {(self._forms.term(self.margin(fact)), fact.claim.op): fact for fact in reversed(facts)}
        facts = [fact for fact in reversed(by_margin.values()) if self.margin(fact) or fact.claim.op == "lt"]
        self.about_constants = [fact for fact in facts if self._degree(self.margin(fact)) == 0]
        self.products: list[tuple[Fact, ...]] = [(fact,) for fact in facts if self._degree(self.margin(fact))]
        self.has_norms = len(self.kept) < len(norms)
        if options.products:
            self.products += self._products([atom for atom in norms if atom in self.varying][:_MAX_NORMS])
        self.columns = [Column(self.row(*parts), _cost(parts)) for parts in self.products]
        self.bases = [self._scalars(), *_by_shape(letters)]
        self.blocks = [Block(len(x), [self._entry(x[i], x[j], i != j) for i, j in cells(len(x))]) for x in self.bases]

    def margin(self, fact: Fact) -> Polynomial:
        return self.margins.reduced(self._forms.margin(fact.claim), self.kept)[0]

    def row(self, *facts: Fact) -> Row:
        return self.split(product(*map(self.margin, facts)))

    def split(self, polynomial: Polynomial) -> Row:
        row: Row = {}
        for monomial, weight in self.margins.reduced(polynomial, self.kept)[0].items():
            key = tuple(atom for atom in monomial if atom in self.varying)
            row.setdefault(key, {})[tuple(atom for atom in monomial if atom not in self.varying)] = weight
        return row

    def is_linear(self, fact: Fact) -> bool:
        return self._degree(self.margin(fact)) == 1

    def _classify(self, facts: Sequence[Fact], options: Options, unknown: Collection[Term]) -> None:
        """Choose the atoms that vary. What a vector is multiplied by, or anything is divided by, is a constant."""
        forms = self._forms
        monomials = list(dict.fromkeys(m for fact in facts for m in self.margins.of(fact.claim)))
        monomials += [
            m
            for atom in atoms_in(dict.fromkeys(monomials, 1)) & set(self.margins.norms)
            for m in forms.number(squared_norm(self.margins.norms[atom]))
        ]
        self._atoms = list(dict.fromkeys(atom for monomial in monomials for atom in monomial))
        terms = [forms.atoms[atom] for atom in self._atoms]
        fixed, points = set(unknown), set[Term]()
        for part in subterms(*terms):
            if part.op in ("div", "scale"):
                fixed.update(_scalar_parts(part.args[part.op == "div"]))
            elif part.op in ("apply", "grad") and not is_constant(part):
                points.update(x for arg in part.args[1:] for x in _scalar_parts(arg) if not arg.shape)
            elif part.op not in ("add", "mul", "abs", "matmul", "trace") and is_constant(part):
                fixed.update(x for arg in part.args for x in _scalar_parts(arg) if part.op != "pow" or part in terms)
        free = [
            a for a, x in zip(self._atoms, terms, strict=True) if x not in fixed and x.op != "div" and x.kind == "real"
        ]
        self.varying = {atom for atom in free if not is_constant(forms.atoms[atom])}
        self._weights = {atom: 2 if factors_of(forms.atoms[atom]) else 1 for atom in self._atoms}
        for monomial in monomials:  # the coefficients of a step, say, are constants however they are defined
            if sum(self._weights[atom] for atom in monomial if atom in self.varying) > 2:
                self.varying -= {atom for atom in monomial if self._weights[atom] == 1}
        self.has_scalar_points = False
        for atom in sorted(free, key=lambda atom: _rank(forms.atoms[atom], points, terms)):
            term, is_point = forms.atoms[atom], not points.isdisjoint(_scalar_parts(forms.atoms[atom]))
            if atom in self.varying or not is_constant(term) or term.op not in ("var", "apply", "index", "abs"):
                continue
            wider = self.varying | {atom}
            degree = max(sum(self._weights[a] for a in m if a in wider) for m in monomials if atom in m)
            if degree <= (2 * options.scalar_points if is_point else term.op != "abs"):
                self.varying = wider
                self.has_scalar_points |= is_point

    def _degree(self, polynomial: Polynomial) -> int:
        return max((sum(self._weights.get(a, 1) for a in m if a in self.varying) for m in polynomial), default=0)

    def _is_constant(self, term: Term) -> bool:
        atoms = atoms_in(self._forms.number(term))
        self.varying.update(atom for atom in atoms if atom not in self._weights)
        return atoms.isdisjoint(self.varying)

    def _about_norm(self, atom: int) -> Iterator[Fact]:
        v = self.margins.norms[atom]
        yield _stated(norm_sign, "the sign of a norm", v)
        if atom in self.kept:
            yield _stated(norm_squared, "the square of a norm", v)
        if not v.shape:
            for claim in (v <= norm(v), -v <= norm(v)):
                yield Fact(claim, partial(lambda x: hence(x, below_absolute(v)), claim), "an absolute value")

    def _products(self, norms: Sequence[int]) -> Iterator[tuple[Fact, ...]]:
        linear = [fact for (fact,) in self.products if fact.claim.op != "eq" and self.is_linear(fact)]
        others = set(self.margins.norms) - set(norms)
        linear = [fact for fact in linear if others.isdisjoint(atoms_in(self.margin(fact)))]
        linear.sort(key=lambda fact: not atoms_in(self.margin(fact)) & set(norms))
        yield from combinations_with_replacement(linear[:_MAX_LINEAR], 2)
        for u, v in combinations((self.margins.norms[atom] for atom in norms), 2):
            for side in (1, -1) if u.shape and are_alike(u, v) else ():
                claim = side * inner(u, v) <= norm(u) * norm(v)
                yield (Fact(claim, Lazy(partial(cauchy_schwarz, u, v, side)), "Cauchy-Schwarz"),)

    def _scalars(self) -> list[Term]:
        keys: set[Monomial] = {key for column in self.columns for key in column.row}  # type: ignore[misc]
        squared = {atom for key in keys if len(key) == 2 for atom in key}
        return [ONE, *(self._forms.atoms[atom] for atom in self._atoms if atom in squared and self._weights[atom] == 1)]

    def _entry(self, u: Term, v: Term, is_double: bool) -> Row:
        polynomial = self._forms.number((2 if is_double else 1) * inner(u, v))
        for atom in atoms_in(polynomial) - set(self._weights):
            self.varying.add(atom)
        return self.split(polynomial)


def _stated(rule: Callable[[Term], Proof], name: str, term: Term) -> Fact:
    proof = rule(term)
    return Fact(proof.goal.conclusion, lambda: proof, name)


def _as_number(claim: Term) -> Term:
    left, right = claim.args
    return squared_norm(left - right) if left.shape else claim


def _between_numbers(fact: Fact, letters: Iterable[Term]) -> Iterator[Fact]:
    """An equation between arrays gives one for its inner product with each letter."""
    left, right = fact.claim.args
    if not left.shape:
        yield fact
        return
    hole = fresh("v", "real", left.shape)
    for letter in (letter for letter in letters if are_alike(letter, left)):
        law = equal_holes(inner(letter, hole), {hole: (left, right)})
        yield Fact(law.goal.conclusion, partial(lambda step: joined(step, fact.proof()), law), fact.name)


def _scalar_parts(term: Term) -> Iterator[Term]:
    yield term
    if not any(arg.shape or arg.kind == "function" for arg in term.args) and not term.height:
        for arg in term.args if term.op != "var" else ():
            yield from _scalar_parts(arg)


def _rank(atom: Term, points: Collection[Term], terms: Sequence[Term]) -> int:
    """A number at which a function is taken is a point before one that only occurs in an argument."""
    is_argument = any(part.op in ("apply", "grad") and part.args[-1] is atom for part in subterms(*terms))
    return 0 if is_argument else 1 if atom in points else 2


def _by_shape(letters: Sequence[Term]) -> list[list[Term]]:
    groups: list[list[Term]] = []
    for letter in letters:
        if (group := next((group for group in groups if are_alike(group[0], letter)), None)) is None:
            groups.append(group := [])
        group.append(letter)
    return groups


def _cost(facts: Sequence[Fact]) -> float:
    if facts[0].claim.op == "eq":
        return 0
    return 3 if facts[0].name == INTERPOLATION else len(facts)
