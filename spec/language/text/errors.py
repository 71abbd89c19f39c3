"""Errors in claims, laid out with file, line, caret and hint."""

import difflib
import unicodedata
from collections.abc import Iterable, Sequence

from ....base.errors import InputError
from ....base.terminal import one_line

Span = tuple[int, int]
_EXCERPT_MARGIN = 60


class SpecError(InputError):
    """A claim or claim file is broken. `path`, `line` and `column` are None where there is no file."""

    def __init__(
        self, message: str, path: str | None = None, line: int | None = None, column: int | None = None
    ) -> None:
        super().__init__(message)
        self.path, self.line, self.column = path, line, column


class NoClaims(SpecError):
    """A file or folder holds no claim."""


class ExpressionError(Exception):
    """A mistake inside one expression. Whoever knows where that stands turns it into a `SpecError`."""

    def __init__(self, message: str, span: Span, hint: str) -> None:
        super().__init__(message)
        self.message, self.span, self.hint = message, span, hint
        self.place: object = None  # the `let` that holds the span, when it is not the outer expression
        self.is_in_key = False  # of that `let`


def point_at(message: str, text: str, span: Span, hint: str, *, path: str | None, label: str = "") -> SpecError:
    """Build the error that underlines `span` of `text`, which is the file `path` or the field `label`."""
    start = min(span[0], len(text))
    line = text.count("\n", 0, start) + 1
    line_start = text.rfind("\n", 0, start) + 1
    line_end = (text + "\n").index("\n", start)
    end = max(start, min(span[1], line_end, start + _EXCERPT_MARGIN))
    first, last = max(line_start, start - _EXCERPT_MARGIN), min(line_end, end + _EXCERPT_MARGIN)
    before = ("..." if first > line_start else "") + one_line(text[first:start])
    marked = one_line(text[start:end])
    after = one_line(text[end:last]) + ("..." if last < line_end else "")
    column = start - line_start + 1
    gutter = " " * len(str(line))
    lines = [
        one_line(message),
        f"{gutter}--> {one_line(path or label)}:{line}:{column}",
        f"{gutter} |",
        f"{line} | {before}{marked}{after}",
        f"{gutter} | {' ' * _width(before)}{'^' * max(1, _width(marked))}",
        f"{gutter} = hint: {one_line(hint)}",
    ]
    return SpecError("\n".join(lines), *((path, line, column) if path else ()))


def together(errors: Sequence[SpecError]) -> SpecError:
    """One error that tells of them all, at the place of the first."""
    first = errors[0]
    return SpecError("\n\nerror: ".join(map(str, errors)), first.path, first.line, first.column)


def suggest(name: str, known: Iterable[str], otherwise: str) -> str:
    """Offer the known name nearest to a misspelt one."""
    by_lower_case = {candidate.lower(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.lower()[:100], by_lower_case, n=1)
    return f"did you mean `{by_lower_case[nearest[0]]}`?" if nearest else otherwise


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text
    )
