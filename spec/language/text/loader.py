"""Reading claim files."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from functools import cache
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Any

from ....base.errors import InputError
from ....base.files import read_text
from ..core.limits import MAX_FILE_BYTES, deep_recursion
from .claim import CLAIM_KEYS, Claim, Origin
from .compiler import cited_id
from .declarations import Reporter, Scope, check_lengths, check_names, read_scope
from .errors import NoClaims, SpecError, point_at, suggest
from .positions import Place, Source
from .tokens import normal_name

FORMAT = 1
SUFFIX = ".claims.toml"
BUILT_IN_FOLDER = Path(__file__).parents[2]
CLASSICAL = "classical"  # the tag of a theorem that the library states without proof

_FILE_KEYS = ("format", "title", "vars", "let", "claim")
_TOML_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")
_SKIPPED_FOLDERS = frozenset({"node_modules", "site-packages", "__pycache__"})

Library = Callable[[], Mapping[str, Claim]]


def load(path: str | os.PathLike[str]) -> list[Claim]:
    """The claims of a file, or of the `*.claims.toml` files under a folder, in order. Raises `SpecError`."""
    files = claim_files(Path(path))
    if not files:
        raise NoClaims(f"no claims: there is no `*{SUFFIX}` file under {path}\n  = hint: `lemmata init` writes one")
    claims = [claim for file in files for claim in _load_file(file, library, alone=len(files) == 1)]
    if not claims:
        raise NoClaims(f"no claims in the files under {path}\n  = hint: add a `[[claim]]` table")
    return claims


def claim_files(path: Path) -> list[Path]:
    """The file itself, or those under a folder. Hidden folders and installed packages are not searched."""
    if not os.path.isdir(path):
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = [name for name in subfolders if not name.startswith(".") and name not in _SKIPPED_FOLDERS]
        found += [Path(folder, name) for name in names if name.endswith(SUFFIX) and not name.startswith("._")]
    return sorted(found)


@cache
def library() -> Mapping[str, Claim]:
    """The standard lemmas that any `uses` may name. Each is proved before it is used, unless `CLASSICAL`."""
    folder = BUILT_IN_FOLDER / "library"
    return {claim.id: claim for file in claim_files(folder) for claim in _load_file(file, dict, alone=True)}


def shared_scope(path: str | os.PathLike[str]) -> Scope:
    """The `[vars]` and `[let]` of a file, which need not have claims."""
    source = _read(Path(path))
    document = _parse_toml(source)
    with deep_recursion():
        _read_document(document, Reporter(source), library)
        return read_scope(document.get("vars", {}), document.get("let", {}), Scope(), ("file",), Reporter())


def _read(path: Path) -> Source:
    try:
        return Source(str(path), read_text(path, max_bytes=MAX_FILE_BYTES))
    except InputError as error:
        raise SpecError(str(error), str(path)) from None


def _load_file(path: Path, standard: Library, *, alone: bool) -> list[Claim]:
    source = _read(path)
    document = _parse_toml(source)
    with deep_recursion():
        claims = _read_document(document, Reporter(source), standard)
    if not claims and alone:
        error = point_at("the file has no claims", source.text, (0, 1), "add a `[[claim]]` table", path=source.path)
        raise NoClaims(str(error), error.path, error.line, error.column)
    return claims


def _parse_toml(source: Source) -> dict[str, Any]:
    text = source.text
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = _TOML_POSITION.search(str(error))
        offset = len(text.rstrip())
        if found and found[1]:
            offset = sum(len(line) + 1 for line in text.split("\n")[: int(found[1]) - 1]) + int(found[2]) - 1
        cause = _TOML_POSITION.sub("", str(error))
    except (RecursionError, ValueError):
        excess = re.search(r"(?:[\[{][^\[\]{}]{0,40}){50}|[0-9_]{4000}", text)
        offset, cause = excess.start() if excess else 0, "a value is past the limits on nesting or length"
    line = text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0]
    if set(line) & set("“”‘’"):
        hint = "use straight quotes"
    elif "\\" in line:
        hint = "inside double quotes a backslash starts an escape; use single quotes"
    elif "overwrite" in cause or "twice" in cause:
        hint = "a key may appear once in a table; start each claim with `[[claim]]`"
    else:
        hint = 'expressions and types go in quotes, as do keys such as "f(x)" and "ρ"'
    raise point_at(f"invalid TOML: {cause}", text, (offset, offset + 1), hint, path=source.path)


def _read_document(document: dict[str, Any], reporter: Reporter, standard: Library) -> list[Claim]:
    version = document.get("format", FORMAT)
    if type(version) is not int or version < 1:
        raise reporter.error("`format` must be a positive integer", ("format",), f"write `format = {FORMAT}`")
    if version > FORMAT:
        message = f"this file has format {version}, but this version of lemmata reads only format {FORMAT}"
        raise reporter.error(message, ("format",), "upgrade lemmata to read this newer format")
    _check_keys(document, _FILE_KEYS, (), reporter)
    title = reporter.string(document.get("title", ""), ("title",))
    shared = read_scope(document.get("vars", {}), document.get("let", {}), Scope(), (), reporter)
    tables = _claim_tables(document.get("claim", []), reporter)
    own_variables = [reporter.table(table.get("vars", {}), (*place, "vars")) for place, table in tables.values()]
    anywhere = dict.fromkeys(normal_name(name) for table in (shared.variables, *own_variables) for name in table)
    check_names(shared.definitions, anywhere, reporter)
    for declaration in shared.variables.values():  # the others are checked where a claim mentions them
        if any(isinstance(length, str) and length not in anywhere for length in declaration.lengths):
            check_lengths(declaration, shared.variables, reporter)

    claims: dict[str, Claim] = {}
    for name in _citation_order(tables, reporter):
        place, table = tables[name]
        claims[name] = Claim(**table, origin=Origin(reporter, place, shared, claims, standard, title))
    return [claims[name] for name in tables]


def _claim_tables(tables: Any, reporter: Reporter) -> dict[str, tuple[Place, dict[str, Any]]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise reporter.error("`claim` must be a list of tables", ("claim",), "start each claim with `[[claim]]`")
    by_id: dict[str, tuple[Place, dict[str, Any]]] = {}
    for number, table in enumerate(tables):
        place = ("claim", number)
        _check_keys(table, CLAIM_KEYS, place, reporter)
        for key in ("id", "show"):
            if key not in table:
                raise reporter.error(f"this claim has no `{key}`", place, f'add `{key} = "..."`')
        name = reporter.string(table["id"], (*place, "id"))
        if name in by_id:
            first = reporter.source.line((*by_id[name][0], "id")) if reporter.source else None
            raise reporter.error(f"duplicate id `{name}`", (*place, "id"), f"it is first used on line {first}")
        by_id[name] = place, table
    return by_id


def _check_keys(table: Mapping[str, Any], known: Collection[str], place: Place, reporter: Reporter) -> None:
    for key in table:
        if key not in known:
            hint = suggest(key, known, f"the keys here are: {', '.join(known)}")
            if not place and key in CLAIM_KEYS:
                hint = "this key belongs under a `[[claim]]` line"
            raise reporter.error(f"unknown key `{key}`", (*place, key), hint, key=True)


def _citation_order(tables: Mapping[str, tuple[Place, dict[str, Any]]], reporter: Reporter) -> list[str]:
    graph = {}
    for name, (place, table) in tables.items():
        cited = (cited_id(use, tables) for use in reporter.strings(table.get("uses", []), (*place, "uses")))
        graph[name] = [other for other in cited if other in tables]
    try:
        return list(TopologicalSorter(graph).static_order())
    except CycleError as error:
        cycle = error.args[1][::-1]
        message = "circular `uses`: " + " -> ".join(f"`{name}`" for name in cycle[:20])
        raise reporter.error(message, (*tables[cycle[0]][0], "uses"), "a claim cannot rest on itself") from None
