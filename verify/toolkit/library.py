"""The library's lemmas, for provers to cite. None is trusted code.

Each is a claim in `spec/library`. One that provers cite has a stored proof in `spec/library/proofs`, which the kernel
checks on first use. One tagged `classical` has none, and is listed in `trusts` as `theorem:NAME`.
"""

import json
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from ...spec.language.core.terms import Operand
from ...spec.language.text.loader import BUILT_IN_FOLDER, CLASSICAL, library
from ..kernel.checker import Checker
from ..kernel.errors import require
from ..kernel.goals import Goal
from ..kernel.proof import Proof
from ..kernel.statements import truth
from ..kernel.theorem import Theorem
from .budget import Deadline, off_the_clock
from .oracle import Oracle
from .proof_data import from_data
from .steps import instance

_CITED = "uses:"
_SOLVER_SECONDS = 20


def lemma(name: str, values: Mapping[str, Operand] | None = None) -> Proof:
    """A lemma of the library with values for its variables, by name. The goal's assumptions are what it needs."""
    with off_the_clock():
        claim = library()[name]
    general = Proof(truth(claim.statement), "lemma", (name,))
    variables = {variable.name: variable.term for variable in claim.statement.variables}
    proof = instance(general, {variables[key]: value for key, value in (values or {}).items()})
    return replace(proof, method="library lemma", steps=(f"{claim.title} ({name}).",))


def is_available(name: str) -> bool:
    """False only while the library is being proved, for a lemma whose turn has not come."""
    if stored_proof_path(name).exists():
        return True
    with off_the_clock():
        return CLASSICAL in library()[name].tags


def cited_name(claim_id: str) -> str:
    """The name under which the kernel knows a claim in `uses`. No lemma of the library has such a name."""
    return _CITED + claim_id


def stored_proof_path(name: str) -> Path:
    return BUILT_IN_FOLDER / "library" / "proofs" / f"{name}.json"


@cache
def library_lemma(name: str) -> Theorem | Goal | None:
    """For the kernel's oracle. Loading is not charged to the claim, just as an import is not."""
    with off_the_clock():
        if name not in library():
            return None
        claim = library()[name]
        if CLASSICAL in claim.tags:
            return truth(claim.statement)
        oracle = Oracle(library=lambda other: library_lemma(other.removeprefix(_CITED)))
        oracle.deadline = Deadline(_SOLVER_SECONDS)
        theorem = Checker(oracle).check(from_data(json.loads(stored_proof_path(name).read_bytes())))
        require(theorem.goal == truth(claim.statement), f"the stored proof of `{name}` is of another statement")
        return theorem
