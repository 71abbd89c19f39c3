"""Reports. Each kind is one module with a `render` function of the same `Run`."""

from importlib import import_module
from pathlib import Path

from ...base.errors import InputError
from ...base.files import write_atomically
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
    """A name such as `paper.tex` may be a manuscript's."""
    mark = _MARKS.get(kind_of(path))
    if mark and path.is_file() and (content := path.read_bytes()).strip() and mark not in content:
        raise InputError(f"{path} exists and is not a report\n  = hint: choose another name, or delete it first")


def write_report(run: Run, path: Path) -> None:
    with deep_recursion():
        write_atomically(path, import_module(f".{kind_of(path)}", __name__).render(run))
