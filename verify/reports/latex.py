"""A LaTeX table for a paper's appendix.

It needs no package. Each row is a `tabular` of its own, with the same widths, so that it breaks across pages.
"""

import re
import unicodedata
from functools import reduce

from ...base.terminal import one_line
from ..outcomes.results import Result
from .model import STATUS_WORDS, Run, grounds, is_erratum, mends_text, step_tally, verdict_label, versions, witness_text

_COLUMNS = "".join(rf"p{{{width}\linewidth}}@{{\hspace{{0.015\linewidth}}}}" for width in (0.36, 0.15, 0.16, 0.27))
_SYMBOLS = dict(
    pair.split("=", 1)
    for pair in [
        r"<=<",
        r">=>",
        r"|=|",
        r"≤=\leq",
        r"≥=\geq",
        r"⩽=\leq",
        r"⩾=\geq",
        r"≠=\neq",
        r"−=-",
        r"×=\times",
        r"·=\cdot",
        r"≈=\approx",
        r"∞=\infty",
        r"∈=\in",
        r"∉=\notin",
        r"⊂=\subset",
        r"⊆=\subseteq",
        r"→=\to",
        r"←=\leftarrow",
        r"↦=\mapsto",
        r"⇒=\Rightarrow",
        r"⇔=\Leftrightarrow",
        r"±=\pm",
        r"÷=\div",
        r"√=\surd",
        r"∑=\sum",
        r"∏=\prod",
        r"∫=\int",
        r"∂=\partial",
        r"∇=\nabla",
        r"∀=\forall",
        r"∃=\exists",
        r"¬=\neg",
        r"∧=\wedge",
        r"∨=\vee",
        r"‖=\|",
        r"⊤=\top",
        r"⪯=\preceq",
        r"⪰=\succeq",
        r"≺=\prec",
        r"≻=\succ",
        r"ℓ=\ell",
        r"°=^\circ",
        r"′='",
        r"∼=\sim",
        r"≡=\equiv",
        r"∝=\propto",
        r"⟨=\langle",
        r"⟩=\rangle",
    ]
)
_LETTERS = dict(
    zip("ßøØłŁæÆœŒı§¶…†", ["ss", "o", "O", "l", "L", "ae", "AE", "oe", "OE", "i", "S", "P", "dots", "dag"], strict=True)
)
_ESCAPES = {
    **{char: "\\" + char for char in "&%$#_{}"},
    **{char: rf"\ensuremath{{{code}}}" for char, code in _SYMBOLS.items()},
    **{char: rf"\{name}{{}}" for char, name in _LETTERS.items()},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': "''",
    "`": "'",
    "[": "{[}",
    "]": "{]}",
    "–": "--",
    "—": "---",
    **dict(zip("‘’“”", ("`", "'", "``", "''"), strict=True)),
}
# By their combining marks. The ogonek needs a package, and is set as a cedilla.
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c", "`'^~=u.\"rHv", strict=True))
_ACCENTS |= {"\u0323": "d", "\u0327": "c", "\u0328": "c"}
_SCRIPTS = {"<super>": "^", "<sub>": "_"}
_GREEK = re.compile(r"GREEK (SMALL|CAPITAL) LETTER (\w+)$")
_GREEK_CAPITALS = ("Gamma", "Delta", "Theta", "Lambda", "Xi", "Pi", "Sigma", "Upsilon", "Phi", "Psi", "Omega")
_OPENING_QUOTE = re.compile(r'(?<!\S)"(?=\w)')
_MAX_WITNESS = 160
_MAX_WORD = 12


def render(run: Run) -> str:
    rule = r"\hrule"
    libraries = ", ".join(f"{name} {version}" for name, version in versions().items())
    summary = f"{run.tally}; {run.outcome}. {run.assurance} Seed {run.settings.seed}; {libraries}."
    return "\n".join(
        [
            r"% Written by lemmata. Include it with \input; it needs no package.",
            r"\par\begingroup\small\setlength{\parindent}{0pt}\setlength{\parskip}{2pt}",
            rf"\textbf{{{_text(run.title)}}}\par\smallskip{rule}",
            _row([rf"\textbf{{{word}}}" for word in ("Claim", "Source", "Verdict", "Evidence")]),
            rule,
            *(_row(_cells(result)) for result in run.results),
            rule,
            *(rf"{_text(f'{item.id} {item.message}')}\par" for item in run.regressions),
            rf"\smallskip\footnotesize {_text(summary)}",
            r"\par\endgroup",
            "",
        ]
    )


def _cells(result: Result) -> list[str]:
    claim, witness = result.claim, witness_text(result.witness)
    remark = "erratum" if is_erratum(result) else "" if result.ok else STATUS_WORDS[result.status]
    witness = witness[:_MAX_WITNESS] + " ..." * (len(witness) > _MAX_WITNESS)
    evidence = [witness, step_tally(result)] if witness else [grounds(result)]
    return [
        _text(claim.id) + (rf"\newline\emph{{{_text(claim.title)}}}" if claim.title else ""),
        _text(claim.source),
        _text(verdict_label(result)) + (rf" (\textbf{{{remark}}})" if remark else ""),
        _text("; ".join(filter(None, (*evidence, mends_text(claim))))),
    ]


def _row(cells: list[str]) -> str:
    body = " & ".join(rf"\raggedright {cell}" for cell in cells)
    return rf"\begin{{tabular}}[t]{{@{{}}{_COLUMNS}}}{body}\tabularnewline\end{{tabular}}\par"


def _text(text: str) -> str:
    text = _OPENING_QUOTE.sub("“", text)
    return " ".join(map(_word, one_line(" ".join(unicodedata.normalize("NFC", text).split())).split(" ")))


def _word(word: str) -> str:
    """One too long for the narrowest column, such as an address, may break, if possible after a sign."""
    pieces = re.findall(rf".{{1,{_MAX_WORD}}}$|.{{1,{_MAX_WORD}}}(?<=[-/_.])|.{{{_MAX_WORD}}}", word)
    return r"\allowbreak{}".join("".join(map(_character, piece)) for piece in pieces)


def _character(char: str) -> str:
    if char in _ESCAPES or char.isascii():
        return _ESCAPES.get(char, char)
    base, *marks = list(unicodedata.normalize("NFKD", char))
    if (script := _SCRIPTS.get(unicodedata.decomposition(char).partition(" ")[0])) and not marks:
        return rf"\ensuremath{{{{}}{script}{{{_character(base)}}}}}"
    if base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        return reduce(lambda letter, mark: rf"\{_ACCENTS[mark]}{{{letter}}}", marks, base)
    if not marks and (greek := _GREEK.match(unicodedata.name(base, ""))):
        name = greek[2].lower().replace("lamda", "lambda")
        name = name.capitalize() if greek[1] == "CAPITAL" else name
        if name in _GREEK_CAPITALS or ("α" <= base <= "ω" and name != "omicron"):
            return rf"\ensuremath{{\{name}}}"
    return f"{{[}}U+{ord(char):04X}{{]}}"  # pdfLaTeX stops at a character that it does not know
