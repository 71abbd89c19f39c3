"""The assumptions, read for what they say about each variable: definitions, structure and bounds.

Loop indices stay the bound variables that they are, and take their values from the point like any other.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice, product
from typing import NamedTuple

from ...spec.language.core.algebra import and_, build, conjuncts, eq, fold, not_, split_coefficient, substitute
from ...spec.language.core.binders import Fold, fresh
from ...spec.language.core.statement import Statement
from ...spec.language.core.terms import BINDERS, COMPARISONS, TRUE, ZERO, Term, make, num, subterms, var, variables
from ...spec.language.meaning.evaluate import Evaluator, Point, Value, evaluate
from ...spec.language.meaning.exact.reals import CannotTell, Undefined, floor, sign, total
from ..kernel.statements import assumed
from ..toolkit.solve_for import forced_value, linear_in
from .assignments import Group, assignment_in, schedule
from .fixed_points import solved
from .numbers import STEPS, Interval

_MAX_PAIRS = 12
_MAX_DEFINITION_SIZE = 2_000
_MAX_SLOTS = 12
_MAX_LOOP = 2_000


class Bound(NamedTuple):
    """`variable[places] op limit` where `slope` is positive, and the reverse where it is negative."""

    loops: tuple[Fold, ...]
    condition: Term
    places: tuple[Term, ...]
    op: str
    slope: Term
    limit: Term
    needs: frozenset[Term]  # the variables that it depends on
    uniform: bool  # it says the same of every entry


class Domains:
    """Every point that meets the facts comes from values of `free`, through `definitions`."""

    def __init__(self, statement: Statement, facts: Sequence[Term] | None = None) -> None:
        self.statement = statement
        declared = [variable.term for variable in statement.variables]
        self.lengths = [
            size for size in statement.sizes if any(size in length.free for term in declared for length in term.shape)
        ]
        self.free = declared
        self.facts = [part for fact in (assumed(statement) if facts is None else facts) for part in _requirements(fact)]
        self.facts += [part for fact in self.facts for part in _of_blocks(fact) if part not in (TRUE, *self.facts)]
        self.definitions: dict[Term, Term] = {}
        self.slacks: dict[Term, Term] = {}  # new variables, in terms of the declared ones
        self.distributions = {x for x in declared if x.shape and x.kind == "real" and _is_distribution(x, self.facts)}
        while self._eliminate_one():
            pass
        shaping = {fact: found for fact in sorted(self.facts, key=_strength) if (found := _structure(fact))}
        self.structure = dict(shaping.values())
        for fact in self.facts:
            for matrix in (side for side in fact.args if fact.op == "eq" and side.op == "var"):
                if len(matrix.shape) == 2 and make("matmul", matrix, matrix) in fact.args:
                    shaping[fact] = matrix, "projector" if matrix in self.structure else "idempotent"
                    self.structure[matrix] = shaping[fact][1]
        self.structural = {fact for fact, (matrix, kind) in shaping.items() if self.structure[matrix] == kind}
        self.bounds: dict[Term, list[Bound]] = defaultdict(list)
        self.sorted: dict[Term, int] = {}  # 1 for rising, -1 for falling
        self._hard: list[Term] = []
        found_in = (assignment_in(fact, self.distributions) for fact in self.facts)
        self.assignments = [found for found in found_in if found and found.variable not in self.structure]
        self.assigned = {assignment.variable for assignment in self.assignments}
        self.solved_facts = {assignment.fact for assignment in self.assignments}
        loops_of = (assignment.loop for assignment in self.assignments if assignment.loop is not None)
        self.horizons = [size for size in variables(*(loop.stop for loop in loops_of)) if size in self.lengths]
        self._schedules: dict[tuple[Value, ...], list[Group]] = {}
        for fact in (fact for fact in self.facts if fact not in self.solved_facts):
            self._read(fact, (), TRUE)
        self.free.sort(key=lambda term: (self._turn(term), -self._hard.count(term), bool(term.shape)))
        self.last_assigned = next((term for term in reversed(self.free) if term in self.assigned), None)
        self._project()
        # The size of these variables sets the cost of exact evaluation.
        parts = list(subterms(self.reduced(statement.show), *self.facts, into_binders=True))
        loops = (part for part in parts if part.op in BINDERS and part.op != "diff")
        self.loop_limits = frozenset(variables(*(end for loop in loops for end in loop.args[1:3])))
        growing = (part for part in parts if part.op in ("pow", "factorial", "binomial"))
        self.tame = self.loop_limits.union(*(arg.free for part in growing for arg in part.args[part.op == "pow" :]))

    def reduced(self, term: Term) -> Term:
        """`term` in the free variables."""
        return substitute(term, dict(self.definitions)) if self.definitions else term

    def declared_point(self, point: Point) -> dict[str, Value]:
        terms = (variable.term for variable in self.statement.variables)
        values = {term.name: evaluate(self.definitions.get(term, term), point, STEPS) for term in terms}
        return {name: total(x) if isinstance(x, Term) else x for name, x in values.items()}  # multiplied out

    def free_point(self, point: Point) -> dict[str, Value]:
        return {term.name: evaluate(self.slacks.get(term, term), point) for term in self.free}

    def schedule(self, point: Point) -> list[Group]:
        """The steps of the assignments at the point's sizes. There are none if their loops depend on more."""
        sizes = {size.name: point[size.name] for size in self.lengths}
        if (key := tuple(sizes.values())) not in self._schedules:
            self._schedules[key] = []
            with suppress(KeyError, Undefined, CannotTell):
                self._schedules[key] = schedule(self.assignments, sizes)
        return self._schedules[key]

    def solved(self, point: Point) -> dict[str, Value]:
        return dict(solved(self.schedule(point), self.distributions, point))

    def _turn(self, term: Term) -> int:
        """Lengths are drawn first, then what the assignments read, what they set, and the rest."""
        is_read = any(term in fact.free for fact in self.solved_facts)
        return 0 if term in self.lengths else 2 if term in self.assigned else 1 if is_read else 3

    def _eliminate_one(self) -> bool:
        for fact in self.facts:
            if fact.op == "eq" and len(fact.args[0].shape) == 1 and assignment_in(fact, self.distributions):
                continue
            if fact.op == "eq" and fact.args[0].kind != "bool" and fact.size < _MAX_DEFINITION_SIZE:
                for unknown in reversed(self.free):
                    value = None if unknown in self.lengths else forced_value(fact.args[0], fact.args[1], unknown)
                    if value is not None and unknown.kind in ("real", value.kind):
                        self.facts.remove(fact)
                        self._define(unknown, value)
                        return True
        for fact in self.facts:
            if fact.op in ("psd", "pd") and fact.args[0].op == "add" and self._add_slack(fact):
                return True
        return False

    def _add_slack(self, fact: Term) -> bool:
        """Read `psd(A - B)` as A = B + S with a new semidefinite S."""
        (matrix,) = fact.args
        slack = var(f"slack'{len(self.slacks)}", "real", matrix.shape)
        if not matrix.free.isdisjoint(self.slacks) and any(arg in self.slacks for arg in matrix.args):
            return False
        definite = [other.args[0] for other in self.facts if other.op in ("psd", "pd")]
        for unknown in sorted(self.free, key=lambda term: term not in matrix.args):
            bounded_above = unknown not in matrix.args and unknown in definite
            if unknown.kind == "real" and unknown not in self.slacks and not bounded_above:
                value = forced_value(matrix, slack, unknown) if unknown.shape == matrix.shape else None
                if value is not None:
                    self.facts[self.facts.index(fact)] = make(fact.op, slack)
                    self.slacks[slack] = substitute(matrix, dict(self.slacks))
                    self.free.append(slack)
                    self._define(unknown, value)
                    return True
        return False

    def _define(self, unknown: Term, value: Term) -> None:
        self.free.remove(unknown)
        self.definitions = {name: substitute(old, {unknown: value}) for name, old in self.definitions.items()}
        self.definitions[unknown] = value
        self.facts = [part for fact in self.facts for part in _requirements(substitute(fact, {unknown: value}))]

    def _read(self, fact: Term, loops: tuple[Fold, ...], condition: Term) -> None:
        if fact.op == "all":
            loop = Fold(fact.op, *fact.args)
            for part in _requirements(loop.body):
                self._read(part, (*loops, loop), condition)
        elif fact.op == "or" and loops:
            self._read(fact.args[-1], loops, and_(condition, *map(not_, fact.args[:-1])))
        elif fact.op in COMPARISONS and not fact.args[0].shape and fact.args[0].kind != "bool":
            for left, right in _unfolded(*fact.args) if fact.op != "eq" else [fact.args]:
                if fact.op != "eq" and (left.op == "maximum" or right.op == "minimum"):
                    loop = Fold("all", *(left if left.op == "maximum" else right).args)
                    sides = (loop.body, right) if left.op == "maximum" else (left, loop.body)
                    if loop.index not in fact.free:
                        self._read(make(fact.op, *sides), (*loops, loop), and_(condition, loop.keep))
                else:
                    self._add_bounds(fact.op, left - right, loops, condition)

    def _add_bounds(self, op: str, gap: Term, loops: tuple[Fold, ...], condition: Term) -> None:
        indices = tuple(loop.index for loop in loops)
        slots = [part for part in subterms(gap) if part.op == "index" and part.args[0].op == "var"]
        easy = []
        for slot in [*(term for term in variables(gap) if not term.shape), *slots[:_MAX_SLOTS]]:
            unknown, *places = slot.args if slot.op == "index" else (slot,)
            if unknown in indices or (parts := linear_in(gap, slot)) is None:
                continue
            slope, rest = parts
            context = (slope, rest, condition, *places, *(end for loop in loops for end in (loop.start, loop.stop)))
            needs = frozenset(variables(*context)) - set(indices)
            uniform = (
                bool(loops)
                and (tuple(places), tuple(loop.stop for loop in loops)) == (indices, unknown.shape)
                and all(loop.start is ZERO for loop in loops)
                and condition is TRUE
                and (slope.free | rest.free).isdisjoint(indices)
            )
            limit = -rest / slope
            self.bounds[unknown].append(Bound(loops, condition, tuple(places), op, slope, limit, needs, uniform))
            easy.append(unknown)
            if len(loops) == len(places) == 1 and limit.op == "index" and limit.args[0] is unknown and op != "eq":
                step = places[0] - limit.args[1]
                if step.op == slope.op == "num":
                    self.sorted[unknown] = 1 if step.data * slope.data < 0 else -1
        self._hard += [term for term in variables(gap) if term not in easy]

    def _project(self) -> None:
        """Pass bounds back to earlier variables (Fourier and Motzkin), so that they leave room for later ones."""
        for place, unknown in reversed(list(enumerate(self.free))):
            earlier = set(self.free[:place])
            usable = [bound for bound in self.bounds[unknown] if bound.needs - {unknown} <= earlier]
            self.bounds[unknown] = usable
            plain = [
                bound
                for bound in usable
                if (bound.uniform or not bound.loops and not bound.places)
                and bound.slope.op == "num"
                and unknown not in bound.needs
            ]
            lows, highs = ([b for b in plain if b.slope.data * side > 0 or b.op == "eq"] for side in (-1, 1))
            for low, high in islice(product(lows, highs), _MAX_PAIRS):
                if low.limit.free or high.limit.free:
                    self._add_bounds("lt" if "lt" in (low.op, high.op) else "le", low.limit - high.limit, (), TRUE)


