"""A goal's assumptions as relations between letters, psd weights and scalar facts."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

from ....spec.language.core.algebra import fold, ne
from ....spec.language.core.binders import fresh
from ....spec.language.core.entries import entry
from ....spec.language.core.terms import ONE, Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.deferred import Lazy
from ...toolkit.equations import Equation
from ...toolkit.library import is_available
from ...toolkit.scheduler import Context
from ...toolkit.sequents import assumed
from ...toolkit.signs import Positive
from ...toolkit.steps import follows, told
from .congruences import evident_squares
from .goal_parts import has_arrays, is_array_equation, is_form
from .laws import entries, semidefinite
from .laws.equality import moved, times, trace, transposed
from .squares import SquareSum, Weight, as_written, reasons_for, square_sum, weight_of
from .to_numbers import Reader
from .words import Matrix

_STEPS, _SLACK = 50, 4
_MAX_PRODUCTS = 8


class Setting(Reader):
    """A reader that has taken in what the assumptions say of arrays."""

    def __init__(self, goal: Goal, context: Context) -> None:
        super().__init__(goal, context)
        self.weights: list[Weight] = []
        self.equations = [fact for fact in goal.assumptions if is_array_equation(fact)]
        self.parts = sorted(subterms(*goal.terms), key=lambda part: part.size)
        self._unweighed: list[Term] = []
        for fact in goal.assumptions:
            if not has_arrays(fact):
                self.scalars.learn(fact, partial(assumed, fact))
        for variable in goal.variables:  # the first letters are the last to be eliminated
            if variable.shape and variable.kind != "bool" and variable not in self.definitions:
                self.read(variable)
        for part in self.parts:
            self._take_in(part)
        self.settle()

    def _take_in(self, part: Term) -> None:
        if part in self.equations:
            self.relate(part.args[0], part.args[1], lambda: Equation(part.args[0], part.args[1], assumed(part)))
        elif part.op in ("psd", "pd") and part in self.goal.assumptions:
            term, regular = part.args[0], self.regularity(part.args[0])
            known = Lazy(lambda: semidefinite.stated(assumed(part))._replace(regular=regular() if regular else None))
            self.relate(term, transposed(term), lambda: semidefinite.symmetry(known()))
            self.weights.append(weight_of(self, term, known, regular is not None))
            if term.op == "var" and part.op == "pd":
                self._take_inverse(term)
        elif part.op in ("inv", "det"):
            self._take_inverse(part.args[0])
        elif part.op == "diag":
            place, vector = fresh("i", "int"), part.args[0]
            for strict in (True, False):
                value = entry(vector, place)
                signs = self.goal.showing(fold("all", place, 0, vector.shape[0], value > 0 if strict else value >= 0))
                if (proof := self.context.prove(signs, 0.3, without=("matrices",))) is not None:
                    self.weights.append(
                        weight_of(self, part, partial(entries.diagonal, vector, proof, strict=strict), strict)
                    )
                    break

    def _take_inverse(self, term: Term) -> None:
        if term not in self._unweighed and (regular := self.regularity(term)) is not None:
            self.settle()
            self.inverse(term, regular)
            if not self.weigh_inverse(term, self.evidently_psd(term)):
                self._unweighed.append(term)

    def weigh_inverse(self, term: Term, total: SquareSum | None) -> bool:
        """Record that the inverse of `term` is pd, if squares show that `term` is psd."""
        _, inverse, regular = self.inverses[term]
        if total is not None and not any(weight.matrix.key == inverse.matrix.key for weight in self.weights):
            reasons = (*reasons_for(total.squares), f"`inv({term})` is pd, as the inverse of a psd matrix.")
            why = Lazy(lambda: semidefinite.inverted(as_written(self, term, total), regular()))
            self.weights.append(weight_of(self, make("inv", term), why, True, reasons))
        return total is not None

    def unweighed_inverses(self) -> Iterator[Term]:
        """Symmetric invertible terms that are not evidently psd, each once."""
        while self._unweighed:
            if self.is_symmetric(self.matrix(term := self._unweighed.pop(0))):
                yield term

    def settle(self) -> None:
        self.rewriter.complete(_STEPS, _SLACK)

    def evidently_psd(self, term: Term) -> SquareSum | None:
        squares = evident_squares(self, self.weights, term)
        return None if squares is None else square_sum(self, self.matrix(term), squares)

    def read_scalar_assumptions(self) -> None:
        """Give every form a value, the simplest first, and translate the assumptions that mention them."""
        numbers = (trace(part) if part.shape == (ONE, ONE) and part.kind != "bool" else part for part in self.parts)
        for part in filter(is_form, numbers):
            self.formula(part)
            if (total := self.evidently_psd(part)) is not None:
                self.learn(part >= 0, partial(self._is_nonnegative, part, total))
            self.settle()
        for fact in self.goal.assumptions:
            if fact not in self.equations and fact.op not in ("psd", "pd"):
                self.learn(fact, partial(assumed, fact))
        for vector in self.goal.variables:
            if len(vector.shape) == 1 and vector.kind != "bool":
                place = fresh("i", "int")
                some = fold("any", place, 0, vector.shape[0], ne(entry(vector, place), 0))
                if some in self.goal.assumptions:
                    self.learn(times(vector, vector) > 0, partial(entries.nonzero_entry, vector, assumed(some)))
        self.settle()

    def _is_nonnegative(self, form: Term, total: SquareSum) -> Proof:
        return as_written(self, form, total).proof

    def products(self) -> list[Weight]:
        """Products of psd matrices that commute, which are psd because they share their eigenvectors."""
        found: list[Weight] = []
        seen = {weight.matrix.key for weight in self.weights}
        groups = [group for count in (2, 3) for group in combinations(self.weights, count)]
        for group in sorted(groups, key=lambda group: -min(2, sum(len(w.matrix.terms) > 1 for w in group))):
            product: Weight | None = group[0] if len(found) < _MAX_PRODUCTS else None
            for weight in group[1:]:
                product = product and self._product(product, weight)
            if product is not None and product.matrix.key not in seen and any(product.matrix.terms):
                seen.add(product.matrix.key)
                found.append(product)
        return found

    def _product(self, first: Weight, second: Weight) -> Weight | None:
        if (length := first.matrix.rows) is not second.matrix.rows or not is_available("commuting-psd-product"):
            return None
        rules, scalars, product = self.rules, self.scalars, first.matrix @ second.matrix
        if (commute := rules.equality(product, second.matrix @ first.matrix)) is None or not scalars.holds(length >= 1):
            return None

        def why() -> Positive:
            a, b, reduction = first.why(), second.why(), rules.reduction(product)
            swapped = scalars.equation(times(a.term, b.term), times(b.term, a.term), commute())
            known = semidefinite.commuting_product(a, b, swapped, scalars.proof(length >= 1))
            return moved(known, scalars.equation(known.term, reduction.after, reduction))

        text = times(*(self.alphabet.term(weight.matrix) for weight in (first, second)))
        reasons = (*first.reasons, *second.reasons, f"`{text}` is psd, as a product of psd matrices that commute.")
        return Weight(rules.reduce(product), Lazy(why), False, reasons)

    def proof(self, method: str, steps: Sequence[str], *premises: Proof) -> Proof:
        """The goal, as a routine consequence of the premises."""
        return told(follows(self.goal, *premises), method, *dict.fromkeys(steps))

    @property
    def relations_text(self) -> str:
        """What the normal form may use, as the end of a sentence."""
        used = [f"`{fact}`" for fact in self.equations]
        used += ["symmetry"] * any(fact.op in ("psd", "pd") for fact in self.goal.assumptions)
        used += ["`inv(M) @ M == M @ inv(M) == eye`"] * ("inv" in self.goal.operators)
        return f", using {' and '.join(used)}" if used else ""

    def symmetrised(self, matrix: Matrix) -> Matrix:
        return matrix + self.transpose(matrix)
