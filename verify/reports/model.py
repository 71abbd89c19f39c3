"""One run, as every report sees it."""

import os
import platform
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...spec.language.text.claim import Claim
from ...spec.language.text.loader import BUILT_IN_FOLDER
from ..engine.audit import AuditFinding
from ..engine.runner import Settings
from ..gate.comparison import Regression
from ..outcomes.evidence import Verdict
from ..outcomes.procedures import Procedure
from ..outcomes.results import Result, Status, overall

_LIBRARIES = ("lemmata", "sympy", "z3-solver", "cvc5", "python-flint", "hypothesis", "scipy", "numpy")

STATUS_WORDS = {Status.MET: "as expected", Status.CONTRADICTED: "failed", Status.INCONCLUSIVE: "inconclusive"}
MEANINGS = {
    Verdict.PROVED: "True for all values, of every size, by exact or rigorous interval reasoning.",
    Verdict.BOUNDED: "Not a proof for every size: it holds up to the stated limit.",
    Verdict.TESTED: "Not a proof: a search found no counterexample.",
    Verdict.REFUTED: "False at a witness, which was replayed exactly.",
    Verdict.UNDEFINED: "Undefined at a witness, which was replayed exactly.",
    Verdict.VACUOUS: "The assumptions contradict one another.",
    Verdict.UNKNOWN: "Nothing was established.",
}


@dataclass(frozen=True)
class Run:
    results: Sequence[Result]
    settings: Settings
    seconds: float
    regressions: Sequence[Regression] = ()
    audits: Mapping[Any, Sequence[AuditFinding]] = field(default_factory=dict)  # by claim

    @property
    def status(self) -> Status:
        return overall([*(result.status for result in self.results), *(item.status for item in self.regressions)])

    @property
    def title(self) -> str:
        titles = {result.claim.origin.title if isinstance(result.claim, Claim) else "" for result in self.results}
        return (titles.pop() if len(titles) == 1 else "") or "Proof-check report"

    @property
    def counts(self) -> dict[Verdict, int]:
        found = Counter(result.verdict for result in self.results)
        return {verdict: found[verdict] for verdict in Verdict if found[verdict]}

    @property
    def tally(self) -> str:
        return ", ".join(f"{count} {verdict}" for verdict, count in self.counts.items()) or "none"

    @property
    def assurance(self) -> str:
        """How many proofs rest on the kernel alone, and how many results were replayed. Empty if there are neither."""
        proofs = [result for result in self.results if result.theorem]
        in_full, replayed = sum(not proof.trusts for proof in proofs), sum(result.replayed for result in self.results)
        sentences = []
        if proofs:
            sentences.append(f"The kernel checked {in_full} of {len(proofs)} proof{'s' * (len(proofs) > 1)} in full.")
        if replayed:
            sentences.append(f"{replayed} result{'s were' if replayed > 1 else ' was'} replayed from the cache.")
        return " ".join(sentences)

    @property
    def outcome(self) -> str:
        found = Counter(result.status for result in self.results)
        parts = [
            f"{found[status]} {STATUS_WORDS[status]}" for status in Status if status is not Status.MET and found[status]
        ]
        if self.regressions:
            parts.append(f"{len(self.regressions)} behind the lock")
        return ", ".join(parts) or "all as expected"

    @property
    def by_urgency(self) -> list[Result]:
        """Failures, then inconclusive results, then errata, then the rest, each in file order."""
        order = (Status.CONTRADICTED, Status.INCONCLUSIVE, Status.MET)
        return sorted(self.results, key=lambda result: (order.index(result.status), not is_erratum(result)))


def is_erratum(result: Result) -> bool:
    """A statement that was expected to fail, and does."""
    return result.ok and result.claim.expect != "true"


def verdict_label(result: Result) -> str:
    """The verdict in words that cannot be taken for more than it is."""
    if result.verdict is Verdict.BOUNDED:
        return f"bounded: only up to size {result.size_limit}"
    return f"tested only: {result.valid_points:,} points" if result.verdict is Verdict.TESTED else str(result.verdict)


def trust_text(result: Result) -> str:
    """What the proof rests on, in plain words. Empty if there is no proof."""
    if not result.trusts:
        return "checked in full by the kernel" if result.theorem else ""
    names: dict[str, list[str]] = {"solver": [], "theorem": [], "method": []}
    for kind, _, name in (item.partition(":") for item in result.trusts):
        names[kind].append(name)
    parts = names["solver"]
    for noun, items in (("classical theorem", names["theorem"]), ("unchecked method", names["method"])):
        if items:
            quoted = [f'"{item}"' for item in items]
            parts.append(f"the {noun}{'s' * (len(items) > 1)} {_listed(quoted)}")
    return f"trusts {_listed(parts)}"


def grounds(result: Result) -> str:
    """The routes that agreed, what the proof trusts, and whether it was stored."""
    return "; ".join(filter(None, (", ".join(result.routes), trust_text(result), "replayed" * result.replayed)))


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))


def location(claim: Claim | Procedure | None) -> tuple[str, int] | None:
    """File and line, without the folders above the current one, which mean nothing to a reader."""
    if not isinstance(claim, Claim) or claim.path is None or claim.line is None:
        return None
    path = Path(os.path.abspath(claim.path))
    roots = [root for root in (Path.cwd(), BUILT_IN_FOLDER.parent) if path.is_relative_to(root)]
    return (path.relative_to(roots[0]).as_posix() if roots else claim.path), claim.line


def witness_text(witness: Mapping[str, Any] | None) -> str:
    return ", ".join(f"{name} = {flat_value(value)}" for name, value in (witness or {}).items())


def flat_value(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(flat_value, value))}]"
    return str(value).lower() if isinstance(value, bool) else str(value)


def explanation(result: Result) -> list[str]:
    """Why the verdict is what it is, as lines of plain text."""
    lines = [f"INTERNAL ERROR, please report it: {result.internal_error}"] if result.internal_error else []
    if result.witness:
        lines.append(f"witness: {witness_text(result.witness)}")
    lines.append(result.reason)
    for side in result.sides:
        if not side.value.startswith(f"{side.expression} ≈") and side.expression != side.value:
            lines.append(f"{side.expression} {'' if side.value.startswith('≈') else '= '}{side.value}")
    if not result.ok:
        lines += [*result.tried, *([f"hint: {result.hint}"] if result.hint else [])]
    return lines


def audit_text(finding: AuditFinding) -> str:
    return f"{finding.sentence()} {witness_text(finding.witness)}".rstrip()


def versions() -> dict[str, str]:
    from importlib.metadata import PackageNotFoundError, version

    found = {}
    for name in _LIBRARIES:
        try:
            found[name] = version(name)
        except PackageNotFoundError:
            found[name] = "not installed"
    return {**found, "python": platform.python_version()}
