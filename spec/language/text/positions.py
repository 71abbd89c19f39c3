"""Where things stand in a TOML file. `tomllib` reads the values but keeps no positions."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property

from .errors import Span, SpecError, point_at

Place = tuple[str | int, ...]  # a path of keys and list indices, such as ("claim", 0, "show")

_STRING = r'''"""(?:\\[\s\S]|[^\\])*?"{3,5}|\'\'\'[\s\S]*?'{3,5}|"(?:\\.|[^"\\])*"|'[^']*\''''
_TOKEN = re.compile(rf"#[^\n]*|({_STRING}|[\[\]{{}}=,.]|[^\s\[\]{{}}=,.#\"']+)")
_SCALAR = re.compile(r"[^,\]}#\n]*")
_CHARACTER = re.compile(r"(\\[ \t]*\n\s*)|\\u.{4}|\\U.{8}|\\.|[\s\S]")


@dataclass(frozen=True)
class Source:
    """A claim file that is valid TOML."""

    path: str
    text: str

    @cached_property
    def _scan(self) -> "_Scanner":
        return _Scanner(self.text)

    def line(self, place: Place) -> int:
        return self.text.count("\n", 0, self._span(place, key=True)[0]) + 1

    def error(
        self, message: str, place: Place, hint: str, *, key: bool = False, inside: Span | None = None
    ) -> SpecError:
        """Point at the value at `place`, or at its key, or at characters `inside` that string."""
        span = self._span(place, key)
        if inside is not None:
            offsets = self._character_offsets(*span)
            span = offsets[min(inside[0], len(offsets) - 1)], offsets[min(inside[1], len(offsets) - 1)]
        return point_at(message, self.text, span, hint, path=self.path)

    def is_escaped(self, place: Place, offset: int) -> bool:
        """Whether a character of the string at `place` is written with a backslash."""
        offsets = self._character_offsets(*self._span(place, key=False))
        return offset < len(offsets) and self.text[offsets[offset]] == "\\"

    def _span(self, place: Place, key: bool) -> Span:
        keys, values = self._scan.keys, self._scan.values
        while place and place not in keys and place not in values:
            place = place[:-1]
        first, second = (keys, values) if key else (values, keys)
        return first.get(place) or second.get(place, (0, 1))

    def _character_offsets(self, start: int, end: int) -> list[int]:
        quote = self.text[start]
        width = 0 if quote not in "\"'" else 3 if self.text.startswith(quote * 3, start) else 1
        start, end = start + width, end - width
        if width == 3 and self.text[start] == "\n":
            start += 1
        if quote != '"':
            return list(range(start, end + 1))
        return [*(found.start() for found in _CHARACTER.finditer(self.text, start, end) if not found[1]), end]


class _Scanner:
    def __init__(self, text: str) -> None:
        self.keys: dict[Place, Span] = {}
        self.values: dict[Place, Span] = {}
        self._text, self._end = text, 0
        self._lengths: dict[Place, int] = {}
        self._advance()
        table: Place = ()
        while self._token:
            if self._token == "[":
                table = self._header()
            else:
                self._pair(table)

    def _advance(self) -> None:
        while (found := _TOKEN.search(self._text, self._end)) and not found[1]:
            self._end = found.end()
        self._token = found[1] if found else ""
        self._start, self._end = found.span() if found else (len(self._text),) * 2

    def _header(self) -> Place:
        start, is_list = self._start, self._text.startswith("[[", self._start)
        while self._token == "[":
            self._advance()
        place = self._key(())
        if is_list:
            self._lengths[place] = self._lengths.get(place, 0) + 1
            place = (*place, self._lengths[place] - 1)
        self.values[place] = start, self._end + is_list
        while self._token == "]":
            self._advance()
        return place

    def _key(self, place: Place) -> Place:
        while True:
            name = next(iter(tomllib.loads(f"{self._token} = 0"))) if self._token[0] in "\"'" else self._token
            place = (*place, name)
            self.keys.setdefault(place, (self._start, self._end))
            self._advance()
            if self._token != ".":
                return place
            self._advance()
            if place in self._lengths:
                place = (*place, self._lengths[place] - 1)

    def _pair(self, table: Place) -> None:
        place = self._key(table)
        self._advance()
        self._value(place)

    def _value(self, place: Place) -> None:
        start, opening = self._start, self._token
        if opening in ("[", "{"):
            self._advance()
            count = 0
            while self._token not in ("]", "}"):
                if opening == "[":
                    self._value((*place, count))
                else:
                    self._pair(place)
                count += 1
                if self._token == ",":
                    self._advance()
        elif opening[0] not in "\"'" and (found := _SCALAR.match(self._text, start)):
            self._end = start + len(found.group().rstrip())
        self.values[place] = start, self._end
        self._advance()
