"""Assumed equations as definitions: each is solved for one of its parts, which is then written out everywhere."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from .....spec.language.core.algebra import eq, substitute
from .....spec.language.core.binders import verbatim
from .....spec.language.core.functions import times
from .....spec.language.core.terms import BINDERS, Term, subterms
from ....kernel.goals import Goal
from ....kernel.normal_form import NormalForms
from ....kernel.polynomials import atoms_in, by_powers
from ....kernel.proof import Proof
from ...sequents import equal_holes, hence
from ...unknowns import unknown
from ..laws.combinations import joined

# What an equation may be solved for, the most likely first.
_LETTERS = ("abs", "max", "min", "ite", "sum", "apply", "array", "index", "var", "grad")
_MAX_PASSES = 16


class _Definition(NamedTuple):
    value: Term
    proof: Proof  # that the normal form of a letter is this value


class Definitions:
    """`nonzero` proves that a coefficient may be divided by."""

    def __init__(self, forms: NormalForms, nonzero: Callable[[Term], Proof | None]) -> None:
        self._forms, self._nonzero = forms, nonzero
        self._solved: dict[Term, _Definition] = {}
        self._patterns: dict[Term, tuple[Term, frozenset[Term]]] = {}
        self._values: dict[Term, Term] = {}
        self._holes: dict[Term, Term] = {}
        self.unsolved: list[Proof] = []

    def add(self, proof: Proof) -> None:
        """Take in an equation between numbers or arrays."""
        stated = self.rewritten(proof)
        if stated.goal.conclusion.op != "eq":
            return
        left, right = stated.goal.conclusion.args
        difference = left - right
        for letter, coefficient in sorted(self._letters(difference), key=lambda x: self._rank(left, *x)):
            if (divides := self._nonzero(coefficient)) is not None:
                value = self._forms.of(times(-1 / coefficient, difference - times(coefficient, letter)))
                needs = Goal((stated.goal.conclusion, divides.goal.conclusion), eq(letter, value))
                step = Proof(needs, "identity", ((1 / coefficient, stated.goal.conclusion),))
                self._define(letter, _Definition(value, joined(step, stated, divides)))
                return
        if self._forms.words(difference) if difference.shape else self._forms.number(difference):
            self.unsolved.append(proof)

    def value(self, term: Term) -> Term:
        """The term with every definition written out."""
        if term not in self._values:
            self._values[term] = [term, *(after for _, _, after in self._passes(term))][-1]
        return self._values[term]

    def form(self, term: Term) -> Term:
        return self._forms.of(self.value(term))

    def equations(self, formula: Term) -> list[Proof]:
        """Those that lead from a formula to its `value`."""
        steps = []
        for pattern, letters, _ in self._passes(formula):
            law = equal_holes(pattern, {self._holes[x]: (x, self._solved[x].value) for x in letters})
            steps.append(joined(law, *(self._solved[letter].proof for letter in letters)))
        return steps

    def rewritten(self, proof: Proof) -> Proof:
        claim = proof.goal.conclusion
        return proof if self.value(claim) is claim else hence(self.value(claim), proof, *self.equations(claim))

    def _define(self, letter: Term, definition: _Definition) -> None:
        """A letter that has this one inside it is no longer in normal form, so its equation is solved again."""
        stale = [self._solved.pop(other).proof for other in list(self._solved) if _occurs(letter, other)]
        stale, self.unsolved = [*stale, *self.unsolved], []
        self._solved[letter] = definition
        self._holes.setdefault(letter, unknown(f"letter {len(self._holes)}", "real", letter.shape))
        self._patterns.clear()
        self._values.clear()
        for proof in stale:
            self.add(proof)

    def _letters(self, difference: Term) -> Iterator[tuple[Term, Term]]:
        """The parts that occur only once in it, with their coefficients."""
        forms = self._forms
        if difference.shape:
            words = forms.words(difference).items()
            found = [(word[0][0], x) for word, x in words if len(word) == 1 and not word[0][1]]
        else:
            polynomial = forms.number(difference)
            rows = {forms.atoms[atom]: by_powers(polynomial, atom) for atom in sorted(atoms_in(polynomial))}
            found = [(atom, row[1]) for atom, row in rows.items() if len(row) == 2]
        for letter, weight in found:
            coefficient = forms.term(weight)
            rest = forms.of(difference - times(coefficient, letter))
            # A constant stays one: it is not written out as a norm, say.
            hides_arrays = letter.op == "var" and not letter.shape and any(part.shape for part in subterms(rest))
            is_alone = not _occurs(letter, rest) and not _occurs(letter, coefficient)
            is_eligible = letter.op in _LETTERS and (letter.op != "sum" or letter.has_functions)
            if is_eligible and letter.kind == "real" and is_alone and not hides_arrays:
                yield letter, coefficient

    def _rank(self, left: Term, letter: Term, coefficient: Term) -> tuple[bool, bool, int]:
        return letter is not self._forms.of(left), coefficient.op != "num", _LETTERS.index(letter.op)

    def _passes(self, term: Term) -> Iterator[tuple[Term, list[Term], Term]]:
        """For each round of rewriting: the term with holes, the letters that they stand for, and the result."""
        for _ in range(_MAX_PASSES if self._solved else 0):
            pattern, found = self._pattern(term)
            if not found:
                return
            letters = [letter for letter in self._solved if letter in found]
            term = substitute(pattern, {self._holes[letter]: self._solved[letter].value for letter in letters})
            yield pattern, letters, term

    def _pattern(self, term: Term) -> tuple[Term, frozenset[Term]]:
        if term not in self._patterns:
            if term.op in _LETTERS and term.kind == "real" and (letter := self._forms.of(term)) in self._solved:
                self._patterns[term] = self._holes[letter], frozenset([letter])
            else:
                parts = [] if term.op in BINDERS or term.op == "var" else list(map(self._pattern, term.args))
                found = frozenset[Term]().union(*(letters for _, letters in parts))
                self._patterns[term] = verbatim(term, [part for part, _ in parts]) if found else term, found
        return self._patterns[term]


def _occurs(part: Term, whole: Term) -> bool:
    return part in whole.free or any(other is part for other in subterms(whole))
