"""Reading `vars` and `let` tables, of a file or of one claim."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from . import syntax
from .elaborate import unknown_name
from .errors import ExpressionError, Span, SpecError, point_at, suggest
from .escapes import swallowed_commands
from .operations import BUILT_IN, REDEFINABLE
from .parser import parse, parse_type
from .positions import Place, Source
from .scopes import Definition
from .tokens import is_name, normal_name
from .types import ENDLESS, Type, read_type
from .unparse import type_text

_IN_LENGTHS = ("min", "max", "abs", "floor", "ceil", "binomial", "factorial")


@dataclass(frozen=True)
class Declaration:
    """An entry of `vars`."""

    name: str  # as written, which is how a witness gives it
    text: str
    node: syntax.Node
    place: Place

    @property
    def type(self) -> str:
        """In its one spelling."""
        return type_text(self.node)

    @property
    def is_size(self) -> bool:
        return self.type == "size"

    def read(self, variables: Mapping[str, "Declaration"]) -> Type:
        """Raises `ExpressionError`."""
        has_namesake = ENDLESS in variables and variables[ENDLESS].is_size
        return read_type(self.node, lambda node: node == syntax.Name(node.span, ENDLESS) and not has_namesake)

    def sizes(self, variables: Mapping[str, "Declaration"]) -> list[syntax.Name]:
        """The names in its lengths."""
        mentions = (name for length in self.read(variables).lengths for name in syntax.free_names(length))
        return [name for name in mentions if name.name not in _IN_LENGTHS or name.name in variables]


@dataclass(frozen=True)
class Scope:
    """The variables and definitions in force, by normalised name."""

    variables: Mapping[str, Declaration] = field(default_factory=dict)
    definitions: Mapping[str, Definition] = field(default_factory=dict)


@dataclass(frozen=True)
class Reporter:
    """Builds errors that point into a file, or into the text of a claim that was made in Python."""

    source: Source | None = None

    def error(
        self,
        message: str,
        place: Place,
        hint: str,
        text: object = "",
        *,
        key: bool = False,
        inside: Span | None = None,
    ) -> SpecError:
        if self.source:
            return self.source.error(message, place, hint, key=key, inside=inside)
        label = ".".join(map(str, place))
        return point_at(message, str(text), inside or (0, len(str(text))), hint, path=None, label=label)

    @contextmanager
    def reading(self, text: str, place: Place, *, key: bool = False, offset: int = 0) -> Iterator[None]:
        """Turn a mistake in the expression `text[offset:]`, or in a `let` that it uses, into a `SpecError`."""
        try:
            for span, command in () if key or offset else self._latex_in(text, place):
                hint = "LaTeX is not read; write `nu`, `a/b`, `!=` and so on"
                raise ExpressionError(f"in double quotes, `{command}` starts with a control character", span, hint)
            yield
        except ExpressionError as error:
            message = error.message
            if isinstance(error.place, Definition):
                message += f", in the definition of `{error.place.name}`"
                key = error.is_in_key
                text, place, offset = error.place.key if key else error.place.text, error.place.place, 0
            span = (error.span[0] + offset, error.span[1] + offset)
            raise self.error(message, place, error.hint, text, key=key, inside=span) from None

    def prose(self, value: object, place: Place) -> str:
        """Text for readers, with any LaTeX command as it was typed."""
        text = self.string(value, place)
        for (start, end), command in reversed(self._latex_in(text, place)):
            if text[start] != "\n" or text.count("$", 0, start) % 2:  # outside a formula, a line break is meant
                text = text[:start] + command + text[end:]
        return text

    def prose_table(self, value: object, place: Place) -> dict[str, str]:
        return {key: self.prose(text, (*place, key)) for key, text in self.table(value, place).items()}

    def _latex_in(self, text: str, place: Place) -> list[tuple[Span, str]]:
        found = swallowed_commands(text)
        return [(span, command) for span, command in found if not self.source or self.source.is_escaped(place, span[0])]

    def string(self, value: object, place: Place) -> str:
        if not isinstance(value, str):
            name = next(part for part in reversed(place) if isinstance(part, str))
            hint = "put it in quotes" + ("; join statements with `and`" if isinstance(value, list) else "")
            raise self.error(f"`{name}` must be a string", place, hint, value)
        return value

    def strings(self, value: object, place: Place) -> tuple[str, ...]:
        if isinstance(value, str):
            return (value,)
        if not isinstance(value, list | tuple):
            raise self.error(f"`{place[-1]}` must be a list of strings", place, 'write `["...", "..."]`', value)
        return tuple(self.string(item, (*place, number)) for number, item in enumerate(value))

    def table(self, value: object, place: Place) -> dict[str, str]:
        if not isinstance(value, Mapping):
            raise self.error(f"`{place[-1]}` must be a table", place, 'write `{ name = "..." }`', value)
        texts = {key: str(item) if type(item) is int else item for key, item in value.items()}
        return {self.string(key, place): self.string(item, (*place, str(key))) for key, item in texts.items()}


def read_scope(variables: Any, lets: Any, outer: Scope, place: Place, reporter: Reporter) -> Scope:
    """The scope with a `vars` and a `let` table added to `outer`, whose names they shadow."""
    written: dict[str, str] = {}
    shared = {name: found.name for name, found in outer.variables.items()}

    def introduce(name: str, where: Place) -> str:
        normal = normal_name(name)
        if not is_name(name):
            message, hint = f"`{name}` is not a valid name", "use letters, digits and `_`, and no keyword"
        elif normal in BUILT_IN - REDEFINABLE:
            message, hint = f"`{name}` is a built-in name", f"choose another, such as `{name}_`"
        elif (other := written.get(normal, shared.get(normal, name))) != name:
            message, hint = f"`{other}` and `{name}` are one name after Unicode normalisation", "rename one"
        elif normal in written:
            message, hint = f"duplicate name `{name}`", "a name is either a variable or one definition"
        else:
            written[normal] = name
            return normal
        raise reporter.error(message, where, hint, where[-1], key=True)

    declared = dict(outer.variables)
    for name, text in reporter.table(variables, (*place, "vars")).items():
        where = (*place, "vars", name)
        normal = introduce(name, where)
        with reporter.reading(text, where):
            declared[normal] = Declaration(name, text, parse_type(text), where)
    for declaration in declared.values():
        with reporter.reading(declaration.text, declaration.place):
            declaration.read(declared)
    definitions = {name: found for name, found in outer.definitions.items() if name not in written}
    for key, text in reporter.table(lets, (*place, "let")).items():
        where = (*place, "let", key)
        with reporter.reading(key, where, key=True):
            head, parameters, types = _signature(key)
        name = introduce(key[head.span[0] : head.span[1]], where)
        with reporter.reading(text, where):
            body = parse(text)
        earlier = {use.name: definitions[use.name] for use in syntax.free_names(body) if use.name in definitions}
        definitions[name] = Definition(name, parameters, body, earlier, key, text, where, types)
    return Scope(declared, definitions)


def check_names(definitions: Mapping[str, Definition], variables: Mapping[str, object], reporter: Reporter) -> None:
    """Find unknown and circular names in definitions, even in those that no claim reaches."""
    for definition in definitions.values():
        with reporter.reading(definition.text, definition.place):
            for use in syntax.free_names(
                definition.body, frozenset(definition.parameters or ()), {*definitions, *variables}
            ):
                if use.name in definition.earlier or use.name in variables:
                    continue
                if use.name in definitions:
                    what = "itself" if use.name == definition.name else f"`{use.name}`, which is defined after it"
                    hint = "a `let` may use only earlier ones, so that none is circular"
                    raise ExpressionError(f"`{definition.name}` uses {what}", use.span, hint)
                if use.name not in BUILT_IN:
                    raise unknown_name(use, [*(definition.parameters or ()), *definitions, *variables])


def check_meanings(meanings: Mapping[str, str], known: Collection[str], place: Place, reporter: Reporter) -> None:
    for name in meanings:
        if normal_name(name) not in known:
            hint = suggest(name, known, "give the name of a variable, or of a `let` without its parameters")
            message = f"`meaning` has the unknown name `{name[:80]}`"
            raise reporter.error(message, (*place, "meaning", name), hint, name, key=True)


def check_lengths(declaration: Declaration, variables: Mapping[str, Declaration], reporter: Reporter) -> None:
    with reporter.reading(declaration.text, declaration.place):
        for use in declaration.sizes(variables):
            if use.name not in variables or not variables[use.name].is_size:
                message = f"the length `{use.name}` of `{declaration.name}` is not a `size` variable"
                raise ExpressionError(message, use.span, f'declare `{use.name} = "size"`')


def _signature(key: str) -> tuple[syntax.Name, tuple[str, ...] | None, dict[str, syntax.Node]]:
    """The name, its parameters, and the types of those that have one."""
    node = parse(key)
    if isinstance(node, syntax.Name):
        return node, None, {}
    if isinstance(node, syntax.Call):
        types = {item.name.name: item.type for item in node.arguments if isinstance(item, syntax.Typed)}
        bare = (item.name if isinstance(item, syntax.Typed) else item for item in node.arguments)
        names = [item.name for item in bare if isinstance(item, syntax.Name)]
        if len(set(names)) == len(node.arguments):
            return node.function, tuple(names), types
    raise ExpressionError("a `let` defines a name, or a function of distinct names", node.span, 'write `"f(x, y)"`')
