"""The files of one paper. Only regular files inside its folder are ever opened."""

import os
from pathlib import Path

from ...base.errors import InputError
from ...base.files import read_text
from .tokens import Token

MAX_BYTES = 4 * 2**20  # of all that is read, counting a file each time
MAX_FILES = 1000


class Files:
    def __init__(self, paper: Path) -> None:
        self.folder = paper.parent
        self.lines: dict[str, list[str]] = {}  # of each file that was read, by its path from the folder
        self.notes: list[str] = []  # what was not followed
        self._bytes = self._count = 0

    def read(self, name: str) -> str:
        path = self.folder / name
        text = read_text(path, max_bytes=MAX_BYTES)
        if "\0" in text:
            raise InputError(f"{path} is not a text file\n  = hint: give the LaTeX or Markdown source")
        self._bytes, self._count = self._bytes + len(text), self._count + 1
        if self._bytes > MAX_BYTES or self._count > MAX_FILES:
            limit = f"{MAX_BYTES // 2**20} MiB and {MAX_FILES} files"
            raise InputError(f"{path}: with this file the paper is past the limit of {limit}")
        self.lines[name] = text.split("\n")
        return text

    def find(self, name: str, suffix: str, at: Token, *, is_optional: bool = False) -> str | None:
        """The path from the folder to the file that `name` means, if it may be read."""
        root, cause = Path(os.path.realpath(self.folder)), "no such file"
        for candidate in (name + suffix, name):
            path = Path(os.path.realpath(root / candidate))
            if name.startswith("|"):
                cause = "it is a command"
            elif not path.is_relative_to(root):
                cause = "it is outside the paper's folder"
            elif os.path.isfile(path):
                return path.relative_to(root).as_posix()
        if not is_optional:
            self.notes.append(f"{at.file}:{at.line}: `{name[:200]}` was not read: {cause}")
        return None
