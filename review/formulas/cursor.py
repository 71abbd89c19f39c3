"""A position in tidy tokens, and ways to look ahead over brackets."""

from collections.abc import Collection, Iterator

from .layout import CLOSING, depth_change
from .tidy import THIN
from .tree import Unreadable, Written

_ROUND = {"[": "(", "]": ")", r"\{": "(", r"\}": ")", r"\lvert": "|", r"\rvert": "|", r"\mid": "|"}
_ROUND |= {r"\lVert": "‖", r"\rVert": "‖"}


class Cursor:
    def __init__(self, texts: Written) -> None:
        self.texts = tuple(text for text in texts if text != THIN)
        self.position = 0
        self.spaced: set[int] = set()  # the positions that a thin space comes before
        count = 0
        for text in texts:
            if text == THIN:
                self.spaced.add(count)
            else:
                count += 1

    def peek(self, ahead: int = 0) -> str:
        return self.texts[self.position + ahead] if self.position + ahead < len(self.texts) else ""

    def take(self) -> str:
        if not (text := self.peek()):
            raise Unreadable("the formula ends where a term should follow")
        self.position += 1
        return text

    def accept(self, text: str) -> bool:
        found = self.peek() == text
        self.position += found
        return found

    def group(self) -> Written:
        """What is inside the next bracket, of any kind; or else the next token."""
        start, depth = self.position, depth_change(self.take())
        if depth <= 0:
            return self.texts[start : self.position]
        while depth:
            if not self.peek():
                raise Unreadable(f"`{self.texts[start]}` is not closed")
            depth += depth_change(self.take())
        inside = range(start + 1, self.position - 1)
        return tuple(text for place in inside for text in (*[THIN] * (place in self.spaced), self.texts[place]))

    def scripts(self) -> tuple[Written, Written]:
        """A subscript and a superscript, in either order. One that is absent is empty."""
        found: dict[str, Written] = {}
        while self.peek() in ("_", "^") and self.peek() not in found:
            sign = self.take()
            found[sign] = bare(self.group())
        return found.get("_", ()), found.get("^", ())

    def skip_term(self) -> None:
        while self.peek() not in ("", "+", "-", *CLOSING):
            self.group()

    def since(self, start: int) -> Written:
        return normalised(self.texts[start : self.position])


def bare(texts: Written) -> Written:
    """Without thin spaces, and without braces around the whole."""
    texts = tuple(text for text in texts if text != THIN)
    while texts[:1] == ("{",) and is_one_group(texts):
        texts = texts[1:-1]
    return texts


def is_one_group(texts: Written) -> bool:
    depths = list(_depths(texts))
    return len(texts) > 1 and depths[-1] == 0 and min(depths[:-1]) > 0


def normalised(texts: Written) -> Written:
    """The same for spellings that differ only in their kinds of brackets."""
    return tuple(_ROUND.get(text, text) for text in texts if text != THIN)


def _depths(texts: Written) -> Iterator[int]:
    depth = 0
    for text in texts:
        depth += depth_change(text)
        yield depth


def outside(texts: Written) -> list[str]:
    """The tokens that are in no bracket, with "" for each other one."""
    return [text * (depth == 0 and not depth_change(text)) for text, depth in zip(texts, _depths(texts), strict=True)]


def split(texts: Written, separators: Collection[str]) -> list[Written]:
    cuts = [-1, *(place for place, text in enumerate(outside(texts)) if text in separators), len(texts)]
    return [texts[start + 1 : end] for start, end in zip(cuts, cuts[1:], strict=False)]
