"""A claim as its author wrote it. Making one checks it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, fields, replace
from typing import Any

from ..core.limits import deep_recursion
from ..core.statement import Statement
from .compiler import Compiled, Compiler
from .declarations import Declaration, Reporter, Scope, check_lengths, check_meanings, check_names, read_scope
from .errors import suggest
from .paper import Paper
from .positions import Place
from .scopes import Definition
from .tokens import normal_name

EXPECTATIONS = ("true", "false", "undefined", "vacuous")
ACCEPTANCES = ("proved", "bounded", "tested")
ERRATA = ("result", "slip", "none")
MAX_STEPS = 100


def _library() -> Mapping[str, "Claim"]:
    from .loader import library

    return library()


@dataclass(frozen=True)
class Setting:
    """A `[setting.NAME]` table."""

    scope: Scope  # its own declarations, on top of the file's
    assume: tuple[str, ...]
    place: Place


@dataclass(frozen=True)
class Origin:
    """The file around a claim: its position, its shared declarations, and the claims that `uses` may name."""

    reporter: Reporter = Reporter()
    place: Place = ()
    shared: Scope = Scope()
    neighbours: Mapping[str, "Claim"] = field(default_factory=dict)
    library: Callable[[], Mapping[str, "Claim"]] = _library
    title: str = ""
    settings: Mapping[str, Setting] = field(default_factory=dict)
    paper: Paper | None = None
    meaning: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True, eq=False)
class Claim:
    """For all `vars` that meet `assume`, `show` is defined and true. The fields are a claim file's keys.

    >>> Claim(vars={"x": "real"}, assume=["x > 0"], show="x + 1/x >= 2").expect
    'true'
    """

    show: str
    id: str = "claim"
    vars: Mapping[str, str] = field(default_factory=dict)
    let: Mapping[str, str] = field(default_factory=dict)
    assume: Sequence[str] = ()
    expect: str = "true"
    accept: str = "proved"
    uses: Sequence[str] = ()
    setting: str = ""
    steps: Sequence[str] = ()
    mends: str = ""
    title: str = ""
    source: str = ""
    note: str = ""
    tags: Sequence[str] = ()
    meaning: Mapping[str, str] = field(default_factory=dict)  # what variables and definitions stand for
    printed: str = ""  # the statement as its paper has it, with LaTeX between dollars
    erratum: str = ""  # one of `ERRATA`, for a claim that is expected to fail
    timeout: float | None = None  # seconds of processor time, in place of the default
    origin: Origin = field(default=Origin(), repr=False)
    compiled: Compiled = field(init=False, repr=False)

    def __post_init__(self) -> None:
        with deep_recursion():
            self._check_fields()
            object.__setattr__(self, "compiled", self._compile())

    @property
    def statement(self) -> Statement:
        return self.compiled.statement

    @property
    def assumptions(self) -> Mapping[Place, str]:
        """Those of the setting, then the claim's own, by their places in the file."""
        setting = self.origin.settings.get(self.setting) if self.setting else None
        tables = [*([(setting.place, setting.assume)] if setting else []), (self.origin.place, self.assume)]
        return {(*place, "assume", number): text for place, texts in tables for number, text in enumerate(texts)}

    @property
    def paper(self) -> Paper | None:
        return self.origin.paper

    def meaning_of(self, item: Declaration | Definition) -> str:
        """What the author says that it stands for. The file's words do not reach a name that shadows the file's."""
        name = normal_name(item.name)
        for texts, scope in ((self.meaning, self.compiled.scope), (self.origin.meaning, self.origin.shared)):
            if (scope.definitions.get(name) or scope.variables.get(name, item)) is item:
                for key, text in texts.items():
                    if normal_name(key) == name:
                        return text
        return ""

    @property
    def path(self) -> str | None:
        source = self.origin.reporter.source
        return source.path if source else None

    @property
    def line(self) -> int | None:
        """The line of `show` in the file."""
        source = self.origin.reporter.source
        return source.line(self.compiled.place) if source else None

    def _check_fields(self) -> None:
        reporter, place = self.origin.reporter, self.origin.place
        readers: dict[str, Callable[[Any, Place], object]] = {
            **dict.fromkeys(("assume", "uses", "steps", "tags"), reporter.strings),
            **dict.fromkeys(("vars", "let"), reporter.table),
            **dict.fromkeys(("title", "source", "note", "printed"), reporter.prose),
            "meaning": reporter.prose_table,
            "expect": lambda value, at: str(value).lower() if isinstance(value, bool) else reporter.string(value, at),
            "timeout": self._seconds,
        }
        for key in CLAIM_KEYS:
            object.__setattr__(self, key, readers.get(key, reporter.string)(getattr(self, key), (*place, key)))
        if not self.id.strip():
            raise reporter.error("`id` is empty", (*place, "id"), "give the claim a name", self.id)
        for key, value, allowed in (
            ("expect", self.expect, EXPECTATIONS),
            ("accept", self.accept, ACCEPTANCES),
            ("erratum", self.erratum or ERRATA[0], ERRATA),
        ):
            if value not in allowed:
                hint = suggest(value, allowed, "use one of " + ", ".join(f'"{word}"' for word in allowed))
                raise reporter.error(f"`{key}` cannot be `{value[:80]}`", (*place, key), hint, value)
        if self.erratum and self.expect == "true":
            hint = 'it belongs to the claim with `expect = "false"`, and not to the one that `mends` it'
            raise reporter.error(
                "`erratum` is on a claim that is expected to hold", (*place, "erratum"), hint, key=True
            )
        if self.setting and self.setting not in self.origin.settings:
            hint = suggest(self.setting, self.origin.settings, "start one with a line such as `[setting.NAME]`")
            raise reporter.error(f"unknown setting `{self.setting[:80]}`", (*place, "setting"), hint, self.setting)
        if len(self.steps) > MAX_STEPS:
            hint = "make a part of the proof a claim of its own, and cite it in `uses`"
            raise reporter.error(f"`steps` is past the limit of {MAX_STEPS}", (*place, "steps"), hint, key=True)

    def _seconds(self, value: object, place: Place) -> float | None:
        if value is None:
            return None
        if isinstance(value, int | float) and not isinstance(value, bool) and 0 < value <= sys.float_info.max:
            return float(value)
        hint = "as in `timeout = 60`"
        raise self.origin.reporter.error("`timeout` must be a positive number of seconds", place, hint, value)

    def _compile(self) -> Compiled:
        reporter, place = self.origin.reporter, self.origin.place
        outer = self.origin.settings[self.setting].scope if self.setting else self.origin.shared
        scope = read_scope(self.vars, self.let, outer, place, reporter)
        self._check_setting_is_kept(outer, scope)
        own = {name: found for name, found in scope.definitions.items() if found is not outer.definitions.get(name)}
        check_names(own, scope.variables, reporter)
        check_meanings(self.meaning, [*scope.variables, *scope.definitions], place, reporter)
        for declaration in scope.variables.values():
            if declaration.place[: len(place) + 1] == (*place, "vars"):
                check_lengths(declaration, scope.variables, reporter)
        steps = (Compiler(self, scope).compile(number) for number in range(len(self.steps)))
        return replace(Compiler(self, scope).compile(), steps=tuple(steps))

    def _check_setting_is_kept(self, outer: Scope, scope: Scope) -> None:
        """A second meaning for one of the setting's names would leave its assumptions ambiguous."""
        shared = self.origin.shared
        taken = {name for name, found in outer.variables.items() if found is not shared.variables.get(name)}
        taken |= {name for name, found in outer.definitions.items() if found is not shared.definitions.get(name)}
        for name in sorted(taken):
            before, now = (table.definitions.get(name) or table.variables[name] for table in (outer, scope))
            is_repeated = isinstance(before, Declaration) and isinstance(now, Declaration) and before.type == now.type
            if now is not before and not is_repeated:
                message = f"the setting `{self.setting}` already declares `{now.name}`"
                raise self.origin.reporter.error(message, now.place, "choose another name", now.name, key=True)


CLAIM_KEYS = tuple(item.name for item in fields(Claim) if item.name not in ("origin", "compiled"))


def with_statement(claim: Claim, statement: Statement, steps: Sequence[Compiled] = ()) -> Claim:
    """A copy of `claim` that stands for other mathematics. Its text no longer says what it means."""
    return _varied(claim, compiled=replace(claim.compiled, statement=statement, steps=tuple(steps)))


def step_claims(claim: Claim) -> list[Claim]:
    """For each step, the claim that it is true."""
    return [
        _varied(claim, id=f"{claim.id}, step {number}", show=text, expect="true", steps=(), compiled=compiled)
        for number, (text, compiled) in enumerate(zip(claim.steps, claim.compiled.steps, strict=False), 1)
    ]


def _varied(claim: Claim, **changes: object) -> Claim:
    """Like `replace`, but nothing is compiled again."""
    varied = copy(claim)
    vars(varied).update(changes)
    return varied
