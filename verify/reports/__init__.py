"""Reports. Each kind is one module with a `render` function of the same `Run`."""

from importlib import import_module
from pathlib import Path

from ...base.errors import InputError
from ...base.files import refuse_to_replace, write_atomically
from ...spec.language.core.limits import deep_recursion
from .model import Run

_KINDS = {".html": "html", ".md": "markdown", ".tex": "latex", ".json": "data", ".xml": "junit"}
# What every report of a kind that people also write by hand has had in it.
_MARKS = {"html": b'<footer class="muted">', "markdown": b".** Verdicts: ", "latex": b"% Written by lemmata"}


def kind_of(path: Path) -> str:
    if path.suffix.lower() not in _KINDS:
        raise InputError(f"cannot tell what kind of report {path} is\n  = hint: end its name in {', '.join(_KINDS)}")
    return _KINDS[path.suffix.lower()]


def refuse_to_replace_a_document(path: Path) -> None:
    if mark := _MARKS.get(kind_of(path)):
        refuse_to_replace(path, mark, "a report")


def write_report(run: Run, path: Path) -> None:
    with deep_recursion():
        write_atomically(path, import_module(f".{kind_of(path)}", __name__).render(run))
