"""One claim file: its TOML, its shared declarations and settings, and the tables of its claims."""

import os
import re
import tomllib
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from ....base.errors import InputError
from ....base.files import read_text
from ..core.limits import MAX_FILE_BYTES, deep_recursion
from .claim import CLAIM_KEYS, Claim, Origin, Setting
from .declarations import Reporter, Scope, check_lengths, check_meanings, check_names, read_scope
from .errors import SpecError, point_at, suggest
from .paper import Paper
from .parser import parse
from .positions import Place, Source
from .tokens import normal_name

FORMAT = 1

_FILE_KEYS = ("format", "title", "paper", "vars", "let", "meaning", "setting", "claim")
_PAPER_KEYS = ("title", "authors", "order")
_SETTING_KEYS = ("vars", "let", "assume")
_TOML_POSITION = re.compile(r" \(at (?:line (\d+), column (\d+)|end of document)\)")

Library = Callable[[], Mapping[str, Claim]]


class ClaimFile:
    """Opening one checks all but its claims, which are compiled once those that they cite have been."""

    def __init__(self, path: Path, standard: Library) -> None:
        self.source, self._standard = _read(path), standard
        self.reporter = reporter = Reporter(self.source)
        self.document = document = _parse_toml(self.source)
        self.claims: dict[str, Claim] = {}
        self.neighbours: dict[str, Claim] = {}  # also those of other files, as `uses` names them
        _check_format(document.get("format", FORMAT), reporter)
        _check_keys(document, _FILE_KEYS, (), reporter)
        self._title = reporter.prose(document.get("title", ""), ("title",))
        self._paper = _paper(document["paper"], path, reporter) if "paper" in document else None
        self._meaning = reporter.prose_table(document.get("meaning", {}), ("meaning",))
        with deep_recursion():
            self._shared = read_scope(document.get("vars", {}), document.get("let", {}), Scope(), (), reporter)
            self._settings = _settings(document.get("setting", {}), self._shared, reporter)
            self.tables = _claim_tables(document.get("claim", []), reporter)
            self._check_shared_names()

    def compile(self, name: str) -> None:
        place, table = self.tables[name]
        origin = Origin(
            self.reporter,
            place,
            self._shared,
            self.neighbours,
            self._standard,
            self._title,
            self._settings,
            self._paper,
            self._meaning,
        )
        self.claims[name] = self.neighbours[name] = Claim(**table, origin=origin)

    def _check_shared_names(self) -> None:
        """A shared definition or length may mention a variable that only some claim declares."""
        reporter, shared = self.reporter, self._shared
        scopes = [shared, *(setting.scope for setting in self._settings.values())]
        own = [reporter.table(table.get("vars", {}), (*place, "vars")) for place, table in self.tables.values()]
        declared = (*(scope.variables for scope in scopes), *own)
        anywhere = dict.fromkeys(normal_name(name) for table in declared for name in table)
        if self._meaning:
            lets = [reporter.table(table.get("let", {}), (*place, "let")) for place, table in self.tables.values()]
            keys = (key for table in (*(scope.definitions for scope in scopes), *lets) for key in table)
            defined = (normal_name(key.partition("(")[0].strip()) for key in keys)
            check_meanings(self._meaning, [*anywhere, *defined], (), reporter)
        for scope in scopes:
            inherited = {} if scope is shared else shared.definitions
            added = {name: found for name, found in scope.definitions.items() if found is not inherited.get(name)}
            check_names(added, anywhere, reporter)
            for declaration in scope.variables.values():  # the others are checked where a claim mentions them
                if any(use.name not in anywhere for use in declaration.sizes(scope.variables)):
                    check_lengths(declaration, scope.variables, reporter)


