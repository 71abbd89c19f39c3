"""The factors `L @ D @ L.T` of a psd matrix variable of fixed size, by completing one square after another."""

from collections.abc import Iterator
from itertools import product

from .....spec.language.core.algebra import add, and_, eq, implies, mul, ne
from .....spec.language.core.terms import ONE, ZERO, Term, make, num
from ....kernel.proof import Proof
from ....kernel.written_out import written_out
from ....toolkit.equations import Equation
from ....toolkit.sequents import assumed, hence, law
from ....toolkit.signs import Positive
from ....toolkit.steps import axiom, instance
from ....toolkit.unknowns import unknown
from .equality import combined, equal, moved, transported
from .inverses import det
from .semidefinite import form_at, symmetry


class Factors:
    """New variables for the entries of `L` and `D`, each defined by the matrix and the earlier ones."""

    def __init__(self, known: Positive) -> None:
        self._known, name = known, known.term.name
        self._places = places = range(int(known.term.shape[0].data))
        self._pivots = [unknown(f"D({name})[{k}]") for k in places]
        self._lower = [[unknown(f"L({name})[{i}, {k}]") if k < i else num(k == i) for k in places] for i in places]
        self.product = make(
            "vector", *(make("vector", *(self._explained(i, j, len(places)) for j in places)) for i in places)
        )
        self.signs = [pivot > 0 if known.regular else pivot >= 0 for pivot in self._pivots]
        self.definitions: dict[Term, Term] = {}
        for k, pivot in enumerate(self._pivots):
            self.definitions[pivot] = self._rest(k, k, k)
            self.definitions |= {self._lower[i][k]: self._rest(i, k, k) / pivot for i in places[k + 1 :]}

    def proofs(self) -> Iterator[Proof]:
        """Assuming the definitions: the signs, and that the matrix is the product."""
        matrix, places = self._known.term, self._places
        y = [unknown(f"direction {k}") for k in places]
        mirrored = _written(symmetry(self._known).proof)
        sign = form_at(self._known, make("vector", *y))
        across = [
            (y[i] * y[j], equal(self._rest(i, j, 0), make("index", matrix, num(i), num(j)), mirrored))
            for j in places
            for i in range(j)
        ]
        written = written_out(sign.term)[0]
        sign = moved(sign, equal(sign.term, written, axiom("fixed_size", sign.term)))
        sign = moved(sign, combined(written, self._form(y, 0), *((-factor, part) for factor, part in across)))
        entries, weak = [], []
        for k, pivot in enumerate(self._pivots):
            own = Equation(pivot, self.definitions[pivot], assumed(eq(pivot, self.definitions[pivot])))
            at_axis = instance(sign.proof, {x: num(i == k) for i, x in enumerate(y)})
            weak.append(transported(at_axis, lambda x: x >= 0, equal(own.after, pivot, own.proof)))
            column = {k: own} | {i: self._divides(sign, y, own, i, k) for i in places[k + 1 :]}
            entries += [equation.proof for equation in column.values()]
            # With this value for y[k] the new square vanishes, and the form of the Schur complement is left.
            value = -add(*(self._lower[i][k] * y[i] for i in places[k + 1 :]))
            before = self._form([value if i == k else x for i, x in enumerate(y)], k)
            parts = [(-value * (value if i == k else 2 * y[i]), equation) for i, equation in column.items()]
            rest = Positive(before, hence(before >= 0, instance(sign.proof, {y[k]: value})))
            sign = moved(rest, combined(before, self._form(y, k + 1), *parts))
        same = eq(matrix, self.product)
        cells = [hence(cell, mirrored, *entries) for cell in written_out(same)[0].args]
        factored = equal(matrix, self.product, *cells, axiom("fixed_size", same))
        yield factored.proof
        if not self._known.regular:
            yield from weak
            return
        regular = _written(transported(self._known.regular, lambda x: ne(det(x), 0), factored))
        positive = law(
            lambda *d: implies(and_(ne(mul(*d), 0), *(x >= 0 for x in d)), and_(*(x > 0 for x in d))), *self._pivots
        )
        yield hence(and_(*self.signs), regular, *weak, positive)

    def _explained(self, i: int, j: int, count: int) -> Term:
        """What the first squares contribute to an entry."""
        return add(*(self._pivots[k] * self._lower[i][k] * self._lower[j][k] for k in range(count)))

    def _rest(self, i: int, j: int, count: int) -> Term:
        """An entry of the Schur complement, read from the lower triangle."""
        return make("index", self._known.term, num(max(i, j)), num(min(i, j))) - self._explained(i, j, count)

    def _form(self, y: list[Term], count: int) -> Term:
        return add(*(y[i] * y[j] * self._rest(i, j, count) for i, j in product(self._places[count:], repeat=2)))

    def _divides(self, sign: Positive, y: list[Term], pivot: Equation, i: int, k: int) -> Equation:
        """`d[k]*l[i, k]` is the entry. So it is where the pivot is 0, or the form would take the value -1."""
        lower, entry, corner = self._lower[i][k], self._rest(i, k, k), self._rest(i, i, k)

        def statement(d: Term, own: Term, quotient: Term, s: Term, c: Term) -> Term:
            t = -(c + 1) / (2 * s)
            return implies(and_(eq(d, own), eq(quotient, s / d), own * t * t + 2 * s * t + c >= 0), eq(d * quotient, s))

        direction = dict.fromkeys(y, ZERO) | {y[k]: -(corner + 1) / (2 * entry), y[i]: ONE}
        facts = pivot.proof, assumed(eq(lower, self.definitions[lower])), instance(sign.proof, direction)
        return equal(pivot.before * lower, entry, *facts, law(statement, *pivot[:2], lower, entry, corner))


def _written(proof: Proof) -> Proof:
    """What a proof shows, written out."""
    claim = proof.goal.conclusion
    return hence(written_out(claim)[0], proof, axiom("fixed_size", claim))
