"""A random term as an affine pattern in parts that linearity cannot take apart."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from ....spec.language.core.algebra import add, fold, mul, substitute
from ....spec.language.core.binders import fresh
from ....spec.language.core.functions import filled, times
from ....spec.language.core.terms import ONE, Term, make
from ...kernel.normal_form import NormalForms
from ...kernel.polynomials import Polynomial
from ...kernel.words import Word, flipped, is_column, word_term
from ...toolkit.unknowns import unknown

Moves = Callable[[Term], bool]


class Linear(NamedTuple):
    """With each part in its hole, the pattern has the term's normal form."""

    pattern: Term
    parts: dict[Term, Term]  # by their holes


class Presentation:
    """`moves` tells the atoms that are not constant. Unless `is_fine`, sums and products of vectors stay whole."""

    def __init__(self, forms: NormalForms, moves: Moves, *, is_fine: bool = True) -> None:
        self._forms, self._moves, self._is_fine = forms, moves, is_fine
        self._holes: dict[Term, Term] = {}

    def of(self, term: Term) -> Linear:
        forms = self._forms
        if not term.shape:
            pattern = add(*(weight * self._product(atoms) for atoms, weight in self._split(forms.number(term))))
        else:
            words = forms.words(term).items()
            parts = [_scaled(c, self._term(word, atoms, term)) for word, x in words for atoms, c in self._split(x)]
            pattern = make("add", *parts) if parts[1:] else parts[0] if parts else filled(term.shape)
        return Linear(pattern, {hole: part for part, hole in self._holes.items()})

    def _term(self, word: Word, atoms: Sequence[Term], like: Term) -> Term:
        moving = [place for place, (letter, _) in enumerate(word) if self._moves(letter)]
        if not moving:
            return _scaled(self._product(atoms), word_term(word) if word else make("eye", like.shape[0]))
        form = self._linear_form(atoms[0]) if len(atoms) == 1 and self._is_fine else None
        if form is None or moving[1:] or len(word[moving[0]][0].shape) > 1:
            return self._word(word, mul(*atoms))
        (place,), (vector, is_row) = moving, word[moving[0]]  # `(u @ x)*y` is `outer(y, x) @ u`
        image = make("matmul", self._word(((vector, False), form[0]), ONE), word_term(form[1:]))
        return word_term((*word[:place], (image, is_row), *word[place + 1 :]))

    def _linear_form(self, atom: Term) -> Word | None:
        """The letters of `x @ u`, with the one that moves first."""
        word = self._letters(atom) if atom.op == "matmul" else ()
        ways = (way for way in (word, _turned(word)) if way and self._moves(way[0][0]))
        return next((way for way in ways if not any(self._moves(letter) for letter, _ in way[1:])), None)

    def _split(self, polynomial: Polynomial) -> list[tuple[list[Term], Term]]:
        """Each product of moving atoms, with its coefficient."""
        forms, parts = self._forms, dict[tuple[int, ...], Polynomial]()
        for monomial, weight in polynomial.items():
            moving = tuple(atom for atom in monomial if self._moves(forms.atoms[atom]))
            parts.setdefault(moving, {})[tuple(atom for atom in monomial if atom not in moving)] = weight
        return [([forms.atoms[atom] for atom in moving], forms.term(weight)) for moving, weight in parts.items()]

    def _hole(self, part: Term) -> Term:
        return self._holes.setdefault(part, unknown(f"leaf {len(self._holes)}", "real", part.shape))

    def _product(self, atoms: Sequence[Term]) -> Term:
        if not atoms:
            return ONE
        total = next((x for x in atoms if x.op == "sum" and not any(map(self._moves, x.args[1:3]))), None)
        if total is not None and self._is_fine:
            others, index = list(atoms), fresh("i", "int")
            others.remove(total)
            own, start, stop, body, _ = total.args
            return self._hole(fold("sum", index, start, stop, mul(substitute(body, {own: index}), *others)))
        forms = [atom for atom in atoms if atom.op in ("matmul", "trace")]
        factor = self._power_product([atom for atom in atoms if atom not in forms])
        found = self._of_forms(forms, factor) if forms and self._is_fine else None
        return self._hole(self._power_product(atoms)) if found is None else found

    def _power_product(self, atoms: Sequence[Term]) -> Term:
        return self._forms.of(mul(*atoms))

    def _of_forms(self, forms: Sequence[Term], factor: Term) -> Term | None:
        if forms[0].op == "trace":
            (word,) = self._forms.words(forms[0].args[0])
            return None if forms[1:] or not word else make("trace", self._word(word, factor))
        words = list(map(self._letters, forms))
        marks = [[self._moves(letter) for letter, _ in word] for word in words]
        if len(words) == 1 and not (marks[0][0] and marks[0][-1]):
            return self._word(words[0], factor)
        if len(words) == 1 and not any(marks[0][1:-1]):  # `x @ A @ y` is the trace of `A @ outer(y, x)`
            return make("trace", self._word(words[0][1:] + words[0][:1], factor))
        pair = list(filter(None, map(self._linear_form, forms)))
        if len(pair) == len(forms) == 2:
            first, second = _turned(pair[0]), pair[1]
            matrix = self._word((first[-1], second[0]), factor)
            return make("matmul", make("matmul", word_term(first[:-1]), matrix), word_term(second[1:]))
        return None

    def _letters(self, form: Term) -> Word:
        (left,), (right,) = (self._forms.words(side) for side in form.args)
        return _turned(left) + right

    def _word(self, word: Word, factor: Term) -> Term:
        """With a hole for the stretch from its first moving letter to its last, times the moving factor."""
        moving = [place for place, (letter, _) in enumerate(word) if self._moves(letter)]
        core = word[moving[0] : moving[-1] + 1]
        is_row = len(word_term(core).shape) == 1 and len(core[0][0].shape) == 1 and not is_column(core[0])
        if len(word_term(core).shape) == 1:
            part, is_turned = word_term(_turned(core) if is_row else core), is_row
        else:
            options = [(word_term(core), False), (word_term(_turned(core)), True)]
            part, is_turned = min(options, key=lambda option: (option[0].op == "transpose", hash(option[0]), option[1]))
        hole = self._hole(_scaled(factor, part))
        return word_term((*word[: moving[0]], (hole, is_turned), *word[moving[-1] + 1 :]))


def _turned(word: Word) -> Word:
    return next(iter(flipped({word: {}})))


def _scaled(factor: Term, array: Term) -> Term:
    return array if factor is ONE else times(factor, array)
