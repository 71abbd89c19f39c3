"""From syntax to typed terms: names are resolved, `let` is written out, and types and shapes are checked."""

from collections import ChainMap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..core.algebra import build
from ..core.binders import Fold, close_diff, fresh, replace
from ..core.limits import MAX_EXPANDED_DEPTH, MAX_EXPANDED_SIZE, MAX_EXPANSION_STEPS, MAX_RANGE_SIZE
from ..core.precedence import COMPARISON, SUM
from ..core.ranges import Ranges
from ..core.terms import FALSE, ONE, PI, TRUE, ZERO, Term, make, num, operators, subterms
from ..core.totality import Totality
from . import matrices, syntax
from .errors import ExpressionError, Span, suggest
from .operations import (
    BUILT_IN,
    FOLD_OPS,
    Operand,
    alike,
    applied,
    check_arity,
    compared,
    indexed,
    is_defined,
    multiplied,
    negated,
)
from .parser import PRECEDENCE

_CONSTANTS = {"pi": PI, "True": TRUE, "False": FALSE}


@dataclass(frozen=True, eq=False)
class Definition:
    """A `let`. Its body sees its parameters, the definitions in `earlier`, and the claim's variables."""

    name: str
    parameters: tuple[str, ...] | None  # None for a name without brackets
    body: syntax.Node
    earlier: Mapping[str, "Definition"]
    key: str  # this and `text`: as written
    text: str
    place: tuple[str | int, ...]


@dataclass(frozen=True)
class Parameter:
    value: Term


Scope = Mapping[str, Term | Parameter | Definition]


