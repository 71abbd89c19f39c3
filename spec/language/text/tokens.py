"""Splitting an expression into tokens. Numbers are read from their digits, never through a float."""

import re
import unicodedata
from fractions import Fraction
from typing import NamedTuple

from ..core.limits import MAX_DECIMAL_EXPONENT, MAX_DIGITS, MAX_EXPRESSION_LENGTH
from .errors import ExpressionError, Span
from .hints import for_a_sign

KEYWORDS = frozenset({"and", "or", "not", "if", "else", "for", "in"})

_DIGITS = r"[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(rf"({_DIGITS}\.(?:{_DIGITS})?|\.{_DIGITS}|{_DIGITS})(?:[eE]([-+−]?{_DIGITS}))?")
_SIGNS = {"≤": "<=", "≥": ">=", "≠": "!=", "−": "-", "×": "*", "·": "*", "⋅": "*", "^": "**"}
_SIGNS |= {"∈": "in", "∉": "not in", "⩽": "<=", "⩾": ">=", "≦": "<=", "≧": ">=", "÷": "/", "∗": "*", "∼": "~"}
_SYMBOL = re.compile(r"\*\*|//|<=|>=|==|!=|[-+*/%@<>()\[\],.=:~" + "".join(_SIGNS) + "]")
_SIDE = re.compile(r"""(["'])[-+]\1""")
_ARROW = re.compile("->|→")
_FOREIGN = re.compile(r"<=>|<->|==>|=>|->|=<|<>")


class Token(NamedTuple):
    kind: str  # `number`, `name`, `side`, `end`, or the keyword or symbol itself
    text: str
    span: Span


def normal_name(name: str) -> str:
    """The form under which names are compared, as in Python: the micro sign is then the letter mu."""
    return unicodedata.normalize("NFKC", name)


def has_scripts(name: str) -> bool:
    """Whether it has a raised or lowered letter, which normalisation would put on the line."""
    return any(unicodedata.decomposition(letter).startswith(("<sub>", "<super>")) for letter in name)


def is_name(text: str) -> bool:
    return text.isidentifier() and "·" not in text and normal_name(text) not in KEYWORDS


def tokenize(text: str, *, is_type: bool = False) -> list[Token]:
    """Only a type may have an arrow."""
    if len(text) > MAX_EXPRESSION_LENGTH:
        message = f"the expression is longer than the limit of {MAX_EXPRESSION_LENGTH:,} characters"
        raise ExpressionError(message, (0, 1), "use `sum(... for ...)`, or split it with `let`")
    tokens: list[Token] = []
    position = 0
    while position < len(text):
        if text[position].isspace():
            position += 1
            continue
        arrow = _ARROW.match(text, position) if is_type else None
        token = Token("->", arrow.group(), arrow.span()) if arrow else _token_at(text, position)
        if token.kind == "in" and tokens and tokens[-1].kind == "not":
            token = Token("not in", "not in", (tokens.pop().span[0], token.span[1]))
        tokens.append(token)
        position = token.span[1]
    end = tokens[-1].span[1] if tokens else 0
    return [*tokens, Token("end", "", (end, end + 1))]


def number_value(token: Token) -> Fraction:
    mantissa, _, exponent = token.text.replace("_", "").replace("−", "-").lower().partition("e")
    if len(mantissa.replace(".", "")) > MAX_DIGITS:
        message = f"this number has more than the limit of {MAX_DIGITS:,} digits"
        raise ExpressionError(message, token.span, "write it with a power, such as `10**2000`")
    if len(exponent) > MAX_DIGITS or abs(int(exponent or 0)) > MAX_DECIMAL_EXPONENT:
        message = f"this number's exponent is past the limit of {MAX_DECIMAL_EXPONENT:,}"
        raise ExpressionError(message, token.span, "write it with a power, such as `10**2000`")
    return Fraction(mantissa) * Fraction(10) ** int(exponent or 0)


def _token_at(text: str, start: int) -> Token:
    if found := _NUMBER.match(text, start):
        return Token("number", found.group(), found.span())
    if found := _SIDE.match(text, start):
        return Token("side", found.group(), found.span())
    if text[start].isidentifier():
        end = start + 1
        # Unicode allows the middle dot inside a name, but here it multiplies.
        while end < len(text) and text[end] != "·" and f"_{text[end]}".isidentifier():
            end += 1
        name = normal_name(text[start:end])
        return Token(name if name in KEYWORDS else "name", name, (start, end))
    foreign = _FOREIGN.match(text, start)
    if not foreign and (found := _SYMBOL.match(text, start)):
        return Token(_SIGNS.get(found.group(), found.group()), found.group(), found.span())
    stray = foreign.group() if foreign else text[start]
    hint = for_a_sign(stray)
    raise ExpressionError(f"`{stray}` is not part of the claim language", (start, start + len(stray)), hint)
