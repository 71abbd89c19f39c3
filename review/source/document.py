"""Opening a paper."""

from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InputError
from .files import Files
from .macros import Expander
from .markdown import tokens_of_markdown
from .passages import Passage, passages_of
from .tokens import tokenize

_LATEX = (".tex", ".ltx", ".latex")
_MARKDOWN = (".md", ".markdown", ".txt", ".rmd", ".qmd")


@dataclass(frozen=True)
class Document:
    passages: list[Passage]
    files: Files


def open_document(paper: Path) -> Document:
    suffix, files = paper.suffix.lower(), Files(paper)
    if suffix not in (*_LATEX, *_MARKDOWN):
        raise InputError(f"cannot tell what kind of paper {paper} is\n  = hint: give its .tex, .md or .txt source")
    tokens = (tokenize if suffix in _LATEX else tokens_of_markdown)(files.read(paper.name), paper.name)
    try:
        return Document(passages_of(Expander(files).expand(tokens)), files)
    except RecursionError:
        raise InputError(f"{paper}: its displays are nested too deeply") from None
