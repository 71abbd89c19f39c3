"""The entry point. It loads only the subcommand that runs, and turns bad input into exit status 2."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from ..base.errors import InputError
from ..base.terminal import printable

BAD_INPUT = 2
INTERRUPTED = 130

# Each name is a module of this package that defines `command`. The summaries stand here so that
# `lemmata --help` imports none of them.
_COMMANDS = {
    "check": "Decide claims; with no path, the built-in suite.",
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

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")  # ρ must not crash a narrow locale
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(f"error: {printable(str(error))}", err=True)
            ctx.exit(BAD_INPUT)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(INTERRUPTED)


@click.group("lemmata", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lemmata")
def main() -> None:
    """Check the mathematics of research papers."""
