"""Numbers as people write them: decimal commas, grouped thousands, percentages and fractions.

Only one form is ambiguous. `1,234` and `1.234` are each either a little over one or over a thousand. The
decimal mark that the rest of the table uses settles it; failing that, the reader stops and asks.
"""

from collections.abc import Mapping, Set
from fractions import Fraction

import numpy as np
import polars as pl

from ....base.terminal import one_line
from ..columns import BadValue, Numbers, numbers, to_fraction

_OTHER_MARK = {".": ",", ",": "."}
_LEAD = "^[+-]?[1-9][0-9]{0,2}"
_ASCII_FORMS = {"\u2212": "-"} | {chr(ord(sign) + 0xFEE0): sign for sign in "0123456789.,+-%/"}
_TRUTH_VALUES = {"true": 1, "false": 0}
_NO_VALUE = {"na", "n/a", "#n/a", "nan", "null", "none", "-", "?"}


def _either_way(text: pl.Series, mark: str) -> pl.Series:
    return text.str.contains(f"{_LEAD}[{mark}][0-9]{{3}}$")


def _grouped_by(text: pl.Series, mark: str) -> pl.Series:
    """Find numbers in which `mark` can only group thousands: it comes twice, or before the other mark."""
    group = f"[{mark}][0-9]{{3}}"
    return text.str.contains(f"{_LEAD}{group}(?:(?:{group})+|(?:{group})*[{_OTHER_MARK[mark]}][0-9]*)$")


class Numerals:
    """Reads the numeric columns of one table, and remembers which decimal marks it has met."""

    def __init__(self, *, decimal: str | None, separator: str | None, exact: bool) -> None:
        self._decimal, self._exact = decimal, exact
        self._point_by_default = separator != ";"  # semicolons come from places with decimal commas
        self._marks: set[str] = set()
        self.notes: set[str] = set()

    def read(self, columns: Mapping[str, pl.Series], probabilities: Set[str]) -> dict[str, Numbers]:
        """Read each column. No probability is in the thousands, so those columns are never ambiguous."""
        texts = {name: series for name, series in columns.items() if series.dtype == pl.String}
        values = {name: self._typed(series, name) for name, series in columns.items() if name not in texts}
        if self._point_by_default and "," not in (self._decimal or self._marks) and not self._exact:
            floats = {name: text.cast(pl.Float64, strict=False) for name, text in texts.items()}
            if not any(column.has_nulls() for column in floats.values()):
                if not self._marks:
                    self._learn_marks(texts, probabilities)
                return values | {name: column.to_numpy() for name, column in floats.items()}
        texts = {name: _without_spacing(text) for name, text in texts.items()}
        self._learn_marks(texts, probabilities)
        for name, text in texts.items():
            plain = self._with_decimal_point(text, name, name in probabilities)
            values[name] = self._parse(plain, columns[name], name)
        return values

    def _typed(self, series: pl.Series, name: str) -> Numbers:
        if series.has_nulls():
            raise BadValue(name, series.is_null().arg_true()[0], "the value is missing")
        if not (series.dtype.is_numeric() or series.dtype == pl.Boolean):
            raise BadValue(name, 0, f"the column holds {series.dtype}, not numbers")
        if self._exact:
            return numbers(series.to_numpy() if series.dtype.is_float() else series.to_list(), name, exact=True)
        return series.cast(pl.Float64).to_numpy()

    def _learn_marks(self, texts: Mapping[str, pl.Series], probabilities: Set[str]) -> None:
        for name, text in texts.items():
            for mark in _OTHER_MARK.keys() - self._marks:
                decimal = text.str.contains(f"^[^{mark}]*[{mark}][0-9]+(?:[eE][+-]?[0-9]+| ?%)?$")
                if name not in probabilities:
                    decimal &= ~_either_way(text, mark)
                if decimal.any() or _grouped_by(text, _OTHER_MARK[mark]).any():
                    self._marks.add(mark)

    def _with_decimal_point(self, text: pl.Series, name: str, is_probability: bool) -> pl.Series:
        for mark in () if is_probability else _OTHER_MARK:
            grouped = _grouped_by(text, mark)
            unclear = _either_way(text, mark)
            if unclear.any() and self._decimal_mark(text, name, unclear.arg_true()[0], mark) != mark:
                grouped |= unclear
            if grouped.any():
                text = text.str.replace_all(mark, "", literal=True).zip_with(grouped.fill_null(False), text)
        return text.str.replace(",", ".", literal=True)

    def _decimal_mark(self, text: pl.Series, name: str, row: int, mark: str) -> str:
        if self._decimal:
            return self._decimal
        marks = self._marks or ({"."} if mark == "." and self._point_by_default else set())
        if len(marks) != 1:
            readings = f"{text[row].replace(',', '.')} or {text[row].replace(mark, '')}"
            hint = "= hint: say which mark is the decimal one, with --decimal point or --decimal comma"
            raise BadValue(name, row, f"`{text[row]}` may mean {readings}\n  {hint}")
        if mark not in marks:
            self.notes.add(f"in `{name}`, `{mark}` was taken to group thousands; --decimal overrides this")
        return next(iter(marks))

    def _parse(self, plain: pl.Series, original: pl.Series, name: str) -> Numbers:
        floats = plain.cast(pl.Float64, strict=False)
        values = np.empty(len(plain), dtype=object) if self._exact else floats.to_numpy(writable=True)
        rows = np.arange(len(plain)) if self._exact else floats.is_null().arg_true().to_numpy()
        known: dict[str | None, Fraction] = {}
        for row, text in zip(rows.tolist(), plain.gather(rows).to_list(), strict=True):
            if text is None:
                raise BadValue(name, row, "the value is missing")
            try:
                if text not in known:
                    known[text] = _spelled_number(text)
                values[row] = known[text]
            except (ValueError, ArithmeticError):
                shown = one_line(original[row][:40])
                if text.casefold() in _NO_VALUE:
                    raise BadValue(name, row, f"the value is missing (`{shown}`)") from None
                raise BadValue(name, row, f"`{shown}` is not a finite number") from None
        return values


def _without_spacing(text: pl.Series) -> pl.Series:
    """Drop spaces and apostrophes that group thousands, and straighten the minus sign and full-width digits."""
    if not text.str.contains("[^0-9.,eE+-]").any():
        return text
    spacing = "[ \xa0\u2009\u202f'\u2019]"
    text = text.str.strip_chars().str.replace_many(_ASCII_FORMS)
    grouped = text.str.contains(f"{_LEAD}(?:{spacing}[0-9]{{3}})+(?:[.,][0-9]*)?$").fill_null(False)
    return text.str.replace_all(spacing, "").zip_with(grouped, text)


def is_probability(text: str) -> bool:
    try:
        return 0 <= _spelled_number(text.strip().replace(",", ".")) <= 1
    except (ValueError, ArithmeticError):
        return False


def _spelled_number(text: str) -> Fraction:
    if text.casefold() in _TRUTH_VALUES:
        return Fraction(_TRUTH_VALUES[text.casefold()])
    return to_fraction(text[:-1]) / 100 if text.endswith("%") else to_fraction(text)
