"""Reading a `for`: its domain, and the fold, list or `argmin` around it."""

from collections.abc import Callable, Sequence
from typing import Protocol

from ..core.binders import Fold, fresh, replace
from ..core.chance import OUTCOME
from ..core.functions import signature
from ..core.ranges import Ranges
from ..core.sorts import MAX_AXES
from ..core.terms import ONE, TRUE, ZERO, Term, make, num
from ..core.totality import Totality
from . import syntax
from .errors import ExpressionError
from .indexing import as_count, as_length, is_member, is_set
from .loops import (
    DOMAIN,
    ENDLESS_RANGE,
    RANGE,
    always_defined,
    close_folds,
    has_fixed_shape,
    is_optimal,
    sum_of_arrays,
)
from .operations import (
    Operand,
    is_defined,
    joined,
)
from .scopes import Scope, within
from .types import ENDLESS, membership

DOMAINS = ("real", "int", "bool", "simplex")
_OPTIMISERS = ("argmin", "argmax")


class Reader(Protocol):
    """The elaborator, as far as a loop needs it."""

    ranges: Ranges
    variable: Callable[[str], Term | None]

    def operand(self, node: syntax.Node, scope: Scope) -> Operand: ...
    def operands(self, nodes: Sequence[syntax.Node], scope: Scope) -> list[Operand]: ...
    def argument(self, node: syntax.Node, scope: Scope) -> Operand: ...
    def value_type(self, node: syntax.Node, scope: Scope) -> Term: ...
    def is_built_in(self, node: syntax.Node, scope: Scope, *names: str) -> bool: ...


