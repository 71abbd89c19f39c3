"""The lock file: for each claim its statement and its verdict. Nothing that varies between runs is kept."""

import json
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.files import read_text, write_atomically
from ...spec.language.text.claim import Claim
from ...spec.language.text.loader import BUILT_IN_FOLDER, SUFFIX
from ..outcomes.evidence import Verdict
from ..outcomes.procedures import Procedure
from .statements import Written

FORMAT = 1
BUILT_IN = "(built-in)"
_MAX_BYTES = 64 * 2**20
_LISTS = ("vars", "let", "names", "assume")
_REPAIR = "restore it from version control, or write it again with `lemmata lock`"


class DamagedLock(InputError):
    """The file is there, and is not a lock file of any format."""


@dataclass(frozen=True)
class Locked:
    file: str  # relative to the lock file's folder, with forward slashes
    id: str
    statement: Written
    verdict: Verdict


def file_of(claim: Claim | Procedure, lock: Path) -> str:
    if isinstance(claim, Procedure) or claim.path is None or Path(claim.path).is_relative_to(BUILT_IN_FOLDER):
        return BUILT_IN
    return relative_to_lock(Path(claim.path), lock)


def relative_to_lock(path: Path, lock: Path) -> str:
    return Path(os.path.relpath(path.parent.resolve() / path.name, lock.parent.resolve())).as_posix()


def lies_under(entry: Locked, path: Path, lock: Path) -> bool:
    """Whether naming `path`, a file or folder that may be gone, asks for the entry's file."""
    file = Path(os.path.abspath(lock.parent.resolve() / entry.file))
    named = path.parent.resolve() / path.name
    return entry.file != BUILT_IN and (
        file == named or (file.name.endswith(SUFFIX) and file.is_relative_to(path.resolve()))
    )


def files_named_in(path: Path) -> list[str]:
    """The claim files of a lock, even of one that is damaged, as by a merge conflict."""
    text = path.read_bytes()[:_MAX_BYTES].decode(errors="replace") if path.is_file() else ""
    return list(map(json.loads, re.findall(r'"file":\s*("(?:[^"\\\x00-\x1f]|\\["\\/]|\\u[0-9a-fA-F]{4})*")', text)))


def write_lock(path: Path, entries: Iterable[Locked]) -> None:
    claims = [
        {"file": entry.file, "id": entry.id, **entry.statement, "verdict": entry.verdict}
        for entry in sorted(entries, key=lambda entry: (entry.file, entry.id))
    ]
    write_atomically(path, json.dumps({"format": FORMAT, "claims": claims}, indent=2, ensure_ascii=False) + "\n")


def read_lock(path: Path) -> list[Locked]:
    if not path.is_file():
        raise InputError(f"there is no lock file {path}\n  = hint: write one with `lemmata lock PATH`")
    try:
        text = read_text(path, max_bytes=_MAX_BYTES)
        document = json.loads(text)
    except InputError as error:
        raise _damaged(path, str(error).partition("\n")[0]) from None
    except json.JSONDecodeError as error:
        cause = "it holds a merge conflict" if "\n<<<<<<<" in f"\n{text}" else f"it is not JSON ({error.msg})"
        raise _damaged(f"{path}:{error.lineno}", cause) from None
    except (RecursionError, ValueError):
        raise _damaged(path, "it is not JSON that can be read") from None
    version = document.get("format") if isinstance(document, dict) else None
    if type(version) is not int or version < 1:
        raise _damaged(path, "it has no `format` number")
    if version > FORMAT:
        raise InputError(f"the lock file {path} has format {version}, newer than {FORMAT}\n  = hint: upgrade lemmata")
    if not isinstance(document.get("claims"), list) or not document["claims"]:
        raise _damaged(path, "it has no list of `claims`")
    entries = [_entry(item, path, number) for number, item in enumerate(document["claims"], 1)]
    if len({(entry.file, entry.id) for entry in entries}) < len(entries):
        raise _damaged(path, "it holds a claim twice")
    return entries


def _entry(item: Any, path: Path, number: int) -> Locked:
    fields = item if isinstance(item, dict) else {}
    lists = [key for key in _LISTS if key != "names" or key in fields]
    for key in ("file", "id", "show", "verdict", *lists):
        parts = fields.get(key) if key in _LISTS else [fields.get(key)]
        if not isinstance(parts, list) or not all(isinstance(part, str) for part in parts):
            raise _damaged(path, f"claim {number} has no proper `{key}`")
    if fields["verdict"] not in list(Verdict):
        raise _damaged(path, f"claim {number} has the unknown verdict `{fields['verdict'][:40]}`")
    statement = {key: fields[key] for key in (*lists, "show")}
    return Locked(fields["file"], fields["id"], statement, Verdict(fields["verdict"]))


def _damaged(where: object, cause: str) -> DamagedLock:
    return DamagedLock(f"the lock file {where} is damaged: {cause}\n  = hint: {_REPAIR}")
