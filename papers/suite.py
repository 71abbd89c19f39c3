"""The built-in suite: the claim files under `spec`, and each paper's checks in Python."""

from ..spec.language.text.claim import Claim
from ..spec.language.text.loader import BUILT_IN_FOLDER, CLASSICAL, library, load
from ..verify.outcomes.procedures import Procedure
from .control.checks import PROCEDURES as CONTROL_PROCEDURES
from .regret.checks import PROCEDURES as REGRET_PROCEDURES


def built_in_suite() -> list[Claim | Procedure]:
    return [
        *load(BUILT_IN_FOLDER / "regret"),
        *REGRET_PROCEDURES,
        *load(BUILT_IN_FOLDER / "control"),
        *CONTROL_PROCEDURES,
        *(claim for claim in library().values() if CLASSICAL not in claim.tags),
    ]
