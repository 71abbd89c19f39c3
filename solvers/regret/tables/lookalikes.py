"""Names of cells that may be one name written in two ways."""

from contextlib import suppress
from decimal import Decimal

import polars as pl


def find_lookalikes(column: pl.Series) -> tuple[str, str] | None:
    """Return two names that differ only in case, spacing or a full stop, or that spell the same number."""
    names = column.unique(maintain_order=True)
    loose = names.str.normalize("NFKC").str.to_lowercase().str.strip_chars().str.strip_chars_end(".")
    loose = loose.str.replace_all(r"\s+", " ")
    twins = loose.filter(loose.is_duplicated())
    if len(twins):
        first, second = names.filter(loose == twins[0])[:2]
        return first, second
    numerals = loose.str.replace(",", ".", literal=True).str.replace("\u2212", "-", literal=True)
    floats = numerals.cast(pl.Float64, strict=False)
    close = floats.is_duplicated() & floats.is_not_nan().fill_null(False)
    # Long identifiers can round to one float, so their digits decide.
    seen: dict[Decimal, str] = {}
    for name, numeral in zip(names.filter(close), numerals.filter(close), strict=True):
        with suppress(ArithmeticError):  # a hexadecimal name can look like a vast exponent
            if (first := seen.setdefault(Decimal(numeral), name)) != name:
                return first, name
    return None
