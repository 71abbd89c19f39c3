"""CSV and its relatives, read as text a block at a time, with the line on which each row starts.

polars parses every block in which each line is one well-formed row. Any other block goes through `csv`,
which follows quoted line breaks and says exactly where a row went wrong.
"""

import codecs
import csv
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import StringIO, TextIOWrapper
from itertools import chain

import polars as pl

from ....base.errors import InputError
from ....base.files import detect_encoding
from .header import find_header
from .table import Batch, find_columns

BLOCK_CHARACTERS = 1 << 23
_HEAD_CHARACTERS = 1 << 20
_PADDING = " \t\n\x0b\x0c\xa0\u2009\u202f\u3000\u200b\ufeff\x1a"  # the last ends a DOS file


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Decode stray bytes as a spreadsheet on Windows meant them. Distinct bytes stay distinct."""
    if not isinstance(error, UnicodeDecodeError):
        raise error
    byte = error.object[error.start : error.start + 1]
    return byte.decode("cp1252", "ignore") or byte.decode("latin-1"), error.start + 1


codecs.register_error("lemmata.windows-1252", _as_windows_1252)


class TextTable:
    def __init__(self, path: str, name: str, wanted: Sequence[str]) -> None:
        self._path, self.name = path, name
        with self._open() as file:
            head = file.read(_HEAD_CHARACTERS)
        if "\0" in head[:4096]:
            raise InputError(f"{name} is not a table: expected CSV, TSV or Parquet")
        lines = StringIO(head).readlines()
        self._header = header = find_header(lines, wanted, name)
        self._positions = find_columns(header.names, wanted, f"{name}:{header.start + 1}")
        self.headers = {asked: header.names[position].strip() for asked, position in self._positions.items()}
        self.separator: str | None = header.separator
        titled = any(line.strip(_PADDING + header.separator) for line in lines[: header.start])
        self.notes = [f"the header is on line {header.start + 1}; the text above it was skipped"] * titled
        self._has_short_row = False

    @contextmanager
    def _open(self) -> Iterator[TextIOWrapper]:
        try:
            with open(self._path, "rb") as file:
                encoding = detect_encoding(file.peek(256))
                errors = "lemmata.windows-1252" if encoding.startswith("utf-8") else "strict"
                yield TextIOWrapper(file, encoding, errors)  # which also unifies line endings
        except UnicodeError as error:
            raise InputError(f"{self.name} is damaged: {error}") from None
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None

    def batches(self) -> Iterator[Batch]:
        size = os.path.getsize(self._path)
        with self._open() as file:
            for _ in range(self._header.end):
                file.readline()
            line = self._header.end + 1
            while block := file.read(BLOCK_CHARACTERS) + file.readline():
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
        separator, width = self._header.separator, len(self._header.names)
        if separator == " ":
            return None
        text, mark = pl.col("text"), f"\\x{ord(separator):02x}"
        lines = pl.Series("text", [block.removesuffix("\n")]).str.split("\n").explode().to_frame()
        filled = lines.with_row_index("line", first_line).filter(text.str.strip_chars(_PADDING + separator + '"') != "")
        if filled.is_empty():
            return None
        regular = text.str.count_matches(separator, literal=True) == width - 1
        if '"' in block:
            field = f'(?:"(?:[^"]|"")*"|[^"{mark}]*)'
            unquoted = text.str.replace_all('"[^"]*"', "")
            regular = text.str.contains(f"^{field}(?:{mark}{field})*$") & (
                unquoted.str.count_matches(separator, literal=True) == width - 1
            )
            if len(filled) < len(lines):  # a line of bare quotes may be part of a quoted name
                return None
        if not filled.select(regular.all()).item():
            return None
        rows = pl.scan_csv(
            (block if len(filled) == len(lines) else filled["text"].str.join("\n").item()).encode(),
            has_header=False,
            separator=separator,
            schema={str(position): pl.String for position in range(width)},
        )
        try:
            wanted = rows.select(str(position) for position in set(self._positions.values())).collect()
        except (pl.exceptions.PolarsError, OSError):  # polars takes a block that starts with "x^" for zlib
            return None
        return (wanted.with_columns(filled["line"]), len(lines)) if len(wanted) == len(filled) else None

    def _any_rows(self, block: str, rest: TextIOWrapper, first_line: int) -> tuple[pl.DataFrame, int]:
        """Return the rows and the number of lines, reading on past the block to finish the last row."""
        lines, width = StringIO(block).readlines(), len(self._header.names)
        source = chain(lines, iter(rest.readline, ""))
        reader = csv.reader(source, delimiter=self._header.separator, skipinitialspace=True, strict=True)
        columns: dict[int, list[str]] = {position: [] for position in self._positions.values()}
        starts = []
        while reader.line_num < len(lines):
            line = first_line + reader.line_num
            try:
                fields = next(reader)
            except csv.Error as error:
                raise InputError(
                    f"{self.name}:{line}: a quoted field in this row does not end properly ({error})\n"
                    '  = hint: inside quotes, write " as ""'
                ) from None
            if not "".join(fields).strip(_PADDING):
                continue
            if "".join(fields[width:]).strip(_PADDING):
                raise InputError(
                    f"{self.name}:{line}: this row has {len(fields)} fields, but the header has {width}\n"
                    "  = hint: put quotes round any name or number that holds the separator"
                )
            self._check_short_row(fields, line)
            fields += [""] * (width - len(fields))
            starts.append(line)
            for position, column in columns.items():
                column.append(fields[position])
        series = [pl.Series(str(position), column, pl.String) for position, column in columns.items()]
        return pl.DataFrame([*series, pl.Series("line", starts, pl.Int64)]), reader.line_num

    def _check_short_row(self, fields: list[str], line: int) -> None:
        """Spreadsheets leave out empty fields at the end of a row. Between spaces, any field may be the gap."""
        width, spaced = len(self._header.names), self._header.separator == " "
        count = len(fields) - (spaced and not fields[-1])
        if count >= width:
            return
        fault = f"has {count} field(s), but the header has {width}"
        if spaced:
            raise InputError(f"{self.name}:{line}: this row {fault}, and spaces do not show which value is missing")
        if not self._has_short_row:
            self._has_short_row = True
            self.notes.append(f"line {line} {fault}; in such rows the last fields were taken to be empty")
