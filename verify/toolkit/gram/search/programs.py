"""From facts to a program: each is linear in the values of functions and in a Gram matrix, over the constants."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

from .....spec.language.core.binders import fresh
from .....spec.language.core.functions import inner, norm, squared_norm
from .....spec.language.core.sorts import are_alike
from .....spec.language.core.terms import ONE, ZERO, Term, make
from ....kernel.polynomials import Polynomial, atoms_in, product
from ....kernel.proof import Proof
from ...deferred import Lazy
from ...sequents import equal_holes, hence
from ..facts.knowledge import DENIAL, INTERPOLATION, Fact, Knowledge
from ..facts.literals import is_constant
from ..laws.combinations import joined
from ..laws.euclidean import below_absolute, cauchy_schwarz, factors_of, norm_sign, norm_squared, square_sign
from ..laws.margins import letters_in
from .conic import cells
from .multipliers import Block, Column, Row
from .roles import Roles

_MAX_NORMS = 7
_MAX_LINEAR = 14


class Options(NamedTuple):
    scalar_points: bool = True  # see `Roles`
    products: bool = False  # also use Cauchy-Schwarz, and multiply inequalities between norms


class Program:
    """Column k is the product of the facts `products[k]`, and block k is the Gram matrix of `bases[k]`."""

    def __init__(self, facts: Sequence[Fact], known: Knowledge, options: Options, fixed: Collection[Term] = ()) -> None:
        self.margins = margins = known.margins
        self._forms = forms = margins.forms
        self._known: dict[Term, Polynomial] = {}
        letters = list(dict.fromkeys(x for fact in facts for x in letters_in(_as_number(fact.claim), forms)))
        facts = [part for fact in facts for part in _between_numbers(fact, letters)]
        monomials = [monomial for fact in facts for monomial in margins.of(fact.claim)]
        norms = list(dict.fromkeys(atom for monomial in monomials for atom in monomial if atom in margins.norms))
        monomials += [monomial for atom in norms for monomial in forms.number(squared_norm(margins.norms[atom]))]
        named = [fact.claim for fact in facts if fact.claim.op == "eq" and fact.claim.args[0].op == "var"]
        fixed = [*fixed, *(x for claim in named for x in claim.free if not x.shape and x not in known.slopes)]
        self.roles = Roles(
            list(dict.fromkeys(monomials)), forms, known.slopes, fixed, scalar_points=options.scalar_points
        )
        self.constant_norms = frozenset(self.roles.constants.intersection(norms))
        facts += [fact for atom in norms for fact in self._about_norm(atom)]
        facts += [
            Fact.of(square_sign(x), "a square") for x in letters if not self._degree(forms.number(squared_norm(x)))
        ]
        distinct = {(forms.term(self.margin(fact)), fact.claim.op): fact for fact in reversed(facts)}
        facts = [fact for fact in reversed(distinct.values()) if self.margin(fact) or fact.claim.op == "lt"]
        self.about_constants = [self._simplified(fact) for fact in facts if not self._degree(self.margin(fact))]
        self.products: list[tuple[Fact, ...]] = [(fact,) for fact in facts if self._degree(self.margin(fact))]
        self.norms = [atom for atom in norms if atom not in self.constant_norms]
        if options.products:
            self.products += list(self._products(self.norms[:_MAX_NORMS]))
        self.columns = [Column(self.row(*parts), _cost(parts)) for parts in self.products]
        squared = self._squared_atoms(product(*map(self.margin, parts)) for parts in self.products)
        self.bases = [[ONE, *(x for atom, x in self.roles.atoms.items() if atom in squared)], *_by_shape(letters)]
        self.blocks = [Block(len(x), [self._entry(x[i], x[j]) for i, j in cells(len(x))]) for x in self.bases]

    def margin(self, fact: Fact) -> Polynomial:
        if fact.claim not in self._known:
            self._known[fact.claim] = self.margins.reduced(self._forms.margin(fact.claim), self.constant_norms)[0]
        return self._known[fact.claim]

    def row(self, *facts: Fact) -> Row:
        return self.split(product(*map(self.margin, facts)))

    def split(self, polynomial: Polynomial) -> Row:
        row: Row = {}
        for monomial, weight in self.margins.reduced(polynomial, self.constant_norms)[0].items():
            coefficient = tuple(atom for atom in monomial if atom in self.roles.constants)
            row.setdefault(self.roles.varying(monomial), {})[coefficient] = weight
        return row

    def _degree(self, polynomial: Polynomial) -> int:
        return max(map(self.roles.degree, polynomial), default=0)

    def _entry(self, u: Term, v: Term) -> Row:
        return self.split(self._forms.number((1 if u is v else 2) * inner(u, v)))

    def _squared_atoms(self, polynomials: Iterable[Polynomial]) -> set[int]:
        """The numbers that are multiplied by something else that varies."""
        keys = {self.roles.varying(monomial) for polynomial in polynomials for monomial in polynomial}
        return {atom for key in keys if len(key) == 2 for atom in key if not factors_of(self._forms.atoms[atom])}

    def _simplified(self, fact: Fact) -> Fact:
        """An inequality between constants, without the vectors that cancel in it."""
        if fact.claim.op == "eq" or all(map(is_constant, fact.claim.args)):
            return fact
        claim = make(fact.claim.op, ZERO, self._forms.term(self.margin(fact)))
        return Fact(claim, lambda: self.margins.added_up(claim, [fact.proof()]), fact.name)

    def _about_norm(self, atom: int) -> Iterator[Fact]:
        v = self.margins.norms[atom]
        if atom in self.constant_norms and is_constant(v):
            return
        yield Fact.of(norm_sign(v), "the sign of a norm")
        if atom in self.constant_norms:
            yield Fact.of(norm_squared(v), "the square of a norm")
        for side in () if v.shape else (v, -v):
            yield Fact.of(hence(side <= norm(v), below_absolute(v)), "an absolute value")

    def _products(self, norms: Sequence[int]) -> Iterator[tuple[Fact, ...]]:
        margins = [(fact, self.margin(fact)) for (fact,) in self.products if fact.claim.op != "eq"]
        wanted = self.roles.constants.union(norms, self._squared_atoms(margin for _, margin in margins))
        wanted.update(*(atoms_in(x) for fact, x in margins if fact.name == DENIAL and atoms_in(x) & set(norms)))
        linear = [fact for fact, margin in margins if self._degree(margin) == 1 and atoms_in(margin) <= wanted]
        linear.sort(key=lambda fact: atoms_in(self.margin(fact)).isdisjoint(norms))
        yield from combinations_with_replacement(linear[:_MAX_LINEAR], 2)
        for u, v in combinations((self.margins.norms[atom] for atom in norms), 2):
            for side in (1, -1) if u.shape and are_alike(u, v) else ():
                claim = side * inner(u, v) <= norm(u) * norm(v)
                yield (Fact(claim, Lazy(partial(cauchy_schwarz, u, v, side)), "Cauchy-Schwarz"),)


def _as_number(claim: Term) -> Term:
    left, right = claim.args
    return squared_norm(left - right) if left.shape else claim


def _between_numbers(fact: Fact, letters: Iterable[Term]) -> Iterator[Fact]:
    """An equation between arrays gives one for its inner product with each letter."""

    def applied(law: Proof) -> Proof:
        return joined(law, fact.proof())

    left, right = fact.claim.args
    if not left.shape:
        yield fact
        return
    hole = fresh("v", "real", left.shape)
    for letter in (letter for letter in letters if are_alike(letter, left)):
        law = equal_holes(inner(letter, hole), {hole: (left, right)})
        yield Fact(law.goal.conclusion, partial(applied, law), fact.name)


def _by_shape(letters: Sequence[Term]) -> list[list[Term]]:
    groups: list[list[Term]] = []
    for letter in letters:
        if (group := next((group for group in groups if are_alike(group[0], letter)), None)) is None:
            groups.append(group := [])
        group.append(letter)
    return groups


def _cost(facts: Sequence[Fact]) -> float:
    """Simpler facts are preferred."""
    if facts[0].claim.op == "eq":
        return 0
    return 3 if facts[0].name == INTERPOLATION else len(facts)
