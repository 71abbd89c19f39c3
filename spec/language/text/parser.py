"""The parser: Python's expression grammar, cut down to the claim language.

Python's own `ast` is not used. It rounds decimals, drops what follows `#`, gives `^` the wrong
precedence, refuses `lambda` as a name and overflows on long sums.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise

from ..core.limits import MAX_NESTING, deep_recursion
from ..core.precedence import AND, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from . import syntax
from .errors import ExpressionError, Span
from .hints import for_a_missing_operator
from .operations import BUILT_IN
from .syntax import Node
from .tokens import Token, number_value, tokenize

PRECEDENCE = {
    "or": OR,
    "and": AND,
    **dict.fromkeys(("<", "<=", "==", "!=", ">=", ">", "in", "not in", "~"), COMPARISON),
    **dict.fromkeys(("+", "-"), SUM),
    **dict.fromkeys(("*", "/", "//", "%", "@"), PRODUCT),
    "**": POWER,
}

Citation = tuple[dict[syntax.Name, Node], tuple[syntax.Loop, ...]]


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    """Parse one expression, or raise `ExpressionError`.

    >>> parse("2*x^2") == parse("2 * (x**2)")
    True
    """
    parser = _Parser(text)
    with deep_recursion():
        node = parser.expression()
    parser.expect("end")
    if "\n" in text:
        _refuse_joined_lines(text, parser.tokens)
    return node


def _refuse_joined_lines(text: str, tokens: list[Token]) -> None:
    """A line that starts with a sign would continue the one above, although each is a comparison of its own."""
    depth, has_compared, suspect = 0, False, None
    for before, token in pairwise([tokens[0], *tokens]):
        starts_a_line = "\n" in text[before.span[1] : token.span[0]]
        follows_a_value = before.kind in ("name", "number", ")", "]")
        if not depth and has_compared and starts_a_line and follows_a_value and token.kind in ("+", "-", "(", "["):
            suspect = token
        depth += (token.kind in ("(", "[")) - (token.kind in (")", "]"))
        if not depth and token.kind in ("and", "or", "if", "else"):
            has_compared, suspect = False, None
        elif not depth and PRECEDENCE.get(token.kind) == COMPARISON:
            if suspect and not starts_a_line:
                hint = "join two statements with `and`; to continue one, end the line above with this sign"
                raise ExpressionError("this line could be a statement, or continue the one above", suspect.span, hint)
            has_compared, suspect = True, None


@lru_cache(maxsize=1024)
def parse_type(text: str) -> Node:
    """Parse an entry of `vars`, or raise `ExpressionError`."""
    parser = _Parser(text, is_type=True)
    with deep_recursion():
        node = parser.type()
    parser.expect("end")
    return node


def parse_citation(text: str) -> Citation:
    """Parse what follows the id in `uses`: `(x=p[i], y=1) for i in range(n)`, each part optional."""
    parser = _Parser(text)
    bindings: dict[syntax.Name, Node] = {}

    def binding() -> Node:
        name = parser.name()
        if name in bindings:
            raise ExpressionError(f"`{name.name}` is given twice", name.span, "remove one")
        parser.expect("=")
        bindings[name] = parser.expression()
        return name

    with deep_recursion():
        if parser.accept("("):
            parser.items(")", binding)
        loops = parser.loops()
    parser.expect("end")
    return bindings, loops


class _Parser:
    def __init__(self, text: str, *, is_type: bool = False) -> None:
        self.text, self.tokens = text, tokenize(text, is_type=is_type)
        self.position = 0
        self.nesting = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def advance(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, kind: str) -> Token | None:
        return self.advance() if self.next.kind == kind else None

    def expect(self, kind: str) -> Token:
        if self.next.kind == kind:
            return self.advance()
        if self.next.kind == "=":
            hint = "write `for i in range(n)`" if kind == "in" else "equality is written `==`"
        elif self.next.kind == ":":
            hint = "a colon belongs in a slice, as in `x[a:b]`"
        elif self.next.kind in ("name", "number", "(") and kind in ("end", ")", "]"):
            hint = for_a_missing_operator(self.tokens[self.position - 1].text, self.next.text, BUILT_IN)
        elif self.next.kind == "," and kind == "end":
            hint = "decimals take a point, and statements are joined with `and`"
        elif kind == "end":
            hint = "a `for` belongs inside a fold, and every bracket needs its partner"
        else:
            hint = "put a name here" if kind == "name" else f"add `{kind}`"
        wanted = {"end": "the end of the expression", "name": "a name"}.get(kind, f"`{kind}`")
        raise self.unexpected(wanted, hint)

    def unexpected(self, wanted: str, hint: str) -> ExpressionError:
        found = "the end of the expression" if self.next.kind == "end" else f"`{self.next.text[:40]}`"
        return ExpressionError(f"syntax error: expected {wanted}, found {found}", self.next.span, hint)

    def since(self, start: int) -> Span:
        return start, self.tokens[self.position - 1].span[1]

    def descend(self) -> None:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            message = f"the expression is nested deeper than the limit of {MAX_NESTING} levels"
            raise ExpressionError(message, self.next.span, "name its parts with `let`")

    def expression(self, weakest: int = CONDITIONAL) -> Node:
        """Parse as far as operators bind at least as tightly as `weakest`."""
        self.descend()
        start = self.next.span[0]
        node = self.operand(weakest)
        while (level := PRECEDENCE.get(self.next.kind, -1)) >= weakest:
            node = self.chain(node, level, start)
        if weakest == CONDITIONAL and self.accept("if"):
            condition = self.expression(OR)
            self.expect("else")
            otherwise = self.expression()
            node = syntax.Conditional(self.since(start), node, condition, otherwise)
        self.nesting -= 1
        return node

    def chain(self, first: Node, level: int, start: int) -> Node:
        operands, operators = [first], []
        if level == POWER:  # groups to the right, and allows a sign: 2**-1
            operators.append(self.advance().kind)
            operands.append(self.expression(SIGN))
        elif level != COMPARISON and isinstance(first, syntax.Chain) and PRECEDENCE[first.operators[0]] == level:
            operands, operators = list(first.operands), list(first.operators)  # redundant brackets
        while PRECEDENCE.get(self.next.kind) == level:
            operators.append(self.advance().kind)
            operands.append(self.expression(level + 1))
        return syntax.Chain(self.since(start), tuple(operands), tuple(operators))

    def operand(self, weakest: int) -> Node:
        start, kind = self.next.span[0], self.next.kind
        if kind in ("-", "+") or (kind == "not" and weakest <= NOT):
            self.advance()
            operand = self.expression(NOT if kind == "not" else SIGN)
            return syntax.Unary(self.since(start), kind, operand)
        node, nesting = self.atom(), self.nesting
        while self.next.kind in ("[", "."):
            self.descend()
            if self.advance().kind == "[":
                indices = self.items("]", self.subscript)
                node = syntax.Index(self.since(start), node, indices)
                if self.accept("("):
                    arguments = self.items(")", self.element)
                    node = syntax.MemberCall(self.since(start), node, arguments)
            elif self.next.text == "T":
                self.advance()
                node = syntax.Transpose(self.since(start), node)
            elif isinstance(node, syntax.Name) and node.name in ("math", "np", "numpy", "sympy", "sp", "torch"):
                raise ExpressionError(f"there is no module `{node.name}`", self.since(start), "leave the prefix out")
            else:
                raise self.unexpected("`T`", "the only attribute is the transpose, `A.T`")
        self.nesting = nesting
        return node

    def atom(self) -> Node:
        start = self.next.span[0]
        if token := self.accept("number"):
            return syntax.Number(token.span, number_value(token), token.text)
        if self.next.kind == "name":
            name = self.name()
            if not self.accept("("):
                return name
            arguments = self.items(")", self.argument)
            return syntax.Call(self.since(start), name, arguments)
        if self.accept("("):
            node = self.element()
            self.expect(")")
            return node
        if self.accept("["):
            items = self.items("]", self.element)
            if len(items) == 1 and isinstance(items[0], syntax.Comprehension) and not items[0].is_list:
                return syntax.Comprehension(self.since(start), items[0].body, items[0].loops, is_list=True)
            return syntax.List(self.since(start), items)
        if token := self.accept("side"):
            return syntax.Side(token.span, token.text[1])
        if self.next.kind == "~":
            raise self.unexpected("a value", "write `not`; a law is given as `X ~ Normal(0, 1)`")
        raise self.unexpected("a value", "put a number, a name or a bracket here")

    def subscript(self) -> Node:
        start = self.next.span[0]
        first = None if self.next.kind == ":" else self.expression()
        if first is not None and self.next.kind != ":":
            return first
        self.advance()
        last = None if self.next.kind in (",", "]", ":") else self.expression()
        if self.next.kind == ":":
            raise self.unexpected("`]`", "a slice has no step; write `[x[2*i] for i in range(n)]`")
        return syntax.Slice(self.since(start), first, last)

    def argument(self) -> Node:
        node = self.element()
        if isinstance(node, syntax.Name) and self.accept(":"):
            declared = self.expression(POWER)
            return syntax.Typed(self.since(node.span[0]), node, declared)
        if isinstance(node, syntax.Name) and node.name == "given" and self.accept("="):
            value = self.expression()
            return syntax.Keyword(self.since(node.span[0]), node.name, value)
        return node

    def type(self) -> Node:
        start = self.next.span[0]
        if self.next.text == "random" and self.tokens[self.position + 1].kind in ("name", "("):
            self.advance()
            self.descend()
            values = self.type()
            return syntax.Random(self.since(start), values)
        if self.accept("("):
            self.descend()
            node = self.type()
            self.expect(")")
            if not self.accept("["):
                return node
            lengths = self.items("]", self.expression)
            return syntax.Index(self.since(start), node, lengths)
        parts = [self.expression(POWER)]
        while self.accept(","):
            parts.append(self.expression(POWER))
        if len(parts) == 1 and self.next.kind != "->":
            return parts[0]
        self.expect("->")
        result = self.expression(POWER)
        return syntax.Arrow(self.since(start), tuple(parts), result)

    def name(self) -> syntax.Name:
        token = self.expect("name")
        return syntax.Name(token.span, token.text, written=self.text[slice(*token.span)])

    def items(self, closing: str, item: Callable[[], Node]) -> tuple[Node, ...]:
        items = []
        while self.next.kind != closing:
            items.append(item())
            if not self.accept(","):
                break
        self.expect(closing)
        return tuple(items)

    def element(self) -> Node:
        start = self.next.span[0]
        body = self.expression()
        loops = self.loops()
        return syntax.Comprehension(self.since(start), body, loops, is_list=False) if loops else body

    def loops(self) -> tuple[syntax.Loop, ...]:
        loops, nesting = [], self.nesting
        while keyword := self.accept("for"):
            self.descend()
            index = self.name()
            self.expect("in")
            domain = self.expression(SUM)
            span = self.since(keyword.span[0])
            if (
                isinstance(domain, syntax.Call)
                and domain.function.name == "range"
                and not 0 < len(domain.arguments) < 4
            ):
                raise ExpressionError("`range` takes 1 to 3 arguments", span, "write `range(start, stop)`")
            filters = []
            while self.accept("if"):
                filters.append(self.expression(OR))
            loops.append(syntax.Loop(span, index, domain, tuple(filters)))
        self.nesting = nesting
        return tuple(loops)
