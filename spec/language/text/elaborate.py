"""From syntax to typed terms: names are resolved, `let` is written out, and types and shapes are checked."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction

from ..core.binders import close_function, fresh
from ..core.chance import OUTCOME
from ..core.functions import filled, signature
from ..core.laws import LAWS
from ..core.limits import MAX_ENTRIES, MAX_EXPANDED_DEPTH, MAX_EXPANDED_SIZE, MAX_EXPANSION_STEPS
from ..core.precedence import COMPARISON, SUM
from ..core.ranges import Ranges
from ..core.sorts import MAX_AXES
from ..core.terms import FALSE, ONE, PI, TRUE, ZERO, Term, make, num
from ..core.totality import Totality
from . import analysis, chance, matrices, syntax
from .comprehensions import DOMAINS, Comprehensions
from .derivatives import diff
from .errors import ExpressionError, Span
from .hints import for_a_name, for_a_sign
from .indexing import Slice, as_count, as_length, called, fitted, guarded, indexed, is_set
from .loops import (
    ENDLESS_RANGE,
    always_defined,
    limit_of,
)
from .operations import (
    BUILT_IN,
    FOLD_OPS,
    OF_CHANCE,
    Operand,
    alike,
    applied,
    check_arity,
    compared,
    joined,
    multiplied,
    negated,
    norm_of,
    takes_a_function,
)
from .parser import PRECEDENCE
from .scopes import Definition, Elaborated, Parameter, Scope, within
from .tokens import has_scripts
from .types import ENDLESS, Type, membership, read_value_type

_CONSTANTS = {"pi": PI, "π": PI, "True": TRUE, "False": FALSE}
_FOLDS = {**FOLD_OPS, "sup": "supremum", "inf": "infimum"}


class Elaborator:
    """Elaborates the expressions of one claim. `variable` finds a variable by name, and `declared` has its spelling."""

    def __init__(self, variable: Callable[[str], Term | None], declared: Mapping[str, str], ranges: Ranges) -> None:
        self.variable, self._declared, self.ranges = variable, declared, ranges
        self._sizes = frozenset(ranges.bounds)
        self._expansions: dict[tuple[Definition, tuple[Term, ...]], Term] = {}
        self._steps = self._depth = 0
        self.comprehensions = Comprehensions(self)
        self.used: dict[Definition, None] = {}
        self.elaborated: list[Elaborated] = []  # for the notation of messages
        self.lengths: dict[Term, None] = {}  # that those in the types of bound variables are at least 1

    def operand(self, node: syntax.Node, scope: Scope) -> Operand:
        """A number, truth value or array."""
        operand = self._elaborated(node, scope)
        if operand.term.kind == "function":
            first = signature(operand.term)[0]
            use = "x[t]" if first.op == "positions" else "x in C" if is_set(operand.term) else "f(x)"
            raise operand.wrong("a value", f"use it as in `{use}`")
        return operand

    def argument(self, node: syntax.Node, scope: Scope) -> Operand:
        """A value or a function. A `let` with parameters stands for a function here."""
        found = scope.get(node.name) if isinstance(node, syntax.Name) else None
        if not isinstance(found, Definition) or not found.parameters:
            return self._elaborated(node, scope)
        types = [
            self._parameter_type(found, name) if name in found.types else make("reals") for name in found.parameters
        ]
        if any(declared.op == "distributions" for declared in types):
            raise ExpressionError(f"`{found.name}` is not defined on a whole space", node.span, "give it `real[n]`")
        points = [fresh(name, part.kind, part.shape) for name, part in zip(found.parameters, types, strict=True)]
        function = self.expand(found, tuple(points))
        if any(point in length.free for point in points for length in function.shape):
            raise ExpressionError(
                f"the shape of `{found.name}` varies", node.span, "a function has values of one shape"
            )
        for point in reversed(points):
            function = close_function(point, function)
        return Operand(function, node.span)

    def types(self, declared: Type, scope: Scope) -> tuple[tuple[Term, ...], list[Term]]:
        """The parts of a type as terms, and the conditions that make each of its lengths at least 1."""
        needs: list[Term] = []

        def length(node: syntax.Node) -> Term:
            count = as_count(operand := self.operand(node, scope))
            if not count.free <= self._sizes:
                raise operand.wrong("a length", "it is an expression in `size` variables")
            total = Totality(self.ranges).total(count)
            if not total.free and (total.op != "num" or not 1 <= total.data <= MAX_ENTRIES):
                raise ExpressionError(f"a length is from 1 to {MAX_ENTRIES:,}", node.span, "or use a `size` variable")
            needs.extend(
                [] if always_defined(count) and self.ranges.nonnegative(total - 1) else [make("le", ONE, count)]
            )
            return total

        return declared.terms(length), needs

    def value_type(self, node: syntax.Node, scope: Scope) -> Term:
        declared = read_value_type(node, lambda length: self.is_built_in(length, scope, ENDLESS))
        (term,), needs = self.types(Type(declared), scope)
        self.lengths.update(dict.fromkeys(needs))
        return term

    def _parameter_type(self, definition: Definition, name: str) -> Term:
        try:
            return self.value_type(definition.types[name], {})
        except ExpressionError as error:
            error.place, error.is_in_key = error.place or definition, error.place is None
            raise

    def is_built_in(self, node: syntax.Node, scope: Scope, *names: str) -> bool:
        """Whether it is one of these names, and the claim gives it no meaning of its own."""
        is_named = isinstance(node, syntax.Name) and node.name in names
        return is_named and isinstance(node, syntax.Name) and node.name not in scope and node.name not in self._declared

    def _elaborated(self, node: syntax.Node, scope: Scope) -> Operand:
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
        if term.args:
            self.elaborated.append(Elaborated(node, scope, term, self._depth))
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
            case syntax.MemberCall():
                function, arguments = self._elaborated(node.function, scope), self.operands(node.arguments, scope)
                return called(function, arguments, node.span, self.ranges)
            case syntax.Chain() if "in" in node.operators or "not in" in node.operators:
                return self.comprehensions.membership(node, scope)
            case syntax.Chain() if "~" in node.operators:
                return chance.has_law(self, node, scope)
            case syntax.Chain() if (growth := analysis.infinite_limit(self, node, scope)) is not None:
                return growth
            case syntax.Chain():
                return _chain(node.operators, self.operands(node.operands, scope))
            case syntax.Conditional():
                then, condition, otherwise = self.operands((node.then, node.condition, node.otherwise), scope)
                alike(then, otherwise)
                return make("ite", condition.truth(), then.term, otherwise.term)
            case syntax.Index():
                return self._index(node, scope)
            case syntax.Typed():
                raise ExpressionError("a type cannot stand here", node.span, "it belongs in the name of a `let`")
            case syntax.Keyword():
                raise ExpressionError(
                    "`given=` cannot stand here", node.span, "it comes last in `E`, `Pr`, `Var` or `Cov`"
                )
            case syntax.Side():
                raise ExpressionError("a side cannot stand here", node.span, 'write `limit(f(x), x, 0, "+")`')
            case syntax.Transpose():
                operand = self.operand(node.matrix, scope)
                if len(operand.term.shape) not in (1, 2):
                    raise operand.wrong("a matrix", "only a matrix has a transpose")
                return make("transpose", operand.term) if len(operand.term.shape) == 2 else operand.term
            case syntax.List():
                return _vector(self.operands(node.items, scope), node.span)
            case syntax.Comprehension(is_list=True):
                return self.comprehensions.array(node, scope)
        hint = "put it in `sum(...)` or another fold, or in square brackets for a vector"
        raise ExpressionError("a `for` needs a fold around it", node.span, hint)

    def operands(self, nodes: Sequence[syntax.Node], scope: Scope) -> list[Operand]:
        return [self.operand(node, scope) for node in nodes]

    def _index(self, node: syntax.Index, scope: Scope) -> Term:
        array: syntax.Node = node.array
        parts = node.indices
        while isinstance(array, syntax.Index) and not any(isinstance(part, syntax.Slice) for part in array.indices):
            parts, array = (*array.indices, *parts), array.array  # `A[i][j]` is `A[i, j]`

        def end(part: syntax.Node | None) -> Term | None:
            return None if part is None else as_count(self.operand(part, scope))

        whole = self._elaborated(array, scope)
        indices = [
            Slice(end(part.start), end(part.stop), part.span)
            if isinstance(part, syntax.Slice)
            else self.operand(part, scope)
            for part in parts
        ]
        return indexed(whole, indices, node.span, self.ranges)

    def _lookup(self, node: syntax.Name, scope: Scope) -> Term | Parameter | Definition | None:
        """What the claim binds to the name; None for a built-in one."""
        found = scope[node.name] if node.name in scope else self.variable(node.name)
        if found is None and node.name not in BUILT_IN:
            raise unknown_name(node, [*scope, *self._declared])
        spelling = (
            found.key
            if isinstance(found, Definition)
            else None
            if node.name in scope
            else self._declared.get(node.name)
        )
        if has_scripts(node.written) and spelling is not None and not spelling.lstrip().startswith(node.written):
            message = f"`{node.written}` would be read as `{node.name}`"
            raise ExpressionError(message, node.span, "write an entry as `x[i]` and a power as `x**n`")
        return found

    def _name(self, node: syntax.Name, scope: Scope) -> Term:
        found = self._lookup(node, scope)
        if isinstance(found, Term | Parameter):
            value = found if isinstance(found, Term) else found.value
            is_random = value.op == "var" and value.kind == "function" and value.args[0].op == "outcomes"
            return make("apply", value, OUTCOME) if is_random else value
        if found is None and node.name in _CONSTANTS:
            return _CONSTANTS[node.name]
        if found is None and node.name in (ENDLESS, *DOMAINS):
            raise ExpressionError(
                f"`{node.name}` is not a value", node.span, "declare it in `vars` if you mean a variable"
            )
        if found is None or found.parameters is not None:
            raise ExpressionError(f"`{node.name}` is a function", node.span, f"call it: `{node.name}(...)`")
        return self.expand(found, ())

    def _call(self, node: syntax.Call, scope: Scope) -> Term:
        name, arguments = node.function.name, node.arguments
        found = self._lookup(node.function, scope)
        if isinstance(found, Definition) and found.parameters is not None:
            check_arity(name, len(arguments), node.span, len(found.parameters))
            return self._call_definition(found, [self.argument(argument, scope) for argument in arguments])
        if found is not None and (not isinstance(found, Definition) or found.parameters is None):
            function = self._elaborated(node.function, scope)
            if function.term.kind == "function":
                return called(function, self.operands(arguments, scope), node.span, self.ranges)
        if found is not None or name in (*_CONSTANTS, *DOMAINS, "range"):
            hint = "use it after `for i in`" if name == "range" else f"write `{name}*(...)` or `{name}[i]`"
            raise ExpressionError(f"`{name}` is not a function", node.function.span, hint)
        return self._built_in(node, scope)

    def _call_definition(self, definition: Definition, arguments: Sequence[Operand]) -> Term:
        values: list[Term] = []
        checks: list[Term] = []
        for name, argument in zip(definition.parameters or (), arguments, strict=True):
            declared = self._parameter_type(definition, name) if name in definition.types else None
            values.append(argument.term if declared is None else fitted(argument, declared))
            checks += [] if declared is None else membership(values[-1], declared)
        return guarded(checks, self.expand(definition, tuple(values)))

    def _built_in(self, node: syntax.Call, scope: Scope) -> Term:
        name, arguments = node.function.name, node.arguments
        match name, arguments:
            case _, [syntax.Comprehension() as loop] if name in _FOLDS:
                return self.comprehensions.fold(_FOLDS[name], loop, scope)
            case "sup" | "inf", _:
                raise ExpressionError(f"`{name}` takes a `for`", node.span, f"write `{name}(f(x) for x in C)`")
            case "argmin" | "argmax", _:
                raise ExpressionError(f"`{name}` stands only after `in`", node.span, f"write `p in {name}(...)`")
            case "integral", _:
                return analysis.integral(self, node, scope)
            case "limit", [_, _, *_]:
                return analysis.limit(self, node, scope)
            case _ if name in OF_CHANCE:
                return chance.called(self, node, scope)
            case _ if name in LAWS:
                raise ExpressionError(f"`{name}` stands only after `~`", node.span, f"write `X ~ {name}(...)`")
            case "limit", _:
                index, value = self.comprehensions.single_loop(node, scope)
                if index.op != ENDLESS_RANGE or index.keep is not TRUE:
                    raise ExpressionError("a limit runs over a whole endless range", node.span, "use `range(a, inf)`")
                return limit_of(index, value)
            case "diff", _:
                check_arity(name, len(arguments), node.span)
                return diff(arguments[0], arguments[1], scope, self.operand)
            case "block", _:
                check_arity(name, len(arguments), node.span)
                return matrices.block(arguments[0], lambda part: self.operand(part, scope))
            case "eye" | "ones" | "zeros", _:
                return self._of_lengths(node, scope)
            case "norm", [array, order] if order == syntax.Number(order.span, Fraction(1), "1"):
                return norm_of(self.operand(array, scope), "1")
            case "norm", [array, order] if self.is_built_in(order, scope, ENDLESS):
                return norm_of(self.operand(array, scope), ENDLESS)
        read = self.argument if takes_a_function(name) else self.operand
        return applied(name, [read(argument, scope) for argument in arguments], node.span)

    def _of_lengths(self, node: syntax.Call, scope: Scope) -> Term:
        name, count = node.function.name, len(node.arguments)
        check_arity(name, count, node.span, count if name != "eye" and 1 <= count <= MAX_AXES else 1)
        sizes = [as_count(operand) for operand in self.operands(node.arguments, scope)]
        lengths = [as_length(size, self.ranges) for size in sizes]
        array = make("eye", *lengths) if name == "eye" else filled(lengths, ONE if name == "ones" else ZERO)
        unsure = [size for size in sizes if not (always_defined(size) and self.ranges.nonnegative(size))]
        return guarded([make("le", ZERO, size) for size in unsure], array)

    def expand(self, definition: Definition, arguments: tuple[Term, ...]) -> Term:
        if (definition, arguments) not in self._expansions:
            names = definition.parameters or ()
            parameters = {name: Parameter(value) for name, value in zip(names, arguments, strict=True)}
            try:
                body = self.argument(definition.body, within(definition.earlier, parameters))
            except ExpressionError as error:
                error.place = error.place or definition
                raise
            self._expansions[definition, arguments] = body.term
            self.used[definition] = None
        return self._expansions[definition, arguments]


def unknown_name(node: syntax.Name, known: Sequence[str]) -> ExpressionError:
    hint = for_a_sign("₀") if has_scripts(node.written) else for_a_name(node.name, BUILT_IN, known)
    return ExpressionError(f"unknown name `{node.written or node.name}`", node.span, hint)


def _chain(signs: Sequence[str], operands: Sequence[Operand]) -> Term:
    level = PRECEDENCE[signs[0]]
    if level < COMPARISON:
        return joined(signs[0], [operand.truth() for operand in operands])
    if level == COMPARISON:
        return joined("and", list(map(compared, signs, operands, operands[1:])))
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
    if len(items[0].term.shape) >= MAX_AXES:
        raise items[0].wrong("a number or a row", f"an array has at most {MAX_AXES} axes")
    for item in items[1:]:
        alike(items[0], item)
    return make("vector", *(item.term for item in items))
