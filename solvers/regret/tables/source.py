"""Opening a table. Its first bytes decide the format, never its name."""

import gzip
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase
from typing import IO, Any

from ....base.errors import InputError
from .parquet import ParquetTable
from .table import Table, TextOptions
from .text import TextTable

_GZIP = b"\x1f\x8b"
_ZSTANDARD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")  # a frame, or a skippable one
_UNPACK = "unpack it, or pipe it in and give - as the table"
# Python's readers of bzip2 and xz end without an error at a damaged second stream, which would lose rows.
_REFUSED = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": ("a workbook or an archive", "save the sheet as CSV"),
    rb"BZh[1-9]1AY&SY": ("compressed with bzip2", _UNPACK),
    rb"\xfd7zXZ\x00": ("compressed with xz", _UNPACK),
    rb"\x04\x22\x4d\x18": ("compressed with LZ4", _UNPACK),
    rb"7z\xbc\xaf": ("a 7-Zip archive", _UNPACK),
    rb"ARROW1\x00": ("an Arrow or Feather file", "save it as Parquet"),
}


@contextmanager
def open_table(path: str, wanted: Sequence[str], options: TextOptions) -> Iterator[Table]:
    """Open a file, or standard input for "-", and find the `wanted` columns."""
    name = "<stdin>" if path == "-" else path
    with ExitStack() as stack:

        def copy_to_disk(stream: IO[Any] | BufferedIOBase) -> str:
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
            elif _ZSTANDARD.match(_start(path)):
                with _open_zstandard(path) as stream:
                    path = copy_to_disk(stream)
            start = _start(path)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"cannot read {name}: {getattr(error, 'strerror', None) or error}") from None
        for signature, (kind, hint) in _REFUSED.items():
            if re.match(signature, start):
                raise InputError(f"{name} is {kind}\n  = hint: {hint}")
        # A text header may begin with the same four letters, but no control character follows them.
        is_parquet = start.startswith(b"PAR1") and not start[4:5].decode("latin-1").isprintable()
        yield ParquetTable(path, name, wanted) if is_parquet else TextTable(path, name, wanted, options)


@contextmanager
def _open_zstandard(path: str) -> Iterator[BufferedIOBase]:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(path) as file:
            yield file
    except zstd.ZstdError as error:
        raise OSError(error) from None


def _start(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(16)
