"""From the claim language to polynomials in letters, and from closed words back to scalar terms."""

from collections import Counter
from functools import reduce
from operator import add, mul

from ....spec.language.core.algebra import build, linear_parts, ne, rebuild, rewrite
from ....spec.language.core.terms import BINDERS, ONE, Term, make, subterms
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...toolkit.polynomials import is_whole_power
from ...toolkit.scheduler import Context
from .coefficients import NOUGHT, UNIT, Ratio, Scalars, constant
from .rewriting import Rewriter
from .words import Alphabet, Matrix, Terms, identity, rank


def has_arrays(term: Term) -> bool:
    return any(part.shape or part.op in BINDERS for part in subterms(term))


def is_form(term: Term) -> bool:
    """Whether the term is a number that depends linearly on an array."""
    return term.op in ("matmul", "trace", "index") and not term.shape and term.kind != "bool"


class Reader:
    """Each translation equals its term wherever the goal's assumptions hold."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.scalars, self.alphabet = Scalars(goal, context), Alphabet()
        self.rewriter = Rewriter(self.alphabet, self.scalars, opens_forms="trace" in goal.operators)
        self.inverses: dict[Term, tuple[Matrix, Matrix]] = {}  # an invertible term: it, and its inverse
        self.determinants: dict[Term, Term] = {}  # a matrix term: the variable for its determinant
        self.named: dict[str, Ratio] = {}  # words whose traces have become scalar atoms
        self.definitions = _definitions(goal)
        self._whole = _free_sums(goal, self.definitions)
        self._matrices: dict[Term, Matrix] = {}
        self._formulas: dict[Term, Term] = {}
        self._ones = {ONE: identity(ONE)}
        self._axes: dict[tuple[Term, Term], Matrix] = {}

    def transpose(self, matrix: Matrix) -> Matrix:
        return self.alphabet.transpose(matrix)

    def is_zero(self, matrix: Matrix) -> bool:
        return not self.rewriter.reduce(matrix).terms

    def is_symmetric(self, matrix: Matrix) -> bool:
        return matrix.rows is matrix.columns and self.is_zero(matrix - self.transpose(matrix))

    def text(self, matrix: Matrix) -> str:
        return self.alphabet.text(matrix, self.scalars.term)

    def is_invertible(self, term: Term) -> bool:
        determinant = make("det", term)
        signs = (ne(determinant, 0), determinant > 0, determinant < 0, make("pd", term))
        return any(fact in self.goal.assumptions for fact in signs)

    def matrix(self, term: Term) -> Matrix:
        """An array, or a form as a square matrix whose trace it is. Vectors are columns."""
        if term not in self._matrices:
            self.context.check()
            self._matrices[term] = self._matrix(term)
        return self._matrices[term]

    def _matrix(self, term: Term) -> Matrix:
        args = term.args
        match term.op:
            case "var" if term in self.definitions:
                return self.matrix(self.definitions[term])
            case "add" if term not in self._whole:
                return reduce(add, map(self.matrix, args))
            case "scale":
                return self.matrix(args[1]) * self.scalar(args[0])
            case "transpose" if len(term.shape) == 2:
                return self.transpose(self.matrix(args[0]))
            case "eye":
                return identity(rewrite(args[0]))
            case "outer":
                return self.matrix(args[0]) @ self.transpose(self.matrix(args[1]))
            case "matmul":
                left, right = map(self.matrix, args)
                if len(args[0].shape) == 2:
                    return left @ right
                return self.transpose(right) @ left if term.shape else self.transpose(left) @ right
            case "trace":
                return self.matrix(args[0])
            case "index":
                return self._entry(term)
            case "inv" if self.is_invertible(args[0]):
                return self.inverse(args[0])
            case "array" if (filled := self._filled(term)) is not None:
                return filled
            case "vector" if all(length is ONE for length in term.shape):
                return self.matrix(args[0]) if args[0].shape else identity(ONE) * self.scalar(args[0])
        return self.letter(term)

    def _filled(self, term: Term) -> Matrix | None:
        """An array whose entries are all one number, in terms of vectors of ones."""
        value = term
        while value.op == "array" and value.args[0] not in value.args[3].free:
            value = value.args[3]
        lengths = [rewrite(length) for length in term.shape]
        if value.shape or value.kind == "bool" or not all(self.scalars.holds(length >= 1) for length in lengths):
            return None
        for length in (length for length in lengths if length not in self._ones):
            ones = self._ones[length] = self.alphabet.add(f"[1 for i in range({length})]", length, ONE, is_vector=True)
            self.rewriter.assume(self.transpose(ones) @ ones - identity(ONE) * self.scalar(length))
        rows, columns = (self._ones[length] for length in (*lengths, ONE)[:2])
        return rows @ self.transpose(columns) * self.scalar(value)

    def letter(self, term: Term) -> Matrix:
        """A new letter, about which nothing is known but its symmetry."""
        rows, columns, *_ = *map(rewrite, term.shape), ONE, ONE
        flipped = make("transpose", term) if len(term.shape) == 2 else term
        signs = [make("psd", term), make("pd", term), make("eq", term, flipped), make("eq", flipped, term)]
        symmetric = rows is columns and (
            rows is ONE or term.op == "diag" or any(fact in self.goal.assumptions for fact in signs)
        )
        text = f"({term})" if term.op in ("add", "ite") else repr(term)
        return self.alphabet.add(text, rows, columns, symmetric=symmetric, is_vector=len(term.shape) == 1)

    def inverse(self, term: Term) -> Matrix:
        """The inverse of a term that is known to have one."""
        if term not in self.inverses:
            matrix = self.matrix(term)
            self.inverses[term] = matrix, self._invert(term, matrix)
        return self.inverses[term][1]

    def _invert(self, term: Term, matrix: Matrix) -> Matrix:
        for other, inverse in self.inverses.values():
            if other.rows is matrix.rows and self.is_zero(matrix - other):
                return inverse
            if other.rows is matrix.rows and self.is_zero(matrix - inverse):
                return other
        if matrix.is_number:
            value = self.value(matrix)
            self.scalars.learn(ne(self.scalars.term(value), 0))
            if (reciprocal := self.scalars.reciprocal(value)) is not None:
                return identity(ONE) * reciprocal
        inverse = self.alphabet.add(f"inv({term})", matrix.rows, matrix.rows, symmetric=self.is_symmetric(matrix))
        self.rewriter.assume(inverse @ matrix - identity(matrix.rows))
        self.rewriter.assume(matrix @ inverse - identity(matrix.rows))
        return inverse

    def _entry(self, term: Term) -> Matrix:
        """An entry is a product with coordinate vectors."""
        array, *places = term.args
        axes = []
        for place, length in zip(places, map(rewrite, array.shape), strict=True):
            position = self.formula(place)
            if not (self.scalars.holds(position >= 0) and self.scalars.holds(position < length)):
                return self.letter(term)
            if (place, length) not in self._axes:
                axis = identity(ONE)
                if length is not ONE:
                    axis = self.alphabet.add(f"eye({length})[{place}]", length, ONE, is_vector=True)
                    self.rewriter.assume(self.transpose(axis) @ axis - identity(ONE))
                self._axes[place, length] = axis
            axes.append(self._axes[place, length])
        row = self.transpose(axes[0]) @ self.matrix(array)
        return row if len(axes) == 1 else row @ axes[1]

    def value(self, matrix: Matrix) -> Ratio:
        """The trace, with an atom for each word in it."""
        return self.total(self.rewriter.trace(matrix))

    def total(self, traces: Terms) -> Ratio:
        return reduce(add, (traces[word] * self._trace_of(word) for word in sorted(traces, key=rank)), NOUGHT)

    def _trace_of(self, word: str) -> Ratio:
        pieces = self.alphabet.pieces(word) if self.alphabet.is_closed(word) else [word] * bool(word)
        if len(pieces) != 1:
            return reduce(mul, (self.value(self.alphabet.matrix(piece)) for piece in pieces), UNIT)
        if word not in self.named:
            closed, text = self.alphabet.is_closed(word), self.alphabet.spell(word)
            is_product = closed and self.alphabet.letters[word[0]].is_vector
            self.named[word] = self.scalars.atom(self.scalars.name(f"({text})" if is_product else f"trace({text})"))
            if closed:
                self.rewriter.assume(self.alphabet.matrix(word) - identity(ONE) * self.named[word])
        return self.named[word]

    def scalar(self, term: Term) -> Ratio:
        args = term.args
        if term in self.definitions:
            return self.scalar(self.definitions[term])
        if term.op == "num":
            return constant(term.data)
        if term.op in ("add", "mul"):
            return reduce(add if term.op == "add" else mul, map(self.scalar, args))
        if is_form(term):
            return self.value(self.matrix(term))
        if term.op == "div" and (reciprocal := self._reciprocal(args[1])) is not None:
            return self.scalar(args[0]) * reciprocal
        if is_whole_power(term):
            base, power = args[0], int(args[1].data)
            if base.op == "sqrt" and power % 2 == 0 and (base.args[0] >= 0) in self.goal.assumptions:
                base, power = base.args[0], power // 2
            factor = self.scalar(base) if power >= 0 else self._reciprocal(base)
            if factor is not None:
                return reduce(mul, [factor] * abs(power), UNIT)
        return self.scalars.atom(self.formula(term))

    def _reciprocal(self, term: Term) -> Ratio | None:
        for fact in self.goal.assumptions:
            if fact in (ne(term, 0), term > 0, term < 0):
                self.scalars.learn(self.formula(fact))
        return self.scalars.reciprocal(self.scalar(term))

    def formula(self, term: Term) -> Term:
        """A number or truth value, with variables in place of all that involves arrays."""
        if term not in self._formulas:
            self._formulas[term] = self._formula(term)
        return self._formulas[term]

    def _formula(self, term: Term) -> Term:
        if is_form(term):
            return self.scalars.term(self.scalar(term))
        if term.op == "det":
            return self.determinant(term.args[0])
        if term.op == "eq" and term.args[0].shape and term.args[0].kind != "bool":
            gap = self.matrix(term.args[0]) - self.matrix(term.args[1])
            return build("eq", self.scalars.term(self.value(self.transpose(gap) @ gap)), 0)
        if term.op in BINDERS or any(arg.shape for arg in term.args):
            return self.scalars.name(repr(term), term.kind)
        if is_whole_power(term) and term.args[0].op == "sqrt":
            return self.scalars.term(self.scalar(term)) if self._is_even_root(term) else self._rebuilt(term)
        return self._rebuilt(term)

    def _is_even_root(self, term: Term) -> bool:
        root, power = term.args
        return bool(power.data > 0 and power.data % 2 == 0 and (root.args[0] >= 0) in self.goal.assumptions)

    def _rebuilt(self, term: Term) -> Term:
        if term.shape:
            raise TooLarge
        return rebuild(term, [self.formula(arg) for arg in term.args])

    def determinant(self, term: Term) -> Term:
        if rewrite(term.shape[0]) is ONE:
            return self.scalars.term(self.value(self.matrix(term)))
        if term not in self.determinants:
            self.determinants[term] = self.scalars.name(f"det({term})")
        return self.determinants[term]


def _definitions(goal: Goal) -> dict[Term, Term]:
    """Variables that assumed equations give in terms of the others, with no cycle."""
    found: dict[Term, Term] = {}

    def depends(term: Term, variable: Term) -> bool:
        return variable in term.free or any(depends(found[x], variable) for x in term.free if x in found)

    for fact in goal.assumptions:
        if fact.op != "eq" or fact.args[0].kind == "bool":
            continue
        left, right = fact.args
        options = [(left, right), (right, left)]
        if not left.shape:
            parts = {} if has_arrays(fact) else linear_parts(left - right)
            options = [(x, x - (left - right) / factor) for x, factor in parts.items() if x.kind == "real"]
        for variable, value in options:
            if variable.op == "var" and variable not in found and not depends(value, variable):
                found[variable] = value
                break
    return found


def _free_sums(goal: Goal, definitions: dict[Term, Term]) -> set[Term]:
    """Sums such as `x - y` where `x` occurs nowhere else: one letter does as well as two."""
    parts = list(subterms(*goal.terms, into_binders=True))
    uses = Counter(arg for part in parts for arg in part.args)
    return {
        part
        for part in parts
        if part.op == "add"
        and part.shape
        and any(arg.op == "var" and uses[arg] == 1 and arg not in definitions for arg in part.args)
        and all(arg.op == "var" or (arg.op == "scale" and arg.args[1].op == "var") for arg in part.args)
    }
