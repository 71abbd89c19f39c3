"""Each formula of a document with its surroundings: its sentence, its section, and the theorem that it belongs to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count

from ..formulas.layout import Chain, chains_of, is_mark
from ..formulas.tidy import tidy
from ..source.passages import Boundary, Citation, Formula, Note, Passage, Words

INLINE, DISPLAY = "$", "¤"  # each stands for a formula in a sentence

_SENTENCE_END = re.compile(r"(?<!\b[a-z])(?<!\b[Ee]q)[.?!](?=\s|$)")
_COMPLETE = re.compile(r"\bcontext is complete\b")
_REACH = 400  # characters of a sentence that are kept


@dataclass(frozen=True)
class Place:
    section: int = 0
    theorem: int = 0  # shared by a statement and its proof; 0 in plain text
    is_statement: bool = False
    is_detached_proof: bool = False  # it does not follow its theorem, which may so be any of them


@dataclass
class Occurrence:
    chains: list[Chain]
    is_displayed: bool
    place: Place
    sentence: int
    display: int  # how many displays came before
    before: str  # the sentence so far
    citations: list[str]  # in that
    after: str = ""  # the words up to the next formula
    is_complete: bool = False  # the author says that nothing is left unsaid
    is_note: bool = False


@dataclass
class _Outliner:
    occurrences: list[Occurrence] = field(default_factory=list)
    place: Place = Place()
    words: str = ""
    citations: list[str] = field(default_factory=list)
    sentence: int = 0
    display: int = 0
    is_complete: bool = False
    unproved: int = 0  # the theorem that a proof would now belong to
    numbers: "count[int]" = field(default_factory=lambda: count(1))

    def read(self, passages: Sequence[Passage], *, is_note: bool = False) -> None:
        for passage in passages:
            match passage:
                case Words():
                    self.is_complete |= is_note and bool(_COMPLETE.search(passage.text))
                    self._words(passage.text)
                case Citation():
                    self.citations.append(passage.label)
                    if self.place.theorem and re.match(r"\W*Proof of", self.words):
                        self.place = Place(self.place.section, next(self.numbers), is_detached_proof=True)
                case Formula():
                    self._formula(passage, is_note)
                case Boundary():
                    self._boundary(passage)
                case Note():
                    words, self.words = self.words, "Let "
                    self.read(passage.passages, is_note=True)
                    self.words = words

    def _words(self, text: str) -> None:
        if self.occurrences and self.words.endswith((INLINE, DISPLAY)):
            self.occurrences[-1].after = text[:_REACH]
        *ended, rest = _SENTENCE_END.split(text)
        if ended:
            self._end_sentence()
        self.words = (self.words + rest)[-_REACH:]

    def _end_sentence(self) -> None:
        self.words, self.citations, self.sentence = "", [], self.sentence + 1

    def _formula(self, formula: Formula, is_note: bool) -> None:
        is_displayed = formula.is_displayed and not is_note
        chains = chains_of(formula.tokens)
        occurrence = Occurrence(
            chains, is_displayed, self.place, self.sentence, self.display, self.words, self.citations[-8:]
        )
        occurrence.is_note = is_note
        self.occurrences.append(occurrence)
        self.words += DISPLAY if is_displayed else INLINE
        if is_displayed:
            occurrence.is_complete, self.is_complete = self.is_complete, False
            self.display, self.citations = self.display + 1, []
            if [token.text for token in tidy(formula.tokens[-60:]) if is_mark(token.text)][-1:] == ["."]:
                self._end_sentence()

    def _boundary(self, boundary: Boundary) -> None:
        section, unproved = self.place.section, self.unproved
        self._end_sentence()
        if boundary.starts == "section":
            self.place, self.unproved = Place(section + 1), 0
        elif boundary.starts == "theorem":
            self.unproved = next(self.numbers)
            self.place = Place(section, self.unproved, is_statement=True)
        elif boundary.starts == "proof":
            self.place, self.unproved = (
                Place(section, unproved or next(self.numbers), is_detached_proof=not unproved),
                0,
            )
        else:
            self.place = Place(section)


def outline(passages: Sequence[Passage]) -> list[Occurrence]:
    outliner = _Outliner()
    outliner.read(passages)
    return outliner.occurrences
