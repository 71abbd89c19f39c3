"""MathML with a rough width, so that a long formula can be cut into pieces between which a line may break.

No browser breaks a line inside a `math` element.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup, escape

LINE = 26  # the width of a piece that fits on a phone, in characters
_SCRIPT = 0.7
_NEEDS_ROW = re.compile(r'<mrow><mo(?! stretchy="false">[(\[])')


class Box(NamedTuple):
    markup: str
    width: float
    is_tall: bool = False
    parts: tuple["Box", ...] = ()  # those of a row, which may be cut
    opens_piece: bool = False  # a line may break before it
    closes_piece: bool = False
    stretches: bool = False  # a bracket around something tall


def token(tag: str, text: str, attributes: str = "") -> Box:
    return Box(f"<{tag}{attributes}>{escape(text)}</{tag}>", len(text))


def infix(sign: str) -> Box:
    return token("mo", sign)._replace(width=len(sign) + 1, opens_piece=sign != ",", closes_piece=sign == ",")


def word(text: str) -> Box:
    return token("mtext", f"\xa0{text}\xa0")._replace(opens_piece=True)


def row(*parts: Box) -> Box:
    if len(parts) == 1:
        return parts[0]
    markup = f"<mrow>{''.join(map(_spliced, parts))}</mrow>"
    return Box(markup, sum(part.width for part in parts), any(part.is_tall for part in parts), parts)


def joined(sign: Box, items: Sequence[Box]) -> Box:
    return row(*[part for item in items for part in (sign, item)][1:])


def fenced(inside: Box, marks: str = "()") -> Box:
    # A stretchy bracket around one line of text is drawn too large by some fonts.
    fixed = "" if inside.is_tall else ' stretchy="false"'
    left, right = (token("mo", mark, fixed)._replace(width=0.6, stretches=inside.is_tall) for mark in marks)
    return row(left, inside, right)


def script(tag: str, base: Box, mark: Box) -> Box:
    """`msub` or `msup`. On a long base the mark goes with the last part, so that the rest may be cut."""
    whole = _element(tag, (base, mark), base.width + _SCRIPT * mark.width)._replace(is_tall=base.is_tall)
    if base.width > LINE and base.parts:
        return whole._replace(parts=(*base.parts[:-1], script(tag, base.parts[-1], mark)))
    return whole


def under(sign: str, lines: Sequence[Box]) -> Box:
    below = lines[0] if len(lines) == 1 else table([[line] for line in lines])
    above = token("mo", sign, ' movablelimits="false"' * sign.isalpha())
    return _element("munder", (above, below), max(len(sign), _SCRIPT * below.width))._replace(is_tall=True)


def fraction(top: Box, bottom: Box, attributes: str = "") -> Box:
    return _element("mfrac", (top, bottom), max(top.width, bottom.width), attributes)._replace(is_tall=True)


def radical(inside: Box) -> Box:
    return _element("msqrt", (inside,), inside.width + 2)


def table(rows: Sequence[Sequence[Box]]) -> Box:
    cells = ("".join(f"<mtd>{cell.markup}</mtd>" for cell in line) for line in rows)
    width = max(sum(cell.width + 1 for cell in line) for line in rows)
    return Box(f"<mtable>{''.join(f'<mtr>{line}</mtr>' for line in cells)}</mtable>", width, is_tall=True)


def as_html(box: Box) -> Markup:
    """One `math` element, or for a long formula several."""
    if box.width <= LINE or not box.parts:
        return Markup(f"<math>{_content(box)}</math>")
    pieces: list[list[Box]] = [[]]
    for part in _cut(box):
        if pieces[-1] and (part.opens_piece or pieces[-1][-1].closes_piece):
            pieces.append([])
        pieces[-1].append(part)
    merged = pieces[:1]
    for piece in pieces[1:]:
        if sum(part.width for part in (*merged[-1], *piece)) <= LINE / 2:
            merged[-1] += piece
        else:
            merged.append(piece)
    return Markup("".join(f"<math>{_piece(piece)}</math>" for piece in merged))


def _element(tag: str, children: Sequence[Box], width: float, attributes: str = "") -> Box:
    markup = f"<{tag}{attributes}>{''.join(child.markup for child in children)}</{tag}>"
    return Box(markup, width, any(child.is_tall for child in children))


def _content(box: Box) -> str:
    return box.markup[len("<mrow>") : -len("</mrow>")] if box.markup.startswith("<mrow>") else box.markup


def _spliced(box: Box) -> str:
    """For a place in a row. Only a prefix sign, or one that stretches, needs a row of its own."""
    return box.markup if _NEEDS_ROW.match(box.markup) else _content(box)


def _cut(box: Box) -> Iterator[Box]:
    for part in box.parts:
        yield from _cut(part) if part.width > LINE and part.parts else (part,)


def _piece(parts: Sequence[Box]) -> str:
    """At the start of a piece a sign would be spaced as a prefix. A lone bracket must not stretch to its piece."""
    markup = list(map(_spliced, parts))
    if parts[0].opens_piece and markup[0].startswith("<mo>"):
        markup[0] = markup[0].replace("<mo>", '<mo form="infix">', 1)
    for place, part in enumerate(parts):
        if part.stretches:
            markup[place] = part.markup.replace("<mo>", '<mo minsize="2em" maxsize="2em">')
    return "".join(markup)
