"""One side of a relation, as a tree. Where TeX leaves the extent of an operator open, it refuses to guess."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..source.tokens import words
from .cursor import Cursor, bare, is_one_group, normalised, outside, split
from .laws import law_named
from .layout import CLOSING, RELATIONS
from .tidy import ROW, content
from .tree import (
    INFINITY,
    Ambiguous,
    Application,
    Call,
    Derivative,
    Fold,
    Gradient,
    Integral,
    Limit,
    Matrix,
    Moment,
    Node,
    Number,
    Power,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Unreadable,
    Written,
    mentions,
    spelling,
    substituted,
    walk,
)
from .vocabulary import DENSITIES, Vocabulary

MAX_TOKENS = 2500
MAX_DEPTH = 30

FONTS = {r"\mathbf": "bold", r"\mathcal": "cal", r"\mathbb": "bb", r"\mathscr": "scr", r"\mathfrak": "frak"}
_ACCENTS = {f"\\{name}": name for name in ("hat", "bar", "tilde", "dot", "ddot", "check", "vec", "underline")}
_NAMING_SUPERSCRIPTS = {"*": "star", "+": "plus", "-": "minus", "'": "prime", r"\dagger": "dagger", r"\circ": "circ"}
_TRANSPOSES = (("⊤",), (r"\mathrm{T}",), (r"\mathrm{t}",))
_ELEMENTARY = {name: name for name in words("exp log sin cos tan sinh cosh tanh det erf rank diag")}
_ELEMENTARY |= {"ln": "log", "tr": "trace", "Tr": "trace", "trace": "trace", "sgn": "sign", "sign": "sign"}
_ELEMENTARY |= {"arcsin": "asin", "arccos": "acos", "arctan": "atan"}
_MOMENTS = {"E": "E", "Var": "Var", "var": "Var", "Cov": "Cov", "cov": "Cov"}
_BINDERS = ("min", "max", "sup", "inf", "lim", "arg", "argmin", "argmax")
_BRACKETS = ("(", "[", r"\{")
_DIFFERENTIALS = ("d", r"\mathrm{d}", "∂")
_TIMES = ("·", "×")
_BARS = ("|", "‖")


def parse(texts: Written, vocabulary: Vocabulary) -> Node:
    if len(texts) > MAX_TOKENS:
        raise Unreadable(f"a side is longer than the limit of {MAX_TOKENS:,} tokens")
    return _Parser(texts, vocabulary, 0).whole()


def is_letter(text: str) -> bool:
    return len(text) == 1 and text.isalpha()


class _Parser(Cursor):
    def __init__(self, texts: Written, vocabulary: Vocabulary, depth: int) -> None:
        super().__init__(texts)
        self._vocabulary, self._depth = vocabulary, depth
        self._open_bars: list[str] = []
        self._bound: list[str] = []  # by the operators of the current term

    def whole(self) -> Node:
        if r"\choose" in outside(self.texts):
            return Call("binomial", tuple(map(self._inner, split(self.texts, (r"\choose",)))))
        node = self._sum()
        if self.peek():
            raise _not_understood(self.peek())
        return node

    def _inner(self, texts: Written) -> Node:
        return _Parser(texts, self._vocabulary, self._depth + 1).whole()

    def _or_quantity(self, start: int, read: Callable[[Written], Node]) -> Node:
        """What has just been passed over has a known extent, so it is one quantity even if it cannot be read."""
        written = self.since(start)
        try:
            return read(written)
        except Unreadable:
            return Quantity(written)

    def _sum(self) -> Node:
        signs, terms, ended, outer = list[str](), list[Node](), list[str](), self._bound
        while not terms or self.peek() in ("+", "-"):
            signs.append(self.take() if self.peek() in ("+", "-") else "+")
            self._bound = []
            terms.append(term := self._term())
            if letter := next((letter for letter in ended if mentions(term, letter)), None):
                raise Ambiguous(f"it is not clear how far the operator over `{letter}` reaches")
            ended += self._bound
        self._bound = outer
        return terms[0] if signs == ["+"] else Sum(tuple(signs), tuple(terms))

    def _term(self) -> Node:
        node = _product(self._run())
        while self.peek() in (*_TIMES, "/"):
            sign, is_negated = self.take(), self.accept("-")
            run = self._run()
            right = Sum(("-",), (_product(run),)) if is_negated else _product(run)
            if sign == "/" and len(run) > 1:
                raise Ambiguous("it is not clear how much stands under `/`")
            node = Quotient(node, right) if sign == "/" else Product((node, right), is_dotted=sign == "·")
        return node

    def _run(self) -> list[Node]:
        """Factors that stand side by side."""
        factors = [self._factor()]
        while self._starts_factor():
            if isinstance(factors[-1], Number) and self.peek()[:1].isdecimal() and self.peek(1) not in ("^", "_"):
                raise Ambiguous("two numbers stand side by side")
            factors.append(self._factor())
        return factors

    def _starts_factor(self) -> bool:
        text = self.peek()
        closes_bar = text in _BARS and self._open_bars[-1:] == [text]
        return not (closes_bar or text in ("", "+", "-", "/", *_TIMES) or text in CLOSING)

    def _factor(self) -> Node:
        self._depth += 1
        if self._depth > MAX_DEPTH:
            raise Unreadable(f"the formula is nested deeper than the limit of {MAX_DEPTH}")
        start, node = self.position, self._atom()
        while self.peek() in ("^", "_", "!", "'"):
            if self.accept("!"):
                if self.peek() == "!":
                    raise _not_understood("!!")
                node = Call("factorial", (node,))
            elif self.accept("'"):
                raise Ambiguous("a prime after a bracket may be a transpose or a derivative")
            else:
                lower, upper = self.scripts()
                node = self._subscripted(node, start, lower, upper) if lower else self._raised(node, upper)
        self._depth -= 1
        return node

    def _subscripted(self, base: Node, start: int, lower: Written, upper: Written) -> Node:
        """A bracket with limits is the rise of an antiderivative, and an angle bracket with a subscript is a mean."""
        variables = [symbol for symbol in self._vocabulary.differentials if symbol in walk(base)]
        if upper and self.texts[start] == "[" and len(variables) == 1 and "∞" not in (*lower, *upper):
            ends = (substituted(base, variables[0], self._inner(end)) for end in (upper, lower))
            return self._or_quantity(start, lambda _: Sum(("+", "-"), tuple(ends)))
        if not upper and self.texts[start] == "⟨" and isinstance(base, Quantity):
            inside = Cursor(self.texts[start:]).group()
            return self._or_quantity(start, lambda written: Moment(written, "E", (self._inner(inside),), lower))
        return Quantity(self.since(start))

    def _raised(self, base: Node, upper: Written) -> Node:
        if upper in _TRANSPOSES or (upper == ("T",) and Symbol("T") not in self._vocabulary.alone):
            return Call("transpose", (base,))
        if upper == ("T",):
            return Call("transpose or power", (base, Symbol("T")))
        if upper[:1] == ("-",) and upper[1:] in _TRANSPOSES:
            return Call("transpose", (Power(base, self._inner(("-", "1"))),))
        if base == Symbol("e") and base not in self._vocabulary.alone:
            return Call("exp", (self._inner(upper),))
        return Power(base, self._inner(upper))

    def _atom(self) -> Node:
        text, start = self.peek(), self.position
        if text[:1].isdecimal():
            return self._number()
        if text in (*_BRACKETS, "{"):
            return self._bracket()
        if text in (*_BARS, r"\lvert", r"\lVert"):
            return self._bars()
        if text.startswith(r"\begin{"):
            return self._matrix()
        if text in (r"\lfloor", r"\lceil"):
            return Call(text[2:], (self._inner(self.group()),))
        if text == "⟨":
            parts = split(self.group(), (",",))
            return Call("inner", tuple(map(self._inner, parts))) if len(parts) == 2 else Quantity(self.since(start))
        operators = {
            r"\frac": self._fraction,
            r"\sqrt": self._root,
            r"\binom": lambda _: Call("binomial", (self._inner(self.group()), self._inner(self.group()))),
            "∞": lambda _: INFINITY,
            "∇": self._gradient,
            **dict.fromkeys((r"\sum", r"\prod"), self._fold),
            **dict.fromkeys((r"\int", r"\iint", r"\iiint"), self._integral),
        }
        if text in operators:
            self.take()
            return operators[text](start)
        if (word := content(text, "mathrm")) in _ELEMENTARY:
            self.take()
            return self._elementary(_ELEMENTARY[word or ""], start)
        if word in _BINDERS:
            return self._binder(start)
        return self._named(start)

    def _number(self) -> Node:
        text = self.take()
        if text in ("0", "1") and self.accept("_"):
            lengths = tuple(self._inner((part,)) for part in bare(self.group()) if part not in (",", "×"))
            return Call("zeros" if text == "0" else "ones", lengths)
        return Number(text)

    def _bracket(self) -> Node:
        if self.peek() == r"\{" and self.peek(1).startswith(r"\begin"):
            raise Unreadable("a distinction of cases is not read")
        opening, inside = self.peek(), self.group()
        closing = self.texts[self.position - 1]
        if opening + closing not in ("()", "[]", "{}", r"\{\}"):
            raise Unreadable(f"`{opening}` is closed by `{closing}`")
        if opening == "[" and len(items := split(inside, (",",))) > 1:
            return Matrix(len(items), tuple(map(self._inner, items)))
        node = self._inner(inside)
        if opening == r"\{" and isinstance(node, Symbol | Number):
            raise Unreadable("sets are not read")
        if opening == "{" and isinstance(node, Sum) and len(self.texts) > len(bare(inside)) + 2:
            raise Ambiguous("braces around a sum do not show in print")
        return node

    def _bars(self) -> Node:
        start, opening = self.position, self.peek()
        if opening in _BARS:
            self._open_bars.append(self.take())
            node = self._sum()
            if not self.accept(self._open_bars.pop()):
                raise _not_understood(opening)
        else:
            node = self._inner(self.group())
        if opening in ("|", r"\lvert"):
            is_set = isinstance(node, Symbol) and "cal" in node.marks
            return Quantity(self.since(start)) if is_set else Call("bars", (node,))
        lower, upper = self.scripts()
        kind = {"": "norm", "2": "norm 2", "1": "norm 1", "∞": "norm inf", "F": "norm F", r"\mathrm{F}": "norm F"}
        if "".join(lower) not in kind:
            return Quantity(self.since(start))
        node = Call(kind["".join(lower)], (node,))
        return self._raised(node, upper) if upper else node

    def _matrix(self) -> Node:
        name, inside = self.peek()[7:-1], Cursor(self.group())
        if not name.endswith(("matrix", "array")) or name == "Vmatrix":
            raise Unreadable(f"the environment `{name}` is not read")
        if name == "array":
            inside.group()
        rows = [split(row, ("&",)) for row in split(inside.texts[inside.position :], (ROW,)) if row]
        if len({len(row) for row in rows}) != 1:
            raise Unreadable("the rows of a matrix differ in length")
        matrix = Matrix(len(rows[0]), tuple(self._inner(entry) for row in rows for entry in row))
        return Call("det", (matrix,)) if name == "vmatrix" else matrix

    def _root(self, start: int) -> Node:
        degree = self._inner(self.group()) if self.peek() == "[" else None
        body = self._inner(self.group())
        return Power(body, Quotient(Number("1"), degree)) if degree else Call("sqrt", (body,))

    def _fraction(self, start: int) -> Node:
        top, bottom = self.group(), self.group()
        above, below = bare(top), bare(bottom)
        if not (above[:1] == below[:1] and len(below) > 1 and below[0] in _DIFFERENTIALS and below[1] not in "+-^_"):
            return Quotient(self._inner(top), self._inner(bottom))
        is_second = above[1:5] == below[-4:] == ("^", "{", "2", "}")
        body, name = (above[5:], below[1:-4]) if is_second else (above[1:], below[1:])

        def derivative(written: Written, node: Node) -> Node:
            variable = self._inner(name)
            if not isinstance(variable, Symbol):
                raise Unreadable(f"a derivative in `{spelling(name)}` is not read")
            first = Derivative((*written, *"'" * is_second), variable, node)
            return Derivative(written, variable, first) if is_second else first

        if body:
            return self._or_quantity(start, lambda written: derivative(written, self._inner(body)))
        operand = self._factor()
        if self._starts_factor() or self.peek() in (*_TIMES, "/"):
            raise Ambiguous("it is not clear how far a derivative reaches")
        return self._or_quantity(start, lambda written: derivative(written, operand))

    def _gradient(self, start: int) -> Node:
        has_scripts, operand = any(self.scripts()), self._atom()
        if isinstance(operand, Application) and len(operand.arguments) == 1 and not has_scripts:
            return Gradient(self.since(start), operand.function, operand.arguments[0])
        if not isinstance(operand, Quantity | Symbol):
            raise Unreadable("the variable of `∇` is not clear")
        return Quantity(self.since(start))

    def _fold(self, start: int) -> Node:
        name, (lower, upper) = self.texts[start][1:], self.scripts()
        if not lower or not is_letter(lower[0]) or lower[1:2] not in ((), ("=",), ("∈",)) or "," in outside(lower):
            raise Unreadable(f"the index of `\\{name}_{{{spelling(lower)}}}` is not clear")
        if bool(upper) != (lower[1:2] == ("=",)):
            raise Unreadable(f"`\\{name}` has only one limit")
        index, first = lower[0], self.position
        body = Sum(("-",), (self._term(),)) if name == "sum" and self.accept("-") else self._term()
        is_bracketed = is_one_group(self.texts[first : self.position])
        limits = (self._inner(lower[2:]), self._inner(upper)) if upper else ()
        self._bound.append(index)
        factors, after = _factors(body), list[Node]()
        if name == "prod" and not is_bracketed:  # unlike a sum, it changes with the factors that it takes in
            while len(factors) > 1 and not mentions(factors[-1], index):
                after.insert(0, factors.pop())
            is_divided = isinstance(body, Quotient) and "/" in outside(self.texts[start : self.position])
            is_set_off = self.texts[first] in _BRACKETS and self._set_off(first) == factors
            if (after and not isinstance(after[0], Fold) and not is_set_off) or is_divided:
                raise Ambiguous("it is not clear how far `\\prod` reaches")
        body = _product(factors) if after else body
        return _product([Fold(name, index, limits, () if upper else lower[2:] or lower, body), *after])

    def _set_off(self, place: int) -> list[Node]:
        """The factors in the bracket that opens there, if it is needed only to end an operator."""
        cursor = Cursor(self.texts[place:])
        inside = self._inner(cursor.group())
        return [] if isinstance(inside, Sum) or cursor.peek() in ("^", "_", "!") else _factors(inside)

    def _integral(self, start: int) -> Node:
        (lower, upper), first = self.scripts(), self.position
        wanted = multiplicity = self.texts[start].count("i")
        while wanted:
            if self.peek() in ("", *CLOSING):
                raise Unreadable("an integral has no differential")
            last, text = self.position, self.peek()
            self.group()
            wanted += text.count("i") if text in (r"\int", r"\iint", r"\iiint") else 0
            if text in _DIFFERENTIALS[:2] and (is_letter(self.peek()) or self.peek() in (*FONTS, *_ACCENTS)):
                variable, wanted = self._symbol()[0], wanted - 1
        if self.peek() in (*_BRACKETS, "^") or last == first:
            raise Unreadable("the differential of an integral is not at its end")
        region, inside = self.texts[start + 1 : first], self.texts[first:last]
        ends = (lower, upper) if upper else (("-", "∞"), ("∞",)) if lower == (r"\mathbb", "{", "R", "}") else ()
        if multiplicity > 1:
            nested = (*[r"\int"] * multiplicity, *self.texts[first : self.position])
            node = Quantity(()) if lower or upper else self._inner(nested)
            return replace(node, written=self.since(start)) if isinstance(node, Quantity) else node
        return self._or_quantity(
            start,
            lambda written: Integral(written, variable, tuple(map(self._inner, ends)), region, self._inner(inside)),
        )

    def _binder(self, start: int) -> Node:
        word = content(self.take(), "mathrm")
        if word == "arg":
            self.take()
        lower, _ = self.scripts()
        if not lower and word in ("min", "max") and self.peek() in _BRACKETS:
            parts = split(self.group(), (",",))
            if len(parts) == 1:
                return Quantity(self.since(start))
            return self._or_quantity(start, lambda _: Call(str(word), tuple(map(self._inner, parts))))
        first = self.position
        self.skip_term()
        self._bound += filter(is_letter, lower[:1])
        if word != "lim" or lower[1:2] != ("→",):
            return Quantity(self.since(start))
        inside = self.texts[first : self.position]
        return self._or_quantity(
            start, lambda written: Limit(written, Symbol(lower[0]), self._inner(lower[2:]), self._inner(inside))
        )

    def _elementary(self, name: str, start: int) -> Node:
        lower, upper = self.scripts()
        if self.peek() in _BRACKETS:
            argument = self._bracket()
            if self.peek() in ("^", "!") and name not in ("exp", "det", "trace"):
                raise Ambiguous(f"it is not clear whether the power after `{name}(...)` is inside it")
        else:
            argument = self._unbracketed(name)
        node: Node = Call(name, (argument,))
        if lower and name == "log" and lower != ("e",):
            node = Quotient(node, Call(name, (self._inner(lower),)))
        if (lower and name != "log") or (upper and not "".join(upper).isdecimal()):
            return Quantity(self.since(start))
        return self._raised(node, upper) if upper else node

    def _unbracketed(self, name: str) -> Node:
        factors = [self._factor()]
        if isinstance(factors[0], Number) and is_letter(self.peek()) and self.position not in self.spaced:
            factors.append(self._factor())  # as in `\log 2\pi`
        is_ended = content(self.peek(), "mathrm") in _ELEMENTARY or self.peek() in (r"\sum", r"\prod", r"\int")
        if self.peek() == "/" or (self._starts_factor() and not is_ended):
            raise Ambiguous(f"it is not clear how far `{name}` reaches")
        return _product(factors)

    def _symbol(self) -> tuple[Symbol, Written]:
        """A name, and its superscript if that is no part of the name."""
        text = self.take()
        if text in FONTS or text in _ACCENTS:
            inside = _Parser(bare(self.group()), self._vocabulary, self._depth + 1)
            if inside._depth > MAX_DEPTH:
                raise _not_understood(text)
            is_word = len(inside.texts) > 1 and all(map(is_letter, inside.texts)) and text in FONTS
            if is_word or inside.texts in (("0",), ("1",)):
                symbol, upper = Symbol("".join(inside.texts)), bare(())
            else:
                symbol, upper = inside._symbol()
                if inside.peek() or upper:
                    raise Unreadable(f"`{text}` over more than a name is not read")
            symbol = replace(symbol, marks=tuple(sorted((*symbol.marks, {**FONTS, **_ACCENTS}[text]))))
        elif text == "Δ" and (is_letter(self.peek()) or self.peek() in FONTS) and self.peek() != "Δ":
            symbol, upper = self._symbol()
            return replace(symbol, marks=(*symbol.marks, "change")), upper
        elif is_letter(text) or (content(text, "mathrm") and text != r"\mathrm{d}"):
            symbol = Symbol(content(text, "mathrm") or text)
        else:
            raise _not_understood(text)
        return self._with_scripts(symbol)

    def _with_scripts(self, symbol: Symbol) -> tuple[Symbol, Written]:
        power: Written = ()
        while self.peek() in ("_", "'") or (self.peek() == "^" and not power):
            sign = self.take()
            script = ("'",) if sign == "'" else bare(self.group())
            word = content(script[0], "mathrm") if len(script) == 1 and script not in _TRANSPOSES else None
            if sign == "_":
                symbol = replace(symbol, subscript=(*symbol.subscript, *script))
            elif word or (script and all(text in _NAMING_SUPERSCRIPTS for text in script)):
                marks = (word,) if word else (_NAMING_SUPERSCRIPTS[text] for text in script)
                symbol = replace(symbol, marks=(*symbol.marks, *marks))
            elif script[:1] == ("(",) and script[-1] == ")" and len(script) == 3:
                subscript = (*symbol.subscript, *"," * bool(symbol.subscript), script[1])
                symbol = Symbol(symbol.letter, (*symbol.marks, "up"), subscript)
            else:
                power = script
        return symbol, power

    def _named(self, start: int) -> Node:
        symbol, upper = self._symbol()
        is_moment = symbol.letter in _MOMENTS and set(symbol.marks) <= {"bb"}
        if is_moment and not upper and (self.peek() in _BRACKETS or symbol.marks):
            return self._moment(symbol, start)
        if self.peek() in _BRACKETS and upper not in (*_TRANSPOSES, ("T",)):
            resumed, inside = self.position, self.group()
            if (is_certain := self._is_applied(symbol, bare(inside), resumed, upper)) is not None:
                if upper == ("-", "1") and is_certain:  # an inverse function or a reciprocal: a function either way
                    symbol, upper = replace(symbol, marks=(*symbol.marks, "inverse")), ()
                return self._application(symbol, inside, start, is_certain, is_plain=not upper)
            self.position = resumed
        node: Node = symbol
        if symbol.letter in ("0", "1"):
            lengths = tuple(self._inner((text,)) for text in symbol.subscript if text not in (",", "×"))
            node = Call("zeros" if symbol.letter == "0" else "ones", lengths)
        return self._raised(node, upper) if upper else node

    def _is_applied(self, symbol: Symbol, inside: Written, place: int, upper: Written) -> bool | None:
        """None for a product, and otherwise whether it is certain that the symbol is applied to the bracket."""
        known, marks, is_raised = self._vocabulary, outside(inside), bool(upper)
        if inside and inside[0].startswith(r"\begin"):
            return None
        if has_punctuation(marks) or symbol in known.functions or (symbol == Symbol("Γ") and not is_raised):
            return True
        if symbol.letter in inside and symbol.is_plain:
            return None
        is_value = symbol in known.alone
        if upper == ("-", "1") and symbol in known.applied and not {"+", "-"} & set(marks):
            return True  # the inverse of a function
        with suppress(Unreadable):
            if isinstance(self._inner(inside) if len(inside) < 12 else None, Symbol | Number):
                return None if is_raised and is_value else True
        if symbol in known.applied:
            return None if is_value and (is_raised or place in self.spaced) else not is_value
        return None if is_raised or (is_value and symbol.letter not in "fgh") or place in self.spaced else False

    def _application(self, symbol: Symbol, inside: Written, start: int, is_certain: bool, is_plain: bool) -> Node:
        if symbol.letter in ("O", "o", "Ω", "Θ") and not symbol.subscript and symbol not in self._vocabulary.functions:
            raise Unreadable(f"an order of growth, `{symbol.letter}(...)`, is not read")
        if not is_certain and self.peek() == "^" and symbol in self._vocabulary.alone:
            raise Ambiguous(f"`{symbol.letter}` before a bracket may be a function or a factor")
        if symbol == Symbol("Γ") and is_plain and "," not in outside(inside):
            return Call("gamma", (self._inner(inside),))
        if is_plain and (density := self._density(symbol, inside, start)):
            return density
        # A word may stand for a feature of a law, as in `mode(X)`, or be a mere label, as in `BIC(m)`.
        is_label = any(text.isupper() for text in inside) or len(self._vocabulary.arguments.get(symbol, ())) == 1
        is_operator = (
            (len(symbol.letter) > 1 and is_label)
            or symbol.letter in (*DENSITIES, "1", "Pr")
            or {"cal", "bb"} & set(symbol.marks)
        )
        if (
            (is_operator and symbol not in self._vocabulary.functions)
            or not is_plain
            or has_punctuation([text for text in outside(inside) if text != ","])
        ):
            return Quantity(self.since(start))
        arguments = split(inside, (",",))
        return self._or_quantity(
            start, lambda written: Application(written, symbol, tuple(map(self._inner, arguments)), is_certain)
        )

    def _density(self, symbol: Symbol, inside: Written, start: int) -> Node | None:
        point, *rest = split(bare(inside), (";", "|", r"\mid"))
        parameters = split(rest[0], (",",)) if len(rest) == 1 else []
        is_law = not symbol.subscript and (len(symbol.letter) > 1 or symbol.letter == "N" or "cal" in symbol.marks)
        if not is_law or (law := law_named(symbol.letter, len(parameters))) is None:
            return None
        return self._or_quantity(start, lambda _: Call(f"density {law}", tuple(map(self._inner, (point, *parameters)))))

    def _moment(self, symbol: Symbol, start: int) -> Node:
        if self.peek() in _BRACKETS:
            is_round, inside = self.peek() == "(", self.group()
            if is_round and self.peek() == "^" and {"+", "-"} & set(outside(inside)):  # the power may be inside
                self.scripts()
                return Quantity(self.since(start))
        else:
            first, _ = self.position, self._factor()
            inside = self.texts[first : self.position]
            if self._starts_factor():
                raise Ambiguous("it is not clear how far an expectation reaches")
        if has_punctuation([text for text in outside(inside) if text != ","]):
            return Quantity(self.since(start))
        name = _MOMENTS[symbol.letter]
        written = self.since(start) if symbol.subscript else normalised((name, "(", *inside, ")"))
        try:
            return Moment(written, name, tuple(map(self._inner, split(inside, (",",)))), symbol.subscript)
        except Unreadable:
            return Quantity(written)


def has_punctuation(marks: list[str]) -> bool:
    """Whether the tokens outside brackets hold something that no product would."""
    is_divided = marks.count("|") % 2 or marks.count("‖") % 2
    return bool(is_divided) or any(text in (",", ";", ":", r"\mid") or text in RELATIONS for text in marks)


def _product(factors: list[Node]) -> Node:
    return factors[0] if len(factors) == 1 else Product(tuple(factors))


def _factors(node: Node) -> list[Node]:
    return [part for factor in node.factors for part in _factors(factor)] if isinstance(node, Product) else [node]


def _not_understood(text: str) -> Unreadable:
    if text == "…":
        return Unreadable("dots that stand for further terms are not read")
    return Unreadable(f"`{text[:60]}` is not understood here")
