"""From arrays of the claim language to polynomials in letters."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import permutations
from operator import add
from typing import NamedTuple

from ....spec.language.core.algebra import eq, ne, rewrite
from ....spec.language.core.binders import verbatim
from ....spec.language.core.terms import ONE, ZERO, Term, make
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation, unchanged
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed, hence
from ...toolkit.steps import axiom
from .coefficients import Ratio
from .goal_parts import definitions_in, free_sums, has_arrays
from .laws import entries, inverses, semidefinite
from .laws.equality import equal, mapped, times, trace, transported, transposed
from .rewriting import Rewriter
from .rules import Rules
from .scalars import Scalars
from .words import POINT, Alphabet, Matrix, Why, identity


class Reading(NamedTuple):
    """`why` shows that an array equals the matrix, or that a number equals its trace."""

    matrix: Matrix
    why: Why


class Value(NamedTuple):
    """`why` shows that some number equals the ratio."""

    ratio: Ratio
    why: Why


class Formula(NamedTuple):
    """`why` shows that some number or truth value equals the term, in which all that involves arrays is an atom."""

    term: Term
    why: Why


class Inverse(NamedTuple):
    """The readings of an invertible term and of its inverse."""

    own: Reading
    other: Reading
    regular: Callable[[], Proof]


class ArrayReader(ABC):
    """Each translation equals its term wherever the goal's assumptions hold, and can prove it."""

    def __init__(self, goal: Goal, context: Context) -> None:
        self.goal, self.context = goal, context
        self.scalars = Scalars(goal, context)
        self.alphabet = Alphabet(self.scalars)
        self.rewriter = Rewriter(Rules(self.alphabet, {}, opens_forms="trace" in goal.operators))
        self.inverses: dict[Term, Inverse] = {}
        self.definitions = definitions_in(goal)
        self._whole = free_sums(goal, self.definitions)
        self._readings: dict[Term, Reading] = {}

    @abstractmethod
    def number(self, term: Term) -> Value:
        """A number inside an array, which may in turn be made of arrays."""

    @abstractmethod
    def formula(self, term: Term) -> Formula:
        """A number or a truth value, with an atom for each part that involves arrays."""

    @property
    def rules(self) -> Rules:
        return self.rewriter.rules

    def transpose(self, matrix: Matrix) -> Matrix:
        return self.alphabet.transpose(matrix)

    def is_zero(self, matrix: Matrix) -> bool:
        return not self.rules.reduce(matrix).terms

    def is_symmetric(self, matrix: Matrix) -> bool:
        return matrix.rows is matrix.columns and self.is_zero(matrix - self.transpose(matrix))

    def equality(self, left: Term, right: Term) -> Why | None:
        """That two arrays are equal, if their normal forms are."""
        one, other = self.read(left), self.read(right)
        if one.matrix.rows is not other.matrix.rows or (same := self.rules.equality(one.matrix, other.matrix)) is None:
            return None
        return Lazy(lambda: self.scalars.equation(left, right, one.why(), same(), (-1, other.why())))

    def relate(self, left: Term, right: Term, why: Why) -> None:
        """Take in that two arrays are equal."""
        one, other = self.read(left), self.read(right)

        def read() -> Equation:
            return self.scalars.equation(one.why().after, other.why().after, (-1, one.why()), why(), other.why())

        self.rewriter.assume(one.matrix - other.matrix, read)

    def regularity(self, term: Term) -> Callable[[], Proof] | None:
        """That a determinant is not zero, if that is assumed."""
        determinant = make("det", term)
        if make("pd", term) in self.goal.assumptions:
            return lambda: hence(ne(determinant, 0), assumed(make("pd", term)), axiom("definite", term))
        for sign in (ne(determinant, 0), determinant > 0, determinant < 0):
            if sign in self.goal.assumptions:
                return partial(hence, ne(determinant, 0), assumed(sign))
        return None

    def matrix(self, term: Term) -> Matrix:
        return self.read(term).matrix

    def read(self, term: Term) -> Reading:
        """An array, or a form as a square matrix whose trace it is. Vectors are columns."""
        if term not in self._readings:
            self.context.check()
            self._readings[term] = self._read(term)
        return self._readings[term]

    def _read(self, term: Term) -> Reading:
        args = term.args
        match term.op:
            case "var" if term.shape and term in self.definitions:
                return self._via(self.definitions[term].after, lambda: self.definitions[term])
            case "scale":
                factor, array = self.number(args[0]), self.read(args[1])
                return self._by_parts(term, array.matrix * factor.ratio, [factor.why, array.why])
            case "eye":
                return self._by_parts(term, identity(rewrite(args[0])), [partial(unchanged, args[0])])
            case "add" | "transpose" | "outer" | "matmul" | "trace" if term not in self._whole:
                parts = [self.read(arg) for arg in args]
                return self._by_parts(term, self._applied(term, [x.matrix for x in parts]), [x.why for x in parts])
            case "index" if (product := self._entry(term)) is not None:
                return product
            case "inv" if (regular := self.regularity(args[0])) is not None:
                return self.inverse(args[0], regular).other
            case "array" | "vector" if (filled := self._filled(term)) is not None:
                return self._via(filled, partial(entries.entrywise, term, filled))
        return self._letter(term, self._symmetry(term))

    def _applied(self, term: Term, parts: Sequence[Matrix]) -> Matrix:
        match term.op:
            case "transpose":
                return self.transpose(parts[0])
            case "outer":
                return parts[0] @ self.transpose(parts[1])
            case "matmul" if len(term.args[0].shape) == 2:
                return parts[0] @ parts[1]
            case "matmul":
                return self.transpose(parts[1]) @ parts[0] if term.shape else self.transpose(parts[0]) @ parts[1]
        return reduce(add, parts)

    def _by_parts(self, term: Term, matrix: Matrix, parts: Sequence[Why]) -> Reading:
        def why() -> Equation:
            return self.by_arguments(
                term, self.alphabet.term(matrix) if term.shape else trace(self.alphabet.term(matrix)), parts
            )

        return Reading(matrix, Lazy(why))

    def by_arguments(self, term: Term, result: Term, parts: Sequence[Why]) -> Equation:
        """A term equals the result, as the normal forms show once its arguments are replaced."""
        forms = self.context.forms
        if forms.of(term) is forms.of(result):
            return self.scalars.equation(term, result)
        return self.scalars.equation(
            term, result, mapped(lambda *args: verbatim(term, args), *(why() for why in parts))
        )

    def _via(self, other: Term, why: Why) -> Reading:
        """The reading of a term that `why` shows to equal another."""
        reading = self.read(other)
        return Reading(reading.matrix, Lazy(lambda: self.chained(why(), reading.why())))

    def chained(self, *equations: Equation) -> Equation:
        return self.scalars.equation(equations[0].before, equations[-1].after, *equations)

    def _letter(self, term: Term, symmetry: Why | None = None) -> Reading:
        rows, columns, *_ = *map(rewrite, term.shape), POINT, POINT
        return Reading(self.alphabet.add(term, rows, columns, symmetry), partial(unchanged, term))

    def _symmetry(self, term: Term) -> Why | None:
        if len(term.shape) < 2 or rewrite(term.shape[0]) is not rewrite(term.shape[1]):
            return None
        flipped = transposed(term)
        for fact in self.goal.assumptions:
            if fact.op in ("psd", "pd") and fact.args[0] is term:
                return lambda: semidefinite.symmetry(semidefinite.stated(assumed(fact)))
            if fact.op == "eq" and set(fact.args) == {term, flipped}:
                return lambda: equal(term, flipped, assumed(fact))
        return partial(entries.entrywise, term, flipped) if term.op == "diag" or term.shape[0] is ONE else None

    def _filled(self, term: Term) -> Term | None:
        """An array whose entries are all one number, in terms of vectors of ones."""
        value = term
        while (
            (value.op == "array" and value.args[0] not in value.args[3].free)
            or value.op == "vector"
            and len(value.args) == 1
        ):
            value = value.args[3 if value.op == "array" else 0]
        lengths = [rewrite(length) for length in term.shape]
        if value.shape or value.kind == "bool" or not all(self.scalars.holds(length >= 0) for length in lengths):
            return None
        if lengths == [ONE, ONE]:
            return make("scale", value, make("eye", ONE))
        vectors = [self._ones(length) for length in lengths]
        return make("scale", value, make("outer", *vectors) if vectors[1:] else vectors[0])

    def _ones(self, length: Term) -> Term:
        if length is ONE and (axis := self.axis(ZERO, ONE)) is not None:
            return axis
        vector = entries.ones(length)
        if vector not in self._readings:
            self._readings[vector] = self._letter(vector)
            square, count = times(vector, vector), self.number(length)
            counted = partial(entries.by_counting, square, length)
            zero = self.matrix(square) - identity(POINT) * count.ratio
            self.rewriter.assume(zero, lambda: self.chained(counted(self.scalars.proof(length >= 0)), count.why()))
        return vector

    def axis(self, place: Term, length: Term) -> Term | None:
        """A coordinate vector, if the place is in range."""
        vector, bounds = entries.coordinate_vector(place, length), (place >= 0, place < length)
        if has_arrays(place) or not all(map(self.scalars.holds, bounds)):
            return None
        if vector not in self._readings:
            self._readings[vector] = self._letter(vector)
            zero = self.matrix(times(vector, vector)) - identity(POINT)
            self.rewriter.assume(zero, lambda: entries.unit_length(place, length, *map(self.scalars.proof, bounds)))
            if length is ONE:
                whole = make("outer", vector, vector), make("eye", ONE)
                self.relate(*whole, lambda: equal(*whole, axiom("fixed_size", eq(*whole))))
        return vector

    def _entry(self, term: Term) -> Reading | None:
        """An entry is a product with coordinate vectors."""
        array, *places = term.args
        pairs = list(zip(places, array.shape, strict=True))
        axes = [axis for pair in pairs if (axis := self.axis(*pair)) is not None]
        if len(axes) < len(places):
            return None
        bounds = [bound for place, length in pairs for bound in (place >= 0, place < length)]
        return self._via(
            times(array, *axes[::-1]), lambda: entries.entry_as_product(term, *map(self.scalars.proof, bounds))
        )

    def inverse(self, term: Term, regular: Callable[[], Proof]) -> Inverse:
        """The inverse of a term that is known to have one."""
        if term not in self.inverses:
            own, inverse, regular = self.read(term), make("inv", term), Lazy(regular)
            if (known := self._known_inverse(term, regular)) is None:
                symmetry = self.equality(term, transposed(term))
                known = self._letter(
                    inverse, symmetry and (lambda: inverses.symmetric_inverse(term, regular(), symmetry()))
                )
                self._readings[inverse], products = known, Lazy(lambda: inverses.inverse_products(term, regular()))
                if own.matrix.rows is ONE:
                    self._learn_one_by_one(term, regular)
                self.relate(times(inverse, term), inverses.eye_like(term), lambda: products()[0])
                self.relate(times(term, inverse), inverses.eye_like(term), lambda: products()[1])
            self._readings[inverse] = known
            self.inverses[term] = Inverse(own, known, regular)
        return self.inverses[term]

    def _known_inverse(self, term: Term, regular: Callable[[], Proof]) -> Reading | None:
        """Where the term equals an earlier invertible term, or the inverse of one."""
        for earlier, known in self.inverses.items():
            for side, (value, inverse) in enumerate(permutations([make("inv", earlier), earlier])):
                if (same := self.equality(term, value)) is not None:
                    return self._via(inverse, partial(self._same_inverse, same, regular, earlier, known, side))
        return None

    def _same_inverse(
        self, same: Why, regular: Callable[[], Proof], earlier: Term, known: Inverse, side: int
    ) -> Equation:
        unit = inverses.inverse_products(earlier, known.regular())[side]
        inverse = unit.before.args[1]
        product = self.chained(mapped(lambda x: times(x, inverse), same()), unit)
        return inverses.unique_inverse(same().before, regular(), inverse, product)

    def _learn_one_by_one(self, term: Term, regular: Callable[[], Proof]) -> None:
        value = self.formula(make("det", term))
        self.scalars.learn(ne(value.term, 0), lambda: transported(regular(), lambda x: ne(x, 0), value.why()))
