"""Opening a table. Its first bytes decide the format, never its name."""

import gzip
import os
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import IO, Any

from ....base.errors import InputError
from .parquet import ParquetTable
from .table import Table
from .text import TextTable

_GZIP = b"\x1f\x8b"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@contextmanager
def open_table(path: str, wanted: Sequence[str]) -> Iterator[Table]:
    """Open a file, or standard input for "-", and find the `wanted` columns."""
    name = "<stdin>" if path == "-" else path
    with ExitStack() as stack:

        def copy_to_disk(stream: IO[Any] | gzip.GzipFile) -> str:
            """Parquet is read from its end and binning reads twice; a pipe allows neither."""
            copy = os.path.join(stack.enter_context(tempfile.TemporaryDirectory()), "table")
            with open(copy, "wb") as file:
                shutil.copyfileobj(stream, file)
            return copy

        try:
            if path == "-":
                path = copy_to_disk(sys.stdin.buffer)
            elif not os.path.isfile(path) or path.startswith("/dev/"):
                path = copy_to_disk(stack.enter_context(open(path, "rb")))
            if _start(path).startswith(_GZIP):
                path = copy_to_disk(stack.enter_context(gzip.open(path)))
            start = _start(path)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
        if start.startswith(_WORKBOOKS):
            raise InputError(f"{name} is a workbook or an archive\n  = hint: save the sheet as CSV")
        # A text header may begin with the same four letters, but no control character follows them.
        is_parquet = start.startswith(b"PAR1") and not start[4:5].decode("latin-1").isprintable()
        yield ParquetTable(path, name, wanted) if is_parquet else TextTable(path, name, wanted)


def _start(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(8)
