"""Expanding the author's macros and following `\\input`. Every other command is left as it stands."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from ...base.errors import InputError
from .files import Files
from .tokens import Stream, Token, spelled, tokenize, words

MAX_EXPANSION = 100_000  # tokens, from the macros of one line
MAX_TOTAL_EXPANSION = 3_000_000
MAX_NESTING = 30  # of files

_END_OF_FILE = "%end"
_BUILT_IN = "%built-in"  # before a command that is not to be expanded
# These keep their meaning, since a new definition only changes how they look.
_STRUCTURAL = words(
    r"\begin \end \section \subsection \chapter \label \ref \eqref \left \right \frac \[ \] \( \) \\ \input"
)
_STRUCTURAL_ENVIRONMENTS = frozenset({"proof", "theorem", "lemma", "proposition", "corollary", "equation", "align"})


@dataclass(frozen=True)
class Macro:
    body: tuple[str, ...]
    parameters: int = 0
    default: tuple[Token, ...] | None = None  # of the first parameter, if that is optional
    is_delimiter: bool = False  # it may be followed by a star or a size, which say nothing


class Expander:
    def __init__(self, files: Files) -> None:
        self._files, self._stream = files, Stream(())
        self._macros: dict[str, Macro] = {}
        self._open_files: list[str] = []
        self._packages: set[str] = set()
        self._spent: dict[tuple[str, int], int] = {}
        self._total = 0
        self._commands: dict[str, Callable[[Token], None]] = {
            **dict.fromkeys((r"\newcommand", r"\renewcommand", r"\providecommand"), self._new_command),
            r"\DeclareRobustCommand": self._new_command,
            **dict.fromkeys((r"\def", r"\gdef", r"\edef"), self._def),
            **dict.fromkeys((r"\newenvironment", r"\renewenvironment"), self._new_environment),
            **dict.fromkeys((r"\input", r"\include", r"\subfile"), self._input),
            **dict.fromkeys((r"\usepackage", r"\RequirePackage"), self._package),
            r"\let": self._let,
            r"\DeclareMathOperator": self._operator,
            r"\DeclarePairedDelimiter": self._delimiter,
            r"\iffalse": self._skip_branch,
            r"\endinput": self._end_input,
            _END_OF_FILE: self._close_file,
        }

    def expand(self, tokens: Iterable[Token]) -> Iterator[Token]:
        stream = self._stream = Stream(tokens)
        while stream:
            token = stream.take()
            if token.text in self._macros:
                stream.push(self._use(self._macros[token.text], token))
            elif token.text in self._commands:
                self._commands[token.text](token)
            elif token.text in (r"\begin", r"\end"):
                name = spelled(stream.argument()).strip()
                if macro := self._macros.get(f"{token.text}{{{name}}}"):
                    stream.push(self._use(macro, token))
                else:
                    yield from token.saying(f"{token.text}{{{name}}}")  # one token from here on
            elif token.text.startswith(_BUILT_IN):
                yield from token.saying(token.text.removeprefix(_BUILT_IN))
            else:
                yield token

    def _use(self, macro: Macro, at: Token) -> list[Token]:
        stream, arguments = self._stream, []
        if macro.is_delimiter and not stream.accept("*"):
            stream.option()
        if macro.default is not None:
            option = stream.option()
            arguments.append(at.saying(*(token.text for token in macro.default)) if option is None else option)
        arguments += [stream.argument() for _ in range(macro.parameters - len(arguments))]
        result, texts = [], iter(macro.body)
        self._charge(1, at)
        for text in texts:
            text = next(texts, "") if (is_parameter := text == "#") else text
            is_parameter = is_parameter and len(text) == 1 and "1" <= text <= str(len(arguments))
            part = arguments[int(text) - 1] if is_parameter else at.saying(text)
            self._charge(len(part) + is_parameter, at)
            result += part
        return result

    def _charge(self, count: int, at: Token) -> None:
        place = at.file, at.line
        self._spent[place] = self._spent.get(place, 0) + count
        self._total += count
        if self._spent[place] > MAX_EXPANSION or self._total > MAX_TOTAL_EXPANSION:
            raise InputError(
                f"{self._files.folder / at.file}:{at.line}: `{at.text}` loops, or expands past the limit of "
                f"{MAX_EXPANSION:,} tokens for a line and {MAX_TOTAL_EXPANSION:,} for a paper"
            )

    def _define(self, name: str, macro: Macro) -> None:
        if name.startswith("\\") and name not in _STRUCTURAL:
            self._macros[name] = macro

    def _name(self) -> str:
        self._stream.accept("*")
        return spelled(self._stream.argument()).strip()

    def _body(self) -> tuple[str, ...]:
        return tuple(token.text for token in self._stream.argument())

    def _with_parameters(self) -> Macro:
        count = spelled(self._stream.option() or ()).strip()
        default = self._stream.option()
        parameters = int(count) if count in tuple("123456789") else 0
        return Macro(self._body(), parameters, None if default is None else tuple(default))

    def _new_command(self, at: Token) -> None:
        name, macro = self._name(), self._with_parameters()
        if at.text != r"\providecommand" or name not in self._macros:
            self._define(name, macro)

    def _def(self, at: Token) -> None:
        name, pattern = self._name(), spelled(self._stream.until("{")).strip()
        macro = Macro(tuple(token.text for token in self._stream.until("}")), pattern.count("#"))
        if pattern == "".join(f"#{number + 1}" for number in range(macro.parameters)):
            self._define(name, macro)
        else:  # a macro with delimited parameters stays unknown
            self._macros.pop(name, None)

    def _let(self, at: Token) -> None:
        name = self._name()
        self._stream.accept("=")
        other = self._name()
        # A built-in command must keep today's meaning, even if it is defined anew later.
        self._define(name, self._macros.get(other) or Macro((_BUILT_IN + other,)))

    def _new_environment(self, at: Token) -> None:
        name, opening, closing = self._name(), self._with_parameters(), Macro(self._body())
        if name not in _STRUCTURAL_ENVIRONMENTS:
            self._macros |= {f"\\begin{{{name}}}": opening, f"\\end{{{name}}}": closing}

    def _operator(self, at: Token) -> None:
        self._define(self._name(), Macro((r"\operatorname", "{", *self._body(), "}")))

    def _delimiter(self, at: Token) -> None:
        name, body = self._name(), (r"\left", *self._body(), "#", "1", r"\right", *self._body())
        self._define(name, Macro(body, 1, is_delimiter=True))

    def _skip_branch(self, at: Token) -> None:
        depth = 1
        while depth and self._stream.peek() not in ("", _END_OF_FILE):
            text = self._stream.take().text
            opens = text.startswith(r"\if") and text not in (r"\iff", r"\ifthenelse")
            depth += opens - (text == r"\fi" or (text == r"\else" and depth == 1))

    def _input(self, at: Token) -> None:
        stream = self._stream
        if stream.accept("{"):
            written = Stream(stream.until("}"))
        else:
            written = Stream(iter(lambda: stream.take() if _is_in_name(stream.peek()) else None, None))
        name = ""
        while written:
            token = written.take()
            if token.text in self._macros and not self._macros[token.text].parameters:
                written.push(self._use(self._macros[token.text], token))
            else:
                name += token.text
        self._open(self._files.find(name.strip().strip('"'), ".tex", at), at)

    def _package(self, at: Token) -> None:
        self._stream.option()
        for name in reversed([name.strip() for name in self._name().split(",")]):
            if name not in self._packages:
                self._packages.add(name)
                self._open(self._files.find(f"{name}.sty", "", at, is_optional=True), at)

    def _open(self, name: str | None, at: Token) -> None:
        if name is None:
            return
        if name in self._open_files or len(self._open_files) >= MAX_NESTING:
            cause = "includes itself" if name in self._open_files else f"is nested more than {MAX_NESTING} deep"
            raise InputError(f"{self._files.folder / at.file}:{at.line}: {name} {cause}")
        self._open_files.append(name)
        self._stream.push([*tokenize(self._files.read(name), name), *at.saying(_END_OF_FILE)])

    def _end_input(self, at: Token) -> None:
        while self._stream.peek() not in ("", _END_OF_FILE):
            self._stream.take()

    def _close_file(self, at: Token) -> None:
        del self._open_files[-1:]


def _is_in_name(text: str) -> bool:
    return len(text) == 1 and text not in " {}"
