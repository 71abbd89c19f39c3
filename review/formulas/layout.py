"""A formula as chains: sides joined by relation signs, whatever rows and columns they are set in."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..source.tokens import Token, words
from .tidy import GAP, ROW, THIN, content, tidy

STEP_SIGNS = words("= ≔ ≕ ≠ < ≤ > ≥")
RELATIONS = STEP_SIGNS | words(
    r"∈ ∼ → ≈ ≡ ∝ \approx \propto \equiv \simeq \cong \subset \subseteq \supset \supseteq \notin \ll \gg \mapsto"
    r" \prec \preceq \succ \succeq \lesssim \gtrsim \leftarrow \gets \perp \asymp \doteq"
)
OPENING = words(r"( [ { \{ ⟨ \lvert \lVert \lfloor \lceil")
CLOSING = words(r") ] } \} ⟩ \rvert \rVert \rfloor \rceil")

_OPERATORS = words(r"+ - · × / \pm")
_SEPARATORS = words(r", ; . : ⇒ ⇔ \forall \exists \land \wedge \lor \vee")


@dataclass
class Chain:
    sides: list[list[Token]] = field(default_factory=lambda: [[]])  # the first is empty if it continues another formula
    signs: list[Token] = field(default_factory=list)
    lead: str = ""  # the words and marks between the chain before and this one
    starts_row: bool = True
    labels: list[str] = field(default_factory=list)
    citations: dict[int, list[str]] = field(default_factory=dict)  # by the number of the sign
    is_doubtful: bool = False  # its rows might be joined otherwise


def written(side: Sequence[Token]) -> tuple[str, ...]:
    return tuple(token.text for token in side)


def depth_change(text: str) -> int:
    return (text in OPENING or text.startswith(r"\begin{")) - (text in CLOSING or text.startswith(r"\end{"))


def chains_of(tokens: Sequence[Token]) -> list[Chain]:
    """Also the parts that have no sign, such as the items of a list."""
    layout, rows = _Layout(), list(_rows(tidy(tokens)))
    for row, following in zip(rows, [*rows[1:], []], strict=False):
        layout.add_row(row, following)
    chains = [chain for chain in layout.chains if chain.signs or chain.sides[0]]
    for chain in chains:
        chain.sides = [_trimmed(side) for side in chain.sides]
        chain.labels = chain.labels or layout.labels
    return chains


def _rows(tokens: list[Token]) -> Iterator[list[tuple[Token, bool]]]:
    """Each token with whether it is outside all brackets. A bracket may stay open over rows; a matrix has its own."""
    row: list[tuple[Token, bool]] = []
    depth = environments = 0
    is_balanced = sum(depth_change(token.text) for token in tokens) == 0
    for token, following in zip(tokens, [*tokens[1:], *tokens[:1]], strict=True):
        text = token.text
        environments += text.startswith(r"\begin{") - text.startswith(r"\end{")
        if text == r"\{" and following.text.startswith(r"\begin{") and not is_balanced:
            row.append((token, False))  # the brace of a case distinction is never closed
        elif text == ROW and environments <= 0:
            if depth == 0 or not is_balanced:  # an unclosed bracket costs only its row
                yield from [row] if _marks(row) else ()
                row, depth = [], 0
        elif text != "&" or depth == 0 or environments > 0:
            row.append((token, depth == 0 and depth_change(text) == 0))
            depth = max(0, depth + depth_change(text))
    yield from [row] if row else ()


def is_mark(text: str) -> bool:
    """Whether a token puts mathematics on the page."""
    return text not in ("&", THIN, GAP, ROW) and content(text, "label") is None and content(text, "eqref") is None


def _marks(row: list[tuple[Token, bool]]) -> list[str]:
    return [token.text for token, _ in row if is_mark(token.text)]


def _trimmed(side: list[Token]) -> list[Token]:
    marks = [place for place, token in enumerate(side) if token.text != THIN]
    return side[marks[0] : marks[-1] + 1] if marks else []


class _Layout:
    def __init__(self) -> None:
        self.chains = [Chain()]
        self.labels: list[str] = []
        self._length = 0  # of the current row, in marks
        self._main = self._current = self.chains[0]  # the main one is what a row that starts with a sign continues

    def add_row(self, row: list[tuple[Token, bool]], following: list[tuple[Token, bool]]) -> None:
        self._start_row(row, _marks(following)[:1])
        columns, upcoming = 0, _marks(row)[::-1]
        for token, is_outside in row:
            text, chain = token.text, self._current
            if is_mark(text):
                upcoming.pop()
            if (label := content(text, "label")) is not None:
                self.labels.append(label)
                self._main.labels.append(label)
            elif (label := content(text, "eqref")) is not None:
                self._main.citations.setdefault(len(self._main.signs) - 1, []).append(label)
            elif not is_outside:
                chain.sides[-1] += [token] if text != GAP else []
            elif text in RELATIONS:
                chain.signs.append(token)
                chain.sides.append([])
            elif text in ("&", GAP):
                columns += text == "&"
                binds = bool(upcoming) and upcoming[-1] in RELATIONS | _OPERATORS and not self._is_new(upcoming)
                if (
                    (text == GAP or columns % 2 == 0)
                    and self._is_complete()
                    and not binds
                    and len(upcoming) < self._length
                ):
                    self._separate("")
            elif text in _SEPARATORS or content(text, "text") is not None:
                self._separate(content(text, "text") or text)
            elif text != THIN or chain.sides[-1]:
                chain.sides[-1].append(token)
            if self._current.signs and not any(char.isalpha() for char in self._current.lead):
                self._main = self._current

    def _is_new(self, upcoming: list[str]) -> bool:
        """Whether a minus after a gap starts a relation of its own, as in `, \\quad -1 < x`."""
        return upcoming[-1] == "-" and bool(self._current.signs) and not RELATIONS.isdisjoint(upcoming)

    def _start_row(self, row: list[tuple[Token, bool]], following: list[str]) -> None:
        marks = _marks(row)
        self._length = len(marks)
        if not marks:
            return
        has_sign = any(is_outside and token.text in RELATIONS for token, is_outside in row)
        is_indented = row[0][0].text in ("&", GAP)
        if marks[0] in RELATIONS:
            self._current = self._main if self._main.signs else self._current
        elif not self._is_complete():
            self._current.starts_row |= not self._current.sides[0]
        elif marks[0] in _OPERATORS and (marks[0] != "-" or is_indented or not has_sign):
            self._current = self._main if self._main.signs else self._current
        elif has_sign or not RELATIONS.isdisjoint(following) and not is_indented:
            self._separate("")
            self._current.starts_row, self._current.is_doubtful = True, marks[0] == "-"
        elif marks[0] not in _SEPARATORS and content(marks[0], "text") is None:
            self._current.is_doubtful = True

    def _is_complete(self) -> bool:
        side = _trimmed(self._current.sides[-1])
        return bool(side) and side[-1].text not in _OPERATORS

    def _separate(self, lead: str) -> None:
        if self._current.signs or self._current.sides[0]:
            self._current = Chain(starts_row=False)
            self.chains.append(self._current)
        self._current.lead = f"{self._current.lead} {lead}".strip()