def interval_of(bounds: Iterable[Bound], point: Point) -> Interval:
    interval, evaluator = Interval(), Evaluator(point, STEPS)
    for bound in bounds:
        interval = narrowed(interval, bound, evaluator)
    return interval


def narrowed(interval: Interval, bound: Bound, evaluator: Evaluator) -> Interval:
    # A bound that needs what is not drawn yet fails to evaluate, in one way or another, and says nothing.
    with suppress(Undefined, CannotTell, LookupError, ValueError):
        if evaluator.value(bound.condition):
            side, limit = sign(evaluator.value(bound.slope)), evaluator.value(bound.limit)
            if bound.op == "eq":
                return Interval(limit, limit)
            return (interval.below if side > 0 else interval.above)(limit, bound.op == "lt")
    return interval


def loop_indices(loops: Sequence[Fold], point: Point) -> Iterator[dict[str, Value]]:
    """The values that nested loops give their indices."""
    if not loops:
        yield {}
        return
    loop = loops[0]
    try:
        start, stop = (int(floor(evaluate(end, point, STEPS))) for end in (loop.start, loop.stop))
    except (Undefined, CannotTell):
        return
    for place in range(start, min(stop, start + _MAX_LOOP)):
        own = {loop.index.name: Fraction(place)}
        yield from ({**own, **inner} for inner in loop_indices(loops[1:], {**point, **own}))


