"""`lemmata init`."""

import os
import shlex
from pathlib import Path

import click

from ..base.errors import InputError
from ..base.files import write_atomically
from ..base.terminal import one_line

_DEFAULT_NAME = "lemmas.claims.toml"


@click.command("init")
@click.argument("path", default=_DEFAULT_NAME, type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Write a small, commented claim file that passes: lemmas.claims.toml, or PATH."""
    path = path / _DEFAULT_NAME if os.path.isdir(path) else path
    if os.path.lexists(path):
        raise InputError(f"{path} already exists\n  = hint: give another name, as in `lemmata init more.claims.toml`")
    write_atomically(path, Path(__file__).with_name("starter.toml").read_bytes())
    print(one_line(f"wrote {path}; check it with: lemmata check {shlex.quote(str(path))}"))
