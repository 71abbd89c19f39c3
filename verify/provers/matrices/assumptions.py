"""A goal's assumptions as relations between letters, psd weights and scalar facts."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from ....spec.language.core.algebra import fold, ne
from ....spec.language.core.binders import fresh
from ....spec.language.core.entries import entry
from ....spec.language.core.terms import Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap
from .congruences import evident_squares
from .squares import Square, Weight, plain, shows_psd, weights_of
from .to_words import Reader, has_arrays, is_form
from .words import Matrix

_STEPS, _SLACK = 50, 4
_MAX_PRODUCTS = 8


def is_array_equation(term: Term) -> bool:
    return term.op == "eq" and bool(term.args[0].shape) and term.args[0].kind != "bool"


class Setting(Reader):
    def __init__(self, goal: Goal, context: Context) -> None:
        super().__init__(goal, context)
        self.weights: list[Weight] = []
        self.equations = [fact for fact in goal.assumptions if is_array_equation(fact)]
        self.parts = sorted(subterms(*goal.terms), key=lambda part: part.size)
        self._unweighed: list[Term] = []
        for fact in goal.assumptions:
            if not has_arrays(fact):
                self.scalars.learn(fact)
        for variable in goal.variables:  # the first letters are the last to be eliminated
            if variable.shape and variable.kind != "bool" and variable not in self.definitions:
                self.matrix(variable)
        for part in self.parts:
            self._take_in(part)
        self.settle()

    def _take_in(self, part: Term) -> None:
        if part in self.equations:
            self.rewriter.assume(self.matrix(part.args[0]) - self.matrix(part.args[1]))
        elif part.op in ("psd", "pd") and part in self.goal.assumptions:
            term = part.args[0]
            matrix = self.matrix(term)
            self.rewriter.assume(matrix - self.transpose(matrix))
            self.weights.append(Weight(matrix, self.is_invertible(term)))
            if term.op == "var" and part.op == "pd":
                self._take_inverse(term)
        elif part.op in ("inv", "det") and self.is_invertible(part.args[0]):
            self._take_inverse(part.args[0])
        elif part.op == "diag":
            place, vector = fresh("i", "int"), part.args[0]
            for strict in (True, False):
                value = entry(vector, place)
                signs = self.goal.showing(fold("all", place, 0, vector.shape[0], value > 0 if strict else value >= 0))
                if (proof := self.context.prove(signs, 0.3, without=("matrices",))) is not None:
                    self.weights.append(Weight(self.matrix(part), strict, (), (proof,)))
                    break

    def _take_inverse(self, term: Term) -> None:
        if term not in self._unweighed:
            self.settle()
            self.inverse(term)
            if not self.weigh_inverse(term, self.evidently_psd(term)):
                self._unweighed.append(term)

    def weigh_inverse(self, term: Term, squares: Sequence[Square] | None) -> bool:
        """Record that the inverse of `term` is pd, if checked squares say that `term` is psd."""
        inverse = self.inverses[term][1]
        if squares is not None and not any(weight.matrix.key == inverse.key for weight in self.weights):
            below = weights_of(squares)
            reason = f"`inv({term})` is pd, as the inverse of a psd matrix."
            reasons = (*(text for weight in below for text in weight.reasons), reason)
            self.weights.append(Weight(inverse, True, reasons, tuple(p for weight in below for p in weight.premises)))
        return squares is not None

    def unweighed_inverses(self) -> Iterator[Term]:
        """Symmetric invertible terms that are not evidently psd, each once."""
        while self._unweighed:
            if self.is_symmetric(self.matrix(term := self._unweighed.pop(0))):
                yield term

    def settle(self) -> None:
        self.rewriter.complete(_STEPS, _SLACK)

    def evidently_psd(self, term: Term) -> list[Square] | None:
        squares = evident_squares(self, self.weights, term)
        return squares if squares is not None and shows_psd(self, self.matrix(term), squares) else None

    def read_scalar_assumptions(self) -> None:
        """Give every form a value, the simplest first, and translate the assumptions that mention them."""
        for part in filter(is_form, self.parts):
            value = self.formula(part)
            if self.evidently_psd(part) is not None:
                self.scalars.learn(value >= 0)
            self.settle()
        for fact in self.goal.assumptions:
            if fact not in self.equations and fact.op not in ("psd", "pd"):
                self.scalars.learn(self.formula(fact))
        for vector in self.goal.variables:
            if len(vector.shape) == 1 and vector.kind != "bool":
                place = fresh("i", "int")
                if fold("any", place, 0, vector.shape[0], ne(entry(vector, place), 0)) in self.goal.assumptions:
                    self.scalars.learn(self.formula(make("matmul", vector, vector)) > 0)
        self.settle()

    def products(self) -> list[Weight]:
        """Products of psd matrices that commute, which are psd because they share their eigenvectors."""

        def commute(a: Weight, b: Weight) -> bool:
            x, y = a.matrix, b.matrix
            return x.rows is y.rows and self.is_zero(x @ y - y @ x)

        found: list[Weight] = []
        seen = {weight.matrix.key for weight in self.weights}
        groups = [group for count in (2, 3) for group in combinations(self.weights, count)]
        for group in sorted(groups, key=lambda group: -min(2, sum(len(w.matrix.terms) > 1 for w in group))):
            if len(found) < _MAX_PRODUCTS and all(commute(a, b) for a, b in combinations(group, 2)):
                matrix = plain(group[0].matrix.rows).matrix
                for weight in group:
                    matrix = self.rewriter.reduce(matrix @ weight.matrix)
                if matrix.key not in seen and any(matrix.terms):
                    seen.add(matrix.key)
                    text = " @ ".join(f"({self.text(weight.matrix)})" for weight in group)
                    reasons = [reason for weight in group for reason in weight.reasons]
                    reasons.append(f"`{text}` is psd, as a product of psd matrices that commute.")
                    premises = tuple(proof for weight in group for proof in weight.premises)
                    found.append(Weight(matrix, False, tuple(reasons), premises))
        return found

    def proof(
        self, method: str, steps: Sequence[str], weights: Sequence[Weight] = (), premises: Sequence[Proof] = ()
    ) -> Proof:
        """A proof of the goal, with the side conditions that the normal forms rest on."""
        reasons = dict.fromkeys(reason for weight in weights for reason in weight.reasons)
        below = [*(proof for weight in weights for proof in weight.premises), *self.scalars.proofs.values(), *premises]
        return gap(self.goal, method, (*reasons, *steps), tuple({proof.goal: proof for proof in below}.values()))

    @property
    def relations_text(self) -> str:
        """What the normal form may use, as the end of a sentence."""
        used = [f"`{fact}`" for fact in self.equations]
        used += ["symmetry"] * any(fact.op in ("psd", "pd") for fact in self.goal.assumptions)
        used += ["`inv(M) @ M == M @ inv(M) == eye`"] * ("inv" in self.goal.operators)
        return f", using {' and '.join(used)}" if used else ""

    def symmetrised(self, matrix: Matrix) -> Matrix:
        return matrix + self.transpose(matrix)