class Elaborator:
    """Elaborates the expressions of one claim. `variable` finds a declared variable by name."""

    def __init__(self, variable: Callable[[str], Term | None], declared: Sequence[str], ranges: Ranges) -> None:
        self._variable, self._declared, self._ranges = variable, declared, ranges
        self._expansions: dict[tuple[Definition, tuple[Term, ...]], Term] = {}
        self._steps = self._depth = 0
        self.used: dict[Definition, None] = {}

    def operand(self, node: syntax.Node, scope: Scope) -> Operand:
        self._steps += 1
        self._depth += 1
        term = (
            None
            if self._steps > MAX_EXPANSION_STEPS or self._depth > 3 * MAX_EXPANDED_DEPTH
            else self._term(node, scope)
        )
        self._depth -= 1
        if term is None or term.depth > MAX_EXPANDED_DEPTH or term.size > MAX_EXPANDED_SIZE:
            message = (
                "with every `let` written out, this is past the limit of "
                f"{MAX_EXPANDED_SIZE:,} parts or {MAX_EXPANDED_DEPTH} levels"
            )
            raise ExpressionError(message, node.span, "use a variable and an assumption in place of a `let`")
        return Operand(term, node.span)

    def _term(self, node: syntax.Node, scope: Scope) -> Term:
        match node:
            case syntax.Number():
                return num(node.value)
            case syntax.Name():
                return self._name(node, scope)
            case syntax.Call():
                return self._call(node, scope)
            case syntax.Unary():
                operand = self.operand(node.operand, scope)
                if node.operator == "not":
                    return make("not", operand.truth())
                return negated(operand) if node.operator == "-" else operand.numeric()
            case syntax.Chain():
                return _chain(node.operators, self._operands(node.operands, scope))
            case syntax.Conditional():
                then, condition, otherwise = self._operands((node.then, node.condition, node.otherwise), scope)
                alike(then, otherwise)
                return make("ite", condition.truth(), then.term, otherwise.term)
            case syntax.Index(array=syntax.Index(indices=(row,)) as rows, indices=(column,)):
                return indexed(self.operand(rows.array, scope), self._operands((row, column), scope), node.span)
            case syntax.Index():
                return indexed(self.operand(node.array, scope), self._operands(node.indices, scope), node.span)
            case syntax.Transpose():
                operand = self.operand(node.matrix, scope)
                if not operand.term.shape:
                    raise operand.wrong("a matrix", "a number has no transpose")
                return make("transpose", operand.term) if len(operand.term.shape) == 2 else operand.term
            case syntax.List():
                return _vector(self._operands(node.items, scope), node.span)
            case syntax.Comprehension(is_list=True):
                return self._array(node, scope)
        hint = "put it in `sum(...)` or another fold, or in square brackets for a vector"
        raise ExpressionError("a `for` needs a fold around it", node.span, hint)

    def _operands(self, nodes: Sequence[syntax.Node], scope: Scope) -> list[Operand]:
        return [self.operand(node, scope) for node in nodes]

    def _lookup(self, node: syntax.Name, scope: Scope) -> Term | Parameter | Definition | None:
        """What the claim binds to the name; None for a built-in one."""
        found = scope[node.name] if node.name in scope else self._variable(node.name)
        if found is None and node.name not in BUILT_IN:
            raise unknown_name(node, [*scope, *self._declared])
        return found

    def _name(self, node: syntax.Name, scope: Scope) -> Term:
        found = self._lookup(node, scope)
        if isinstance(found, Term | Parameter):
            return found if isinstance(found, Term) else found.value
        if found is None and node.name in _CONSTANTS:
            return _CONSTANTS[node.name]
        if found is None or found.parameters is not None:
            raise ExpressionError(f"`{node.name}` is a function", node.span, f"call it: `{node.name}(...)`")
        return self.expand(found, ())

    def _call(self, node: syntax.Call, scope: Scope) -> Term:
        name, arguments = node.function.name, node.arguments
        found = self._lookup(node.function, scope)
        if isinstance(found, Definition) and found.parameters is not None:
            check_arity(name, len(arguments), node.span, len(found.parameters))
            return self.expand(found, tuple(operand.term for operand in self._operands(arguments, scope)))
        if found is not None or name in _CONSTANTS or name == "range":
            hint = "use it after `for i in`" if name == "range" else f"write `{name}*(...)` or `{name}[i]`"
            raise ExpressionError(f"`{name}` is not a function", node.function.span, hint)
        if name in FOLD_OPS and len(arguments) == 1 and isinstance(loop := arguments[0], syntax.Comprehension):
            return self._fold(FOLD_OPS[name], loop, scope)
        if name == "diff":
            check_arity(name, len(arguments), node.span)
            return self._diff(arguments[0], arguments[1], scope)
        if name == "block":
            check_arity(name, len(arguments), node.span)
            return matrices.block(arguments[0], lambda part: self.operand(part, scope))
        if name == "eye":
            check_arity(name, len(arguments), node.span)
            size = _count(self.operand(arguments[0], scope))
            identity = make("eye", self._length(size))
            is_length = _always_defined(size) and self._ranges.nonnegative(size)
            return identity if is_length else make("guard", make("le", ZERO, size), identity)
        return applied(name, self._operands(arguments, scope), node.span)

    def expand(self, definition: Definition, arguments: tuple[Term, ...]) -> Term:
        if (definition, arguments) not in self._expansions:
            names = definition.parameters or ()
            parameters = {name: Parameter(value) for name, value in zip(names, arguments, strict=True)}
            try:
                body = self.operand(definition.body, _within(definition.earlier, parameters))
            except ExpressionError as error:
                error.place = error.place or definition
                raise
            self._expansions[definition, arguments] = body.term
            self.used[definition] = None
        return self._expansions[definition, arguments]

    def _diff(self, expression: syntax.Node, name: syntax.Node, scope: Scope) -> Term:
        point, variable = self.operand(name, scope), fresh("z")
        if isinstance(name, syntax.Name) and isinstance(scope.get(name.name), Parameter):
            body = self.operand(expression, _within(scope, {name.name: Parameter(variable)})).number()
            if point.term.op == "var" and point.term in body.free:
                message = (
                    f"this `diff` is ambiguous: its expression reaches `{point.term}` both as `{name.name}` and not"
                )
                raise ExpressionError(message, name.span, f"write `diff(..., {point.term})` where it is used")
        elif point.term.op == "var" and point.term.kind == "real":
            body = replace(self.operand(expression, scope).number(), {point.number(): variable})
        else:
            raise point.wrong("a real variable", "the second argument of `diff` names a variable of type `real`")
        if any(part.op in ("psd", "pd") and variable in part.free for part in subterms(body, into_binders=True)):
            message = "`diff` cannot tell where `psd` or `pd` switches"
            raise ExpressionError(message, expression.span, "move the condition outside the `diff`")
        matrices.require_derivatives(body, variable, expression.span)
        return close_diff(variable, point.number(), body)

    def loops(self, loops: Sequence[syntax.Loop], scope: Scope) -> tuple[list[Fold], Scope]:
        """An unfinished fold for each `for`, outermost first, and the scope inside them all."""
        folds = []
        for loop in loops:
            bounds = [_count(operand) for operand in self._operands(loop.bounds, scope)]
            start, stop, step = (ZERO, bounds[0], ONE) if len(bounds) == 1 else (*bounds, ONE)[:3]
            index = value = fresh(loop.index.name, "int")
            if step is not ONE:
                value = make("add", start, make("mul", step, index))
                steps_back = make("floordiv", make("add", start, make("mul", num(-1), stop)), step)
                start, stop = ZERO, make("mul", num(-1), steps_back)
            self._ranges = self._ranges.with_index(index, *map(Totality(self._ranges).total, (start, stop)))
            scope = _within(scope, {loop.index.name: value})
            filters = [operand.truth() for operand in self._operands(loop.filters, scope)]
            folds.append(Fold("", index, start, stop, TRUE, _joined("and", filters) if filters else TRUE))
        return folds, scope

    def _fold(self, op: str, node: syntax.Comprehension, scope: Scope) -> Term:
        folds, inner = self.loops(node.loops, scope)
        operand = self.operand(node.body, inner)
        body = operand.truth() if op in ("all", "any") else operand.numeric() if op == "sum" else operand.number()
        if body.shape:
            return _sum_of_arrays(folds, operand)
        term = close_folds(op, folds, body)
        if node.is_list and op in ("all", "any"):  # a list is whole before the fold can stop early
            return make("guard", close_folds("all", folds, is_defined(body)), term)
        return term

    def _array(self, node: syntax.Comprehension, scope: Scope) -> Term:
        if len(node.loops) > 1 or node.loops[0].filters:
            hint = "filter inside a fold; a matrix is `[[... for j in range(m)] for i in range(n)]`"
            raise ExpressionError("a vector takes one `for` and no `if`", node.span, hint)
        (fold,), inner = self.loops(node.loops, scope)
        item = self.operand(node.body, inner)
        if len(item.term.shape) > 1 or not _has_fixed_shape(item.term, [fold]):
            raise item.wrong("a number, or a row of one fixed length", "there are only vectors and matrices")
        length = make("add", fold.stop, make("mul", num(-1), fold.start))
        body = item.term
        if fold.start is not ZERO:
            body = replace(body, {fold.index: make("add", fold.index, fold.start)})
        array = Fold("array", fold.index, ZERO, self._length(length), body).close()
        return array if _always_defined(length) else make("guard", is_defined(length), array)

    def _length(self, count: Term) -> Term:
        """A count in the simplified form in which shapes are compared."""
        length = Totality(self._ranges).total(count)
        return length if self._ranges.nonnegative(length) else build("max", length, 0)


