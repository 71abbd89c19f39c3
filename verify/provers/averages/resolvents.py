"""Inverses such as `inv(eye(n) - gamma*P)`. A product with one is known only as the solution of its equation."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ....spec.language.core.algebra import and_, conjuncts, eq, implies, ite, mul, ne, rebuild
from ....spec.language.core.binders import close_function, fresh, map_children, open_fold
from ....spec.language.core.entries import by_entries, entry
from ....spec.language.core.functions import apply
from ....spec.language.core.terms import ZERO, Term, make, subterms
from ...kernel.goals import Goal
from ...kernel.proof import Proof
from ...toolkit import folds
from ...toolkit.bounds import is_linear
from ...toolkit.equations import Equation, equal, rewritten, unchanged
from ...toolkit.scheduler import Context
from ...toolkit.scope import Scope, Setting
from ...toolkit.sequents import assumed, conditional, hence, law
from ...toolkit.steps import axiom, follows, for_all, instance, told, untold, with_witness
from ...toolkit.unknowns import holes_for, unknown

Prover = Callable[[Goal], Proof | None]


def invertible(goal: Goal, determinant: Term, prove: Prover) -> Proof | None:
    """A matrix is invertible if it takes only the zero vector to zero."""
    (matrix,) = determinant.args
    y = unknown("y", "real", matrix.shape[:1])
    if y in goal.variables or not any(part.op == "eye" for part in _leaves(matrix)):
        return None
    zero, loop = make("scale", ZERO, y), folds.Loop(unknown("i", "int"), ZERO, y.shape[0])
    equation = _expanded(eq(make("matmul", matrix, y), zero))
    own = make("index", y, loop.variable)
    others = tuple(fact for fact in goal.assumptions if "det" not in Goal((), fact).operators)
    vanishes = prove(Goal((*others, equation.goal.conclusion), loop.all(eq(own, 0))))
    if vanishes is None:
        return None
    square = hence(eq(own * own, 0), axiom("at_index", vanishes.goal.conclusion, loop.variable))
    length = make("matmul", y, y)
    steps = (
        equation,
        untold(vanishes),
        folds.equal_folds("sum", loop, own * own, ZERO, square),
        axiom("entries", length),
    )
    clash = conditional(hence(length <= 0, *steps), *equation.goal.assumptions)
    proof = with_witness(goal, "null_vector", y, [matrix], clash)
    return told(
        proof,
        "maximum principle",
        f"A vector that `{matrix}` takes to zero is bounded by less than itself, so it is zero.",
    )


def without_range_checks(goal: Goal, context: Context) -> tuple[Goal, list[Proof]] | None:
    """Entries of an inverse are read as 0 out of range. This drops the checks that hold, with the equations used."""

    def is_check(term: Term) -> bool:
        return term.op == "ite" and term.args[2] is ZERO and all(map(is_linear, conjuncts(term.args[0])))

    def rule(scope: Scope, term: Term) -> Equation | None:
        if not is_check(term) or not scope.bounds.proves(term.args[0]):
            return None
        choice = law(lambda c, x: implies(c, eq(ite(c, x, 0), x)), *term.args[:2])
        return equal(scope, term, term.args[1], scope.bounds.proof(term.args[0]), choice)

    scope = Scope(filter(is_linear, goal.assumptions), Setting(context))
    changes = [
        rewritten(scope, term, rule) if any(map(is_check, subterms(term, into_binders=True))) else unchanged(term)
        for term in goal.terms
    ]
    if all(change.is_trivial for change in changes):
        return None
    *facts, conclusion = (change.after for change in changes)
    return Goal(tuple(facts), conclusion), [change.proof for change in changes if not change.is_trivial]


def _leaves(matrix: Term) -> Iterator[Term]:
    if matrix.op in ("add", "scale"):
        for arg in matrix.args[matrix.op == "scale" :]:
            yield from _leaves(arg)
    else:
        yield matrix


def _expanded(equation: Term) -> Proof:
    """From `A @ x == b` or `x @ A == b`, the same entry by entry, with no identity matrix left in the product."""
    (left, right), b = equation.args[0].args, equation.args[1]
    is_first = len(left.shape) == 2 and left.op != "inv"
    matrix, x = (left, right) if is_first else (right, left)
    parts = [leaf for leaf in _leaves(matrix) if leaf.op != "eye"]
    holes = holes_for([*parts, x, b], equation.free)

    def general(part: Term, leaf: Callable[[Term], Term]) -> Term:
        if part.op == "scale":
            return make("scale", part.args[0], general(part.args[1], leaf))
        return make("add", *(general(arg, leaf) for arg in part.args)) if part.op == "add" else leaf(part)

    def times(factor: Term) -> Term:
        return make("matmul", *((factor, holes[x]) if is_first else (holes[x], factor)))

    whole = times(general(matrix, lambda leaf: holes[leaf] if leaf in parts else leaf))
    apart = general(matrix, lambda leaf: times(holes[leaf]) if leaf in parts else holes[x])
    rule = follows(Goal((eq(whole, holes[b]),), eq(apart, holes[b])))
    special = instance(rule, {hole: part for part, hole in holes.items()})
    before = special.goal.conclusion
    after = by_entries(before)
    same = instance(follows(Goal((_P, eq(_P, _Q)), _Q)), {_P: before, _Q: after})
    return hence(after, assumed(equation), special, axiom("entries", before), same)


_P, _Q = unknown("p", "bool"), unknown("q", "bool")


class _Solution(NamedTuple):
    """`inverse @ source`, or `source @ inverse`; without a source, the inverse itself. `places` are its variables."""

    inverse: Term
    source: Term | None
    is_left: bool
    places: tuple[Term, ...]

    @property
    def value(self) -> Term:
        if self.source is None:
            return self.inverse
        return make("matmul", *((self.source, self.inverse) if self.is_left else (self.inverse, self.source)))


class Solutions:
    """A goal in entries, with an unknown function for each product with an inverse, and its equation assumed.

    The function takes the indices that the product depends on, so that one serves for every `value(policy[k])`.
    """

    def __init__(self, goal: Goal, prove: Prover) -> None:
        self._original, self._prove = goal, prove
        # Unless one depends on a bound index, only the inverses that occur need exist.
        inverses = (part for part in subterms(*goal.terms, into_binders=True) if part.op == "inv")
        self._is_general = not all(part.free <= set(goal.variables) for part in inverses)
        self._functions: dict[_Solution, Term] = {}
        self._solutions: list[_Solution] = []
        self._values: dict[Term, Term] = {}
        self._ranges: dict[_Solution, list[Term]] = {}
        self._done: dict[tuple[Term, bool], Term] = {}
        *facts, conclusion = map(self._abstracted, goal.terms)
        self._equations: list[Proof] = []
        for solution in self._solutions:  # it grows, since a source may hold further products
            if equation := self._equation(solution):
                self._equations.append(equation)
                facts.append(self._abstracted(equation.goal.conclusion, is_bare=solution.source is None))
        self.goal = Goal(tuple(facts), conclusion)

    def restored(self, proof: Proof) -> Proof:
        whole = follows(self._original, *self._equations, instance(untold(proof), self._values))
        return told(whole, proof.method, "A product with an inverse is the solution of its equation.", *proof.steps)

    def _abstracted(self, term: Term, *, is_bare: bool = False) -> Term:
        """With `is_bare`, the entries of an inverse are named one by one, even in a product."""
        if term.op == "var":
            return term
        if (term, is_bare) not in self._done:
            found = None if is_bare and term.op == "sum" else _product_in(term)
            named = None if found is None else self._named(*found)
            inside = partial(self._abstracted, is_bare=is_bare)
            self._done[term, is_bare] = map_children(term, inside, rebuild) if named is None else named
        return self._done[term, is_bare]

    def _named(self, inverse: Term, source: Term | None, is_left: bool, at: tuple[Term, ...]) -> Term | None:
        places: dict[Term, Term] = {}
        ranges: list[Term] = []
        outside = inverse.free | (inverse if source is None else source).free

        def general(part: Term) -> Term:
            if part.op not in ("index", "apply"):
                return part if part.op == "var" else map_children(part, general, rebuild)
            array, *indices = general(part.args[0]), *part.args[1:]
            for axis, index in enumerate(indices):
                if index.kind == "int" and not index.shape and index.free <= outside:
                    indices[axis] = places.setdefault(index, unknown(f"place {len(places)}", "int"))
                    ranges.extend([indices[axis] >= 0, *(indices[axis] < n for n in array.shape[axis : axis + 1])])
                else:
                    indices[axis] = general(index)
            return make(part.op, array, *indices)

        inverse, needs = general(inverse) if self._is_general else inverse, list(ranges)
        source = None if source is None else general(source)
        solution = _Solution(inverse, source, is_left, tuple(places.values()))
        if not solution.value.free <= {*self._original.variables, *solution.places}:
            return None
        if solution not in self._functions:
            self._solutions.append(solution)
            self._ranges[solution] = needs
            rows = [fresh("i", "int") for _ in at]
            value = entry(solution.value, *rows)
            for variable in reversed([*solution.places, *rows]):
                value = close_function(variable, value)
            types = (*[make("integers")] * (len(places) + len(at)), make("reals"))
            function = self._functions[solution] = unknown(f"x{len(self._functions) + 1}", "function", types)
            self._values[function] = value
        return apply(self._functions[solution], *places, *at)

    def _equation(self, solution: _Solution) -> Proof | None:
        (matrix,), ranges = solution.inverse.args, and_(*self._ranges[solution])
        rule = axiom("inverse", matrix)
        given = tuple(fact for fact in self._original.assumptions if "inv" not in Goal((), fact).operators)
        regular = self._prove(Goal((*given, ranges), ne(make("det", matrix), 0)))
        if regular is None:
            return None
        unit = rule.goal.conclusion.args[solution.is_left]
        proof = hence(unit, untold(regular), rule)
        if solution.source is not None:
            proof = _applied(proof, solution)
        expanded = _expanded(proof.goal.conclusion)
        proof = hence(expanded.goal.conclusion, proof, expanded)
        proof = conditional(proof, ranges) if self._ranges[solution] else proof
        for place in reversed(solution.places):
            proof = for_all(proof.goal.assumptions, place, proof.goal.conclusion, proof)
        return proof


def _applied(unit: Proof, solution: _Solution) -> Proof:
    """From `A @ inv(A) == eye(n)`, that `A @ (inv(A) @ b) == b`; or the same from the other side."""
    assert solution.source is not None
    values = solution.inverse.args[0], solution.inverse, solution.source
    a, r, b, h = (unknown(name, "real", x.shape) for name, x in zip("arbh", (*values, values[0]), strict=True))

    def times(first: Term, second: Term) -> Term:
        return make("matmul", *((second, first) if solution.is_left else (first, second)))

    identity = unit.goal.conclusion.args[1]
    same = axiom("congruence", times(h, b), ((h, times(a, r)),), ((h, identity),))
    rule = follows(Goal((eq(times(a, r), identity),), eq(times(a, times(r, b)), b)), same)
    special = instance(rule, dict(zip((a, r, b), values, strict=True)))
    return hence(special.goal.conclusion, unit, special)


def _product_in(term: Term) -> tuple[Term, Term | None, bool, tuple[Term, ...]] | None:
    """If the term is an entry of an inverse, or of its product with a vector: those two, their order and the place."""
    if term.op == "index" and term.args[0].op == "inv":
        return term.args[0], None, False, term.args[1:]
    if term.op != "sum" or term.args[1] is not ZERO:
        return None
    each = open_fold(term)
    factors = each.body.args if each.body.op == "mul" else (each.body,)
    for number, factor in enumerate(factors):
        if factor.op == "index" and factor.args[0].op == "inv" and factor.args[0].shape[0] is each.stop:
            inverse, row, column = factor.args
            place = column if row is each.index else row
            if each.index in (row, column) and each.index not in inverse.free | place.free:
                source = each._replace(op="array", body=mul(*factors[:number], *factors[number + 1 :])).close()
                return inverse, source, row is each.index, (place,)
    return None
