"""CSV and its relatives, read as text a block at a time, with the line on which each row starts.

polars parses every block in which each line is one well-formed row. It cannot be left the others: it pads short
rows, reads `"a"b"c"` as `abc` and names no line. They go through `csv`, and every line that does not become a row
of its own is noted.
"""

import csv
import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO, TextIOWrapper
from itertools import chain
from typing import NoReturn

import polars as pl

from ....base.errors import InputError
from ....base.files import detect_encoding
from .header import find_header
from .quoting import count_rows, long_fields, quote_mark
from .table import Batch, ReadAgain, TextOptions, find_columns

BLOCK_CHARACTERS = 1 << 23
_HEAD_CHARACTERS = 1 << 20
_PADDING = " \t\n\x0b\x0c\xa0\u2009\u202f\u3000\u200b\ufeff\x1a"  # the last ends a DOS file
_NOT_UTF_8 = re.compile("[\udc80-\udcff]")  # a byte, as "surrogateescape" keeps it
# The five bytes that Windows-1252 leaves out stay distinct.
_WINDOWS_1252 = {chr(0xDC00 + byte): bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}
_ENCODING_NOTE = "bytes that are not UTF-8 were read as Windows-1252; if names look garbled, give --encoding"


class TextTable:
    def __init__(self, path: str, name: str, wanted: Sequence[str], options: TextOptions) -> None:
        self._path, self.name, self._options = path, name, options
        self._quotes = options.quotes
        self._assumed: dict[str, str] = {}  # of the whole file, by topic
        self._oddities: dict[str, str] = {}  # the first row of each odd kind
        self._counts: Counter[str] = Counter()
        with self._open() as file:
            head = self._decoded(file.read(_HEAD_CHARACTERS)).removeprefix("\ufeff")
        if "\0" in head[:4096]:
            raise InputError(f"{name} is not a table: it has NUL bytes, so is not CSV or TSV, and it is not Parquet")
        lines = StringIO(head).readlines()
        with long_fields():
            self._header = header = find_header(lines, wanted, name, quote_mark(options.quotes))
        try:
            positions = find_columns(header.names, wanted, f"{name}:{header.start + 1}")
        except InputError as error:
            raise InputError("\n  = note: ".join([str(error), *self.notes])) from None
        self.headers = {asked: header.names[position].strip() for asked, position in positions.items()}
        self._positions = {asked: position + header.has_row_names for asked, position in positions.items()}
        self._width = len(header.names) + header.has_row_names
        self.separator: str | None = header.separator
        self._check_header(lines)

    @property
    def notes(self) -> list[str]:
        more = {kind: f" ({count - 1:,} more like it)" * (count > 1) for kind, count in self._counts.items()}
        return [*self._assumed.values(), *(note + more[kind] for kind, note in self._oddities.items())]

    def _note(self, kind: str, note: str) -> None:
        self._oddities.setdefault(kind, note)
        self._counts[kind] += 1

    def _check_header(self, lines: Sequence[str]) -> None:
        header = self._header
        own = lines[header.start : header.end]
        # A stray quote in the header is never taken for plain TSV: the names were found with it as a quote.
        self._may_be_plain = header.separator == "\t" and '"' not in "".join(own)
        if any(line.strip(_PADDING + header.separator) for line in lines[: header.start]):
            self._assumed["title"] = f"the header is on line {header.start + 1}; the text above it was skipped"
        if len(own) > 1:
            if self._quotes is None and self._count_rows(own[1:]):
                self._refuse_joined_rows(own, header.start + 1)
            self._assumed["header"] = f"the header takes lines {header.start + 1} to {header.end}, joined by quotes"
        if header.has_row_names:
            self._assumed["row names"] = "the first field of each row has no header, and was taken for R's row name"

    @contextmanager
    def _open(self) -> Iterator[TextIOWrapper]:
        given = self._options.encoding
        try:
            with open(self._path, "rb") as file:
                encoding = given or detect_encoding(file.peek(256))
                errors = "surrogateescape" if encoding.startswith("utf-8") and not given else "strict"
                try:
                    text = TextIOWrapper(file, encoding, errors)  # which also unifies line endings
                except LookupError:
                    raise InputError(f"--encoding takes a name such as cp1251 or shift_jis, not `{given}`") from None
                yield text
        except UnicodeError as error:
            fault = f"is not {given} text" if given else "is damaged"
            raise InputError(f"{self.name} {fault}: {getattr(error, 'reason', error)}") from None
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None

    def _decoded(self, text: str) -> str:
        """Read stray bytes as a spreadsheet on Windows meant them, and an escaped quote as a doubled one."""
        if not text.isascii():
            text, strays = _NOT_UTF_8.subn(lambda byte: _WINDOWS_1252[byte[0]], text)
            if strays:
                self._assumed["encoding"] = _ENCODING_NOTE
        return text.replace('\\"', '""') if self._quotes == "backslash" else text

    def batches(self) -> Iterator[Batch]:
        size = os.path.getsize(self._path)
        self._oddities.clear()
        self._counts.clear()
        with self._open() as file:
            for _ in range(self._header.end):
                file.readline()
            line = self._header.end + 1
            while block := self._decoded(file.read(BLOCK_CHARACTERS) + file.readline()):
                with long_fields():
                    rows, length = self._regular_rows(block, line) or self._any_rows(block, file, line)
                line += length
                fields = pl.exclude("line")
                rows = rows.with_columns(fields.fill_null("").str.strip_chars(_PADDING))
                if not block.isascii():  # the same name may have been typed in two ways
                    rows = rows.with_columns(fields.str.normalize("NFC"))
                rows = rows.with_columns(fields.replace("", None))
                if len(rows):
                    columns = {asked: rows[str(position)] for asked, position in self._positions.items()}
                    yield Batch(columns, rows["line"], os.lseek(file.fileno(), 0, os.SEEK_CUR) / size)

    def _regular_rows(self, block: str, first_line: int) -> tuple[pl.DataFrame, int] | None:
        """Return the rows and the number of lines, if each line is blank or as wide as the header."""
        separator, quote = self._header.separator, quote_mark(self._quotes)
        if separator == " ":
            return None
        text = unquoted = pl.col("text")
        lines = pl.Series("text", [block.removesuffix("\n")]).str.split("\n").explode().to_frame()
        lines = lines.with_row_index("line", first_line)
        checks = []
        if quote and quote in block:
            field = f'(?:"(?:[^"]|"")*"|[^"{separator}]*)'
            checks.append(text.str.contains(f"^{field}(?:[{separator}]{field})*$"))
            unquoted = text.str.replace_all('"[^"]*"', "")
        checks.append(unquoted.str.count_matches(separator, literal=True) == self._width - 1)
        checks.append(text.str.strip_chars(_PADDING + separator + '"') != "")
        filled = lines.filter(text != "")
        if filled.is_empty() or not filled.select(pl.all_horizontal(checks).all()).item():
            return None
        body = block if len(filled) == len(lines) else filled["text"].str.join("\n").item()
        # The names go first, or polars would take a block that starts with "x^" for zlib.
        names = separator.join(map(str, range(self._width)))
        rows = pl.scan_csv(f"{names}\n{body}".encode(), separator=separator, quote_char=quote, infer_schema=False)
        wanted = rows.select(str(position) for position in set(self._positions.values())).collect()
        return (wanted.with_columns(filled["line"]), len(lines)) if len(wanted) == len(filled) else None

    def _any_rows(self, block: str, rest: TextIOWrapper, first_line: int) -> tuple[pl.DataFrame, int]:
        """Return the rows and the number of lines, reading on past the block to finish the last row."""
        lines, separator = StringIO(block).readlines(), self._header.separator

        def later_lines() -> Iterator[str]:
            while later := rest.readline():
                lines.append(self._decoded(later))
                yield lines[-1]

        source, quote = chain(lines, later_lines()), quote_mark(self._quotes)
        reader = csv.reader(source, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
        columns: dict[int, list[str]] = {position: [] for position in self._positions.values()}
        starts = []
        while (start := reader.line_num) < len(lines):
            line = first_line + start
            try:
                fields = next(reader)
            except csv.Error as error:
                self._refuse_quotes(
                    lines[start : reader.line_num],
                    f"{self.name}:{line}: a quoted field in this row does not end properly ({error})\n"
                    '  = hint: inside quotes, write " as ""; if quotes are ordinary text here, give --quotes none',
                )
            if reader.line_num > start + 1:
                self._check_joined_lines(lines[start : reader.line_num], line)
            if not "".join(fields).strip(_PADDING):
                if '"' in lines[start] or (separator != " " and len(fields) > 1):
                    self._note("empty", f"line {line} has only empty fields, and was skipped")
                continue
            if len(fields) != self._width or not fields[-1]:
                self._check_width(fields, lines[reader.line_num - 1], line)
                fields += [""] * (self._width - len(fields))
            starts.append(line)
            for position, column in columns.items():
                column.append(fields[position])
        series = [pl.Series(str(position), column, pl.String) for position, column in columns.items()]
        return pl.DataFrame([*series, pl.Series("line", starts, pl.Int64)]), reader.line_num

    def _count_rows(self, lines: Sequence[str]) -> int:
        return count_rows(lines, self._header.separator, self._width, self._positions[self._options.p])

    def _check_joined_lines(self, lines: Sequence[str], line: int) -> None:
        """A quoted field may hold line breaks, but two stray quotes swallow the rows between them in the same way."""
        if self._options.quotes is None and self._count_rows(lines) > 1:
            self._refuse_joined_rows(lines, line)
        self._note("joined", f"lines {line} to {line + len(lines) - 1} were read as one row, joined by quotes")

    def _refuse_joined_rows(self, lines: Sequence[str], line: int) -> NoReturn:
        self._refuse_quotes(
            lines,
            f"{self.name}:{line}: a quote on this line runs on to line {line + len(lines) - 1}, "
            "and takes in what looks like a row of its own\n"
            "  = hint: give --quotes none if quotes are ordinary text here, or --quotes doubled if this is one field",
        )

    def _refuse_quotes(self, lines: Sequence[str], message: str) -> NoReturn:
        """Start again if the file's quotes can follow another convention, and otherwise stop."""
        self._try_backslashes(lines)
        if self._options.quotes is None and self._quotes != "none" and self._may_be_plain:
            self._read_again("none", "quotes were read as ordinary text, as in plain TSV")
        raise InputError(message) from None

    def _try_backslashes(self, faulty_lines: Sequence[str]) -> None:
        if self._quotes is None and any('\\"' in line for line in faulty_lines):
            self._read_again("backslash", '`\\"` was read as a quote inside a field, as R writes it')

    def _read_again(self, quotes: str, note: str) -> NoReturn:
        self._quotes, self._assumed["quotes"] = quotes, f"{note}; --quotes overrides this"
        raise ReadAgain

    def _check_width(self, fields: list[str], text: str, line: int) -> None:
        """Spreadsheets leave out empty fields at the end of a row. Between spaces, any field may be the gap."""
        header, spaced = self._header, self._header.separator == " "
        count = len(fields) - (spaced and text.endswith((" ", " \n")))
        expected = f"the header has {len(header.names)}" + " and other rows also have a name" * header.has_row_names
        if "".join(fields[self._width :]).strip(_PADDING):
            self._try_backslashes([text])
            hints = "\n  = hint: put quotes round any name or number that holds the separator"
            if count == len(header.names) + 1 and line == header.end + 1:
                hints += "\n  = hint: if the rows start with R's row names, give that column a name in the header"
            raise InputError(f"{self.name}:{line}: this row has {count} fields, but {expected}{hints}")
        if count < self._width:
            fault = f"has {count} field(s), but {expected}"
            if spaced or header.has_row_names:
                raise InputError(f"{self.name}:{line}: this row {fault}; nothing shows which value is missing")
            self._note("short", f"line {line} {fault}; in such rows the last fields were taken to be empty")
