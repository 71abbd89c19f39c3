"""Random total terms of every sort, and their values, for testing the kernel against the evaluator."""

from fractions import Fraction
from random import Random

from lemmata.spec.language.core.binders import Fold, fresh
from lemmata.spec.language.core.terms import ONE, TRUE, ZERO, make, num, var
from lemmata.spec.language.meaning.evaluate import Evaluator
from lemmata.spec.language.meaning.exact.reals import CannotTell, Undefined

x, y, b = var("x"), var("y"), var("b", "bool")
k, m, n = (var(name, "int") for name in "kmn")
v, w = (var(name, "real", (n,)) for name in "vw")
A, B = (var(name, "real", (n, n)) for name in "AB")
C = var("C", "real", (ONE, ONE))

_REALS = [Fraction(text) for text in ("0", "0", "1", "1", "-1", "2", "-2", "1/2", "-1/2", "3")]
# Each letter is an argument: R real, I integer, T truth value, V vector, M matrix. A fold's letter is its body's sort.
_FORMS = {
    "R": "add RR, add RRR, mul RR, mul RR, div RR, pow RI, abs R, min RR, max RR, ite TRR, sqrt R, mod RR, index VI, "
    "index MII, matmul VV, trace M, det M, sum R, sum R, prod R, minimum R, maximum R, eigmax M, spectral_norm M",
    "I": "add II, mul II, floor R, ceil R, sign R, floordiv II, mod II, abs I, sum I, rank M",
    "T": "lt RR, le RR, eq RR, lt II, le II, eq II, eq TT, eq VV, eq MM, not T, and TT, or TT, ite TTT, all T, any T, "
    "psd M, pd M",
    "V": "add VV, scale RV, matmul MV, matmul VM, ite TVV, array R",
    "M": "add MM, scale RM, matmul MM, matmul MM, transpose M, inv M, outer VV, diag V, matrix_power MI, sqrtm M",
}
_FOLDS = ("sum", "prod", "all", "any", "minimum", "maximum")


class TotalEvaluator(Evaluator):
    """An undefined operation is 0."""

    def _compute(self, term):
        try:
            return super()._compute(term)
        except Undefined:
            value = False if term.kind == "bool" else Fraction(0)
            for length in reversed(self.lengths(term)):
                value = (value,) * length
            return value


def truth_at(formula, point):
    """None where the evaluator cannot tell."""
    try:
        return TotalEvaluator(point, 20_000).value(formula)
    except CannotTell:
        return None


class RandomTerms:
    def __init__(self, seed):
        self.random = Random(seed)

    def term(self, sort, depth=2, indices=()):
        """Nothing in it is simplified."""
        pick = self.random.choice
        if depth <= 0 or self.random.random() < 0.15:
            return self._leaf(sort, indices)
        op, letters = pick(_FORMS[sort].split(", ")).split()
        if op in (*_FOLDS, "array"):
            return self.fold(op, letters, depth, indices)
        if op == "pow":
            return make(op, self.term("R", depth - 1, indices), pick([k, *map(num, (2, 2, 3, 0, -1, -2))]))
        return make(op, *(self.term(letter, depth - 1, indices) for letter in letters))

    def fold(self, op, sort, depth=2, indices=()):
        index, pick = fresh("i", "int"), self.random.choice
        ends = (ZERO, n) if op == "array" else (pick([ZERO, ZERO, ONE, k]), pick([n, n, m, num(2), *indices]))
        inside = (*indices, index)
        keep = self.term("T", 1, inside) if op in ("minimum", "maximum") and pick([True, False]) else TRUE
        return Fold(op, index, *ends, self.term(sort, depth - 1, inside), keep).close()

    def point(self):
        pick, size = self.random.choice, self.random.randint(1, 3)

        def vector():
            return tuple(pick(_REALS) for _ in range(size))

        rows = [vector() for _ in range(size)]
        gram = tuple(tuple(sum(p * q for p, q in zip(r, s, strict=True)) for s in rows) for r in rows)
        return {
            **{name: pick(_REALS) for name in "xy"},
            **{name: Fraction(self.random.randint(-2, 3)) for name in "km"},
            "n": Fraction(size),
            "b": pick([True, False]),
            "v": vector(),
            "w": vector(),
            "C": ((pick(_REALS),),),
            "A": pick([gram, tuple(rows)]),
            "B": tuple(vector() for _ in range(size)),
        }

    def _leaf(self, sort, indices):
        entries = [make("index", array, index) for index in indices for array in (v, w)]
        leaves = {
            "R": [x, x, y, k, *map(num, (0, 1, -1, 2, Fraction(1, 2))), *entries, *entries, *indices],
            "I": [k, m, n, *map(num, (0, 1, -1, 2)), *indices, *indices],
            "T": [b, make("lt", ZERO, x), make("le", k, m), *(make("le", ZERO, entry) for entry in entries)],
            "V": [v, w],
            "M": [A, A, B, make("eye", n)],
        }
        return self.random.choice(leaves[sort])