def _read(path: Path) -> Source:
    try:
        return Source(str(path), read_text(path, max_bytes=MAX_FILE_BYTES))
    except InputError as error:
        raise SpecError(str(error), str(path)) from None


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
    if re.match("<{7}|={7}|>{7}", line):
        hint = "the file holds a merge conflict; resolve it"
    elif "\xa0" in line:
        hint = "this line has a no-break space; type a plain one"
    elif re.search(r"(\{|\{[^}]*,)\s*$", line):
        hint = (
            "a table in braces must be on one line; for a long one, write `[claim.vars]` below the claim's other keys"
        )
    elif re.search(r",\s*}", line):
        hint = "a table in braces has no comma after its last entry"
    elif set(line) & set("“”‘’"):
        hint = "use straight quotes"
    elif "\\" in line:
        hint = "inside double quotes a backslash starts an escape; use single quotes"
    elif "overwrite" in cause or "twice" in cause:
        hint = "a key may appear once in a table; start each claim with `[[claim]]`"
    else:
        hint = 'expressions and types go in quotes, as do keys such as "f(x)" and "ρ"'
    raise point_at(f"invalid TOML: {cause}", text, (offset, offset + 1), hint, path=source.path)


def _check_format(version: object, reporter: Reporter) -> None:
    if type(version) is not int or version < 1:
        raise reporter.error("`format` must be a positive integer", ("format",), f"write `format = {FORMAT}`")
    if version > FORMAT:
        message = f"this file has format {version}, but this version of lemmata reads only format {FORMAT}"
        raise reporter.error(message, ("format",), "upgrade lemmata to read this newer format")


def _paper(table: Any, path: Path, reporter: Reporter) -> Paper:
    """From the file's own `[paper]` table, or from that of the file which `paper` names."""
    if isinstance(table, str):
        other = path.parent / table
        if os.path.isabs(table) or not os.path.isfile(other):
            hint = "name a file that has a `[paper]` table, from this file's folder; or write that table here"
            raise reporter.error(f"`paper` names no file beside this one: `{table[:80]}`", ("paper",), hint)
        source = _read(other)
        table = _parse_toml(source).get("paper")
        if not isinstance(table, dict):
            raise reporter.error(f"{other} has no `[paper]` table", ("paper",), "name the file that has the table")
        reporter = Reporter(source)
    if not isinstance(table, dict):
        raise reporter.error("`paper` must be a table or a path", ("paper",), "start it with `[paper]`", key=True)
    _check_keys(table, _PAPER_KEYS, ("paper",), reporter)
    title = reporter.prose(table.get("title", ""), ("paper", "title"))
    if not title.strip():
        raise reporter.error("this paper has no `title`", ("paper",), 'add `title = "..."`', key=True)
    authors, order = (reporter.strings(table.get(key, []), ("paper", key)) for key in ("authors", "order"))
    return Paper(title, authors, tuple(dict.fromkeys(part for part in order if part.strip())))


def _settings(tables: Any, shared: Scope, reporter: Reporter) -> dict[str, Setting]:
    hint = "start each setting with a line such as `[setting.NAME]`"
    if not isinstance(tables, dict):
        hint = "this key belongs under a `[[claim]]` line" if isinstance(tables, str) else hint
        raise reporter.error("`setting` must be a table of settings", ("setting",), hint, key=True)
    settings = {}
    for name, table in tables.items():
        place = ("setting", name)
        if not isinstance(table, dict) or not name or (name in _SETTING_KEYS and table.keys() - _SETTING_KEYS):
            raise reporter.error("a setting needs a name and a table", place, hint, key=True)
        _check_keys(table, _SETTING_KEYS, place, reporter)
        scope = read_scope(table.get("vars", {}), table.get("let", {}), shared, place, reporter)
        assume = reporter.strings(table.get("assume", []), (*place, "assume"))
        for number, text in enumerate(assume):  # names and types are checked for each claim
            with reporter.reading(text, (*place, "assume", number)):
                parse(text)
        settings[name] = Setting(scope, assume, place)
    return settings


def _claim_tables(tables: Any, reporter: Reporter) -> dict[str, tuple[Place, dict[str, Any]]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise reporter.error("`claim` must be a list of tables", ("claim",), "start each claim with `[[claim]]`")
    by_id: dict[str, tuple[Place, dict[str, Any]]] = {}
    for number, table in enumerate(tables):
        place = ("claim", number)
        _check_keys(table, CLAIM_KEYS, place, reporter)
        for key in ("id", "show"):
            for part in ("vars", "let"):
                if key not in table and isinstance(table.get(part), dict) and key in table[part]:
                    hint = f"move it above `[claim.{part}]`"
                    raise reporter.error(f"`{key}` is inside `{part}`", (*place, part, key), hint, key=True)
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
