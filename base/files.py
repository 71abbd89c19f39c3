"""Reading text as people save it, and writing files so that nothing is ever half written."""

import json
import os
import secrets
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import InputError


def detect_encoding(head: bytes) -> str:
    """Name the Unicode encoding of a file that starts with `head`."""
    if (encoding := json.detect_encoding(head)) != "utf-8":  # by the byte-order mark or the first character
        return encoding
    # UTF-16 with no mark may start with a letter that is not Latin. Its ASCII has a zero in every other byte.
    sample = head[:256]
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if odd > len(sample) // 4 > even:
        return "utf-16-le"
    if even > len(sample) // 4 > odd:
        return "utf-16-be"
    return "utf-8"


def decode_text(data: bytes, name: str) -> str:
    """Decode UTF-8, UTF-16 or UTF-32 and turn every line ending into a newline."""
    encoding = detect_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].count(b"\n") + 1
        raise InputError(
            f"{name}:{line}: byte 0x{data[error.start]:02x} is not valid {error.encoding.upper()} text\n"
            "  = hint: save the file as UTF-8"
        ) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: str | os.PathLike[str], *, max_bytes: int) -> str:
    """Read a text file of at most `max_bytes`, or raise `InputError` with the cause."""
    try:
        with open(path, "rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes / 2**20:g} MiB")
    return decode_text(data, str(path))


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace `path` with `content` in one step, creating its folder if need be."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".lemmata-{secrets.token_hex(6)}.tmp")
    try:
        mode = target.stat().st_mode if target.exists() else None
        if mode is not None and not stat.S_ISREG(mode):
            target.write_bytes(data)  # a pipe or device must be written to, never replaced
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(draft, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if mode is not None:
                draft.chmod(stat.S_IMODE(mode))
            os.replace(draft, target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def alone_in(folder: Path) -> Iterator[None]:
    """Wait until no other process is rewriting a file of this folder. Windows has no such lock."""
    if sys.platform == "win32" or not folder.is_dir():
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # some network file systems have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def refuse_to_replace(path: Path, mark: bytes, kind: str) -> None:
    """An output such as `paper.tex` may name a manuscript. What lemmata wrote before has the mark."""
    if path.is_file() and (content := path.read_bytes()).strip() and mark not in content:
        raise InputError(f"{path} exists and is not {kind}\n  = hint: choose another name, or delete it first")
