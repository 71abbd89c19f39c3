"""The built-in suite: each paper's claim files and checks in Python, and the standard lemmas."""

from ..spec.language.text.claim import Claim
from ..spec.language.text.loader import BUILT_IN_FOLDER, load
from ..verify.outcomes.procedures import Procedure
from .control.checks import PROCEDURES as CONTROL_PROCEDURES
from .regret.checks import PROCEDURES as REGRET_PROCEDURES


def built_in_suite() -> list[Claim | Procedure]:
    return [
        *load(BUILT_IN_FOLDER / "regret"),
        *REGRET_PROCEDURES,
        *load(BUILT_IN_FOLDER / "control"),
        *CONTROL_PROCEDURES,
        # The library's other lemmas come with stored proofs, which the kernel checks whenever one is used.
        *load(BUILT_IN_FOLDER / "library" / "standard.claims.toml"),
    ]
