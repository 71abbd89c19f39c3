"""Trees as text of the claim language, given the rank of each symbol. One translator writes one claim."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ...spec.language.core.precedence import ATOM
from . import operations, quantities
from .indexing import Definition, Indexing
from .names import Names
from .parser import parse
from .tree import (
    INFINITY,
    Call,
    Comparison,
    Fold,
    Matrix,
    Node,
    Number,
    Power,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Unreadable,
    mentions,
    spelling,
    walk,
)
from .values import Binder, Lengths, Mismatch, Value, added, divided, fitted, later, multiplied, scalar, transposed
from .vocabulary import HOLE, MATRIX, VECTOR, Vocabulary

_SIGNS = {"=": "==", "≔": "==", "≕": "==", "≠": "!=", "≤": "<=", "≥": ">=", "<": "<", ">": ">"}
_MAY_BE_CONSTANT = "`{}` may be a constant of mathematics"
_NO_INDEXING = Indexing()
_IDENTITIES = (Symbol("I"), Symbol("I", ("bold",)))


@dataclass
class Variable:
    name: str
    shape: tuple[str, ...] = ()
    kind: str = "real"  # or `int`, `size`, `bool`
    parameters: tuple[Value, ...] = ()  # of a function
    is_sequence: bool = False
    is_random: bool = False


@dataclass
class Abbreviation:
    """A definition of the paper, as a `let`."""

    head: str
    body: Value
    parameters: tuple[Value, ...]
    conditions: list[str]  # those that mention a parameter


class Translator:
    """Unless `is_close`, an integral, limit or moment stands as an unknown, and so does the letter `e`."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        ranks: Mapping[Node, int],
        indexing: Indexing = _NO_INDEXING,
        *,
        is_close: bool = False,
    ) -> None:
        self.vocabulary, self.ranks, self.indexing, self.is_close = vocabulary, ranks, indexing, is_close
        self.names, self.lengths = Names(), Lengths()
        self.variables: dict[Node, Variable] = {}
        self.abbreviations: dict[Node, Abbreviation] = {}
        self.bound: dict[Symbol, Binder] = {}
        self.conditions: dict[str, None] = {}  # that make everything defined
        self.unknowns: dict[str, str] = {}  # quantities that stand as one unknown, with their TeX
        self.conventions: dict[str, None] = {}  # what was taken as usual, apart from abbreviations
        self.doubts: dict[str, None] = {}  # why a counterexample might be one to the reading alone

    def statement(self, node: Node) -> str:
        if not isinstance(node, Comparison):
            return self.value(node).text
        with _blaming(node):
            left, right = fitted([self.value(node.left), self.value(node.right)], self.lengths)
            if left.rank and _SIGNS[node.sign] not in ("==", "!="):
                raise Mismatch("an inequality between arrays has several meanings")
        return f"{left.text} {_SIGNS[node.sign]} {right.text}"

    def for_all(self, node: Node, folds: Sequence[Fold]) -> str:
        """The statement, at each index of the folds."""
        if not folds:
            return self.statement(node)
        with self._running(folds[0]) as binder:
            return f"all({self.for_all(node, folds[1:])}{binder.clause})"

    def define(self, definition: Definition) -> None:
        key, parameters, body, left = definition
        if isinstance(left, Symbol) and key not in self.indexing.running:
            key, parameters = left, ()
        elif isinstance(key, Quantity):
            parameters = tuple(symbol for symbol in parameters if symbol.letter in self.indexing.letters)
        values = [Value(self.names.of(symbol), ATOM, self.shape_of(symbol)) for symbol in parameters]
        binder = Binder(Value(""))
        with self.binding({x: replace(binder, value=value) for x, value in zip(parameters, values, strict=True)}):
            value = self.value(body)
        if value.text == "0" or value.is_row or value.rank != self.ranks.get(definition.key, 0):
            raise Mismatch("the definition has another shape than its symbol")
        if definition.key in self.vocabulary.lengths:
            self.lengths.unite_all(value, Value("", ATOM, self.shape_of(key)))
        heads = (f"{x.text}: real[{later(*x.shape)}]" if x.rank else x.text for x in values)
        head = self.names.of(key) + f"({', '.join(heads)})" * bool(values)
        self.abbreviations[key] = Abbreviation(head, value, tuple(values), binder.conditions)

    def value(self, node: Node) -> Value:
        with _blaming(node):
            match node:
                case Number():
                    return Value(node.text.lstrip("0") if re.match(r"0+[1-9]", node.text) else node.text)
                case Symbol():
                    return self._symbol(node)
                case Sum():
                    return added(node.signs, [self.value(term) for term in node.terms], self.lengths)
                case Product():
                    return self._product(node)
                case Quotient():
                    top, bottom = self.value(node.top), self.value(node.bottom)
                    self.require(bottom, "!= 0")
                    return divided(top, bottom)
                case Power():
                    return operations.power(self, node)
                case Call():
                    return operations.called(self, node)
                case Matrix():
                    return operations.matrix(self, node)
                case Fold():
                    return self._fold(node)
                case Quantity():
                    return quantities.translated(self, node)
        raise Unreadable("a relation stands inside a term")

    def require(self, value: Value, relation: str) -> None:
        sizes = {variable.name for variable in self.variables.values() if variable.kind == "size"}
        factors = re.split(r"\*+", value.text)  # positive as they stand
        if not all(x in sizes or re.fullmatch(r"[1-9][\d.]*|pi", x) for x in factors):
            self.assume(f"{value.text} {relation}".strip())

    def assume(self, condition: str) -> None:
        for binder in reversed(self.bound.values()):
            if _word(binder.value.text).search(condition):
                if not binder.clause:
                    binder.conditions.append(condition)
                    return
                condition = f"all({condition}{binder.clause})"
        self.conditions[condition] = None

    @contextmanager
    def binding(self, binders: Mapping[Symbol, Binder]) -> Iterator[None]:
        outer = self.bound
        self.bound = {**{symbol: binder for symbol, binder in outer.items() if symbol not in binders}, **binders}
        try:
            yield
        finally:
            self.bound = outer

    def shape_of(self, key: Node) -> tuple[str, ...]:
        key = self.vocabulary.key(key) if isinstance(key, Symbol) and HOLE not in key.subscript else key
        rank, stated = self.ranks.get(key, 0), self.vocabulary.lengths.get(key, ())
        return tuple(map(self.length, stated if len(stated) == rank else (None,) * rank))

    def length(self, node: Node | None) -> str:
        if isinstance(node, Number) and node.text.isdecimal() and 0 < int(node.text[:4]) < 1000:
            return str(int(node.text))
        if isinstance(node, Symbol) and not self.vocabulary.split(node)[1] and node not in self.bound:
            self.variable(node).kind = "size"
            return self.names.of(node)
        return self.lengths.unknown()

    def variable(self, key: Node) -> Variable:
        if key not in self.variables:
            known = self.vocabulary
            family = known.key(key) if isinstance(key, Symbol) and HOLE not in key.subscript else key
            is_size = family in known.sizes and isinstance(key, Symbol) and HOLE not in key.subscript
            kind = "size" if is_size else "int" if family in known.integers else "real"
            variable = self.variables[key] = Variable(self.names.of(key), (), kind)
            variable.shape = self.shape_of(key)
            variable.kind = "real" if variable.shape else variable.kind
        return self.variables[key]

    def applied(self, key: Node, arguments: Sequence[Value]) -> Value:
        """A variable or abbreviation, at the arguments if there are any."""
        known = self.abbreviations.get(key)
        if known is None and key not in self.variables:
            self.variable(key).parameters = tuple(arguments)
        parameters = (known or self.variables[key]).parameters
        if len(parameters) != len(arguments) or (not known and self.variables[key].is_sequence):
            raise Unreadable(f"`{self.names.of(key)}` is used with different numbers of arguments")
        for parameter, argument in zip(parameters, arguments, strict=True):
            self.lengths.unite_all(parameter, argument)
        values = {x.text: y.at(ATOM) for x, y in zip(parameters, arguments, strict=True)}
        for condition in known.conditions if known else ():
            self.assume(re.sub(r"(?<![\w.])\w+", lambda found: values.get(found[0], found[0]), condition))
        text = self.names.of(key) + f"({', '.join(argument.text for argument in arguments)})" * bool(arguments)
        return Value(text, ATOM, known.body.shape if known else self.variables[key].shape)

    def integer(self, node: Node) -> Value:
        """An index or a count. Its symbols are thereby integers."""
        value = scalar(self.value(node))
        for symbol in (part for part in walk(node) if isinstance(part, Symbol) and part not in self.bound):
            variable = self.variables.get(symbol) or self.variables.get(self.vocabulary.key(symbol))
            if variable and variable.kind == "real":
                variable.kind = "int"
        return value

    def variables_in(self, text: str) -> dict[Node, Variable]:
        """Also those that it reaches through abbreviations, but no index."""
        indices = set(map(Symbol, self.vocabulary.indices)) - self.vocabulary.random
        for key, abbreviation in reversed(self.abbreviations.items()):  # each uses only those before it
            if _word(self.names.of(key)).search(text):
                text = f"{text} {abbreviation.body.text}"
        return {key: x for key, x in self.variables.items() if key not in indices and _word(x.name).search(text)}

    def make_random(self, variables: Mapping[Node, Variable]) -> None:
        """All that are not known to be fixed, since the other guess would prove too much."""
        known = self.vocabulary
        for key, variable in variables.items():
            is_declared = (known.key(key) if isinstance(key, Symbol) else key) in known.random
            if (is_declared or key not in known.constants) and variable.kind != "size" and not variable.parameters:
                variable.is_random = True
                if not is_declared:
                    self.doubts[f"`{variable.name}` may not be random"] = None

    def is_integer(self, node: Node) -> bool:
        match node:
            case Number():
                return node.text.isdecimal()
            case Symbol() if node in self.bound:
                return bool(self.bound[node].clause) and not self.bound[node].is_label
            case Symbol():
                key = self.vocabulary.key(node)
                return key in self.vocabulary.integers and key not in self.abbreviations
            case Sum() | Product():
                return all(map(self.is_integer, node.terms if isinstance(node, Sum) else node.factors))
        return False

    def _symbol(self, node: Symbol) -> Value:
        if binder := self.bound.get(node):
            return self.applied(Symbol("member"), [binder.value]) if binder.is_label else binder.value
        known = self.vocabulary
        if node == Symbol("π") and node not in known.declared:
            return Value("pi")
        if node.stem in _IDENTITIES and self.ranks.get(known.key(node)) == MATRIX:
            is_sized = len(node.subscript) == 1
            length = self.length(parse(node.subscript, known) if is_sized else None)
            return Value(f"eye({later(length)})", ATOM, (length, length))
        if node.is_plain and node.letter in "ije" and node not in known.integers | known.declared.keys():
            self.doubts[_MAY_BE_CONSTANT.format(node.letter)] = None
            if self.is_close and node.letter == "e" and node not in self.abbreviations and not self.ranks.get(node):
                return Value("exp(1)")
        if "prime" in node.marks or "dagger" in node.marks:
            self.doubts["a prime or dagger may be an operation"] = None
        key, written = known.split(node)
        if hidden := [symbol.letter for symbol in self.bound if symbol.is_plain and symbol.letter in key.subscript]:
            raise Unreadable(f"`{hidden[0]}` is part of the subscript of `{node.letter}`, and is no index there")
        is_entry = key.subscript == (HOLE,) * self.ranks.get(key.stem, 0) and not self.ranks.get(key)
        is_entry &= not any(binder.is_label for binder in self.bound.values())
        is_bound = any(Symbol(text) in self.bound for item in written for text in item)
        if not written or node in self.abbreviations or not (is_entry or is_bound or key in self.indexing.running):
            return self.applied(node, ())
        indices = [self._index(parse(item, known)) for item in written]
        if is_entry and key not in self.abbreviations:
            return self._entry(self._symbol(key.stem), indices)
        return self.member(key, indices)

    def _index(self, node: Node) -> Value:
        if isinstance(node, Symbol) and node in self.bound:
            return self.bound[node].value
        earlier, index = set(self.doubts), self.integer(node)
        for doubt in {_MAY_BE_CONSTANT.format(x.letter) for x in walk(node) if isinstance(x, Symbol)} - earlier:
            self.doubts.pop(doubt, None)  # an `i` in a subscript is no imaginary unit
        return index

    def _entry(self, array: Value, indices: list[Value]) -> Value:
        """The paper counts from 1."""
        for index, length in zip(indices, array.shape, strict=False):
            self._reach(index, length)
        places = ", ".join(f"{index.text} - 1" for index in indices)
        return Value(f"{array.text}[{places}]", ATOM, array.shape[len(indices) :])

    def member(self, key: Node, indices: list[Value]) -> Value:
        if key in self.abbreviations:
            return self.applied(key, indices)
        if len(sizes := self.indexing.lengths.get(key, ())) == len(indices):
            is_new, variable = key not in self.variables, self.variable(key)
            variable.shape = (*map(self.length, sizes if is_new else ()), *variable.shape)
            return self._entry(Value(variable.name, ATOM, variable.shape), indices)
        if len(indices) > 1:
            return self.applied(key, indices)
        variable = self.variable(key)
        variable.is_sequence = True
        if not self._starts_at_least(indices[0], "0", "1") and not indices[0].text.isdecimal():
            self.assume(f"{indices[0].text} >= 0")
        return Value(f"{variable.name}[{indices[0].text}]", ATOM, variable.shape)

    def _starts_at_least(self, index: Value, *starts: str) -> bool:
        pattern = re.compile(rf" for {re.escape(index.text.removesuffix(' + 1'))} in range\(({'|'.join(starts)}),")
        return any(pattern.match(binder.clause) for binder in self.bound.values())

    def _reach(self, index: Value, length: str) -> None:
        """A sum from 1 to `n` over the entries of an array tells its length, unless the text has."""
        for binder in self.bound.values():
            whole = re.fullmatch(r" for \w+ in range\(1, (\w+) \+ 1\)", binder.clause)
            sizes = {variable.name for variable in self.variables.values() if variable.kind == "size"}
            if binder.value == index and whole and (whole[1] in sizes or whole[1].isdecimal()) and whole[1] != "0":
                if self.lengths.find(length)[0] == "?":
                    self.lengths.unite(length, whole[1])
                if self.lengths.find(length) == whole[1]:
                    return
        self.assume(f"1 <= {index.text} <= {later(length)}")

    def _product(self, node: Product) -> Value:
        if any(factor in (Symbol("d"), Symbol("δ")) and not self.is_integer(factor) for factor in node.factors[:-1]):
            self.doubts[operations.DIFFERENTIAL] = None
        factors = [self.value(factor) for factor in node.factors]
        if node.is_dotted and all(factor.rank == VECTOR and not factor.is_row for factor in factors):
            factors[0] = transposed(factors[0])
        return multiplied(factors, self.lengths)

    @contextmanager
    def _running(self, fold: Fold) -> Iterator[Binder]:
        index = Value(self.names.of(Symbol(fold.index)))
        if fold.limits:
            first, last = fold.limits
            stop = "inf" if last == INFINITY else f"{self.integer(last).text} + 1"
            binder = Binder(index, f" for {index.text} in range({self.integer(first).text}, {stop})")
            if first == Number("1") and isinstance(last, Symbol) and last.subscript:  # a count, such as `n_i`
                self.require(self.value(last), ">= 0")
        else:
            binder = Binder(index, self._over_a_set(fold, index), is_label=True)
        with self.binding({Symbol(fold.index): binder}):
            yield binder

    def _over_a_set(self, fold: Fold, index: Value) -> str:
        """The members of all sets are numbered together, and each set is a filter on the numbers."""
        members = Quantity(("in", *fold.over))
        if any(mentions(members, symbol.letter) for symbol in self.bound if symbol.letter != fold.index):
            raise Unreadable(f"the set `{spelling(fold.over)}` changes with an outer variable")
        size = self.length(Symbol("members"))
        variable = self.variable(members)
        variable.kind, variable.shape = "bool", (size,)
        self.unknowns[variable.name] = f"{spelling(fold.over)}, taken as a finite set"
        return f" for {index.text} in range({size}) if {variable.name}[{index.text}]"

    def _fold(self, node: Fold) -> Value:
        with self._running(node) as binder:
            body = self.value(node.body)
        body = scalar(body) if node.name == "prod" else body
        value = replace(body, text=f"{node.name}({body.text}{binder.clause})", level=ATOM)
        if INFINITY in node.limits:
            self.require(value, f"== {value.text}")  # it converges
        return value


def _word(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w.]){re.escape(name)}(?!\w)")


@contextmanager
def _blaming(node: Node) -> Iterator[None]:
    try:
        yield
    except Mismatch as mismatch:
        mismatch.node = mismatch.node or node
        raise
