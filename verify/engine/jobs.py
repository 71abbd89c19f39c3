"""What is sent to a worker. Kept apart from the provers, which the calling process never loads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ...spec.language.core.statement import Statement
from ...spec.language.text.notation import Notation
from ..kernel.theorem import Theorem
from ..outcomes.evidence import Evidence
from ..outcomes.procedures import Procedure

if TYPE_CHECKING:
    from ...spec.language.meaning.evaluate import Point

DEFAULT_TIMEOUT = 20.0  # seconds of processor time


@dataclass(frozen=True)
class Progress:
    """What the earlier steps of a claim have left for the next."""

    steps: Mapping[int, Theorem] = field(default_factory=dict)  # those that are proved, counting from 1
    points: tuple["Point", ...] = ()  # that met the assumptions; each is replayed again before it counts


@dataclass(frozen=True)
class Task:
    statement: Statement
    timeout: float  # in seconds of processor time
    seed: int = 0
    expect: str = "true"  # only chooses between the two kinds of witness, where there are both
    theorems: Mapping[str, Theorem] = field(default_factory=dict)  # of the cited claims that are proved, by id
    second_opinion: bool = False
    after_crash: bool = False
    exports_scripts: bool = False
    progress: Progress = Progress()
    notation: Notation = Notation()


def run_procedure(job: tuple[Procedure, int], report: Callable[[Evidence], None]) -> Evidence:
    procedure, seed = job
    return procedure.execute(seed)