def _is_distribution(array: Term, facts: Sequence[Term]) -> bool:
    """Whether the facts say that each vector along its last axis is one."""
    places = [fresh("i", "int") for _ in array.shape]
    entry = make("index", array, *places)
    wanted = [
        fold("all", places[-1], 0, array.shape[-1], entry >= 0),
        eq(fold("sum", places[-1], 0, array.shape[-1], entry), 1),
    ]
    for place, length in reversed(list(zip(places, array.shape[:-1], strict=False))):
        wanted = [fold("all", place, 0, length, fact) for fact in wanted]
    return all(fact in facts for fact in wanted)


def _strength(fact: Term) -> int:
    return {"psd": 1, "pd": 2}.get(fact.op, 0)


def _structure(fact: Term) -> tuple[Term, str] | None:
    if fact.op in ("psd", "pd") and fact.args[0].op == "var":
        return fact.args[0], fact.op
    for one, other in (fact.args, fact.args[::-1]) if fact.op == "eq" and len(fact.args[0].shape) == 2 else ():
        for matrix in (term for term in variables(one) if len(term.shape) == 2):
            turned = make("transpose", matrix)
            if one is matrix and other is turned:
                return matrix, "symmetric"
            products = make("matmul", matrix, turned), make("matmul", turned, matrix)
            if (one in products and other.op == "eye") or (one is turned and other is make("inv", matrix)):
                return matrix, "orthogonal"
    return None


