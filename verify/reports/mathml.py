"""Expressions as MathML, which browsers typeset without a script or a network."""

import re
import unicodedata
from collections.abc import Sequence

from markupsafe import Markup, escape

from ...base.terminal import printable
from ...spec.language.core.precedence import ATOM, COMPARISON, CONDITIONAL, NOT, OR, POWER, PRODUCT, SIGN, SUM
from ...spec.language.core.table import OPERATORS, Spelling
from ...spec.language.text import syntax
from ...spec.language.text.errors import ExpressionError
from ...spec.language.text.parser import parse
from ...spec.language.text.unparse import level

_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−", "and": "∧", "or": "∨", "not": "¬"}
_SIGNS |= {"in": "∈", "not in": "∉"}
_NUMBER_SETS = {"real": "ℝ", "int": "ℤ", "simplex": "Δ"}
# Every other name is shown as a call, since it may be a file's own function.
_SPELLINGS = {
    "norm": Spelling("norm", True, "fence", "‖‖"),
    **{name: Spelling(name, True, "big", name) for name in ("sup", "inf", "argmin", "argmax")},
    "limit": Spelling("limit", True, "big", "lim"),
    **{s.name: s for record in OPERATORS.values() if (s := record.spelling) and s.form != "call"},
}
_LEVELS = {"quantifier": CONDITIONAL, "relation": COMPARISON, "power": POWER, "postfix": POWER}
_RELATIONS = {"implies": "⟹", "iff": "⟺"}
_GREEK = {
    unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda"): chr(code)
    for code in range(ord("α"), ord("ω") + 1)
}
_GREEK |= {name.capitalize(): letter.upper() for name, letter in _GREEK.items()}
_SUBSCRIPTED = re.compile(r"([^\W\d_]+)(?:_(\w+)|(\d+))")
_MAX_TYPESET = 1_500


def formula(text: str) -> Markup:
    """`text` typeset; as code if it is very long, or is not in the claim language."""
    try:
        if len(text) <= _MAX_TYPESET and "CRootOf" not in text:
            return Markup('<math displaystyle="true">{}</math>').format(Markup(_node(parse(text))))
    except ExpressionError:
        pass
    return Markup("<code>{}</code>").format(printable(text))


def prose(text: str) -> Markup:
    """A sentence of ours, with its mathematics in backticks."""
    pieces = text.split("`")
    return Markup("").join(_quoted(piece) if number % 2 else printable(piece) for number, piece in enumerate(pieces))


def _quoted(text: str) -> Markup:
    names_a_key = text.startswith(("--", "uses")) or text in ("show", "let", "tested", "diff")
    return Markup("<code>{}</code>").format(printable(text)) if names_a_key else formula(text.replace(" = ", " == "))


def _tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def _row(*children: str) -> str:
    return children[0] if len(children) == 1 else _tag("mrow", *children)


def _sign(text: str) -> str:
    return _tag("mo", escape(_SIGNS.get(text, text)))


def _word(text: str) -> str:
    return _tag("mtext", f"&#160;{text}&#160;")


def _fenced(inside: str, marks: str = "()") -> str:
    # A stretchy bracket around one line of text is drawn too large by some fonts.
    tall = any(tag in inside for tag in ("<mfrac", "<mtable", "<munder"))
    left, right = (f'<mo stretchy="{str(tall).lower()}" lspace="0" rspace="0">{mark}</mo>' for mark in marks)
    return _row(left, inside, right)


def _listed(nodes: Sequence[syntax.Node]) -> str:
    return _tag("mrow", _sign(",").join(map(_node, nodes)))


def _name(name: str) -> str:
    if (parts := _SUBSCRIPTED.fullmatch(name)) is not None:
        return _tag("msub", _name(parts[1]), _name(parts[2] or parts[3]))
    return _tag("mn" if name.isdigit() else "mi", escape(_GREEK.get(name, name)))


