"""The folder of certificates. Nothing that goes wrong here may fail a run."""

import os
import re
import stat
from contextlib import suppress
from pathlib import Path

from ....base.errors import InputError
from ....base.files import write_atomically
from ....spec.language.text.claim import Claim
from ...outcomes.evidence import Evidence

DEFAULT_FOLDER = Path(".lemmata_cache")
MAX_BYTES = 16 * 2**20

_IGNORE_ALL = "# Written by lemmata. This folder may be deleted at any time.\n*\n"


class Store:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self._too_large: list[str] = []
        self._failure = ""

    @property
    def notes(self) -> list[str]:
        """What could not be stored, and why."""
        sizes = [f"the certificate of {name} is over {MAX_BYTES / 2**20:g} MiB" for name in sorted(self._too_large)]
        return [f"not stored: {cause}" for cause in (self._failure, *sizes) if cause]

    def path_of(self, claim: Claim) -> Path:
        from .contents import fingerprint  # it loads the kernel, which `--help` can do without

        stem = re.sub(r"[^A-Za-z0-9_]", "-", claim.id).strip("-")[:80] or "claim"
        return self.folder / f"{stem}-{fingerprint(claim.statement, claim.expect)[:16]}.json"

    def read(self, claim: Claim) -> bytes | None:
        """The file as it is. Only a worker looks inside, where time and memory are limited."""
        path = self.path_of(claim)
        with suppress(OSError):
            status = path.stat()
            if stat.S_ISREG(status.st_mode) and status.st_size <= MAX_BYTES:
                with path.open("rb") as file:
                    return file.read(status.st_size)
        return None

    def write(self, claim: Claim, evidence: Evidence) -> None:
        from .contents import encode, is_final

        if not is_final(evidence, claim.expect):
            return
        try:
            content = encode(evidence, claim.statement, claim.expect)
        except RecursionError:
            content = None
        if content is None or len(content) > MAX_BYTES:
            self._too_large.append(claim.id)
            return
        path = self.path_of(claim)
        try:
            self._create_folder()
            if path.is_symlink() or not path.is_file():  # writing would go through a link, or into a pipe
                path.unlink(missing_ok=True)
            write_atomically(path, content)
        except OSError as error:
            self._failure = f"cannot write certificates in {self.folder}: {error.strerror}"
        except InputError as error:
            self._failure = str(error)

    def _create_folder(self) -> None:
        """A folder that is already there may hold the user's own files, so git is not told to ignore that."""
        with suppress(FileExistsError):
            self.folder.mkdir(parents=True)
            write_atomically(self.folder / ".gitignore", _IGNORE_ALL)
