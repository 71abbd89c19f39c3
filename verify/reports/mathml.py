"""Expressions as MathML, which browsers typeset without a script or a network."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from markupsafe import Markup

from ...base.terminal import printable
from ...spec.language.core.precedence import ATOM, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from ...spec.language.core.table import OPERATORS, Spelling
from ...spec.language.text import syntax
from ...spec.language.text.claim import Claim
from ...spec.language.text.errors import ExpressionError
from ...spec.language.text.operations import BUILT_IN
from ...spec.language.text.parser import parse, parse_type
from ...spec.language.text.unparse import level
from .boxes import LINE, Box, as_html, fenced, fraction, infix, joined, radical, row, script, table, token, under, word

_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−", "and": "∧", "or": "∨", "not": "¬"}
_SIGNS |= {"in": "∈", "not in": "∉", "~": "∼"}
_NUMBER_SETS = {"real": "ℝ", "int": "ℤ", "simplex": "Δ", "bool": "{false, true}", "size": "{1, 2, …}"}
_SPELLINGS = {
    "norm": Spelling("norm", True, "fence", "‖‖"),
    **{name: Spelling(name, True, "big", name) for name in ("sup", "inf", "argmin", "argmax")},
    "limit": Spelling("limit", True, "big", "lim"),
    **{s.name: s for record in OPERATORS.values() if (s := record.spelling) and s.form != "call"},
}
_LEVELS = {"quantifier": CONDITIONAL, "relation": COMPARISON, "power": POWER, "postfix": POWER}
_RELATIONS = {"implies": "⟹", "iff": "⟺"}
_LETTERS = {
    unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda"): chr(code)
    for code in range(ord("α"), ord("ω") + 1)
}
# The other Greek letters look like Latin ones.
GREEK = {name: letter for name, letter in _LETTERS.items() if name != "omicron"}
GREEK |= {name.capitalize(): letter.upper() for name, letter in _LETTERS.items() if letter in "γδθλξπσφψω"}
_STEM = rf"({'|'.join(GREEK)}|[^\W\d_])"
_SUBSCRIPTED, _NUMBERED = re.compile(rf"{_STEM}_([^\W_]+)"), re.compile(rf"{_STEM}(\d+)")
_QUOTED = re.compile(r"`([^`]+)`")
_KEYS = ("show", "let", "tested", "diff", "steps", "uses", "timeout", "bounded")
_RATIONAL = re.compile(r"-?[0-9]{1,12}(/[0-9]{1,12})?")
_MAX_TYPESET = 1_500
_WIDE = 2.2 * LINE  # a fraction, root or case that is wider is written along the line, where it can be cut
_COMMA, _THIN = infix(","), token("mtext", "\u2009")._replace(width=0.2, opens_piece=True)


@dataclass(frozen=True)
class Typesetter:
    """Sets the formulas of one claim, so that no two of its names look alike."""

    names: frozenset[str] = frozenset()  # those that the claim declares or defines
    arrays: frozenset[str] = frozenset()  # the names that may be indexed
    _done: dict[str, Markup] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, claim: object) -> "Typesetter":
        if not isinstance(claim, Claim):
            return cls()
        scope = claim.compiled.scope
        lets = {*scope.definitions, *(found.name for found in claim.compiled.definitions)}
        arrays = {name for name, found in scope.variables.items() if "[" in found.type}
        return cls(frozenset({*scope.variables, *lets}), frozenset(arrays | lets))

    def formula(self, text: str, longest: int = _MAX_TYPESET) -> Markup:
        """`text` typeset; as code if it is too long, or is not in the claim language."""
        if len(text) > longest:
            return _code(text)
        if text not in self._done:
            node = _parsed(text)
            if _RATIONAL.fullmatch(text):  # along the line, as in a witness
                self._done[text] = as_html(token("mn", text.replace("-", "−")))
            else:
                self._done[text] = _code(text) if node is None else as_html(self._for(node)._node(node))
        return self._done[text]

    def domain(self, type_text: str) -> Markup:
        """The set that a type stands for."""
        return as_html(self._domain(parse_type(type_text)))

    def prose(self, text: str, longest: int = _MAX_TYPESET) -> Markup:
        """A sentence of ours, with its mathematics in backticks."""
        pieces = enumerate(_QUOTED.split(text))
        return Markup("").join(self._quoted(x, longest) if place % 2 else printable(x) for place, x in pieces)

    def remark(self, text: str) -> Markup:
        """An author's text. What it has in backticks is typeset if the claim knows its names, and else is code."""

        def quoted(piece: str) -> Markup:
            node = _parsed(_as_comparison(piece))
            names = {name.name for name in syntax.free_names(node)} - self.names - BUILT_IN if node else {"no formula"}
            return self._quoted(piece) if all(len(GREEK.get(name, name)) == 1 for name in names) else _code(piece)

        return Markup("").join(quoted(x) if place % 2 else printable(x) for place, x in enumerate(_QUOTED.split(text)))

    def _quoted(self, text: str, longest: int = _MAX_TYPESET) -> Markup:
        is_code = text.startswith("--") or (text in _KEYS and text not in self.names)
        return _code(text) if is_code else self.formula(_as_comparison(text), longest)

    def _for(self, node: syntax.Node) -> "Typesetter":
        """With the formula's own arrays and Greek letters, such as a definition's parameters."""
        parts = list(syntax.walk(node))
        indexed = {x.array.name for x in parts if isinstance(x, syntax.Index) and isinstance(x.array, syntax.Name)}
        letters = {x.name for x in parts if isinstance(x, syntax.Name) and not x.name.isascii()}
        return replace(self, names=self.names | letters, arrays=self.arrays | indexed)

    def _name(self, name: str) -> Box:
        if (parts := _SUBSCRIPTED.fullmatch(name)) and parts[1] not in self.arrays:
            return script("msub", self._name(parts[1]), self._name(parts[2]))
        if parts := _NUMBERED.fullmatch(name):
            return row(self._name(parts[1]), token("mn", parts[2]))._replace(parts=())
        if name == "eye" and name not in self.names:  # a sentence may leave out its size
            return token("mi", _SPELLINGS[name].marks)
        letter = GREEK.get(name, name)
        is_taken = letter in self.names and name != "pi"  # by a variable that is spelled with the letter itself
        return token("mn" if name.isdigit() else "mi", name if is_taken else letter)

    def _spelling(self, name: str) -> Spelling | None:
        """None for a plain call, such as that of the file's own `norm`."""
        return None if name in self.names else _SPELLINGS.get(name)

    def _level(self, node: syntax.Node) -> int:
        """As typeset, which for a few forms differs from as written."""
        if isinstance(node, syntax.Call):
            name = node.function.name
            if name in _RELATIONS and name not in self.names:
                return CONDITIONAL
            if (spelling := self._spelling(name)) and spelling.form in _LEVELS:
                return _LEVELS[spelling.form]
            if syntax.bound_by(node) and name not in self.names:
                return PRODUCT
            if node.arguments and isinstance(node.arguments[0], syntax.Comprehension):
                return ATOM if node.arguments[0].is_list else PRODUCT
        if isinstance(node, syntax.Chain) and "%" in node.operators:
            return SUM
        if isinstance(node, syntax.Number) and "e" in node.text.lower():
            return PRODUCT
        return ATOM if isinstance(node, syntax.Conditional) else level(node)

    def _listed(self, nodes: Sequence[syntax.Node]) -> Box:
        return joined(_COMMA, [self._node(node) for node in nodes])

    def _node(self, node: syntax.Node, weakest: int = CONDITIONAL) -> Box:
        if self._level(node) < weakest:
            return fenced(self._node(node))
        match node:
            case syntax.Number():
                return _number(node.text)
            case syntax.Name():
                return self._name(node.name)
            case syntax.Unary():
                operand = self._node(node.operand, SUM if node.operator == "not" else PRODUCT)
                return row(token("mo", _SIGNS.get(node.operator, node.operator)), operand)
            case syntax.Chain() if level(node) == POWER:
                return script("msup", self._node(node.operands[0], ATOM), self._node(node.operands[1]))
            case syntax.Chain() if level(node) == PRODUCT:
                return self._product(node)
            case syntax.Chain():
                tighter = NOT if level(node) < NOT else level(node) + 1
                parts = [self._node(node.operands[0], tighter)]
                for sign, following in zip(node.operators, node.operands[1:], strict=True):
                    parts += [infix(_SIGNS.get(sign, sign)), self._end(following, tighter)]
                return row(*parts)
            case syntax.Conditional():
                return self._cases(node)
            case syntax.Index():
                return script("msub", self._node(node.array, ATOM), self._listed(node.indices))
            case syntax.Transpose():
                return script("msup", self._node(node.matrix, ATOM), token("mi", "⊤", ' mathvariant="normal"'))
            case syntax.List() if node.items and all(isinstance(x, syntax.List) and x.items for x in node.items):
                return fenced(table([list(map(self._node, syntax.children(item))) for item in node.items]), "[]")
            case syntax.List():
                return fenced(self._listed(node.items), "[]")
            case syntax.Comprehension():
                return script("msub", fenced(self._node(node.body), "[]"), self._ranges(node.loops))
            case syntax.MemberCall():
                return row(self._node(node.function), fenced(self._listed(node.arguments)))
            case syntax.Typed():
                return row(self._node(node.name), infix("∈"), self._domain(node.type))
            case syntax.Keyword():
                return row(infix("∣"), self._node(node.value))
            case syntax.Side():
                return token("mo", _SIGNS.get(node.sign, node.sign))
            case syntax.Slice():
                start, stop = ([] if end is None else [self._node(end)] for end in (node.start, node.stop))
                return row(*start, token("mo", ":"), *stop)
            case syntax.Call():
                return self._call(node.function.name, node.arguments)
        raise NotImplementedError(type(node).__name__)

    def _cases(self, node: syntax.Conditional) -> Box:
        if _is_number(node.then, 1) and _is_number(node.otherwise, 0):
            return row(token("mn", "𝟙"), fenced(self._node(node.condition), "[]"))
        cases: list[list[Box]] = []
        rest: syntax.Node = node
        while isinstance(rest, syntax.Conditional):
            cases.append([self._node(rest.then), row(word("if"), self._node(rest.condition))])
            rest = rest.otherwise
        cases.append([self._node(rest), word("otherwise")])
        stacked = table(cases)
        along = joined(token("mo", ";")._replace(closes_piece=True), [row(*case) for case in cases])
        return fenced(stacked if stacked.width <= _WIDE else along, "{}")

    def _product(self, chain: syntax.Chain) -> Box:
        first = chain.operands[0]
        bare = self._node(first)  # without the brackets that a fraction bar replaces
        done = bare if self._level(first) >= SIGN or _is_fraction(first, bare) else fenced(bare)
        for place, (sign, operand) in enumerate(zip(chain.operators, chain.operands[1:], strict=True), 2):
            is_last, box = place == len(chain.operands), self._node(operand)
            enclosed = box if self._level(operand) >= POWER else fenced(box)
            if sign in ("/", "//"):
                is_wide = max(bare.width, box.width) > _WIDE
                done = row(done, infix("∕"), enclosed) if is_wide else fraction(bare, box)
                done = fenced(done, "⌊⌋") if sign == "//" else done if is_last or not is_wide else fenced(done)
            elif sign == "%":
                done = row(done, word("mod"), enclosed)
                done = done if is_last else fenced(done)
            else:
                is_last_fold = isinstance(operand, syntax.Call) and is_last and self._level(operand) == PRODUCT
                factor = box if is_last_fold or _is_fraction(operand, box) else enclosed
                # Juxtaposition must not read as one number, one long name, or a call.
                plain = re.match(r"(<\w+>)*<(mi|msqrt|munder)", factor.markup)
                long_name = re.search(r"<mi>\w\w+</mi>(</\w+>)*$", done.markup[-200:])
                long_name = long_name or re.fullmatch(r"<mi>\w\w+</mi>", factor.markup)
                done = row(done, _THIN if plain and not long_name else infix("·"), factor)
            bare = done
        return done

    def _domain(self, node: syntax.Node) -> Box:
        """A type as the usual set of numbers, or else the set that it names."""
        match node:
            case syntax.Random():
                return row(self._domain(node.values), word("\xa0(random)"))
            case syntax.Arrow():
                return row(
                    joined(infix("×"), list(map(self._domain, node.parameters))), infix("→"), self._domain(node.result)
                )
            case syntax.Name(name=name) if name in _NUMBER_SETS:
                return token("mi", _NUMBER_SETS[name])
            case syntax.Index(array=syntax.Name(name="set"), indices=(members,)) if "set" not in self.names:
                return row(token("mi", "𝒫"), fenced(self._domain(members)))
            case syntax.Index(array=base) if (
                isinstance(base, syntax.Arrow) or getattr(base, "name", "") in _NUMBER_SETS
            ):
                letter = fenced(self._domain(base)) if isinstance(base, syntax.Arrow) else self._domain(base)
                weakest = POWER if node.indices[1:] else CONDITIONAL
                return script("msup", letter, joined(infix("×"), [self._bound(x, weakest) for x in node.indices]))
        return self._node(node, SUM)

    def _bound(self, node: syntax.Node, weakest: int) -> Box:
        is_endless = node == syntax.Name(node.span, "inf") and "inf" not in self.names
        return token("mi", "∞") if is_endless else self._node(node, weakest)

    def _range(self, loop: syntax.Loop) -> list[Box]:
        """Where its variable runs, and each filter."""
        index, bounds = self._name(loop.index.name), [self._bound(bound, SUM) for bound in loop.bounds]
        if not bounds:
            extent = row(index, infix("∈"), self._domain(loop.domain))
        elif len(bounds) == 3:
            extent = row(index, infix("∈"), token("mi", "range"), fenced(self._listed(loop.bounds)))
        else:
            extent = row(bounds[0] if bounds[1:] else token("mn", "0"), infix("≤"), index, infix("<"), bounds[-1])
        conditions = (part for condition in loop.filters for part in _conjuncts(condition))
        return [extent, *(self._node(condition, OR) for condition in conditions)]

    def _ranges(self, loops: Sequence[syntax.Loop]) -> Box:
        return joined(_COMMA, [part for loop in loops for part in self._range(loop)])

    def _of_analysis(self, name: str, arguments: Sequence[syntax.Node]) -> Box | None:
        match name, arguments:
            case "integral", [body, x, low, high]:
                sign = script("msup", script("msub", token("mo", "∫"), self._end(low)), self._end(high))
                return row(sign, self._node(body, PRODUCT), _THIN, token("mi", "d"), self._node(x))
            case "limit", [body, x, end, *sides]:
                point = script("msup", self._end(end, ATOM), self._node(sides[0])) if sides else self._end(end)
                return row(under("lim", [row(self._node(x), infix("→"), point)]), self._node(body, PRODUCT))
            case "E" | "Pr" | "Var" | "Cov", [*values, syntax.Keyword() as given]:
                return row(self._name(name), fenced(row(self._listed(values), self._node(given))))
        return None

    def _end(self, node: syntax.Node, weakest: int = CONDITIONAL) -> Box:
        if isinstance(node, syntax.Unary) and node.operator == "-" and isinstance(node.operand, syntax.Name):
            return row(token("mo", "−"), self._bound(node.operand, ATOM))
        return self._bound(node, weakest)

    def _call(self, name: str, arguments: Sequence[syntax.Node]) -> Box:
        form, marks = (spelling.form, spelling.marks) if (spelling := self._spelling(name)) else ("call", "")
        built_in = "" if name in self.names else name
        if built_in in ("integral", "limit", "E", "Pr", "Var", "Cov") and (box := self._of_analysis(name, arguments)):
            return box
        match form, arguments:
            case "big", [syntax.Comprehension() as fold]:
                body, loops = fold.body, fold.loops
                if name == "sum" and isinstance(body, syntax.Conditional) and _is_number(body.otherwise, 0):
                    last = replace(loops[-1], filters=(*loops[-1].filters, body.condition))
                    body, loops = body.then, (*loops[:-1], last)
                signed = row(*(under(marks, self._range(loop)) for loop in loops), self._node(body, PRODUCT))
                return fenced(signed) if fold.is_list else signed
            case "quantifier", [syntax.Comprehension() as fold]:
                return row(self._node(fold.body, OR), word(f"\xa0{marks}"), self._ranges(fold.loops))
            case "fence", [x]:
                return fenced(self._node(x), marks)
            case "radical", [x]:
                inside = self._node(x)
                return radical(inside) if inside.width <= _WIDE else row(token("mi", "sqrt"), fenced(inside))
            case "power", [x]:
                return script("msup", self._node(x, ATOM), token("mn", marks))
            case "relation", [x]:
                return row(self._node(x, SUM), infix(marks), token("mn", "0"))
            case "subscript", [x]:
                return script("msub", token("mi", marks), self._node(x))
            case "postfix", [x]:
                return row(self._node(x, ATOM), token("mo", marks))
            case "slope", [body, x]:
                operator = fraction(token("mi", marks), row(token("mi", marks), self._node(x)))
                return fenced(row(operator, self._node(body, ATOM)), "[]")
            case "fence", [x, order] if name == "norm":
                return script("msub", fenced(self._node(x), marks), self._bound(order, CONDITIONAL))
            case "call", [function, x] if built_in == "grad":
                return row(token("mi", "∇"), self._node(function, ATOM), fenced(self._node(x)))
            case "call", [left, right] if built_in in _RELATIONS:
                return row(self._node(left, OR), infix(_RELATIONS[name]), self._node(right, OR))
            case "call", [top, bottom] if built_in == "binomial":
                return fenced(fraction(self._node(top), self._node(bottom), ' linethickness="0"'))
            case "call", [x] if built_in in ("log2", "log10"):
                return row(script("msub", token("mi", "log"), token("mn", name[3:])), fenced(self._node(x)))
        return row(token("mi", "Γ") if built_in == "gamma" else self._name(name), fenced(self._listed(arguments)))


