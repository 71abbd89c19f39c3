"""A claim's `printed` text, whose LaTeX between dollars is typeset."""

import html
import re
from xml.etree.ElementTree import Element

from markupsafe import Markup, escape

from ...base.terminal import printable

_FORMULA = re.compile(r"(?<!\\)\$\$?([^$]+)\$\$?")
_DEFINITION = re.compile(r"\\(def|let|(re)?newcommand|newenvironment|DeclareMathOperator)(?![a-zA-Z])")
_MAX_LENGTH = 2_000
# Nothing else is let through, since `\href` and `\style` would put the author's markup on the page.
_TAGS = re.compile(r"m(i|n|o|text|space|row|frac|sqrt|root|sub|sup|subsup|under|over|underover|table|tr|td|style)")
_ATTRIBUTES = ("accent", "form", "stretchy", "linethickness", "minsize", "maxsize", "width", "displaystyle")


def with_latex(text: str) -> Markup:
    pieces = _FORMULA.split(text)
    return Markup("").join(_formula(piece) if place % 2 else printable(piece) for place, piece in enumerate(pieces))


def _formula(latex: str) -> Markup:
    """As code if it cannot be set faithfully."""
    from latex2mathml.converter import convert_to_element

    try:
        if len(latex) <= _MAX_LENGTH and not _DEFINITION.search(latex):
            return Markup(f"<math>{''.join(map(_markup, convert_to_element(latex)))}</math>")
    except Exception:  # the library's own errors have no common base, and it also lets built-in ones through
        pass
    return Markup("<code>${}$</code>").format(printable(latex))


def _markup(element: Element) -> str:
    text = html.unescape(element.text or "")
    if not _TAGS.fullmatch(element.tag) or re.match(r"\\[a-zA-Z]", text):
        raise ValueError("an unknown command")
    attributes = "".join(f' {key}="{escape(value)}"' for key, value in element.items() if key in _ATTRIBUTES)
    return f"<{element.tag}{attributes}>{escape(printable(text))}{''.join(map(_markup, element))}</{element.tag}>"
