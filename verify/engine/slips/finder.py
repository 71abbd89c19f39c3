"""Trying the edits of a refuted claim. Counterexamples weed them out, and only a proof makes one a suggestion."""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from ....spec.language.core.limits import deep_recursion
from ....spec.language.core.terms import Term
from ....spec.language.meaning.evaluate import Point
from ....spec.language.text.claim import Claim
from ....spec.language.text.compiler import Compiler
from ....spec.language.text.errors import SpecError
from ....spec.language.text.parser import parse
from ....spec.language.text.syntax import free_names
from ....spec.language.text.unparse import to_text
from ...outcomes.evidence import Verdict
from ...outcomes.results import Result
from ..pool import Pool
from .edits import Edit, difference, edits_of

MAX_LENGTH = 1_200  # of the statement, in characters
_MAX_TEXT = 120_000  # of all the edited statements together
MAX_PROOFS = 2


@dataclass(frozen=True)
class Slip:
    edit: Edit
    mended: Claim


def find_slip(
    claim: Claim,
    witness: Point | None,
    pool: Pool,
    check: Callable[[Claim], Result],
    seconds: float,
    is_wanted: Callable[[Edit], bool] = lambda edit: True,
    wall_seconds: float = math.inf,
) -> Slip | None:
    """`seconds` is for weeding out, and `check` keeps its own time."""
    if len(claim.show) > MAX_LENGTH:
        return None
    with deep_recursion():
        candidates = list(islice(_candidates(claim, is_wanted), _MAX_TEXT // len(claim.show)))
    job = claim.statement, [show for _, show in candidates], witness, seconds, MAX_PROOFS
    for place in pool.call("lemmata.verify.engine.screening:survivors", job, seconds, wall_seconds).value or ():
        edit = candidates[place][0]
        with suppress(SpecError):
            mended = replace(claim, show=to_text(edit.statement), expect="true", steps=(), mends="")
            if check(mended).verdict is Verdict.PROVED:
                return Slip(edit, mended)
    return None


def _candidates(claim: Claim, is_wanted: Callable[[Edit], bool]) -> Iterator[tuple[Edit, Term]]:
    statement, scope = parse(claim.show), claim.compiled.scope
    names = dict.fromkeys(name.name for name in free_names(statement))
    symbols = [name for name in names if name in scope.variables or name in scope.definitions]
    compiler = Compiler(claim, scope)
    for edit in edits_of(statement, symbols):
        if difference(edit.statement) and is_wanted(edit):  # sides that only repeat each other mend nothing
            with suppress(SpecError):
                yield edit, compiler.expression(to_text(edit.statement))
