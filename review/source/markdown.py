"""Markdown as the tokens of a LaTeX document that says the same."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from .passages import THEOREM_WORDS
from .tokens import PARAGRAPH, Token, note, tokenize

_FRONT_MATTER = re.compile(r"\A---\n\s*[\w-]+:.*?\n(?:---|\.\.\.)[ \t]*\n", re.DOTALL)
_INSIDE = r"(?:(?!\n[ \t]*\n)[\s\S])"  # any character of the same paragraph
_HEADS = "|".join((*THEOREM_WORDS, "proof", "definition", "remark", "example"))
_PARTS = re.compile(
    "|".join(
        (
            r"<!--(?P<comment>[\s\S]*?)(?:-->|\Z)",
            r"(?P<code>`[^`\n]+`|\\\$|\]\([^()\s]{0,500}\)|</?[a-z]+ ?/?>)",
            r"(?P<display>\$\$(?:(?!\$\$)[\s\S])+\$\$"
            rf"|\\\[(?:(?!\\\[){_INSIDE})+?\\\]"
            r"|\\begin\{(?P<name>[a-z]+\*?)\}(?:(?!\\begin\{(?P=name)\})[\s\S])*?\\end\{(?P=name)\})",
            rf"\$(?P<inline>(?:(?!\$){_INSIDE})+)\$(?!\d)",
            rf"\\\((?P<bracketed>(?:(?!\\\(){_INSIDE})+?)\\\)",
            r"(?P<citation>\\(?:eq)?ref\{[^{}\n]*\})",
            rf"^(?:(?:\#+[ ]|[*_]{{1,3}})+(?P<head>(?i:{_HEADS}))\b"
            rf"|(?=[A-Z])(?P<plain>(?i:{_HEADS}))(?=[ \d.]{{0,9}}[.:(]))",
            r"^(?P<heading>\#+)[ ]",
            r"(?P<qed>[∎□■])",
            r"(?P<paragraph>\n[ \t]*(?=\n))",
        )
    ),
    re.MULTILINE,
)


def tokens_of_markdown(text: str, file: str) -> Iterator[Token]:
    text = _without_code(_FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), text))
    position, line = 0, 1
    for found in _PARTS.finditer(text):
        yield from _prose(text[position : found.start()], file, line)
        line += text.count("\n", position, found.start())
        yield from _part(found, Token("", file, line))
        position, line = found.end(), line + found[0].count("\n")
    yield from _prose(text[position:], file, line)


def _without_code(text: str) -> str:
    """Blank the fenced code, line for line. A `math` fence is a display."""
    lines = text.split("\n")
    for block in MarkdownIt().disable("inline").parse(text):
        if block.type == "fence" and block.map:
            first, end = block.map
            if block.info.strip() == "math":
                lines[first] = lines[end - 1] = "$$"
            else:
                lines[first:end] = [""] * (end - first)
    return "\n".join(lines)


def _prose(text: str, file: str, line: int) -> Iterator[Token]:
    return (Token(" " if char.isspace() else char, file, line) for char in text if char not in "\\$*[]{}")


def _part(found: re.Match[str], at: Token) -> list[Token]:
    if found["comment"]:
        return note(found["comment"], at.file, at.line)
    if mathematics := found["display"] or found["citation"]:
        mathematics = re.sub(r"\n[ \t]*>(?= |\n|\$)", "\n", mathematics) if _is_quoted(found) else mathematics
        return [token for token in tokenize(mathematics, at.file, at.line) if token.text != PARAGRAPH]
    if inline := found["inline"] or found["bracketed"]:  # here Markdown's own marks are often escaped
        return [*at.saying("$"), *tokenize(re.sub(r"\\([_*])", r"\1", inline), at.file, at.line), *at.saying("$")]
    if head := found["head"] or found["plain"]:
        return at.saying(r"\end{proof}" * (head.lower() != "proof"), f"\\begin{{{head.lower()}}}")
    marks = {"heading": r"\section", "qed": r"\end{proof}", "paragraph": PARAGRAPH}
    return at.saying(*(mark for group, mark in marks.items() if found[group]))


def _is_quoted(found: re.Match[str]) -> bool:
    return found.string[max(0, found.start() - 2) : found.start()] == "> "
