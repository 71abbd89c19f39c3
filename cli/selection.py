"""Choosing the claims that a command works on."""

import os
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from ..base.errors import InputError
from ..spec.language.claim import Claim
from ..spec.language.errors import suggest
from ..spec.language.loader import load
from ..verify.running.runner import Checkable


def gather(paths: Sequence[Path]) -> list[Checkable]:
    """The claims under `paths`, each once however often it is named; with no path, the built-in suite."""
    if not paths:
        from ..papers.suite import built_in_suite

        return built_in_suite()
    claims: dict[tuple[str, str], Claim] = {}
    for path in paths:
        for claim in load(path):
            claims.setdefault((os.path.realpath(claim.path or ""), claim.id), claim)
    return list(claims.values())


def matching(claims: Sequence[Checkable], patterns: Sequence[str]) -> list[Checkable]:
    """Those whose id matches any of the globs; all, if there is none."""
    chosen = [
        claim
        for claim in claims
        if not patterns or any(claim.id == glob or fnmatchcase(claim.id, glob) for glob in patterns)
    ]
    if not chosen:
        hint = suggest(patterns[0], [claim.id for claim in claims], "`*` stands for any text, as in 'rho-*'")
        raise InputError(f"no claim matches --only {' '.join(patterns)}\n  = hint: {hint}")
    return chosen
