"""The entry point. It loads only the subcommand that runs, and turns bad input into exit status 2."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from ..base.errors import InputError
from ..base.terminal import printable

BAD_INPUT = 2
INTERRUPTED = 130
BROKEN_PIPE = 141

# Each name is a module of this package that defines `command`. The summaries stand here so that
# `lemmata --help` imports none of them.
_COMMANDS = {
    "check": "Decide claims; with no path, the built-in suite.",
    "review": "Check the derivations in a paper's LaTeX or Markdown source.",
    "lock": "Record verdicts, so that CI fails when one regresses.",
    "init": "Write a small claim file to start from.",
    "regret": "Split regret into a representation's floor and a policy's fault.",
    "control": "Find the best filter and controller when each bit has a price.",
    "reproduce": "Rerun a table or figure of the two built-in papers.",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f".{cmd_name}", __package__).command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _without_tracebacks(ctx):  # `--help` prints here
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _without_tracebacks(ctx):
            return super().invoke(ctx)


@contextmanager
def _without_tracebacks(ctx: click.Context) -> Iterator[None]:
    _prepare_process()
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except InputError as error:
        click.echo(f"error: {printable(str(error))}", err=True)
        ctx.exit(BAD_INPUT)
    except OSError as error:  # left to click, this would exit with 1, which means that a claim is false
        sys.stdout = io.StringIO()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if not isinstance(error, BrokenPipeError):
            click.echo(f"error: {printable(str(error))}", err=True)
        ctx.exit(BROKEN_PIPE if isinstance(error, BrokenPipeError) else BAD_INPUT)
    except KeyboardInterrupt:
        click.echo("interrupted", err=True)
        ctx.exit(INTERRUPTED)


def _prepare_process() -> None:
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()  # either may be closed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # ρ must not crash a narrow locale
    # Unwinding, unlike the default, stops the workers too.
    for ending in (getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)):
        if threading.current_thread() is threading.main_thread() and signal.getsignal(ending) is signal.SIG_DFL:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


@click.group("lemmata", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lemmata")
def main() -> None:
    """Check the mathematics of research papers."""