def formula(text: str) -> Markup:
    """An expression that belongs to no claim."""
    return Typesetter().formula(text)


def _parsed(text: str) -> syntax.Node | None:
    with suppress(ExpressionError):
        return parse(text) if len(text) <= _MAX_TYPESET and "CRootOf" not in text else None
    return None


def _as_comparison(text: str) -> str:
    return text.replace(" = ", " == ")


def _code(text: str) -> Markup:
    return Markup("<code>{}</code>").format(printable(text))


def _number(text: str) -> Box:
    digits, _, exponent = text.lower().replace("_", "").partition("e")
    if not exponent:
        return token("mn", digits)
    power = script("msup", token("mn", "10"), token("mn", exponent.replace("-", "−")))
    return power if digits == "1" else row(token("mn", digits), infix("×"), power)


def _is_number(node: syntax.Node, value: int) -> bool:
    return isinstance(node, syntax.Number) and node.value == value


def _is_fraction(node: syntax.Node, box: Box) -> bool:
    """Its bar then does the work of brackets."""
    return isinstance(node, syntax.Chain) and box.markup.startswith("<mfrac")


def _conjuncts(node: syntax.Node) -> Sequence[syntax.Node]:
    return node.operands if isinstance(node, syntax.Chain) and node.operators[0] == "and" else (node,)
