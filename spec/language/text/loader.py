"""Finding claim files, and loading their claims in the order in which they cite one another."""

import os
import re
from collections.abc import Mapping
from functools import cache, partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from ..core.limits import deep_recursion
from .claim import Claim
from .claim_file import ClaimFile, Library
from .compiler import cited_id
from .declarations import Reporter, Scope, read_scope
from .errors import NoClaims, SpecError, point_at, suggest, together
from .positions import Place

SUFFIX = ".claims.toml"
BUILT_IN_FOLDER = Path(__file__).parents[2]
CLASSICAL = "classical"  # the tag of a theorem that the library states without proof

_OTHER_FILE = re.compile(r"\s*+(.+?\.toml):\s*")
_SKIPPED_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__"})
_MAX_MISTAKES = 20
_ADD_A_CLAIM = "add a `[[claim]]` table"

_Entry = tuple[ClaimFile, str]  # a claim, by its id


def load(path: str | os.PathLike[str]) -> list[Claim]:
    """The claims of a file, or of the `*.claims.toml` files under a folder, in order. Raises `SpecError`."""
    return Loader().load(path)


class Loader:
    """Reads each file once, so that a claim is one object however many files cite it."""

    def __init__(self, standard: Library | None = None) -> None:
        self._standard = standard or library
        self._files: dict[Path, ClaimFile] = {}
        self._mended: dict[tuple[ClaimFile, str], _Entry] = {}  # by a file, and the text of a `mends` in it

    def load(self, path: str | os.PathLike[str]) -> list[Claim]:
        files = [self._open(file) for file in claim_files(Path(path))]
        if not files:
            raise NoClaims(f"no claims: there is no `*{SUFFIX}` file under {path}\n  = hint: `lemmata init` writes one")
        wanted = [(file, name) for file in files for name in file.tables]
        if not wanted and len(files) == 1:
            source = files[0].source
            error = point_at("the file has no claims", source.text, (0, 1), _ADD_A_CLAIM, path=source.path)
            raise NoClaims(str(error), error.path, error.line, error.column)
        if not wanted:
            raise NoClaims(f"no claims in the files under {path}\n  = hint: {_ADD_A_CLAIM}")
        for file, name in wanted:
            self._check_mends(file, name)
        self._compile(wanted)
        for (file, text), (other, name) in self._mended.items():
            file.neighbours.update({text: other.claims[name]} if name in other.claims else {})
        return [file.claims[name] for file, name in wanted]

    def _open(self, path: Path) -> ClaimFile:
        key = Path(os.path.realpath(path.parent), path.name)
        if key not in self._files:
            self._files[key] = ClaimFile(path, self._standard)
        return self._files[key]

    def _compile(self, wanted: list[_Entry]) -> None:
        """Make these claims, each after those that it cites."""
        cited: dict[_Entry, dict[str, _Entry]] = {}
        pending = wanted[::-1]
        while pending:
            if (entry := pending.pop()) not in cited:
                cited[entry] = self._cited_by(*entry)
                pending += cited[entry].values()
        try:
            order = list(TopologicalSorter({entry: found.values() for entry, found in cited.items()}).static_order())
        except CycleError as error:
            raise _circular(error.args[1][::-1]) from None
        mistakes: dict[str, SpecError] = {}  # a mistake in a shared definition is met once for each claim
        for file, name in order:
            if name not in file.claims and all(key in other.claims for other, key in cited[file, name].values()):
                file.neighbours.update({text: other.claims[key] for text, (other, key) in cited[file, name].items()})
                try:
                    file.compile(name)
                except SpecError as error:
                    mistakes.setdefault(str(error), error)
            if len(mistakes) == _MAX_MISTAKES:
                break
        if mistakes:
            raise together(sorted(mistakes.values(), key=lambda error: (error.path or "", error.line or 0)))

    def _cited_by(self, file: ClaimFile, name: str) -> dict[str, _Entry]:
        """The claims that `uses` names, by the names that it gives them. Those of the library are left out."""
        place, table = file.tables[name]
        uses = enumerate(file.reporter.strings(table.get("uses", []), (*place, "uses")))
        return dict(filter(None, (self._find(file, text, (*place, "uses", number)) for number, text in uses)))

    def _check_mends(self, file: ClaimFile, name: str) -> None:
        place, table = file.tables[name]
        place = (*place, "mends")
        if text := file.reporter.string(table.get("mends", ""), place):
            found = self._find(file, text, place)
            if found is None or found[0] != text:
                hint = suggest(text, file.tables.keys() - {name}, "give the id of the claim that this one corrects")
                raise file.reporter.error(f"`mends` names the unknown claim `{text[:80]}`", place, hint)
            if found[1] == (file, name):
                raise file.reporter.error("a claim cannot mend itself", place, "name the claim that it corrects")
            self._mended[file, text] = found[1]

    def _find(self, file: ClaimFile, text: str, place: Place) -> tuple[str, _Entry] | None:
        """The `ID` or `FILE:ID` at the start of `text`, and the claim that it names."""
        if (name := cited_id(text, file.tables)) in file.tables:
            return name, (file, name)
        found = _OTHER_FILE.match(text)
        if found is None:
            return None
        path, error = Path(file.source.path).parent / found[1], partial(file.reporter.error, place=place)
        if os.path.isabs(found[1]):
            raise error("this path is not relative", hint="give it from this file's folder", inside=found.span(1))
        if not os.path.isfile(path):
            raise error(f"there is no file {path}", hint="a path starts at this file's folder", inside=found.span(1))
        other, rest = self._open(path), text[found.end() :]
        if (name := cited_id(rest, other.tables)) not in other.tables:
            hint = suggest(name, other.tables, "give the `id` of one of its claims")
            span = found.end(), found.end() + len(name)
            raise error(f"{found[1]} has no claim `{name[:80]}`", hint=hint, inside=span)
        return found[0].lstrip() + name, (other, name)


def _circular(cycle: list[_Entry]) -> SpecError:
    home, first = cycle[0]
    names = (name if file is home else f"{Path(file.source.path).name}:{name}" for file, name in cycle[:20])
    message = "circular `uses`: " + " -> ".join(f"`{name}`" for name in names)
    return home.reporter.error(message, (*home.tables[first][0], "uses"), "a claim cannot rest on itself")


def claim_files(path: Path) -> list[Path]:
    """The file itself, or those under a folder. Hidden folders and installed packages are not searched."""
    if not os.path.isdir(path):
        return [path]

    def refuse(error: OSError) -> None:
        raise SpecError(f"cannot read the folder {error.filename}: {error.strerror}", error.filename)

    found, seen = [], set()
    for folder, subfolders, names in os.walk(path, onerror=refuse, followlinks=True):
        if (real := os.path.realpath(folder)) in seen:  # by a link
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(x for x in subfolders if not x.startswith(".") and x not in _SKIPPED_FOLDERS)
        found += [Path(folder, name) for name in names if name.endswith(SUFFIX) and not name.startswith("._")]
    return sorted(found)


@cache
def library() -> Mapping[str, Claim]:
    """The standard lemmas that any `uses` may name. Each is proved before it is used, unless `CLASSICAL`."""
    return {claim.id: claim for claim in Loader(dict).load(BUILT_IN_FOLDER / "library")}


def shared_scope(path: str | os.PathLike[str]) -> Scope:
    """The `[vars]` and `[let]` of a file, which need not have claims."""
    document = ClaimFile(Path(path), library).document
    with deep_recursion():
        return read_scope(document.get("vars", {}), document.get("let", {}), Scope(), ("file",), Reporter())
