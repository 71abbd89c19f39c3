"""A prover's formulas and sentences, rearranged as a mathematician writes them. Each change keeps the meaning."""

import re
from collections.abc import Sequence
from contextlib import suppress

from ...spec.language.core.precedence import COMPARISON, SUM
from ...spec.language.text import syntax, unparse
from ...spec.language.text.errors import ExpressionError
from ...spec.language.text.parser import parse

_TERM = r"[\w +*-]+?"
_BETWEEN = re.compile(rf"`(?:(\w+) >= ({_TERM})|({_TERM}) <= (\w+)) and (\w+) < ({_TERM})`")
_OVER_RANGE = re.compile(rf"over `(\w+)` in `range\(({_TERM}), ({_TERM})\)`")


def balanced(text: str) -> str:
    """
    >>> balanced("a - 2*b + c >= 0")
    'a + c >= 2*b'
    """
    with suppress(ExpressionError):
        match parse(text) if text.endswith(" 0") else None:
            case syntax.Chain(operands=(syntax.Chain() as left, syntax.Number(value=0)), operators=(sign,)) as whole:
                if (unparse.level(whole), unparse.level(left)) == (COMPARISON, SUM) and "-" in left.operators:
                    terms = list(zip(("+", *left.operators), left.operands, strict=True))
                    sides = [tuple(term for its, term in terms if its == side) for side in "+-"]
                    sums = (syntax.Chain(left.span, x, ("+",) * (len(x) - 1)) if x[1:] else x[0] for x in sides)
                    return unparse.to_text(syntax.Chain(whole.span, tuple(sums), (sign,)))
    return text


def with_ranges(conditions: Sequence[str]) -> list[str]:
    """
    >>> with_ranges(["k >= 0", "k < m", "x > k"])
    ['0 <= k < m', 'x > k']
    """
    merged: list[str] = []
    for condition in conditions:
        if merged and (pair := f"`{merged[-1]} and {condition}`") != (chain := _BETWEEN.sub(_as_chain, pair)):
            merged[-1] = chain.strip("`")
        else:
            merged.append(condition)
    return merged


def sentence(text: str) -> str:
    """
    >>> sentence("Take any `i` with `i >= 1 and i < n`. Add up `x - y == 0` over `k` in `range(0, m)`.")
    'Take any `i` with `1 <= i < n`. Add up `x == y` over `0 <= k < m`.'
    """
    text = _OVER_RANGE.sub(r"over `\2 <= \1 < \3`", _BETWEEN.sub(_as_chain, text))
    return re.sub(r"`([^`]+)`", lambda found: f"`{balanced(found[1])}`", text)


def _as_chain(found: re.Match[str]) -> str:
    index, start = found[1] or found[4], found[2] or found[3]
    is_plain = index == found[5] and not re.search(r"\b(and|or|not|if|in)\b", f"{start} {found[6]}")
    return f"`{start} <= {index} < {found[6]}`" if is_plain else found[0]
