"""TeX's tokens, each with its place. pylatexenc splits the text; macros are then expanded on tokens, as in TeX."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

NOTE = "%note"  # starts and ends what an author addresses to lemmata in a comment
PARAGRAPH = "\\par"

_ADDRESSED = re.compile(r"[%\s]*lemmata\s*:(.*)", re.IGNORECASE | re.DOTALL)
_BLANK_LINE = re.compile(r"\n[ \t]*\n")
_LITERAL_ENVIRONMENT = re.compile(r"\s*\{(verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?)\}")
_LITERAL_ARGUMENT = re.compile(r"\*?(?:\{[^}\n]{0,2000}\}|([^\s{])[^\n]{0,2000}?\1)")
_LITERAL_MACROS = ("verb", "lstinline", "url", "href")


class Token(NamedTuple):
    text: str  # one character, or a macro with its backslash; any white space is " "
    file: str
    line: int

    def saying(self, *texts: str) -> list["Token"]:
        """Other tokens at this one's place."""
        return [Token(text, self.file, self.line) for text in texts]


def tokenize(text: str, file: str, line: int = 1) -> Iterator[Token]:
    """The tokens of `text`, without comments and verbatim text."""
    padded = text + "\n"  # a backslash must not be last
    walker, position = LatexWalker(padded, latex_context=LatexContextDb(), tolerant_parsing=True), 0
    while True:
        try:
            found = walker.get_token(position, environments=False)
        except LatexWalkerEndOfStream:
            return
        if found.pos > position:
            yield Token(" ", file, line)
        line += padded.count("\n", position, found.pos)
        position = found.pos + max(found.len, 1)
        written = padded[found.pos : position]
        if found.tok == "comment":
            yield from note(found.arg, file, line)
        elif found.tok == "macro" and (end := _end_of_literal(found.arg, padded, position)):
            position = end
        elif written.startswith("\\"):
            yield Token(written.rstrip() if written[1:].strip() else "\\ ", file, line)
        else:
            yield from (Token(char, file, line) for char in written.strip())
        if _BLANK_LINE.search(written):
            yield Token(PARAGRAPH, file, line)
        line += padded.count("\n", found.pos, position)


def note(comment: str, file: str, line: int) -> list[Token]:
    """What a comment says to lemmata, between two `NOTE` tokens, or nothing."""
    addressed = _ADDRESSED.match(comment)
    mark = Token(NOTE, file, line)
    return [mark, *tokenize(addressed[1].partition("%")[0], file, line), mark] if addressed else []


def words(text: str) -> frozenset[str]:
    """A set of tokens or names, written with spaces between them."""
    return frozenset(text.split())


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens)


def _end_of_literal(macro: str, text: str, position: int) -> int | None:
    if macro in _LITERAL_MACROS and (argument := _LITERAL_ARGUMENT.match(text, position)):
        return argument.end()
    if macro == "begin" and (name := _LITERAL_ENVIRONMENT.match(text, position)):
        closing = f"\\end{{{name[1]}}}"
        end = text.find(closing, position)
        return len(text) if end < 0 else end + len(closing)
    return None


class Stream:
    """Tokens that are still to be read. More can be put in front."""

    def __init__(self, tokens: Iterable[Token]) -> None:
        self._reversed = list(tokens)[::-1]

    def __bool__(self) -> bool:
        return bool(self._reversed)

    def take(self) -> Token:
        return self._reversed.pop()

    def peek(self) -> str:
        return self._reversed[-1].text if self._reversed else ""

    def push(self, tokens: list[Token]) -> None:
        self._reversed.extend(reversed(tokens))

    def accept(self, text: str) -> bool:
        """Take `text` if it is next but for spaces."""
        place = len(self._reversed) - 1
        while place >= 0 and self._reversed[place].text == " ":
            place -= 1
        if place < 0 or self._reversed[place].text != text:
            return False
        del self._reversed[place:]
        return True

    def until(self, closing: str) -> list[Token]:
        """The tokens before the next `closing` that is outside braces, which is taken too."""
        taken, depth = [], 0
        while self:
            token = self.take()
            if token.text == closing and depth <= 0:
                break
            depth += (token.text == "{") - (token.text == "}")
            taken.append(token)
        return taken

    def argument(self) -> list[Token]:
        """A group without its braces, or one token."""
        while self.peek() == " ":
            self.take()
        if self.accept("{"):
            return self.until("}")
        return [self.take()] if self and self.peek() != "}" else []

    def option(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None
