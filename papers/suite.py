"""The built-in suite: each paper's claim files and checks in Python, and the standard lemmas."""

from collections.abc import Sequence
from dataclasses import replace

from ..spec.language.text.claim import Claim
from ..spec.language.text.loader import BUILT_IN_FOLDER, load
from ..verify.outcomes.procedures import Procedure
from .control.checks import PROCEDURES as CONTROL_PROCEDURES
from .regret.checks import PROCEDURES as REGRET_PROCEDURES


def built_in_suite() -> list[Claim | Procedure]:
    return [
        *_paper("regret", REGRET_PROCEDURES),
        *_paper("control", CONTROL_PROCEDURES),
        # The library's other lemmas come with stored proofs, which the kernel checks whenever one is used.
        *load(BUILT_IN_FOLDER / "library" / "standard.claims.toml"),
    ]


def _paper(folder: str, procedures: Sequence[Procedure]) -> list[Claim | Procedure]:
    claims = load(BUILT_IN_FOLDER / folder)
    return [*claims, *(replace(procedure, paper=claims[0].paper) for procedure in procedures)]
