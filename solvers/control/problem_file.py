"""Read a problem from TOML or JSON."""

import difflib
import json
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from ...base.errors import InputError
from ...base.files import read_text
from ...base.terminal import one_line
from .problem import FIELDS, REQUIRED_FIELDS, ControlProblem, FieldError

_MAX_BYTES = 4 * 2**20
_LABELS = ("name", "title", "note")
_TOML_PLACE = re.compile(r" \(at line (\d+), column (\d+)\)$")


def load_problem(path: str | os.PathLike[str]) -> ControlProblem:
    """Read the fields A, B, Q, R, Cx, Cu, cn and perhaps C. Raises `InputError` with the file, line and cause."""
    text = read_text(path, max_bytes=_MAX_BYTES)
    try:
        fields = _parse(text, path)
        for key in fields:
            if key not in FIELDS and key not in _LABELS:
                raise FieldError(key, f"is not a field of a control problem\n  = hint: {_suggestion(key)}")
        if missing := [f"`{name}`" for name in REQUIRED_FIELDS if name not in fields]:
            raise InputError(f"{path}: missing {', '.join(missing)}; a problem needs {', '.join(REQUIRED_FIELDS)}")
        return ControlProblem(**{name: fields[name] for name in FIELDS if name in fields})
    except FieldError as error:
        raise InputError(f"{path}{_line_of(error.field, text)}: {error}") from None


def _parse(text: str, path: str | os.PathLike[str]) -> dict[str, Any]:
    # No TOML document starts with a brace, so the content outranks a misleading name.
    start = text.lstrip()[:1]
    is_json = start == "{" or (Path(path).suffix.lower() == ".json" and start in ("[", ""))
    try:
        fields = json.loads(text, object_pairs_hook=_without_repeats) if is_json else tomllib.loads(text)
    except json.JSONDecodeError as error:
        raise _syntax_error(path, text, error.lineno, error.colno, f"invalid JSON: {error.msg}") from None
    except tomllib.TOMLDecodeError as error:
        place = _TOML_PLACE.search(str(error))
        line, column = map(int, place.groups()) if place else (text.rstrip().count("\n") + 1, 1)
        raise _syntax_error(path, text, line, column, f"invalid TOML: {_TOML_PLACE.sub('', str(error))}") from None
    except FieldError:
        raise
    except (RecursionError, ValueError):
        raise InputError(f"{path}: a list is nested too deeply, or a number has too many digits") from None
    if not isinstance(fields, dict):
        raise InputError(f"{path}: expected one object with the fields {', '.join(FIELDS)}")
    return fields


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise FieldError(key, "is given twice")
        fields[key] = value
    return fields


def _syntax_error(path: str | os.PathLike[str], text: str, line: int, column: int, cause: str) -> InputError:
    source = text.split("\n")[line - 1]
    excerpt = source[max(column - 60, 0) : column + 40]
    message = f"{path}:{line}:{column}: {cause}\n  | {one_line(excerpt)}"
    if re.search(r"=\s*-?\d+,\d|=\s*-?\.\d|\d\.(?!\d)", source):
        message += "\n  = hint: write numbers with digits on both sides of a decimal point, such as 0.5"
    return InputError(message)


def _suggestion(key: str) -> str:
    if key == "D":
        return "y = C x + v has no direct term, so leave out a `D` that is zero"
    by_lower = {name.lower(): name for name in FIELDS}
    close = difflib.get_close_matches(key[:20].lower(), by_lower, n=1)
    return f"did you mean `{by_lower[close[0]]}`?" if close else f"the fields are {', '.join(FIELDS)}"


def _line_of(field: str, text: str) -> str:
    key = re.escape(field[:200])
    found = re.search(rf"""^[ \t]*'?{key}'?[ \t]*=|"{key}"[ \t]*[:=]|^\[{key}\]""", text, re.MULTILINE)
    return f":{text.count(chr(10), 0, found.start()) + 1}" if found else ""