def _level(node: syntax.Node) -> int:
    """As typeset, which for a few forms differs from as written."""
    if isinstance(node, syntax.Call):
        name = node.function.name
        if name in _RELATIONS:
            return CONDITIONAL
        if name in _SPELLINGS and _SPELLINGS[name].form in _LEVELS:
            return _LEVELS[_SPELLINGS[name].form]
        if node.arguments and isinstance(node.arguments[0], syntax.Comprehension):
            return PRODUCT
    if isinstance(node, syntax.Chain) and "%" in node.operators:
        return SUM
    if isinstance(node, syntax.Number) and "e" in node.text.lower():
        return PRODUCT
    return ATOM if isinstance(node, syntax.Conditional) else level(node)


def _node(node: syntax.Node, weakest: int = CONDITIONAL) -> str:
    if _level(node) < weakest:
        return _fenced(_node(node))
    match node:
        case syntax.Number():
            digits, _, exponent = node.text.lower().replace("_", "").partition("e")
            power = _tag("msup", _tag("mn", "10"), _tag("mn", exponent.replace("-", "−")))
            return (
                _tag("mn", digits)
                if not exponent
                else power
                if digits == "1"
                else _row(_tag("mn", digits), _sign("×"), power)
            )
        case syntax.Name():
            return _name(node.name)
        case syntax.Unary():
            return _row(_sign(node.operator), _node(node.operand, SUM if node.operator == "not" else PRODUCT))
        case syntax.Chain() if level(node) == POWER:
            return _tag("msup", _node(node.operands[0], ATOM), _node(node.operands[1]))
        case syntax.Chain() if level(node) == PRODUCT:
            return _product(node)
        case syntax.Chain():
            tighter = NOT if level(node) < NOT else level(node) + 1
            rest = (
                _sign(sign) + _node(part, tighter) for sign, part in zip(node.operators, node.operands[1:], strict=True)
            )
            return _row(_node(node.operands[0], tighter), *rest)
        case syntax.Conditional():
            cases = [
                [_node(node.then), _row(_word("if"), _node(node.condition))],
                [_node(node.otherwise), _word("otherwise")],
            ]
            return _row(_sign("{"), _table(cases))
        case syntax.Index():
            return _tag("msub", _node(node.array, ATOM), _listed(node.indices))
        case syntax.Transpose():
            return _tag("msup", _node(node.matrix, ATOM), _tag("mi", "⊤"))
        case syntax.List() if node.items and all(isinstance(item, syntax.List) for item in node.items):
            return _fenced(_table([list(map(_node, syntax.children(item))) for item in node.items]), "[]")
        case syntax.List():
            return _fenced(_listed(node.items), "[]")
        case syntax.Comprehension():
            return _tag("msub", _fenced(_node(node.body), "[]"), _tag("mrow", _sign(",").join(map(_range, node.loops))))
        case syntax.MemberCall():
            return _row(_node(node.function), _fenced(_listed(node.arguments)))
        case syntax.Typed():
            return _row(_node(node.name), _sign("∈"), _domain(node.type))
        case syntax.Slice():
            start, stop = ([] if end is None else [_node(end)] for end in (node.start, node.stop))
            return _tag("mrow", *start, _sign(":"), *stop)
        case syntax.Call():
            return _call(node.function.name, node.arguments)
    raise NotImplementedError(type(node).__name__)


def _table(rows: Sequence[Sequence[str]]) -> str:
    return _tag("mtable", *(_tag("mtr", *(_tag("mtd", cell) for cell in row)) for row in rows))


