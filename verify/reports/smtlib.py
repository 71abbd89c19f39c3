"""Each solver obligation as an SMT-LIB file, so that anyone can replay it with another solver."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...base.files import write_atomically
from ...spec.language.core.limits import deep_recursion
from ...spec.language.core.terms import Operand, Term
from ...spec.language.text.claim import Claim
from ..kernel.errors import TooLarge
from ..kernel.goals import Goal
from ..kernel.smtlib import encode
from ..kernel.statements import obligations
from ..outcomes.results import Result
from ..toolkit.grounding import ground
from .model import Run

_MAX_COMMENT = 2_000


def write_obligations(run: Run, folder: Path) -> None:
    taken: set[str] = set()
    with deep_recursion():
        for position, result in enumerate(run.results, 1):
            stem = re.sub(r"[^A-Za-z0-9_-]", "_", result.id)[:100]
            stem = f"{stem}~{position}" if stem.lower() in taken else stem
            taken.add(stem.lower())
            for number, (goal, script, remark) in enumerate(_scripts(result), 1):
                header = (f"claim: {result.id} ({result.verdict})", f"goal: {goal}", remark)
                comments = "".join(f"; {ascii(line[:_MAX_COMMENT])[1:-1]}\n" for line in header)
                write_atomically(folder / f"{stem}.{number}.smt2", comments + script)


def _scripts(result: Result) -> Iterator[tuple[Goal, str, str]]:
    """The scripts that the verdict rests on or, where it rests on none, the claim's own obligations."""
    proofs = [part.proof for part in (*result.steps, result) if part.proof]
    steps = [step for proof in proofs for step in proof.walk() if step.smt]
    for step in steps:
        yield step.goal, step.smt or "", f"{step.route} answered unsat, which proves the goal"
    if (steps and result.proof) or not isinstance(result.claim, Claim):
        return
    statement, point = result.claim.statement, result.point
    sizes: dict[Term, Operand] = {size: point[size.name] for size in statement.sizes} if point else {}
    for obligation in obligations(statement):
        goal = obligation.goal.where(sizes)
        with suppress(TooLarge):
            goal = ground(goal)
        script = encode(goal)
        meaning = "sat refutes it" if script.is_exact else "sat says nothing, because parts of it became unknowns"
        yield goal, script.text, f"unsat proves the goal; {meaning}"
