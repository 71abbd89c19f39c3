"""Choosing the claims that a command works on."""

import os
import re
import sys
from collections.abc import Callable, Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ..base.errors import InputError
from ..spec.language.text.claim import Claim
from ..spec.language.text.errors import NoClaims, SpecError, suggest
from ..spec.language.text.loader import Loader
from ..verify.engine.runner import Checkable
from ..verify.gate.lockfile import BUILT_IN
from ..verify.reports import github


def gather(paths: Sequence[Path], may_be_gone: Callable[[Path], bool] = lambda path: False) -> list[Checkable]:
    """The claims under `paths`, each once however often it is named; with no path, the built-in suite."""
    if not paths:
        from ..papers.suite import built_in_suite

        return built_in_suite()
    claims: dict[tuple[str, str], Claim] = {}
    loader = Loader()
    for path in paths:
        try:
            for claim in loader.load(path):
                claims.setdefault((os.path.realpath(claim.path or ""), claim.id), claim)
        except SpecError as error:
            if may_be_gone(path) and (isinstance(error, NoClaims) or not os.path.lexists(path)):
                continue
            if github.is_active() and error.path:
                print(github.annotation(str(error), (error.path, error.line or 1)), file=sys.stderr)
            raise
    return list(claims.values())


def named_by(files: Collection[str], lock: Path) -> list[Checkable]:
    """The claims in those files of a lock that still exist; with none named, the built-in suite."""
    paths = [Path(os.path.normpath(lock.parent / file)) for file in dict.fromkeys(files) if file != BUILT_IN]
    built_in = gather(()) if BUILT_IN in files or not files else []
    return [*built_in, *(gather(paths, may_be_gone=lambda path: True) if paths else ())]


def is_chosen(claim_id: str, patterns: Sequence[str]) -> bool:
    """Whether the id matches any of the globs. With none, every id does."""
    return not patterns or any(claim_id == glob or fnmatchcase(claim_id, glob) for glob in patterns)


def matching(claims: Sequence[Checkable], patterns: Sequence[str]) -> list[Checkable]:
    chosen = [claim for claim in claims if is_chosen(claim.id, patterns)]
    if claims and not chosen:
        hint = suggest(patterns[0], [claim.id for claim in claims], "`*` stands for any text, as in 'rho-*'")
        raise InputError(f"no claim matches --only {' '.join(patterns)}\n  = hint: {hint}")
    return chosen


def shard_of(claims: Sequence[Checkable], shard: str) -> list[Checkable]:
    """Every N-th claim, starting at the I-th, for `shard` = "I/N". Neighbours cost alike, so this balances."""
    found = re.fullmatch(r"([0-9]{1,9})/([0-9]{1,9})", shard.strip())
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise InputError(f"--shard cannot be `{shard}`\n  = hint: write I/N with I from 1 to N, as in 2/4")
    return list(claims[int(found[1]) - 1 :: int(found[2])])