def _product(chain: syntax.Chain) -> str:
    first = chain.operands[0]
    done, bare = _node(first, SIGN), _node(first)  # with and without the brackets that a fraction bar replaces
    for place, (sign, operand) in enumerate(zip(chain.operators, chain.operands[1:], strict=True), 2):
        if sign in ("/", "//"):
            done = _tag("mfrac", bare, _node(operand))
            done = _fenced(done, "⌊⌋") if sign == "//" else done
        elif sign == "%":
            done = _row(done, _word("mod"), _node(operand, POWER))
            done = _fenced(done) if place < len(chain.operands) else done
        else:
            last_fold = isinstance(operand, syntax.Call) and place == len(chain.operands)
            factor = _node(operand, PRODUCT if last_fold else POWER)
            # Juxtaposition must not read as one number, one long name, or a call.
            plain = re.match(r"(<\w+>)*<(mi|msqrt|munder)", factor) and not re.search(r"<mi>\w\w+</mi>(</\w+>)*$", done)
            done = _row(done, '<mspace width="0.17em"></mspace>' if plain else _sign("·"), factor)
        bare = done
    return done


def _domain(node: syntax.Node) -> str:
    """A type as the usual set of numbers, or else the set that it names."""
    base, lengths = (node.array, node.indices) if isinstance(node, syntax.Index) else (node, ())
    if not isinstance(base, syntax.Name) or base.name not in _NUMBER_SETS:
        return _node(node, SUM)
    letter, shape = _tag("mi", _NUMBER_SETS[base.name]), _sign("×").join(_node(length, POWER) for length in lengths)
    return _tag("msup", letter, _tag("mrow", shape)) if lengths else letter


def _range(loop: syntax.Loop) -> str:
    bounds = [
        _tag("mi", "∞") if bound == syntax.Name(bound.span, "inf") else _node(bound, SUM) for bound in loop.bounds
    ]
    if not bounds:
        extent = [_name(loop.index.name), _sign("∈"), _domain(loop.domain)]
    elif len(bounds) == 3:
        extent = [_name(loop.index.name), _sign("∈"), _name("range"), _fenced(_listed(loop.bounds))]
    else:
        extent = [
            bounds[0] if bounds[1:] else _tag("mn", "0"),
            _sign("≤"),
            _name(loop.index.name),
            _sign("<"),
            bounds[-1],
        ]
    return _row(*extent, *(_sign(",") + _node(condition, OR) for condition in loop.filters))


def _call(name: str, arguments: Sequence[syntax.Node]) -> str:
    form, marks = (spelling.form, spelling.marks) if (spelling := _SPELLINGS.get(name)) else ("call", "")
    match form, arguments:
        case "big", [syntax.Comprehension() as fold]:
            signs = [_tag("munder", f'<mo movablelimits="false">{marks}</mo>', _range(loop)) for loop in fold.loops]
            return _row(*signs, _node(fold.body, PRODUCT))
        case "quantifier", [syntax.Comprehension() as fold]:
            return _row(_node(fold.body, OR), _word(f"&#160;{marks}"), _sign(",").join(map(_range, fold.loops)))
        case "fence", [x]:
            return _fenced(_node(x), marks)
        case "radical", [x]:
            return _tag("msqrt", _node(x))
        case "power", [x]:
            return _tag("msup", _node(x, ATOM), _tag("mn", marks))
        case "relation", [x]:
            return _row(_node(x, SUM), _sign(marks), _tag("mn", "0"))
        case "subscript", [x]:
            return _tag("msub", _tag("mi", marks), _node(x))
        case "postfix", [x]:
            return _row(_node(x, ATOM), _sign(marks))
        case "slope", [body, x]:
            operator = _tag("mfrac", _tag("mi", marks), _row(_tag("mi", marks), _node(x)))
            return _fenced(_row(operator, _node(body, ATOM)), "[]")
        case "fence", [x, order] if name == "norm":
            mark = _tag("mi", "∞") if order == syntax.Name(order.span, "inf") else _node(order)
            return _tag("msub", _fenced(_node(x), marks), mark)
        case "call", [function, x] if name == "grad":
            return _row(_tag("mi", "∇"), _node(function, ATOM), _fenced(_node(x)))
        case "call", [left, right] if name in _RELATIONS:
            return _row(_node(left, OR), _sign(_RELATIONS[name]), _node(right, OR))
    return _row(_name(name), _fenced(_listed(arguments)))