def unknown_name(node: syntax.Name, known: Sequence[str]) -> ExpressionError:
    hint = {"ln": "the natural logarithm is `log`", "e": "declare it in `vars`, or write `exp(1)`"}.get(node.name)
    hint = hint or suggest(node.name, [*sorted(BUILT_IN), *known], "declare it in `vars` or define it in `let`")
    return ExpressionError(f"unknown name `{node.name}`", node.span, hint)


def close_folds(op: str, folds: Sequence[Fold], body: Term) -> Term:
    """Nest the loops around `body`. Filters move into the body, except in `minimum` and `maximum`."""
    occupied = TRUE  # whether the loops inside yield anything: an empty one is skipped, not undefined
    for fold in reversed(folds):
        keep = fold.keep
        if op in ("minimum", "maximum"):
            keep = _joined("and", [part for part in (keep, occupied) if part is not TRUE] or [TRUE])
            occupied = fold._replace(op="any", body=keep, keep=TRUE).close()
        elif keep is not TRUE:
            if op in ("sum", "prod"):
                body = make("ite", keep, body, ZERO if op == "sum" else ONE)
            else:
                body = make("or", make("not", keep), body) if op == "all" else make("and", keep, body)
            keep = TRUE
        body = fold._replace(op=op, body=body, keep=keep).close()
    return body


