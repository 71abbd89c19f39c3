"""Terminal output that honours pipes and `NO_COLOR`, and never lets users' text act as control codes."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Control characters other than tab and newline, bidirectional overrides and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_STYLE_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "magenta": 35, "cyan": 36}


def printable(text: str) -> str:
    r"""Spell out control characters, so that an escape shows as `\x1b`."""
    return _UNPRINTABLE.sub(lambda found: ascii(found.group())[1:-1], text)


def one_line(text: str) -> str:
    """Make `text` printable and keep it on a single line."""
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def styled(text: str, *styles: str) -> str:
    """Colour `text` if standard output is a terminal that wants colour."""
    if not styles or not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return text
    return f"\x1b[{';'.join(str(_STYLE_CODES[style]) for style in styles)}m{text}\x1b[0m"


@contextmanager
def progress(description: str, total: int) -> Iterator[Callable[[], None]]:
    """Show a bar on standard error, if that is a terminal; yield the function that advances it."""
    if not sys.stderr.isatty():
        yield lambda: None
        return

    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    # Lines printed meanwhile go above the bar, unless standard output is a pipe and must keep them.
    console = Console(stderr=True, soft_wrap=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda: bar.advance(task)