def _of_blocks(fact: Term) -> list[Term]:
    """What a psd or pd matrix of four blocks asks of each, so that they are drawn to suit."""
    rows = fact.args[0].args if fact.op in ("psd", "pd") and fact.args[0].op == "vstack" else ()
    if [row.op for row in rows] != ["hstack"] * 2:
        return []
    (a, b), (c, d) = (row.args for row in rows)
    if not (a.shape[0] is a.shape[1] is c.shape[1] and d.shape[0] is d.shape[1]):
        return []
    return [make(fact.op, a), make(fact.op, d), build("eq", c, build("transpose", b))]


def _requirements(fact: Term) -> Iterable[Term]:
    """The formulas that must all hold for `fact` to."""
    if fact.op == "not" and fact.args[0].op == "or":
        return [part for arg in fact.args[0].args for part in _requirements(not_(arg))]
    return [part for arg in conjuncts(fact) for part in (_requirements(arg) if arg is not fact else [arg])]


def _unfolded(left: Term, right: Term) -> list[tuple[Term, Term]]:
    """Simpler inequalities that `left <= right` comes to."""
    weight, core = split_coefficient(left)
    if core.op == "abs" and weight > 0:
        return [*_unfolded(weight * core.args[0], right), *_unfolded(-weight * core.args[0], right)]
    if left.op == "pow" and left.args[1] is num(2) and right.op == "num" and right.data >= 0:
        return _unfolded(make("abs", left.args[0]), build("sqrt", right))
    if left.op == "max":
        return [pair for arg in left.args for pair in _unfolded(arg, right)]
    if right.op == "min":
        return [pair for arg in right.args for pair in _unfolded(left, arg)]
    return [(left, right)]
