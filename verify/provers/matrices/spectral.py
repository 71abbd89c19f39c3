"""Diagonalising: a goal about one or two symmetric matrices becomes a goal about their eigenvalues.

One symmetric matrix is `T.T @ diag(a) @ T` with `T` orthogonal. Two, of which the first is pd, are
`T.T @ T` and `T.T @ diag(b) @ T` with `T` invertible. So an expression is `L @ diag(e) @ R`, where `L` is
`T.T` or `inv(T)` and `R` is `T` or `inv(T).T`. Its *sides* are 1 for `T`, -1 for the inverse, and 0 when
`T` is orthogonal. A product needs the inner sides to cancel; an expression where they do not is left out.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ....spec.language.core.algebra import add, build, eq, fold, linear_parts, ne, not_, rebuild, substitute, swap
from ....spec.language.core.binders import open_fold
from ....spec.language.core.terms import BINDERS, ONE, ZERO, Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit.scheduler import Context
from ...toolkit.steps import gap, untold
from ...toolkit.unknowns import unknown
from .goal_parts import has_arrays


class _NotDiagonal(Exception):
    """The term is not diagonal in the chosen basis."""


class _Diagonal(NamedTuple):
    entry: Term
    sides: tuple[int, ...] | None  # one for a vector; None for a multiple of the identity


def prove(goal: Goal, context: Context) -> Proof | None:
    matrices = [x for x in goal.variables if len(x.shape) == 2 and x in goal.conclusion.free]
    if any(x.kind == "bool" or x.shape[0] is not x.shape[1] for x in matrices):
        return None
    symmetries = [context.prove(goal.showing(eq(x, make("transpose", x))), only=("matrices",)) for x in matrices]
    if None in symmetries:
        return None
    options = [matrices] if len(matrices) == 1 else [matrices, matrices[::-1]]
    for chosen in (option for option in options if len(option) == 1 or make("pd", option[0]) in goal.assumptions):
        for vector_side in (0,) if len(chosen) == 1 else (-1, 1):
            with suppress(_NotDiagonal):
                basis = _Basis(goal, chosen, vector_side)
                for termwise in (True, False):
                    goals = basis.goals(termwise=termwise)
                    if goals and (premises := context.prove_all(goals, without=("matrices", "eigenvalues"))):
                        steps = (basis.step, "It is enough to look at each eigenvalue alone.")[: 1 + termwise]
                        return gap(goal, "eigenvalues", steps, [*(untold(x) for x in symmetries if x), *premises])
                return None
    return None


def _is_made_of_determinants(term: Term) -> bool:
    return term.op == "det" or (term.op in ("mul", "div") and all(map(_is_made_of_determinants, term.args)))


class _Basis:
    def __init__(self, goal: Goal, matrices: Sequence[Term], vector_side: int) -> None:
        self._goal, self._vector_side = goal, vector_side
        self._length, last = matrices[0].shape[0], matrices[-1]
        if any(x.shape != (self._length, self._length) for x in matrices):
            raise _NotDiagonal
        self._index = self._unused("i", "int")
        self._values = self._unused("eig", "real", (self._length,))
        self._volume = self._unused("volume", "real")  # the determinant of the pd matrix
        self._needs: dict[Term, None] = {}
        value = make("index", self._values, self._index)
        if len(matrices) == 1:
            self._known = {last: _Diagonal(value, (0, 0))}
            self.step = f"In an orthonormal basis of eigenvectors, `{last}` is `diag(eig)`."
        else:
            self._known = {matrices[0]: _Diagonal(ONE, (1, 1)), last: _Diagonal(value, (1, 1))}
            self.step = (
                f"One congruence takes `{matrices[0]}`, of determinant `volume`, to the identity "
                f"and `{last}` to `diag(eig)`."
            )

    def _unused(self, stem: str, kind: str, shape: tuple[Term, ...] = ()) -> Term:
        taken = {x.name for x in self._goal.variables}
        return unknown(next(name for k in range(len(taken) + 1) if (name := f"{stem}'e{k}") not in taken), kind, shape)

    def goals(self, *, termwise: bool) -> list[Goal]:
        """Goals about one eigenvalue, or about all of them, that imply the goal. Empty if there are none such."""
        claim, self._needs = self._goal.conclusion, {}
        pointwise, conclusion = self._pointwise(claim), self._formula(claim)
        needs, facts, instances = list(self._needs), [self._volume > 0], []
        for fact in self._goal.assumptions:
            self._needs = {}
            with suppress(_NotDiagonal):
                translated = self._formula(fact)
                is_guard = fact.op == "lt" and fact.args[0] is ZERO and _is_made_of_determinants(fact.args[1])
                facts += [translated] if set(self._needs) <= set(needs) and not is_guard else []
                instances += [x for x in (self._pointwise(fact) if has_arrays(fact) else fact,) if x is not None]
        if pointwise is None and claim.op in ("le", "lt", "eq") and conclusion.op == claim.op and termwise:
            pointwise = self._termwise(conclusion)
        if termwise != (pointwise is not None):
            return []
        places = (
            x for x in subterms(*instances, *needs, *([] if pointwise is None else [pointwise])) if x.op == "index"
        )
        value = {
            x: self._unused(f"v{k}" if x.args[0] is not self._values else "eig_i", "real") for k, x in enumerate(places)
        }
        at_one = tuple(swap(fact, value) for fact in instances)
        goals = [Goal(at_one, swap(need, value)) for need in needs]
        return [*goals, Goal(tuple(facts), conclusion) if pointwise is None else Goal(at_one, swap(pointwise, value))]

    def _termwise(self, comparison: Term) -> Term | None:
        """A comparison at one eigenvalue whose sum over all of them is the given one."""
        terms = []
        for part, factor in linear_parts(comparison.args[1] - comparison.args[0]).items():
            if part is not self._length and part.op != "sum":
                return None
            opened = open_fold(part) if part.op == "sum" else None
            terms.append(factor * (ONE if opened is None else substitute(opened.body, {opened.index: self._index})))
        return build(comparison.op, 0, add(*terms)) if (self._length >= 1) in self._goal.assumptions else None

    def _pointwise(self, fact: Term) -> Term | None:
        """What a fact about matrices says of each eigenvalue, if it says no more than that."""
        args = fact.args
        if fact.op in ("psd", "pd"):
            entry, sides = self._diagonal(args[0])
            if sides is not None and sides[0] != sides[1]:
                raise _NotDiagonal
            return entry > 0 if fact.op == "pd" else entry >= 0
        if fact.op == "eq" and len(args[0].shape) == 2:
            return eq(self._diagonal(make("add", args[0], -args[1])).entry, 0)
        if fact.op == "not" and args[0].op == "eq" and args[0].args[0].op == "det" and args[0].args[1] is ZERO:
            return ne(self._diagonal(args[0].args[0].args[0]).entry, 0)
        return None

    def _over_all(self, op: str, body: Term) -> Term:
        return fold(op, self._index, 0, self._length, body)

    def _formula(self, term: Term) -> Term:
        args = term.args
        if not has_arrays(term) and not any(x.shape for x in term.free):
            return term
        if (pointwise := self._pointwise(term)) is not None:
            return self._over_all("all", pointwise)
        if term.op == "det":
            entry, sides = self._diagonal(args[0])
            return self._volume ** (sum(sides or ()) // 2) * self._over_all("prod", entry)
        if term.op == "log" and _is_made_of_determinants(args[0]):
            return self._logarithm(args[0])
        if term.op == "trace":
            entry, sides = self._diagonal(args[0])
            if not sum(sides or ()):
                return self._over_all("sum", entry)
        if term.op == "matmul" and not term.shape:
            return self._over_all("sum", self._product(*args).entry)
        if term.op in BINDERS or any(arg.shape for arg in args):
            raise _NotDiagonal
        return not_(self._formula(args[0])) if term.op == "not" else rebuild(term, [self._formula(x) for x in args])

    def _logarithm(self, term: Term) -> Term:
        if term.op != "det":
            parts = [self._logarithm(arg) for arg in term.args]
            return add(*parts) if term.op == "mul" else parts[0] - parts[1]
        entry, sides = self._diagonal(term.args[0])
        self._needs[entry > 0] = None
        return sum(sides or ()) // 2 * build("log", self._volume) + self._over_all("sum", build("log", entry))

    def _diagonal(self, term: Term) -> _Diagonal:
        args = term.args
        if term.kind == "bool" or any(length is not self._length for length in term.shape):
            raise _NotDiagonal
        match term.op:
            case "var" if term in self._known:
                return self._known[term]
            case "var" if len(term.shape) == 1:
                coordinates = self._unused(f"{term.name}_", "real", term.shape)
                return _Diagonal(make("index", coordinates, self._index), (self._vector_side,))
            case "eye":
                return _Diagonal(ONE, None)
            case "scale" if not has_arrays(args[0]):
                entry, sides = self._diagonal(args[1])
                return _Diagonal(args[0] * entry, sides)
            case "transpose":
                entry, sides = self._diagonal(args[0])
                return _Diagonal(entry, sides and sides[::-1])
            case "inv" if ne(make("det", args[0]), 0) in self._goal.assumptions:
                entry, sides = self._diagonal(args[0])
                return _Diagonal(1 / entry, sides and (-sides[1], -sides[0]))
            case "matmul":
                return self._product(*args)
            case "add":
                parts = [self._diagonal(arg) for arg in args]
                kinds = {part.sides for part in parts}
                sides = next((part.sides for part in parts if part.sides is not None), None)
                if len(kinds) == 1 or (kinds == {None, sides} and not sum(sides or ())):
                    return _Diagonal(add(*(part.entry for part in parts)), sides)
        raise _NotDiagonal

    def _product(self, left: Term, right: Term) -> _Diagonal:
        (a, first), (b, second) = self._diagonal(left), self._diagonal(right)
        if first is None or second is None:
            return _Diagonal(a * b, first or second)
        if first[-1] + second[0]:
            raise _NotDiagonal
        return _Diagonal(a * b, first[:-1] + second[1:])
