"""One spelling for each piece of mathematics, without what only changes its looks.

Letters and signs become Unicode characters. A number is one token, and so are an upright name, `\\mathrm{Var}`,
a remark, `\\text{for all}`, a label and a citation.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from ..source.passages import CITATIONS
from ..source.tokens import Stream, Token, spelled, words

THIN, GAP, ROW = r"\,", r"\quad", "\\\\"
MAX_NESTING = 40

_GREEK = {
    unicodedata.name(chr(code)).split()[-1].lower().replace("lamda", "lambda"): chr(code)
    for code in range(ord("α"), ord("ω") + 1)
}
_SPELLINGS = {
    **{f"\\{name}": letter for name, letter in _GREEK.items()},
    **{f"\\{prefix}{name.title()}": letter.upper() for name, letter in _GREEK.items() for prefix in ("", "var")},
    **{
        spelling: canonical
        for canonical, spellings in {
            "ϵ": r"\epsilon",
            "ε": r"\varepsilon",
            "ϕ": r"\phi",
            "φ": r"\varphi",
            "ϑ": r"\vartheta",
            "ϱ": r"\varrho",
            "ℓ": r"\ell",
            "≤": r"\le \leq \leqslant \leqq ⩽",
            "≥": r"\ge \geq \geqslant \geqq ⩾",
            "<": r"\lt",
            ">": r"\gt",
            "≠": r"\ne \neq",
            "≔": r"\coloneqq \coloneq \triangleq \defeq ≜",
            "≕": r"\eqqcolon",
            "∈": r"\in",
            "∼": r"\sim",
            "→": r"\to \rightarrow \longrightarrow",
            "⇒": r"\Rightarrow \implies \Longrightarrow \therefore ⟹",
            "⇔": r"\Leftrightarrow \iff \Longleftrightarrow ⟺",
            "·": r"\cdot ⋅",
            "×": r"\times",
            "-": "−",
            "*": r"\ast \star",
            "'": r"\prime ′",
            ":": r"\colon",
            "…": r"\ldots \cdots \dots \dotsc \dotsb \vdots \ddots",
            "∞": r"\infty",
            "∂": r"\partial",
            "∇": r"\nabla",
            "⊤": r"\top \intercal",
            "|": r"\vert",
            "‖": r"\| \Vert",
            "⟨": r"\langle",
            "⟩": r"\rangle",
            "[": r"\lbrack",
            "]": r"\rbrack",
            r"\{": r"\lbrace",
            r"\}": r"\rbrace",
            r"\sum": "∑",
            r"\frac": r"\dfrac \tfrac \cfrac \nicefrac",
            r"\binom": r"\dbinom \tbinom",
            r"\hat": r"\widehat",
            r"\tilde": r"\widetilde",
            r"\bar": r"\overline",
            r"\mathbf": r"\boldsymbol \bm \pmb \bold",
            THIN: r"\; \: \> ~ \thinspace \enspace",
            GAP: r"\qquad",
            ROW: r"\cr \newline",
        }.items()
        for spelling in spellings.split()
    },
    "\\ ": THIN,
}
_FUNCTIONS = re.compile(
    r"\\(exp|log|ln|sinh?|cosh?|tanh?|arc(?:sin|cos|tan)|det|min|max|sup|inf|lim|arg|Pr|dim|ker|gcd|cot|sec|csc)"
)
_INVISIBLE = re.compile(
    r" |\$|\\(!|[bB]igg?[lrm]?|middle|(no)?limits|(display|text|script)style|nonumber|notag|qed(here)?|allowbreak"
    r"|displaybreak|mathstrut|strut|relax|protect|xspace|hfill|small|footnotesize|square|blacksquare"
    r"|(begin|end)\{(split|aligned|gathered|multlined|equation|align|gather|eqnarray)\*?\})"
)
_INVISIBLE_WITH_ARGUMENT = re.compile(r"\\([hv]?phantom|[hv]space|color)")
_TRANSPARENT = re.compile(r"\\(ensuremath|boxed|smash|math(op|rel|bin|clap|llap|rlap|normal)|lefteqn|shoveleft)")
_UPRIGHT = re.compile(r"\\(operatorname|math(rm|sf|tt|it))")
_TEXT = re.compile(r"\\(text(rm|it|sf|tt|sc|bf|normal|up)?|[mh]box)")
_SWITCHES = {r"\rm": r"\mathrm", r"\sf": r"\mathsf", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
_FENCES = {r"\left": {"|": r"\lvert", "‖": r"\lVert", "<": "⟨"}, r"\right": {"|": r"\rvert", "‖": r"\rVert", ">": "⟩"}}
_PAIRS = {(":", "="): "≔", ("=", ":"): "≕", (r"\not", "="): "≠", ("<", "="): "≤", (">", "="): "≥"}
_PAIRS |= {(r"\not", sign): r"\notin" for sign in "∈<>≤≥∼"}
_REMARKS = words("if for and or where with when then so since by as otherwise else i.e. s.t. thus hence iff")
_WORD = re.compile(r"\\(mathrm|text|label|eqref)\{(.*)\}", re.DOTALL)


def tidy(tokens: Iterable[Token]) -> list[Token]:
    result: list[Token] = []
    tidied = list(_tidied(Stream(tokens), 0))
    # `||x||` is a norm, but `|a||b|` is a product.
    is_doubled = all(len(list(run)) == 2 for text, run in groupby(tidied, lambda token: token.text) if text == "|")
    pairs = _PAIRS | {("|", "|"): "‖"} if is_doubled else _PAIRS
    for token in tidied:
        last = result[-1].text if result else ""
        if (last, token.text) in pairs:
            result[-1] = token._replace(text=pairs[last, token.text])
        elif not (token.text == THIN and last in (THIN, GAP)):
            result.append(token)
    return result


def content(text: str, command: str) -> str | None:
    """What a token such as `\\mathrm{Var}` holds, if it is of that command."""
    found = _WORD.fullmatch(text)
    return found[2] if found and found[1] == command else None


def _tidied(stream: Stream, depth: int) -> Iterator[Token]:
    def argument(at: Token) -> list[Token]:
        tokens = stream.argument()
        return list(_tidied(Stream(tokens), depth + 1)) if depth < MAX_NESTING else at.saying(r"\nested")

    while stream:
        token = stream.take()
        text = _SPELLINGS.get(token.text, token.text)
        if _INVISIBLE.fullmatch(text):
            continue
        if _INVISIBLE_WITH_ARGUMENT.fullmatch(text):
            stream.accept("*")
            stream.argument()
        elif _TRANSPARENT.fullmatch(text) or text == r"\textcolor":
            if text == r"\textcolor":
                stream.argument()
            yield from argument(token)
        elif text in (r"\underbrace", r"\overbrace"):
            yield from argument(token)
            if stream.accept("_") or stream.accept("^"):
                stream.argument()
        elif text in (r"\overset", r"\stackrel", r"\underset"):
            yield from _annotated(stream.argument(), argument(token), token)
        elif text in ("^", "_"):  # as a group always, so that `x^23` is not the 23rd power
            inside = stream.argument()
            for _ in range(_arguments_of(inside[0].text) if len(inside) == 1 else 0):
                inside += [*token.saying("{"), *stream.argument(), *token.saying("}")]
            stream.push([*token.saying("{"), *inside, *token.saying("}")])
            yield from (*token.saying(text, "{"), *argument(token), *token.saying("}"))
        elif text in (r"\frac", r"\binom"):
            opening, closing = token.saying("{", "}")
            yield from (*token.saying(text), opening, *argument(token), closing, opening, *argument(token), closing)
        elif text in _SWITCHES:
            rest = stream.until("}")
            stream.push([*token.saying(_SWITCHES[text], "{"), *rest, *token.saying("}", *"}" * (depth == 0))])
        elif _UPRIGHT.fullmatch(text):
            stream.accept("*")
            yield from _upright([part for part in argument(token) if part.text != THIN], token)
        elif _TEXT.fullmatch(text):
            yield from _text(stream.argument(), token)
        elif text in (r"\label", r"\tag", *CITATIONS):
            stream.accept("*")
            command = r"\eqref" if text in CITATIONS else r"\label"
            yield from token.saying(f"{command}{{{spelled(stream.argument()).strip()}}}")
        elif text in _FENCES:
            fence = "".join(part.text for part in argument(token))
            yield from token.saying(_FENCES[text].get(fence, fence)) if fence != "." else ()
        elif text == ROW:
            if stream.peek() == "[":
                stream.option()
            yield from token.saying(ROW)
        elif _is_digit(text):
            yield from token.saying(_number(token, stream))
        elif function := _FUNCTIONS.fullmatch(text):
            yield from token.saying(f"\\mathrm{{{function[1]}}}")
        else:
            yield from token.saying(text)


def _arguments_of(text: str) -> int:
    if text.endswith("frac"):
        return 2
    return text.startswith((r"\math", r"\text", r"\operatorname", r"\hat", r"\bar", r"\tilde", r"\bm", r"\bold"))


def _is_digit(text: str) -> bool:
    return len(text) == 1 and "0" <= text <= "9"


def _number(first: Token, stream: Stream) -> str:
    digits = first.text
    while _is_digit(stream.peek()) or (stream.peek() == "." and "." not in digits):
        token = stream.take()
        if token.text == "." and not _is_digit(stream.peek()):
            stream.push([token])
            break
        digits += token.text
    return digits


def _annotated(above: list[Token], sign: list[Token], at: Token) -> list[Token]:
    """A sign with something over it. Citations are kept, and `def` and `!` make a definition and a demand."""
    remark = spelled(above)
    citations = [f"\\eqref{{{label}}}" for label in re.findall(r"ref\{([^{}]*)\}", remark)]
    if [token.text for token in sign] == ["="]:
        is_given = not citations and re.fullmatch(
            r"(\\\w+? ?\{|\\rm )?(def\.?|!|\\Delta|\\triangle)\}?", remark.strip()
        )
        sign = at.saying("≔") if is_given else sign
    elif len(sign) != 1 or sign[0].text.isalnum():
        return at.saying(r"\overset")
    return [*sign, *at.saying(*citations)]


def _upright(inside: list[Token], at: Token) -> list[Token]:
    name = spelled(inside)
    if all(len(token.text) == 1 or token.text.isdecimal() for token in inside) and re.fullmatch(
        r"[^\W\d_][\w.-]*", name
    ):
        return at.saying(f"\\mathrm{{{name}}}")
    return [*at.saying("{"), *inside, *at.saying("}")]


def _text(inside: list[Token], at: Token) -> list[Token]:
    remark = spelled(inside)
    if re.fullmatch(r"[^\W\d_][\w.-]*", remark) and remark.lower() not in _REMARKS:
        return at.saying(f"\\mathrm{{{remark}}}")
    citations = [f"\\eqref{{{label}}}" for label in re.findall(r"ref\{([^{}]*)\}", remark)]
    return at.saying(f"\\text{{{remark.strip()}}}", *citations) if remark.strip() else at.saying(THIN)
