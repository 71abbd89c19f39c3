"""From closed words back to numbers: scalars as rational functions of atoms, and formulas about those atoms."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from operator import add, mul

from ....spec.language.core import algebra
from ....spec.language.core.algebra import eq, ne, rebuild
from ....spec.language.core.binders import verbatim
from ....spec.language.core.sorts import is_well_formed
from ....spec.language.core.terms import ONE, Term, make
from ...kernel.errors import TooLarge
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation, unchanged
from ...toolkit.polynomials import is_whole_power
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed, hence
from ...toolkit.steps import axiom
from .coefficients import NOUGHT, UNIT, Ratio
from .goal_parts import is_array_equation, is_form
from .laws import inverses, semidefinite
from .laws.equality import equal, mapped, plus, times, trace, transposed
from .rules import Traces
from .scalars import is_opaque
from .to_words import ArrayReader, Formula, Value
from .words import NUMBER_LENGTHS, Matrix, Why, identity, rank


class Reader(ArrayReader):
    """Reads numbers and formulas as well."""

    def __init__(self, goal: Goal, context: Context) -> None:
        super().__init__(goal, context)
        self.determinants: dict[Term, None] = {}  # the matrix terms whose determinants are atoms
        self.named: dict[str, Ratio] = {}  # words whose traces are atoms
        self._formulas: dict[Term, Formula] = {}

    def value(self, matrix: Matrix) -> Value:
        """The trace, with an atom for each word in it."""
        return self.total(self.rules.trace(matrix))

    def name_numbers(self, matrix: Matrix) -> None:
        """Give a value to each stretch of its normal form that is a number or is 1 by 1."""
        for word in self.rules.reduce(matrix).terms:
            for piece in (piece for length in NUMBER_LENGTHS for piece in self.alphabet.pieces(word, length)):
                self.value(self.alphabet.matrix(piece))

    def total(self, traces: Traces) -> Value:
        parts = [(traces.terms[word], self._trace_of(word)) for word in sorted(traces.terms, key=rank)]
        total = reduce(add, (factor * part.ratio for factor, part in parts), NOUGHT)

        def why() -> Equation:
            each = ((factor, part.why()) for factor, part in parts)
            return self.scalars.equation(traces.why().before, self.scalars.term(total), traces.why(), *each)

        return Value(total, Lazy(why))

    def _trace_of(self, word: str) -> Value:
        alphabet = self.alphabet
        if not word:
            return Value(UNIT, partial(unchanged, ONE))
        term, matrix = alphabet.word_term(word), alphabet.matrix(word)
        if matrix.rows in NUMBER_LENGTHS and len(pieces := alphabet.pieces(word, matrix.rows)) > 1:
            values = [self.value(alphabet.matrix(piece)) for piece in pieces]
            product = reduce(mul, (value.ratio for value in values))

            def by_pieces() -> Equation:
                each = mapped(algebra.mul, *(value.why() for value in values))
                split = [inverses.trace_of_product(*map(alphabet.word_term, pieces))] if term.shape else []
                return self.scalars.equation(trace(term), self.scalars.term(product), *split, each)

            return Value(product, Lazy(by_pieces))
        if word not in self.named:
            self.named[word] = self.scalars.atom(trace(term))
            if matrix.rows in NUMBER_LENGTHS:
                why = partial(inverses.one_by_one if term.shape else unchanged, term)
                self.rewriter.assume(matrix - identity(matrix.rows) * self.named[word], why)
        return Value(self.named[word], partial(unchanged, trace(term)))

    def scalar(self, term: Term) -> Ratio:
        return self.number(term).ratio

    def number(self, term: Term) -> Value:
        args = term.args
        if term in self.definitions:
            return self._value_via(self.number(self.definitions[term].after), lambda: self.definitions[term])
        if is_form(term):
            return self._value_via(self.value(self.matrix(term)), self.read(term).why)
        if self.is_squared_root(term):
            return self._value_via(self.number(args[0].args[0] ** (args[1] / 2)), partial(self.without_root, term))
        if term.op in ("add", "mul"):
            parts = [self.number(arg) for arg in args]
            return self._by_values(term, reduce(add if term.op == "add" else mul, (x.ratio for x in parts)), parts)
        if term.op == "div" and (reciprocal := self._reciprocal(args[1])) is not None:
            top = self.number(args[0])
            return self._by_values(term, top.ratio * reciprocal[0], [top, reciprocal[1]])
        if is_whole_power(term):
            power = int(args[1].data)
            base = ((value := self.number(args[0])).ratio, value) if power >= 0 else self._reciprocal(args[0])
            if base is not None:
                return self._by_values(term, reduce(mul, [base[0]] * abs(power), UNIT), [base[1], self.number(args[1])])
        formula = self.formula(term)
        return Value(self.scalars.atom(formula.term), formula.why)

    def _by_values(self, term: Term, ratio: Ratio, parts: Sequence[Value]) -> Value:
        return Value(ratio, Lazy(lambda: self.by_arguments(term, self.scalars.term(ratio), [x.why for x in parts])))

    def _value_via(self, value: Value, why: Why) -> Value:
        return Value(value.ratio, Lazy(lambda: self.chained(why(), value.why())))

    def _reciprocal(self, term: Term) -> tuple[Ratio, Value] | None:
        """One over a term, and the term's own value."""
        for fact in self.goal.assumptions:
            if fact in (ne(term, 0), term > 0, term < 0):
                self.learn(fact, partial(assumed, fact))
        value = self.number(term)
        return None if (reciprocal := self.scalars.reciprocal(value.ratio)) is None else (reciprocal, value)

    def is_squared_root(self, term: Term) -> bool:
        """Whether it is an even power of a square root that is defined."""
        is_even = is_whole_power(term) and term.args[1].data % 2 == 0
        return is_even and term.args[0].op == "sqrt" and (term.args[0].args[0] >= 0) in self.goal.assumptions

    def without_root(self, term: Term) -> Equation:
        root, power = term.args
        square = equal(root * root, root.args[0], assumed(root.args[0] >= 0), axiom("operator_facts", root))
        powers = mapped(lambda x: x ** (power / 2), square)
        return self.scalars.equation(term, powers.after, powers)

    # Formulas

    def learn(self, fact: Term, why: Callable[[], Proof]) -> None:
        """Take in a fact about numbers."""
        formula = self.formula(fact)
        self.scalars.learn(formula.term, lambda: hence(formula.term, why(), formula.why().proof))

    def formula(self, term: Term) -> Formula:
        if term not in self._formulas:
            self._formulas[term] = self._formula(term)
        return self._formulas[term]

    def _formula(self, term: Term) -> Formula:
        if term.shape:
            raise TooLarge
        if is_form(term) or (self.is_squared_root(term) and term.args[1].data > 0):
            return self._as_formula(self.number(term))
        if term.op == "det" and term.args[0].shape[0] is ONE:
            value = self.number(make("trace", term.args[0]))
            return self._as_formula(self._value_via(value, partial(inverses.det_of_one_by_one, term.args[0])))
        if term.op == "det":
            self.determinants[term.args[0]] = None
        if is_array_equation(term):
            return self._by_distance(term)
        parts = [] if is_opaque(term) else [self.formula(arg) for arg in term.args]
        changed = [part.term for part in parts]
        if not parts or changed == list(term.args) or not is_well_formed(verbatim(term, changed)):
            return Formula(term, partial(unchanged, term))
        result = rebuild(term, changed)
        inside = Lazy(lambda: mapped(lambda *args: verbatim(term, args), *(part.why() for part in parts)))
        return Formula(result, Lazy(lambda: equal(term, result, inside().proof)))

    def _as_formula(self, value: Value) -> Formula:
        return Formula(self.scalars.term(value.ratio), value.why)

    def _by_distance(self, equation: Term) -> Formula:
        """Two arrays are equal where the sum of the squares of their differences is 0."""
        difference = plus(equation.args[0], -equation.args[1])
        distance = self.formula(trace(times(transposed(difference), difference)))
        result = eq(distance.term, 0)

        def why() -> Equation:
            return equal(
                equation,
                result,
                semidefinite.zero_distance(*equation.args),
                mapped(lambda x: eq(x, 0), distance.why()).proof,
            )

        return Formula(result, Lazy(why))