def _sum_of_arrays(folds: Sequence[Fold], operand: Operand) -> Term:
    shape = operand.term.shape
    if not _has_fixed_shape(operand.term, folds):
        raise operand.wrong("terms of one fixed shape", "a length may not depend on the loop")
    places = [fresh("j", "int") for _ in shape]
    total = close_folds("sum", folds, make("index", operand.term, *places))
    for place, length in reversed(list(zip(places, shape, strict=True))):
        total = Fold("array", place, ZERO, length, total).close()
    if all(length.op == "var" or (length.op == "num" and length.data > 0) for length in shape):
        return total
    return make("guard", close_folds("all", folds, is_defined(operand.term)), total)  # it may have no entries


def _has_fixed_shape(term: Term, folds: Sequence[Fold]) -> bool:
    return _always_defined(*term.shape) and not any(fold.index in size.free for fold in folds for size in term.shape)


def _count(operand: Operand) -> Term:
    """An integer that shapes may depend on. It is simplified while the file loads, so it must be cheap."""
    term = operand.integer()
    if term.size > MAX_RANGE_SIZE or "diff" in operators(term):
        message = f"a bound of `range` or a length is limited to {MAX_RANGE_SIZE:,} parts and no `diff`"
        raise ExpressionError(message, operand.span, "use a variable, and assume that it equals this")
    return term


def _chain(signs: Sequence[str], operands: Sequence[Operand]) -> Term:
    level = PRECEDENCE[signs[0]]
    if level < COMPARISON:
        return _joined(signs[0], [operand.truth() for operand in operands])
    if level == COMPARISON:
        return _joined("and", list(map(compared, signs, operands, operands[1:])))
    if level == SUM:
        parts = [operands[0].numeric()]
        for sign, operand in zip(signs, operands[1:], strict=True):
            parts.append(negated(operand) if sign == "-" else operand.numeric())
            alike(operands[0], operand)
        return make("add", *parts)
    if set(signs) == {"*"} and not any(operand.term.shape for operand in operands):
        return make("mul", *(operand.number() for operand in operands))
    result = operands[0]
    for sign, operand in zip(signs, operands[1:], strict=True):
        result = Operand(multiplied(sign, result, operand), (result.span[0], operand.span[1]))
    return result.term


def _vector(items: Sequence[Operand], span: Span) -> Term:
    if not items:
        raise ExpressionError("a list needs at least one entry", span, "write `[a, b]`")
    if len(items[0].term.shape) > 1:
        raise items[0].wrong("a number or a row", "there are only vectors and matrices")
    for item in items[1:]:
        alike(items[0], item)
    return make("vector", *(item.term for item in items))


def _always_defined(*terms: Term) -> bool:
    """Whether integer terms are surely defined, so that simplifying them loses nothing."""
    return all(
        part.args[1].op == "num" and part.args[1] is not ZERO
        if part.op in ("floordiv", "mod")
        else part.op in ("num", "var", "add", "mul", "abs", "min", "max") or (part.op, part.kind) == ("pow", "int")
        for part in subterms(*terms)
    )


def _joined(op: str, parts: Sequence[Term]) -> Term:
    return parts[0] if len(parts) == 1 else make(op, *parts)


def _within(outer: Scope, inner: Scope) -> Scope:
    return ChainMap(dict(inner), outer)  # type: ignore[arg-type]  # only ever read