class Comprehensions:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def loops(self, loops: Sequence[syntax.Loop], scope: Scope) -> tuple[list[Fold], Scope]:
        """An open loop for each `for`, outermost first, and the scope inside them all."""
        folds = []
        for loop in loops:
            fold, value = self._over_a_range(loop, scope) if loop.bounds else self._over_a_domain(loop, scope)
            scope = within(scope, {loop.index.name: value})
            filters = [fold.keep] * (fold.keep is not TRUE) + [
                x.truth() for x in self._reader.operands(loop.filters, scope)
            ]
            folds.append(fold._replace(keep=joined("and", filters) if filters else TRUE))
        return folds, scope

    def _over_a_range(self, loop: syntax.Loop, scope: Scope) -> tuple[Fold, Term]:
        """With the value that the loop's name has."""
        index, total = fresh(loop.index.name, "int"), Totality(self._reader.ranges).total
        if len(loop.bounds) < 3 and self._reader.is_built_in(loop.bounds[-1], scope, ENDLESS):
            start = as_count(self._reader.operand(loop.bounds[0], scope)) if loop.bounds[1:] else ZERO
            self._reader.ranges = self._reader.ranges.with_index(index, total(start), None)
            return Fold(ENDLESS_RANGE, index, start, start, TRUE), index
        bounds, value = [as_count(operand) for operand in self._reader.operands(loop.bounds, scope)], index
        start, stop, step = (ZERO, bounds[0], ONE) if len(bounds) == 1 else (*bounds, ONE)[:3]
        if step is not ONE:
            if OUTCOME in start.free | step.free:
                hint = "loop from 0, and write the index as `a + step*i`"
                raise ExpressionError("a `range` with a step cannot have a random start or step", loop.span, hint)
            value = make("add", start, make("mul", step, index))
            steps_back = make("floordiv", make("add", start, make("mul", num(-1), stop)), step)
            start, stop = ZERO, make("mul", num(-1), steps_back)
        self._reader.ranges = self._reader.ranges.with_index(index, total(start), total(stop))
        return Fold(RANGE, index, start, stop, TRUE), value

    def _over_a_domain(self, loop: syntax.Loop, scope: Scope) -> tuple[Fold, Term]:
        members = None if self._is_domain(loop.domain, scope) else self._reader.argument(loop.domain, scope)
        if members is not None and not is_set(members.term):
            raise members.wrong("a `range`, a type or a set", "loop over indices: `x[i] for i in range(len(x))`")
        declared = self._reader.value_type(loop.domain, scope) if members is None else signature(members.term)[0]
        variable = fresh(loop.index.name, declared.kind, declared.shape)
        kept = membership(variable, declared) if members is None else [is_member(Operand(variable, loop.span), members)]
        return Fold(DOMAIN, variable, ZERO, ZERO, TRUE, joined("and", kept) if kept else TRUE), variable

    def fold(self, op: str, node: syntax.Comprehension, scope: Scope) -> Term:
        folds, inner = self.loops(node.loops, scope)
        for fold, loop in zip(folds, node.loops, strict=True):
            if fold.op != RANGE and (node.is_list or op == "prod" or (op == "sum" and fold.op == DOMAIN)):
                what = "a list" if node.is_list else f"`{op}`"
                raise ExpressionError(f"{what} cannot run over this domain", loop.span, "use a `range` with an end")
        operand = self._reader.operand(node.body, inner)
        body = operand.truth() if op in ("all", "any") else operand.numeric() if op == "sum" else operand.number()
        if body.shape:
            return sum_of_arrays(folds, operand)
        term = close_folds(op, folds, body)
        if node.is_list and op in ("all", "any"):  # a list is whole before the fold can stop early
            return make("guard", close_folds("all", folds, is_defined(body)), term)
        return term

    def array(self, node: syntax.Comprehension, scope: Scope) -> Term:
        if len(node.loops) > 1 or node.loops[0].filters:
            hint = "filter inside a fold; a matrix is `[[... for j in range(m)] for i in range(n)]`"
            raise ExpressionError("a vector takes one `for` and no `if`", node.span, hint)
        (fold,), inner = self.loops(node.loops, scope)
        if fold.op != RANGE:
            raise ExpressionError("a list cannot run over this domain", node.loops[0].span, "use a `range` with an end")
        item = self._reader.operand(node.body, inner)
        if len(item.term.shape) >= MAX_AXES or not has_fixed_shape(item.term, [fold]):
            raise item.wrong("a number, or a row of one fixed length", f"an array has at most {MAX_AXES} axes")
        length = make("add", fold.stop, make("mul", num(-1), fold.start))
        body = item.term
        if fold.start is not ZERO:
            body = replace(body, {fold.index: make("add", fold.index, fold.start)})
        array = Fold("array", fold.index, ZERO, as_length(length, self._reader.ranges), body).close()
        return array if always_defined(length) else make("guard", is_defined(length), array)

    def membership(self, node: syntax.Chain, scope: Scope) -> Term:
        if len(node.operands) > 2:
            raise ExpressionError("`in` cannot be chained with a comparison", node.span, "join them with `and`")
        point, whole = self._reader.operand(node.operands[0], scope), node.operands[1]
        if isinstance(whole, syntax.Call) and self._reader.is_built_in(whole.function, scope, *_OPTIMISERS):
            loop, value = self.single_loop(whole, scope)
            member = is_optimal(point, loop, value.number(), is_least=whole.function.name == "argmin")
        elif self._is_domain(whole, scope):
            (loop,), _ = self.loops([syntax.Loop(node.span, syntax.Name(node.span, "x"), whole, ())], scope)
            if isinstance(whole, syntax.Call) and len(whole.arguments) == 3:
                raise ExpressionError("a `range` after `in` has no step", whole.span, "use `%` for the step")
            member = is_optimal(point, loop, ZERO, is_least=True)  # of a constant, every point of the domain is
        else:
            member = is_member(point, self._reader.argument(whole, scope))
        return member if node.operators[0] == "in" else make("not", member)

    def _is_domain(self, node: syntax.Node, scope: Scope) -> bool:
        """Whether it is a `range` or a type, and not a set."""
        if isinstance(node, syntax.Call):
            return node.function.name == "range" and 0 < len(node.arguments) < 4
        base = node.array if isinstance(node, syntax.Index) else node
        if not isinstance(base, syntax.Name) or base.name not in DOMAINS:
            return False
        own = self._reader.variable(base.name) if base.name not in scope else None
        return own is None or own.kind != "function"

    def single_loop(self, node: syntax.Call, scope: Scope) -> tuple[Fold, Operand]:
        name, (inside, *others) = node.function.name, node.arguments or (node,)
        if others or not isinstance(inside, syntax.Comprehension) or len(inside.loops) > 1:
            example = "a[n] for n in range(inf)" if name == "limit" else "f(z) for z in C"
            raise ExpressionError(
                f"`{name}` takes one expression with one `for`", node.span, f"write `{name}({example})`"
            )
        if len(inside.loops[0].bounds) == 3:
            raise ExpressionError(f"the `range` of `{name}` has no step", inside.loops[0].span, "filter it with `if`")
        (loop,), inner = self.loops(inside.loops, scope)
        return loop, self._reader.operand(inside.body, inner)
