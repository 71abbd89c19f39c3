"""What is sent to a worker. Kept apart from the provers, which the calling process never loads."""

from collections.abc import Callable
from dataclasses import dataclass

from ...spec.language.core.statement import Statement
from ..outcomes.procedures import Procedure
from ..outcomes.results import Evidence


@dataclass(frozen=True)
class Task:
    statement: Statement
    timeout: float  # in seconds of processor time
    seed: int = 0
    expect: str = "true"  # only chooses between the two kinds of witness, where there are both
    unproved_citations: frozenset[str] = frozenset()
    second_opinion: bool = False
    after_crash: bool = False


def run_procedure(job: tuple[Procedure, int], report: Callable[[Evidence], None]) -> Evidence:
    procedure, seed = job
    return procedure.execute(seed)
