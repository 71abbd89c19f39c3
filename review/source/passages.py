"""A document as a flat list of passages, in reading order."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from .tokens import NOTE, PARAGRAPH, Stream, Token, spelled

THEOREM_WORDS = ("theorem", "lemma", "proposition", "corollary", "claim", "conjecture")

_DISPLAYS = re.compile(
    r"\\begin\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|IEEEeqnarray|displaymath|dmath)\*?)\}"
)
_ENVIRONMENT = re.compile(r"\\(begin|end)\{(.*?)\*?\}")
_SECTIONS = (r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection")
CITATIONS = (r"\eqref", r"\ref", r"\cref", r"\Cref", r"\autoref")
_BREAKS = (PARAGRAPH, "\\\\", r"\item")
_SILENT = (r"\label", r"\cite", r"\citep", r"\citet", r"\index")
_CLOSING = {"$": "$", r"\(": r"\)", r"\[": r"\]"}


@dataclass(frozen=True)
class Words:
    text: str


@dataclass(frozen=True)
class Formula:
    tokens: tuple[Token, ...]
    is_displayed: bool


@dataclass(frozen=True)
class Citation:
    label: str


@dataclass(frozen=True)
class Boundary:
    """Where a part of the document starts. `text` is what follows a theorem or a proof."""

    starts: Literal["section", "theorem", "proof", "text"]


@dataclass(frozen=True)
class Note:
    """A comment that is addressed to lemmata."""

    passages: tuple["Passage", ...]


Passage = Words | Formula | Citation | Boundary | Note


def passages_of(tokens: Iterable[Token]) -> list[Passage]:
    return list(_Scanner().scan(Stream(tokens)))


class _Scanner:
    def __init__(self) -> None:
        self._theorems = {*THEOREM_WORDS, "thm", "lem", "prop", "cor"}

    def scan(self, stream: Stream) -> Iterator[Passage]:
        words: list[str] = []
        while stream and stream.peek() != r"\end{document}":
            text = stream.take().text
            if len(text) == 1 and text != "$":
                words.append(" " if text == "~" else text.strip("{}"))
            elif text in _BREAKS:
                words.append("\n")
            elif found := list(self._command(text, stream)):
                yield from (Words("".join(words)), *found)
                words = []
        yield Words("".join(words))

    def _command(self, text: str, stream: Stream) -> Iterator[Passage]:
        if text == "$" and stream.peek() == "$":
            stream.take()
            yield from self._display(_mathematics(stream, "$"))
            stream.accept("$")
        elif text in ("$", r"\("):
            yield Formula(tuple(_mathematics(stream, _CLOSING[text])), is_displayed=False)
        elif text == r"\[":
            yield from self._display(_mathematics(stream, _CLOSING[text]))
        elif display := _DISPLAYS.fullmatch(text):
            if display[1].startswith(("alignat", "IEEE")):
                stream.argument()
            yield from self._display(_mathematics(stream, f"\\end{{{display[1]}}}"))
        elif text == NOTE:
            yield Note(tuple(self.scan(Stream(stream.until(NOTE)))))
        elif text in CITATIONS:
            yield from (Citation(label.strip()) for label in spelled(stream.argument()).split(","))
        elif text in _SILENT:
            stream.option()
            stream.argument()
        elif text in _SECTIONS:
            yield Boundary("section")
        elif text == r"\newtheorem":
            stream.accept("*")
            name, _, title = spelled(stream.argument()), stream.option(), spelled(stream.argument())
            self._theorems |= {name} if any(word in title.lower() for word in THEOREM_WORDS) else set()
        elif (environment := _ENVIRONMENT.fullmatch(text)) and environment[2] in (*self._theorems, "proof"):
            kind: Literal["proof", "theorem"] = "proof" if environment[2] == "proof" else "theorem"
            yield Boundary("text" if environment[1] == "end" else kind)

    def _display(self, tokens: list[Token]) -> Iterator[Passage]:
        stream = Stream(tokens)
        rows: list[Token] = []
        while stream:
            token = stream.take()
            if token.text == NOTE:
                yield Note(tuple(self.scan(Stream(stream.until(NOTE)))))
            elif token.text in (r"\intertext", r"\shortintertext"):
                yield Formula(tuple(rows), is_displayed=True)
                yield from self.scan(Stream(stream.argument()))
                rows = []
            else:
                rows.append(token)
        yield Formula(tuple(rows), is_displayed=True)


def _mathematics(stream: Stream, closing: str) -> list[Token]:
    """Up to `closing`. One that is missing costs the rest of the paragraph, and no more."""
    taken: list[Token] = []
    in_text: list[int] = []
    depth, is_in_note = 0, False
    while stream and stream.peek() != PARAGRAPH:
        token = stream.take()
        if token.text == closing and not (closing == "$" and (in_text or is_in_note)):
            break
        if token.text == "{":
            depth += 1
            if taken and taken[-1].text.startswith((r"\text", r"\mbox", r"\hbox", r"\tag")):
                in_text.append(depth)  # a `$` in there is its own
        elif token.text == "}":
            in_text = [level for level in in_text if level < depth]
            depth -= 1
        is_in_note ^= token.text == NOTE
        taken.append(token)
    return taken
